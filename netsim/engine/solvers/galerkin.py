"""The density of the evidence between two absorbing bounds, and one step of it in time.

With y from -1 to 1 between the bounds, the density obeys

    dq/dt = diffusion * q'' - ((drift - growth * y) * q)'

where `growth` is the rate at which the bounds move apart. It is written in the basis
L_k - L_{k+2} of Legendre polynomials (Shen, 1994), in which every system is pentadiagonal.
Arrays are [mode, lane], with a different process in each lane.
"""

import numpy as np

from ...arrays import Floats
from ..simd.compiling import helper, inlined
from ..simd.lanes import LANES, Lanes, copies, load, store, where

MOST_MODES = 1000
_NORMS = 2 / (2 * np.arange(MOST_MODES + 2.0) + 1)

# An L-stable method of order 4, whose last stage is its result (Hairer & Wanner's SDIRK4).
STAGES, DIAGONAL = 5, 0.25
STAGE_TIMES = np.array([1 / 4, 3 / 4, 11 / 20, 1 / 2, 1])
_TABLEAU = np.array(
    [
        [0, 0, 0, 0],
        [1 / 2, 0, 0, 0],
        [17 / 50, -1 / 25, 0, 0],
        [371 / 1360, -137 / 2720, 15 / 544, 0],
        [25 / 24, -49 / 48, 125 / 16, -85 / 12],
    ]
)
STAGE_WEIGHTS = np.append(_TABLEAU[-1], DIAGONAL)

# The planes of one density's array: a change for each stage, then these.
DENSITY, STAGE, _NEXT, _AFTER_NEXT = range(STAGES, STAGES + 4)
PLANES = STAGES + 4


@helper
def _solve(
    q: Floats, wanted: Lanes, diffusion: Lanes, drift: Lanes, growth: Lanes, from_moments: bool
) -> None:  # fmt: skip
    """Replace q[STAGE] by its backward-Euler step, the rates being already times the step.

    Each lane keeps its own number of modes, so that its answer does not depend on its neighbours.
    """
    stage, nexts, after_nexts, modes = q[STAGE], q[_NEXT], q[_AFTER_NEXT], q.shape[1] - 2
    zero, transport = copies(0.0), 2 * drift
    next_1 = next_2 = after_1 = after_2 = solved_1 = solved_2 = given_1 = given_2 = zero
    for j in range(modes):
        own, far, at = _NORMS[j], _NORMS[j + 2], j * LANES
        given = load(stage, at)
        moment = given
        if not from_moments:
            moment = own * (given - given_2) + far * (given - load(stage, at + 2 * LANES))
        inward, outward = (growth * (j + 1) - 1) * own, (growth * (j + 2) + 1) * far
        lower = 0 - transport - inward * next_2
        diagonal = outward - inward + diffusion * (4 * j + 6) - inward * after_2 - lower * next_1
        pivot = where(wanted > j, 1.0, 0.0) / diagonal
        solved = (moment - inward * solved_2 - lower * solved_1) * pivot
        next_2, next_1 = next_1, (transport - lower * after_1) * pivot
        after_2, after_1 = after_1, (0 - outward) * pivot
        solved_2, solved_1, given_2, given_1 = solved_1, solved, given_1, given
        store(nexts, at, next_1)
        store(after_nexts, at, after_1)
        store(stage, at, solved)
    solved_1 = solved_2 = zero
    for at in range((modes - 1) * LANES, -1, -LANES):
        solved = load(stage, at) - load(after_nexts, at) * solved_2 - load(nexts, at) * solved_1
        solved_2, solved_1 = solved_1, solved
        store(stage, at, solved)


@helper
def begin(q: Floats, modes: Lanes, starts: Floats, weights: Floats) -> None:
    """Put the mass at `starts[node, lane]`, shares of the separation. `q` must be zeros."""
    for node in range(0, starts.size, LANES):
        y, weight = 2 * load(starts, node) - 1, load(weights, node)
        low, middle = copies(1.0), y
        for j in range(q.shape[1] - 2):
            high = (y * middle * (2 * j + 3) - low * (j + 1)) * (1 / (j + 2))
            store(q[STAGE], j * LANES, load(q[STAGE], j * LANES) + weight * (low - high))
            low, middle = middle, high
    _solve(q, modes, copies(0.0), copies(0.0), copies(0.0), True)
    finish_step(q)


@helper
def take_stage(
    q: Floats, modes: Lanes, stage: int,
    diffusion: Lanes, drift: Lanes, growth: Lanes, source: Floats, inflow: Lanes,
) -> None:  # fmt: skip
    """One stage, with rates already times DIAGONAL * step. It gains `inflow` times `source`."""
    size = (q.shape[1] - 2) * LANES
    plane = size + 2 * LANES
    for at in range(0, size, LANES):
        value = load(q, DENSITY * plane + at)
        for earlier in range(stage):
            value += load(q, earlier * plane + at) * (_TABLEAU[stage, earlier] / DIAGONAL)
        store(q, stage * plane + at, value)
        store(q, STAGE * plane + at, value + inflow * load(source, at))
    _solve(q, modes, diffusion, drift, growth, False)
    for at in range(0, size, LANES):
        store(q, stage * plane + at, load(q, STAGE * plane + at) - load(q, stage * plane + at))


@inlined
def finish_step(q: Floats) -> None:
    for at in range(0, q.shape[1] * LANES, LANES):
        store(q[DENSITY], at, load(q[STAGE], at))


@inlined
def outflow(
    q: Floats, drift: Lanes, growth: Lanes, source: Floats, inflow: Lanes
) -> tuple[Lanes, Lanes, Lanes]:  # fmt: skip
    """After the last stage: the mass inside, and the flux up and down times DIAGONAL * step.

    The fluxes come from the change in the first two moments, which is far more accurate than
    the density's slope at a bound.
    """
    half, tilt = load(q[STAGE], 0), load(q[STAGE], LANES) / 3
    half_change = load(q[STAGES - 1], 0) - inflow * load(source, 0)
    tilt_change = (load(q[STAGES - 1], LANES) - inflow * load(source, LANES)) / 3
    upward = drift * half - growth * tilt - tilt_change
    return 2 * half, upward - half_change, 0 - upward - half_change
