"""How kernels are compiled and cached."""

import functools
import gc
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral

from ...notes import note

F = TypeVar("F", bound=Callable[..., Any])

_ENGINE = Path(__file__).parents[1]
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # Some tens of megabytes
_OUR_SYMBOLS = "_ZN6netsim"  # How the names of our compiled functions begin
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep it on disk.

    It should return only numbers, and fill in arrays that it is given. To return an array, numba
    runs Python code, and a Ctrl-C at that moment can crash the interpreter. It may use helpers and
    constants from the engine and from its own folder.
    """
    # numba notices an edit only in a kernel's own file, and only by its date and size. But it
    # names its files after the function, wherever it keeps them, so the name carries the sources.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += "_" + _digest(_ENGINE if folder.is_relative_to(_ENGINE) else folder)
    options = _OPTIONS | {"pipeline_class": _compiler(_KernelLibrary)}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no folder that it can write to.
        return cast(F, numba.njit(**options)(function))


@functools.cache
def _digest(folder: Path) -> str:
    """A short name for the source of the engine and of a folder."""
    sources = [path.read_bytes() for path in sorted(folder.rglob("*.py"))]
    if folder != _ENGINE:
        sources.append(_digest(_ENGINE).encode())
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


def helper(function: F) -> F:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return _internal(function, forceinline=False)


def inlined(function: F) -> F:
    """Like `helper`, for a function that is copied into its caller's loop."""
    return _internal(function, forceinline=True)


def summing(function: F) -> F:
    """Like `helper`, for a loop whose sums may be taken in any order, and so many at a time."""
    return _internal(function, fastmath={"reassoc", "contract"})


def _internal(function: F, **options: object) -> F:
    """This leans on three private parts of numba, for which it has no public equivalent.

    `_nrt=False` turns off the atomic counting of references to every array in every call.
    Wrapping `get_call_template` stops a fresh copy from being compiled for each constant that a
    caller passes. The two libraries below are the third. tests/engine/test_compiling.py checks them
    all, and pyproject.toml holds numba to the releases on which that test has passed.
    """
    options["pipeline_class"] = _compiler(_HelperLibrary)
    compiled = numba.njit(no_cpython_wrapper=True, _nrt=False, **options, **_OPTIONS)(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return cast(F, compiled)


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, which is optimised and made into machine code only as part of a kernel.

    numba would do both for each helper, along with all that it calls, and then again in each
    caller. That was a quarter of the time of compiling the engine.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # What callers are linked with
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM then emits nothing for it.


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code, in which its helpers are private.

    An array is passed as seven numbers or more, so a call can have a hundred. LLVM drops those that
    are not used, but only if no other code can make the call.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and function.name.startswith(_OUR_SYMBOLS):
                function.linkage = "internal"
        super()._optimize_final_module()


@functools.cache
def _compiler(library: Any) -> type:
    """numba's own compiler, but filling that kind of library."""

    class IntoLibrary(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            state = self.state
            state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
            return super().define_pipelines()

    return IntoLibrary


@functools.cache
def _announce() -> None:
    note("netsim is compiling its engine for this machine. That happens once, in a few parts.")


class _WhileCompiling(event.Listener):  # type: ignore[misc]
    """Tells the user, and collects garbage less often. That took an eighth of the time."""

    def __init__(self) -> None:
        self._thresholds: list[tuple[int, ...]] = []  # One for each compilation under way

    def on_start(self, started: Any) -> None:
        if _is_ours(started):
            _announce()
            self._thresholds.append(gc.get_threshold())
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    def on_end(self, ended: Any) -> None:
        if _is_ours(ended):
            gc.set_threshold(*self._thresholds.pop())


def _is_ours(compilation: Any) -> bool:
    return str(compilation.data["dispatcher"].py_func.__module__).startswith("netsim.")


event.register("numba:compile", _WhileCompiling())
