"""The first-passage density under a constant drift, from the series in Navarro & Fuss (2009).

Here the separation and the noise are 1, so times are in units of (separation / noise)².
"""

import math

from ...arrays import Floats
from ..simd.compiling import helper, inlined
from ..simd.lanemath import exp, log, maximum, minimum, small_sin
from ..simd.lanes import LANES, Lanes, absolute, any_lane, copies, load, sqrt, where

# Four terms of the small-time series, and three of the large-time one, are each good to 1e-8 here.
_SERIES_CROSSOVER = 0.3
_NEGLIGIBLE_LOG = -100.0  # Smaller terms are raised to this, since denormal numbers are slow.


@inlined
def _driftless(time: Lanes, distance: Lanes) -> tuple[Lanes, Lanes]:
    """The density as factor * exp(exponent), since it may be too small for a float.

    The small-time series sums the start's mirror images in the bounds. The large-time one sums
    sine modes, whose sines and exponentials all follow from the first.
    """
    d, is_late = distance, time > _SERIES_CROSSOVER
    factor = exponent = copies(0.0)
    if any_lane(~is_late):
        rate = 1 / time
        behind = exp(maximum(-2 * (1 + d) * rate, _NEGLIGIBLE_LOG))
        beyond = exp(maximum(-2 * (1 - d) * rate, _NEGLIGIBLE_LOG))
        images = d + (d + 2) * behind + beyond * (d - 2 + (d - 4) * beyond * beyond * behind)
        factor, exponent = images * rate * sqrt(rate * (0.5 / math.pi)), -0.5 * d * d * rate
    if any_lane(is_late):
        q = exp(time * (-(math.pi**2) / 2))
        q3, twice_cosine = q * q * q, 2 * small_sin(math.pi * (0.5 - d))
        modes = (
            1 + 2 * q3 * twice_cosine + 3 * (q3 * q3 * q * q) * (twice_cosine * twice_cosine - 1)
        )
        factor = where(is_late, math.pi * small_sin(math.pi * minimum(d, 1 - d)) * modes, factor)
        exponent = where(is_late, time * (-(math.pi**2) / 2), exponent)
    return factor, exponent


@helper
def log_passage(
    time: Lanes, drift: Lanes, eta: float, starts: Floats, weights: Floats, is_upper: bool
) -> Lanes:  # fmt: skip
    """The log density at one bound, averaged over `starts[node, lane]` and a normal drift.

    A drift multiplies the driftless density by exp(gain). Over a normal drift of SD `eta` that has
    a closed form (Tuerlinckx, 2004). The starts are summed relative to the largest term so far.
    """
    towards, spread = drift if is_upper else 0 - drift, 1 + eta * eta * time
    peak, summed = copies(-1e300), copies(0.0)
    for at in range(0, starts.size, LANES):
        distance = 1 - load(starts, at) if is_upper else load(starts, at)
        factor, exponent = _driftless(time, distance)
        gain = distance * (eta * eta * distance + 2 * towards) - towards * towards * time
        exponent += gain * (0.5 / spread)
        term, lesser = (
            load(weights, at) * factor,
            exp(maximum(0 - absolute(exponent - peak), _NEGLIGIBLE_LOG)),
        )
        summed = where(exponent > peak, summed * lesser + term, summed + term * lesser)
        peak = maximum(peak, exponent)
    return peak + log(summed / sqrt(spread))
