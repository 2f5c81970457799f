"""The kernels that lay knots for steady runners, solve those, and join all runners into a race."""

import math

import numpy as np

from ....arrays import Floats, Integers
from ...distributions.tabulation import Samples
from ...simd.compiling import helper, inlined, kernel
from ...simd.lanemath import log, maximum
from ...simd.lanes import LANES, Lanes, copies, load, sqrt, store
from .closed_forms import Scaled, ballistic, diffusing_flux, diffusing_survival, lognormal
from .kinds import BALLISTIC, CUT, DRIVEN, FAR, LOGNORMAL, MEAN, NEAR, SD
from .knots import (
    LAST_TIME,
    SHRINKAGE_PER_LEVEL,
    first_time,
    is_spent,
    least_pace,
    steady_pace,
    twin_of,
)

# The first knot is when a runner is this many SDs from its threshold, at level 0. Finer levels
# start earlier, up to where a float can no longer hold the density.
_FIRST_SDS, _SDS_GROWTH, _MOST_SDS = 7.0, 1.8, 37.0
_EARLIEST = 1e-30  # In seconds. Only a lognormal runner with an absurd spread starts before it.
_LEAST_FACTOR = 1e-300  # Rounding can leave a negligible factor at 0 or below.
_FEWEST_KNOTS = 6


@kernel
def lay_steady_knots(kinds: Integers, constants: Floats, levels: Floats, out: Samples) -> bool:
    """Fill in each run's times, from its `constants[run, runner]`. False if they do not fit."""
    for run in range(len(constants)):
        own, scale = constants[run], SHRINKAGE_PER_LEVEL ** -levels[run]
        sds = min(_FIRST_SDS * _SDS_GROWTH ** levels[run], _MOST_SDS)
        time, count = max(first_time(kinds, own, sds), _EARLIEST), 0
        while time < LAST_TIME or count < _FEWEST_KNOTS:
            if count == out.times.shape[1]:
                return False
            out.times[run, count], out.origins[run, count], count = time, 0.0, count + 1
            time *= 1 + scale / max(least_pace(time), steady_pace(kinds, own, time))
        out.counts[run] = count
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
    for run in range(len(constants)):
        times, logs, alive = out.times[run], out.logs[run], survivals[run]
        count, room = out.counts[run], len(times)
        for k in range(len(kinds)):
            twin = twin_of(kinds, constants[run], k)
            for at in range(0, count if kinds[k] != DRIVEN else 0, LANES):
                if twin < k:
                    density, survival = load(logs, twin * room + at), load(alive, twin * room + at)
                else:
                    density, survival = solve_steady(kinds[k], constants[run, k], load(times, at))
                store(logs, k * room + at, density)
                store(alive, k * room + at, survival)
        for at in range(0, count, LANES):
            _add_rivals(logs, alive, at)
        out.counts[run] = count = _useful_knots(times, logs, count)
        unfinished = 0.0
        for k in range(len(kinds)):
            unfinished += alive[k, count - 1]
        out.totals[run] = max(-math.expm1(unfinished), 0.0)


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
