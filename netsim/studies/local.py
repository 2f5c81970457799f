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
_CANNOT_TRAVEL = object()


class LocalRun:
    """Tasks in one queue, from which a thread for each worker takes the next.

    With no number of `jobs`, this process works through the queue until workers are both
    worth starting and ready, so nothing ever waits for one to start.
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
        started = all(worker.started for worker in self._workers)
        while not (self._handed_over or self._pace.workers_pay(len(self._waiting), started)):
            if len(self._workers) < 2 or self._over.wait(_POLL_SECONDS):
                return
        for worker in self._workers[: len(self._waiting)]:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def _serve(self, worker: Worker) -> None:
        with contextlib.suppress(Exception):  # a lasting fault shows again in `run`
            worker.prepare(self._function)
        self._handed_over = True
        for index in self._take():
            try:
                outcome = worker.run(self._function, self._tasks[index])
            except BaseException:
                # What cannot be pickled runs here, so that a result never depends on the pace.
                outcome = _CANNOT_TRAVEL
            self._finished.put((index, outcome))
