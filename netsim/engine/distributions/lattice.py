"""Distributions whose mass lies at evenly spaced times."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import total
from ..simd.lanes import LANES, copies, load
from .delay import MEAN, NARROW, NORMAL_REACH, SCALE, SD, WIDE, significant, spread_at

_LANE_NUMBERS = np.arange(float(LANES))
_SLACK = 1e-7  # In steps. A time on the lattice counts as reached despite rounding.

# Under a wide normal, each time would read hundreds of masses. So half of the normal's variance
# is added first, on a lattice with a spacing of 0.4 SD. Summing over that lattice is the trapezoid
# rule on a normal of SD / 2, which errs by 2 exp(-2π² (0.5 / 0.4)²) = 1e-13.
_COARSE_SPACING = 0.4
_LEAST_COARSENING = 2.0  # A lattice is coarsened only if its spacing would grow this many times.
_COARSE_MARGIN = math.ceil(NORMAL_REACH * math.sqrt(0.5) / _COARSE_SPACING)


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
    coarse, below = np.empty(room), np.zeros(room)
    for s in range(len(ids)):
        for g in range(ids.shape[1]):
            curve, delay = ids[s, g], delays[s, g]
            if curve < 0:
                continue
            masses, spacing = lattice.masses[curve], lattice.spacings[curve] * delay[SCALE]
            origin = lattice.origins[curve] * delay[SCALE] + delay[MEAN]
            sd, wider = delay[SD], _COARSE_SPACING * delay[SD]
            coarse_count = (len(masses) - LANES) * spacing / wider + 2 * _COARSE_MARGIN + 1
            if wider > _LEAST_COARSENING * spacing and coarse_count < starts[g + 1] - starts[g]:
                sd, count = sd * math.sqrt(0.5), int(coarse_count)
                for k in range(count + LANES):
                    time = (k - _COARSE_MARGIN) * wider
                    coarse[k] = wider * _at(time, masses, below, spacing, 0.0, 0.0, sd, False)
                masses, spacing = coarse[: count + LANES], wider
                origin -= _COARSE_MARGIN * wider
            for k in range(len(masses) - LANES if cumulative else 0):
                below[k + 1] = below[k] + masses[k]
            wide, narrow, sd = significant(delay[WIDE], delay[NARROW], sd)
            if not (sd or narrow or (wide and cumulative)):  # It jumps at the lattice's times.
                origin -= _SLACK * spacing
            for q in range(starts[g], starts[g + 1]):
                time = times[q] - origin
                values[s, q] = _at(time, masses, below, spacing, wide, narrow, sd, cumulative)


@helper
def _at(
    time: float, masses: Floats, below: Floats, spacing: float,
    wide: float, narrow: float, sd: float, cumulative: bool,
) -> float:  # fmt: skip
    """The density or CDF at a time since the first mass: a sum over the masses within reach."""
    reach, count = (wide + narrow) / 2 + NORMAL_REACH * sd, len(masses) - LANES
    first, last = _passed(time - reach, spacing, count), _passed(time + reach, spacing, count)
    summed = copies(0.0)
    for at in range(first, last, LANES):
        gaps = time - (at + load(_LANE_NUMBERS, 0)) * spacing
        summed += load(masses, at) * spread_at(gaps, wide, narrow, sd, cumulative)
    return float(total(summed) + (below[first] if cumulative else 0.0))


@inlined
def _passed(time: float, spacing: float, count: int) -> int:
    """How many of the lattice's times are at or before this one."""
    return int(min(time / spacing + 1, count)) if time >= 0 else 0
