"""Which files to read, and whose they are."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import DataError, unknown
from .cells import listing
from .table import Account, count

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SUFFIXES = (".csv", ".tsv", *WORKBOOKS, ".iqdat", ".dat", ".jsonl", ".json", ".txt")  # best first
_BIDS_SUBJECT = re.compile(r"sub-[A-Za-z0-9]+(?=_(ses|task)-)")
_SITTING = re.compile(r"(?<=\d)([ _-]+(run|ses|sess|session|block|day)[ _-]?\d+)+$", re.IGNORECASE)


def expand(path: Path) -> list[Path]:
    """The matches of a pattern such as `data/*.csv`, unless a file has that very name."""
    matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))
    return [Path(match) for match in matches] or [path]


def find_files(paths: Iterable[Path], account: Account) -> dict[str, Path]:
    """The files at or in `paths`, each once, by the shortest names that tell them apart."""
    files: dict[Path, None] = {}
    for path in paths:
        if not path.exists():
            beside = sorted(os.listdir(path.parent)) if path.parent.is_dir() else []
            raise unknown("file or folder", str(path), [path.parent / name for name in beside])
        found = _tables_in(path, account) if path.is_dir() else [path]
        files |= dict.fromkeys(Path(os.path.abspath(file)) for file in found)
    if not files:
        raise DataError("No file was given.")
    root = os.path.commonpath([file.parent for file in files])
    return {file.relative_to(root).as_posix(): file for file in files}


def subject_of(file: str) -> str:
    """The participant that a file's name stands for: `p07` for `p07_run2.csv`."""
    bids = _BIDS_SUBJECT.match(Path(file).name)
    return bids[0] if bids else _SITTING.sub("", Path(file).with_suffix("").as_posix())


def _tables_in(folder: Path, account: Account) -> list[Path]:
    """The folder's tables or, if it has none, those of its subfolders."""
    entries = sorted(each for each in folder.iterdir() if not each.name.startswith((".", "~$")))
    tables = _one_format_each(entries)
    if not tables:
        below = folder.rglob("*")
        entries = sorted(
            each for each in below if each.is_file() and "/." not in f"/{each.relative_to(folder)}"
        )
        tables = _one_format_each(entries)
    if not tables:
        raise DataError(f"The folder {folder} holds no file that ends in {', '.join(_SUFFIXES)}.")
    if skipped := sorted(each.name for each in set(entries) - set(tables)):
        account.say(f"Skipped {count(len(skipped), 'other item')}: {listing(skipped, 4)}.")
    return tables


def _one_format_each(entries: list[Path]) -> list[Path]:
    """PsychoPy can save one run as both .csv and .xlsx, and its trials must count once."""
    best: dict[Path, Path] = {}
    for suffix in _SUFFIXES:
        for entry in entries:
            if entry.suffix.lower() == suffix and entry.stem.lower() != "readme":
                best.setdefault(entry.with_suffix(""), entry)
    return sorted(file for file in best.values() if file.is_file())
