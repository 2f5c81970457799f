"""A solved model: the distribution of its responses and their times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...arrays import Floats, Integers
from . import curves, evaluation, gamma, reading
from .curves import Curves
from .delay import (
    GAMMA_SD,
    GAMMA_SHAPE,
    LIMIT,
    MEAN,
    NARROW,
    NARROWEST,
    NORMAL_REACH,
    SCALE,
    SD,
    WIDE,
)
from .lattice import Lattice

if TYPE_CHECKING:
    from ..solvers.protocol import Solver

_PIECES_PER_KNOT = 32  # Taking the density as flat within a piece moves a mean by under 0.01 ms.
_MOST_AT_ONCE = 2**12  # Pairs of a row and an outcome whose delays stay in the cache
_DELAY_CELLS = 2048  # For the part of the non-decision time that fits before a deadline.
# A ballistic race has so heavy a tail that its SD, and even its mean, may be infinite. So moments
# end at the seconds where stepping ends, unless more than this share of the responses come later.
_LONGEST_TRIAL, _MOST_LATE = 1000.0, 0.01
# A quantile is bracketed to 1 / 32⁵ of the range, and within this many seconds, then interpolated.
_SECTIONS, _ROUNDS, _WIDEST_BRACKET = 32, 5, 1e-5


@dataclass(eq=False, slots=True)
class Solution:
    """The defective distribution of the response time, for each row of inputs and each outcome.

    Attributes:
        solver: The solver that made it.
        method: Its name for people, with the cause if a better solver had to give up.
        error: Each row's estimated error in the CDF. For a simulation, its standard error.
        resolution: The solver's level of refinement. Given to `solve`, it holds the level fixed.
        excess: Positive where a row is impossible: by the share of the separation that its starts
            pass a bound, or by the seconds that its RTs reach below 0.
        spacings: The spacing of each row's RTs if they lie on a lattice, and otherwise 0.
    """

    solver: Solver
    method: str
    error: Floats
    resolution: int
    excess: Floats
    spacings: Floats
    _decisions: Curves | Lattice
    _ids: Integers  # [k, row, outcome] -> the kth curve that adds to the outcome, or -1
    _delays: Floats  # [row, column], as in `delay`

    @property
    def has_density(self) -> bool:
        return not self.spacings.any()

    @property
    def outcome_count(self) -> int:
        return int(self._ids.shape[2])

    def with_outcomes(self, chosen: Integers) -> Solution:
        """With only some outcomes, in an order of each row's own. `chosen` is [row, place]."""
        return replace(self, _ids=np.take_along_axis(self._ids, chosen[None], axis=2))

    def is_possible(self, row: int, outcome: int) -> bool:
        return bool(self._ids[0, row, outcome] >= 0)

    def evaluate(
        self, rows: Any, outcomes: Any, starts: Integers, times: Floats, cumulative: bool
    ) -> Floats:
        """Densities or CDFs as [set, time].

        The times come in groups, of which the gth is `times[starts[g]:starts[g + 1]]`. In set s it
        is read from outcome `outcomes[g]` of row `rows[s, g]`. For a single row and outcome, both
        may be plain numbers.
        """
        if isinstance(rows, int):
            ids = self._ids[:, rows : rows + 1, outcomes : outcomes + 1].copy()
            delays = self._delays[None, rows : rows + 1]
        else:
            ids, delays = np.ascontiguousarray(self._ids[:, rows, outcomes]), self._delays[rows]
        values = reading.read(self._decisions, ids[0], delays, starts, times, cumulative)
        for k in range(1, len(ids)):
            values += reading.read(self._decisions, ids[k], delays, starts, times, cumulative)
        return values

    def read(self, row: int, outcomes: Sequence[int], times: Floats, cumulative: bool) -> Floats:
        """One row's density or CDF at each time, for any of these outcomes."""
        delays, ends = self._delays[None, row : row + 1], np.array([0, len(times)])
        parts = [
            reading.read(self._decisions, np.array([[curve]]), delays, ends, times, cumulative)[0]
            for curve in self.curves_of(row, outcomes)
        ]
        return sum(parts[1:], parts[0]) if parts else np.zeros(len(times))

    def chances(self, deadline: float) -> Floats:
        """The chance of each outcome by the deadline, as [row, outcome]."""
        outcomes, rows = np.arange(self.outcome_count), np.arange(len(self._delays))
        starts, times = np.arange(len(outcomes) + 1), np.full(len(outcomes), float(deadline))
        size = max(_MOST_AT_ONCE // len(outcomes), 1)
        parts = (rows[k : k + size, None].repeat(len(outcomes), axis=1) for k in rows[::size])
        return np.concatenate(
            [self.evaluate(each, outcomes, starts, times, True) for each in parts]
        )

    def decision_densities(
        self, rows: Integers, times: Floats, leads: Floats, width: float
    ) -> Floats:
        """As [row, outcome, time], with no non-decision time, and with each row's lead added.

        Each mass of a lattice is spread over `width`.
        """
        delays, count = np.zeros_like(self._delays), self.outcome_count
        delays[:, LIMIT], delays[:, SCALE], delays[rows, MEAN] = self._delays[:, LIMIT], 1, leads
        delays[:, WIDE] = width * isinstance(self._decisions, Lattice)
        found = replace(self, _delays=delays).evaluate(
            rows[:, None].repeat(count, axis=1), np.arange(count),
            np.arange(count + 1) * len(times), np.tile(times, count), False,
        )  # fmt: skip
        return found.reshape(len(rows), count, -1)

    def masses(self, row: int, outcomes: Sequence[int]) -> tuple[Floats, Floats]:
        """For a row on a lattice, its RTs and the chance of one of these outcomes at each."""
        times = self.spans(row, int(self._ids[0, row].max(initial=0)))[0]
        parts = [self.spans(row, curve)[2] for curve in self.curves_of(row, outcomes)]
        return times, sum(parts, np.zeros(len(times)))

    def moments(self, row: int, outcome: int, deadline: float) -> Floats:
        """The chance of an outcome by the deadline, and the integrals of RT and RT² over it."""
        reach, result = self._reach(row), np.zeros(3)
        # Finer pieces where the deadline cuts off some of the non-decision time but not all.
        cuts = deadline + reach * np.linspace(-1, 1, 65) if deadline < np.inf else None
        for curve in self.curves_of(row, [outcome]):
            starts, lengths, masses = self.spans(row, curve, cuts)
            middles = starts + lengths / 2
            if masses[is_late := starts > _LONGEST_TRIAL].sum() < _MOST_LATE * masses.sum():
                masses = masses * ~is_late
            kept, first, second = self._delay_moments(row, deadline - middles)
            squares = (middles**2 + lengths**2 / 12) * kept + 2 * middles * first + second
            result += [(masses * kept).sum(), masses @ (middles * kept + first), masses @ squares]
        return result

    def quantiles(self, row: int, outcomes: Sequence[int], shares: Floats, deadline: float) -> Any:
        """The times by which these shares of the outcomes that meet the deadline have happened."""
        if self.spacings[row]:
            times, masses = self.masses(row, outcomes)
            below = masses[times <= deadline].cumsum()
            return times[np.searchsorted(below, np.maximum(shares * below[-1], 1e-300))]

        def cdf(times: Floats) -> Floats:
            return self.read(row, outcomes, times.ravel(), True).reshape(times.shape)

        edges = [self._edges(row, curve) for curve in self.curves_of(row, outcomes)]
        first = min(each[0] for each in edges) - self._reach(row)
        last = min(max(each[-1] for each in edges) + self._reach(row), deadline)
        targets = np.maximum(shares.reshape(-1, 1) * cdf(np.array([last])), 1e-300)
        lows, width = np.full(targets.shape, first), last - first
        narrow_enough = min(1.5 * width / _SECTIONS**_ROUNDS, _WIDEST_BRACKET)
        while width > max(narrow_enough, 0):
            width /= _SECTIONS
            is_early = cdf(lows + width * np.arange(1, _SECTIONS)) < targets
            lows += width * is_early.sum(axis=1, keepdims=True)
        before, after = np.hsplit(cdf(lows + np.array([0, width])), 2)
        within = np.clip((targets - before) / np.maximum(after - before, 1e-300), 0, 1)
        return (lows + width * within).reshape(shares.shape)[()]

    def curves_of(self, row: int, outcomes: Sequence[int]) -> list[int]:
        return [ids[k] for ids in self._ids[:, row].tolist() for k in outcomes if ids[k] >= 0]

    def spreads(self, row: int) -> tuple[float, float, float]:
        """The widths of the two uniforms, and the SD of the normal, that `spans` leaves out."""
        wide, narrow, sd = self._delays[row, [WIDE, NARROW, SD]].tolist()
        return wide, narrow, sd

    def gamma(self, row: int) -> tuple[float, float]:
        """The SD and the shape of the gamma that `spans` leaves out."""
        sd, shape = self._delays[row, [GAMMA_SD, GAMMA_SHAPE]].tolist()
        return sd, shape

    def spans(
        self, row: int, curve: int, cuts: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """A curve as short spans of RT: their starts, lengths and masses. None straddles a cut."""
        edges, (mean, limit) = self._edges(row, curve), self._delays[row, [MEAN, LIMIT]]
        if isinstance(self._decisions, Lattice):
            return edges, np.zeros(len(edges)), self._decisions.points(curve)[1]
        if cuts is not None:
            edges = np.union1d(edges, np.clip(cuts, edges[0], edges[-1]))
        ids, delays = np.array([[curve]]), np.array([[[mean, 0, limit]]])
        below = evaluation.evaluate(
            self._decisions, ids, delays, np.array([0, len(edges)]), edges, True
        )
        return edges[:-1], np.diff(edges), np.maximum(np.diff(below[0]), 0)

    def _edges(self, row: int, curve: int) -> Floats:
        """A lattice's times, or the ends of a smooth curve's pieces, as RTs with no spread."""
        decisions, (mean, limit, scale) = self._decisions, self._delays[row, [MEAN, LIMIT, SCALE]]
        if isinstance(decisions, Lattice):
            return np.asarray(decisions.points(curve)[0] * scale + mean)
        knots = decisions.knots[decisions.starts[curve] : decisions.starts[curve + 1]]
        coarse = np.append(knots[:, curves.TIME], knots[-1, curves.TIME] + knots[-1, curves.REACH])
        places = np.arange(len(knots) * _PIECES_PER_KNOT + 1) / _PIECES_PER_KNOT
        return np.asarray(
            np.interp(places, np.arange(len(coarse)), np.minimum(coarse, limit)) + mean
        )

    def _reach(self, row: int) -> float:
        """How far the non-decision time can be from its mean."""
        wide, narrow, sd = self.spreads(row)
        return (wide + narrow) / 2 + NORMAL_REACH * sd + gamma.reach(*self.gamma(row))

    def _delay_moments(self, row: int, room: Floats) -> tuple[Any, Any, Any]:
        """The integrals of 1, d and d² over the delays d (from their mean) up to each `room`."""
        (wide, narrow, sd), reach = self.spreads(row), self._reach(row)
        if reach < NARROWEST or room.min() >= reach:
            kept = room >= 0
            return kept, 0.0, kept * ((wide**2 + narrow**2) / 12 + sd**2 + self.gamma(row)[0] ** 2)
        edges = np.linspace(-reach, reach, _DELAY_CELLS + 1)
        at_zero = Lattice.of_rows(np.ones((1, 1, 1)), np.zeros(1), np.ones(1))
        delays, ends = self._delays[None, [row]], np.array([0, len(edges)])
        delays[..., MEAN] = 0
        below = reading.read(at_zero, np.array([[0]]), delays, ends, edges, True)[0]
        masses, middles = np.diff(below, prepend=0), edges - reach / _DELAY_CELLS
        kept, first, second = (
            np.interp(room, edges, np.cumsum(masses * middles**k)) for k in range(3)
        )
        return kept, first, second
