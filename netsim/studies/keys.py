"""Keys that name a task by its content, the same in every process.

Pickles will not do: their bytes vary with hash seeds, memory layout and caches, and they
name a function without saying what it does.
"""

import copyreg
import functools
import hashlib
import importlib.metadata
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from ..errors import ModelError
from .code import is_installed, source_digest
from .tasks import Arguments

_ATOMS = (type(None), type(...), bool, int, float, complex, str)
_WRAPPERS: tuple[type, ...] = (staticmethod, classmethod, type(functools.cache(abs)))
_LIBRARIES = ("numba", "numpy", "pandas", "scipy")


def task_keys(function: Callable[..., Any], tasks: Sequence[Arguments]) -> list[str]:
    """A key for each task, which changes with its arguments, the function, or netsim itself."""
    versions = [importlib.metadata.version(name) for name in _LIBRARIES]
    common = digest((source_digest(), sys.version_info[:2], versions, function))
    distinct = {id(argument): argument for task in tasks for argument in task}
    digests = {identity: digest(argument) for identity, argument in distinct.items()}
    repeats: Counter[bytes] = Counter()
    keys = []
    for task in tasks:
        content = b"".join(digests[id(argument)] for argument in task)
        repeats[content] += 1  # equal tasks may still draw different random numbers
        keys.append(digest((common, content, repeats[content])).hex())
    return keys


def digest(root: object) -> bytes:
    """A digest of everything that `root` holds or refers to."""
    # Values are kept beside their digests so that no id is used twice.
    seen: dict[int, tuple[object, bytes]] = {}

    def visit(value: Any) -> bytes:
        if type(value) is bytes:
            return hashlib.sha256(b"bytes" + value).digest()
        if type(value) in _ATOMS:
            return hashlib.sha256(f"atom{value!r}".encode()).digest()
        if id(value) not in seen:
            seen[id(value)] = (value, b"cycle%27d" % len(seen))
            kind, *content = _describe(value)
            parts = [visit(part) for part in content]
            joined = b"".join(sorted(parts) if kind == "set" else parts)
            seen[id(value)] = (value, hashlib.sha256(kind.encode() + joined).digest())
        return seen[id(value)][1]

    return visit(root)


def _describe(value: Any) -> tuple[Any, ...]:
    """A word for the kind of `value`, then the values that make it up."""
    kind = type(value)
    if callable(getattr(kind, "fingerprint", None)):
        return "fingerprint", kind.__qualname__, value.fingerprint()
    if kind in (tuple, list):
        return kind.__name__, *value
    if kind in (set, frozenset):
        return "set", *value
    if kind in (dict, MappingProxyType):
        return "dict", *value.items()
    if kind is np.ndarray:
        content = value.tolist() if value.dtype.hasobject else value.tobytes()
        return "array", repr(value.dtype), value.shape, content
    if isinstance(value, pd.DataFrame):
        columns = [column.array for _, column in value.items()]
        return "frame", value.index, value.columns, value.attrs, columns
    if isinstance(value, pd.Series):
        return "series", value.name, value.index, value.array
    if isinstance(value, pd.Index):
        return "index", list(value.names), str(value.dtype), value.to_numpy()
    if isinstance(value, pd.Categorical):
        return "categorical", value.categories, value.ordered, value.codes
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return "column", str(value.dtype), np.asarray(value), value.isna()
    if isinstance(value, Path):
        return "path", str(value), value.read_bytes() if value.is_file() else None
    return _describe_code(value) or _describe_object(value)


def _describe_code(value: Any) -> tuple[Any, ...] | None:
    """Installed code goes by its name and version, and the user's by what it does."""
    match value:
        case ModuleType():
            own = not is_installed(value.__name__)
            return "module", value.__name__, _members(value) if own else _version(value.__name__)
        case type() if is_installed(value.__module__):
            return "class", value.__module__, value.__qualname__, _version(value.__module__)
        case type():
            return "class", value.__qualname__, value.__bases__, _members(value)
        case FunctionType() if value.__name__ == "__annotate__":  # Python 3.14's lazy hints
            return ("hints",)
        case FunctionType():
            module = value.__globals__.get("__name__", "")
            names = sorted(set(_names(value.__code__)) & value.__globals__.keys())
            context = (
                (module, value.__qualname__, _version(module))
                if is_installed(module)
                else {name: value.__globals__[name] for name in names}
            )
            closure = [_held(cell) for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            return "function", value.__code__, defaults, closure, context
        case CodeType():
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            body = value.co_code, value.co_exceptiontable, value.co_consts, value.co_names
            return "code", signature, body
        case property():
            return "property", value.fget
        case functools.cached_property():
            return "property", value.func
        case _ if isinstance(value, _WRAPPERS) or hasattr(type(value), "inspect_llvm"):  # numba
            return "wrapper", type(value), value.__wrapped__
    return None


def _describe_object(value: Any) -> tuple[Any, ...]:
    """What pickle would save, less the values of cached properties."""
    kind = type(value)
    if is_installed(kind.__module__) and kind.__module__ != "builtins":
        # A library's own objects go by name: scipy's `norm` holds an unseeded generator.
        for name, member in vars(sys.modules[kind.__module__]).items():
            if member is value:
                return "global", kind.__module__, name
    try:
        reducer = copyreg.dispatch_table.get(kind)
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except TypeError as error:
        raise ModelError(
            f"The study's work cannot be saved, as it depends on a {kind.__name__} object. "
            "Make that object inside the task, or give its owner a fingerprint() method."
        ) from error
    if isinstance(recipe, str):
        return "global", getattr(value, "__module__", None), recipe
    parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
    if len(parts) > 2 and type(parts[2]) is dict:
        parts[2] = {
            name: member
            for name, member in parts[2].items()
            if not isinstance(getattr(kind, str(name), None), functools.cached_property)
        }
    return "object", *parts


def _members(owner: object) -> dict[str, object]:
    """The contents of a class or module, without Python's bookkeeping."""
    return {
        name: member
        for name, member in sorted(vars(owner).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }


def _held(cell: CellType) -> tuple[object, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:  # the variable was never assigned
        return ()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _version(module: str) -> str:
    package = sys.modules.get(module.partition(".")[0])
    return str(getattr(package, "__dict__", {}).get("__version__"))
