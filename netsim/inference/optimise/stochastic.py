"""Refining the optimum of a simulated loss.

With one set of random numbers the loss has small dips, in which a descent stops, and its slopes
are noisy, which makes it look more curved than it is. So each step here draws two fresh sets. The
noise then averages out of the steps, and cancels in the product of the two sets' slopes.
"""

from collections.abc import Callable

import numpy as np
import scipy

from ...arrays import Floats
from ...likelihood.objective import Objective
from .slopes import nudges, whitening

_STEPS, _MOST_STEPS = 16, 40  # It goes past the first while it is still heading somewhere.
_AVERAGED = 8  # The estimate is the mean of this many last steps (Polyak & Juditsky, 1992).
_RECENT = 4  # A step's curvature is the mean of this many last ones.
_LONGEST_STEP = 0.08  # As a share of each range.
_REACH = 4.0  # Of a difference, in standard errors. A shorter one is lost in the noise.
_LARGEST_LOG_RATIO = 1.5  # Tames the few trials that lie beyond all the simulated ones.


def refine(fresh: Callable[[], Objective], unit: Floats) -> tuple[Floats, Floats, bool]:
    """Stochastic approximation (Robbins & Monro, 1951), by half steps of Fisher scoring.

    Args:
        fresh: Gives the same loss with other random numbers each time.
        unit: Where to start, in the unit cube.

    Returns:
        The optimum, the information there, and whether the steps had stopped heading anywhere.
    """
    if not len(unit):
        return unit, np.empty((0, 0)), True
    path, signals, noises, steps = [], [], [], None
    while True:
        gradient, signal, noise = _slopes(fresh(), fresh(), unit, steps)
        signals.append(signal)
        noises.append(noise)
        basis = whitening(_information(signals[-_RECENT:], noises[-_RECENT:]))
        lengths = np.linalg.norm(basis, axis=0)
        steps = (basis * np.minimum(_REACH, _LONGEST_STEP / lengths)).T
        room = np.maximum(-unit, -_LONGEST_STEP), np.minimum(1 - unit, _LONGEST_STEP)
        move = scipy.optimize.lsq_linear(np.linalg.inv(basis), -basis.T @ gradient, room, "bvls").x
        path.append(unit := np.clip(unit + move / 2, 0, 1))
        if len(path) < _STEPS:
            continue
        information = _information(signals[-_AVERAGED:], noises[-_AVERAGED:])
        earlier, later = np.reshape(path[-_AVERAGED:], (2, -1, len(unit))).mean(axis=1)
        drift = (later - earlier) @ information @ (later - earlier)  # In squared standard errors.
        if drift < 1 or len(path) == _MOST_STEPS:
            return (earlier + later) / 2, information, bool(drift < len(unit))


def _slopes(
    one: Objective, other: Objective, unit: Floats, steps: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """The gradient, the information that two simulations share, and the rest: their noise.

    The rows of `steps` lie along the principal axes, once those are known. Differences along each
    parameter span many standard errors, and their bias would carry the estimate up a ridge.
    """
    steps = np.diag(2 * nudges(one.design)) if steps is None else steps
    ahead, behind = np.clip(unit + steps, 0, 1), np.clip(unit - steps, 0, 1)
    values = one.design.slots.to_values(np.vstack([unit, ahead, behind]))
    per_slot, weights, runs = (
        np.linalg.pinv(ahead - behind),
        one.weights,
        (one(values), other(values)),
    )
    pooled = np.logaddexp(runs[0].terms, runs[1].terms) - np.log(2)
    first, second, both = (per_slot @ _changes(t) for t in (runs[0].terms, runs[1].terms, pooled))
    mean, gap = (first + second) / 2, (first - second) / 2
    # Dividing by a noisy density gives rare responses too much weight. The two simulations together
    # have half of that bias, so it can be taken out (Quenouille's jackknife).
    scores = 2 * both - mean
    rest = np.mean([run.loss + run.terms @ weights for run in runs], axis=0)  # Such as a penalty.
    gradient = per_slot @ np.subtract(*np.split(rest[1:], 2)) - scores @ weights
    noise = (gap * weights) @ gap.T
    return gradient, (mean * weights) @ mean.T - noise, 2 * noise


def _changes(terms: Floats) -> Floats:
    """Over each step, the change in each term's density as a share of that density.

    The rows of `terms` are at the middle, ahead and behind. These are differences of densities, not
    of their logs. Every density has the same area, so however wide the steps are, such changes
    average zero at the true values.
    """
    high, low = np.split(terms[1:], 2)
    middle = np.maximum(terms[0], np.maximum(high, low) - _LARGEST_LOG_RATIO)
    return np.asarray(np.exp(high - middle) - np.exp(low - middle))


def _information(signals: list[Floats], noises: list[Floats]) -> Floats:
    """A curvature below the noise that is left in the average cannot be told from none."""
    values, vectors = np.linalg.eigh(np.mean(signals, axis=0))
    floor = np.diag(vectors.T @ np.mean(noises, axis=0) @ vectors) / (2 * len(noises))
    return np.asarray(vectors * np.maximum(values, floor) @ vectors.T)
