"""Drawing the group given its people, where the priors are conjugate."""

import numpy as np
from scipy.linalg import lapack  # At these sizes, NumPy's checks would cost more than the algebra.

from ...arrays import Floats
from .population import Population


class Gibbs:
    def __init__(self, population: Population, rng: np.random.Generator) -> None:
        self._population, self._rng, (terms, size) = population, rng, population.mean.shape
        self._gram = (population.predictors.T @ population.predictors)[:, None, :, None]
        self._precision = np.einsum("tu,tjk->tjuk", np.eye(terms), population.precision)
        self._pull = np.einsum("tjk,tk->tj", population.precision, population.mean)
        self._below, self._diagonal = np.tri(size, k=-1), np.diag_indices(size)
        self._dfs = population.df + size - 1 + len(population.predictors) - np.arange(size)

    def precision(self, people: Floats, coefficients: Floats, precision: Floats) -> Floats:
        """Huang and Wand's auxiliary scales, and then a Wishart draw by Bartlett's method."""
        population, rng, df, size = self._population, self._rng, self._population.df, len(precision)
        rates = df * precision.diagonal() + population.spreads**-2
        gaps = people - population.predictors @ coefficients
        scatter = gaps.T @ gaps
        scatter[self._diagonal] += 2 * df * rng.standard_gamma((df + size) / 2, size) / rates
        factor = rng.standard_normal((size, size)) * self._below
        factor[self._diagonal] = np.sqrt(rng.chisquare(self._dfs))
        root = lapack.dtrtrs(lapack.dpotrf(scatter)[0], factor)[0]
        return np.asarray(root @ root.T)

    def coefficients(self, people: Floats, precision: Floats) -> Floats:
        pull = (self._pull + self._population.predictors.T @ people @ precision).ravel()
        joint = self._precision + self._gram * precision[:, None]
        upper = lapack.dpotrf(joint.reshape(len(pull), -1))[0]
        whitened = lapack.dtrtrs(upper, pull, trans=1)[0] + self._rng.standard_normal(len(pull))
        return np.asarray(lapack.dtrtrs(upper, whitened)[0].reshape(-1, len(precision)))
