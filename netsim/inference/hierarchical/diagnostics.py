"""Summaries of draws, with the rank-normalised R-hat and bulk ESS of Vehtari et al. (2021)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from .population import Draws
from .quantities import Figures, correlations, group_figures
from .setup import Setup

CHAINS, MOST_RHAT = 4, 1.01


class Sample(NamedTuple):
    draws: Draws
    figures: Figures
    correlations: Figures
    diagnostics: Floats  # R-hat and ESS in two rows: of the figures, then the correlations.
    iterations: int  # Of each chain, with its warm-up.


def has_converged(diagnostics: Floats, ess: float) -> bool:
    return bool((diagnostics[0] <= MOST_RHAT).all() and (diagnostics[1] >= ess).all())


def sample_of(setup: Setup, draws: Draws, iterations: int) -> Sample:
    from arviz_stats.base import array_stats  # It takes a second to load.

    figures = group_figures(setup, draws)
    pairs = correlations(setup.population.names, draws.covariance)
    each, axes = np.array([*figures.values(), *pairs.values()]), {"chain_axis": 1, "draw_axis": 2}
    diagnostics = np.array([array_stats.rhat(each, **axes), array_stats.ess(each, **axes)])
    return Sample(draws, figures, pairs, diagnostics, iterations)


def summary(draws: Floats) -> dict[str, Floats]:
    """Over the last axis, with the limits of the central 95%."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=-1)
    return {"mean": draws.mean(axis=-1), "sd": draws.std(axis=-1, ddof=1), "low": low, "high": high}


def table_of(figures: Figures, columns: list[str], diagnostics: Floats) -> pd.DataFrame:
    draws = np.array([each.ravel() for each in figures.values()]) if figures else np.empty((0, 2))
    keys = pd.DataFrame(list(figures), columns=columns)
    return keys.assign(**summary(draws), rhat=diagnostics[0], ess=diagnostics[1])
