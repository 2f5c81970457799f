"""A smooth stand-in for a simulated likelihood, which is too rough and too slow to climb directly.

The chance of each narrow bin of RTs is smooth in the parameters, and simulation estimates it
without bias. So the root of each chance is regressed on a polynomial in the parameters (a response
surface; Box & Wilson, 1951). Roots have the same noise at any chance.
"""

import math
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...likelihood.narrow_bins import BinnedMixture
from ...likelihood.objective import Scores

_HALF_WEIGHT = 15.0  # A point whose loss is this far above the best counts half in the regression.
_SHRINKAGE = 1e-3  # Ridge regression, which only matters where points pile up at a bound.
_SHARED_NOISE = 0.7  # Points with the same random numbers share about this much of their noise.
_LEAST_TRIALS = 0.05  # A chance of fewer simulated trials than this is rounded off, short of 0.
_LEAST_VARIANCE = 1e-14  # Of the points in any direction, so that they can be whitened.


class Sample(NamedTuple):
    """Simulated points in the unit cube. Those with the same seed had the same random numbers."""

    units: Floats
    chances: Floats  # [point, bin]
    seeds: Integers


class Emulator:
    """The loss of a `BinnedMixture`, from a regression on a sample of simulated points.

    Args:
        bins: The bins, and the model as it was simulated.
        sample: The points.
        degree: That of the polynomial.
        reach: How many times the usual rise in the loss the points were spread over.
    """

    fastest = 0.0

    def __init__(self, bins: BinnedMixture, sample: Sample, degree: int, reach: float) -> None:
        self.design, self.weights = bins.design.changed(is_simulated=False), bins.weights
        self._bins, slots = bins, bins.design.slots
        self._is_spread = np.array([slot.is_spread for slot in slots.slots])
        self._factors, values = _factors(len(slots), degree), slots.to_values(sample.units)
        # With a quarter of a trial more, the root of a count has no bias (Anscombe, 1948).
        added = 0.25 / bins.design.simulations
        roots = np.sqrt(sample.chances + added)
        self._excess, self._least = (
            np.zeros(roots.shape[1]),
            _LEAST_TRIALS / bins.design.simulations,
        )

        rises = self._rises(roots) / reach
        self._centre = np.average(self._variables(values), axis=0, weights=_weights(rises))
        self._whiten = whitener(self._variables(values), _weights(rises))
        terms = self._terms(values)
        first, _ = _regressed(terms, roots, sample.seeds, _weights(rises))
        # Again, with weight also on poor points that the first took for good.
        weights = _weights(np.minimum(rises, self._rises(terms @ first) / reach))
        coefficients, residuals = _regressed(terms, roots, sample.seeds, weights)

        deciding = sample.units[:, self.design.is_deciding()]
        simulations = len(np.unique(np.column_stack([sample.seeds, deciding]), axis=0))
        noisy_terms = term_count(deciding.shape[1], degree)
        leak = (noisy_terms + roots.shape[1]) / (simulations - noisy_terms)
        self._coefficients = _denoised(coefficients, terms, residuals * leak**0.5, weights)
        # That quarter makes up for the roots' variance, so a bin with less noise gives some back.
        variances = np.average((roots - terms @ self._coefficients) ** 2, axis=0, weights=weights)
        self._excess = np.maximum(added - variances, 0)

    def __call__(self, values: Floats) -> Scores:
        return self._scores(self._terms(values) @ self._coefficients)

    def _variables(self, values: Floats) -> Floats:
        """A spread acts through its variance, in which the chances are nearer to a line."""
        return np.where(self._is_spread, values**2, self.design.slots.to_unit(values))

    def _terms(self, values: Floats) -> Floats:
        z = np.ones((values.shape[1] + 1, len(values)))
        z[1:] = ((self._variables(values) - self._centre) @ self._whiten).T
        return np.asarray(math.prod(z[each] for each in self._factors)).T

    def _scores(self, roots: Floats) -> Scores:
        chances = np.maximum(roots, 0) ** 2 - self._excess
        return self._bins.scores((chances + np.hypot(chances, self._least)) / 2)

    def _rises(self, roots: Floats) -> Floats:
        losses = self._scores(roots).loss
        return np.asarray(losses - losses.min())


def _weights(rises: Floats) -> Floats:
    return 1 / (1 + (rises / _HALF_WEIGHT) ** 2)


def _regressed(
    terms: Floats, roots: Floats, seeds: Integers, weights: Floats
) -> tuple[Floats, Floats]:
    """The coefficients and the residuals.

    Each seed has a random intercept, so that the noise which its points share is no slope.
    """
    count, terms = terms.shape[1], np.hstack([terms, seeds[:, None] == np.unique(seeds)])
    priors = np.full(terms.shape[1], (1 - _SHARED_NOISE) / _SHARED_NOISE)
    priors[:count] = _SHRINKAGE
    weighted = terms.T * weights
    coefficients: Floats = np.asarray(
        np.linalg.solve(weighted @ terms + np.diag(priors), weighted @ roots)
    )
    return coefficients[:count], roots - terms @ coefficients


def _denoised(coefficients: Floats, terms: Floats, noise: Floats, weights: Floats) -> Floats:
    """Shrink each principal component of the fitted roots by its share of noise (a Wiener filter).

    The parameters change the bins in about ten ways, whereas noise changes them in every way. It
    is largest at the ends of a ridge, so left in it raised the loss there and cut intervals short.
    """
    mean = np.average(terms, axis=0, weights=weights) @ coefficients
    changes = terms @ coefficients - mean
    totals, axes = np.linalg.eigh((changes.T * weights) @ changes)
    noises = weights @ (noise @ axes) ** 2
    kept = np.maximum(totals - noises, 0) / np.maximum(totals, 1e-300)
    shrink = (axes * kept) @ axes.T
    shrunk = coefficients @ shrink
    shrunk[0] += mean - mean @ shrink  # The first term is the constant.
    return np.asarray(shrunk)


def term_count(variables: int, degree: int) -> int:
    """Of a polynomial."""
    return math.comb(variables + degree, degree)


def whitener(points: Floats, weights: Floats | None = None) -> Floats:
    """The matrix that gives rows of points a covariance of 1 in every direction."""
    covariance = np.atleast_2d(np.cov(points.T, aweights=weights, ddof=0))
    precision = np.linalg.inv(covariance + _LEAST_VARIANCE * np.eye(len(covariance)))
    return np.asarray(np.linalg.cholesky(precision))


def _factors(variables: int, degree: int) -> Integers:
    """As [factor, term]: what each term multiplies, where 0 is a constant and k is variable k."""
    return np.array(list(combinations_with_replacement(range(variables + 1), degree))).T
