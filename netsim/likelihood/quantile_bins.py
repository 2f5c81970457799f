"""Binning trials at their quantiles, as Ratcliff & Tuerlinckx (2002) do."""

import numpy as np

from ..arrays import Floats
from ..results import QUANTILES
from .cells import NO_RESPONSE, Observations
from .design import Design
from .objectives import Binned, Bins, Statistic, outcome_count

# With fewer responses than these, five quantiles give way to the median, and it to a single bin.
_ENOUGH_FOR_QUANTILES, _ENOUGH_FOR_A_MEDIAN = 11, 5


def _shares_for(count: float) -> tuple[float, ...]:
    if count >= _ENOUGH_FOR_QUANTILES:
        return QUANTILES
    return (0.5,) if count >= _ENOUGH_FOR_A_MEDIAN else ()


def quantile_objective(
    design: Design, subjects: list[Observations], statistic: Statistic
) -> Binned:
    """For one subject, or for the average of several subjects' quantiles and proportions."""
    bins, left_over = [], np.zeros(len(design.conditions))
    for cell in range(len(design.conditions)):
        people = [each.take(each.cells == cell) for each in subjects if cell in each.cells]
        left_over[cell] = _count(people, NO_RESPONSE)
        for outcome in range(outcome_count(design)):
            rts = [own.rts[own.outcomes == outcome] for own in people]
            shares = _shares_for(sum(map(len, rts)) / len(rts))
            able = [np.quantile(own, shares) for own in rts if len(own) >= len(shares) > 0]
            edges = np.append(np.mean(able, axis=0) if able else [], design.model.deadline)
            below = _count(people, outcome) * np.array([*shares, 1])
            bins.append(_without_ties(cell, outcome, edges, below))
    return Binned(design, bins, left_over, statistic)


def _count(people: list[Observations], outcome: int) -> float:
    """All their trials, times the mean of their proportions of this outcome."""
    proportions = [np.mean(own.outcomes == outcome) for own in people]
    return sum(len(own.rts) for own in people) * float(np.mean(proportions))


def _without_ties(cell: int, outcome: int, edges: Floats, below: Floats) -> Bins:
    """Coarsely timed RTs can share a quantile, and a bin of no width could never be fitted."""
    distinct, which = np.unique(edges, return_inverse=True)
    below = np.bincount(which, below) / np.bincount(which)
    return Bins(cell, outcome, distinct, np.diff(below, prepend=0))
