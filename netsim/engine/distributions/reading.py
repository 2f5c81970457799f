"""Reading densities or CDFs from any decision times, with whatever delay is left to add."""

import numpy as np

from ...arrays import Floats, Integers
from . import evaluation, gamma, lattice, smoothing
from .curves import Curves
from .delay import GAMMA_SD, GAMMA_SHAPE, LIMIT, MEAN, NARROW, SCALE, SD
from .folding import fold_in_normal
from .lattice import Lattice

_ONLY_CURVE = np.zeros((1, 1), np.intp)
_TOLERANCE = 1e-7  # For a gamma with a normal added.
_MOST_PAIRS = 2**18  # Of a mass and a time, read at once. More would fall out of the cache.


def read(
    decisions: Curves | Lattice, ids: Integers, delays: Floats, starts: Integers, times: Floats,
    cumulative: bool,
) -> Floats:  # fmt: skip
    """See `evaluation.evaluate`. Smooth curves have had their normal and gamma folded in."""
    arguments = ids, delays, starts, times, cumulative
    if isinstance(decisions, Curves):
        values = evaluation.evaluate(decisions, *arguments)
        if np.count_nonzero(delays[..., NARROW]):
            smoothing.redo_with_two_uniforms(decisions, *arguments, values)
        return values
    if not np.count_nonzero(delays[..., GAMMA_SD]):
        return lattice.evaluate(decisions, *arguments)
    is_skewed = (delays[..., GAMMA_SD] > 0) & (ids >= 0)
    values = lattice.evaluate(decisions, np.where(is_skewed, -1, ids), *arguments[1:])
    for s, g in np.argwhere(is_skewed).tolist():
        part = slice(starts[g], starts[g + 1])
        points = decisions.points(ids[s, g])
        values[s, part] = _under_gamma(*points, delays[s, g], times[part], cumulative)
    return values


def _under_gamma(
    steps: Floats, masses: Floats, delay: Floats, times: Floats, cumulative: bool
) -> Floats:
    """The gamma takes the place of the decision time, and each step is a delay to it."""
    sd, shape, own = max(delay[GAMMA_SD], gamma.LEAST_SD), delay[GAMMA_SHAPE], delay[None].copy()
    curve = gamma.as_curve(sd, shape)
    own[0, MEAN], own[0, LIMIT] = delay[MEAN] - sd * shape**0.5, np.inf
    if delay[SD]:
        curve, _ = fold_in_normal(curve, _ONLY_CURVE[0], 1, own, _TOLERANCE)
    # Latest first, so that each time's waits rise, which is the order that reads fastest.
    steps, masses = steps[masses > 0][::-1] * delay[SCALE], masses[masses > 0][::-1]
    values, size = np.zeros(len(times)), max(_MOST_PAIRS // max(len(steps), 1), 1)
    for first in range(0, len(times) if len(steps) else 0, size):
        waits = (times[first : first + size, None] - steps).ravel()
        each = read(curve, _ONLY_CURVE, own[None], np.array([0, len(waits)]), waits, cumulative)
        values[first : first + size] = each.reshape(-1, len(steps)) @ masses
    return values
