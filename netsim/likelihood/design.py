"""A model laid over the cells of some data, with its free parameters in slots."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from ..engine import MONTE_CARLO, Coding, Solution, by_program, clock_of, exact_solver, solve
from ..errors import ModelError
from ..model import COMPARISONS, DEFAULT, TIME, Condition, Network, find, formulas, walk
from .cells import cell_name, number_in
from .slots import Range, Slot, Slots, slot_for

_PENALTY = 1e6


def condition_for(model: Network, name: str) -> Condition:
    """The model's condition of that name. A model with only the default one suits any."""
    conditions = model.structure.conditions
    if [condition.name for condition in conditions] == [DEFAULT]:
        return conditions[0]
    return model.select(name)[0]


class Design:
    """Solves every cell for many sets of the free parameters at once.

    Args:
        model: The model.
        free: Each free parameter, with the columns that it varies by.
        bounds: Ranges that replace the parameters' own.
        cells: Each cell's level of `condition`, of those columns, and of the model's factors.
        coding: What counts as an outcome.
        simulations: Trials a cell, where there is no exact solution.
        seed: Their seed. It is the same for every set of parameters.
    """

    def __init__(
        self, model: Network, free: Mapping[str, list[str]], bounds: Mapping[str, Range],
        cells: list[dict[str, str]], coding: Coding, simulations: int, seed: int,
    ) -> None:  # fmt: skip
        self.model, self.coding, self.simulations, self.seed = model, coding, simulations, seed
        self.columns = list(cells[0])
        structure = model.structure
        self.conditions = [self._condition(levels) for levels in cells]
        self._rows = np.array([model.row(condition) for condition in self.conditions], float)
        slots: dict[str, Slot] = {}
        self._slot_of = np.full(self._rows.shape, -1)
        for name, columns in free.items():
            plain, column = slot_for(model, name, bounds), structure.inputs.index(name)
            tags = [", ".join(levels[each] for each in columns) for levels in cells]
            numbers: dict[str, int] = {}
            for cell, tag in enumerate(tags):
                if name in self.conditions[cell].values:
                    continue
                if tag not in numbers:
                    full = f"{name}[{tag}]" if len(set(tags)) > 1 else name
                    numbers[tag], slots[full] = len(slots), dataclasses.replace(plain, name=full)
                self._slot_of[cell, column] = numbers[tag]
        self.slots = Slots(list(slots.values()))
        self.groups = [np.array(members) for members in by_program(self.conditions)]
        solvers = [exact_solver(structure, self.conditions[members[0]]) for members in self.groups]
        methods = [solver.method if solver else MONTE_CARLO for solver in solvers]
        self.is_simulated = MONTE_CARLO in methods
        self.method = " and ".join(dict.fromkeys(methods))
        self.memory: dict[Any, Any] = {}

    def _condition(self, levels: dict[str, str]) -> Condition:
        base, model = condition_for(self.model, levels["condition"]), self.model
        if self.coding == "accuracy" and base.correct is None and not base.starts:
            raise ModelError(
                f"The condition {base.name!r} of {model.name} names no correct response."
            )
        factors = [c for c in levels if c in model.structure.inputs and c not in model.params]
        values = {c: number_in(c, levels[c]) for c in factors if c not in base.values}
        return dataclasses.replace(base, name=cell_name(levels), values={**base.values, **values})

    def rows(self, values: Floats) -> Floats:
        """Inputs as [cell, set, input], for a row of slot values in each set."""
        padded = np.concatenate([values, np.zeros((len(values), 1))], axis=1)
        chosen = padded[:, self._slot_of].transpose(1, 0, 2)
        return np.where(self._slot_of[:, None] >= 0, chosen, self._rows[:, None])

    def solve(self, values: Floats) -> tuple[list[Solution], Floats]:
        """A solution for each group of cells, and each set's penalty for being impossible."""
        rows, solutions, penalty = self.rows(values), [], np.zeros(len(values))
        for members in self.groups:
            conditions = [self.conditions[cell] for cell in members for _ in values]
            inputs = np.ascontiguousarray(rows[members].reshape(len(conditions), -1))
            solution = solve(
                self.model.structure, conditions, inputs, self.coding,
                self.simulations, self.seed, self.memory,
            )  # fmt: skip
            overreach = solution.overreach.reshape(len(members), -1).max(axis=0)
            penalty += _PENALTY * np.maximum(overreach, 0) ** 2
            solutions.append(solution)
        return solutions, penalty

    def reseeded(self, offset: int, simulations: int) -> Design:
        """The same design with other random numbers."""
        twin = copy.copy(self)
        twin.seed, twin.simulations, twin.memory = self.seed + offset, simulations, {}
        return twin

    def delay_slots(self) -> Integers:
        """The slots that are a plain term of the non-decision time."""
        count = len(self.slots)
        values = self.slots.start + 1e-3 * np.vstack([np.zeros(count), np.eye(count)])
        rows = self.rows(values)
        clock = clock_of(self.model.structure, self.conditions[0])
        inputs = rows.reshape(len(rows) * len(values), -1).copy()
        delays = clock.timing(inputs).delay.reshape(len(rows), -1)
        return np.flatnonzero(np.isclose(delays[:, 1:] - delays[:, :1], 1e-3).any(axis=0))

    def switch_slots(self) -> list[int]:
        """The slots that set a time at which an accumulator's drive jumps."""
        nodes = walk(formulas(self.model.structure.accumulators))
        switches = [node for node in nodes if node.op in COMPARISONS and node.depends == TIME]
        names = {node.data for node in find("input", *switches)}
        return [k for k, slot in enumerate(self.slots.slots) if slot.param in names]

    def model_at(self, values: Floats) -> Network:
        """The model with these values. If cells differ in any, they become its conditions."""
        by_param: dict[str, list[float]] = {}
        for slot, value in zip(self.slots.slots, values.tolist(), strict=True):
            by_param.setdefault(slot.param, []).append(value)
        model = self.model.set(**{name: sum(each) / len(each) for name, each in by_param.items()})
        varying = [name for name, each in by_param.items() if len(each) > 1]
        known = {condition.name for condition in model.structure.conditions}
        is_plain = known >= {c.name for c in self.conditions} and self.columns == ["condition"]
        if is_plain and not varying and "condition" not in model.structure.inputs:
            return model
        inputs, model.conditions = model.structure.inputs, {}
        for condition, row in zip(self.conditions, self.rows(values[None])[:, 0], strict=True):
            own = {name: float(row[inputs.index(name)]) for name in varying}
            model.conditions[condition.name] = dataclasses.replace(
                condition, values={**condition.values, **own}
            )
        model.forget()
        return model


class Queries:
    """Times at which to evaluate a design's solutions, each for one cell and outcome."""

    def __init__(self, design: Design, cells: Integers, outcomes: Integers, times: Floats) -> None:
        self._count = len(times)
        self._parts: list[tuple[Any, ...]] = []
        for members in design.groups:
            place = np.full(len(design.conditions), -1)
            place[members] = np.arange(len(members))
            own = np.flatnonzero(place[cells] >= 0)
            own = own[np.lexsort((times[own], outcomes[own], cells[own]))]
            keys = np.stack([place[cells[own]], outcomes[own]])
            starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
            self._parts.append((own, *keys[:, starts], np.append(starts, len(own)), times[own]))

    def evaluate(self, solutions: list[Solution], sets: int, cumulative: bool) -> Floats:
        """Densities or CDFs as [set, time]."""
        values = np.empty((sets, self._count))
        for solution, (own, places, outcomes, starts, times) in zip(
            solutions, self._parts, strict=True
        ):
            if len(own):
                rows = places * sets + np.arange(sets)[:, None]
                values[:, own] = solution.evaluate(rows, outcomes, starts, times, cumulative)
        return values
