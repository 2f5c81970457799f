"""Bootstrap confidence ellipses for the points of a quantile probability function."""

from typing import Any

import numpy as np
import pandas as pd

from ..results.summaries import Observed

FEWEST_SUBJECTS = 4
"""Two give no ellipse, and that of three reaches 35 standard errors, which would fill the plot."""

_RESAMPLES = 1000
_RADIUS = np.sqrt(-2 * np.log(0.05))  # Holds 95% of a bivariate normal.
_ANGLES = np.linspace(0, 2 * np.pi, 73)


def over_subjects(points: pd.DataFrame, rng: np.random.Generator) -> Any:
    """The mean probability and RT of each resample of subjects, who have a row each.

    A few subjects measure their own spread poorly, so the resamples are stretched until their
    `outline` is that of Hotelling's T².
    """
    values = points[["probability", "rt"]].to_numpy(float)
    weights = rng.multinomial(len(values), np.full(len(values), 1 / len(values)), _RESAMPLES)
    totals, counts = weights @ np.nan_to_num(values), weights @ ~np.isnan(values)
    kept = counts.all(axis=1)
    means, count = totals[kept] / counts[kept], points["rt"].count()
    radius = np.sqrt(count * (0.05 ** (-2 / (count - 2)) - 1))
    return means.mean(axis=0) + (means - means.mean(axis=0)) * radius / _RADIUS


def over_trials(
    source: Observed, condition: str, correct: bool, share: float, rng: np.random.Generator
) -> Any:
    """The probability and RT quantile of each resample of one subject's trials.

    The j-th fastest of k resampled responses lies a Beta(j, k + 1 - j) share of the way through
    the observed ones, so the cost does not grow with the number of trials.
    """
    rts, answered = source.rts(condition, correct), len(source.rts(condition))
    counts = rng.binomial(answered, len(rts) / answered, _RESAMPLES)
    counts = counts[counts > 0]
    ranks = 1 + share * (counts - 1)
    places = rng.beta(ranks, counts + 1 - ranks) * len(rts)
    return np.column_stack([counts / answered, rts[np.minimum(places.astype(int), len(rts) - 1)]])


def outline(centre: Any, resamples: Any) -> Any:
    """The 95% ellipse about `centre`, as rows of x and y."""
    variances, directions = np.linalg.eigh(np.cov(resamples.T))
    circle = _RADIUS * np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    return centre + (directions * np.sqrt(np.maximum(variances, 0)) @ circle).T
