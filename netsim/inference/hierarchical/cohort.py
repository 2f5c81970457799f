"""Every person's likelihood, in all tasks."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .blocks import Block, Task


class Part(NamedTuple):
    """A block, with its place among the cohort's tasks, slots and trials."""

    block: Block
    task: int
    columns: slice
    trials: slice


class Cohort:
    """The trials of all people in all tasks.

    A sitting is one person's trials in one task. Each has its own shares of contaminants.

    Attributes:
        other: The contaminants' densities, as [kind, trial].
        starts: Where each sitting's trials start.
        sitting_of: Each trial's sitting.
        person_of: Each sitting's person.
        task_of: Each sitting's task.
    """

    def __init__(self, tasks: list[Task], people: int) -> None:
        self.people, self.task_count = people, len(tasks)
        self.parts: list[Part] = []
        column = trial = 0
        for number, task in enumerate(tasks):
            columns = slice(column, column := column + len(task.slots))
            for block in task.blocks:
                trials = slice(trial, trial := trial + len(block.rows))
                self.parts.append(Part(block, number, columns, trials))
        self.other = np.hstack([part.block.other for part in self.parts])
        self.starts = np.concatenate([p.block.starts + p.trials.start for p in self.parts])
        self.sizes = np.diff(self.starts, append=trial)
        self.sitting_of = np.arange(len(self.starts)).repeat(self.sizes)
        self.person_of = np.concatenate([part.block.people for part in self.parts])
        self.task_of = np.concatenate([[p.task] * len(p.block.people) for p in self.parts])

    def densities(self, values: Floats) -> Floats:
        """The model's density of each trial as [set, trial], for [set, person, slot] values."""
        parts = [p.block.densities(values[:, p.block.people, p.columns]) for p in self.parts]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def mixture(self, shares: Floats) -> tuple[Floats, Floats]:
        """From shares as [sitting, kind]: each trial's share of the model, and other density."""
        return mixture_of(shares.T.repeat(self.sizes, axis=1), self.other)

    def by_person(self, of_trials: Floats) -> Floats:
        """Each person's sum along the last axis."""
        of_sittings = np.add.reduceat(of_trials, self.starts, axis=-1)
        if self.task_count == 1:
            return of_sittings
        sums = np.zeros((*of_trials.shape[:-1], self.people))
        np.add.at(sums.T, self.person_of, of_sittings.T)
        return sums

    def are_possible(self, values: Floats) -> np.ndarray:
        """For each set of values along the last axis."""
        parts = {part.task: part for part in self.parts}.values()
        each = [part.block.limits.are_possible(values[..., part.columns]) for part in parts]
        return np.asarray(np.all(each, axis=0))


def mixture_of(shares: Floats, other: Floats) -> tuple[Floats, Floats]:
    """From the contaminants' shares and densities, both as [kind, trial]."""
    return 1 - shares.sum(axis=0), (shares * other).sum(axis=0)


def log_densities(densities: Floats, mixture: tuple[Floats, Floats]) -> Floats:
    """With the contaminants mixed in. There is no floor: an impossible trial gives -inf."""
    mixed = densities * mixture[0]
    mixed += mixture[1]
    with np.errstate(divide="ignore"):
        return np.log(np.fmax(mixed, 0, out=mixed), out=mixed)
