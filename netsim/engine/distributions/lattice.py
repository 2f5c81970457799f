"""Distributions whose mass lies at evenly spaced times."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import total
from ..simd.lanes import LANES, copies, load, store
from .delay import MEAN, NARROW, NORMAL_REACH, SCALE, SD, WIDE, significant, spread_at

_LANE_NUMBERS = np.arange(float(LANES))
_SLACK = 1e-7  # In steps. A time on the lattice counts as reached despite rounding.

# Under a wide normal, each time would read hundreds of masses. So half of the normal's variance
# is added first, on a lattice with a spacing of 0.4 SD. Summing over that lattice is the trapezoid
# rule on a normal of SD / 2, which errs by 2 exp(-2π² (0.5 / 0.4)²) = 1e-13.
_COARSE_SPACING = 0.4
_LEAST_COARSENING = 2.0  # A lattice is coarsened only if its spacing would grow this many times.
_COARSE_MARGIN = math.ceil(NORMAL_REACH * math.sqrt(0.5) / _COARSE_SPACING)
_MOST_ALIKE = 32  # Curves that are read together. More would fall out of the nearest cache.


class Lattice(NamedTuple):
    """Curve c has `masses[c, k]` at the decision time `origins[c] + k * spacings[c]`.

    If it `is_binned`, the true times are continuous, and each mass counts those nearest to it.
    """

    masses: Floats  # Each curve ends in LANES zeros, so that it can be read LANES at a time.
    origins: Floats
    spacings: Floats
    is_binned: bool

    @classmethod
    def of_rows(
        cls, masses: Floats, origins: Floats, spacings: Floats, is_binned: bool = False
    ) -> Lattice:
        """From masses as [row, curve, step], with an origin and a spacing for each row."""
        rows, curves, _ = masses.shape
        flat = masses.reshape(rows * curves, -1)
        steps = 1 + np.flatnonzero(flat.any(axis=0)).max(initial=0)
        padded = np.zeros((len(flat), steps + LANES))
        padded[:, :steps] = flat[:, :steps]
        return cls(padded, origins.repeat(curves), spacings.repeat(curves), is_binned)

    def points(self, curve: int) -> tuple[Floats, Floats]:
        """A curve's decision times and their masses."""
        masses = self.masses[curve, :-LANES]
        return self.origins[curve] + self.spacings[curve] * np.arange(len(masses)), masses


def evaluate(
    lattice: Lattice, ids: Integers, delays: Floats, starts: Integers, times: Floats,
    cumulative: bool,
) -> Floats:  # fmt: skip
    """As `evaluation.evaluate`, but exact for every spread. With no spread, the density is 0."""
    values = np.zeros((len(ids), len(times)))
    _evaluate(lattice, ids, delays, starts, times, cumulative, values)
    return values


@kernel
def _evaluate(
    lattice: Lattice, ids: Integers, delays: Floats, starts: Integers, times: Floats,
    cumulative: bool, values: Floats,
) -> None:  # fmt: skip
    room = lattice.masses.shape[1] + 2 * _COARSE_MARGIN + 2
    coarse, below = np.empty((_MOST_ALIKE, room)), np.empty((_MOST_ALIKE, room))
    window, rows = np.empty(room + LANES), np.empty(_MOST_ALIKE, np.intp)
    for g in range(ids.shape[1]):
        s, part = 0, slice(starts[g], starts[g + 1])
        while s < len(ids):
            count = _alike(lattice, ids, delays, s, g, rows)
            if count:
                _read_alike(
                    lattice, rows[:count], delays[s, g], times[part], cumulative,
                    values[s : s + count, part], coarse, below, window,
                )  # fmt: skip
            s += max(count, 1)


@helper
def _alike(lattice: Lattice, ids: Integers, delays: Floats, s: int, g: int, rows: Integers) -> int:
    """List the curves of a run of sets that have the same times and delay. Return their number."""
    most = min(len(rows), len(ids) - s)
    for k in range(most):
        rows[k] = curve = ids[s + k, g]
        if curve < 0:
            return k
        is_alike = lattice.origins[curve] == lattice.origins[rows[0]]
        is_alike &= lattice.spacings[curve] == lattice.spacings[rows[0]]
        for column in range(SCALE + 1):
            is_alike &= delays[s + k, g, column] == delays[s, g, column]
        if k and not is_alike:
            return k
    return most


@helper
def _read_alike(
    lattice: Lattice, rows: Integers, delay: Floats, times: Floats, cumulative: bool,
    values: Floats, coarse: Floats, below: Floats, window: Floats,
) -> None:  # fmt: skip
    """The delay's density is most of the work, and these curves share it."""
    masses, spacing = lattice.masses, lattice.spacings[rows[0]] * delay[SCALE]
    origin, count = lattice.origins[rows[0]] * delay[SCALE] + delay[MEAN], masses.shape[1] - LANES
    sd, wider = delay[SD], _COARSE_SPACING * delay[SD]
    coarse_count = count * spacing / wider + 2 * _COARSE_MARGIN + 1
    if wider > _LEAST_COARSENING * spacing and coarse_count < len(times):
        sd *= math.sqrt(0.5)
        for k in range(int(coarse_count) + LANES):
            time = (k - _COARSE_MARGIN) * wider
            first, last = _window(time, count, spacing, 0.0, 0.0, sd, False, window)
            for m in range(len(rows)):
                coarse[m, k] = wider * _weighed(masses[rows[m]], first, last, window)
        masses, spacing, count = coarse, wider, int(coarse_count)
        origin -= _COARSE_MARGIN * wider
        for m in range(len(rows)):
            rows[m] = m
    for m in range(len(rows) * cumulative):
        below[m, 0] = 0.0
        for k in range(count):
            below[m, k + 1] = below[m, k] + masses[rows[m], k]
    wide, narrow, sd = significant(delay[WIDE], delay[NARROW], sd)
    if not (sd or narrow or (wide and cumulative)):  # It jumps at the lattice's times.
        origin -= _SLACK * spacing
    for q in range(len(times)):
        time = times[q] - origin
        first, last = _window(time, count, spacing, wide, narrow, sd, cumulative, window)
        for m in range(len(rows)):
            near = _weighed(masses[rows[m]], first, last, window)
            values[m, q] = near + (below[m, first] if cumulative else 0.0)


@helper
def _window(
    time: float, count: int, spacing: float, wide: float, narrow: float, sd: float,
    cumulative: bool, window: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Which masses are within reach of a time since the first, and the delay's density or CDF."""
    reach = (wide + narrow) / 2 + NORMAL_REACH * sd
    first, last = _passed(time - reach, spacing, count), _passed(time + reach, spacing, count)
    for at in range(first, last, LANES):
        gaps = time - (at + load(_LANE_NUMBERS, 0)) * spacing
        store(window, at - first, spread_at(gaps, wide, narrow, sd, cumulative))
    return first, last


@inlined
def _weighed(masses: Floats, first: int, last: int, window: Floats) -> float:
    summed = copies(0.0)
    for at in range(first, last, LANES):
        summed += load(masses, at) * load(window, at - first)
    return float(total(summed))


@inlined
def _passed(time: float, spacing: float, count: int) -> int:
    """How many of the lattice's times are at or before this one."""
    return int(min(time / spacing + 1, count)) if time >= 0 else 0
