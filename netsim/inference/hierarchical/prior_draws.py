"""Drawing whole groups from the prior."""

import math

import numpy as np

from ...errors import ModelError
from .diagnostics import CHAINS
from .population import Draws, concentrations, draw_shares
from .setup import Setup
from .shares import usual_shares

_PEOPLE_AT_ONCE, _LEAST_POSSIBLE = 20_000, 0.01


def prior_draws(setup: Setup, count: int, rng: np.random.Generator) -> Draws:
    """Independent draws, laid out as chains.

    A group in which the model cannot run for someone, as when `s_t` is over twice `ter`, has no
    likelihood. It is no part of the posterior, and so is left out of the prior.
    """
    population, cohort, count = setup.population, setup.cohort, CHAINS * math.ceil(count / CHAINS)
    batch, parts, found = min(math.ceil(_PEOPLE_AT_ONCE / cohort.people), count + 100), [], 0
    while found < count:
        drawn = population.draw(batch, rng)
        is_kept = cohort.are_possible(population.to_values(drawn[-1])).all(axis=1)
        parts.append([each[is_kept] for each in drawn])
        found += is_kept.sum()
        if found + 10 < _LEAST_POSSIBLE * batch * len(parts):
            raise ModelError(
                "Under these priors nearly every group has someone with impossible values. "
                "Narrow the priors on spreads, or leave each parameter on its own scale."
            )
    groups = [np.concatenate(each)[:count] for each in zip(*parts, strict=True)]
    shares, contamination = np.tile(usual_shares(cohort), (count, 1, 1)), np.zeros((count, 0, 0))
    if setup.request.options.contaminants is None:
        means, sds = population.contamination_prior(len(cohort.other))
        contamination = rng.normal(means, sds, (count, *means.shape))
        own = contamination[:, cohort.task_of], population.predictors[cohort.person_of]
        shares = draw_shares(concentrations(*own), rng)
    each = [*groups, shares, contamination]
    return Draws(*(a.reshape(CHAINS, count // CHAINS, *a.shape[1:]) for a in each))
