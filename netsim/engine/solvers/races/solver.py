"""The solver for a race of independent runners."""

from typing import Self

import numpy as np

from ....arrays import Floats, Integers
from ....model import Condition, Race, Structure
from ...distributions.tabulation import Samples, tabulate
from ...stepping.clock import Timing
from ...stepping.montecarlo import response_of
from ...tape.formulas import Formulas
from ..faults import NOT_FINITE
from ..protocol import Decisions, Request, Solver, Unresolved
from ..refinement import Solved, solve_or_refine
from .courses import CourseReader
from .densities import lay_steady_knots, run_races
from .kinds import CONSTANTS, CUT, DRIVEN, FAR, NEAR, SD, Form, forms_of
from .marching import march

_CAPACITIES = 256, 1024, 4096  # The room for each run's knots, tried in turn.
_CLOSEST_START = 1e-8  # To the threshold, as a share of the farthest.
_ROUNDED_CUT = 1e-12  # In SDs. A cut that is meant to be at 0 may be this far above it.
# Knots could follow a narrower spread of drifts or times, but rounding would spoil the formulas.
_LEAST_SD = 1e-6

# Closed forms are cheap enough to predict densities to 1e-7. A search needs the CDF only to 1e-4,
# which is five levels lower.
_CLOSED_TOLERANCE, _CLOSED_LEVEL, _LEVELS_SPARED = 2e-8, 5, 5
_TOLERANCE, _DRIVEN_LEVEL = 1e-4, 1  # Level 0 would do for the CDF, but not for the tails.


class RaceSolver(Solver):
    """Solves runners that share no draw and do not read each other."""

    def __init__(self, structure: Structure, condition: Condition, forms: list[Form]) -> None:
        self._names = [form.runner.name for form in forms]
        self._kinds = np.array([form.kind for form in forms], np.intp)
        self._constants = Formulas(structure.inputs, [c for form in forms for c in form.constants])
        self._driven = np.flatnonzero(self._kinds == DRIVEN)
        driven = [forms[k].runner for k in self._driven]
        self._courses = CourseReader(structure, condition, driven) if driven else None
        self.is_closed_form = not driven
        self.tolerance = _TOLERANCE if driven else 1e-6  # With a spread of non-decision time
        self.method = "first-passage race solver" if driven else "race formulas"

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        response = response_of(structure)
        forms = isinstance(response, Race) and forms_of(structure, condition, response.names)
        return cls(structure, condition, forms) if forms else None

    def solve(self, request: Request) -> Decisions:
        rows, timing, held = request.rows, request.timing, request.resolution

        def solve_some(which: Integers | None, levels: tuple[float, ...]) -> Solved:
            if which is None:
                return self._solve_at(rows, timing, levels)
            return self._solve_at(rows[which], timing.of(which), levels)

        if self._courses or held is not None:
            return solve_or_refine(solve_some, held, _DRIVEN_LEVEL, _TOLERANCE)
        try:
            found = solve_or_refine(solve_some, None, _CLOSED_LEVEL, _CLOSED_TOLERANCE)
        except Unresolved:  # As when a runner with no drift outlasts the last knot.
            found = solve_or_refine(solve_some, None, _CLOSED_LEVEL, _TOLERANCE)
        return found._replace(resolution=max(found.resolution - _LEVELS_SPARED, 0))

    def _solve_at(self, rows: Floats, timing: Timing, levels: tuple[float, ...]) -> Solved:
        constants, start_excess = self._checked_constants(rows)
        if len(levels) > 1:
            constants = np.tile(constants, (len(levels), 1, 1))
        kinds, level_of = self._kinds, np.array(levels, float).repeat(len(rows))
        courses = self._courses(rows, timing) if self._courses else None
        faults = np.zeros(len(level_of), np.intp)
        for capacity in _CAPACITIES:
            samples = Samples.blank(len(constants), len(kinds), capacity)
            survivals = np.empty_like(samples.logs)
            if courses:
                march(courses, kinds, self._driven, constants, level_of, survivals, samples, faults)
                if faults.max() == NOT_FINITE:
                    raise Unresolved("a runner's noise reaches 0, or its drive is not finite")
                do_fit = not faults.any()
            else:
                do_fit = lay_steady_knots(kinds, constants, level_of, samples)
            if do_fit:
                run_races(kinds, constants, survivals, samples)
                return Solved(tabulate(samples), samples.errors, faults, start_excess)
        raise Unresolved("a runner's finishing time varies too little, or its drive too much")

    def _checked_constants(self, rows: Floats) -> tuple[Floats, Floats]:
        """As [row, runner, constant], and how far each row's starts pass a threshold."""
        constants = self._constants(rows).reshape(len(rows), -1, CONSTANTS)
        sd, near, far = constants[..., SD], constants[..., NEAR], constants[..., FAR]
        is_usual = (sd > _LEAST_SD) & (near > _CLOSEST_START * far)
        is_usual &= constants[..., CUT] <= _ROUNDED_CUT * sd
        if is_usual.all() and np.isfinite(constants.sum()):
            return constants, np.zeros(len(rows))
        for k, name in enumerate(self._names):
            if not np.isfinite(constants[:, k]).all():
                raise Unresolved(f"the closed form for {name} has no finite value")
            if sd[:, k].min() <= _LEAST_SD:
                raise Unresolved(f"{name} has neither noise nor a drift that varies")
            if (constants[:, k, CUT] > _ROUNDED_CUT * sd[:, k]).any():
                raise Unresolved(f"the drift of {name} is truncated above 0")
        start_excess = -near.min(axis=1)
        np.maximum(far, _CLOSEST_START, out=far)
        np.maximum(near, _CLOSEST_START * far, out=near)
        return constants, start_excess
