"""Sampling the shares of contaminants. It needs no new solution of the model.

Each trial is assigned to the model or to a kind of contaminant. Given those counts, a task's
Dirichlet is moved with people's shares integrated out, and then the shares are drawn. Its mean
depends on each person's predictors, as in a multinomial logistic regression.
"""

import math

import numpy as np

from ...arrays import Floats, Integers
from ...engine import helper, kernel
from .cohort import Cohort
from .population import Population, concentrations, draw_shares
from .priors import USUAL_SHARE

_STEPS_OF_EM, _PRIOR_TRIALS = 3, 20  # A start needs only rough shares, and none may be 0.
_SWEEPS = 4
_STEPS = 0.1, 3.0  # The SDs of moves span these: the first suits 500 people, and the last a few.


def usual_shares(cohort: Cohort) -> Floats:
    """Each sitting's shares of contaminants, if they are given, and otherwise a first guess."""
    shapes = cohort.parts[0].block.contaminants[0]
    shares = USUAL_SHARE[0] if shapes.share is None else shapes.given_shares()
    return np.full((len(cohort.starts), len(cohort.other)), shares)


def likely_shares(cohort: Cohort, densities: Floats) -> Floats:
    """Shares that suit the model's densities, by a few steps of EM."""
    shares, densities = usual_shares(cohort), np.nan_to_num(densities)
    for _ in range(_STEPS_OF_EM):
        model_shares, others = cohort.mixture(shares)
        ratios = cohort.other / (model_shares * densities + others + np.finfo(float).eps)
        counts = shares * np.add.reduceat(ratios, cohort.starts, axis=1).T
        shares = (counts + _PRIOR_TRIALS * USUAL_SHARE[0]) / (cohort.sizes[:, None] + _PRIOR_TRIALS)
    return shares


class Shares:
    """Draws each sitting's shares, and the Dirichlets that they come from."""

    def __init__(self, cohort: Cohort, population: Population, rng: np.random.Generator) -> None:
        self._cohort, self._rng = cohort, rng
        self._prior = population.contamination_prior(len(cohort.other))
        self._predictors = population.predictors[cohort.person_of]
        order = np.lexsort(self._predictors.T)
        self._sittings = [order[cohort.task_of[order] == k] for k in range(cohort.task_count)]
        # One group's share may be well known and another's not, which makes a ridge in the
        # coefficients. So each move raises one person's log odds by 1, and the others' least.
        pulls = np.linalg.pinv(population.predictors).T
        self._directions = pulls / (pulls * population.predictors).sum(axis=1, keepdims=True)

    def draw(self, densities: Floats, shares: Floats, contamination: Floats, times: int) -> Floats:
        """New shares, drawn so many times. `contamination` is moved in place."""
        cohort, rng = self._cohort, self._rng
        counts = self._counts(densities, shares)
        for task, (own, some) in enumerate(zip(contamination, self._sittings, strict=True)):
            steps, work = self._steps(shares.shape[1], len(own)), np.empty((2, counts.shape[1]))
            logs, (means, sds) = -rng.standard_exponential(len(steps)), self._prior[:, task]
            _move(counts[some], self._predictors[some], means, sds, steps, logs, own, work)
        parameters = concentrations(contamination[cohort.task_of], self._predictors)
        for _ in range(times - 1):
            counts = self._counts(densities, draw_shares(parameters + counts, rng))
        return draw_shares(parameters + counts, rng)

    def _counts(self, densities: Floats, shares: Floats) -> Floats:
        cohort, counts = self._cohort, np.zeros((len(shares), shares.shape[1] + 1))
        uniforms = self._rng.random(len(densities))
        _count(densities, cohort.other, shares, cohort.sitting_of, uniforms, counts)
        return counts

    def _steps(self, kinds: int, size: int) -> Floats:
        """As [move, size]. Each changes one kind's coefficients, or else the concentration."""
        rng, count = self._rng, _SWEEPS * size
        directions = self._directions[rng.integers(len(self._directions), size=count)]
        chosen = np.arange(count)[:, None] % size == np.arange(size)
        of_kind = chosen[:, :-1].reshape(count, -1, kinds).any(axis=1, keepdims=True)
        steps = np.hstack([(directions[..., None] * of_kind).reshape(count, -1), chosen[:, -1:]])
        sds = _STEPS[0] * (_STEPS[1] / _STEPS[0]) ** rng.random((count, 1))
        return np.asarray(steps * sds * rng.standard_normal((count, 1)))


@kernel
def _count(
    densities: Floats, other: Floats, shares: Floats, sitting_of: Integers, uniforms: Floats,
    counts: Floats,
) -> None:  # fmt: skip
    kinds = len(other)
    for trial in range(len(densities)):
        sitting, total = sitting_of[trial], densities[trial]
        for kind in range(kinds):
            total += shares[sitting, kind] * (other[kind, trial] - densities[trial])
        left, kind = total * uniforms[trial], 0
        while kind < kinds:
            left -= shares[sitting, kind] * other[kind, trial]
            if left < 0:
                break
            kind += 1
        counts[sitting, kind] += 1


@kernel
def _move(
    counts: Floats, predictors: Floats, means: Floats, sds: Floats, steps: Floats, logs: Floats,
    own: Floats, work: Floats,
) -> None:  # fmt: skip
    """Metropolis steps for one task."""
    likelihood = _log_likelihood(counts, predictors, own, work)
    for move in range(len(steps)):
        step, gain = steps[move], 0.0
        for k in range(len(own)):
            gain -= step[k] * (own[k] + step[k] / 2 - means[k]) / sds[k] ** 2
            own[k] += step[k]
        proposed = _log_likelihood(counts, predictors, own, work)
        if logs[move] < proposed - likelihood + gain:
            likelihood = proposed
        else:
            for k in range(len(own)):
                own[k] -= step[k]


@helper
def _log_likelihood(counts: Floats, predictors: Floats, own: Floats, work: Floats) -> float:
    """Dirichlet-multinomial. People of one group come in turn, and share their Dirichlet."""
    kinds, terms, total = counts.shape[1] - 1, predictors.shape[1], math.exp(own[-1])
    alphas, at_none, density = work[0], work[1], len(counts) * math.lgamma(total)
    for sitting in range(len(counts)):
        is_new = sitting == 0
        for term in range(terms):
            is_new |= predictors[sitting, term] != predictors[sitting - 1, term]
        if is_new:
            odds = alphas[kinds] = 1.0
            for kind in range(kinds):
                log_odds = 0.0
                for term in range(terms):
                    log_odds += predictors[sitting, term] * own[term * kinds + kind]
                alphas[kind] = math.exp(log_odds)
                odds += alphas[kind]
            for kind in range(kinds + 1):
                alphas[kind] *= total / odds
                at_none[kind] = math.lgamma(alphas[kind])
        trials = 0.0
        for kind in range(kinds + 1):
            if counts[sitting, kind]:
                trials += counts[sitting, kind]
                density += math.lgamma(alphas[kind] + counts[sitting, kind]) - at_none[kind]
        density -= math.lgamma(total + trials)
    return float(density)
