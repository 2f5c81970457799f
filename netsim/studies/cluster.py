"""Running tasks on a Dask cluster."""

import contextlib
import itertools
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from ..errors import ModelError, NetsimError
from .code import pack, source_digest
from .tasks import Done, Failure, Tasks, attempt_packed

# Each task carries its own copy of its arguments, so the scheduler is not given all at once.
_MOST_SUBMITTED = 2000


def run_on_cluster(function: Callable[..., Any], tasks: Tasks, done: Done, scheduler: Any) -> None:
    """Dask reruns the tasks of a lost worker."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise NetsimError('A scheduler needs Dask: pip install "dask[distributed]"') from error
    running: dict[Any, int] = {}

    def submit(index: int) -> Any:
        try:
            task = pack((function, tasks[index]))
        except (TypeError, pickle.PicklingError) as error:
            raise ModelError(f"A task cannot be sent to the cluster: {error}.") from error
        running[future := client.submit(netsim_task, task, source_digest(), pure=False)] = index
        return future

    with contextlib.ExitStack() as stack:
        try:
            client = scheduler
            if isinstance(scheduler, str):
                client = stack.enter_context(Client(scheduler, set_as_default=False))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise NetsimError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
        stack.callback(lambda: [future.release() for future in running])
        unsent = map(submit, tasks)
        arriving: Any = as_completed(list(itertools.islice(unsent, _MOST_SUBMITTED)), client.loop)  # type: ignore[no-untyped-call]
        for future in arriving:
            done(running.pop(future), _outcome(future))
            arriving.update(itertools.islice(unsent, 1))


def netsim_task(task: bytes, source: str) -> bytes:
    """Run a task on a Dask worker, under the name that the dashboard shows."""
    if source != source_digest():
        raise NetsimError("A worker has another version of netsim. Install the same one on all.")
    return attempt_packed(task)


def _outcome(future: Any) -> Any:
    try:
        return pickle.loads(future.result())
    except CancelledError as error:
        raise NetsimError("The Dask scheduler went away or cancelled the study.") from error
    except Exception as error:
        return Failure(error)
