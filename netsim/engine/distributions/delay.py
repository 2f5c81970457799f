"""The non-decision time: a mean, plus two uniforms, a normal and a gamma, all centred.

A network's fit uses both uniforms: one spreads each step's mass over that step, and the other is
the person's own spread. Any of the spreads may be 0. `gamma` adds the last.
"""

import math

import numpy as np

from ..simd.compiling import helper, inlined
from ..simd.lanemath import exp, maximum, minimum
from ..simd.lanes import Lanes, absolute, any_lane, copies, where

# The columns of a row of delays. RT is SCALE × decision time + the non-decision time, and there is
# no response after a decision time of LIMIT. `evaluation.evaluate` reads the first three.
MEAN, WIDE, LIMIT, NARROW, SD, SCALE, GAMMA_SD, GAMMA_SHAPE = range(8)

NORMAL_REACH = 8.5  # In SDs. The normal's tail beyond this is 1e-17.

# A uniform is added by a difference, which loses digits as the width shrinks. One below 0.1 µs
# is dropped. One below a fiftieth of the normal's SD joins its variance, which errs by 1e-10.
NARROWEST, _NARROWEST_IN_SDS = 1e-7, 0.02

# Mills' ratio Φ(-z) / φ(z) is nearly linear in 1 / (z + 4). Its Chebyshev interpolant in that
# variable, mapped to [-1, 1], is good to 1e-14 up to NORMAL_REACH.
_MILLS_SHIFT, _MILLS_DEGREE = 4.0, 16
_MILLS_SCALE = 2 / (1 / _MILLS_SHIFT - 1 / (_MILLS_SHIFT + NORMAL_REACH))
_MILLS_OFFSET = 1 - _MILLS_SCALE / _MILLS_SHIFT


def _mills_ratio(mapped: float) -> float:
    z = _MILLS_SCALE / (mapped - _MILLS_OFFSET) - _MILLS_SHIFT
    return math.erfc(z / math.sqrt(2)) * math.exp(z * z / 2) * math.sqrt(math.pi / 2)


_MILLS_SERIES = np.polynomial.chebyshev.cheb2poly(
    np.polynomial.chebyshev.chebinterpolate(np.vectorize(_mills_ratio), _MILLS_DEGREE)
)


@inlined
def significant(wide: float, narrow: float, sd: float) -> tuple[float, float, float]:
    """The same spreads, without any uniform that is too narrow to take a difference over."""
    least, variance = max(NARROWEST, _NARROWEST_IN_SDS * sd), sd * sd
    if narrow < least:
        variance, narrow = variance + narrow * narrow / 12, 0.0
    if wide < least:
        variance, wide = variance + wide * wide / 12, 0.0
    return wide, narrow, math.sqrt(variance) if sd else 0.0


@inlined
def spread_at(x: Lanes, wide: float, narrow: float, sd: float, cumulative: bool) -> Lanes:
    """The density or CDF at `x` from the mean. The spreads are `significant`.

    Adding a uniform takes a central difference of the next integral, so this is a difference of
    the normal's repeated integrals. It is taken in the left tail, where they are small, and
    mirrored for the right.
    """
    left, order = 0 - absolute(x), int(cumulative) + int(wide > 0) + int(narrow > 0)
    value = _integral(left + (wide + narrow) / 2, order, sd)
    if narrow:
        value -= _integral(left + (wide - narrow) / 2, order, sd)
    if wide and sd:
        value -= _integral(left - (wide - narrow) / 2, order, sd)
    if narrow and sd:
        value += _integral(left - (wide + narrow) / 2, order, sd)
    value = maximum(value, 0.0) * (1 / ((wide if wide else 1.0) * (narrow if narrow else 1.0)))
    return where(x >= 0.0, 1 - value, value) if cumulative else value


@inlined
def _integral(y: Lanes, order: int, sd: float) -> Lanes:
    """The density of a normal with this SD, integrated `order` times up to y."""
    if sd and any_lane(absolute(y) < NORMAL_REACH * sd):
        return _near_integral(y, order, sd)
    power = y if order == 2 else (y * y + sd * sd) / 2 if order == 3 else copies(order)
    return where(y > 0.0, power, 0.0)


@helper
def _near_integral(y: Lanes, order: int, sd: float) -> Lanes:
    z = minimum(absolute(y) * (1 / sd), NORMAL_REACH)
    density = where(z < NORMAL_REACH, exp(-0.5 * z * z) * (1 / math.sqrt(2 * math.pi)), 0.0)
    if order == 0:
        return density * (1 / sd)
    mapped, ratio = _MILLS_SCALE / (z + _MILLS_SHIFT) + _MILLS_OFFSET, copies(0.0)
    for power in range(_MILLS_DEGREE, -1, -1):
        ratio = ratio * mapped + _MILLS_SERIES[power]
    below = where(y < 0.0, density * ratio, 1 - density * ratio)
    if order == 1:
        return below
    if order == 2:
        return y * below + sd * density
    return ((y * y + sd * sd) * below + y * sd * density) / 2
