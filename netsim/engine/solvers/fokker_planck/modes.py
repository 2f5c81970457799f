"""How many modes the density needs, and how much error the rest leave in the outflow.

N Legendre modes resolve a feature in the middle that is 1/N of the separation wide, and one at a
bound that is 1/N² wide. The factors were tuned with those of `step_size`. The number is fixed for
a whole solution: one that turns out to need more starts again.
"""

import math

from ...simd.compiling import inlined
from ...simd.lanemath import exp, maximum, minimum
from ...simd.lanes import Lanes, sqrt

_GROWTH_PER_LEVEL = 1.25

_PER_SD = 2.9  # Modes for each SD of the free path that fits between the bounds.
_PER_SD_WITH_SELECTOR = 3.5  # The leading edge's approximation is poorer, so it must end sooner.
_MOST_FOR_A_NEAR_START = 56.0  # The approximation covers the first milliseconds of such a start.
_LEAST_FOR_A_LAYER, _PER_ROOT_PECLET = 6.0, 6.0

SHORTFALL = 1.1  # A solution starts again when it needs this many times the modes that it has,
HEADROOM = 1.25  # and then takes this many times what it needs, so that it seldom does so twice.

# The error of the outflow, times the time so far, as a share of the mass inside.
_LASTING_ERROR = 1e-7
_FIRST_ERROR = 30.0  # From the starting point, which no polynomial and no step can resolve.
_MODE_DAMPING = 2.0  # Mode N fades as exp(-this N² variance / separation²).
_STEP_DAMPING = 11.0  # The first steps' error fades as exp(-this time / onset).
_PECLET_GAIN, _MOST_GAIN = 0.3, 12.0  # A drift amplifies it by exp(this times the Péclet number).


@inlined
def factor_at(level: Lanes) -> Lanes:
    return exp(level * math.log(_GROWTH_PER_LEVEL))


@inlined
def for_spread(
    variance: Lanes, separation: Lanes, first: Lanes, factor: Lanes, has_selector: bool
) -> Lanes:
    """Enough to resolve the free path, at the level's `factor`. `first` is the separation at 0."""
    per_sd = _PER_SD_WITH_SELECTOR if has_selector else _PER_SD
    most = _MOST_FOR_A_NEAR_START * factor / first
    return factor * separation * minimum(per_sd / sqrt(variance), most)


@inlined
def peclet_number(speed: Lanes, time: Lanes, separation: Lanes, noise: Lanes) -> Lanes:
    """Drift × separation / noise², where `speed` is the drift towards a bound over the noise.

    A drift presses the mass into a layer at the bound that is 1 / this of the separation thick.
    The layer takes a time of 1 / speed² to form, and counts for less until then.
    """
    return speed * minimum(speed * speed * time, 1.0) * separation / noise


@inlined
def for_layer(peclet: Lanes) -> Lanes:
    return _LEAST_FOR_A_LAYER + _PER_ROOT_PECLET * sqrt(peclet)


@inlined
def outflow_error(modes: Lanes, peclet: Lanes, spread: Lanes, onsets: Lanes) -> Lanes:
    """`spread` is the free path's variance over separation², and `onsets` the time over onset."""
    gain = minimum(_PECLET_GAIN * peclet, _MOST_GAIN)
    exponent = maximum(gain - _MODE_DAMPING * modes * modes * spread, -_STEP_DAMPING * onsets)
    return _LASTING_ERROR + _FIRST_ERROR * exp(exponent)
