"""The solver for a race of independent runners."""

from typing import Self

import numpy as np

from ....arrays import Floats, Integers
from ....errors import ModelError
from ....model import Condition, Race, Structure
from ...distributions.tabulation import Samples, tabulate
from ...stepping.clock import Timing
from ...stepping.montecarlo import response_of
from ...tape.formulas import Formulas
from ..protocol import Decisions, Request, Solver, Unresolved
from ..refinement import Solved, refine
from .densities import lay_steady_knots, run_races
from .kinds import CONSTANTS, CUT, DRIVEN, FAR, NEAR, SD, Form, forms_of

_CAPACITIES = 128, 512, 2048, 8192  # The room for each run's knots, tried in turn.
_CLOSEST_START = 1e-8  # To the threshold, as a share of the farthest.
_ROUNDED_CUT = 1e-12  # In SDs. A cut that is meant to be at 0 may be this far above it.
# Knots could follow a narrower spread of drifts or times, but rounding would spoil the formulas.
_LEAST_SD = 1e-6

# Closed forms are cheap enough to predict densities to 1e-7. A search is held four levels lower,
# where the CDF is within 2e-5.
_CLOSED_TOLERANCE, _CLOSED_LEVEL, _LEVELS_SPARED = 2e-8, 5, 4


class RaceSolver(Solver):
    """Solves runners that share no draw and do not read each other."""

    def __init__(self, structure: Structure, condition: Condition, forms: list[Form]) -> None:
        self._names = [form.runner.name for form in forms]
        self._kinds = np.array([form.kind for form in forms], np.intp)
        self._constants = Formulas(structure.inputs, [c for form in forms for c in form.constants])
        self.method, self.is_closed_form = "race formulas", True

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        response = response_of(structure)
        forms = isinstance(response, Race) and forms_of(structure, condition, response.names)
        if forms and any(form.kind == DRIVEN for form in forms):
            return None
        return cls(structure, condition, forms) if forms else None

    def solve(self, request: Request) -> Decisions:
        rows, timing, level = request.rows, request.timing, request.resolution
        if level is not None:
            solved = self._solve_at(rows, timing, (level,))
            return Decisions(solved.curves, solved.errors, level, solved.start_excess)

        def solve_some(which: Integers | None, levels: tuple[float, ...]) -> Solved:
            if which is None:
                return self._solve_at(rows, timing, levels)
            return self._solve_at(rows[which], timing.of(which), levels)

        found = refine(solve_some, _CLOSED_LEVEL, _CLOSED_TOLERANCE)
        return found._replace(resolution=max(found.resolution - _LEVELS_SPARED, 0))

    def _solve_at(self, rows: Floats, timing: Timing, levels: tuple[float, ...]) -> Solved:
        constants, start_excess = self._checked_constants(rows)
        if len(levels) > 1:
            constants = np.tile(constants, (len(levels), 1, 1))
        level_of = np.array(levels, float).repeat(len(rows))
        for capacity in _CAPACITIES:
            samples = Samples.blank(len(constants), len(self._kinds), capacity)
            survivals = np.empty_like(samples.logs)
            if lay_steady_knots(self._kinds, constants, level_of, samples):
                run_races(self._kinds, constants, survivals, samples)
                no_faults = np.zeros(len(constants), np.intp)
                return Solved(tabulate(samples), samples.errors, no_faults, start_excess)
        raise Unresolved("a runner's finishing time varies too little, or too abruptly")

    def _checked_constants(self, rows: Floats) -> tuple[Floats, Floats]:
        """As [row, runner, constant], and by what share each row's starts pass a threshold."""
        constants = self._constants(rows).reshape(len(rows), -1, CONSTANTS)
        sd, near, far = constants[..., SD], constants[..., NEAR], constants[..., FAR]
        is_usual = (sd > _LEAST_SD) & (near > _CLOSEST_START * far)
        is_usual &= constants[..., CUT] <= _ROUNDED_CUT * sd
        if is_usual.all() and np.isfinite(constants.sum()):
            return constants, np.zeros(len(rows))
        for k, name in enumerate(self._names):
            if not np.isfinite(constants[:, k]).all():
                raise ModelError(f"The drift, threshold, start or noise of {name} is not finite.")
            if sd[:, k].min() <= _LEAST_SD:
                raise Unresolved(f"{name} has neither noise nor a drift that varies")
            if (constants[:, k, CUT] > _ROUNDED_CUT * sd[:, k]).any():
                raise Unresolved(f"the drift of {name} is truncated above 0")
        width = np.maximum(far - near, _CLOSEST_START)
        start_excess = (-near / width).max(axis=1)
        np.maximum(far, _CLOSEST_START, out=far)
        np.maximum(near, _CLOSEST_START * far, out=near)
        return constants, start_excess
