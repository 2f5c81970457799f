"""Rows on their way to becoming trials."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ...arrays import Integers
from ...errors import DataError, unknown
from ..account import Account, count, listing
from ..column_names import RESULT, matches, words
from ..files import Loaded
from ..spelling import Mask, combined, distinct, key, text

_MOST_COLUMNS_LISTED = 30
# A column with more values than this in its first rows holds measurements or stimuli.
MOST_KINDS = 20
_FIRST_ROWS = 200


class Table:
    """The rows of files that share a header. The frame's index is (file, row in that file)."""

    def __init__(self, files: Sequence[Loaded], account: Account, collection: bool) -> None:
        if collection:
            files = [dataclasses.replace(file, frame=_with_file(file)) for file in files]
        self.frame = pd.concat({file.name: file.frame for file in files})
        self.name = files[0].name + (f" (and {len(files) - 1} like it)" if files[1:] else "")
        self.sidecar, self.details = files[0].sidecar, files[0].details
        self.account, self.collection = account, collection

    @property
    def frame(self) -> pd.DataFrame:
        return self._frame

    @frame.setter
    def frame(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        # Many steps ask the same of a column, so answers are kept until the rows change.
        self._memo: dict[str, tuple[Integers, list[Any]]] = {}
        self._categories: list[str] | None = None

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> pd.Series:
        return self.frame[column]

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def files(self) -> Integers:
        """Each row's place in `file_names`."""
        return np.asarray(self.frame.index.codes[0], np.intp)

    @property
    def file_names(self) -> list[str]:
        return list(self.frame.index.levels[0])

    def recordings(self) -> Integers:
        """A code for each run of the experiment: a file, or one of the results in it."""
        return combined(self.files, self.groups(RESULT)) if RESULT in self.frame else self.files

    def groups(self, *columns: str | None) -> Integers:
        """A code for each combination of values in those of the columns that are not None."""
        codes = [self._distinct(name)[0] for name in columns if name is not None]
        return combined(*codes) if codes else np.zeros(len(self), np.intp)

    def kinds(self, column: str) -> Integers:
        """Like `groups`, but with one code for all spellings of a value."""
        codes, values = self._distinct(column)
        return np.asarray(pd.factorize(pd.Series([key(value) for value in values]))[0][codes])

    def nowhere(self) -> Mask:
        return np.zeros(len(self), bool)

    def find(self, name: object) -> str:
        """The column that a user means by `name`."""
        alike = matches(name, self.columns)
        if len(alike) != 1:
            raise unknown(f"column in {self.name} called", name, self.columns)
        return alike[0]

    def called(self, *names: str) -> str | None:
        """The first of the names that a column has. R turns `Zone Type` into `Zone.Type`."""
        by_words = {words(column): column for column in reversed(self.columns)}
        return next((by_words[words(name)] for name in names if words(name) in by_words), None)

    def categories(self) -> list[str]:
        """The columns that have few enough values to tell kinds of row apart."""
        if self._categories is None:
            head = self.frame.iloc[:_FIRST_ROWS]
            self._categories = [n for n in head if len(distinct(head[n])[1]) <= MOST_KINDS]
        return self._categories

    def holds(self, column: str, rows: Mask | None = None) -> set[str]:
        """The keys of a column's values, in those rows or in all."""
        codes, values = self._distinct(column)
        if rows is not None:
            values = [values[code] for code in np.flatnonzero(np.bincount(codes[rows]))]
        return {key(value) for value in values}

    def _distinct(self, column: str) -> tuple[Integers, list[Any]]:
        if column not in self._memo:
            self._memo[column] = distinct(self[column])
        return self._memo[column]

    def levels(self, column: str) -> dict[str, str]:
        """What a sidecar says each of a column's codes means, both as keys."""
        levels = self.sidecar.get(column, {}).get("Levels")
        return {
            key(code): key(each.get("Description") if isinstance(each, dict) else each)
            .removesuffix(" trial")
            .removesuffix(" response")
            for code, each in (levels.items() if isinstance(levels, dict) else [])
        }

    def put(self, column: str, values: object) -> None:
        """Add or replace a column. Whoever owns the source's frame sees no change."""
        self.frame = self.frame.assign(**{column: values})

    def leave_out(self, rows: Mask, why: str) -> None:
        """Drop rows, and count them."""
        if rows.any():
            self.account.left_out[why] += int(rows.sum())
            self.frame = self.frame[~rows]

    def refuse(self, rows: Mask, column: str, problem: str) -> None:
        """Raise, showing the first of `rows`, if there is any."""
        if rows.any():
            first = int(np.argmax(rows))
            file, row = self.frame.index[first]
            more = f" (and {count(int(rows.sum()) - 1, 'more row')})" if rows.sum() > 1 else ""
            value = listing([text(self[column].iloc[first])])
            raise DataError(f"{file}, row {row}{more}: {value} in column {column!r} {problem}")

    def lacks(self, what: str, fix: str) -> NoReturn:
        """Raise for a column that is not there."""
        known = listing(self.columns, _MOST_COLUMNS_LISTED)
        raise DataError(f"Found no {what} column in {self.name}. {fix} Its columns are {known}.")


def any_in_group(groups: Integers, rows: Mask) -> Mask:
    """For each row, whether its group has any of `rows`."""
    return np.asarray(np.bincount(groups, rows)[groups] > 0)


def _with_file(file: Loaded) -> pd.DataFrame:
    return file.frame.rename(columns={"file": "file_original"}).assign(file=file.name)
