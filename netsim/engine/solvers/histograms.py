"""Monte Carlo: stepped trials, counted by tick. It solves what nothing else can."""

from typing import NamedTuple, Self

import numpy as np

from ...arrays import Floats
from ...model import Condition, Passage, Settling, Structure
from ..distributions.lattice import Lattice
from ..stepping.clock import clock_of, deciding_inputs
from ..stepping.lowering import LATENESS
from ..stepping.montecarlo import Simulation, response_of
from ..stepping.trials import TrialArrays
from .protocol import Decisions, Request, Solver

_BIN = 0.001  # For times that lie on no lattice. RTs are recorded to the millisecond.
_REMEMBERED = 200  # Histograms. A search that moves only the non-decision time reuses them.
_SE_OF_ONE_TRIAL = 0.5  # The standard error of an empirical CDF is at most this / √trials.


class _Histogram(NamedTuple):
    masses: Floats  # [response as an error and then as correct, tick]
    origin: float
    spacing: float


class MonteCarlo(Solver):
    method = "Monte Carlo"
    is_simulated = True

    def __init__(self, structure: Structure, condition: Condition) -> None:
        self._structure, self._response = structure, response_of(structure)
        self._is_separable = clock_of(structure, condition).separable

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self:
        return cls(structure, condition)

    def solve(self, request: Request) -> Decisions:
        memory, counted = {} if request.memory is None else request.memory, []
        deciding = deciding_inputs(self._structure)
        for condition, row in zip(request.conditions, request.rows, strict=True):
            key = condition, row[deciding].tobytes()
            memory[key] = memory.pop(key, None) or self._count(condition, row, request)
            counted.append(memory[key])
        for key in list(memory)[:-_REMEMBERED]:
            del memory[key]
        masses = np.zeros((len(counted), *np.max([each.masses.shape for each in counted], axis=0)))
        for k, each in enumerate(counted):
            masses[k, :, : each.masses.shape[1]] = each.masses
        origins, spacings = np.array([(each.origin, each.spacing) for each in counted]).T
        is_binned = isinstance(self._response, Passage) or not self._is_separable
        lattice = Lattice.of_rows(masses, origins, spacings, is_binned)
        return Decisions(lattice, error=_SE_OF_ONE_TRIAL / request.trials**0.5, is_scored=True)

    def _count(self, condition: Condition, row: Floats, request: Request) -> _Histogram:
        responses = len(self._response.names)
        simulation = Simulation(self._structure, condition, row, request.seed)
        trials = TrialArrays.blank(request.trials, responses)
        simulation.respond(trials, with_delay=not self._is_separable)
        spacing = min(
            simulation.timing.step / simulation.substeps, np.inf if self._is_separable else _BIN
        )
        offset = 0 if isinstance(self._response, Settling) else -simulation.timing.lead
        if isinstance(self._response, Passage):  # So that each tick's crossings fill one bin.
            offset -= LATENESS * spacing
        answered = trials.responses >= 0
        ticks = np.rint((trials.times[answered] - offset) / spacing).astype(np.intp)
        first, last = (ticks.min(), ticks.max()) if len(ticks) else (0, 0)
        channels = (responses * trials.correct + trials.responses)[answered]
        shape = 2 * responses, last + 1 - first
        counts = np.bincount(channels * shape[1] + ticks - first, minlength=shape[0] * shape[1])
        return _Histogram(counts.reshape(shape) / request.trials, offset + first * spacing, spacing)
