"""Whatever the user passed, as tables of raw cells."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ...errors import DataError
from ..account import Account
from ..options import Options, several
from .bids import Datasets
from .finding import find_files
from .formats import NoTableError, read_file
from .header import unique_names
from .loaded import Loaded

Source: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | pd.DataFrame


def load(source: Source, options: Options, account: Account) -> tuple[list[Loaded], bool]:
    """Each file's table, and whether the source is a collection of files."""
    if isinstance(source, pd.DataFrame):
        if any(source.index.names):
            repeated = set(source.index.names) & set(source.columns)
            source = source.reset_index(drop=bool(repeated))
        frame = source.set_axis(unique_names(source.columns), axis="columns")
        return [Loaded("the table", frame.set_axis(range(1, len(frame) + 1)))], False

    given = several(source)
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise DataError(
            f"Trials come from a path, several paths or a DataFrame, not {source!r:.60}."
        )
    loaded, datasets = [], Datasets()
    with tempfile.TemporaryDirectory() as unzipped:
        files, collection = find_files(map(Path, given), Path(unzipped), account)
        for name, path in files.items():
            try:
                frame = read_file(path, name, options, account)
            except NoTableError:
                if len(files) == 1:
                    raise
                frame = pd.DataFrame()
            loaded.append(datasets.complete(Loaded(name, frame), path, collection))
    return loaded, collection
