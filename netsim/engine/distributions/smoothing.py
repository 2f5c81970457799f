"""Adding spreads of non-decision time to smooth curves. `evaluation` adds one uniform itself.

A normal is added once for all times, by tabulating the convolution as a new curve. A second
uniform is rare, and is added at each time that is asked for. Both use Gauss-Legendre quadrature.
"""

import math

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, kernel
from ..simd.lanemath import exp, total
from ..simd.lanes import LANES, copies, load, store
from .curves import REACH, TIME, Curves, gauss_points, mass_between
from .delay import LIMIT, MEAN, NARROW, NARROWEST, WIDE, spread_at
from .tabulation import Samples, tabulate

# A normal narrower than this would need very many knots. It is widened to this, which moves a
# CDF by sd² / 2 times the density's slope: about 2e-6.
LEAST_SD = 2e-4
MARGIN = 8.0  # In SDs. A smoothed curve's time runs this far ahead, so that it starts above 0.
_PIECE = 4.0  # In SDs. Eight Gauss points integrate a normal over this span to 1e-7.
_CLOSEST_KNOTS = 0.5  # In SDs.
_FLOOR = 1e-13  # Keeps the log smooth where there is no mass within reach.
_USUAL_KNOTS = 128


def with_normal(curves: Curves, which: Integers, limits: Floats, sds: Floats) -> Curves:
    """Each of the curves `which`, cut at its limit and convolved with a normal of its SD.

    The new curves run `MARGIN` SDs late.
    """
    samples = Samples.blank(len(which), 1, _USUAL_KNOTS)
    while not _convolve_all(curves, which, limits, sds, samples):
        samples = Samples.blank(len(which), 1, 4 * samples.times.shape[1])
    return tabulate(samples)


@kernel
def _convolve_all(
    curves: Curves, which: Integers, limits: Floats, sds: Floats, out: Samples
) -> bool:
    """Return False if the knots do not fit."""
    for row in range(len(which)):
        knots, sd = (
            curves.knots[curves.starts[which[row]] : curves.starts[which[row] + 1]],
            sds[row],
        )
        edges = np.empty(len(knots) + 1)
        for k in range(len(knots)):
            edges[k] = min(knots[k, TIME], limits[row])
        edges[-1] = min(knots[-1, TIME] + knots[-1, REACH], limits[row])
        room = LANES * (len(edges) + int(edges[-1] / (_PIECE * sd)))
        times, masses = np.empty(room), np.empty(room)
        count = _place_points(knots, edges, sd, times, masses)
        if not _convolve(times[:count], masses[:count], edges, sd, out, row):
            return False
    return True


@helper
def _place_points(knots: Floats, edges: Floats, sd: float, times: Floats, masses: Floats) -> int:
    """Fill in point masses that stand for the curve under the normal. Return their number."""
    at = 0
    for k in range(len(knots)):
        pieces = math.ceil((edges[k + 1] - edges[k]) / (_PIECE * sd))
        for piece in range(pieces):
            length = (edges[k + 1] - edges[k]) / pieces
            begin = edges[k] + piece * length
            some_times, some_masses = gauss_points(knots, k, begin, begin + length)
            store(times, at, some_times)
            store(masses, at, some_masses)
            at += LANES
    return at


@helper
def _convolve(
    times: Floats, masses: Floats, edges: Floats, sd: float, out: Samples, row: int
) -> bool:
    """The new knots are as far apart as the old ones (`edges`) nearby, since it is no rougher."""
    reach, nearby, knots, logs = MARGIN * sd, _PIECE * sd, out.times[row], out.logs[row, 0]
    out.totals[row] = 0.0
    for at in range(0, len(masses), LANES):
        out.totals[row] += total(load(masses, at))
    now, count, first, near = _CLOSEST_KNOTS * sd - reach, 0, 0, 0
    while now < edges[-1] + reach:
        if count == len(knots):
            return False
        while first + LANES < len(times) and times[first + LANES] < now - reach:
            first += LANES
        density = copies(0.0)
        for at in range(first, len(times), LANES):
            if times[at] > now + reach:
                break
            z = (load(times, at) - now) * (1 / sd)
            density += load(masses, at) * exp(-0.5 * z * z)
        knots[count], out.origins[row, count] = now + reach, 0.0
        logs[count] = math.log(total(density) / (sd * math.sqrt(2 * math.pi)) + _FLOOR)
        while near + 2 < len(edges) and edges[near + 1] < now - nearby:
            near += 1
        spacing = max(edges[-1] - nearby - now, 0.0) if now > 0 else 0.0
        for k in range(near, len(edges) - 1):
            if edges[k] > now + nearby + spacing:
                break
            spacing = min(spacing, edges[k + 1] - edges[k] + max(edges[k] - now - nearby, 0.0))
        now, count = now + max(spacing, _CLOSEST_KNOTS * sd), count + 1
    out.counts[row] = count
    return True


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
