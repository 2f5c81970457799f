"""One Markov chain. Each iteration has up to four steps, and each keeps the true posterior.

1. Every person walks on their emulator, and the true likelihood accepts or rejects where they end.
   That is a surrogate transition (Liu, 2001, section 9.4).
2. The group walks on the emulators and carries the people along. The true likelihood accepts or
   rejects the whole walk.
3. The group is drawn given the people, by Gibbs steps. This and the last are interwoven as in Yu
   and Meng (2011): one mixes well where the data say much, and the other where they say little.
4. The shares of contaminants are drawn.

A poor emulator therefore makes a chain slow, and never wrong.
"""

import copy
import math
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats, Integers
from .cohort import Cohort, log_densities
from .gibbs import Gibbs
from .guide import Guide
from .population import Draws, Population
from .shares import Shares
from .walk import PEOPLE
from .walker import Walked, Walker

_PERSON_ACCEPTANCE, _GROUP_ACCEPTANCE = 0.35, 0.2  # What the tuning aims at.
_PERSON_STEPS = 0.02, 3.0  # At the last, nearly every proposal is an independent one.
_PERSON_MOVES = 12  # In a person's walk, if the emulators are more than quadratics.
# The group's walk draws each move up to so many times. Longer ones gain less than they cost.
_MOST_SWEEPS, _MOST_QUADRATIC_SWEEPS = (3, 6), (2, 2)  # In wide walks, and in narrow ones.
# In a walk of over one sweep, this share of the moves are people's own. They let it round a bend,
# and keep to the least measured directions: in the others they would only add to its error.
_PEOPLE_AMONG_GROUP = 0.08
# Where the emulators' errors hold wide walks to under so many sweeps, this share are narrow.
# Those leave people nearly where their data put them, and so can be long.
_SHORT_WALK, _NARROW_SHARE = 1.5, 0.7
_LENGTHS = 0.3, 1.7  # A walk's length varies between these shares of its mean.
# In one iteration of this many, people take a random step that owes nothing to their emulators. It
# frees anyone who is where theirs is wrong. The log of its length, in SDs, is uniform.
_UNAIDED_EVERY, _UNAIDED_LOG_STEPS = 7, (-1.5, 1.5)


@dataclass
class State:
    """Where a chain is, and how it is tuned."""

    coefficients: Floats
    precision: Floats
    people: Floats
    shares: Floats
    contamination: Floats
    rng: np.random.Generator
    person_steps: Floats
    group_steps: Floats = field(default_factory=lambda: np.empty(0))
    lengths: Floats = field(default_factory=lambda: np.full(2, 16.0))  # Of wide and narrow walks.
    share_draws: int = 1  # In an iteration.
    iteration: int = 0
    adapted: int = 0  # Iterations of tuning since the guide last changed.
    refusals: Integers | int = 0  # How many of each person's latest walks were refused in a row.
    most_refusals: int = 0  # Since the tuning ended.


def advance(
    cohort: Cohort, population: Population, guide: Guide, state: State, draws: int, thinning: int,
    adapts: bool,
) -> tuple[State, Draws]:  # fmt: skip
    """The state after some more draws, and those draws."""
    chain, kept = _Chain(cohort, population, guide, state := copy.deepcopy(state)), []
    for turn in range(draws * thinning):
        state.adapted += adapts
        chain.iterate(1 / math.sqrt(state.adapted + 3) if adapts else 0.0)
        if (turn + 1) % thinning == 0:
            # People's values are most of the memory, and seven digits are plenty.
            own = state.people.astype(np.float32), state.shares.astype(np.float32)
            kept.append((state.coefficients, state.precision, *own, state.contamination.copy()))
    found = Draws(*map(np.array, zip(*kept, strict=True)))
    return state, found._replace(covariance=np.asarray(np.linalg.inv(found.covariance)))


class _Chain:
    def __init__(self, cohort: Cohort, population: Population, guide: Guide, state: State) -> None:
        self.cohort, self.population, self.guide, self.state = cohort, population, guide, state
        self.rng, self.mixture = state.rng, cohort.mixture(state.shares)
        self.walker, self.gibbs = Walker(guide, self.rng), Gibbs(population, self.rng)
        self.shares = Shares(cohort, population, self.rng)
        self.densities, self.logliks = self._evaluate(state.people)

    def iterate(self, rate: float) -> None:
        """`rate` is that of the tuning, by Robbins and Monro's method."""
        state, guide = self.state, self.guide
        state.iteration += 1
        if state.iteration % _UNAIDED_EVERY:
            self._walk_people(rate)
        else:
            self._step_people()
        if state.iteration % guide.period == 0:
            is_held_back = guide.has_remainder and state.lengths[0] < _SHORT_WALK * len(guide.wide)
            self._walk_group(rate, is_held_back and self.rng.random() < _NARROW_SHARE)
        if guide.is_flat and guide.has_remainder:
            self._walk_group(rate, is_narrow=True)
        # Where all is well measured, most of what ties one draw to the next is Huang and Wand's
        # auxiliary scales. A second step loosens that for a tenth of a solution's cost.
        for _ in range(1 + (guide.period > 1)):
            state.precision = self.gibbs.precision(
                state.people, state.coefficients, state.precision
            )
        state.coefficients = self.gibbs.coefficients(state.people, state.precision)
        if state.contamination.size:
            known = self.densities, state.shares, state.contamination
            state.shares = self.shares.draw(*known, state.share_draws)
            self.mixture = self.cohort.mixture(state.shares)
            self.logliks = self.cohort.by_person(log_densities(self.densities, self.mixture))

    def _evaluate(self, people: Floats) -> tuple[Floats, Floats]:
        densities = self.cohort.densities(self.population.to_values(people[None]))[0]
        return densities, self.cohort.by_person(log_densities(densities, self.mixture))

    def _walk(self, order: Integers, rate: float, first: int = 0) -> Walked:
        state = self.state
        place = state.coefficients, state.precision, state.people
        steps = state.person_steps, state.group_steps
        return self.walker.walk(*place, order, steps, rate, first)

    def _walk_people(self, rate: float) -> None:
        moves = _PERSON_MOVES if self.guide.has_remainder else 1
        walked = self._walk(np.full(moves, PEOPLE), 0.0)
        state, is_taken = self.state, self._offer(walked.people, -walked.rises)
        state.refusals = refusals = np.where(is_taken, 0, state.refusals + 1)
        state.most_refusals = 0 if rate else max(state.most_refusals, int(refusals.max()))
        if rate:
            change = np.exp(rate * (is_taken * walked.taken / moves - _PERSON_ACCEPTANCE))
            state.person_steps = np.clip(state.person_steps * change, *_PERSON_STEPS)

    def _step_people(self) -> None:
        state, (count, size) = self.state, self.state.people.shape
        lengths = np.exp(self.rng.uniform(*_UNAIDED_LOG_STEPS, (count, 1))) / math.sqrt(size)
        steps = lengths * (self.guide.roots @ self.rng.standard_normal((count, size, 1)))[..., 0]
        halfway = state.people + steps / 2 - self.population.predictors @ state.coefficients
        self._offer(state.people + steps, -(halfway @ state.precision * steps).sum(axis=1))

    def _offer(self, people: Floats, gains: Floats) -> np.ndarray:
        """Accept each person or not. `gains` are the rest of the log of the Metropolis ratio."""
        densities, logliks = self._evaluate(people)
        is_taken = -self.rng.standard_exponential(len(people)) < logliks - self.logliks + gains
        self.state.people = np.where(is_taken[:, None], people, self.state.people)
        self.logliks = np.where(is_taken, logliks, self.logliks)
        if self.state.contamination.size:
            own = is_taken[self.cohort.person_of].repeat(self.cohort.sizes)
            self.densities = np.where(own, densities, self.densities)
        return np.asarray(is_taken)

    def _walk_group(self, rate: float, is_narrow: bool) -> None:
        """The moves are drawn independently, so a walk and its reverse are equally likely."""
        state, guide, rng = self.state, self.guide, self.rng
        kind = int(is_narrow)
        turns, length = (guide.wide, guide.narrow)[kind], state.lengths[kind]
        order = rng.choice(turns, math.ceil(length * rng.uniform(*_LENGTHS)))
        if guide.has_remainder and length > len(turns):
            order[rng.random(len(order)) < _PEOPLE_AMONG_GROUP] = PEOPLE
        walked = self._walk(order, rate / 2, guide.first)
        densities, logliks = self._evaluate(walked.people)
        is_taken = -rng.standard_exponential() < (logliks - self.logliks - walked.rises).sum()
        if is_taken:
            state.people, self.densities, self.logliks = walked.people, densities, logliks
            state.coefficients, state.precision = self.walker.group()
        if rate:
            sweeps = _MOST_SWEEPS if guide.has_remainder else _MOST_QUADRATIC_SWEEPS
            length *= math.exp(rate * (is_taken - _GROUP_ACCEPTANCE))
            state.lengths[kind] = min(max(length, 1.0), sweeps[kind] * len(turns))
