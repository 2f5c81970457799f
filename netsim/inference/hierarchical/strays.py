"""Calling back chains that are caught on a peak of no weight, in the warm-up only.

Such a chain would never leave, and R-hat would never fall (see Vrugt et al., 2009). A peak on which
people are more alike can fit worse and still have weight. So a chain is a stray only if it is far
behind both in its likelihood and in that times the density of its people in its group.
"""

import copy
import dataclasses

import numpy as np

from ...arrays import Integers
from .chain import State
from .people import log_likelihood
from .population import Draws
from .setup import Setup

_DRAWS = 4  # From the second half of a round.
# Far behind is this much in log density, and so many of the SDs by which a chain's own varies.
_MARGIN, _MARGIN_SDS = 15.0, 3.0


def leaders(setup: Setup, draws: Draws) -> Integers:
    """For each chain, itself, or if it is a stray, the best one."""
    chains, length, people, size = draws.people.shape
    which = np.linspace(length // 2, length - 1, _DRAWS).astype(np.intp)
    fits = log_likelihood(setup, draws, which).sum(axis=2)
    gaps = draws.people[:, which] - setup.population.predictors @ draws.coefficients[:, which]
    covariances = draws.covariance[:, which]
    squares = (gaps.mT * np.linalg.solve(covariances, gaps.mT)).sum(axis=(2, 3))
    joint = fits - (squares + people * np.linalg.slogdet(covariances)[1]) / 2
    scores = np.median([fits, joint], axis=2)
    best, margin = scores[0].argmax(), _MARGIN + _MARGIN_SDS * np.sqrt(people * size / 2)
    is_stray = (scores < scores[:, [best]] - margin).all(axis=0)
    return np.where(is_stray, best, np.arange(chains))


def following(states: list[State], leads: Integers) -> list[State]:
    """Each chain in its leader's place, with its own random numbers."""
    return [
        dataclasses.replace(copy.deepcopy(states[lead]), rng=state.rng)
        for state, lead in zip(states, leads, strict=True)
    ]
