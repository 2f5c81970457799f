"""Finding the far parts of a 95% region on a rough likelihood, where climbers get stuck."""

import numpy as np

from .profile import RISE, Region

_WALKERS, _ROUNDS = 48, 24


def explore(region: Region, rng: np.random.Generator) -> None:
    """Differential evolution Metropolis (ter Braak, 2006) on a flattened likelihood."""
    chosen = rng.integers(len(region.units), size=_WALKERS)
    units, rises = region.units[chosen], region.rises[chosen]
    for _ in range(_ROUNDS):
        one, other = units[rng.integers(_WALKERS, size=(2, _WALKERS))]
        tried = np.clip(units + rng.uniform(0.1, 1, (_WALKERS, 1)) * (one - other), 0, 1)
        tried_rises = region.visit(tried)
        taken = np.maximum(tried_rises, RISE) - np.maximum(rises, RISE) < rng.exponential(
            size=_WALKERS
        )
        units[taken], rises[taken] = tried[taken], tried_rises[taken]
