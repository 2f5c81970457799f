"""Sharing tasks between this process and loky's worker processes.

`joblib.Parallel` fails every task when one worker crashes, and would leave this process idle.
"""

import contextlib
import functools
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, cpu_count

from ..errors import NetsimError
from .code import pack, users_modules
from .common import Common, attempt_with_common, objects_in
from .tasks import Done, Failure, Tasks, attempt

# All in seconds.
_IDLE_LIFE = 300  # As in joblib: long enough to outlast a pause in a notebook.
_POLL_INTERVAL = 0.05
_LOADING_KERNELS = 5.0  # A first task may take this long only because kernels load.
_WORTH_SENDING = 0.01  # A quicker task costs about as much to pickle and send as to run.
_WORTH_A_SPARE, _WORTH_A_NEW = 0.2, 4.0  # Of waiting work. A new worker takes one or two to load.

_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
_CRASHED = "The worker process crashed or was killed, perhaps for lack of memory."
_spares: list[ProcessPoolExecutor] = []


def waiting_seconds(starts: Sequence[float], now: float, waiting: int) -> float:
    """How long the waiting tasks would take here, judged by when those so far started."""
    each = now - starts[0] - _LOADING_KERNELS if starts else 0.0
    if len(starts) > 1:
        each = (now - starts[1]) / (len(starts) - 1)
    return each * waiting if each > _WORTH_SENDING else 0.0


def run_locally(function: Callable[..., Any], tasks: Tasks, done: Done, jobs: int | None) -> None:
    """A thread feeds each worker. With no number of `jobs`, this process counts as one of them."""
    waiting, starts, workers = deque(tasks), list[float](), list[ProcessPoolExecutor]()
    returned: queue.SimpleQueue[int | None] = queue.SimpleQueue()  # None, or a task to run here

    common = functools.cache(lambda: Common(function, tasks))  # Only once there is a worker

    def take() -> Iterator[int]:
        with contextlib.suppress(IndexError):
            while True:
                yield waiting.popleft()

    def add_workers() -> None:
        while waiting and len(workers) < min(jobs or cpu_count(), len(tasks)) - (not jobs):
            seconds = waiting_seconds(starts, time.perf_counter(), len(waiting))
            if jobs or seconds > (_WORTH_A_SPARE if _spares else _WORTH_A_NEW):
                workers.append(_spares.pop() if _spares else _new_worker())
                threading.Thread(target=feed, args=(len(workers) - 1,), daemon=True).start()
            else:
                time.sleep(_POLL_INTERVAL)

    def call(number: int, job: Callable[..., bytes], *arguments: object) -> Any:
        try:
            return pickle.loads(workers[number].submit(job, *arguments).result())
        except BrokenExecutor:
            workers[number] = _new_worker()
            return Failure(NetsimError(_CRASHED))

    def feed(number: int) -> None:
        with contextlib.suppress(Exception):  # A lasting fault shows again in the first task.
            call(number, _prepare, os.getcwd(), sys.path, pack(function))
        for index in take():
            try:
                done(index, call(number, attempt_with_common, *common().packed(tasks[index])))
                returned.put(None)
            except BaseException:  # The task or its value cannot be pickled.
                returned.put(index)

    threading.Thread(target=add_workers, daemon=True).start()
    try:
        for index in () if jobs else take():
            starts.append(time.perf_counter())
            done(index, attempt(function, tasks[index]))
        for _ in range(len(tasks) - len(starts)):
            if (refused := returned.get()) is not None:
                done(refused, attempt(function, tasks[refused]))
    except BaseException:
        waiting.clear()
        for worker in workers:
            worker.shutdown(kill_workers=True)
        raise
    _spares.extend(workers)


def _new_worker() -> ProcessPoolExecutor:
    """A pool of one process, so that a crash costs one task. It starts on first use."""
    options = {"timeout": _IDLE_LIFE, "env": dict.fromkeys(_THREADS, "1")}
    return ProcessPoolExecutor(1, initializer=_follow_parent, initargs=(os.getpid(),), **options)


def _prepare(folder: str, import_path: list[str], function: bytes) -> bytes:
    """Share the parent's folder, forget files that may have been edited, and import the rest."""
    for name in users_modules(tuple(sys.modules)) - {"__main__"}:
        del sys.modules[name]
    objects_in.cache_clear()
    os.chdir(folder)
    sys.path[:] = import_path
    return pickle.dumps(callable(pickle.loads(function)))


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
