"""The optimum of a simulated likelihood and its intervals, from one set of simulations.

The model is simulated at a few hundred points in and around the 95% region, and the region is
climbed on an `Emulator` of them. Each round places its points by the last one's region, so that
they follow a ridge as far as it goes. Once there are points enough, the emulator is a cubic: on the
LCA's bent ridge, a quadratic put limits where the loss had risen by 3 to 5.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...likelihood.binned import Bins
from ...likelihood.narrow_bins import BinnedMixture, narrow_bins
from ..misfit import observed_bins
from ..optimise.descent import ROUGH, Optimum, descend_from_each
from ..optimise.emulator import Emulator, Sample, term_count, whitener
from ..optimise.kinks import best_of
from ..optimise.slopes import losses_at, whitening
from ..problem import Problem
from .exploring import explore
from .profile import RISE, Region
from .quantities import Quantities

MOST_EMULATED_SLOTS = 16
"""An emulator needs simulations in proportion to the square of their number."""

_ROUNDS, _MOST_ROUNDS = 5, 12  # It goes past the first while the region is still moving.
_SETTLED = 0.2  # No limit then moves by this share of its interval in a round.
_SHARE_OF_TRIALS = 0.5  # Of `simulations`, at each point. Many rough points beat a few good ones.
_FEWEST_TRIALS = 500  # With fewer, most bins are empty, and a simulation is hardly quicker.
_POINTS_PER_TERM = 3  # In each round, for each term of a quadratic.
_QUANTILES = 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97  # The first shows the leading edge.
_SEEDS = 4  # In each round.
_STARTS = 4  # The best points, from which the emulator is descended.
_CLIMBS = 8  # Steps towards each limit. Walkers take it from there.
_FIRST_SPREAD = 1.5  # In standard errors from the curvature.
_MARGIN = 4.0  # Points are placed where the loss rises by up to this many times the region's rise.
# With fewer simulated trials than this for each real one, the points spread further, so that their
# differences stay above their noise.
_TRIALS_PER_TRIAL = 5


Limits = tuple[Floats, Floats]
"""The lowest and the highest of each of the `Quantities`."""


class Emulated(NamedTuple):
    best: Optimum  # It has `converged` if the region came to rest.
    limits: Limits


def emulated(problem: Problem, start: Optimum) -> Emulated:
    """From a `start` that is near the optimum."""
    design, trials = problem.design, problem.trials
    each = max(math.ceil(_SHARE_OF_TRIALS * design.simulations), _FEWEST_TRIALS)
    design = design.reseeded(0, each)
    bins = BinnedMixture(design, trials, problem.contaminants, _bins_of(problem))
    quantities = Quantities(design)
    reach = max(_TRIALS_PER_TRIAL * np.bincount(trials.conditions).max() / design.simulations, 1)
    sampler = _Sampler(bins, reach, rng := np.random.default_rng(problem.options.seed))
    best, points, limits, is_settled = start, sampler.around(start), None, False
    for turn in range(1, _MOST_ROUNDS + 1):
        sample = sampler.extended(points, best.information)
        emulator = Emulator(bins, sample, sampler.degree, reach)
        starts = sample.units[losses_at(emulator, sample.units).argsort()[:_STARTS]]
        best = best_of(descend_from_each(emulator, starts, ROUGH))
        if turn >= _ROUNDS - 1:
            region = Region(emulator, best.unit, quantities)
            before, limits = limits, _explored(region, sample, len(quantities.names), rng).limits()
            if is_settled := before is not None and _has_settled(before, limits):
                break
        wider = Region(emulator, best.unit, quantities, RISE * _MARGIN * reach)
        points = sampler.among(_explored(wider, sample, len(best.unit), rng).units)
    assert limits is not None
    return Emulated(best._replace(loss=np.nan, converged=is_settled), limits)


def _bins_of(problem: Problem) -> list[Bins]:
    """The quantile methods have no contaminants, so their bins must hide stray RTs."""
    if problem.options.method == "ml":
        return narrow_bins(problem.trials, problem.design.outcome_count)
    return observed_bins(problem, _QUANTILES)


def _explored(region: Region, sample: Sample, quantities: int, rng: np.random.Generator) -> Region:
    region.visit(sample.units)
    region.climb(range(quantities), rounds=_CLIMBS)
    explore(region, rng)
    return region


def _has_settled(before: Limits, limits: Limits) -> bool:
    moves = abs(np.subtract(limits, before)) / np.maximum(limits[1] - limits[0], 1e-300)
    return bool(np.nanmax(moves) < _SETTLED)


class _Sampler:
    """Chooses points and simulates them.

    Slots that act after the decision, such as `ter`, need no simulation of their own. So each
    simulation is read at several of their values, and only the other slots call for more.
    """

    def __init__(self, bins: BinnedMixture, reach: float, rng: np.random.Generator) -> None:
        self._bins, self._reach, self._rng = bins, reach, rng
        self._is_after = ~bins.design.is_deciding()
        self._deciding, self._slots = int((~self._is_after).sum()), len(self._is_after)
        self._size = max(_POINTS_PER_TERM * term_count(self._deciding, 2), 2 * _SEEDS)
        self._readings = math.ceil(_POINTS_PER_TERM * term_count(self._slots, 2) / self._size)
        self._readings += bool(self._is_after.any())
        self._parts: list[Sample] = []

    @property
    def degree(self) -> int:
        simulated = len(self._parts) // _SEEDS * self._size
        is_enough = simulated >= _POINTS_PER_TERM * term_count(self._deciding, 3)
        is_enough &= simulated * self._readings >= _POINTS_PER_TERM * term_count(self._slots, 3)
        return 3 if is_enough else 2

    def around(self, start: Optimum) -> Floats:
        steps = self._steps(self._size, start.information)
        return np.clip(start.unit + _FIRST_SPREAD * steps, 0, 1)

    def among(self, points: Floats) -> Floats:
        """Some of the points, each drawn in proportion to its squared distance from those before.

        This is how k-means++ spreads its first centres (Arthur & Vassilvitskii, 2007).
        """
        whitened, gaps, chosen = (points @ whitener(points)).T.copy(), np.full(len(points), 1e9), []
        for share in self._rng.random(self._size):
            totals = gaps.cumsum()
            chosen.append(np.searchsorted(totals, share * totals[-1]))
            gaps = np.minimum(gaps, ((whitened - whitened[:, chosen[-1:]]) ** 2).sum(0) + 1e-12)
        return np.asarray(points[chosen])

    def extended(self, points: Floats, information: Floats) -> Sample:
        """All the points so far, once these are simulated too."""
        after = np.ix_(self._is_after, self._is_after)
        for some in np.array_split(points, _SEEDS):
            units, seed = np.tile(some, (self._readings, 1)), int(self._rng.integers(2**31))
            steps = self._steps(len(units) - len(some), information[after])
            units[len(some) :, self._is_after] += steps
            units = np.clip(units, 0, 1)
            chances = self._bins.chances(self._bins.design.slots.to_values(units), seed)
            self._parts.append(Sample(units, chances, np.full(len(units), seed)))
        return Sample._make(map(np.concatenate, zip(*self._parts, strict=True)))

    def _steps(self, count: int, information: Floats) -> Floats:
        """Random ones of about a standard error in each direction, stretched by the reach."""
        basis = whitening(information / self._reach)
        return np.asarray(self._rng.normal(size=(count, len(basis))) @ basis.T)
