"""Finding the best of an objective's optima, from several starts in the slots' unit cube."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...engine import MONTE_CARLO, WIENER, SurvivalProduct
from ...likelihood.objectives import Objective
from .descent import Optimum, descend, information_at, whitening

_CANDIDATES_PER_START = {MONTE_CARLO: 2, SurvivalProduct.method: 16}
_SAME_OPTIMUM, _HOPELESS = 0.05, 200.0
_LEAST_RIDGE, _LONGEST_STRIDE = 0.02, 0.015
_MOST_HOPS, _MOST_SCANNED_SLOTS = 5, 16
_ROUGH = 5e-3


def search(objective: Objective, starts: int | None, seed: int) -> tuple[Optimum, list[float]]:
    """The best optimum, and the loss that each start reached.

    Unless the number of `starts` is given, it stops when enough of them agree. The more
    parameters there are, and the more the starts disagree, the longer it goes on.
    """
    design = objective.design
    count = len({slot.param for slot in design.slots.slots})
    found: list[Optimum] = []
    starts = starts if count else 1
    # A constant drift has one optimum. A network's rivalries can tip either way, and give many.
    enough = {WIENER: 2, SurvivalProduct.method: 2 * count}.get(design.method, max(count - 1, 2))
    most = starts or (2 if design.is_simulated else 4 * count)
    for start in itertools.islice(_starts(objective, found, np.random.default_rng(seed)), most):
        found.append(descend(objective, start, _ROUGH, found))
        losses = np.sort([each.loss for each in found])
        agreeing = (losses < losses[0] + _SAME_OPTIMUM).sum()
        others = (np.diff(losses[losses < losses[0] + _HOPELESS]) > _SAME_OPTIMUM).sum()
        if starts is None and agreeing >= 2 and len(found) >= enough + others:
            break
    best = descend(objective, _best(found).unit)
    if not design.is_simulated:
        best = _hop(objective, best)
        for slot in design.switch_slots():
            best = _along_creases(objective, best, slot)
    return best, [each.loss for each in found]


def _hop(objective: Objective, best: Optimum) -> Optimum:
    for _ in range(_MOST_HOPS):
        hops = [descend(objective, dip, _ROUGH) for dip in _nearby_dips(objective, best)]
        if not hops or _best(hops).loss > best.loss - _ROUGH:
            break
        best = descend(objective, _best(hops).unit)
    return best


def _along_creases(objective: Objective, best: Optimum, switch: int) -> Optimum:
    """Walk along the time of a switch, refitting the rest at each stop, and polish the best few.

    The loss has a crease wherever the switch plus the non-decision time equals a trial's RT, and
    a free descent stalls on one. With that sum held, the loss is smooth.
    """
    axes, delays = np.eye(len(best.unit)), objective.design.delay_slots()
    held = axes[switch] + (axes[delays] if len(delays) else 0 * axes[:1])
    stops = [descend(objective, best.unit, held=held)]
    error = np.linalg.norm(_basis_at(objective, best.unit)[switch])
    for stride in np.array([-1, 1]) * min(0.3 * error, _LONGEST_STRIDE):
        here, walked = stops[0], 0.0
        while here.loss < stops[0].loss + 2 and 0 < here.unit[switch] + stride < 1 and walked < 1:
            stops.append(
                here := descend(objective, here.unit + stride * axes[switch], 1e-2, held=held)
            )
            walked += abs(stride) + 0.005
    for stop in sorted(stops, key=lambda stop: stop.loss)[:3]:
        if stop.loss < best.loss + 0.5:
            hopped = _hop(objective, descend(objective, stop.unit, 1e-3))
            best = _best([best, descend(objective, hopped.unit, held=held)])
    return best


def _best(optima: list[Optimum]) -> Optimum:
    return min(optima, key=lambda optimum: optimum.loss)


def _basis_at(objective: Objective, unit: Floats) -> Floats:
    return whitening(information_at(objective, unit))


def _nearby_dips(objective: Objective, best: Optimum) -> list[Floats]:
    """Other low points along each parameter's profile, within a few standard errors.

    A jump in the drift puts a small kink in the likelihood at every trial, and each very fast
    trial can be the model's or a contaminant. Descent alone stops in the first such dip.
    """
    if not 0 < len(best.unit) <= _MOST_SCANNED_SLOTS:
        return []
    basis = _basis_at(objective, best.unit)
    covariance = basis @ basis.T
    profiles = covariance / np.sqrt(np.diag(covariance))[:, None]
    dips: list[tuple[float, Floats]] = []
    for profile in profiles:
        for count in (15, 95):  # The fine scan is only for a profile that is not smooth.
            errors = np.sinh(np.linspace(-1.6, 1.6, count))
            points = np.clip(best.unit + errors[:, None] * profile, 0, 1)
            losses = objective(objective.design.slots.to_values(points)).loss
            bends = np.diff(np.diff(losses) / np.diff(errors))
            if bends[losses[1:-1] < best.loss + 2].min(initial=0) > -0.02:
                break
        is_dip = (losses[1:-1] < np.minimum(losses[:-2], losses[2:])) & (abs(errors[1:-1]) > 1e-9)
        dips += zip(losses[1:-1][is_dip], points[1:-1][is_dip], strict=True)
    dips.sort(key=lambda dip: dip[0])
    return [point for loss, point in dips[:4] if loss < best.loss + 0.5]


def _starts(
    objective: Objective, found: list[Optimum], rng: np.random.Generator
) -> Iterator[Floats]:
    """The model's own values; both ends of the ridge through their optimum; then random points."""
    slots, delays = objective.design.slots, objective.design.delay_slots()
    size = _CANDIDATES_PER_START.get(objective.design.method, 5)

    def best_with_delays(points: Floats) -> Floats:
        values = slots.to_values(points)
        values[:, delays] = objective.fastest * np.linspace(0.95, 0.5, size)[:, None]
        points = slots.to_unit(values)
        return np.asarray(points[objective(slots.to_values(points)).loss.argmin()])

    own = slots.to_unit(slots.start)
    # A spread has no slope at 0, so a search could never leave it.
    own = np.where((own == 0) | (own == 1), 0.25 + own / 2, own)
    yield best_with_delays(np.tile(own, (size, 1)))

    ridge = _basis_at(objective, found[0].unit)[:, 0]
    if np.abs(ridge).max() > _LEAST_RIDGE and not objective.design.is_simulated:
        for side in (-1, 1):
            yield np.clip(found[0].unit + side * 0.4 * ridge / np.abs(ridge).max(), 0.03, 0.97)

    _, param_of = np.unique([slot.param for slot in slots.slots], return_inverse=True)
    is_weight = ~np.isin(np.arange(len(own)), delays)
    while True:
        scattered = rng.uniform(0.05, 0.95, (size, len(own)))[:, param_of]
        yield best_with_delays(own + (scattered - own) * rng.uniform(0.3, 1, (size, 1)))
        if objective.design.method == SurvivalProduct.method:  # Its optima lie close together.
            centre = _best(found).unit
            moves = rng.normal(size=(2 * size, len(own))) * rng.uniform(0.03, 0.15)
            moves[:, ~is_weight] = 0
            points = np.clip(centre + moves, 0, 1)
            losses = objective(slots.to_values(points)).loss
            yield points[np.argsort(losses)[rng.integers(size // 2)]]
