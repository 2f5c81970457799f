"""Finding the far parts of a 95% region on a rough likelihood, where climbers get stuck."""

import numpy as np

from .profile import Region

_WALKERS = 48
# One for each round. Hot walkers cross the valleys between peaks, and cold ones settle in the
# region. On SLAM's likelihood this reached further than hotter, fewer or steady rounds.
_TEMPERATURES = np.linspace(1.5, 0, 48)


def explore(region: Region, rng: np.random.Generator) -> None:
    """Let walkers wander through the region, which remembers where they have been.

    This is differential evolution Metropolis (ter Braak, 2006): a walker jumps by a share of the
    gap between two others, so the jumps follow the region's shape. The likelihood is flattened
    within the region, which sends the walkers to its edges as often as to its middle.
    """
    chosen = rng.integers(len(region.units), size=_WALKERS)
    units, rises = region.units[chosen], np.maximum(region.rises[chosen], region.rise)
    for temperature in _TEMPERATURES:
        one, other = units[rng.integers(_WALKERS, size=(2, _WALKERS))]
        tried = np.clip(units + rng.uniform(0.1, 1, (_WALKERS, 1)) * (one - other), 0, 1)
        tried_rises = np.maximum(region.visit(tried), region.rise)
        taken = tried_rises - rises < temperature * rng.exponential(size=_WALKERS)
        units[taken], rises[taken] = tried[taken], tried_rises[taken]
