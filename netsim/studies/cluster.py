"""Running tasks on a Dask cluster."""

import contextlib
import itertools
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from typing import Any

from ..errors import ModelError, NetsimError
from .code import pack, source_digest
from .tasks import Arguments, Failure, Outcomes, attempt_packed

# Each task carries its own copy of its arguments, so the scheduler is not given all at once.
_MOST_SUBMITTED = 2000


def run_on_cluster(
    function: Callable[..., Any], tasks: Mapping[int, Arguments], scheduler: Any
) -> Outcomes:
    """Each task's index and outcome, as it finishes. Dask reruns the tasks of a lost worker."""
    with _connected(scheduler) as client:
        from distributed import as_completed

        unsent = iter(tasks)
        running: dict[Any, int] = {}
        arriving: Any = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]

        def submit(count: int) -> None:
            for index in itertools.islice(unsent, count):
                task = _packed(function, tasks[index])
                future = client.submit(netsim_task, task, source_digest(), pure=False)
                running[future] = index
                arriving.add(future)

        try:
            submit(_MOST_SUBMITTED)
            for future in arriving:
                yield running.pop(future), _outcome(future)
                submit(1)
        finally:
            for future in running:
                future.release()


def netsim_task(task: bytes, source: str) -> bytes:
    """Run a task on a Dask worker, under the name that the dashboard shows."""
    if source != source_digest():
        raise NetsimError("A worker has another version of netsim. Install the same one on all.")
    return attempt_packed(task)


def _packed(function: Callable[..., Any], arguments: Arguments) -> bytes:
    try:
        return pack((function, arguments))
    except (TypeError, pickle.PicklingError) as error:
        raise ModelError(f"A task cannot be sent to the cluster: {error}.") from error


def _outcome(future: Any) -> Any:
    try:
        return pickle.loads(future.result())
    except CancelledError as error:
        raise NetsimError("The Dask scheduler went away or cancelled the study.") from error
    except Exception as error:
        return Failure(error)


@contextlib.contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        import distributed
    except ImportError as error:
        raise NetsimError(
            'A scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        client = distributed.Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise NetsimError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
    with client:
        yield client
