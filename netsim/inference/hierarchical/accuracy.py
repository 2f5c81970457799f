"""Checking that the solver is accurate enough where the posterior lies.

As at a fit's optimum, the solver says what resolution it needs at each person's posterior mean. A
coarser one is several times faster, and is kept if it changes the log likelihood by a nearly
constant amount. By the Cauchy-Schwarz inequality, the SD of that change over the posterior bounds
the shift in any posterior mean, in its own SDs.
"""

import math

import numpy as np

from .cohort import log_densities
from .population import Draws
from .setup import Setup

_LARGEST_SHIFT = 0.1
_DRAWS = 12  # At which the change is measured.


def refine(setup: Setup, draws: Draws, leniency: float = 1.0) -> bool:
    """Raise the resolution of each block that needs it. Return whether any did."""
    cohort, to_values, was_refined = setup.cohort, setup.population.to_values, False
    people = draws.people.reshape(-1, *draws.people.shape[2:])
    means = to_values(people.mean(axis=0, dtype=float))[None]
    some = to_values(people[np.linspace(0, len(people) - 1, _DRAWS).astype(int)].astype(float))
    model_shares, others = cohort.mixture(draws.shares.mean(axis=(0, 1), dtype=float))
    for block, _, columns, trials in cohort.parts:
        *coarser, needed = block.resolutions(means[:, block.people, columns])
        if not coarser:
            continue
        values, mixture = some[:, block.people, columns], (model_shares[trials], others[trials])
        allowed = leniency * _LARGEST_SHIFT * math.sqrt(len(block.people) / len(cohort.starts))
        block.set_resolution(needed)
        accurate = log_densities(block.densities(values), mixture)
        for level in coarser:
            block.set_resolution(level)
            with np.errstate(invalid="ignore"):
                changes = log_densities(block.densities(values), mixture) - accurate
                # People's changes are nearly independent, so their variances add.
                variance = np.add.reduceat(changes, block.starts, axis=1).var(axis=0, ddof=1).sum()
            if variance <= allowed**2:
                break
            was_refined = True
        else:
            block.set_resolution(needed)
    return was_refined
