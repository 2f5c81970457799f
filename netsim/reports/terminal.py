"""A report as plain text."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from .content import Block, Heading, Table, Text
from .tables import Column, in_parts, printable, readable_columns

_PROSE_WIDTH = 88
_GAP = 2  # tabulate's spaces between columns


def as_text(title: str, blocks: Sequence[Block]) -> str:
    """Everything but the figures, fitted to the terminal if there is one."""
    width = shutil.get_terminal_size(fallback=(sys.maxsize, 0)).columns
    parts = [_underlined(title, "=")]
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(_underlined(text, "-" if level == 1 else "."))
            case Text(text):
                parts.append(_wrapped(text, width))
            case Table(caption=caption):
                parts.append(_wrapped(caption or "", width))
                columns = readable_columns(block.shown)
                parts.extend(map(_tabulated, in_parts(columns, width + _GAP, _width)))
    return "\n\n".join(part for part in parts if part)


def _underlined(text: str, mark: str) -> str:
    return f"{printable(text)}\n{mark * len(printable(text))}"


def _wrapped(text: str, width: int) -> str:
    text = printable(" ".join(text.split()))
    return textwrap.fill(
        text, min(width, _PROSE_WIDTH), break_long_words=False, break_on_hyphens=False
    )


def _width(column: Column) -> int:
    return max(map(len, [column.header, *column.cells])) + _GAP


def _tabulated(columns: list[Column]) -> str:
    """The headers go in as a first row, since tabulate would pad them."""
    rows = zip(*([each.header, *each.cells] for each in columns), strict=True)
    sides = ["right" if each.numeric else "left" for each in columns]
    rule, header, *body, _ = tabulate(rows, disable_numparse=True, colalign=sides).split("\n")
    return "\n".join([header, rule, *body])
