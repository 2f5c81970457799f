"""The kernel that steps trials in order, with a subject in each lane."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..simd.compiling import helper, kernel
from ..simd.lanes import LANES, any_lane, first_lane, lane
from ..simd.random import WORDS, Words, seed_stream
from ..tape.machine import (
    FIRST_FEED,
    LENGTH,
    POSITION,
    RESPOND,
    SETUP,
    STARTS_STEP,
    Indices,
    reset,
    run,
)
from .lowering import Program
from .splitting import next_move
from .stepper import _blown_register, _choose, _ended, _move
from .updates import CORRECT, FIRST_FINAL, RESPONSE, RT, Updates, move_on, restart

# The facts of a trial: its deadline, the tick and the RT at which it ends if it has no response,
# and the response that is right. Then come its resets, its varying inputs, and what it is given.
DEADLINE, LAST_TICK, LAST_TIME, RIGHT, FIRST_RESET = range(5)

_TRIALS_A_SUBJECT = 2**32  # Each subject's trials have this many random streams to themselves.


class Plan(NamedTuple):
    """Registers that join a program to its updates."""

    varying: Indices  # The inputs that the facts give.
    finals: Indices  # In the program.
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
        lanes.alive[k], lanes.smooth_until[k] = 1.0, 0.0
    lanes.feeds[POSITION], lanes.feeds[LENGTH] = 0, 1
    run(program.shared, SETUP, lanes.shared, 0, LANES, lanes.feeds, lanes.words, 0)
    run(program.own, SETUP, own, 0, width, lanes.feeds, lanes.words, 0)


@helper
def _step_trial(
    program: Program, updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats
) -> bool:
    """Move until every lane's trial has ended. Return False if one has blown up."""
    own, feeds, alive, width = lanes.own, lanes.feeds, lanes.alive, facts.shape[1]
    left, spare, moves = width, 0, 0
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
        spare = _move(program.own, own, width, feeds, lanes.words, spare)
        position, moves = end, moves + 1
        for at in range(0, width, LANES):
            ended = _ended(program, own, alive, at)
            if not any_lane(ended):
                continue
            run(program.own, RESPOND, own, at, at + LANES, feeds, lanes.words, 0)
            while any_lane(ended):
                k = at + first_lane(ended)
                response, time = _choose(program.outputs, own, k), own[program.outputs[0], k]
                if response < 0 or not np.isfinite(time):
                    return False
                _end(updates, plan, lanes, facts, k, response, time)
                left, ended = left - 1, _ended(program, own, alive, at)
        if left and position >= soonest_end:
            soonest_end = np.inf
            for k in range(width):
                if alive[k] and position >= facts[LAST_TICK, k]:
                    at = k - k % LANES
                    is_blown = lane(_blown_register(program.carried, own, at), k - at) >= 0
                    is_blown |= (
                        lane(_blown_register(program.shared_carried, lanes.shared, 0), 0) >= 0
                    )
                    if is_blown and facts[LAST_TICK, k] > 0:
                        return False
                    run(program.own, RESPOND, own, at, at + LANES, feeds, lanes.words, 0)
                    _end(updates, plan, lanes, facts, k, -1, facts[LAST_TIME, k])
                    left -= 1
                elif alive[k]:
                    soonest_end = min(soonest_end, facts[LAST_TICK, k])
    return True


@helper
def _end(
    updates: Updates, plan: Plan, lanes: _Lanes, facts: Floats, k: int, response: int, time: float
) -> None:
    """Note for the updates what a lane's trial did. An answer that comes too late is none."""
    if time > facts[DEADLINE, k] or response < 0:
        response, time = -1, min(time, facts[DEADLINE, k])
    between, first = lanes.between, updates.outcome
    between[first + RESPONSE, k], between[first + RT, k] = response, time
    between[first + CORRECT, k] = response == facts[RIGHT, k]
    for place, register in enumerate(plan.finals):
        between[first + FIRST_FINAL + place, k] = lanes.own[register, k]
    lanes.alive[k] = 0.0


@helper
def _smooth_until(
    program: Program, updates: Updates, plan: Plan, lanes: _Lanes, position: float, moves: int
) -> float:
    """How far every live lane can go in one move, or in whole ticks. See `splitting`."""
    soonest = np.inf
    for k in range(len(lanes.alive)):
        if not lanes.alive[k]:
            continue
        if position >= lanes.smooth_until[k]:
            for registers in (plan.varying, updates.values):
                for register in registers:
                    for each in range(LANES):
                        lanes.test[register, each] = lanes.own[register, k]
            lanes.smooth_until[k] = position + next_move(
                program.test,
                program.is_rough,
                lanes.test,
                lanes.words,
                plan.inputs,
                position,
                moves,
            )
        soonest = min(soonest, lanes.smooth_until[k])
    return soonest
