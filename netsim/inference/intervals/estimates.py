"""Each estimate with its interval, by the method that suits the likelihood."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...likelihood.objective import Objective
from ...model import Sampling
from ..optimise.descent import Optimum
from .exploring import explore
from .profile import RISE, Z95, Region
from .quantities import Quantities

# With more slots than this, most belong to one condition each and their profiles are parabolas.
# A full climb would cost as much as that many fits, so each limit takes a single step.
_MOST_CLIMBED_SLOTS = 24
# With few trials a fit gains more by luck than Wilks's theorem allows, so the region is made larger
# (Bartlett's correction, 1937). Both constants are set by `python -m benchmarks coverage`.
# The share that is added, times the trials per parameter. Without it DMC's intervals held the truth
# as little as 86% of the time at 200 trials.
_LUCK = 5.0
# Chances on a lattice give a likelihood many peaks. This share is added too, over the root of the
# number of trials. Without any, SLAM's intervals held it 89% of the time at 200 and 93% at 768.
_LUCK_AMONG_PEAKS = 5.0
# A simulated fit's errors are larger than its curvature says, as its random numbers add to them and
# its ridges bend. In the Eriksen network they were 1.1 to 1.3 times as large.
_SIMULATED_EXCESS = 1.3


class Estimate(NamedTuple):
    """A value with its 95% interval, and the standard error that the interval's width implies."""

    value: float
    se: float
    low: float
    high: float


def estimates_of(
    names: Sequence[str], values: Floats, lows: Floats, highs: Floats
) -> dict[str, Estimate]:
    """A quantity that no free parameter moves has no interval."""
    lows, highs = (np.where(highs > lows, each, np.nan) for each in (lows, highs))
    rows = np.column_stack([values, (highs - lows) / (2 * Z95), lows, highs]).tolist()
    return dict(zip(names, map(Estimate._make, rows), strict=True))


def profile_region(
    objective: Objective, values: Floats, others: Floats, quantities: Quantities, seed: int
) -> Region:
    """The 95% region around the best `values`. `others` are the values at other optima."""
    design = objective.design
    region = Region(objective, design.slots.to_unit(values), quantities, _rise(objective))
    every = range(len(quantities.names))
    if len(others):
        region.visit(design.slots.to_unit(others))
    if len(values) > _MOST_CLIMBED_SLOTS:
        region.climb(every, rounds=2)
        return region
    region.climb(every)
    if design.follows_one_path:
        explore(region, np.random.default_rng(seed))
        region.climb(every, from_furthest=True)
    return region


def _rise(objective: Objective) -> float:
    design, trials = objective.design, float(objective.weights.sum())
    has_peaks = design.follows_one_path and isinstance(design.model.response, Sampling)
    parameters = len({slot.param for slot in design.slots.slots})
    return RISE * (1 + _LUCK * parameters / trials + has_peaks * _LUCK_AMONG_PEAKS / math.sqrt(trials))


def curvature_limits(
    objective: Objective, optimum: Optimum, quantities: Quantities
) -> tuple[Floats, Floats]:
    """Wald limits. A simulated loss is too rough to climb, so its `information` must be known."""
    slots, unit = objective.design.slots, optimum.unit
    covariance = covariance_of(optimum.information)
    steps = np.where(unit > 0.5, -1e-6, 1e-6)
    values = quantities(slots.to_values(np.vstack([unit, unit + np.diag(steps)])))
    gradients = np.nan_to_num((values[1:] - values[0]).T / steps)
    along = gradients @ covariance
    along /= np.sqrt(np.maximum((along * gradients).sum(axis=1, keepdims=True), 1e-300))
    along *= Z95 * _SIMULATED_EXCESS
    ends = [quantities(slots.to_values(np.clip(unit + z * along, 0, 1))) for z in (-1, 1)]
    return np.diag(ends[0]), np.diag(ends[1])


def covariance_of(information: Floats) -> Floats:
    """In the unit cube. A direction with no curvature gets an error of 100 times its range."""
    return np.asarray(np.linalg.inv(information + 1e-4 * np.eye(len(information))))
