"""The kernel that steps trials in order, with a subject in each lane."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..simd.compiling import helper, kernel
from ..simd.lanes import LANES, any_lane, first_lane, lane, load, store
from ..simd.random import WORDS, Words, seed_stream
from ..tape.machine import (
    FIRST_FEED,
    FIRST_INPUT,
    LENGTH,
    POSITION,
    QUAD,
    RESPOND,
    SETUP,
    STARTS_STEP,
    Indices,
    reset,
    run,
)
from .lowering import Program
from .splitting import next_move
from .stepper import _LANE_NUMBERS, _blown_register, _choose, _ended, _move
from .updates import CORRECT, FIRST_FINAL, RESPONSE, RT, Updates, move_on, restart

# The facts of a trial: its deadline, the tick and the RT at which it ends if it has no response,
# and the response that is right. Then come its resets, its varying inputs, and what it is given.
DEADLINE, LAST_TICK, LAST_TIME, RIGHT, FIRST_RESET = range(5)

_TRIALS_A_SUBJECT = 2**32  # Each subject's trials have this many random streams to themselves.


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


class _Lanes(NamedTuple):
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


@kernel
def step_in_order(
    program: Program, updates: Updates, plan: Plan, row: Floats, facts: Floats, key: np.uint64,
    first_subject: int, first_trial: int, between: Floats, reports: Floats,
) -> int:  # fmt: skip
    """Step the trials of `facts`, which are [trial, fact, lane]. Return how many were sound.

    `between` holds the registers of the updates, and so the memories, from one call to the next.
    `reports` is filled as [trial, reported register, lane].
    """
    width = facts.shape[2]
    lanes = _Lanes(
        np.empty((len(program.own.initial), width)),
        np.empty((len(program.shared.initial), LANES)),
        np.empty((len(program.test.initial), LANES)),
        between,
        np.empty((WORDS, width), np.uint32),
        np.empty(FIRST_FEED + len(program.feeds)),
        np.empty(width),
        np.empty(width),
        np.empty(width, np.int32),
    )
    waiting = np.empty((len(updates.values), width))
    reset(program.own, lanes.own, row, 0)
    reset(program.shared, lanes.shared, row, 0)
    reset(program.test, lanes.test, row, 0)
    for trial in range(len(facts)):
        for k in range(width):
            stream = (first_subject + k) * _TRIALS_A_SUBJECT + first_trial + trial
            seed_stream(lanes.words, k, key, stream)
        _begin(program, updates, plan, lanes, facts[trial])
        if not _step_trial(program, updates, plan, lanes, facts[trial]):
            return trial
        for place in range(len(plan.reported)):
            for k in range(width):
                reports[trial, place, k] = between[plan.reported[place], k]
        run(updates.tape, SETUP, between, 0, width, lanes.feeds, lanes.words, 0)
        move_on(updates, between, waiting)
    return len(facts)


@helper
def _begin(program: Program, updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats) -> None:
    own, between, width = lanes.own, lanes.between, facts.shape[1]
    first_input = FIRST_RESET + plan.resets
    for place, register in enumerate(plan.varying):
        for k in range(width):
            own[register, k] = facts[first_input + place, k]
        for k in range(width if register < updates.outcome else 0):
            between[register, k] = facts[first_input + place, k]
    restart(updates, between, facts[FIRST_RESET:first_input], lanes.words)
    for register in updates.values:
        for k in range(width):
            own[register, k] = between[register, k]
    for place, register in enumerate(program.given):
        for k in range(width):
            own[register, k] = facts[first_input + len(plan.varying) + place, k]
    for k in range(width):
        lanes.alive[k], lanes.smooth_until[k], lanes.subjects[k] = 1.0, 0.0, k
    lanes.feeds[POSITION], lanes.feeds[LENGTH] = 0, 1
    run(program.shared, SETUP, lanes.shared, 0, LANES, lanes.feeds, lanes.words, 0)
    run(program.own, SETUP, own, 0, width, lanes.feeds, lanes.words, 0)


@helper
def _step_trial(
    program: Program, updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats
) -> bool:
    """Move until every lane's trial has ended. Return False if one has blown up."""
    feeds, count = lanes.feeds, facts.shape[1]
    left, spare, moves = count, 0, 0
    position, smooth_until, soonest_end = 0.0, 0.0 if plan.may_split else np.inf, 0.0
    while left:
        if position >= smooth_until:
            smooth_until = _smooth_until(program, updates, plan, lanes, position, moves)
        tick = int(position)
        end = min(smooth_until, tick + 1.0)
        feeds[POSITION], feeds[LENGTH] = position, end - position
        feeds[STARTS_STEP] = tick == position and tick % plan.substeps == 0
        _move(program.shared, lanes.shared, LANES, feeds, lanes.words, 0)
        for column in range(len(program.feeds)):
            feeds[FIRST_FEED + column] = lanes.shared[program.feeds[column], 0]
        spare = _move(program.own, lanes.own, count, feeds, lanes.words, spare)
        position, moves = end, moves + 1
        answered = _answer(program, updates, plan, lanes, facts, count)
        if answered < 0:
            return False
        left -= answered
        if left and position >= soonest_end:
            soonest_end = np.inf
            for k in range(count):
                last_tick = facts[LAST_TICK, lanes.subjects[k]]
                if lanes.alive[k] and position >= last_tick:
                    if last_tick > 0 and _is_blown(program, lanes, k):
                        return False
                    at = k - k % LANES
                    run(program.own, RESPOND, lanes.own, at, at + LANES, feeds, lanes.words, 0)
                    _end(updates, plan, lanes, facts, k, -1, facts[LAST_TIME, lanes.subjects[k]])
                    left -= 1
                elif lanes.alive[k]:
                    soonest_end = min(soonest_end, last_tick)
        if 0 < left <= count - QUAD:
            count = _close_up(plan, lanes, count, left)
    return True


@helper
def _answer(
    program: Program, updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats, count: int
) -> int:
    """End the trials that respond at this move. Return how many, or -1 if one makes no sense."""
    own, first, last, answered = lanes.own, count, 0, 0
    for at in range(0, count, LANES):
        if any_lane(_ended(program, own, lanes.alive, at)):
            first, last = min(first, at), at + LANES
    if last:
        run(program.own, RESPOND, own, first, last, lanes.feeds, lanes.words, 0)
    for at in range(first, last, LANES):
        ended = _ended(program, own, lanes.alive, at)
        while any_lane(ended):
            k = at + first_lane(ended)
            response, time = _choose(program.outputs, own, k), own[program.outputs[0], k]
            if response < 0 or not np.isfinite(time):
                return -1
            _end(updates, plan, lanes, facts, k, response, time)
            answered += 1
            ended &= ~(load(_LANE_NUMBERS, 0) == k - at)
    return answered


@helper
def _is_blown(program: Program, lanes: _Lanes, k: int) -> bool:
    own = lane(_blown_register(program.carried, lanes.own, k - k % LANES), k % LANES)
    shared = lane(_blown_register(program.shared_carried, lanes.shared, 0), 0)
    return bool(max(own, shared) >= 0)


@helper
def _close_up(plan: Plan, lanes: _Lanes, count: int, left: int) -> int:
    """Move the live trials into the first lanes, so that few wait idle. Return how many to step."""
    fewer, hole = (left + QUAD - 1) // QUAD * QUAD, 0
    for k in range(fewer, count):
        if not lanes.alive[k]:
            continue
        while lanes.alive[hole]:
            hole += 1
        for register in plan.moved:
            lanes.own[register, hole] = lanes.own[register, k]
        for word in range(WORDS):
            lanes.words[word, hole] = lanes.words[word, k]
        lanes.subjects[hole], lanes.smooth_until[hole] = lanes.subjects[k], lanes.smooth_until[k]
        lanes.alive[hole], lanes.alive[k] = 1.0, 0.0
    return fewer


@helper
def _end(
    updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats, k: int, response: int, time: float
) -> None:
    """Note for the updates what a lane's trial did. An answer that comes too late is none."""
    between, first, subject = lanes.between, updates.outcome, lanes.subjects[k]
    if time > facts[DEADLINE, subject] or response < 0:
        response, time = -1, min(time, facts[DEADLINE, subject])
    between[first + RESPONSE, subject], between[first + RT, subject] = response, time
    between[first + CORRECT, subject] = response == facts[RIGHT, subject]
    for place, register in enumerate(plan.finals):
        between[first + FIRST_FINAL + place, subject] = lanes.own[register, k]
    lanes.alive[k] = 0.0


@helper
def _smooth_until(
    program: Program, updates: Updates, plan: Plan, lanes: _Lanes, position: float, moves: int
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
def _load_test(updates: Updates, plan: Plan, lanes: _Lanes, first: int, stride: int) -> None:
    """Give the test the inputs of eight lanes, or with a stride of 0 those of one."""
    for registers in (plan.varying, updates.values):
        for register in registers:
            for each in range(LANES):
                lanes.test[register, each] = lanes.own[register, first + stride * each]
