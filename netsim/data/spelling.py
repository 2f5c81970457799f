"""The ways in which files spell numbers, truth values and missing values.

A column is read once for each distinct value, which keeps long files fast.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from ..arrays import Floats, Integers
from .options import several

Mask = NDArray[np.bool_]

MISSING = frozenset(["", "-", "--", "[]", "na", "n/a", "#n/a", "nan", "none", "null", "undefined"])
TIMEOUTS = frozenset(
    gap.join(phrase.split())
    for phrase in ("time out", "timed out", "too slow", "too late", "no response", "no resp")
    for gap in ("", " ", "_", "-")
) | {"miss", "missed", "omission"}
# Labels of trials on which the right thing is to do nothing.
NO_GO = frozenset(["nogo", "no go", "no-go", "no_go", "stop", "withhold", "inhibit"])
# Spreadsheets write truth values in the user's language.
TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "waar"], True),
    **dict.fromkeys(["0", "-1", "false", "f", "no", "n", "falsch", "faux", "falso"], False),
    "onwaar": False,
}

_LIST = re.compile(r"\[\s*(.*?)\s*(?:(?:,\s|,(?=\d+\.)).*)?\]")
_GROUPED = re.compile(r"-?\d{1,3}([,. '])\d{3}(?:(?!\1)[.,]\d+|(?<=[ ']...))")  # 1,234.5 or 1 234
_FEW = 1024  # pandas would size its hash table for a new value on every row, which is slow
_TELLING_ROWS = 20_000  # enough for RTs in whole ms to have repeated many times
_LARGEST_EXACT = 2**53  # a float loses the last digits of a longer whole number, such as an ID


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


def plain_numbers(column: pd.Series) -> Floats | None:
    """The cells, if they seldom repeat and each is blank or a plain number. That is fastest."""
    first = column.iloc[:_TELLING_ROWS]
    if column.dtype == "category" or 2 * len(distinct(first)[1]) < len(first):
        return None
    values = column.to_numpy(object)
    try:
        return np.where(values == "", "nan", values).astype(float)
    except (TypeError, ValueError):
        return None


def numbers(cells: Sequence[Any]) -> Floats:
    """`number` for each cell."""
    values = []
    for cell in cells:
        try:  # Plain spellings skip the call, which would double the time of a long read.
            values.append(math.nan if cell.__class__ is str and "_" in cell else float(cell))
        except (TypeError, ValueError):
            values.append(number(cell))
    return np.array(values, float)


def key(cell: object) -> str:
    """A spelling to compare by: `Yes.` matches `yes`, `1.0` matches `1`, `['a']` matches `a`."""
    spelling = first_of_list(unicodedata.normalize("NFKC", text(cell)))
    value = number(spelling)
    if abs(value) < _LARGEST_EXACT:
        return str(value + 0).removesuffix(".0")
    return spelling.casefold().rstrip(".")


def distinct(column: pd.Series) -> tuple[Integers, list[Any]]:
    """Each row's place in a list of the column's distinct cells, and that list."""
    try:
        codes, cells = pd.factorize(column, size_hint=_FEW, use_na_sentinel=False)
    except TypeError:  # cells that hold lists
        codes, cells = pd.factorize(column.map(text))
    return codes, cells.tolist()


def recode(column: pd.Series, read: Callable[[Any], object], dtype: DTypeLike) -> NDArray[Any]:
    """`read` applied to every cell."""
    values = column.array
    if isinstance(values, pd.Categorical) and len(values.categories) < len(values):
        codes, cells = values.codes, [*values.categories, np.nan]  # A missing cell's code is -1.
    else:
        codes, cells = distinct(column)
    return np.asarray(np.array([read(cell) for cell in cells], dtype).take(codes))


def among(column: pd.Series, keys: Collection[str]) -> Mask:
    """Where the column holds one of `keys`."""
    return recode(column, lambda cell: key(cell) in keys, bool)


def is_missing(column: pd.Series) -> Mask:
    """Where the column is blank, or says so as `NA` or `None` do."""
    return among(column, MISSING)


def is_true(column: pd.Series) -> Mask:
    """Where the column says 1, true or yes."""
    return recode(column, lambda cell: TRUTH.get(key(cell), False), bool)


def keys_of(values: object) -> set[str]:
    """The keys of one value or of many."""
    return {key(value) for value in several(values)}


def spellings(column: pd.Series) -> list[str]:
    """The column's distinct values as text, in order of appearance."""
    return list(dict.fromkeys(map(text, distinct(column)[1])))


def spread(values: Sequence[object], codes: Integers) -> pd.Series:
    """The column that `distinct` would take apart into `codes` and `values`."""
    return pd.Series(pd.Series(values).array.take(codes), copy=False)


def distinct_labels(column: pd.Series) -> tuple[Integers, list[str]]:
    """`distinct`, as text. Whole numbers lose a `.0`, which only a blank beside them put there."""
    codes, cells = distinct(column)
    names = [text(cell) for cell in cells]
    if all(re.fullmatch(r"-?\d+([.,]0+)?|", name) for name in names):
        names = [re.sub(r"[.,]0+$", "", name) for name in names]
    elif all(re.fullmatch(r"-?\d+(,\d+)?", name) for name in names):
        names = [name.replace(",", ".") for name in names]
    places, labels = pd.factorize(np.array(names, object))
    return codes if len(labels) == len(names) else places[codes], labels.tolist()


def as_labels(column: pd.Series) -> pd.Series:
    """A column as text."""
    codes, labels = distinct_labels(column)
    return spread(labels, codes)


def crossed(factors: Sequence[pd.Series]) -> pd.Series:
    """Columns of labels as one, such as `congruent/narrow`."""
    return factors[0].str.cat(list(factors[1:]), sep="/") if factors[1:] else factors[0]


def combined(*groupings: Integers) -> Integers:
    """A code for each combination of codes, counted from 0 in order of appearance."""
    codes = groupings[0]
    for more in groupings[1:]:
        codes = pd.factorize(codes * (int(more.max(initial=0)) + 1) + more)[0]
    return codes


def run_starts(codes: Integers) -> Mask:
    """Where a row differs from the one before it."""
    return np.asarray(np.diff(codes, prepend=-1) != 0)


def typed(column: pd.Series) -> pd.Series:
    """A column of a file as numbers or truth values if all of it is such, else as text."""
    codes, cells = distinct(column)
    if not any(isinstance(cell, bool) for cell in cells):
        values = numbers(cells)
        unread = (cells[place] for place in np.flatnonzero(np.isnan(values)))
        too_long = np.isfinite(values) & (abs(values) >= _LARGEST_EXACT)
        if not too_long.any() and all(key(cell) in MISSING for cell in unread):
            whole = (np.isfinite(values) & (values == values.round())).all()
            return pd.Series(values.astype(np.int64 if whole else float)[codes])
    if all(key(cell) in ("true", "false") for cell in cells):
        return pd.Series(is_true(column))
    return spread([text(cell) or np.nan for cell in cells], codes)
