"""Reading each trial's density from the solutions at a `TrialDesign`'s nodes."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Counts, Grid, blend, spans
from .filters import Filters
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
        families: Runs of sets with the same number share their nodes. By default none do.

    Attributes:
        values: The axes and the shift on each trial, as [formula, set, trial].
        grid: None if each trial is solved for itself.
        is_shifted: Whether any trial's shift is not the one that its cell was solved with.
    """

    def __init__(
        self,
        design: TrialDesign,
        slots: Floats,
        nodes: Counts,
        fineness: int | None,
        families: Integers | None = None,
    ) -> None:
        self.design, self.solver = design, NodeSolver(design, design.rows(slots), fineness)
        self.grid: Grid | None = None
        families = np.arange(len(slots)) if families is None else families
        if not design.reads_course:
            self.values = design.recall(self.solver.rows).run()
        elif nodes:
            self.values, self.grid = Recalling(self.solver).on_grid(nodes, families)
        else:
            self.values = Recalling(self.solver).one_by_one()
        cells, cell_count = design.history.cells, len(design.conditions)
        lows, highs, _, _ = spans(self.values, cells, cell_count)
        self.solver.fail(np.arange(cell_count), np.isnan(lows).any(axis=2), NOT_FINITE)
        if not nodes:
            self.solver.solve_cells(self._extremes())
        elif self.grid is None:  # With each cell's least shift, an RT below 0 is seen.
            self.grid = Grid.over(self.values[:-1], cells, cell_count, nodes, families)
            self.solver.solve_grid(self.grid, lows[..., -1])
        shifts = self.solver.shifts
        self.is_shifted = bool((lows[..., -1] != shifts).any() or (highs[..., -1] != shifts).any())

    @property
    def penalty(self) -> Floats:
        return self.solver.penalty

    def refuse_failure(self) -> None:
        self.solver.refuse_failure()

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
        self._design, self._trials, self._outcomes, self.times = design, trials, outcomes, times
        self._cells = cells = design.history.cells[trials]
        # Many trials ask about one time, such as a deadline, which is read once at each node.
        order = np.lexsort((times, outcomes, cells))
        is_new = np.ones(len(order), bool)
        is_new[1:] = np.any([x[order[1:]] != x[order[:-1]] for x in (times, outcomes, cells)], 0)
        self._columns, distinct = np.empty_like(order), order[is_new]
        self._columns[order] = np.cumsum(is_new) - 1
        self._distinct = Queries(design, cells[distinct], outcomes[distinct], times[distinct])

    @cached_property
    def _each(self) -> Queries:
        return Queries(self._design, self._cells, self._outcomes, self.times)

    def evaluate(self, solutions: Any, sets: int, cumulative: bool) -> Floats:
        solved: Interpolant | Filters = solutions
        if not len(self.times):
            return np.empty((sets, 0))
        if isinstance(solved, Filters):
            return solved.read(self._trials, self._outcomes, self.times, cumulative)
        if solved.grid is None:
            found = solved.one_by_one(self._trials, self._outcomes, self.times, cumulative)
        else:
            found, each = np.empty((sets, len(self.times))), solved.grid.size * len(self.times)
            at_once = 1 if solved.is_shifted else max(_VALUES_AT_ONCE // each, 1)
            for first in range(0, sets, at_once):
                some = range(sets)[first : first + at_once]
                found[first : some.stop] = self._blended(solved, solved.grid, some, cumulative)
        failed = solved.solver.failed
        return np.where(failed[self._cells].T, 0, found) if failed.any() else found

    def _blended(self, solved: Interpolant, grid: Grid, sets: range, cumulative: bool) -> Floats:
        queries, columns, shifts = self._distinct, self._columns, None
        if solved.is_shifted:
            own = solved.values[-1, sets.start, self._trials]
            shifts = np.nan_to_num(own - solved.solver.shifts[self._cells, sets.start])
            queries, columns = self._each, np.arange(len(self.times))
        rows, count = (
            np.arange(sets.start * grid.size, sets.stop * grid.size),
            solved.values.shape[1],
        )
        at_nodes = queries.read(
            solved.solver.solutions, count * grid.size, rows, cumulative, shifts
        )
        at_nodes = at_nodes.reshape(len(sets), grid.size, -1)
        return blend(
            grid, solved.values[:-1], sets.start, at_nodes, columns, self._cells, self._trials
        )
