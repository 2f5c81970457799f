"""The kinds of thing that a report holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Heading:
    """The start of a section. Level 1 is the outermost."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Text:
    """One paragraph."""

    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """A data frame."""

    name: str
    frame: "pd.DataFrame"
    caption: str | None


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure that is yet to be drawn."""

    name: str
    draw: Callable[[], Any]
    caption: str | None


Block = Heading | Text | Table | Figure
