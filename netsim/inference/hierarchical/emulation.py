"""Emulators of each person's log likelihood, fitted where the chains have been.

A polynomial follows a curved ridge badly. But a log likelihood is nearly minus half the sum of
squares of a few features of the predicted distribution, and those bend gently. The features here
are the principal components of the trials' square-root densities, and each is a cubic in the
parameters. On flanker data DSTP's median error is 0.36 with a quadratic, 0.18 with a cubic, and
0.06 with the features, at about a three-hundredth of the likelihood's cost.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats, Integers
from .blocks import Block
from .cohort import Cohort, log_densities, mixture_of
from .scales import Scale, to_values

_FEATURES = 8  # More gain nothing in the built-in models.
_POINTS_PER_WEIGHT, _MOST_MONOMIALS = 4, 240
_FAR_BELOW = 3.0  # A point whose log likelihood is this far below the median has half the weight.
_OUT_OF_REACH = 20.0  # The group's pull can hold a person some way below it, but not this far.
# Where an emulator is too low, chains stick. So it is fitted again, with the weight of each such
# point multiplied by the shortfall, up to this.
_MOST_GAIN = 4.0
_LARGEST_LOG_RATIO = 4.0  # Keeps one trial's leap out of the contaminants from being every feature.
_RIDGE = 1e-6


class Form(NamedTuple):
    """The slots of one task, and how many monomials its remainders have, which may be none."""

    first: int
    size: int
    monomials: int

    @classmethod
    def for_points(cls, columns: slice, points: int) -> "Form":
        """The richest form that so many points support."""
        size = columns.stop - columns.start
        most = min(_MOST_MONOMIALS, points // _POINTS_PER_WEIGHT)
        count = min(math.comb(size + 3, 3) + 1, most) // 2 * 2  # The kernel takes two at a time.
        return cls(columns.start, size, count if most >= 2 * quadratic_terms(size) else 0)

    def powers(self) -> list[tuple[int, ...]]:
        """Each monomial as its coordinates. If some cubic ones are left out, it is the last."""
        each = [
            own
            for degree in range(5)
            for own in itertools.combinations_with_replacement(range(self.size), degree)
            if degree < 4 or not any(own)
        ]
        each.sort(key=lambda own: (len(own), sum(own), own))
        return each[: max(self.monomials, quadratic_terms(self.size))]


def quadratic_terms(size: int) -> int:
    return math.comb(size + 2, 2)


class Emulator(NamedTuple):
    """One person's, or with a first axis everyone's. See `Emulators`, but these are in slots."""

    slopes: Floats
    curvatures: Floats
    centres: Floats
    whitening: Floats
    reach: Floats
    weights: Floats
    most: Floats


def blank(people: int, size: int, weights: int = 0) -> Emulator:
    vector, matrix = (people, size), (people, size, size)
    shapes = vector, matrix, vector, matrix, vector, (people, weights), (people,)
    return Emulator(*(np.zeros(shape) for shape in shapes))


def tables_of(forms: Sequence[Form]) -> tuple[Integers, Integers]:
    """The `monomials` and `polynomials` of `Emulators`."""
    monomials: list[tuple[int, int]] = []
    polynomials = []
    for form in (form for form in forms if form.monomials):
        own, at = form.powers(), len(monomials)
        monomials += [(at + own.index(c[:-1]), form.first + c[-1]) if c else (-1, 0) for c in own]
        polynomials += [(at, len(own), k > 0) for k in range(_FEATURES + 1)]
    return np.array(monomials, np.intp).reshape(-1, 2), np.array(polynomials, np.intp).reshape(
        -1, 3
    )


def emulate(
    block: Block, scales: list[Scale], points: Floats, shares: Floats, form: Form
) -> list[Emulator | None]:
    """For each person of a block, from their log likelihood at `points`: [point, person, slot].

    Their `shares` of contaminants are held, as [person, kind].
    """
    mixture = mixture_of(shares[block.owners].T, block.other)
    logs = log_densities(block.densities(to_values(scales, points)), mixture)
    each = np.split(logs, block.starts[1:], axis=1)
    return [_fitted(points[:, k], own, form) for k, own in enumerate(each)]


def joined(cohort: Cohort, forms: list[Form], found: list[Emulator | None]) -> Emulator:
    """Everyone's emulator, from that of each sitting. A person's log likelihoods add over tasks."""
    ends = np.cumsum([0, *(form.monomials * (_FEATURES + 1) for form in forms)])
    whole = blank(cohort.people, sum(form.size for form in forms), ends[-1])
    for k, task, one in zip(cohort.person_of, cohort.task_of, found, strict=True):
        if one is not None:
            own = slice(forms[task].first, forms[task].first + forms[task].size)
            whole.slopes[k, own], whole.curvatures[k, own, own] = one.slopes, one.curvatures
            whole.centres[k, own], whole.whitening[k, own, own] = one.centres, one.whitening
            whole.reach[k, own] = one.reach
            whole.weights[k, ends[task] : ends[task + 1]] = one.weights
            whole.most[k] += one.most
    return whole


def _fitted(points: Floats, logs: Floats, form: Form) -> Emulator | None:
    """By weighted least squares. None if too few of the points are possible."""
    is_possible, terms = np.isfinite(logs.sum(axis=1)), quadratic_terms(form.size)
    if is_possible.sum() <= terms:
        return None
    points, logs, powers = points[is_possible], logs[is_possible], form.powers()
    totals, centre = logs.sum(axis=1), points.mean(axis=0)
    totals -= np.median(totals)
    weights = 1 / (1 + (np.minimum(totals, 0) / _FAR_BELOW) ** 2)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
    whitening = (axes / np.sqrt(variances)).T[::-1]  # The longest axes, which bend most, are first.
    x = (points - centre) @ whitening.T
    columns = {(): np.ones(len(x))}
    for own in powers[1:]:
        columns[own] = columns[own[:-1]] * x[:, own[-1]]  # type: ignore[index]
    design = np.array(list(columns.values())).T
    quadratic = _solved(design[:, :terms] * weights[:, None], totals * weights)
    slopes, curvature = _concave(powers, quadratic, form.size)
    rest = totals - x @ slopes + (x @ curvature * x).sum(axis=1) / 2
    polynomials, most = np.zeros(0), np.zeros(())
    if form.monomials:
        ratios = np.minimum(logs - logs[totals >= 0].mean(axis=0), _LARGEST_LOG_RATIO)
        roots, is_in_reach = 2 * np.expm1(ratios / 2), totals > -_OUT_OF_REACH
        first = _remainder(design, weights, roots, rest)
        added, *features = first.reshape(_FEATURES + 1, -1) @ design.T
        shortfalls = (rest - added + np.square(features).sum(axis=0) / 2) * is_in_reach
        polynomials = _remainder(design, weights * np.clip(shortfalls, 1, _MOST_GAIN), roots, rest)
        most = rest[is_in_reach].max() + 1
    curvature = whitening.T @ curvature @ whitening
    slopes = slopes @ whitening + curvature @ centre
    return Emulator(slopes, curvature, centre, whitening, abs(x).max(axis=0), polynomials, most)


def _solved(design: Floats, targets: Floats, ridge: Floats | float = 0.0) -> Floats:
    gram = design.T @ design
    gram[np.diag_indices(len(gram))] += _RIDGE * len(design) + ridge
    return np.asarray(np.linalg.solve(gram, design.T @ targets))


def _concave(powers: list[tuple[int, ...]], weights: Floats, size: int) -> tuple[Floats, Floats]:
    """A quadratic's slopes and curvature. Where it curves upwards, it is made straight."""
    curvature = np.zeros((size, size))
    curvature[tuple(np.array(powers[size + 1 : len(weights)]).T)] = -weights[size + 1 :]
    values, vectors = np.linalg.eigh(curvature + curvature.T)
    return weights[1 : size + 1], (vectors * np.maximum(values, 0)) @ vectors.T


def _remainder(design: Floats, weights: Floats, roots: Floats, rest: Floats) -> Floats:
    """The weights of a polynomial, and of the features whose half squares are taken from it."""
    design = design * weights[:, None]
    gram = design.T @ design + _RIDGE * len(design) * np.eye(design.shape[1])
    lower = np.linalg.cholesky(gram)
    fitted = scipy.linalg.solve_triangular(lower, (design * weights[:, None]).T @ roots, lower=True)
    variances, components = np.linalg.eigh(fitted @ fitted.T)
    leading = (components * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :_FEATURES]
    features = np.zeros((len(gram), _FEATURES))
    features[:, : len(gram)] = scipy.linalg.solve_triangular(lower.T, leading)
    squares = -((design @ features) ** 2) / weights[:, None] / 2
    # Each square gets a factor, which a slight ridge keeps near the 1 of theory.
    ridge = np.repeat([0.0, 1.0], [len(gram), _FEATURES])
    changes = _solved(np.hstack([design, squares]), rest * weights - squares.sum(axis=1), ridge)
    factors = np.maximum(1 + changes[len(gram) :], 0)
    added = _solved(design, rest * weights - squares @ factors)
    return np.concatenate([added, (features * np.sqrt(factors)).T.ravel()])
