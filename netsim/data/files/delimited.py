"""Text tables, whatever separates their cells."""

import io
import itertools
import re

import pandas as pd

from ...errors import DataError
from ..account import Account
from ..options import Options, option
from .header import HEAD_ROWS, below_header

_SEPARATORS = [",", ";", "\t", "|", " "]
_HEAD_CHARACTERS = 2_000_000  # enough for the first rows, though their cells hold pages of HTML
_SNIFFED_CHARACTERS = 20_000  # clevercsv takes about 0.1 s for these
_QUOTED = re.compile(r'"(?<![^,;\t| \n]")[^"]*(?:""[^"]*)*"')  # only where a cell starts
# fast-dm names its columns in a comment, and any white space separates its data.
_FAST_DM = re.compile(r"#(?=.* response\b)(?=.* time\b)[\w* ]*$", re.IGNORECASE)


def read_delimited(content: str, options: Options, account: Account) -> pd.DataFrame:
    """The cells under the header, as text."""
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    ends_cleanly = content.endswith("\n")
    content = content.rstrip("\n \x1a").removesuffix("\n```")
    # What a quoted cell holds says nothing about the table's shape.
    lines = _QUOTED.sub("x", content[:_HEAD_CHARACTERS]).split("\n")
    head = list(itertools.islice(filter(str.strip, lines), HEAD_ROWS))
    separator = options.separator or _separator_of(head)
    if len(separator) != 1:
        raise DataError(f"{option('separator')} takes one character, not {separator!r}.")
    grid = _grid(content, head, separator)
    frame = below_header(grid, options, account)
    if not ends_cleanly and len(frame) and _is_cut_short(content, separator):
        account.left_out["cut short by the end of the file"] += 1
        frame = frame.iloc[:-1]
    if separator == " ":
        _refuse_short_rows(frame)
    elif len(grid) <= content.count("\n"):
        _refuse_swallowed_rows(frame, separator)
    return frame


def _separator_of(head: list[str]) -> str:
    if not head or _FAST_DM.match(head[0]):
        return " "
    # Sniffing is a third of the time that a folder of small files takes, so plain cases skip it.
    marks = [mark for mark in _SEPARATORS if mark in head[0]]
    if len(marks) == 1 and marks != [" "] and len({line.count(marks[0]) for line in head}) == 1:
        return marks[0]
    import clevercsv  # Slow to import, and not needed for a table that is already in memory.

    dialect = clevercsv.Sniffer().sniff("\n".join(head)[:_SNIFFED_CHARACTERS], _SEPARATORS)
    return str(dialect.delimiter or ",") if dialect else ","


def _grid(content: str, head: list[str], separator: str) -> pd.DataFrame:
    """Every cell, titles and header included."""
    columns = itertools.zip_longest(*(line.split(separator.strip(" ") or None) for line in head))
    # Columns that repeat themselves are several times faster to read as categories.
    kinds = ["category" if 2 * len(set(cells)) < len(cells) else object for cells in columns]
    try:
        return pd.read_csv(
            io.BytesIO(content.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(len(kinds)),
            dtype=dict(enumerate(kinds)),
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise DataError(
            f"It is no table of cells separated by {separator!r}: {str(error).strip()}. "
            f"Mend that line, or name the separator with {option('separator')}."
        ) from None


def _is_cut_short(content: str, separator: str) -> bool:
    """Whether the last line has fewer cells than the one before, as after a crash."""
    *_, before, last = ["", *content[-_SNIFFED_CHARACTERS:].rsplit("\n", 2)]
    plain = '"' not in before + last and separator != " "
    return plain and bool(last.strip()) and last.count(separator) < before.count(separator)


def _refuse_short_rows(frame: pd.DataFrame) -> None:
    short = frame.index[(frame.iloc[:, -1] == "") & (frame.iloc[:, 0] != "")]
    if len(short):
        raise DataError(
            f"Row {short[0]} has too few cells, and spaces do not show which is missing. "
            f"Write NA in its place, or name the separator with {option('separator')}."
        )


def _refuse_swallowed_rows(frame: pd.DataFrame, separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell.

    Such a cell's first and last lines add up to a row, and each line between them is a row.
    """
    per_row = frame.shape[1] - 1
    for name in frame.columns:
        for cell in frame[name].unique():
            first, *rest = (line.count(separator) for line in cell.split("\n"))
            if rest and first + rest[-1] == per_row and set(rest[:-1]) <= {per_row}:
                raise DataError(
                    f"A stray quotation mark in row {(frame[name] == cell).idxmax()} joins "
                    "several rows into one cell. Remove it."
                )
