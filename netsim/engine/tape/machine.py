"""The tape: a list of instructions, each applied to a row of lanes.

Every formula of every model runs here, so a new model never needs compiling. A register is one
row of `memory`, and its lanes are trials, parameter sets or moments, as the caller chooses.
"""

import math
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ..simd import lanes, random
from ..simd.compiling import helper, inlined
from ..simd.lanemath import exp, maximum, minimum, sigmoid
from ..simd.lanes import LANES, any_lane, lane, load, store, where
from . import dense, links

Indices = NDArray[np.int32]

# The sections of a tape. They run once a trial, once a step of the network, once a move of the
# accumulators, and when a trial responds or is recorded.
SETUP, NETWORK, TICK, RESPOND = range(4)

# A run also reads `feeds`: single numbers that are the same in every lane. They begin with where
# the move starts and how long it is, both in ticks, and whether it starts a step of the network.
POSITION, LENGTH, STARTS_STEP, FIRST_FEED = range(4)

# An instruction is (op, target, a, b, c, more rows). With more rows, it goes on through that many
# further registers of the target and of each operand.
MORE_ROWS, COLUMNS = 5, 6

ZERO, ONE, FIRST_INPUT = range(3)  # The first registers.
QUAD = 4 * LANES  # Trials are stepped in multiples of this, for the sake of `links.common_dot`.


class Op(IntEnum):
    """What an instruction does. The plain ones are named as in `OPERATIONS`."""

    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    EQUAL = auto()
    WHERE = auto()
    ABSOLUTE = auto()
    FLOOR = auto()
    SQRT = auto()
    EXP = auto()
    LOG = auto()
    SIN = auto()
    NORMAL_CDF = auto()
    MULTIPLY_ADD = auto()
    SIGMOID = auto()  # This and the next three are explained in `fusing`.
    APPROACH = auto()  # a + b * (c - a)
    CLIP = auto()
    WHERE_POSITIVE = auto()
    COPY = auto()
    CLEAR = auto()
    FEED = auto()  # feeds[a] + b
    BROADCAST = auto()  # feeds[a], into a register that nothing else writes
    NORMAL = auto()  # a standard normal, times a, plus b
    FEED_NORMAL = auto()  # the same with b and c, plus feeds[a]: an accumulator's whole move
    UNIFORM = auto()
    DOT = auto()  # the sum over links a to b
    COMMON_DOT = auto()  # the same, where all lanes have the same weights
    SEND = auto()  # from b registers from a on, along the links that fan_out[target:] lists
    INHIBIT = auto()  # among c registers from a on, with the weight b, taken from the target's
    DENSE = auto()  # registers from a on, times the block at row b, with c on as scratch
    GATHER = auto()  # register a + b[lane]
    SCATTER = auto()  # a, into register target + b[lane]
    SPREAD = auto()  # the change from b to c, sent along the links at fan_out[target + a[lane]]


class Tape(NamedTuple):
    code: Indices  # A row for each instruction.
    sections: Indices  # Where each section starts in `code`.
    links: Indices  # The register at the far end of each link, and its weight's register.
    scales: Floats
    blocks: Floats  # The matrices of dense links.
    fan_out: Indices  # Where each sender's links start, for SEND and SPREAD.
    initial: Floats  # Each register's value before anything runs.


@helper
def reset(tape: Tape, memory: Floats, rows: Floats, first: int) -> None:
    """Ready the memory for eight rows of inputs, repeating the last if they run out."""
    width = memory.shape[1]
    for register in range(len(tape.initial)):
        for at in range(0, width, LANES):
            store(memory, register * width + at, tape.initial[register])
    for k in range(width):
        row = min(first + k % LANES, len(rows) - 1)
        for column in range(rows.shape[1]):
            memory[FIRST_INPUT + column, k] = rows[row, column]


@inlined
def _gather(m: Floats, to: int, first: int, index: int, at: int) -> None:
    """For eight lanes. Often they all want the same register, which is then one load."""
    width, wanted = m.shape[1], load(m, index * m.shape[1] + at)
    if not any_lane(~(wanted == lane(wanted, 0))):
        store(m, to * width + at, load(m, (first + int(lane(wanted, 0))) * width + at))
        return
    for k in range(LANES):
        i = np.uintp(at + k)
        m[np.uintp(to), i] = m[np.uintp(first + int(m[np.uintp(index), i])), i]


@inlined
def _scatter(m: Floats, first: int, source: int, index: int, at: int) -> None:
    width, wanted = m.shape[1], load(m, index * m.shape[1] + at)
    if not any_lane(~(wanted == lane(wanted, 0))):
        store(m, (first + int(lane(wanted, 0))) * width + at, load(m, source * width + at))
        return
    for k in range(LANES):
        i = np.uintp(at + k)
        m[np.uintp(first + int(m[np.uintp(index), i])), i] = m[np.uintp(source), i]


@helper
def run(
    tape: Tape, section: int, m: Floats, lo: int, hi: int,
    feeds: Floats, words: random.Words, spare: int,
) -> int:  # fmt: skip
    """Run a section on lanes `lo` to `hi` of memory `m`.

    Normals come in pairs. `spare` is 1 if the second of a pair is waiting, and is passed on.
    """
    width = m.shape[1]
    for line in range(np.uintp(tape.sections[section]), np.uintp(tape.sections[section + 1])):
        op, target, first = tape.code[line, 0], tape.code[line, 1], tape.code[line, 2]
        if op == Op.BROADCAST and m[np.uintp(target), 0] == feeds[np.uintp(first)]:
            continue  # Most such values seldom change.
        second, third = tape.code[line, 3], tape.code[line, 4]
        span = range(lo, hi + tape.code[line, MORE_ROWS] * width, LANES)
        to, a, b, c = target * width, first * width, second * width, third * width
        if op == Op.MULTIPLY_ADD:
            for i in span:
                store(m, to + i, load(m, a + i) * load(m, b + i) + load(m, c + i))
        elif op == Op.ADD:
            for i in span:
                store(m, to + i, load(m, a + i) + load(m, b + i))
        elif op == Op.SUBTRACT:
            for i in span:
                store(m, to + i, load(m, a + i) - load(m, b + i))
        elif op == Op.MULTIPLY:
            for i in span:
                store(m, to + i, load(m, a + i) * load(m, b + i))
        elif op == Op.DIVIDE:
            for i in span:
                store(m, to + i, load(m, a + i) / load(m, b + i))
        elif op == Op.POWER:
            for i in span:
                store(m, to + i, lanes.power(load(m, a + i), load(m, b + i)))
        elif op == Op.MINIMUM:
            for i in span:
                store(m, to + i, minimum(load(m, a + i), load(m, b + i)))
        elif op == Op.MAXIMUM:
            for i in span:
                store(m, to + i, maximum(load(m, a + i), load(m, b + i)))
        elif op == Op.LESS:
            for i in span:
                store(m, to + i, where(load(m, a + i) < load(m, b + i), 1.0, 0.0))
        elif op == Op.LESS_EQUAL:
            for i in span:
                store(m, to + i, where(load(m, a + i) <= load(m, b + i), 1.0, 0.0))
        elif op == Op.EQUAL:
            for i in span:
                store(m, to + i, where(load(m, a + i) == load(m, b + i), 1.0, 0.0))
        elif op == Op.WHERE:
            for i in span:
                store(m, to + i, where(load(m, a + i) == 0.0, load(m, c + i), load(m, b + i)))
        elif op == Op.ABSOLUTE:
            for i in span:
                store(m, to + i, lanes.absolute(load(m, a + i)))
        elif op == Op.FLOOR:
            for i in span:
                store(m, to + i, lanes.floor(load(m, a + i)))
        elif op == Op.SQRT:
            for i in span:
                store(m, to + i, lanes.sqrt(load(m, a + i)))
        elif op == Op.EXP:
            for i in span:
                store(m, to + i, exp(load(m, a + i)))
        elif op == Op.LOG:
            for i in span:
                store(m, to + i, lanes.log(load(m, a + i)))
        elif op == Op.SIN:
            for i in span:
                store(m, to + i, lanes.sin(load(m, a + i)))
        elif op == Op.NORMAL_CDF:
            known, area = 0.0, 0.5  # Neighbouring lanes often hold the same value.
            for i in range(lo, hi):
                if m[first, i] != known:
                    known, area = m[first, i], math.erfc(m[first, i] * -math.sqrt(0.5)) / 2
                m[target, i] = area
        elif op == Op.COPY:
            for i in span:
                store(m, to + i, load(m, a + i))
        elif op == Op.FEED:
            value = feeds[first]
            for i in span:
                store(m, to + i, value + load(m, b + i))
        elif op == Op.BROADCAST:
            for i in range(0, width, LANES):
                store(m, to + i, feeds[first])
        elif op == Op.NORMAL or op == Op.FEED_NORMAL:
            fed, a, b = (0.0, a, b) if op == Op.NORMAL else (feeds[first], b, c)
            if not spare:
                random.prepare_normals(words, lo, hi)
            for i in span:
                mean = fed + load(m, b + i)
                store(m, to + i, random.normal(words, spare, i) * load(m, a + i) + mean)
            spare = 1 - spare
        elif op == Op.UNIFORM:
            for i in span:
                store(m, to + i, random.uniform(words, i))
        elif op == Op.SIGMOID:
            for i in span:
                store(m, to + i, sigmoid(load(m, a + i)))
        elif op == Op.APPROACH:
            for i in span:
                state = load(m, a + i)
                store(m, to + i, load(m, b + i) * (load(m, c + i) - state) + state)
        elif op == Op.CLIP:
            for i in span:
                store(m, to + i, minimum(maximum(load(m, a + i), load(m, b + i)), load(m, c + i)))
        elif op == Op.WHERE_POSITIVE:
            for i in span:
                store(m, to + i, where(load(m, a + i) > 0.0, load(m, b + i), load(m, c + i)))
        elif op == Op.CLEAR:
            for i in span:
                store(m, to + i, 0.0)
        elif op == Op.DOT:
            for i in span:
                store(m, to + i, links.dot(tape.links, tape.scales, m, first, second, i))
        elif op == Op.COMMON_DOT:
            for i in range(lo, hi, QUAD):
                links.common_dot(tape.links, tape.scales, m, first, second, to, i)
        elif op == Op.SEND:
            for i in span:
                links.send(tape.links, tape.scales, tape.fan_out[target:], m, first, second, i)
        elif op == Op.INHIBIT:
            for i in span:
                links.inhibit(m, to + i, a + i, load(m, b + i), third)
        elif op == Op.DENSE:
            dense.multiply(tape.blocks, second, m, first, target, third, lo, hi)
        elif op == Op.GATHER:
            for i in span:
                _gather(m, target, first, second, i)
        elif op == Op.SCATTER:
            for i in span:
                _scatter(m, target, first, second, i)
        elif op == Op.SPREAD:
            for i in span:
                links.spread(tape.links, tape.scales, tape.fan_out[target:], m, a, b, c, i)
    return spare
