"""Finding models and experiments by name. Any package can add to them through entry points."""

from __future__ import annotations

import functools
import inspect
import runpy
import sys
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import ModelError, UnknownNameError, unknown

if TYPE_CHECKING:
    from .describe.network import Network


@functools.cache
def registered(group: str) -> dict[str, EntryPoint]:
    """The entries of "architectures" or "experiments", by name."""
    return {entry.name: entry for entry in entry_points(group=f"netsim.{group}")}


def summary_of(entry: EntryPoint) -> str:
    """The first line of an entry's docstring."""
    return (inspect.getdoc(entry.load()) or "").partition("\n")[0]


def options_of(function: Callable[..., Any]) -> list[str]:
    """The names of the keyword options that a builder or an experiment takes."""
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def load(name: str, /, **settings: Any) -> Network:
    """A model by its name, or from a file of your own as "my_file.py:model".

    Args:
        name: A registered name (see `netsim list`), or a file and the name in it of a network or
            of a function that returns one.
        **settings: Values of parameters, options of the builder, or `deadline`.
    """
    from .describe.network import Network

    found = _find(name)
    options = options_of(found) if callable(found) else []
    chosen = {key: settings.pop(key) for key in options if key in settings}
    is_plain = not chosen and ".py" not in name
    model = _with_defaults(found) if is_plain else found(**chosen) if callable(found) else found
    if not isinstance(model, Network):
        raise ModelError(f"{name} must be a network or return one, but gives {model!r}.")
    for key in settings.keys() - {*model.declared, "deadline"}:
        raise unknown(f"parameter or option of {name} named", key, [*model.declared, *options])
    return model.set(**settings)


def settings_of(name: str) -> list[str]:
    """Everything that `load` can set for a model."""
    found = _find(name)
    return [*load(name).declared, "deadline", *(options_of(found) if callable(found) else [])]


@functools.cache
def _with_defaults(builder: Callable[[], Network]) -> Network:
    """Built once, so that every copy shares what the engine made of it."""
    return builder()


def _find(name: str) -> Any:
    if not isinstance(name, str):
        raise ModelError(f"A model is loaded by its name, not by {name!r}.")
    if ".py" in name:
        return _from_file(name)
    models = registered("architectures")
    if name not in models:
        raise unknown("model", name, models)
    return models[name].load()


def _from_file(name: str) -> Any:
    file, _, attribute = name.rpartition(":") if not name.endswith(".py") else (name, "", "model")
    path = Path(file)
    if not path.is_file():
        raise UnknownNameError(f"There is no file {file}.")
    sys.path.insert(0, str(path.resolve().parent))
    try:
        names = runpy.run_path(file)  # From source each time: bytecode can miss a quick edit.
    finally:
        sys.path.remove(str(path.resolve().parent))
    if attribute not in names:
        raise unknown(f"name in {file} like", attribute, (n for n in names if n[0] != "_"))
    return names[attribute]
