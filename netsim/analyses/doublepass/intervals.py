"""Intervals from the profile likelihood, which stay right next to a bound."""

from collections.abc import Callable

import numpy as np
import scipy

from ...arrays import Floats
from ...inference.intervals.uncertainty import Z95
from ...inference.optimise.descent import nudges, slope_at, whitening
from ...likelihood.objectives import Objective

RISE = Z95**2 / 2
"""How far the loss may rise within a 95% interval."""

Surface = Callable[[Floats], tuple[float, Floats]]


class Profile:
    """The region around an optimum, in coordinates in which the loss looks round."""

    def __init__(self, objective: Objective, unit: Floats) -> None:
        self._objective, self._origin, self._steps = objective, unit, nudges(objective)
        self._slope = slope_at(objective, unit, self._steps)
        self._basis = whitening(self._slope.information)
        self._seen: dict[bytes, tuple[float, Floats]] = {}

    def limit(self, slot: int, side: int) -> float:
        """The lowest (`side` -1) or highest (1) value of a slot within the 95% region."""
        heading = side * Z95 * self._basis[slot] / np.linalg.norm(self._basis[slot])
        guess = self._furthest(heading, self._quadratic, np.zeros(len(heading)))
        unit = self._unit(self._furthest(heading, self._rise, guess))
        return float(self._objective.design.slots.to_values(unit)[slot])

    def _unit(self, position: Floats) -> Floats:
        return np.clip(self._origin + self._basis @ position, 0, 1)

    def _quadratic(self, position: Floats) -> tuple[float, Floats]:
        tilt = self._slope.gradient @ self._basis
        return float((tilt + position / 2) @ position), tilt + position

    def _rise(self, position: Floats) -> tuple[float, Floats]:
        if (key := position.tobytes()) not in self._seen:
            here = slope_at(self._objective, self._unit(position), self._steps, False)
            self._seen[key] = here.loss - self._slope.loss, here.gradient @ self._basis
        return self._seen[key]

    def _furthest(self, heading: Floats, rise: Surface, start: Floats) -> Floats:
        walls = np.vstack([self._basis, -self._basis])
        room = np.concatenate([self._origin, 1 - self._origin])
        inside = {
            "type": "ineq",
            "fun": lambda x: np.append(1e3 * (room + walls @ x), RISE - rise(x)[0]),
            "jac": lambda x: np.vstack([1e3 * walls, -rise(x)[1]]),
        }
        found = scipy.optimize.minimize(
            lambda x: (-heading @ x, -heading), start, jac=True, method="SLSQP",
            constraints=inside, options={"ftol": 0.03, "maxiter": 30},
        )  # fmt: skip
        return np.asarray(found.x)
