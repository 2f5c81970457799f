"""Functions of lanes that the processor has no instruction for."""

import math

import numpy as np

from .compiling import inlined
from .lanes import LANES, Lanes, bits_of_double, copies, double_of_bits, lane, where

_ROUNDER = 1.5 * 2.0**52  # Adding it rounds to a whole number, left in the lowest bits.
# log 2 in two parts, so that a whole multiple of the first is exact (Cody & Waite, 1980).
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_BITS_OF_ONE, _BITS_OF_ROOT_HALF, _BITS_OF_ROUNDER = (
    np.array([1, math.sqrt(0.5), _ROUNDER]).view(np.int64).tolist()
)
_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(12)])
_SINE_SERIES = np.array([(-1) ** k / math.factorial(2 * k + 1) for k in range(9)])


@inlined
def minimum(x: Lanes, limit: Lanes) -> Lanes:
    """Keeps a NaN in `x`, so that a clipped state still shows that it blew up."""
    return where(limit < x, limit, x)


@inlined
def maximum(x: Lanes, limit: Lanes) -> Lanes:
    return where(limit > x, limit, x)


@inlined
def exp(x: Lanes) -> Lanes:
    """A power of 2, built from its bits, times the Taylor series of the rest. Good to 1e-14.

    The argument is held within ±708, so the result is never 0 or infinite.
    """
    power_of_two, rest = _reduced(x)
    square = rest * rest
    even, odd = copies(_EXP_SERIES[10]), copies(_EXP_SERIES[11])
    for k in range(8, -1, -2):
        even, odd = even * square + _EXP_SERIES[k], odd * square + _EXP_SERIES[k + 1]
    return (even + odd * rest) * power_of_two


@inlined
def sigmoid(x: Lanes) -> Lanes:
    """1 / (1 + exp(-x)), good to 1e-14.

    The exponential of the rest is the [5/5] Padé approximant, (even + odd) / (even - odd), whose
    division comes free with the sigmoid's own.
    """
    power_of_two, rest = _reduced(x)
    square = rest * rest
    even = (square * (1 / 1008) + 1 / 9) * square + 1.0
    odd = ((square * (1 / 30240) + 1 / 72) * square + 0.5) * rest
    grown = (even + odd) * power_of_two
    return grown / (grown + (even - odd))


@inlined
def _reduced(x: Lanes) -> tuple[Lanes, Lanes]:
    """exp(x) is the first of these times the exponential of the second, which is within ±0.35."""
    x = maximum(minimum(x, 708.0), -708.0)
    shifted = x * (1 / math.log(2)) + _ROUNDER
    doublings = shifted - _ROUNDER
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    return double_of_bits((bits_of_double(shifted) + 1023) << 52), rest


@inlined
def log(x: Lanes) -> Lanes:
    """The exponent's bits, plus the atanh series of the mantissa. Good to 1e-13, above 0 only."""
    shifted = bits_of_double(x) + (_BITS_OF_ONE - _BITS_OF_ROOT_HALF)
    doublings = double_of_bits((shifted >> 52) | _BITS_OF_ROUNDER) - (_ROUNDER + 1023)
    mantissa = double_of_bits((shifted & (2**52 - 1)) + _BITS_OF_ROOT_HALF)
    z = (mantissa - 1) / (mantissa + 1)
    square, series = z * z, copies(2 / 15)
    for k in range(13, 0, -2):
        series = series * square + 2 / k
    return z * series + doublings * math.log(2)


@inlined
def small_sin(x: Lanes) -> Lanes:
    """The sine's Taylor series. Good to 1e-13, within ±π/2 only."""
    square, series = x * x, copies(_SINE_SERIES[-1])
    for k in range(len(_SINE_SERIES) - 2, -1, -1):
        series = series * square + _SINE_SERIES[k]
    return x * series


@inlined
def total(x: Lanes) -> float:
    """In pairs, so that the additions do not wait for each other."""
    even: float = (lane(x, 0) + lane(x, 4)) + (lane(x, 2) + lane(x, 6))
    odd: float = (lane(x, 1) + lane(x, 5)) + (lane(x, 3) + lane(x, 7))
    return even + odd


@inlined
def largest(x: Lanes) -> float:
    result: float = lane(x, 0)
    for k in range(1, LANES):
        result = max(result, lane(x, k))
    return result
