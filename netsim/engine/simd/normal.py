"""The normal distribution's tail, for lanes, to full relative accuracy however far out."""

import math

import numpy as np

from .compiling import inlined
from .lanemath import exp, maximum
from .lanes import Lanes, copies

PEAK = 1 / math.sqrt(2 * math.pi)  # The standard normal density at 0.

# (z + 4) times Mills' ratio is a gentle function of (4 - z) / (4 + z), which runs from 1 to -1. Its
# Chebyshev interpolant of this degree is good to 1e-14 (after Shepherd & Laframboise, 1981).
_SHIFT, _DEGREE = 4.0, 21
_FRACTION_FROM, _FRACTION_TERMS = 4.0, 100  # From here on, Laplace's continued fraction is exact.
_NEGLIGIBLE_LOG = -200.0  # Smaller terms are raised to this, since denormal numbers are slow.


def _scaled_ratio(mapped: float) -> float:
    z = 2 * _SHIFT / (mapped + 1) - _SHIFT
    if z < _FRACTION_FROM:
        return (z + _SHIFT) * math.erfc(z / math.sqrt(2)) / 2 * math.exp(z * z / 2) / PEAK
    denominator = z
    for k in range(_FRACTION_TERMS, 0, -1):
        denominator = z + k / denominator
    return (z + _SHIFT) / denominator


_SERIES = np.polynomial.chebyshev.cheb2poly(
    np.polynomial.chebyshev.chebinterpolate(np.vectorize(_scaled_ratio), _DEGREE)
)


@inlined
def mills_ratio(z: Lanes) -> Lanes:
    """Φ(-z) / φ(z), for z from 0 up."""
    inverse = 1 / (z + _SHIFT)
    mapped = 2 * _SHIFT * inverse - 1
    square, even, odd = mapped * mapped, copies(_SERIES[_DEGREE - 1]), copies(_SERIES[_DEGREE])
    for k in range(_DEGREE - 3, -1, -2):
        even, odd = even * square + _SERIES[k], odd * square + _SERIES[k + 1]
    return (even + odd * mapped) * inverse


@inlined
def floored_exp(x: Lanes) -> Lanes:
    """For a term that is added to something of about 1."""
    return exp(maximum(x, _NEGLIGIBLE_LOG))
