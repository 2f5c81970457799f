"""Bounds on a formula over a whole step, by interval arithmetic (Moore, 1966).

A step looks at the drive five times, and a brief spike can fall between the looks. So the tape's
instructions for the drive's slopes are run again on intervals, with the time being the whole step.
The bounds may be too wide, but never too narrow, and they tighten as the step shrinks.

`tape.intervals` writes such bounds as formulas, for the stepper. For the spotlight that would be
238 instructions in every step, against 29 here, which the check of a prediction cannot afford.
"""

import math

from ....arrays import Floats
from ...simd import lanes
from ...simd.compiling import helper, inlined
from ...simd.lanemath import exp, maximum, minimum
from ...simd.lanes import LANES, Lanes, absolute, any_lane, copies, load, store, where
from ...tape.machine import RESPOND, Op, Tape

SLOPES = RESPOND  # A drive has no response, so that section of its tape is free for the slopes.
_HUGE = 1e150  # Stands for infinity, but gives 0 when multiplied by 0.


@inlined
def _hull(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    return minimum(minimum(a, b), minimum(c, d)), maximum(maximum(a, b), maximum(c, d))


@inlined
def _truth(is_certain: Lanes, is_possible: Lanes) -> tuple[Lanes, Lanes]:
    return where(is_certain, 1.0, 0.0), where(is_possible, 1.0, 0.0)


@helper
def enclose(tape: Tape, lows: Floats, highs: Floats) -> None:
    """Run the SLOPES section, where each register lies between its `lows` and its `highs`."""
    for line in range(tape.sections[SLOPES], tape.sections[SLOPES + 1]):
        op, target = tape.code[line, 0], tape.code[line, 1] * LANES
        a, b, c = tape.code[line, 2] * LANES, tape.code[line, 3] * LANES, tape.code[line, 4] * LANES
        a_low, a_high, b_low, b_high = load(lows, a), load(highs, a), load(lows, b), load(highs, b)
        may_be_zero = (a_low <= 0.0) & (a_high >= 0.0)
        if op == Op.MULTIPLY or op == Op.MULTIPLY_ADD:
            low, high = _hull(a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high)
            if a == b:
                low = where(may_be_zero, 0.0, low)
            if op == Op.MULTIPLY_ADD:
                low, high = low + load(lows, c), high + load(highs, c)
        elif op == Op.ADD:
            low, high = a_low + b_low, a_high + b_high
        elif op == Op.SUBTRACT:
            low, high = a_low - b_high, a_high - b_low
        elif op == Op.DIVIDE:
            has_pole = (b_low <= 0.0) & (b_high >= 0.0)
            b_low, b_high = where(has_pole, -_HUGE, 1 / b_high), where(has_pole, _HUGE, 1 / b_low)
            low, high = _hull(a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high)
        elif op == Op.EXP:
            low, high = exp(a_low), exp(a_high)
        elif op == Op.MINIMUM:
            low, high = minimum(a_low, b_low), minimum(a_high, b_high)
        elif op == Op.MAXIMUM:
            low, high = maximum(a_low, b_low), maximum(a_high, b_high)
        elif op == Op.LESS:
            low, high = _truth(a_high < b_low, a_low < b_high)
        elif op == Op.LESS_EQUAL:
            low, high = _truth(a_high <= b_low, a_low <= b_high)
        elif op == Op.EQUAL:
            is_possible = (a_low <= b_high) & (b_low <= a_high)
            low, high = _truth((a_high <= b_low) & (b_high <= a_low), is_possible)
        elif op == Op.WHERE:
            c_low, c_high, is_zero = load(lows, c), load(highs, c), may_be_zero & (a_low == a_high)
            low, high = _hull(
                where(is_zero, c_low, b_low), where(is_zero, c_high, b_high),
                where(may_be_zero, c_low, b_low), where(may_be_zero, c_high, b_high),
            )  # fmt: skip
        elif op == Op.ABSOLUTE:
            low, high = maximum(maximum(a_low, 0 - a_high), 0.0), maximum(a_high, 0 - a_low)
        elif op == Op.FLOOR:
            low, high = lanes.floor(a_low), lanes.floor(a_high)
        elif op == Op.SQRT:
            low, high = lanes.sqrt(maximum(a_low, 0.0)), lanes.sqrt(a_high)
        elif op == Op.LOG:
            low, high = lanes.log(maximum(a_low, 1 / _HUGE)), lanes.log(a_high)
        elif op == Op.POWER:
            low, high = _power(a_low, a_high, b_low, b_high)
        elif op == Op.SIN:  # By Taylor's theorem about the middle.
            middle, radius = (a_low + a_high) / 2, (a_high - a_low) / 2
            value, slope = lanes.sin(middle), absolute(lanes.sin(middle + math.pi / 2))
            radius *= slope + radius / 2
            low, high = maximum(value - radius, -1.0), minimum(value + radius, 1.0)
        elif op == Op.NORMAL_CDF:
            for k in range(LANES):
                for bounds in (lows, highs):
                    value_at = bounds[a // LANES, k] * -math.sqrt(0.5)
                    bounds[target // LANES, k] = math.erfc(value_at) / 2
            continue
        elif op == Op.COPY:
            low, high = a_low, a_high
        else:
            low, high = copies(-_HUGE), copies(_HUGE)
        store(lows, target, low)
        store(highs, target, high)


@helper
def _power(low: Lanes, high: Lanes, least: Lanes, most: Lanes) -> tuple[Lanes, Lanes]:
    """A power's extremes lie at the corners, or where its base passes through 0."""
    a, b = lanes.power(low, least), lanes.power(high, least)
    c, d = a, b
    if any_lane(least < most):
        c, d = lanes.power(low, most), lanes.power(high, most)
    at_zero = where(least > 0.0, 0.0, where(least < 0.0, _HUGE, 1.0))
    a, b = _hull(a, b, c, d)
    return _hull(a, b, a, where((low < 0.0) & (high > 0.0), at_zero, a))
