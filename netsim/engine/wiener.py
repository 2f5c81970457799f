"""First passage with a constant drift, from the series in Navarro & Fuss (2009)."""

import math

import numpy as np

from .compiling import helper, inlined, kernel
from .curves import Samples
from .lanemath import exp, maximum
from .lanes import LANES, Lanes, any_lane, copies, load, log, sin, sqrt, store, where
from .tape import Floats

# Here the separation and the noise are 1, so times are in units of (a / s)².
_SERIES_CROSSOVER = 0.3
_LAST_KNOT = 6.0
_KNOT_GROWTH = 0.18


@inlined
def _driftless(time: Lanes, distance: Lanes) -> tuple[Lanes, Lanes]:
    """The density as factor * exp(exponent), since it may be too small for a float."""
    d, rate = distance, 1 / time
    images = d + (d + 2) * exp(-2 * (1 + d) * rate) + (d - 2) * exp(-2 * (1 - d) * rate)
    images += (d - 4) * exp(-4 * (2 - d) * rate)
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
        higher = maximum(peak, exponent)
        summed = summed * exp(peak - higher) + load(weights, at) * factor * exp(exponent - higher)
        peak = higher
    return peak + log(summed / sqrt(spread))


@helper
def _place_knots(times: Floats, nearest: float, speed: float) -> int:
    """Fill in as many knots as fit, and return how many there are."""
    time, count = min(nearest * nearest / 80, nearest / (4 * speed + 1e-9)), 0
    while time < _LAST_KNOT or count % LANES:
        if count < len(times):
            times[count] = time
        growth = _KNOT_GROWTH
        if speed * time < 1 + 10 * math.sqrt(time):  # A fast drift makes the peak narrow.
            growth = max(min(growth, 2.5 / (speed * math.sqrt(time) + 1e-9)), 1e-3)
        time, count = time * (1 + growth), count + 1
    return count


@kernel
def solve_constant(processes: Floats, starts: Floats, weights: Floats) -> Samples:
    """Each process is (drift, separation, noise, eta), with a row of starts and of weights."""
    rows, nodes = starts.shape
    counts, shapes = np.empty(rows, np.intp), np.empty((rows, 4))
    capacity = 0
    for row in range(rows):
        separation, variance = processes[row, 1], processes[row, 2] ** 2
        nearest = 1.0
        for node in range(nodes):
            nearest = min(nearest, starts[row, node], 1 - starts[row, node])
        shapes[row, 0] = processes[row, 0] * separation / variance
        shapes[row, 1] = processes[row, 3] * separation / variance
        shapes[row, 2], shapes[row, 3] = nearest, separation**2 / variance
        speed = abs(shapes[row, 0]) + 2 * shapes[row, 1]
        counts[row] = _place_knots(shapes[row, :0], nearest, speed)
        capacity = max(capacity, counts[row])

    times, logs = np.empty((rows, capacity)), np.empty((rows, 2, capacity))
    spread_starts, spread_weights = np.empty((nodes, LANES)), np.empty((nodes, LANES))
    totals = np.empty(rows)
    for row in range(rows):
        drift, eta, nearest, unit = shapes[row, 0], shapes[row, 1], shapes[row, 2], shapes[row, 3]
        _place_knots(times[row], nearest, abs(drift) + 2 * eta)
        totals[row] = 1.0
        for node in range(nodes):
            store(spread_starts, node * LANES, starts[row, node])
            store(spread_weights, node * LANES, weights[row, node])
        for at in range(0, counts[row], LANES):
            time = load(times[row], at)
            for side in range(2):
                value = log_passage(
                    time, copies(drift), eta, spread_starts, spread_weights, side == 0
                )
                store(logs[row, side], at, value - math.log(unit))
            store(times[row], at, time * unit)
    return Samples(times, np.zeros((rows, capacity)), logs, counts, totals)
