"""Solving a `TrialDesign` at given values of its axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Grid, Solution
from ..errors import ModelError

if TYPE_CHECKING:
    from .trial_design import TrialDesign

NOT_FINITE = "A memory, or a formula that reads one, stops being a finite number."
FAILURE = 1e6  # The penalty of a set under which some trial cannot be run at all


class NodeSolver:
    """A search may try values that take a memory where the model cannot run.

    Such a cell and set is noted as failed, and the model's own values stand in for it.

    Attributes:
        rows: The whole model's inputs, as [cell, set, input].
        failed: As [cell, set]. Those trials have no density.
        solutions: One for each batch of cells, from the latest `solve_cells`.
        shifts: The shift of the RT that they have, as [cell, set].
    """

    def __init__(self, design: TrialDesign, rows: Floats, fineness: int | None) -> None:
        self.design, self.rows, self._fineness = design, rows, fineness
        self.failed, self._cause = np.zeros(rows.shape[:2], bool), ""
        self.solutions: list[Solution] = []
        self.shifts, self._penalty = np.zeros(rows.shape[:2]), np.zeros(rows.shape[1])

    @property
    def penalty(self) -> Floats:
        return np.asarray(self._penalty + FAILURE * self.failed.any(axis=0))

    def refuse_failure(self) -> None:
        if self._cause:
            raise ModelError(f"{self.design.model.name} cannot run these trials. {self._cause}")

    def fail(self, cells: Integers, which: np.ndarray | np.bool_, cause: str) -> None:
        """`which` is [cell, set], for those cells."""
        if which.any():
            np.logical_or.at(self.failed, cells, which)
            self._cause = self._cause or cause

    def solve_grid(self, grid: Grid, shifts: Floats) -> list[Solution]:
        self.shifts, points = shifts, grid.points()
        each = np.broadcast_to(shifts[..., None, None], (*points.shape[:3], 1))
        return self.solve_cells(np.concatenate([points, each], axis=3))

    def solve_cells(self, points: Floats) -> list[Solution]:
        """Every cell, at points as [cell, set, point, formula]."""
        self.solutions, self._penalty = [], np.zeros(points.shape[1])
        for members in self.design.batches:
            self.solutions.append(solution := self.solve(members, points[members]))
            excess = solution.excess.reshape(len(members), points.shape[1], -1)
            self._penalty += self.design.penalty(excess.max(axis=(0, 2)))
        return self.solutions

    def solve(self, cells: Integers, points: Floats, with_delay: bool = True) -> Solution:
        """Some cells of one batch, which may come more than once."""
        design, rows = self.design, self.design.axes.rows(self.rows[cells], points)

        def attempt(some: slice, sets: slice) -> Solution:
            own, failed = rows[some, sets], self.failed[cells[some], sets]
            if failed.any():
                own = np.where(failed[..., None, None], design.safe_rows(cells[some]), own)
            return design.solve_nodes(cells[some], own, self._fineness, with_delay)

        self.fail(cells, ~np.isfinite(rows).all(axis=(2, 3)), NOT_FINITE)
        try:
            return attempt(slice(None), slice(None))
        except ModelError:
            for k, s in np.ndindex(rows.shape[:2]):
                try:
                    attempt(slice(k, k + 1), slice(s, s + 1))
                except ModelError as error:
                    self.fail(cells[k : k + 1], np.arange(rows.shape[1])[None] == s, str(error))
        try:
            return attempt(slice(None), slice(None))
        except ModelError:  # The model's own values are no better.
            self.refuse_failure()
            raise
