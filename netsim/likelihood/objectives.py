"""What a search minimises: the likelihood of every trial, or the misfit of counts in bins."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, Integers
from ..engine import response_of
from .cells import NO_RESPONSE, Observations
from .contaminants import Contaminants
from .design import Design, Queries

Statistic = Literal["chi2", "g2"]

_LEAST_DENSITY = 1e-300
_LEAST_PROBABILITY = 1e-12


class Scores(NamedTuple):
    """An objective's values for several sets of parameters."""

    loss: Floats  # On the scale of a negative log likelihood.
    terms: Floats  # Log likelihoods as [set, term].
    shares: Floats  # Of contaminants, as [set, kind].


class Objective(Protocol):
    design: Design
    weights: Floats  # How many trials each term stands for.
    fastest: float  # A time that the non-decision time should start below.

    def __call__(self, values: Floats) -> Scores: ...


def outcome_count(design: Design) -> int:
    return 2 if design.coding == "accuracy" else len(response_of(design.model.structure).names)


class Likelihood:
    """The density of each response. With a deadline, a trial without one counts as censored."""

    def __init__(self, design: Design, trials: Observations, contaminants: Contaminants) -> None:
        self.design, self.contaminants, count = design, contaminants, outcome_count(design)
        answered = trials.take(trials.outcomes != NO_RESPONSE)
        self._missed = trials.cells[trials.outcomes == NO_RESPONSE]
        self._answers = Queries(design, *answered)
        cells, outcomes = np.divmod(np.arange(len(design.conditions) * count), count)
        deadline = design.model.deadline
        self._by_deadline = Queries(design, cells, outcomes, np.full(len(cells), deadline))
        self._other = contaminants.density(answered.rts) / count
        if len(self._missed):
            late = contaminants.survival(deadline).repeat(len(self._missed), axis=1)
            self._other = np.hstack([self._other, late])
        self.weights = np.ones(len(trials.rts))
        share = 0.03 if contaminants.share is None or np.any(contaminants.share) else 0
        self.fastest = float(np.quantile(answered.rts, share)) if len(answered.rts) else 0.1

    def __call__(self, values: Floats) -> Scores:
        solutions, penalty = self.design.solve(values)
        model = self._answers.evaluate(solutions, len(values), cumulative=False)
        if len(self._missed):
            answered = self._by_deadline.evaluate(solutions, len(values), cumulative=True)
            left = 1 - answered.reshape(len(values), len(self.design.conditions), -1).sum(axis=2)
            model = np.hstack([model, np.maximum(left, _LEAST_PROBABILITY)[:, self._missed]])
        mixed, shares = self.contaminants.mix(model, self._other)
        terms = np.log(mixed + _LEAST_DENSITY)
        return Scores(penalty - terms.sum(axis=1), terms, shares)


@dataclass(frozen=True)
class Bins:
    """Counts of one cell and outcome between `edges`, from no lower limit up to the last edge."""

    cell: int
    outcome: int
    edges: Floats
    counts: Floats


class Binned:
    """Half of χ² or G². Each cell has one more bin, for whatever its other bins leave over."""

    def __init__(
        self, design: Design, bins: list[Bins], left_over: Floats, statistic: Statistic
    ) -> None:
        self.design, self.statistic = design, statistic
        sizes = [len(each.edges) for each in bins]
        self._cells: Integers = np.repeat([each.cell for each in bins], sizes)
        outcomes = np.repeat([each.outcome for each in bins], sizes)
        edges = np.concatenate([each.edges for each in bins])
        self._queries = Queries(design, self._cells, outcomes, edges)
        self._firsts = np.cumsum([0, *sizes[:-1]])
        self.weights = np.concatenate([*(each.counts for each in bins), left_over])
        self._membership = np.equal.outer(self._cells, np.arange(len(left_over))).astype(float)
        owners = np.concatenate([self._cells, np.arange(len(left_over))])
        self._sizes = np.bincount(owners, self.weights)[owners]
        observed = self.weights[: len(edges)] > 1e-4 * self._sizes[: len(edges)]
        self.fastest = float(min(edges[observed].min(initial=np.inf), 10))

    def __call__(self, values: Floats) -> Scores:
        solutions, penalty = self.design.solve(values)
        below = self._queries.evaluate(solutions, len(values), cumulative=True)
        chances = np.diff(below, prepend=0)
        chances[:, self._firsts] = below[:, self._firsts]
        chances = np.maximum(np.hstack([chances, 1 - chances @ self._membership]), 0)
        chances += _LEAST_PROBABILITY
        terms = np.log(chances)
        if self.statistic == "chi2":
            expected = chances * self._sizes + 1e-5
            misfit = ((self.weights - expected) ** 2 / expected).sum(axis=1) / 2
        else:
            misfit = (self.observed_terms - terms) @ self.weights
        return Scores(penalty + misfit, terms, np.zeros((len(values), 1)))

    @property
    def observed_terms(self) -> Floats:
        shares: Floats = self.weights / np.maximum(self._sizes, 1e-300)
        return np.log(shares + _LEAST_DENSITY)
