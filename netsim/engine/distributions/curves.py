"""Smooth, positive densities of time, tabulated at knots.

Between knots, t·log f(t) is a quintic in sqrt(t - origin), where the origin is the last break
in the drift. That form is nearly exact for first-passage densities, from their steep leading
edge through the kink after a break to their exponential tail, so a few dozen knots will do, and
tails keep their relative accuracy.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import exp, minimum, total
from ..simd.lanes import LANES, Lanes, copies, load, store

# A row of `Curves.knots` describes the interval that starts at that knot.
TIME, ORIGIN, ROOT, CEILING, REACH, BELOW, ABOVE, POLYNOMIAL = range(8)
_TERMS = 6
_TAIL_FOLDS = 16.0
_NARROWEST_BOX = 1e-7
_MOST_EARLY_KNOTS, _EARLY_GROWTH = 64, 1.18

_nodes, _weights = np.polynomial.legendre.leggauss(LANES)
_NODES, _WEIGHTS = (_nodes + 1) / 2, _weights / 2


class Samples(NamedTuple):
    """What a solver hands over: log densities as [row, channel, knot], at each row's knots."""

    times: Floats
    origins: Floats
    logs: Floats
    counts: Integers
    totals: Floats  # Each row's mass over all its channels.

    @classmethod
    def blank(cls, rows: int, channels: int, capacity: int) -> "Samples":
        knots, logs = np.empty((2, rows, capacity)), np.empty((rows, channels, capacity))
        return cls(knots[0], knots[1], logs, np.empty(rows, np.intp), np.empty(rows))


class Curves(NamedTuple):
    starts: Integers  # Where each curve's rows start in `knots`.
    knots: Floats


@inlined
def _log_density(knots: Floats, k: int, root: Lanes, time: Lanes) -> Lanes:
    offset = root - knots[k, ROOT]
    value = offset * knots[k, POLYNOMIAL + _TERMS - 1]
    for power in range(_TERMS - 2, 0, -1):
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
    density = exp(minimum(_log_density(knots, k, root, time), knots[k, CEILING]))
    return time, density * root * (2 * span * load(_WEIGHTS, 0))


@inlined
def _mass(knots: Floats, k: int, begin: float, end: float) -> float:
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
    knots, k = curves.knots, _interval(curves, curve, time)
    value = _log_density(knots, k, math.sqrt(time - knots[k, ORIGIN]), time)
    return min(float(value), float(knots[k, CEILING]))


@helper
def mass_between(curves: Curves, curve: int, begin: float, end: float) -> float:
    """A sum of positive parts, so that it is accurate even far out in a tail."""
    knots, begin = curves.knots, max(begin, 0.0)
    if end <= begin:
        return 0.0
    first, last = _interval(curves, curve, begin), _interval(curves, curve, end)
    if first == last:
        return _mass(knots, first, begin, end)
    if knots[last, BELOW] < knots[last, ABOVE]:
        whole = knots[last, BELOW] - knots[first + 1, BELOW]
    else:
        whole = knots[first + 1, ABOVE] - knots[last, ABOVE]
    head = _mass(knots, first, begin, knots[first + 1, TIME]) if begin else knots[first + 1, BELOW]
    return float(head + whole + _mass(knots, last, knots[last, TIME], end))


@helper
def _boxed_cdf(curves: Curves, curve: int, begin: float, width: float, limit: float) -> float:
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


@helper
def _fit_segment(knots: Floats, times: Floats, origin: float, logs: Floats, work: Floats) -> None:
    """For each interval between two breaks, the polynomial through the knots nearest to it."""
    count, roots, terms = len(times), work[_TERMS], min(_TERMS, len(times))
    for k in range(count):
        roots[k], work[0, k] = math.sqrt(times[k] - origin), times[k] * logs[k]
    for order in range(1, _TERMS):  # Newton's divided differences, which neighbours share.
        for k in range(0, count, LANES):
            rise = load(work[order - 1], k + 1) - load(work[order - 1], k)
            slope = rise / (load(roots, k + order) - load(roots, k))
            store(work[order], k, slope if order < terms else copies(0.0))
    for k in range(count - 1):
        row, first = knots[k], min(max(k - 2, 0), count - terms)
        row[TIME], row[ORIGIN], row[ROOT] = times[k], origin, roots[k]
        row[CEILING], row[REACH] = max(logs[k], logs[k + 1]) + 1.5, np.inf
        c0, c1, c2, c3, c4, c5 = work[_TERMS - 1, first], 0.0, 0.0, 0.0, 0.0, 0.0
        for order in range(_TERMS - 2, -1, -1):
            gap = roots[k] - roots[min(first + order, count - 1)]
            c5, c4, c3, c2 = c5 * gap + c4, c4 * gap + c3, c3 * gap + c2, c2 * gap + c1
            c1, c0 = c1 * gap + c0, c0 * gap + work[order, first]
        row[POLYNOMIAL], row[POLYNOMIAL + 1], row[POLYNOMIAL + 2] = c0, c1, c2
        row[POLYNOMIAL + 3], row[POLYNOMIAL + 4], row[POLYNOMIAL + 5] = c3, c4, c5


@helper
def _fit_curve(knots: Floats, times: Floats, origins: Floats, logs: Floats, work: Floats) -> None:
    count, low = len(times), 0
    for high in range(1, count):
        if high == count - 1 or origins[high] != origins[low]:
            _fit_segment(knots[low + 1 :], times[low : high + 1], origins[low], logs[low:], work)
            low = high

    # Before the first knot log f goes as -1/t, and after the last as -t.
    head, tail, end = knots[0], knots[count], times[count - 1]
    steepness = max((logs[1] - logs[0]) / (1 / times[0] - 1 / times[1]), 10 * times[0])
    head[POLYNOMIAL], head[POLYNOMIAL + 2] = -steepness, logs[0] + steepness / times[0]
    head[CEILING], head[REACH] = logs[0], np.inf
    rate = max((logs[count - 2] - logs[count - 1]) / (end - times[count - 2]), 1 / end)
    tail[TIME], tail[CEILING], tail[REACH] = end, logs[count - 1], _TAIL_FOLDS / rate
    tail[POLYNOMIAL + 2], tail[POLYNOMIAL + 4] = logs[count - 1] + rate * end, -rate

    below = above = 0.0
    for k in range(count + 1):
        following = knots[k + 1, TIME] if k < count else np.inf
        knots[k, BELOW], knots[k, ABOVE] = below, _mass(knots, k, knots[k, TIME], following)
        below += knots[k, ABOVE]
    for k in range(count, -1, -1):
        knots[k, ABOVE] = above = above + knots[k, ABOVE]


@helper
def _rescale(knots: Floats, factor: float) -> None:
    shift = math.log(factor)
    for k in range(len(knots)):
        row = knots[k]
        row[BELOW], row[ABOVE], row[CEILING] = (
            row[BELOW] * factor,
            row[ABOVE] * factor,
            row[CEILING] + shift,
        )
        row[POLYNOMIAL] += shift * (row[ORIGIN] + row[ROOT] ** 2)
        row[POLYNOMIAL + 1] += shift * 2 * row[ROOT]
        row[POLYNOMIAL + 2] += shift


def tabulate(samples: Samples) -> Curves:
    """A curve for each row and channel, scaled to remove the solver's slight error in the total."""
    rows, channels, _ = samples.logs.shape
    size = channels * (sum(samples.counts.tolist()) + rows)
    curves = Curves(np.empty(rows * channels + 1, np.intp), np.zeros((size, POLYNOMIAL + _TERMS)))
    _tabulate(samples, curves)
    return curves


@kernel
def _tabulate(samples: Samples, curves: Curves) -> None:
    (rows, channels, capacity), (starts, knots) = samples.logs.shape, curves
    work, starts[0] = np.zeros((_TERMS + 1, capacity + 2 * LANES)), 0
    for curve in range(rows * channels):
        starts[curve + 1] = starts[curve] + samples.counts[curve // channels] + 1
    for row in range(rows):
        count, first, mass = samples.counts[row], row * channels, 0.0
        for channel in range(channels):
            own = knots[starts[first + channel] : starts[first + channel + 1]]
            times, origins = samples.times[row, :count], samples.origins[row, :count]
            _fit_curve(own, times, origins, samples.logs[row, channel, :count], work)
            mass += own[0, ABOVE]
        own = knots[starts[first] : starts[first + channels]]
        _rescale(own, max(samples.totals[row] / mass, 1e-300))


def mix(samples: Samples, curves: Curves, weights: Floats) -> Samples:
    """Average each run of rows with `weights[run]`, at the knots of its longest-lived member.

    More knots go before those if another member starts much sooner, as under a random bound.
    """
    _, channels, capacity = samples.logs.shape
    mixed = Samples.blank(len(weights), channels, capacity + _MOST_EARLY_KNOTS)
    _mix(samples, curves, np.ascontiguousarray(weights), mixed)
    return mixed


@kernel
def _mix(samples: Samples, curves: Curves, weights: Floats, mixed: Samples) -> None:
    (runs, members), channels = weights.shape, samples.logs.shape[1]
    times, origins, logs, counts, totals = mixed
    terms = np.empty(members)
    for run in range(runs):
        first = longest = run * members
        soonest, totals[run] = np.inf, 0.0
        for row in range(first, first + members):
            soonest = min(soonest, samples.times[row, 0])
            totals[run] += weights[run, row - first] * samples.totals[row]
            ends = samples.times[row, samples.counts[row] - 1]
            if ends > samples.times[longest, samples.counts[longest] - 1]:
                longest = row
        early = int(math.log(samples.times[longest, 0] / soonest) / math.log(_EARLY_GROWTH))
        early = min(early, _MOST_EARLY_KNOTS)
        counts[run] = early + samples.counts[longest]
        for k in range(counts[run]):
            own = max(k - early, 0)
            times[run, k] = samples.times[longest, own] / _EARLY_GROWTH ** max(early - k, 0)
            origins[run, k] = samples.origins[longest, own] if k >= early else 0.0
            for channel in range(channels):
                peak, summed = -np.inf, 0.0
                for m in range(members):
                    terms[m] = log_density(curves, (first + m) * channels + channel, times[run, k])
                    peak = max(peak, terms[m])
                for m in range(members):
                    summed += weights[run, m] * math.exp(terms[m] - peak)
                logs[run, channel, k] = peak + math.log(summed)
