"""The door through which every function takes trials."""

import numpy as np
import pandas as pd

from .reading import read_trials
from .sources import Source
from .times import LEAST_MEDIAN_MS


def as_trials(source: Source) -> pd.DataFrame:
    """Trials in the form that `read_trials` gives.

    A table that is already in that form passes silently, with its labels and index as they
    are. Anything else is read by `read_trials`. The caller's table is never changed.
    """
    if (
        isinstance(source, pd.DataFrame)
        and "subject" not in source.index.names
        and _is_tidy(source)
    ):
        return source.copy(deep=False)
    return read_trials(source)


def _is_tidy(table: pd.DataFrame) -> bool:
    names = table.columns
    if not (
        len(table) and names.is_unique and all(n in names for n in ("condition", "correct", "rt"))
    ):
        return False
    correct, rt = table["correct"], table["rt"]
    if correct.dtype != bool or rt.dtype != np.float64:
        return False
    if not all(_is_text(table[name]) for name in ("subject", "condition") if name in names):
        return False
    times = rt.to_numpy()
    if ((times <= 0) | np.isinf(times)).any():
        return False
    slow = times >= LEAST_MEDIAN_MS
    if not slow.any():
        return True
    # A stray RT of minutes is still seconds. Many of one person's are milliseconds.
    people = pd.factorize(table["subject"])[0] if "subject" in names else np.zeros(len(table), int)
    return bool((np.bincount(people, slow) <= 0.1 * np.bincount(people, ~np.isnan(times))).all())


def _is_text(column: pd.Series) -> bool:
    values = column.array
    if isinstance(values, pd.Categorical):
        return bool(values.categories.inferred_type == "string" and values.codes.min() >= 0)
    return bool(pd.api.types.infer_dtype(np.asarray(values), skipna=False) == "string")
