"""Leave-one-trial-out cross-validation from a posterior (Vehtari, Gelman & Gabry, 2017)."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...inference.hierarchical.result import GroupFit

_DRAWS = 400, 1000  # The fewest and the most. Between them, as many as fit in this many values:
_VALUES = 40_000_000
# Pareto smoothing only shrinks the largest importance weights. A trial whose largest is under this
# many times their mean is left as it is, which spares nine trials in ten and nearly all the time.
_TAME = 3.0
_TRIALS_AT_ONCE = 2000


class Loo(NamedTuple):
    """An array over the trials for each."""

    elpd: Floats  # The log density of each, as predicted from all the others.
    parameters: Floats  # Its share of the effective number of parameters.
    is_unreliable: np.ndarray  # Whether its Pareto k is too high for so many draws.


def loo_of(group: GroupFit) -> Loo:
    logs = group.log_likelihood(int(np.clip(_VALUES // group.trial_count, *_DRAWS)))
    parts = [
        psis(logs[..., k : k + _TRIALS_AT_ONCE]) for k in range(0, logs.shape[-1], _TRIALS_AT_ONCE)
    ]
    return Loo._make(map(np.concatenate, zip(*parts, strict=True)))


def psis(logs: Floats) -> Loo:
    """From log likelihoods as [chain, draw, trial]."""
    from arviz_stats.base import array_stats  # It takes a second to load.

    flat = logs.reshape(-1, logs.shape[-1]).astype(float)
    least, most = flat.min(axis=0), flat.max(axis=0)
    mean_weight = np.exp(least - flat).mean(axis=0)
    elpd, k = least - np.log(mean_weight), np.zeros(len(least))
    # A trial that is put down to a fixed share of contaminants has a tail of equal weights.
    is_wild = (mean_weight < 1 / _TAME) & ((flat == least).mean(axis=0) < 0.05)
    if is_wild.any():
        with np.errstate(all="ignore"):
            elpd[is_wild], k[is_wild], _ = array_stats.loo(flat.T[is_wild, None])
    fitted = most + np.log(np.exp(flat - most).mean(axis=0))
    return Loo(elpd, fitted - elpd, ~(k < min(1 - 1 / np.log10(len(flat)), 0.7)))
