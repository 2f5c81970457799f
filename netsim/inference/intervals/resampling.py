"""Errors from refitting: the bootstrap, and the jackknife over a group's people."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ...arrays import Floats, Integers
from ...likelihood.observations import Observations
from ..maximise import Maximum
from ..misfit import measures
from ..optimise.descent import FINE
from .quantities import Quantities

_INSIDE = 0.02  # A refit starts this far from any bound, where a slope may vanish.
_MOST_LEFT_OUT = 24  # Larger groups leave out several people at a time. t is then near enough to z.


def resampled(maximum: Maximum, replicate: int) -> Floats:
    """The slots' values in a resampling: of a group's people, or of one person's trials by cell."""
    problem, trials = maximum.problem, maximum.problem.trials
    rng = np.random.default_rng([problem.options.seed, replicate + 1])
    if trials.people.any():
        rows = [np.flatnonzero(trials.people == k) for k in _within(_strata(trials), rng)]
        people = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        trials = trials.take(np.concatenate(rows))._replace(people=people)
    else:
        trials = trials.take(_within(trials.conditions, rng))
    start = np.clip(maximum.best.unit, _INSIDE, 1 - _INSIDE)
    return problem.design.slots.to_values(problem.refit(trials, start, 10 * FINE).unit)


def _within(strata: Integers, rng: np.random.Generator) -> Integers:
    """Positions drawn with replacement, as many from each stratum as it has."""
    order = np.argsort(strata, kind="stable")
    _, firsts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
    return np.asarray(order[firsts.repeat(sizes) + rng.integers(sizes.repeat(sizes))])


def _strata(trials: Observations) -> Integers:
    """A number for each person, shared by those who had the same conditions, such as an age group.

    The few whom that would leave alone, as when one lacks a condition, join the largest stratum.
    """
    own = pd.Series(trials.conditions).groupby(trials.people).agg(frozenset)
    strata = pd.factorize(own)[0]
    sizes = np.bincount(strata)
    return np.asarray(np.where(sizes[strata] > 1, strata, sizes.argmax()))


class Jackknife(NamedTuple):
    """95% limits that include the differences between people, and what `group_test` needs."""

    lows: Floats
    highs: Floats
    residual_errors: Floats
    df: float


def jackknife(maximum: Maximum, quantities: Quantities) -> Jackknife:
    """Refit without each person in turn (Tukey, 1958), stratum by stratum.

    Limits use Student's t, with Welch and Satterthwaite's degrees of freedom over the strata.
    """
    problem, trials = maximum.problem, maximum.problem.trials
    strata, slots, count = _strata(trials), problem.design.slots, len(quantities.names)
    measured = [row[:2] for row in measures(problem, trials, maximum.values, np.zeros(1))]
    deviations = []
    for stratum in np.unique(strata):
        people, replicates = np.flatnonzero(strata == stratum), []
        for left_out in np.array_split(people, min(len(people), _MOST_LEFT_OUT)):
            rest = trials.take(~np.isin(trials.people, left_out))
            values = slots.to_values(problem.refit(rest, maximum.best.unit, FINE).unit)
            rows = measures(problem, rest, values, np.zeros(1))
            residuals = {row[:2]: row.observed - row.predicted for row in rows}
            own = [residuals.get(key, np.nan) for key in measured]
            replicates.append([*quantities(values[None])[0], *own])
        size = len(replicates)
        deviations.append((replicates - np.mean(replicates, axis=0)) * np.sqrt(1 - 1 / size))
    variances = np.array([(each[:, :count] ** 2).sum(axis=0) for each in deviations]) + 1e-100
    dfs = np.array([[len(each) - 1] for each in deviations])
    df = variances.sum(axis=0) ** 2 / (variances**2 / dfs).sum(axis=0)
    reach = scipy.special.stdtrit(df, 0.975) * np.sqrt(variances.sum(axis=0))
    centre = quantities(maximum.values[None])[0]
    errors = np.concatenate(deviations)[:, count:]
    return Jackknife(centre - reach, centre + reach, errors, float(dfs.sum()))
