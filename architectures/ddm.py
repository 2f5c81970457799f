"""The drift diffusion model (Ratcliff, 1978)."""

import netsim as ns

from .references import RATCLIFF_1978


def ddm() -> ns.Network:
    """The drift diffusion model: a constant drift, which a fit gives to each condition."""
    s = ns.Param("s")
    drift = ns.Param("v", 0.383, (-15 * s, 15 * s), by="condition", widens=True)
    net = ns.diffusion(drift, "ddm", a=0.129, ter=0.301)
    return net.describe(v="drift rate").cite("the drift diffusion model", RATCLIFF_1978)
