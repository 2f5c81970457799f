"""Observed against predicted behaviour, and whether they differ by more than chance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ..arrays import Floats
from ..engine import response_of
from ..likelihood.binned import Bins, Counts, Cumulative, at_edges
from ..likelihood.observations import Observations
from ..likelihood.sparsity import Packing
from ..results import ERROR_TYPES, QUANTILES
from ..results.error_types import with_share
from .optimise.slopes import nudges
from .problem import Problem

LEVEL = 0.01
"""A fit is said to misfit below this p. At .05, most studies would flag someone by chance."""

# The responses that it takes for five quantiles, and for a median, so that no bin has under five.
_FOR_QUANTILES, _FOR_A_MEDIAN = 50, 10
_GRID = 200  # Predicted quantiles are interpolated between this many times, good to 1 ms.
_MOST_GRID_VALUES = 500_000


class Measure(NamedTuple):
    condition: str
    measure: str
    observed: float
    predicted: float


class Misfit(NamedTuple):
    """How far a fit is from the data.

    Attributes:
        rows: Each condition's accuracy and RT quantiles, observed and predicted.
        statistic: G² on the bins between those quantiles, or for a group a mean squared z.
        df: Its effective degrees of freedom.
        p: The chance of so large a misfit if the model is true, or NaN if that is unknown.
    """

    rows: list[Measure]
    statistic: float
    df: float
    p: float

    def table(self) -> pd.DataFrame:
        """For each `condition`, a row of what was observed and one of what the fit predicts."""
        rows: dict[tuple[str, str], dict[str, float]] = {}
        for condition, measure, *pair in self.rows:
            for source, value in zip(("observed", "predicted"), pair, strict=True):
                rows.setdefault((condition, source), {})[measure] = value
        table = pd.DataFrame({"condition": c, "source": s} | own for (c, s), own in rows.items())
        return with_share(table)


def measures(
    problem: Problem, trials: Observations, values: Floats, shares: Floats
) -> list[Measure]:
    """What is predicted includes the contaminants, the trimming and the deadlines."""
    design, count = problem.design, problem.design.outcome_count
    low, high = np.quantile(trials.rts[trials.answered], [0.01, 0.99])
    size = np.clip(_MOST_GRID_VALUES // (count * len(design.conditions)), _GRID // 5, _GRID)
    grid = np.append(np.geomspace(low / 2, 3 * high, size), np.inf)
    present = np.unique(trials.conditions).tolist()
    bins = [Bins(k, outcome, grid, grid) for k in present for outcome in range(count)]
    typical = design.typical(trials, values)
    cumulative = Cumulative(design, typical, typical.conditions, bins)
    cdfs = cumulative.of_mixture(values[None], problem.contaminants, shares)
    rows = []
    for k, own in zip(present, cdfs.reshape(len(present), count, -1), strict=True):
        found = _measures(problem, trials.take(trials.conditions == k), grid, own)
        rows += [Measure(problem.conditions[k], name, float(a), float(b)) for name, a, b in found]
    return rows


def _measures(
    problem: Problem, trials: Observations, grid: Floats, cdfs: Floats
) -> Iterator[tuple[str, float, float]]:
    """Of one condition. Several people's are averaged."""
    people = [trials.take(trials.people == person) for person in np.unique(trials.people)]
    answered = cdfs[:, -1].sum()
    if problem.design.choices:
        yield from _errors_by_type(problem, trials, people, cdfs)
        # From here on an outcome is accuracy.
        people = [p._replace(outcomes=np.where(p.answered, p.outcomes == 0, -1)) for p in people]
        cdfs = np.stack([cdfs[1:].sum(axis=0), cdfs[0]])
    if problem.design.coding == "accuracy" or problem.design.choices:
        kinds = [(1, "accuracy", "q", QUANTILES), (0, "", "error_q", (0.5,))]
    else:
        names = response_of(problem.design.model.structure).names
        kinds = [(k, f"p_{n}", f"{n}_q", (0.1, 0.5, 0.9)) for k, n in enumerate(names)]
    for outcome, name, _, _ in (kind for kind in kinds if kind[1]):
        seen = [np.mean(p.outcomes[p.answered] == outcome) for p in people if p.answered.any()]
        yield name, _mean(seen), cdfs[outcome, -1] / answered if answered else np.nan
    if not problem.trials.answered.all():
        yield "no_response", _mean([1 - np.mean(p.answered) for p in people]), 1 - answered
    for outcome, _, name, levels in kinds:
        rts = [own for p in people if len(own := p.rts[p.outcomes == outcome])]
        each = [np.quantile(own, levels) for own in rts] or [np.full(len(levels), np.nan)]
        cdf = np.maximum.accumulate(cdfs[outcome])
        predicted = np.interp(np.multiply(levels, cdf[-1] or np.nan), cdf[:-1], grid[:-1])
        for level, seen_rt, rt in zip(levels, np.mean(each, axis=0), predicted, strict=True):
            yield f"{name}{100 * level:.0f}", seen_rt, rt


def _errors_by_type(
    problem: Problem, trials: Observations, people: list[Observations], cdfs: Floats
) -> Iterator[tuple[str, float, float]]:
    """The shares of responses that follow a conflicting distractor, and that are other errors."""
    condition, chances = problem.design.conditions[problem.design.cells_of(trials)[0]], cdfs[:, -1]
    if len(chances) == 2 or condition.distractor in (None, condition.correct):
        return
    for name, outcomes in zip(ERROR_TYPES, np.split(np.arange(1, len(chances)), [1]), strict=True):
        seen = [
            np.isin(p.outcomes[p.answered], outcomes).mean() for p in people if p.answered.any()
        ]
        yield name, _mean(seen), chances[outcomes].sum() / (chances.sum() or np.nan)


def _mean(values: list[np.floating]) -> float:
    return float(np.mean(values)) if values else np.nan


def g_test(
    problem: Problem, unit: Floats, shares: Floats, information: Floats
) -> tuple[float, float, float]:
    """G² on the bins between one person's quantiles, its degrees of freedom, and its p.

    The parameters were not fitted to these bins, so they remove less than a degree of freedom each
    (Chernoff & Lehmann, 1954). G² is then a weighted sum of χ² variables, whose weights follow
    from the share of the `information` that the bins hold. A scaled χ² with the same mean and
    variance stands for that sum (Satterthwaite, 1946).
    """
    trials, design = problem.trials, problem.design
    bins = observed_bins(problem, QUANTILES)
    counts = Counts(bins, np.bincount(trials.conditions, ~trials.answered).astype(float))
    steps = nudges(design, is_wide=True) * np.where(unit > 0.5, -1, 1)
    packing = Packing(design)
    is_packed = packing.is_worthwhile and (trials.cells == trials.conditions).all()
    moves = packing.moves(steps) if is_packed else np.diag(steps)
    values = design.slots.to_values(np.vstack([unit, unit + moves]))
    chances = counts.chances(at_edges(design, trials, bins, values, problem.contaminants, shares))
    observed, expected = counts.observed, chances[0] * counts.sizes
    statistic = 2 * scipy.special.xlogy(observed, observed / expected).sum()

    # The covariance of the standardised counts is I, less each condition's total, less what the
    # fit absorbs. Both are sums of projections onto columns. A total's column is its `roots`.
    changes = 2 * np.sqrt(counts.sizes) * (np.sqrt(chances[1:]) - np.sqrt(chances[0]))
    slopes = (packing.by_slot(changes, counts.groups) if is_packed else changes).T / steps
    is_free = (unit > 0) & (unit < 1)  # A parameter at its bound absorbs nothing.
    curvatures, axes = np.linalg.eigh(information[np.ix_(is_free, is_free)])
    whitened = slopes[:, is_free] @ axes / np.sqrt(np.maximum(curvatures, 1e-6))
    held, directions = np.linalg.eigh(whitened.T @ whitened)  # As shares of the information
    absorbed, roots = whitened @ (directions / np.sqrt(np.maximum(held, 1))), np.sqrt(chances[0])
    weights = _mean_deviances(expected)
    lost, weighted = roots**2 + (absorbed**2).sum(axis=1), absorbed * weights[:, None]
    with_totals = np.zeros((counts.groups.max() + 1, absorbed.shape[1]))
    np.add.at(with_totals, counts.groups, roots[:, None] * weighted)
    overlap = (np.bincount(counts.groups, weights * roots**2) ** 2).sum()
    overlap += 2 * (with_totals**2).sum() + ((absorbed.T @ weighted) ** 2).sum()
    mean = weights @ (1 - lost)
    variance = 2 * (weights**2 @ (1 - 2 * lost) + overlap)
    if mean < 0.5:  # The model has a parameter for every bin.
        return float(statistic), 0.0, np.nan
    p = scipy.special.chdtrc(2 * mean**2 / variance, statistic * 2 * mean / variance)
    return float(statistic), float(mean), float(p)


def observed_bins(problem: Problem, shares: Sequence[float]) -> list[Bins]:
    """Each condition's and outcome's counts between these quantiles, or between fewer."""
    trials = problem.trials
    return [
        _bins(
            k, outcome, trials.rts[(trials.conditions == k) & (trials.outcomes == outcome)], shares
        )
        for k in range(len(problem.conditions))
        for outcome in range(problem.design.outcome_count)
    ]


def _bins(condition: int, outcome: int, rts: Floats, shares: Sequence[float]) -> Bins:
    """Each edge lies midway between two RTs that differ, so coarse timing is no misfit."""
    levels = shares if len(rts) >= _FOR_QUANTILES else (0.5,) * (len(rts) >= _FOR_A_MEDIAN)
    times, repeats = np.unique(rts, return_counts=True)
    below = np.cumsum(repeats)
    last = np.unique(np.searchsorted(below, np.multiply(levels, len(rts))))
    last = last[last < len(times) - 1]
    edges = np.append((times[last] + times[last + 1]) / 2, np.inf)
    return Bins(condition, outcome, edges, np.diff([0, *below[last], len(rts)]).astype(float))


def _mean_deviances(expected: Floats) -> Floats:
    """What a Poisson count adds to G² on average: 1 if it is large, and less if it is rare."""
    few, counts = np.minimum(expected, 10)[:, None], np.arange(40)
    chances = np.exp(scipy.special.xlogy(counts, few) - few - scipy.special.gammaln(counts + 1))
    summed = 2 * (chances * scipy.special.kl_div(counts, few)).sum(axis=1)
    return np.where(expected < 10, summed, 1 + 1 / (6 * expected))  # Williams's (1976) correction.


def group_test(rows: list[Measure], errors: Floats, df: float) -> tuple[float, float, float]:
    """Whether a group's residuals are larger than the differences between people would make them.

    The statistic is the mean squared z. Its distribution is taken as F, with the degrees of freedom
    that the correlations between the measures leave (Box, 1954).

    Args:
        rows: The group's measures.
        errors: Jackknife deviations of the residuals as [replicate, measure], scaled so that their
            products sum to the covariance.
        df: The jackknife's degrees of freedom.
    """
    residuals = np.array([row.observed - row.predicted for row in rows])
    sizes = np.sqrt((errors**2).sum(axis=0))
    known = np.isfinite(residuals) & (sizes > 1e-9)
    if df <= 2 or not known.any():
        return np.nan, df, np.nan
    z, scaled, count = residuals[known] / sizes[known], errors[:, known] / sizes[known], known.sum()
    squares = ((scaled.T @ scaled) ** 2).sum() - count * (count - 1) / df  # Less chance's share.
    effective = count**2 / np.clip(squares, count, count**2)
    # A mean of squared t values has the mean of F(1, df), and its variance over `effective`.
    statistic, freer = float(np.mean(z**2)), 4 + effective * (df - 4) if df > 4 else df
    scale = df / (df - 2) * (freer - 2) / freer
    return (
        statistic,
        float(effective),
        float(scipy.special.fdtrc(effective, freer, statistic / scale)),
    )
