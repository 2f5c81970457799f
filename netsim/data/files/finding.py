"""Which files to read, given paths, patterns, folders and zip files."""

import glob
import os
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from ... import limits
from ...errors import DataError, unknown
from ..account import Account, count, listing
from . import bids
from .formats import SUFFIXES, split_suffix

_ZIPS = (".zip", ".jrzip")  # The second is JATOS' archive of results.


def find_files(
    given: Iterable[Path], unzipped: Path, account: Account
) -> tuple[dict[str, Path], bool]:
    """The files, by the shortest names that tell them apart, and whether they are a collection.

    Zip files are unpacked into the folder `unzipped`.
    """
    paths = [path for each in given for path in _expand(each.expanduser())]
    files: dict[Path, None] = {}
    for path in dict.fromkeys(paths):
        if not path.exists():
            beside = sorted(os.listdir(path.parent)) if path.parent.is_dir() else []
            raise unknown("file or folder", str(path), [path.parent / name for name in beside])
        found = _tables_at(path, unzipped, account)
        if not found:
            raise DataError(f"{path} holds no file that ends in {', '.join(SUFFIXES)}.")
        files |= dict.fromkeys(Path(os.path.abspath(file)) for file in found)
    if not files:
        raise DataError("No file was given.")
    root = os.path.commonpath([file.parent for file in files])
    named = {file.relative_to(root).as_posix(): file for file in files}
    return named, len(files) > 1 or paths[0].is_dir()


def _expand(path: Path) -> list[Path]:
    """The matches of a pattern such as `data/*.csv`, unless a file has that very name."""
    matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))
    return [Path(match) for match in matches] or [path]


def _tables_at(path: Path, unzipped: Path, account: Account) -> list[Path]:
    """A file itself, a folder's tables or, if it has none, those of its subfolders or zip files."""
    if path.is_file() and path.suffix.lower() in _ZIPS:
        path = _unzip(path, unzipped, account)
    if not path.is_dir():
        return [path]
    entries = _visible(path, "*")
    while len(entries) == 1 and entries[0].is_dir():
        path, entries = entries[0], _visible(entries[0], "*")
    if events := bids.event_files(path):
        return events
    if not _one_format_each(entries):
        entries = [each for each in _visible(path, "**/*") if each.is_file()]
    tables = _one_format_each(entries)
    if not tables and not path.is_relative_to(unzipped):
        zips = [each for each in entries if each.suffix.lower() in _ZIPS]
        return [table for each in zips for table in _tables_at(each, unzipped, account)]
    _remark_on_skipped({each.name for each in set(entries) - set(tables)}, account)
    return tables


def _visible(folder: Path, pattern: str) -> list[Path]:
    return sorted(each for each in folder.glob(pattern) if not _is_hidden(each.relative_to(folder)))


def _is_hidden(path: Path) -> bool:
    """Hidden files, Excel's locks, and what macOS adds to a zip file."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _one_format_each(entries: list[Path]) -> list[Path]:
    """PsychoPy can save one run as both .csv and .xlsx, and its trials must count once."""
    best: dict[Path, Path] = {}
    tables = [entry for entry in entries if _may_be_table(entry) and entry.is_file()]
    for table in sorted(tables, key=lambda each: SUFFIXES.index(split_suffix(each.name)[1])):
        best.setdefault(table.parent / split_suffix(table.name)[0], table)
    return sorted(best.values())


def _may_be_table(path: Path) -> bool:
    stem, suffix = split_suffix(path.name.lower())
    # Inquisit saves a line of means beside each run, and JATOS a list of its results.
    about_runs = (suffix == ".iqdat" and "summary" in stem) or path.name == "metadata.json"
    return suffix in SUFFIXES and stem != "readme" and not about_runs


def _unzip(path: Path, unzipped: Path, account: Account) -> Path:
    """A new folder with the tables of a zip file."""
    folder = unzipped / path.stem
    while folder.exists():
        folder = folder.with_name(f"{folder.name}+")
    folder.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if not m.is_dir()]
            members = [m for m in members if not _is_hidden(Path(m.filename))]
            tables = [m for m in members if _may_be_table(Path(m.filename))]
            size = sum(member.file_size for member in tables)
            limits.check_limit(f"bytes of tables in {path.name}", size, limits.FILE_BYTES)
            archive.extractall(folder, tables)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError) as error:
        raise DataError(f"Cannot unzip {path}: {error}.") from None
    _remark_on_skipped({Path(m.filename).name for m in set(members) - set(tables)}, account)
    return folder


def _remark_on_skipped(names: set[str], account: Account) -> None:
    if names:
        account.say(f"Skipped {count(len(names), 'other item')}: {listing(sorted(names), 4)}.")
