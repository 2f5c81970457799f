"""Going downhill from one start.

Everything here is in the slots' unit cube. A gradient is one batch of parameter sets, which the
engine solves side by side.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats
from ...engine import deciding_inputs
from ...likelihood.objectives import Objective

_NUDGE, _SIMULATED_NUDGE = 1e-5, 0.012
_LEAST_CURVATURE = 16.0  # Keeps a first step to a fraction of the range in flat directions.
_FINE = 1e-4


class Optimum(NamedTuple):
    loss: float
    unit: Floats
    converged: bool
    information: Floats

    def is_just_below(self, loss: float, unit: Floats) -> bool:
        """Whether a point is a little worse than this one, and within a standard error of it."""
        gap = unit - self.unit
        is_near = gap @ self.information @ gap + _LEAST_CURVATURE * gap @ gap < 0.5
        return bool(is_near and self.loss < loss < self.loss + 0.5)


class Slope(NamedTuple):
    loss: float
    gradient: Floats
    information: Floats  # The outer product of the terms' gradients: a cheap curvature.


def nudges(objective: Objective) -> Floats:
    """Steps for finite differences. A simulated loss is smooth only on a coarse scale."""
    design = objective.design
    structure = design.model.structure
    rough = [structure.inputs[k] for k in deciding_inputs(structure) if design.is_simulated]
    return np.array([_SIMULATED_NUDGE if s.param in rough else _NUDGE for s in design.slots.slots])


def slope_at(
    objective: Objective, unit: Floats, steps: Floats, with_information: bool = True
) -> Slope:
    count, is_central = len(unit), objective.design.is_simulated
    ahead = (
        np.minimum(unit + steps, 1)
        if is_central
        else unit + np.where(unit + steps > 1, -steps, steps)
    )
    behind = np.maximum(unit - steps, 0) if is_central else unit
    points = np.tile(unit, (1 + count * (1 + is_central), 1))
    np.fill_diagonal(points[1:], ahead)
    np.fill_diagonal(points[1 + count :], behind)
    loss, terms, _ = objective(objective.design.slots.to_values(points))
    first, second = slice(1, 1 + count), slice(1 + count, None) if is_central else slice(0, 1)
    gradient = (loss[first] - loss[second]) / (ahead - behind)
    information = np.empty((0, 0))
    if with_information:
        scores = (terms[first] - terms[second]) / (ahead - behind)[:, None]
        information = (scores * objective.weights) @ scores.T
    return Slope(float(loss[0]), gradient, information)


def information_at(objective: Objective, unit: Floats) -> Floats:
    """From wide differences, which see past small kinks."""
    return slope_at(objective, unit, np.maximum(nudges(objective), 2e-3)).information


def whitening(information: Floats) -> Floats:
    """Columns that each raise the loss by about a half."""
    curvatures, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.sqrt(np.maximum(curvatures, 0) + _LEAST_CURVATURE))


def descend(
    objective: Objective,
    unit: Floats,
    tolerance: float = _FINE,
    known: Sequence[Optimum] = (),
    held: Floats | None = None,
) -> Optimum:
    """Rounds of a quasi-Newton method, each in coordinates in which the loss looks round.

    It stops early on reaching the foot of an optimum that is `known`, and returns that one.
    It keeps the sums that the rows of `held` make of the parameters' values as they are.
    """
    steps = nudges(objective)
    if not len(unit):
        return Optimum(float(objective(unit[None]).loss[0]), unit, True, np.empty((0, 0)))
    tolerance = max(tolerance, 0.05 * objective.design.is_simulated)
    for _ in range(4 if objective.design.is_simulated else 12):
        slope = slope_at(objective, unit, steps)
        if held is not None:
            values = objective.design.slots.to_values(np.array([unit + 1e-6, unit - 1e-6]))
            normals = held * (values[0] - values[1]) / 2e-6
            slope.information[:] += 1e13 * normals.T @ normals
        loss, unit = _round(objective, unit, steps, slope, tolerance, known)
        for optimum in known:
            if optimum.is_just_below(loss, unit):
                return optimum
        if slope.loss - loss < 5 * tolerance:
            return Optimum(loss, unit, True, slope.information)
    return Optimum(loss, unit, False, slope.information)


def _round(
    objective: Objective, origin: Floats, steps: Floats, slope: Slope, tolerance: float,
    known: Sequence[Optimum],
) -> tuple[float, Floats]:  # fmt: skip
    basis, best = whitening(slope.information), (slope.loss, origin)
    walls, room = np.vstack([basis, -basis]), np.concatenate([origin, 1 - origin])
    patience = iter(range(12 if objective.design.is_simulated else 40))

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        nonlocal best
        next(patience)
        unit = np.minimum(np.maximum(origin + basis @ position, 0), 1)
        here = slope_at(objective, unit, steps, False) if position.any() else slope
        if here.loss < best[0]:
            best = here.loss, unit
            if any(optimum.is_just_below(*best) for optimum in known):
                raise StopIteration
        return here.loss - slope.loss, here.gradient @ basis

    with suppress(StopIteration):
        scipy.optimize.minimize(
            loss_and_gradient, np.zeros(len(origin)), jac=True, method="SLSQP",
            constraints={"type": "ineq", "fun": lambda x: room + walls @ x, "jac": lambda x: walls},
            options={"ftol": tolerance},
        )  # fmt: skip
    return best
