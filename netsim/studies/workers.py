"""Worker processes on this machine, kept between studies."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from ..errors import NetsimError
from .code import pack
from .tasks import Arguments, Failure, attempt_packed

_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_CRASHED = "The worker process crashed or was killed, perhaps for lack of memory."


class Worker:
    """One process, started on first use. It has a pool to itself, so a crash costs one task."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self._killed = False

    @property
    def started(self) -> bool:
        """Whether the price of starting the process has been paid."""
        return self._pool is not None

    def prepare(self, function: Callable[..., Any]) -> None:
        """Have the process import what `function` needs, and share our working folder."""
        self._call(_prepare, os.getcwd(), sys.path, pack(function))

    def run(self, function: Callable[..., Any], arguments: Arguments) -> Any:
        """The outcome of a task. Raises only if the task or its value cannot make the trip."""
        if not self.started:
            self.prepare(function)
        try:
            return pickle.loads(self._call(attempt_packed, pack((function, arguments))))
        except BrokenExecutor:
            return Failure(NetsimError(_CRASHED))

    def kill(self) -> None:
        """End the process for good, without waiting for its task."""
        with self._lock:
            self._killed = True
            if self._pool is not None:
                self._pool.shutdown(kill_workers=True)

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            with self._lock:
                if self._killed:
                    raise BrokenExecutor
                self._pool = self._pool or ProcessPoolExecutor(
                    max_workers=1,
                    timeout=_IDLE_SECONDS,
                    initializer=_follow_parent,
                    initargs=(os.getpid(),),
                    env=_ONE_THREAD,
                )
                future = self._pool.submit(function, *arguments)
            return future.result()
        except BrokenExecutor:
            self._pool = None
            raise


_spare: list[Worker] = []


def hire(count: int) -> list[Worker]:
    """Take `count` workers, from those that earlier studies released if possible."""
    workers: list[Worker] = []
    with contextlib.suppress(IndexError):
        while len(workers) < count:
            workers.append(_spare.pop())
    return workers + [Worker() for _ in range(count - len(workers))]


def release(workers: list[Worker]) -> None:
    """Keep the running workers for the next study."""
    _spare.extend(worker for worker in workers if worker.started)


def _prepare(folder: str, import_path: list[str], function: bytes) -> None:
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
