"""Where a race's knots go.

A runner's log density and log survival bend where its mean evidence is near the threshold, on the
scale of one SD, and ever more gently further away. So the knots follow z, the distance in SDs, of
whichever runner needs them closest. They move smoothly with the parameters, as the likelihood must.
"""

import math

from ....arrays import Floats, Integers
from ...simd.compiling import helper, inlined
from .kinds import BALLISTIC, DIFFUSING, DRIVEN, FAR, LOGNORMAL, MEAN, NEAR, SD

# A ballistic runner's tail falls only as 1 / t. By this many seconds, 1e-9 of it is left.
LAST_TIME = 1e9
SHRINKAGE_PER_LEVEL = 1.35  # A quintic then errs a sixth as much.

# With these, the CDF at level 0 is within about 1e-5.
_SDS_APART = 0.45  # Near the threshold.
_GROWTH = 0.24  # The most from one knot to the next, as a share of the time.
_LATE, _MOST_GROWTH = (
    20.0,
    2.0,
)  # After these seconds few trials are left, and growth rises to this.
_FAR_BEHIND = 4.0  # Past this many SDs, a runner that is moving away counts for less and less.

_LEAST_LOG = -700.0  # A float holds no smaller density.
_LONGEST_RT, _LEAST_LOG_MASS = 100.0, -28.0  # After these seconds, knots end once 1e-12 is left.


@inlined
def pace(z: float, slope: float) -> float:
    """The knots that a runner needs per unit of log time, if z changes at this slope in it."""
    room = math.sqrt(1 + z * z / 3) + (z * slope > 0) * (z / _FAR_BEHIND) ** 2
    return abs(slope) / (_SDS_APART * room)


@inlined
def least_pace(time: float) -> float:
    return 1 / min(_GROWTH * (1 + math.sqrt(time / _LATE)), _MOST_GROWTH)


@helper
def steady_pace(kinds: Integers, constants: Floats, time: float) -> float:
    """The most that any steady runner needs."""
    most, root = 0.0, math.sqrt(time)
    for k in range(len(kinds)):
        own = constants[k]
        if kinds[k] == DRIVEN or twin_of(kinds, constants, k) < k:
            continue
        if kinds[k] == LOGNORMAL:
            most = max(most, pace((own[MEAN] - math.log(time)) / own[SD], -1 / own[SD]))
            continue
        per_sd = 1 / (own[SD] * (time if kinds[k] == BALLISTIC else root))
        gain = own[MEAN] * time * per_sd
        for end in (NEAR, FAR):
            way = own[end] * per_sd
            slope = -way if kinds[k] == BALLISTIC else -(way + gain) / 2
            most = max(most, pace(way - gain, slope))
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


@inlined
def twin_of(kinds: Integers, constants: Floats, k: int) -> int:
    """The first runner with the same kind and constants. Most wrong responses are alike."""
    for other in range(k):
        is_same = kinds[other] == kinds[k]
        for column in range(constants.shape[1]):
            is_same &= constants[other, column] == constants[k, column]
        if is_same:
            return other
    return k
