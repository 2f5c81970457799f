"""The diffusion model for conflict tasks (Ulrich, Schröter, Leuthold & Birngruber, 2015).

The defaults are those of the DMCfun package (Mackenzie & Dudschig), not taken from the paper.
"""

from math import e, inf, sqrt

import netsim as ns

from .meanings import DMC, described
from .references import ULRICH_2015

# DMCfun counts in milliseconds with noise 4. This turns its evidence into ours, with noise 0.1.
EVIDENCE = 0.1 / (4 * sqrt(1000))
# Below shape 2 the pulse starts infinitely steeply, so t ** (shape - 1) is taken as
# t * (t + EASING) ** (shape - 2). At shape 2 that changes nothing.
EASING = 1e-5
# DMCfun adds up the pulse's slope at 1, 2, 3... ms. By the Euler-Maclaurin formula, that sum lacks
# what the pulse gains in its first (-(shape - 1) * zeta(2 - shape)) ** (1 / (shape - 1)) ms: 0.556
# at shape 1.1, and 0.5 at shape 2. This line follows it, and past shape 2 there is little to lack.
SKIPPED, SKIPPED_PER_SHAPE = 0.0005, -0.000063


def dmc(dmcfun_pulse: bool = False) -> ns.Network:
    """The diffusion model for conflict tasks: a constant drift plus a passing automatic pulse.

    Args:
        dmcfun_pulse: Leave out the pulse's first half millisecond, as DMCfun's 1 ms steps do.
            Parameters from DMCfun need this, above all if `shape` is below 2.
    """
    s = ns.Param("s")
    mu_c = ns.Param("mu_c", 500 * EVIDENCE, (0.1 * s, 15 * s), widens=True)
    amplitude = ns.Param("amplitude", 20 * EVIDENCE, (0, 0.8 * s), widens=True)
    tau = ns.Param("tau", 0.03, (0.005, 0.6), valid=(1e-4, inf), seconds=True, widens=True)
    shape = ns.Param("shape", 2, (1.5, 4), free=False, valid=(1.01, inf))
    # At the end of this range, starts are uniform. Beyond it they would pile up at the bounds.
    sd_z = ns.Param("sd_z", 0, (0, 0.2886), valid=(0, 0.49))
    sd_t = ns.Param("sd_t", 0.03, (0.002, 0.2), valid=(0, inf), seconds=True, widens=True)
    flanker = ns.Factor("flanker")

    # The slope of the pulse amplitude * exp(-t / tau) * (t * e / peak) ** (shape - 1).
    skipped = SKIPPED + SKIPPED_PER_SHAPE * (ns.minimum(shape, 2) - 2)
    time = ns.t + skipped if dmcfun_pulse else ns.t
    peak, eased = (shape - 1) * tau, time if dmcfun_pulse else time + EASING
    rise = (eased * e / peak) ** (shape - 2) * e / peak
    slope = amplitude * ns.exp(-time / tau) * rise * (1 + (shape - 2) * time / eased - time / tau)

    # A beta start, over the widest range about z that stays between the bounds.
    z = ns.Param("z")
    start = ns.beta(sd_z) * 2 * ns.minimum(z, 1 - z)
    net = ns.diffusion(
        mu_c + flanker * slope, "dmc", a=150 * EVIDENCE, start_shift=start, delay=ns.normal(sd_t)
    )
    net.condition("congruent", flanker=1)
    net.condition("incongruent", flanker=-1)
    net.condition("neutral", flanker=0)
    described(net, DMC)
    return net.cite("the diffusion model for conflict tasks", ULRICH_2015)
