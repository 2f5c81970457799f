"""Getting past the small kinks in a likelihood, at which a descent stops.

A jump in the drift puts a kink in the likelihood at every trial, and each very fast trial can be
the model's or a contaminant.
"""

from collections.abc import Iterable

import numpy as np

from ...arrays import Floats
from ...likelihood.objective import Objective
from .descent import ROUGH, Optimum, descend, descend_from_each
from .slopes import information_at, losses_at, whitening

_MOST_HOPS, _MOST_DIPS = 5, 4
_MOST_SCANNED_SLOTS = 16  # Beyond this the scans would cost more than the search.
# Where a scan looks, in standard errors: out to 2.4, and closest together near the optimum.
_COARSE_SCAN, _FINE_SCAN = (np.sinh(np.linspace(-1.6, 1.6, count)) for count in (11, 95))
_CONCAVE = -0.02  # A smooth profile bends upwards. A bend below this is a kink.
_PROMISING, _PLAUSIBLE = 0.5, 2.0  # Rises in the loss: worth a descent, and worth walking on.
_STRIDE, _LONGEST_STRIDE = 0.3, 0.015  # In standard errors, and as a share of the range.
_MOST_STRIDES = 100


def best_of(optima: Iterable[Optimum]) -> Optimum:
    return min(optima, key=lambda optimum: optimum.loss)


def hop_between_dips(objective: Objective, best: Optimum) -> Optimum:
    """Descend from the other low points nearby, for as long as that gains anything."""
    for _ in range(_MOST_HOPS):
        hops = descend_from_each(objective, np.array(_nearby_dips(objective, best)), ROUGH)
        if not hops or best_of(hops).loss > best.loss - ROUGH:
            break
        best = descend(objective, best_of(hops).unit)
    return best


def _nearby_dips(objective: Objective, best: Optimum) -> list[Floats]:
    """Local minima along each parameter's profile, as the curvature predicts its direction."""
    if not 0 < len(best.unit) <= _MOST_SCANNED_SLOTS:
        return []
    basis = whitening(information_at(objective, best.unit))
    covariance = basis @ basis.T
    directions = covariance / np.sqrt(np.diag(covariance))[:, None]
    dips: list[tuple[float, Floats]] = []
    for errors in (_COARSE_SCAN, _FINE_SCAN):  # The second is for profiles that are not smooth.
        points = np.clip(best.unit + errors[:, None] * directions[:, None], 0, 1)
        losses = losses_at(objective, np.concatenate(points)).reshape(len(points), -1)
        inner, bends = losses[:, 1:-1], np.diff(np.diff(losses) / np.diff(errors))
        is_kinked = ((bends < _CONCAVE) & (inner < best.loss + _PLAUSIBLE)).any(axis=1)
        is_dip = (inner < np.minimum(losses[:, :-2], losses[:, 2:])) & (abs(errors[1:-1]) > 1e-9)
        if errors is _FINE_SCAN:
            dips += zip(inner[is_dip], points[:, 1:-1][is_dip], strict=True)
        if not len(directions := directions[is_kinked]):
            break
    dips.sort(key=lambda dip: dip[0])
    return [point for loss, point in dips[:_MOST_DIPS] if loss < best.loss + _PROMISING]


def walk_along_creases(objective: Objective, best: Optimum, switch: int) -> Optimum:
    """Walk along the time of a switch, refitting the rest at each stop, and polish the best few.

    The loss has a crease wherever the switch plus the non-decision time equals a trial's RT, and
    a free descent stalls on one. With that sum held, the loss is smooth.
    """
    axes, delays = np.eye(len(best.unit)), objective.design.delay_slots()
    held = axes[switch] + (axes[delays] if len(delays) else 0 * axes[:1])
    stops = [descend(objective, best.unit, held=held)]
    error = np.linalg.norm(whitening(information_at(objective, best.unit))[switch])
    for stride in np.array([-1, 1]) * min(_STRIDE * error, _LONGEST_STRIDE):
        here = stops[0]
        for _ in range(_MOST_STRIDES):
            if here.loss > stops[0].loss + _PLAUSIBLE or not 0 < here.unit[switch] + stride < 1:
                break
            here = descend(objective, here.unit + stride * axes[switch], 2 * ROUGH, held=held)
            stops.append(here)
    for stop in sorted(stops, key=lambda stop: stop.loss)[:3]:
        if stop.loss < best.loss + _PROMISING:
            hopped = hop_between_dips(objective, descend(objective, stop.unit, ROUGH / 5))
            best = best_of([best, descend(objective, hopped.unit, held=held)])
    return best
