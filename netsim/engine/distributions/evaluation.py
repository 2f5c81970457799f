"""Reading curves at many times, with a uniform delay added. A fit spends much of its time here.

Densities are read eight at a time, in runs of times that lie in one interval. So sorted times are
fastest, though any order is right.

Under a uniform delay the density is the mass in a box, over its width. Within an interval, the mass
so far is taken as the integral of the polynomial through that interval's Gauss points. Where that
cannot be trusted, as in a steep leading edge, the box is integrated directly.
"""

import math

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import exp, maximum, minimum, total
from ..simd.lanes import LANES, Lanes, any_lane, copies, first_lane, lane, load, sqrt, store, where
from .curves import (
    ABOVE,
    BELOW,
    CEILING,
    ORIGIN,
    ROOT,
    TIME,
    Curves,
    gauss_points,
    interval_at,
    interval_near,
    mass_between,
    polynomial_over_time,
)
from .delay import LIMIT, MEAN, NARROWEST, WIDE

# An interval's polynomial is judged by the size of its two highest coefficients. Below this share
# of the lowest, as when the density changes by less than a factor of 4, it errs by about 1e-9.
_NEGLIGIBLE_TOP = 4e-5
_ERROR_PER_TOP = 0.01  # Otherwise its error is taken as this times their size, which is ample.
_ROUNDING = 2e-16  # Of a difference between two cumulative masses, relative to their size.
_TOLERANCE = 1e-9  # A box whose relative error may be larger is integrated directly.

_LEAST_DENSITY, _LATEST = 1e-307, 1e100  # Less, or later, is no density at all.

# A row of `integrals` holds an interval's coefficients, and then these.
_STRETCH, _ERROR, _MADE_FOR = range(LANES, LANES + 3)
# What is found at each edge of a box: the mass within its interval, that interval's BELOW and
# ABOVE, and the error.
_WITHIN, _BELOW, _ABOVE, _DOUBT = range(4)


def _integration_matrix() -> Floats:
    """From Gauss masses to the coefficients of Q, where the mass from -1 to x is (x + 1) Q(x)."""
    nodes, weights = np.polynomial.legendre.leggauss(LANES)
    integrals = np.polynomial.polynomial.polyint(
        np.linalg.inv(np.vander(nodes, increasing=True)) / weights, lbnd=-1
    )
    return np.array([np.polynomial.polynomial.polydiv(each, [1, 1])[0] for each in integrals.T])


_INTEGRATION = _integration_matrix()


def evaluate(
    curves: Curves, ids: Integers, delays: Floats, starts: Integers, times: Floats, cumulative: bool
) -> Floats:
    """The density or CDF of the response time, as [set, time].

    Group g holds `times[starts[g]:starts[g + 1]]`. In set s it reads curve `ids[s, g]`, or none
    if that is -1. Of the row `delays[s, g]` it reads the mean, the wide uniform and the limit.
    """
    values = np.zeros((len(ids), len(times)))
    _evaluate(curves, ids, delays, starts, times, cumulative, values)
    return values


@kernel
def _evaluate(
    curves: Curves, ids: Integers, delays: Floats, starts: Integers, times: Floats,
    cumulative: bool, values: Floats,
) -> None:  # fmt: skip
    most_times = most_knots = 0
    for g in range(ids.shape[1]):
        most_times = max(most_times, starts[g + 1] - starts[g])
    for curve in range(len(curves.starts) - 1):
        most_knots = max(most_knots, curves.starts[curve + 1] - curves.starts[curve])
    room = most_times + 2 * LANES
    edges, found = np.zeros((2, room)), np.zeros((2, _DOUBT + 1, room))
    integrals = np.zeros((most_knots, _MADE_FOR + 1))
    for s in range(len(ids)):
        for g in range(ids.shape[1]):
            curve, own = ids[s, g], times[starts[g] : starts[g + 1]]
            mean, width, limit = delays[s, g, MEAN], delays[s, g, WIDE], delays[s, g, LIMIT]
            into = values[s, starts[g] : starts[g + 1]]
            if curve < 0:
                continue
            for q in range(len(own)):
                edges[0, q] = own[q] - mean - width / 2
            if cumulative:
                for q in range(len(own)):
                    into[q] = _boxed_cdf(curves, curve, edges[0, q], width, limit)
            elif width < NARROWEST:
                _densities(curves, curve, edges[0], limit, edges[1], into)
            else:
                _boxed_densities(curves, curve, edges, width, limit, integrals, found, into)


@inlined
def _run_length(curves: Curves, curve: int, k: int, times: Lanes) -> int:
    """How many of these times in a row lie in interval k. The first is known to."""
    end = curves.knots[k + 1, TIME] if k + 1 < curves.starts[curve + 1] else np.inf
    is_outside = ~((times >= curves.knots[k, TIME]) & (times < end))
    return int(min(max(first_lane(is_outside), 1), LANES))


@helper
def _densities(
    curves: Curves, curve: int, times: Floats, limit: float, scratch: Floats, into: Floats
) -> None:
    knots, k, q = curves.knots, interval_at(curves, curve, times[0]), 0
    while q < len(into):
        k, time = interval_near(curves, curve, k, times[q]), load(times, q)
        logs = polynomial_over_time(knots, k, sqrt(time - knots[k, ORIGIN]), time)
        is_answered = (time > 0.0) & (time <= min(limit, _LATEST))
        store(scratch, q, where(is_answered, minimum(logs, knots[k, CEILING]), -np.inf))
        q += _run_length(curves, curve, k, time)
    for q in range(0, len(into), LANES):
        density = exp(load(scratch, q))
        store(scratch, q, where(density > _LEAST_DENSITY, density, 0.0))
    for q in range(len(into)):
        into[q] = scratch[q]


@helper
def _boxed_densities(
    curves: Curves, curve: int, edges: Floats, width: float, limit: float, integrals: Floats,
    found: Floats, into: Floats,
) -> None:  # fmt: skip
    """`edges[0]` holds where each box begins."""
    begins, ends, count = edges[0], edges[1], len(into)
    for q in range(0, count, LANES):
        begin = load(begins, q)
        store(ends, q, maximum(minimum(begin + width, limit), 0.0))
        store(begins, q, maximum(minimum(begin, limit), 0.0))
    for side in range(2):
        _look_up(curves, curve, edges[side], count, integrals, found[side])
    early, late = found[0], found[1]
    for q in range(0, count, LANES):
        before, after = load(late[_BELOW], q), load(early[_ABOVE], q)
        # From the nearer end of the distribution, so that a tail keeps its relative accuracy.
        mass = where(before < after, before - load(early[_BELOW], q), after - load(late[_ABOVE], q))
        mass += load(late[_WITHIN], q) - load(early[_WITHIN], q)
        error = load(early[_DOUBT], q) + load(late[_DOUBT], q) + _ROUNDING * minimum(before, after)
        is_doubtful = ~(error <= _TOLERANCE * mass)
        store(late[_WITHIN], q, mass)
        for k in range(min(LANES, count - q) if any_lane(is_doubtful) else 0):
            if lane(where(is_doubtful, 1.0, 0.0), k):
                late[_WITHIN, q + k] = mass_between(curves, curve, begins[q + k], ends[q + k])
    for q in range(count):
        into[q] = late[_WITHIN, q] * (1 / width)


@helper
def _look_up(
    curves: Curves, curve: int, times: Floats, count: int, integrals: Floats, found: Floats
) -> None:
    """Fill in `found` for each time. An interval's polynomial is made when it is first needed."""
    knots, k, q = curves.knots, interval_at(curves, curve, times[0]), 0
    while q < count:
        k, time = interval_near(curves, curve, k, times[q]), load(times, q)
        integral = integrals[k - curves.starts[curve]]
        if integral[_MADE_FOR] != curve + 1:
            _integrate(curves, curve, k, integral)
        from_start = (sqrt(time - knots[k, ORIGIN]) - knots[k, ROOT]) * integral[_STRETCH]
        x, value = from_start - 1, copies(integral[LANES - 1])
        for power in range(LANES - 2, -1, -1):
            value = value * x + integral[power]
        store(found[_WITHIN], q, value * from_start)
        store(found[_BELOW], q, knots[k, BELOW])
        store(found[_ABOVE], q, knots[k, ABOVE])
        store(found[_DOUBT], q, integral[_ERROR])
        q += _run_length(curves, curve, k, time)


@inlined
def _integrate(curves: Curves, curve: int, k: int, integral: Floats) -> None:
    knots, integral[_MADE_FOR] = curves.knots, curve + 1
    if k + 1 == curves.starts[curve + 1]:  # The last interval has no end.
        integral[_ERROR] = np.inf
        return
    masses = gauss_points(knots, k, knots[k, TIME], knots[k + 1, TIME])[1]
    coefficients = copies(0.0)
    for point in range(LANES):
        coefficients += lane(masses, point) * load(_INTEGRATION, point * LANES)
    store(integral, 0, coefficients)
    top = abs(lane(coefficients, LANES - 1)) + abs(lane(coefficients, LANES - 2))
    integral[_ERROR] = _ERROR_PER_TOP * top * (top > _NEGLIGIBLE_TOP * lane(coefficients, 0))
    integral[_STRETCH] = 2 / (math.sqrt(knots[k + 1, TIME] - knots[k, ORIGIN]) - knots[k, ROOT])


@helper
def _boxed_cdf(curves: Curves, curve: int, begin: float, width: float, limit: float) -> float:
    """The CDF averaged over a box from `begin`, which is the CDF with a uniform delay added."""
    knots, end = curves.knots, min(begin + width, limit)
    result, low = mass_between(curves, curve, 0.0, min(begin, limit)), max(begin, 0.0)
    if width < NARROWEST or end <= low or begin == np.inf:
        return result
    last = interval_at(curves, curve, end)
    for k in range(interval_at(curves, curve, low), last + 1):
        high = end if k == last else knots[k + 1, TIME]
        times, masses = gauss_points(knots, k, max(low, knots[k, TIME]), high)
        result += total(masses * (begin + width - times)) / width
    return result
