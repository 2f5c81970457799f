"""One driven runner's density and survival at a knot, from those at the earlier knots.

Replace the runner's course by its tangent at the present moment. Then the drift is constant, and
the density has a closed form. That is wrong only for paths that crossed the true threshold before,
so their share is taken off: an integral over earlier times of the density itself. This Volterra
equation of the second kind is that of Buonocore, Nobile & Ricciardi (1987; see Smith, 2000).

The survival obeys the same equation with its own closed form. Solving that, where one could take
the density's integral from 1, keeps its relative accuracy in the tail.

The integrals use the trapezoid rule in the knots' number. Their integrand ends like a square root,
for which the last three weights are corrected (Navot, 1961). The error is then of order 4.5.
"""

import math

import numpy as np

from ....arrays import Floats
from ...simd.compiling import helper, inlined
from ...simd.lanemath import total
from ...simd.lanes import LANES, Lanes, absolute, any_lane, copies, lane, load, sqrt, where
from ...simd.normal import PEAK, floored_exp, mills_ratio
from .closed_forms import diffusing_flux, diffusing_survival, mirrored
from .courses import CLOCK, GAIN, RATE, SPEED

# The rows of a runner's history. CLOCK and GAIN come first, as in its state.
LOG_DENSITY, HISTORIES = 2, 3

# The rule errs by ζ(-1/2 - p) on x^(1/2 + p). These factors cancel that for p = 0, 1 and 2.
_ZETAS = -0.2078862249773546, -0.0254852018898330, 0.0085169287778503
_POWERS = np.arange(1.0, 4.0) ** (0.5 + np.arange(3)[:, None])
_END_FACTORS = 1 - np.linalg.solve(_POWERS, _ZETAS)

# A difference that is below this share of its terms is only the rule's error, and may be negative.
_LEAST_SHARE = 1e-8
_LANE_NUMBERS = np.arange(float(LANES))


@helper
def solve_knot(
    state: Floats, near: float, far: float, history: Floats, weights: Floats, count: int
) -> tuple[float, float]:  # fmt: skip
    """The log density and the log survival, given the first `count` knots and their `weights`.

    `near` and `far` are the ends of the runner's distance from the threshold at first.
    """
    root, speed = math.sqrt(state[CLOCK]), state[SPEED]
    z_near, z_far = copies((near - state[GAIN]) / root), copies((far - state[GAIN]) / root)
    # The survival's equation holds for any line through the present point. With a falling one,
    # its terms would grow exponentially and cancel, so a level one is used then.
    rising = max(speed, 0.0) if count else speed
    flux_scale, flux = diffusing_flux(copies(speed * root), z_near, z_far)
    scale, survival = diffusing_survival(copies(rising * root), z_near, z_far)
    flux /= state[CLOCK]
    crossing, staying, size = copies(0.0), copies(0.0), copies(0.0)
    for at in range(0, count, LANES):
        is_past = at + load(_LANE_NUMBERS, 0) < count
        since = where(is_past, state[CLOCK] - load(history[CLOCK], at), 1.0)
        inverse_root = 1 / sqrt(since)
        z = where(is_past, load(history[GAIN], at) - state[GAIN], 0.0) * inverse_root
        weight = where(is_past, load(weights, at), 0.0)
        log_density = where(is_past, load(history[LOG_DENSITY], at), -np.inf)
        exponent, sd = log_density - 0.5 * z * z, since * inverse_root
        term = weight * PEAK * floored_exp(exponent - flux_scale) * (inverse_root * inverse_root)
        crossing += term * (z + speed * sd)
        term = weight * _staying(rising * sd, z, exponent - scale, log_density - scale)
        staying, size = staying + term, size + absolute(term)
    density = max(lane(flux, 0) - total(crossing), _LEAST_SHARE * abs(lane(flux, 0)), 1e-300)
    left = max(lane(survival, 0) - total(staying), _LEAST_SHARE * total(size), 1e-300)
    log_survival = min(lane(scale, 0) + math.log(left), 0.0)
    return lane(flux_scale, 0) + math.log(density * state[RATE]), log_survival


@inlined
def _staying(gain: Lanes, z: Lanes, exponent: Lanes, log_factor: Lanes) -> Lanes:
    """The closed-form survival from a point, times exp(log_factor). `exponent` is that - z² / 2."""
    density = PEAK * floored_exp(exponent)
    below = density * mills_ratio(absolute(z))
    if any_lane(z >= 0.0):
        below = where(z >= 0.0, floored_exp(log_factor) - below, below)
    return below - mirrored(gain, z, density, 0 - log_factor)


@helper
def weigh(times: Floats, weights: Floats, knot: int, first: int) -> None:
    """Bring the last weights up to date for a new knot. `first` is the knot at the last break."""
    for back in range(min(len(_END_FACTORS) + 1, knot)):
        k = knot - 1 - back
        is_corrected = back < len(_END_FACTORS) and knot - first > len(_END_FACTORS)
        weights[k] = _spacing(times, k, first, knot) * (_END_FACTORS[back] if is_corrected else 1)


@inlined
def _spacing(times: Floats, k: int, first: int, last: int) -> float:
    """The time per knot at knot k, by the best difference that stays within `first` to `last`."""
    after = times[k + 1] - times[k]
    before = times[k] - times[k - 1] if k else after
    if k < first + 2:
        return float(after + before) / 2
    earlier = times[k - 1] - times[k - 2]
    if k + 2 > last:
        return float(max(2 * after + 5 * before - earlier, after)) / 6
    return float(max(7 * (after + before) - earlier - (times[k + 2] - times[k + 1]), after)) / 12
