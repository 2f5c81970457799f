"""Binning trials at their quantiles, as Ratcliff & Tuerlinckx (2002) do."""

import numpy as np

from ..arrays import Floats
from ..results import QUANTILES
from .binned import Binned, Bins, Statistic
from .design import Design
from .observations import NO_RESPONSE, Observations

# With fewer responses than these, five quantiles give way to the median, and it to a single bin.
_ENOUGH_FOR_QUANTILES, _ENOUGH_FOR_A_MEDIAN = 11, 5


def _shares_for(count: float) -> tuple[float, ...]:
    if count >= _ENOUGH_FOR_QUANTILES:
        return QUANTILES
    return (0.5,) if count >= _ENOUGH_FOR_A_MEDIAN else ()


def quantile_objective(design: Design, trials: Observations, statistic: Statistic) -> Binned:
    """For one person, or for the average of several people's quantiles and proportions."""
    bins, unanswered = [], np.zeros(len(design.conditions))
    for cell in range(len(design.conditions)):
        in_cell = trials.take(trials.cells == cell)
        people = [in_cell.take(in_cell.people == person) for person in np.unique(in_cell.people)]
        unanswered[cell] = _count(people, NO_RESPONSE)
        for outcome in range(design.outcome_count):
            rts = [own.rts[own.outcomes == outcome] for own in people]
            shares = _shares_for(sum(map(len, rts)) / len(rts))
            able = [np.quantile(own, shares) for own in rts if len(own) >= len(shares) > 0]
            edges = np.append(np.mean(able, axis=0) if able else [], np.inf)
            below = _count(people, outcome) * np.array([*shares, 1])
            bins.append(_without_ties(cell, outcome, edges, below))
    return Binned(design, trials, bins, unanswered, statistic)


def _count(people: list[Observations], outcome: int) -> float:
    """All their trials, times the mean of their proportions of this outcome."""
    proportions = [np.mean(own.outcomes == outcome) for own in people]
    return sum(len(own.rts) for own in people) * float(np.mean(proportions))


def _without_ties(cell: int, outcome: int, edges: Floats, below: Floats) -> Bins:
    """Coarsely timed RTs can share a quantile, and a bin of no width could never be fitted."""
    distinct, which = np.unique(edges, return_inverse=True)
    below = np.bincount(which, below) / np.bincount(which)
    return Bins(cell, outcome, distinct, np.diff(below, prepend=0))
