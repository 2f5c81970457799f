"""Going downhill in the slots' unit cube, from several starts side by side.

The method is Fletcher & Xu's (1987) hybrid, in a trust region. While steps gain much, the curvature
is taken to be the information, which comes free with the gradient and follows a ridge as it bends.
Near the optimum it is corrected by BFGS updates, since the information is not quite the curvature
of a model that misfits, or at a kink. On the built-in diffusion models this takes 11 to 19
gradients, where a quasi-Newton method alone (SLSQP) took 24 to 45.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...likelihood.objective import Objective
from .cube import newton_steps
from .slopes import LEAST_CURVATURE, Slope, nudges, slopes_at

# Tolerances are gains in log likelihood. An estimate that is short by FINE is 0.014 SE off.
FINE, ROUGH = 1e-4, 5e-3
_SIMULATED_TOLERANCE = 0.2  # Smaller gains only fit the random numbers.
# A simulated loss is only brought near its optimum here, as `stochastic` takes over.
_MOST_STEPS, _MOST_SIMULATED_STEPS = 400, 14
_ONE_ERROR = 0.5  # The rise in the loss at one standard error from an optimum.
_SETTLED = 5  # In tolerances: what a run from a fresh curvature may gain and still be the last.
_RIGID = 1e13  # A curvature so large that it leaves no room to move that way.
# The usual rules of a trust region (Nocedal & Wright, 2006, chapter 4): it grows after a step that
# gains this share of what was predicted, and a step that fails is cut to within these shares.
_GOOD_SHARE, _GROWTH, _CUTS = 0.25, 3.0, (0.1, 0.5)
# A few very unlikely trials inflate the information, which would then allow only tiny steps. So it
# is not taken up where it is this many times the curvature that a step met.
_INFLATED = 5.0
_FAR_OFF = 5.0  # A step that loses more than this says little about the curvature where it began.
# Far from an optimum, curvatures can differ by more than doubles resolve, and the smallest then
# rounds to below 0. Raising the diagonal by this share keeps it positive.
_ROUNDING = 1e-12
_POWELL = 0.2  # An update leaves at least this share of the curvature along its step.


class Optimum(NamedTuple):
    loss: float
    unit: Floats
    converged: bool
    information: Floats

    def is_just_below(self, losses: Floats, units: Floats) -> np.ndarray:
        """Whether each point is a little worse than this one, and within a standard error of it."""
        gaps = units - self.unit
        squares = ((gaps @ self.information + LEAST_CURVATURE * gaps) * gaps).sum(axis=1)
        is_worse = (self.loss < losses) & (losses < self.loss + _ONE_ERROR)
        return np.asarray(is_worse & (squares < _ONE_ERROR))


def descend(
    objective: Objective, unit: Floats, tolerance: float = FINE, held: Floats | None = None
) -> Optimum:
    """From one start. See `descend_from_each`."""
    return descend_from_each(objective, unit[None], tolerance, held=held)[0]


def descend_from_each(
    objective: Objective,
    units: Floats,
    tolerance: float = FINE,
    known: Sequence[Optimum] = (),
    held: Floats | None = None,
) -> list[Optimum]:
    """The optimum below each start. A step of all the descents is one batch of parameter sets.

    Args:
        objective: The loss.
        units: Where to start, as rows.
        tolerance: A descent has converged when a fresh curvature promises little more than this.
        known: Optima that other starts found. A descent that nears one of them returns that one.
        held: Each row gives weights of the parameters' values, whose sum is to stay as it is.
    """
    if not units.size:
        losses = objective(units).loss.tolist() if len(units) else []
        return [Optimum(loss, units[0], True, np.empty((0, 0))) for loss in losses]
    is_simulated = objective.design.is_simulated
    tolerance = max(tolerance, _SIMULATED_TOLERANCE * is_simulated)
    descents, ended = _Descents(objective, units, held), {}
    for left in reversed(range(_MOST_SIMULATED_STEPS if is_simulated else _MOST_STEPS)):
        has_converged = descents.plan(tolerance)
        is_over = has_converged | (left == 0)
        for row in np.flatnonzero(is_over).tolist():
            ended[descents.starts[row]] = descents.optimum(row, bool(has_converged[row]))
        for optimum in (*known, *ended.values()):
            is_same = optimum.is_just_below(descents.slope.loss, descents.units)
            ended |= dict.fromkeys(descents.starts[is_same], optimum)
            is_over |= is_same
        if is_over.all():
            break
        descents.drop(is_over)
        descents.step()
    return [ended[start] for start in range(len(units))]


class _Descents:
    """The descents that are still going. Each array has a row for each of them."""

    def __init__(self, objective: Objective, units: Floats, held: Floats | None) -> None:
        self._objective, self._held, self._nudges = objective, held, nudges(objective.design)
        self._least = LEAST_CURVATURE * np.eye(units.shape[1])
        self.starts, self.units = np.arange(len(units)), units.copy()
        self.slope = slopes_at(objective, units, self._nudges)
        self._curvatures = self.slope.information + self._least
        self._radii = np.full(len(units), np.inf)  # In standard errors, by those curvatures.
        self._fresh_losses = self.slope.loss.copy()  # Where the curvature was last renewed.
        self._steps, self._promises = np.zeros(units.shape), np.zeros(len(units))

    def optimum(self, row: int, converged: bool) -> Optimum:
        loss, _, information = (each[row].copy() for each in self.slope)
        return Optimum(float(loss), self.units[row].copy(), converged, information)

    def drop(self, is_over: np.ndarray) -> None:
        if is_over.any():
            self.slope = Slope._make(each[~is_over] for each in self.slope)
            for name in ("starts", "units", "_curvatures", "_radii", "_fresh_losses", "_steps",
                         "_promises"):  # fmt: skip
                setattr(self, name, getattr(self, name)[~is_over])

    def plan(self, tolerance: float) -> np.ndarray:
        """Choose the next steps, and say which descents have converged instead.

        Updates and a small trust region can stall a descent, so it then starts afresh.
        """
        self._choose_steps()
        has_gained = self._fresh_losses - self.slope.loss >= _SETTLED * tolerance
        if (is_stalled := (self._promises <= tolerance) & has_gained).any():
            self._curvatures[is_stalled] = self.slope.information[is_stalled] + self._least
            self._radii[is_stalled] = np.inf
            self._fresh_losses[is_stalled] = self.slope.loss[is_stalled]
            self._choose_steps()
        return np.asarray(~(self._promises > tolerance))

    def _choose_steps(self) -> None:
        gradients, curvatures = self.slope.gradient, self._curvatures
        if self._held is not None:
            normals = self._held * self._objective.design.slots.slopes(self.units)[:, None]
            curvatures = curvatures + _RIGID * normals.swapaxes(1, 2) @ normals
        steps = newton_steps(self.units, gradients, curvatures)
        lengths = self._lengths(steps)
        shares = np.minimum(lengths, self._radii) / np.maximum(lengths, 1e-300)
        self._steps = steps * shares[:, None]
        self._promises = -(gradients * self._steps).sum(axis=1) - (shares * lengths) ** 2 / 2

    def _lengths(self, steps: Floats) -> Floats:
        return np.asarray(np.sqrt(np.maximum(_squares(steps, self._curvatures), 0)))

    def step(self) -> None:
        """Try the steps, take those that gain, and learn about the curvature from all of them."""
        steps, lengths = self._steps, self._lengths(self._steps)
        units = np.minimum(np.maximum(self.units + steps, 0), 1)
        there = slopes_at(self._objective, units, self._nudges)
        gains, fall = self.slope.loss - there.loss, -(self.slope.gradient * steps).sum(axis=1)
        changes = there.gradient - self.slope.gradient
        is_inflated = _squares(steps, there.information) > _INFLATED * abs((steps * changes).sum(1))
        is_far = (gains > _ONE_ERROR) & ~is_inflated
        if (is_near := ~is_far & (gains > -_FAR_OFF)).any():
            near = (each[is_near] for each in (self._curvatures, steps, changes))
            self._curvatures[is_near] = _bfgs(*near)
        self._curvatures[is_far] = there.information[is_far] + self._least

        is_good = gains > _GOOD_SHARE * self._promises
        self._radii = np.where(is_good, np.maximum(self._radii, _GROWTH * lengths), lengths)
        if (is_failed := ~(gains > 0)).any():  # Back to the lowest point of a parabola.
            lowest = fall[is_failed] / (2 * (fall - gains)[is_failed])
            cuts = np.fmin(np.fmax(lowest, _CUTS[0]), _CUTS[1])
            self._radii[is_failed] = cuts * self._lengths(steps)[is_failed]
            units[is_failed] = self.units[is_failed]
            for new, old in zip(there, self.slope, strict=True):
                new[is_failed] = old[is_failed]
        self.units, self.slope = units, there


def _squares(steps: Floats, curvatures: Floats) -> Floats:
    return np.asarray((steps[:, None] @ curvatures @ steps[..., None])[:, 0, 0])


def _bfgs(curvatures: Floats, steps: Floats, changes: Floats) -> Floats:
    """The update for these changes of gradient, with Powell's (1978) damping to keep it convex."""
    curvatures = curvatures * (1 + _ROUNDING * np.eye(steps.shape[1]))
    expected = (curvatures @ steps[..., None])[..., 0]
    before, found = ((steps * each).sum(axis=1, keepdims=True) for each in (expected, changes))
    gap = np.maximum(before - found, (1 - _POWELL) * before)
    changes = expected + (changes - expected) * (1 - _POWELL) * before / gap
    after = (steps * changes).sum(axis=1, keepdims=True)
    lost, gained = expected / np.sqrt(before), changes / np.sqrt(after)
    return np.asarray(
        curvatures - lost[..., None] * lost[:, None] + gained[..., None] * gained[:, None]
    )
