"""Intervals for a simulated likelihood, which is too rough and too slow to climb directly.

The chance of each bin of RTs is smooth in the parameters, and simulation estimates it without bias.
So the model is simulated at a few hundred points in and around the 95% region, the root of each
bin's chance is regressed on a polynomial in the parameters (a response surface; Box & Wilson,
1951), and the region is climbed on that emulator. Each round places its points by the last one's
region, so that they follow a ridge as far as it goes. Once there are points enough, the polynomial
is a cubic: on the LCA's bent ridge, a quadratic put limits where the loss had risen by 3 to 5.
"""

import math
from itertools import combinations_with_replacement

import numpy as np

from ...arrays import Floats
from ...likelihood.binned import LEAST_CHANCE, Counts, Cumulative
from ...likelihood.design import Design
from ...likelihood.objective import Scores
from ..maximise import Maximum
from ..misfit import observed_bins
from ..optimise.descent import ROUGH, descend
from ..optimise.slopes import losses_at, whitening
from .exploring import explore
from .profile import RISE, Region
from .quantities import Quantities

_SHARES = 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97  # The first shows the leading edge.
_ROUNDS, _POINTS_PER_TERM = 4, 3  # Points in each round, for each term of the quadratic.
_FIRST_SPREAD = 1.5  # In standard errors from the curvature.
_MARGIN = 2.5  # Points are placed where the loss rises by up to this many times the region's rise.
_HALF_WEIGHT = 15.0  # A point whose loss is this far above the best counts half in the regression.
_SHRINKAGE = 1e-3  # Ridge regression, which only matters where points pile up at a bound.


class Emulator:
    """The negative log likelihood of the bins' counts, from a regression on simulated points."""

    fastest = 0.0

    def __init__(self, design: Design, counts: Counts, units: Floats, chances: Floats) -> None:
        self.design, self._counts = design.changed(is_simulated=False), counts
        self.weights = counts.observed
        losses = -np.log(chances + 0.5 / design.simulations) @ self.weights
        weights = 1 / (1 + ((losses - losses.min()) / _HALF_WEIGHT) ** 2)
        self._centre = np.average(units, axis=0, weights=weights)
        covariance = np.atleast_2d(np.cov(units.T, aweights=weights)) + 1e-10 * np.eye(
            units.shape[1]
        )
        self._whiten = np.linalg.cholesky(np.linalg.inv(covariance))
        count = units.shape[1]
        degree = 3 if len(units) >= _POINTS_PER_TERM * math.comb(count + 3, 3) else 2
        self._factors = np.array(list(combinations_with_replacement(range(count + 1), degree))).T
        terms = self._terms(units)
        for _ in range(2):  # Again, with weight also on poor points that the first took for good.
            gram = (terms.T * weights) @ terms + _SHRINKAGE * np.eye(terms.shape[1])
            self._coefficients = np.linalg.solve(gram, (terms.T * weights) @ np.sqrt(chances))
            own = self(design.slots.to_values(units)).loss
            rises = np.minimum(losses - losses.min(), own - own.min())
            weights = 1 / (1 + (rises / _HALF_WEIGHT) ** 2)

    def _terms(self, units: Floats) -> Floats:
        z = np.column_stack([np.ones(len(units)), (units - self._centre) @ self._whiten])
        return np.asarray(z[:, self._factors].prod(axis=1))

    def __call__(self, values: Floats) -> Scores:
        roots = self._terms(self.design.slots.to_unit(values)) @ self._coefficients
        chances, groups = roots**2 + LEAST_CHANCE, self._counts.groups
        terms = np.log(chances / (chances @ (groups[:, None] == groups)))
        return Scores(-terms @ self.weights, terms, np.zeros((len(values), 1)))


def emulated_region(maximum: Maximum, shares: Floats, quantities: Quantities) -> Region:
    """The 95% region of the bins' likelihood, with the fit's `shares` of contaminants."""
    problem, best = maximum.problem, maximum.best.unit
    design, trials, rng = (
        problem.design,
        problem.trials,
        np.random.default_rng(problem.options.seed),
    )
    bins = observed_bins(problem, _SHARES)
    counts = Counts(bins, np.bincount(trials.conditions, ~trials.answered).astype(float))
    size = _POINTS_PER_TERM * (len(best) + 1) * (len(best) + 2) // 2
    steps = (
        _FIRST_SPREAD * rng.normal(size=(size, len(best))) @ whitening(maximum.best.information).T
    )
    units, chances = np.empty((0, len(best))), np.empty((0, len(counts.observed)))
    points = np.clip(best + steps, 0, 1)
    for turn in range(_ROUNDS):
        for some in np.array_split(points, 8):  # Other random numbers for each part.
            fresh = design.reseeded(int(rng.integers(2**31)), design.simulations)
            cumulative = Cumulative(fresh, trials, trials.conditions, bins)
            at_edges = cumulative.of_mixture(
                design.slots.to_values(some), problem.contaminants, shares
            )
            units, chances = (
                np.vstack([units, some]),
                np.vstack([chances, counts.chances(at_edges)]),
            )
        emulator = Emulator(design, counts, units, chances)
        best = descend(emulator, units[losses_at(emulator, units).argmin()], ROUGH).unit
        region = Region(emulator, best, quantities, RISE * (_MARGIN if turn < _ROUNDS - 1 else 1))
        region.visit(units)
        region.climb(range(len(quantities.names)))
        explore(region, rng)
        points = _far_apart(region.units, size, rng)
    return region


def _far_apart(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Some of the points, each drawn in proportion to its squared distance from those before it.

    This is how k-means++ spreads its first centres (Arthur & Vassilvitskii, 2007).
    """
    spread = np.atleast_2d(np.cov(points.T)) + 1e-10 * np.eye(points.shape[1])
    whitened, chosen = points @ np.linalg.cholesky(np.linalg.inv(spread)), []
    gaps = np.full(len(points), 1e9)
    for _ in range(count):
        chosen.append(rng.choice(len(points), p=gaps / gaps.sum()))
        gaps = np.minimum(gaps, ((whitened - whitened[chosen[-1]]) ** 2).sum(axis=1) + 1e-12)
    return np.asarray(points[chosen])
