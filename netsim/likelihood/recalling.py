"""Finding what differs on each trial, also where a memory reads the course of the trials before."""

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Endings, Grid, Solution, followed, keeps_decisions, simulated, spans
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

    def on_grid(self, nodes: int) -> tuple[Floats, Grid]:
        """The values, and a grid that spans them. The solver is left with its solutions.

        The grid must span the memories, which depend on what is solved on it. So rough passes,
        which solve nothing, first find about how far they range.
        """
        design, cell_count = self._design, len(self._design.conditions)
        lows = highs = self._recall.peek(0).T[None].repeat(cell_count, axis=0)
        for turn, count in enumerate((*_ROUGH_NODES, *[nodes] * _MOST_PASSES)):
            is_rough = turn < len(_ROUGH_NODES)
            grid = Grid.between(*self._rounded(lows[..., :-1], highs[..., :-1]), count)
            solutions = None if is_rough else self._solver.solve_grid(grid, lows[..., -1])
            points, tables = grid.points(), []
            for k, members in enumerate(design.batches):
                tables += self._endings(
                    members, points[members], solutions[k] if solutions else None
                )
            values = self._recall.run(grid, self._in_order(tables))
            lows, highs, _, _ = spans(values, design.history.cells, cell_count)
            if not is_rough and grid.reaches(lows[..., :-1], highs[..., :-1]):
                break
        return values, grid

    def one_by_one(self) -> Floats:
        """The values, from a solution for each trial in turn."""
        for trial, cell in enumerate(self._design.history.cells[:, None]):
            point = self._recall.peek(trial).T[None, :, None]
            tables = self._endings(cell, point[..., :-1], self._solver.solve(cell, point))
            grid = Grid.between(point[:, :, 0, :-1], point[:, :, 0, :-1], 1)
            self._recall.run(grid, Endings.joined(tables), trial)
        return self._recall.values

    def _rounded(self, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
        if not self._design.is_simulated:
            return lows, highs
        is_wide = highs > lows
        unit = 2 ** np.floor(np.log2(np.where(is_wide, highs - lows, 1) * _ROUNDING))
        rounded = np.floor(lows / unit) * unit, np.ceil(highs / unit) * unit
        return np.where(is_wide, rounded[0], lows), np.where(is_wide, rounded[1], highs)

    def _in_order(self, tables: list[Endings]) -> Endings:
        """From batch by batch to cell by cell."""
        joined, order = Endings.joined(tables), np.argsort(np.concatenate(self._design.batches))
        if (order == np.arange(len(order))).all():
            return joined
        rows = np.arange(len(joined.timing)).reshape(len(order), -1)[order].ravel()
        return Endings._make(each[rows] for each in joined)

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
