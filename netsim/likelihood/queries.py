"""Reading many densities or CDFs from a design's solutions at once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Solution

if TYPE_CHECKING:
    from .design import Design


class Queries:
    """Times at which to evaluate a design's solutions, each for one cell and outcome.

    They are sorted once, so that the engine reads each curve in one pass.
    """

    def __init__(self, design: Design, cells: Integers, outcomes: Integers, times: Floats) -> None:
        self.times = times
        self._parts: list[tuple[Any, ...]] = []
        for members in design.batches:
            place = np.full(len(design.conditions), -1)
            place[members] = np.arange(len(members))
            own = np.flatnonzero(place[cells] >= 0)
            own = own[np.lexsort((times[own], outcomes[own], cells[own]))]
            keys = np.stack([place[cells[own]], outcomes[own]])
            starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
            self._parts.append((*keys[:, starts], np.append(starts, len(own)), times[own], own))
        self._unsort = np.argsort(np.concatenate([part[-1] for part in self._parts]))

    def evaluate(self, solutions: list[Solution], sets: int, cumulative: bool) -> Floats:
        """Densities or CDFs as [set, time]."""
        if not len(self.times):
            return np.empty((sets, 0))
        return self.read(solutions, sets, np.arange(sets), cumulative)

    def read(
        self, solutions: list[Solution], sets: int, chosen: Integers, cumulative: bool,
        shifts: Floats | None = None,
    ) -> Floats:  # fmt: skip
        """The same for the `chosen` sets alone, and with any `shifts` taken off the times."""
        parts = [
            solution.evaluate(
                places * sets + chosen[:, None],
                outcomes,
                starts,
                times if shifts is None else times - shifts[own],
                cumulative,
            )
            for solution, (places, outcomes, starts, times, own) in zip(
                solutions, self._parts, strict=True
            )
            if len(times)
        ]
        return (parts[0] if len(parts) == 1 else np.hstack(parts)).take(self._unsort, axis=1)


def evaluated(queries: Queries, solutions: Any, sets: int, cumulative: bool) -> Floats:
    """`queries.evaluate` as a function, for any kind of design."""
    return queries.evaluate(solutions, sets, cumulative)
