"""Showing a result in a terminal and in a notebook."""

import html
import textwrap
from abc import ABC, abstractmethod
from typing import TypeAlias

import pandas as pd

from ..notes import for_console

Block: TypeAlias = str | pd.DataFrame

_STYLE = {"index": False, "float_format": "%.5g", "na_rep": ""}


class Displayed(ABC):
    """A result that shows as paragraphs and tables."""

    @abstractmethod
    def _blocks(self) -> list[Block]: ...

    def __repr__(self) -> str:
        return "\n".join(
            textwrap.fill(block, 100) if isinstance(block, str) else block.to_string(**_STYLE)
            for block in self._blocks()
        )

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{html.escape(block)}</p>" if isinstance(block, str) else block.to_html(**_STYLE)
            for block in self._blocks()
        )
