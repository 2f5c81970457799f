"""Measuring a solution's error, and refining it until the error is small enough.

Each level has shorter steps, more modes, closer knots and more quadrature nodes than the last, and
errs about a fifth as much. So the gap between the CDFs at two levels is about the coarser one's
error, and well above the finer one's. That one comparison covers every source of error at once.

It is nearly free. A prediction has few rows and leaves most of the eight lanes idle, so the first
two levels are solved side by side, and the coarser of them can be a level below 0.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..distributions.curves import (
    ABOVE,
    BELOW,
    TIME,
    Curves,
    join,
    log_density_within,
    mass_within,
)
from ..simd.compiling import helper, kernel
from .faults import error_for
from .protocol import Decisions, Unresolved

FINEST_LEVEL = 6  # Its steps are 11 times shorter than those of level 0.

# Each level's error, as a multiple of the gap between the two. If a level errs r times less than
# the last, they are 1 / (r - 1) and r / (r - 1). These allow r to be as low as 2.
_FINER_ERROR, _COARSER_ERROR = 1.0, 2.0

# A likelihood needs densities too. Rows are refined up to this level for their sake.
_DENSITY_SHARE, _DENSITY_FLOOR, _FINEST_FOR_DENSITY = 0.02, 0.001, 2
_DENSITY_GAP = 3.0  # The gap that is allowed, as a multiple of the error that is.

_NO_MASS = 1e-7  # The curves are not compared where they have less than this before or after.


class Solved(NamedTuple):
    """Some rows at one or more levels. Each run (a row at a level) has two curves."""

    curves: Curves
    errors: Floats  # For each run, what is known to be wrong without comparing levels.
    faults: Integers  # For each run, the worst fault that cost it more than the tolerance, or 0.
    start_excess: Floats  # For each row.


Solve = Callable[[Integers | None, tuple[int, ...]], Solved]
"""Solves the rows with the given numbers, or all for None, at each of the levels."""


def refine(solve: Solve, level: int, tolerance: float) -> Decisions:
    """Solve each row at the lowest level, from `level` on, that is within `tolerance`."""
    first = solve(None, (level, level - 1))
    rows = len(first.start_excess)
    errors, needed = np.empty(rows), np.empty(rows, np.intp)
    if _judge(first, level, tolerance, errors, needed):
        curves = Curves(first.curves.starts[: 2 * rows + 1], first.curves.knots)
        return Decisions(curves, errors, max(needed.tolist()), first.start_excess)

    # Only the rows that need it go on, so that none depends on which others are solved with it.
    found = [(first.curves, row) for row in range(rows)]
    solved, wanting = first, np.arange(rows)
    while (is_wanting := needed[wanting] > level).any():
        if fault := solved.faults[: len(wanting)].max():
            raise error_for(fault)
        if level == FINEST_LEVEL:
            raise Unresolved(
                "the drift, bounds, noise or draws vary too sharply for the exact solver, whose "
                f"error stayed at {errors.max():.0e}"
            )
        wanting, level = wanting[is_wanting], level + 1
        solved = solve(wanting, (level, level - 1))
        own_errors, own_needed = errors[wanting], needed[wanting]
        _judge(solved, level, tolerance, own_errors, own_needed)
        errors[wanting], needed[wanting] = own_errors, own_needed
        for place, row in enumerate(wanting):
            found[row] = solved.curves, place
    return Decisions(join(found, 2), errors, int(needed.max()), first.start_excess)


@kernel
def _judge(solved: Solved, level: int, tolerance: float, errors: Floats, needed: Integers) -> bool:
    """Fill in each row's error at `level`, and the level it needs. Return whether all are met."""
    rows, is_enough = len(errors), True
    for row in range(rows):
        gap = density_gap = 0.0
        for side in range(2):
            finer, coarser = 2 * row + side, 2 * (rows + row) + side
            gaps = _gaps(solved.curves, finer, coarser)
            gap, density_gap = max(gap, gaps[0]), max(density_gap, gaps[1])
        if level >= _FINEST_FOR_DENSITY:
            density_gap = 0.0
        errors[row] = max(_FINER_ERROR * gap, solved.errors[row])
        coarser_error = max(_COARSER_ERROR * gap, solved.errors[rows + row])
        if not (errors[row] <= tolerance and density_gap <= _DENSITY_GAP):
            needed[row], is_enough = level + 1, False
        elif level > 0 and coarser_error <= tolerance and density_gap <= 1:
            needed[row] = level - 1
        else:
            needed[row] = level
    return is_enough


@helper
def _gaps(curves: Curves, finer: int, coarser: int) -> tuple[float, float]:
    """The largest gap between two CDFs, and between the densities as a multiple of what may be.

    They are compared in the middle of each interval of either, where its interpolation is worst.
    """
    starts, knots = curves
    gap, density_gap = abs(knots[starts[finer], ABOVE] - knots[starts[coarser], ABOVE]), 0.0
    if math.isnan(gap):
        return math.inf, math.inf
    for own, other in ((finer, coarser), (coarser, finer)):
        j = starts[other]
        for k in range(starts[own], starts[own + 1] - 1):
            time = (knots[k, TIME] + knots[k + 1, TIME]) / 2
            while j + 1 < starts[other + 1] and knots[j + 1, TIME] <= time:
                j += 1
            if (
                knots[k + 1, BELOW] + knots[j, BELOW] < _NO_MASS
                or knots[k, ABOVE] + knots[j, ABOVE] < _NO_MASS
            ):
                continue
            below = knots[k, BELOW] + mass_within(knots, k, knots[k, TIME], time)
            others = knots[j, BELOW] + mass_within(knots, j, knots[j, TIME], time)
            gap = max(gap, abs(below - others))
            if own == finer:
                density = math.exp(log_density_within(knots, k, time))
                difference = abs(density - math.exp(log_density_within(knots, j, time)))
                allowed = _DENSITY_SHARE * density + _DENSITY_FLOOR
                density_gap = max(density_gap, difference / allowed)
    return gap, density_gap
