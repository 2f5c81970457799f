"""Finding the parts of a 95% region that climbers miss: other peaks, and far corners."""

import numpy as np

from ..optimise.descent import ROUGH, Optimum, descend_from_each
from ..optimise.slopes import LEAST_CURVATURE
from .profile import Region

# There are as many rounds as walkers, and they cool from this temperature to 0. Hot walkers cross
# the valleys between peaks, and cold ones settle in the region. On SLAM's likelihood this reached
# further than hotter, fewer or steady rounds.
_WALKERS, _HOTTEST = 48, 1.5
_WALKERS_PER_SLOT = 6  # At most, where trials differ, and so each point costs many solutions
# A point of the region that lies this many standard errors out is on a ridge, along which there may
# be another peak. A parabola's region ends at 2.
_FAR_OUT, _MOST_FAR_POINTS = 5.0, 4


def descend_from_afar(region: Region) -> None:
    """Visit the optima below a few points that lie far out, and far from each other."""
    loss, _, information = (each[0] for each in region.centre)
    metric = np.linalg.cholesky(information + LEAST_CURVATURE * np.eye(len(information)))
    places = (region.units - region.best) @ metric
    chosen: list[int] = []
    distances = np.linalg.norm(places, axis=1)
    is_left = (distances > _FAR_OUT) & (region.rises < region.rise)
    while is_left.any() and len(chosen) < _MOST_FAR_POINTS:
        chosen.append(int(np.where(is_left, region.rises, np.inf).argmin()))
        is_left &= np.linalg.norm(places - places[chosen[-1]], axis=1) > distances[chosen[-1]] / 2
    if chosen:
        known = [Optimum(loss, region.best, True, information)]
        optima = descend_from_each(region.objective, region.units[chosen], ROUGH, known)
        region.visit(np.array([each.unit for each in optima]))


def explore(region: Region, rng: np.random.Generator) -> None:
    """Let walkers wander through the region, which remembers where they have been.

    This is differential evolution Metropolis (ter Braak, 2006): a walker jumps by a share of the
    gap between two others, so the jumps follow the region's shape. The likelihood is flattened
    within the region, which sends the walkers to its edges as often as to its middle.
    """
    count = _WALKERS
    if (design := region.objective.design).is_trialwise and design.follows_one_path:
        count = min(count, _WALKERS_PER_SLOT * len(region.best))
    chosen = rng.integers(len(region.units), size=count)
    units, rises = region.units[chosen], np.maximum(region.rises[chosen], region.rise)
    for temperature in np.linspace(_HOTTEST, 0, count):
        one, other = units[rng.integers(count, size=(2, count))]
        tried = np.clip(units + rng.uniform(0.1, 1, (count, 1)) * (one - other), 0, 1)
        tried_rises = np.maximum(region.visit(tried), region.rise)
        taken = tried_rises - rises < temperature * rng.exponential(size=count)
        units[taken], rises[taken] = tried[taken], tried_rises[taken]
