"""Gradients and curvatures by finite differences, in the slots' unit cube.

All the nudged points of a gradient are one batch of parameter sets, which the engine solves side
by side.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...likelihood.design import Design
from ...likelihood.objective import Objective

# Steps, as shares of a range. The first stands well above the solvers' rounding. The second sees
# past the small kinks of a switch or a lattice, and the third past the noise of a simulation.
_NUDGE, _WIDE_NUDGE, _SIMULATED_NUDGE = 1e-5, 2e-3, 0.012
_SMALL_RISE = 0.01  # Of the loss over one step. More means a kink, or a very unlikely trial.
_MOST_TERMS_AT_ONCE = 200_000  # Sets × trials. Larger batches fall out of the processor's cache.

LEAST_CURVATURE = 16.0
"""Added in every direction. A step of one standard error is then at most a quarter of a range."""


class Slope(NamedTuple):
    """For one point, or with a first axis for several.

    The `information` is the outer product of the terms' gradients. At an optimum it estimates the
    Hessian (Berndt, Hall, Hall & Hausman, 1974), and it costs no more than the gradient does.
    """

    loss: Floats
    gradient: Floats
    information: Floats


def nudges(design: Design, is_wide: bool = False) -> Floats:
    """The step for each slot. In a simulation, only the non-decision time acts smoothly."""
    smooth = _WIDE_NUDGE if is_wide else _NUDGE
    if not design.is_simulated:
        return np.full(len(design.slots), smooth)
    return np.where(design.is_deciding(), _SIMULATED_NUDGE, smooth)


def losses_at(objective: Objective, units: Floats) -> Floats:
    """The loss at each of any number of points."""
    values, size = objective.design.slots.to_values(units), _batch_size(objective)
    return np.concatenate(
        [objective(values[k : k + size]).loss for k in range(0, len(units), size)]
    )


def slopes_at(objective: Objective, units: Floats, steps: Floats) -> Slope:
    """At each row of `units`. Differences are forward, or central if the loss is simulated."""
    (points, count), is_central = units.shape, objective.design.is_simulated
    sets = 1 + count * (1 + is_central)
    if points > (most := max(_batch_size(objective) // sets, 1)):
        parts = [units[k : k + most] for k in range(0, points, most)]
        slopes = [slopes_at(objective, part, steps) for part in parts]
        return Slope._make(map(np.concatenate, zip(*slopes, strict=True)))
    own, nudged = np.arange(count), units[:, None].repeat(sets, axis=1)
    if is_central:
        ahead, behind = np.minimum(units + steps, 1), np.maximum(units - steps, 0)
        nudged[:, 1 + count + own, own] = behind
    else:
        ahead, behind = units + np.where(units + steps > 1, -steps, steps), units
    nudged[:, 1 + own, own] = ahead
    loss, terms, _ = objective(objective.design.slots.to_values(nudged.reshape(-1, count)))
    loss, terms = loss.reshape(points, sets), terms.reshape(points, sets, -1)
    first, second = slice(1, 1 + count), slice(1 + count, None) if is_central else slice(0, 1)
    scores = (terms[:, first] - terms[:, second]) / (ahead - behind)[..., None]
    information = (scores * objective.weights) @ scores.swapaxes(1, 2)
    gradient = (loss[:, first] - loss[:, second]) / (ahead - behind)
    if not is_central:
        # A forward difference is the slope half a step ahead, which on a narrow ridge points off
        # the optimum. The information takes it back, where that is a small correction.
        excess = information[:, own, own] * (ahead - behind) / 2
        gradient -= np.where(excess * (ahead - behind) < _SMALL_RISE, excess, 0)
    return Slope(loss[:, 0], gradient, information)


def information_at(objective: Objective, unit: Floats) -> Floats:
    """From wide differences, which see past small kinks."""
    steps = nudges(objective.design, is_wide=True)
    return np.asarray(slopes_at(objective, unit[None], steps).information[0])


def whitening(information: Floats) -> Floats:
    """The principal axes as columns, flattest first, each one standard error long."""
    curvatures, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.sqrt(np.maximum(curvatures, 0) + LEAST_CURVATURE))


def _batch_size(objective: Objective) -> int:
    return max(_MOST_TERMS_AT_ONCE // len(objective.weights), 8)
