"""How trials end: for each outcome and decision time, its chance and the values that updates read.

A person's RT gives the decision time only up to the spread of the non-decision time. With these
tables, `recall` finds what the values are expected to be, given the response and the RT.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...limits import RECORDED_VALUES, check_limit
from ...model import (
    ACCUMULATOR,
    DRAW,
    NOISE,
    Condition,
    Passage,
    Settling,
    Structure,
    as_expr,
    find,
    formulas,
    names_read,
    walk,
)
from ..distributions.solution import Solution
from ..simd.lanes import LANES
from ..stepping.clock import Timing, clock_of, deciding_inputs
from ..stepping.lowering import Lowering, Program
from ..stepping.netlowering import is_deterministic
from ..stepping.sequence_facts import Schedule
from ..stepping.sequence_program import final_values
from ..stepping.sequences import step_sequences
from ..stepping.updates import finals_of
from ..stepping.watching import watch
from ..tape.machine import QUAD

# The columns of `Endings.timing`. Bin k stands for an RT of ORIGIN + k * SPACING, before the spread
# of the non-decision time: two uniforms and a normal.
ORIGIN, SPACING, WIDE, NARROW, SD = range(5)

_LEAST_SPACING = 0.004  # In seconds. Finer bins would cost time, and change no expectation.
_MOST_BINS_IN_A_STEP = 4  # Where a network drives an accumulator, which may decide within a step
# Every bin has at least this chance, so that an RT which the model cannot give is still read as
# the decision time that it implies.
_LEAST_MASS = 1e-30
_LANES = 4 * QUAD
_REMEMBERED = 400  # Simulated tables


class Endings(NamedTuple):
    """Tables for some rows of inputs. The last outcome stands for no response."""

    masses: Floats  # [table, outcome, bin], in proportion to the chances
    means: Floats  # [table, outcome, final, bin]. If it makes no difference there is one outcome.
    tables: Integers  # Each row's. Rows that differ only in their non-decision time share one.
    timing: Floats  # [row, column]

    @classmethod
    def joined(cls, parts: Sequence["Endings"]) -> "Endings":
        """Each is continued with its last bin, to a common length in whole lanes."""
        bins = -(-max(part.masses.shape[-1] for part in parts) // LANES) * LANES
        starts, first = np.cumsum([0, *(len(part.masses) for part in parts)]), parts[0]
        masses = np.full((starts[-1], first.masses.shape[1], bins), _LEAST_MASS)
        means = np.empty((starts[-1], *first.means.shape[1:3], bins))
        for part, start in zip(parts, starts, strict=False):
            rows, count = slice(start, start + len(part.masses)), part.masses.shape[-1]
            masses[rows, :, :count], means[rows, ..., :count] = part.masses, part.means
            means[rows, ..., count:] = part.means[..., -1:]
        tables = np.concatenate([part.tables + at for part, at in zip(parts, starts, strict=False)])
        return cls(masses, means, tables, np.concatenate([part.timing for part in parts]))

    def of_rows(self, rows: Integers) -> "Endings":
        return self._replace(tables=self.tables[rows], timing=self.timing[rows])


def ends_at_random(structure: Structure, condition: Condition) -> bool:
    """Whether what the updates read would be uncertain, even if the decision time were known."""
    nodes = list(walk(finals_of(structure)))
    if any(node.depends & (NOISE | DRAW | ACCUMULATOR) for node in nodes):
        return True
    return bool(nodes) and not is_deterministic(structure, condition)


def has_one_ending(structure: Structure, condition: Condition) -> bool:
    """Whether the updates read from the one path at the decision, so that `followed` can serve."""
    is_timed = clock_of(structure, condition).separable
    is_timed &= not isinstance(structure.response, Settling)  # It counts changes, not time.
    is_timed &= not structure.runs_on  # The path after a response depends on when that came.
    return is_timed and not ends_at_random(structure, condition)


def keeps_decisions(structure: Structure) -> bool:
    """Whether a solution keeps its decision times. A smooth curve takes a normal into itself."""
    kinds = {draw.data for draw in find("draw", structure.nondecision)}
    return kinds <= {"uniform"} or not isinstance(structure.response, Passage)


def followed(
    structure: Structure, condition: Condition, rows: Floats, horizon: float, outcomes: int,
    decisions: Solution | None,
) -> Endings:  # fmt: skip
    """From the one path of each row, up to an RT of `horizon`.

    Without the `decisions`, all bins count as equally likely. See `keeps_decisions`.
    """
    timing = clock_of(structure, condition).timing(rows)
    parts, is_smooth = 1, isinstance(structure.response, Passage)
    if structure.modules and structure.accumulators:
        parts = int(np.clip(timing.step.max() / _LEAST_SPACING, 1, _MOST_BINS_IN_A_STEP))
    program, path_inputs = structure.cached(
        ("endings", condition.stimuli, parts), lambda: _path_program(structure, condition, parts)
    )
    steps = np.minimum(timing.steps, (horizon / timing.scale + timing.lead) // timing.step + 1)
    tick, ticks = timing.step / parts, int(steps.max()) * parts
    stride = max(int(_LEAST_SPACING / tick.max()), 1) if is_smooth else 1
    distinct, tables = distinct_rows(rows[:, deciding_inputs(structure)])
    run, path_of = distinct_rows(rows[distinct][:, path_inputs])
    check_limit("recorded values", len(run) * ticks * len(program.outputs), RECORDED_VALUES)
    no_draws, own = np.zeros((len(program.given), len(run))), timing.of(distinct)
    paths = watch(program, rows[distinct[run]], no_draws, np.uint64(0), 0, ticks, parts)[0]
    taken = np.minimum(np.arange(0, ticks + 1, stride), own.steps[:, None].astype(int) * parts)
    means = paths[path_of[:, None], taken].transpose(0, 2, 1)[:, None]
    masses, spacings = np.ones((len(distinct), outcomes + 1, taken.shape[1])), tick * stride
    if decisions is not None:
        for spacing in np.unique(spacings):
            alike, times = spacings[distinct] == spacing, np.arange(taken.shape[1]) * spacing
            found = decisions.decision_densities(distinct[alike], times, own.lead[alike], spacing)
            masses[alike, :-1] = found + _LEAST_MASS
    return Endings(masses, means, tables, _timing(timing, spacings))


def distinct_rows(rows: Floats) -> tuple[Integers, Integers]:
    """The first of each different row, and every row's place among those."""
    padded = np.ascontiguousarray(np.column_stack([rows, np.zeros(len(rows))]))  # Never empty
    keys = padded.view(f"V{padded[0].nbytes}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _path_program(
    structure: Structure, condition: Condition, parts: int
) -> tuple[Program, Integers]:
    """A program that watches the finals, and the inputs that they depend on."""
    modules_alone = dataclasses.replace(structure, accumulators=())
    vars(modules_alone)["inputs"] = structure.inputs
    clock = dataclasses.replace(clock_of(structure, condition), substeps=as_expr(parts))
    modules_alone.cached(("clock", condition.stimuli), lambda: clock)
    lowering = Lowering(modules_alone, condition, is_shared=False)
    course = structure.modules, structure.links, condition.stimuli, structure.memories, clock.step
    names = names_read(formulas(course), {})
    program = lowering.watching(final_values(lowering, finals_of(structure)))
    return program, np.flatnonzero([name in names for name in structure.inputs])


def _timing(timing: Timing, spacing: Floats) -> Floats:
    """The spread is widened to cover the bins, so that expectations are smooth in the RT."""
    spacing = spacing * timing.scale
    sd = np.hypot(timing.sd, timing.gamma_sd)  # For an expectation, a gamma is near enough normal.
    wide, narrow = (
        np.maximum(timing.wide, spacing),
        np.maximum(timing.narrow, spacing * (sd == 0)),
    )
    origin = timing.delay - timing.lead * timing.scale
    return np.column_stack([origin, spacing, wide, narrow, sd])


def simulated(
    structure: Structure, condition: Condition, row: Floats, horizon: float, outcomes: int,
    outcome_of: Integers, trials: int, seed: int, known: dict[Any, tuple[Floats, Floats]],
) -> Endings:  # fmt: skip
    """From stepped trials of one row.

    `outcome_of` is [whether correct, response], with -1 for a response that counts as none. Recent
    tables are kept in `known`, as a search that moves only the updates asks for them again.
    """
    timing = clock_of(structure, condition).timing(row[None])
    own, key = timing.of(0), (condition, row[deciding_inputs(structure)].tobytes(), trials, seed)
    spacing = own.step * max(int(_LEAST_SPACING / own.step), 1)
    spacing = _LEAST_SPACING if structure.accumulators else spacing
    if key not in known:
        schedule = Schedule(
            (_LANES, -(-trials // _LANES)), [condition], np.array(0), row, {}, [], np.array(np.inf)
        )
        done = step_sequences(structure, schedule, seed, are_independent=True)
        chosen = outcome_of[done.correct.astype(int), done.responses]
        chosen = np.where(done.responses < 0, -1, chosen).ravel() % (outcomes + 1)
        last = (horizon / own.scale + own.lead) // spacing + 1
        if clock_of(structure, condition).separable:
            last = min(last, np.ceil(own.steps * own.step / spacing))
        bins = np.fmin(np.rint((done.times.ravel() + own.lead) / spacing), last).clip(0)
        finals = done.finals.reshape(len(done.finals), -1)
        known[key] = _tallied(chosen, bins.astype(np.intp), finals, (outcomes + 1, int(last) + 1))
    known[key] = masses, means = known.pop(key)
    for old in list(known)[:-_REMEMBERED]:
        del known[old]
    return Endings(
        masses[None], means[None], np.zeros(1, np.intp), _timing(timing, np.array([spacing]))
    )


def _tallied(
    outcomes: Integers, bins: Integers, finals: Floats, shape: tuple[int, int]
) -> tuple[Floats, Floats]:
    """The count in each [outcome, bin], and the means. Empty bins take their neighbours' means."""
    places = np.ravel_multi_index((outcomes, bins), shape)
    sums = [
        np.bincount(places, each, shape[0] * shape[1]).reshape(shape) for each in (None, *finals)
    ]
    by_outcome = np.stack(sums, axis=1).astype(float)
    by_outcome[-1] = by_outcome.sum(axis=0)  # A trial with no response might have gone either way.
    means = np.empty((shape[0], len(finals), shape[1]))
    for outcome, own in enumerate(by_outcome):
        counts, *totals = own if own[0].any() else by_outcome[-1]
        seen = np.flatnonzero(counts)
        for final, total in enumerate(totals):
            means[outcome, final] = np.interp(np.arange(shape[1]), seen, total[seen] / counts[seen])
    return by_outcome[:, 0] + _LEAST_MASS, means
