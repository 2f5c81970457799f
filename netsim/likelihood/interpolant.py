"""Reading each trial's density from the solutions at a `TrialDesign`'s nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Grid, blend, spans
from .node_solver import NOT_FINITE, NodeSolver
from .queries import Queries
from .recalling import Recalling

if TYPE_CHECKING:
    from .trial_design import TrialDesign

# These bound the memory in use, whatever the number of trials.
_VALUES_AT_ONCE, _ROWS_AT_ONCE = 2**18, 1024


class Interpolant:
    """A design's solutions for some sets of parameters.

    Args:
        design: The model and its trials.
        slots: A row of the slots' values for each set.
        nodes: The most on each axis. With 0 each trial is solved for itself, whenever it is read.
        fineness: The solvers' resolution.

    Attributes:
        values: The axes and the shift on each trial, as [formula, set, trial].
        grid: None if each trial is solved for itself.
        is_shifted: Whether any trial's shift is not the one that its cell was solved with.
    """

    def __init__(
        self, design: TrialDesign, slots: Floats, nodes: int, fineness: int | None
    ) -> None:
        self.design, self.solver = design, NodeSolver(design, design.rows(slots), fineness)
        self.grid: Grid | None = None
        if not design.reads_course:
            self.values = design.recall(self.solver.rows).run()
        elif nodes:
            self.values, self.grid = Recalling(self.solver).on_grid(nodes)
        else:
            self.values = Recalling(self.solver).one_by_one()
        cells, cell_count = design.history.cells, len(design.conditions)
        lows, highs, _, _ = spans(self.values, cells, cell_count)
        self.solver.fail(np.arange(cell_count), np.isnan(lows).any(axis=2), NOT_FINITE)
        if not nodes:
            self.solver.solve_cells(self._extremes())
        elif self.grid is None:  # With each cell's least shift, an RT below 0 is seen.
            self.grid = Grid.over(self.values[:-1], cells, cell_count, nodes)
            self.solver.solve_grid(self.grid, lows[..., -1])
        shifts = self.solver.shifts
        self.is_shifted = bool((lows[..., -1] != shifts).any() or (highs[..., -1] != shifts).any())

    @property
    def is_exact(self) -> bool:
        return self.grid is None or bool(self.grid.is_listed.all())

    def _extremes(self) -> Floats:
        """The trials on which a formula is least or greatest show whether a set is possible."""
        cells, sets, points = self.design.history.cells, self.values.shape[1], []
        for cell in range(len(self.design.conditions)):
            own = self.values[:, :, cells == cell]
            ends = np.concatenate([own.argmin(axis=2), own.argmax(axis=2)]).T  # [set, point]
            points.append(own[:, np.arange(sets)[:, None], ends].transpose(1, 2, 0))
        return np.array(points)

    def one_by_one(
        self, trials: Integers, outcomes: Integers, times: Floats, cumulative: bool
    ) -> Floats:
        """Densities or CDFs as [set, query], from a solution for each trial."""
        cells, sets = self.design.history.cells, self.values.shape[1]
        found = np.empty((sets, len(trials)))
        order = np.lexsort((outcomes, trials))
        for members in self.design.batches:
            own = order[np.isin(cells[trials[order]], members)]
            distinct, firsts, places = np.unique(
                trials[own], return_index=True, return_inverse=True
            )
            ends, size = np.append(firsts, len(own)), max(_ROWS_AT_ONCE // sets, 1)
            for first in range(0, len(distinct), size):
                some = distinct[first : first + size]
                part = slice(ends[first], ends[first + len(some)])
                solution = self.solver.solve(cells[some], self.values[:, :, some].T[:, :, None])
                rows = (places[part] - first) * sets + np.arange(sets)[:, None]
                queries, starts = own[part], np.arange(len(own[part]) + 1)
                found[:, queries] = solution.evaluate(
                    rows, outcomes[queries], starts, times[queries], cumulative
                )
        return found


class TrialQueries(Queries):
    """Queries whose `cells` number single trials."""

    def __init__(
        self, design: TrialDesign, trials: Integers, outcomes: Integers, times: Floats
    ) -> None:
        self._trials, self._cells, self._outcomes = trials, design.history.cells[trials], outcomes
        super().__init__(design, self._cells, outcomes, times)

    def evaluate(self, solutions: Any, sets: int, cumulative: bool) -> Floats:
        solved: Interpolant = solutions
        if not len(self.times):
            return np.empty((sets, 0))
        if (grid := solved.grid) is None:
            found = solved.one_by_one(self._trials, self._outcomes, self.times, cumulative)
        else:
            found, size = np.empty((sets, len(self.times))), grid.size
            at_once = (
                1 if solved.is_shifted else max(_VALUES_AT_ONCE // (size * len(self.times)), 1)
            )
            for first in range(0, sets, at_once):
                last, shifts = min(first + at_once, sets), None
                if solved.is_shifted:
                    shifts = solved.values[-1, first, self._trials]
                    shifts = np.nan_to_num(shifts - solved.solver.shifts[self._cells, first])
                rows = np.arange(first * size, last * size)
                at_nodes = self.read(solved.solver.solutions, sets * size, rows, cumulative, shifts)
                at_nodes = at_nodes.reshape(last - first, size, -1)
                found[first:last] = blend(
                    grid, solved.values[:-1], first, at_nodes, self._cells, self._trials
                )
        failed = solved.solver.failed
        return np.where(failed[self._cells].T, 0, found) if failed.any() else found
