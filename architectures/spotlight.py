"""The shrinking spotlight (White, Ratcliff & Starns, 2011), with Experiment 1's group fit."""

from collections.abc import Mapping
from math import inf

import netsim as ns

from .flanker_display import DISPLAYS, FlankerDisplay
from .meanings import SPOTLIGHT, described
from .references import WHITE_2011


def spotlight(displays: Mapping[str, str] = DISPLAYS) -> ns.Network:
    """The shrinking spotlight: attention narrows steadily onto the target."""
    display = FlankerDisplay(displays, p=0.383)
    sd_a = ns.Param("sd_a", 1.861, (0.2, 5), valid=(1e-3, inf), widens=True)
    r_d = ns.Param("r_d", 18, (1, 100), valid=(0, inf), widens=True)

    width = ns.maximum(sd_a - r_d * ns.t, 0.001)
    net = ns.diffusion(display.evidence(width), "spotlight", a=0.129, ter=0.301)
    net.report(sd_a_over_r_d=sd_a / r_d)
    described(display.add_conditions(net), SPOTLIGHT)
    return net.cite("the shrinking spotlight model", WHITE_2011)
