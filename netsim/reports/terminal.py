"""A report as plain text."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from .content import Block, Heading, Table, Text
from .tables import Column, printable, readable_columns

_PROSE_WIDTH = 88
_GAP = "  "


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
    text = printable(text)
    return f"{text}\n{mark * _width(text)}"


def _wrapped(text: str, width: int) -> str:
    text = printable(" ".join(text.split()))
    return textwrap.fill(
        text, min(width, _PROSE_WIDTH), break_long_words=False, break_on_hyphens=False
    )


def _panels(columns: list[Column], width: int) -> Iterator[str]:
    """A table that is too wide continues below, with the columns that name its rows repeated."""
    aligned = [_aligned(column) for column in columns]
    naming = max(1, next((n for n, column in enumerate(columns) if column.numeric), 1))
    if _total_width(aligned[:naming]) > width * 2 // 3:
        naming = 1
    panel = aligned[:naming]
    for column in aligned[naming:]:
        if len(panel) > naming and _total_width([*panel, column]) > width:
            yield _joined(panel)
            panel = aligned[:naming]
        panel.append(column)
    yield _joined(panel)


def _aligned(column: Column) -> list[str]:
    size = max(map(_width, [column.header, *column.cells]))

    def padded(cell: str) -> str:
        padding = " " * (size - _width(cell))
        return padding + cell if column.numeric else cell + padding

    return [padded(column.header), "-" * size, *map(padded, column.cells)]


def _joined(panel: list[list[str]]) -> str:
    return "\n".join(_GAP.join(row).rstrip() for row in zip(*panel, strict=True))


def _total_width(panel: list[list[str]]) -> int:
    return _width(_GAP.join(column[0] for column in panel))


def _width(text: str) -> int:
    """The cells that `text` fills: none for an accent, and two for a Chinese character."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in spacing)
