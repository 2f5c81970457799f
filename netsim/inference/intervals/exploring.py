"""Finding the parts of a 95% region that climbers miss: other peaks, and far corners."""

import numpy as np

from ..optimise.descent import ROUGH, Optimum, descend_from_each
from ..optimise.slopes import LEAST_CURVATURE
from .profile import Region

_WALKERS = 48
# One for each round. Hot walkers cross the valleys between peaks, and cold ones settle in the
# region. On SLAM's likelihood this reached further than hotter, fewer or steady rounds.
_TEMPERATURES = np.linspace(1.5, 0, 48)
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
    chosen = rng.integers(len(region.units), size=_WALKERS)
    units, rises = region.units[chosen], np.maximum(region.rises[chosen], region.rise)
    for temperature in _TEMPERATURES:
        one, other = units[rng.integers(_WALKERS, size=(2, _WALKERS))]
        tried = np.clip(units + rng.uniform(0.1, 1, (_WALKERS, 1)) * (one - other), 0, 1)
        tried_rises = np.maximum(region.visit(tried), region.rise)
        taken = tried_rises - rises < temperature * rng.exponential(size=_WALKERS)
        units[taken], rises[taken] = tried[taken], tried_rises[taken]
