"""Many cheap Metropolis moves, on the posterior that the emulators give.

A move of the group keeps people's offsets, and so carries them along as far as their data allow:
fully where the data say nothing, and not at all where they say much. That is a partially
non-centred parameterisation (Papaspiliopoulos, Roberts & Sköld, 2007). It removes the funnel at
small spreads, and lets the group slide along a ridge.
"""

import math
from typing import NamedTuple

from ...arrays import Floats, Integers
from ...engine import LANES, Lanes, copies, helper, kernel, load, sqrt, store
from .placing import Emulators, GroupPrior, Place, condition, entry, locate, row_at

# The kinds of move. PEOPLE moves each person, and SHIFT one term's coefficients. The rest change
# the covariance: SHEAR how one direction depends on an earlier one, RESIDUAL its spread given all
# earlier ones, and STRETCH the whole spread along a vector.
PEOPLE, SHIFT, SHEAR, RESIDUAL, STRETCH = range(5)
TAIL_DF = 12.0  # People's proposals have the tails of a t, since likelihoods can level off.
_BEST_ACCEPTANCE = 0.44  # For a move in one dimension (Gelman, Roberts & Gilks, 1996).


class Plan(NamedTuple):
    """The moves to make, and their random numbers."""

    moves: Integers  # [move, 3]: its kind, and a row and a column.
    vectors: Floats  # [move, 2, slot]: a direction u, and for STRETCH a w for which w'u = 1.
    steps: Floats  # Each one's SD. It is adapted at `rate`.
    rate: float
    order: Integers
    first: int  # People's own moves keep their offsets before this one.
    normals: Floats  # [turn]
    logs: Floats  # [turn]: of uniform values.
    person_normals: Floats  # [turn of PEOPLE, bundle, slot, lane]
    person_draws: Floats  # [turn of PEOPLE, bundle, 3, lane]: a step up to 1, a χ², a log uniform.


@kernel
def walk(
    emulators: Emulators, prior: GroupPrior, plan: Plan, here: Place, there: Place,
    offsets: Floats, trial: Floats, work: Floats, omega: Floats, before: Floats, taken: Floats,
) -> None:  # fmt: skip
    """Make the plan's moves from `here`, in place. The arguments after it are only room to work.

    `before` gets the remainders at the start, and `taken` counts each person's own moves.
    """
    turn_of_people = 0
    density = condition(emulators, prior, here, work, omega)
    if math.isnan(density):
        _copy(here.remainders, before)
        return
    _find_offsets(here, offsets)
    locate(emulators, here, offsets, here.people, before, work)
    _copy(before, here.remainders)
    for turn in range(len(plan.order)):
        move = plan.order[turn]
        if plan.moves[move, 0] == PEOPLE:
            _move_people(emulators, plan, turn_of_people, here, there, offsets, trial, work, taken)
            turn_of_people += 1
            continue
        gain = _propose(plan, move, plan.steps[move] * plan.normals[turn], here, there, omega)
        proposed = condition(emulators, prior, there, work, omega)
        gain += locate(emulators, there, offsets, there.people, there.remainders, work)
        for b in range(len(offsets)):
            for lane in range(LANES):
                gain -= here.remainders[b, lane]
        is_taken = plan.logs[turn] < gain + proposed - density
        plan.steps[move] *= math.exp(plan.rate * (is_taken - _BEST_ACCEPTANCE))
        if is_taken:
            density = proposed
            _copy(there.coefficients, here.coefficients)
            _copy(there.root, here.root)
            _copy(there.remainders, here.remainders)
            _copy_lanes(there.factors, here.factors)
            _copy_lanes(there.means, here.means)
            _copy_lanes(there.pulls, here.pulls)
            _copy_lanes(there.people, here.people)


@helper
def _find_offsets(place: Place, offsets: Floats) -> None:
    """The inverse of `locate`."""
    size = len(place.root)
    for b in range(len(offsets)):
        for j in range(size):
            value = 0.0 - load(place.pulls, row_at(offsets, b, j))
            for k in range(j, size):
                at, factor = row_at(offsets, b, k), entry(place.factors, b, k, j)
                gap = load(place.people, at) - load(place.means, at)
                value += gap / factor if k == j else gap * factor
            store(offsets, row_at(offsets, b, j), value)


@helper
def _copy(source: Floats, target: Floats) -> None:
    for j in range(source.shape[0]):
        for k in range(source.shape[1]):
            target[j, k] = source[j, k]


@helper
def _copy_lanes(source: Floats, target: Floats) -> None:
    for at in range(0, source.size, LANES):
        store(target, at, load(source, at))


@helper
def _propose(plan: Plan, move: int, step: float, here: Place, there: Place, omega: Floats) -> float:
    """Put the moved group `there`, and return the log of the move's Jacobian in the precision."""
    kind, row, column = plan.moves[move, 0], plan.moves[move, 1], plan.moves[move, 2]
    root, vectors, size = there.root, plan.vectors[move], len(here.root)
    _copy(here.coefficients, there.coefficients)
    _copy(here.root, root)
    if kind == STRETCH:
        _stretch(root, vectors, math.expm1(step), omega)
        return (size + 1) * step
    for k in range(size):
        if kind == SHIFT:
            there.coefficients[row, k] += step * vectors[0, k]
        elif kind == SHEAR:
            root[row, k] += step * root[column, k]
        else:
            root[row, k] *= math.exp(step)
    return float(2 * (row + 1) * step if kind == RESIDUAL else 0)


@helper
def _stretch(root: Floats, vectors: Floats, growth: float, full: Floats) -> None:
    """Multiply `root` by I + growth u w', and make it triangular again by Cholesky's method."""
    size = len(root)
    for j in range(size):
        along = 0.0
        for k in range(j + 1):
            along += root[j, k] * vectors[0, k]
        for k in range(size):
            full[j, k] = root[j, k] + growth * along * vectors[1, k]
    for j in range(size - 1, -1, -1):
        for k in range(j, -1, -1):
            value = 0.0
            for row in range(size):
                value += full[row, j] * full[row, k]
            for row in range(j + 1, size):
                value -= root[row, j] * root[row, k]
            root[j, k] = math.sqrt(value) if k == j else value / root[j, j]


@helper
def _move_people(
    emulators: Emulators, plan: Plan, turn: int, here: Place, there: Place, offsets: Floats,
    trial: Floats, work: Floats, taken: Floats,
) -> None:  # fmt: skip
    """A Crank-Nicolson step for each person, which keeps a t distribution (Kamatani, 2018)."""
    size, first = len(here.root), plan.first
    normals, draws = plan.person_normals[turn], plan.person_draws[turn]
    for b in range(len(offsets)):
        step = load(draws, row_at(draws, b, 0))
        width = step * sqrt(
            (_squared(offsets, b, first) + TAIL_DF) / load(draws, row_at(draws, b, 1))
        )
        for j in range(size):
            at = row_at(offsets, b, j)
            if j < first:
                store(trial, at, load(offsets, at))
                continue
            store(
                trial, at, sqrt(1.0 - step * step) * load(offsets, at) + width * load(normals, at)
            )
    locate(emulators, here, trial, there.people, there.remainders, work)
    for b in range(len(offsets)):
        store(work, 0, _squared(offsets, b, first))
        store(work, LANES, _squared(trial, b, first))
        for lane in range(LANES):
            old, new = work[lane], work[LANES + lane]
            gain = (TAIL_DF + size - first) / 2 * math.log((TAIL_DF + new) / (TAIL_DF + old))
            gain += there.remainders[b, lane] - here.remainders[b, lane] - (new - old) / 2
            if draws[b, 2, lane] < gain:
                here.remainders[b, lane] = there.remainders[b, lane]
                taken[b, lane] += 1
                for j in range(size):
                    offsets[b, j, lane] = trial[b, j, lane]
                    here.people[b, j, lane] = there.people[b, j, lane]


@helper
def _squared(offsets: Floats, b: int, first: int) -> Lanes:
    total = copies(0.0)
    for j in range(first, offsets.shape[1]):
        value = load(offsets, row_at(offsets, b, j))
        total += value * value
    return total
