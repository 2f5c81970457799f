"""Binning trials at their quantiles, as Ratcliff & Tuerlinckx (2002) do."""

import numpy as np

from ..engine.tape import Floats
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
        people = [own for each in subjects if len((own := each.take(each.cells == cell)).rts)]
        total = sum(len(own.rts) for own in people)

        def count_of(
            outcome: int, people: list[Observations] = people, total: int = total
        ) -> float:
            return total * float(np.mean([np.mean(own.outcomes == outcome) for own in people] or 0))

        left_over[cell] = count_of(NO_RESPONSE)
        for outcome in range(outcome_count(design)):
            rts = [own.rts[own.outcomes == outcome] for own in people]
            shares = _shares_for(count_of(outcome) / max(len(people), 1))
            edges = np.append(_mean_quantiles(rts, shares), design.model.deadline)
            bins.append(
                _without_ties(cell, outcome, edges, count_of(outcome) * np.array([*shares, 1]))
            )
    return Binned(design, bins, left_over, statistic)


def _mean_quantiles(rts: list[Floats], shares: tuple[float, ...]) -> Floats:
    able = [np.quantile(each, shares) for each in rts if shares and len(each) >= len(shares)]
    return np.mean(able, axis=0) if able else np.zeros(0)


def _without_ties(cell: int, outcome: int, edges: Floats, below: Floats) -> Bins:
    """Coarsely timed RTs can share a quantile, and a bin of no width could never be fitted."""
    distinct, which = np.unique(edges, return_inverse=True)
    below = np.bincount(which, below) / np.bincount(which)
    return Bins(cell, outcome, distinct, np.diff(below, prepend=0))
