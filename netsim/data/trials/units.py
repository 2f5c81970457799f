"""Seconds or milliseconds."""

import math

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import DataError
from ..column_names import unit_in
from ..options import LEAST_MS, PER_SECOND, Options, option
from ..spelling import Mask, number, recode
from .roles import Roles
from .table import Table

# The medians that a study can have. The gap between the ranges leaves no doubt within either.
_MEDIANS = {"s": (0.05, 20), "ms": (LEAST_MS, 30_000)}
# Among milliseconds, these would be typical RTs in seconds.
_TYPICAL_SECONDS = (0.1, 10)
# A few wild RTs are normal. Over this share of a person's, they are in another unit.
MOST_WILD = 0.1
_LEAST_WILD_TRIALS = 3


def in_seconds(table: Table, roles: Roles, times: Floats, options: Options) -> Floats:
    """The times in seconds. A file's unit follows from its median, which outliers leave alone."""
    positive = pd.Series(np.where(times > 0, times, np.nan))
    if options.unit is not None:
        median = positive.median() if positive.notna().any() else math.nan
        if _unit_for(median) not in (None, options.unit) and not 1 <= median < LEAST_MS:
            raise DataError(
                f"The median RT in {table.name} is {median:g}, which cannot be in {options.unit}. "
                f"Give {option('unit', _unit_for(median))}."
            )
        table.account.say(f"RTs are read as {options.unit}.")
        return times / PER_SECOND[options.unit]

    files = table.files
    stated = unit_in(roles.rt) or unit_in(str(table.sidecar.get(roles.rt, {}).get("Units")))
    fractional = np.bincount(files, (times > 0) & (times != times.round())) > 0
    divisors = np.ones(files.max() + 1)
    for file, median in positive.groupby(files).median().dropna().items():
        by_size = _unit_for(median)
        if by_size == "s" and not (fractional[file] or stated) and median > 2:
            by_size = None  # whole numbers, as when a key is held down
        unit = by_size or stated or roles.conventions.unit
        if not unit or (stated and unit != stated):
            raise DataError(
                f"The median of {roles.rt!r} in {table.file_names[file]} is {median:g}, "
                f"which leaves its unit unclear. Give s or ms as {option('unit')}, "
                f"or name another column with {option('rt')}."
            )
        divisors[file] = PER_SECOND[unit]
        evidence = "the column's name" if stated else "their size" if by_size else "the program"
        table.account.say(f"RTs are read as {unit}, going by {evidence}.")
    _refuse_mixed_units(table, roles, times, divisors[files] > 1)
    return np.asarray(times / divisors[files])


def limits_in_seconds(column: pd.Series) -> Floats:
    """A column of deadlines or cutoffs, each of which shows its unit by its size. NaN for none."""
    limits = recode(column, number, float)
    limits[~np.isfinite(limits) | (limits < 0)] = np.nan
    return np.where(limits >= LEAST_MS, limits / PER_SECOND["ms"], limits)


def _unit_for(median: float) -> str | None:
    return next((unit for unit, (low, high) in _MEDIANS.items() if low <= median < high), None)


def _refuse_mixed_units(table: Table, roles: Roles, times: Floats, in_ms: Mask) -> None:
    low, high = _TYPICAL_SECONDS
    odd = np.where(in_ms, (times > low) & (times < high), times >= LEAST_MS)
    if not odd.any():
        return
    by_person = pd.Series(odd).groupby([table.files, table.groups(*roles.subjects)])
    many = by_person.transform("mean") > MOST_WILD
    many &= by_person.transform("sum") >= _LEAST_WILD_TRIALS
    # Among whole milliseconds, 1.234 is likelier to be 1234 with a thousands point.
    fractional = times % 1 > 0
    pointed = in_ms & fractional & (times > 1) & ~(fractional & ~odd).any()
    if np.ptp(times[odd]) == 0 and odd.sum() >= _LEAST_WILD_TRIALS:
        problem = (
            f"is unlike the other RTs. If it is a code, give it as {option('no_response')}. "
            f"If it is a time, give s or ms as {option('unit')}."
        )
    else:
        problem = (
            "seems to be in another unit than the rest. Convert such rows or, if all are in one "
            f"unit, give s or ms as {option('unit')}."
        )
    table.refuse(odd & (many.to_numpy() | pointed), roles.rt, problem)
