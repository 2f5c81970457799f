"""Where a race's knots go.

A runner's log density and log survival bend where its mean evidence is near the threshold, on the
scale of one SD, and ever more gently further away. So the knots follow z, the distance in SDs, of
whichever runner needs them closest. They move smoothly with the parameters, as the likelihood must.
"""

import math

from ....arrays import Floats, Integers
from ...simd.compiling import helper, inlined
from ...simd.lanemath import log, maximum, minimum
from ...simd.lanes import LANES, Lanes, absolute, copies, load, sqrt, where
from .kinds import BALLISTIC, CONSTANTS, DIFFUSING, DRIVEN, FAR, LOGNORMAL, MEAN, NEAR, SD

# A ballistic runner's tail falls only as 1 / t. By this many seconds, 1e-9 of it is left.
LAST_TIME = 1e9
SHRINKAGE_PER_LEVEL = 1.35  # A quintic then errs a sixth as much.

# With these, the CDF at level 0 is within about 1e-5.
_SDS_APART, _CALM = 0.45, 1.7  # Near the threshold. Past _CALM SDs, that grows with the distance.
_GROWTH = 0.24  # The most from one knot to the next, as a share of the time.
_LATE, _MOST_GROWTH = (
    20.0,
    2.0,
)  # After these seconds few trials are left, and growth rises to this.
_FAR_BEHIND = 4.0  # Past this many SDs, a runner that is moving away counts for less and less.

_LEAST_LOG = -700.0  # A float holds no smaller density.
_LONGEST_RT, _LEAST_LOG_MASS = 100.0, -28.0  # After these seconds, knots end once 1e-12 is left.


@inlined
def pace(z: Lanes, slope: Lanes) -> Lanes:
    """The knots that a runner needs per unit of log time, if z changes at this slope in it."""
    room = sqrt(1 + z * z * (1 / _CALM**2)) + where(
        z * slope > 0.0, z * z * (1 / _FAR_BEHIND**2), 0.0
    )
    return absolute(slope) / (_SDS_APART * room)


@inlined
def least_pace(time: Lanes) -> Lanes:
    return 1 / minimum(_GROWTH * (1 + sqrt(time * (1 / _LATE))), _MOST_GROWTH)


@helper
def side_by_side(constants: Floats, first: int, last: int, into: Floats) -> None:
    """Lay the constants of the runs from `first` in lanes, as [runner, constant, lane]."""
    for k in range(LANES):
        own = constants[min(first + k, last)]
        for runner in range(len(into)):
            for column in range(CONSTANTS):
                into[runner, column, k] = own[runner, column]


@helper
def steady_pace(kinds: Integers, constants: Floats, time: Lanes) -> Lanes:
    """The most that any steady runner needs. The `constants` are `side_by_side`."""
    most, root = copies(0.0), sqrt(time)
    for k in range(len(kinds)):
        own = constants[k]
        mean, sd = load(own[MEAN], 0), load(own[SD], 0)
        if kinds[k] == LOGNORMAL:
            most = maximum(most, pace((mean - log(time)) / sd, -1 / sd))
        elif kinds[k] != DRIVEN:
            per_sd = 1 / (sd * (time if kinds[k] == BALLISTIC else root))
            gain = mean * time * per_sd
            for end in (NEAR, FAR):
                way = load(own[end], 0) * per_sd
                slope = 0 - way if kinds[k] == BALLISTIC else (way + gain) * -0.5
                most = maximum(most, pace(way - gain, slope))
    return most


@helper
def first_time(kinds: Integers, constants: Floats, sds: float) -> float:
    """When the first steady runner comes within this many SDs of its threshold."""
    first = math.inf
    for k in range(len(kinds)):
        mean, near, reach = constants[k, MEAN], constants[k, NEAR], sds * constants[k, SD]
        if kinds[k] == BALLISTIC:  # The drifts above a cut may all lie far out in the tail.
            first = min(first, near / (mean + math.hypot(min(mean, 0.0), reach)))
        elif kinds[k] == DIFFUSING:
            root = 2 * near / (reach + math.sqrt(reach * reach + 4 * max(mean, 0.0) * near))
            first = min(first, root * root)
        elif kinds[k] == LOGNORMAL:
            first = min(first, math.exp(mean - reach))
    return first


@inlined
def is_spent(time: float, log_density: float) -> bool:
    """Whether a knot in the tail, with this highest density, would add nothing."""
    is_late = time > _LONGEST_RT and log_density + math.log(time) < _LEAST_LOG_MASS
    return is_late or log_density < _LEAST_LOG
