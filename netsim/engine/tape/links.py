"""Summing what links bring, when they are followed one by one.

Row k of `links` holds the register at a link's far end and its weight's register, and `scales[k]`
multiplies that weight. Every product is rounded to a multiple of 2^-44. Sums of such multiples are
exact, so net input does not depend on the order of the elements, nor on which of these functions
found it, and symmetric ties stay ties.
"""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ..simd.compiling import inlined
from ..simd.lanes import LANES, Lanes, any_lane, copies, first_lane, lane, load, store
from .dense import ROUNDER

Indices = NDArray[np.int32]

_LANE_NUMBERS = np.arange(float(LANES))


@inlined
def _rounded_product(weight: Lanes, activation: Lanes) -> Lanes:
    return weight * activation + ROUNDER - ROUNDER


@inlined
def dot(links: Indices, scales: Floats, m: Floats, first: int, last: int, at: int) -> Lanes:
    """The sum over one receiver's links, for the lanes from `at`."""
    width, total = m.shape[1], copies(0.0)
    for k in range(np.uintp(first), np.uintp(last)):
        weight = load(m, links[k, 1] * width + at) * scales[k]
        total += _rounded_product(weight, load(m, links[k, 0] * width + at))
    return total


@inlined
def common_dot(
    links: Indices, scales: Floats, m: Floats, first: int, last: int, to: int, at: int
) -> None:
    """Four sets of lanes at once, so that each link is looked up a quarter as often."""
    one = two = three = four = copies(0.0)
    for k in range(np.uintp(first), np.uintp(last)):
        weight = m[np.uintp(links[k, 1]), 0] * scales[k]
        source = links[k, 0] * m.shape[1] + at
        one += _rounded_product(weight, load(m, source))
        two += _rounded_product(weight, load(m, source + LANES))
        three += _rounded_product(weight, load(m, source + 2 * LANES))
        four += _rounded_product(weight, load(m, source + 3 * LANES))
    store(m, to + at, one)
    store(m, to + at + LANES, two)
    store(m, to + at + 2 * LANES, three)
    store(m, to + at + 3 * LANES, four)


@inlined
def send(
    links: Indices, scales: Floats, starts: Indices, m: Floats, source: int, count: int, at: int
) -> None:
    """Add what some senders send to their receivers, skipping those that are 0 in all the lanes."""
    width = m.shape[1]
    for sender in range(np.uintp(count)):
        sent = load(m, (source + np.intp(sender)) * width + at)
        if any_lane(~(sent == 0.0)):
            for k in range(np.uintp(starts[sender]), np.uintp(starts[sender + np.uintp(1)])):
                weight, to = load(m, links[k, 1] * width + at) * scales[k], links[k, 0] * width + at
                store(m, to, load(m, to) + _rounded_product(weight, sent))


@inlined
def inhibit(m: Floats, to: int, source: int, weight: Lanes, count: int) -> None:
    """Take from each element its module's total less its own share: n products, not n²."""
    width, total = m.shape[1], copies(0.0)
    for k in range(count):
        total += _rounded_product(weight, load(m, source + k * width))
    for k in range(count):
        others = total - _rounded_product(weight, load(m, source + k * width))
        store(m, to + k * width, load(m, to + k * width) - others)


@inlined
def spread(
    links: Indices, scales: Floats, starts: Indices, m: Floats,
    senders: int, olds: int, news: int, at: int,
) -> None:  # fmt: skip
    """Each lane has a sender of its own. Bring its receivers up to date, if it has changed."""
    changed = ~(load(m, olds + at) == load(m, news + at))
    while any_lane(changed):
        k = first_lane(changed)
        changed &= ~(load(_LANE_NUMBERS, 0) == k)
        i, sender = np.uintp(at + k), int(lane(load(m, senders + at), k))
        old, new = lane(load(m, olds + at), k), lane(load(m, news + at), k)
        for link in range(np.uintp(starts[sender]), np.uintp(starts[sender + 1])):
            weight = copies(m[np.uintp(links[link, 1]), i] * scales[link])
            before = lane(weight * old + ROUNDER, 0)
            m[np.uintp(links[link, 0]), i] += lane(weight * new + ROUNDER, 0) - before
