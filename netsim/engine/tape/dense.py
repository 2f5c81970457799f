"""Multiplying a dense block of weights by what its senders send.

Net input must not depend on the order of the elements, or rounding would break symmetric ties. That
rules out BLAS. Here every sum starts from ROUNDER and grows by fused multiply-adds, each of which
rounds its product to a multiple of 2^-44 at no cost. Sums of such multiples are exact. A product
that lay halfway between two of them would round by the sum so far, so `packed` gives each weight an
odd last bit, with which none does.

Senders that are 0 in every lane are skipped, which leaves the sums as they are.
"""

import platform

import numpy as np
from llvmlite.binding import get_host_cpu_features

from ...arrays import Floats
from ..simd.compiling import helper, inlined
from ..simd.lanes import LANES, Lanes, any_lane, copies, fused, lane, load, prefetch, store

# Numbers within 128 of this are multiples of 2^-44.
ROUNDER = 1.5 * 2.0**8

PANEL = LANES  # Receivers that are summed together, each in one of the processor's registers.
_CHUNK = 64  # Senders that serve every panel before the next do, and so stay in the nearest cache.
_SIDE_BY_SIDE = 4  # Panels that one trial sums at once, since each waits for its last addition.
# With AVX-512, 16 lanes of sums fit in the registers, and each weight that is loaded serves twice.
_HAS_MANY_REGISTERS = platform.machine() in ("x86_64", "AMD64") and bool(
    get_host_cpu_features().get("avx512f")
)


def packed(weights: Floats) -> Floats:
    """From [sender, receiver] to rows of PANEL: a row with the sizes, and then [panel, sender]."""
    senders, receivers = weights.shape
    panels = -(-receivers // PANEL)
    padded = np.zeros((senders, panels * PANEL))
    padded[:, :receivers] = weights
    bits = padded.view(np.int64)
    bits |= padded != 0
    rows = np.zeros((1 + panels * senders, PANEL))
    rows[0, :2] = senders, panels
    rows[1:].reshape(panels, senders, PANEL)[:] = padded.reshape(senders, panels, PANEL).swapaxes(
        0, 1
    )
    return rows


def scratch_for(senders: int) -> int:
    """How many spare registers `multiply` needs: for the active senders, and one more number."""
    return 2 * senders // LANES + 1


@helper
def multiply(
    blocks: Floats, block: int, m: Floats, source: int, target: int, scratch: int, lo: int, hi: int
) -> None:
    """Set the registers from `target` on, by the block at that row and those from `source` on."""
    senders, panels, width = int(blocks[block, 0]), int(blocks[block, 1]), m.shape[1]
    active, count, is_one_trial = m[scratch], 0, hi - lo == LANES  # It runs on into the next rows.
    for sender in range(senders):
        first, is_silent = m[source + sender, lo], True
        for at in range((source + sender) * width + lo, (source + sender) * width + hi, LANES):
            is_silent &= not any_lane(~(load(m, at) == 0.0))
            is_one_trial &= not any_lane(~(load(m, at) == first))
        active[2 * count], active[2 * count + 1] = sender, first
        count += not is_silent
    if is_one_trial:  # Lanes that are all alike would repeat each other's work.
        # Every other step goes backwards, and so starts with the weights that are still cached.
        is_backwards = active[2 * senders] = 1 - active[2 * senders]
        last = (panels - 1) // _SIDE_BY_SIDE * _SIDE_BY_SIDE
        for ahead in range(0, panels, _SIDE_BY_SIDE):
            panel = last - ahead if is_backwards else ahead
            weights, left = blocks[block + 1 + panel * senders :], panels - panel
            sums = _one_trial(weights, senders * PANEL, left - 1, active, count)
            for k in range(min(_SIDE_BY_SIDE, left) * PANEL):
                to = (target + panel * PANEL + k) * width + lo
                store(m, to, lane(sums[k // PANEL], k % PANEL))
        return
    is_double = _HAS_MANY_REGISTERS and (hi - lo) % (2 * LANES) == 0
    for begin in range(0, max(count, 1), _CHUNK):
        end = min(begin + _CHUNK, count)
        for panel in range(panels):
            weights, to = blocks[block + 1 + panel * senders :], (target + panel * PANEL) * width
            for at in range(lo, hi, LANES * (1 + is_double)):
                _add_chunk(
                    weights, senders * PANEL, active, begin, end, m, source * width + at, to + at,
                    is_double,
                )  # fmt: skip


@inlined
def _one_trial(
    weights: Floats, size: int, last: int, active: Floats, count: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The sums of the next few panels, up to the `last`, with a receiver in each lane."""
    a = b = c = d = copies(ROUNDER)
    second, third, fourth = min(1, last) * size, min(2, last) * size, min(3, last) * size
    for k in range(np.uintp(count)):
        at, value = int(active[k + k]) * PANEL, active[k + k + np.uintp(1)]
        a = fused(load(weights, at), value, a)
        b = fused(load(weights, at + second), value, b)
        c = fused(load(weights, at + third), value, c)
        d = fused(load(weights, at + fourth), value, d)
    return a - ROUNDER, b - ROUNDER, c - ROUNDER, d - ROUNDER


@inlined
def _add_chunk(
    weights: Floats, ahead: int, active: Floats, begin: int, end: int, m: Floats, source: int,
    to: int, is_double: bool,
) -> None:  # fmt: skip
    """Add some active senders to a panel's sums, in 8 lanes or 16. The next panel is `ahead`."""
    width, first = m.shape[1], _sums_so_far(m, to, begin)
    second = _sums_so_far(m, to + LANES * is_double, begin)
    for k in range(np.uintp(begin), np.uintp(end)):
        sender = int(active[k + k])
        at, row = source + sender * width, weights[np.uintp(sender)]
        prefetch(row, ahead)
        first = _added(first, load(m, at), row)
        if is_double:
            second = _added(second, load(m, at + LANES), row)
    for receiver in range(PANEL):
        store(m, to + receiver * width, first[receiver] - ROUNDER)
        if is_double:
            store(m, to + receiver * width + LANES, second[receiver] - ROUNDER)


@inlined
def _sums_so_far(m: Floats, at: int, begin: int) -> tuple[Lanes, ...]:
    r, width = copies(ROUNDER), m.shape[1]
    if not begin:
        return r, r, r, r, r, r, r, r
    return (
        r + load(m, at), r + load(m, at + width),
        r + load(m, at + 2 * width), r + load(m, at + 3 * width),
        r + load(m, at + 4 * width), r + load(m, at + 5 * width),
        r + load(m, at + 6 * width), r + load(m, at + 7 * width),
    )  # fmt: skip


@inlined
def _added(sums: tuple[Lanes, ...], x: Lanes, w: Floats) -> tuple[Lanes, ...]:
    a, b, c, d, e, f, g, h = sums
    return (
        fused(x, w[0], a), fused(x, w[1], b), fused(x, w[2], c), fused(x, w[3], d),
        fused(x, w[4], e), fused(x, w[5], f), fused(x, w[6], g), fused(x, w[7], h),
    )  # fmt: skip
