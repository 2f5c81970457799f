"""Deadlines that show only as a pile of errors at nearly one RT.

Responses thin out towards the slow end, and the trials that ran into a deadline do not. A pile is
sought in two places: beyond the slowest correct response of a group of trials, and as a spike among
the responses, where another block's later deadline lets them go on.
"""

import math
from collections.abc import Sequence
from types import EllipsisType

import numpy as np

from ...arrays import Floats, Integers
from ..spelling import Mask

JITTER = 0.02
"""How far apart one deadline's timeouts lie, in seconds: a frame at 60 Hz, and a little."""

_LEAST_PILE = 3
_NEIGHBOURS = 10  # The trials just below a pile show how dense responses are there.
# The chance, in a file and a way to group it, that genuine errors pass for a pile.
_FALSE_ALARMS = 1e-4
_LEAST_SPIKE = 5
_SHORTEST_DEADLINE = 0.2  # seconds; nobody can choose a response in less
_POLLED = 0.002  # the jitter of a program that polls the clock every millisecond
_SPIKE_WIDTHS = (0.0, _POLLED, JITTER)
_SPIKE_HEIGHT = 4  # times the fullest window of its width nearby
_SPIKE_PURITY = 0.9  # A response can fall among the timeouts by chance.
_MOST_TRIED = 100  # edges of a pile, or windows of a width; it bounds the time on a long file
_NEARBY = 0.1  # seconds, or six frames, so that RTs that clump on frames are no spikes


def find_piles(rts: Floats, suspect: Mask, groupings: Sequence[Integers]) -> Mask:
    """The `suspect` trials that lie in a pile. `rts` is in seconds, and NaN with no response."""
    piled = np.zeros(len(rts), bool)
    rows = np.flatnonzero(~np.isnan(rts))
    if len(rows) <= _NEIGHBOURS or suspect[rows].sum() < _LEAST_PILE:
        return piled
    rts, suspect = rts[rows], suspect[rows]
    ordered = np.sort(rts)
    gaps = np.diff(ordered)
    tick = gaps[gaps > 0].min(initial=JITTER)  # the clock's resolution
    found = _spikes(rts, suspect, ordered) | _tied_at_the_top(rts, suspect, ordered)
    # From here on only errors are looked at, which keeps long files fast.
    errors, paces = np.flatnonzero(suspect), np.where(suspect, -np.inf, rts)
    beyond = np.zeros(len(rts), bool)
    for grouping in groupings:
        groups = grouping if len(rows) == len(piled) else grouping[rows]
        slowest = errors[rts[errors] > group_max(groups, paces)[groups[errors]]]
        beyond[slowest] = True
        if len(hopeful := _groups_with_a_cluster(rts, groups, slowest[~found[slowest]])):
            found[_piles_at_the_top(rts, suspect, groups, hopeful, slowest, tick)] = True
    if found.any():
        # Someone with a single timeout has no pile, but shares the deadline of those who do.
        times, lone = np.sort(rts[found]), np.flatnonzero(beyond & ~found)
        near = max(tick, _POLLED)
        piled_near, all_near = (_within(t, rts[lone] - near, 2 * near) for t in (times, ordered))
        found[lone] = 2 * piled_near >= all_near
    piled[rows] = found
    return piled


def group_max(groups: Integers, values: Floats, rows: Mask | EllipsisType = ...) -> Floats:
    """Each group's largest value among `rows`; -inf if there is none."""
    largest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(largest, groups[rows], values[rows])
    return largest


def _tied_at_the_top(rts: Floats, suspect: Mask, ordered: Floats) -> Mask:
    """Errors on exactly the longest RT, if there are more than on any RT just below it."""
    tied: Mask = rts == ordered[-1]
    if tied.sum() >= _LEAST_PILE and suspect[tied].all():
        repeats = np.diff(np.flatnonzero(np.diff(ordered, prepend=-np.inf, append=np.inf)))
        if len(repeats) > _NEIGHBOURS and repeats[-1] > repeats[-1 - _NEIGHBOURS : -1].max():
            return tied
    return np.zeros(len(rts), bool)


def _groups_with_a_cluster(rts: Floats, groups: Integers, rows: Integers) -> Integers:
    """The groups in which enough of the rows lie close together. This rules most out at once."""
    rows = rows[np.lexsort((rts[rows], groups[rows]))]
    low, high = rows[: 1 - _LEAST_PILE], rows[_LEAST_PILE - 1 :]
    close = (groups[low] == groups[high]) & (rts[high] - rts[low] <= 2 * JITTER)
    return np.unique(groups[low[close]])


def _piles_at_the_top(
    rts: Floats, suspect: Mask, groups: Integers, among: Integers, slowest: Integers, tick: float
) -> list[int]:
    """Those of the `slowest` errors `among` these groups that are too close to be responses."""
    counts = np.bincount(groups[slowest])
    members = np.flatnonzero(np.isin(groups, among))
    members = members[np.lexsort((rts[members], groups[members]))]
    bar = math.log(_FALSE_ALARMS / np.count_nonzero(np.bincount(groups)))
    found: list[int] = []
    for rows in np.split(members, 1 + np.flatnonzero(np.diff(groups[members]))):
        times, wrong = rts[rows], suspect[rows]
        first = max(len(rows) - int(counts[groups[rows[0]]]), _NEIGHBOURS)
        breaks = 1 + first + np.flatnonzero(np.diff(times[first:]) > JITTER)
        for start, end in zip([first, *breaks], [*breaks, len(rows)], strict=True):
            # Genuine errors may lead up to the pile, so its lower edge is fitted.
            lowest = max(start, int(np.searchsorted(times, times[end - 1] - 2 * JITTER)))
            edges = range(lowest, end - _LEAST_PILE + 1)[:_MOST_TRIED]
            chances = {edge: _log_chance(times[:end], wrong[:end], edge, tick) for edge in edges}
            if chances and min(chances.values()) < bar:
                found += rows[min(chances, key=chances.__getitem__) : end].tolist()
    return found


def _log_chance(times: Floats, wrong: Mask, edge: int, tick: float) -> float:
    """The log of the chance that responses would be as close and as wrong as those from `edge` on.

    If they were as dense as their neighbours below, all would be uniform over the joint range. The
    union bound then gives the chance that so many fall in its top sliver. Their error rate is that
    of the neighbours, by Laplace's rule of succession.
    """
    size, below = len(times) - edge, edge - _NEIGHBOURS
    sliver = (times[-1] - times[edge] + tick) / (times[-1] - times[below] + tick)
    error_rate = (wrong[below:edge].sum() + 1) / (_NEIGHBOURS + 2)
    ways = math.comb(size - 1 + _NEIGHBOURS, _NEIGHBOURS - 1)
    return min(0, math.log(ways) + (size - 1) * math.log(sliver)) + size * math.log(error_rate)


def _spikes(rts: Floats, suspect: Mask, ordered: Floats) -> Mask:
    """Errors that fill a narrow window far beyond any other nearby."""
    found = np.zeros(len(rts), bool)
    # Fast guesses pile up too, as when a key is held down. No deadline is in the fastest quarter.
    slow = suspect & (rts > max(ordered[len(ordered) // 4], _SHORTEST_DEADLINE))
    for width in _SPIKE_WIDTHS:
        # A spike is not found again in a wider window, with the genuine errors around it.
        errors = np.sort(rts[slow & ~found])
        starts = np.unique(errors)
        sizes = _within(errors, starts, width)
        lows = starts[sizes >= _LEAST_SPIKE]
        sizes = sizes[sizes >= _LEAST_SPIKE]
        pure = sizes >= _SPIKE_PURITY * _within(ordered, lows, width)
        for size, low in sorted(zip(sizes[pure], lows[pure], strict=True), reverse=True)[
            :_MOST_TRIED
        ]:
            near = ordered[slice(*np.searchsorted(ordered, [low - _NEARBY, low + width + _NEARBY]))]
            near = near[(near < low) | (near > low + width)]
            if size >= _SPIKE_HEIGHT * _within(near, np.unique(near), width).max(initial=1):
                found |= suspect & (rts >= low) & (rts <= low + width)
    return found


def _within(ordered: Floats, lows: Floats, width: float) -> Integers:
    """How many of the sorted values lie in each window."""
    return np.searchsorted(ordered, lows + width, "right") - np.searchsorted(ordered, lows)
