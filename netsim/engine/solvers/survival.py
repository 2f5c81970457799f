"""The exact response times of a deterministic network, from its one path.

This is the life table of discrete-time survival analysis: the chance of answering at a step is
that step's hazard times the product of (1 - hazard) over the steps before it.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...model import (
    ACCUMULATOR,
    DRAW,
    NOISE,
    Condition,
    Expr,
    Response,
    Settling,
    Structure,
    formulas,
)
from ..distributions.lattice import Lattice
from ..simd.compiling import kernel
from ..stepping.montecarlo import refuse_blow_up, response_of
from ..stepping.netlowering import is_deterministic
from .protocol import Decisions, Request, Solver
from .trajectories import Trajectories

# Most networks have answered long before their last step, so a short run is tried first. The
# runs grow fast enough that those which fall short add at most a seventh to the last one's cost.
_FIRST_STEPS, _GROWTH = 256, 8
_CERTAIN = 1e-15  # A chance of going on below this is lost in rounding.

_TIME, _HAZARD, _WEIGHTS = range(3)  # The columns that are watched.


class SurvivalProduct(Trajectories, Solver):
    """Solves any response rule that reads only a deterministic network."""

    method = "survival product"
    follows_one_path = True

    def __init__(self, structure: Structure, condition: Condition, response: Response) -> None:
        self._response = response
        super().__init__(structure, condition, response.weights)

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        response = response_of(structure)
        is_random = any(f.depends & (NOISE | DRAW | ACCUMULATOR) for f in formulas(response))
        if is_random or not is_deterministic(structure, condition):
            return None
        return cls(structure, condition, response)

    def _outputs(self, watched: Sequence[Expr]) -> list[Expr]:
        timing = [self.lowering.decision_time, self.lowering.chance(self._response)]
        return timing + super()._outputs(watched)

    def solve(self, request: Request) -> Decisions:
        rows, timing = request.rows, request.timing
        steps, most = _FIRST_STEPS, int(timing.steps.max())
        while True:
            seen, blown = self._run(rows, steps := min(steps, most))
            sound_steps = np.where(blown[:, 0] < 0, steps, blown[:, 0] - 1)
            ends = np.minimum(timing.steps, sound_steps).astype(np.intp)
            masses = np.zeros((len(rows), len(self._response.names), steps))
            if not _life_table(seen, ends, masses, survival := np.empty(len(rows))):
                raise ModelError(
                    "The response rule gave a chance that is negative or not a number."
                )
            is_open = survival >= _CERTAIN
            refuse_blow_up(self.lowering, blown[is_open & (blown[:, 0] <= timing.steps)])
            if steps == most or not is_open.any():
                break
            steps *= _GROWTH
        if not isinstance(self._response, Settling):
            return Decisions(Lattice.of_rows(masses, timing.step - timing.lead, timing.step))
        # Settling is certain, and is timed by the steps that changed something.
        times = seen[np.arange(len(rows)), masses.sum(axis=1).argmax(axis=1) + 1, _TIME]
        return Decisions(Lattice.of_rows(masses.sum(axis=2, keepdims=True), times, timing.step))


@kernel
def _life_table(seen: Floats, ends: Integers, masses: Floats, survival: Floats) -> bool:
    """Fill in masses as [row, response, step], and each row's chance of no response by its end.

    Return False if a hazard or a weight makes no sense.
    """
    for row in range(len(seen)):
        left = 1.0
        for step in range(ends[row]):
            values = seen[row, step + 1]
            chance, total = left * values[_HAZARD], 0.0
            if chance == 0 or left == 0:
                continue
            for k in range(_WEIGHTS, len(values)):
                total += values[k] if values[k] >= 0 else np.nan
            if not (chance > 0 and total < np.inf):
                return False
            for k in range(_WEIGHTS, len(values)):
                masses[row, k - _WEIGHTS, step] = chance * values[k] / total if total else 0.0
            left *= 1 - values[_HAZARD]
        survival[row] = left
    return True
