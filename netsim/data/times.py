"""Response times: their spelling, the codes for no response, and their unit."""

import math
import re

import numpy as np
import pandas as pd

from ..errors import DataError
from .cells import (
    MISSING,
    TIMEOUTS,
    TRUTH,
    Floats,
    Mask,
    among,
    distinct,
    first_of_list,
    keys_of,
    number,
    spellings,
    text,
)
from .columns import Roles
from .names import unit_in, words
from .options import PER_SECOND, Options, option, several
from .table import Table, count

LEAST_MEDIAN_MS = 100
_MEDIANS = {"s": (0.05, 20), "ms": (LEAST_MEDIAN_MS, 30_000)}
_TIMEOUT_CODES = [0, -1, -99, -999, -9999]
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")


def read_times(table: Table, roles: Roles, options: Options) -> Floats:
    """RTs in the file's unit, NaN where a blank, a word or a code says there was no response."""
    column = table[roles.rt]
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    times = _numbers(column, table)
    unread = ~np.isfinite(times)
    unread[unread] = ~among(column[unread], MISSING | TIMEOUTS | keys_of(options.no_response))
    table.refuse(
        unread,
        roles.rt,
        f"is not a time. Mend it, leave it out with {option('exclude')}, "
        f"or give it as {option('no_response')}.",
    )
    coded = np.isin(times, _TIMEOUT_CODES + [number(each) for each in several(options.no_response)])
    if coded.any():
        codes = " or ".join(f"{code:g}" for code in np.unique(times[coded]))
        table.account.say(
            f"An RT of {codes} is read as no response ({count(coded.sum(), 'trial')})."
        )
    times[coded | among(table[roles.score], TIMEOUTS - {"miss"})] = np.nan
    if options.min_rt is None or options.min_rt < 0:
        table.refuse(
            times < 0,
            roles.rt,
            f"is a negative RT. Leave such trials out by setting {option('min_rt')} to 0 or, "
            f"if it is a code for a timeout, give it as {option('no_response')}.",
        )
    return times


def flagged_timeouts(table: Table) -> Mask:
    """Rows that a column of flags, such as Gorilla's `Timed Out`, marks as timeouts."""
    for name in table.columns:
        # A `timeout` that is 1 on every row is a setting.
        if words(name) in TIMEOUTS and keys_of(spellings(table[name])) <= MISSING | set(TRUTH):
            flagged = among(table[name], ["1", "true", "yes"])
            return np.asarray(flagged & ~flagged.all())
    return np.zeros(len(table), bool)


def at_deadline(table: Table, roles: Roles, times: Floats, correct: Mask) -> Mask:
    """Timeouts that were saved with the deadline as their RT."""
    timed = ~np.isnan(times)
    late = timed & flagged_timeouts(table)
    if roles.response is not None:  # OpenSesame: the response is None
        blank = timed & among(table[roles.response], MISSING | TIMEOUTS)
        if blank.any() and (timed & ~blank).any():
            late |= blank & (times >= 0.98 * np.quantile(times[timed & ~blank], 0.99))
    values, repeats = np.unique(times[timed], return_counts=True)
    if len(values) > 10 and repeats[-1] > max(2, repeats[-11:-1].max()):
        piled = times == values[-1]
        late |= piled & ~correct[piled].any()
    if late.any():
        table.account.say(
            f"{count(late.sum(), 'trial')} ended at a deadline near {np.median(times[late]):g}, "
            f"which is read as no response; {option('no_response')} overrides this."
        )
    return late


def in_seconds(table: Table, roles: Roles, times: Floats, options: Options) -> Floats:
    """The times in seconds. A file's unit follows from its median, which outliers leave alone."""
    positive = pd.Series(np.where(times > 0, times, np.nan))
    if options.unit is not None:
        median = positive.median() if positive.notna().any() else math.nan
        if _unit_for(median) not in (None, options.unit) and not 1 <= median < LEAST_MEDIAN_MS:
            raise DataError(
                f"The median RT in {table.name} is {median:g}, which cannot be in {options.unit}. "
                f"Change or omit {option('unit')}."
            )
        table.account.say(f"RTs are read as {options.unit}.")
        return times / PER_SECOND[options.unit]

    files, stated = table.frame.index.codes[0], unit_in(roles.rt)
    fractional = (positive % 1 > 0).groupby(files).any()
    divisors = np.ones(files.max() + 1)
    for file, median in positive.groupby(files).median().dropna().items():
        unit = _unit_for(median)
        if unit == "s" and not (fractional[file] or stated) and median > 2:
            unit = None  # whole numbers, as when a key is held down
        if not (unit or stated) or (unit and stated and unit != stated):
            raise DataError(
                f"The median of {roles.rt!r} in {table.frame.index.levels[0][file]} is {median:g}, "
                f"which leaves its unit unclear. Give s or ms as {option('unit')}, "
                f"or name another column with {option('rt')}."
            )
        divisors[file] = PER_SECOND[unit or stated or "s"]
        evidence = "the column's name" if stated else "their size"
        table.account.say(f"RTs are read as {unit or stated}, going by {evidence}.")
    _refuse_mixed_units(table, roles, times, divisors[files] > 1)
    return np.asarray(times / divisors[files])


def _unit_for(median: float) -> str | None:
    return next((unit for unit, (low, high) in _MEDIANS.items() if low <= median < high), None)


def _numbers(column: pd.Series, table: Table) -> Floats:
    if column.dtype.kind in "fiu":
        return np.array(column.to_numpy(float, na_value=np.nan))
    codes, cells = distinct(column)
    values = np.array([number(cell) for cell in cells])
    for place in np.flatnonzero(np.isnan(values)):
        spelling = text(cells[place])
        values[place] = number(first_of_list(spelling))
        if spelling.startswith("[") and ", " in spelling:
            table.account.say("Where a trial lists several RTs, the first is used.")
    # Beside 567, the comma in 1,234 groups thousands.
    if (values >= LEAST_MEDIAN_MS).any():
        commas = [place for place, cell in enumerate(cells) if "," in str(cell)]
        grouped = all(_THOUSANDS.fullmatch(text(cells[place])) for place in commas)
        if commas and grouped and (np.delete(values, commas) >= LEAST_MEDIAN_MS).mean() > 0.5:
            values[commas] = (values[commas] * 1000).round()
    return values[codes]


def _refuse_mixed_units(table: Table, roles: Roles, times: Floats, in_ms: Mask) -> None:
    """A few wild RTs are normal. Many that would be typical in the other unit are not."""
    odd = np.where(in_ms, (times > 0.1) & (times < 10), times >= LEAST_MEDIAN_MS)
    if not odd.any():
        return
    groups = [table.frame.index.codes[0]]
    if roles.subject is not None:
        groups.append(distinct(table[roles.subject])[0])
    by_person = pd.Series(odd).groupby(groups)
    many = (by_person.transform("mean") > 0.1) & (by_person.transform("sum") >= 3)
    # Among whole milliseconds, 1.234 is likelier to be 1234 with a thousands point.
    fractional = times % 1 > 0
    pointed = in_ms & fractional & (times > 1) & ~(fractional & ~odd).any()
    table.refuse(
        odd & (many.to_numpy() | pointed),
        roles.rt,
        "seems to be in another unit than the rest. Convert such rows or, if all are in one "
        f"unit, give s or ms as {option('unit')}.",
    )
