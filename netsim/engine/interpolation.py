"""Interpolating between a few solutions, where some value differs on every trial.

A log density is smooth in such a value, so a polynomial through Chebyshev's nodes converges
geometrically. It is evaluated by the barycentric formula (Berrut & Trefethen, 2004). Each value
that differs is an axis, and several axes make a product grid.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .simd.compiling import inlined, kernel

_LOG_OF_NOTHING = -600.0  # Below this a density has underflowed, or nearly, and is not smooth.
# Between nodes a log density may pass the highest of them by this much. More would be the ringing
# of a polynomial that does not fit, in which a search could find a false optimum.
_MOST_OVERSHOOT = 2.0
# A grid is laid before the values that it must span are quite known, so it is read a little beyond
# its ends: by this share of its length, over the square of the count of nodes. That multiplies its
# error by at most cosh(2 √2) = 8.5.
_MARGIN = 2.0

Counts = int | tuple[int, ...]
"""How many nodes every axis has, or each one."""


class Grid(NamedTuple):
    """The nodes of each cell and set of parameters.

    Attributes:
        nodes: As [cell, set, axis, node], in rising order unless they are listed.
        counts: How many of them each axis uses.
        is_listed: Whether an axis takes so few values that they are its nodes, and nothing is lost.
    """

    nodes: Floats
    counts: Integers
    is_listed: np.ndarray

    @classmethod
    def between(cls, lows: Floats, highs: Floats, count: Counts) -> "Grid":
        """Chebyshev's extreme points, which include both ends. Those are [cell, set, axis]."""
        counts = np.full(lows.shape[2], count, np.intp)
        turns = np.arange(counts.max(initial=1)) / np.maximum(counts[:, None] - 1, 1)
        shares = (1 - np.cos(np.pi * np.minimum(turns, 1))) / 2
        nodes = lows[..., None] * (1 - shares) + highs[..., None] * shares
        # In one layout, or the kernels would be compiled for each.
        nodes = np.ascontiguousarray(np.clip(nodes, lows[..., None], highs[..., None]))
        return cls(nodes, counts, np.zeros(len(counts), bool))

    @classmethod
    def over(
        cls, values: Floats, cells: Integers, cell_count: int, count: Counts, families: Integers
    ) -> "Grid":
        """With at most `count` nodes an axis, for values as [axis, set, trial]. See `pooled`."""
        most = int(np.full(len(values), count).max(initial=1))
        lows, highs, listed, sizes = spans(values, cells, cell_count, most)
        grid = cls.between(*pooled(lows, highs, families), count)
        for axis in np.flatnonzero(sizes <= grid.counts):
            grid.nodes[:, :, axis] = listed[:, :, axis]
            grid.counts[axis], grid.is_listed[axis] = max(sizes[axis], 1), True
        return grid

    @property
    def size(self) -> int:
        return int(self.counts.prod())

    def points(self) -> Floats:
        """Every combination of nodes, as [cell, set, point, axis]."""
        places = np.indices(self.counts.tolist()).reshape(len(self.counts), self.size).T
        return self.nodes[:, :, np.arange(len(self.counts)), places]

    def reaches(self, lows: Floats, highs: Floats) -> bool:
        """Whether values between these are near enough to be read from it."""
        first, last = self.nodes[..., 0], self.nodes[..., -1]
        room = (last - first) * (_MARGIN / self.counts**2)
        return not ((lows < first - room) | (highs > last + room)).any()


def pooled(lows: Floats, highs: Floats, families: Integers) -> tuple[Floats, Floats]:
    """Spans as [cell, set, axis], widened to be the same for each run of sets with one number.

    Such sets then have the same nodes, so any that differ only in the memory share their solutions.
    """
    firsts = np.flatnonzero(np.diff(families, prepend=-1))
    ends = np.minimum.reduceat(lows, firsts, axis=1), np.maximum.reduceat(highs, firsts, axis=1)
    return ends[0][:, families], ends[1][:, families]


def spans(
    values: Floats, cells: Integers, cell_count: int, most: int = 0
) -> tuple[Floats, Floats, Floats, Integers]:
    """The least, the greatest and the first `most` different values, by [cell, set, axis].

    Last comes each axis's largest count of different values, or more than `most`. The ends are NaN
    where any value is not finite.
    """
    shape = cell_count, values.shape[1], len(values)
    lows, highs, listed = np.full(shape, np.inf), np.full(shape, -np.inf), np.empty((*shape, most))
    _spans(values, cells, lows, highs, listed, sizes := np.zeros(shape, np.intp))
    return lows, highs, listed, sizes.max(axis=(0, 1))


@kernel
def _spans(
    values: Floats, cells: Integers, lows: Floats, highs: Floats, listed: Floats, sizes: Integers
) -> None:
    most = listed.shape[3]
    for axis in range(len(values)):
        for s in range(values.shape[1]):
            for trial in range(len(cells)):
                x, at = values[axis, s, trial], (cells[trial], s, axis)
                if not abs(x) < np.inf:
                    lows[at] = highs[at] = np.nan
                lows[at] = x if x < lows[at] else lows[at]
                highs[at] = x if x > highs[at] else highs[at]
                size, is_new = sizes[at], sizes[at] <= most
                for k in range(size * is_new):
                    is_new &= listed[cells[trial], s, axis, k] != x
                if is_new:
                    for k in range(size, most):
                        listed[cells[trial], s, axis, k] = x
                    sizes[at] += 1


@inlined
def weigh(grid: Grid, cell: int, s: int, point: Floats, weights: Floats, work: Floats) -> None:
    """Fill in the weight of each of the grid's points. `work` has room for one axis's nodes."""
    size, weights[0] = 1, 1.0
    for axis in range(len(grid.counts)):
        count, x = grid.counts[axis], point[axis]
        if not grid.is_listed[axis]:
            low, high = grid.nodes[cell, s, axis, 0], grid.nodes[cell, s, axis, count - 1]
            room = (high - low) * (_MARGIN / (count * count))
            x = min(max(x, low - room), high + room)
        total, sign, hit = 0.0, 1.0, -1
        for k in range(count):
            gap = x - grid.nodes[cell, s, axis, k]
            hit = k if gap == 0 else hit
            work[k] = sign * (0.5 if k == 0 or k == count - 1 else 1.0) / gap
            total, sign = total + work[k], -sign
        if hit >= 0 or not 0 < abs(total) < np.inf:  # The nodes may be too close to tell apart.
            for k in range(count):
                work[k] = k == max(hit, 0)
            total = 1.0
        for place in range(size - 1, -1, -1):
            share = weights[place] / total
            for k in range(count):
                weights[place * count + k] = share * work[k]
        size *= count


def blend(
    grid: Grid, values: Floats, first: int, at_nodes: Floats, columns: Integers, cells: Integers,
    trials: Integers,
) -> Floats:  # fmt: skip
    """Interpolate densities or CDFs through their logs.

    Args:
        grid: The nodes.
        values: Each trial's own values, as [axis, set, trial].
        first: The number of the first set that `at_nodes` holds.
        at_nodes: What to interpolate, as [set, point, column]. It is overwritten.
        columns: Each query's column.
        cells: Each query's cell.
        trials: Each query's trial.
    """
    with np.errstate(divide="ignore"):
        logs = np.log(at_nodes, out=at_nodes)
    blended = np.empty((len(logs), len(trials)))
    _blend(grid, values, first, logs, columns, cells, trials, blended)
    return np.exp(blended, out=blended)


@inlined
def _on_a_line(nodes: Floats, x: float, logs: Floats, column: int) -> float:
    """The usual case, several times faster: one axis, and a point between its nodes. Else NaN."""
    above = below = 0.0
    least, most, sign, last = np.inf, -np.inf, 1.0, len(nodes) - 1
    for k in range(len(nodes)):
        weight, value = (
            sign * (0.5 if k == 0 or k == last else 1.0) / (x - nodes[k]),
            logs[k, column],
        )
        above, below, sign = above + weight * value, below + weight, -sign
        least, most = min(least, value), max(most, value)
    if least < _LOG_OF_NOTHING or not (nodes[0] < x < nodes[last] and 0 < abs(below) < np.inf):
        return np.nan
    return min(above / below, most + _MOST_OVERSHOOT)


@kernel
def _blend(
    grid: Grid, values: Floats, first: int, logs: Floats, columns: Integers, cells: Integers,
    trials: Integers, blended: Floats,
) -> None:  # fmt: skip
    weights, work = np.empty(logs.shape[1]), np.empty(grid.nodes.shape[3])
    point, is_one_line = np.empty(len(values)), len(values) == 1 and not grid.is_listed[0]
    for s in range(len(logs)):
        for q in range(len(trials)):
            if is_one_line:
                x, nodes = values[0, first + s, trials[q]], grid.nodes[cells[q], first + s, 0]
                blended[s, q] = _on_a_line(nodes, x, logs[s], columns[q])
                if not np.isnan(blended[s, q]):
                    continue
            for axis in range(len(values)):
                point[axis] = values[axis, first + s, trials[q]]
            weigh(grid, cells[q], first + s, point, weights, work)
            total, least, most = 0.0, np.inf, -np.inf
            for k in range(len(weights)):
                if weights[k]:
                    value = logs[s, k, columns[q]]
                    total += weights[k] * value
                    least, most = min(least, value), max(most, value)
            if least < _LOG_OF_NOTHING:
                # A mean of the densities themselves, with weights that cannot be negative
                total = squares = 0.0
                for k in range(len(weights) * (most > -np.inf)):
                    squares += weights[k] ** 2
                    total += weights[k] ** 2 * np.exp(logs[s, k, columns[q]])
                total = np.log(total / squares) if total else -np.inf
            blended[s, q] = min(total, most + _MOST_OVERSHOOT)
