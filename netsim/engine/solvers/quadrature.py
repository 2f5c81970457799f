"""Integrating over an accumulator's once-a-trial draws, by quadrature.

A row of inputs at one level of refinement is a run. Draws in the drift, the separation or the noise
turn a run into many members, one for each combination of their nodes, whose solutions are mixed.
Draws in the start alone are cheaper: they become starting points within each member.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...model import Expr, Value, as_expr, clip, find, is_affine, rewriter, substitute, walk
from ..stepping.draws import beta_shape
from ..tape.formulas import Formulas
from .protocol import Unresolved

_CLOSEST_START = 1e-6  # To a bound, as a share of the separation.

# Evenly spaced normal nodes span this many SDs each way, and leave out 2e-6 and 1e-7 of the mass.
_NORMAL_SPAN, _REFINED_NORMAL_SPAN = 4.8, 5.3
# A drift's effect on a CDF is steep, so a middling number of normal nodes do best if drawn in, by
# the root of `_UNNARROWED` / their number. On the diffusion model, 8 then err a fifth as much as
# plain Gauss-Hermite's, and 12 do as well as 16 that are evenly spaced.
_UNNARROWED, _MOST_NARROWING, _NARROWED_COUNTS = 5.12, 0.6, range(7, 25)

# The numbers of nodes at level 0, tuned on the diffusion model with `eta` and `s_z`.
_BETA_NODES = 12
_FEWEST_STARTS, _STARTS_PER_CROWDING, _MOST_STARTS = 3, 3, 16
_LEAST_ROOM = 0.02  # A range of starts nearer a bound than this counts as this near.
_FEWEST_MEMBERS = 8  # Fewer would do for the CDF, but not for the density far into its tail.
# Some reaches, and the numbers of members with which the CDF errs by up to about 2e-5 there.
_MEMBERS_BY_REACH = {
    "normal": ((1.8, 2.4, 3.0, 3.8, 4.9, 5.0, 14.8), (_FEWEST_MEMBERS, 10, 14, 18, 24, 28, 64)),
    "uniform": ((1.0, 1.001, 2.8, 14.8), (_FEWEST_MEMBERS, 16, 16, 64)),
}
_UNKNOWN_REACH = {"normal": 16.0, "uniform": 8.0}  # Large, to be safe.
_MOST_COMBINATIONS = 4096  # Several draws have their nodes thinned to give no more.

# The factors by which those grow with each level. Starts cost little, and converge slowly if their
# range touches a bound.
_MEMBER_GROWTH, _START_GROWTH, _COMBINATION_GROWTH = 1.5, 1.8, 2.5
# Refinement stops at this many members in a run, or starts in all of them: some seconds' work.
_MEMBER_LIMIT, _START_LIMIT = 30_000, 4_000_000

# The survey's columns. Each draw's spread and its reach follow from _DRAWS on.
_START, _EXCESS, _DRAWS = range(3)


class Members(NamedTuple):
    """The processes to solve, in the order of their runs: all rows at one level, then the next."""

    inputs: Floats  # [member, input], and then the values of the draws, unless all are 0.
    starts: Floats  # [member, node], as shares of the separation.
    start_weights: Floats
    levels: Floats
    runs: Integers
    weights: Floats  # Each member's share of its run.

    def of(self, which: Integers) -> "Members":
        return Members._make(each[which] for each in self)


class Quadrature:
    """The nodes for one accumulator's draws.

    Attributes:
        outer: The draws that make members.
    """

    def __init__(
        self, inputs: Sequence[str], drift: Expr, separation: Expr, noise: Expr, start: Expr
    ) -> None:
        self.outer = find("draw", drift, separation, noise)
        self._inner = [draw for draw in find("draw", start) if draw not in set(self.outer)]
        at_rest: dict[Expr, Value] = dict.fromkeys(self.outer + self._inner, 0.0)

        # A draw's reach is how far it usually moves the start, or the drift in noise² / separation.
        at_first = rewriter(lambda node: {"t": 0, "activation": 1}.get(node.op))
        scaled_drift = drift * at_first(separation) / at_first(noise) ** 2
        excess = abs(substitute(start, at_rest) - 0.5) - 0.5
        columns: list[Value] = []
        for draw in self.outer:
            columns += [draw.args[0], _reach(scaled_drift, draw, at_rest)]
        for draw in self._inner:
            spread, reach = draw.args[0], _reach(start, draw, at_rest)
            columns += [spread, reach]
            if draw.data != "normal":  # A uniform's spread is its width, and a beta's width is 1.
                excess += reach / 2 if draw.data == "uniform" else reach / (2 * spread + 1e-300)
        start = clip(start, _CLOSEST_START, 1 - _CLOSEST_START)
        self._survey = Formulas(inputs, [substitute(start, at_rest), excess, *columns])
        self._start = Formulas(inputs, [start], self.outer + self._inner)

    def members(self, rows: Floats, levels: tuple[float, ...]) -> tuple[Members, Floats]:
        """The members of each row at each level, and how far each row's starts pass a bound."""
        survey = self._survey(rows)
        if np.count_nonzero(survey[:, _DRAWS::2]):
            return self._with_draws(rows, survey, levels), survey[:, _EXCESS]
        row_of, level_of, runs, ones = _single_members(len(rows), levels)
        starts = survey[:, _START : _START + 1].take(row_of, axis=0)
        members = Members(rows.take(row_of, axis=0), starts, ones[:, None], level_of, runs, ones)
        return members, survey[:, _EXCESS]

    def _with_draws(self, rows: Floats, survey: Floats, levels: tuple[float, ...]) -> Members:
        """Each row gets the members that it needs, so one wide spread does not slow its batch."""
        spreads, split = survey[:, _DRAWS::2].T, len(self.outer)
        reaches = np.fmax(survey[:, _DRAWS + 1 :: 2].T, 0)  # Not a number counts as 0.
        reaches[split:] /= np.fmax(-survey[:, _EXCESS], _LEAST_ROOM)
        is_spread = np.count_nonzero(spreads, axis=1) > 0
        outer = np.empty((len(rows), split))
        for k, draw in enumerate(self.outer):
            outer[:, k] = _member_nodes(draw.data, reaches[k]) * is_spread[k]
        inner = [
            _start_nodes(draw.data, reaches[k].max()) * is_spread[k]
            for k, draw in enumerate(self._inner, split)
        ]
        groups = [np.arange(len(rows))]
        if (outer != outer[0]).any():
            kinds, kind_of = np.unique(outer, axis=0, return_inverse=True)
            groups = [np.flatnonzero(kind_of.ravel() == k) for k in range(len(kinds))]
        parts = [
            self._alike(
                rows[own], spreads[:, own], outer[own[0]], inner, level, k * len(rows) + own
            )
            for k, level in enumerate(levels)
            for own in groups
        ]
        members = _joined(parts)
        return members.of(members.runs.argsort(kind="stable")) if len(groups) > 1 else members

    def _alike(
        self, rows: Floats, spreads: Floats, outer: Floats, inner: list[int], level: float,
        runs: Integers,
    ) -> Members:  # fmt: skip
        """For rows that need the same numbers of `outer` and `inner` nodes at level 0."""
        outer_counts = _thinned((outer * _MEMBER_GROWTH**level).tolist(), level)
        inner_counts = _thinned([count * _START_GROWTH**level for count in inner], level)
        split = len(self.outer)
        each, starts_each = math.prod(outer_counts), math.prod(inner_counts)
        if level > 0 and (each > _MEMBER_LIMIT or each * starts_each > _START_LIMIT):
            raise Unresolved("its draws would need too many combinations of values")
        inputs, weights = _with_nodes(rows, self.outer, spreads[:split], outer_counts, level)
        inner_spreads = spreads[split:].repeat(each, axis=1)
        starting, start_weights = _with_nodes(
            inputs, self._inner, inner_spreads, inner_counts, level
        )
        starts = self._start(starting).reshape(start_weights.shape)
        levels = np.full(len(inputs), float(level))
        return Members(inputs, starts, start_weights, levels, runs.repeat(each), weights.ravel())


@functools.lru_cache(maxsize=64)
def _single_members(
    rows: int, levels: tuple[float, ...]
) -> tuple[Integers, Floats, Integers, Floats]:
    """With one member to a run: each one's row, level, run and weight."""
    runs = np.arange(rows * len(levels))
    return runs % rows, np.array(levels, float).repeat(rows), runs, np.ones(len(runs))


def _joined(parts: list[Members]) -> Members:
    """Where a part has fewer starts, its first is repeated with no weight."""
    if len(parts) == 1:
        return parts[0]
    most = max(part.starts.shape[1] for part in parts)
    for k, part in enumerate(parts):
        is_own = np.arange(most) < part.starts.shape[1]
        nodes = np.arange(most) * is_own
        weights = part.start_weights.take(nodes, axis=1) * is_own
        parts[k] = part._replace(starts=part.starts.take(nodes, axis=1), start_weights=weights)
    return Members(*map(np.concatenate, zip(*parts, strict=True)))


def _reach(formula: Expr, draw: Expr, at_rest: dict[Expr, Value]) -> Expr:
    """How far a draw of its usual size moves a formula, or 0 if that is not one fixed number."""

    def slope(node: Expr) -> Expr | float | None:
        if node is draw:
            return draw.args[0]
        is_term = node.op in ("add", "subtract")
        if is_term and sum(draw in set(walk([arg])) for arg in node.args) == 1:
            return rewrite(next(arg for arg in node.args if draw in set(walk([arg]))))
        return at_rest.get(node)

    rewrite = rewriter(slope)
    moved = rewrite(formula)
    is_fixed = is_affine(formula, lambda node: node is draw) and not moved.depends
    return abs(moved) if is_fixed else as_expr(0)


def _member_nodes(kind: str, reaches: Floats) -> Floats:
    """Accuracy is a logistic function of the drift, so the nodes must keep pace with its reach."""
    if kind == "beta":
        return np.full(len(reaches), _BETA_NODES)
    if not reaches.any():
        reaches = reaches + _UNKNOWN_REACH[kind]
    return np.asarray(2 * np.ceil(np.interp(reaches, *_MEMBERS_BY_REACH[kind]) / 2))


def _start_nodes(kind: str, crowding: float) -> int:
    """`crowding` is the width of the range of starts, over its distance from a bound."""
    if kind == "beta":
        return _BETA_NODES
    if kind == "normal" or not crowding > 0:
        return _MOST_STARTS
    return math.ceil(min(_FEWEST_STARTS + _STARTS_PER_CROWDING * crowding, _MOST_STARTS))


def _thinned(counts: list[float], level: float) -> list[int]:
    """Whole numbers of nodes, whose product is within the level's limit. No spread needs only 1."""
    wanted = [count for count in counts if count]
    share = min(_MOST_COMBINATIONS * _COMBINATION_GROWTH**level / math.prod(wanted), 1.0)
    return [math.ceil(count * share ** (1 / len(wanted))) if count else 1 for count in counts]


def _with_nodes(
    rows: Floats, draws: list[Expr], spreads: Floats, counts: list[int], level: float
) -> tuple[Floats, Floats]:
    """Each row with every combination of the draws' nodes, and weights as [row, combination]."""
    given, (size, filled) = rows, rows.shape
    if not draws:
        return rows, np.ones((size, 1))
    rows, weights = np.zeros((size, filled + len(draws))), np.ones((size, 1))
    rows[:, :filled] = given
    for k, (draw, count) in enumerate(zip(draws, counts, strict=True)):
        if count > 1:
            values, shares = _nodes(draw.data, spreads[k], count, level)
            rows = rows.repeat(count, axis=0)
            rows.reshape(*weights.shape, count, -1)[..., filled + k] = values[:, None]
            weights = (weights[:, :, None] * shares[:, None]).reshape(size, -1)
    return rows, weights


def _nodes(kind: str, spreads: Floats, count: int, level: float) -> tuple[Floats, Floats]:
    """Values and weights, with a row for each spread, or one row of weights for all."""
    if kind == "beta":
        rules = np.array([_beta_rule(sd, count) for sd in spreads.tolist()])
        return rules[:, 0], rules[:, 1]
    if kind == "normal" and count in _NARROWED_COUNTS:
        values, weights = _narrowed_rule(count)
    elif kind == "normal":
        values, weights = normal_rule(count, _REFINED_NORMAL_SPAN if level > 0 else _NORMAL_SPAN)
    else:
        values, weights = _beta_rule(12**-0.5, count)  # Beta(1, 1) is the uniform.
    return spreads[:, None] * values, weights[None]


@functools.cache
def normal_rule(count: int, span: float = _NORMAL_SPAN) -> tuple[Floats, Floats]:
    """Gauss-Hermite for few nodes. Past that, even spacing copes better with a steep logistic."""
    if count <= _FEWEST_MEMBERS:
        values, weights = np.polynomial.hermite_e.hermegauss(count)
    else:
        values = np.linspace(-span, span, count)
        weights = np.exp(-(values**2) / 2)
    return values, weights / weights.sum()


@functools.cache
def _narrowed_rule(count: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite for a narrower normal, with the ratio of the two normals in its weights."""
    values, weights = np.polynomial.hermite_e.hermegauss(count)
    narrowing = max(math.sqrt(_UNNARROWED / count), _MOST_NARROWING)
    weights = weights * np.exp(values**2 * (1 - narrowing**2) / 2)
    return narrowing * values, weights / weights.sum()


@functools.lru_cache(maxsize=256)
def _beta_rule(sd: float, count: int) -> tuple[Floats, Floats]:
    """Gauss-Jacobi, by Golub & Welsch's (1969) method, since scipy's overflows for a small sd."""
    if sd < 1e-9:
        return np.zeros(count), np.full(count, 1 / count)
    k, twice = np.arange(2, count), 2 * beta_shape(sd)
    rest = np.sqrt(k * (k + twice - 2) / ((2 * k + twice - 1) * (2 * k + twice - 3))) / 2
    values, vectors = np.linalg.eigh(np.diag([sd, *rest], -1))
    return values, vectors[0] ** 2
