"""The solver for an accumulator whose drift, bounds or noise follow a course known in advance.

This file lays the formulas on a tape. `fokker_planck` does the solving.
"""

from typing import Self

import numpy as np

from ...arrays import Floats, Integers
from ...model import DRAW, Condition, Expr, Structure, find, rewriter, t
from ..distributions.curves import POLYNOMIAL, TERMS, Curves
from ..distributions.tabulation import Samples
from ..stepping.clock import Timing
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.machine import SETUP, TICK, Indices
from .fokker_planck.drive import Drive
from .fokker_planck.intervals import SLOPES
from .fokker_planck.marching import solve_driven
from .passage import PassageSolver, Process, sample_with_room
from .quadrature import Members, Quadrature
from .slopes import slopes_of
from .solvability import breaks_in
from .trajectories import Trajectories

_NO_TRAJECTORIES, _NO_GRIDS = np.zeros((0, 0, 0)), np.zeros((0, 2))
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
        reads = find("activation", process.drift, process.noise)
        self._trajectories = Trajectories(structure, condition, reads) if reads else None

        assembler, rates = (
            Assembler(structure.inputs),
            {read: Expr("slope", depends=read.depends) for read in reads},
        )
        leaves = {draw: register(assembler.allocate(), DRAW) for draw in self.quadrature.outer}
        for leaf in [t, *reads, *rates.values()]:
            leaves[leaf] = register(assembler.allocate(), OWN_STATE)
        translate = rewriter(leaves.get)

        def hold(section: int, formulas: list[Expr]) -> Indices:
            return np.array(assembler.hold(section, list(map(translate, formulas))), np.int32)

        _, separation, noise, _ = process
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
        self, rows: Floats, timing: Timing, levels: tuple[int, ...], members: Members
    ) -> tuple[Samples, Integers]:
        return sample_with_room(solve_driven, self._drive(rows, timing, _NO_SELECTOR), members)

    def _drive(self, rows: Floats, timing: Timing, selector: Curves) -> Drive:
        trajectories, grids = _NO_TRAJECTORIES, _NO_GRIDS
        if self._trajectories:
            trajectories = self._trajectories(rows)
            grids = np.column_stack([-timing.lead, timing.step])
        return Drive(*self._formulas, timing.limit.copy(), trajectories, grids, selector)
