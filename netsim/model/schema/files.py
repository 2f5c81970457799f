"""Reading and writing the files themselves."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...atomic import write_atomically
from ...errors import DataError, NetsimError
from ...limits import FILE_BYTES, check_limit
from . import version_1
from .entries import VERSION, ModelFile
from .fit_entries import FitFile

_FORMATS: dict[str, type[ModelFile | FitFile]] = {"netsim model": ModelFile, "netsim fit": FitFile}
_LONGEST_LINE = 200  # An object with no others in it takes one line, if that is no longer.
# What Python raises for a value of the wrong kind where no schema checks it, as within version 1
_MISREADINGS = ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError


class Opened(NamedTuple):
    """A file's content as the present version holds it, and the version that wrote it."""

    content: ModelFile | FitFile
    version: int


def write(content: ModelFile | FitFile, path: str | os.PathLike[str], overwrite: bool) -> None:
    target = Path(path).expanduser()
    if os.path.lexists(target) and not overwrite:
        raise DataError(f"{target} exists already. Pass overwrite=True to replace it.")
    try:
        write_atomically(target, as_json(content).encode())
    except OSError as error:
        raise DataError(f"{target} cannot be written: {error.strerror}.") from error


def as_json(content: ModelFile | FitFile) -> str:
    plain = msgspec.to_builtins(content, enc_hook=_from_numpy)
    try:
        msgspec.convert(plain, type(content))  # What could not be read back is not written.
    except msgspec.ValidationError as error:
        raise DataError(f"This cannot be saved. {error}") from error
    return _laid_out(plain, "") + "\n"


def _from_numpy(value: object) -> Any:
    if not isinstance(value, np.generic):
        raise DataError(f"A file cannot hold {value!r}.")
    return value.item()


def _laid_out(value: Any, indent: str) -> str:
    """Indented JSON. The usual printers would give each number of a matrix a line of its own."""
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list | tuple) or not _any_needs_lines(items):
        line = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        if not isinstance(value, dict) or len(indent) + len(line) <= _LONGEST_LINE:
            return line
    inner = indent + "  "
    lines = [_laid_out(item, inner) for item in items]
    if isinstance(value, dict):
        lines = [f"{_laid_out(key, '')}: {line}" for key, line in zip(value, lines, strict=True)]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def _any_needs_lines(items: Any) -> bool:
    """Whether any is an object, or a list of objects. The first test is quick on a long list."""
    return not {dict, list}.isdisjoint(map(type, items)) and any(
        isinstance(item[0] if isinstance(item, list) and item else item, dict) for item in items
    )


def read(path: str | os.PathLike[str]) -> Opened:
    """Call it within `blaming`."""
    file = Path(path).expanduser()
    check_limit("bytes", file.stat().st_size, FILE_BYTES)
    content = msgspec.json.decode(file.read_text("utf-8-sig"))
    if not isinstance(content, dict) or str(content.get("format")) not in _FORMATS:
        raise DataError(f'Its "format" is not {" or ".join(map(repr, _FORMATS))}.')
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise DataError("It was saved by a newer netsim. Upgrade to read it.")
    if (content["format"], version) == ("netsim fit", 1):
        return Opened(version_1.migrated(content), 1)
    return Opened(msgspec.convert(content, _FORMATS[content["format"]]), VERSION)


@contextlib.contextmanager
def blaming(path: str | os.PathLike[str], what: str) -> Iterator[None]:
    """Turn whatever goes wrong in making sense of a file into one error that names the file."""
    start = f"{path} cannot be read as a saved {what}."
    try:
        yield
    except (NetsimError, msgspec.ValidationError) as error:
        raise DataError(f"{start} {error}") from error
    except OSError as error:
        raise DataError(f"{start} {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DataError(f"{start} It is cut short, or is not JSON in UTF-8: {error}.") from error
    except _MISREADINGS as error:
        raise DataError(f"{start} It is damaged: {error!r}.") from error
