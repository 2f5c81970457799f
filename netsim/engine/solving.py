"""Solving a model: ask a solver for the decision times, then add the non-decision time."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Integers
from ..model import Condition, Structure
from .distributions import gamma
from .distributions.delay import NARROW, NARROWEST, WIDE
from .distributions.folding import fold_in_gamma, fold_in_normal
from .distributions.lattice import Lattice
from .distributions.solution import Solution
from .simd.compiling import kernel
from .solvers.choice import solver_for, solvers_for
from .solvers.protocol import Decisions, Request, Solver, Unresolved
from .stepping.clock import Timing, clock_of, deciding_inputs
from .stepping.montecarlo import response_of

Coding = Literal["accuracy", "response", "both"]
"""What an outcome is: 0 for an error and 1 for a correct response; a response's number; or that
number plus, if it was correct, the number of responses."""

_ALL_POSSIBLE = np.zeros(0, bool)  # In place of a flag for each curve


def solve(
    structure: Structure,
    conditions: Sequence[Condition],
    rows: Floats,
    coding: Coding,
    trials: int,
    seed: int,
    memory: dict[Any, Any] | None = None,
    resolution: int | None = None,
) -> Solution:
    """The distribution of responses and RTs for each row of inputs.

    Args:
        structure: The model.
        conditions: Each row's condition. They are one group `by_program`.
        rows: Values as [row, input], in the order of `structure.inputs`.
        coding: What counts as an outcome.
        trials: How many a row to step, if the model has to be simulated.
        seed: The seed for those trials.
        memory: Keeps recent simulations for the next call with the same `trials` and `seed`.
        resolution: With None, the solver checks its error and refines, and gives way to the next
            solver if that fails. A number holds it at that level with no check, so that the result
            is smooth in the inputs, as a search needs.
    """
    timing = clock_of(structure, conditions[0]).timing(rows)
    request = Request(rows, conditions, timing, resolution, trials, seed, memory)
    solver, cause = solver_for(structure, conditions[0]), ""
    while True:
        distinct, places = _distinct_decisions(structure, request, solver)
        try:
            decisions = solver.solve(_narrowed(request, distinct))
            break
        except Unresolved as unresolved:
            able = list(solvers_for(structure, conditions[0]))
            solver, cause = able[able.index(solver) + 1], cause or f", because {unresolved}"
    names = response_of(structure).names
    numbers, table, outcome_count = _outcomes(names, coding, decisions.is_scored)
    outcome_of = table.take([numbers[condition.correct] for condition in conditions], axis=0)
    return _assemble(solver, cause, decisions, places, outcome_of, outcome_count, timing)


def _distinct_decisions(
    structure: Structure, request: Request, solver: Solver
) -> tuple[list[int], Integers]:
    """Rows that differ only in their non-decision time are solved once. See `_distinct`."""
    if len(request.rows) == 1:
        return [0], np.zeros(1, np.intp)
    keys = _as_keys(request.rows.take(deciding_inputs(structure), axis=1))
    if solver.is_simulated:  # It draws other random numbers in each condition.
        return _distinct(list(zip(request.conditions, keys, strict=True)))
    return _distinct(keys)


def _as_keys(rows: Floats) -> list[Hashable]:
    """Each row as bytes."""
    if not rows.shape[1]:
        return [b""] * len(rows)
    return list(rows.view(f"V{rows[0].nbytes}").ravel().tolist())


def _distinct(keys: Sequence[Hashable]) -> tuple[list[int], Integers]:
    """The position of one of each different key, and every key's place among those."""
    positions = dict(zip(keys, range(len(keys)), strict=True))
    if len(positions) == len(keys):
        return list(positions.values()), np.arange(len(keys))
    places = dict(zip(positions, range(len(positions)), strict=True))
    return list(positions.values()), np.fromiter(map(places.get, keys), np.intp, len(keys))


def _narrowed(request: Request, rows: list[int]) -> Request:
    if len(rows) == len(request.rows):
        return request
    conditions, taken = [request.conditions[row] for row in rows], np.array(rows)
    return request._replace(
        rows=request.rows[taken], conditions=conditions, timing=request.timing.of(taken)
    )


@functools.lru_cache
def _outcomes(
    names: tuple[str, ...], coding: Coding, is_scored: bool
) -> tuple[dict[str | None, int], Integers, int]:
    """The outcome that each of a solver's curves adds to, for each response that may be correct.

    Returns each such response's row in the table, the table, and the number of outcomes.
    """
    per_response = int(coding != "accuracy")
    if_correct = {"accuracy": 1, "response": 0, "both": len(names)}[coding]

    def of_curves(correct: str | None) -> list[int]:
        if is_scored:
            return [k * per_response + c for c in (0, if_correct) for k in range(len(names))]
        return [k * per_response + if_correct * (name == correct) for k, name in enumerate(names)]

    numbers: dict[str | None, int] = {name: k for k, name in enumerate([*names, None])}
    table = np.array(list(map(of_curves, numbers)), np.intp)
    return numbers, table, (len(names) - 1) * per_response + if_correct + 1


def _assemble(
    solver: Solver, cause: str, decisions: Decisions, places: Integers,
    outcome_of: Integers, outcome_count: int, timing: Timing,
) -> Solution:  # fmt: skip
    """Give each row its curves and its non-decision time. `places` are among the solved rows."""
    curves, (rows, per_row) = decisions.curves, outcome_of.shape
    columns = timing.delay, timing.wide, timing.limit, timing.narrow, timing.sd, timing.scale
    delays = np.array([*columns, timing.gamma_sd, timing.gamma_shape], order="F").T
    spacings, soonest = np.zeros(rows), timing.least_delay
    if has_gamma := np.count_nonzero(timing.gamma_sd):
        gamma.refuse_impossible(timing.gamma_sd, timing.gamma_shape)
    error, start_excess = _by_row(decisions.error, places), _by_row(decisions.start_excess, places)
    if isinstance(curves, Lattice):
        is_possible, steps = curves.masses.any(axis=1), curves.spacings[places * per_row]
        if curves.is_binned:  # A bin's mass is spread evenly over it, by one of the uniforms.
            bins = np.maximum(timing.narrow, steps * timing.scale)
            delays[:, WIDE] = np.maximum(timing.wide, bins)
            delays[:, NARROW] = np.minimum(timing.wide, bins)
        else:
            soonest = soonest + timing.step * timing.scale
            spacings = steps * timing.scale * (timing.wide < NARROWEST)
            spacings *= (timing.sd == 0) & (timing.gamma_sd == 0)
    else:
        if has_gamma:
            curves, places = fold_in_gamma(curves, places, per_row, delays)
        if np.count_nonzero(timing.sd):
            curves, places = fold_in_normal(curves, places, per_row, delays, solver.tolerance)
        is_possible = _ALL_POSSIBLE
    # Accuracy, with its two outcomes, may pool every curve. Other codings pool at most two.
    most = per_row if outcome_count <= 2 else 2
    ids = np.empty((most, rows, outcome_count), np.intp)
    ids = ids[: _list_curves(places, outcome_of, is_possible, ids)]
    excess = np.maximum(start_excess, -soonest)
    method = solver.method + cause
    return Solution(
        solver, method, error, decisions.resolution, excess, spacings, curves, ids, delays
    )


def _by_row(values: Floats | float, places: Integers) -> Floats:
    return np.asarray(values).take(places, mode="clip")  # Clipping repeats a single number.


@kernel
def _list_curves(places: Integers, outcome_of: Integers, is_possible: Any, ids: Integers) -> int:
    """List the curves of each row and outcome. Return the longest list's length, at least 1."""
    (rows, per_row), longest = outcome_of.shape, 1
    for row in range(rows):
        for k in range(len(ids)):
            for outcome in range(ids.shape[2]):
                ids[k, row, outcome] = -1
        for own in range(per_row):
            curve, outcome, k = places[row] * per_row + own, outcome_of[row, own], 0
            if not len(is_possible) or is_possible[curve]:
                while ids[k, row, outcome] >= 0:
                    k += 1
                ids[k, row, outcome], longest = curve, max(longest, k + 1)
    return longest
