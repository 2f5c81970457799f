"""Finding the column names among titles, export details and data."""

import math
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from ...errors import DataError
from ..account import Account
from ..column_names import roles_among
from ..options import Options, option, several
from ..spelling import number, text

HEAD_ROWS = 40  # The header is sought this far down, which is past any title or export details.


def find_header(grid: pd.DataFrame, options: Options) -> int | None:
    """The position of the row that looks most like column names.

    Titles fill less than half of the table's width. Of the other rows, one that names RTs and
    another role wins, and then the widest that holds no number.
    """
    rows = [list(filter(None, map(text, row))) for row in grid.to_numpy()[:HEAD_ROWS]]
    widest = max(map(len, rows), default=0)
    ranks = {}
    for position, cells in enumerate(rows):
        if 2 * len(cells) >= widest > 0:
            numbers = sum(not math.isnan(number(cell)) for cell in cells)
            roles = roles_among(cells) if 2 * numbers < len(cells) else set()
            timed = "rt" in roles or options.rt in cells
            if not numbers or (timed and len(roles) > 1):
                ranks[position] = (timed and len(roles) > 1, len(cells), timed)
    return max(ranks, key=ranks.__getitem__, default=None)


def below_header(grid: pd.DataFrame, options: Options, account: Account) -> pd.DataFrame:
    """The rows of data under their column names, numbered as in the file."""
    row = find_header(grid.iloc[:HEAD_ROWS], options)
    names = [text(name) for name in several(options.columns)]
    if row is None and not names:
        raise DataError(
            f"It has no header. Name its {grid.shape[1]} columns in order with {option('columns')}."
        )
    body = grid.set_axis(range(1, len(grid) + 1))
    if row is not None:
        account.left_out["above the header"] += row
        account.left_out["of replaced column names"] += bool(names)
        names = names or [text(cell) for cell in grid.iloc[row]]
        body = body.iloc[row + 1 :]
    if len(names) > body.shape[1]:
        raise DataError(f"{option('columns')} names {len(names)} columns of {body.shape[1]}.")
    names += [""] * (body.shape[1] - len(names))
    if names[0].startswith("#") and not options.columns:
        names = [*names[1:], ""] if _is_comment_mark(names, body) else [names[0][1:], *names[1:]]
    unused = [place for place, name in enumerate(names) if not name and _is_blank(body[place])]
    body = body.drop(columns=unused)
    names = [name for place, name in enumerate(names) if place not in unused]
    if not names[-1]:
        names = _name_surplus(names, body, options)
    return body.set_axis(unique_names(names), axis="columns")


def unique_names(names: Iterable[object]) -> list[str]:
    """Names for every column: `column 3` if it has none, `rt.1` for a second `rt`."""
    seen: Counter[str] = Counter()
    unique = []
    for place, each in enumerate(names, 1):
        name = text(each) or f"column {place}"
        while seen[name]:
            seen[name] += 1
            name = f"{name}.{seen[name] - 1}"
        seen[name] += 1
        unique.append(name)
    return unique


def _is_blank(column: pd.Series) -> bool:
    return not any(map(text, column.unique()))


def _is_comment_mark(names: list[str], body: pd.DataFrame) -> bool:
    return names[0] == "#" and _is_blank(body.iloc[:, -1]) and bool(names[-1])


def _name_surplus(names: list[str], body: pd.DataFrame, options: Options) -> list[str]:
    """Cells past the last name may mean that every value sits under the wrong one."""
    if options.columns:
        raise DataError(f"{option('columns')} names too few of its {len(names)} columns.")
    surplus = body.iloc[:, -1].map(text) != ""
    if all(names[:-1]) and surplus.all() and _are_row_names(body.iloc[:, 0]):
        return ["", *names[:-1]]
    if body.iloc[:, -1][surplus].map(number).isna().all() and not surplus.all():
        return names  # remarks typed beside the table
    raise DataError(
        f"Row {surplus.idxmax()} has more cells than the header has names. Quote any decimal "
        f"commas, or name all {len(names)} columns with {option('columns')}. If the cells "
        f"were split wrongly, give {option('separator')}."
    )


def _are_row_names(column: pd.Series) -> bool:
    """R's `write.table` numbers the rows, and gives that column no name."""
    return bool(column.is_unique and column.map(text).str.isdigit().all())
