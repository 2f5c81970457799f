"""Sharing tasks between this process and workers on this machine."""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from joblib import cpu_count

from .pace import Pace
from .tasks import Arguments, Outcomes, attempt
from .workers import Worker, hire, release

_POLL_SECONDS = 0.05
# The seconds of waiting work that justify a worker. A new one takes a second or two to load.
_WORTH_A_STARTED_WORKER = 0.2
_WORTH_A_NEW_WORKER = 4.0
# The last one only replaces this process, and competes for a core while it loads. That
# matters less on more cores, so this is divided by their number.
_WORTH_THE_LAST_WORKER = 16.0
_CANNOT_TRAVEL = object()


class LocalRun:
    """Tasks in one queue, from which a thread for each worker takes the next.

    With no number of `jobs`, this process works through the queue too. Workers join it as
    they become worth starting, and it steps back once the last of them has finished a task.
    """

    def __init__(
        self, function: Callable[..., Any], tasks: Mapping[int, Arguments], jobs: int | None
    ) -> None:
        self._function = function
        self._tasks = tasks
        self._waiting = deque(tasks)
        self._finished: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        self._workers = hire(min(jobs or cpu_count(), len(tasks)))
        self._pace = Pace()
        self._handed_over = jobs is not None
        self._over = threading.Event()

    def outcomes(self) -> Outcomes:
        """Each task's index and outcome, as it finishes."""
        threading.Thread(target=self._recruit, daemon=True).start()
        try:
            for _ in self._tasks:
                yield self._next_outcome()
        except BaseException:
            self._waiting.clear()
            for worker in self._workers:
                worker.kill()
            raise
        finally:
            self._over.set()
        release(self._workers)

    def _next_outcome(self) -> tuple[int, Any]:
        index = None if self._handed_over else next(self._take(), None)
        if index is None:
            index, outcome = self._finished.get()
            if outcome is not _CANNOT_TRAVEL:
                return index, outcome
        with self._pace.timing():
            return index, attempt(self._function, self._tasks[index])

    def _take(self) -> Iterator[int]:
        with contextlib.suppress(IndexError):
            while True:
                yield self._waiting.popleft()

    def _recruit(self) -> None:
        for worker in self._workers:
            while not (self._handed_over or self._pays(worker)):
                if self._over.wait(_POLL_SECONDS):
                    return
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def _pays(self, worker: Worker) -> bool:
        count = len(self._workers)
        seconds = self._pace.seconds_to_share(len(self._waiting)) if count > 1 else 0.0
        if worker.started:
            return seconds > _WORTH_A_STARTED_WORKER
        last = _WORTH_THE_LAST_WORKER / count if worker is self._workers[-1] else 0.0
        return seconds > max(_WORTH_A_NEW_WORKER, last)

    def _serve(self, worker: Worker) -> None:
        with contextlib.suppress(Exception):  # a lasting fault shows again in `run`
            worker.prepare(self._function)
        for index in self._take():
            try:
                outcome = worker.run(self._function, self._tasks[index])
            except BaseException:
                # What cannot be pickled runs here, so that a result never depends on the pace.
                outcome = _CANNOT_TRAVEL
            self._finished.put((index, outcome))
            if worker is self._workers[-1]:
                self._handed_over = True
