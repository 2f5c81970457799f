"""Response times as the file has them: their spelling, their sign, and codes for no response."""

import re

import numpy as np
import pandas as pd

from ...arrays import Floats
from ..account import count
from ..options import LEAST_MS, Options, option, several
from ..spelling import (
    MISSING,
    TIMEOUTS,
    Mask,
    among,
    distinct,
    first_of_list,
    keys_of,
    number,
    numbers,
    plain_numbers,
    text,
)
from .roles import Roles
from .table import Table

_TIMEOUT_CODES = (0, -1, -99, -999, -9999)
# These are often codes too, but could be times. So the user is asked.
_NINES = (99, 999, 9999, 99_999, 999_999)
_LEAST_REPEATS = 5  # fewer can be chance
_PEAK = 3  # A clock that ticks once a frame makes lesser peaks.
_SLOWEST = 10  # times the median: beyond nearly all responses in a speeded task
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")


def read_times(table: Table, roles: Roles, options: Options) -> Floats:
    """RTs in the file's unit, NaN where a blank, a word or a code says there was no response."""
    column = table[roles.rt]
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    times = _numbers(column, table)
    given = [*roles.conventions.no_rt, *map(number, several(options.no_response))]
    unread = ~np.isfinite(times) & ~np.isin(times, given)
    unread[unread] = ~among(column[unread], MISSING | TIMEOUTS | keys_of(options.no_response))
    table.refuse(
        unread,
        roles.rt,
        f"is not a time. Mend it, or leave it out with {option('exclude')}. If it stands for a "
        f"timeout, give it as {option('no_response')}.",
    )
    coded = np.isin(times, [*_TIMEOUT_CODES, *given])
    negatives = (times < 0).any()
    if negatives and (signed_by := _sign_follows(table, roles, np.where(coded, np.nan, times))):
        table.account.say(f"The sign of an RT only repeats {signed_by!r}, and is dropped.")
        if -1 not in given and not _stands_out(times, -1):
            coded &= times != -1  # a response of one second
        times = np.where(coded, times, abs(times))
    if coded.any():
        codes = " or ".join(f"{code:g}" for code in np.unique(times[coded]))
        table.account.say(
            f"An RT of {codes} is read as no response ({count(coded.sum(), 'trial')})."
        )
    times[coded | among(table[roles.score], TIMEOUTS - {"miss"})] = np.nan
    if negatives and (options.min_rt is None or options.min_rt < 0):
        _refuse_negatives(table, roles, times)
    if options.max_rt is None:
        _refuse_nines(table, roles, times)
    return times


def _numbers(column: pd.Series, table: Table) -> Floats:
    if column.dtype.kind in "fiu":
        return np.array(column.to_numpy(float, na_value=np.nan))
    if (plain := plain_numbers(column)) is not None:
        return plain
    codes, cells = distinct(column)
    values = numbers(cells)
    for place in np.flatnonzero(np.isnan(values)):
        spelling = text(cells[place])
        values[place] = number(first_of_list(spelling))
        if spelling.startswith("[") and ", " in spelling:
            table.account.say("Where a trial lists several RTs, the first is used.")
    # Beside 567, the comma in 1,234 groups thousands.
    if (values >= LEAST_MS).any():
        commas = [place for place, cell in enumerate(cells) if "," in str(cell)]
        commas = [place for place in commas if "." not in str(cells[place])]
        grouped = all(_THOUSANDS.fullmatch(text(cells[place])) for place in commas)
        if commas and grouped and (np.delete(values, commas) >= LEAST_MS).mean() > 0.5:
            values[commas] = (values[commas] * 1000).round()
    return values[codes]


def _look_signed(times: Floats) -> bool:
    """Whether negative RTs are as long as responses. Anticipations are short; codes repeat."""
    below, above = -times[times < 0], times[times > 0]
    if not (len(below) and len(above)):
        return False
    is_code = np.ptp(below) == 0 and (len(below) > 1 or (below[0] % 1 == 0 and below[0] < LEAST_MS))
    return bool(not is_code and np.median(below) > np.median(above) / 2)


def _sign_follows(table: Table, roles: Roles, times: Floats) -> str | None:
    """The column that the sign repeats, as in HDDM, where the lower bound's RTs are negative."""
    if _look_signed(times):
        for name in filter(None, (roles.score, roles.keys)):
            lower = table.holds(name, times < 0)
            if len(lower) == 1 and not lower & (table.holds(name, times > 0) | MISSING):
                return name
    return None


def _refuse_negatives(table: Table, roles: Roles, times: Floats) -> None:
    negative: Mask = times < 0
    if negative.sum() >= _LEAST_REPEATS and _look_signed(times):
        problem = (
            "is a negative RT, and so many are that the sign may code the response. "
            f"Name the column that it follows with {option('response')}, or remove the signs."
        )
    else:
        problem = (
            f"is a negative RT. If it is a code for a timeout, give it as {option('no_response')}. "
            f"If it is a response before the stimulus, leave it out with {option('min_rt', 0)}."
        )
    table.refuse(negative, roles.rt, problem)


def _stands_out(times: Floats, value: float) -> bool:
    """Whether `value` occurs often, and far more often than the values within 2% of it together."""
    repeats = int((times == value).sum())
    near = int((abs(times - value) <= 0.02 * abs(value)).sum()) - repeats
    return repeats >= _LEAST_REPEATS and repeats > _PEAK * near


def _refuse_nines(table: Table, roles: Roles, times: Floats) -> None:
    for code in np.unique(times[np.isin(times, _NINES)]):
        others = times[(times > 0) & (times != code)]
        if _stands_out(times, code) or (len(others) and code > _SLOWEST * np.median(others)):
            advice = option("no_response", int(code))
            table.refuse(
                times == code, roles.rt, f"looks like a code for no response. Give it as {advice}."
            )
