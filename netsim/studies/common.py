"""What a study's tasks have in common, which a worker unpickles only once.

A model keeps the tapes that it has built. Unpickled for every task, it built them anew, which took
a sixth as long as a fit.
"""

import functools
import io
import pickle
from collections import Counter
from collections.abc import Callable
from typing import Any

import cloudpickle

from .code import pack
from .tasks import Tasks, attempt_sent

_LEAST_SHARE = 0.1  # Of the tasks that must have an argument, since it is sent with all of them.


class Common:
    """The function and the recurring arguments, pickled.

    A task refers to any object within them by its number in that pickle. So what was one object
    stays one, such as a random draw that is in both a model and a task's own formula.
    """

    def __init__(self, function: Callable[..., Any], tasks: Tasks) -> None:
        arguments = {id(each): each for task in tasks.values() for each in task}
        counts = Counter(key for task in tasks.values() for key in set(map(id, task)))
        least = max(_LEAST_SHARE * len(tasks), 2)
        recurring = [arguments[key] for key, count in counts.items() if count >= least]
        self._function, memos = function, list[dict[int, tuple[int, Any]]]()

        def dumps(value: object) -> bytes:
            pickler = cloudpickle.Pickler(file := io.BytesIO())
            pickler.dump(value)
            memos.append(pickler.memo.copy())
            return file.getvalue()

        try:
            self._packed = pack((function, recurring), dumps)
        except Exception:  # The tasks that hold the cause will fail to pickle too.
            self._packed = pack(None, dumps)
        (self._memo,) = memos

    def packed(self, task: tuple[Any, ...]) -> tuple[bytes, bytes]:
        """The arguments of `attempt_with_common`."""
        return self._packed, pack((self._function, task), self._dumps)

    def _dumps(self, value: object) -> bytes:
        class Referring(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(_, item: object) -> int | None:
                return self._memo.get(id(item), (None,))[0]

        Referring(file := io.BytesIO()).dump(value)
        return file.getvalue()


def attempt_with_common(common: bytes, task: bytes) -> bytes:
    """A worker's side of a task that `Common` packed."""

    class Referring(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return objects_in(common)[number]

    return attempt_sent(*Referring(io.BytesIO(task)).load())


@functools.lru_cache(maxsize=1)
def objects_in(common: bytes) -> dict[int, Any]:
    """Every object in a pickle, by its number."""
    unpickler = pickle.Unpickler(io.BytesIO(common))
    unpickler.load()
    return dict(unpickler.memo.copy())
