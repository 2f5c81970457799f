"""Judging from the work so far whether worker processes would pay."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# All in seconds. Two workers that take 1.5 s to start break even on 3 s of work.
_WORTH_STARTING_WORKERS = 4.0
_WORTH_USING_STARTED_WORKERS = 0.2
_WORTH_SENDING_A_TASK = 0.01
_LOADING_KERNELS = 5.0


class Pace:
    """The time that tasks take in this process, including the one that is still running."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        # One tuple, as another thread reads it: tasks begun, seconds in finished tasks after
        # the first, and when the running task began.
        self._state = (0, 0.0, math.inf)

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Time one task."""
        earlier, seconds, _ = self._state
        start = self._clock()
        self._state = (earlier + 1, seconds, start)
        yield
        self._state = (earlier + 1, seconds + self._clock() - start if earlier else 0.0, math.inf)

    def workers_pay(self, waiting: int, started: bool) -> bool:
        """Whether to hand `waiting` tasks to workers, which may have `started` already."""
        begun, seconds, start = self._state
        running = max(self._clock() - start, 0.0)
        # A first task may be slow only because kernels load or compile.
        each = (seconds + running) / (begun - 1) if begun > 1 else running - _LOADING_KERNELS
        enough = _WORTH_USING_STARTED_WORKERS if started else _WORTH_STARTING_WORKERS
        return each > _WORTH_SENDING_A_TASK and each * waiting > enough
