"""What the data say about the responses that they could not hold: trimming and deadlines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats

LOW, HIGH, DEADLINE = "trimmed_below", "trimmed_above", "response_deadline"
IS_GUESSED = "deadline is guessed"  # A column that `with_deadlines` adds

# With fewer responses than this, a condition's slowest says too little about its deadline.
_ENOUGH_TO_SHOW_A_DEADLINE = 10


class Limits(NamedTuple):
    """Each trial's limits, as in `Observations`."""

    low: Floats
    high: Floats
    deadlines: Floats
    kept: np.ndarray  # False for a trial that lies beyond its limits.


def trimmed(
    trials: pd.DataFrame, low: float | None, high: float | None, keep_rows: bool = False
) -> pd.DataFrame:
    """The trials marked as trimmed at these times, by default without the responses beyond them."""
    if low is not None:
        trials = trials if keep_rows else trials[~(trials["rt"] < low)]
        trials = trials.assign(**{LOW: np.maximum(_column(trials, LOW, 0), low)})
    if high is not None:
        trials = trials if keep_rows else trials[~(trials["rt"] > high)]
        trials = trials.assign(**{HIGH: np.minimum(_column(trials, HIGH, np.inf), high)})
    return trials


def with_deadlines(trials: pd.DataFrame, deadline: float, columns: Sequence[str]) -> pd.DataFrame:
    """The trials with a deadline wherever some had no response.

    Where none is given or recorded, all that is known is that such a trial outlasted every
    response of its kind, so the slowest of those is taken. It is also the deadline's maximum
    likelihood estimate. `columns` tell the kinds apart, as blocks may have different deadlines.
    """
    rts = trials["rt"].to_numpy()
    deadlines = np.minimum(_column(trials, DEADLINE, np.inf), deadline)
    if not np.isnan(rts).any() or np.isfinite(deadlines).all():
        return trials
    keys = [trials[name].to_numpy() for name in dict.fromkeys(["condition", *columns])]
    high = _column(trials, HIGH, np.inf)
    within = pd.Series(np.where((rts < _column(trials, LOW, 0)) | (rts > high), np.nan, rts))
    times = within.groupby(keys, dropna=False)
    counts = times.transform("count").to_numpy()
    slowest = times.transform("max").where(counts >= _ENOUGH_TO_SHOW_A_DEADLINE)
    slowest = slowest.fillna(within.max()).to_numpy()
    has_silence = pd.Series(np.isnan(rts)).groupby(keys, dropna=False).transform("any")
    is_open = has_silence.to_numpy() & np.isinf(deadlines)
    # The deadline may lie beyond a trimming limit, and the responses between the two be gone.
    # Then only the responses up to the slowest can be used.
    is_cut = is_open & np.isfinite(high)
    return trials.assign(
        **{
            DEADLINE: np.where(is_open & ~is_cut, slowest, deadlines),
            HIGH: np.where(is_cut, slowest, high),
            IS_GUESSED: is_open | trials.get(IS_GUESSED, False),
        }
    )


def limits_of(trials: pd.DataFrame, deadline: float) -> Limits:
    """A trial is censored at its deadline or truncated at its upper limit, whichever is sooner."""
    rts, low = trials["rt"].to_numpy(), _column(trials, LOW, 0)
    high = _column(trials, HIGH, np.inf)
    deadlines = np.minimum(_column(trials, DEADLINE, np.inf), deadline)
    is_truncated = high < deadlines
    kept = ~(rts < low) & ((rts <= high) | ~is_truncated)
    high, deadlines = (
        np.where(is_truncated, high, np.inf),
        np.where(is_truncated, np.inf, deadlines),
    )
    return Limits(low, high, deadlines, kept)


def _column(trials: pd.DataFrame, name: str, unknown: float) -> Floats:
    if name not in trials:
        return np.full(len(trials), float(unknown))
    values = trials[name].to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(values), unknown, values)
