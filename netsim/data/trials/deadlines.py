"""Each trial's deadline, where the data show it."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ..column_names import is_stage
from ..spelling import Mask
from .piles import JITTER, group_max
from .roles import Roles
from .table import Table
from .units import limits_in_seconds

# No deadline lets fewer responses through than this share. A time below that is only a dummy.
_FEWEST_IN_TIME = 0.1


def read_deadlines(
    table: Table, roles: Roles, people: Integers, saved: Floats, timed_out: Mask
) -> Floats | None:
    """Deadlines in seconds, NaN where unknown, or None if all are. No response is past its own.

    They come from a column, or else from the RTs that were saved on timeouts.
    """
    if roles.conventions.deadline is None and not timed_out.any():
        return None
    rts = np.where(timed_out, np.nan, saved)
    deadlines = stated_deadlines(table, roles, rts)
    shows = (
        timed_out & (saved > np.nanquantile(saved, _FEWEST_IN_TIME))
        if timed_out.any()
        else timed_out
    )
    if shows.any() and np.isnan(deadlines).any():
        seen = _shared(np.where(shows, saved, np.nan), rts, ways_to_group(table, roles, people))
        deadlines = np.where(np.isnan(deadlines), seen, deadlines)
    return None if np.isnan(deadlines).all() else deadlines


def stated_deadlines(table: Table, roles: Roles, rts: Floats) -> Floats:
    """The deadlines in the table's column of them. One that responses overran ended no trial."""
    if roles.conventions.deadline is None:
        return np.full(len(table), np.nan)
    stated = limits_in_seconds(table[roles.conventions.deadline])
    groups = table.groups(roles.conventions.deadline)
    slowest = group_max(groups, rts, ~np.isnan(rts))[groups]
    return np.where((stated > 0) & (slowest <= stated + JITTER), np.fmax(stated, slowest), np.nan)


def ways_to_group(table: Table, roles: Roles, people: Integers) -> list[Integers]:
    """The groups of trials that may share a deadline, coarsest first."""
    stages = [name for name in table.categories() if is_stage(name) and name != roles.rt]
    factors = [table.kinds(name) for name in dict.fromkeys([*roles.conditions, *stages])]
    factors = [codes for codes in factors if codes.any()]
    personal = [people * (codes.max() + 1) + codes for codes in factors]
    return [table.groups(), *factors, *([people, *personal] if people.any() else [])]


def _shared(timeouts: Floats, rts: Floats, groupings: list[Integers]) -> Floats:
    """The deadline that each trial shares with its group's timeouts.

    The grouping is the first in which each group's timeouts agree and no response comes later. If
    there is none, as with a staircase, only the timeouts' own deadlines are known.
    """
    shown = ~np.isnan(timeouts)
    for groups in groupings:
        latest, earliest = group_max(groups, timeouts, shown), -group_max(groups, -timeouts, shown)
        slowest = group_max(groups, rts, ~np.isnan(rts))
        agree = (latest - earliest <= 2 * JITTER) & (slowest <= latest + JITTER)
        if agree[np.isfinite(latest)].all():
            medians = pd.Series(timeouts[shown]).groupby(groups[shown]).median()
            return np.asarray(np.maximum(medians.reindex(range(len(latest))), slowest))[groups]
    return timeouts
