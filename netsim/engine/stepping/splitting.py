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
    Expr,
    Structure,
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
# the cases in tests/engine/test_splitting.py are within 0.003 of the true CDF.
# The drift's change times the move's length bounds the error in the evidence gained. A jump can
# reach half of that bound. A smooth drift stays far below it, since its middle is what is read.
_DRIFT_JUMP, _DRIFT_CHANGE = 0.01, 0.04
_BOUND_CHANGE = 0.25
_VARIANCE_CHANGE = 0.02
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
_SHORTEST_FOR_A_START = 1e-5  # In ticks, for starts that reach right up to a bound.
_SHORTEST_FOR_A_JUMP = 1 / 64  # In ticks, for what no shorter move would make smooth.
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
    tests = [_is_rough(node, span, clock) for node in structure.accumulators]
    rounding = ROUNDING * clock.tick
    straddles_start = (span.low < -rounding) & (_LENGTH > _SHORTEST_FOR_A_JUMP)
    has_started = span.high > rounding if not clock.lead.is_number(0) else 1
    is_rough = reduce(maximum, tests, straddles_start) * has_started if tests else as_expr(0)
    inputs = [*structure.inputs, _POSITION.data, _LENGTH.data]
    return Formulas(inputs, [substitute(is_rough, {dt: clock.step})])


def _is_rough(node: Accumulator, span: Interval, clock: Clock) -> Any:
    share, timed = minimum(_LENGTH, 1), _draws_that_shift_time(node)
    move, elapsed = share * clock.tick, maximum(span.low, 0)
    now = Interval(elapsed, span.high)

    def over(formula: Expr, evidence: Any = 0, outcome: int = 0, reach: float = 0) -> Interval:
        """What varies from trial to trial is at a typical value, except draws within `reach`."""

        def leaf(each: Expr) -> Interval | None:
            if each is t:
                return now
            if each.op == "draw" and each in timed:
                return _reaching(each, reach)
            typical = {"evidence": evidence, "outcome": outcome}.get(each.op, 1)
            point = _sd(each) if each.op == "draw" else as_expr(typical)
            return Interval(point, point) if each.depends else None

        return enclose(formula, leaf)

    separation, noise = over(node.separation), over(abs(node.noise))
    variance = noise.high * noise.high
    sd = maximum(noise.low * sqrt(clock.tick), _LEAST_SD * abs(separation.low))
    tests = [(variance - noise.low * noise.low) * move > _VARIANCE_CHANGE * sd * sd]
    coarse_tests = [
        separation.width / 2 > _BOUND_CHANGE * sd,
        variance * move * _SDS_BETWEEN_BOUNDS**2 > maximum(separation.low, 0) ** 2,
    ]
    aside = separation.low / 4  # A typical size of the evidence.
    jumps = any(n.op in (*COMPARISONS, "floor") and n.depends & TIME for n in walk([node.drift]))
    for outcome in (0, 1, -1) if find("outcome", node.drift) else (0,):
        drift = over(node.drift, aside, outcome)
        tests.append(drift.width * move > (_DRIFT_JUMP if jumps else _DRIFT_CHANGE) * sd)
        speed = maximum(drift.high, -drift.low)
        coarse_tests.append(speed * move > maximum(sqrt(variance * move), _STRIDE * separation.low))
        if timed:
            swing = over(node.drift, aside, outcome, _EVENT_SDS).width
            coarse_tests.append(swing * move > _RANDOM_EVENT * sd)
        if find("evidence", node.drift):
            pull = abs(over(node.drift, -aside, outcome).low - drift.low)
            coarse_tests.append(pull * move > _LEAK * 2 * aside)
    allowed = (_least_room(node, over) / _SDS_TO_THE_START) ** 2 + variance * elapsed * _SPREADING
    tests.append((variance * move > allowed) & (share > _SHORTEST_FOR_A_START))
    tests.append(reduce(maximum, coarse_tests) & (share > _SHORTEST_FOR_A_JUMP))
    return reduce(maximum, tests) & (separation.high > 0)  # Bounds that have met end every path.


def _least_room(node: Accumulator, over: Any) -> Any:
    """The distance from the nearest likely start to its bound."""
    start = enclose(
        substitute(node.start, {t: 0}),
        lambda each: _reaching(each, _START_SDS) if each.op == "draw" else None,
    )
    share = maximum(minimum(start.low, 1 - start.high), 0)
    return share * over(substitute(node.separation, {t: 0})).low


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
    length = 2.0 ** (LANES - 1) if rest == 1 and position % 1 == 0 else rest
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
