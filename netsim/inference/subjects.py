"""Readying a study's trials for fitting, subject by subject."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..data import Source, column_named
from ..errors import ModelError
from ..likelihood.layout import trials_for
from ..likelihood.limits import DEADLINE, HIGH, LOW, trimmed
from ..model import Network
from ..results.ordering import natural_order
from .options import Options

_NOT_TRAITS = {"subject", "condition", "correct", "rt", "response", LOW, HIGH, DEADLINE}


def study_table(models: Iterable[Network], source: Source, options: Options) -> pd.DataFrame:
    """The trials, trimmed as the options say. For a model with memory, no row is dropped."""
    models = list(models)
    high = None if options.max_rt == np.inf else options.max_rt
    return trimmed(
        trials_for(models, source), options.min_rt or None, high, any(m.has_memory for m in models)
    )


def with_columns(options: Options, table: pd.DataFrame, is_group: bool = False) -> Options:
    """The options with each column in `vary` by its name in the table, if it does vary."""
    vary = {
        name: [column_named(table, c) for c in columns] for name, columns in options.vary.items()
    }
    people = table["subject"] if "subject" in table and not is_group else np.zeros(len(table))
    for name, columns in vary.items():
        for column in columns:
            if table[column].groupby(people, observed=True).nunique().max() > 1:
                continue
            if table[column].nunique() > 1:
                raise ModelError(
                    f"{name} cannot vary by {column!r}: each subject has one value of it, and is "
                    f"fitted alone. Leave it out of vary= (--vary): the table of fits has a "
                    f"column {column!r} to set {name} against. Or fit the group's quantiles, with "
                    "group=True and method='g2' (--group --method g2)."
                )
            raise ModelError(
                f"{name} cannot vary by {column!r}, which has one value in these trials. "
                "Leave it out of vary= (--vary)."
            )
    return options.replace(vary=vary)


def by_subject(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each subject's trials, with 2 before 10. With no such column there is one subject."""
    if "subject" not in trials:
        return {"all": trials}
    parts = {str(name): part for name, part in trials.groupby("subject", observed=True)}
    return {name: parts[name] for name in sorted(parts, key=natural_order)}


def traits_of(trials: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """By subject, the value of each column that differs between subjects but within none."""
    columns = [name for name in trials if name not in _NOT_TRAITS]
    if "subject" not in trials or not columns:
        return {}
    people, traits = trials["subject"].astype(str), {}
    for name in columns:
        column = (
            trials[name] if trials[name].dtype.kind in "biuf" else trials[name].astype("string")
        )
        groups = column.groupby(people)
        if groups.nunique().max() == 1 and column.nunique() > 1:
            traits[str(name)] = groups.first().dropna().to_dict()
    return {
        person: {name: own[person] for name, own in traits.items() if person in own}
        for person in people.unique()
    }
