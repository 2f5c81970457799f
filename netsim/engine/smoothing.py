"""Adding a normally distributed non-decision time to a distribution."""

import math

import numpy as np

from .compiling import kernel
from .curves import REACH, TIME, Curves, Samples, gauss_points, tabulate
from .lanemath import exp, total
from .lanes import LANES, copies, load, store
from .tape import Floats

MARGIN = 8.0  # In standard deviations. A smoothed curve's time runs this far ahead.
_FLOOR = 1e-13  # Keeps the log smooth where there is no mass within reach.


@kernel
def as_points(curves: Curves, curve: int, limit: float, sd: float) -> tuple[Floats, Floats, Floats]:
    """Times and masses that stand for a curve under a normal kernel, and the curve's knots."""
    knots = curves.knots[curves.starts[curve] : curves.starts[curve + 1]]
    edges, count = np.empty(len(knots) + 1), 0
    for k in range(len(edges)):
        edges[k] = min(
            knots[k, TIME] if k < len(knots) else knots[-1, TIME] + knots[-1, REACH], limit
        )
    for k in range(len(knots)):
        count += math.ceil((edges[k + 1] - edges[k]) / (4 * sd))
    times, masses, at = np.empty(count * LANES), np.empty(count * LANES), 0
    for k in range(len(knots)):
        pieces = math.ceil((edges[k + 1] - edges[k]) / (4 * sd))
        for piece in range(pieces):
            length = (edges[k + 1] - edges[k]) / pieces
            time, mass = gauss_points(
                knots, k, edges[k] + piece * length, edges[k] + (piece + 1) * length
            )
            store(times, at, time)
            store(masses, at, mass)
            at += LANES
    return times, masses, edges


@kernel
def _convolve(times: Floats, masses: Floats, edges: Floats, sd: float) -> tuple[Floats, Floats]:
    """Knots and log densities. Knots are sd / 2 apart, or as far as the `edges` nearby are."""
    reach = MARGIN * sd
    capacity = int(2 * (times[-1] + 2 * reach) / sd) + 2
    knots, logs = np.empty(capacity), np.empty(capacity)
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
        knots[count] = now + reach
        logs[count] = math.log(total(density) / (sd * math.sqrt(2 * math.pi)) + _FLOOR)
        while near + 2 < len(edges) and edges[near + 1] < now - 4 * sd:
            near += 1
        spacing = max(edges[-1] - 4 * sd - now, 0.0) if now > 0 else 0.0
        for k in range(near, len(edges) - 1):
            if edges[k] > now + 4 * sd + spacing:
                break
            spacing = min(spacing, edges[k + 1] - edges[k] + max(edges[k] - now - 4 * sd, 0.0))
        now, count = now + max(spacing, sd / 2), count + 1
    return knots[:count], logs[:count]


def smoothed(points: list[tuple[Floats, Floats, Floats]], sds: list[float]) -> Curves:
    """A curve for each set of points from time 0 on. Their number is a multiple of LANES."""
    parts = [_convolve(*each, sd) for each, sd in zip(points, sds, strict=True)]
    counts = np.array([len(knots) for knots, _ in parts], np.intp)
    times, logs = np.empty((len(parts), counts.max())), np.empty((len(parts), 1, counts.max()))
    for row, (knots, values) in enumerate(parts):
        times[row, : len(knots)], logs[row, 0, : len(knots)] = knots, values
    totals = np.array([masses.sum() for _, masses, _ in points])
    return tabulate(Samples(times, np.zeros_like(times), logs, counts, totals))
