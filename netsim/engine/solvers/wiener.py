"""First passage with a constant drift, from the series in Navarro & Fuss (2009)."""

import math

import numpy as np

from ...arrays import Floats
from ..distributions.curves import Samples
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import exp, log, maximum
from ..simd.lanes import LANES, Lanes, absolute, any_lane, copies, load, sin, sqrt, store, where

# Here the separation and the noise are 1, so times are in units of (a / s)².
_SERIES_CROSSOVER = 0.3
_LAST_KNOT = 6.0
_KNOT_GROWTH = 0.22


@inlined
def _driftless(time: Lanes, distance: Lanes) -> tuple[Lanes, Lanes]:
    """The density as factor * exp(exponent), since it may be too small for a float."""
    d, rate = distance, 1 / time
    behind = exp(maximum(-2 * (1 + d) * rate, -100.0))
    beyond = exp(maximum(-2 * (1 - d) * rate, -100.0))
    images = d + (d + 2) * behind + beyond * (d - 2 + (d - 4) * beyond * beyond * behind)
    factor, exponent = images * rate * sqrt(rate / (2 * math.pi)), -0.5 * d * d * rate
    is_late = time > _SERIES_CROSSOVER
    if any_lane(is_late):
        q, twice_cosine = exp(time * (-(math.pi**2) / 2)), 2 * sin(math.pi * (d + 0.5))
        q3 = q * q * q
        modes = (
            1 + 2 * q3 * twice_cosine + 3 * (q3 * q3 * q * q) * (twice_cosine * twice_cosine - 1)
        )
        factor = where(is_late, math.pi * sin(math.pi * d) * modes, factor)
        exponent = where(is_late, time * (-(math.pi**2) / 2), exponent)
    return factor, exponent


@helper
def log_passage(
    time: Lanes, drift: Lanes, eta: float, starts: Floats, weights: Floats, is_upper: bool
) -> Lanes:  # fmt: skip
    """The log density at one bound, averaged over `starts[node, lane]` and a normal drift."""
    towards, spread = drift if is_upper else 0 - drift, 1 + eta * eta * time
    peak, summed = copies(-1e300), copies(0.0)
    for at in range(0, starts.size, LANES):
        distance = 1 - load(starts, at) if is_upper else load(starts, at)
        factor, exponent = _driftless(time, distance)
        gain = distance * (eta * eta * distance + 2 * towards) - towards * towards * time
        exponent += gain / (2 * spread)
        term, lesser = (
            load(weights, at) * factor,
            exp(maximum(0 - absolute(exponent - peak), -200.0)),
        )
        summed = where(exponent > peak, summed * lesser + term, summed + term * lesser)
        peak = maximum(peak, exponent)
    return peak + log(summed / sqrt(spread))


@helper
def _place_knots(times: Floats, nearest: float, speed: float) -> int:
    """Return how many knots were placed, a multiple of LANES, or 0 if they do not fit."""
    time, count = min(nearest * nearest / 80, nearest / (4 * speed + 1e-9)), 0
    while time < _LAST_KNOT or count % LANES:
        if count == len(times):
            return 0
        times[count], growth = time, _KNOT_GROWTH
        if speed * time < 1 + 10 * math.sqrt(time):  # A fast drift makes the peak narrow.
            growth = max(min(growth, 2.5 / (speed * math.sqrt(time) + 1e-9)), 1e-3)
        time, count = time * (1 + growth), count + 1
    return count


def solve_constant(processes: Floats, starts: Floats, weights: Floats) -> Samples:
    """Each process is (drift, separation, noise, eta), with a row of starts and of weights."""
    capacity = 96
    while not _sample(processes, starts, weights, out := Samples.blank(len(starts), 2, capacity)):
        capacity *= 4
    return out


@kernel
def _sample(processes: Floats, starts: Floats, weights: Floats, out: Samples) -> bool:
    rows, nodes = starts.shape
    own_starts, own_weights = np.empty((nodes, LANES)), np.empty((nodes, LANES))
    for row in range(rows):
        separation, variance, nearest = processes[row, 1], processes[row, 2] ** 2, 1.0
        drift, eta = (
            processes[row, 0] * separation / variance,
            processes[row, 3] * separation / variance,
        )
        for node in range(nodes):
            nearest = min(nearest, starts[row, node], 1 - starts[row, node])
            store(own_starts, node * LANES, starts[row, node])
            store(own_weights, node * LANES, weights[row, node])
        out.counts[row] = _place_knots(out.times[row], nearest, abs(drift) + 2 * eta)
        if not out.counts[row]:
            return False
        unit, out.totals[row] = separation**2 / variance, 1.0
        for at in range(0, out.counts[row], LANES):
            time = load(out.times[row], at)
            for side in range(2):
                value = log_passage(time, copies(drift), eta, own_starts, own_weights, side == 0)
                store(out.logs[row, side], at, value - math.log(unit))
            store(out.times[row], at, time * unit)
            store(out.origins[row], at, 0.0)
    return True
