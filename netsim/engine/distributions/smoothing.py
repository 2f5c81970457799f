"""Adding a normally distributed non-decision time to a distribution."""

import math

import numpy as np

from ...arrays import Floats
from ..simd.compiling import kernel
from ..simd.lanemath import exp, total
from ..simd.lanes import LANES, copies, load, store
from .curves import REACH, TIME, Curves, Samples, gauss_points, tabulate

MARGIN = 8.0  # In standard deviations. A smoothed curve's time runs this far ahead.
_FLOOR = 1e-13  # Keeps the log smooth where there is no mass within reach.


def as_points(curves: Curves, curve: int, limit: float, sd: float) -> tuple[Floats, Floats, Floats]:
    """Times and masses that stand for a curve under a normal kernel, and the curve's knots."""
    knots = curves.knots[curves.starts[curve] : curves.starts[curve + 1]]
    edges, most = np.empty(len(knots) + 1), min(knots[-1, TIME] + knots[-1, REACH], limit)
    points = np.empty((2, LANES * (len(knots) + int(most / (4 * sd)) + 1)))
    count = _place_points(knots, limit, sd, edges, points)
    return points[0, :count], points[1, :count], edges


@kernel
def _place_points(knots: Floats, limit: float, sd: float, edges: Floats, points: Floats) -> int:
    for k in range(len(knots)):
        edges[k] = min(knots[k, TIME], limit)
    edges[-1], at = min(knots[-1, TIME] + knots[-1, REACH], limit), 0
    for k in range(len(knots)):
        pieces = math.ceil((edges[k + 1] - edges[k]) / (4 * sd))
        for piece in range(pieces):
            length = (edges[k + 1] - edges[k]) / pieces
            begin = edges[k] + piece * length
            times, masses = gauss_points(knots, k, begin, begin + length)
            store(points[0], at, times)
            store(points[1], at, masses)
            at += LANES
    return at


@kernel
def _convolve(
    times: Floats, masses: Floats, edges: Floats, sd: float, out: Samples, row: int
) -> None:
    """Knots are sd / 2 apart, or as far as the `edges` nearby are."""
    reach, knots, logs = MARGIN * sd, out.times[row], out.logs[row, 0]
    out.totals[row] = 0.0
    for at in range(0, len(masses), LANES):
        out.totals[row] += total(load(masses, at))
    now, count, first, near = sd / 2 - reach, 0, 0, 0
    while now < times[-1] + reach:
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
        while near + 2 < len(edges) and edges[near + 1] < now - 4 * sd:
            near += 1
        spacing = max(edges[-1] - 4 * sd - now, 0.0) if now > 0 else 0.0
        for k in range(near, len(edges) - 1):
            if edges[k] > now + 4 * sd + spacing:
                break
            spacing = min(spacing, edges[k + 1] - edges[k] + max(edges[k] - now - 4 * sd, 0.0))
        now, count = now + max(spacing, sd / 2), count + 1
    out.counts[row] = count


def smoothed(points: list[tuple[Floats, Floats, Floats]], sds: list[float]) -> Curves:
    """A curve for each set of points from time 0 on. Their number is a multiple of LANES."""
    longest = max(times[-1] / sd for (times, _, _), sd in zip(points, sds, strict=True))
    samples = Samples.blank(len(points), 1, int(2 * longest + 4 * MARGIN) + 2)
    for row, (each, sd) in enumerate(zip(points, sds, strict=True)):
        _convolve(*each, sd, samples, row)
    return tabulate(samples)
