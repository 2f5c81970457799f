"""Measuring a solution's error, and refining it until the error is small enough.

Each level has shorter steps, more modes, closer knots and more quadrature nodes than the last, and
errs about a fifth as much. So the gap between the CDFs at two levels is about the coarser one's
error, and mostly well above the finer one's. That one comparison covers every source of error.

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

FINEST_LEVEL = 8  # Its steps are 26 times shorter than those of level 0.
# Refinement stops early if this gain in each remaining level would not be enough.
_HOPED_GAIN = 4.0

_BELOW_ZERO = -0.5  # What level 0 is compared with. A whole level would fail too many good rows.

# The error is taken as a multiple of the gap. Over 600 random drives, the true error was up to 2.5
# times the gap where corners or spikes called for many knots, and under 2 times it elsewhere.
_SAFETY, _SAFETY_IF_EVENTFUL = 2.5, 5.0
_PLAIN_KNOTS, _KNOTS_PER_LEVEL = 64, 1.5  # The built-in models take 40 to 60 at level 0.
_COARSER_SAFETY = 2.0  # For the coarser level, whose error is at most the gap plus the finer one's.
# For the errors that are known without a comparison, such as mass that is lost.
KNOWN_SAFETY = 1.25

# A likelihood needs densities too. Rows are refined up to this level for their sake.
_DENSITY_SHARE, _DENSITY_FLOOR, _FINEST_FOR_DENSITY = 0.02, 0.001, 2

# In seconds. Briefer intervals, as after a jump, count by their mass alone.
_BRIEFEST_DENSITY = 5e-4

# CDFs are compared from this decision time on: in seconds, or as a share of the last knot's time
# if that is less. Starts that pile up against a bound would need endless nodes to tell one
# nanosecond from the next.
_EARLIEST = 1e-5


class Solved(NamedTuple):
    """Some rows at one or more levels. Each run (a row at a level) has a curve a response."""

    curves: Curves
    errors: Floats  # For each run, what is known to be wrong without comparing levels.
    faults: Integers  # For each run, the worst fault that cost it more than the tolerance, or 0.
    start_excess: Floats  # For each row.


Solve = Callable[[Integers | None, tuple[float, ...]], Solved]
"""Solves the rows with the given numbers, or all for None, at each of the levels."""


def solve_or_refine(solve: Solve, held: int | None, first: int, tolerance: float) -> Decisions:
    """Solve at a level that is `held`, with no check, or else refine from the `first`."""
    if held is None:
        return _refine(solve, first, tolerance)
    solved = solve(None, (held,))
    return Decisions(solved.curves, solved.errors, held, solved.start_excess)


def _refine(solve: Solve, level: int, tolerance: float) -> Decisions:
    """Solve each row at the lowest level, from `level` on, that is surely within `tolerance`.

    The resolution that is returned can be lower: it is the level that proved to be enough.
    """
    first = solve(None, (level, level - 1 if level else _BELOW_ZERO))
    rows = len(first.start_excess)
    per_row = (len(first.curves.starts) - 1) // (2 * rows)
    errors, enough = np.empty(rows), np.empty(rows, np.intp)
    if _judge(first, level, tolerance, errors, enough):
        curves = Curves(first.curves.starts[: per_row * rows + 1], first.curves.knots)
        return Decisions(curves, errors, max(enough.tolist()), first.start_excess)

    # Only the rows that need it go on, so that none depends on which others are solved with it.
    found = [(first.curves, row) for row in range(rows)]
    solved, wanting = first, np.arange(rows)
    while (is_wanting := ~(errors[wanting] <= tolerance)).any():
        if fault := solved.faults[: len(wanting)].max():
            raise error_for(fault)
        within_reach = tolerance * _HOPED_GAIN ** (FINEST_LEVEL - level)
        if level >= _FINEST_FOR_DENSITY and not errors.max() <= within_reach:
            raise Unresolved(
                "the drift, bounds, noise or draws vary too sharply to be solved within "
                f"{tolerance:g} (the error stayed at {errors.max():.0e})"
            )
        wanting, level = wanting[is_wanting], level + 1
        solved = solve(wanting, (level, level - 1))
        own_errors, own_enough = errors[wanting], enough[wanting]
        _judge(solved, level, tolerance, own_errors, own_enough)
        errors[wanting], enough[wanting] = own_errors, np.minimum(own_enough, enough[wanting])
        for place, row in enumerate(wanting):
            found[row] = solved.curves, place
    return Decisions(join(found, per_row), errors, int(enough.max()), first.start_excess)


@kernel
def _judge(solved: Solved, level: int, tolerance: float, errors: Floats, enough: Integers) -> bool:
    """Fill in each row's error at `level`, and a level that is enough. Return whether all pass."""
    rows, starts, do_all_pass = len(errors), solved.curves.starts, True
    per_row = (len(starts) - 1) // (2 * rows)
    for row in range(rows):
        gap = density_gap = 0.0
        first = per_row * row
        for curve in range(first, first + per_row):
            gaps = _gaps(solved.curves, curve, per_row * rows + curve)
            gap, density_gap = max(gap, gaps[0]), max(density_gap, gaps[1])
        is_plain = starts[first + 1] - starts[first] <= _PLAIN_KNOTS * _KNOTS_PER_LEVEL**level
        safety = _SAFETY if is_plain else _SAFETY_IF_EVENTFUL
        errors[row] = max(safety * gap, KNOWN_SAFETY * solved.errors[row])
        if density_gap > 1 and level < _FINEST_FOR_DENSITY:
            errors[row] = math.inf  # So that the row goes on to the next level.
        coarser_error = max(_COARSER_SAFETY * gap, solved.errors[rows + row])
        if level > 0 and coarser_error <= tolerance and density_gap <= 1:
            enough[row] = level - 1
        else:
            enough[row] = level if errors[row] <= tolerance else FINEST_LEVEL
        do_all_pass &= errors[row] <= tolerance
    return do_all_pass


@helper
def _gaps(curves: Curves, finer: int, coarser: int) -> tuple[float, float]:
    """The largest gap between two CDFs, and between the densities as a multiple of what may be.

    They are compared in the middle of the finer one's intervals, where it interpolates worst.
    """
    starts, knots = curves
    gap, density_gap = abs(knots[starts[finer], ABOVE] - knots[starts[coarser], ABOVE]), 0.0
    if math.isnan(gap):
        return math.inf, math.inf
    j, earliest = starts[coarser], _EARLIEST * min(knots[starts[finer + 1] - 1, TIME], 1.0)
    for k in range(starts[finer], starts[finer + 1] - 1):
        time = (knots[k, TIME] + knots[k + 1, TIME]) / 2
        if time < earliest:
            continue
        while j + 1 < starts[coarser + 1] and knots[j + 1, TIME] <= time:
            j += 1
        below = knots[k, BELOW] + mass_within(knots, k, knots[k, TIME], time)
        gap = max(gap, abs(below - knots[j, BELOW] - mass_within(knots, j, knots[j, TIME], time)))
        if knots[k + 1, TIME] - knots[k, TIME] < _BRIEFEST_DENSITY:
            continue
        density = math.exp(log_density_within(knots, k, time))
        difference = abs(density - math.exp(log_density_within(knots, j, time)))
        density_gap = max(density_gap, difference / (_DENSITY_SHARE * density + _DENSITY_FLOOR))
    return gap, density_gap
