"""Monte Carlo: stepped trials, counted by tick. It solves what nothing else can."""

from typing import NamedTuple, Self

import numpy as np

from ...arrays import Floats, Integers
from ...model import Condition, Passage, Settling, Structure
from ..distributions.delay import GAMMA_SHAPE, LIMIT, SCALE, WIDE
from ..distributions.lattice import Lattice
from ..distributions.solution import Solution
from ..stepping.clock import clock_of, deciding_inputs
from ..stepping.lowering import LATENESS
from ..stepping.montecarlo import Simulation, response_of
from ..stepping.trials import TrialArrays, in_threads
from .protocol import Decisions, Request, Solver

_BIN = 0.001  # For times that lie on no lattice. RTs are recorded to the millisecond.
_MOST_BINS = 100_000
_DECIMALS = 9  # Times that agree to these differ only by rounding.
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
        memory = {} if request.memory is None else request.memory
        deciding = deciding_inputs(self._structure)
        conditions, rows = request.conditions, request.rows
        keys = [(each, row[deciding].tobytes()) for each, row in zip(conditions, rows, strict=True)]
        known = [memory.pop(key, None) for key in keys]
        counted = in_threads(
            lambda k: known[k] or self._count(conditions[k], rows[k], request), range(len(rows))
        )
        memory.update(zip(keys, counted, strict=True))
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
        simulation = Simulation(
            self._structure, condition, row, request.seed, with_delay=not self._is_separable
        )
        trials = TrialArrays.blank(request.trials, responses)
        simulation.respond(trials)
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


def solution_from(
    structure: Structure, trials: TrialArrays, groups: Integers, method: str
) -> Solution:
    """The distribution in each group of some simulated trials, with the coding "both"."""
    solver, sizes = MonteCarlo(structure, structure.conditions[0]), np.bincount(groups)
    outcomes, answered = 2 * len(response_of(structure).names), trials.responses >= 0
    times = trials.times[answered]
    first, last = (times.min(), times.max()) if len(times) else (0.0, 0.0)
    step = _common_step(times - first)
    spacing = step or max(_BIN, (last - first) / _MOST_BINS)
    bins = np.rint((times - first) / spacing).astype(np.intp)
    masses = np.zeros((len(sizes), outcomes, bins.max(initial=0) + 1))
    own = (outcomes // 2 * trials.correct + trials.responses)[answered]
    np.add.at(masses, (groups[answered], own, bins), 1 / sizes[groups[answered]])
    lattice = Lattice.of_rows(
        masses, np.full(len(sizes), first), np.full(len(sizes), spacing), not step
    )
    ids = np.where(masses.any(axis=2), np.arange(len(sizes) * outcomes).reshape(-1, outcomes), -1)
    delays, zeros = np.zeros((len(sizes), GAMMA_SHAPE + 1)), np.zeros(len(sizes))
    delays[:, [WIDE, LIMIT, SCALE, GAMMA_SHAPE]] = spacing - step, np.inf, 1, 1
    error = _SE_OF_ONE_TRIAL / sizes**0.5
    return Solution(solver, method, error, 0, zeros, zeros + step, lattice, ids[None], delays)


def _common_step(times: Floats) -> float:
    """The spacing of a lattice on which all these times lie, as a network's do, or else 0."""
    gaps = np.diff(np.unique(times.round(_DECIMALS)))
    if not len(gaps) or gaps.min() < max(_BIN / 2, times.max() / _MOST_BINS):
        return 0.0
    steps = np.rint(times / gaps.min())
    step = float(times.max() / steps.max())
    return step if np.allclose(steps * step, times, rtol=0, atol=10.0**-_DECIMALS) else 0.0
