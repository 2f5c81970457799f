"""Stepping whole experiments: each subject's trials in order, and the subjects side by side."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...limits import STEPS, check_limit
from ...model import Condition, Expr, Settling, Structure, as_expr, formulas, names_read
from ..tape.formulas import Formulas
from ..tape.machine import FIRST_INPUT, QUAD
from . import draws
from .clock import clock_of
from .events import further_columns
from .lowering import draws_of
from .montecarlo import Simulation, response_of
from .sequence_program import sequence_program
from .sequence_stepper import DEADLINE, FIRST_RESET, LAST_TICK, RIGHT, Plan, step_in_order
from .trials import in_threads
from .updates import FIRST_FINAL, finals_of, registers_of, updates_of

# Subjects in one thread's job. Every trial ends with a few lanes waiting for its slowest, which
# costs less in a wide block, but 200 subjects should still make work for two cores.
_WIDTH = 4 * QUAD
_FACTS_IN_A_CALL = 2**17  # A megabyte, which stays in the processor's cache.


class Schedule(NamedTuple):
    """What is shown. Each array is [subject, trial], with one row or column if all are alike.

    Attributes:
        shape: The numbers of subjects and of trials.
        conditions: The conditions that occur.
        shown: Each trial's place among those, or -1 once a subject's trials have run out.
        row: The values of the structure's inputs on the first trial.
        varying: The values of those that differ on other trials, but for the memories.
        resets: For each of `resets_of(structure)`, whether such memories start anew.
        deadlines: The time after which a response is none.
    """

    shape: tuple[int, int]
    conditions: Sequence[Condition]
    shown: Integers
    row: Floats
    varying: Mapping[str, Floats]
    resets: Sequence[np.ndarray]
    deadlines: Floats


class Sequences(NamedTuple):
    """What happened, as [subject, trial]. With no response, the response is -1 and the time NaN."""

    responses: Integers
    correct: np.ndarray
    times: Floats
    memories: Floats  # [memory, subject, trial], as each trial began
    finals: Floats  # [final, subject, trial]
    columns: dict[str, np.ndarray]  # Those of further responses, and those that starts add


def step_sequences(
    structure: Structure, schedule: Schedule, seed: int, memories: Sequence[str] = (),
    *, are_independent: bool = False,
) -> Sequences:  # fmt: skip
    """Step every subject's trials, and report the named `memories`.

    Trials that `are_independent` all have the memories that the schedule's row gives. They report
    their decision times, and the values that the updates would read.
    """
    return _Run(structure, schedule, seed, are_independent).results(memories)


class _Run:
    def __init__(
        self, structure: Structure, schedule: Schedule, seed: int, are_independent: bool
    ) -> None:
        self.structure, self.schedule, self.seed = structure, schedule, seed
        self.are_independent, conditions = are_independent, schedule.conditions
        self.updates, self.clocks = (
            updates_of(structure),
            [clock_of(structure, c) for c in conditions],
        )
        self.remembered = set() if are_independent else {m.name for m in structure.memories}
        if are_independent:
            self.updates = self.updates._replace(values=self.updates.values[:0].copy())
        own = frozenset({*schedule.varying, *self.remembered})
        spreads = self._formulas("spreads", [draw.args[0] for draw in draws_of(structure)])
        idle = frozenset(
            draw
            for draw, spread in zip(
                draws_of(structure), spreads(schedule.row[None])[0], strict=True
            )
            if spread == 0 and own.isdisjoint(names_read(draw.args[:1], {}))
        )
        with_delay = not (are_independent and self.clocks[0].separable)
        stimuli = tuple((c.stimuli, bool(c.starts)) for c in conditions)
        self.laid = laid = structure.cached(
            ("sequence", stimuli, own, idle, with_delay),
            lambda: sequence_program(structure, conditions, own, idle, with_delay),
        )
        for draw in laid.draws:
            if not self.remembered.isdisjoint(names_read(draw.args, {})):
                raise ModelError(f"The shape of ns.{draw} cannot depend on a memory.")
        self.row = np.append(schedule.row, np.zeros(len(laid.optional)))[None]
        self.varying = registers_of(
            laid.inputs, [*schedule.varying, *laid.inputs[len(structure.inputs) :]]
        )
        timed = [structure.step, structure.duration, structure.time_scale, structure.nondecision]
        timed += [stimulus.onset for c in conditions for stimulus in c.stimuli]
        self.is_timing_fixed = own.isdisjoint(names_read(formulas(tuple(timed)), {}))

    def _formulas(self, key: Any, values: list[Expr]) -> Formulas:
        inputs = self.structure.inputs
        return self.structure.cached(("sequence", key), lambda: Formulas(inputs, values))

    def results(self, memories: Sequence[str]) -> Sequences:
        subjects, trials = self.schedule.shape
        finals = len(finals_of(self.structure)) * self.are_independent
        outcomes = self.updates.outcome + np.arange(FIRST_FINAL + finals, dtype=np.int32)
        first = self.updates.outcome + FIRST_FINAL + len(finals_of(self.structure))
        further = first + np.arange(2 * len(self.structure.further), dtype=np.int32)
        reported = np.concatenate(
            [outcomes, registers_of(self.structure.inputs, memories), further]
        )
        reports = np.empty((len(reported), subjects, trials))
        columns: dict[str, np.ndarray] = {}
        blocks = range(0, subjects, _WIDTH)
        in_threads(lambda first: self._step_block(first, reported, reports, columns), blocks)
        responses, correct, times = reports[:FIRST_FINAL]
        times[responses < 0] = np.nan
        ends, held, others = np.split(reports[FIRST_FINAL:], [finals, finals + len(memories)])
        plan = self.schedule
        columns |= further_columns(
            self.structure, plan.conditions, plan.shown, others, plan.deadlines
        )
        return Sequences(responses.astype(np.intp), correct > 0, times, held, ends, columns)

    def _step_block(
        self, first: int, reported: Any, reports: Floats, columns: dict[str, np.ndarray]
    ) -> None:
        (subjects, trials), program = self.schedule.shape, self.laid.program
        count = min(_WIDTH, subjects - first)
        width = -(-count // QUAD) * QUAD
        between = self.updates.tape.initial[:, None].repeat(width, axis=1)
        between[FIRST_INPUT : self.updates.outcome] = self.schedule.row[:, None]
        rows = FIRST_RESET + len(self.schedule.resets) + len(self.varying) + len(program.given)
        length = max(_FACTS_IN_A_CALL // (max(rows, len(reported)) * width), 1)
        moved = np.concatenate([program.kept, self.varying, self.updates.values])
        key = np.random.default_rng(self.seed).integers(2**64, dtype=np.uint64)
        for start in range(0, trials, length):
            part = slice(first, first + count), slice(start, min(start + length, trials))
            facts = np.zeros((part[1].stop - start, rows, width))
            substeps = self._fill(facts[..., :count].transpose(1, 2, 0), part, columns)
            plan = Plan(
                self.varying, self.laid.finals, moved, reported, len(self.schedule.resets),
                len(self.laid.inputs), substeps, bool(self.structure.accumulators),
            )  # fmt: skip
            facts[..., count:] = facts[..., :1]  # Spare lanes have sound values, and end at once.
            facts[:, LAST_TICK, count:] = 0
            seen = np.empty((len(facts), len(reported), width))
            sound = step_in_order(
                program, self.updates, plan, self.row, facts, key, first, start, between, seen
            )
            if sound < len(facts):
                raise self._blow_up(between[:, :count], start + sound)
            reports[:, *part] = seen[..., :count].transpose(1, 2, 0)

    def _fill(self, facts: Floats, part: tuple[slice, slice], columns: dict[str, Any]) -> int:
        """Fill in the facts of some trials, as [fact, subject, trial]. Return their substeps."""
        schedule, laid, names = self.schedule, self.laid, response_of(self.structure).names

        def cut(values: np.ndarray) -> np.ndarray:
            return np.broadcast_to(values, schedule.shape)[part]

        shown = cut(schedule.shown)
        inputs = [*map(cut, schedule.varying.values())]
        given = [*map(cut, schedule.resets), *inputs, *(np.take(o, shown) for o in laid.optional)]
        for place, values in enumerate(given, FIRST_RESET):
            facts[place] = values
        rest = facts[FIRST_RESET + len(given) :]
        right = [names.index(c.correct) if c.correct in names else -2 for c in schedule.conditions]
        facts[DEADLINE], facts[RIGHT] = cut(schedule.deadlines), np.take(right, shown)
        rng = np.random.default_rng([self.seed, part[0].start, part[1].start + 1])
        for draw, into in zip(laid.draws, rest, strict=False):
            self._draw(draw, inputs, into, rng)
        if schedule.conditions[0].starts:
            self._start(shown, rest[len(laid.draws) :], facts[RIGHT], part, columns, rng)
        return self._time(facts, shown, inputs)

    def _rows(self, inputs: list[Floats], which: np.ndarray) -> Floats:
        """The structure's inputs on some trials. Memories are as on the first trial."""
        rows = self.schedule.row[None].repeat(which.sum(), axis=0)
        for register, values in zip(self.varying, inputs, strict=False):
            rows[:, register - FIRST_INPUT] = values[which]
        return rows

    def _draw(self, draw: Expr, inputs: list[Floats], into: Floats, rng: Any) -> None:
        arguments = [draw.args[0], (*draw.args, as_expr(0))[2]]  # Its spread and its shape
        is_fixed = self.schedule.varying.keys().isdisjoint(names_read(arguments, {}))
        rows = self.schedule.row[None] if is_fixed else self._rows(inputs, np.isfinite(into))
        kinds, places = np.unique(
            self._formulas(draw, arguments)(rows), axis=0, return_inverse=True
        )
        for k, (spread, shape) in enumerate(kinds.tolist()):
            own = np.ones(into.shape, bool) if is_fixed else places.reshape(into.shape) == k
            if spread:
                into[own] = draws.sample(draw.data, spread, 0, shape, int(own.sum()), 1, rng)

    def _start(
        self, shown: Integers, states: Floats, right: Floats, part: tuple[slice, slice],
        columns: dict[str, Any], rng: np.random.Generator,
    ) -> None:  # fmt: skip
        """Give each trial the starting states of its condition."""
        row = self.schedule.row
        for k in np.unique(shown[shown >= 0]):
            condition, own = self.schedule.conditions[k], shown == k
            simulation = Simulation(self.structure, condition, row, int(rng.integers(2**63)))
            given, right[own], added = simulation.given(0, int(own.sum()))
            states[:, own] = given[-len(states) :]
            for name, values in added.items():
                blank = np.full(self.schedule.shape, None) if name not in columns else None
                columns.setdefault(name, blank)[part][own] = values

    def _time(self, facts: Floats, shown: Integers, inputs: list[Floats]) -> int:
        """Fill in when each trial ends if it has no response. Return the ticks in a step."""
        deadlines, last_ticks, last_times = facts[:RIGHT]
        substeps: set[float] = set()
        for k, clock in enumerate(self.clocks):
            if not (own := shown == k).any():
                continue
            rows = self.schedule.row[None] if self.is_timing_fixed else self._rows(inputs, own)
            timing, deadline = clock.timing(rows), deadlines[own]
            substeps.update(np.unique(timing.substeps).tolist())
            steps = timing.steps
            if not (self.structure.runs_on or isinstance(self.structure.response, Settling)):
                steps = np.minimum(
                    steps, np.ceil((deadline / timing.scale + timing.lead) / timing.step)
                )
            last_ticks[own] = steps * timing.substeps
            last_times[own] = (steps * timing.step - timing.lead) * timing.scale + timing.delay
        check_limit("ticks in a trial", last_ticks.max(), STEPS)
        if len(substeps) > 1:
            raise ModelError(
                "In a network with accumulators, subjects cannot differ in the length of a step. "
                "Simulate them one at a time."
            )
        return int(max(substeps, default=1))

    def _blow_up(self, between: Floats, trial: int) -> ModelError:
        for memory, register in zip(self.structure.memories, self.updates.values, strict=False):
            if not np.isfinite(between[register]).all():
                return memory_blew_up(memory.name, trial)
        return ModelError(
            f"The model blew up on trial {trial + 1}: an activation, the response rule or the "
            "non-decision time is not a number. Weaken the weights, or bound the memory."
        )


def memory_blew_up(name: str, trial: int) -> ModelError:
    return ModelError(
        f"The memory {name} is not a finite number on trial {trial + 1}. Check its update, or "
        "bound it with ns.clip."
    )
