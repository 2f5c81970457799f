"""Finding the best of an objective's optima: descents from several starts, then local hops.

Everything is in the slots' unit cube, and losses are in log likelihood units.
`python -m benchmarks search` measures how often this finds the optimum.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...likelihood.design import Design
from ...likelihood.objective import Objective
from ...model import Race
from .descent import ROUGH, Optimum, descend, descend_from_each
from .kinks import best_of, hop_between_dips, walk_along_creases
from .slopes import information_at, losses_at, whitening

_SAME_OPTIMUM = 0.05  # Two starts agree if their losses are this close.
_HOPELESS = 200.0  # A start that ends this far behind has put most trials down to contaminants.
_STARTS_PER_PARAMETER = 4  # At most.
_MOST_AT_ONCE = (
    6  # A larger batch is no cheaper a set, and its starts learn less from earlier ones.
)
# A direction whose standard error is over this share of a range is a ridge, and may hold another
# optimum far along it. The two starts on it lie this far to either side.
_LEAST_RIDGE, _ALONG_THE_RIDGE = 0.02, 0.4
_MARGIN = 0.04  # Starts keep this far from the ends of a range, where slopes often vanish.
_DELAYS = 0.95, 0.5  # A start tries non-decision times between these shares of the fastest RTs.
_NEIGHBOURHOOD = 0.03, 0.15  # The range of SDs of a move to a neighbouring peak.


def search(objective: Objective, starts: int | None, seed: int) -> list[Optimum]:
    """The best optimum, and after it whatever each start reached.

    Unless the number of `starts` is given, it stops when two of them agree on the best and enough
    have been tried. Each further optimum that turns up calls for one more.
    """
    design = objective.design
    count = len({slot.param for slot in design.slots.slots})
    found: list[Optimum] = []
    starts = starts if count else 1
    most = starts or (2 if design.is_simulated else _STARTS_PER_PARAMETER * count)
    points, wanted = _starts(objective, found, np.random.default_rng(seed)), 1
    while wanted := min(wanted, most - len(found), _MOST_AT_ONCE):
        wave = np.array(list(itertools.islice(points, wanted)))
        found += descend_from_each(objective, wave, ROUGH, found)
        losses = np.sort([each.loss for each in found])
        agreeing = (losses < losses[0] + _SAME_OPTIMUM).sum()
        others = (np.diff(losses[losses < losses[0] + _HOPELESS]) > _SAME_OPTIMUM).sum()
        wanted = max((starts or _enough(design, count) + others) - len(found), int(agreeing < 2))
    best = best_of(found)
    return [best if design.is_simulated else polished(objective, best.unit), *found]


def polished(objective: Objective, unit: Floats) -> Optimum:
    """The best optimum in the neighbourhood of a point."""
    best = descend(objective, unit)
    if not objective.design.is_simulated:
        best = hop_between_dips(objective, best)
        for slot in objective.design.switch_slots():
            best = walk_along_creases(objective, best, slot)
    return best


def _enough(design: Design, parameters: int) -> int:
    """A constant drift has one optimum. A network's rivalries can tip either way, and give many.

    A race's runners can share out the fast and the slow trials in several ways. For 54 people,
    three starts missed the LBA's best optimum 13 times, and 14 starts once.
    """
    if design.is_closed_form:
        return 2 * parameters if isinstance(design.model.response, Race) else 2
    return 2 * parameters if design.follows_one_path else max(parameters - 2, 2)


def own_start(design: Design) -> Floats:
    """The model's own values, with any that lie on a bound moved a quarter of the range in."""
    own = design.slots.to_unit(design.slots.start)
    return np.where((own == 0) | (own == 1), 0.25 + own / 2, own)


def _starts(
    objective: Objective, found: list[Optimum], rng: np.random.Generator
) -> Iterator[Floats]:
    """The model's own values; two points on their ridge; no variability; random points.

    A loss costs a small part of a descent, so each start is the best of a few candidates.
    """
    design, own = objective.design, own_start(objective.design)
    slots, delays = design.slots, design.delay_slots()
    candidates = 2 if design.is_simulated else 16 if design.follows_one_path else 5

    def best_with_delays(points: Floats) -> Floats:
        values = slots.to_values(points)
        values[:, delays] = objective.fastest * np.linspace(*_DELAYS, candidates)[:, None]
        points = slots.to_unit(values)
        return np.asarray(points[losses_at(objective, points).argmin()])

    yield best_with_delays(np.tile(own, (candidates, 1)))
    if not design.is_simulated:
        yield from _ridge_starts(objective, found[0].unit)
        # A wide spread with quick decisions can mimic no spread with slow ones. A free descent
        # soon leaves the latter's peak, so this start is the optimum with the least spreads.
        is_spread = np.array([slot.is_spread for slot in slots.slots])
        if best_of(found).unit[is_spread].any():
            start = best_with_delays(np.tile(np.where(is_spread, 0, own), (candidates, 1)))
            yield descend(objective, start, ROUGH, held=np.eye(len(own))[is_spread]).unit

    # All the levels of one parameter get the same random value.
    _, param_of = np.unique([slot.param for slot in slots.slots], return_inverse=True)
    while True:
        scattered = rng.uniform(_MARGIN, 1 - _MARGIN, (candidates, len(own)))[:, param_of]
        yield best_with_delays(own + (scattered - own) * rng.uniform(0.3, 1, (candidates, 1)))
        if design.follows_one_path:  # Its peaks lie close together, so try beside the best too.
            moves = rng.normal(size=(2 * candidates, len(own))) * rng.uniform(*_NEIGHBOURHOOD)
            moves[:, delays] = 0
            points = np.clip(best_of(found).unit + moves, 0, 1)
            yield points[np.argsort(losses_at(objective, points))[rng.integers(candidates // 2)]]


def _ridge_starts(objective: Objective, unit: Floats) -> Iterator[Floats]:
    ridge = whitening(information_at(objective, unit))[:, 0]
    if (length := np.abs(ridge).max()) > _LEAST_RIDGE:
        for side in (-1, 1):
            yield np.clip(unit + side * _ALONG_THE_RIDGE * ridge / length, _MARGIN, 1 - _MARGIN)
