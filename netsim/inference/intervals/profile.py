"""Intervals from the profile likelihood.

The 95% region is every set of parameters whose loss is within 1.92 of the best (Wilks, 1938), and
an interval is the span of a quantity over that region. Unlike one from the curvature, it stays
right on a bent ridge, next to a bound, and where there are several peaks.

Each limit is a climber that pushes its quantity as far as the region allows, by Newton steps on a
quadratic model of the loss (Venzon & Moolgavkar, 1988). All the climbers step together, so that a
round is two batches of parameter sets, and every point that any of them finds counts for all.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import Floats, Integers
from ...likelihood.objective import Objective
from ..optimise.cube import pinned_to_faces, solve_free
from ..optimise.slopes import Slope, losses_at, nudges, slopes_at
from .blocks import rises_by_block

Z95 = 1.959964
RISE = Z95**2 / 2
"""How far the loss may rise within a 95% interval."""

_MOST_ROUNDS = 14
_FRACTIONS = np.array([1, 0.5, 0.2])  # Of a step, tried in turn until the loss is low enough.
# A climber may stray above the region by this much, less each round. On a bent ridge, a step that
# stayed inside would be tiny.
_LEEWAY, _LEEWAY_KEPT = 4.0, 0.75
_DAMPING = 2.0  # Levenberg's, in the unit cube: a step along a flat direction may cross its range.
_MOST_FAILURES = 5  # Each makes the damping eight times stronger. Large samples need that many.
_MOST_STRETCH = 3.0  # Of a line at a time, where the loss has hardly risen.
_NEAR = 0.8, 1.25  # Points whose rise is within these shares of RISE are scaled onto the edge.
# A step that moves a limit by under this share of its distance is the last. Newton's method
# converges so fast that what is left is about a tenth of that.
_LAST_STEP = 0.06


class Region:
    """The points that are known to lie in the 95% region, and climbers that find more.

    Args:
        objective: The loss.
        best: Its optimum, in the unit cube.
        quantities: From slot values to the quantities' values, a row for each set. The slots
            themselves come first.
        rise: How far the loss may rise within the region.

    Attributes:
        centre: The slope at the optimum.
    """

    def __init__(
        self, objective: Objective, best: Floats, quantities: Callable[[Floats], Floats],
        rise: float = RISE,
    ) -> None:  # fmt: skip
        self.objective, self.best, self._of_values = objective, best, quantities
        self.rise, self._steps = rise, nudges(objective.design)
        self.centre = slopes_at(objective, best[None], self._steps)
        self.units, self.rises = best[None], np.zeros(1)
        self._at_best = self.quantities(self.units)[0]

    def quantities(self, units: Floats) -> Floats:
        return self._of_values(self.objective.design.slots.to_values(units))

    def visit(self, units: Floats) -> Floats:
        """The rise in the loss at each point, which the region remembers."""
        return self._remember(units, losses_at(self.objective, units) - self.centre.loss[0])

    def _remember(self, units: Floats, rises: Floats) -> Floats:
        is_near = rises < _NEAR[1] * self.rise
        self.units = np.vstack([self.units, units[is_near]])
        self.rises = np.append(self.rises, rises[is_near])
        return np.asarray(rises)

    def limits(self) -> tuple[Floats, Floats]:
        """The lowest and the highest of each quantity so far."""
        scales = np.sqrt(
            self.rise / np.where(self.rises > _NEAR[0] * self.rise, self.rises, self.rise)
        )
        values = self.quantities(
            np.clip(self.best + (self.units - self.best) * scales[:, None], 0, 1)
        )
        return np.nanmin(values, axis=0), np.nanmax(values, axis=0)

    def furthest(self, which: Integers, sides: Floats) -> Floats:
        """For each quantity and side, the point inside the region that reaches furthest."""
        inside = self.units[self.rises <= self.rise]
        return np.asarray(inside[np.nanargmax(self.quantities(inside)[:, which] * sides, axis=0)])

    def climb(
        self, quantities: Sequence[int], *, from_furthest: bool = False, rounds: int = _MOST_ROUNDS
    ) -> None:
        """Push out both limits of each quantity, from the optimum or from where they are."""
        if not len(quantities):
            return
        which, sides = np.repeat(quantities, 2), np.tile([-1.0, 1.0], len(quantities))
        if from_furthest:
            units = self.furthest(which, sides)
            slope = slopes_at(self.objective, units, self._steps)
        else:
            units = np.tile(self.best, (len(which), 1))
            slope = Slope._make(each.repeat(len(which), axis=0) for each in self.centre)
        failures = np.zeros(len(which))
        for turn in range(rounds):
            rises = slope.loss - self.centre.loss[0]
            damping = (_DAMPING * 8**failures)[:, None, None] * np.eye(units.shape[1])
            steps = _newton_steps(
                units, which, sides, self._headings(units, which, sides), slope.gradient,
                slope.information + damping, self.rise - rises,
            )  # fmt: skip
            highest = np.maximum(self.rise + _LEEWAY * _LEEWAY_KEPT**turn, 0.9 * rises)
            moved, new_rises, shares = self._line_search(units, steps, highest)
            before, after = (self._distances(each, which, sides) for each in (units, moved))
            has_arrived = (shares == 1) & (abs(after - before) <= _LAST_STEP * abs(after))
            is_at_wall = (after == before) & (new_rises < self.rise)
            has_arrived &= is_at_wall | (abs(new_rises / self.rise - 1) < 1 - _NEAR[0])
            is_lost = (shares == 0) & (rises > self.rise)
            if is_lost.any():  # It is outside with no way down, so it goes halfway back.
                moved[is_lost] = (moved + self.furthest(which, sides))[is_lost] / 2
            failures += (shares == 0) & ~is_lost
            going = ~has_arrived & (failures < _MOST_FAILURES)
            if not going.any() or turn == rounds - 1:
                break
            units, which, sides, failures = (x[going] for x in (moved, which, sides, failures))
            slope = slopes_at(self.objective, units, self._steps)

    def follow_lines(self, quantities: Sequence[int]) -> None:
        """Seek both limits of each quantity along the line on which its first step would lie.

        This needs no gradients. A line that misses the profile's path errs only in second order.
        """
        which, sides = np.repeat(quantities, 2), np.tile([-1.0, 1.0], len(quantities))
        units = np.tile(self.best, (len(which), 1))
        curvature = self.centre.information[0] + _DAMPING * np.eye(len(self.best))
        is_free = (self.best > 0) & (self.best < 1)  # What is at a bound stays there.
        covariance = np.zeros(curvature.shape)
        covariance[np.ix_(is_free, is_free)] = np.linalg.inv(curvature[np.ix_(is_free, is_free)])
        covariance[~is_free, ~is_free] = 1 / curvature[~is_free, ~is_free]
        headings = self._headings(units, which, sides)
        steps = headings @ covariance
        variances = np.maximum((steps * headings).sum(axis=1, keepdims=True), 1e-300)
        steps *= np.sqrt(2 * self.rise / variances)
        for _ in range(_MOST_FAILURES):
            if not len(steps):
                break
            tried = np.clip(self.best + steps, 0, 1)
            rises = rises_by_block(self.objective, self.best, self.centre, tried)
            shares = self._remember(tried, rises) / self.rise
            is_off = (shares <= _NEAR[0]) | (shares >= _NEAR[1])
            steps = (steps / np.sqrt(np.clip(shares, 1 / _MOST_STRETCH**2, None))[:, None])[is_off]

    def _distances(self, units: Floats, which: Integers, sides: Floats) -> Floats:
        """How far each climber has taken its quantity."""
        own = self.quantities(units)[np.arange(len(units)), which]
        return np.asarray(sides * (own - self._at_best[which]))

    def _headings(self, units: Floats, which: Integers, sides: Floats) -> Floats:
        """The gradient of each climber's quantity, on the side that it pushes."""
        count = units.shape[1]
        headings = (which[:, None] == np.arange(count)).astype(float)
        for row in np.flatnonzero(which >= count):
            steps = np.where(units[row] > 0.5, -1e-6, 1e-6)
            values = self.quantities(np.vstack([units[row], units[row] + np.diag(steps)]))
            headings[row] = np.nan_to_num((values[1:, which[row]] - values[0, which[row]]) / steps)
        return np.asarray(headings * sides[:, None])

    def _line_search(
        self, units: Floats, steps: Floats, highest: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Where each climber gets to, its rise there, and the share of its step that it took."""
        moved, rises, shares = units.copy(), np.full(len(units), np.inf), np.zeros(len(units))
        for fraction in _FRACTIONS:
            if not len(left := np.flatnonzero(shares == 0)):
                break
            tried = np.clip(units[left] + fraction * steps[left], 0, 1)
            is_low = (tried_rises := self.visit(tried)) < highest[left]
            taken = left[is_low]
            moved[taken], rises[taken], shares[taken] = tried[is_low], tried_rises[is_low], fraction
        return moved, rises, shares


def _newton_steps(
    units: Floats, which: Integers, sides: Floats, headings: Floats, gradients: Floats,
    curvatures: Floats, allowed: Floats,
) -> Floats:  # fmt: skip
    """For each row, the step d that maximises heading·d, while gradient·d + d·H·d / 2 <= allowed.

    By Lagrange, d = H⁻¹(λ heading - gradient).
    """
    count, rows = units.shape[1], np.arange(len(units))
    is_slot, own = which < count, np.minimum(which, count - 1)

    def step(is_free: np.ndarray, pinned: Floats) -> Floats:
        pushed = (curvatures @ pinned[..., None])[..., 0]
        left = allowed - ((gradients + pushed / 2) * pinned).sum(axis=1)
        tilts = np.stack([gradients + pushed, headings], axis=2)
        solved = solve_free(curvatures, tilts, is_free)
        (down, along), (fall, cost) = solved.transpose(2, 0, 1), (solved * tilts).sum(axis=1).T
        lagrange = np.sqrt(np.maximum(2 * left + fall, 0) / np.maximum(cost, 1e-300))
        # A climber's own slot stops at the face.
        to_face = (sides > 0) - units[rows, own] + down[rows, own]
        stop = to_face / np.where(is_slot, along[rows, own], 1)
        lagrange = np.where(is_slot, np.minimum(lagrange, stop), lagrange)
        return np.asarray(pinned - down + lagrange[:, None] * along)

    is_other = which[:, None] != np.arange(count)
    return pinned_to_faces(units, step, np.ones(units.shape, bool), is_other)
