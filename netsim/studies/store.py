"""Finished tasks on disk.

Loading a pickle can run code. So each file is signed with a secret that stays in the user's
home folder, and a file that anyone else made or changed is never loaded.
"""

import contextlib
import hmac
import importlib.metadata
import os
import pickle
import secrets
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cloudpickle

from ..atomic import write_atomically
from ..digests import digest
from ..errors import DataError
from ..notes import note
from .code import source_digest
from .tasks import Arguments

_SIGNATURE_BYTES = 32  # HMAC-SHA256
_LIBRARIES = ("numba", "numpy", "pandas", "scipy")


def task_keys(function: Callable[..., Any], tasks: Sequence[Arguments]) -> list[str]:
    """A key for each task, which changes with its arguments, the function, or netsim itself."""
    versions = [importlib.metadata.version(name) for name in _LIBRARIES]
    common = digest((source_digest(), sys.version_info[:2], versions, function))
    distinct = {id(argument): argument for task in tasks for argument in task}
    digests = {identity: digest(_with_file(argument)) for identity, argument in distinct.items()}
    repeats: Counter[str] = Counter()
    keys = []
    for task in tasks:
        content = "".join(digests[id(argument)] for argument in task)
        repeats[content] += 1  # Equal tasks may still draw different random numbers.
        keys.append(digest((common, content, repeats[content])))
    return keys


def _with_file(argument: object) -> object:
    """Text that names a file stands for its content too, as a `Path` does."""
    is_file = isinstance(argument, str) and os.path.isfile(argument)
    return (argument, Path(str(argument))) if is_file else argument


class Store:
    """The saved values of a list of tasks, each in a file named by its key."""

    def __init__(self, out: Path, keys: Sequence[str]) -> None:
        self._folder = out.expanduser().absolute() / ".netsim" / "tasks"
        self._keys, self._warned = keys, False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"Cannot save work in {str(out)!r}: {error.strerror}.") from error
        self._secret = _secret()

    def load(self) -> dict[int, Any]:
        """The values that were saved earlier, by task index."""
        found = {n: key for n, key in enumerate(self._keys) if (self._folder / key).is_file()}
        values = {}
        for index, key in found.items():
            with contextlib.suppress(Exception):  # Whatever is wrong, the task can run again.
                saved = (self._folder / key).read_bytes()
                signature, content = saved[:_SIGNATURE_BYTES], saved[_SIGNATURE_BYTES:]
                if hmac.compare_digest(signature, self._sign(key, content)):
                    values[index] = pickle.loads(content)
        if unusable := len(found) - len(values):
            note(f"Redoing {unusable:,} saved tasks that are damaged or from another account.")
        return values

    def save(self, index: int, value: object) -> None:
        """Save a task's value. If that fails, the study still returns it."""
        key = self._keys[index]
        try:
            content = cloudpickle.dumps(value)
            write_atomically(self._folder / key, self._sign(key, content) + content)
        except Exception as error:
            if not self._warned:
                note(f"Some finished work could not be saved, and will not resume: {error}")
            self._warned = True

    def _sign(self, key: str, content: bytes) -> bytes:
        return hmac.digest(self._secret, key.encode() + content, "sha256")


def _secret() -> bytes:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    path = state / "netsim" / "signing-key"
    try:
        if not path.exists() or not path.stat().st_size:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, secrets.token_bytes(32), mode=0o600)
        return path.read_bytes()
    except OSError as error:
        raise DataError(
            f"Cannot keep the key that signs saved work in {str(path)!r}: {error.strerror}. "
            "Set XDG_STATE_HOME to a private folder that you can write to."
        ) from error
