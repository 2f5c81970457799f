"""The likelihood of bins of RTs that are so narrow that it is nearly that of the trials."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Floats, Integers
from .binned import Bins, Counts, Cumulative
from .contaminants import Contaminants
from .design import Design
from .objective import Scores
from .observations import Observations

# Bins are narrowest at this quantile, where the density changes fastest. There they are this share
# of the interquartile range wide, and they widen by the same share of their distance from it.
_LEADING_EDGE, _WIDTH = 0.02, 0.12
_LEAST_SCALE = 0.01  # In seconds, for a condition with hardly any responses.


class BinnedMixture:
    """Gives some bins' chances under a model, and the loss of such chances with contaminants.

    Attributes:
        weights: The count in each bin.
    """

    def __init__(
        self, design: Design, trials: Observations, contaminants: Contaminants, bins: list[Bins]
    ) -> None:
        self.design, self._contaminants = design, contaminants
        self._cumulative = partial(Cumulative, trials=trials, groups=trials.conditions, bins=bins)
        unanswered = np.bincount(trials.conditions, ~trials.answered).astype(float)
        self._counts = counts = Counts(bins, unanswered)
        self._other = counts.chances(self._cumulative(design).of_contaminants(contaminants))
        self._is_beside = 1.0 * (counts.groups[:, None] == counts.groups)
        self.weights = counts.observed

    def chances(self, values: Floats, offset: int) -> Floats:
        """As [set, bin], from the random numbers of the seed at that `offset`."""
        fresh = self.design.reseeded(offset, self.design.simulations)
        return self._counts.chances(self._cumulative(fresh).of_model(values)[0])

    def scores(self, chances: Floats) -> Scores:
        """With contaminants. Each condition's chances are first scaled to a sum of 1."""
        chances = chances / (chances @ self._is_beside)
        mixed, shares = self._contaminants.mix(chances, self._other, self.weights)
        terms = np.log(mixed)
        return Scores(-terms @ self.weights, terms, shares)


def narrow_bins(trials: Observations, outcomes: int) -> list[Bins]:
    """Those of each condition and outcome."""
    bins: list[Bins] = []
    for condition in range(trials.conditions.max() + 1):
        own = trials.take(trials.answered & (trials.conditions == condition))
        bins += _bins(own.rts, own.outcomes, condition, outcomes)
    return bins


def _bins(rts: Floats, outcomes: Integers, condition: int, count: int) -> Iterator[Bins]:
    """For each of `count` outcomes in one condition."""
    edge, low, high = np.quantile(rts, [_LEADING_EDGE, 0.25, 0.75]) if len(rts) else (0, 0, 0)
    scale = max(high - low, _LEAST_SCALE)
    for outcome in range(count):
        times, repeats = np.unique(rts[outcomes == outcome], return_counts=True)
        gaps = (times - edge) / scale
        places = np.unique(np.floor(np.sign(gaps) * np.log1p(abs(gaps)) / _WIDTH))
        ends = _WIDTH * np.union1d(places, places + 1)  # Empty bins side by side become one.
        edges = edge + scale * np.sign(ends) * np.expm1(abs(ends))
        # Between near neighbours an edge lies midway, so that RTs tied by frames are centred.
        padded, after = np.array([-np.inf, *times, np.inf]), np.searchsorted(times, edges)
        below, above = padded[after], padded[after + 1]
        is_near = above - below < 2 * _WIDTH * (scale + abs(edges - edge))
        edges[is_near] = (below[is_near] + above[is_near]) / 2
        edges = np.append(np.unique(edges), np.inf)
        counts = np.bincount(np.searchsorted(edges, times, "right"), repeats, len(edges))
        yield Bins(condition, outcome, edges, counts.astype(float))
