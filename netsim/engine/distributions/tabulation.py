"""Turning a solver's log densities at knots into `Curves`."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanes import LANES, copies, load, store
from .curves import (
    ABOVE,
    BELOW,
    CEILING,
    ORIGIN,
    POLYNOMIAL,
    REACH,
    ROOT,
    TERMS,
    TIME,
    Curves,
    mass_within,
)

_OVERSHOOT = 1.5  # How far the log density may rise above both ends of an interval.
_LEAST_STEEPNESS = 10.0  # The log density falls at least this much from the first knot to its half.
_TAIL_LIFETIMES = 16.0  # The tail is integrated until it has fallen by exp(this), or 1e7.
_MOST_IN_TAIL = 1e-6  # Solvers leave less. More means that time was up, and it is not answered.
_MOST_RESCALING = 2.0  # A larger factor means that the total is only rounding error.
_NO_DENSITY = -700.0  # A log density that stands for none.

# A polynomial takes in the next interval, and the one after, only if they are at least this long
# against its own. Knots crowd where something sudden begins, and it would swing to follow that.
_NEXT_SHARE, _AFTER_NEXT_SHARE = 0.4, 0.25


class Samples(NamedTuple):
    """What a solver hands over: log densities as [row, channel, knot], at each row's knots."""

    times: Floats
    origins: Floats  # For each knot, the last break at or before it.
    logs: Floats
    counts: Integers  # How many knots each row has.
    totals: Floats  # Each row's mass over all its channels. The rest is no response.
    errors: Floats  # What is known to be wrong with each row's CDF.

    @classmethod
    def blank(cls, rows: int, channels: int, capacity: int) -> "Samples":
        shape, logs = (rows, capacity), np.empty((rows, channels, capacity))
        counts = np.empty(rows, np.intp)
        return cls(np.empty(shape), np.empty(shape), logs, counts, np.empty(rows), np.zeros(rows))

    def replaced(self, rows: Integers, longer: "Samples") -> "Samples":
        """A copy in which those rows are the `longer` ones."""
        joined = Samples.blank(len(self.counts), *longer.logs.shape[1:])
        for whole, old, new in zip(joined, self, longer, strict=True):
            whole[tuple(map(slice, old.shape))] = old
            whole[rows] = new
        return joined


@helper
def end_early(samples: Samples, row: int) -> None:
    """Make a row that a solver gave up on fit to tabulate. If nothing was answered, it is empty."""
    if samples.counts[row] < 2 or not samples.totals[row] > 0:
        samples.counts[row], samples.totals[row] = 2, 0.0
        for k in range(2):
            samples.times[row, k], samples.origins[row, k] = k + 1.0, 0.0
            for channel in range(samples.logs.shape[1]):
                samples.logs[row, channel, k] = _NO_DENSITY


def tabulate(samples: Samples) -> Curves:
    """A curve for each row and channel.

    A row's curves are scaled to its total, so that a likelihood gains nothing from the solver's
    slight error. The mass that this adds or removes is added to `samples.errors`.
    """
    rows, channels, _ = samples.logs.shape
    size = channels * (sum(samples.counts.tolist()) + rows)
    curves = Curves(np.empty(rows * channels + 1, np.intp), np.zeros((size, POLYNOMIAL + TERMS)))
    _tabulate(samples, curves)
    return curves


@kernel
def _tabulate(samples: Samples, curves: Curves) -> None:
    (rows, channels, capacity), (starts, knots) = samples.logs.shape, curves
    work, starts[0] = np.zeros((TERMS + 1, capacity + 2 * LANES)), 0
    for curve in range(rows * channels):
        starts[curve + 1] = starts[curve] + samples.counts[curve // channels] + 1
    for row in range(rows):
        count, first, mass = samples.counts[row], row * channels, 1e-300
        for channel in range(channels):
            own = knots[starts[first + channel] : starts[first + channel + 1]]
            times, origins = samples.times[row, :count], samples.origins[row, :count]
            if channel and _repeats(samples.logs[row], channel, count):
                _copy(knots[starts[first + channel - 1] :], own)
            else:
                _fit_curve(own, times, origins, samples.logs[row, channel, :count], work)
            mass += own[0, ABOVE]
        samples.errors[row] += abs(samples.totals[row] - mass)
        factor = min(max(samples.totals[row] / mass, 1e-300), _MOST_RESCALING)
        _rescale(knots[starts[first] : starts[first + channels]], factor)
        if samples.totals[row] <= 0:  # Then no span of time has any mass at all.
            for k in range(starts[first], starts[first + channels]):
                knots[k, REACH] = knots[k, BELOW] = knots[k, ABOVE] = 0.0


@inlined
def _repeats(logs: Floats, channel: int, count: int) -> bool:
    """Whether a channel is the same as the one before, as a race's wrong responses often are."""
    k = 0
    while k < count and logs[channel, k] == logs[channel - 1, k]:
        k += 1
    return k == count


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for k in range(len(target)):
        for column in range(target.shape[1]):
            target[k, column] = source[k, column]


@helper
def _fit_curve(knots: Floats, times: Floats, origins: Floats, logs: Floats, work: Floats) -> None:
    count, low = len(times), 0
    for high in range(1, count):
        if high == count - 1 or origins[high] != origins[low]:
            _fit_segment(knots[low + 1 :], times[low : high + 1], origins[low], logs[low:], work)
            low = high

    # Before the first knot log f goes as -1/t, and after the last as -t.
    head, tail, end, last = knots[0], knots[count], times[count - 1], logs[count - 1]
    steepness = max(
        (logs[1] - logs[0]) / (1 / times[0] - 1 / times[1]), _LEAST_STEEPNESS * times[0]
    )
    head[POLYNOMIAL], head[POLYNOMIAL + 2] = -steepness, logs[0] + steepness / times[0]
    head[CEILING], head[REACH] = logs[0], np.inf
    rate = (logs[count - 2] - last) / (end - times[count - 2])
    rate = max(rate, 1 / end, math.exp(last) / _MOST_IN_TAIL)
    tail[TIME], tail[CEILING], tail[REACH] = end, last, _TAIL_LIFETIMES / rate
    tail[POLYNOMIAL + 2], tail[POLYNOMIAL + 4] = last + rate * end, -rate

    below = above = 0.0
    for k in range(count + 1):
        following = knots[k + 1, TIME] if k < count else np.inf
        knots[k, BELOW], knots[k, ABOVE] = below, mass_within(knots, k, knots[k, TIME], following)
        below += knots[k, ABOVE]
    for k in range(count, -1, -1):
        knots[k, ABOVE] = above = above + knots[k, ABOVE]


@inlined
def _stencil(times: Floats, k: int) -> tuple[int, int]:
    """The first of the knots through which interval k's polynomial goes, and their number."""
    length, last = times[k + 1] - times[k], min(max(k + TERMS // 2, TERMS - 1), len(times) - 1)
    if k + 2 <= last and times[k + 2] - times[k + 1] < _NEXT_SHARE * length:
        last = k + 1
    elif k + 3 <= last and times[k + 3] - times[k + 2] < _AFTER_NEXT_SHARE * length:
        last = k + 2
    first = max(last + 1 - TERMS, 0)
    return first, last + 1 - first


@helper
def _fit_segment(knots: Floats, times: Floats, origin: float, logs: Floats, work: Floats) -> None:
    """For each interval between two breaks, the polynomial through the knots nearest to it."""
    count, roots = len(times), work[TERMS]
    for k in range(count):
        roots[k], work[0, k] = math.sqrt(times[k] - origin), times[k] * logs[k]
    for order in range(1, TERMS):  # Newton's divided differences, which neighbours share.
        for k in range(0, count, LANES):
            rise = load(work[order - 1], k + 1) - load(work[order - 1], k)
            slope = rise / (load(roots, k + order) - load(roots, k))
            store(work[order], k, slope if order < count else copies(0.0))
    for k in range(count - 1):
        row, (first, terms) = knots[k], _stencil(times, k)
        row[TIME], row[ORIGIN], row[ROOT] = times[k], origin, roots[k]
        row[CEILING], row[REACH] = max(logs[k], logs[k + 1]) + _OVERSHOOT, np.inf
        c0 = c1 = c2 = c3 = c4 = c5 = 0.0
        for order in range(terms - 1, -1, -1):  # From Newton's form to powers, by Horner's rule.
            gap = roots[k] - roots[first + order]
            c5, c4, c3, c2 = c5 * gap + c4, c4 * gap + c3, c3 * gap + c2, c2 * gap + c1
            c1, c0 = c1 * gap + c0, c0 * gap + work[order, first]
        row[POLYNOMIAL], row[POLYNOMIAL + 1], row[POLYNOMIAL + 2] = c0, c1, c2
        row[POLYNOMIAL + 3], row[POLYNOMIAL + 4], row[POLYNOMIAL + 5] = c3, c4, c5


@helper
def _rescale(knots: Floats, factor: float) -> None:
    """Multiply the density by `factor`, which adds t·log(factor) to each polynomial."""
    shift = math.log(factor)
    for k in range(len(knots)):
        row = knots[k]
        row[BELOW] *= factor
        row[ABOVE] *= factor
        row[CEILING] += shift
        row[POLYNOMIAL] += shift * (row[ORIGIN] + row[ROOT] ** 2)
        row[POLYNOMIAL + 1] += shift * 2 * row[ROOT]
        row[POLYNOMIAL + 2] += shift
