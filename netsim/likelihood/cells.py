"""Sorting trials into cells: the groups that share every parameter's value."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..engine import response_of
from ..errors import DataError, ModelError, UnknownNameError, unknown
from ..model import DEFAULT, Network

NO_RESPONSE = -1


class Observations(NamedTuple):
    """Trials as arrays."""

    cells: Integers
    outcomes: Integers
    rts: Floats

    def take(self, which: np.ndarray) -> Observations:
        return Observations(self.cells[which], self.outcomes[which], self.rts[which])


def label(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts s2 before s10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if k % 2 else (0, p) for k, p in enumerate(parts)]


def sort_into_cells(
    trials: pd.DataFrame, columns: Sequence[str]
) -> tuple[Integers, list[dict[str, str]]]:
    """Each trial's cell, and each cell's level of every column."""
    codes, levels = [], []
    for column in columns:
        if column not in trials:
            raise unknown("column", column, trials.columns)
        code, level = pd.factorize(trials[column], sort=True)
        if code.min() < 0:
            raise DataError(f"The column {column!r} is blank in {(code < 0).sum():,} trials.")
        codes.append(code)
        levels.append([label(each) for each in level])
    shape = [len(level) for level in levels]
    found, cells = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
    positions = zip(*np.unravel_index(found, shape), strict=True)
    return cells, [
        {c: ls[k] for c, ls, k in zip(columns, levels, at, strict=True)} for at in positions
    ]


def cell_name(levels: Mapping[str, str]) -> str:
    """Such as "congruent, narrow". The default condition goes unsaid where others are named."""
    parts = [level for column, level in levels.items() if (column, level) != ("condition", DEFAULT)]
    return ", ".join(parts) or DEFAULT


def factor_columns(model: Network, trials: pd.DataFrame) -> list[str]:
    """The model's factors that the data must give, or may, as no condition does."""
    given = {name for condition in model.structure.conditions for name in condition.values}
    factors = [name for name in model.structure.inputs if name not in {*model.params, *given}]
    for name in factors:
        if name not in trials and name not in model.values:
            missing = unknown("column for the factor", name, trials.columns)
            raise UnknownNameError(
                f"{missing} Or give it in each condition: model.condition(NAME, {name}=...)."
            )
    return [name for name in factors if name in trials]


def number_in(column: str, level: str) -> float:
    try:
        number = float({"True": "1", "False": "0"}.get(level, level))
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise DataError(f"The model reads {column!r} as a number, but it holds {level!r}.")
    return number


def meaning_of(by_response: bool | Mapping[str, str]) -> dict[str, str] | None:
    """The model's name for each response that the data call otherwise. None under accuracy."""
    if isinstance(by_response, Mapping):
        return {label(given): label(name) for given, name in by_response.items()}
    return {} if by_response else None


def outcomes_of(
    model: Network, trials: pd.DataFrame, by_response: bool | Mapping[str, str]
) -> Integers:
    """Each trial's accuracy or response number, or NO_RESPONSE if none came by the deadline."""
    answered = trials["rt"].to_numpy() <= model.deadline
    if by_response is False:
        return np.where(answered, trials["correct"].to_numpy(), NO_RESPONSE)
    if "response" not in trials:
        raise unknown("column", "response", trials.columns)
    names, meaning = response_of(model.structure).names, meaning_of(by_response) or {}
    if not answered.any():
        return np.full(len(trials), NO_RESPONSE)
    codes, levels = sort_into_cells(trials[answered], ["response"])
    given = [meaning.get(level["response"], level["response"]) for level in levels]
    for name in (name for name in given if name not in names):
        raise ModelError(
            f"The data have the response {name!r}, but {model.name} answers {', '.join(names)}. "
            f"Match them with by_response={{{name!r}: {names[0]!r}, ...}}, or --match."
        )
    outcomes = np.full(len(trials), NO_RESPONSE)
    outcomes[answered] = np.array([names.index(name) for name in given])[codes]
    return outcomes
