"""The kernel that steps trials in order, with a subject in each lane."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..simd.alignment import aligned_zeros
from ..simd.compiling import helper, kernel
from ..simd.lanes import LANES, any_lane, first_lane, lane, load
from ..simd.random import WORDS, seed_stream
from ..tape.machine import (
    FIRST_FEED,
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
from .particles import Guide, resample
from .sequence_lanes import (
    DEADLINE,
    FIRST_RESET,
    LAST_TICK,
    LAST_TIME,
    RIGHT,
    Plan,
    Work,
    close_up,
    smooth_until,
)
from .stepper import _LANE_NUMBERS, _blown_register, _choose, _ended, _move
from .updates import CORRECT, FIRST_FINAL, RESPONSE, RT, Updates, move_on, restart

_TRIALS_A_SUBJECT = 2**32  # Each subject's trials have this many random streams to themselves.


class Watch(NamedTuple):
    """What to record. The trials are stepped for that long, also past their ends."""

    registers: Indices  # Set by the RESPOND section
    seen: Floats  # [subject, trial, tick, register], starting before the first tick


@kernel
def step_in_order(
    program: Program, updates: Updates, plan: Plan, row: Floats, facts: Floats, key: np.uint64,
    first_subject: int, first_trial: int, between: Floats, reports: Floats,
    watch: Watch, guide: Guide,
) -> int:  # fmt: skip
    """Step the trials of `facts`, which are [trial, fact, lane]. Return how many were sound.

    `between` holds the registers of the updates, and so the memories, from one call to the next.
    `reports` is filled as [trial, reported register, lane]. If the `guide` has trials, the lanes
    are not subjects but the particles of a filter.
    """
    width = facts.shape[2]
    lanes = Work(
        aligned_zeros((len(program.own.initial), width)),
        aligned_zeros((len(program.shared.initial), LANES)),
        np.empty((len(program.test.initial), LANES)),
        between,
        aligned_zeros((WORDS, width), np.uint32),
        np.empty(FIRST_FEED + len(program.feeds)),
        np.empty(width),
        np.empty(width),
        np.empty(width, np.int32),
    )
    waiting = np.empty((len(updates.values) + 1, width))
    seen = watch.seen[first_subject : first_subject + width]
    reset(program.own, lanes.own, row, 0)
    reset(program.shared, lanes.shared, row, 0)
    reset(program.test, lanes.test, row, 0)
    for trial in range(len(facts)):
        for k in range(width):
            stream = (first_subject + k) * _TRIALS_A_SUBJECT + first_trial + trial
            seed_stream(lanes.words, k, key, stream)
        _begin(program, updates, plan, lanes, facts[trial])
        course = seen[:, first_trial + trial]
        if not _step_trial(program, updates, plan, lanes, facts[trial], watch.registers, course):
            return trial
        for place in range(len(plan.reported)):
            for k in range(width):
                reports[trial, place, k] = between[plan.reported[place], k]
        if len(guide.cells):
            resample(guide, first_trial + trial, updates, between, waiting[0], lanes.subjects)
        run(updates.tape, SETUP, between, 0, width, lanes.feeds, lanes.words, 0)
        move_on(updates, between, waiting)
    return len(facts)


@helper
def _begin(program: Program, updates: Updates, plan: Plan, lanes: Work, facts: Floats) -> None:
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
    program: Program, updates: Updates, plan: Plan, lanes: Work, facts: Floats, watched: Indices,
    course: Floats,
) -> bool:  # fmt: skip
    """Move until every lane's trial has ended. Return False if one has blown up."""
    feeds, count = lanes.feeds, facts.shape[1]
    left, spare, moves, is_watched = count, 0, 0, len(watched) > 0
    position, whole_until, soonest_end = 0.0, 0.0 if plan.may_split else np.inf, 0.0
    if is_watched:
        feeds[POSITION] = -1  # The first values are read at this move's end.
        _note(program, lanes, watched, course, 0)
    while left or position < course.shape[1] - 1:
        if position >= whole_until:
            whole_until = smooth_until(program, updates, plan, lanes, position, moves)
        tick = int(position)
        end = min(whole_until, tick + 1.0)
        feeds[POSITION], feeds[LENGTH] = position, end - position
        feeds[STARTS_STEP] = tick == position and tick % plan.substeps == 0
        _move(program.shared, lanes.shared, LANES, feeds, lanes.words, 0)
        for column in range(len(program.feeds)):
            feeds[FIRST_FEED + column] = lanes.shared[program.feeds[column], 0]
        stepped = facts.shape[1] if is_watched else count
        spare = _move(program.own, lanes.own, stepped, feeds, lanes.words, spare)
        position, moves = end, moves + 1
        if end == tick + 1 < course.shape[1]:
            _note(program, lanes, watched, course, tick + 1)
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
            count = close_up(plan, lanes, count, left, is_watched)
    return True


@helper
def _note(program: Program, lanes: Work, watched: Indices, course: Floats, tick: int) -> None:
    """Fill in one tick of a `course`, which is [subject, tick, register]."""
    run(program.own, RESPOND, lanes.own, 0, len(lanes.alive), lanes.feeds, lanes.words, 0)
    for k, subject in enumerate(lanes.subjects):
        for column in range(len(watched) * (subject < len(course))):
            course[subject, tick, column] = lanes.own[watched[column], k]


@helper
def _answer(
    program: Program, updates: Updates, plan: Plan, lanes: Work, facts: Floats, count: int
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
def _is_blown(program: Program, lanes: Work, k: int) -> bool:
    own = lane(_blown_register(program.carried, lanes.own, k - k % LANES), k % LANES)
    shared = lane(_blown_register(program.shared_carried, lanes.shared, 0), 0)
    return bool(max(own, shared) >= 0)


@helper
def _end(
    updates: Updates, plan: Plan, lanes: Work, facts: Floats, k: int, response: int, time: float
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
