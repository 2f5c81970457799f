"""The course of each driven runner's drift, threshold and noise, read from the tape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....arrays import Floats
from ....model import Condition, Runner, Structure, find, rewriter, t
from ...simd.compiling import helper, inlined
from ...simd.lanemath import total
from ...simd.lanes import LANES, lane, load, store
from ...simd.random import Words
from ...stepping.clock import Timing
from ...tape.assembler import OWN_STATE, Assembler, register
from ...tape.machine import SETUP, TICK, Indices, Tape, run
from ..fokker_planck.drive import INSET, SHORTEST_STEP, interpolated
from ..slopes import slopes_of
from ..solvability import breaks_in
from ..trajectories import Trajectories
from .knots import LAST_TIME

# A runner's state. With the variance so far as its clock, a runner has unit noise. GAIN is how far
# its mean has closed on the threshold, SPEED the present gain per unit of clock, and RATE the
# clock's units per second.
CLOCK, GAIN, SPEED, RATE = range(4)
STATES = 4

# Gauss-Legendre quadrature over a step, and a last look, with no weight, just before its end.
_nodes, _weights = np.polynomial.legendre.leggauss(LANES - 1)
_LOOKS, _WEIGHTS = np.append((_nodes + 1) / 2, 1 - INSET), np.append(_weights / 2, 0.0)


class Courses(NamedTuple):
    tape: Tape
    time: int  # The time's register. Those of the activations follow.
    closing: Indices  # For each driven runner, the register of its drift less its threshold's.
    variances: Indices
    breaks: Indices  # The registers of the times at which a formula may jump, bend or peak.
    rows: Floats
    horizons: Floats  # For each row, the time after which there is no response.
    trajectories: Floats  # Activations as [row, the network's step, column].
    grids: Floats  # For each row, its trajectories' first time and their step.


class CourseReader:
    """A function from rows of inputs to `Courses`."""

    def __init__(
        self, structure: Structure, condition: Condition, runners: Sequence[Runner]
    ) -> None:
        rises = slopes_of([runner.threshold for runner in runners], {})
        closing = [runner.drift - rise for runner, rise in zip(runners, rises, strict=True)]
        variances = [runner.noise * runner.noise for runner in runners]
        reads = find("activation", *closing, *variances)
        self._trajectories = Trajectories(structure, condition, reads) if reads else None
        assembler = Assembler(structure.inputs)
        leaves = {leaf: register(assembler.allocate(), OWN_STATE) for leaf in [t, *reads]}
        translate, formulas = rewriter(leaves.get), closing + variances
        breaks = assembler.hold(SETUP, list(map(translate, breaks_in(formulas))))
        outputs = np.array(assembler.hold(TICK, list(map(translate, formulas))), np.int32)
        registers = *outputs.reshape(2, -1), np.unique(np.array(breaks, np.int32))
        self._program = assembler.finish(), leaves[t].data, *registers

    def __call__(self, rows: Floats, timing: Timing) -> Courses:
        trajectories = self._trajectories(rows) if self._trajectories else np.zeros((0, 0, 0))
        grids = np.column_stack([-timing.lead, timing.step])
        horizons = np.minimum(timing.limit, LAST_TIME)
        return Courses._make([*self._program, rows, horizons, trajectories, grids])


@inlined
def next_break(courses: Courses, memory: Floats, time: float) -> float:
    following = np.inf
    for at in courses.breaks:
        if memory[at, 0] > time + SHORTEST_STEP:
            following = min(following, memory[at, 0])
    return following


@helper
def advance(
    courses: Courses, row: int, memory: Floats, no_words: Words,
    time: float, step: float, states: Floats,
) -> bool:  # fmt: skip
    """Take `states[driven runner]` through a step. Return whether all of them still make sense."""
    store(memory, courses.time * LANES, time + step * load(_LOOKS, 0))
    for column in range(courses.trajectories.shape[2]):
        for k in range(LANES):
            place = (memory[courses.time, k] - courses.grids[row, 0]) / courses.grids[row, 1]
            value = interpolated(courses.trajectories[row], column, place)
            memory[courses.time + 1 + column, k] = value
    run(courses.tape, TICK, memory, 0, LANES, memory[0], no_words, 0)
    is_sound = True
    for k in range(len(states)):
        closing = load(memory, courses.closing[k] * LANES)
        variance = load(memory, courses.variances[k] * LANES)
        states[k, CLOCK] += step * total(variance * load(_WEIGHTS, 0))
        states[k, GAIN] += step * total(closing * load(_WEIGHTS, 0))
        states[k, RATE] = lane(variance, LANES - 1)
        states[k, SPEED] = lane(closing, LANES - 1) / states[k, RATE]
        is_sound &= abs(states[k, CLOCK] + states[k, GAIN] + states[k, SPEED]) < np.inf
    return is_sound
