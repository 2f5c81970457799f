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
_REACH = (
    4.0  # Of a difference, in standard errors. A shorter one is lost in the simulation's noise.
)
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
    scores = [_scores(each, unit, steps) for each in (one, other)]
    gradients, (first, second) = zip(*scores, strict=True)
    mean, gap = (first + second) / 2, (first - second) / 2
    noise = (gap * one.weights) @ gap.T
    return np.mean(gradients, axis=0), (mean * one.weights) @ mean.T - noise, 2 * noise


def _scores(objective: Objective, unit: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """The gradient of the loss, and of each term's log likelihood as [slot, term].

    These are differences of densities, not of their logs. Every density has the same area, so
    however wide the steps are, such scores average zero at the true values.
    """
    ahead, behind = np.clip(unit + steps, 0, 1), np.clip(unit - steps, 0, 1)
    loss, terms, _ = objective(objective.design.slots.to_values(np.vstack([unit, ahead, behind])))
    per_slot, (high, low) = np.linalg.pinv(ahead - behind), np.split(terms[1:], 2)
    middle = np.maximum(terms[0], np.maximum(high, low) - _LARGEST_LOG_RATIO)
    changes = np.exp(high - middle) - np.exp(low - middle)
    rises = np.subtract(*np.split(loss[1:], 2)) + (high - low - changes) @ objective.weights
    return per_slot @ rises, per_slot @ changes


def _information(signals: list[Floats], noises: list[Floats]) -> Floats:
    """A curvature below the noise that is left in the average cannot be told from none."""
    values, vectors = np.linalg.eigh(np.mean(signals, axis=0))
    floor = np.diag(vectors.T @ np.mean(noises, axis=0) @ vectors) / (2 * len(noises))
    return np.asarray(vectors * np.maximum(values, floor) @ vectors.T)
