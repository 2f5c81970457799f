"""The dual-stage two-phase model (Hübner, Steinhauser & Lehle, 2010).

The defaults are the group fit to Experiment 1 of White, Ratcliff & Starns (2011).
"""

from math import inf

import netsim as ns

from .meanings import DSTP, described
from .references import HUBNER_2010


def dstp() -> ns.Network:
    """Dual-stage two-phase: a second diffusion selects an item, which then drives the first."""
    s = ns.Param("s")
    c = ns.Param("c", 0.177, (0.4 * s, 4 * s), valid=(1e-6, inf), widens=True)
    mu_ss = ns.Param("mu_ss", 1.045, (0.5 * s, 20 * s), widens=True)
    mu_rs2 = ns.Param("mu_rs2", 0.414, (0.5 * s, 20 * s), widens=True)
    mu_tar = ns.Param("mu_tar", 0.108, (0, 8 * s), widens=True)
    mu_fl = ns.Param("mu_fl", 0.241, (0, 8 * s), widens=True)
    flanker = ns.Factor("flanker")

    net = ns.Network("dstp")
    selection = net.accumulator("selection", drift=mu_ss, separation=c, noise=s)
    drift = selection.switch(
        undecided=mu_tar + flanker * mu_fl, upper=mu_rs2, lower=flanker * mu_rs2
    )
    ns.diffusion(drift, net, a=0.128, ter=0.299)

    net.condition("congruent", flanker=1)
    net.condition("incongruent", flanker=-1)
    net.condition("neutral", flanker=0)
    described(net, DSTP)
    return net.cite("the dual-stage two-phase model", HUBNER_2010)
