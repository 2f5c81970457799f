"""Simulating and fitting the pool of people from whom studies are drawn.

Two things make a small pool enough. Each block of people is a Latin hypercube (McKay, Beckman &
Conover, 1979), so that it spans the population. And everyone is simulated with and without the
change on the same random numbers, so that much of the luck cancels from the size of the effect.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import scipy

from ...arrays import Floats, Integers
from ...errors import DataError, NetsimError
from ...inference.fit import checked_problem
from ...inference.intervals.quantities import Quantities
from ...inference.maximise import Maximum, maximise
from ...inference.options import Options
from ...inference.problem import Problem
from ...model import Network
from ...results.simulation import simulate
from ...studies import Failure, Study
from ..models import Candidate
from .population import Population

BLOCKS = 12
"""Independent parts of the pool. Their differences give the Monte Carlo error."""

_MOST_FAILURES = 0.1  # As a share of the pool. Beyond it, those who are left are no fair sample.
_SESSION = "session of the study"  # No model has a factor of this name.


class Person(NamedTuple):
    population: Population
    scores: Floats
    seeds: list[int]

    def trials(self, count: int, is_changed: bool = False, sitting: int = 0) -> pd.DataFrame:
        model, names = self.population.person(self.scores, is_changed), self.population.conditions
        return simulate(model, count // len(names), self.seeds[sitting], names)


Measure: TypeAlias = Callable[..., Floats]
"""Takes a person, a number of trials and any further arguments."""


class Pool(NamedTuple):
    measures: Floats  # [person, number of trials, ...]
    blocks: Integers  # Each person's.
    failures: list[str]

    def joined(self, other: "Pool") -> "Pool":
        measures, blocks = (np.concatenate(pair) for pair in zip(self[:2], other[:2], strict=True))
        return Pool(measures, blocks, self.failures + other.failures)


def between(person: Person, trials: int) -> Floats:
    """The estimates without and with the change, as [group, quantity]."""
    population = person.population
    fits = [
        _estimates(population.model, person.trials(trials, is_changed), population.options)
        for is_changed in (False, True)
    ]
    return np.array([[fit[name] for name in population.quantities.names] for fit in fits])


def within(person: Person, trials: int, varied: list[str], names: list[str]) -> Floats:
    """The named quantities' estimated changes, twice, with the sessions' luck swapped.

    Both sessions are fitted together, and only the `varied` parameters may differ between them.
    """
    population, changes = person.population, []
    vary = {name: [*population.free[name], _SESSION] for name in varied}
    model = (
        population.model.with_reset(_SESSION) if population.model.has_memory else population.model
    )
    for order in ((0, 1), (1, 0)):
        table = pd.concat(
            person.trials(trials, bool(session), sitting).assign(**{_SESSION: session})
            for session, sitting in enumerate(order)
        )
        fit = _estimates(model, table, population.options.replace(vary=vary))
        before, after = (
            np.array([fit[_in_session(name, session, population, fit)] for name in names])
            for session in (0, 1)
        )
        changes.append(after - before)
    return np.array(changes)


def _in_session(name: str, session: int, population: Population, fit: Mapping[str, float]) -> str:
    """Such as "a[1]" or "v[easy, 1]". With one condition, `v` too is named by it."""
    if name.endswith("]"):
        return f"{name[:-1]}, {session}]"
    plain = f"{name}[{session}]"
    return plain if plain in fit else f"{name}[{population.conditions[0]}, {session}]"


def evidence(person: Person, trials: int, candidates: list[Candidate]) -> Floats:
    """Each model's log evidence, by BIC."""
    table = person.trials(trials)
    fits = [maximise(Problem(model, table, o.seeking_no_cuts())) for model, o in candidates]
    return np.array([_log_evidence(fit, len(table)) for fit in fits])


def _log_evidence(fit: Maximum, trials: int) -> float:
    """The contaminants' share is left out of the count, as every model has it."""
    loss = fit.problem.objective(design=fit.problem.scoring_design())(fit.values[None]).loss[0]
    return float(-loss - len(fit.values) * np.log(trials) / 2)


def _estimates(model: Network, trials: pd.DataFrame, options: Options) -> dict[str, float]:
    # One start is enough from the typical person, who is near everyone. It takes half the time.
    fit = maximise(Problem(model, trials, options.replace(starts=1)))
    return Quantities(fit.problem.design).named(fit.values)


def fitted_pool(
    population: Population, size: int, trials: list[int], rng: np.random.Generator, study: Study,
    measure: Measure, *arguments: Any,
) -> Pool:  # fmt: skip
    """Measure each of `size` people at each number of trials."""
    typical = Person(population, np.zeros((2, len(population.slots))), [0, 0])
    checked_problem(population.model, typical.trials(trials[0]), population.options)
    blocks, tasks = np.sort(np.arange(size) % BLOCKS), []
    for count in np.bincount(blocks):
        shape = (2, len(population.slots), count)
        strata = rng.permuted(np.broadcast_to(np.arange(count), shape), axis=-1)
        scores = np.moveaxis(scipy.special.ndtri((strata + rng.random(shape)) / count), -1, 0)
        seeds = rng.integers(2**62, size=(count, 2)).tolist()
        people = [Person(population, *each) for each in zip(scores, seeds, strict=True)]
        tasks.append((people, trials, measure, arguments))
    outcomes: list[Floats | str] = []
    for block in study.map(_measure_block, tasks, f"simulating {population.model.name}"):
        if isinstance(block, Failure):
            raise block.error
        outcomes += block
    failures = [each for each in outcomes if isinstance(each, str)]
    if len(failures) > _MOST_FAILURES * size:
        raise DataError(
            f"{len(failures)} of {size} simulated people failed, so check the spreads and the "
            f"change. The first: {failures[0]}"
        )
    kept = [k for k, each in enumerate(outcomes) if not isinstance(each, str)]
    return Pool(np.array([outcomes[k] for k in kept]), blocks[kept], failures)


def _measure_block(
    people: list[Person], trials: list[int], measure: Measure, arguments: tuple[Any, ...]
) -> list[Floats | str]:
    outcomes: list[Floats | str] = []
    for person in people:
        try:
            outcomes.append(np.array([measure(person, count, *arguments) for count in trials]))
        except NetsimError as error:
            outcomes.append(str(error))
    return outcomes
