"""The one path of a deterministic network, and the exact response times that follow from it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...errors import ModelError
from ...limits import RECORDED_VALUES, check_limit
from ...model import Condition, Expr, Response, Structure
from ..distributions.lattice import Lattice
from ..stepping.clock import Timing
from ..stepping.lowering import Lowering
from ..stepping.montecarlo import refuse_blow_up
from ..stepping.stepper import watch
from ..tape.machine import Indices

_FIRST_TRY_STEPS = 256


class Trajectories:
    """A function from rows of inputs to some formulas' values, as [row, step, formula]."""

    def __init__(self, structure: Structure, condition: Condition, watched: Sequence[Expr]) -> None:
        modules_alone = dataclasses.replace(structure, accumulators=())
        vars(modules_alone)["inputs"] = structure.inputs
        self.lowering = lowering = Lowering(modules_alone, condition, split=False)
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


class SurvivalProduct(Trajectories):
    """The chance of answering at a step is that step's hazard times the chance of getting there."""

    method = "survival product"

    def __init__(self, structure: Structure, condition: Condition, response: Response) -> None:
        self.response = response
        super().__init__(structure, condition, response.weights)

    def _outputs(self, watched: Sequence[Expr]) -> list[Expr]:
        timing = [self.lowering.decision_time, self.lowering.chance(self.response)]
        return timing + super()._outputs(watched)

    def solve(self, rows: Floats, timing: Timing) -> Lattice:
        """A curve for each row and response."""
        steps, most = _FIRST_TRY_STEPS, int(timing.steps.max())
        while True:
            seen, blown = self._run(rows, steps := min(steps, most))
            is_running = np.arange(steps) < timing.steps[:, None]
            is_sound = (blown[:, :1] < 0) | (np.arange(1, steps + 1) < blown[:, :1])
            chances = np.where(is_running & is_sound, seen[:, 1:, 1], 0)
            survival = np.cumprod(1 - chances, axis=1)
            is_open = ~(survival[:, -1] < 1e-15)
            refuse_blow_up(self.lowering, blown[is_open & (blown[:, 0] <= timing.steps)])
            if steps == most or not is_open.any():
                break
            steps *= 8
        chances[:, 1:] *= survival[:, :-1]
        weights = np.where(chances[..., None] > 0, seen[:, 1:, 2:], 0)
        if not np.isfinite(chances.sum() + weights.sum()) or weights.min() < 0:
            raise ModelError("The response rule gave a chance that is negative or not a number.")
        masses = weights * (chances / np.maximum(weights.sum(axis=2), 1e-300))[..., None]
        if self.response.tolerance is None:
            origins = timing.step - timing.lead
        else:  # Settling is certain, and timed by the steps that changed something.
            origins, masses = (
                seen[np.arange(len(rows)), chances.argmax(axis=1) + 1, 0],
                masses.sum(1, keepdims=True),
            )
        return Lattice.of_rows(masses.transpose(0, 2, 1), origins, timing.step)
