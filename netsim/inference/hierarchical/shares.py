"""Sampling the shares of contaminants. It needs no new solution of the model.

Each trial is assigned to the model or to a kind of contaminant. Given those counts, a task's
Dirichlet is moved with people's shares integrated out, and then the shares are drawn.
"""

import math

import numpy as np

from ...arrays import Floats, Integers
from ...engine import helper, kernel
from .cohort import Cohort
from .population import LOG_CONCENTRATION, Population, concentrations, draw_shares
from .priors import USUAL_SHARE

_STEPS_OF_EM, _PRIOR_TRIALS = 3, 20  # A start needs only rough shares, and none may be 0.
_SWEEPS = 4
_STEPS = 0.1, 3.0  # The SDs of moves span these: the first suits 500 people, and the last a few.


def usual_shares(cohort: Cohort) -> Floats:
    """Each sitting's shares of contaminants, if they are given, and otherwise a first guess."""
    shapes = cohort.parts[0].block.contaminants[0]
    shares = USUAL_SHARE[0] if shapes.share is None else shapes.given_shares()
    return np.full((len(cohort.starts), len(cohort.other)), shares)


def likely_shares(cohort: Cohort, densities: Floats) -> Floats:
    """Shares that suit the model's densities, by a few steps of EM."""
    shares, densities = usual_shares(cohort), np.nan_to_num(densities)
    for _ in range(_STEPS_OF_EM):
        model_shares, others = cohort.mixture(shares)
        ratios = cohort.other / (model_shares * densities + others + np.finfo(float).eps)
        counts = shares * np.add.reduceat(ratios, cohort.starts, axis=1).T
        shares = (counts + _PRIOR_TRIALS * USUAL_SHARE[0]) / (cohort.sizes[:, None] + _PRIOR_TRIALS)
    return shares


def next_shares(
    cohort: Cohort, population: Population, densities: Floats, shares: Floats,
    contamination: Floats, rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """New shares. `contamination` is moved in place."""
    counts, shape = np.zeros((len(shares), shares.shape[1] + 1)), (_SWEEPS, *contamination.shape)
    steps = rng.standard_normal(shape) * _STEPS[0] * (_STEPS[1] / _STEPS[0]) ** rng.random(shape)
    _count(densities, cohort.other, shares, cohort.sitting_of, rng.random(len(densities)), counts)
    logs = -rng.standard_exponential(shape)
    _move(counts, cohort.task_of, population.share_priors, steps, logs, contamination)
    return draw_shares(concentrations(contamination)[cohort.task_of] + counts, rng)


@kernel
def _count(
    densities: Floats, other: Floats, shares: Floats, sitting_of: Integers, uniforms: Floats,
    counts: Floats,
) -> None:  # fmt: skip
    kinds = len(other)
    for trial in range(len(densities)):
        sitting, total = sitting_of[trial], densities[trial]
        for kind in range(kinds):
            total += shares[sitting, kind] * (other[kind, trial] - densities[trial])
        left, kind = total * uniforms[trial], 0
        while kind < kinds:
            left -= shares[sitting, kind] * other[kind, trial]
            if left < 0:
                break
            kind += 1
        counts[sitting, kind] += 1


@kernel
def _move(
    counts: Floats, task_of: Integers, priors: Floats, steps: Floats, logs: Floats,
    contamination: Floats,
) -> None:  # fmt: skip
    for task in range(len(contamination)):
        own = contamination[task]
        density = _log_density(counts, task_of, task, priors[task], own)
        for sweep in range(len(steps)):
            for k in range(len(own)):
                before = own[k]
                own[k] += steps[sweep, task, k]
                proposed = _log_density(counts, task_of, task, priors[task], own)
                if logs[sweep, task, k] < proposed - density:
                    density = proposed
                else:
                    own[k] = before


@helper
def _log_density(counts: Floats, task_of: Integers, task: int, prior: Floats, own: Floats) -> float:
    """The prior times the Dirichlet-multinomial likelihood of the counts."""
    kinds, odds, total = len(own) - 1, 1.0, math.exp(own[-1])
    density = -(((own[-1] - LOG_CONCENTRATION[0]) / LOG_CONCENTRATION[1]) ** 2) / 2
    for kind in range(kinds):
        odds += math.exp(own[kind])
        density -= ((own[kind] - prior[0]) / prior[1]) ** 2 / 2
    for kind in range(kinds + 1):
        alpha = total / odds * (math.exp(own[kind]) if kind < kinds else 1.0)
        at_none = math.lgamma(alpha)
        for sitting in range(len(counts)):
            if task_of[sitting] == task and counts[sitting, kind]:
                density += math.lgamma(alpha + counts[sitting, kind]) - at_none
    at_none = math.lgamma(total)
    for sitting in range(len(counts)):
        if task_of[sitting] == task:
            trials = 0.0
            for kind in range(kinds + 1):
                trials += counts[sitting, kind]
            density -= math.lgamma(total + trials) - at_none
    return float(density)
