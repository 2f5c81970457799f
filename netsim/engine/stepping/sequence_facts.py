"""What each trial of a sequence is given: its inputs, its draws, and the time that it may take."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...limits import STEPS, check_limit
from ...model import Condition, Expr, Settling, Structure, as_expr, formulas, names_read
from ..tape.formulas import Formulas
from ..tape.machine import FIRST_INPUT
from . import draws
from .clock import Timing, clock_of
from .montecarlo import Simulation, response_of
from .sequence_lanes import DEADLINE, FIRST_RESET, RIGHT
from .sequence_program import SequenceProgram
from .updates import registers_of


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


class Facts:
    """Fills in the facts that `step_in_order` reads.

    Attributes:
        varying: The registers of the inputs that they give.
        count: How many facts a trial has.
        columns: Those that the conditions' starts add, as [subject, trial].
    """

    def __init__(
        self, structure: Structure, schedule: Schedule, laid: SequenceProgram, seed: int
    ) -> None:
        self.structure, self.schedule, self.laid, self.seed = structure, schedule, laid, seed
        self.clocks = [clock_of(structure, condition) for condition in schedule.conditions]
        optional = laid.inputs[len(structure.inputs) :]
        self.varying = registers_of(laid.inputs, [*schedule.varying, *optional])
        self.count = FIRST_RESET + len(schedule.resets) + len(self.varying)
        self.count += len(laid.program.given)
        self.columns: dict[str, np.ndarray] = {}
        timed = [structure.step, structure.duration, structure.time_scale, structure.nondecision]
        timed += [stimulus.onset for c in schedule.conditions for stimulus in c.stimuli]
        read = names_read(formulas(tuple(timed)), {})
        self.is_timing_fixed = schedule.varying.keys().isdisjoint(read)

    def fill(self, facts: Floats, part: tuple[slice, slice]) -> int:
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
            self._start(shown, rest[len(laid.draws) :], facts[RIGHT], part, rng)
        return self._time(facts, shown, inputs)

    def timing(self) -> Timing:
        """That of every subject's every trial. Conditions that start late wait for the others."""
        schedule = self.schedule
        inputs = [np.broadcast_to(each, schedule.shape) for each in schedule.varying.values()]
        every = np.ones(schedule.shape, bool)
        rows = schedule.row[None] if self.is_timing_fixed else self._rows(inputs, every)
        columns = np.max([clock.timing(rows) for clock in self.clocks], axis=0)
        return Timing._make(np.broadcast_to(columns, (len(columns), every.size)))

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
            fixed_formulas(self.structure, draw, arguments)(rows), axis=0, return_inverse=True
        )
        for k, (spread, shape) in enumerate(kinds.tolist()):
            own = np.ones(into.shape, bool) if is_fixed else places.reshape(into.shape) == k
            if spread:
                into[own] = draws.sample(draw.data, spread, 0, shape, int(own.sum()), 1, rng)

    def _start(
        self, shown: Integers, states: Floats, right: Floats, part: tuple[slice, slice],
        rng: np.random.Generator,
    ) -> None:  # fmt: skip
        """Give each trial the starting states of its condition."""
        row = self.schedule.row
        for k in np.unique(shown[shown >= 0]):
            condition, own = self.schedule.conditions[k], shown == k
            simulation = Simulation(self.structure, condition, row, int(rng.integers(2**63)))
            given, right[own], added = simulation.given(0, int(own.sum()))
            states[:, own] = given[-len(states) :]
            for name, values in added.items():
                if name not in self.columns:  # Another thread may be making it too.
                    self.columns.setdefault(name, np.full(self.schedule.shape, None))
                self.columns[name][part][own] = values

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


def fixed_formulas(structure: Structure, key: Any, values: list[Expr]) -> Formulas:
    return structure.cached(("sequence", key), lambda: Formulas(structure.inputs, values))
