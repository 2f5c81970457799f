"""Solving an accumulator exactly: choosing the solver, and integrating over its draws."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ...arrays import Floats
from ...errors import LimitError, ModelError
from ...model import (
    DRAW,
    TIME,
    Accumulator,
    Condition,
    Expr,
    Structure,
    Value,
    as_expr,
    clip,
    dt,
    find,
    formulas,
    is_affine,
    minimum,
    rewriter,
    sqrt,
    substitute,
    t,
)
from ..distributions.curves import Curves, Samples, mix, tabulate
from ..stepping import draws
from ..stepping.clock import affine_parts, clock_of, is_draw
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.formulas import Formulas
from ..tape.machine import SETUP, TICK
from . import marching
from .drive import Drive
from .solvability import at_first, breaks_in, is_solvable, reach_of
from .trajectories import Trajectories
from .wiener import solve_constant

WIENER = "Wiener series"

# The survey's columns: the lesser of the separation and the noise, the overreach, and then each
# draw's spread and reach.
_LEAST, _OVERREACH, _SPREADS = range(3)
_CLOSEST = 1e-6
_NO_CURVES = Curves(np.zeros(1, np.intp), np.zeros((0, 0)))


def plan_passage(
    structure: Structure, condition: Condition, name: str, may_switch: bool = True
) -> Passage | None:
    """A solver for the named accumulator, or None if its structure allows none."""
    node = next(each for each in structure.accumulators if each.name == name)
    switches = {each.data for each in find("outcome", node.drift)}
    if len(switches) > may_switch or not is_solvable(structure, condition, node):
        return None
    selector = None
    for other in switches:
        selector = plan_passage(structure, condition, other, may_switch=False)
        if selector is None or set(selector.draws).intersection(find("draw", *formulas(node))):
            return None
    return Passage(structure, condition, node, selector)


class Passage:
    """The decision times of one accumulator, for many rows of inputs at once.

    Draws in the start alone become starting points within one solution. A normal draw added to a
    constant drift has a closed form. Every other draw multiplies the number of solutions.
    """

    def __init__(
        self,
        structure: Structure,
        condition: Condition,
        node: Accumulator,
        selector: Passage | None,
    ) -> None:
        self.structure, self.selector = structure, selector
        plain = partial(substitute, values={dt: structure.step})
        drift, separation, noise = plain(node.drift), plain(node.separation), abs(plain(node.noise))
        start = substitute(plain(node.start), {t: 0})
        self.is_constant = not (drift + separation + noise).depends & ~DRAW
        self.draws = find("draw", drift, separation, noise, start)
        eta = as_expr(0)
        if self.is_constant and is_affine(drift, is_draw):
            elsewhere = set(find("draw", separation, noise, start))
            if all(d.data == "normal" and d not in elsewhere for d in find("draw", drift)):
                drift, spreads = affine_parts(drift, find("draw", drift))
                eta = as_expr(sqrt(sum(spread * spread for spread in spreads)))
        self.outer = find("draw", drift, separation, noise)
        self.inner = [draw for draw in find("draw", start) if draw not in set(self.outer)]
        given = self.outer + self.inner

        self._survey = Formulas(structure.inputs, self._surveyed(drift, separation, noise, start))
        self._start = Formulas(structure.inputs, [clip(start, _CLOSEST, 1 - _CLOSEST)], given)
        if self.is_constant:
            self._process = Formulas(structure.inputs, [drift, separation, noise, eta], self.outer)
        else:
            self._lay_drive(condition, drift, separation, noise)

    def _surveyed(self, drift: Expr, separation: Expr, noise: Expr, start: Expr) -> list[Value]:
        """What the choice of nodes rests on: see _LEAST, _OVERREACH and _SPREADS."""
        at_rest: dict[Expr, Value] = dict.fromkeys(self.outer + self.inner, 0.0)
        separation, noise = at_first(separation), at_first(noise)
        overreach = abs(substitute(start, at_rest) - 0.5) - 0.5
        spreads: list[Value] = []
        for draw in self.outer:
            spreads += [draw.args[0], reach_of(drift * separation / noise**2, draw, at_rest)]
        for draw in self.inner:
            spread, reach = draw.args[0], reach_of(start, draw, at_rest)
            spreads += [spread, reach]
            overreach += {"uniform": reach / 2, "beta": reach / (2 * spread + 1e-300)}.get(
                draw.data, 0
            )
        return [substitute(minimum(separation, noise), at_rest), overreach, *spreads]

    def _lay_drive(self, condition: Condition, drift: Expr, separation: Expr, noise: Expr) -> None:
        assembler, reads = Assembler(self.structure.inputs), find("activation", drift, noise)
        leaves = {draw: register(assembler.allocate(), DRAW) for draw in self.outer}
        leaves |= {leaf: register(assembler.allocate(), OWN_STATE) for leaf in [t, *reads]}
        earlier = t * (1 - 1e-5)
        growth = (separation - substitute(separation, {t: earlier})) / (separation * (t - earlier))
        outcomes = find("outcome", drift)
        drifts = [
            substitute(drift, dict.fromkeys(outcomes, k))
            for k in (0, 1, -1)[: 1 + 2 * bool(outcomes)]
        ]
        outputs = [separation, growth if separation.depends & TIME else as_expr(0), noise, *drifts]
        translate = rewriter(leaves.get)
        breaks = assembler.hold(SETUP, list(map(translate, breaks_in(outputs[:1] + outputs[2:]))))
        registers = assembler.hold(TICK, list(map(translate, outputs)))
        self._drive = Drive(
            assembler.finish(),
            leaves[t].data,
            np.array(registers, np.int32),
            np.array(list(dict.fromkeys(breaks)), np.int32),
            np.zeros((0, 0, 0)),
            np.zeros((0, 2)),
            _NO_CURVES,
        )
        self._clock = clock_of(self.structure, condition)
        self._trajectories = Trajectories(self.structure, condition, reads) if reads else None

    @property
    def method(self) -> str:
        if self.selector:
            return "coupled first-passage densities"
        return WIENER if self.is_constant else "first-passage solver"

    def solve(self, rows: Floats) -> tuple[Curves, Floats]:
        """Two curves for each row, the upper bound's and the lower's; and its overreach.

        That is the share of the separation by which its range of starts passes a bound.
        """
        survey = self._survey(rows)
        columns = survey.T.tolist()  # Plain floats are quicker for the usual handful of rows.
        if not (min(columns[_LEAST]) > 0 and math.isfinite(sum(map(sum, columns)))):
            raise ModelError(
                "An accumulator's separation and noise must start positive and finite."
            )
        overreach, has_spread = survey[:, _OVERREACH], list(map(any, columns[_SPREADS::2]))
        inputs, outer_weights = self._with_nodes(rows, survey, self.outer, has_spread, 0)
        members = outer_weights.shape[1]
        survey = survey.repeat(members, axis=0) if members > 1 else survey
        with_starts, weights = self._with_nodes(
            inputs, survey, self.inner, has_spread, len(self.outer)
        )
        starts = self._start(with_starts).reshape(weights.shape)
        if self.is_constant:
            processes = self._process(inputs)
            if not math.isfinite(processes.sum()) or processes[:, 1:3].min() <= 0:
                raise ModelError("An accumulator's drift must be finite, and its bounds apart.")
            samples = solve_constant(processes, starts, weights)
        else:
            samples = self._march(rows, members, inputs, starts, weights)
        curves = tabulate(samples)
        return tabulate(mix(samples, curves, outer_weights)) if members > 1 else curves, overreach

    def _with_nodes(
        self, rows: Floats, survey: Floats, which: list[Expr], has_spread: list[bool], first: int
    ) -> tuple[Floats, Floats]:
        """Each row repeated for every combination of the draws' nodes, and their weights."""
        given, (count, filled) = rows, rows.shape
        rows, weights = np.zeros((count, filled + len(which))), np.empty((count, 1))
        rows[:, :filled], weights[:] = given, 1
        for k, draw in enumerate(which):
            if has_spread[first + k]:
                spreads, reaches = survey.T[_SPREADS + 2 * (first + k) :][:2]
                count = self._node_count(draw, reaches, -survey[:, _OVERREACH])
                values, shares = draws.nodes(draw.data, spreads, count)
                rows = rows.repeat(count, axis=0)
                rows.reshape(*weights.shape, count, -1)[..., filled + k] = values[:, None]
                weights = (weights[:, :, None] * shares[:, None]).reshape(len(survey), -1)
        return rows, weights

    def _node_count(self, draw: Expr, reaches: Floats, room: Floats) -> int:
        """A start's reach is a share of the separation. A drift's is in noise² / separation."""
        if draw.data == "beta":
            return 12
        if draw in set(self.inner):
            crowding = (reaches / np.maximum(room, 0.02)).max()
            is_known = draw.data == "uniform" and crowding > 0
            return min(3 + math.ceil(3 * crowding), 16) if is_known else 16
        steepness = reaches.max() or (16.0 if draw.data == "normal" else 8.0)  # Unknown: be safe.
        return 8 if steepness < 1 else 8 * min(math.ceil(0.6 + 0.5 * steepness), 8)

    def _march(
        self, rows: Floats, members: int, inputs: Floats, starts: Floats, weights: Floats
    ) -> Samples:
        drive = self._drive
        if self._trajectories:
            timing = self._clock.timing(rows.repeat(members, axis=0))
            trajectories = self._trajectories(rows).repeat(members, axis=0)
            grids = np.column_stack([-timing.lead, timing.step])
            drive = drive._replace(trajectories=trajectories, grids=grids)
        if self.selector:
            drive = drive._replace(selector=self.selector.solve(rows.repeat(members, axis=0))[0])
        for capacity in (128, 1024, 8192, 65536):
            samples = Samples.blank(len(inputs), 2, capacity)
            fault = marching.solve_driven(drive, inputs, starts, weights, samples)
            if fault != marching.OUT_OF_KNOTS:
                break
        if fault == marching.NOT_FINITE:
            raise ModelError(
                "An accumulator's drift, bounds or noise stopped being finite numbers."
            )
        if fault:
            raise LimitError(
                "The drift is too strong or changes too fast, against the noise, for the exact "
                "solver. Use ns.simulate(model, method='steps')."
            )
        return samples
