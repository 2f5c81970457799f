"""What the warm-up has learnt: the emulators, a basis for the group, and the moves worth making."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Floats, Integers
from .emulation import Emulator, Form, tables_of
from .placing import Emulators, GroupPrior, bundled
from .population import Population
from .walk import PEOPLE, RESIDUAL, SHEAR, SHIFT, STRETCH

# Shares of the variance between people that a person's data leave unknown. Gibbs steps mix worse
# the larger that share is. Above the first, a direction's mean and spread get moves that carry
# people along, above the second its correlations do, and above the third in every iteration.
_SOME, _MUCH, _MOST = 0.1, 0.25, 0.4
_NEARLY_ALL = 0.85  # Above this, only the group's walks make headway, so there are two.
_NEAR_THE_LARGEST = 0.8  # A narrow walk takes the directions with this much of the largest share.
_SELDOM = 10  # Otherwise the group walks in one iteration of this many, in case a spread nears 0.
# A ridge is a direction in which the mean varies this many times more than it could if the people
# were known. Gibbs steps creep along it, so its moves are drawn more often.
_RIDGE, _RIDGE_TURNS = 4.0, 3


class Guide(NamedTuple):
    """A point on the slots' scales is `origin + basis @ x`. See `Plan` for the moves."""

    origin: Floats
    basis: Floats
    slopes: Floats  # [person, slot], in the basis, as are the curvatures.
    curvatures: Floats
    roots: Floats  # [person, slot, slot]: of the covariance of each one's normal, in slots.
    emulators: Emulators
    prior: GroupPrior
    period: int  # The group walks once in so many iterations.
    moves: Integers
    vectors: Floats
    steps: Floats  # Where their adaptation starts.
    # The moves of two kinds of walk, each as often as it should be drawn.
    wide: Integers  # All that is poorly measured.
    narrow: Integers  # Only the least measured directions,
    first: int  # which are those from this one on.
    is_flat: bool  # Whether the data say next to nothing about those.

    @property
    def has_remainder(self) -> bool:
        return bool(len(self.emulators.polynomials))


def guide_of(
    population: Population, emulator: Emulator, forms: Sequence[Form], centres: Floats,
    covariance: Floats,
) -> Guide:  # fmt: skip
    """In its basis the usual `covariance` is the identity, and people's errors are uncorrelated.

    `centres` are some draws of the group's mean.
    """
    origin = centres.mean(axis=0)
    errors = np.linalg.inv(emulator.curvatures + np.linalg.inv(covariance))
    unknown, vectors = scipy.linalg.eigh(errors.mean(axis=0), covariance)
    from_slots = np.ascontiguousarray(vectors.T)
    basis = np.linalg.inv(from_slots)
    slopes = (emulator.slopes - emulator.curvatures @ origin) @ basis
    curvatures = basis.T @ emulator.curvatures @ basis
    origins = (emulator.whitening @ (emulator.centres - origin)[..., None])[..., 0]
    monomials, polynomials = tables_of(forms)
    emulators = Emulators(
        bundled(slopes), bundled(curvatures), bundled(emulator.whitening @ basis), bundled(origins),
        bundled(emulator.reach), monomials, polynomials, bundled(emulator.weights),
        bundled(emulator.most),
    )  # fmt: skip
    mean = population.mean.copy()
    mean[0] -= origin
    prior = GroupPrior(
        bundled(population.predictors), mean @ from_slots.T, basis.T @ population.precision @ basis,
        from_slots, population.spreads, population.df,
    )  # fmt: skip
    period = 1 if unknown[-1] > _MOST else _SELDOM
    moves = _moves(population, basis, unknown, (centres - origin) @ from_slots.T)
    roots = np.asarray(np.linalg.cholesky(errors))
    known = origin, basis, slopes, curvatures, roots, emulators, prior
    return Guide(*known, period, *moves, bool(unknown[-1] > _NEARLY_ALL))


def _moves(
    population: Population, basis: Floats, unknown: Floats, centres: Floats
) -> tuple[Integers, Floats, Floats, Integers, Integers, int]:
    """People's own move, then the group's along the basis, the slots and its own ridges."""
    (people, terms), axes = population.predictors.shape, np.eye(len(basis))
    moves, vectors, steps, turns = [(PEOPLE, 0, 0)], [axes[[0, 0]]], [1.0], []
    narrow, least = list[int](), _NEAR_THE_LARGEST * unknown[-1]

    def add(kinds: list[tuple[int, int, int]], pair: Floats, share: float, times: int) -> None:
        for kind in kinds:
            turns.extend([len(moves)] * times)
            narrow.extend([len(moves)] * times * bool(share >= least))
            moves.append(kind)
            vectors.append(pair)
            steps.append(2 / np.sqrt(people * max(1 - share, 0) + len(basis)))

    along = [(SHIFT, term, 0) for term in range(terms)] + [(STRETCH, 0, 0)]
    for j, share in enumerate(unknown):
        if share > _SOME or j == len(basis) - 1:
            add([*along, (RESIDUAL, j, j)], axes[[j, j]], share, 1 + (share > _MUCH))
        if share > _MUCH:
            add([(SHEAR, j, k) for k in range(j)], axes[[j, j]], share, 1)
    for direction, weights in zip(np.linalg.inv(basis).T, basis, strict=True):
        sd = np.linalg.norm(weights)
        if (share := weights**2 @ unknown / sd**2) > _SOME:
            add(along, np.array([direction * sd, weights / sd]), share, 1 + (share > _MUCH))
    variances, ridges = np.linalg.eigh(centres.T @ centres / len(centres))
    for ridge in ridges.T[variances * people > _RIDGE]:
        add([*along, *along[:1]], np.array([ridge, ridge]), 1, _RIDGE_TURNS)
    scopes = np.array(turns), np.array(narrow), int(np.argmax(unknown >= least))
    return np.array(moves, np.intp), np.array(vectors), np.array(steps), *scopes
