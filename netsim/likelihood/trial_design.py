"""A design in which something differs on every trial: a memory, or a covariate.

Solving each trial for itself takes hundreds of times as long as solving each cell. So each cell
is solved at a few values, and the trials' densities are interpolated. That is checked against more
nodes, and where no number of them will do, each trial is solved, or filtered, after all.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..engine import (
    RAN_OUT,
    Recall,
    Solution,
    at_start,
    ends_at_random,
    finals_of,
    has_one_ending,
    response_of,
)
from ..model import Condition, Network, Structure
from . import levels
from .axes import Axes, axes_of
from .design import Design, condition_for
from .history import history_of
from .interpolant import TrialQueries
from .observations import Observations, cell_name, label
from .queries import Queries
from .slots import Range

_LONGEST_IN_MEDIANS = 8  # A slower trial is a lapse. For a memory, it counts as ending then.
_FAR_PAST_THE_END = 20  # Times the duration at the start, as a fit may lengthen the step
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
        is_uncertain: Whether that course is noisy, or an update reads a draw.
        is_scoring: Whether this is the copy that `for_scoring` gives.
        horizon: The latest RT to which such a course is followed.
    """

    is_trialwise, is_scoring = True, False

    def __init__(
        self, table: pd.DataFrame, trials: Observations, counted: np.ndarray,
        covariates: Sequence[str], model: Network, free: Mapping[str, list[str]],
        bounds: Mapping[str, Range], *args: Any,
    ) -> None:  # fmt: skip
        self.covariates, structure = list(covariates), model.structure
        self.varying = frozenset([*covariates, *structure.remembered])
        cells, coding, simulations, seed, choices = args
        super().__init__(
            model, free, bounds, cells, coding, simulations, seed, choices, self.varying
        )
        self.history, self._places = history_of(self, table, trials, covariates)
        self.scored = trials._replace(cells=self._places).take(counted)
        self._cells, times = cells, self.history.times
        self.horizon = min(times.max(), _LONGEST_IN_MEDIANS * float(np.median(times)))
        if (self.history.outcomes == RAN_OUT).any():
            self.horizon = _FAR_PAST_THE_END * times[self.history.outcomes == RAN_OUT].max()
        self.known_endings: dict[Any, tuple[Floats, Floats]] = {}
        self.reads_course = bool(finals_of(structure))
        self.is_uncertain = any(ends_at_random(structure, each) for each in self.conditions)
        self.has_one_ending = all(
            has_one_ending(self.axes.structure, self.node_conditions[members[0]])
            for members in self.batches
        )
        self.is_simulated |= self.reads_course and not self.has_one_ending
        self.is_closed_form &= not self.is_simulated
        if self.is_filtered:
            self.method = "Monte Carlo, by a particle filter"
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
        names = (condition_for(self.model, cell["condition"]).name for cell in self._cells)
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

    @property
    def is_filtered(self) -> bool:
        return levels.is_filtered(self)

    def solve(self, values: Floats) -> tuple[Any, Floats]:
        if self.resolution is None:
            solved = levels.accurate(self, values)
        else:
            solved = levels.at_resolution(self, values, self.resolution)
        return solved, solved.penalty

    def needed_resolution(self, values: Floats) -> int:
        return levels.needed_resolution(self, values)

    def for_scoring(self) -> Design:
        return self.changed(resolution=levels.for_scoring(self), is_scoring=True)

    def typical(self, trials: Observations, values: Floats) -> Observations:
        """A few trials of each condition, evenly spread over what differs between them."""
        if self.is_filtered:
            return trials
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
            self._cells[cell] | dict(zip(self.covariates, map(label, numbers), strict=True))
        )


def _undelayed(structure: Structure) -> Structure:
    twin = structure.without_nondecision()
    vars(twin)["inputs"] = structure.inputs
    return twin
