"""Smooth, positive densities of time, tabulated at knots.

Between knots, t·log f(t) is a quintic in sqrt(t - origin), where the origin is the last break
in the drift. That form is nearly exact for first-passage densities, from their steep leading
edge through the kink after a break to their exponential tail, so a few dozen knots will do, and
tails keep their relative accuracy. `tabulation` makes such curves, this file reads them at one
time, and `evaluation` at many.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined
from ..simd.lanemath import exp, minimum, total
from ..simd.lanes import LANES, Lanes, load

# A row of `Curves.knots` describes the interval that starts at that knot. The first interval starts
# at 0, and the last has no end.
TIME = 0
ORIGIN = 1  # The last break at or before it.
ROOT = 2  # sqrt(TIME - ORIGIN), about which the polynomial is written.
CEILING = 3  # The most that the log density may be, in case the polynomial overshoots.
REACH = 4  # How far the interval is integrated. Only the last is cut short.
BELOW, ABOVE = 5, 6  # The mass before and after TIME.
POLYNOMIAL, TERMS = 7, 6  # Its coefficients, from the constant up.

# Gauss-Legendre quadrature from 0 to 1, with a point in each lane.
_nodes, _weights = np.polynomial.legendre.leggauss(LANES)
_NODES, _WEIGHTS = (_nodes + 1) / 2, _weights / 2


class Curves(NamedTuple):
    """Any number of densities of time, which need not add up to 1."""

    starts: Integers  # Where each curve's rows start in `knots`.
    knots: Floats


def join(parts: list[tuple[Curves, int]], per_row: int) -> Curves:
    """The given rows of several sets of curves, as one set."""
    starts, knots = [0], []
    for curves, row in parts:
        own = curves.starts[row * per_row : (row + 1) * per_row + 1]
        starts.extend(own[1:] - own[0] + starts[-1])
        knots.append(curves.knots[own[0] : own[-1]])
    return Curves(np.array(starts, np.intp), np.concatenate(knots))


@inlined
def polynomial_over_time(knots: Floats, k: int, root: Lanes, time: Lanes) -> Lanes:
    offset = root - knots[k, ROOT]
    value = offset * knots[k, POLYNOMIAL + TERMS - 1]
    for power in range(TERMS - 2, 0, -1):
        value = offset * (value + knots[k, POLYNOMIAL + power])
    return (value + knots[k, POLYNOMIAL]) / time


@inlined
def gauss_points(knots: Floats, k: int, begin: float, end: float) -> tuple[Lanes, Lanes]:
    """Times and masses that stand for part of interval k."""
    origin, end = knots[k, ORIGIN], min(end, begin + knots[k, REACH])
    low = math.sqrt(begin - origin)
    span = math.sqrt(end - origin) - low
    root = low + span * load(_NODES, 0)
    time = origin + root * root + 1e-300
    density = exp(minimum(polynomial_over_time(knots, k, root, time), knots[k, CEILING]))
    return time, density * root * (2 * span * load(_WEIGHTS, 0))


@inlined
def mass_within(knots: Floats, k: int, begin: float, end: float) -> float:
    return total(gauss_points(knots, k, begin, end)[1])


@inlined
def interval_at(curves: Curves, curve: int, time: float) -> int:
    low, high = np.uintp(curves.starts[curve]), np.uintp(curves.starts[curve + 1])
    while high - low > 1:
        middle = (low + high) >> np.uintp(1)
        low, high = (middle, high) if curves.knots[middle, TIME] <= time else (low, middle)
    return np.intp(low)  # type: ignore[return-value]


@inlined
def interval_near(curves: Curves, curve: int, k: int, time: float) -> int:
    """As `interval_at`, but walking from interval k, which is quicker if that is close."""
    first, last, knots = curves.starts[curve], curves.starts[curve + 1] - 1, curves.knots
    while k < last and knots[np.uintp(k + 1), TIME] <= time:
        k += 1
    while k > first and knots[np.uintp(k), TIME] > time:
        k -= 1
    return k


@inlined
def log_density_within(knots: Floats, k: int, time: float) -> float:
    value = polynomial_over_time(knots, k, math.sqrt(time - knots[k, ORIGIN]), time)
    return min(float(value), float(knots[k, CEILING]))


@helper
def mass_between(curves: Curves, curve: int, begin: float, end: float) -> float:
    """A sum of positive parts, so that it is accurate even far out in a tail."""
    knots, begin = curves.knots, max(begin, 0.0)
    if end <= begin:
        return 0.0
    first, last = interval_at(curves, curve, begin), interval_at(curves, curve, end)
    if first == last:
        return mass_within(knots, first, begin, end)
    if knots[last, BELOW] < knots[last, ABOVE]:
        whole = knots[last, BELOW] - knots[first + 1, BELOW]
    else:
        whole = knots[first + 1, ABOVE] - knots[last, ABOVE]
    head = (
        mass_within(knots, first, begin, knots[first + 1, TIME])
        if begin
        else knots[first + 1, BELOW]
    )
    return float(head + whole + mass_within(knots, last, knots[last, TIME], end))
