"""Checks that every way of running a model shares."""

from __future__ import annotations

import os
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..catalogue import load
from ..errors import ModelError, unknown
from ..model import Elements, FrozenModel, Network, as_group
from ..model.parts.modules import ElementGroup, refuse_foreign
from .usage import note_use

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-12  # Relative: some thousand times the error of one sum of floats

ModelLike: TypeAlias = Network | FrozenModel | str | os.PathLike[str]
"""A model, or anything that `ns.load` takes: its name or its file."""

ParameterSets: TypeAlias = "pd.DataFrame | Mapping[str, ArrayLike]"
"""A column of values for each of some parameters."""


def checked_model(model: object) -> Network:
    """The model itself, or the one that a name or a file stands for."""
    if isinstance(model, Network):
        note_use(model)
        return model
    if isinstance(model, FrozenModel):
        return checked_model(Network.from_frozen(model))
    if isinstance(model, str | os.PathLike):
        return checked_model(load(model))
    hint = " Its model is `.model`." if isinstance(getattr(model, "model", None), Network) else ""
    raise ModelError(f"Expected a model, its name or its file, not {type(model).__name__}.{hint}")


def checked_group(model: Network, elements: str | Elements) -> ElementGroup:
    """Some of a model's elements, given as an object or as "module" or "module:element"."""
    if isinstance(elements, str):
        is_whole = elements in model.modules
        name, colon, element = (elements, "", "") if is_whole else elements.partition(":")
        if name not in model.modules:
            raise unknown("module", name, model.modules)
        elements = model.modules[name][element] if colon else model.modules[name]
    group = as_group(elements)
    refuse_foreign(model.modules, group.module.name, group.indices)
    return group


def checked_count(name: str, value: object, least: int = 1) -> int:
    if type(value) is int and value >= least:  # The usual case, twice in every prediction
        return value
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
    return model.deadline * (1 + _ROUNDING)


def checked_sets(model: Network, params: ParameterSets | None) -> dict[str, Floats]:
    if params is None:
        return {}
    try:
        columns = np.broadcast_arrays(*(np.atleast_1d(params[n]).astype(float) for n in params))
    except (TypeError, ValueError, LookupError):
        columns = ()
    if not columns or columns[0].ndim != 1 or not len(columns[0]):
        raise ModelError("params needs a column of numbers for each parameter, all of one length.")
    for name, column in zip(params, columns, strict=True):
        if name not in model.declared:
            raise unknown("parameter", name, model.params)
        if name not in model.with_own_values(name).structure.inputs:
            raise ModelError(f"Nothing in {model.name} uses {name}.")
        for extreme in (column.min(), column.max()):
            model.declared[name].checked(float(extreme))
    return dict(zip(params, columns, strict=True))
