"""Digests of what a value holds and what its code does, the same in every process.

A digest is the hash of a pickle. A plain pickle, which is what `joblib.hash` takes, will not do: it
names a function without saying what the function does, so an edit would go unnoticed.
"""

import contextlib
import copy
import dis
import functools
import hashlib
import importlib.util
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from .errors import ModelError

_CACHED_FUNCTION = type(functools.cache(abs))


def digest(value: object) -> str:
    """A digest of everything that `value` holds or refers to, in hexadecimal."""
    hashed = hashlib.sha256()
    try:
        _ContentPickler(SimpleNamespace(write=hashed.update)).dump(value)
    except (TypeError, pickle.PicklingError, RecursionError) as error:
        raise ModelError(
            f"Work cannot be saved if it depends on something that Python cannot store: {error}. "
            "Make that object inside the task, or give its owner a fingerprint() method."
        ) from error
    return hashed.hexdigest()


@functools.cache
def _is_users_file(file: str) -> bool:
    """Whether a module's file is the user's own, rather than Python's or a library's."""
    path = Path(file)
    in_library = {"site-packages", "dist-packages"} & set(path.parts)
    in_python = path.is_relative_to(sysconfig.get_path("stdlib"))
    return path.suffix == ".py" and not (in_library or in_python)


def is_users_module(name: str) -> bool:
    """Whether a module is the user's own, and so may be edited or missing on a worker."""
    if name.partition(".")[0] == "netsim":
        return False
    if name == "__main__" or name not in sys.modules:
        return True
    file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
    return isinstance(file, str) and _is_users_file(file)


class _ContentPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a description in place of each value whose pickle says too little or too much."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=4)
        self._described: dict[int, tuple[int, object]] = {}  # Holds each value, so ids stay apart.

    def persistent_id(self, value: Any) -> object:
        if type(value) is str:  # Pickle would record which equal strings are one object.
            return value.encode(errors="surrogatepass")
        if id(value) in self._described:  # A function may refer to itself.
            return self._described[id(value)][0]
        if (description := _describe_code(value) or _describe_data(value)) is not None:
            self._described[id(value)] = len(self._described), value
        return description

    def reducer_override(self, value: Any) -> Any:
        """Leave out cached properties, which come and go."""
        kind, names = type(value), getattr(value, "__dict__", ())
        cached = {k for k in names if type(getattr(kind, str(k), 0)) is functools.cached_property}
        if not cached:
            return NotImplemented
        value = copy.copy(value)
        for name in cached:
            vars(value).pop(name, None)
        return value.__reduce_ex__(4)


def _describe_data(value: Any) -> tuple[object, ...] | None:
    kind = type(value)
    if callable(getattr(kind, "fingerprint", None)):
        return kind.__qualname__, value.fingerprint()
    if kind in (set, frozenset):  # Their order changes from process to process.
        return "set", sorted(map(digest, value))
    if isinstance(value, Path):
        return "path", str(value), value.read_bytes() if value.is_file() else None
    if value is np.random.random.__self__:  # type: ignore[attr-defined]
        return ("NumPy's unseeded generator, which each of SciPy's distributions holds",)
    if kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas"):
        # pandas regroups the columns in memory as it sees fit.
        return value.index, value.columns, value.attrs, [each.array for _, each in value.items()]
    if kind.__name__.startswith("Arrow") and kind.__module__.startswith("pandas"):
        return str(value.dtype), value.tolist()  # Arrow's buffers are shared and split unseen.
    return None


def _describe_code(value: Any) -> tuple[object, ...] | None:
    """The user's code goes by what it does, whatever its file and line. A library's, by name."""
    match value:
        case ModuleType():
            return value.__name__, _contents(value, value.__name__)
        case type():
            return value.__qualname__, value.__bases__, _contents(value, value.__module__)
        case FunctionType() if value.__name__ == "__annotate__":  # Python 3.14's lazy hints
            return ("hints",)
        case FunctionType():
            module = value.__globals__.get("__name__", "")
            context = (
                dict(_used_by(value.__code__, value.__globals__))
                if is_users_module(module)
                else _release(module)
            )
            defaults = value.__defaults__, value.__kwdefaults__
            return value.__qualname__, value.__code__, defaults, value.__closure__, context
        case CodeType():
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            names = value.co_consts, value.co_names
            return signature, names, value.co_code, value.co_exceptiontable
        case functools.cached_property():
            return "cached property", value.func
        case _ if isinstance(value, _CACHED_FUNCTION) or hasattr(type(value), "inspect_llvm"):
            return type(value), value.__wrapped__  # numba's functions pickle a random id.
    return None


def _release(module: str) -> tuple[str, str]:
    package = sys.modules.get(module.partition(".")[0])
    return module, str(getattr(package, "__dict__", {}).get("__version__"))


def _contents(owner: object, module: str) -> object:
    """The members of a user's class or module, or the release that a library's belongs to."""
    if not is_users_module(module):
        return _release(module)
    return {
        name: member
        for name, member in sorted(vars(owner).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }


def _used_by(code: CodeType, known: dict[str, object]) -> Iterator[tuple[str, object]]:
    """The globals that code reads, and the user's modules that it imports as it runs."""
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if isinstance(name, CodeType):
            yield from _used_by(name, known)
        elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in known:
            yield name, known[name]
        elif instruction.opname == "IMPORT_NAME" and name.partition(".")[0] != "netsim":
            with contextlib.suppress(ImportError, ValueError):  # Such as a relative import
                found = importlib.util.find_spec(name)
                if found and _is_users_file(found.origin or ""):
                    yield f"import {name}", importlib.import_module(name)
