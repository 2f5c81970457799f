"""Finding columns in trials that have been read, for the functions that fit them."""

from collections.abc import Collection

import pandas as pd

from ..errors import DataError, unknown
from ..notes import note
from .account import Account, listing
from .column_names import is_derived, matches
from .options import option
from .spelling import distinct, spellings
from .trials.conditions import renamed
from .trials.table import MOST_KINDS


def column_named(trials: pd.DataFrame, name: str) -> str:
    """The column of `trials` that a user means by `name`, as in `where=` and `exclude=`.

    That is the file's own column, even where one of netsim's has taken its name.
    """
    alike = matches(name, list(trials.columns))
    if len(alike) != 1:
        raise unknown("column", name, trials.columns)
    original = f"{alike[0]}_original"
    return original if original in trials else alike[0]


def with_conditions(trials: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """The trials, with the conditions that a model knows if another column holds them.

    A file can have both `condition` (quiet, noisy) and `congruency`. The former then becomes
    `condition_original`. If any present label is known, or no other column fits, nothing changes.
    """
    present = spellings(trials["condition"])
    if set(known) & {part for label in present for part in (label, *label.split("/"))}:
        return trials
    fitting: dict[str, pd.Series] = {}
    for name in map(str, trials.columns.drop(["condition", "correct", "rt"])):
        if name in trials and not is_derived(name) and len(distinct(trials[name])[1]) <= MOST_KINDS:
            labels = renamed(name, trials[name], {}, Account())
            if set(spellings(labels)) <= set(known) and not any(
                map(labels.equals, fitting.values())
            ):
                fitting[name] = labels
    if not fitting:
        return trials
    if len(fitting) > 1:
        raise DataError(
            f"The model's conditions could be in any of the columns {listing(fitting)}. "
            f"Name one with {option('condition')}."
        )
    ((name, labels),) = fitting.items()
    note(
        f"The model has no condition {listing(present, 3)}, so conditions are taken from {name!r}."
    )
    if present != ["default"] and "condition_original" not in trials:
        trials = trials.assign(condition_original=trials["condition"])
    return trials.assign(condition=labels.array)
