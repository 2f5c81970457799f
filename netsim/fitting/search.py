"""Finding the minimum of an objective from several starts.

Everything here is in the slots' unit cube. A gradient is one batch of parameter sets, which the
engine solves side by side.
"""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy

from ..engine.passage import WIENER
from ..engine.solving import MONTE_CARLO, deciding_inputs
from ..engine.tape import Floats
from ..engine.trajectories import SurvivalProduct
from .objectives import Objective

_NUDGE, _SIMULATED_NUDGE = 1e-5, 0.012
_LEAST_CURVATURE = 16.0  # Keeps a first step to a fraction of the range in flat directions.
_CANDIDATES_PER_START = {MONTE_CARLO: 2, SurvivalProduct.method: 16}
_SAME_OPTIMUM, _HOPELESS = 0.05, 200.0
_LEAST_RIDGE = 0.02
_MOST_HOPS, _MOST_SCANNED_SLOTS = 5, 16
_ROUGH, _FINE = 5e-3, 1e-4


class Optimum(NamedTuple):
    loss: float
    unit: Floats
    converged: bool
    information: Floats

    def is_just_below(self, loss: float, unit: Floats) -> bool:
        """Whether a point is a little worse than this one, and within a standard error of it."""
        gap = unit - self.unit
        is_near = gap @ self.information @ gap + _LEAST_CURVATURE * gap @ gap < 0.5
        return bool(is_near and self.loss < loss < self.loss + 0.5)


class Slope(NamedTuple):
    loss: float
    gradient: Floats
    information: Floats  # The outer product of the terms' gradients: a cheap curvature.


def nudges(objective: Objective) -> Floats:
    """Steps for finite differences. A simulated loss is smooth only on a coarse scale."""
    design = objective.design
    structure = design.model.structure
    rough = [structure.inputs[k] for k in deciding_inputs(structure) if design.is_simulated]
    return np.array([_SIMULATED_NUDGE if s.param in rough else _NUDGE for s in design.slots.slots])


def slope_at(
    objective: Objective, unit: Floats, steps: Floats, with_information: bool = True
) -> Slope:
    count, is_central = len(unit), objective.design.is_simulated
    ahead = (
        np.minimum(unit + steps, 1)
        if is_central
        else unit + np.where(unit + steps > 1, -steps, steps)
    )
    behind = np.maximum(unit - steps, 0) if is_central else unit
    points = np.tile(unit, (1 + count * (1 + is_central), 1))
    np.fill_diagonal(points[1:], ahead)
    np.fill_diagonal(points[1 + count :], behind)
    loss, terms, _ = objective(objective.design.slots.to_values(points))
    first, second = slice(1, 1 + count), slice(1 + count, None) if is_central else slice(0, 1)
    gradient = (loss[first] - loss[second]) / (ahead - behind)
    information = np.empty((0, 0))
    if with_information:
        scores = (terms[first] - terms[second]) / (ahead - behind)[:, None]
        information = (scores * objective.weights) @ scores.T
    return Slope(float(loss[0]), gradient, information)


def whitening(information: Floats) -> Floats:
    """Columns that each raise the loss by about a half."""
    curvatures, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.sqrt(np.maximum(curvatures, 0) + _LEAST_CURVATURE))


def descend(
    objective: Objective, unit: Floats, tolerance: float = _FINE, known: Sequence[Optimum] = ()
) -> Optimum:
    """Rounds of a quasi-Newton method, each in coordinates in which the loss looks round.

    It stops early on reaching the foot of an optimum that is `known`, and returns that one.
    """
    steps = nudges(objective)
    if not len(unit):
        return Optimum(float(objective(unit[None]).loss[0]), unit, True, np.empty((0, 0)))
    tolerance = max(tolerance, 0.05 * objective.design.is_simulated)
    for _ in range(4 if objective.design.is_simulated else 12):
        slope = slope_at(objective, unit, steps)
        loss, unit = _round(objective, unit, steps, slope, tolerance, known)
        for optimum in known:
            if optimum.is_just_below(loss, unit):
                return optimum
        if slope.loss - loss < 5 * tolerance:
            return Optimum(loss, unit, True, slope.information)
    return Optimum(loss, unit, False, slope.information)


def _round(
    objective: Objective, origin: Floats, steps: Floats, slope: Slope, tolerance: float,
    known: Sequence[Optimum],
) -> tuple[float, Floats]:  # fmt: skip
    basis, best = whitening(slope.information), (slope.loss, origin)
    walls, room = np.vstack([basis, -basis]), np.concatenate([origin, 1 - origin])
    patience = iter(range(12 if objective.design.is_simulated else 40))

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        nonlocal best
        next(patience)
        unit = np.minimum(np.maximum(origin + basis @ position, 0), 1)
        here = slope_at(objective, unit, steps, False) if position.any() else slope
        if here.loss < best[0]:
            best = here.loss, unit
            if any(optimum.is_just_below(*best) for optimum in known):
                raise StopIteration
        return here.loss - slope.loss, here.gradient @ basis

    with suppress(StopIteration):
        scipy.optimize.minimize(
            loss_and_gradient, np.zeros(len(origin)), jac=True, method="SLSQP",
            constraints={"type": "ineq", "fun": lambda x: room + walls @ x, "jac": lambda x: walls},
            options={"ftol": tolerance},
        )  # fmt: skip
    return best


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
        rivals = (np.diff(losses[losses < losses[0] + _HOPELESS]) > _SAME_OPTIMUM).sum()
        if starts is None and agreeing >= 2 and len(found) >= enough + rivals:
            break
    best = descend(objective, _best(found).unit)
    for _ in range(0 if design.is_simulated else _MOST_HOPS):
        hops = [descend(objective, dip, _ROUGH) for dip in _nearby_dips(objective, best)]
        if not hops or _best(hops).loss > best.loss - _ROUGH:
            break
        best = descend(objective, _best(hops).unit)
    return best, [each.loss for each in found]


def _best(optima: list[Optimum]) -> Optimum:
    return min(optima, key=lambda optimum: optimum.loss)


def _basis_at(objective: Objective, unit: Floats) -> Floats:
    """From wide differences, which see past small kinks."""
    return whitening(slope_at(objective, unit, np.maximum(nudges(objective), 2e-3)).information)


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
