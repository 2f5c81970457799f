"""Adding spreads of non-decision time to smooth curves. `evaluation` adds one uniform itself.

A normal is added once for all times, by tabulating the convolution as a new curve. A second
uniform is rare, and is added at each time that is asked for. Both use Gauss-Legendre quadrature.
"""

import math

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, kernel
from ..simd.lanemath import exp, maximum, total
from ..simd.lanes import LANES, copies, load, store
from .curves import REACH, TERMS, TIME, Curves, gauss_points, log_density_within, mass_between
from .delay import LIMIT, MEAN, NARROW, NARROWEST, WIDE, spread_at
from .tabulation import Samples, tabulate

# A normal narrower than this would be lost to rounding. It is widened to this, which moves a CDF
# by sd² / 2 times the density's slope: under 1e-7 unless decisions take less than a millisecond.
LEAST_SD = 2e-7
MARGIN = 8.0  # In SDs. A smoothed curve's time runs this far ahead, so that it starts above 0.
_PIECE = 4.0  # In SDs. Eight Gauss points integrate a normal over this span to 1e-7.
_PIECES_PER_KNOT = 6  # The most that can be within MARGIN of it, were there no old knots.
_CLOSEST_KNOTS = 0.5  # In SDs.
# The worst error in a CDF at that spacing, over 300 random diffusions, times 4 for safety. It goes
# as the spacing to the power of TERMS.
_ERROR_AT_FULL_SPACING = 5e-5
# A density that keeps the log smooth where there is no mass within reach. It fades after a second,
# so that it adds no mass to a long tail.
_FLOOR = 1e-13
_NEGLIGIBLE_LOG = -100.0  # Smaller weights are raised to this, since denormal numbers are slow.
_FARTHEST = 1e12  # In SDs. Rounding would spoil the quadrature later, where a normal does nothing.
_USUAL_KNOTS = 256


def with_normal(
    curves: Curves, which: Integers, limits: Floats, sds: Floats, tolerance: float
) -> Curves:
    """Each of the curves `which`, cut at its limit and convolved with a normal of its SD.

    The new curves run `MARGIN` SDs late. Their knots are close enough for the `tolerance`.
    """
    closeness = min(tolerance / _ERROR_AT_FULL_SPACING, 1.0) ** (1 / TERMS)
    samples = Samples.blank(len(which), 1, _USUAL_KNOTS)
    while not _convolve_all(curves, which, limits, sds, closeness, samples):
        samples = Samples.blank(len(which), 1, 4 * samples.times.shape[1])
    return tabulate(samples)


@kernel
def _convolve_all(
    curves: Curves, which: Integers, limits: Floats, sds: Floats, closeness: float, out: Samples
) -> bool:
    """Return False if the knots do not fit."""
    for row in range(len(which)):
        curve, sd = which[row], sds[row]
        knots = curves.knots[curves.starts[curve] : curves.starts[curve + 1]]
        edges = np.empty(len(knots) + 1)
        for k in range(len(knots)):
            edges[k] = min(knots[k, TIME], limits[row])
        edges[-1] = min(knots[-1, TIME] + knots[-1, REACH], limits[row])
        count = _place_knots(edges, sd, closeness, out.times[row])
        if not count:
            return False
        out.counts[row], out.totals[row] = count, mass_between(curves, curve, 0.0, edges[-1])
        room = LANES * (len(edges) + _PIECES_PER_KNOT * count)
        _convolve(knots, edges, sd, np.empty(room), np.empty(room), out, row)
    return True


@helper
def _place_knots(edges: Floats, sd: float, closeness: float, times: Floats) -> int:
    """Return their number, or 0 if they do not fit.

    The new curve is no rougher than the old, so its knots follow the old ones (`edges`) nearby.
    """
    reach, nearby = MARGIN * sd, _PIECE * sd
    now, count, near = _CLOSEST_KNOTS * sd - reach, 0, 0
    while now < edges[-1] + reach:
        if count == len(times):
            return 0
        times[count] = now
        while near + 2 < len(edges) and edges[near + 1] < now - nearby:
            near += 1
        spacing = max(edges[-1] - nearby - now, 0.0) if now > 0 else 0.0
        for k in range(near, len(edges) - 1):
            if edges[k] > now + nearby + spacing:
                break
            spacing = min(spacing, edges[k + 1] - edges[k] + max(edges[k] - now - nearby, 0.0))
        now += closeness * max(spacing, _CLOSEST_KNOTS * sd, now / _FARTHEST)
        count += 1
    return count


@helper
def _convolve(
    knots: Floats, edges: Floats, sd: float, times: Floats, masses: Floats, out: Samples, row: int
) -> None:
    """Find the log density at each new knot.

    Each old interval is cut into equal pieces, and a piece stands as point masses in `times` and
    `masses`. They are placed only once a knot comes near, since a long tail has countless pieces.
    """
    reach, first, placed, k, piece = MARGIN * sd, 0, 0, 0, 0.0
    for knot in range(out.counts[row]):
        now = out.times[row, knot]
        while k < len(knots) and placed < len(times):
            pieces = np.ceil((edges[k + 1] - edges[k]) / (_PIECE * sd))
            length = (edges[k + 1] - edges[k]) / max(pieces, 1.0)
            if pieces:
                piece = max(piece, np.floor((now - reach - edges[k]) / length))
            begin = edges[k] + piece * length
            if piece >= pieces:
                k, piece = k + 1, 0.0
            elif begin > now + reach or now > _FARTHEST * sd:
                break
            else:
                some_times, some_masses = gauss_points(knots, k, begin, begin + length)
                store(times, placed, some_times)
                store(masses, placed, some_masses)
                placed, piece = placed + LANES, piece + 1
        while first < placed and times[first + LANES - 1] < now - reach:
            first += LANES
        summed = copies(0.0)
        for at in range(first, placed, LANES):
            z = (load(times, at) - now) * (1 / sd)
            summed += load(masses, at) * exp(maximum(-0.5 * z * z, _NEGLIGIBLE_LOG))
        density = total(summed) / (sd * math.sqrt(2 * math.pi))
        if now > _FARTHEST * sd and k < len(knots):
            density = math.exp(log_density_within(knots, k, now))
        out.times[row, knot], out.origins[row, knot] = now + reach, 0.0
        out.logs[row, 0, knot] = math.log(density + _FLOOR / max(now, 1.0) ** 3)


@kernel
def redo_with_two_uniforms(
    curves: Curves, ids: Integers, delays: Floats, starts: Integers, times: Floats,
    cumulative: bool, values: Floats,
) -> None:  # fmt: skip
    """Replace those of the `values` from `evaluation` whose delay has a second uniform."""
    for s in range(len(ids)):
        for g in range(ids.shape[1]):
            curve, delay = ids[s, g], delays[s, g]
            if curve >= 0 and delay[NARROW] >= NARROWEST:
                for q in range(starts[g], starts[g + 1]):
                    time = times[q] - delay[MEAN]
                    if abs(time) < np.inf:
                        values[s, q] = _under_trapezoid(curves, curve, time, delay, cumulative)


@helper
def _under_trapezoid(
    curves: Curves, curve: int, time: float, delay: Floats, cumulative: bool
) -> float:
    """Two uniforms sum to a trapezoid. Integrate over its two slopes and its top in turn."""
    knots, wide, narrow = curves.knots, delay[WIDE], delay[NARROW]
    outer, inner, end = (wide + narrow) / 2, (wide - narrow) / 2, curves.starts[curve + 1]
    corners = time - outer, time - inner, time + inner, time + outer
    value = mass_between(curves, curve, 0.0, min(corners[0], delay[LIMIT])) if cumulative else 0.0
    for side in range(3):
        for k in range(curves.starts[curve], end):
            low = max(corners[side], knots[k, TIME])
            high = min(
                corners[side + 1], delay[LIMIT], knots[k + 1, TIME] if k + 1 < end else np.inf
            )
            if low < high:
                points, masses = gauss_points(knots, k, low, high)
                value += total(masses * spread_at(time - points, wide, narrow, 0.0, cumulative))
    return float(value)
