"""The likelihood of counts in bins of time."""

import itertools
import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..arrays import Floats, Integers
from .contaminants import Contaminants
from .design import Design
from .objective import Scores
from .observations import Observations
from .queries import evaluated
from .windows import Cdf, Windows

Statistic = Literal["chi2", "g2"]

LEAST_CHANCE = 1e-12  # Keeps the log of an impossible bin finite.
_LEAST_EXPECTED = 1e-5  # Added to each expected count in χ², as Ratcliff & Tuerlinckx (2002) do.
_MOST_TRIALS_AT_ONCE = 15_000  # Where trials differ, each is read at every edge: about 3 kB.
_NEGLIGIBLE_SHARE = 1e-4  # A bin with less of its group says nothing of when responses begin.


@dataclass(frozen=True)
class Bins:
    """Counts of one outcome in one group of trials, from no lower limit up to each edge."""

    group: int
    outcome: int
    edges: Floats
    counts: Floats


class Cumulative:
    """The chance of each outcome by each of the bins' edges, averaged over its group's trials.

    Args:
        design: The model.
        trials: Their cells and limits matter here, not their responses.
        groups: Each trial's group.
        bins: Their counts are not used.
    """

    def __init__(
        self, design: Design, trials: Observations, groups: Integers, bins: list[Bins]
    ) -> None:
        self.design, self._windows = design, (windows := Windows(design, trials))
        group_of = groups[windows.firsts]
        members = [np.flatnonzero(group_of == each.group) for each in bins]
        pairs = list(zip(bins, members, strict=True))
        # A query for every edge in every window of its group.
        self._window = at = np.concatenate([np.tile(own, len(each.edges)) for each, own in pairs])
        times = np.concatenate([each.edges.repeat(len(own)) for each, own in pairs])
        lengths = np.concatenate([np.full(len(each.edges), len(own)) for each, own in pairs])
        self._firsts = np.cumsum(lengths) - lengths
        self._outcome = np.repeat(
            [each.outcome for each in bins], [len(each.edges) * len(own) for each, own in pairs]
        )
        times = np.clip(times, windows.low[at], windows.end[at])
        # Where each trial has its own deadline, most of those queries are the same.
        keys = windows.cells[at] * design.outcome_count + self._outcome
        keys = keys * len(times) + np.unique(times, return_inverse=True)[1]
        _, asked, self._query = np.unique(keys, return_index=True, return_inverse=True)
        self._queries = design.queries(windows.cells[at[asked]], self._outcome[asked], times[asked])
        shares = windows.sizes / np.bincount(group_of, windows.sizes)[group_of]
        self._weights = shares[at] * windows.is_overt[at, self._outcome]
        self._is_trimmed = bool(trials.low.any() or np.isfinite(trials.high).any())

    def of_model(self, values: Floats) -> tuple[Floats, Floats]:
        """As [set, edge], and each set's penalty."""
        solutions, penalty = self.design.solve(values)
        cdf = partial(evaluated, solutions=solutions, sets=len(values), cumulative=True)
        return self._averaged(cdf), penalty

    def of_mixture(self, values: Floats, contaminants: Contaminants, shares: Floats) -> Floats:
        """The same with a given share of each kind of contaminant."""
        model = self.of_model(values)[0]
        if not shares.any():
            return model
        return np.asarray(model * (1 - shares.sum()) + shares @ self.of_contaminants(contaminants))

    def of_contaminants(self, contaminants: Contaminants) -> Floats:
        """As [kind, edge]."""
        return self._averaged(lambda at: contaminants.cdf(at.times) / self.design.outcome_count)

    def _averaged(self, cdf: Cdf) -> Floats:
        values = cdf(self._queries).take(self._query, axis=1)
        if self._is_trimmed:
            before, kept, _ = self._windows.masses(cdf)
            values = (values - before[:, self._window, self._outcome]) / kept[:, self._window]
        return np.add.reduceat(values * self._weights, self._firsts, axis=1)


def at_edges(
    design: Design, trials: Observations, bins: list[Bins], values: Floats,
    contaminants: Contaminants, shares: Floats,
) -> Floats:  # fmt: skip
    """`Cumulative.of_mixture` for bins by condition, read once and in little memory."""

    def of(some: Observations, own: list[Bins]) -> Floats:
        return Cumulative(design, some, some.conditions, own).of_mixture(
            values, contaminants, shares
        )

    if not design.is_trialwise or len(trials.rts) <= _MOST_TRIALS_AT_ONCE:
        return of(trials, bins)
    columns = []
    for condition, grouped in itertools.groupby(bins, lambda each: each.group):
        members, own = np.flatnonzero(trials.conditions == condition), list(grouped)
        parts = np.array_split(members, math.ceil(len(members) / _MOST_TRIALS_AT_ONCE))
        columns.append(sum(len(part) / len(members) * of(trials.take(part), own) for part in parts))
    return np.hstack(columns)


class Counts:
    """The bins side by side. Each group ends with one more, for its trials with no response.

    Attributes:
        observed: The count in each bin.
        groups: Each bin's group.
        sizes: The total count of that group.
    """

    def __init__(self, bins: list[Bins], unanswered: Floats) -> None:
        lengths = [len(each.edges) for each in bins]
        self._firsts = np.cumsum([0, *lengths[:-1]])
        timed, every = np.repeat([each.group for each in bins], lengths), np.arange(len(unanswered))
        self._group_starts = np.searchsorted(timed, every)  # The bins come group by group.
        self.groups = np.concatenate([timed, every])
        self.observed = np.concatenate([*(each.counts for each in bins), unanswered])
        self.sizes = np.bincount(self.groups, self.observed)[self.groups]

    def chances(self, cumulative: Floats) -> Floats:
        """Each bin's chance as [set, bin], from the cumulative chances at the edges."""
        chances = np.diff(cumulative, prepend=0)
        chances[:, self._firsts] = cumulative[:, self._firsts]
        rest = 1 - np.add.reduceat(chances, self._group_starts, axis=1)
        return np.asarray(np.maximum(np.hstack([chances, rest]), 0) + LEAST_CHANCE)


class Binned:
    """The objective of a quantile method: half of χ² or G². Its groups are the design's cells."""

    def __init__(
        self, design: Design, trials: Observations, bins: list[Bins], unanswered: Floats,
        statistic: Statistic,
    ) -> None:  # fmt: skip
        self.design, self.statistic, self._counts = design, statistic, Counts(bins, unanswered)
        self._cumulative = Cumulative(design, trials, trials.cells, bins)
        self.weights, sizes = self._counts.observed, self._counts.sizes
        shares = self.weights / np.maximum(sizes, LEAST_CHANCE)
        self.observed_terms = np.log(shares, where=shares > 0, out=np.zeros(len(shares)))
        edges = np.concatenate([each.edges for each in bins])
        has_responses = (shares[: len(edges)] > _NEGLIGIBLE_SHARE) & np.isfinite(edges)
        self.fastest = float(edges[has_responses].min()) if has_responses.any() else 0.0

    def __call__(self, values: Floats) -> Scores:
        cumulative, penalty = self._cumulative.of_model(values)
        chances = self._counts.chances(cumulative)
        terms = np.log(chances)
        if self.statistic == "chi2":
            expected = chances * self._counts.sizes + _LEAST_EXPECTED
            misfit = ((self.weights - expected) ** 2 / expected).sum(axis=1) / 2
        else:
            misfit = (self.observed_terms - terms) @ self.weights
        return Scores(penalty + misfit, terms, np.zeros((len(values), 1)))
