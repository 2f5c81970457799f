"""The likelihood of every trial, for a batch of parameter sets."""

from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from .contaminants import Contaminants
from .design import Design
from .objective import Scores
from .observations import Observations
from .queries import evaluated
from .sparsity import CellScores, Packing, Sparsity
from .windows import Cdf, Windows

# Keeps the loss finite at an impossible trial, so that a search can compare such points.
_LEAST_DENSITY = 1e-300
# The non-decision time starts below this quantile, as faster trials may be contaminants.
_USUAL_GUESSES = 0.03


class ModelDensities(NamedTuple):
    densities: Floats  # [set, trial]
    kept: Floats | None  # [set, trial]: the chance that trimming spares such a trial, if any.
    penalty: Floats  # Each set's, for being impossible.


class Densities:
    """Each trial's density, in order: of its response and RT, or of there being none by then.

    In trimmed data it is conditional on the trial's being kept.
    """

    def __init__(self, design: Design, trials: Observations) -> None:
        self.design, self._answered = design, trials.answered
        answers = trials.take(self._answered)
        self._answers = design.queries(answers.cells, answers.outcomes, answers.rts)
        is_whole = self._answered.all() and not trials.low.any() and np.isinf(trials.high).all()
        # A response that beat its deadline is as likely with none, so such trials share a window.
        deadlines = np.where(self._answered, np.inf, trials.deadlines)
        self._windows = None if is_whole else Windows(design, trials._replace(deadlines=deadlines))

    def of_model(self, values: Floats) -> ModelDensities:
        """For a row of slot values in each set."""
        solutions, penalty = self.design.solve(values)
        return ModelDensities(*self.of_solutions(solutions, len(values)), penalty)

    def of_solutions(self, solutions: Any, sets: int) -> tuple[Floats, Floats | None]:
        """The `densities` and `kept` for what the design's `solve` gave."""
        read = partial(evaluated, solutions=solutions, sets=sets)
        densities = read(self._answers, cumulative=False)
        return self._in_windows(densities, partial(read, cumulative=True))

    def of_contaminants(self, contaminants: Contaminants) -> Floats:
        """As [kind, trial]."""
        count = self.design.outcome_count
        densities = contaminants.density(self._answers.times) / count
        return self._in_windows(densities, lambda at: contaminants.cdf(at.times) / count)[0]

    def _in_windows(self, of_answers: Floats, cdf: Cdf) -> tuple[Floats, Floats | None]:
        if self._windows is None:
            return of_answers, None
        masses, windows = self._windows.masses(cdf), self._windows.of_trial
        densities, kept = masses.unanswered.take(windows, axis=1), masses.kept.take(windows, axis=1)
        densities[:, self._answered] = of_answers / kept[:, self._answered]
        return densities, kept


class Likelihood:
    """The objective of maximum likelihood: the model's densities, mixed with contaminants."""

    def __init__(self, design: Design, trials: Observations, contaminants: Contaminants) -> None:
        self.design, self.contaminants = design, contaminants
        self._densities = Densities(design, trials)
        self._other = self._densities.of_contaminants(contaminants)
        self.weights, rts = np.ones(len(trials.rts)), trials.rts[trials.answered]
        has_guesses = contaminants.share is None or np.any(contaminants.share)
        self.fastest = float(np.quantile(rts, _USUAL_GUESSES * has_guesses)) if len(rts) else 0.0
        self._cells = trials.cells

    @property
    def sparsity(self) -> Sparsity:
        return Sparsity(self._packing, self._cells, self._cell_scores)

    @cached_property
    def _packing(self) -> Packing:
        return Packing(self.design)

    def __call__(self, values: Floats) -> Scores:
        model, _, penalty = self._densities.of_model(values)
        terms, shares = self.contaminants.mix(model, self._other, self.weights)
        terms += _LEAST_DENSITY
        np.log(terms, out=terms)
        return Scores(penalty - terms.sum(axis=1), terms, shares)

    def _cell_scores(self, values: Floats) -> CellScores:
        """The shares are at their best, so holding them changes no slope."""
        design, shape = self.design, (*values.shape[:2], -1)
        solutions, penalty = design.solve(values := np.concatenate(values))
        model = self._densities.of_solutions(solutions, len(values))[0].reshape(shape)
        shares = self.contaminants.mix(model[:, 0].copy(), self._other, self.weights)[1][:, None]
        mixed = model * (1 - shares.sum(axis=2, keepdims=True)) + shares @ self._other
        terms, excess = (
            np.log(mixed + _LEAST_DENSITY),
            np.empty((len(design.conditions), len(values))),
        )
        for members, solution in zip(design.batches, solutions, strict=True):
            excess[members] = solution.excess.reshape(len(members), -1)
        return CellScores(
            penalty.reshape(shape[:2]) - terms.sum(axis=2), terms, excess.T.reshape(shape)
        )
