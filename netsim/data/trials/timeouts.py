"""Timeouts that were saved with an RT, and would otherwise pass for slow errors."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ..account import count
from ..column_names import words
from ..options import Options, option
from ..spelling import MISSING, TIMEOUTS, TRUTH, Mask, among, is_true
from .deadlines import stated_deadlines, ways_to_group
from .piles import JITTER, find_piles
from .roles import Roles
from .table import Table
from .withholds import labelled_no_go

# A program that polls once a frame can give up half a frame before its deadline.
_EARLY = 0.008


def find_timeouts(
    table: Table, roles: Roles, people: Integers, saved: Floats, right: Mask, options: Options
) -> Mask:
    """The trials whose saved RT, in seconds, is not the time of a response."""
    timed = ~np.isnan(saved)
    late = timed & _nothing_pressed(table, roles, people, saved, right)
    _remark(table, late, f"with no response in {roles.keys!r}.")
    if options.no_response is not None:
        return late
    flagged = timed & ~late & flagged_timeouts(table)
    _remark(table, flagged, f"flagged as timed out; {option('no_response')} overrides this.")
    late |= flagged

    rts = np.where(late, np.nan, saved)
    # A correct withhold can be saved with the deadline as its RT too.
    suspect = ~right | labelled_no_go(table, roles)
    piled = find_piles(rts, suspect, ways_to_group(table, roles, people))
    if roles.keys is None:
        piled |= suspect & (
            rts >= stated_deadlines(table, roles, np.where(suspect, np.nan, rts)) - _EARLY
        )
    if piled.any():
        times = np.sort(saved[piled])
        near = ", ".join(f"{t:.3f} s" for t in times[np.diff(times, prepend=0) > JITTER][:5])
        _remark(table, piled, f"at a deadline near {near}; {option('no_response')} overrides this.")
    return late | piled


def flagged_timeouts(table: Table) -> Mask:
    """Rows that a column marks as timeouts: a flag such as `Timed Out`, or a status."""
    flagged = table.nowhere()
    for name in table.categories():
        if words(name).removeprefix("is ") in TIMEOUTS - {"miss"}:
            rows = is_true(table[name]) & (table.holds(name) <= MISSING | set(TRUTH))
        elif words(name) in ("status", "outcome", "result", "feedback", "response type"):
            rows = among(
                table[name], {each for each in TIMEOUTS if each.startswith(("time", "no"))}
            )
        else:
            continue
        if not rows.all():  # A `timeout` that is 1 on every row is a setting.
            flagged |= rows
    return flagged


def _nothing_pressed(
    table: Table, roles: Roles, people: Integers, saved: Floats, right: Mask
) -> Mask:
    """Where the column of responses says that there was none.

    Two things can look the same. `None`, `-` or 0 may be a key, which is then sometimes correct.
    And a blank may be a key that the task did not allow. Both come at the pace of other responses.
    """
    if roles.keys is None:
        return table.nowhere()
    timed, keys = ~np.isnan(saved), table[roles.keys]
    pressed = timed & ~among(keys, roles.conventions.no_key)
    # With no key on any trial, the column is unused, unless nothing was right either.
    if pressed.sum() == timed.sum() or (not pressed.any() and right.any()):
        return table.nowhere()
    paces = pd.Series(np.where(pressed, saved, np.nan)).groupby(people)
    # The 99th percentile passes over a stray lag.
    slowest = ~(saved < paces.transform("quantile", 0.99).to_numpy() - JITTER)
    slowish = ~(saved < paces.transform("median").to_numpy())
    silent = table.nowhere()
    for spelling in table.holds(roles.keys, timed & ~pressed):
        rows = timed & among(keys, [spelling])
        if (scored := rows & right).any():
            withheld = slowest | labelled_no_go(table, roles)
            if withheld[scored].mean() >= 0.5 or _are_fixed(saved[scored]):
                silent |= rows
        elif (
            roles.conventions.times_timeouts
            or spelling not in MISSING - {"none"}
            or slowish[rows].mean() > 0.5
            or _are_fixed(saved[rows])
        ):
            silent |= rows
        else:
            silent |= rows & slowest
    return silent


def _are_fixed(times: Floats) -> bool:
    """Whether the times lie at a few points, with two or more on each, as deadlines do."""
    clusters = np.split(np.sort(times), 1 + np.flatnonzero(np.diff(np.sort(times)) > JITTER))
    return 2 * len(clusters) <= len(times) and all(np.ptp(each) <= JITTER for each in clusters)


def _remark(table: Table, rows: Mask, why: str) -> None:
    if rows.any():
        table.account.say(f"Read as no response: {count(rows.sum(), 'trial')} {why}")
