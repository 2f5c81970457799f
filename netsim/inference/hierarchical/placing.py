"""Where a group puts its people, if an emulator stands in for each person's likelihood.

The emulator is a quadratic plus a remainder. The quadratic and the group's normal give each person
a normal, and the person's `offsets` are their place in it, in SDs.

Everything here is in the guide's basis, in which the directions that data measure best come first.
People lie side by side in bundles of eight, along the last axis. The lanes that are left over hold
people with no data, who change nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...engine import LANES, Lanes, copies, helper, load, sqrt, store, where

_LEAST_PRECISION = 1e-9  # Where the usual one is 1. Beyond this either way, only Gibbs steps move.


class Emulators(NamedTuple):
    """Each person's emulated log likelihood at x: `slopes x - x' curvatures x / 2` + a remainder.

    The remainder is made of polynomials in `whitening x - origins`, which is clipped to `reach`.
    Some are added, and of the others half the square is taken away.
    """

    slopes: Floats  # [bundle, slot, lane]
    curvatures: Floats  # [bundle, slot, slot, lane]
    whitening: Floats  # [bundle, slot, slot, lane]
    origins: Floats  # [bundle, slot, lane]
    reach: Floats  # [bundle, slot, lane]
    monomials: Integers  # [monomial, 2]: each is an earlier one times a coordinate. The first is 1.
    polynomials: Integers  # [polynomial, 3]: its first monomial, their number, and 1 if squared.
    weights: Floats  # [bundle, each polynomial's monomials in turn, lane]
    most: Floats  # [bundle, lane]: a cap on the remainder.


class GroupPrior(NamedTuple):
    predictors: Floats  # [bundle, term, lane]
    mean: Floats  # [term, slot]
    precision: Floats  # [term, slot, slot]
    from_slots: Floats  # Turns a vector on the slots' scales into the basis.
    spreads: Floats
    df: float


class Place(NamedTuple):
    """The group, and where it puts the people."""

    coefficients: Floats  # [term, slot]
    root: Floats  # Lower triangular. The precision between people is root' root.
    factors: Floats  # [bundle, slot, slot, lane]: Cholesky's, with its diagonal inverted.
    means: Floats  # [bundle, slot, lane]: the group's, for each person.
    pulls: Floats  # [bundle, slot, lane]: how many SDs a person's normal lies from that.
    people: Floats  # [bundle, slot, lane]
    remainders: Floats  # [bundle, lane]


def bundled(array: Floats) -> Floats:
    """[person, ...] as [bundle, ..., lane]."""
    padded = np.zeros((math.ceil(len(array) / LANES), LANES, *array.shape[1:]))
    padded[np.divmod(np.arange(len(array)), LANES)] = array
    return np.ascontiguousarray(np.moveaxis(padded, 1, -1))


@helper
def row_at(array: Floats, bundle: int, row: int) -> int:
    return int((bundle * array.shape[1] + row) * LANES)


@helper
def entry(matrices: Floats, bundle: int, row: int, column: int) -> Lanes:
    return load(matrices, ((bundle * matrices.shape[1] + row) * matrices.shape[1] + column) * LANES)


@helper
def _log_prior(prior: GroupPrior, place: Place) -> float:
    """Of the coefficients and the precision. Huang and Wand's scales are integrated out."""
    root, gaps, size, density = place.root, place.coefficients, len(place.root), 0.0
    for j in range(size):
        own = 0.0  # The precision of slot j.
        for row in range(size):
            value = 0.0
            for k in range(row + 1):
                value += root[row, k] * prior.from_slots[k, j]
            own += value * value
        density -= (prior.df + size) / 2 * math.log(prior.df * own + prior.spreads[j] ** -2)
        density += (prior.df - 2) * math.log(root[j, j])
        for term in range(len(gaps)):
            value = 0.0
            for k in range(size):
                value += prior.precision[term, j, k] * (gaps[term, k] - prior.mean[term, k])
            density -= value * (gaps[term, j] - prior.mean[term, j]) / 2
    return density


@helper
def condition(
    emulators: Emulators, prior: GroupPrior, place: Place, work: Floats, omega: Floats
) -> float:
    """Find each person's normal. Return the group's log density, with people integrated out.

    It is NaN for a spread so extreme that the algebra would fail.
    """
    root, factors, pulls, size = place.root, place.factors, place.pulls, len(place.root)
    for j in range(size):
        for k in range(j + 1):
            omega[j, k] = 0.0
            for row in range(j, size):
                omega[j, k] += root[row, j] * root[row, k]
            omega[k, j] = omega[j, k]
        if not _LEAST_PRECISION < root[j, j] ** 2 <= omega[j, j] < 1 / _LEAST_PRECISION:
            return math.nan
    density, means = _log_prior(prior, place), place.means
    for b in range(len(pulls)):
        for j in range(size):
            mean = copies(0.0)
            for term in range(len(place.coefficients)):
                own = load(prior.predictors, row_at(prior.predictors, b, term))
                mean += own * place.coefficients[term, j]
            store(means, row_at(means, b, j), mean)
        # All is taken about the means: about 0, a large precision would leave only rounding errors.
        squares, ratio = copies(0.0), copies(1.0)
        for j in range(size):
            pull = slope = load(emulators.slopes, row_at(pulls, b, j))
            for k in range(size):
                pull -= entry(emulators.curvatures, b, j, k) * load(means, row_at(means, b, k))
            squares += (slope + pull) * load(means, row_at(means, b, j))
            for k in range(j):
                pull -= entry(factors, b, j, k) * load(pulls, row_at(pulls, b, k))
            inverse = copies(1.0)
            for row in range(j, size):
                value = entry(emulators.curvatures, b, row, j) + omega[row, j]
                for k in range(j):
                    value -= entry(factors, b, row, k) * entry(factors, b, j, k)
                if row == j:
                    inverse, value = 1.0 / sqrt(value), copies(1.0)
                store(factors, ((b * size + row) * size + j) * LANES, value * inverse)
            pull *= inverse
            store(pulls, row_at(pulls, b, j), pull)
            squares, ratio = squares + pull * pull, ratio * inverse * root[j, j]
        store(work, 0, squares)
        store(work, LANES, ratio)
        for lane in range(LANES):
            density += work[lane] / 2 + math.log(work[LANES + lane])
    return density


@helper
def locate(
    emulators: Emulators, place: Place, offsets: Floats, people: Floats, remainders: Floats,
    work: Floats,
) -> float:  # fmt: skip
    """Turn offsets into people, and find their remainders. Return the sum of those."""
    size, total = len(place.root), 0.0
    for b in range(len(offsets)):
        for j in range(size - 1, -1, -1):
            value = load(offsets, row_at(people, b, j)) + load(place.pulls, row_at(people, b, j))
            for k in range(j + 1, size):
                value -= entry(place.factors, b, k, j) * load(people, row_at(people, b, k))
            store(people, row_at(people, b, j), value * entry(place.factors, b, j, j))
        for at in range(row_at(people, b, 0), row_at(people, b, size), LANES):
            store(people, at, load(people, at) + load(place.means, at))
        store(remainders, b * LANES, _remainder(emulators, b, people, work))
        for lane in range(LANES):
            total += remainders[b, lane]
    return total


@helper
def _remainder(emulators: Emulators, b: int, people: Floats, work: Floats) -> Lanes:
    size, total = people.shape[1], copies(0.0)
    if not len(emulators.polynomials):
        return total
    for j in range(size):
        value = 0.0 - load(emulators.origins, row_at(people, b, j))
        for k in range(size):
            value += entry(emulators.whitening, b, j, k) * load(people, row_at(people, b, k))
        reach = load(emulators.reach, row_at(people, b, j))
        value = where(value > reach, reach, where(value + reach < 0.0, 0.0 - reach, value))
        store(work, j * LANES, value)
    for m in range(len(emulators.monomials)):
        earlier, j = emulators.monomials[m, 0], emulators.monomials[m, 1]
        value = copies(1.0)
        if earlier >= 0:
            value = load(work, (size + earlier) * LANES) * load(work, j * LANES)
        store(work, (size + m) * LANES, value)
    weights, at = emulators.weights, row_at(emulators.weights, b, 0)
    for p in range(len(emulators.polynomials)):
        first, even, odd = (size + emulators.polynomials[p, 0]) * LANES, copies(0.0), copies(0.0)
        length = emulators.polynomials[p, 1] * LANES
        for m in range(0, length, 2 * LANES):  # Two sums, so that neither waits for the other.
            even += load(weights, at + m) * load(work, first + m)
            odd += load(weights, at + m + LANES) * load(work, first + m + LANES)
        value, at = even + odd, at + length
        total += value * value * -0.5 if emulators.polynomials[p, 2] else value
    most = load(emulators.most, b * LANES)
    return where(total > most, most, total)
