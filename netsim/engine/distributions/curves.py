"""Smooth, positive densities of time, tabulated at knots.

Between knots, t·log f(t) is a quintic in sqrt(t - origin), where the origin is the last break
in the drift. That form is nearly exact for first-passage densities, from their steep leading
edge through the kink after a break to their exponential tail, so a few dozen knots will do, and
tails keep their relative accuracy. `tabulation` makes such curves, and this file reads them.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import exp, minimum, total
from ..simd.lanes import LANES, Lanes, load, store

# A row of `Curves.knots` describes the interval that starts at that knot. The first interval starts
# at 0, and the last has no end.
TIME = 0
ORIGIN = 1  # The last break at or before it.
ROOT = 2  # sqrt(TIME - ORIGIN), about which the polynomial is written.
CEILING = 3  # The most that the log density may be, in case the polynomial overshoots.
REACH = 4  # How far the interval is integrated. Only the last is cut short.
BELOW, ABOVE = 5, 6  # The mass before and after TIME.
POLYNOMIAL, TERMS = 7, 6  # Its coefficients, from the constant up.

_NARROWEST_BOX = 1e-7  # In seconds. A narrower uniform would be lost to rounding, so it is ignored.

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
def _polynomial_over_time(knots: Floats, k: int, root: Lanes, time: Lanes) -> Lanes:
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
    density = exp(minimum(_polynomial_over_time(knots, k, root, time), knots[k, CEILING]))
    return time, density * root * (2 * span * load(_WEIGHTS, 0))


@inlined
def mass_within(knots: Floats, k: int, begin: float, end: float) -> float:
    return total(gauss_points(knots, k, begin, end)[1])


@inlined
def _interval(curves: Curves, curve: int, time: float) -> int:
    low, high = np.uintp(curves.starts[curve]), np.uintp(curves.starts[curve + 1])
    while high - low > 1:
        middle = (low + high) >> np.uintp(1)
        low, high = (middle, high) if curves.knots[middle, TIME] <= time else (low, middle)
    return int(low)


@helper
def log_density(curves: Curves, curve: int, time: float) -> float:
    return log_density_within(curves.knots, _interval(curves, curve, time), time)


@inlined
def log_density_within(knots: Floats, k: int, time: float) -> float:
    value = _polynomial_over_time(knots, k, math.sqrt(time - knots[k, ORIGIN]), time)
    return min(float(value), float(knots[k, CEILING]))


@helper
def mass_between(curves: Curves, curve: int, begin: float, end: float) -> float:
    """A sum of positive parts, so that it is accurate even far out in a tail."""
    knots, begin = curves.knots, max(begin, 0.0)
    if end <= begin:
        return 0.0
    first, last = _interval(curves, curve, begin), _interval(curves, curve, end)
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


@helper
def _boxed_cdf(curves: Curves, curve: int, begin: float, width: float, limit: float) -> float:
    """The CDF averaged over a box from `begin`, which is the CDF with a uniform delay added."""
    knots, end = curves.knots, min(begin + width, limit)
    result, low = mass_between(curves, curve, 0.0, min(begin, limit)), max(begin, 0.0)
    if width < _NARROWEST_BOX or end <= low or begin == np.inf:
        return result
    last = _interval(curves, curve, end)
    for k in range(_interval(curves, curve, low), last + 1):
        high = end if k == last else knots[k + 1, TIME]
        times, masses = gauss_points(knots, k, max(low, knots[k, TIME]), high)
        result += total(masses * (begin + width - times)) / width
    return result


def evaluate(
    curves: Curves, ids: Integers, timing: Floats, starts: Integers, times: Floats, cumulative: bool
) -> Floats:
    """The density or CDF of the response time, as [set, time].

    Group g holds `times[starts[g]:starts[g + 1]]`. In set s it reads curve `ids[s, g]`, or none
    if that is -1. `timing[s, g]` is the delay that is added to the decision time, the width of a
    uniform around that delay, and the decision time after which there is no response.
    """
    values = np.zeros((len(ids), len(times)))
    _evaluate(curves, ids, timing, starts, times, cumulative, values)
    return values


@kernel
def _evaluate(
    curves: Curves, ids: Integers, timing: Floats, starts: Integers, times: Floats,
    cumulative: bool, values: Floats,
) -> None:  # fmt: skip
    plain = np.zeros(len(times) + LANES)
    for s in range(len(ids)):
        for g in range(ids.shape[1]):
            curve, delay, width, limit = (
                ids[s, g],
                timing[s, g, 0],
                timing[s, g, 1],
                timing[s, g, 2],
            )
            first, last = starts[g], starts[g + 1] if curve >= 0 else starts[g]
            for q in range(first, last):
                begin = times[q] - delay - width / 2
                if cumulative:
                    values[s, q] = _boxed_cdf(curves, curve, begin, width, limit)
                elif width >= _NARROWEST_BOX:
                    end = min(begin + width, limit)
                    values[s, q] = mass_between(curves, curve, begin, end) / width
                elif 0 < begin <= limit and begin < 1e100:
                    plain[q] = log_density(curves, curve, begin)
                else:
                    plain[q] = -np.inf
            if not cumulative and width < _NARROWEST_BOX:
                for q in range(first, last, LANES):
                    store(plain, q, exp(load(plain, q)))
                for q in range(first, last):
                    values[s, q] = plain[q] if plain[q] > 1e-307 else 0.0
