"""Applying one formula to every element of a module.

With few lanes, decoding an instruction costs more than doing it. Neighbouring elements have
neighbouring registers, so in a large module one instruction serves a run of elements.
"""

from collections.abc import Callable

import numpy as np

from .machine import COLUMNS, MORE_ROWS, Indices, Op

Line = list[tuple[int, int]]
"""An op, its target and its operands, each with what it gains from one element to the next."""

# Elements in a run. More would push their intermediate values out of the nearest cache.
WITH_MANY_LANES, WITH_FEW_LANES = 8, 32
FEWEST_FOR_RUNS = 64  # A smaller module gets many lanes, which share the cost of decoding already.

_FED = Op.FEED, Op.FEED_NORMAL, Op.BROADCAST  # Their first operand is a feed, not a register.
_RANDOM = Op.NORMAL, Op.FEED_NORMAL, Op.UNIFORM
_BY_LANE = (*_RANDOM, Op.NORMAL_CDF)  # They cannot run on from one register into the next.


def one_by_one(body: list[Line], count: int, step: int = 1) -> Indices:
    """The body's instructions, for `count` elements that are `step` apart."""
    padded = [line + [(0, 0)] * (COLUMNS - len(line)) for line in body]
    table = np.array(padded, np.int32).reshape(-1, COLUMNS, 2)
    elements = np.arange(0, count * step, step, dtype=np.int32)[:, None, None]
    return (table[..., 0] + elements * table[..., 1]).reshape(-1, COLUMNS)


def in_runs(body: list[Line], count: int, length: int, spare: Callable[[int], int]) -> Indices:
    """The same work, `length` elements at a time. `spare(k)` starts the kth scratch run."""
    once: list[Line] = []
    varying: list[Line] = []
    runs: dict[int, int] = {}  # The scratch run that stands for a single register
    differs: set[int] = set()  # Those of them that differ from element to element

    def as_run(register: int, stride: int) -> tuple[int, int]:
        if not stride and register not in runs:
            runs[register] = first = spare(len(runs))
            if register not in differs:  # Into the first register, and from each into the next
                copies = (Op.COPY, first, register), (Op.COPY, first + 1, first, 0, 0, length - 2)
                once.extend([(value, 0) for value in line] for line in copies)
        return (register, 1) if stride else (runs[register], 0)

    for line in body:
        (op, _), target, *operands = line
        feeds, registers = operands[: op in _FED], operands[op in _FED :]
        is_own = op != Op.DOT and any(stride or each in differs for each, stride in registers)
        if not (is_own or target[1] or op in _RANDOM):
            once.append(line)
            continue
        if op == Op.DOT:  # Its operands are links.
            return one_by_one(body, count)
        differs.add(target[0])
        varying.append([(op, 0), as_run(*target), *feeds, *(as_run(*each) for each in registers)])
    whole, rest = divmod(count, length)
    parts = [
        one_by_one(once, 1),
        one_by_one(_for_run(varying, length, 0), whole, length),
        one_by_one(_for_run(varying, rest, whole * length), int(rest > 0)),
    ]
    return np.concatenate(parts)


def _for_run(lines: list[Line], length: int, first: int) -> list[Line]:
    """Instructions for `length` elements from the `first`."""
    result: list[Line] = []
    for line in lines:
        op, line = line[0][0], [(value + first * stride, stride) for value, stride in line]
        if op not in _BY_LANE:
            result.append(line + [(0, 0)] * (MORE_ROWS - len(line)) + [(length - 1, 0)])
            continue
        kept = 0, 2 * (op in _FED)  # The op, and any feed
        result += [
            [(value + k * (at not in kept), stride) for at, (value, stride) in enumerate(line)]
            for k in range(length)
        ]
    return result
