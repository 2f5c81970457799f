"""Setting up a walk on the emulators from a chain's state, and reading off where it ended."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ...arrays import Floats, Integers
from ...engine import LANES
from .guide import Guide
from .placing import Place
from .walk import TAIL_DF, Plan, walk

# Steps vary from move to move, since the best one depends on where the chain is.
_PERSON_STEPS, _GROUP_STEP_DF = (0.1, 1.5), 4


class Walked(NamedTuple):
    people: Floats
    rises: Floats  # In each person's emulated log likelihood.
    taken: Floats  # How many of each person's own moves were accepted.


class Walker:
    """Holds the arrays that the kernel works in."""

    def __init__(self, guide: Guide, rng: np.random.Generator) -> None:
        self._guide, self._rng = guide, rng
        bundles, size, _ = vectors = guide.emulators.slopes.shape
        matrices, numbers = guide.emulators.curvatures.shape, (bundles, LANES)
        shapes = [guide.prior.mean.shape, (size, size), matrices, *[vectors] * 3, numbers]
        self._here, self._there = (Place(*map(np.zeros, shapes)) for _ in range(2))
        work = (size + len(guide.emulators.monomials) + 2) * LANES
        self._room = list(map(np.zeros, [vectors, vectors, work, (size, size), numbers, numbers]))
        self._padded = np.zeros((bundles * LANES, size))
        self._person_steps = np.ones(bundles * LANES)

    def walk(
        self, coefficients: Floats, precision: Floats, people: Floats, order: Integers,
        steps: tuple[Floats, Floats], rate: float, first: int = 0,
    ) -> Walked:  # fmt: skip
        """Make the moves in `order`. `steps` are people's and the group's, which adapt."""
        guide, here, count = self._guide, self._here, len(people)
        from_slots, (before, taken) = guide.prior.from_slots, self._room[-2:]
        here.coefficients[:] = coefficients @ from_slots.T
        here.coefficients[0] -= from_slots @ guide.origin
        reversed_ = (guide.basis.T @ precision @ guide.basis)[::-1, ::-1]
        here.root[:] = lapack.dpotrf(reversed_)[0][::-1, ::-1]
        self._padded[:count] = start = (people - guide.origin) @ from_slots.T
        here.people[:] = self._padded.reshape(len(here.people), LANES, -1).mT
        self._person_steps[:count], taken[:] = steps[0], 0
        plan = self._plan(order, first, steps[1], rate)
        walk(guide.emulators, guide.prior, plan, here, self._there, *self._room)
        end = here.people.mT.reshape(self._padded.shape)[:count]
        slopes = guide.slopes - (guide.curvatures @ (start + end)[..., None])[..., 0] / 2
        rises = (here.remainders - before).ravel()[:count] + (slopes * (end - start)).sum(axis=1)
        return Walked(guide.origin + end @ guide.basis.T, rises, taken.ravel()[:count])

    def group(self) -> tuple[Floats, Floats]:
        """The coefficients and the precision at which the last walk ended."""
        guide = self._guide
        coefficients = self._here.coefficients @ guide.basis.T
        coefficients[0] += guide.origin
        root = self._here.root @ guide.prior.from_slots
        return coefficients, root.T @ root

    def _plan(self, order: Integers, first: int, steps: Floats, rate: float) -> Plan:
        rng, turns = self._rng, len(order) - np.count_nonzero(order)
        bundles, size, _ = self._here.people.shape
        draws, each = np.empty((turns, bundles, 3, LANES)), (turns, bundles, LANES)
        own = self._person_steps.reshape(bundles, LANES) * rng.uniform(*_PERSON_STEPS, each)
        draws[:, :, 0] = np.minimum(own, 1)
        draws[:, :, 1] = rng.chisquare(TAIL_DF + size - first, each)
        draws[:, :, 2] = -rng.standard_exponential(each)
        return Plan(
            self._guide.moves, self._guide.vectors, steps, rate, order, first,
            rng.standard_t(_GROUP_STEP_DF, len(order)), -rng.standard_exponential(len(order)),
            rng.standard_normal((turns, bundles, size, LANES)), draws,
        )  # fmt: skip
