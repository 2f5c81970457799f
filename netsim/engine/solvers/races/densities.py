"""The kernels that lay knots for steady runners, solve those, and join all runners into a race."""

import math

import numpy as np

from ....arrays import Floats, Integers
from ...distributions.tabulation import Samples
from ...simd.compiling import helper, inlined, kernel
from ...simd.lanemath import log, maximum, minimum
from ...simd.lanes import LANES, Lanes, any_lane, copies, lane, load, sqrt, store
from .closed_forms import Scaled, ballistic, diffusing_flux, diffusing_survival, lognormal
from .kinds import BALLISTIC, CONSTANTS, CUT, DRIVEN, FAR, LOGNORMAL, MEAN, NEAR, SD
from .knots import (
    LAST_TIME,
    SHRINKAGE_PER_LEVEL,
    first_time,
    is_spent,
    least_pace,
    side_by_side,
    steady_pace,
)

# The first knot is when a runner is this many SDs from its threshold, at level 0. Finer levels
# start earlier, up to where a float can no longer hold the density.
_FIRST_SDS, _SDS_GROWTH, _MOST_SDS = 7.0, 1.8, 37.0
_EARLIEST, _LATEST_START = 1e-30, 1e5  # In seconds. Only absurd runners start outside these.
_LEAST_FACTOR = 1e-300  # Rounding can leave a negligible factor at 0 or below.
_FEWEST_KNOTS = 6


@kernel
def lay_steady_knots(kinds: Integers, constants: Floats, levels: Floats, out: Samples) -> bool:
    """Fill in each run's times, from its `constants[run, runner]`. False if they do not fit."""
    packed, (starts, scales) = np.empty((len(kinds), CONSTANTS, LANES)), np.empty((2, LANES))
    for first in range(0, len(constants), LANES):
        runs, count = min(LANES, len(constants) - first), 0
        side_by_side(constants, first, first + runs - 1, packed)
        for k in range(LANES):
            run = first + min(k, runs - 1)
            sds = min(_FIRST_SDS * _SDS_GROWTH ** levels[run], _MOST_SDS)
            starts[k] = min(max(first_time(kinds, constants[run], sds), _EARLIEST), _LATEST_START)
            scales[k] = SHRINKAGE_PER_LEVEL ** -levels[run]
        time, scale = load(starts, 0), load(scales, 0)
        before = copies(0.0)
        while any_lane(before < LAST_TIME):
            if count == out.times.shape[1]:
                return False
            for k in range(runs):
                out.times[first + k, count], out.origins[first + k, count] = lane(time, k), 0.0
                if lane(before, k) < LAST_TIME:
                    out.counts[first + k] = count + 1
            growth = scale / maximum(least_pace(time), steady_pace(kinds, packed, time))
            before, time, count = time, minimum(time * (1 + growth), LAST_TIME), count + 1
    return True


@inlined
def log_of(value: Scaled) -> Lanes:
    return value[0] + log(maximum(value[1], _LEAST_FACTOR))


@helper
def solve_steady(kind: int, own: Floats, time: Lanes) -> tuple[Lanes, Lanes]:
    """One runner's log density and log survival."""
    if kind == LOGNORMAL:
        flux, survival = lognormal((own[MEAN] - log(time)) * (1 / own[SD]), own[SD])
    else:
        per_sd = 1 / (own[SD] * (time if kind == BALLISTIC else sqrt(time)))
        gain = own[MEAN] * time * per_sd
        near, far = own[NEAR] * per_sd - gain, own[FAR] * per_sd - gain
        if kind == BALLISTIC:
            flux, survival = ballistic(gain, near, far, copies((own[CUT] - own[MEAN]) / own[SD]))
        else:
            flux, survival = diffusing_flux(gain, near, far), diffusing_survival(gain, near, far)
    return log_of((flux[0], flux[1] / time)), log_of(survival)


@kernel
def run_races(kinds: Integers, constants: Floats, survivals: Floats, out: Samples) -> None:
    """Fill in each response's log density at the knots, and drop the knots that add nothing.

    A driven runner's own log density is in `out.logs` already, and its log survival in
    `survivals`, which has the same shape.
    """
    twins = np.empty(len(kinds), np.intp)
    for run in range(len(constants)):
        times, logs, alive, count = out.times[run], out.logs[run], survivals[run], out.counts[run]
        for k in range(len(kinds)):
            twins[k] = twin = _twin_of(kinds, constants[run], logs, count, k)
            for at in range(0, count if kinds[k] != DRIVEN else 0, LANES):
                if twin < k:
                    density, survival = load(logs[twin], at), load(alive[twin], at)
                else:
                    density, survival = solve_steady(kinds[k], constants[run, k], load(times, at))
                store(logs[k], at, density)
                store(alive[k], at, survival)
        for at in range(0, count, LANES):
            _add_rivals(logs, alive, at)
            for k in range(len(kinds)):  # Equal to the last digit, twins are tabulated once.
                store(logs[k], at, load(logs[twins[k]], at))
        out.counts[run] = count = _useful_knots(times, logs, count)
        unfinished = 0.0
        for k in range(len(kinds)):
            unfinished += alive[k, count - 1]
        out.totals[run] = max(-math.expm1(unfinished), 0.0)


@inlined
def _twin_of(kinds: Integers, constants: Floats, logs: Floats, count: int, k: int) -> int:
    """The first runner that is the same as runner k. Most wrong responses are alike."""
    for other in range(k):
        is_same = kinds[other] == kinds[k]
        for column in range(CONSTANTS):
            is_same &= constants[other, column] == constants[k, column]
        for knot in range(count if is_same and kinds[k] == DRIVEN else 0):
            is_same &= logs[other, knot] == logs[k, knot]
        if is_same:
            return other
    return k


@inlined
def _add_rivals(logs: Floats, alive: Floats, at: int) -> None:
    """Add every other runner's log survival. Taking its own from a total would lose digits."""
    (runners, room), before, after = logs.shape, copies(0.0), copies(0.0)
    for k in range(runners):
        ahead, behind = k * room + at, (runners - 1 - k) * room + at
        store(logs, ahead, load(logs, ahead) + before)
        store(logs, behind, load(logs, behind) + after)
        before, after = before + load(alive, ahead), after + load(alive, behind)


@inlined
def _useful_knots(times: Floats, logs: Floats, count: int) -> int:
    while count > _FEWEST_KNOTS:
        highest = -np.inf
        for k in range(len(logs)):
            highest = max(highest, logs[k, count - 2])
        if not is_spent(times[count - 2], highest):
            break
        count -= 1
    return count
