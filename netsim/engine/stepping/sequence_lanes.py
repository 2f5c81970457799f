"""The lanes in which a sequence's trials are stepped: packing them, and pacing their moves."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..simd.compiling import helper, inlined
from ..simd.lanes import LANES, store
from ..simd.random import WORDS, Words
from ..tape.machine import FIRST_INPUT, QUAD, SETUP, Indices, run
from .lowering import Program
from .splitting import next_move
from .updates import Updates

# The facts of a trial: its deadline, the tick and the RT at which it ends if it has no response,
# and the response that is right. Then come its resets, its varying inputs, and what it is given.
DEADLINE, LAST_TICK, LAST_TIME, RIGHT, FIRST_RESET = range(5)


class Plan(NamedTuple):
    """Registers that join a program to its updates."""

    varying: Indices  # The inputs that the facts give.
    finals: Indices  # In the program.
    moved: Indices  # All that a trial has of its own in the program.
    reported: Indices  # In the updates, as they are before each memory changes.
    resets: int  # How many the facts hold.
    inputs: int  # How many the program has.
    substeps: int
    may_split: bool


class Work(NamedTuple):
    """The arrays that a trial works in."""

    own: Floats
    shared: Floats
    test: Floats
    between: Floats  # The registers of the updates
    words: Words
    feeds: Floats
    alive: Floats
    smooth_until: Floats
    subjects: Indices  # Whose trial each lane holds now


@helper
def close_up(plan: Plan, lanes: Work, count: int, left: int, keeps_ended: bool) -> int:
    """Move the live trials into the first lanes, so that few wait idle. Return how many to step."""
    fewer, hole = (left + QUAD - 1) // QUAD * QUAD, 0
    for k in range(fewer, count):
        if not lanes.alive[k]:
            continue
        while lanes.alive[hole]:
            hole += 1
        for register in plan.moved:
            _shift(lanes.own[register], k, hole, keeps_ended)
        for word in range(WORDS):
            _shift(lanes.words[word], k, hole, keeps_ended)
        _shift(lanes.subjects, k, hole, True)
        _shift(lanes.alive, k, hole, True)
        lanes.smooth_until[hole] = lanes.smooth_until[k]
    return fewer


@inlined
def _shift(row: np.ndarray, source: int, target: int, swaps: bool) -> None:
    value = row[source]
    if swaps:
        row[source] = row[target]
    row[target] = value


@helper
def smooth_until(
    program: Program, updates: Updates, plan: Plan, lanes: Work, position: float, moves: int
) -> float:
    """How far every live lane can go in one move, or in whole ticks. See `splitting`.

    Finding a lane's length takes a whole run of the test. So the length that one lane needs is
    first tried on the next eight, all in one run.
    """
    soonest, length, tried_from, test = np.inf, 0.0, -LANES, lanes.test
    for k in range(len(lanes.alive)):
        if not lanes.alive[k]:
            continue
        if position >= lanes.smooth_until[k]:
            if length and k >= tried_from + LANES:
                tried_from = min(k, len(lanes.alive) - LANES)
                _load_test(updates, plan, lanes, tried_from, 1)
                store(test, (FIRST_INPUT + plan.inputs) * LANES, position)
                store(test, (FIRST_INPUT + plan.inputs + 1) * LANES, length)
                run(program.test, SETUP, test, 0, LANES, lanes.feeds, lanes.words, 0)
            if not length or test[program.is_rough, k - tried_from] > 0:
                _load_test(updates, plan, lanes, k, 0)
                length = next_move(
                    program.test, program.is_rough, test, lanes.words, plan.inputs, position, moves
                )
                tried_from = -LANES
            lanes.smooth_until[k] = position + length
        soonest = min(soonest, lanes.smooth_until[k])
    return soonest


@helper
def _load_test(updates: Updates, plan: Plan, lanes: Work, first: int, stride: int) -> None:
    """Give the test the inputs of eight lanes, or with a stride of 0 those of one."""
    for registers in (plan.varying, updates.values):
        for register in registers:
            for each in range(LANES):
                lanes.test[register, each] = lanes.own[register, first + stride * each]
