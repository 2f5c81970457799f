"""A model laid over the cells of some data, with its free parameters in slots."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Integers
from ..engine import (
    Coding,
    Solution,
    by_program,
    deciding_inputs,
    mean_delays,
    response_of,
    solve,
    solver_for,
)
from ..errors import LimitError, ModelError, UnknownNameError
from ..model import COMPARISONS, TIME, Condition, Network, Structure, find, formulas, walk
from .observations import Observations, by_role, cell_name, number_in
from .queries import Queries
from .slots import Range, Slot, Slots, slot_for

# Times the squared excess of an impossible set: passing a limit by 0.001 costs one log unit.
_PENALTY = 1e6


def condition_for(model: Network, name: str) -> Condition:
    """The model's condition for trials of that name."""
    if model.suits_any_condition:
        return model.structure.conditions[0]
    try:
        return model.select(name)[0]
    except UnknownNameError as error:
        raise UnknownNameError(
            f"{error} Name the data's column with condition= (--condition), or rename its values "
            "with labels= (--labels). If the model really lacks this condition, add it with "
            "net.condition, or leave its trials out with exclude= (--exclude)."
        ) from None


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
        choices: If given, an outcome is the place of one of these responses `by_role` in its cell.
            Any other response counts as none.
        varying: Inputs that the cells leave open. Then only a `TrialDesign` can solve them.

    Attributes:
        batches: The cells, in sets that the engine solves together.
        resolution: The solvers' level of refinement. A search holds it, to keep the loss smooth.
        is_trialwise: Whether something differs on every trial. See `TrialDesign`.
    """

    is_trialwise = False

    def __init__(
        self, model: Network, free: Mapping[str, list[str]], bounds: Mapping[str, Range],
        cells: list[dict[str, str]], coding: Coding, simulations: int, seed: int,
        choices: Sequence[str] = (), varying: Iterable[str] = (),
    ) -> None:  # fmt: skip
        self.model, self.coding, self.simulations, self.seed = model, coding, simulations, seed
        self.columns, structure = list(cells[0]), model.structure
        self.outcome_count = 2 if coding == "accuracy" else len(response_of(structure).names)
        self.conditions = [self._condition(levels) for levels in cells]
        self.choices, names = list(choices), response_of(structure).names
        self.outcome_count = len(choices) or self.outcome_count
        roles = (by_role(choices, each.correct, each.distractor) for each in self.conditions)
        self._responses = np.array([[names.index(name) for name in own] for own in roles], np.intp)
        self._rows = np.array([model.row(each, varying) for each in self.conditions], float)
        self._slot_of = np.full(self._rows.shape, -1)
        self.slots = self._lay_slots(free, bounds, cells)
        self.batches = [np.array(members) for members in by_program(self.conditions)]
        solvers = [solver_for(structure, self.conditions[members[0]]) for members in self.batches]
        self.method = " and ".join(dict.fromkeys(solver.method for solver in solvers))
        self.is_simulated = any(solver.is_simulated for solver in solvers)
        self.is_closed_form = all(solver.is_closed_form for solver in solvers)
        self.follows_one_path = all(solver.follows_one_path for solver in solvers)
        self.resolution: int | None = 0
        self._simulated: dict[Any, Any] = {}

    def _condition(self, levels: dict[str, str]) -> Condition:
        base, model = condition_for(self.model, levels["condition"]), self.model
        if self.coding == "accuracy" and base.correct is None and not base.starts:
            raise ModelError(
                f"The condition {base.name!r} of {model.name} names no correct response."
            )
        factors = [c for c in levels if c in model.structure.inputs and model.is_factor(c)]
        values = {c: number_in(c, levels[c]) for c in factors if c not in base.values}
        return dataclasses.replace(base, name=cell_name(levels), values={**base.values, **values})

    def _lay_slots(
        self, free: Mapping[str, list[str]], bounds: Mapping[str, Range],
        cells: list[dict[str, str]],
    ) -> Slots:  # fmt: skip
        """A slot for each level of each free parameter, except where a condition fixes it."""
        slots: list[Slot] = []
        for name, columns in free.items():
            plain, column = slot_for(self.model, name, bounds), self.inputs.index(name)
            tags = [", ".join(levels[each] for each in columns) for levels in cells]
            numbers: dict[str, int] = {}
            is_split = len(set(tags)) > 1
            for cell, tag in enumerate(tags):
                if name in self.conditions[cell].values:
                    continue
                if tag not in numbers:
                    numbers[tag] = len(slots)
                    slots.append(dataclasses.replace(plain, name=name + f"[{tag}]" * is_split))
                self._slot_of[cell, column] = numbers[tag]
        return Slots(slots)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.model.structure.inputs

    def rows(self, values: Floats) -> Floats:
        """Inputs as [cell, set, input], for a row of slot values in each set."""
        if not len(self.slots):
            return self._rows[:, None].repeat(len(values), axis=1)
        chosen = values[:, self._slot_of].transpose(1, 0, 2)
        return np.where(self._slot_of[:, None] >= 0, chosen, self._rows[:, None])

    def cells_and_slots(self) -> tuple[Integers, Integers]:
        """Every pair of a cell and a slot that acts in it."""
        cells, columns = np.nonzero(self._slot_of >= 0)
        return cells, self._slot_of[cells, columns]

    def solve(self, values: Floats) -> tuple[list[Solution], Floats]:
        """A solution for each batch of cells, and each set's penalty for being impossible."""
        rows, solutions, penalty = self.rows(values), [], np.zeros(len(values))
        for members in self.batches:
            solution = self._solve_batch(
                self.model.structure, self.conditions, members, rows[members], self.resolution
            )
            penalty += self.penalty(solution.excess.reshape(len(members), -1).max(axis=0))
            solutions.append(solution)
        return solutions, penalty

    def _solve_batch(
        self, structure: Structure, conditions: Sequence[Condition], cells: Integers, rows: Floats,
        resolution: int | None,
    ) -> Solution:  # fmt: skip
        """Some cells that share a program, with inputs as [cell, set, input]."""
        each = [conditions[cell] for cell in cells for _ in range(rows.shape[1])]
        solution = solve(
            structure, each, np.ascontiguousarray(rows.reshape(len(each), -1)), self.coding,
            self.simulations, self.seed, self._simulated, resolution,
        )  # fmt: skip
        if solution.solver.is_simulated and not self.is_simulated:
            raise LimitError(
                f"{self.model.name} has no exact likelihood at these values, and would need "
                f"{solution.method}. Fix or bound the parameter that leads there."
            )
        if self.choices:
            return solution.with_outcomes(self._responses[cells].repeat(rows.shape[1], 0))
        return solution

    @staticmethod
    def penalty(excess: Floats) -> Floats:
        return np.asarray(_PENALTY * np.maximum(excess, 0) ** 2)

    def queries(self, cells: Integers, outcomes: Integers, times: Floats) -> Queries:
        """The way to read what `solve` gives at these times."""
        return Queries(self, cells, outcomes, times)

    def cells_of(self, trials: Observations) -> Integers:
        """Each trial's place among `conditions`."""
        return trials.cells

    def typical(self, trials: Observations, values: Floats) -> Observations:
        """Trials whose mean prediction in each condition is that of them all."""
        return trials

    def for_scoring(self) -> Design:
        """The design whose likelihood a fit reports, if a search makes do with a rougher one."""
        return self

    @property
    def is_filtered(self) -> bool:
        """Whether a particle filter gives the likelihood, which is then rough in every slot."""
        return False

    def needed_resolution(self, values: Floats) -> int:
        """The level at which the exact solvers keep their promise of accuracy for these sets."""
        if self.is_simulated:
            return 0
        solutions = self.changed(resolution=None).solve(values)[0]
        return max(solution.resolution for solution in solutions)

    def changed(self, **attributes: Any) -> Self:
        """A copy with other `slots`, or another `resolution`."""
        twin = copy.copy(self)
        vars(twin).update(attributes)
        return twin

    def reseeded(self, offset: int, simulations: int) -> Design:
        """The same design with other random numbers."""
        return self.changed(seed=self.seed + offset, simulations=simulations, _simulated={})

    def is_deciding(self) -> np.ndarray:
        """Whether each slot matters before the non-decision time is added."""
        names = {self.inputs[k] for k in deciding_inputs(self.model.structure)}
        return np.array(
            [slot.param in names or self.is_filtered for slot in self.slots.slots], bool
        )

    def delay_slots(self) -> Integers:
        """The slots that are a plain term of the non-decision time."""
        params, param_of = np.unique([s.param for s in self.slots.slots], return_inverse=True)
        nudge = 1e-3  # Each set moves all the levels of one parameter, and the first moves none.
        values = self.slots.start + nudge * (param_of == np.arange(-1, len(params))[:, None])
        rows = self.rows(values)
        inputs = rows.reshape(len(rows) * len(values), -1).copy()
        delays = mean_delays(self.model.structure, inputs).reshape(len(rows), -1)
        is_term, (cells, slots) = (
            np.isclose(delays[:, 1:] - delays[:, :1], nudge),
            self.cells_and_slots(),
        )
        return np.unique(slots[is_term[cells, param_of[slots]]])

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
        varying = [name for name, each in by_param.items() if len(each) > 1]
        own = list(self.model.conditions.values())
        model = self.model.set(**{name: sum(each) / len(each) for name, each in by_param.items()})
        known = {condition.name for condition in model.structure.conditions}
        is_plain = known >= {c.name for c in self.conditions} and self.columns == ["condition"]
        if is_plain and not varying and "condition" not in self.inputs:
            # Setting a parameter has dropped the values that some conditions hold it at.
            is_held = any(name in each.values for each in own for name in by_param)
            return model.with_conditions(own) if is_held else model
        conditions = []
        for condition, row in zip(self.conditions, self.rows(values[None])[:, 0], strict=True):
            varied = {name: float(row[self.inputs.index(name)]) for name in varying}
            conditions.append(dataclasses.replace(condition, values={**condition.values, **varied}))
        return model.with_conditions(conditions)
