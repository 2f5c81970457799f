"""Deadlines that show only as a pile of errors at nearly one RT.

Responses thin out towards the slow end, and the trials that ran into a deadline do not. A pile is
sought in two places: beyond the slowest correct response of a group of trials, and as a spike among
the responses, where another block's later deadline lets them go on.
"""

import math
from collections.abc import Sequence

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
_SPIKE_WIDTHS = (0.0, 0.002, JITTER)  # an exact clock, a polled one, and one tied to frames
_SPIKE_HEIGHT = 4  # times the fullest window of its width nearby
_SPIKE_PURITY = 0.9  # A response can fall among the timeouts by chance.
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
    groupings = [groups[rows] for groups in groupings]
    beyond = [suspect & (rts > group_max(groups, rts, ~suspect)) for groups in groupings]
    for groups, slowest in zip(groupings, beyond, strict=True):
        found |= _piles_at_the_top(rts, suspect, groups, slowest, tick)
    if found.any():
        # Someone with a single timeout has no pile, but shares the deadline of those who do.
        times = np.sort(rts[found])
        nearest = np.searchsorted(times, rts - tick).clip(max=len(times) - 1)
        found |= np.any(beyond, axis=0) & (abs(times[nearest] - rts) <= max(tick, _SPIKE_WIDTHS[1]))
    piled[rows] = found
    return piled


def group_max(groups: Integers, values: Floats, rows: Mask) -> Floats:
    """For each row, the largest of its group's values among `rows`; -inf if there is none."""
    largest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(largest, groups[rows], values[rows])
    return largest[groups]


def _tied_at_the_top(rts: Floats, suspect: Mask, ordered: Floats) -> Mask:
    """Errors on exactly the longest RT, if there are more than on any RT just below it."""
    tied: Mask = rts == ordered[-1]
    if tied.sum() >= _LEAST_PILE and suspect[tied].all():
        repeats = np.unique(ordered, return_counts=True)[1]
        if len(repeats) > _NEIGHBOURS and repeats[-1] > repeats[-1 - _NEIGHBOURS : -1].max():
            return tied
    return np.zeros(len(rts), bool)


def _piles_at_the_top(
    rts: Floats, suspect: Mask, groups: Integers, slowest: Mask, tick: float
) -> Mask:
    """Those of each group's `slowest` errors that lie too close together to be responses."""
    found = np.zeros(len(rts), bool)
    counts = np.bincount(groups, slowest)
    bar = _FALSE_ALARMS / np.count_nonzero(np.bincount(groups))
    for group in np.flatnonzero(counts >= _LEAST_PILE):
        rows = np.flatnonzero(groups == group)
        rows = rows[np.argsort(rts[rows], kind="stable")]
        times, wrong = rts[rows], suspect[rows]
        first = max(len(rows) - int(counts[group]), _NEIGHBOURS)
        breaks = first + 1 + np.flatnonzero(np.diff(times[first:]) > JITTER)
        for start, end in zip([first, *breaks], [*breaks, len(rows)], strict=True):
            if end - start < _LEAST_PILE:
                continue
            # Genuine errors may lead up to the pile, so its lower edge is fitted.
            lowest = max(start, int(np.searchsorted(times, times[end - 1] - 2 * JITTER)))
            edges = range(lowest, min(end - _LEAST_PILE + 1, lowest + 2 * _NEIGHBOURS))
            chances = {edge: _log_chance(times[:end], wrong[:end], edge, tick) for edge in edges}
            if chances and min(chances.values()) < math.log(bar):
                found[rows[min(chances, key=chances.__getitem__) : end]] = True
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
    errors = np.sort(rts[suspect & (rts > max(ordered[len(ordered) // 4], 2 * _NEARBY))])
    starts = np.unique(errors)
    for width in _SPIKE_WIDTHS:
        sizes = _within(errors, starts, width)
        lows = starts[sizes >= _LEAST_SPIKE]
        sizes = sizes[sizes >= _LEAST_SPIKE]
        pure = sizes >= _SPIKE_PURITY * _within(ordered, lows, width)
        for size, low in sorted(zip(sizes[pure], lows[pure], strict=True), reverse=True)[:100]:
            near = ordered[slice(*np.searchsorted(ordered, [low - _NEARBY, low + width + _NEARBY]))]
            near = near[(near < low) | (near > low + width)]
            if size >= _SPIKE_HEIGHT * _within(near, near, width).max(initial=1):
                found |= suspect & (rts >= low) & (rts <= low + width)
    return found


def _within(ordered: Floats, lows: Floats, width: float) -> Integers:
    """How many of the sorted values lie in each window."""
    return np.searchsorted(ordered, lows + width, "right") - np.searchsorted(ordered, lows)
