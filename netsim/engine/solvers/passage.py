"""What the solvers of an accumulator's first passage to a bound have in common."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Floats, Integers
from ...model import Accumulator, Bounds, Condition, Expr, Structure, dt, substitute, t
from ..distributions.mixtures import mix
from ..distributions.tabulation import Samples, tabulate
from ..stepping.clock import Timing
from ..stepping.montecarlo import response_of
from .faults import OUT_OF_KNOTS, error_for
from .protocol import Decisions, Request, Solver
from .quadrature import Members, Quadrature
from .refinement import KNOWN_SAFETY, Solved, solve_or_refine
from .solvability import is_solvable

# The room for each member's knots, tried in turn, and the number of members for which each is worth
# trying. Past those, a batch's curves would take gigabytes.
_CAPACITIES = {128: math.inf, 512: math.inf, 2048: 8192, 8192: 1024, 65536: 128}

_NO_TRAJECTORIES = np.zeros((0, 0, 0))


class Batch(NamedTuple):
    """Rows of inputs, with what is the same for them at every level of refinement."""

    rows: Floats
    timing: Timing
    trajectories: Floats  # What a network does, as [row, step, column]. Empty if there is none.

    def of(self, which: Integers) -> Batch:
        paths = self.trajectories
        return Batch(self.rows[which], self.timing.of(which), paths[which] if len(paths) else paths)


class Process(NamedTuple):
    """An accumulator's formulas, with `dt` filled in."""

    drift: Expr
    separation: Expr
    noise: Expr
    start: Expr

    @classmethod
    def of(cls, structure: Structure, node: Accumulator) -> Process:
        plain = partial(substitute, values={dt: structure.step})
        start = substitute(plain(node.start), {t: 0})
        return cls(plain(node.drift), plain(node.separation), abs(plain(node.noise)), start)


class PassageSolver(Solver):
    """Solves each member of each row (see `quadrature`), mixes them, and checks the error.

    Attributes:
        first_level: The level at which a checked solution starts.
    """

    first_level: int
    quadrature: Quadrature

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        response = response_of(structure)
        if not isinstance(response, Bounds):
            return None
        return cls.plan_accumulator(structure, condition, response.accumulator)

    @classmethod
    def plan_accumulator(cls, structure: Structure, condition: Condition, name: str) -> Self | None:
        """A solver for the named accumulator, which need not be the one that responds."""
        node = next(each for each in structure.accumulators if each.name == name)
        if not (isinstance(node, Accumulator) and is_solvable(structure, condition, node)):
            return None
        return cls._plan_process(structure, condition, Process.of(structure, node))

    @classmethod
    @abstractmethod
    def _plan_process(
        cls, structure: Structure, condition: Condition, process: Process
    ) -> Self | None:
        """A solver for a process whose drive is known in advance, if it is of this kind."""

    @abstractmethod
    def _sample(
        self, batch: Batch, levels: tuple[float, ...], members: Members
    ) -> tuple[Samples, Integers]:
        """Each member's log densities at the upper and the lower bound, and its fault or 0."""

    def batch(self, rows: Floats, timing: Timing) -> Batch:
        return Batch(rows, timing, _NO_TRAJECTORIES)

    def solve(self, request: Request) -> Decisions:
        batch = self.batch(request.rows, request.timing)

        def solve_some(which: Integers | None, levels: tuple[float, ...]) -> Solved:
            return self.solve_at(batch if which is None else batch.of(which), levels)

        return solve_or_refine(solve_some, request.resolution, self.first_level, self.tolerance)

    def solve_at(self, batch: Batch, levels: tuple[float, ...]) -> Solved:
        """Solve every row at each of the levels. Several levels mean that a check will follow."""
        rows = batch.rows
        members, start_excess = self.quadrature.members(rows, levels)
        samples, faults = self._sample(batch, levels, members)
        runs = len(rows) * len(levels)
        if np.count_nonzero(faults):  # A fault counts only if it costs its run enough mass.
            lost = np.bincount(members.runs, members.weights * samples.errors * (faults > 0))
            worst = np.zeros(runs, np.intp)
            np.maximum.at(worst, members.runs, faults)
            faults = worst * (KNOWN_SAFETY * lost > self.tolerance)
            if len(levels) > 1 and (fault := faults[: len(rows)].max()):
                raise error_for(fault)  # As the check would, but before the cost of mixing
        curves = tabulate(samples)
        if len(members.runs) > runs:
            samples = mix(samples, curves, members.runs, members.weights)
            curves = tabulate(samples)
        return Solved(curves, samples.errors, faults[:runs], start_excess)


def sample_with_room(
    kernel: Callable[[Members, Samples, Integers], None], members: Members
) -> tuple[Samples, Integers]:
    """Run a kernel that fills in samples and faults, with as much room for knots as it needs.

    Only the members that ran out of room are run again.
    """
    count = len(members.runs)
    first, *larger = (room for room, most in _CAPACITIES.items() if count <= most)
    samples, faults = Samples.blank(count, 2, first), np.empty(count, np.intp)
    kernel(members, samples, faults)
    for capacity in larger:
        if OUT_OF_KNOTS not in faults.tolist():
            break
        again = np.flatnonzero(faults == OUT_OF_KNOTS)
        longer, own_faults = Samples.blank(len(again), 2, capacity), faults[again]
        kernel(members.of(again), longer, own_faults)
        samples, faults[again] = samples.replaced(again, longer), own_faults
    return samples, faults
