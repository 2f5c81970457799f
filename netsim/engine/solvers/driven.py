"""The solver for an accumulator whose drift, bounds or noise follow a course known in advance.

This file lays the formulas on a tape. `fokker_planck` does the solving.
"""

from functools import partial
from typing import Self

import numpy as np

from ...arrays import Floats, Integers
from ...model import (
    ACTIVATION,
    COMPARISONS,
    DRAW,
    Condition,
    Expr,
    Structure,
    as_expr,
    find,
    is_affine,
    rewriter,
    t,
)
from ..distributions.curves import POLYNOMIAL, TERMS, Curves
from ..distributions.tabulation import Samples
from ..stepping.clock import Timing
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.machine import SETUP, TICK, Indices
from .fokker_planck.drive import Drive
from .fokker_planck.intervals import SLOPES
from .fokker_planck.marching import solve_driven
from .passage import Batch, PassageSolver, Process, sample_with_room
from .quadrature import Members, Quadrature
from .refinement import KNOWN_SAFETY
from .slopes import slopes_of
from .solvability import breaks_in
from .trajectories import Trajectories

_NO_GRIDS = np.zeros((0, 2))
_NO_SELECTOR = Curves(np.zeros(1, np.intp), np.zeros((0, POLYNOMIAL + TERMS)))


class DrivenSolver(PassageSolver):
    """The drive may read the time, and the activations of a deterministic network."""

    method = "first-passage solver"
    tolerance = 1e-4
    first_level = 0

    def __init__(
        self, structure: Structure, condition: Condition, process: Process, drifts: list[Expr]
    ) -> None:
        """`drifts` stand for the process's own: one for each density that is to be followed."""
        self.quadrature = Quadrature(structure.inputs, *process)
        (separation, noise, *drifts), columns = _with_columns(
            [process.separation, process.noise, *drifts]
        )
        reads, watched = list(columns), list(columns.values())
        self._trajectories = Trajectories(structure, condition, watched) if watched else None

        assembler = Assembler(structure.inputs)
        rates = {read: Expr("slope", depends=ACTIVATION) for read in reads}
        leaves = {draw: register(assembler.allocate(), DRAW) for draw in self.quadrature.outer}
        for leaf in [t, *reads, *rates.values()]:
            leaves[leaf] = register(assembler.allocate(), OWN_STATE)
        translate = rewriter(leaves.get)

        def hold(section: int, formulas: list[Expr]) -> Indices:
            return np.array(assembler.hold(section, list(map(translate, formulas))), np.int32)

        outputs = [separation, noise, slopes_of([separation], {})[0] / 2, *drifts]
        breaks = np.unique(hold(SETUP, breaks_in([separation, noise, *drifts])))
        registers = hold(TICK, outputs), hold(SLOPES, slopes_of(outputs, rates)), breaks
        self._formulas = assembler.finish(), leaves[t].data, *registers

    @classmethod
    def _plan_process(
        cls, structure: Structure, condition: Condition, process: Process
    ) -> Self | None:
        if find("outcome", process.drift):
            return None
        return cls(structure, condition, process, [process.drift])

    def _sample(
        self, batch: Batch, levels: tuple[float, ...], members: Members
    ) -> tuple[Samples, Integers]:
        drive = self._drive(batch, levels, _NO_SELECTOR)
        return sample_with_room(partial(solve_driven, drive), members)

    def batch(self, rows: Floats, timing: Timing) -> Batch:
        if self._trajectories:
            return Batch(rows, timing, self._trajectories(rows))
        return super().batch(rows, timing)

    def _drive(self, batch: Batch, levels: tuple[float, ...], selector: Curves) -> Drive:
        _, timing, trajectories = batch
        grids = np.column_stack([-timing.lead, timing.step]) if self._trajectories else _NO_GRIDS
        most_lost = self.tolerance / KNOWN_SAFETY if len(levels) > 1 else np.inf
        return Drive(*self._formulas, timing.limit.copy(), trajectories, grids, selector, most_lost)


def _with_columns(formulas: list[Expr]) -> tuple[list[Expr], dict[Expr, Expr]]:
    """The formulas in terms of a trajectory's columns, and what the network puts in each column.

    Activations that are compared get a column for their difference. Taken one by one, the ranges
    of two that are tied would always overlap, as if they might cross at any moment.
    """
    watched: dict[Expr, Expr] = {}

    def column(node: Expr) -> Expr | None:
        if node.op == "activation":
            return watched.setdefault(node, node)
        if node.op in COMPARISONS and node.depends == ACTIVATION:
            difference = node.args[0] - node.args[1]
            if is_affine(difference, lambda leaf: leaf.op == "activation"):
                watched[leaf := Expr("difference", depends=ACTIVATION)] = difference
                return Expr(node.op, (leaf, as_expr(0)))
        return None

    return list(map(rewriter(column), formulas)), watched
