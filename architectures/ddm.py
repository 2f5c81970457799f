"""The drift diffusion model (Ratcliff, 1978)."""

import netsim as ns


def ddm() -> ns.Network:
    """The drift diffusion model: a constant drift, which a fit gives to each condition."""
    drift = ns.Param("v", 0.383, (-1.5, 1.5), by="condition")
    return ns.diffusion(drift, "ddm", a=0.129, ter=0.301)
