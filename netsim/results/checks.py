"""Checks that every way of running a model shares."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from ..describe.conditions import Condition
from ..describe.network import Network
from ..describe.structure import declared_in
from ..errors import ModelError


def checked_model(model: object) -> Network:
    if not isinstance(model, Network):
        hint = f"ns.load({model!r})" if isinstance(model, str) else "ns.load or ns.Network"
        raise ModelError(f"Expected a model, not {type(model).__name__}. Get one from {hint}.")
    return model


def checked_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, Integral) or int(value) < least:
        raise ModelError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def checked_seed(seed: int | None) -> int:
    """The given seed, or a fresh one."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return checked_count("seed", seed, least=0)


def refuse_overreach(
    model: Network, conditions: Sequence[Condition], overreach: np.ndarray
) -> None:
    """Refuse a start outside the bounds, or a non-decision time below zero."""
    if overreach.max() <= 1e-3:  # A fit at the very edge may overstep by this much.
        return
    condition, structure = conditions[int(overreach.argmax())], model.structure
    values = {**model.values, **condition.values}
    parts = (*(node.start for node in structure.accumulators), structure.nondecision)
    names = dict.fromkeys(param.name for param in declared_in(parts))
    shown = ", ".join(f"{name}={values[name]:g}" for name in names if values[name])
    raise ModelError(
        f"In the condition {condition.name!r} a trial could start outside the bounds or have a "
        f"negative non-decision time, with {shown}."
    )
