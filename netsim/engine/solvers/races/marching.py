"""Following a race's driven runners through time, laying the knots on the way."""

import math
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Integers
from ...distributions.tabulation import Samples
from ...simd.compiling import helper, inlined, kernel
from ...simd.lanes import LANES, copies, lane
from ...simd.random import Words
from ...tape.machine import SETUP, reset, run
from ..faults import NOT_FINITE, OUT_OF_KNOTS
from .courses import CLOCK, GAIN, RATE, SPEED, STATES, Courses, advance, next_break
from .densities import solve_steady
from .kinds import CONSTANTS, DRIVEN, FAR, NEAR, SD
from .knots import first_time, least_pace, pace, side_by_side, steady_pace
from .volterra import HISTORIES, LOG_DENSITY, solve_knot, weigh

_SHRINKAGE_PER_LEVEL = 1.5  # The error is then about a fifth.
# The integrals need closer knots than a curve does. With these, level 0 is within about 2e-5.
_EXTRA_PACE, _LEAST_PACE = 1.1, 2.0
# With little noise the integrand is short: it decays at a rate of (distance / clock)² / 2. Within
# _MASS_SDS of the threshold, it may decay this much from knot to knot. Past _FORGETFUL decays in
# the time so far, the whole integral is below 1e-4 of the density, and is left to be coarse.
_DECAY_A_KNOT, _MASS_SDS, _FORGETFUL = 0.8, 3.0, 3000.0

# The march starts at this time, or sooner if the threshold is near. Until a runner is _FIRST_SDS
# from its threshold nothing can happen, so those steps are no knots.
_FIRST_STEP, _START_SDS, _FIRST_SDS = 1e-4, 30.0, 9.0
_CALM_SDS, _MOST_HASTE = 6.0, 2.5  # Further away than this, steps lengthen by up to this factor.

# After a break the density goes as the root of the time since. So within this share of the time,
# on either side, steps shrink as the root of the distance.
_NEAR_A_BREAK = 0.5
_STRETCH = 1.3  # A step may grow by this factor to reach a break, so as to leave no sliver.
_LEAST_LOG_SURVIVAL = -100.0  # From here on the tail is taken as exponential.
_LONG = 5.0  # After these seconds, it pays to ask whether steady runners have ended the race.
_MOST_STEPS_A_KNOT = 4  # Steps that are no knots count towards the room too, at this rate.


class _Workspace(NamedTuple):
    memory: Floats  # The tape's registers.
    no_words: Words  # The tape asks for a random state, which a course never uses.
    states: Floats  # [driven runner, state]
    histories: Floats  # [driven runner, row, knot]
    weights: Floats
    twins: Integers  # For each, the first whose course has been the same so far.
    first_speeds: Floats  # NaN once the speed has changed.
    constants: Floats  # The run's, in every lane.


@kernel
def march(
    courses: Courses, kinds: Integers, driven: Integers, constants: Floats, levels: Floats,
    survivals: Floats, out: Samples, faults: Integers,
) -> None:  # fmt: skip
    """Fill in each run's knots, and the `driven` runners' own log densities and log survivals."""
    room, count = out.times.shape[1], len(driven)
    work = _Workspace(
        np.empty((len(courses.tape.initial), LANES)), np.empty((4, 0), np.uint32),
        np.empty((count, STATES)), np.zeros((count, HISTORIES, room)), np.zeros(room),
        np.empty(count, np.intp), np.empty(count), np.empty((len(kinds), CONSTANTS, LANES)),
    )  # fmt: skip
    for number in range(len(constants)):
        row = number % len(courses.rows)
        reset(courses.tape, work.memory, courses.rows[row : row + 1], 0)
        run(courses.tape, SETUP, work.memory, 0, LANES, work.weights, work.no_words, 0)
        side_by_side(constants, number, number, work.constants)
        scale = _SHRINKAGE_PER_LEVEL ** -levels[number]
        faults[number] = _march_run(
            courses, row, kinds, driven, constants[number], scale, work, survivals, out, number
        )


@helper
def _march_run(
    courses: Courses, row: int, kinds: Integers, driven: Integers, constants: Floats,
    scale: float, work: _Workspace, survivals: Floats, out: Samples, number: int,
) -> int:  # fmt: skip
    """Return a fault, or 0."""
    times, logs, alive = out.times[number], out.logs[number], survivals[number]
    horizon, steady_from = courses.horizons[row], first_time(kinds, constants, _FIRST_SDS)
    step = min(_FIRST_STEP * scale**4, steady_from / 2, horizon / 64)
    for k in range(len(driven)):
        work.states[k, CLOCK] = work.states[k, GAIN] = work.twins[k] = 0
        near = constants[driven[k], NEAR] / _START_SDS
        step = min(step, (near / constants[driven[k], SD]) ** 2)
    time, origin, count, first = 0.0, 0.0, 0, 0
    for steps in range(_MOST_STEPS_A_KNOT * len(times)):
        following = next_break(courses, work.memory, time)
        to_end = min(following, horizon) - time
        is_there = to_end < _STRETCH * step
        step = to_end if is_there else min(step, to_end / 2)
        if count == len(times):
            break
        if not advance(courses, row, work.memory, work.no_words, time, step, work.states):
            return NOT_FINITE
        _note_likeness(work, driven, constants, steps == 0)
        time = min(following, horizon) if is_there else time + step
        nearest, needed = _survey(work.states, driven, constants, time)
        if count or nearest < _FIRST_SDS or time > min(steady_from, horizon / 8):
            times[count], out.origins[number, count] = time, time if is_there else origin
            weigh(times, work.weights, count, first)
            unfinished = _solve_runners(work, driven, constants, logs, alive, count)
            out.counts[number] = count = count + 1
            if time > _LONG:
                unfinished += _steady_log_survival(kinds, constants, time)
            if time >= horizon or (count > LANES and unfinished < _LEAST_LOG_SURVIVAL):
                return 0
        if is_there:
            origin, first = time, max(count - 1, 0)
        step = scale * time / _pace(kinds, work.constants, time, nearest, needed)
        step *= _easing(time - origin if origin else np.inf, step, time)
        step *= _easing(next_break(courses, work.memory, time) - time, step, time)
    return OUT_OF_KNOTS


@inlined
def _pace(kinds: Integers, constants: Floats, time: float, nearest: float, needed: float) -> float:
    """The knots per unit of log time, for all the runners."""
    haste = min(1 + (max(nearest - _CALM_SDS, 0.0) / (_FIRST_SDS - _CALM_SDS)) ** 2, _MOST_HASTE)
    own = max(_EXTRA_PACE * math.hypot(lane(least_pace(copies(time)), 0), needed), _LEAST_PACE)
    return float(max(own / haste, lane(steady_pace(kinds, constants, copies(time)), 0)))


@inlined
def _steady_log_survival(kinds: Integers, constants: Floats, time: float) -> float:
    unfinished = 0.0
    for k in range(len(kinds)):
        if kinds[k] != DRIVEN:
            unfinished += lane(solve_steady(kinds[k], constants[k], copies(time))[1], 0)
    return unfinished


@inlined
def _easing(distance: float, step: float, time: float) -> float:
    """The factor for a step at this distance from a break."""
    reach = _NEAR_A_BREAK * time
    return math.sqrt(1 - reach / (distance + step * step / (4 * reach) + reach))


@inlined
def _survey(
    states: Floats, driven: Integers, constants: Floats, time: float
) -> tuple[float, float]:
    """The fewest SDs that any runner has to go, and the pace of knots that they need.

    The pace is a smooth stand-in for the highest, since the rule needs steps that change smoothly.
    """
    nearest, needed = np.inf, 0.0
    for k in range(len(driven)):
        clock, root = states[k, CLOCK], math.sqrt(states[k, CLOCK])
        for end in (NEAR, FAR):
            z = (constants[driven[k], end] - states[k, GAIN]) / root
            slope = -time * states[k, RATE] * (states[k, SPEED] / root + z / (2 * clock))
            decay = time * states[k, RATE] * (constants[driven[k], end] / clock) ** 2 / 2
            relevance = 1 / ((1 + (z / _MASS_SDS) ** 4) * (1 + (decay / _FORGETFUL) ** 2))
            needed += lane(pace(copies(z), copies(slope)), 0) ** 4
            needed += (relevance * decay / _DECAY_A_KNOT) ** 4
            nearest = min(nearest, z)
    return nearest, math.sqrt(math.sqrt(needed / 2))


@inlined
def _note_likeness(work: _Workspace, driven: Integers, constants: Floats, is_first: bool) -> None:
    """Keep track of the runners that are twins, and of those whose speed has never changed."""
    states, twins = work.states, work.twins
    for k in range(len(driven)):
        if is_first:
            work.first_speeds[k] = states[k, SPEED]
        if states[k, SPEED] != work.first_speeds[k]:
            work.first_speeds[k] = np.nan
    for k in range(len(driven) - 1, 0, -1):
        twin = k
        for other in range(k - 1, twins[k] - 1, -1):
            is_same = twins[other] == twins[k]
            for state in range(STATES):
                is_same &= states[other, state] == states[k, state]
            for end in (NEAR, FAR):
                is_same &= constants[driven[other], end] == constants[driven[k], end]
            twin = other if is_same else twin
        twins[k] = twin


@helper
def _solve_runners(
    work: _Workspace, driven: Integers, constants: Floats, logs: Floats, alive: Floats, knot: int
) -> float:  # fmt: skip
    """Return the log chance that none of them has finished."""
    unfinished = 0.0
    for k in range(len(driven)):
        runner, twin, history = driven[k], driven[work.twins[k]], work.histories[k]
        if twin < runner:
            density, survival = logs[twin, knot], alive[twin, knot]
        else:
            # Under a steady course the tangent is the course, and the integrals are 0.
            state, earlier = work.states[k], knot if math.isnan(work.first_speeds[k]) else 0
            near, far = constants[runner, NEAR], constants[runner, FAR]
            density, survival = solve_knot(state, near, far, history, work.weights, earlier)
        history[CLOCK, knot], history[GAIN, knot] = work.states[k, CLOCK], work.states[k, GAIN]
        history[LOG_DENSITY, knot] = logs[runner, knot] = density
        alive[runner, knot], unfinished = survival, unfinished + survival
    return unfinished
