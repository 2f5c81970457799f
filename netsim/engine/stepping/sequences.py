"""Stepping whole experiments: each subject's trials in order, and the subjects side by side."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...limits import RECORDED_VALUES, check_limit
from ...model import Expr, Structure, names_read, t
from ..tape.machine import FIRST_INPUT, QUAD, Indices
from .clock import clock_of
from .events import further_columns
from .lowering import draws_of
from .montecarlo import recorded_ticks
from .particles import UNGUIDED, Guide
from .sequence_facts import Facts, Schedule, fixed_formulas
from .sequence_lanes import LAST_TICK, Plan
from .sequence_program import sequence_program
from .sequence_stepper import Watch, step_in_order
from .trials import in_threads, thread_count
from .updates import FIRST_FINAL, registers_of, updates_of

# Subjects in one thread's job. Every trial ends with a few lanes waiting for its slowest, which
# costs less in a wide block, but 200 subjects should still make work for two cores.
_WIDTH, _WIDEST = 4 * QUAD, 8 * QUAD
_FACTS_IN_A_CALL = 2**17  # A megabyte, which stays in the processor's cache.


class Sequences(NamedTuple):
    """What happened, as [subject, trial]. With no response, the response is -1 and the time NaN."""

    responses: Integers
    correct: np.ndarray
    times: Floats
    moments: Floats  # Of the decisions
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
    run = SequenceRun(structure, schedule, seed, are_independent=are_independent)
    first, finals = run.updates.outcome, run.updates.finals * are_independent
    passing = first + FIRST_FINAL + run.updates.finals + np.arange(1 + 2 * len(structure.further))
    held = registers_of(structure.inputs, memories)
    reports = run.reports(np.concatenate([first + np.arange(FIRST_FINAL + finals), held, passing]))
    (responses, correct, times), ends, values, (moments,), others = np.split(
        reports, np.cumsum([FIRST_FINAL, finals, len(held), 1])
    )
    times[responses < 0] = moments[responses < 0] = np.nan
    columns = run.facts.columns | further_columns(
        structure, schedule.conditions, schedule.shown, others, schedule.deadlines
    )
    return Sequences(responses.astype(np.intp), correct > 0, times, moments, values, ends, columns)


def record_sequences(
    structure: Structure, schedule: Schedule, seed: int, formulas: Sequence[Expr],
    until: float | None = None,
) -> Floats:  # fmt: skip
    """As `record`, on the trials of `step_sequences`, as [subject, trial, tick, formula].

    The time comes before the formulas. It is NaN past the end of a trial's recording, as those
    with longer steps have fewer ticks.
    """
    run = SequenceRun(structure, schedule, seed, watched=(t, *formulas))
    ticks = recorded_ticks(structure, run.facts.timing(), until).reshape(schedule.shape)
    shape = *schedule.shape, int(ticks.max()) + 1, 1 + len(formulas)
    check_limit("recorded values", int(np.prod(shape)), RECORDED_VALUES)
    run.seen = np.empty(shape)
    run.reports(np.empty(0))
    times = run.seen[..., 0]
    times[:] = np.where(np.arange(shape[2]) > ticks[..., None], np.nan, times.round(12) + 0.0)
    return run.seen


class SequenceRun:
    """A model that is laid out for a schedule. Any `idle` draws are left out."""

    def __init__(
        self, structure: Structure, schedule: Schedule, seed: int, *, are_independent: bool = False,
        watched: tuple[Expr, ...] = (), idle: Collection[Expr] = (),
    ) -> None:  # fmt: skip
        self.structure, self.schedule, conditions = structure, schedule, schedule.conditions
        self.updates, draws = updates_of(structure), draws_of(structure)
        remembered = set() if are_independent else {m.name for m in structure.memories}
        if are_independent:
            self.updates = self.updates._replace(values=self.updates.values[:0].copy())
        own = frozenset({*schedule.varying, *remembered})
        spreads = fixed_formulas(structure, "spreads", [draw.args[0] for draw in draws])
        idle = frozenset(idle).union(
            draw
            for draw, spread in zip(draws, spreads(schedule.row[None])[0], strict=True)
            if spread == 0 and own.isdisjoint(names_read(draw.args[:1], {}))
        )
        with_delay = not (are_independent and clock_of(structure, conditions[0]).separable)
        lay = partial(sequence_program, structure, conditions, own, idle, with_delay, watched)
        key = "sequence", tuple((c.stimuli, bool(c.starts)) for c in conditions), own, idle
        self.laid = lay() if watched else structure.cached((*key, with_delay), lay)
        for draw in self.laid.draws:
            if not remembered.isdisjoint(names_read(draw.args, {})):
                raise ModelError(f"The shape of ns.{draw} cannot depend on a memory.")
        self.facts = Facts(structure, schedule, self.laid, seed)
        self.seen = np.empty((0, schedule.shape[1], 0, 0))
        self._key = np.random.default_rng(seed).integers(2**64, dtype=np.uint64)

    def reports(self, registers: np.ndarray) -> Floats:
        """Some registers of the updates as each trial ends, as [register, subject, trial]."""
        reports, width = np.empty((len(registers), *self.schedule.shape)), self._width()

        def step_block(first: int) -> None:
            for part, values in self.stretches(first, width, registers.astype(np.int32)):
                reports[:, *part] = values.transpose(1, 2, 0)

        in_threads(step_block, range(0, self.schedule.shape[0], width))
        return reports

    def _width(self) -> int:
        """As wide as keeps the threads busy, unless a subject's trials depend on their block.

        They do where the block is given draws or starts, and where it splits its ticks.
        """
        if len(self.laid.program.given) or self.structure.accumulators:
            return _WIDTH
        subjects, threads = self.schedule.shape[0], thread_count()
        blocks = threads * -(-subjects // (threads * _WIDEST))
        return QUAD * -(-subjects // (blocks * QUAD))

    def stretches(
        self, first: int, most: int, reported: Indices, guide: Guide = UNGUIDED
    ) -> Iterator[tuple[tuple[slice, slice], Floats]]:
        """Step a block of subjects. Yield some trials' place, and [trial, register, subject]."""
        (subjects, trials), laid, varying = self.schedule.shape, self.laid, self.facts.varying
        count = min(most, subjects - first)
        width, rows = -(-count // QUAD) * QUAD, self.facts.count
        between = self.updates.tape.initial[:, None].repeat(width, axis=1)
        between[FIRST_INPUT : self.updates.outcome] = self.schedule.row[:, None]
        length = max(_FACTS_IN_A_CALL // (rows * width), 1)  # Draws are seeded by stretch.
        moved = np.concatenate([laid.program.kept, varying, self.updates.values])
        row = np.append(self.schedule.row, np.zeros(len(laid.optional)))[None]
        for start in range(0, trials, length):
            part = slice(first, first + count), slice(start, min(start + length, trials))
            facts = np.zeros((part[1].stop - start, rows, width))
            substeps = self.facts.fill(facts[..., :count].transpose(1, 2, 0), part)
            plan = Plan(
                varying, laid.finals, moved, reported, len(self.schedule.resets),
                len(laid.inputs), substeps, bool(self.structure.accumulators),
            )  # fmt: skip
            facts[..., count:] = facts[..., :1]  # Spare lanes have sound values, and end at once.
            facts[:, LAST_TICK, count:] = 0
            reports = np.empty((len(facts), len(reported), width))
            sound = step_in_order(
                laid.program, self.updates, plan, row, facts, self._key, first, start, between,
                reports, Watch(laid.watched, self.seen), guide,
            )  # fmt: skip
            if sound < len(facts):
                raise self._blow_up(between[:, :count], start + sound)
            yield part, reports[..., :count]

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
