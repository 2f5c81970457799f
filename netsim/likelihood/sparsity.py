"""Moving many slots in one set of parameters, and telling their effects apart.

The levels of a parameter never share a cell, so one set can move them all (Curtis, Powell & Reid,
1974). A gradient then takes a set for each parameter, however many conditions there are.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .design import Design

_FEWEST_LEVELS, _FEWEST_SETS_SAVED = 4, 8  # With fewer, a set for each slot is as quick.


class CellScores(NamedTuple):
    """Each array is first by [point, set]. A point's sets share the contaminants of its first."""

    loss: Floats
    terms: Floats
    excess: Floats  # By how much each cell is impossible.


class Packing:
    """Which slots move together.

    Args:
        design: The model.
        apart: Slots that must each have a set of their own.

    Attributes:
        set_of: Each slot's set.
        slot_at: As [set, cell], the slot that the set moves there, or any of its own if none.
        is_packed: Whether each slot shares its set.
        is_worthwhile: Whether that saves enough sets, in a design whose cells are independent.
    """

    def __init__(self, design: Design, apart: Collection[int] = ()) -> None:
        slots, numbers = design.slots.slots, dict[str, int]()
        levels = Counter(slot.param for k, slot in enumerate(slots) if k not in apart)
        self.is_packed = np.array([levels[slot.param] >= _FEWEST_LEVELS for slot in slots], bool)
        keys = [s.param if own else s.name for s, own in zip(slots, self.is_packed, strict=True)]
        self.set_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.is_worthwhile = len(slots) - len(numbers) >= _FEWEST_SETS_SAVED and not (
            design.is_trialwise or design.is_simulated
        )
        self.slot_at = np.empty((len(numbers), len(design.conditions)), np.intp)
        self.slot_at[self.set_of] = np.arange(len(slots))[:, None]
        cells, own = design.cells_and_slots()
        cells, own = cells[self.is_packed[own]], own[self.is_packed[own]]
        self.slot_at[self.set_of[own], cells] = own

    def moves(self, steps: Floats) -> Floats:
        """As [set, slot], from each slot's step."""
        return np.where(self.set_of == np.arange(len(self.slot_at))[:, None], steps, 0)

    def by_slot(self, changes: Floats, cells: Integers) -> Floats:
        """From the changes in some terms as [set, term], those that each slot made."""
        own = np.zeros((len(self.set_of), len(cells)))
        own[self.slot_at[:, cells], np.arange(len(cells))] = changes
        return own


class Sparsity(NamedTuple):
    """What an objective offers if it has many slots that each touch few of its terms."""

    packing: Packing
    cells: Integers  # Each term's.
    scores: Callable[[Floats], CellScores]  # For values as [point, set, slot].


def sparsity_of(objective: object) -> Sparsity | None:
    sparsity: Sparsity | None = getattr(objective, "sparsity", None)
    return sparsity if sparsity and sparsity.packing.is_worthwhile else None
