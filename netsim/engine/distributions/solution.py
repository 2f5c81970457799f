"""A solved model: the distribution of its responses and their times."""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from . import curves
from .curves import Curves
from .lattice import Lattice

_PIECES_PER_KNOT = 32


class Solution(NamedTuple):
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
        self, rows: Any, outcomes: Any, starts: Integers, times: Floats, cumulative: bool
    ) -> Floats:
        """Densities or CDFs as [set, time]. Group g of set s is `outcomes[g]` of `rows[s, g]`.

        A single row and outcome may be plain numbers.
        """
        at = (
            np.s_[rows : rows + 1, outcomes : outcomes + 1]
            if isinstance(rows, int)
            else (rows, outcomes)
        )
        arguments = self.ids[at], self.timing[at], starts, times, cumulative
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
