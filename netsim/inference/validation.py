"""Scoring a model on trials that it was not fitted to."""

import dataclasses

import numpy as np

from ..errors import DataError
from ..likelihood.trialwise import Likelihood
from .maximise import Maximum
from .optimise.descent import ROUGH


def cross_validated(maximum: Maximum, folds: int) -> float:
    """Each fold's log likelihood under a fit to the others, summed. Folds share out each cell.

    A memory is always worked out from the whole sequence, so each trial keeps its true history.
    """
    problem, trials = maximum.problem, maximum.problem.trials
    if folds > len(trials.rts):
        raise DataError(f"{len(trials.rts)} trials cannot be split into {folds} folds.")
    order = np.random.default_rng(problem.options.seed).permutation(len(trials.rts))
    order = order[np.argsort(problem.design.cells_of(trials)[order], kind="stable")]
    fold_of, design, total = np.argsort(order) % folds, problem.scoring_design(), 0.0
    for fold in range(folds):
        rest = trials.take(fold_of != fold)
        values = design.slots.to_values(problem.refit(rest, maximum.best.unit, 2 * ROUGH).unit)[
            None
        ]
        share, count = problem.objective(rest, design)(values).shares[0], len(rest.rts)
        if (
            problem.contaminants.share is None
        ):  # Seeing none does not rule one out: add half a trial.
            share = (share * count + 0.5) / (count + 1)
        contaminants = dataclasses.replace(problem.contaminants, share=share)
        total += float(
            Likelihood(design, trials.take(fold_of == fold), contaminants)(values).terms.sum()
        )
    return total
