"""Smooth, positive densities of time, tabulated at knots.

Between knots, t·log f(t) is a quintic in sqrt(t - origin), where the origin is the last break
in the drift. That form is nearly exact for first-passage densities, from their steep leading
edge through the kink after a break to their exponential tail, so a few dozen knots will do, and
tails keep their relative accuracy.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiling import helper, inlined, kernel
from .lanemath import exp, minimum, total
from .lanes import LANES, Lanes, load, store
from .tape import Floats

Integers = NDArray[np.intp]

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


@kernel
def evaluate(
    curves: Curves, ids: Integers, timing: Floats, starts: Integers, times: Floats, cumulative: bool
) -> Floats:  # fmt: skip
    """The density or CDF of the response time, as [set, time].

    Group g holds `times[starts[g]:starts[g + 1]]`. In set s it reads curve `ids[s, g]`, or none
    if that is -1. `timing[s, g]` is the delay that is added to the decision time, the width of a
    uniform around that delay, and the decision time after which there is no response.
    """
    values = np.zeros((len(ids), len(times) + LANES))
    plain = np.empty(len(times) + LANES)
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
    return values[:, : len(times)]


@helper
def _fit_interval(
    row: Floats, times: Floats, logs: Floats, low: int, high: int, k: int, work: Floats
) -> None:  # fmt: skip
    """The polynomial through the knots nearest to interval k, of those from `low` to `high`."""
    count = min(_TERMS, high - low + 1)
    first = min(max(k - 2, low), high + 1 - count)
    for i in range(count):
        work[0, i] = math.sqrt(times[first + i] - row[ORIGIN]) - row[ROOT]
        work[1, i] = times[first + i] * logs[first + i]
    for order in range(1, count):
        for i in range(count - 1, order - 1, -1):
            work[1, i] = (work[1, i] - work[1, i - 1]) / (work[0, i] - work[0, i - order])
    for order in range(count - 2, -1, -1):
        for i in range(order, count - 1):
            work[1, i] -= work[0, order] * work[1, i + 1]
    for i in range(count):
        row[POLYNOMIAL + i] = work[1, i]


@helper
def _fit_curve(knots: Floats, times: Floats, origins: Floats, logs: Floats, work: Floats) -> None:
    count, low, high = len(times), 0, 0
    for k in range(count - 1):
        if k == high:
            low, high = k, k + 1
            while high < count - 1 and origins[high] == origins[k]:
                high += 1
        row = knots[k + 1]
        row[TIME], row[ORIGIN], row[ROOT] = times[k], origins[k], math.sqrt(times[k] - origins[k])
        row[CEILING], row[REACH] = max(logs[k], logs[k + 1]) + 1.5, np.inf
        _fit_interval(row, times, logs, low, high, k, work)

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


@kernel
def tabulate(samples: Samples) -> Curves:
    """A curve for each row and channel, scaled to remove the solver's slight error in the total."""
    rows, channels, _ = samples.logs.shape
    starts, work = np.empty(rows * channels + 1, np.intp), np.empty((2, _TERMS))
    starts[0] = 0
    for curve in range(rows * channels):
        starts[curve + 1] = starts[curve] + samples.counts[curve // channels] + 1
    knots = np.zeros((starts[-1], POLYNOMIAL + _TERMS))
    for row in range(rows):
        count, first, mass = samples.counts[row], row * channels, 0.0
        for channel in range(channels):
            own = knots[starts[first + channel] : starts[first + channel + 1]]
            times, origins = samples.times[row, :count], samples.origins[row, :count]
            _fit_curve(own, times, origins, samples.logs[row, channel, :count], work)
            mass += own[0, ABOVE]
        own = knots[starts[first] : starts[first + channels]]
        _rescale(own, max(samples.totals[row] / mass, 1e-300))
    return Curves(starts, knots)


@kernel
def mix(samples: Samples, curves: Curves, weights: Floats) -> Samples:
    """Average each run of rows with `weights[run]`, at the knots of its longest-lived member.

    More knots go before those if another member starts much sooner, as under a random bound.
    """
    runs, members = weights.shape
    channels, capacity = samples.logs.shape[1], samples.logs.shape[2] + _MOST_EARLY_KNOTS
    times, origins = np.empty((runs, capacity)), np.empty((runs, capacity))
    logs, counts, totals = (
        np.empty((runs, channels, capacity)),
        np.empty(runs, np.intp),
        np.zeros(runs),
    )
    terms = np.empty(members)
    for run in range(runs):
        first = longest = run * members
        soonest = np.inf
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
    return Samples(times, origins, logs, counts, totals)
