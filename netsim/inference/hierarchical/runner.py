"""Running the chains' rounds as tasks of a `Study`.

All that follows from a round depends only on its draws, and never on how long it took. So the same
seed gives the same draws on any workers, and saved rounds resume.
"""

import dataclasses
import hashlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from ...digests import digest
from ...studies import Failure, Study
from .chain import State, advance
from .guide import Guide
from .people import data_digest, design_digest
from .population import Draws
from .setup import Setup

T = TypeVar("T")

# People times iterations in one task: some seconds of work, and all that is lost by a kill.
_TASK_SIZE, _FEWEST_IN_A_TASK = 5000, 40
# In seconds. A study cannot know that many more rounds will follow, which pay for workers.
_WORTH_WORKERS = 1.0


@dataclasses.dataclass(frozen=True)
class _Call:
    """A task that is saved under a key of ours.

    A study would take the key from its arguments' pickle. That tells arrays that were loaded from
    equal ones that were computed, so no round after a resumed one would be found.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    key: str

    def fingerprint(self) -> str:
        return self.key

    def run(self) -> Any:
        return self.function(*self.arguments)


def _numbers_in(value: object) -> Iterator[str]:
    """The guides, points and lengths of a round. The rest follows from the rounds before."""
    if isinstance(value, tuple | list):
        for part in value:
            yield from _numbers_in(part)
    elif isinstance(value, np.ndarray | int):
        yield hashlib.sha256(np.asarray(value).tobytes()).hexdigest()


class Runner:
    """Holds the chains' `states`, the number of `iterations` of each, and the progress `bar`."""

    def __init__(self, setup: Setup, study: Study) -> None:
        self._setup, self._study = setup, dataclasses.replace(study, progress=False)
        self.bar, self.iterations = study.bar("warming up", unit="iteration"), 0
        self.states: list[State] = []
        self._key = ""  # Of the posterior, and of all the rounds so far.
        if study.out is not None:
            self._key = digest((setup.request, data_digest(setup), design_digest(setup)))

    def close(self) -> None:
        self.bar.close()

    def advance(
        self, guides: Sequence[Guide], draws: int, thinning: int = 1, adapts: bool = False
    ) -> Draws:
        """Some more draws of each chain, which has the guide in its place."""
        cohort, population, parts = self._setup.cohort, self._setup.population, []
        self.bar.total = self.iterations + draws * thinning
        most = max(_TASK_SIZE / cohort.people, _FEWEST_IN_A_TASK)
        for some in np.array_split(
            np.arange(draws), min(math.ceil(draws * thinning / most), draws)
        ):
            tasks = [
                (cohort, population, guide, state, len(some), thinning, adapts)
                for guide, state in zip(guides, self.states, strict=True)
            ]
            self.states, each = map(list, zip(*self.map(advance, tasks), strict=True))
            parts.append(Draws(*map(np.array, zip(*each, strict=True))))
            self.iterations += len(some) * thinning
            self.bar.update(len(some) * thinning)
        return in_turn(parts)

    def map(self, function: Callable[..., T], tasks: Iterable[tuple[Any, ...]]) -> list[T]:
        """Like `Study.map`, but a failure is raised."""
        study, tasks, started = self._study, list(tasks), time.perf_counter()
        if self._key:
            self._key = digest((self._key, function, list(_numbers_in(tasks))))
        calls = [(_Call(function, task, f"{self._key} {k}"),) for k, task in enumerate(tasks)]
        if len(tasks) == 1 and study.scheduler is None:
            study = dataclasses.replace(study, jobs=1)
        values = []
        for outcome in study.map(_Call.run, calls):
            if isinstance(outcome, Failure):
                raise outcome.error
            values.append(outcome)
        is_open = study.jobs is None and study.scheduler is None
        if is_open and self.iterations and time.perf_counter() - started > _WORTH_WORKERS:
            from joblib import cpu_count  # It is slow to import.

            self._study = dataclasses.replace(study, jobs=cpu_count())
        return values


def in_turn(parts: Sequence[Draws]) -> Draws:
    """Later draws of the same chains after earlier ones."""
    return Draws(*(np.concatenate(each, axis=1) for each in zip(*parts, strict=True)))
