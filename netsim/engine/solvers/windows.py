"""The density of the non-decision time that each bin of decision times implies, given an RT.

Every trial needs it for some dozens of bins, whose gaps from the RT all have one fractional part.
So it is tabulated for a few such phases, and each trial interpolates between two of them.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..distributions.delay import significant, spread_at
from ..simd.compiling import inlined, kernel
from ..simd.lanes import LANES, load, store
from .endings import NARROW, SD, SPACING, WIDE, distinct_rows

_LANE_NUMBERS = np.arange(float(LANES))
_REACH = 5.0  # In SDs of a normal non-decision time. What lies beyond cannot move a mean.
_PHASES = 16  # With bins of 10 ms and an SD of 30 ms, the weights then err by 5e-5.
_PADDING = LANES + 1  # Bins on either side, as a window is rounded out to whole lanes


class Windows(NamedTuple):
    """A table for each different row of `Endings.timing`."""

    of_row: Integers
    spacings: Floats
    reaches: Floats  # In bins
    densities: Floats  # [table, phase, bin], with a gap of 0 at `_middle` in the first phase

    @classmethod
    def of(cls, timing: Floats) -> "Windows":
        if not len(timing):
            return cls(np.empty(0, np.intp), np.empty(0), np.empty(0), np.empty((0, 0, 0)))
        firsts, of_row = distinct_rows(timing)
        own = timing[firsts]
        reaches = ((own[:, WIDE] + own[:, NARROW]) / 2 + _REACH * own[:, SD]) / own[:, SPACING]
        bins = 2 * (int(reaches.max()) + _PADDING) + LANES
        windows = cls(
            of_row, own[:, SPACING].copy(), reaches, np.empty((len(own), _PHASES + 1, bins))
        )
        _tabulate(own, windows)
        return windows


@inlined
def _middle(reach: float) -> int:
    return int(reach) + _PADDING


@kernel
def _tabulate(timing: Floats, windows: Windows) -> None:
    for table in range(len(timing)):
        wide, narrow, sd = significant(
            timing[table, WIDE], timing[table, NARROW], timing[table, SD]
        )
        middle, spacing = _middle(windows.reaches[table]), windows.spacings[table]
        for phase in range(_PHASES + 1):
            for at in range(0, 2 * middle + 1, LANES):
                gaps = (middle + phase / _PHASES - at - load(_LANE_NUMBERS, 0)) * spacing
                store(windows.densities[table, phase], at, spread_at(gaps, wide, narrow, sd, False))


@inlined
def window_at(
    windows: Windows, table: int, time: float, bins: int, window: Floats
) -> tuple[int, int]:
    """Fill in the densities for a time since the first bin, and return which bins they are for.

    A time that no bin could give counts as the nearest that one could. The window is a whole
    number of lanes long, and lies within the bins.
    """
    reach, place = windows.reaches[table], time / windows.spacings[table]
    soonest = min(1 - reach, 0.0)
    place = min(place, bins - 1) if place > soonest else soonest
    first = int(max(place - reach + 1, 0))
    length = (min(int(place + reach) + 1, bins) - first + LANES - 1) // LANES * LANES
    first, whole = min(first, bins - length), np.floor(place)
    phases = (place - whole) * _PHASES
    phase, start = min(int(phases), _PHASES - 1), first - int(whole) + _middle(reach)
    before, after = windows.densities[table, phase], windows.densities[table, phase + 1]
    for at in range(0, length, LANES):
        low = load(before, start + at)
        store(window, at, low + (load(after, start + at) - low) * (phases - phase))
    return first, first + length
