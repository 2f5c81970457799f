"""Truncation and censoring: the chance that a response falls where the data could show it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .design import Design
from .observations import Observations
from .queries import Queries

Cdf = Callable[[Queries], Floats]
"""A defective CDF as [set, query]: a model's, or the contaminants' with a set for each kind."""

# The solvers' CDFs are not accurate below this, so nothing is divided by less.
_LEAST_MASS = 1e-9


class Masses(NamedTuple):
    before: Floats  # [set, window, outcome]: the responses that are too fast to be in the data.
    kept: Floats  # [set, window]: the chance that a trial is in the data at all.
    unanswered: Floats  # [set, window]: the chance of no response, among those trials.


class Windows:
    """The distinct stretches of time in which the trials' responses could be seen.

    A window runs from `low` to `end` in one cell. A later response is either missing from the
    data (truncation), or there as no response (censoring).

    Attributes:
        of_trial: Each trial's window.
        firsts: One trial of each window.
        sizes: How many trials each has.
        is_overt: Whether an outcome makes a response, as [window, outcome].
    """

    def __init__(self, design: Design, trials: Observations) -> None:
        ends = np.minimum(trials.high, trials.deadlines)
        keys = np.stack([trials.withheld, trials.high, ends, trials.low, trials.cells])
        order = np.lexsort(keys)
        is_first = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
        self.firsts, self.of_trial = order[is_first], np.empty(len(order), np.intp)
        self.of_trial[order] = np.cumsum(is_first) - 1
        self.sizes, first = np.bincount(self.of_trial), trials.take(self.firsts)
        self.cells, self.low, self.end = first.cells, first.low, ends[self.firsts]
        self._is_truncated, count = np.isfinite(first.high), design.outcome_count
        self.is_overt = np.arange(count) != first.withheld[:, None]
        self._edges = design.queries(
            np.tile(self.cells.repeat(count), 2),
            np.tile(np.arange(count), 2 * len(self.cells)),
            np.concatenate([self.low, self.end]).repeat(count),
        )

    def masses(self, cdf: Cdf) -> Masses:
        values = cdf(self._edges)
        before, by_end = values.reshape(len(values), 2, *self.is_overt.shape).swapaxes(0, 1)
        before = before * (self.is_overt & (self.low > 0)[:, None])
        answered = (by_end * self.is_overt).sum(axis=2)
        kept = np.where(self._is_truncated, answered, 1) - before.sum(axis=2)
        kept = np.maximum(kept, _LEAST_MASS)
        return Masses(before, kept, np.maximum(1 - answered, 0) * ~self._is_truncated / kept)
