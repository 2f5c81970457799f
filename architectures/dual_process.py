"""The dual-process model (White, Ratcliff & Starns, 2011), with Experiment 1's group fit."""

from collections.abc import Mapping
from math import inf

import netsim as ns

from .flanker_display import DISPLAYS, FlankerDisplay
from .meanings import SPOTLIGHT, described
from .references import WHITE_2011


def dual_process(displays: Mapping[str, str] = DISPLAYS) -> ns.Network:
    """The dual-process model: attention is wide until, at a set time, it selects the target."""
    display = FlankerDisplay(displays, p=0.372)
    sd_a = ns.Param("sd_a", 1.528, (0.2, 5), valid=(1e-3, inf), widens=True)
    t_s = ns.Param("t_s", 0.069, (0.005, 0.5), valid=(0, inf), seconds=True, widens=True)

    drift = ns.where(ns.t < t_s, display.evidence(sd_a), display.p)
    net = display.add_conditions(ns.diffusion(drift, "dual-process", a=0.127, ter=0.298))
    described(net, SPOTLIGHT)
    return net.cite("the dual-process model", WHITE_2011)
