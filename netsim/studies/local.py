"""Sharing tasks between this process and loky's worker processes.

`joblib.Parallel` would do for most of it, but it fails every task when one worker crashes, and
this process would stand idle while the workers load.
"""

import contextlib
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, cpu_count

from ..errors import NetsimError
from .code import pack, users_modules
from .tasks import Arguments, Failure, Outcomes, attempt, attempt_packed

# All in seconds.
_IDLE_LIFE = 300  # As in joblib: long enough to outlast a pause in a notebook.
_POLL_INTERVAL = 0.05
_LOADING_KERNELS = 5.0  # A first task may take this long only because kernels load.
_WORTH_SENDING = 0.01  # A quicker task costs about as much to pickle and send as to run.
# The waiting work that pays for a worker. A new one takes a second or two to load. The last only
# replaces this process, and slows the others while it loads, so its figure is for all cores.
_WORTH_A_SPARE_WORKER, _WORTH_A_NEW_WORKER, _WORTH_THE_LAST_WORKER = 0.2, 4.0, 16.0

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_CRASHED = "The worker process crashed or was killed, perhaps for lack of memory."
_CANNOT_BE_PICKLED = object()
_spare_workers: list[ProcessPoolExecutor] = []


def waiting_seconds(starts: Sequence[float], now: float, waiting: int) -> float:
    """How long the waiting tasks would take here, judged by when those so far started."""
    each = now - starts[0] - _LOADING_KERNELS if starts else 0.0
    if len(starts) > 1:
        each = (now - starts[1]) / (len(starts) - 1)
    return each * waiting if each > _WORTH_SENDING else 0.0


class LocalRun:
    """Tasks in one queue, from which a thread for each worker takes the next.

    With no number of `jobs`, this process works through the queue too. Workers join it one by
    one as they become worth starting, and it stops once the last of them has finished a task.
    """

    def __init__(
        self, function: Callable[..., Any], tasks: Mapping[int, Arguments], jobs: int | None
    ) -> None:
        self._function, self._tasks = function, tasks
        self._size = min(jobs or cpu_count(), len(tasks))
        self._works_here = jobs is None
        self._waiting = deque(tasks)
        self._finished: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        self._workers: list[ProcessPoolExecutor] = []
        self._starts: list[float] = []

    def outcomes(self) -> Outcomes:
        """Each task's index and outcome, as it finishes."""
        threading.Thread(target=self._add_workers, daemon=True).start()
        try:
            for _ in self._tasks:
                here = next(self._take(), None) if self._works_here else None
                index, outcome = self._finished.get() if here is None else (here, None)
                if here is not None or outcome is _CANNOT_BE_PICKLED:
                    self._starts.append(time.perf_counter())
                    outcome = attempt(self._function, self._tasks[index])
                yield index, outcome
        except BaseException:
            self._waiting.clear()
            for worker in self._workers:
                worker.shutdown(kill_workers=True)
            raise
        _spare_workers.extend(self._workers)

    def _take(self) -> Iterator[int]:
        with contextlib.suppress(IndexError):
            while True:
                yield self._waiting.popleft()

    def _add_workers(self) -> None:
        while self._waiting and (number := len(self._workers)) < self._size:
            if self._works_here and not self._another_pays():
                time.sleep(_POLL_INTERVAL)
                continue
            self._workers.append(_spare_workers.pop() if _spare_workers else _new_worker())
            threading.Thread(target=self._feed, args=(number,), daemon=True).start()

    def _another_pays(self) -> bool:
        last = _WORTH_THE_LAST_WORKER / self._size if len(self._workers) == self._size - 1 else 0
        enough = _WORTH_A_SPARE_WORKER if _spare_workers else max(_WORTH_A_NEW_WORKER, last)
        seconds = waiting_seconds(self._starts, time.perf_counter(), len(self._waiting))
        return self._size > 1 and seconds > enough

    def _feed(self, number: int) -> None:
        with contextlib.suppress(Exception):  # A lasting fault shows again in the first task.
            self._call(number, _prepare, os.getcwd(), sys.path, pack(self._function))
        for index in self._take():
            try:
                task = pack((self._function, self._tasks[index]))
                outcome = pickle.loads(self._call(number, attempt_packed, task))
            except BrokenExecutor:
                outcome = Failure(NetsimError(_CRASHED))
            except BaseException:
                outcome = _CANNOT_BE_PICKLED
            self._finished.put((index, outcome))
            if number == self._size - 1:
                self._works_here = False

    def _call(self, number: int, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._workers[number].submit(function, *arguments).result()
        except BrokenExecutor:
            self._workers[number] = _new_worker()
            raise


def _new_worker() -> ProcessPoolExecutor:
    """A pool of one process, so that a crash costs one task. It starts on first use."""
    return ProcessPoolExecutor(
        1, timeout=_IDLE_LIFE, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD
    )


def _prepare(folder: str, import_path: list[str], function: bytes) -> None:
    """Share the parent's folder, forget files that may have been edited, and import the rest."""
    for name in users_modules(tuple(sys.modules)) - {"__main__"}:
        del sys.modules[name]
    os.chdir(folder)
    sys.path[:] = import_path
    pickle.loads(function)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
