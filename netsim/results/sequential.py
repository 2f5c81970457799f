"""Behaviour by what happened on the trial before, alike for people and for simulated sequences.

Each subject is summarised alone, and then all count equally. Standard errors are over subjects or,
for a lone subject, over trials.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data import Source, column_named, with_previous
from ..errors import ModelError, unknown
from ..model import Param

Columns = str | Sequence[str]
_MEASURES = ["mean_correct_rt", "accuracy"]


def sequential(
    trials: Source,
    previous: Columns = "condition",
    by: Columns = "condition",
    *,
    after_errors: bool = False,
    min_rt: float | None = None,
    max_rt: float | None = None,
    within: Columns | None = None,
    by_subject: bool = False,
) -> pd.DataFrame:
    """Mean correct RT and accuracy, by the trial before and by this one.

    Args:
        trials: People's or simulated trials, with a column `trial`. See `ns.with_previous`.
        previous: The columns of the trial before, such as "condition" or "correct".
        by: The columns of this trial, or [] for none.
        after_errors: Whether to count trials that follow an error or a trial with no response.
            Those after errors always count if `previous` names "correct".
        min_rt: Leave out faster responses. They still count as the trial before the next.
        max_rt: Likewise for slower ones.
        within: The columns that mark blocks. See `ns.with_previous`.
        by_subject: Give each subject's rows, in place of their mean.

    Returns:
        A row for each `previous_condition` and `condition`, or the columns that you named, with the
        answered `trials`, the `subjects`, `mean_correct_rt`, `accuracy`, and their standard errors.
    """
    previous, by = ([each] if isinstance(each, str) else list(each) for each in (previous, by))
    if not previous:
        raise ModelError("previous must name a column, such as 'condition' or 'correct'.")
    if "subject" in by:
        raise ModelError("For each subject's rows, pass by_subject=True.")
    table = _scored(trials, previous, min_rt, max_rt, within)
    keys = [f"previous_{name}" if name in table else _previous(table, name) for name in previous]
    if not (after_errors or "previous_correct" in keys):
        table = _after_correct(table)
    keys += [name if name in table else column_named(table, name) for name in by]
    return _averaged(_cells(table, keys), keys, by_subject)


def sequential_effects(
    trials: Source,
    conditions: tuple[str, str] | None = ("congruent", "incongruent"),
    *,
    min_rt: float | None = None,
    max_rt: float | None = None,
    within: Columns | None = None,
    by_subject: bool = False,
) -> pd.DataFrame:
    """The Gratton effect and post-error slowing, as differences in mean correct RT and accuracy.

    "after congruent" and "after incongruent" are the second of the two `conditions` less the first,
    after a correct trial of that kind. "gratton" is the first of those less the second.
    "post-error" is after an error less after a correct response, found within each condition and
    weighted by its trials after errors. With no `conditions` that is the only `effect`.

    See `ns.sequential` for the other arguments.
    """
    table = _scored(trials, ["condition"], min_rt, max_rt, within)
    effects = {}
    if conditions is not None:
        if isinstance(conditions, str) or len({*conditions}) != 2:
            raise ModelError(f"conditions must be a pair of names, or None, not {conditions!r}.")
        for name in conditions:
            if name not in (known := table["condition"].unique().tolist()):
                raise unknown("condition", name, known)
        cells = _cells(_after_correct(table), ["previous_condition", "condition"])
        signs = dict(zip(conditions, (-1, 1), strict=True))
        for before in conditions:
            effects[f"after {before}"] = _contrast(cells, {(before, k): signs[k] for k in signs})
        both = {(a, b): -signs[a] * signs[b] for a in signs for b in signs}
        effects["gratton"] = _contrast(cells, both)
    effects["post-error"] = _post_error(table)
    rows = pd.concat(effects, names=["effect"]).swaplevel()
    means = _averaged(rows, ["effect"], by_subject)
    if by_subject:
        return means
    means = means.set_index("effect").reindex(list(effects))  # Some may have no subject.
    return (
        means.fillna({"subjects": 0, "trials": 0})
        .astype({"subjects": int, "trials": int})
        .reset_index()
    )


def _previous(table: pd.DataFrame, name: str) -> str:
    return f"previous_{column_named(table, name)}"


def _scored(
    trials: Source, previous: list[str], min_rt: Any, max_rt: Any, within: Columns | None
) -> pd.DataFrame:
    """The trials that count, each with its two measures."""
    table = with_previous(trials, [*previous, "correct"], within=within)
    rt, is_seconds = table["rt"], table.attrs.get("unit", "s") == "s"
    low, high = (
        end
        if value in (None, end)
        else Param(name, seconds=is_seconds, valid=(0, np.inf)).checked(value)
        for name, value, end in (("min_rt", min_rt, 0), ("max_rt", max_rt, np.inf))
    )
    if low >= high:
        raise ModelError(f"min_rt={min_rt} must be below max_rt={max_rt}.")
    table["mean_correct_rt"], table["accuracy"] = rt.where(table["correct"]), table["correct"] * 1.0
    table["subject"] = table.get("subject", "")
    return table[rt.between(low, high) | (rt.isna() & table["correct"])]


def _after_correct(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["previous_correct"].fillna(False)]


def _cells(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """By subject and keys: the count, and each measure's mean and standard error."""
    groups = table.groupby(["subject", *keys], observed=True)[_MEASURES]
    cells = groups.mean().join(groups.sem().add_suffix("_se"))
    return cells.assign(trials=groups.size())


def _contrast(cells: pd.DataFrame, weights: dict[tuple[str, str], int]) -> pd.DataFrame:
    """A weighted sum of cells, for each subject who has them all."""
    own = pd.Series([weights.get(key[1:]) for key in cells.index], cells.index, float).dropna()
    is_whole = own.groupby("subject", observed=True).transform("size") == len(weights)
    return _summed(cells, own[is_whole])


def _post_error(table: pd.DataFrame) -> pd.DataFrame:
    """Conditions are matched, since errors may come just before one kind of trial."""
    cells = _cells(table, ["condition", "previous_correct"])
    pair, is_after_error = ["subject", "condition"], ~cells.index.get_level_values(2).to_numpy(bool)
    timed = cells["mean_correct_rt"].groupby(pair, observed=True).transform("count") == 2
    counts = (cells["trials"] * is_after_error).groupby(pair, observed=True).transform("sum")
    shares = 2 * counts / (counts * timed).groupby("subject", observed=True).transform("sum")
    return _summed(cells, (shares * np.where(is_after_error, 1, -1))[timed])


def _summed(cells: pd.DataFrame, weights: pd.Series) -> pd.DataFrame:
    cells, errors = cells.loc[weights.index], [f"{name}_se" for name in _MEASURES]
    terms = cells[_MEASURES].mul(weights, axis=0).join(cells[errors].mul(weights, axis=0) ** 2)
    groups = terms.assign(trials=cells["trials"]).groupby("subject", observed=True)
    sums = groups.sum().where(groups.count().eq(groups.size(), axis=0))
    return sums.assign(**np.sqrt(sums[errors]))


def _averaged(rows: pd.DataFrame, keys: list[str], by_subject: bool) -> pd.DataFrame:
    columns = [name + ending for name in _MEASURES for ending in ("", "_se")]
    if by_subject:
        return rows[["trials", *columns]].reset_index()
    groups = rows.groupby(keys, observed=True)
    means = groups[columns].mean()
    if rows.index.get_level_values("subject").nunique() > 1:
        means = means.assign(**groups[_MEASURES].sem().add_suffix("_se"))
    counts = {"subjects": groups["mean_correct_rt"].count(), "trials": groups["trials"].sum()}
    return pd.DataFrame(counts).join(means).reset_index()
