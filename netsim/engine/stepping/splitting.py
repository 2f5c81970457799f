"""Step-size control for accumulators: where a tick must be split into shorter moves.

An accumulator moves by the Euler-Maruyama method, with its drift and noise read midway through
each move. A move is a whole tick, unless that would be too coarse: at a switch, a brief pulse, a
singular onset, a fast-moving bound, a start near a bound, narrow bounds or a strong leak.

The test is made on the formulas, by interval arithmetic, and not on any trial's path. So all
trials make the same moves, the control costs next to nothing, and it biases no path.
"""

from functools import reduce
from typing import Any

import numpy as np

from ...arrays import Floats
from ...model import (
    COMPARISONS,
    DRAW,
    TIME,
    Accumulator,
    EvidenceNode,
    Expr,
    Structure,
    Value,
    as_expr,
    dt,
    find,
    formulas,
    maximum,
    minimum,
    sqrt,
    substitute,
    t,
    walk,
)
from ..simd.compiling import helper
from ..simd.lanes import LANES
from ..simd.random import Words
from ..tape.formulas import Formulas
from ..tape.intervals import Interval, enclose
from ..tape.machine import FIRST_INPUT, SETUP, Tape, run
from .clock import ROUNDING, Clock

# How much each thing may change within a move, in SDs of one tick's noise. With these values,
# the cases in tests/engine/test_splitting.py are within 0.003 of the true CDF, or 0.01 if the
# whole decision takes a few ms. The built-in models' defaults split no tick except at a switch.
_BOUND_CHANGE, _VARIANCE_CHANGE = 0.25, 0.02
# The drift's change times the move's length bounds the error in the evidence gained. A jump can
# reach half of that bound. A smooth drift stays far below it, since its middle is what is read.
_DRIFT_JUMP, _DRIFT_CHANGE = 0.01, 0.04
# An event whose time is drawn is hit on some trials and missed on others, which averages out.
_RANDOM_EVENT = 0.5
_LEAST_SD = 0.02  # Of the separation. It sets the scale where there is little or no noise.
# A drift may carry the evidence no further in one move than the noise does, or than this share of
# the separation. Otherwise a move would be longer than the spread of the decision times.
_STRIDE = 0.01
_LEAK = 0.02  # Rate times length. Euler's method then inflates the variance by 1%.

# The correction for crossings within a move assumes that the density is smooth on the scale of
# the move's noise. So the start and the other bound must be several of its SDs away.
_SDS_TO_THE_START, _SDS_BETWEEN_BOUNDS = 5, 10
_SPREADING = 1 / 24  # As the paths spread, a move may last this share of the time so far.
_SHORT_ENOUGH_FOR_A_START = 1e-5  # In ticks, for starts that reach right up to a bound.
_SHORT_ENOUGH = 1 / 64  # In ticks, where a criterion may hold throughout. It caps the cost.
_START_SDS, _EVENT_SDS = 2, 3  # How far a draw is taken to reach.

# A singular onset takes a few hundred ever shorter moves. A formula that never calms down gets
# this many, and from then on no move is shorter than 1 / _MOST_MOVES_A_TICK.
_FREE_MOVES, _MOST_MOVES_A_TICK = 4096, 256
_SHORTEST, _PRECISION = 1e-40, 2.0**-40  # The least move in ticks, and as a share of the time.

_POSITION, _LENGTH = Expr("input", data=" position"), Expr("input", data=" length")


def roughness_test(structure: Structure, clock: Clock) -> Formulas:
    """Whether some move is too coarse within a span, given its position and length in ticks.

    These two follow a row's inputs. A span of several ticks stands for each of them.
    """
    begin = _POSITION * clock.tick - clock.lead
    span = Interval(begin, begin + _LENGTH * clock.tick)
    nodes = map(_with_two_bounds, structure.accumulators)
    tests = [_Criteria(node, span, clock.tick).any_applies() for node in nodes]
    # A stimulus may start the trial before time 0. Accumulators wait for 0, so a move ends there.
    rounding = ROUNDING * clock.tick
    straddles_start = (span.low < -rounding) & (_LENGTH > _SHORT_ENOUGH)
    has_started = span.high > rounding if not clock.lead.is_number(0) else 1
    is_rough = reduce(maximum, tests, straddles_start) * has_started if tests else as_expr(0)
    inputs = [*structure.inputs, _POSITION.data, _LENGTH.data]
    return Formulas(inputs, [substitute(is_rough, {dt: clock.step})])


def _with_two_bounds(node: EvidenceNode) -> Accumulator:
    """A runner needs the same moves as if it had a second bound, as far below its usual start."""
    if isinstance(node, Accumulator):
        return node
    usual = substitute(node.start, {t: 0} | dict.fromkeys(find("draw", node.start), 0))
    separation = 2 * (node.threshold - usual)
    start = 0.5 + (node.start - usual) / separation
    return Accumulator(node.name, node.drift, separation, start, node.noise)


class _Criteria:
    """The ways in which a move within a span of time can be too coarse for one accumulator.

    Each is a formula that is 1 if it applies.
    """

    def __init__(self, node: Accumulator, span: Interval, tick: Expr) -> None:
        self.node, self.time = node, Interval(maximum(span.low, 0), span.high)
        self.timing_draws = _draws_that_shift_time(node)
        self.share = minimum(_LENGTH, 1)  # The move's length in ticks.
        self.seconds = self.share * tick
        self.separation, self.noise = self._range(node.separation), self._range(abs(node.noise))
        self.variance = self.noise.high**2 * self.seconds  # Of the move.
        self.sd = maximum(self.noise.low * sqrt(tick), _LEAST_SD * abs(self.separation.low))
        self.evidence = self.separation.low / 4  # A typical size.

    def any_applies(self) -> Any:
        changes = [self._bounds_move(), self._noise_changes(), self._start_is_near_a_bound()]
        lasting = [self._bounds_are_narrow()]  # These may hold for a whole trial, at any length.
        for outcome in (0, 1, -1) if find("outcome", self.node.drift) else (0,):
            drift = self._range(self.node.drift, self.evidence, outcome)
            changes.append(self._drift_changes(drift))
            lasting.append(self._drift_is_strong(drift))
            if self.timing_draws:
                lasting.append(self._random_event_may_come(outcome))
            if find("evidence", self.node.drift):
                lasting.append(self._leak_is_strong(drift, outcome))
        applies = reduce(maximum, changes, reduce(maximum, lasting) & (self.share > _SHORT_ENOUGH))
        return applies & (self.separation.high > 0)  # Bounds that have met end every path.

    def _drift_changes(self, drift: Interval) -> Any:
        of_time = [each for each in walk([self.node.drift]) if each.depends & TIME]
        jumps = any(each.op in (*COMPARISONS, "floor") for each in of_time)
        return drift.width * self.seconds > (_DRIFT_JUMP if jumps else _DRIFT_CHANGE) * self.sd

    def _bounds_move(self) -> Any:
        return self.separation.width / 2 > _BOUND_CHANGE * self.sd

    def _noise_changes(self) -> Any:
        return self.variance - self.noise.low**2 * self.seconds > _VARIANCE_CHANGE * self.sd**2

    def _start_is_near_a_bound(self) -> Any:
        start = enclose(
            substitute(self.node.start, {t: 0}),
            lambda each: _reaching(each, _START_SDS) if each.op == "draw" else None,
        )
        first_separation = self._range(substitute(self.node.separation, {t: 0})).low
        room = maximum(minimum(start.low, 1 - start.high), 0) * first_separation
        allowed = (room / _SDS_TO_THE_START) ** 2 + self.noise.high**2 * self.time.low * _SPREADING
        return (self.variance > allowed) & (self.share > _SHORT_ENOUGH_FOR_A_START)

    def _bounds_are_narrow(self) -> Any:
        return _SDS_BETWEEN_BOUNDS * sqrt(self.variance) > self.separation.low

    def _drift_is_strong(self, drift: Interval) -> Any:
        stride = maximum(drift.high, -drift.low) * self.seconds
        return stride > maximum(sqrt(self.variance), _STRIDE * self.separation.low)

    def _random_event_may_come(self, outcome: int) -> Any:
        drift = self._range(self.node.drift, self.evidence, outcome, _EVENT_SDS)
        return drift.width * self.seconds > _RANDOM_EVENT * self.sd

    def _leak_is_strong(self, drift: Interval, outcome: int) -> Any:
        opposite = self._range(self.node.drift, -self.evidence, outcome)
        return abs(opposite.low - drift.low) * self.seconds > _LEAK * 2 * self.evidence

    def _range(
        self, formula: Expr, evidence: Value = 0, outcome: int = 0, reach: float = 0
    ) -> Interval:
        """A formula's range over the span, and over `reach` SDs of the draws that shift time.

        Whatever else varies has one typical value: a draw its SD, an activation 1.
        """

        def leaf(each: Expr) -> Interval | None:
            if each is t:
                return self.time
            if each in self.timing_draws:
                return _reaching(each, reach)
            typical = {"evidence": evidence, "outcome": outcome}.get(each.op, 1)
            point = _sd(each) if each.op == "draw" else as_expr(typical)
            return Interval(point, point) if each.depends else None

        return enclose(formula, leaf)


def _draws_that_shift_time(node: Accumulator) -> set[Expr]:
    """The draws that meet time inside a comparison or a curve, as a random onset does."""
    plain = "add", "subtract", "multiply", "divide", "where"
    mixed = [n for n in walk(formulas(node)) if n.depends & TIME and n.depends & DRAW]
    return set(find("draw", *(n for n in mixed if n.op not in plain)))


def _sd(draw: Expr) -> Expr:
    return abs(draw.args[0]) * (12**-0.5 if draw.data == "uniform" else 1)


def _reaching(draw: Expr, sds: float) -> Interval:
    if not sds:
        return Interval(zero := as_expr(0), zero)
    reach = _sd(draw) * (min(sds, 3**0.5) if draw.data == "uniform" else sds)
    return Interval(-reach, reach)


@helper
def next_move(
    test: Tape, verdict: int, memory: Floats, words: Words,
    inputs: int, position: float, moves: int,
) -> float:  # fmt: skip
    """How far the next move may go, in ticks. Above 1, that many whole ticks are all smooth.

    Each run of the `test` tries LANES lengths, each half the last. `memory` holds the row's
    `inputs`, and `moves` were made before this one.
    """
    rest = np.floor(position) + 1 - position
    length = 2.0 ** (LANES - 1) if position == np.floor(position) else rest
    shortest = max(_SHORTEST, _PRECISION * position)
    if moves > _FREE_MOVES + _MOST_MOVES_A_TICK * position:
        shortest = 1 / _MOST_MOVES_A_TICK
    while True:
        for k in range(LANES):
            memory[FIRST_INPUT + inputs, k] = position
            memory[FIRST_INPUT + inputs + 1, k] = length / (1 << k)
        run(test, SETUP, memory, 0, LANES, memory[0], words, 0)
        for k in range(LANES):
            if not memory[verdict, k] > 0 or length < 2 * shortest:
                return float(length)
            length /= 2
