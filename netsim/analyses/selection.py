"""Random-effects model selection: people may differ in which model they follow.

Each person's model is drawn with unknown frequencies, whose prior is uniform (Stephan, Penny,
Daunizeau, Moran & Friston, 2009). Given how many people follow each model, the frequencies are
Dirichlet. So their posterior is a mixture over those counts, which is summed exactly unless there
are too many. The paper's variational approximation is overconfident when evidence is weak.

A criterion such as BIC errs by about a point, in the same direction for everyone, since it counts
parameters and ignores their flexibility. Over many people that error would pass for evidence: the
dual-process model leads by 0.05 on the spotlight's own data. So the posterior is averaged over an
unknown bias of each model, and the omnibus risk is the largest under any such bias, since a bias
alone would make the frequencies seem to differ. Neither matters where people's evidence is clear.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from ..arrays import Floats, Integers

BIAS = 0.25
"""The SD of the bias between two models' log evidences. It is then within about 1 point of BIC."""

_BIASES = 32  # Each in every rotation of the models. A chance is then right to about 0.015.
_MOST_COUNTS = 20_000  # Those of 198 people over 3 models, or 47 over 4. They take under a second.
_NODES = 96  # Of the integral for the exceedance. Its integrand is a smooth bump.
_DRAWS = 2**16, 2**17, 2**18  # For all biases. Two rounds tune a proposal. The last errs by 0.005.
_PROPOSAL_DF = 8  # Tails heavier than the posterior's keep the importance weights bounded.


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


def biases(models: int, sd: float = BIAS) -> Floats:
    """Equally likely biases, as [bias, model]: none, and Sobol points of a normal distribution."""
    points = scipy.stats.qmc.Sobol(models - 1, scramble=False).random(_BIASES) + 0.5 / _BIASES
    some = scipy.special.ndtri(points) @ scipy.linalg.helmert(models) * sd / math.sqrt(2)
    rotations = np.vstack([np.roll(some, turn, axis=1) for turn in range(models)])
    return np.unique(np.vstack([rotations, np.zeros(models)]).round(12), axis=0)


def select(log_evidence: Floats, bias: float = BIAS) -> Selection:
    """From each person's log evidence for each model, as [person, model]."""
    people, models = log_evidence.shape
    order = np.argsort(log_evidence.sum(axis=0))  # So that the models' own order does not matter.
    is_small = math.comb(people + models - 1, people) <= _MOST_COUNTS
    found = (_summed if is_small else _sampled)(log_evidence[:, order], biases(models, bias))
    back = np.argsort(order)
    mean, sd, exceedance, risk = found
    return Selection(mean[back], sd[back], exceedance[back], risk)


def _summed(log_evidence: Floats, biases: Floats) -> Selection:
    """Follow the log chance of every possible count, adding one person at a time."""
    (people, models), special = log_evidence.shape, scipy.special
    log_evidence = special.log_softmax(log_evidence, axis=1)
    hashes = np.random.default_rng(0).integers(2**63, size=models)  # To find equal counts quickly.
    shapes, logs = np.ones((1, models), np.int64), np.zeros(1)
    for seen, own in enumerate(log_evidence):
        # Pólya's urn gives the chance that the next person follows each model.
        joint = (logs[:, None] + np.log(shapes / (seen + models)) + own).ravel()
        keys = ((shapes @ hashes)[:, None] + hashes).ravel()
        order = np.argsort(keys)
        starts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
        first = order[starts]
        shapes = shapes[first // models] + np.eye(models, dtype=np.int64)[first % models]
        logs = np.logaddexp.reduceat(joint[order], starts)
    biased = logs + biases @ (shapes - 1).T  # A model's bias counts once for each of its people.
    if_equal = special.logsumexp(log_evidence + biases[:, None], axis=2, b=1 / models).sum(axis=1)
    risk = special.expit((if_equal - special.logsumexp(biased, axis=1)).max())
    weights, total = special.softmax(biased, axis=1).mean(axis=0), people + models
    mean = weights @ shapes / total
    sd = np.sqrt(weights @ (shapes * (shapes + 1)) / (total * (total + 1)) - mean**2)
    return Selection(mean, sd, _exceedance(shapes, weights), risk)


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


def _sampled(log_evidence: Floats, biases: Floats) -> Selection:
    """Draw from the posterior under each bias, and pool the draws."""
    models, rng = log_evidence.shape[1], np.random.default_rng(0)
    sizes = [size // len(biases) for size in _DRAWS]
    # On this scale, a person's evidence is 1 if the models are equally frequent.
    evidences = (models * scipy.special.softmax(log_evidence + bias, axis=1) for bias in biases)
    draws, logs = zip(*(_weighted_draws(each, sizes, rng) for each in evidences), strict=True)
    risk = scipy.special.expit(-min(map(scipy.special.logsumexp, logs)))
    weights = np.concatenate([scipy.special.softmax(own) for own in logs]) / len(biases)
    pooled = np.vstack(draws)
    mean = weights @ pooled
    exceedance = np.bincount(pooled.argmax(axis=1), weights, models).astype(float)
    return Selection(mean, np.sqrt(weights @ (pooled - mean) ** 2), exceedance, risk)


def _weighted_draws(
    evidence: Floats, sizes: list[int], rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Frequencies and their log weights, by adaptive importance sampling from two proposals.

    A Dirichlet suits many models on few people. A t distribution suits many people, where the
    frequencies of two similar models have a sum that is better known than its split.
    """
    people, models = evidence.shape
    mean, covariance = _laplace(evidence)
    concentration = float(models + people / 2)
    for size in sizes:
        t = scipy.stats.multivariate_t(mean[:-1], covariance, _PROPOSAL_DF)
        dirichlet = scipy.stats.dirichlet(np.maximum(mean * concentration, 1))
        free = t.rvs(size // 2, rng).reshape(-1, models - 1)
        draws = np.vstack([np.c_[free, 1 - free.sum(axis=1)], dirichlet.rvs(size // 2, rng)])
        draws = draws[(draws > 0).all(axis=1)]
        logs = np.log(draws @ evidence.T).sum(axis=1) + math.lgamma(models) - math.log(size // 2)
        logs -= np.logaddexp(t.logpdf(draws[:, :-1]), dirichlet.logpdf(draws.T))
        weights = scipy.special.softmax(logs)
        mean, covariance = weights @ draws, np.cov(draws[:, :-1].T, aweights=weights)
        concentration = (mean * (1 - mean)).sum() / (weights @ (draws - mean) ** 2).sum() - 1
    return draws, logs


def _laplace(evidence: Floats) -> tuple[Floats, Floats]:
    """A rough mean of the frequencies, by EM, and the covariance of all but the last."""
    people, models = evidence.shape
    mean = np.full(models, 1 / models)
    for _ in range(people):  # Where evidence is weakest, a step goes about 1 / people of the way.
        mean = (1 + mean * (evidence.T @ (1 / (evidence @ mean)))) / (people + models)
    slopes = np.vstack([evidence / (evidence @ mean)[:, None], np.diag(1 / mean)])
    slopes = slopes[:, :-1] - slopes[:, -1:]
    return mean, np.linalg.inv(slopes.T @ slopes)
