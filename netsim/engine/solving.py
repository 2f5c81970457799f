"""One front door to the distribution of responses and their times. The structure picks how."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..describe.conditions import Condition
from ..describe.expressions import ACCUMULATOR, DRAW, NOISE
from ..describe.structure import Structure, formulas
from . import curves, smoothing
from .clock import Clock, clock_of
from .curves import Curves, Integers
from .histograms import histograms
from .lattice import Lattice
from .montecarlo import Outcomes, Trials, response_of
from .netlowering import is_deterministic
from .passage import Passage, plan_passage
from .tape import Floats
from .trajectories import SurvivalProduct

MONTE_CARLO = "Monte Carlo"

Coding = Literal["accuracy", "response", "both"]
"""What an outcome is: 0 for an error and 1 for a correct response; a response's number; or that
number plus, if it was correct, the number of responses."""

_PIECES_PER_KNOT = 32


@dataclass(frozen=True)
class Solution:
    """The defective distribution of the response time, for each row of inputs and outcome."""

    method: str
    family: Curves | Lattice
    ids: Integers  # [row, outcome] -> curve, or -1 for an outcome that cannot happen
    timing: Floats  # [row, outcome] -> delay, width of a uniform around it, last decision time
    spacings: Floats  # Each row's lattice, or 0 if its times are continuous.
    overreach: Floats  # Positive where a row's range of starts or of delays is impossible.

    @property
    def has_density(self) -> bool:
        return isinstance(self.family, Curves) or bool(self.timing[..., 1].all())

    def evaluate(
        self, rows: Integers, outcomes: Integers, starts: Integers, times: Floats, cumulative: bool
    ) -> Floats:
        """Densities or CDFs as [set, time]. Group g of set s is `outcomes[g]` of `rows[s, g]`."""
        arguments = self.ids[rows, outcomes], self.timing[rows, outcomes], starts, times, cumulative
        if isinstance(self.family, Lattice):
            return self.family.evaluate(*arguments)
        return curves.evaluate(self.family, *arguments)

    def pieces(self, row: int, outcome: int) -> tuple[Floats, Floats, Floats]:
        """Short spans of time as starts, lengths and masses, before the uniform is added."""
        curve, (delay, _, limit) = self.ids[row, outcome], self.timing[row, outcome]
        if isinstance(self.family, Lattice):
            curve = row * self.ids.shape[1] + outcome  # Even an impossible outcome has times.
            masses = self.family.masses[curve]
            return self.family.times(curve) + delay, np.zeros(len(masses)), masses
        knots = self.family.knots[self.family.starts[curve] : self.family.starts[curve + 1]]
        coarse = np.append(knots[:, curves.TIME], knots[-1, curves.TIME] + knots[-1, curves.REACH])
        places = np.arange(len(knots) * _PIECES_PER_KNOT + 1) / _PIECES_PER_KNOT
        edges = np.interp(places, np.arange(len(coarse)), np.minimum(coarse, limit))
        ids, starts = np.array([[curve]]), np.array([0, len(edges)])
        below = curves.evaluate(self.family, ids, np.array([[[0, 0, limit]]]), starts, edges, True)
        return edges[:-1] + delay, np.diff(edges), np.maximum(np.diff(below[0]), 0)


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
    clock, names = clock_of(structure, conditions[0]), response_of(structure).names
    solver, timing = exact_solver(structure, conditions[0]), clock.timing(rows)
    right = np.array([names.index(c.correct) if c.correct else -1 for c in conditions])
    labels = conditions if solver is None else None
    chosen, twin = _distinct(rows[:, deciding_inputs(structure)], labels)
    limits, spacings, overreach = np.inf, np.zeros(len(rows)), np.zeros(len(rows))
    family: Curves | Lattice
    if isinstance(solver, Passage):
        family, overreach = solver.solve(rows[chosen])
        overreach = np.maximum(overreach[twin], timing["width"] / 2 - timing["delay"])
        ids = _outcome_of(right, len(names), coding)
        ids = _invert(ids, 2 * twin[:, None] + np.arange(2), _outcome_count(len(names), coding))
        limits = np.inf if clock.is_endless else timing["steps"] * timing["step"] - timing["lead"]
    else:
        if solver:
            lattice, outcomes = (
                solver.solve(rows[chosen], timing[chosen]),
                _outcome_of(right, len(names), coding),
            )
        else:
            keys = [(conditions[k], rows[k, deciding_inputs(structure)].tobytes()) for k in chosen]
            lattice = histograms(structure, keys, rows[chosen], trials, seed, memory)
            both = np.arange(2 * len(names))
            by_coding = {
                "both": both,
                "response": both % len(names),
                "accuracy": both // len(names),
            }
            outcomes = np.tile(by_coding[coding], (len(rows), 1))
        family = _merge(
            lattice, twin, outcomes, _outcome_count(len(names), coding), timing["scale"]
        )
        ids = np.arange(len(family.masses)).reshape(len(rows), -1)
        spacings = family.spacings[ids[:, 0]]
        ids[~family.masses.any(axis=1).reshape(ids.shape)] = -1

    placed = np.empty((*ids.shape, 3))
    placed.T[0], placed.T[1], placed.T[2] = timing["delay"], timing["width"], limits
    if solver is None and (response_of(structure).accumulator or not clock.separable):
        placed.T[1], spacings = np.maximum(timing["width"], spacings), np.zeros(len(rows))
    if timing["sd"].any() and ids.max() >= 0:
        family, ids, placed = _with_normal_delay(family, ids, placed, timing["sd"])
    spacings[(timing["sd"] + timing["width"]) > 0] = 0
    return Solution(
        solver.method if solver else MONTE_CARLO, family, ids, placed, spacings, overreach
    )


def deciding_inputs(structure: Structure) -> Integers:
    """The inputs that matter before the non-decision time is added."""

    def find_them() -> Integers:
        if not all(clock_of(structure, c).separable for c in structure.conditions[:1]):
            return np.arange(len(structure.inputs))
        deciding = set(structure.without_nondecision().inputs)
        return np.flatnonzero([name in deciding for name in structure.inputs])

    return structure.cached("deciding inputs", find_them)


def _distinct(rows: Floats, labels: Sequence[Condition] | None) -> tuple[Integers, Integers]:
    """The first of each kind of row, and for every row which of those it equals."""
    kinds: dict[Any, int] = {}
    chosen, twin = [], []
    for k, row in enumerate(rows):
        twin.append(kinds.setdefault((row.tobytes(), labels and labels[k]), len(kinds)))
        if twin[-1] == len(chosen):
            chosen.append(k)
    return np.array(chosen), np.array(twin)


def _outcome_count(responses: int, coding: Coding) -> int:
    return {"accuracy": 2, "response": responses, "both": 2 * responses}[coding]


def _outcome_of(right: Integers, responses: int, coding: Coding) -> Integers:
    """The outcome of each response, as [row, response]."""
    given = np.arange(responses)
    is_right = (given == right[:, None]).astype(np.intp)
    return is_right if coding == "accuracy" else given + is_right * (coding == "both") * responses


def _invert(outcomes: Integers, curve_ids: Integers, count: int) -> Integers:
    ids = np.full((len(outcomes), count), -1)
    ids[np.arange(len(outcomes))[:, None], outcomes] = curve_ids
    return ids


def _merge(
    lattice: Lattice, twin: Integers, outcomes: Integers, count: int, scales: Floats
) -> Lattice:
    """A curve for each row and outcome, from one for each distinct row and channel."""
    channels = outcomes.shape[1]
    masses = lattice.masses.reshape(-1, channels, lattice.masses.shape[1])[twin]
    merged = np.zeros((len(twin), count, masses.shape[2]))
    np.add.at(merged, (np.arange(len(twin))[:, None], outcomes), masses)
    first = twin * channels
    return Lattice.of_rows(
        merged, lattice.origins[first] * scales, lattice.spacings[first] * scales
    )


def _with_normal_delay(
    family: Curves | Lattice, ids: Integers, timing: Floats, sds: Floats
) -> tuple[Curves, Integers, Floats]:
    made: dict[Any, int] = {}
    points, used_sds = [], []
    for (row, outcome), curve in np.ndenumerate(ids):
        if curve < 0:
            continue
        limit = timing[row, outcome, 2]
        sd = max(sds[row], 2e-4, family.spacings[curve] / 100 if isinstance(family, Lattice) else 0)
        if (curve, sd, limit) not in made:
            made[curve, sd, limit] = len(points)
            used_sds.append(sd)
            if isinstance(family, Lattice):
                points.append(family.as_points(curve))
            else:
                points.append(smoothing.as_points(family, curve, limit, sd))
        origin = family.origins[curve] if isinstance(family, Lattice) else 0
        ids[row, outcome] = made[curve, sd, limit]
        timing[row, outcome, 0] += origin - smoothing.MARGIN * sd
    timing[..., 2] = np.inf
    return smoothing.smoothed(points, used_sds), ids, timing
