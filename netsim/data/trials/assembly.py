"""The columns of the table that the user gets, and their names."""

from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ..column_names import is_exactly
from ..options import Options
from ..spelling import typed
from .roles import Roles
from .table import Table
from .units import limits_in_seconds

LEADING = ("subject", "condition", "correct", "rt")


def assemble(
    table: Table, roles: Roles, read: dict[str, Any], options: Options, retype: bool
) -> pd.DataFrame:
    """The leading columns of `read`, the table's other columns, and last the limits on the RTs."""
    limits = {
        "response_deadline": read["response_deadline"],
        "trimmed_below": _trim(table, roles.conventions.trimmed_below, options.min_rt, np.fmax),
        "trimmed_above": _trim(table, roles.conventions.trimmed_above, options.max_rt, np.fmin),
    }
    others = {
        new: typed(table[old]) if retype else table[old].reset_index(drop=True)
        for new, old in _other_columns(table, roles).items()
    }
    columns = {name: read[name] for name in LEADING} | others
    columns |= {name: values for name, values in limits.items() if values is not None}
    return pd.DataFrame(
        {name: each for name, each in columns.items() if each is not None}, copy=not retype
    )


def _trim(
    table: Table, column: str | None, limit: float | None, tighter: np.ufunc
) -> Floats | None:
    """The limit that the option sets or that an earlier trimming left, whichever is tighter."""
    if column is None and limit is None:
        return None
    earlier = np.full(len(table), np.nan) if column is None else limits_in_seconds(table[column])
    return np.asarray(tighter(earlier, np.nan if limit is None else limit))


def _other_columns(table: Table, roles: Roles) -> dict[str, str]:
    """The columns to carry along, by their new names.

    A column keeps its name, so that the name means the same in every option. If one of ours has
    that name, the column either is ours or becomes `<name>_original`.
    """
    sources = {"subject": roles.subjects, "condition": roles.conditions}
    absorbed = {roles.rt} if roles.scoring == "answer" else {roles.rt, roles.score}
    absorbed |= {c[0] for role, c in sources.items() if len(c) == 1 and is_exactly(c[0], role)}
    taken = [*LEADING, "response"] if roles.response else LEADING
    names = {}
    for name in table.columns:
        if name == roles.response:
            names["response"] = name
            if not is_exactly(name, "response"):
                names[f"{name}_original" if name in taken else name] = name
        elif name not in absorbed:
            names[f"{name}_original" if name in taken else name] = name
    items = [name for name in names if is_exactly(name, "item")]
    return {"item" if [new] == items else new: old for new, old in names.items()}
