"""Stepping many trials, in blocks that threads share."""

import os
import threading
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...errors import ModelError, unknown
from ...limits import RECORDED_VALUES, STEPS, check_limit
from ...model import Condition, Expr, Response, Structure, finite_array
from ..simd.lanes import LANES
from ..tape.formulas import Formulas
from ..tape.machine import Indices
from . import draws
from .clock import clock_of
from .lowering import Lowering, draws_of
from .stepper import race, watch

_MOST_TRIALS_IN_A_BLOCK = 16384
_MOST_VALUES_IN_A_BLOCK = 2**21


class Outcomes(NamedTuple):
    """What some trials did. A response of -1 and a time of NaN mean that there was none."""

    responses: NDArray[np.signedinteger]
    times: Floats
    correct: NDArray[np.bool_]

    @classmethod
    def blank(cls, trials: int, responses: int) -> "Outcomes":
        codes = np.empty(trials, np.min_scalar_type(-responses - 2))
        return cls(codes, np.empty(trials), np.empty(trials, bool))

    def part(self, first: int, count: int) -> "Outcomes":
        return Outcomes(*(array[first : first + count] for array in self))  # type: ignore[arg-type]

    def fill(self, responses: Indices, correct: Any, deadline: float) -> None:
        """Given the times, set the rest. An answer after the deadline is none."""
        late = self.times > deadline
        responses[late], self.times[late] = -1, np.nan
        self.responses[:], self.correct[:] = responses, correct & (responses >= 0)


def response_of(structure: Structure) -> Response:
    if structure.response is None:
        raise ModelError("The model has no response rule. Add one with net.respond(...).")
    return structure.response


def generator(seed: int, condition: Condition, *purpose: int) -> np.random.Generator:
    """A stream that depends on the condition's name, and not on what else is being run."""
    return np.random.default_rng([seed, zlib.crc32(condition.name.encode()), *purpose])


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("NETSIM_THREADS") or cores or 1))


class Trials:
    """The trials of one condition and seed. Block sizes follow from the model, not the machine."""

    def __init__(
        self, structure: Structure, condition: Condition, row: Floats, seed: int, passes: int = 1
    ) -> None:
        self.structure, self.condition, self.seed, self.passes = structure, condition, seed, passes
        self.row = row.reshape(1, -1)
        self.key = generator(seed, condition).integers(2**64, dtype=np.uint64)
        self.timing = clock_of(structure, condition).timing(self.row).of(0)
        self.substeps = int(self.timing.substeps)
        self.ticks = int(self.timing.steps) * self.substeps
        check_limit("ticks in a trial", self.ticks, STEPS)
        arguments = [arg for draw in draws_of(structure) for arg in draw.args]
        spreads = structure.cached("spreads", lambda: Formulas(structure.inputs, arguments))
        values = zip(draws_of(structure), spreads(self.row).reshape(-1, 2).tolist(), strict=True)
        # A draw with no spread is left out of the program. The others keep their streams' numbers.
        self.draws = {d: (k, size, part) for k, (d, (size, part)) in enumerate(values, 1) if size}
        work = structure.size + sum(len(block.scales) for block in structure.links) // 4
        fit_in = max(32, _MOST_VALUES_IN_A_BLOCK // (32 * work + 1) * 32)
        self.block = -(-min(fit_in, _MOST_TRIALS_IN_A_BLOCK) // passes) * passes

    def respond(
        self, into: Outcomes, with_delay: bool = True, deadline: float = np.inf
    ) -> dict[str, Any]:
        """Step trials to their responses. Return the other columns that their starts give."""
        structure, response, timing = self.structure, response_of(self.structure), self.timing
        program = structure.cached(
            (
                "responding",
                self.condition.stimuli,
                bool(self.condition.starts),
                with_delay,
                frozenset(self.draws),
            ),
            lambda: self._lowering(split=True).responding(response, with_delay),
        )
        width, ticks = _width_for(len(program.own.initial)), self.ticks
        if response.tolerance is None:
            earliest = timing.delay - (timing.wide + timing.narrow) / 2 - 8 * timing.sd
            last_step = ((deadline - earliest) / timing.scale + timing.lead) / timing.step
            ticks = int(min(ticks, (last_step + 2) * self.substeps))

        pools: dict[int, Floats] = {}  # One a thread, since fresh memory is slow to touch.
        shape = len(program.kept), min(self.block, len(into.times)) + width + LANES

        def step_block(first: int) -> dict[str, Any]:
            pool = pools.setdefault(threading.get_ident(), np.empty(shape))
            part = into.part(first, self.block)
            given, right, columns = self._given(first, len(part.times))
            responses, part.times[:] = np.full(len(part.times), -1, np.int32), np.nan
            blown = race(
                program, self.row, given, self.key, first,
                ticks, self.substeps, width, pool, responses, part.times,
            )  # fmt: skip
            if blown >= 0:
                self._explain_blow_up(given[:, blown : blown + 1].copy(), first + blown)
            if (np.isfinite(part.times) != (responses >= 0)).any():
                raise ModelError("The response rule or the non-decision time is not a number.")
            part.fill(responses, responses == right, deadline)
            return columns

        columns = in_threads(step_block, range(0, len(into.times), self.block))
        return {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}

    def watch(self, watched: Sequence[Expr], count: int, ticks: int) -> Floats:
        """Formulas as [trial, tick, formula], on the trials that `respond` would step."""
        check_limit("recorded values", count * (ticks + 1) * len(watched), RECORDED_VALUES)
        lowering = self._lowering(split=False)
        program = lowering.watching(list(map(lowering.translator(lowering.end), watched)))
        parts = []
        for first in range(0, count, self.block):
            given = self._given(first, min(self.block, count - first))[0]
            seen, blown = watch(program, self.row, given, self.key, first, ticks, self.substeps)
            refuse_blow_up(lowering, blown, self.substeps)
            parts.append(seen)
        return np.concatenate(parts)

    def _lowering(self, split: bool) -> Lowering:
        return Lowering(self.structure, self.condition, split, list(self.draws))

    def _given(self, first: int, count: int) -> tuple[Floats, Any, dict[str, Any]]:
        """A block's draws and starting states, its correct responses, and its other columns."""
        structure, condition = self.structure, self.condition
        given = np.empty((len(self.draws) + structure.size * bool(condition.starts), count))
        for row, (draw, (number, spread, shared)) in enumerate(self.draws.items()):
            rng = generator(self.seed, condition, first + 1, number)
            given[row] = draws.sample(draw.data, spread, shared, count, self.passes, rng)
        names = structure.response.names if structure.response else ()
        right: Any = names.index(condition.correct) if condition.correct in names else -2
        if not condition.starts:
            return given, right, {}

        items = count // self.passes
        starts = condition.starts(generator(self.seed, condition, first + 1), items)
        states = finite_array(starts.states, (items, structure.size), "The starting states")
        given[len(self.draws) :] = np.repeat(states, self.passes, axis=0).T
        if starts.correct is not None and names:
            matches = np.asarray(starts.correct, str)[:, None] == np.array(names)
            for name in np.asarray(starts.correct)[~matches.any(axis=1)]:
                raise unknown("response", str(name), names)
            right = np.repeat(matches.argmax(axis=1), self.passes)
        return given, right, {k: np.repeat(v, self.passes) for k, v in starts.columns.items()}

    def _explain_blow_up(self, given: Floats, trial: int) -> NoReturn:
        lowering = self._lowering(split=False)
        program = lowering.watching([])
        _, blown = watch(program, self.row, given, self.key, trial, self.ticks, self.substeps)
        refuse_blow_up(lowering, blown, self.substeps)
        raise ModelError(f"The model blew up on trial {trial + 1}.")


def _width_for(registers: int) -> int:
    """As many lanes as keep the registers in the processor's nearest caches."""
    return 256 if registers < 50 else 128 if registers < 150 else 64 if registers < 1000 else 32


def refuse_blow_up(lowering: Lowering, blown: Indices, substeps: int = 1) -> None:
    """Name the element and step of the first run that `watch` found not finite."""
    for tick, register in blown[blown[:, 0] >= 0][:1].tolist():
        raise ModelError(
            f"The model blew up: {lowering.name_of(register)} is not a finite number at step "
            f"{-(-tick // substeps)}. Weaken the weights, bound the rule or shorten the step."
        )


def in_threads(work: Callable[[int], Any], jobs: range) -> list[Any]:
    threads = min(thread_count(), len(jobs))
    if threads == 1:
        return list(map(work, jobs))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))
