"""Solving many conditions as one batch, where they differ in which elements they stimulate.

Each set of stimuli would otherwise need a program of its own, and would use one of its lanes. So
the pattern of each stimulus is turned into inputs, which may differ from row to row. Net inputs
are exact sums of the same products either way, so the results are too.
"""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..model import Condition, Expr, Stimulus, Structure
from ..model.digest import digest_of
from .solvers.choice import by_program, solver_for
from .stepping.net_input import GivenPattern

_FEWEST_PROGRAMS = 4  # Fewer are made as quickly one by one.
# A row's course is kept for every step and response, so a batch is held to about 100 MB.
_MOST_COURSES, _MOST_PATTERN_VALUES = 2500, 2**22

Stimuli = tuple[Stimulus, ...]


class Batch(NamedTuple):
    """Conditions that `solve` can take together, and what to give it for them."""

    members: list[int]  # Their positions
    structure: Structure
    conditions: list[Condition]
    patterns: Floats | None = None  # Further inputs, as [row, input]

    def extended(self, rows: Floats) -> Floats:
        """From rows of the model's own inputs to those of this batch's structure."""
        return rows if self.patterns is None else np.hstack([rows, self.patterns])


def batches(structure: Structure, conditions: Sequence[Condition]) -> Iterator[Batch]:
    """The conditions, in few batches. One at a time, since their patterns take room."""
    programs = by_program(conditions)
    if structure.modules and not structure.accumulators and len(programs) >= _FEWEST_PROGRAMS:
        families = structure.cached("families", lambda: _families(structure))
        by_family: dict[_Family | None, list[list[int]]] = defaultdict(list)
        for members in programs:
            first = conditions[members[0]]
            by_family[None if first.starts else families[first.stimuli]].append(members)
        programs = []
        for family, own in by_family.items():
            if family and len(own) >= _FEWEST_PROGRAMS and family.follows_one_path:
                yield from family.batches(conditions, [k for members in own for k in members])
            else:
                programs += own
    for members in programs:
        yield Batch(members, structure, [conditions[k] for k in members])


class _Family:
    """Sets of stimuli with the same strengths and timings, as formulas.

    A slot is a module, such formulas, and a count of the like stimuli before it in its set. It has
    an input for each element that any set stimulates through it.
    """

    def __init__(self, structure: Structure) -> None:
        self._plain = structure
        self._slots: dict[Hashable, list[tuple[Stimuli, Stimulus]]] = defaultdict(list)

    def add(self, stimuli: Stimuli, kinds: Sequence[Hashable]) -> None:
        before: Counter[Hashable] = Counter()
        for stimulus, kind in zip(stimuli, kinds, strict=True):
            self._slots[stimulus.module, kind, before[stimulus.module, kind]] += [
                (stimuli, stimulus)
            ]
            before[stimulus.module, kind] += 1

    @functools.cached_property
    def _merged(self) -> tuple[Structure, dict[Stimuli, list[tuple[Integers, Floats]]]]:
        """A structure with one condition for all, and each set's columns of inputs and values."""
        names: list[str] = []
        merged, entries = [], defaultdict(list)
        for uses in self._slots.values():
            elements = np.unique(np.concatenate([stimulus.indices for _, stimulus in uses]))
            for stimuli, stimulus in uses:
                columns = len(names) + elements.searchsorted(stimulus.indices)
                entries[stimuli].append((columns, stimulus.scales))
            own = [f" pattern {len(names) + k}" for k in range(len(elements))]  # No user's name
            inputs, like = tuple(Expr("input", data=name) for name in own), uses[0][1]
            timing = like.strength, like.onset, like.duration
            merged.append(GivenPattern(like.module, elements, np.ones(len(own)), *timing, inputs))
            names += own
        structure = dataclasses.replace(self._plain, conditions=(Condition("", tuple(merged)),))
        vars(structure)["inputs"] = (*self._plain.inputs, *names)
        return structure, entries

    @property
    def follows_one_path(self) -> bool:
        """Other solvers refine or give up for a whole batch, so rows would affect each other."""
        structure = self._merged[0]
        return solver_for(structure, structure.conditions[0]).follows_one_path

    def batches(self, conditions: Sequence[Condition], members: list[int]) -> Iterator[Batch]:
        structure, entries = self._merged
        count, shown = (
            len(structure.inputs) - len(self._plain.inputs),
            structure.conditions[0].stimuli,
        )
        responses = len(structure.response.names) if structure.response else 1
        size = max(min(_MOST_COURSES // responses, _MOST_PATTERN_VALUES // (count + 1)), 1)
        for part in (members[k : k + size] for k in range(0, len(members), size)):
            own, patterns = [conditions[k] for k in part], np.zeros((len(part), count))
            for pattern, condition in zip(patterns, own, strict=True):
                for columns, values in entries[condition.stimuli]:
                    np.add.at(pattern, columns, values)
            yield Batch(
                part, structure, [dataclasses.replace(c, stimuli=shown) for c in own], patterns
            )


def _families(structure: Structure) -> dict[Stimuli, _Family]:
    """The family of each set of stimuli."""
    digest = functools.cache(digest_of)

    def spelt(formula: Expr | None) -> Hashable:
        if formula is not None and formula.op in ("number", "input"):
            return formula.op, formula.data
        return digest(formula)

    by_kinds: dict[Hashable, _Family] = defaultdict(lambda: _Family(structure))
    families = {}
    for stimuli in dict.fromkeys(condition.stimuli for condition in structure.conditions):
        kinds = [tuple(map(spelt, (s.strength, s.onset, s.duration))) for s in stimuli]
        families[stimuli] = by_kinds[frozenset(kinds)]
        families[stimuli].add(stimuli, kinds)
    return families
