"""Weighted averages of curves, as when a draw is integrated out."""

import math

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from .curves import Curves, log_density_within
from .tabulation import Samples

_STRETCH = 1.2  # An interval may grow by this factor to reach a break, so as to leave no sliver.


def mix(samples: Samples, curves: Curves, runs: Integers, weights: Floats) -> Samples:
    """Average the rows that have the same number in `runs`, which must count up from 0.

    `curves` are the tabulated `samples`. At each time, the mixture's knots are as close as those
    of whichever row has them closest, so that it is resolved as well as its parts are.
    """
    _, channels, capacity = samples.logs.shape
    while True:
        mixed = Samples.blank(runs[-1] + 1, channels, capacity := 2 * capacity)
        if _mix(samples, curves, runs, weights, mixed):
            return mixed


@kernel
def _mix(samples: Samples, curves: Curves, runs: Integers, weights: Floats, mixed: Samples) -> bool:
    """Return False if the knots do not fit."""
    passed, terms, first = np.zeros(len(runs), np.intp), np.empty(len(runs)), 0
    for end in range(1, len(runs) + 1):
        if end == len(runs) or runs[end] != runs[first]:
            if not _mix_run(
                samples, curves, first, end, weights, passed, terms, mixed, runs[first]
            ):
                return False
            first = end
    return True


@inlined
def _next_knot(times: Floats, passed: int, time: float) -> float:
    """The time one knot later than `time`, counting in fractions, so that it moves smoothly."""
    if passed == 0:
        return float(max(times[0], time * times[1] / times[0]))
    if passed >= len(times) - 1:
        return time + times[-1] - times[-2] if passed < len(times) else np.inf
    share = (time - times[passed - 1]) / (times[passed] - times[passed - 1])
    return float(times[passed] + share * (times[passed + 1] - times[passed]))


@helper
def _mix_run(
    samples: Samples, curves: Curves, first: int, end: int, weights: Floats, passed: Integers,
    terms: Floats, mixed: Samples, run: int,
) -> bool:  # fmt: skip
    """Mix rows `first` to `end`. `passed` counts each row's knots up to the present time."""
    (times, origins, _, counts, _, _), channels = samples, samples.logs.shape[1]
    time, longest, lacking = np.inf, first, 0.0
    for row in range(first, end):
        time = min(time, times[row, 0])
        lacking += weights[row] * (1 - samples.totals[row])
        mixed.errors[run] += weights[row] * samples.errors[row]
        if times[row, counts[row] - 1] > times[longest, counts[longest] - 1]:
            longest = row
    mixed.totals[run] = 1 - lacking

    # The mixture takes its breaks, and its end, from the row that lasts longest.
    last, at_break, origin = counts[longest] - 1, 0, 0.0
    for knot in range(mixed.times.shape[1]):
        following = np.inf
        for row in range(first, end):
            while passed[row] < counts[row] and times[row, passed[row]] <= time:
                passed[row] += 1
            following = min(following, _next_knot(times[row, : counts[row]], passed[row], time))
        mixed.times[run, knot], mixed.origins[run, knot] = time, origin
        for channel in range(channels):
            peak, summed = -np.inf, 0.0
            for row in range(first, end):
                interval = curves.starts[row * channels + channel] + passed[row]
                terms[row] = log_density_within(curves.knots, interval, time)
                peak = max(peak, terms[row])
            for row in range(first, end):
                summed += weights[row] * math.exp(terms[row] - peak)
            mixed.logs[run, channel, knot] = peak + math.log(summed)
        if not time < times[longest, last]:
            mixed.counts[run] = knot + 1
            return True
        while at_break < last and not origins[longest, at_break] > time:
            at_break += 1
        to_break = times[longest, at_break] - time
        if to_break < _STRETCH * (following - time):
            time, origin = times[longest, at_break], origins[longest, at_break]
        else:
            time += min(following - time, to_break / 2)
    return False
