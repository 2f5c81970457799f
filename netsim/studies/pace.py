"""Judging from the work so far whether worker processes would pay."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# In seconds.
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

    def seconds_to_share(self, waiting: int) -> float:
        """How long `waiting` tasks would take here, or 0 if they seem too quick to send away."""
        begun, seconds, start = self._state
        running = max(self._clock() - start, 0.0)
        # A first task may be slow only because kernels load or compile.
        each = (seconds + running) / (begun - 1) if begun > 1 else running - _LOADING_KERNELS
        return each * waiting if each > _WORTH_SENDING_A_TASK else 0.0
