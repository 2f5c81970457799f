"""Stepping many trials, in blocks that threads share."""

import threading
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from ...arrays import Floats
from ...errors import ModelError, unknown
from ...limits import RECORDED_VALUES, STEPS, check_limit
from ...model import Condition, Expr, Response, Settling, Structure, as_expr, find, starting_states
from ..distributions.delay import NORMAL_REACH
from ..simd.lanes import LANES
from ..tape.formulas import Formulas
from ..tape.machine import QUAD, Indices
from . import draws
from .clock import ROUNDING, Timing, clock_of
from .events import further_columns, latched, reporting
from .lowering import Lowering, Program, draws_of
from .stepper import step_until_response
from .trials import TrialArrays, generator, in_threads, stream_key
from .watching import watch

# A block is one thread's job. It is large enough that what its trials share costs little, and
# for a big network small enough that there are jobs for every core and their states fit in memory.
_MOST_TRIALS_IN_A_BLOCK = 16384
_MOST_WORK_IN_A_BLOCK = 2**21  # Trials times the work of a step, counted in elements.
_LINKS_PER_ELEMENT = 4  # About this many links cost as much as one element.

# Lanes by the most registers that they serve. More lanes share the cost of decoding each
# instruction, until the registers outgrow the processor's caches, at a few hundred kB.
_WIDTHS = (60, 256), (150, 128), (1000, 64), (np.inf, QUAD)
_LONE_ACCUMULATOR_WIDTH = 768  # Its moves touch very few registers. This is 5% faster than 256.
_ASYNCHRONOUS_WIDTH = 160  # Its steps touch few registers, and a power of 2 would crowd the cache.

MOMENT = " moment"  # A column's name that no user would choose

_ENDLESS_TRIAL = 2.0  # How many seconds are recorded of a model with no duration.
_NONE_IS_CORRECT = -2  # Matches no response, nor the -1 that stands for none.


def step(
    structure: Structure, condition: Condition, row: Floats, seed: int, into: TrialArrays,
    passes: int = 1, deadline: float = np.inf, with_moment: bool = False,
) -> dict[str, Any]:  # fmt: skip
    """Step trials until they respond, and write what they did `into` the arrays.

    Each run of `passes` trials shows one item. Returns the columns of any further responses, those
    that the condition's starts give, and if asked the `MOMENT` at which each decision was made.
    """
    simulation = Simulation(structure, condition, row, seed, passes)
    runs_on = bool(structure.further)
    return simulation.respond(into, deadline=deadline, runs_on=runs_on, with_moment=with_moment)


def record(
    structure: Structure, condition: Condition, row: Floats, seed: int,
    formulas: Sequence[Expr], trials: int, until: float | None = None,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The time of each tick, and the formulas' values as [trial, tick, formula].

    These are the trials that `step` makes with the same seed, but they run on past any response:
    `until` a time, or else to the end of the trial.
    """
    simulation = Simulation(structure, condition, row, seed)
    lead, tick = simulation.timing.lead, simulation.timing.step / simulation.substeps
    ticks = int(recorded_ticks(structure, simulation.timing, until))
    times = np.round(np.arange(ticks + 1) * tick - lead, 12) + 0.0  # Adding 0 turns -0 into 0.
    return times, simulation.watch(formulas, trials, ticks)


def recorded_ticks(structure: Structure, timing: Timing, until: float | None) -> Floats:
    """How many reach `until`, or else the end of the trial."""
    seconds, whole = _ENDLESS_TRIAL if until is None else until, timing.steps * timing.substeps
    ticks = np.trunc((seconds + timing.lead) / (timing.step / timing.substeps) + ROUNDING)
    if until is None:
        ticks = whole if structure.duration is not None else np.minimum(ticks, whole)
    if np.min(ticks) < 0:
        raise ModelError(f"until={until} is before the trial starts.")
    check_limit("steps", np.max(ticks), STEPS)
    return np.asarray(ticks)


def response_of(structure: Structure) -> Response:
    if structure.response is None:
        raise ModelError("The model has no response rule. Add one with net.respond(...).")
    return structure.response


class Simulation:
    """The trials of one condition and seed. Block sizes follow from the model, not the machine.

    Unless it is `with_delay`, their times leave out the non-decision time, which must be separable.
    """

    def __init__(
        self, structure: Structure, condition: Condition, row: Floats, seed: int, passes: int = 1,
        with_delay: bool = True,
    ) -> None:  # fmt: skip
        self.structure, self.condition, self.seed, self.passes = structure, condition, seed, passes
        self.row, self._with_delay = row.reshape(1, -1), with_delay
        self.key = stream_key(seed, condition.name)
        self.timing = clock_of(structure, condition).timing(self.row).of(0)
        self.substeps = int(self.timing.substeps)
        self.ticks = int(self.timing.steps) * self.substeps
        check_limit("ticks in a trial", self.ticks, STEPS)
        arguments = [arg for draw in draws_of(structure) for arg in (*draw.args, as_expr(0))[:3]]
        spreads = structure.cached("spreads", lambda: Formulas(structure.inputs, arguments))
        values = zip(draws_of(structure), spreads(self.row).reshape(-1, 3).tolist(), strict=True)
        # A draw with no spread is left out of the program. The others keep their streams' numbers.
        unread = () if with_delay else _draws_of_delay(structure)
        self.draws = {
            d: (k, own) for k, (d, own) in enumerate(values, 1) if own[0] and d not in unread
        }
        work = (
            structure.size
            + sum(len(block.scales) for block in structure.links) // _LINKS_PER_ELEMENT
        )
        fit_in = max(QUAD, _MOST_WORK_IN_A_BLOCK // (QUAD * work + 1) * QUAD)
        self.block = -(-min(fit_in, _MOST_TRIALS_IN_A_BLOCK) // passes) * passes

    def respond(
        self, into: TrialArrays, deadline: float = np.inf,
        *, runs_on: bool = False, with_moment: bool = False,
    ) -> dict[str, Any]:  # fmt: skip
        """Step trials to their responses. Return their other columns: see `step`."""
        structure, response, timing = self.structure, response_of(self.structure), self.timing
        shown, options = (
            (self.condition.stimuli, bool(self.condition.starts)),
            (self._with_delay, with_moment),
        )
        program, reads = structure.cached(
            ("responding", shown, frozenset(self.draws), runs_on, options),
            lambda: reporting(self._lowering(True, runs_on), response, *options),
        )
        width, ticks = _width_for(program, len(into.times), structure.asynchronous), self.ticks
        if not (runs_on or isinstance(response, Settling)):  # No step after the deadline matters.
            earliest = timing.least_delay - NORMAL_REACH * timing.sd
            last_step = ((deadline - earliest) / timing.scale + timing.lead) / timing.step
            ticks = int(min(ticks, (last_step + 2) * self.substeps))

        pools: dict[int, Floats] = {}  # One a thread, since fresh memory is slow to touch.
        shape = len(program.kept), min(self.block, len(into.times)) + width + LANES

        def step_block(first: int) -> dict[str, Any]:
            pool = pools.setdefault(threading.get_ident(), np.empty(shape))
            part = into.part(first, self.block)
            given, right, columns = self.given(first, len(part.times))
            responses, part.times[:] = np.full(len(part.times), -1, np.int32), np.nan
            finals = np.full((len(reads), len(part.times)), np.nan)
            blown = step_until_response(
                program, self.row, given, self.key, first,
                ticks, self.substeps, width, pool, responses, part.times, reads, finals,
                not structure.accumulators,
            )  # fmt: skip
            if blown >= 0:
                self._explain_blow_up(given[:, blown : blown + 1].copy(), first + blown, runs_on)
            if (np.isfinite(part.times) != (responses >= 0)).any():
                raise ModelError("The response rule or the non-decision time is not a number.")
            part.fill(responses, responses == right, deadline)
            further = (
                further_columns(structure, [self.condition], 0, finals, deadline) if runs_on else {}
            )
            for name in columns.keys() & further:
                raise ModelError(f"Starts cannot add a column {name!r}: the table has one already.")
            return further | columns | ({MOMENT: finals[-1]} if with_moment else {})

        columns = in_threads(step_block, range(0, len(into.times), self.block))
        return {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}

    def watch(self, watched: Sequence[Expr], count: int, ticks: int) -> Floats:
        """Formulas as [trial, tick, formula], on the trials that `respond` would step."""
        check_limit("recorded values", count * (ticks + 1) * len(watched), RECORDED_VALUES)
        runs_on = self.structure.reads_decision_time or bool(find("decision_time", *watched))
        lowering = self._watched_lowering(runs_on)
        program = lowering.watching(list(map(lowering.translator(lowering.end), watched)))
        parts = []
        for first in range(0, count, self.block):
            given = self.given(first, min(self.block, count - first))[0]
            seen, blown = watch(program, self.row, given, self.key, first, ticks, self.substeps)
            refuse_blow_up(lowering, blown, self.substeps)
            parts.append(seen)
        return np.concatenate(parts)

    def _lowering(self, is_shared: bool, runs_on: bool) -> Lowering:
        return Lowering(self.structure, self.condition, is_shared, list(self.draws), runs_on)

    def _watched_lowering(self, runs_on: bool) -> Lowering:
        lowering = self._lowering(False, runs_on)
        if runs_on:
            latched(lowering, response_of(self.structure), with_delay=False)
        return lowering

    def given(self, first: int, count: int) -> tuple[Floats, Any, dict[str, Any]]:
        """A block's draws and starting states, its correct responses, and its other columns."""
        structure, condition = self.structure, self.condition
        given = np.empty((len(self.draws) + structure.size * bool(condition.starts), count))
        for row, (draw, (number, (spread, shared, shape))) in enumerate(self.draws.items()):
            rng = generator(self.seed, condition, first + 1, number)
            given[row] = draws.sample(draw.data, spread, shared, shape, count, self.passes, rng)
        names = structure.response.names if structure.response else ()
        right: Any = (
            names.index(condition.correct) if condition.correct in names else _NONE_IS_CORRECT
        )
        if not condition.starts:
            return given, right, {}

        items = count // self.passes
        starts = condition.starts(generator(self.seed, condition, first + 1), items)
        states = starting_states(starts, structure, self.row[0], items)
        given[len(self.draws) :] = np.repeat(states, self.passes, axis=0).T
        if starts.correct is not None and names:
            matches = np.asarray(starts.correct, str)[:, None] == np.array(names)
            for name in np.asarray(starts.correct)[~matches.any(axis=1)]:
                raise unknown("response", str(name), names)
            right = np.repeat(matches.argmax(axis=1), self.passes)
        return given, right, {k: np.repeat(v, self.passes) for k, v in starts.columns.items()}

    def _explain_blow_up(self, given: Floats, trial: int, runs_on: bool) -> NoReturn:
        """Run the trial again under watch, to find where it first went wrong."""
        lowering = self._watched_lowering(runs_on)
        program = lowering.watching([])
        _, blown = watch(program, self.row, given, self.key, trial, self.ticks, self.substeps)
        refuse_blow_up(lowering, blown, self.substeps)
        raise ModelError(f"The model blew up on trial {trial + 1}.")


def _draws_of_delay(structure: Structure) -> set[Expr]:
    return structure.cached("draws of delay", lambda: set(find("draw", structure.nondecision)))


def _width_for(program: Program, trials: int, is_asynchronous: bool) -> int:
    """As many lanes as keep the registers in the processor's nearest caches."""
    width = next(width for most, width in _WIDTHS if len(program.own.initial) < most)
    if len(program.carried) <= 2 and len(program.own.initial) < _WIDTHS[0][0]:
        width = _LONE_ACCUMULATOR_WIDTH  # It carries only its evidence and its outcome.
    if is_asynchronous and len(program.own.initial) < _WIDTHS[-2][0]:
        width = _ASYNCHRONOUS_WIDTH
    return min(width, -(-trials // QUAD) * QUAD)


def refuse_blow_up(lowering: Lowering, blown: Indices, substeps: int = 1) -> None:
    """Name the element and step of the first run that `watch` found not finite."""
    for tick, register in blown[blown[:, 0] >= 0][:1].tolist():
        raise ModelError(
            f"The model blew up: {lowering.name_of(register)} is not a finite number at step "
            f"{-(-tick // substeps)}. Weaken the weights, bound the rule or shorten the step."
        )
