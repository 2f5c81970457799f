"""Choosing the points at which the emulators are fitted, and fitting them.

An emulator that is too high somewhere costs only rejected moves. One that is too low is a trap: a
chain that strays there finds every way back worse than promised, and stays for thousands of
iterations. So the points dwell on the posterior's tails, and on wherever any chain has once been.
"""

import math

import numpy as np

from ...arrays import Floats
from .blocks import Block
from .diagnostics import CHAINS
from .emulation import Form, emulate, joined, quadratic_terms
from .guide import Guide, guide_of
from .population import Draws
from .runner import Runner
from .setup import Setup

_POINTS_PER_ITERATION, _MOST_POINTS = 8, 1600
_FROM_TAILS, _FROM_EARLIER = 0.25, 0.25  # Shares of the points. The rest are ordinary draws.
_TAIL_POWER = 4  # A draw is taken for the tails in proportion to this power of its distance.
_FURTHEST = 1.4  # It is then moved outwards by up to this factor, which follows any ridge.
_REMEMBERED = 120  # Draws of each earlier round.
# Every point is also moved at random by this many of a person's SDs. Those that move further show
# what lies beyond the chains: an emulator that knows of one peak only would keep them on it.
_JITTERS = 0.3, 0.3, 0.3, 0.9
_FEWEST_IN_A_PIECE = 8  # People. A piece takes as long to set up as a cheap model's fit of a few.


class Teacher:
    """Turns each round's draws into a better guide."""

    def __init__(self, setup: Setup, runner: Runner, rng: np.random.Generator) -> None:
        self._setup, self._runner, self._rng = setup, runner, rng
        self._earlier: list[Floats] = []
        self._pieces = [self._split(part.block, part.task) for part in setup.cohort.parts]

    def _split(self, block: Block, task: int) -> list[Block]:
        """Smaller blocks, so that a small study's emulators are fitted on several cores too."""
        wanted = math.ceil(CHAINS / len(self._setup.cohort.parts))
        if (count := min(wanted, len(block.people) // _FEWEST_IN_A_PIECE)) < 2:
            return [block]
        omits = block.contaminants[0].omissions
        return self._setup.tasks[task].blocks_of(block.people, count, omits)

    def guide(self, draws: Draws, last: Guide) -> Guide:
        cohort, population = self._setup.cohort, self._setup.population
        points, shares = self._points(draws, last), draws.shares.mean(axis=(0, 1), dtype=float)
        columns = {part.task: part.columns for part in cohort.parts}.values()
        forms, tasks = [Form.for_points(own, len(points)) for own in columns], []
        for (block, task, own, _), pieces in zip(cohort.parts, self._pieces, strict=True):
            for piece in pieces:
                if piece.resolution != block.resolution:
                    piece.set_resolution(block.resolution)
                theirs = shares[(cohort.task_of == task) & np.isin(cohort.person_of, piece.people)]
                at = points[:, piece.people, own]
                tasks.append((piece, population.scales[own], at, theirs, forms[task]))
        found = [one for each in self._runner.map(emulate, tasks) for one in each]
        centres, covariance = np.vstack(list(draws.coefficients[:, :, 0])), draws.covariance
        emulator = joined(cohort, forms, found)
        return guide_of(population, emulator, forms, centres, covariance.mean(axis=(0, 1)))

    def _points(self, draws: Draws, guide: Guide) -> Floats:
        """As [point, person, slot]."""
        rng, (_, length, people, size) = self._rng, draws.people.shape
        fewest = 4 * max(quadratic_terms(len(task.slots)) for task in self._setup.tasks)
        count = max(min(_POINTS_PER_ITERATION * length, _MOST_POINTS), fewest)
        latest = draws.people.reshape(-1, people, size)
        points = rng.choice(latest, count).astype(float)
        if self._earlier:
            tails, old = round(_FROM_TAILS * count), round(_FROM_EARLIER * count)
            points[tails : tails + old] = rng.choice(np.vstack(self._earlier), old)
            for person in range(people):
                points[:tails, person] = _in_tails(latest[:, person].astype(float), tails, rng)
        self._earlier.append(rng.choice(latest, _REMEMBERED))
        moves = guide.roots @ rng.standard_normal((people, size, count))
        return np.asarray(points + (moves * rng.choice(_JITTERS, count)).transpose(2, 0, 1))


def _in_tails(draws: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Some of one person's draws, mostly those far from their mean by Mahalanobis' distance."""
    gaps = draws - draws.mean(axis=0)
    weights = np.linalg.norm(np.linalg.qr(gaps)[0], axis=1) ** _TAIL_POWER
    chosen = rng.choice(gaps, count, p=weights / weights.sum())
    return np.asarray(draws.mean(axis=0) + chosen * rng.uniform(1, _FURTHEST, (count, 1)))
