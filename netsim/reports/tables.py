"""Tables as text: rounded for reading, or in full as CSV."""

import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Control characters, line separators, overrides of text direction, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@].")
_SIGNED_QUANTITY = re.compile(r"[+-][\d.]+([eE][+-]?\d+)?( ?(ms|s|%))?")
_LARGEST_IN_FULL = 1e12  # Larger numbers are easier to read with an exponent.


@dataclass(frozen=True)
class Column:
    """One column, ready to be shown."""

    header: str
    cells: list[str]
    numeric: bool


def printable(text: object) -> str:
    """`text` with the characters that would steer a terminal written as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def to_csv(frame: "pd.DataFrame") -> str:
    """A table as CSV, with numbers at full precision.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, and control
    characters are written as escapes. The index is kept unless it only numbers the rows.
    """
    from pandas.api.types import infer_dtype

    frame = _flat(frame)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "bOSU":
            column = frame.iloc[:, position]
            if infer_dtype(column) in ("string", "boolean"):  # They repeat, so look at each once.
                column = column.astype("category")
            frame.isetitem(position, column.map(_inert, na_action="ignore"))
    frame.columns = [_inert(header) for header in frame.columns]
    return str(frame.to_csv(index=False, lineterminator="\n"))


def readable_columns(frame: "pd.DataFrame") -> list[Column]:
    """The columns of a table, each rounded to digits that suit it, with blanks for no value."""
    columns = []
    for header, series in _flat(frame).items():
        values = series.astype(object).where(series.notna(), "").tolist()
        fractions = [abs(value) for value in values if _is_fraction(value)]
        shown = _rounding([size for size in fractions if 0 < size < _LARGEST_IN_FULL])
        cells = [shown(v) if _is_fraction(v) else printable(v) for v in values]
        numeric = series.dtype.kind != "b" and any(isinstance(v, numbers.Real) for v in values)
        columns.append(Column(printable(header), cells, numeric))
    return columns


def in_parts(
    columns: list[Column], room: float, width_of: Callable[[Column], float]
) -> list[list[Column]]:
    """A table that is too wide continues below, with the columns that name its rows repeated.

    The parts are as few as will fit, and about equally wide.
    """
    widths = [width_of(column) for column in columns]
    if sum(widths) <= room:
        return [columns] if columns else []
    naming = max(1, next((n for n, column in enumerate(columns) if column.numeric), 1))
    if sum(widths[:naming]) > room * 2 / 3:  # They would leave little room for the rest.
        needed = _telling_rows_apart(columns[:naming])
        naming = needed if sum(widths[:needed]) + max(widths[needed:], default=0) <= room else 1

    def split(limit: float) -> list[list[Column]]:
        parts, used = [columns[:naming]], 0.0
        for column, width in zip(columns[naming:], widths[naming:], strict=True):
            if used and sum(widths[:naming]) + used + width > limit:
                parts, used = [*parts, columns[:naming]], 0.0
            parts[-1].append(column)
            used += width
        return parts

    fewest = len(split(room))
    return next(parts for k in range(10, 21) if len(parts := split(room * k / 20)) == fewest)


def _telling_rows_apart(columns: list[Column]) -> int:
    """How many of the first columns tell as many rows apart as all of them do."""
    counts = [
        len(set(zip(*(column.cells for column in columns[:n]), strict=True)))
        for n in range(1, len(columns) + 1)
    ]
    return counts.index(counts[-1]) + 1


def _flat(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A copy with one row of headers, and any meaningful index as its first columns."""
    headers = [
        " ".join(map(str, header)).strip() if isinstance(header, tuple) else str(header)
        for header in frame.columns
    ]
    frame = frame.set_axis(headers, axis="columns")
    if frame.index.names == [None] and (frame.index.dtype.kind in "iu" or frame.empty):
        return frame
    names = ["" if name is None else str(name) for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _inert(value: object) -> object:
    if type(value).__name__ in ("bool", "bool_"):  # Python's or NumPy's
        return "TRUE" if value else "FALSE"  # R would take True and False for text.
    if isinstance(value, numbers.Number):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_QUANTITY.fullmatch(text) else text


def _is_fraction(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)


def _rounding(sizes: list[float]) -> Callable[[float], str]:
    """One number of decimals, unless that would pad figures of three digits, as in 579.000."""
    decimals = _decimals(sizes)
    if decimals > 1 and max(sizes) >= 100 and all(float(f"{s:.3g}") == s for s in sizes):
        return lambda value: _rounded(value, _decimals([abs(value)] * (0 < abs(value) < math.inf)))
    return lambda value: _rounded(value, decimals)


def _decimals(sizes: list[float]) -> int:
    """Enough for three significant digits, within reason, and no more than the values have."""
    if not sizes:
        return 0
    for_smallest, for_largest = (2 - math.floor(math.log10(pick(sizes))) for pick in (min, max))
    most = max(1, min(for_smallest, max(3, for_largest), 5))
    exact = (n for n in range(most) if all(math.isclose(round(s, n), s) for s in sizes))
    return next(exact, most)


def _rounded(value: float, decimals: int) -> str:
    if value and (round(value, decimals) == 0 or abs(value) >= _LARGEST_IN_FULL):
        return f"{value:.1e}"
    return f"{value:z.{decimals}f}"
