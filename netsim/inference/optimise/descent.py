"""Going downhill from one start, in the slots' unit cube."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats
from ...likelihood.objective import Objective
from .slopes import LEAST_CURVATURE, Slope, nudges, slope_at, whitening

# Tolerances are gains in log likelihood. An estimate that is short by FINE is 0.014 SE off.
FINE, ROUGH = 1e-4, 5e-3
_SIMULATED_TOLERANCE = 0.2  # Smaller gains only fit the random numbers.
# The most restarts, and the most gradients in each. A simulated loss is only brought near its
# optimum here, as `stochastic` takes over.
_EFFORT, _SIMULATED_EFFORT = (12, 40), (3, 6)
_ONE_ERROR = 0.5  # The rise in the loss at one standard error from an optimum.
_RIGID = 1e13  # A curvature so large that whitening leaves no room to move that way.


class Optimum(NamedTuple):
    loss: float
    unit: Floats
    converged: bool
    information: Floats

    def is_just_below(self, loss: float, unit: Floats) -> bool:
        """Whether a point is a little worse than this one, and within a standard error of it."""
        gap = unit - self.unit
        is_near = gap @ self.information @ gap + LEAST_CURVATURE * gap @ gap < _ONE_ERROR
        return bool(is_near and self.loss < loss < self.loss + _ONE_ERROR)


def descend(
    objective: Objective,
    unit: Floats,
    tolerance: float = FINE,
    known: Sequence[Optimum] = (),
    held: Floats | None = None,
) -> Optimum:
    """Minimise by SLSQP (Kraft, 1988), restarted in coordinates whitened by the information.

    A quasi-Newton method starts out as if the loss were equally curved in all directions. On a
    ridge it is far from that: for the spotlight at 768 trials the curvatures span a factor of
    about 10⁴. Whitening removes that, and each restart renews it as the ridge bends.

    Args:
        objective: The loss.
        unit: Where to start.
        tolerance: It has converged when a whole restart gains little more than this.
        known: Optima that other starts found. On nearing one of them, it returns that one.
        held: Each row gives weights of the parameters' values, whose sum is to stay as it is.
    """
    steps, is_simulated = nudges(objective.design), objective.design.is_simulated
    if not len(unit):
        return Optimum(float(objective(unit[None]).loss[0]), unit, True, np.empty((0, 0)))
    tolerance = max(tolerance, _SIMULATED_TOLERANCE * is_simulated)
    restarts, gradients = _SIMULATED_EFFORT if is_simulated else _EFFORT
    for _ in range(restarts):
        slope = slope_at(objective, unit, steps)
        if held is not None:
            normals = held * objective.design.slots.slopes(unit)
            slope.information[:] += _RIGID * normals.T @ normals
        loss, unit = _slsqp(objective, unit, steps, slope, tolerance, known, gradients)
        for optimum in known:
            if optimum.is_just_below(loss, unit):
                return optimum
        if slope.loss - loss < 5 * tolerance:
            return Optimum(loss, unit, True, slope.information)
    return Optimum(loss, unit, False, slope.information)


def _slsqp(
    objective: Objective, origin: Floats, steps: Floats, slope: Slope, tolerance: float,
    known: Sequence[Optimum], most_gradients: int,
) -> tuple[float, Floats]:  # fmt: skip
    """The best point of one run. Once whitened, the cube's faces are linear constraints."""
    basis, best = whitening(slope.information), (float(slope.loss), origin)
    walls, room = np.vstack([basis, -basis]), np.concatenate([origin, 1 - origin])
    allowance = iter(range(most_gradients))

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        nonlocal best
        next(allowance)
        unit = np.minimum(np.maximum(origin + basis @ position, 0), 1)
        here = slope_at(objective, unit, steps, False) if position.any() else slope
        if here.loss < best[0]:
            best = float(here.loss), unit
            if any(optimum.is_just_below(*best) for optimum in known):
                raise StopIteration
        return float(here.loss - slope.loss), here.gradient @ basis

    with suppress(StopIteration):
        scipy.optimize.minimize(
            loss_and_gradient, np.zeros(len(origin)), jac=True, method="SLSQP",
            constraints={"type": "ineq", "fun": lambda x: room + walls @ x, "jac": lambda x: walls},
            options={"ftol": tolerance},
        )  # fmt: skip
    return best
