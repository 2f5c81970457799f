"""The density of the evidence between two absorbing bounds, and one step of it in time.

With y from -1 to 1 between the bounds, the density obeys

    dq/dt = diffusion * q'' - ((drift - growth * y) * q)'

where `growth` is the relative rate at which the bounds move apart. This is a spectral Galerkin
method: q is a sum of modes L_k - L_{k+2}, where L_k are the Legendre polynomials (Shen, 1994).
Each mode is 0 at both bounds, and every linear system is pentadiagonal.

A step is implicit, because the density starts as a point, whose high modes must die at once. The
method is SDIRK4 (Hairer & Wanner, 1996, section IV.6): L-stable, of order 4, with five stages that
are each one backward-Euler solve, and of which the last is the result.

One density is an array [plane, mode, lane], with a different process in each lane.
"""

import numpy as np

from ....arrays import Floats
from ...simd.compiling import helper, inlined
from ...simd.lanes import LANES, Lanes, copies, load, store, where

MOST_MODES = 3000  # Past this, one solution would take about as long as simulating.
_DEGREES = np.arange(MOST_MODES + 2.0)
_NORMS = 2 / (2 * _DEGREES + 1)  # The integral of L_k squared.
# What a growth of 1 adds to the two outer diagonals.
_INWARD, _OUTWARD = (_DEGREES + 1) * _NORMS, (_DEGREES * _NORMS)[2:]

# SDIRK4's Butcher tableau. Stage times are shares of the step.
STAGES, DIAGONAL = 5, 0.25
QUARTER, THREE_QUARTERS, MIDDLE, END = 0, 1, 3, 4  # The stages at those times.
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

# The planes of one density's array: the change that each stage makes, then the density, and the
# present stage's value. Each ends in two rows of zeros.
DENSITY, STAGE, PLANES = range(STAGES, STAGES + 3)

# A linear system is an array [row, column, lane]. Its first row holds its rates, each already times
# DIAGONAL * step. Then come two rows of zeros, and a row of factors for each mode.
DIFFUSION, DRIFT, GROWTH = range(3)
_PIVOT, _LOWER, _UPPER = range(3)
COLUMNS, LEADING_ROWS = 3, 3
_ROW = COLUMNS * LANES

# Each stage starts from the density plus these multiples of the earlier stages' changes.
_MULTIPLES = _TABLEAU / DIAGONAL


@inlined
def _outer_diagonals(j: int, growth: Lanes) -> tuple[Lanes, Lanes]:
    """Row j's entry for mode j - 2, and minus that for mode j + 2."""
    own, far = np.uintp(j), np.uintp(j + 2)
    return growth * _INWARD[own] - _NORMS[own], growth * _OUTWARD[own] + _NORMS[far]


@helper
def factorise(systems: Floats, count: int, wanted: Lanes) -> None:
    """Gaussian elimination down the five diagonals of the first `count` systems.

    Each row waits for a division in the row before. Taking the systems of all the stages side by
    side fills that wait. A name that ends in _1 or _2 is from one or two rows before. Each lane
    keeps its `wanted` number of modes.
    """
    size = systems.shape[1] * _ROW
    for j in range(systems.shape[1] - LEADING_ROWS):
        is_wanted = where(wanted > j, 1.0, 0.0)
        for first in range(0, count * size, size):
            at = first + (j + LEADING_ROWS) * _ROW
            growth = load(systems, first + GROWTH * LANES)
            transport = 2 * load(systems, first + DRIFT * LANES)
            inward, outward = _outer_diagonals(j, growth)
            after_1 = _outer_diagonals(max(j - 1, 0), growth)[1] * load(systems, at - _ROW)
            after_2 = _outer_diagonals(max(j - 2, 0), growth)[1] * load(systems, at - 2 * _ROW)
            lower = 0 - transport - inward * load(systems, at - 2 * _ROW + _UPPER * LANES)
            diagonal = outward - inward + load(systems, first + DIFFUSION * LANES) * (4 * j + 6)
            diagonal += inward * after_2
            pivot = is_wanted / (diagonal - lower * load(systems, at - _ROW + _UPPER * LANES))
            store(systems, at + _PIVOT * LANES, pivot)
            store(systems, at + _LOWER * LANES, lower * pivot)
            store(systems, at + _UPPER * LANES, (transport + lower * after_1) * pivot)


@inlined
def _start_of_stage(q: Floats, stage: int, at: int, source: Floats, inflow: Lanes) -> Lanes:
    """Note one coefficient's starting value in the stage's own plane. Return it with the inflow."""
    plane = q.shape[1] * LANES
    value = load(q, DENSITY * plane + at)
    for earlier in range(STAGES - 1):
        value += load(q, earlier * plane + at) * _MULTIPLES[stage, earlier]
    store(q, stage * plane + at, value)
    return value + inflow * load(source, at)


@inlined
def _forward(system: Floats, j: int, moment: Lanes, solved_2: Lanes, solved_1: Lanes) -> Lanes:
    """Row j of the forward substitution. `moment` is the integral of the density against mode j."""
    at, inward = (j + LEADING_ROWS) * _ROW, _outer_diagonals(j, load(system, GROWTH * LANES))[0]
    pivot, lower = load(system, at + _PIVOT * LANES), load(system, at + _LOWER * LANES)
    return moment * pivot - (inward * pivot) * solved_2 - lower * solved_1


@inlined
def _substitute_back(q: Floats, system: Floats, stage: int) -> None:
    """Finish the solve in q[STAGE]. The stage's own plane goes from its start to its change."""
    growth, solved_1, solved_2 = load(system, GROWTH * LANES), copies(0.0), copies(0.0)
    for j in range(q.shape[1] - 3, -1, -1):
        at, row = j * LANES, (j + LEADING_ROWS) * _ROW
        after = _outer_diagonals(j, growth)[1] * load(system, row + _PIVOT * LANES)
        solved = load(q[STAGE], at) + after * solved_2
        solved_2, solved_1 = solved_1, solved - load(system, row + _UPPER * LANES) * solved_1
        store(q[STAGE], at, solved_1)
        store(q[stage], at, solved_1 - load(q[stage], at))


@helper
def begin(q: Floats, systems: Floats, modes: Lanes, starts: Floats, weights: Floats) -> None:
    """Put the mass at `starts[node, lane]`, shares of the separation. The arrays must be zeros."""
    count = q.shape[1] - 2
    for node in range(0, starts.size, LANES):
        y, weight = 2 * load(starts, node) - 1, load(weights, node)
        low, middle = copies(1.0), y
        for j in range(count):
            high = (y * middle * (2 * j + 3) - low * (j + 1)) * (1 / (j + 2))  # Bonnet's recursion
            store(q[STAGE], j * LANES, load(q[STAGE], j * LANES) + weight * (low - high))
            low, middle = middle, high
    factorise(systems, 1, modes)  # With no rates, it turns those moments into coefficients.
    solved_1 = solved_2 = copies(0.0)
    for j in range(count):
        moment = load(q[STAGE], j * LANES)
        solved_2, solved_1 = solved_1, _forward(systems[0], j, moment, solved_2, solved_1)
        store(q[STAGE], j * LANES, solved_1)
    _substitute_back(q, systems[0], 0)
    finish_step(q)


@inlined
def take_stage(q: Floats, system: Floats, stage: int, source: Floats, inflow: Lanes) -> None:
    """One backward-Euler solve by a factorised system. It gains `inflow` times `source`."""
    solved_1 = solved_2 = given_1 = given_2 = copies(0.0)
    given = _start_of_stage(q, stage, 0, source, inflow)
    following = _start_of_stage(q, stage, LANES, source, inflow)
    for j in range(q.shape[1] - 2):
        ahead = _start_of_stage(q, stage, (j + 2) * LANES, source, inflow)
        moment = _NORMS[np.uintp(j)] * (given - given_2) + _NORMS[np.uintp(j + 2)] * (given - ahead)
        solved_2, solved_1 = solved_1, _forward(system, j, moment, solved_2, solved_1)
        given_2, given_1, given, following = given_1, given, following, ahead
        store(q[STAGE], j * LANES, solved_1)
    _substitute_back(q, system, stage)


@inlined
def finish_step(q: Floats) -> None:
    """Take the last stage as the new density."""
    for at in range(0, q.shape[1] * LANES, LANES):
        store(q[DENSITY], at, load(q[STAGE], at))


@inlined
def outflow(q: Floats, system: Floats, source: Floats, inflow: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """After the last stage: the mass inside, and the flux up and down times DIAGONAL * step.

    The fluxes come from the change in the first two moments, which is far more accurate than
    the density's slope at a bound. Only modes 0 and 1 have any: half the mass, and its tilt.
    """
    half, tilt = load(q[STAGE], 0), load(q[STAGE], LANES) / 3
    half_change = load(q[STAGES - 1], 0) - inflow * load(source, 0)
    tilt_change = (load(q[STAGES - 1], LANES) - inflow * load(source, LANES)) / 3
    upward = load(system, DRIFT * LANES) * half - load(system, GROWTH * LANES) * tilt - tilt_change
    return 2 * half, upward - half_change, 0 - upward - half_change
