"""A task's people in blocks, each of which is one batch for the solver."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ...errors import LimitError
from ...likelihood.contaminants import Contaminants
from ...likelihood.design import Design
from ...likelihood.observations import Observations
from ...likelihood.slots import Slot
from ...likelihood.trialwise import Densities
from ...model import Network
from ...results.ranges import are_possible
from ..cuts import common_cut
from ..options import Options
from ..parameters import free_parameters
from ..problem import Problem
from ..procedure import Procedure, procedure_of

# A call of the solver costs as much as 3 to 10 people's likelihoods, so people share calls. Past
# about 128 people's sets of values, its arrays no longer fit in the processor's cache.
_PEOPLE_IN_A_BLOCK, _BEST_BATCH = 32, 128
_RTS_TO_SCALE_BY = 10  # With fewer, a person's contaminants are scaled to everyone's RTs.
_PERSON = "person in the block"  # A column whose labels, such as #3, show in slots' names.


class Task:
    """One model and its trials.

    Attributes:
        label: What its parameters' names start with, if several tasks are fitted.
        table: The trials, person by person.
        person_of: Each one's person, by position among all the subjects.
        problem: The model over all of them, with one value of each slot.
        model: As it is fitted.
        free: Each free parameter, with the columns that it varies by.
        cuts: Where the slowest trials turn out to have been removed, by condition.
    """

    def __init__(
        self, label: str, model: Network, table: pd.DataFrame, options: Options,
        subjects: Sequence[str],
    ) -> None:  # fmt: skip
        people = pd.Index(subjects).get_indexer(table["subject"].astype(str))
        order = np.argsort(people, kind="stable")
        self.label, self.table, self.person_of = label, table.iloc[order], people[order]
        self.problem = Problem(model, self.table, options)
        self.model, self.free = free_parameters(model, options)
        self.slots = self.problem.design.slots.slots
        self.cuts = common_cut(self.table, options)
        self.blocks: list[Block] = []

    def divide(self, omits: bool) -> None:
        """Make the blocks. With `omits`, one kind of contaminant never responds."""
        people = np.unique(self.person_of[self.problem.kept])
        self.blocks = self.blocks_of(people, math.ceil(len(people) / _PEOPLE_IN_A_BLOCK), omits)

    def blocks_of(self, people: Integers, count: int, omits: bool) -> list[Block]:
        return [
            Block(self, np.flatnonzero(np.isin(self.person_of, some)), omits)
            for some in np.array_split(people, count)
        ]

    def procedure(self) -> Procedure:
        """With the deadlines and the cuts that each person's trials have in their block."""
        columns = zip(*(block.trials for block in self.blocks), strict=True)
        whole = procedure_of(self.problem, Observations._make(map(np.concatenate, columns)))
        omits = self.blocks[0].contaminants[0].omissions
        found = self.problem.cut(self.cuts).found_cuts
        return dataclasses.replace(whole, found_cuts=found, has_omissions=omits, people=0)


class Limits:
    """The values that a model can run with. The last axis of any values runs over its slots."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._floors, self._ceilings = np.array(
            [(s.floor, s.ceiling) for s in design.slots.slots]
        ).T

    def clipped(self, values: Floats) -> Floats:
        return np.asarray(np.minimum(np.maximum(values, self._floors), self._ceilings))

    def are_possible(self, values: Floats) -> np.ndarray:
        rows = self._design.rows(values.reshape(-1, values.shape[-1]))
        inputs = np.ascontiguousarray(rows.reshape(-1, rows.shape[-1]))
        in_cells = are_possible(self._design.model, inputs).reshape(len(rows), *values.shape[:-1])
        return np.asarray(in_cells.all(axis=0) & (self.clipped(values) == values).all(axis=-1))


class Block:
    """Some people's trials in one task, as one problem in which everything varies by person.

    Its values are [set, person, slot], for its own people and its task's slots.

    Attributes:
        people: Their positions among all the subjects.
        rows: The positions of their trials in the task's table, person by person.
        owners: Each trial's person, by position in `people`.
        starts: Where each person's trials start.
        contaminants: Each person's.
        other: The contaminants' densities, as [kind, trial].
    """

    def __init__(self, task: Task, rows: Integers, omits: bool) -> None:
        whole = task.problem
        self.people, owners = np.unique(task.person_of[rows], return_inverse=True)
        labels = pd.Categorical.from_codes(owners, [f"#{k}" for k in range(len(self.people))])
        table = task.table.iloc[rows].assign(**{_PERSON: labels})
        vary = {name: [*columns, _PERSON] for name, columns in task.free.items()}
        problem = Problem(task.model, table, whole.options.replace(vary=vary)).cut(task.cuts)
        self.rows, self.owners = rows[problem.kept], owners[problem.kept]
        self.trials, self.limits = problem.trials, Limits(whole.design)
        self.starts = np.searchsorted(self.owners, np.arange(len(self.people)))
        self._densities = Densities(problem.design, problem.trials)
        places = [_place(slot, whole.design.slots.names) for slot in problem.design.slots.slots]
        self._places = slice(None), *np.array(places).T
        self.contaminants = [
            dataclasses.replace(self._scaled(whole, k), omissions=omits)
            for k in range(len(self.people))
        ]
        each = map(self._densities.of_contaminants, self.contaminants)
        self.other = np.hstack([own[:, self.owners == k] for k, own in enumerate(each)])

    def _scaled(self, whole: Problem, person: int) -> Contaminants:
        rts = self.trials.rts[self.trials.answered & (self.owners == person)]
        if len(rts) < _RTS_TO_SCALE_BY:
            return whole.contaminants
        return Contaminants.among(rts, whole.options.contaminants, whole.options.contaminant_range)

    def densities(self, values: Floats) -> Floats:
        """The model's, as [set, trial]. They are NaN where a person's values are impossible."""
        size = max(_BEST_BATCH // len(self.people), 1)
        if len(values) > size:
            return np.vstack(
                [self.densities(values[k : k + size]) for k in range(0, len(values), size)]
            )
        clipped = self.limits.clipped(values)
        try:
            found = self._densities.of_model(clipped[self._places])
        except LimitError:  # No exact solver can follow somebody's values.
            if len(values) > 1:
                return np.vstack([self.densities(each[None]) for each in values])
            return np.full((1, len(self.rows)), np.nan)
        if found.penalty.any() or (clipped != values).any():
            found.densities[~self.limits.are_possible(values)[:, self.owners]] = np.nan
        return found.densities

    @property
    def resolution(self) -> int:
        return self._densities.design.resolution or 0

    def resolutions(self, values: Floats) -> list[int]:
        """From the present one up to that at which the solver keeps its promise of accuracy."""
        design = self._densities.design
        now, needed = self.resolution, design.needed_resolution(values[self._places])
        between = range(now, needed)[: 1 if design.is_trialwise else None]
        return [*between, max(now, needed)]

    def set_resolution(self, level: int) -> None:
        self._densities = Densities(self._densities.design.changed(resolution=level), self.trials)


def _place(slot: Slot, names: list[str]) -> tuple[int, int]:
    """Whose a block's slot is, and which of the task's slots it stands for."""
    found = re.fullmatch(r"(.*?)(?:, )?#(\d+)\]", slot.name, re.DOTALL)
    name = f"{found[1]}]" if found else slot.name
    return int(found[2]) if found else 0, names.index(name if name in names else slot.param)
