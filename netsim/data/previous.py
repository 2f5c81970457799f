"""Finding the trial that came just before each trial."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..errors import DataError
from .files import Source
from .lookup import column_named
from .order import by_person, changes, pauses, trial_column
from .tidy import as_trials


def with_previous(
    trials: Source,
    columns: str | Sequence[str] = ("condition", "correct"),
    *,
    within: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """The trials, with what the trial before had in some `columns`, as `previous_condition` etc.

    The trial before is the same subject's, in the same block, and numbered one lower in the column
    `trial`. Where that is not in the table, the new columns are missing. So is `previous_correct`
    after a trial with no response, unless that was a correct withhold.

    Args:
        trials: In any form that `ns.read_trials` takes.
        columns: The columns to look back at.
        within: The columns that mark blocks or sittings, or [] for none. By default, those with
            names such as `block`, `session`, `run` and `day`. `attrs["within"]` lists them.
    """
    table = as_trials(trials)
    stretches = pauses(table) if within is None else _named(table, within)
    before = _rows_before(table, stretches)
    for name in _named(table, columns):
        values = table[name].astype("boolean") if table[name].dtype == bool else table[name]
        if name == "correct":
            values = values.where(table["correct"] | table["rt"].notna())
        table[f"previous_{name}"] = values.array.take(before, allow_fill=True)
    table.attrs["within"] = stretches
    return table


def _named(table: pd.DataFrame, names: str | Sequence[str]) -> list[str]:
    listed = [names] if isinstance(names, str) else names
    return [name if name in table else column_named(table, name) for name in listed]


def _rows_before(table: pd.DataFrame, stretches: list[str]) -> Integers:
    """For each row, the position of the trial before it, or -1."""
    if (column := trial_column(table)) is None:
        raise DataError(
            "The order of the trials is unknown, as there is no column `trial`. Give that name to "
            "the column that numbers them. If the rows are in order and none is missing, number "
            "them: trials['trial'] = range(len(trials))."
        )
    numbers = pd.to_numeric(table[column], errors="coerce").to_numpy(float, na_value=np.nan)
    if np.isnan(numbers).any():
        raise DataError(f"The column {column!r} must hold each trial's number, but some have none.")
    runs = np.zeros(len(table), int)
    if keys := [name for name in ("subject", *stretches) if name in table]:
        runs = table.groupby(keys, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    if pd.MultiIndex.from_arrays([runs, numbers]).has_duplicates:
        runs = _runs_of_rows(table, stretches, numbers)
    order = np.lexsort([numbers, runs])
    follows = (np.diff(runs[order]) == 0) & (np.diff(numbers[order]) == 1)
    if not follows.any():
        blocks = f" with the same {' and '.join(map(str, stretches))}" * bool(stretches)
        raise DataError(f"No trial follows another: no two{blocks} have numbers one apart.")
    before = np.full(len(table), -1)
    before[order[1:][follows]] = order[:-1][follows]
    return before


def _runs_of_rows(table: pd.DataFrame, stretches: list[str], numbers: np.ndarray) -> Integers:
    """Where numbers start again in blocks that no column marks, only whole blocks can be told."""
    order, begins = by_person(table)
    begins |= changes(table, stretches, order) | (numbers[order] == numbers.min())
    if (np.diff(numbers[order])[~begins[1:]] != 1).any():
        raise DataError(
            "One subject has several trials of one number, and the rows do not run through whole "
            "blocks in order. Name the columns that mark the blocks, with within=."
        )
    runs = np.empty(len(table), int)
    runs[order] = begins.cumsum()
    return runs
