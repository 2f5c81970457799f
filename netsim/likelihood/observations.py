"""Trials as arrays, sorted into cells: the sets of trials that share every parameter's value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..engine import response_of
from ..errors import DataError, ModelError, unknown
from ..model import DEFAULT, Network

NO_RESPONSE = -1

# As a share of a condition's correct trials. Even in a stop-signal task they are over a tenth, and
# a voice key that fails loses up to 4% of the RTs.
_FEWEST_WITHHOLDS = 0.05


class Observations(NamedTuple):
    """An array for each fact about the trials. Times are in seconds."""

    cells: Integers
    conditions: Integers  # As tables show them: cells that differ only in a covariate share one.
    people: Integers
    outcomes: Integers  # Accuracy or the response's number, or NO_RESPONSE.
    rts: Floats
    low: Floats  # A faster response would not be in the data.
    high: Floats  # Nor would a slower one, or a trial with none. Infinite if nothing was cut.
    deadlines: Floats  # A slower response would be in the data as no response.
    withheld: Integers  # In go/no-go data, the outcome that makes no response. Otherwise -1.

    @classmethod
    def unlimited(cls, cells: int) -> Observations:
        """One trial of each cell, with no limits and no outcome yet."""
        each, zeros, never = np.arange(cells), np.zeros(cells), np.full(cells, np.inf)
        none = np.full(cells, NO_RESPONSE)
        return cls(each, each, 0 * each, none, never, zeros, never, never, none)

    def take(self, which: np.ndarray) -> Observations:
        return Observations._make(each[which] for each in self)

    @property
    def answered(self) -> np.ndarray:
        return np.asarray(self.outcomes != NO_RESPONSE)


def label(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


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


def number_in(column: str, level: str) -> float:
    try:
        number = float({"True": "1", "False": "0"}.get(level, level))
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise DataError(f"The model reads {column!r} as a number, but it holds {level!r}.")
    return number


def by_role(choices: Sequence[str], target: str | None, distractor: str | None) -> list[str]:
    """The choices with the target first, and the distractor next."""
    return sorted(choices, key=lambda name: (name != target, name != distractor))


def meaning_of(by_response: bool | Mapping[str, str]) -> dict[str, str] | None:
    """The model's name for each response that the data call otherwise. None under accuracy."""
    if isinstance(by_response, Mapping):
        return {label(given): label(name) for given, name in by_response.items()}
    return {} if by_response else None


def outcomes_of(
    model: Network, trials: pd.DataFrame, answered: np.ndarray,
    by_response: bool | Mapping[str, str],
) -> Integers:  # fmt: skip
    """Each trial's accuracy or response number, or NO_RESPONSE."""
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
            f"Match them with by_response={{{name!r}: {names[0]!r}, ...}}, or --match. "
            "In a conflict task, give the trials the columns ink and word (or target and "
            "distractor) and the model's conditions a distractor, or else fit accuracy."
        )
    outcomes = np.full(len(trials), NO_RESPONSE)
    outcomes[answered] = np.array([names.index(name) for name in given])[codes]
    return outcomes


def with_withholds(
    model: Network, trials: pd.DataFrame, cells: Integers, outcomes: Integers, is_by_response: bool
) -> tuple[Integers, Integers]:
    """The outcomes, and for each trial of go/no-go data the outcome that makes no response.

    One bound or runner of the model is then silent (Gomez, Ratcliff & Perea, 2007). Where every
    outcome is a response, as in any table with no correct withhold, that outcome is -1.
    """
    correct, silent = trials["correct"].to_numpy(), np.isnan(trials["rt"].to_numpy())
    none = np.full(len(cells), -1)
    if (correct & silent).any():
        correct = correct & ~_lost_times(pd.factorize(trials["condition"])[0], correct, silent)
    if not (correct & silent).any():
        return outcomes, none
    names = response_of(model.structure).names
    if is_by_response:
        unseen = np.setdiff1d(np.arange(len(names)), outcomes)
        if len(unseen) > 1:
            raise ModelError(
                f"Some trials are correct with no response, as in a go/no-go task. One response of "
                f"{model.name} may stand for withholding, but the data lack several: "
                f"{', '.join(names[k] for k in unseen)}. Fit accuracy, or give it fewer responses."
            )
        return outcomes, np.full(len(cells), unseen[0]) if len(unseen) else none
    if len(names) == 1:  # A lone runner withholds by not finishing. Every response is its own.
        return np.where(outcomes == NO_RESPONSE, NO_RESPONSE, 1), none

    def in_cell(kind: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(cells, kind)[cells] > 0)

    is_choice = in_cell(correct & ~silent) & in_cell(~correct & ~silent)
    return outcomes, np.where(is_choice & ~in_cell(correct & silent), -1, correct == silent)


def _lost_times(conditions: Integers, correct: np.ndarray, silent: np.ndarray) -> np.ndarray:
    """Correct trials with no RT that are too rare among correct responses to be withholds."""
    lacking, right = (np.bincount(conditions, kind) for kind in (correct & silent, correct))
    return np.asarray(correct & silent & (lacking < _FEWEST_WITHHOLDS * right)[conditions])
