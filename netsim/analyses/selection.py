"""Random-effects model selection: people may differ in which model they follow.

Each person's model is drawn with unknown frequencies, whose prior is uniform (Stephan, Penny,
Daunizeau, Moran & Friston, 2009). Given how many people follow each model, the frequencies are
Dirichlet. So their posterior is a mixture over those counts, which is summed exactly unless there
are too many. The paper's variational approximation is overconfident when evidence is weak.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from ..arrays import Floats, Integers

_MOST_COUNTS = 20_000  # Those of 198 people over 3 models, or 47 over 4. They take under a second.
_NODES = 96  # Of the integral for the exceedance. Its integrand is a smooth bump.
_DRAWS = 2**14, 2**15, 2**18  # Two rounds tune the proposal. The last errs by 0.005 or so.
_PROPOSAL_DF = 8  # Tails heavier than the posterior's keep the importance weights bounded.
_DRAWS_AT_ONCE = 2**11


class Selection(NamedTuple):
    """For each model, its frequency in the population and the chance that it is the commonest."""

    frequency: Floats
    frequency_sd: Floats
    exceedance: Floats
    omnibus_risk: float  # The chance that all the models are equally frequent.

    @property
    def protected_exceedance(self) -> Floats:
        return protected(self.exceedance, self.omnibus_risk, len(self.exceedance))


def protected(exceedance: Floats, omnibus_risk: Floats | float, models: int) -> Floats:
    """Allowing that no model is commoner than another (Rigoux et al., 2014)."""
    return exceedance * (1 - omnibus_risk) + omnibus_risk / models


def select(log_evidence: Floats) -> Selection:
    """From each person's log evidence for each model, as [person, model]."""
    people, models = log_evidence.shape
    # On this scale, a person's evidence is 1 if the models are equally frequent.
    evidence = models * scipy.special.softmax(log_evidence, axis=1)
    is_small = math.comb(people + models - 1, people) <= _MOST_COUNTS
    return _summed(evidence) if is_small else _sampled(evidence)


def _summed(evidence: Floats) -> Selection:
    """Follow the chance of every possible count, adding one person at a time."""
    models = evidence.shape[1]
    hashes = np.random.default_rng(0).integers(2**63, size=models)  # To find equal counts quickly.
    shapes, weights, log_marginal = np.ones((1, models), np.int64), np.ones(1), 0.0
    for seen, own in enumerate(evidence):
        # Pólya's urn gives the chance that the next person follows each model.
        joint = (weights[:, None] * shapes / (seen + models) * own).ravel()
        keys = ((shapes @ hashes)[:, None] + hashes).ravel()
        _, first, same = np.unique(keys, return_index=True, return_inverse=True)
        shapes = shapes[first // models] + np.eye(models, dtype=np.int64)[first % models]
        weights = np.bincount(same, joint) / joint.sum()
        log_marginal += np.log(joint.sum())
    total = len(evidence) + models
    mean = weights @ shapes / total
    sd = np.sqrt(weights @ (shapes * (shapes + 1)) / (total * (total + 1)) - mean**2)
    return Selection(mean, sd, _exceedance(shapes, weights), scipy.special.expit(-log_marginal))


def _exceedance(shapes: Integers, weights: Floats) -> Floats:
    """A Dirichlet's largest share is the largest of some independent gamma variables."""
    special, (shapes, weights) = scipy.special, (shapes[weights > 1e-16], weights[weights > 1e-16])
    largest = shapes.max(axis=1)
    low, high = special.gammaincinv([largest.min(), largest.max()], [1e-10, 1 - 1e-10])
    nodes, widths = special.roots_sh_legendre(_NODES)
    roots = low**0.5 + nodes * (high**0.5 - low**0.5)  # In square roots, all gammas are as wide.
    distinct, chances = np.arange(1, largest.max() + 1), np.zeros(shapes.shape[1])
    for x, width in zip(roots**2, widths * roots, strict=True):
        density = np.exp((distinct - 1) * np.log(x) - x - special.gammaln(distinct))
        below = np.maximum(special.gammainc(distinct, x), 1e-300)
        all_below = weights * below[shapes - 1].prod(axis=1)
        chances += width * all_below @ (density / below)[shapes - 1]
    return np.asarray(chances / chances.sum())


def _sampled(evidence: Floats) -> Selection:
    """Adaptive importance sampling, with half of the draws from each of two proposals.

    A Dirichlet suits many models on few people. A t distribution suits many people, where the
    frequencies of two similar models have a sum that is better known than its split.
    """
    (people, models), rng = evidence.shape, np.random.default_rng(0)
    mean, covariance = _laplace(evidence)
    concentration = float(models + people / 2)
    for size in _DRAWS:
        t = scipy.stats.multivariate_t(mean[:-1], covariance, _PROPOSAL_DF)
        dirichlet = scipy.stats.dirichlet(np.maximum(mean * concentration, 1))
        free = t.rvs(size // 2, rng).reshape(-1, models - 1)
        draws = np.vstack([np.c_[free, 1 - free.sum(axis=1)], dirichlet.rvs(size // 2, rng)])
        draws = draws[(draws > 0).all(axis=1)]
        parts = np.array_split(draws, size // _DRAWS_AT_ONCE)
        logs = np.concatenate([np.log(part @ evidence.T).sum(axis=1) for part in parts])
        logs += math.lgamma(models) - math.log(size / 2)
        logs -= np.logaddexp(t.logpdf(draws[:, :-1]), dirichlet.logpdf(draws.T))
        weights = scipy.special.softmax(logs)
        mean, covariance = weights @ draws, np.cov(draws[:, :-1].T, aweights=weights)
        variance = weights @ (draws - mean) ** 2
        concentration = (mean * (1 - mean)).sum() / variance.sum() - 1
    exceedance = np.bincount(draws.argmax(axis=1), weights, models).astype(float)
    risk = scipy.special.expit(-scipy.special.logsumexp(logs))
    return Selection(mean, np.sqrt(variance), exceedance, risk)


def _laplace(evidence: Floats) -> tuple[Floats, Floats]:
    """A rough mean of the frequencies, by EM, and the covariance of all but the last."""
    people, models = evidence.shape
    mean = np.full(models, 1 / models)
    for _ in range(people):  # Where evidence is weakest, a step goes about 1 / people of the way.
        mean = (1 + mean * (evidence.T @ (1 / (evidence @ mean)))) / (people + models)
    slopes = np.vstack([evidence / (evidence @ mean)[:, None], np.diag(1 / mean)])
    slopes = slopes[:, :-1] - slopes[:, -1:]
    return mean, np.linalg.inv(slopes.T @ slopes)
