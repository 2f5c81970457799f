"""Finding models and experiments by name. Any package can add to them through entry points."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import os
import re
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import DataError, ModelError, NetsimError, UnknownNameError, unknown

if TYPE_CHECKING:
    from .model import Network
    from .model.schema.entries import ModelEntry

_UNNAMED = ("network", "diffusion")
_FORMAT_KEY = re.compile(rb'"format"\s*:\s*"netsim (model|fit)"')
_CHOICES = ("colours", "responses")  # The builders' options that list a task's choices
_ORIGIN = "_loaded_as"  # Where a model keeps what `with_choices` needs to build it again
_HEAD_BYTES = 200  # That key comes first in our files, and a file of trials may be huge.
_KINDS: dict[type, tuple[Any, str]] = {
    bool: (Integral, "true or false"),
    int: (Real, "a number"),
    float: (Real, "a number"),
    dict: (Mapping, "a mapping"),
}


@functools.cache
def registered(group: str) -> dict[str, EntryPoint]:
    """The entries of "architectures" or "experiments", by name."""
    return {entry.name: entry for entry in entry_points(group=f"netsim.{group}")}


def options_of(function: Callable[..., Any]) -> list[str]:
    """The names of the keyword options that a builder or an experiment takes."""
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def checked_options(function: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """Those of the `given` options that a function takes, if each is of its default's kind."""
    parameters = inspect.signature(function).parameters
    options = {name: given[name] for name in options_of(function) if name in given}
    for name, value in options.items():
        default = parameters[name].default
        kind, words = _KINDS.get(type(default), (object, ""))
        if not (value is None or isinstance(value, kind)):
            raise ModelError(f"{name} must be {words}, such as {default!r}, not {value!r}.")
    return options


def load(name: str | os.PathLike[str], /, **settings: Any) -> Network:
    """A model by its name, from a file that `save` wrote, or from your code as "my_file.py:model".

    Args:
        name: A registered name (see `netsim list`), the JSON file of a model or of one fit, or a
            Python file and the name in it of a network or of a function that returns one.
        **settings: Values of parameters, options of the builder, or `deadline`.
    """
    from .model import Network
    from .model.setting import parameter_in

    name = _as_text(name)
    found = _find(name)
    options = options_of(found) if callable(found) else []
    chosen = checked_options(found, settings) if options else {}
    settings = {key: value for key, value in settings.items() if key not in chosen}
    model = found
    if callable(found):
        model = _built(name, found, chosen) if chosen or _is_code(name) else _with_defaults(found)
    if not isinstance(model, Network):
        raise ModelError(f"{name} must be a network or return one, but gives {model!r}.")
    for key in settings:
        if parameter_in(key, model.declared)[0] not in (*model.declared, "deadline"):
            raise unknown(f"parameter or option of {name} named", key, [*model.declared, *options])
    model = model.set(**settings)
    if _is_code(name) and model.name in _UNNAMED:
        model.name = Path(name).name
    if (
        open_options := [key for key in _CHOICES if key in options]
    ) and not chosen.keys() & _CHOICES:
        vars(model)[_ORIGIN] = name, chosen, open_options[0], settings
    return model


def with_choices(model: Network, choices: list[str]) -> Network:
    """The model built anew for a conflict task with these choices, with the values it was given.

    It stays as it is unless `load` built it, and was not told its `colours` or `responses`, and
    only its values have changed since.
    """
    if _ORIGIN not in vars(model):
        return model
    name, options, option, settings = vars(model)[_ORIGIN]
    loaded = load(name, **options, **settings)
    before, now = (each.params | dict(each.definitions) for each in (loaded, model))
    changes = {key: value for key, value in now.items() if repr(value) != repr(before.get(key))}
    changes["deadline"], loaded.name = model.deadline, model.name
    try:
        if loaded.set(**changes).freeze().digest != model.freeze().digest:
            return model
    except NetsimError:  # It has gained a parameter or a condition.
        return model
    rebuilt = load(name, **options, **{option: choices})
    if all(each.distractor is None for each in rebuilt.conditions.values()):
        return model
    rebuilt.name = model.name
    try:
        return rebuilt.set(**settings).set(**changes)
    except UnknownNameError as error:
        raise UnknownNameError(f"For the trials' {option}, {name} is built anew. {error}") from None


def names_a_model(value: object) -> bool:
    """Whether a value is a model's name or file, where it might also be a file of trials."""
    if not isinstance(value, str | os.PathLike):
        return False
    name = _as_text(value)
    if name in registered("architectures") or _is_code(name):
        return True
    if not os.path.isfile(path := os.path.expanduser(name)):
        return False
    with open(path, "rb") as file:
        return bool(_FORMAT_KEY.search(file.read(_HEAD_BYTES)))


def settings_of(name: str) -> list[str]:
    """Everything that `load` can set for a model."""
    found = _find(name)
    return [*load(name).declared, "deadline", *(options_of(found) if callable(found) else [])]


def _built(name: str, builder: Callable[..., Any], options: dict[str, Any]) -> Any:
    parameters = inspect.signature(builder).parameters
    required = [
        key for key in options_of(builder) if parameters[key].default is inspect.Parameter.empty
    ]
    if missing := [key for key in required if key not in options]:
        raise ModelError(f"{name} needs {', '.join(missing)} to build a network.")
    return builder(**options)


@functools.cache
def _with_defaults(builder: Callable[[], Network]) -> Network:
    """Built once, so that every copy shares what the engine made of it."""
    return builder()


def network_of(entry: ModelEntry, version: int) -> Network:
    """The model in a file, as the subclass of `Network` that wrote it, if that is installed.

    The file only picks among classes that are there already: it cannot name code to import.
    """
    from .model.network import SUBCLASSES, Network
    from .model.schema.reading import model_of

    model, builder, models = model_of(entry), entry.builder, registered("architectures")
    if version == 1 and model.name in models:  # It names no class, but its namesake has one.
        namesake = load(model.name)
        builder = namesake.saved_as if namesake.modules.keys() <= model.modules.keys() else None
    for each in models.values():
        if builder is not None and builder not in SUBCLASSES:
            with contextlib.suppress(ImportError):  # Another package's fault is not this file's.
                each.load()
    return SUBCLASSES.get(builder or "", Network).from_frozen(model)


def _as_text(name: object) -> str:
    if not isinstance(name, str | os.PathLike):
        raise ModelError(f"A model is loaded by its name, not by {name!r}.")
    return str(os.fspath(name))


def _is_code(name: str) -> bool:
    return bool(re.search(r"\.py(:[^/\\]*)?$", name))


def _find(name: str) -> Any:
    """A network, or a function that builds one."""
    models = registered("architectures")
    if name in models:
        return models[name].load()
    if _is_code(name):
        return _from_code(name)
    if os.path.isfile(os.path.expanduser(name)):
        return _from_saved(name)
    if name.lower().endswith(".json"):
        raise UnknownNameError(f"There is no file {name}.")
    if ":" in name:
        raise UnknownNameError(f"There is no model {name!r}. Write your own as my_file.py:model.")
    raise unknown("model", name, models)


def _from_saved(path: str) -> Network:
    from .model.schema import entries, files, fit_entries

    with files.blaming(path, "model"):
        content, version = files.read(path)
        holder = content if isinstance(content, entries.ModelFile) else content.result
        if isinstance(holder, fit_entries.SubjectsEntry):
            raise DataError(
                "It holds several subjects' fits. Use ns.load_fit(path)[subject].model."
            )
        if isinstance(holder, fit_entries.GroupEntry):
            raise DataError("It holds a hierarchical fit. Use ns.load_fit(path).model_of().")
        return network_of(holder.model, version)


def _from_code(name: str) -> Any:
    file, _, attribute = name.rpartition(":") if not name.endswith(".py") else (name, "", "model")
    path = Path(file)
    if not path.is_file():
        raise UnknownNameError(f"There is no file {file}.")
    with _fresh_imports_from(path.resolve().parent):
        names = runpy.run_path(file)
    if attribute not in names:
        raise unknown(f"name in {file} like", attribute, (n for n in names if n[0] != "_"))
    return names[attribute]


@contextlib.contextmanager
def _fresh_imports_from(folder: Path) -> Iterator[None]:
    """Let a file import its neighbours, and keep neither them nor bytecode, so edits show."""
    before, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = writes_none
        for name in sys.modules.keys() - before:
            if (folder / f"{name}.py").is_file():
                del sys.modules[name]
