"""Running one task, here or in a worker, so that its failure is a value."""

import os
import pickle
import traceback
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle

from ..errors import NetsimError

T = TypeVar("T")
Arguments = tuple[Any, ...]
Tasks = Mapping[int, Arguments]
Done = Callable[[int, Any], None]  # Takes a task's index and outcome, from any thread.

inside_task = ContextVar("inside_task", default=False)


@dataclass(frozen=True)
class Failure:
    """What a study returns in place of the value of a task that failed.

    Attributes:
        error: The exception that the task raised.
    """

    error: BaseException

    @property
    def message(self) -> str:
        """What went wrong, on one line."""
        text = " ".join(str(self.error).split())
        if isinstance(self.error, NetsimError):
            return text
        return f"{type(self.error).__name__}: {text}".removesuffix(": ")


def attempt(function: Callable[..., T], arguments: Arguments) -> T | Failure:
    """The value of `function(*arguments)`, or its failure."""
    token = inside_task.set(True)
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        return Failure(error)
    finally:
        inside_task.reset(token)


def attempt_packed(task: bytes) -> bytes:
    """A worker's side of `attempt`, from a pickled function and arguments to a pickled outcome."""
    return attempt_sent(*pickle.loads(task))


def attempt_sent(function: Callable[..., Any], arguments: Arguments) -> bytes:
    """The same once they are unpickled."""
    os.environ["NETSIM_THREADS"] = "1"
    outcome = attempt(function, arguments)
    return bytes(cloudpickle.dumps(_portable(outcome) if isinstance(outcome, Failure) else outcome))


def _portable(failure: Failure) -> Failure:
    """Pickling drops an error's traceback, and some errors do not survive it at all."""
    try:
        error = pickle.loads(cloudpickle.dumps(failure.error))
    except Exception:
        error = NetsimError(failure.message)
    error.add_note("In the worker:\n" + "".join(traceback.format_tb(failure.error.__traceback__)))
    return Failure(error)
