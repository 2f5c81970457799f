"""The one path that a deterministic network takes."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...limits import RECORDED_VALUES, check_limit
from ...model import Condition, Expr, Structure
from ..stepping.lowering import Lowering
from ..stepping.montecarlo import refuse_blow_up
from ..stepping.watching import watch
from ..tape.machine import Indices


class Trajectories:
    """A function from rows of inputs to some formulas' values, as [row, step, formula]."""

    def __init__(self, structure: Structure, condition: Condition, watched: Sequence[Expr]) -> None:
        modules_alone = dataclasses.replace(structure, accumulators=())
        vars(modules_alone)["inputs"] = structure.inputs  # So that it reads the same rows.
        self.lowering = lowering = Lowering(modules_alone, condition, is_shared=False)
        self.program = lowering.watching(self._outputs(watched))

    def _outputs(self, watched: Sequence[Expr]) -> list[Expr]:
        return list(map(self.lowering.translator(self.lowering.end), watched))

    def _run(self, rows: Floats, steps: int) -> tuple[Floats, Indices]:
        values = len(rows) * steps * len(self.program.outputs)
        check_limit("recorded values", values, RECORDED_VALUES)
        no_draws = np.zeros((len(self.program.given), len(rows)))
        return watch(self.program, rows, no_draws, np.uint64(0), 0, steps, 1)

    def __call__(self, rows: Floats) -> Floats:
        seen, blown = self._run(rows, int(self.lowering.clock.timing(rows).steps.max()))
        refuse_blow_up(self.lowering, blown)
        return seen
