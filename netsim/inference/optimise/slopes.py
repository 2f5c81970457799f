"""Gradients and curvatures by finite differences, in the slots' unit cube.

All the nudged points of a gradient are one batch of parameter sets, which the engine solves side
by side.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats
from ...likelihood.design import Design
from ...likelihood.objective import Objective
from ...likelihood.sparsity import Sparsity, sparsity_of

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
    sparsity = sparsity_of(objective)
    sets = 1 + (len(sparsity.packing.slot_at) if sparsity else count * (1 + is_central))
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
    nudged[:, 1 + (sparsity.packing.set_of if sparsity else own), own] = ahead
    values, spans = objective.design.slots.to_values(nudged), ahead - behind
    if sparsity:
        loss, gradient, information = _packed_slopes(sparsity, objective.weights, values, spans)
    else:
        loss, gradient, information = _plain_slopes(objective, values, spans)
    if not is_central:
        # A forward difference is the slope half a step ahead, which on a narrow ridge points off
        # the optimum. The information takes it back, where that is a small correction.
        excess = information[:, own, own] * spans / 2
        gradient -= np.where(excess * spans < _SMALL_RISE, excess, 0)
    return Slope(loss, gradient, information)


def _plain_slopes(objective: Objective, values: Floats, spans: Floats) -> Slope:
    """`values` are by [point, set]: the point, a set ahead in each slot, and any sets behind."""
    points, sets, count = values.shape
    loss, terms, _ = objective(values.reshape(-1, count))
    loss, terms = loss.reshape(points, sets), terms.reshape(points, sets, -1)
    ahead, behind = slice(1, 1 + count), slice(1 + count, None) if sets > 1 + count else slice(0, 1)
    scores = (terms[:, ahead] - terms[:, behind]) / spans[..., None]
    information = (scores * objective.weights) @ scores.swapaxes(1, 2)
    return Slope(loss[:, 0], (loss[:, ahead] - loss[:, behind]) / spans, information)


def _packed_slopes(sparsity: Sparsity, weights: Floats, values: Floats, spans: Floats) -> Slope:
    """A change in a term is put down to the slot that its set moves in its cell."""
    (loss, terms, excess), slot_at = sparsity.scores(values), sparsity.packing.slot_at
    (points, count), (sets, _) = spans.shape, slot_at.shape
    slots, starts = slot_at.T[sparsity.cells].ravel(), sets * np.arange(len(weights) + 1)
    gradient, information = np.empty((points, count)), np.empty((points, count, count))
    for k in range(points):
        changes = terms[k, 1:] - terms[k, 0]
        scores = changes.T.ravel() / spans[k, slots] * np.sqrt(weights).repeat(sets)
        jacobian = scipy.sparse.csr_array((scores, slots, starts), (len(weights), count))
        information[k], gradient[k] = (
            (jacobian.T @ jacobian).toarray(),
            -np.sqrt(weights) @ jacobian,
        )
        # The rest is a penalty, which only the most impossible cell brings.
        worst = slot_at[np.arange(sets), excess[k, 1:].argmax(axis=1)]
        gradient[k, worst] += (loss[k, 1:] - loss[k, 0] + changes @ weights) / spans[k, worst]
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
