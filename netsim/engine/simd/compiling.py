"""How kernels are compiled and cached."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.types import unliteral

from ...notes import note

F = TypeVar("F", bound=Callable[..., Any])

_HERE = Path(__file__).parents[1]
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba notices an edit only in a kernel's own file, so the folder is named after all of them.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_HERE.rglob("*.py"))))
_CACHE = Path(numba.config.CACHE_DIR or _HERE / "__pycache__") / _SOURCES.hexdigest()[:16]


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep it on disk.

    It should return only numbers, and fill in arrays that it is given. To return an array, numba
    runs Python code, and a Ctrl-C at that moment can crash the interpreter.
    """
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_choice


def helper(function: F) -> F:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return _internal(function, forceinline=False)


def inlined(function: F) -> F:
    """Like `helper`, for a function that must melt into its caller's loop."""
    return _internal(function, forceinline=True)


def _internal(function: F, **options: bool) -> F:
    compiled = numba.njit(no_cpython_wrapper=True, _nrt=False, **options, **_OPTIONS)(function)
    # Otherwise numba compiles a fresh copy for each constant that a caller passes.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return cast(F, compiled)


@functools.cache
def _announce() -> None:
    note("netsim is compiling its engine for this machine. That happens once, in a few parts.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("netsim."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
