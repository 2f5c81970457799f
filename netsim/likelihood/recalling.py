"""Finding what differs on each trial, also where a memory reads the course of the trials before."""

import numpy as np

from ..arrays import Floats, Integers
from ..engine import (
    Counts,
    Endings,
    Grid,
    Solution,
    followed,
    keeps_decisions,
    pooled,
    simulated,
    spans,
)
from .node_solver import NodeSolver

_ROUGH_NODES = 1, 3  # Of the passes that only find how far the memories range
_MOST_PASSES = 4  # With the full grid. One nearly always does.
# A mean needs fewer simulated trials than a density does: this share of them, and in a rough pass
# this share again.
_SHARE_OF_SIMULATIONS = 0.25
# The ends of a simulated grid are rounded out to a power of 2 near this share of its length. A
# small change in a parameter then moves no node, and so brings no fresh noise.
_ROUNDING = 1 / 8


class Recalling:
    """Passes through a design's history. They give the axes' values as [formula, set, trial]."""

    def __init__(self, solver: NodeSolver) -> None:
        self._solver, self._design, self._rows = solver, solver.design, solver.rows
        self._recall = self._design.recall(self._rows)

    def on_grid(self, nodes: Counts, families: Integers) -> tuple[Floats, Grid]:
        """The values, and a grid that spans them. The solver is left with its solutions.

        The grid must span the memories, which depend on what is solved on it. So rough passes,
        which solve nothing, first find about how far they range in one set of each family.
        """
        firsts = np.flatnonzero(np.diff(families, prepend=-1))
        scout = Recalling(NodeSolver(self._design, self._rows[:, firsts], None))
        lows, highs = (each[:, families] for each in scout._rough_spans())
        for _ in range(_MOST_PASSES):
            grid = self._grid(lows, highs, nodes)
            values = self._run(grid, self._solver.solve_grid(grid, lows[..., -1]))
            lows, highs = self._spans(values)
            if grid.reaches(lows[..., :-1], highs[..., :-1]):
                break
            lows, highs = pooled(lows, highs, families)
        return values, grid

    def _rough_spans(self) -> tuple[Floats, Floats]:
        lows = highs = self._recall.peek(0).T[None].repeat(len(self._design.conditions), axis=0)
        for nodes in _ROUGH_NODES:
            lows, highs = self._spans(self._run(self._grid(lows, highs, nodes), None))
        return lows, highs

    def _spans(self, values: Floats) -> tuple[Floats, Floats]:
        return spans(values, self._design.history.cells, len(self._design.conditions))[:2]

    def _run(self, grid: Grid, solutions: list[Solution] | None) -> Floats:
        points, batches, tables = grid.points(), self._design.batches, []
        for k, members in enumerate(batches):
            tables += self._endings(members, points[members], solutions[k] if solutions else None)
        order = np.argsort(np.concatenate(batches))  # From batch by batch to cell by cell
        rows = np.arange(len(order) * points.shape[1] * grid.size).reshape(len(order), -1)
        return self._recall.run(grid, Endings.joined(tables).of_rows(rows[order].ravel()))

    def one_by_one(self) -> Floats:
        """The values, from a solution for each trial in turn."""
        for trial, cell in enumerate(self._design.history.cells[:, None]):
            point = self._recall.peek(trial).T[None, :, None]
            tables = self._endings(cell, point[..., :-1], self._solver.solve(cell, point))
            grid = Grid.between(point[:, :, 0, :-1], point[:, :, 0, :-1], 1)
            self._recall.run(grid, Endings.joined(tables), trial)
        return self._recall.values

    def _grid(self, lows: Floats, highs: Floats, nodes: Counts) -> Grid:
        """The spans end with that of the shift, which is no axis."""
        lows, highs = lows[..., :-1], highs[..., :-1]
        if self._design.is_simulated:
            is_wide = highs > lows
            unit = 2 ** np.floor(np.log2(np.where(is_wide, highs - lows, 1) * _ROUNDING))
            lows = np.where(is_wide, np.floor(lows / unit) * unit, lows)
            highs = np.where(is_wide, np.ceil(highs / unit) * unit, highs)
        return Grid.between(lows, highs, nodes)

    def _endings(self, cells: Integers, points: Floats, solution: Solution | None) -> list[Endings]:
        """For cells of one batch, at points as [cell, set, point, axis]. No solution is rough."""
        design, structure = self._design, self._design.axes.structure
        unshifted = np.concatenate([points, np.zeros((*points.shape[:3], 1))], axis=3)
        rows = design.axes.rows(self._rows[cells], unshifted)
        is_sound = np.isfinite(rows).all(axis=3, keepdims=True)
        rows = rows if is_sound.all() else np.where(is_sound, rows, design.safe_rows(cells))
        count, horizon = design.outcome_count, design.horizon
        if design.has_one_ending:
            if solution is not None and not keeps_decisions(structure):
                solution = self._solver.solve(cells, unshifted, with_delay=False)
            condition, flat = design.node_conditions[cells[0]], rows.reshape(-1, rows.shape[3])
            return [followed(structure, condition, flat, horizon, count, solution)]
        trials = int(design.simulations * _SHARE_OF_SIMULATIONS ** (1 + (solution is None))) + 1
        return [
            simulated(
                structure, design.node_conditions[cell], row, horizon, count,
                design.outcome_table(cell), trials, design.seed, design.known_endings,
            )
            for cell, own in zip(cells.tolist(), rows, strict=True)
            for row in own.reshape(-1, rows.shape[3])
        ]  # fmt: skip
