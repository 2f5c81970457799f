"""The door through which every function takes trials."""

import numpy as np
import pandas as pd

from .column_names import suggests
from .files import Source
from .options import LEAST_MS
from .reading import SUBJECTS_SETTLED, read_trials
from .trials.units import MOST_WILD

_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_LIMITS = ("response_deadline", "trimmed_below", "trimmed_above")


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
        return source.copy(deep=not _COPIES_ON_WRITE)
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
    if _may_pool_people(table) or not all(_in_seconds(table[n]) for n in _LIMITS if n in names):
        return False
    times = rt.to_numpy()
    if ((times <= 0) | np.isinf(times)).any():
        return False
    slow = times >= LEAST_MS
    if not slow.any():
        return True
    # A stray RT of minutes is still seconds. Many of one person's are milliseconds.
    people = pd.factorize(table["subject"])[0] if "subject" in names else np.zeros(len(table), int)
    return bool(
        (np.bincount(people, slow) <= MOST_WILD * np.bincount(people, ~np.isnan(times))).all()
    )


def _may_pool_people(table: pd.DataFrame) -> bool:
    """Whether people go by another name than `subject`, and the reader has not seen the table."""
    if "subject" in table or table.attrs.get(SUBJECTS_SETTLED):
        return False
    names = [n for n in table if suggests(str(n), "subject") or str(n).lower() in ("id", "uid")]
    return any(1 < table[name].nunique() <= len(table) / 2 for name in names)


def _in_seconds(limits: pd.Series) -> bool:
    return limits.dtype.kind in "fi" and not (np.isfinite(limits) & (limits >= LEAST_MS)).any()


def _is_text(column: pd.Series) -> bool:
    values = column.array
    if isinstance(values, pd.Categorical):
        return bool(values.categories.inferred_type == "string" and values.codes.min() >= 0)
    return bool(pd.api.types.infer_dtype(np.asarray(values), skipna=False) == "string")
