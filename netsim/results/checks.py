"""Checks that every way of running a model shares."""

from numbers import Integral

import numpy as np

from ..errors import ModelError
from ..model import Network


def checked_model(model: object) -> Network:
    if not isinstance(model, Network):
        hint = f"ns.load({model!r})" if isinstance(model, str) else "ns.load or ns.Network"
        raise ModelError(f"Expected a model, not {type(model).__name__}. Get one from {hint}.")
    return model


def checked_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int | Integral) or int(value) < least:
        raise ModelError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def checked_seed(seed: int | None) -> int:
    """The given seed, or a fresh one."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return checked_count("seed", seed, least=0)


def latest_time(model: Network) -> float:
    """The deadline, with room for a time on a lattice that only rounding puts after it."""
    return model.deadline * (1 + 1e-12)
