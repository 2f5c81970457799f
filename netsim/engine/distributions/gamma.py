"""Adding a gamma non-decision time.

A smooth curve is convolved with it once, and tabulated as a new curve. A lattice has too few masses
for that to be smooth. There the gamma itself becomes a curve, which is read once for each mass.

Within this file a gamma starts at 0, and has a `shape` and a `scale`.
"""

import functools
import math

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import exp, log, maximum, total
from ..simd.lanes import copies
from .curves import (
    REACH,
    TIME,
    Curves,
    gauss_points,
    interval_at,
    log_density_within,
    mass_between,
)
from .tabulation import Samples, tabulate

# A smaller shape piles up too much mass too near 0 for floats. A larger one is a normal.
_LEAST_SHAPE, _MOST_SHAPE = 0.2, 1e6
LEAST_SD = 2e-7  # As for a normal, a narrower one is widened to this.

_NEGLIGIBLE_LOG, _LEAST_LOG = -35.0, -700.0  # Of a mass that is left out, and of any density.
_LEFT_SDS, _RIGHT_SDS = 8.0, 9.0  # With _NEGLIGIBLE_LOG scales more on the right, they hold it all.

# Eight Gauss points integrate the gamma to 1e-7 over this many SDs, or down to this share of the
# distance to 0, where it is singular. The last piece, up to 0, is this share of the shortest scale.
_PIECE, _GRADING, _LAST_PIECE = 4.0, 0.25, 3e-4
_FARTHEST = 1e9  # In SDs. Rounding would spoil the quadrature later, where a gamma only delays.

# The gamma's own knots are this share of its time apart, and within its bulk at most so many SDs.
# That adds less than 1e-6 to the error in a CDF.
_GROWTH, _SDS_APART, _BULK_SDS = 0.15, 0.4, 4.0
_CLOSEST_KNOTS, _MOST_GROWTH = 1e-3, 0.5  # In SDs, and as a share of the time.
_USUAL_KNOTS = 256


def refuse_impossible(sds: Floats, shapes: Floats) -> None:
    if sds.min() < 0:
        raise ModelError("A gamma non-decision time must be added, and its sd must be positive.")
    for shape in shapes[(sds > 0) & ((shapes < _LEAST_SHAPE) | (shapes > _MOST_SHAPE))][:1]:
        raise ModelError(
            f"The shape of a gamma non-decision time must be from {_LEAST_SHAPE:g} to "
            f"{_MOST_SHAPE:,.0f}, not {shape:g}."
        )


def earliest(shape: float) -> float:
    """In scales, a time before which the gamma has no mass to speak of."""
    power_law = math.exp((math.lgamma(shape + 1) + _NEGLIGIBLE_LOG) / shape)
    return max(shape - _LEFT_SDS * math.sqrt(shape), power_law)


def reach(sd: float, shape: float) -> float:
    """How far a gamma can be from its mean."""
    return sd * (_RIGHT_SDS - _NEGLIGIBLE_LOG / math.sqrt(shape)) if sd else 0.0


@functools.lru_cache(maxsize=64)
def as_curve(sd: float, shape: float) -> Curves:
    """The gamma with this SD, out to where its density is too small for a float."""
    scale, last = sd / math.sqrt(shape), shape + _RIGHT_SDS * math.sqrt(shape) - _LEAST_LOG
    growth = min(_GROWTH / 2, _SDS_APART / math.sqrt(shape))
    times = np.exp(np.arange(math.log(earliest(shape)), math.log(last), growth))
    samples = Samples.blank(1, 1, len(times))
    samples.times[0], samples.origins[0] = scale * times, 0.0
    samples.logs[0, 0] = (shape - 1) * np.log(times) - times - math.lgamma(shape) - math.log(scale)
    samples.counts[0], samples.totals[0] = len(times), 1.0
    return tabulate(samples)


def with_gamma(
    curves: Curves, which: Integers, limits: Floats, sds: Floats, shapes: Floats
) -> tuple[Curves, Floats]:
    """Each of the curves `which`, cut at its limit and convolved with a gamma less its mean.

    Returns the new curves, and how late each of them runs.
    """
    scales = np.maximum(sds, LEAST_SD) / np.sqrt(shapes)
    skipped = scales * np.array(list(map(earliest, shapes.tolist())))
    gammas = np.column_stack([shapes, scales, skipped])
    samples = Samples.blank(len(which), 1, _USUAL_KNOTS)
    while not _convolve_all(curves, which, limits, gammas, samples):
        samples = Samples.blank(len(which), 1, 4 * samples.times.shape[1])
    return tabulate(samples), shapes * scales - skipped


@kernel
def _convolve_all(
    curves: Curves, which: Integers, limits: Floats, gammas: Floats, out: Samples
) -> bool:
    """Return False if the knots do not fit. A new curve's time leaves out what its gamma skips."""
    for row in range(len(which)):
        curve, (shape, scale, skipped) = which[row], gammas[row]
        knots = curves.knots[curves.starts[curve] : curves.starts[curve + 1]]
        edges = np.empty(len(knots) + 1)
        for k in range(len(knots)):
            edges[k] = min(knots[k, TIME], limits[row])
        edges[-1] = min(knots[-1, TIME] + knots[-1, REACH], limits[row])
        out.counts[row] = _place_knots(edges, shape, scale, skipped, out.times[row])
        if not out.counts[row]:
            return False
        out.totals[row] = mass_between(curves, curve, 0.0, edges[-1])
        for knot in range(out.counts[row]):
            density = _convolved(curves, curve, edges, out.times[row, knot] + skipped, shape, scale)
            out.origins[row, knot] = 0.0
            out.logs[row, 0, knot] = math.log(density + math.exp(_LEAST_LOG))
    return True


@inlined
def _latest(shape: float, scale: float) -> float:
    return scale * (shape + _RIGHT_SDS * math.sqrt(shape) - _NEGLIGIBLE_LOG)


@helper
def _place_knots(edges: Floats, shape: float, scale: float, skipped: float, times: Floats) -> int:
    """Return their number, or 0 if they do not fit.

    An old interval calls for knots as close as its own, until the gamma has smoothed it out.
    """
    sd = scale * math.sqrt(shape)
    bulk, end = shape * scale + _BULK_SDS * sd - skipped, edges[-1] + _latest(shape, scale)
    now, count = max(min(edges[1], edges[-1] / 2), _GROWTH * skipped), 0
    while now < end:
        if count == len(times):
            return 0
        times[count], spacing = now, _MOST_GROWTH * now
        for k in range(1, len(edges) - 1):
            if edges[k] > now + spacing:
                break
            since = now - edges[k + 1]
            smoothed = min(_GROWTH * since, _SDS_APART * sd + _GROWTH * max(since - bulk, 0.0))
            own = edges[k + 1] - edges[k] + max(edges[k] - now, 0.0) / 2
            spacing = min(spacing, max(own, smoothed))
        now += max(spacing, _CLOSEST_KNOTS * min(sd, now))
        count += 1
    return count


@helper
def _density(curves: Curves, curve: int, time: float) -> float:
    return math.exp(log_density_within(curves.knots, interval_at(curves, curve, time), time))


@helper
def _convolved(
    curves: Curves, curve: int, edges: Floats, time: float, shape: float, scale: float
) -> float:
    """The density at a time, by Gauss-Legendre quadrature over the decision time."""
    sd, knots = scale * math.sqrt(shape), curves.knots[curves.starts[curve] :]
    if time > _FARTHEST * sd:
        return _density(curves, curve, min(time - shape * scale, edges[-1]))
    latest, summed = _latest(shape, scale), copies(0.0)
    constant, last_piece = -math.lgamma(shape) - math.log(scale), _LAST_PIECE * min(scale, time / 8)
    end = min(time - last_piece, edges[-1])
    for k in range(len(edges) - 1):
        begin, finish = max(edges[k], time - latest + _LEAST_LOG * scale), min(edges[k + 1], end)
        while begin < finish:
            # Beyond its usual reach the gamma matters only if it is slower than the curve.
            wait = time - begin
            length = min(max(_PIECE * max(sd, scale), wait - latest), (1 - _GRADING) * wait)
            following = min(begin + length, finish)
            times, masses = gauss_points(knots, k, begin, following)
            waits = (time - times) * (1 / scale)
            logs = (shape - 1) * log(waits) - waits + constant
            summed, begin = summed + masses * exp(maximum(logs, _LEAST_LOG / 2)), following
    density = total(summed)
    if end < edges[-1]:  # The last piece is so short that its mass can stand at its mean.
        share, wait = last_piece / scale, last_piece * shape / (shape + 1)
        log_mass = shape * math.log(share) - wait / scale - math.lgamma(shape + 1)
        density += math.exp(log_mass) * _density(curves, curve, time - wait)
    return float(density)
