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
_NORMS = 2 / (2 * np.arange(MOST_MODES + 2.0) + 1)  # The integral of L_k squared.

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

# The planes of one density's array: the change that each stage makes, then the density, the
# present stage's value, and the five diagonals of the factorised system.
DENSITY, STAGE, _BEFORE_LAST, _LAST, _PIVOT, _NEXT, _AFTER_NEXT = range(STAGES, STAGES + 7)
PLANES = STAGES + 7


@inlined
def _moment(j: int, given_2: Lanes, given: Lanes, ahead: Lanes) -> Lanes:
    """A density's integral against mode j, from its coefficients j - 2, j and j + 2."""
    return _NORMS[j] * (given - given_2) + _NORMS[j + 2] * (given - ahead)


@helper
def _eliminate(
    q: Floats, wanted: Lanes, diffusion: Lanes, drift: Lanes, growth: Lanes, from_moments: bool
) -> None:  # fmt: skip
    """The first half of a backward-Euler step of q[STAGE], the rates being already times the step.

    This is Gaussian elimination down the five diagonals, with each row built as it is needed. A
    name that ends in _1 or _2 is from one or two rows before. Each lane keeps its `wanted` number
    of modes. With `from_moments`, q[STAGE] holds a density's moments and not its coefficients.
    """
    stage, zero, transport = q[STAGE], copies(0.0), 2 * drift
    next_1 = next_2 = after_1 = after_2 = solved_1 = solved_2 = given_1 = given_2 = zero
    for j in range(q.shape[1] - 2):
        own, far, at = _NORMS[j], _NORMS[j + 2], j * LANES
        given = load(stage, at)
        moment = given if from_moments else _moment(j, given_2, given, load(stage, at + 2 * LANES))
        inward, outward = (growth * (j + 1) - 1) * own, (growth * (j + 2) + 1) * far
        lower = 0 - transport - inward * next_2
        diagonal = outward - inward + diffusion * (4 * j + 6) - inward * after_2 - lower * next_1
        pivot = where(wanted > j, 1.0, 0.0) / diagonal
        solved = (moment - inward * solved_2 - lower * solved_1) * pivot
        next_2, next_1 = next_1, (transport - lower * after_1) * pivot
        after_2, after_1 = after_1, (0 - outward) * pivot
        solved_2, solved_1, given_2, given_1 = solved_1, solved, given_1, given
        store(q[_BEFORE_LAST], at, inward)
        store(q[_LAST], at, lower)
        store(q[_PIVOT], at, pivot)
        store(q[_NEXT], at, next_1)
        store(q[_AFTER_NEXT], at, after_1)
        store(stage, at, solved)


@inlined
def _eliminate_again(q: Floats) -> None:
    """The same with the last rates, whose factors are kept. It takes under half the time."""
    stage, solved_1 = q[STAGE], copies(0.0)
    solved_2 = given_1 = given_2 = solved_1
    for j in range(q.shape[1] - 2):
        at = j * LANES
        given, inward, lower = load(stage, at), load(q[_BEFORE_LAST], at), load(q[_LAST], at)
        moment = _moment(j, given_2, given, load(stage, at + 2 * LANES))
        solved = (moment - inward * solved_2 - lower * solved_1) * load(q[_PIVOT], at)
        solved_2, solved_1, given_2, given_1 = solved_1, solved, given_1, given
        store(stage, at, solved)


@inlined
def _substitute_back(q: Floats, stage: int) -> None:
    """Finish the step of q[STAGE]. The stage's own plane goes from its start to its change."""
    solved_1 = solved_2 = copies(0.0)
    for at in range((q.shape[1] - 3) * LANES, -1, -LANES):
        solved = load(q[STAGE], at) - load(q[_AFTER_NEXT], at) * solved_2
        solved_2, solved_1 = solved_1, solved - load(q[_NEXT], at) * solved_1
        store(q[STAGE], at, solved_1)
        store(q[stage], at, solved_1 - load(q[stage], at))


@helper
def begin(q: Floats, modes: Lanes, starts: Floats, weights: Floats) -> None:
    """Put the mass at `starts[node, lane]`, shares of the separation. `q` must be zeros."""
    for node in range(0, starts.size, LANES):
        y, weight = 2 * load(starts, node) - 1, load(weights, node)
        low, middle = copies(1.0), y
        for j in range(q.shape[1] - 2):
            high = (y * middle * (2 * j + 3) - low * (j + 1)) * (1 / (j + 2))  # Bonnet's recursion
            store(q[STAGE], j * LANES, load(q[STAGE], j * LANES) + weight * (low - high))
            low, middle = middle, high
    _eliminate(q, modes, copies(0.0), copies(0.0), copies(0.0), True)
    _substitute_back(q, 0)
    finish_step(q)


@inlined
def take_stage(
    q: Floats, modes: Lanes, stage: int,
    diffusion: Lanes, drift: Lanes, growth: Lanes, source: Floats, inflow: Lanes,
    has_same_rates: bool,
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
    if has_same_rates:
        _eliminate_again(q)
    else:
        _eliminate(q, modes, diffusion, drift, growth, False)
    _substitute_back(q, stage)


@inlined
def finish_step(q: Floats) -> None:
    """Take the last stage as the new density."""
    for at in range(0, q.shape[1] * LANES, LANES):
        store(q[DENSITY], at, load(q[STAGE], at))


@inlined
def outflow(
    q: Floats, drift: Lanes, growth: Lanes, source: Floats, inflow: Lanes
) -> tuple[Lanes, Lanes, Lanes]:  # fmt: skip
    """After the last stage: the mass inside, and the flux up and down times DIAGONAL * step.

    The fluxes come from the change in the first two moments, which is far more accurate than
    the density's slope at a bound. Only modes 0 and 1 have any: half the mass, and its tilt.
    """
    half, tilt = load(q[STAGE], 0), load(q[STAGE], LANES) / 3
    half_change = load(q[STAGES - 1], 0) - inflow * load(source, 0)
    tilt_change = (load(q[STAGES - 1], LANES) - inflow * load(source, LANES)) / 3
    upward = drift * half - growth * tilt - tilt_change
    return 2 * half, upward - half_change, 0 - upward - half_change
