"""Finding a problem's optimum, and revising what was assumed wherever the optimum calls for it."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .cuts import with_cuts, without_idle_deadlines
from .intervals.emulation import MOST_EMULATED_SLOTS, Limits, emulated
from .optimise.descent import FINE, ROUGH, Optimum, descend
from .optimise.kinks import best_of
from .optimise.search import polished, search
from .problem import Problem

AT_A_BOUND = 2e-3  # As a share of the range.
_MOST_WIDENINGS = 3
# The gain in log likelihood that a wider range must bring, if the estimate comes to rest in it and
# if it runs on to the new bound. Along a flat ridge, widening would only give wilder values.
WORTH_WIDENING = 0.1, 1.0
_EVIDENCE_OF_OMISSIONS = 2.7  # The gain at p = .01, for one share that cannot be negative.
_ROUGH_TRIALS_PER_TRIAL = 2.5  # Simulated for each real one, to bring a search near its optimum.


class Maximum(NamedTuple):
    problem: Problem  # As revised.
    best: Optimum
    others: Floats  # The slots' values at the other optima that the search met, as rows.
    limits: Limits | None = None  # Of the intervals, if an emulator found them.

    @property
    def values(self) -> Floats:
        return self.problem.design.slots.to_values(self.best.unit)


def maximise(problem: Problem) -> Maximum:
    """Search; allow for omissions and cuts; widen ranges; and check the solver's accuracy."""
    starts, seed = problem.options.starts, problem.options.seed
    simulations = problem.design.simulations
    problem = _with_fewer_simulations(_with_room_for_delays(problem))
    optima = search(problem.objective(), starts, seed)
    for revise in (_with_omissions, without_idle_deadlines, with_cuts):
        if revised := revise(problem, optima[0]):
            problem, near = revised
            objective = problem.objective()
            optima = search(objective, starts, seed)
            optima[0] = best_of([optima[0], polished(objective, near.unit)])
    others = problem.design.slots.to_values(np.array([each.unit for each in optima[1:]]))
    problem, best = _with_resolution(*_with_wider_ranges(problem, optima[0]))
    if not problem.design.is_simulated:
        return Maximum(problem, best, others)
    problem = problem.changed(design=problem.design.reseeded(0, simulations))
    return _refined(Maximum(problem, best, others))


def _with_fewer_simulations(problem: Problem) -> Problem:
    """The search need only come near a simulated optimum. But the test for omissions needs all."""
    design, trials = problem.design, problem.trials
    if not (design.is_simulated and _is_binnable(problem) and trials.answered.all()):
        return problem
    enough = max(_ROUGH_TRIALS_PER_TRIAL * np.bincount(trials.cells).max(), design.simulations / 4)
    return problem.changed(design=design.reseeded(0, min(math.ceil(enough), design.simulations)))


def _is_binnable(problem: Problem) -> bool:
    """Whether an emulator's optimum can stand for the problem's. Its bins pool a covariate."""
    design = problem.design
    is_small = 0 < len(design.slots) <= MOST_EMULATED_SLOTS
    return is_small and problem.options.method == "ml" and not design.is_trialwise


def _refined(maximum: Maximum) -> Maximum:
    """The optimum of a simulated likelihood, free of the random numbers of the search."""
    problem, best = maximum.problem, maximum.best
    if _is_binnable(problem):
        best, limits = emulated(problem, best)
        maximum = maximum._replace(best=best, limits=limits)
        is_possible = not problem.design.reseeded(0, 1).solve(maximum.values[None])[1].any()
        if best.converged and is_possible:
            return maximum
    while True:  # A memory may range further at the refined values, and so need more nodes.
        found, design = problem.refit(None, best.unit, FINE), problem.design
        level = design.needed_resolution(design.slots.to_values(found.unit)[None])
        if level <= (design.resolution or 0):
            return maximum._replace(problem=problem, best=found)
        problem = problem.changed(design=design.changed(resolution=level))


def _with_room_for_delays(problem: Problem) -> Problem:
    """If even the fast responses come after the longest non-decision time, its range is widened.

    A fit within the range would not press on it, but explain the wait by slow decisions.
    """
    design = problem.design
    fastest = np.quantile(problem.trials.rts[problem.trials.answered], 0.05)
    if not (is_short := design.slots.high < fastest).any():
        return problem
    is_short &= np.isin(np.arange(len(is_short)), design.delay_slots())
    return problem.changed(design=design.changed(slots=design.slots.widened(False, is_short)))


def _with_omissions(problem: Problem, best: Optimum) -> tuple[Problem, Optimum] | None:
    """More trials may lack a response than were too slow: the person looked away, or a key failed.

    Taken for slow decisions, they would stretch the model's tail. They become a kind of
    contaminant, but only on good evidence, as the count of true timeouts says much about a model.
    """
    is_estimated = problem.options.method == "ml" and problem.contaminants.share is None
    if problem.trials.answered.all() or not is_estimated:
        return None
    freer = problem.changed(contaminants=dataclasses.replace(problem.contaminants, omissions=True))
    refitted = descend(freer.objective(), best.unit, ROUGH)
    return (freer, refitted) if best.loss - refitted.loss > _EVIDENCE_OF_OMISSIONS else None


def _with_wider_ranges(problem: Problem, best: Optimum) -> tuple[Problem, Optimum]:
    """Widen the ranges that estimates press on, if they then come to rest or fit clearly better."""
    for _ in range(_MOST_WIDENINGS):
        slots = problem.design.slots
        wider = slots.widened(best.unit < AT_A_BOUND, best.unit > 1 - AT_A_BOUND)
        is_lower, is_higher = wider.low < slots.low, wider.high > slots.high
        if not (is_lower | is_higher).any():
            break
        freer = problem.changed(design=problem.design.changed(slots=wider))
        objective = freer.objective()
        found = descend(objective, wider.to_unit(slots.to_values(best.unit)))
        runs_on = (is_lower & (found.unit < AT_A_BOUND)) | (
            is_higher & (found.unit > 1 - AT_A_BOUND)
        )
        if best.loss - found.loss < WORTH_WIDENING[int(runs_on.any())]:
            break
        problem, best = freer, polished(objective, found.unit)
    return problem, best


def _with_resolution(problem: Problem, best: Optimum) -> tuple[Problem, Optimum]:
    """The search ran the solver at its coarsest. Go on at whatever level the optimum needs."""
    while True:
        design = problem.design
        level = design.needed_resolution(design.slots.to_values(best.unit)[None])
        if level <= (design.resolution or 0):
            return problem, best
        problem = problem.changed(design=design.changed(resolution=level))
        best = descend(problem.objective(), best.unit)
