"""Whatever the user passed, as tables of raw cells."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ..errors import DataError
from .cells import listing
from .files import expand, find_files
from .formats import NoTableError, read_file
from .header import unique_names
from .names import MEASURES, roles_among
from .options import Options, several
from .psychopy import ended_before_trials
from .table import Account, Table, count

Source: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | pd.DataFrame


def load(source: Source, options: Options, account: Account) -> tuple[list[Table], bool]:
    """A table for each distinct header, and whether the source is a collection of files."""
    if isinstance(source, pd.DataFrame):
        if any(source.index.names):
            repeated = set(source.index.names) & set(source.columns)
            source = source.reset_index(drop=bool(repeated))
        frame = source.set_axis(unique_names(source.columns), axis="columns")
        numbered = frame.set_axis(range(1, len(frame) + 1))
        return [Table(pd.concat({"the table": numbered}), account)], False

    given = several(source)
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise DataError(
            f"Trials come from a path, several paths or a DataFrame, not {source!r:.60}."
        )
    paths = [path for each in given for path in expand(Path(each).expanduser())]
    files = find_files(paths, account)
    collection = len(files) > 1 or paths[0].is_dir()
    by_header: defaultdict[tuple[str, ...], dict[str, pd.DataFrame]] = defaultdict(dict)
    skipped = []
    for name, path in files.items():
        try:
            frame = read_file(path, options, account)
        except NoTableError:
            if len(files) == 1:
                raise
            frame = pd.DataFrame()
        if len(files) > 1 and not _may_hold_trials(frame, options):
            skipped.append(name)
            account.left_out["in files with no trials"] += len(frame)
        else:
            by_header[tuple(frame.columns)][name] = _with_file(frame, name) if collection else frame
    if skipped:
        remark = f"{count(len(skipped), 'file')} with no trials: {listing(skipped)}."
        if not by_header:
            raise DataError(f"Found only {remark} Read one alone to see why.")
        account.say(f"Skipped {remark}")
    return [Table(pd.concat(frames), account) for frames in by_header.values()], collection


def _may_hold_trials(frame: pd.DataFrame, options: Options) -> bool:
    if frame.empty or ended_before_trials(frame, options.keep_practice):
        return False
    names = list(frame.columns)
    named = options.rt is not None and options.rt.casefold() in map(str.casefold, names)
    return named or bool(roles_among(names) & MEASURES)


def _with_file(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame.rename(columns={"file": "file_original"}).assign(file=name)
