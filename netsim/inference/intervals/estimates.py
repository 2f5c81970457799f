"""Each estimate with its interval, by the method that suits the likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...likelihood.objective import Objective
from ..optimise.descent import Optimum
from .exploring import descend_from_afar, explore
from .profile import Z95, Region
from .quantities import Quantities

# With more slots than this, most belong to one condition each and hardly move the others. Climbing
# them all would cost as much as that many fits, so their limits are sought along straight lines.
_MOST_CLIMBED_SLOTS = 24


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
    region = Region(objective, design.slots.to_unit(values), quantities)
    every = range(len(quantities.names))
    if len(others):
        region.visit(design.slots.to_unit(others))
    if len(values) > _MOST_CLIMBED_SLOTS:
        is_level = quantities.is_level
        region.climb(np.flatnonzero(~is_level).tolist(), rounds=2)
        region.follow_lines(np.flatnonzero(is_level).tolist())
        return region
    region.climb(every)
    if design.follows_one_path:
        explore(region, np.random.default_rng(seed))
        region.climb(every, from_furthest=True)
    elif not design.is_closed_form:
        descend_from_afar(region)
    return region


def curvature_limits(
    objective: Objective, optimum: Optimum, quantities: Quantities
) -> tuple[Floats, Floats]:
    """Wald limits, from the `information` at an optimum."""
    slots, unit = objective.design.slots, optimum.unit
    covariance = covariance_of(optimum.information)
    steps = np.where(unit > 0.5, -1e-6, 1e-6)
    values = quantities(slots.to_values(np.vstack([unit, unit + np.diag(steps)])))
    gradients = np.nan_to_num((values[1:] - values[0]).T / steps)
    along = gradients @ covariance
    along /= np.sqrt(np.maximum((along * gradients).sum(axis=1, keepdims=True), 1e-300))
    along *= Z95
    ends = [quantities(slots.to_values(np.clip(unit + z * along, 0, 1))) for z in (-1, 1)]
    return np.diag(ends[0]), np.diag(ends[1])


def covariance_of(information: Floats) -> Floats:
    """In the unit cube. A direction with no curvature gets an error of 100 times its range."""
    return np.asarray(np.linalg.inv(information + 1e-4 * np.eye(len(information))))
