"""The density and the survival of one runner's finishing time, where they have a formula.

A runner's evidence at a time is normal, if its threshold is ignored. All the formulas are written
in that normal's SDs: `gain` is how far the mean has come, and z is how far it still has to go. A
uniform start spreads z from `near` to `far`.

Far out in a tail the values are too small for a float. So each is returned as a pair, and equals
factor * exp(exponent).
"""

from typing import NamedTuple

from ...simd.compiling import helper, inlined
from ...simd.lanemath import maximum, minimum
from ...simd.lanes import Lanes, absolute, where
from ...simd.normal import PEAK, floored_exp, mills_ratio

# An average over the starts is a difference of integrals, which loses digits as the range shrinks.
# Where φ(z) changes by less than this share over it, two Gauss points are better, and err by 1e-10.
_NARROW = 0.02
_GAUSS_INSET = 0.5 - 12**-0.5
# The diffusing runner's integral divides by the gain. Below this, its Taylor series takes over.
_SMALL_GAIN = 2e-5

Scaled = tuple[Lanes, Lanes]
"""An exponent and a factor."""


class _Ends(NamedTuple):
    """The two values of z that an average needs: the range's ends, or its Gauss points."""

    is_narrow: Lanes
    exponent: Lanes  # -z² / 2, at the point of the range that is nearest to 0.
    a: Lanes
    b: Lanes
    density_a: Lanes  # φ(a) / exp(exponent)
    density_b: Lanes
    tail_a: Lanes  # Φ(-a) less the nearer of 0 and 1, on the same scale.
    tail_b: Lanes


@inlined
def _signed_ratio(z: Lanes) -> Lanes:
    ratio = mills_ratio(absolute(z))
    return where(z < 0.0, 0 - ratio, ratio)


@inlined
def _step(z: Lanes) -> Lanes:
    return where(z < 0.0, 0.0, 1.0)


@helper
def _ends(near: Lanes, far: Lanes) -> _Ends:
    nearest, width = maximum(near, 0.0) + minimum(far, 0.0), far - near
    is_narrow = width * (1 + absolute(nearest)) < _NARROW
    inset = where(is_narrow, width * _GAUSS_INSET, 0.0)
    a, b = near + inset, far - inset
    density_a = PEAK * floored_exp(0.5 * (nearest - a) * (nearest + a))
    density_b = PEAK * floored_exp(0.5 * (nearest - b) * (nearest + b))
    tails = density_a * _signed_ratio(a), density_b * _signed_ratio(b)
    return _Ends(is_narrow, -0.5 * nearest * nearest, a, b, density_a, density_b, *tails)


@inlined
def _flux(gain: Lanes, ends: _Ends) -> Scaled:
    """The mean of (gain + z) φ(z). That is time × density, for either kind of runner."""
    is_narrow, exponent, a, b, density_a, density_b, tail_a, tail_b = ends
    between = tail_a - tail_b + (_step(b) - _step(a))
    wide = (gain * between + (density_a - density_b)) / (b - a)
    return exponent, where(is_narrow, ((gain + a) * density_a + (gain + b) * density_b) / 2, wide)


@inlined
def _below(ends: _Ends) -> tuple[Lanes, Lanes]:
    """The mean of Φ(z), as a plain part and a part that is still to be scaled by the exponent."""
    is_narrow, _, a, b, density_a, density_b, tail_a, tail_b = ends
    plain = (maximum(b, 0.0) - maximum(a, 0.0)) / (b - a)
    small = ((density_b - b * tail_b) - (density_a - a * tail_a)) / (b - a)
    return (
        where(is_narrow, (_step(a) + _step(b)) / 2, plain),
        where(is_narrow, (tail_a + tail_b) * -0.5, small),
    )


@helper
def ballistic(gain: Lanes, near: Lanes, far: Lanes, cut: Lanes) -> tuple[Scaled, Scaled]:
    """Time × density, and survival, in the linear ballistic accumulator (Brown & Heathcote, 2008).

    Drifts that are `cut` SDs from their mean, or lower, do not occur (Heathcote & Love, 2012).
    """
    ends = _ends(near, far)
    (exponent, flux), (plain, small) = _flux(gain, ends), _below(ends)
    cut_exponent, cut_tail = -0.5 * cut * cut, PEAK * _signed_ratio(cut)
    kept_exponent = where(cut < 0.0, 0.0, cut_exponent)
    kept = where(cut < 0.0, 1 + cut_tail * floored_exp(cut_exponent), cut_tail)
    scale = where(far < 0.0, exponent, kept_exponent)
    survival = plain - _step(cut) + small * floored_exp(exponent - scale)
    survival += cut_tail * floored_exp(cut_exponent - scale)
    return (exponent - kept_exponent, flux / kept), (scale - kept_exponent, survival / kept)


@helper
def diffusing_flux(gain: Lanes, near: Lanes, far: Lanes) -> Scaled:
    """Time × density under a constant drift and noise: the Wald distribution, over the starts."""
    return _flux(gain, _ends(near, far))


@inlined
def mirrored(gain: Lanes, z: Lanes, density: Lanes, scale: Lanes) -> Lanes:
    """The chance of having crossed and come back, by the method of images.

    It is divided by exp(scale), as the `density` φ(z) must be.
    """
    image = z + 2 * gain
    whole = where(image < 0.0, floored_exp(2 * gain * (z + gain) - scale), 0.0)
    return whole + density * _signed_ratio(image)


@helper
def diffusing_survival(gain: Lanes, near: Lanes, far: Lanes) -> Scaled:
    """Its survival, which is the chance of being below the threshold, less that of being back.

    The integral over starts is as in Logan, Van Zandt, Verbruggen & Wagenmakers (2014).
    """
    ends = _ends(near, far)
    is_narrow, exponent, a, b, density_a, density_b, tail_a, tail_b = ends
    scale = where((far < 0.0) & (near + 2 * gain >= 0.0), exponent, 0.0)
    weight, (plain, small) = floored_exp(exponent - scale), _below(ends)
    back_a = mirrored(gain, a, density_a * weight, scale)
    back_b = mirrored(gain, b, density_b * weight, scale)
    between = (tail_a - tail_b) * weight + (_step(b) - _step(a))
    series = _nearly_driftless(gain, b, density_b * weight, tail_b * weight)
    series -= _nearly_driftless(gain, a, density_a * weight, tail_a * weight)
    back = where(absolute(gain) < _SMALL_GAIN, series, (back_b - back_a + between) / (2 * gain))
    back = where(is_narrow, (back_a + back_b) / 2, back / (b - a))
    return scale, plain + small * weight - back


@inlined
def _nearly_driftless(gain: Lanes, z: Lanes, density: Lanes, tail: Lanes) -> Lanes:
    """The integral of `mirrored` over z, to first order in the gain."""
    above = tail + (1 - _step(z))
    loss = density - z * above
    return gain * (above - z * loss) - loss


@helper
def lognormal(z: Lanes, sd: float) -> tuple[Scaled, Scaled]:
    """Time × density, and survival, if the log time is z SDs short of its mean."""
    exponent, tail = -0.5 * z * z, PEAK * _signed_ratio(z)
    survival = where(z < 0.0, 0 - tail, 1 - tail * floored_exp(exponent))
    return (exponent, 0 * z + PEAK / sd), (where(z < 0.0, exponent, 0.0), survival)
