"""A design in which something differs on every trial: a memory, or a covariate.

Solving each trial for itself takes hundreds of times as long as solving each cell. So each cell
is solved at a few values, and the trials' densities are interpolated. That is checked against more
nodes, and where no number of them will do, each trial is solved after all.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..engine import Recall, Solution, at_start, finals_of, has_one_ending, response_of
from ..errors import LimitError
from ..model import Condition, Network, Structure
from .axes import Axes, axes_of
from .design import Design, condition_for
from .history import history_of
from .interpolant import Interpolant, TrialQueries
from .observations import Observations, cell_name, label
from .queries import Queries
from .slots import Range
from .trialwise import Densities

# On each axis, at each level. The later ones are for kinks, as where a unit comes to rest at 0. The
# level after these solves every trial.
_NODES = 5, 9, 17, 33, 65, 129
_MOST_POINTS = 300  # In a cell's grid
# By the number of axes. A simulation's own error hides that of the interpolation, so it is not
# refined, and each further node costs a whole simulation.
_SIMULATED_NODES = 1, 5, 4, 3
_LEVELS_OF_A_SOLVER = 16  # A resolution is the level of the nodes times this, plus the solver's.

# A fit's densities may differ from those with more nodes by this much, as the root of the summed
# squares of their relative errors. By the Cauchy-Schwarz inequality, no estimate then moves by more
# than this share of its standard error.
_FIT_ERROR = 0.1
_CONTAMINANT_DENSITY = 1e-3  # In a fit, errors in smaller densities are lost among contaminants.
# For `ns.loglik`, the largest relative gap between two levels, of which the finer is far better
# still. A marching solver's own densities are rough at about the second figure.
_CLOSED_FORM_GAP, _MARCHED_GAP, _NEGLIGIBLE_DENSITY = 1e-6, 1e-3, 1e-12
_LONGEST_IN_MEDIANS = 8  # A slower trial is a lapse. For a memory, it counts as ending then.
_NEARLY_THE_SAME = 0.005  # As a share of a parameter's range. It is a few of a search's nudges.
_TYPICAL_TRIALS = 64  # Of each condition, for a table of what a fit predicts


class TrialDesign(Design):
    """Its cells are as in `Design`, but it numbers single trials where that takes cells.

    Args:
        table: All the trials, those that are trimmed too.
        trials: The same as arrays, in cells.
        counted: Which of them have a likelihood.
        covariates: The columns that the model reads and the cells leave out.
        *args: The rest of what `Design` takes.

    Attributes:
        scored: The trials that count. Their `cells` are their places in the `history`.
        reads_course: Whether an update reads a trial's course, and not only what the data show.
        horizon: The latest RT to which such a course is followed.
    """

    is_trialwise = True

    def __init__(
        self, table: pd.DataFrame, trials: Observations, counted: np.ndarray,
        covariates: Sequence[str], model: Network, free: Mapping[str, list[str]],
        bounds: Mapping[str, Range], *args: Any,
    ) -> None:  # fmt: skip
        self.covariates, structure = list(covariates), model.structure
        self.varying = frozenset([*covariates, *structure.remembered])
        super().__init__(model, free, bounds, *args, varying=self.varying)
        self.history, self._places = history_of(self, table, trials, covariates)
        self.scored = trials._replace(cells=self._places).take(counted)
        self._levels, times = args[0], self.history.times
        self.horizon = min(times.max(), _LONGEST_IN_MEDIANS * float(np.median(times)))
        self.known_endings: dict[Any, tuple[Floats, Floats]] = {}
        self.reads_course = bool(finals_of(structure))
        self.has_one_ending = all(
            has_one_ending(self.axes.structure, self.node_conditions[members[0]])
            for members in self.batches
        )
        self.is_simulated |= self.reads_course and not self.has_one_ending
        self.is_closed_form &= not self.is_simulated
        self.method += ", in trial order" * model.has_memory
        self.columns = [*self.columns, *covariates]
        given = [self.inputs.index(name) for name in covariates]
        self._rows[:, given] = self.history.covariates[0]

    @property
    def axes(self) -> Axes:
        return axes_of(self.model.structure, self.varying)

    @cached_property
    def node_conditions(self) -> list[Condition]:
        """The cells' conditions, with the stimuli that `axes.structure` has."""
        stimuli = {each.name: each.stimuli for each in self.axes.structure.conditions}
        names = (condition_for(self.model, levels["condition"]).name for levels in self._levels)
        return [
            dataclasses.replace(condition, stimuli=stimuli[name])
            for condition, name in zip(self.conditions, names, strict=True)
        ]

    def __getstate__(self) -> dict[str, Any]:
        """Another process makes its own structure, and so other stimuli."""
        return {name: value for name, value in vars(self).items() if name != "node_conditions"}

    def recall(self, rows: Floats) -> Recall:
        return Recall(self.model.structure, self.axes.formulas, self.covariates, self.history, rows)

    def safe_rows(self, cells: Integers) -> Floats:
        """Inputs to `axes.structure` for a first trial, at the model's own values."""
        rows = self.rows(self.slots.start[None])
        point = self.recall(rows).peek(0)[:, 0]
        return self.axes.rows(rows[cells], np.tile(point, (len(cells), 1, 1, 1)))

    def solve_nodes(
        self, cells: Integers, rows: Floats, fineness: int | None, with_delay: bool
    ) -> Solution:
        """Cells of one batch, with inputs to `axes.structure` as [cell, set, point, input]."""
        structure = self.axes.structure
        if not with_delay:
            structure = structure.cached("undelayed", lambda: _undelayed(self.axes.structure))
        flat = rows.reshape(len(cells), -1, rows.shape[3])
        return self._solve_batch(structure, self.node_conditions, cells, flat, fineness)

    def outcome_table(self, cell: int) -> Integers:
        """A simulated trial's outcome by [whether it is correct, response], or -1 for none."""
        count = len(response_of(self.model.structure).names)
        if self.coding == "accuracy":
            return np.arange(2)[:, None].repeat(count, axis=1)
        outcomes = np.full(count, -1) if self.choices else np.arange(count)
        outcomes[self._responses[cell]] = np.arange(len(self.choices))
        return np.array([outcomes, outcomes])

    def rows(self, values: Floats) -> Floats:
        """With the memories at their starts, and the covariates as on the first trial."""
        rows = super().rows(values)
        flat = np.ascontiguousarray(rows.reshape(-1, rows.shape[2]))
        return at_start(self.model.structure, flat).reshape(rows.shape)

    def cells_of(self, trials: Observations) -> Integers:
        return self.history.cells[trials.cells]

    def queries(self, cells: Integers, outcomes: Integers, times: Floats) -> Queries:
        return TrialQueries(self, cells, outcomes, times)

    def nodes_at(self, level: int) -> int:
        """How many nodes each axis has, or 0 if each trial is solved for itself."""
        axes = self.axes.size
        if self.is_simulated:
            return _SIMULATED_NODES[axes] if axes < len(_SIMULATED_NODES) else 0
        trials = len(self.history.cells) / len(self.conditions)
        most = _MOST_POINTS if self.reads_course else min(_MOST_POINTS, trials / 2)
        return _NODES[level] if level < len(_NODES) and _NODES[level] ** axes <= most else 0

    def refuse_slow_search(self) -> None:
        if self.is_simulated and not self.nodes_at(0):
            raise LimitError(
                f"{self.model.name} must be simulated, and {self.axes.size} of its values differ "
                f"from trial to trial. A fit can follow {len(_SIMULATED_NODES) - 1}. ns.loglik "
                "takes any number, as it can simulate each trial for itself."
            )

    def solve(self, values: Floats) -> tuple[Any, Floats]:
        if self.resolution is None:
            solved = self._accurate(values)
        else:
            level, fineness = divmod(self.resolution, _LEVELS_OF_A_SOLVER)
            families, nodes = self._families(values), self.nodes_at(level)
            solved = Interpolant(self, values, nodes, fineness, families)
            if solved.solver.penalty.any() and families[-1] + 1 < len(values):
                solved = Interpolant(self, values, nodes, fineness)  # A penalty needs its slope.
        return solved, solved.solver.penalty

    def _families(self, values: Floats) -> Integers:
        """A number for each set, shared by a run of sets as close together as a gradient's are."""
        families, first = np.zeros(len(values), np.intp), 0
        shares = values / (self.slots.high - self.slots.low)
        for k in range(1, len(values)):
            if is_far := abs(shares[k] - shares[first]).max(initial=0) > _NEARLY_THE_SAME:
                first = k
            families[k] = families[k - 1] + is_far
        return families

    def _accurate(self, values: Floats) -> Interpolant:
        """With as many nodes as change nothing any more."""
        gap = _CLOSED_FORM_GAP if self.is_closed_form and not self.reads_course else _MARCHED_GAP
        densities, before, level = Densities(self, self.scored), None, 0
        while True:
            solved = Interpolant(self, values, self.nodes_at(level), None)
            if len(values) == 1:
                solved.solver.refuse_failure()
            if solved.is_exact or self.is_simulated:
                return solved
            now = densities.of_solutions(solved, len(values))[0]
            if before is not None and (abs(now - before) <= gap * now + _NEGLIGIBLE_DENSITY).all():
                return solved
            before, level = now, level + 1

    def needed_resolution(self, values: Floats) -> int:
        level, fineness = divmod(self.resolution or 0, _LEVELS_OF_A_SOLVER)
        solved = Interpolant(self, values, self.nodes_at(level), 0 if self.is_simulated else None)
        solved.solver.refuse_failure()
        if self.is_simulated:
            return 0
        fineness = max(fineness, *(each.resolution for each in solved.solver.solutions))
        densities = Densities(self, self.scored)
        people = self.scored.people.max() + 1
        while not solved.is_exact:
            finer = Interpolant(self, values, self.nodes_at(level + 1), None)
            now, better = (densities.of_solutions(each, len(values))[0] for each in (solved, finer))
            errors = (now - better) / (better + _CONTAMINANT_DENSITY)
            if (errors**2).sum(axis=1).max() <= people * _FIT_ERROR**2:
                break
            solved, level = finer, level + 1
        return level * _LEVELS_OF_A_SOLVER + fineness

    def typical(self, trials: Observations, values: Floats) -> Observations:
        """A few trials of each condition, evenly spread over what differs between them."""
        own = self.solve(values[None])[0].values[::-1, 0][:, trials.cells]
        order = np.lexsort((*own, trials.low, trials.high, self.cells_of(trials)))
        taken = []
        for condition in np.unique(trials.conditions):
            members = order[trials.conditions[order] == condition]
            count = min(len(members), _TYPICAL_TRIALS * max(self.axes.size, 1))
            taken.append(members[((np.arange(count) + 0.5) * len(members) / count).astype(int)])
        return trials.take(np.concatenate(taken))

    def model_at(self, values: Floats) -> Network:
        """Each value of a covariate makes a condition, as for any other factor."""
        model = super().model_at(values)
        if not self.covariates:
            return model
        kinds = np.unique(np.column_stack([self.history.cells, self.history.covariates]), axis=0)
        bases, conditions = list(model.conditions.values()), {}
        for cell, *numbers in kinds.tolist():
            base, name = bases[int(cell)], self._name(int(cell), numbers)
            given = {**base.values, **dict(zip(self.covariates, numbers, strict=True))}
            conditions[name] = dataclasses.replace(base, name=name, values=given)
        return model.from_frozen(model.freeze().replace(conditions=conditions))

    def condition_names(self, rows: Integers) -> list[str]:
        """For some rows of the table, their conditions in the model that `model_at` gives."""
        cells, numbers = (
            x[self._places[rows]] for x in (self.history.cells, self.history.covariates)
        )
        return list(map(self._name, cells.tolist(), numbers.tolist()))

    def _name(self, cell: int, numbers: list[float]) -> str:
        return cell_name(
            self._levels[cell] | dict(zip(self.covariates, map(label, numbers), strict=True))
        )


def _undelayed(structure: Structure) -> Structure:
    twin = structure.without_nondecision()
    vars(twin)["inputs"] = structure.inputs
    return twin
