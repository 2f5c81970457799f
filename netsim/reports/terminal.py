"""A report as plain text."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from .content import Block, Heading, Table, Text
from .tables import Column, printable, readable_columns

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
                parts.extend(_panels(readable_columns(block.shown), width))
    return "\n\n".join(part for part in parts if part)


def _underlined(text: str, mark: str) -> str:
    return f"{printable(text)}\n{mark * len(printable(text))}"


def _wrapped(text: str, width: int) -> str:
    text = printable(" ".join(text.split()))
    return textwrap.fill(
        text, min(width, _PROSE_WIDTH), break_long_words=False, break_on_hyphens=False
    )


def _panels(columns: list[Column], width: int) -> Iterator[str]:
    """A table that is too wide continues below, with the columns that name its rows repeated."""
    naming = max(1, next((n for n, column in enumerate(columns) if column.numeric), 1))
    if _width(columns[:naming]) > width * 2 // 3:  # They would leave little room for the rest.
        naming = 1
    panel = columns[:naming]
    for column in columns[naming:]:
        if len(panel) > naming and _width([*panel, column]) > width:
            yield _tabulated(panel)
            panel = columns[:naming]
        panel.append(column)
    yield _tabulated(panel) if panel else ""


def _width(columns: list[Column]) -> int:
    return sum(max(map(len, [each.header, *each.cells])) + _GAP for each in columns) - _GAP


def _tabulated(columns: list[Column]) -> str:
    """The headers go in as a first row, since tabulate would pad them."""
    rows = zip(*([each.header, *each.cells] for each in columns), strict=True)
    sides = ["right" if each.numeric else "left" for each in columns]
    rule, header, *body, _ = tabulate(rows, disable_numparse=True, colalign=sides).split("\n")
    return "\n".join([header, rule, *body])
