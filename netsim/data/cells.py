"""What a cell says. A column is read once per distinct value, which keeps long files fast."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from .options import several

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

MISSING = frozenset(["", "-", "--", "[]", "na", "n/a", "#n/a", "nan", "none", "null", "undefined"])
TIMEOUTS = frozenset(
    ["timeout", "time out", "timed out", "too slow", "miss", "missed", "no response", "noresponse"]
)
TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "waar"], True),
    **dict.fromkeys(["0", "-1", "false", "f", "no", "n", "falsch", "faux", "falso"], False),
    "onwaar": False,
}

_LIST = re.compile(r"\[\s*(.*?)\s*(?:(?:,\s|,(?=\d+\.)).*)?\]")
_GROUPED = re.compile(r"-?\d{1,3}([,. '])\d{3}(?:(?!\1)[.,]\d+|(?<=[ ']...))")  # 1,234.5 or 1 234
_MOST_LISTED = 8


def text(cell: object) -> str:
    """The cell as text without stray spaces; empty if there is nothing in it."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell).strip()
    return "" if pd.isna(cell) is True else str(cell)


def first_of_list(spelling: str) -> str:
    """`0.53` from PsychoPy's `[0.53]` or `[0.53, 0.71]`; anything else as it is."""
    match = _LIST.fullmatch(spelling)
    return match[1].strip("'\"") if match else spelling


def number(cell: Any) -> float:
    """The number in a cell, with a decimal point or comma; NaN if there is none."""
    if isinstance(cell, str) and "_" in cell:  # Python would read the label 1_2 as twelve
        return math.nan
    try:
        return float(cell)
    except (TypeError, ValueError):
        spelling = unicodedata.normalize("NFKC", text(cell)).replace("−", "-")
    if grouped := _GROUPED.fullmatch(spelling):
        spelling = spelling.replace(grouped[1], "")
    try:
        return float(spelling.replace(",", "."))
    except ValueError:
        return math.nan


def key(cell: object) -> str:
    """A spelling to compare by: `Yes.` matches `yes`, `1.0` matches `1`, `['a']` matches `a`."""
    spelling = first_of_list(unicodedata.normalize("NFKC", text(cell)))
    value = number(spelling)
    if abs(value) < 2**53:
        return str(value + 0).removesuffix(".0")
    return spelling.casefold().rstrip(".")


def distinct(column: pd.Series) -> tuple[NDArray[np.intp], list[Any]]:
    """Each row's place in a list of the column's distinct cells, and that list."""
    try:
        codes, cells = pd.factorize(column, use_na_sentinel=False)
    except TypeError:  # cells that hold lists
        codes, cells = pd.factorize(column.map(text))
    return codes, cells.tolist()


def recode(column: pd.Series, read: Callable[[Any], object], dtype: DTypeLike) -> NDArray[Any]:
    """`read` applied to every cell."""
    codes, cells = distinct(column)
    return np.array([read(cell) for cell in cells], dtype)[codes]


def among(column: pd.Series, keys: Collection[str]) -> Mask:
    """Where the column holds one of `keys`."""
    return recode(column, lambda cell: key(cell) in keys, bool)


def keys_of(values: object) -> set[str]:
    """The keys of one value or of many."""
    return {key(value) for value in several(values)}


def spellings(column: pd.Series) -> list[str]:
    """The column's distinct values as text, in order of appearance."""
    return list(dict.fromkeys(map(text, distinct(column)[1])))


def typed(column: pd.Series) -> pd.Series:
    """A column of a file as numbers or truth values if all of it is such, else as text."""
    codes, cells = distinct(column)
    values = []
    for cell in cells:
        value = number(cell)
        if abs(value) >= 2**53 or (math.isnan(value) and key(cell) not in MISSING):
            break
        values.append(value)
    else:
        numbers = np.array(values)
        whole = (numbers == numbers.round()).all()
        if not any(isinstance(cell, bool) for cell in cells):
            return pd.Series(numbers.astype(np.int64 if whole else float)[codes])
    if all(key(cell) in ("true", "false") for cell in cells):
        return pd.Series(among(column, ["true"]))
    return pd.Series(pd.array([text(cell) or None for cell in cells], dtype="str").take(codes))


def listing(values: Iterable[object], most: int = _MOST_LISTED) -> str:
    """The first few values, quoted, for a message."""
    quoted = [repr(str(value)[:60]) for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
