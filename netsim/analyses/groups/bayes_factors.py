"""Bayes factors for effects, by the Savage-Dickey ratio (Dickey, 1971; Wagenmakers et al., 2010).

The evidence for an effect is its prior density at 0 over its posterior density there. Both are
taken on the scale where people are normal. There the effect is a weighted sum of the group's
coefficients, whose distribution given the people is normal and known. So the posterior density is
a mean of normal densities (Gelfand & Smith, 1990), and needs no smoothing of the draws.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ...arrays import Floats
from ...errors import ModelError
from ...inference.hierarchical.population import Draws, Population
from ...inference.hierarchical.priors import CONTAMINANTS, prefixed
from ...inference.hierarchical.quantities import Reader, contrasts, mean_share
from ...inference.hierarchical.result import GroupFit
from ...inference.hierarchical.setup import Setup

COLUMNS = ["parameter", "term", "bayes_factor", "error", "evidence", "scale", "prior_sd"]

_BATCHES = 20  # Of consecutive draws, whose scatter gives the Monte Carlo error.
_LARGEST_ERROR = 0.3  # Beyond it a few draws carry the whole mean, which is then far too low.
_PRIOR_DRAWS = 20_000
_STRAIGHT = 0.02  # A formula counts as linear if its slopes are within this share of each other.
# The names of Lee and Wagenmakers (2013) for Jeffreys' grades.
_GRADES = {100: "extreme", 30: "very strong", 10: "strong", 3: "moderate"}


class Effect(NamedTuple):
    parameter: str
    term: str
    scale: str
    weights: Floats  # Of the coefficients, as [term, slot].


def bayes_factors(group: GroupFit) -> pd.DataFrame:
    """The evidence that each effect of a hierarchical fit is not 0.

    Each effect is tested with all the others left free. A reported formula is tested if its
    log is a weighted sum of its parameters' scales, as that of a ratio is.

    Returns:
        A row for each `parameter` and `term`. `bayes_factor` is over 1 in favour of the effect,
        `error` its relative Monte Carlo error, and `evidence` its grade in words. It depends on
        `prior_sd`, the size of effect that was expected on the parameter's `scale`. Where 0 is too
        far from the draws for an error to be known, the posterior is taken to be a t distribution.
    """
    group = checked_posterior(group)
    population, effects = group.setup.population, list(effects_of(group.setup))
    if not effects:
        raise ModelError("This fit has no effects to test. Fit it with between= or vary=.")
    weights = np.array([effect.weights for effect in effects])
    prior_means = np.einsum("ets,ts->e", weights, population.mean)
    prior_sds = np.sqrt(np.einsum("ets,tsk,etk->e", weights, population.covariance, weights))
    densities, errors = _posterior_at_zero(population, group.posterior, weights)
    factors = np.exp(
        np.minimum(scipy.stats.norm.logpdf(0, prior_means, prior_sds) - densities, 700)
    )
    rows = [
        (effect.parameter, effect.term, factor, error, _grade(factor), effect.scale, sd)
        for effect, factor, error, sd in zip(effects, factors, errors, prior_sds, strict=True)
    ]
    rows += _of_contaminants(group)
    order = {key: place for place, key in enumerate(group.sample.figures)}
    rows = sorted((row for row in rows if row[:2] in order), key=lambda row: order[row[:2]])
    return pd.DataFrame(rows, columns=COLUMNS)


def _of_contaminants(group: GroupFit) -> Iterator[tuple[str, str, float, float, str, str, float]]:
    """Their total's logit is no sum of coefficients, so both densities come from draws."""
    setup, drawn = group.setup, group.posterior.contamination
    if not drawn.size:
        return
    between = setup.population.between
    means, sds = setup.population.contamination_prior(len(setup.cohort.other))
    prior = np.random.default_rng(0).normal(means, sds, (_PRIOR_DRAWS, *means.shape))
    for effect in between.effects:
        size = np.linalg.norm(effect.above - between.reference)  # A slope is per SD.
        changes = [
            _logit(each, effect.above) - _logit(each, between.reference)
            for each in (prior, np.vstack(list(drawn)))
        ]
        for task, before, after in zip(setup.tasks, *(c.T / size for c in changes), strict=True):
            expected, name = scipy.stats.gaussian_kde(before)(0), prefixed(task.label, CONTAMINANTS)
            factor = expected[0] / np.exp(_as_t(setup.population, after))
            yield name, effect.name, factor, np.nan, _grade(factor), "logit", before.std()


def _logit(contamination: Floats, predictors: Floats) -> Floats:
    return np.asarray(scipy.special.logit(mean_share(contamination, predictors)))


def _as_t(population: Population, draws: Floats) -> Floats:
    """The log density at 0 of a t distribution with the mean and SD along the first axis."""
    df = max(len(population.predictors) - len(population.mean), 3)
    width = draws.std(axis=0) * np.sqrt((df - 2) / df)
    return np.asarray(scipy.stats.t.logpdf(0, df, draws.mean(axis=0), width))


def checked_group(group: object) -> GroupFit:
    if not isinstance(group, GroupFit):
        raise ModelError(f"Expected what ns.hierarchical returns, not {type(group).__name__}.")
    return group


def checked_posterior(group: object) -> GroupFit:
    if (fit := checked_group(group)).is_prior:
        raise ModelError("These draws are from the prior. Fit the model without prior_only.")
    return fit


def effects_of(setup: Setup) -> Iterator[Effect]:
    """Under the names that they have in the fit's table."""
    between, size = setup.population.between, len(setup.population.names)
    moves = {effect.name: effect.above - between.reference for effect in between.effects}
    moves = {name: move / np.linalg.norm(move) for name, move in moves.items()}  # A slope per SD.
    for number, task in enumerate(setup.tasks):
        read = Reader(setup, number)
        own = np.eye(size)[read.columns]
        slots = zip(read.names, (scale.name for scale in read.scales), own, strict=False)
        for name, scale, weights in [*slots, *_formulas(read, setup.population)]:
            for term, move in moves.items():
                yield Effect(name, term, scale, np.outer(move, weights))
        for param, term, weights in contrasts(task):
            name, scale = prefixed(task.label, param), read.scales[weights.argmax()].name
            yield Effect(name, term, scale, np.outer(between.reference, weights @ own))
            for other, move in moves.items():
                yield Effect(name, f"{term}:{other}", scale, np.outer(move, weights @ own))


def _formulas(read: Reader, population: Population) -> Iterator[tuple[str, str, Floats]]:
    """The reported formulas that are linear in the slots' scales, or whose logs are."""
    sds, count = np.sqrt(population.covariance[0].diagonal()), len(read.scales)
    points = population.mean[0] + sds * np.random.default_rng(0).uniform(
        -1, 1, (4 * len(sds), len(sds))
    )
    predictors = np.column_stack([points, np.ones(len(points))])
    for name, values in zip(read.names[count:], read(points).T[count:], strict=True):
        scales = {"log": np.log(values)} if (values > 0).all() else {}
        for scale, own in (scales | {"linear": values}).items():
            weights = np.linalg.lstsq(predictors, own)[0]
            if (own - predictors @ weights).std() < _STRAIGHT * own.std():
                yield name, scale, weights[:-1]
                break


def _posterior_at_zero(
    population: Population, draws: Draws, weights: Floats
) -> tuple[Floats, Floats]:
    """Each effect's log density at 0, and the relative error of that density."""
    covariances, people = (each.reshape(-1, *each.shape[2:]) for each in draws[1:3])
    batches = zip(*(np.array_split(each, _BATCHES) for each in (covariances, people)), strict=True)
    moments = [_given_people(population, own, theirs, weights) for own, theirs in batches]
    means = np.array([scipy.stats.norm.pdf(0, *each).mean(axis=0) for each in moments])
    density = np.maximum(means.mean(axis=0), 1e-300)
    error = (means / density).std(axis=0, ddof=1) / np.sqrt(_BATCHES)
    is_known = (error > 0) & (error < _LARGEST_ERROR) & (density > 1e-300)

    values = np.einsum("ets,cdts->cde", weights, draws.coefficients)
    tail = _as_t(population, values.reshape(-1, len(weights)))
    return np.where(is_known, np.log(density), tail), np.where(is_known, error, np.nan)


def _given_people(
    population: Population, covariances: Floats, people: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """The effects' means and SDs as [draw, effect], from Bayesian multivariate regression."""
    predictors, inverses = population.predictors, np.linalg.inv(covariances.astype(float))
    prior, flat = scipy.linalg.block_diag(*population.precision), weights.reshape(len(weights), -1)
    precisions = prior + np.kron((predictors.T @ predictors)[None], inverses)
    pulls = prior @ population.mean.ravel() + (predictors.T @ people @ inverses).reshape(
        len(people), -1
    )
    solved = np.linalg.solve(precisions, flat.T)
    return np.einsum("dk,dke->de", pulls, solved), np.sqrt(np.einsum("ek,dke->de", flat, solved))


def _grade(factor: float) -> str:
    for least, name in _GRADES.items():
        if not 1 / least < factor < least:
            return f"{name} {'for' if factor > 1 else 'against'}"
    return "inconclusive"
