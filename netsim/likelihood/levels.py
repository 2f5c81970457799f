"""How many nodes a `TrialDesign` needs. Each level is checked against the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Counts
from . import simulated_levels
from .filters import Filters
from .interpolant import Interpolant
from .trialwise import Densities

if TYPE_CHECKING:
    from .trial_design import TrialDesign

# On each axis, at each level. The later ones are for kinks, as where a unit comes to rest at 0. The
# level after these solves every trial.
_NODES = 5, 9, 17, 33, 65, 129
_MOST_POINTS = 300  # In a cell's grid
# A network that answers at a threshold, with no noise, jumps from step to step, and no polynomial
# fits that. If its memory reads its course too, trials can only be solved one after another, which
# would make a fit take many minutes. So at this last level it is searched on a grid, which rounds
# off the jumps, and only scored trial by trial.
_EACH_TRIAL, _ROUNDED_OFF, _ROUNDING_NODES = len(_NODES), len(_NODES) + 1, 17
_LEVELS_OF_A_SOLVER = 16  # A resolution is the level of the nodes times this, plus the solver's.

# A fit's densities may differ from those with more nodes by this much, as the root of the summed
# squares of their relative errors. By the Cauchy-Schwarz inequality, no estimate then moves by more
# than this share of its standard error.
_FIT_ERROR = 0.1
_CONTAMINANT_DENSITY = 1e-3  # In a fit, errors in smaller densities are lost among contaminants.
# For `ns.loglik`, the largest relative gap between two levels, of which the finer is far better
# still. A marching solver's own densities are rough at about the second figure.
_CLOSED_FORM_GAP, _MARCHED_GAP, _NEGLIGIBLE_DENSITY = 1e-6, 1e-3, 1e-12
_NEARLY_THE_SAME = 0.005  # As a share of a parameter's range. It is a few of a search's nudges.


def nodes_at(design: TrialDesign, level: int) -> Counts:
    """How many nodes each axis has, or 0 if each trial is solved for itself."""
    axes = design.axes.size
    if design.is_simulated:
        return simulated_levels.nodes_at(design, level)
    if level == _ROUNDED_OFF:
        return max(n for n in _NODES if n <= _ROUNDING_NODES and n**axes <= _MOST_POINTS)
    trials = len(design.history.cells) / len(design.conditions)
    most = _MOST_POINTS if design.reads_course else min(_MOST_POINTS, trials / 2)
    return _NODES[level] if level < _EACH_TRIAL and _NODES[level] ** axes <= most else 0


def is_filtered(design: TrialDesign) -> bool:
    level = (design.resolution or 0) // _LEVELS_OF_A_SOLVER
    return design.is_simulated and not nodes_at(design, level)


def at_resolution(design: TrialDesign, values: Floats, resolution: int) -> Interpolant | Filters:
    """With no check, so that it is smooth in the values."""
    if is_filtered(design):
        return Filters(design, values)
    level, fineness = divmod(resolution, _LEVELS_OF_A_SOLVER)
    families, nodes = _families(design, values), nodes_at(design, level)
    solved = Interpolant(design, values, nodes, fineness, families)
    if solved.solver.penalty.any() and families[-1] + 1 < len(values):
        return Interpolant(design, values, nodes, fineness)  # A penalty needs its slope.
    return solved


def _families(design: TrialDesign, values: Floats) -> Integers:
    """A number for each set, shared by a run of sets as close together as a gradient's are."""
    families, first = np.zeros(len(values), np.intp), 0
    shares = values / (design.slots.high - design.slots.low)
    for k in range(1, len(values)):
        if is_far := abs(shares[k] - shares[first]).max(initial=0) > _NEARLY_THE_SAME:
            first = k
        families[k] = families[k - 1] + is_far
    return families


def accurate(design: TrialDesign, values: Floats) -> Interpolant | Filters:
    """With as many nodes as change nothing any more."""
    if design.is_simulated:
        level = simulated_levels.finer(design, simulated_levels.needed(design, values, 0))
        nodes = nodes_at(design, level)
        found = Interpolant(design, values, nodes, None) if nodes else Filters(design, values)
        if len(values) == 1:
            found.refuse_failure()
        return found
    gap = _CLOSED_FORM_GAP if design.is_closed_form and not design.reads_course else _MARCHED_GAP
    densities, before, level = Densities(design, design.scored), None, 0
    while True:
        solved = Interpolant(design, values, nodes_at(design, level), None)
        if len(values) == 1:
            solved.refuse_failure()
        if solved.is_exact:
            return solved
        now = densities.of_solutions(solved, len(values))[0]
        if before is not None and (abs(now - before) <= gap * now + _NEGLIGIBLE_DENSITY).all():
            return solved
        before, level = now, level + 1


def needed_resolution(design: TrialDesign, values: Floats) -> int:
    """For a fit. It is never below the design's own."""
    level, fineness = divmod(design.resolution or 0, _LEVELS_OF_A_SOLVER)
    if design.is_simulated:
        if is_filtered(design):
            Filters(design, values).refuse_failure()
        return simulated_levels.needed(design, values, level) * _LEVELS_OF_A_SOLVER
    solved = Interpolant(design, values, nodes_at(design, level), None)
    solved.refuse_failure()
    fineness = max(fineness, *(each.resolution for each in solved.solver.solutions))
    densities, people = Densities(design, design.scored), design.scored.people.max() + 1
    while not solved.is_exact and level != _ROUNDED_OFF:
        finer = Interpolant(design, values, nodes_at(design, level + 1), None)
        now, better = (densities.of_solutions(each, len(values))[0] for each in (solved, finer))
        errors = (now - better) / (better + _CONTAMINANT_DENSITY)
        if (errors**2).sum(axis=1).max() <= people * _FIT_ERROR**2:
            break
        is_slow = design.reads_course and finer.grid is None
        solved, level = finer, _ROUNDED_OFF if is_slow else level + 1
    return level * _LEVELS_OF_A_SOLVER + fineness


def for_scoring(design: TrialDesign) -> int | None:
    if (resolution := design.resolution) is not None and design.is_simulated:
        level = simulated_levels.finer(design, resolution // _LEVELS_OF_A_SOLVER)
        return level * _LEVELS_OF_A_SOLVER
    if resolution is None or resolution // _LEVELS_OF_A_SOLVER != _ROUNDED_OFF:
        return resolution
    return _EACH_TRIAL * _LEVELS_OF_A_SOLVER + resolution % _LEVELS_OF_A_SOLVER
