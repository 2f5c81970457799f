"""The kinds of thing that a report holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

RESULT_COLUMNS = ("experiment", "condition", "measure", "unit", "model", "published", "human")


def holds_results(frame: "pd.DataFrame") -> bool:
    """Whether a table has the form that canned experiments share."""
    return set(RESULT_COLUMNS) <= set(frame.columns)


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

    @property
    def shown(self) -> "pd.DataFrame":
        """For reading. Empty columns go, and one experiment's results lose its name."""
        frame = self.frame
        if holds_results(frame) and frame["experiment"].nunique() == 1:
            frame = frame.drop(columns="experiment")
        is_filled = (frame.notna() & ~frame.isin([""])).any().to_numpy()
        return frame.loc[:, is_filled] if is_filled.any() else frame


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure that is yet to be drawn."""

    name: str
    draw: Callable[[], Any]
    wording: str | Callable[[], str] | None

    @property
    def caption(self) -> str | None:
        """One that reports on the figure's own results is written only when it is needed."""
        return self.wording() if callable(self.wording) else self.wording


Block = Heading | Text | Table | Figure
