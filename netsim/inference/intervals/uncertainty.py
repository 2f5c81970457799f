"""Intervals from the curvature of the loss, and what a user should know about an optimum."""

import itertools
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats
from ...likelihood.objectives import Objective
from ...likelihood.slots import Slots
from ...model import Network, definer, find
from ..optimise.descent import information_at, whitening

Z95 = 1.959964
TRADE_OFF = "trade off"

_MOST_CURVATURE_RATIO = 3.0
_AT_A_BOUND = 2e-3
_CLOSE_TIE = 0.95


class Estimate(NamedTuple):
    """A value with its standard error and 95% interval. Those are NaN where they are unknown."""

    value: float
    se: float
    low: float
    high: float


def covariance_at(objective: Objective, unit: Floats, known: Floats | None = None) -> Floats:
    """In the unit cube. It is zero for a slot at its bound, which is held there.

    A simulated loss is too rough for second differences, so its information must be `known`.
    """
    inside = np.flatnonzero((unit > _AT_A_BOUND) & (unit < 1 - _AT_A_BOUND))
    covariance = np.zeros((len(unit), len(unit)))
    if not len(inside):
        return covariance
    block = np.ix_(inside, inside)
    if known is not None:
        curvature, basis = known[block], np.eye(len(inside))
    else:
        information = information_at(objective, unit)[block]
        basis = whitening(information) * 0.6
        room = np.minimum(unit, 1 - unit)[inside, None]
        basis /= np.maximum((np.abs(basis) / (room / 2)).max(axis=0), 1)
        curvature = _second_differences(objective, unit, inside, basis)
        # At a kink, second differences are far too large, and would make intervals too narrow.
        in_errors = np.linalg.solve(basis, whitening(information))
        ratios = np.linalg.eigvalsh(in_errors.T @ curvature @ in_errors)
        if ratios[0] <= 0 or ratios[-1] > _MOST_CURVATURE_RATIO:
            curvature = basis.T @ information @ basis
    flat = 1e-4 * basis.T @ basis  # Gives a direction with no curvature a huge, finite error.
    covariance[block] = basis @ np.linalg.solve(curvature + flat, basis.T)
    return covariance


def _second_differences(
    objective: Objective, unit: Floats, inside: np.ndarray, basis: Floats
) -> Floats:
    rows, columns = np.triu_indices(len(inside))
    moves = np.zeros((len(rows), len(unit)))
    moves[:, inside] = (basis[:, rows] + basis[:, columns] * (rows != columns)).T
    points = objective.design.slots.to_values(np.vstack([unit, unit + moves, unit - moves]))
    loss = np.concatenate([objective(points[k : k + 64]).loss for k in range(0, len(points), 64)])
    bends = np.zeros((len(inside), len(inside)))
    bends[rows, columns] = bends[columns, rows] = loss[1:].reshape(2, -1).sum(axis=0) - 2 * loss[0]
    own = np.diag(bends)
    return np.where(np.eye(len(inside)), own, (bends - own - own[:, None]) / 2)


def reported_values(model: Network, slots: Slots, values: Floats) -> dict[str, float]:
    """The model's reported formulas, at each level by which their parameters vary."""
    by_level: dict[str, dict[str, float]] = {}
    for slot, value in zip(slots.slots, values.tolist(), strict=True):
        by_level.setdefault(slot.name.removeprefix(slot.param), {})[slot.param] = value
    common, results = by_level.pop("", {}), {}
    for name, formula in model.reported.items():
        formula = definer(model.definitions)(formula)
        used = {node.data for node in find("input", formula)}
        levels = {tag: own for tag, own in by_level.items() if used & own.keys()} or {"": {}}
        varying = used & {param for own in levels.values() for param in own}
        for tag, own in levels.items():
            value = definer({**model.values, **common, **own})(formula)
            if value.op == "number" and varying <= own.keys():
                results[name + tag] = value.data
    return results


def estimates_at(
    model: Network, slots: Slots, unit: Floats, covariance: Floats
) -> dict[str, Estimate]:
    """Each slot and each reported formula. The latter's errors are by the delta method."""
    values, errors = slots.to_values(unit), np.sqrt(np.abs(np.diag(covariance)))
    errors = np.where(errors > 0, errors, np.nan)
    step = np.where(unit > 0.5, -1e-6, 1e-6)
    nudged = slots.to_values(unit + np.diag(step))
    scales = (np.diag(nudged) - values) / step
    lows, highs = (slots.to_values(np.clip(unit + z * errors, 0, 1)) for z in (-Z95, Z95))
    columns = zip(
        values.tolist(), (errors * scales).tolist(), lows.tolist(), highs.tolist(), strict=True
    )
    estimates = dict(zip(slots.names, itertools.starmap(Estimate, columns), strict=True))
    moved = [reported_values(model, slots, each) for each in nudged] if model.reported else []
    for name, value in reported_values(model, slots, values).items():
        gradient = (np.array([each[name] for each in moved]) - value) / step
        se = float(np.sqrt(abs(gradient @ covariance @ gradient))) or np.nan
        estimates[name] = Estimate(value, se, value - Z95 * se, value + Z95 * se)
    return estimates


def at_bounds(slots: Slots, unit: Floats) -> list[str]:
    """Plain words for each parameter that the search left at a bound."""
    notes = []
    for slot, place in zip(slots.slots, unit, strict=True):
        if not _AT_A_BOUND < place < 1 - _AT_A_BOUND:
            side, end = ("lower", slot.low) if place < 0.5 else ("upper", slot.high)
            advice = " Widen its bounds, or fix it." if end else ""
            notes.append(f"{slot.name} is at its {side} bound, {end:g}.{advice}")
    return notes


def remarks(slots: Slots, unit: Floats, covariance: Floats) -> list[str]:
    """Plain words for parameters that are at a bound, undetermined, or trading off."""
    notes, errors = at_bounds(slots, unit), np.sqrt(np.abs(np.diag(covariance)))
    for k in np.flatnonzero(errors > 0.5):
        notes.append(
            f"The data say little about {slots.names[k]}: it could lie anywhere in its range."
        )
    scales = np.where(errors > 0, errors, np.inf)
    ties = np.triu(covariance / scales / scales[:, None], 1)
    count, group_of = scipy.sparse.csgraph.connected_components(
        np.abs(ties) > _CLOSE_TIE, directed=False
    )
    for members in (np.flatnonzero(group_of == group) for group in range(count)):
        *others, last = (slots.names[k] for k in members)
        if others:
            closest = max(ties[np.ix_(members, members)].flat, key=abs)
            notes.append(
                f"{', '.join(others)} and {last} {TRADE_OFF} (r = {closest:.2f}): "
                "the data pin down a combination better than any one."
            )
    return notes
