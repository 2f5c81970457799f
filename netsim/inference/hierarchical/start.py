"""Where the chains start: each person's posterior mode, and a normal approximation about it.

The group's mean and covariance are found by EM (Huys et al., 2011).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats
from ...errors import DataError
from ..optimise.search import own_start
from .chain import State
from .climbing import Climber
from .setup import Setup
from .shares import usual_shares

_ROUNDS_OF_EM, _STEPS_OF_EM = 2, 10
_SQUEEZES = 0.15, 0.15, 0.3, 0.5  # Shares of the usual SDs, by which people are made alike.
# Further starts are drawn for models that may have several optima, as far as this many climbs.
_CLIMBS, _FEWEST_STARTS, _MOST_STARTS = 64, 2, 4
# So many candidates come from the prior, with its SDs times this. One climb starts from the best.
_DRAWN, _NARROWING = 10, 0.7
_DELAY = 0.7  # The non-decision time starts at this share of a person's fastest responses.
# With contaminants, these shares of trials are faster still: for the first candidate and the rest.
_GUESSES = 0.3, 0.03
# A quadratic is trusted for so many of the prior's SDs. A slope with no curvature has no end.
_FURTHEST = 2.0
_DISPERSION = 2.0  # How far chains start from the modes, in posterior SDs.
_HOPELESS = 5.0  # A person who would start this far below their mode, per slot, starts there.


class Modes(NamedTuple):
    """On the slots' scales. The log likelihood is near `slopes x - x' curvatures x / 2`."""

    people: Floats
    slopes: Floats
    curvatures: Floats
    coefficients: Floats
    covariance: Floats


def find_modes(setup: Setup, rng: np.random.Generator) -> list[Modes]:
    """From each person's own best fit and, if there may be several peaks, from all being alike.

    The first can miss a peak that is a little lower for each person but common to all, and the
    second one that suits only some. If chains start from both, R-hat can show that they differ.
    """
    climber, population = Climber(setup), setup.population
    means, precision = population.predictors @ population.mean, population.precision[0]
    candidates = _candidates(setup, rng)
    best = 1 + climber.density(candidates[1:], means, precision).argmax(axis=0)
    others = np.clip(_CLIMBS // len(means), _FEWEST_STARTS, _MOST_STARTS) - 1
    others = others if climber.has_peaks else int(climber.has_guesses)
    starts = [candidates[best, np.arange(len(best))], *candidates[:others]]
    people = climber.best(starts, means, precision)
    if (stuck := ~np.isfinite(climber.density(people[None], means, precision)[0])).any():
        raise DataError(
            f"No values were found at which every trial of subject {setup.subjects[stuck.argmax()]}"
            " is possible. Allow for contaminants, or leave out the fastest trials with min_rt=."
        )
    apart = _with_group(setup, people, *climber.quadratics(people), population.covariance[0])
    apart = _settled(setup, climber, apart, [1.0] * _ROUNDS_OF_EM)
    return [apart, _settled(setup, climber, apart, _SQUEEZES)] if climber.has_peaks else [apart]


def _settled(setup: Setup, climber: Climber, modes: Modes, squeezes: Sequence[float]) -> Modes:
    """Climb under the group's normal, with its SDs times each squeeze, and update the group."""
    usual = modes.covariance
    for squeeze in squeezes:
        covariance = modes.covariance if squeeze == 1 else squeeze**2 * usual
        means = setup.population.predictors @ modes.coefficients
        # Someone who came to rest on a lesser peak may find the others' from the group's mean.
        starts = [modes.people, means][: 1 + (climber.has_peaks or climber.has_guesses)]
        people = climber.best(starts, means, scipy.linalg.inv(covariance))
        modes = _with_group(setup, people, *climber.quadratics(people), covariance, squeeze < 1)
    return modes


def first_state(setup: Setup, modes: Modes, rng: np.random.Generator) -> State:
    """A group that lies twice as far from the modes as posterior draws do, and people in it.

    R-hat can show that chains have not met only if they began apart.
    """
    cohort, population, size = setup.cohort, setup.population, len(modes.covariance)
    predictors, precision = population.predictors, np.linalg.inv(modes.covariance)
    known = precision - precision @ np.linalg.inv(modes.curvatures + precision) @ precision
    information = np.einsum("it,ijk->tjk", predictors**2, known) + population.precision
    coefficients = modes.coefficients + _DISPERSION * _normals(information, rng)
    stretch = np.exp(_DISPERSION * rng.standard_normal(size) / np.sqrt(2 * cohort.people))
    precision = precision * np.outer(stretch, stretch)
    own = modes.curvatures + precision
    pulls = modes.slopes + predictors @ coefficients @ precision
    people = np.linalg.solve(own, pulls[..., None])[..., 0] + _normals(own, rng)
    climber = Climber(setup)
    drawn, best = climber.density(np.array([people, modes.people]), people, 0 * precision)
    people = np.where((drawn > best - _HOPELESS * size)[:, None], people, modes.people)
    contamination = np.zeros((0, 0))
    if setup.request.options.contaminants is None:
        means, sds = population.contamination_prior(len(cohort.other))
        contamination = rng.normal(means, _NARROWING * sds)
    shares, steps = climber.shares(people), np.ones(cohort.people)
    return State(coefficients, precision, people, shares, contamination, rng, steps)


def _normals(precisions: Floats, rng: np.random.Generator) -> Floats:
    """A draw for each precision."""
    normals = rng.standard_normal((*precisions.shape[:-1], 1))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(precisions).mT, normals)[..., 0])


def _candidates(setup: Setup, rng: np.random.Generator) -> Floats:
    """The models' own values, the prior's mean and draws from it, as [set, person, slot]."""
    cohort, population = setup.cohort, setup.population
    designs = [task.problem.design for task in setup.tasks]
    own = np.concatenate([design.slots.to_values(own_start(design)) for design in designs])
    sds, mean = np.sqrt(np.diag(population.covariance[0])), population.mean[0]
    first = [scale.to_latent(value) for scale, value in zip(population.scales, own, strict=True)]
    drawn = mean + _NARROWING * sds * rng.standard_normal((_DRAWN, len(own)))
    points = np.vstack([first, first, mean, drawn])
    starts = points[:, None].repeat(cohort.people, axis=1)
    shares = np.repeat(_GUESSES, [1, len(points) - 1]) * usual_shares(cohort).any()
    for block, number, columns, _ in cohort.parts:
        task = setup.tasks[number]
        times = np.where(block.trials.answered, block.trials.rts, np.nanmax(block.trials.rts))
        delays = _DELAY * np.array(
            [np.quantile(own, shares) for own in np.split(times, block.starts[1:])]
        )
        for k in task.problem.design.delay_slots():
            slot, scale = task.slots[k], population.scales[columns.start + k]
            margin = 0.01 * (slot.high - slot.low)
            inside = np.clip(delays.T, slot.low + margin, slot.high - margin)
            starts[:, block.people, columns.start + k] = np.vectorize(scale.to_latent)(inside)
    return starts


def _with_group(
    setup: Setup, people: Floats, gradient: Floats, information: Floats, covariance: Floats,
    holds_covariance: bool = False,
) -> Modes:  # fmt: skip
    """EM on the quadratics, with the priors' spreads counting as a few more people."""
    population, found = setup.population, people
    predictors, weight = population.predictors, population.df
    slopes = gradient + (information @ people[..., None])[..., 0]
    reach = _FURTHEST * np.sqrt(population.covariance[0].diagonal())
    for _ in range(_STEPS_OF_EM):
        coefficients = scipy.linalg.lstsq(predictors, found)[0]
        precision = np.linalg.inv(covariance)
        errors = np.linalg.inv(information + precision)
        found = (errors @ (slopes + predictors @ coefficients @ precision)[..., None])[..., 0]
        found = np.clip(found, people - reach, people + reach)
        gaps = found - predictors @ coefficients
        scatter = gaps.T @ gaps + errors.sum(axis=0) + weight * np.diag(population.spreads**2)
        covariance = covariance if holds_covariance else scatter / (len(people) + weight)
    return Modes(people, slopes, information, coefficients, covariance)
