"""Finding the minimum of an objective from several starts.

Everything here is in the slots' unit cube. A gradient is one batch of parameter sets, which the
engine solves side by side.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import optimize

from ..engine.solving import deciding_inputs
from ..engine.tape import Floats
from .objectives import Objective

_NUDGE, _SIMULATED_NUDGE = 1e-5, 0.012
_LEAST_CURVATURE = 16.0  # Keeps a first step to a fraction of the range in flat directions.
_CANDIDATES_PER_START = 5
_SAME_OPTIMUM = 0.05
_ROUGH, _FINE = 5e-3, 1e-4


class Optimum(NamedTuple):
    loss: float
    unit: Floats
    converged: bool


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
    gradient, information = (loss[first] - loss[second]) / (ahead - behind), np.empty((0, 0))
    if with_information:
        scores = (terms[first] - terms[second]) / (ahead - behind)[:, None]
        information = (scores * objective.weights) @ scores.T
    return Slope(float(loss[0]), gradient, information)


def whitening(information: Floats) -> Floats:
    """Columns that each raise the loss by about a half."""
    curvatures, directions = np.linalg.eigh(information)
    return np.asarray(directions / np.sqrt(np.maximum(curvatures, 0) + _LEAST_CURVATURE))


def descend(objective: Objective, unit: Floats, tolerance: float = _FINE) -> Optimum:
    """Rounds of a quasi-Newton method, each in coordinates in which the loss looks round."""
    steps = nudges(objective)
    if not len(unit):
        return Optimum(float(objective(unit[None]).loss[0]), unit, True)
    tolerance = max(tolerance, 0.05 * objective.design.is_simulated)
    for _ in range(4 if objective.design.is_simulated else 12):
        slope = slope_at(objective, unit, steps)
        loss, unit = _round(objective, unit, steps, slope, tolerance)
        if slope.loss - loss < 5 * tolerance:
            return Optimum(loss, unit, True)
    return Optimum(loss, unit, False)


def _round(
    objective: Objective, origin: Floats, steps: Floats, slope: Slope, tolerance: float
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
        return here.loss - slope.loss, here.gradient @ basis

    with suppress(StopIteration):
        optimize.minimize(
            loss_and_gradient, np.zeros(len(origin)), jac=True, method="SLSQP",
            constraints={"type": "ineq", "fun": lambda x: room + walls @ x, "jac": lambda x: walls},
            options={"ftol": tolerance},
        )  # fmt: skip
    return best


def search(objective: Objective, starts: int | None, seed: int) -> tuple[Optimum, list[float]]:
    """The best optimum, and the loss that each start reached.

    Unless the number of `starts` is given, it stops when enough of them agree. The more
    parameters there are, and the more starts disagree, the longer it goes on.
    """
    count, is_simulated = (
        len({s.param for s in objective.design.slots.slots}),
        objective.design.is_simulated,
    )
    most = starts or (2 if is_simulated else 3 * count or 1)
    found: list[Optimum] = []
    for start in _starts(objective, most, np.random.default_rng(seed)):
        found.append(descend(objective, start, _ROUGH))
        losses = np.sort([each.loss for each in found])
        agreeing, optima = (
            (losses < losses[0] + _SAME_OPTIMUM).sum(),
            1 + (np.diff(losses) > _SAME_OPTIMUM).sum(),
        )
        if starts is None and agreeing >= 2 and len(found) >= max(count - 2, 2) + 2 * (optima - 1):
            break
    best = descend(objective, min(found, key=lambda each: each.loss).unit)
    return best, [each.loss for each in found]


def _starts(objective: Objective, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """The model's own values first, then the best of each handful of random points."""
    slots, delays = objective.design.slots, objective.design.delay_slots()
    own = slots.to_unit(slots.start)
    # A spread has no slope at 0, so a search could never leave it.
    own = np.where((own == 0) | (own == 1), 0.25 + own / 2, own)
    _, param_of = np.unique([slot.param for slot in slots.slots], return_inverse=True)
    for k in range(count):
        size = 2 if objective.design.is_simulated else _CANDIDATES_PER_START
        scattered = rng.uniform(0.05, 0.95, (size, len(own)))[:, param_of.astype(int)]
        values = slots.to_values(
            own + (scattered - own) * min(k, 1) * rng.uniform(0.4, 1, (size, 1))
        )
        values[:, delays] = objective.fastest * np.linspace(0.6, 0.95, size)[:, None]
        points = slots.to_unit(values)
        yield points[objective(slots.to_values(points)).loss.argmin()]
