"""What stepping and sampling share: the arrays of trials, their random streams, and threads."""

import functools
import os
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...model import Condition
from ..tape.machine import Indices

_THREAD_NAME = "netsim-stepper"  # Work in such a thread starts no more of them.


class TrialArrays(NamedTuple):
    """What some trials did. A response of -1 and a time of NaN mean that there was none."""

    responses: NDArray[np.signedinteger]
    times: Floats
    correct: NDArray[np.bool_]

    @classmethod
    def blank(cls, trials: int, responses: int) -> "TrialArrays":
        """Room for some trials, with the smallest integers that pandas can use as their codes."""
        codes = np.empty(trials, np.min_scalar_type(-responses - 2))
        return cls(codes, np.empty(trials), np.empty(trials, bool))

    def part(self, first: int, count: int) -> "TrialArrays":
        """A view of some of the trials."""
        part = slice(first, first + count)
        return TrialArrays(self.responses[part], self.times[part], self.correct[part])

    def fill(self, responses: Indices, correct: Any, deadline: float) -> None:
        """Given the times, set the rest. An answer after the deadline is none."""
        late = self.times > deadline
        responses[late], self.times[late] = -1, np.nan
        self.responses[:], self.correct[:] = responses, correct & (responses >= 0)


def generator(seed: int, condition: Condition, *purpose: int) -> np.random.Generator:
    """A stream that depends on the condition's name, and not on what else is being run."""
    return np.random.default_rng([seed, zlib.crc32(condition.name.encode()), *purpose])


@functools.lru_cache(maxsize=1024)
def stream_key(seed: int, name: str) -> np.uint64:
    """What seeds the trials of the condition of that name. A fit asks for it thousands of times."""
    return generator(seed, Condition(name)).integers(2**64, dtype=np.uint64)


def thread_count() -> int:
    """How many jobs can run side by side from here."""
    if threading.current_thread().name.startswith(_THREAD_NAME):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(int(os.environ.get("NETSIM_THREADS") or cores or 1), 1)


def in_threads(work: Callable[[int], Any], jobs: range) -> list[Any]:
    """The jobs' results, in order. Kernels release the GIL, so threads run side by side."""
    if (threads := min(thread_count(), len(jobs))) <= 1:
        return list(map(work, jobs))
    with ThreadPoolExecutor(threads, _THREAD_NAME) as pool:
        return list(pool.map(work, jobs))
