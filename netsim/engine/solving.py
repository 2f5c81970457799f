"""One front door to the distribution of responses and their times. The structure picks how."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Integers
from ..model import ACCUMULATOR, DRAW, NOISE, Condition, Structure, formulas
from .distributions import smoothing
from .distributions.curves import Curves
from .distributions.lattice import Lattice
from .distributions.solution import Solution
from .solvers.histograms import histograms
from .solvers.passage import Passage, plan_passage
from .solvers.trajectories import SurvivalProduct
from .stepping.clock import clock_of
from .stepping.montecarlo import response_of
from .stepping.netlowering import is_deterministic

MONTE_CARLO = "Monte Carlo"
_LEAST_SD = 2e-4  # A narrower normal would need very many knots, and change nothing.

Coding = Literal["accuracy", "response", "both"]
"""What an outcome is: 0 for an error and 1 for a correct response; a response's number; or that
number plus, if it was correct, the number of responses."""


def _program_key(condition: Condition) -> Any:
    """Conditions with the same key differ only in their inputs."""
    return condition.stimuli, bool(condition.starts)


def by_program(conditions: Sequence[Condition]) -> list[list[int]]:
    """The positions of the conditions, in groups that can be solved together."""
    groups: dict[Any, list[int]] = {}
    for position, condition in enumerate(conditions):
        groups.setdefault(_program_key(condition), []).append(position)
    return list(groups.values())


def exact_solver(structure: Structure, condition: Condition) -> Passage | SurvivalProduct | None:
    """The exact solver that the model's structure allows, if any."""

    def choose() -> Passage | SurvivalProduct | None:
        response = response_of(structure)
        if not clock_of(structure, condition).separable:
            return None
        if response.accumulator:
            return plan_passage(structure, condition, response.accumulator)
        is_fixed = not any(f.depends & (NOISE | DRAW | ACCUMULATOR) for f in formulas(response))
        if is_fixed and is_deterministic(structure, condition):
            return SurvivalProduct(structure, condition, response)
        return None

    return structure.cached(("solver", _program_key(condition)), choose)


def solve(
    structure: Structure,
    conditions: Sequence[Condition],
    rows: Floats,
    coding: Coding,
    trials: int,
    seed: int,
    memory: dict[Any, Any] | None = None,
) -> Solution:
    """Solve each row of inputs in its condition. The conditions are one group `by_program`.

    `trials` and `seed` matter only where there is no exact solver. So does `memory`, in which
    recent simulations are kept for the next call with the same `trials` and `seed`.
    """
    clock, response = clock_of(structure, conditions[0]), response_of(structure)
    solver, timing = exact_solver(structure, conditions[0]), clock.timing(rows)
    outcomes = _Outcomes(response.names, coding)
    deciding = rows.take(deciding_inputs(structure), axis=1)
    keys = [deciding[row].tobytes() for row in range(len(rows))]
    chosen, twin = _distinct(keys if solver else list(zip(conditions, keys, strict=True)))
    placed = (
        np.array([timing.delay, timing.width, timing.limit]).T[:, None].repeat(outcomes.count, 1)
    )
    spacings = overreach = np.zeros(len(rows))
    family: Curves | Lattice
    if isinstance(solver, Passage):
        family, overreach = solver.solve(rows.take(chosen, axis=0))
        overreach = overreach.take(twin)
        listed = [[-1] * outcomes.count for _ in conditions]
        for own, condition, kind in zip(listed, conditions, twin, strict=True):
            upper, lower = outcomes.of_responses(condition)
            own[upper], own[lower] = 2 * kind, 2 * kind + 1
        ids = np.array(listed)
    else:
        if solver:
            lattice = solver.solve(rows[chosen], timing.of(chosen))
            meanings = [outcomes.of_responses(condition) for condition in conditions]
        else:
            runs = [(conditions[k], keys[k]) for k in chosen]
            lattice = histograms(structure, runs, rows[chosen], trials, seed, memory)
            meanings = [outcomes.of_channels()] * len(rows)
        family = _merge(lattice, twin, np.array(meanings), outcomes.count, timing.scale)
        ids = np.arange(len(family.masses)).reshape(len(rows), -1)
        spacings = family.spacings[ids[:, 0]]
        ids[~family.masses.any(axis=1).reshape(ids.shape)] = -1
        if response.accumulator or not clock.separable:  # Its lattice is only that of the counting.
            placed.T[1] = np.maximum(timing.width, spacings)
        spacings[timing.sd + placed[:, 0, 1] > 0] = 0
    soonest = timing.delay if response.accumulator else timing.delay + timing.step * timing.scale
    overreach = np.maximum(overreach, timing.width / 2 - soonest)
    if any(timing.sd.tolist()) and ids.max() >= 0:
        family, ids, placed = _with_normal_delay(family, ids, placed, timing.sd)
    method = solver.method if solver else MONTE_CARLO
    return Solution(method, family, ids, placed, spacings, overreach)


class _Outcomes:
    """The numbering of outcomes under one coding."""

    def __init__(self, names: tuple[str, ...], coding: Coding) -> None:
        self._names = names
        self._per_response = int(coding != "accuracy")
        self._if_correct = {"accuracy": 1, "response": 0, "both": len(names)}[coding]
        self.count = 1 + self._of(len(names) - 1, True)

    def _of(self, response: int, is_correct: bool) -> int:
        return response * self._per_response + is_correct * self._if_correct

    def of_responses(self, condition: Condition) -> list[int]:
        return [self._of(k, name == condition.correct) for k, name in enumerate(self._names)]

    def of_channels(self) -> list[int]:
        """For each response as an error, and then for each as correct."""
        return [self._of(k, right) for right in (False, True) for k in range(len(self._names))]


def deciding_inputs(structure: Structure) -> Integers:
    """The inputs that matter before the non-decision time is added."""

    def find_them() -> Integers:
        if not clock_of(structure, structure.conditions[0]).separable:
            return np.arange(len(structure.inputs))
        deciding = set(structure.without_nondecision().inputs)
        return np.flatnonzero([name in deciding for name in structure.inputs])

    return structure.cached("deciding inputs", find_them)


def _distinct(keys: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The position of one of each kind of key, and for every key the number of its kind."""
    positions = {key: position for position, key in enumerate(keys)}
    kinds = {key: kind for kind, key in enumerate(positions)}
    return list(positions.values()), [kinds[key] for key in keys]


def _merge(
    lattice: Lattice, twin: list[int], outcomes: Integers, count: int, scales: Floats
) -> Lattice:
    """A curve for each row and outcome, from one for each distinct row and channel."""
    channels = outcomes.shape[1]
    masses = lattice.masses.reshape(-1, channels, lattice.masses.shape[1])[twin]
    merged = np.zeros((len(twin), count, masses.shape[2]))
    np.add.at(merged, (np.arange(len(twin))[:, None], outcomes), masses)
    first = np.multiply(twin, channels)
    return Lattice.of_rows(
        merged, lattice.origins[first] * scales, lattice.spacings[first] * scales
    )


def _with_normal_delay(
    family: Curves | Lattice, ids: Integers, timing: Floats, sds: Floats
) -> tuple[Curves, Integers, Floats]:
    wanted: dict[tuple[int, float, float], int] = {}
    for row, outcome in np.argwhere(ids >= 0).tolist():
        curve, origin, sd = int(ids[row, outcome]), 0.0, max(float(sds[row]), _LEAST_SD)
        if isinstance(family, Lattice):
            origin, sd = family.origins[curve], max(sd, family.spacings[curve] / 100)
        ids[row, outcome] = wanted.setdefault((curve, timing[row, outcome, 2], sd), len(wanted))
        timing[row, outcome, 0] += origin - smoothing.MARGIN * sd
    timing[..., 2] = np.inf
    points = [
        family.as_points(key[0])
        if isinstance(family, Lattice)
        else smoothing.as_points(family, *key)
        for key in wanted
    ]
    return smoothing.smoothed(points, [sd for *_, sd in wanted]), ids, timing
