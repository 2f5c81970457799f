"""The solver for an accumulator whose drift is switched by an independent one, as in DSTP."""

from functools import partial
from typing import Self

import numpy as np

from ...arrays import Integers
from ...model import Condition, Structure, find, formulas, substitute
from ..distributions.tabulation import Samples
from .driven import DrivenSolver
from .fokker_planck.marching import solve_driven
from .passage import Batch, PassageSolver, Process, sample_with_room
from .quadrature import Members
from .wiener import WienerSolver

_OUTCOMES = 0, 1, -1  # The selector is undecided, at its upper bound, or at its lower.


class CoupledSolver(DrivenSolver):
    """Solves the selector first. Its flux then moves mass between three densities."""

    method = "coupled first-passage densities"

    def __init__(
        self, structure: Structure, condition: Condition, process: Process, selector: PassageSolver
    ) -> None:
        outcomes = find("outcome", process.drift)
        drifts = [substitute(process.drift, dict.fromkeys(outcomes, k)) for k in _OUTCOMES]
        super().__init__(structure, condition, process, drifts)
        self._selector = selector

    @classmethod
    def _plan_process(
        cls, structure: Structure, condition: Condition, process: Process
    ) -> Self | None:
        names = {outcome.data for outcome in find("outcome", process.drift)}
        if len(names) != 1:
            return None
        node = next(each for each in structure.accumulators if each.name in names)
        if set(find("draw", *formulas(node))).intersection(find("draw", *process)):
            return None  # With a draw in common, the two are not independent.
        for kind in (WienerSolver, DrivenSolver):
            if selector := kind.plan_accumulator(structure, condition, node.name):
                return cls(structure, condition, process, selector)
        return None

    def _sample(
        self, batch: Batch, levels: tuple[float, ...], members: Members
    ) -> tuple[Samples, Integers]:
        selector = self._selector.solve_at(self._selector.batch(batch.rows, batch.timing), levels)
        drive = self._drive(batch, levels, selector.curves)
        samples, faults = sample_with_room(partial(solve_driven, drive), members)
        samples.errors[:] += selector.errors.take(members.runs)
        return samples, np.maximum(faults, selector.faults.take(members.runs))
