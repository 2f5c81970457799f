"""How many nodes a simulated `TrialDesign` needs.

Each node costs a whole simulation, so each axis is refined for itself, and only until the error of
the interpolation is below the simulation's own. Where that would take too many, or the data leave a
memory uncertain, a particle filter serves instead.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..engine import Counts
from .interpolant import Interpolant
from .trialwise import Densities

if TYPE_CHECKING:
    from .trial_design import TrialDesign

# Densities from 3 nodes can add up to well over 1, which draws a search. The last is for scoring.
_NODES = 5, 7, 9, 13, 17, 25
_MOST_AXES, _MOST_POINTS = 2, 64  # With more, a filter is the faster for an hour's trials.
_BASE = 8  # A level has a digit for each axis: its place in `_NODES`.
_FILTERED = _BASE**_MOST_AXES
_OTHER_SEED = 1000  # An offset that no search reaches
# Summed over trials, the squared relative error of the densities may be this share of their Monte
# Carlo variance, or this much a person if that is more.
_SHARE_OF_NOISE, _NEGLIGIBLE_ERROR = 0.5, 0.1
_CONTAMINANT_DENSITY = 1e-3  # Errors in smaller densities are lost among contaminants.


def nodes_at(design: TrialDesign, level: int) -> Counts:
    """How many nodes each axis has, or 0 for a filter."""
    # A grid gives a memory its expected value. For a noisy race of two units whose conflict sets
    # its control, that lost 83 log units in 1,500 trials.
    if level >= _FILTERED or design.axes.size > _MOST_AXES or design.is_uncertain:
        return 0
    return tuple(_NODES[level // _BASE**axis % _BASE] for axis in range(design.axes.size)) or 1


def finer(design: TrialDesign, level: int) -> int:
    """The level for a log likelihood that is reported, which is one up on each axis.

    Errors that hardly move an estimate still add up over the trials.
    """
    return level + sum(_BASE**axis for axis in range(design.axes.size) if nodes_at(design, level))


def needed(design: TrialDesign, values: Floats, level: int) -> int:
    """The first level from this one that will do for a search."""
    check, axis = _Check(design, values), 0
    while nodes := nodes_at(design, level):
        if isinstance(nodes, int) or axis == len(nodes):
            return level
        if math.prod(nodes) > _MOST_POINTS:
            break
        if check.is_enough(nodes, axis):
            axis += 1
        elif nodes[axis] == _NODES[-2]:
            break
        else:
            level += _BASE**axis
    return _FILTERED if nodes else level


class _Check:
    """Two grids differ by their noise as well. So they are compared under two seeds.

    In the product of the two gaps the noise cancels, and the interpolation's squared error is left.
    """

    def __init__(self, design: TrialDesign, values: Floats) -> None:
        self._twins = design, design.changed(seed=design.seed + _OTHER_SEED, _simulated={})
        self._values, self._densities = values, Densities(design, design.scored)
        self._least = _NEGLIGIBLE_ERROR * (design.scored.people.max() + 1)
        self._known: dict[Counts, tuple[Interpolant, Floats]] = {}

    def solved(self, nodes: Counts) -> tuple[Interpolant, Floats]:
        """Under the design's own seed, and the densities as [seed, set, trial]."""
        if nodes not in self._known:
            values, fineness = self._values, self._twins[0].resolution and 0
            both = [Interpolant(each, values, nodes, fineness) for each in self._twins]
            if len(values) == 1:
                both[0].refuse_failure()
            densities = [self._densities.of_solutions(each, len(values))[0] for each in both]
            self._known[nodes] = both[0], np.array(densities)
        return self._known[nodes]

    def is_enough(self, nodes: tuple[int, ...], axis: int) -> bool:
        """Against twice as many gaps on that axis."""
        solved, now = self.solved(nodes)
        if solved.grid is not None and solved.grid.is_listed[axis]:
            return True
        better = self.solved((*nodes[:axis], 2 * nodes[axis] - 1, *nodes[axis + 1 :]))[1]
        usual = (now + better).mean(axis=0) / 2 + _CONTAMINANT_DENSITY
        errors = ((now - better) / usual).prod(axis=0).sum(axis=1)
        variances = (((now[0] - now[1]) / usual) ** 2).sum(axis=1) / 2
        allowed = np.maximum(_SHARE_OF_NOISE * variances, self._least) / len(nodes)
        return bool((errors <= allowed).all())
