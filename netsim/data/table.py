"""Rows on their way to becoming trials, and the account of what happens to them."""

import dataclasses
from collections import Counter
from typing import NoReturn

import numpy as np
import pandas as pd

from ..errors import DataError, unknown
from .cells import Mask, listing, text
from .names import words

_MOST_COLUMNS_LISTED = 30


def count(amount: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


@dataclasses.dataclass
class Account:
    """What was assumed and what was left out."""

    remarks: list[str] = dataclasses.field(default_factory=list)
    left_out: Counter[str] = dataclasses.field(default_factory=Counter)

    def say(self, remark: str) -> None:
        if remark not in self.remarks:
            self.remarks.append(remark)

    def lines(self) -> list[str]:
        losses = [f"Left out {count(n, 'row')} {why}." for why, n in self.left_out.items() if n]
        return self.remarks + losses


@dataclasses.dataclass
class Table:
    """The rows of files that share a header. The index is (file, row in that file)."""

    frame: pd.DataFrame
    account: Account

    def __post_init__(self) -> None:
        files = self.frame.index.levels[0]
        self.name = str(files[0]) + (f" (and {len(files) - 1} like it)" if len(files) > 1 else "")

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> pd.Series:
        return self.frame[column]

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, name: object) -> str:
        """The column that a user means by `name`, whatever its case and punctuation."""
        if text(name) in self.columns:
            return text(name)
        alike = [column for column in self.columns if words(column) == words(text(name))]
        if len(alike) != 1:
            raise unknown(f"column in {self.name} called", name, self.columns)
        return alike[0]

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
