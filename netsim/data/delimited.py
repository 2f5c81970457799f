"""Text tables, whatever separates their cells."""

import csv
import io
import itertools

import pandas as pd

from ..errors import DataError
from .header import HEAD_ROWS, below_header
from .options import Options, option
from .table import Account

_SEPARATORS = [",", ";", "\t", "|", " "]
_SNIFFED_CHARACTERS = 20_000


def read_delimited(content: str, options: Options, account: Account) -> pd.DataFrame:
    """The cells under the header, as text."""
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    ends_cleanly = content.endswith("\n")
    content = content.rstrip("\n ").removesuffix("\n```")
    lines = content[: 100 * _SNIFFED_CHARACTERS].split("\n", 10 * HEAD_ROWS)[: 10 * HEAD_ROWS]
    separator = options.separator or _sniff(lines)
    if len(separator) != 1:
        raise DataError(f"{option('separator')} takes one character, not {separator!r}.")
    spaced = separator == " "
    head = (line.expandtabs().strip() if spaced else line for line in lines)
    rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
    columns = list(itertools.zip_longest(*itertools.islice(rows, HEAD_ROWS)))
    # Columns that repeat themselves are several times faster to read as categories.
    kinds = ["category" if 2 * len(set(cells)) < len(cells) else object for cells in columns]
    try:
        grid = pd.read_csv(
            io.BytesIO(content.encode()),
            sep=r"\s+" if spaced else separator,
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
    frame = below_header(grid, options, account)
    if not ends_cleanly and len(frame) and _is_cut_short(content, separator):
        account.left_out["cut short by the end of the file"] += 1
        frame = frame.iloc[:-1]
    if not spaced and len(grid) <= content.count("\n"):
        _refuse_swallowed_rows(frame, separator)
    if spaced:
        short = frame.index[(frame.iloc[:, -1] == "") & (frame.iloc[:, 0] != "")]
        if len(short):
            raise DataError(
                f"Row {short[0]} has too few cells, and spaces do not show which is missing. "
                f"Write NA in its place, or name the separator with {option('separator')}."
            )
    return frame


def _sniff(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()][:HEAD_ROWS]
    # fast-dm names its columns in a comment, with spaces, whatever separates the data.
    if filled[0].startswith("#") and {"response", "time"} <= set(filled[0].lower().split()[1:]):
        return " "
    sample = "\n".join(filled)[:_SNIFFED_CHARACTERS]
    import clevercsv  # Slow to import, and not needed for a table that is already in memory.

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return str(dialect.delimiter or ",") if dialect else ","


def _is_cut_short(content: str, separator: str) -> bool:
    """Whether the last line has fewer cells than the one before, as after a crash."""
    *_, before, last = ["", *content[-_SNIFFED_CHARACTERS:].rsplit("\n", 2)]
    plain = '"' not in before + last and separator != " "
    return plain and bool(last.strip()) and last.count(separator) < before.count(separator)


def _refuse_swallowed_rows(frame: pd.DataFrame, separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell."""
    for name in frame.columns:
        for cell in frame[name].unique():
            first, *rest = (line.count(separator) for line in cell.split("\n"))
            if (
                rest
                and first + rest[-1] == frame.shape[1] - 1
                and set(rest[:-1]) <= {first + rest[-1]}
            ):
                raise DataError(
                    f"A stray quotation mark in row {(frame[name] == cell).idxmax()} joins "
                    "several rows into one cell. Remove it."
                )
