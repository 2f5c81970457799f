"""The standard two-choice diffusion around any drift."""

import math

from ..errors import ModelError
from .expressions.nodes import Value
from .expressions.symbols import Param, normal, uniform
from .network import Network
from .parts.responses import bounds

_POSITIVE = (1e-6, math.inf)
_NOT_NEGATIVE = (0, math.inf)
_MEANINGS = {
    "a": "boundary separation",
    "z": "relative starting point",
    "s": "diffusion coefficient",
    "eta": "SD of the drift across trials",
    "s_z": "range of starting points",
    "eta_shared": "item's share of drift variance",
    "s_t_shared": "item's share of non-decision variance",
}


def diffusion(
    drift: Value,
    name: str | Network = "diffusion",
    *,
    a: float = 0.12,
    ter: float = 0.3,
    responses: tuple[str, str] = ("upper", "lower"),
    start_shift: Value = 0,
    delay: Value = 0,
) -> Network:
    """A model that accumulates `drift` and answers at a bound.

    It has the parameters `a` (separation), `z` (start, as a share of `a`), `s` (noise), `ter`
    (mean non-decision time), and their variability across trials: `eta` (SD of the drift), `s_z`
    (range of the start, in the units of `a`) and `s_t` (range of the non-decision time).
    `eta_shared` and `s_t_shared` are the shares of those variances that belong to the item.

    Args:
        drift: Evidence per second for the upper bound, which is correct by default.
        name: A name for a new model, or a network to add the decision to.
        a: The default of `a`.
        ter: The default of `ter`.
        responses: The names of the responses at the upper and the lower bound.
        start_shift: Added to `z`.
        delay: Added to the non-decision time.
    """
    if callable(drift):
        raise ModelError(
            "The drift is a formula, not a function. Call your function with ns.t for the time, "
            "and an ns.Param for each number to fit: ns.diffusion(my_drift(ns.t, ...))."
        )
    net = name if isinstance(name, Network) else Network(name)
    s = Param("s", 0.1, (0.01, 0.5), free=False, valid=_POSITIVE)
    separation = Param("a", a, (0.2 * s, 5 * s), valid=_POSITIVE, widens=True)
    mean_delay = Param("ter", ter, (0, 1.5), valid=_NOT_NEGATIVE, seconds=True, widens=True)
    z = Param("z", 0.5, (0.1, 0.9), free=False, valid=(1e-6, 1 - 1e-6))
    eta = Param("eta", 0, (0, 6 * s), free=False, valid=_NOT_NEGATIVE, widens=True)
    s_z = Param("s_z", 0, (0, 2.5 * s), free=False, valid=_NOT_NEGATIVE, widens=True)
    s_t = Param("s_t", 0, (0, 0.6), free=False, valid=_NOT_NEGATIVE, seconds=True, widens=True)
    eta_shared = Param("eta_shared", 0, (0, 1), free=False, valid=(0, 1))
    s_t_shared = Param("s_t_shared", 0, valid=(0, 1))
    net.declare(separation, mean_delay, drift, z, s, eta, s_z, s_t)  # Sets their order.
    decision = net.accumulator(
        "decision",
        drift + normal(eta, eta_shared),
        separation,
        start=z + uniform(s_z) / separation + start_shift,
        noise=s,
    )
    net.respond(bounds(decision, *responses), mean_delay + uniform(s_t, s_t_shared) + delay)
    return net.describe(**_MEANINGS)
