"""The field's usual summaries, alike for trials and for predictions.

Each takes trials or an `ns.Prediction` and returns the same columns for either. Except in
`summarise`, several subjects are summarised one by one and then averaged.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data import Source, as_trials
from ..errors import unknown
from . import QUANTILES

Behaviour: TypeAlias = Any
"""Trials, in any form that `ns.read_trials` takes, or an `ns.Prediction`."""


def is_prediction(behaviour: Behaviour) -> bool:
    return hasattr(behaviour, "solved")


def summarise(trials: Source, by: str | Sequence[str] = "condition") -> pd.DataFrame:
    """Counts, accuracy and mean RTs, pooled over subjects unless `by` names them. None is trimmed.

    Accuracy is among the trials with a response, and `no_response` is a share of all trials.
    """
    table, keys = as_trials(trials), [by] if isinstance(by, str) else list(by)
    for key in keys:
        if key not in table:
            raise unknown("column", key, table.columns)
    rt, correct = table["rt"], table["correct"]
    parts = {"rt": rt, "right": rt.where(correct), "wrong": rt.where(~correct)}
    groups = pd.DataFrame(parts).groupby([table[key] for key in keys], observed=True, dropna=False)
    counts, sizes, means = groups.count(), groups.size(), groups.mean()
    columns = {
        "trials": sizes,
        "accuracy": counts["right"] / counts["rt"],
        "no_response": 1 - counts["rt"] / sizes,
        "mean_correct_rt": means["right"],
        "mean_error_rt": means["wrong"],
        "sd_correct_rt": groups["right"].std(),
    }
    return pd.DataFrame(columns).reset_index()


class _Observed:
    """One subject's trials, behind the methods of a prediction that summaries use."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self._by_condition = {
            name: (part["rt"].to_numpy(), part["correct"].to_numpy())
            for name, part in trials.groupby("condition", observed=True)
        }
        self.conditions = list(self._by_condition)

    def _rts(self, condition: str, correct: bool | None) -> np.ndarray:
        rts, is_correct = self._by_condition[condition]
        return np.asarray(
            rts[~np.isnan(rts) & (True if correct is None else is_correct == correct)]
        )

    def cdf(self, rts: Any, condition: str, correct: bool | None = None) -> Any:
        below = np.searchsorted(np.sort(self._rts(condition, correct)), rts, "right")
        return below / len(self._by_condition[condition][0])

    def quantiles(self, shares: Any, condition: str, correct: bool | None = None) -> Any:
        rts = self._rts(condition, correct)
        return np.quantile(rts, shares) if len(rts) else np.full(len(shares), np.nan)


def _each(
    behaviour: Behaviour, rows_of: Callable[[Any], list[tuple[Any, ...]]],
    keys: list[str], values: list[str], by_subject: bool,
) -> pd.DataFrame:  # fmt: skip
    if is_prediction(behaviour):
        return pd.DataFrame(rows_of(behaviour), columns=keys + values)
    trials = as_trials(behaviour)
    people = trials.groupby("subject", observed=True) if "subject" in trials else [("", trials)]
    rows = [(subject, *row) for subject, part in people for row in rows_of(_Observed(part))]
    table = pd.DataFrame(rows, columns=["subject", *keys, *values])
    return table if by_subject else table.groupby(keys, sort=False)[values].mean().reset_index()


def quantiles(
    behaviour: Behaviour, shares: Sequence[float] = QUANTILES, *, by_subject: bool = False
) -> pd.DataFrame:
    """RT quantiles: `condition`, `correct`, `quantile`, the response's `probability`, and `rt`."""

    def rows_of(source: Any) -> list[tuple[Any, ...]]:
        rows = []
        for name in source.conditions:
            answered = source.cdf(np.inf, name) or np.nan
            for correct in (True, False):
                chance, rts = (
                    source.cdf(np.inf, name, correct),
                    source.quantiles(shares, name, correct),
                )
                rows += [
                    (name, correct, q, chance / answered, rt)
                    for q, rt in zip(shares, rts, strict=True)
                ]
        return rows

    keys = ["condition", "correct", "quantile"]
    return _each(behaviour, rows_of, keys, ["probability", "rt"], by_subject)


def conditional_accuracy(
    behaviour: Behaviour, bins: int = 5, *, by_subject: bool = False
) -> pd.DataFrame:
    """Accuracy in equally full RT bins: `condition`, `bin`, its median `rt`, and `accuracy`."""

    def rows_of(source: Any) -> list[tuple[Any, ...]]:
        rows = []
        for name in source.conditions:
            times = source.quantiles(np.arange(1, 2 * bins) / (2 * bins), name)
            edges = np.concatenate([[-np.inf], times[1::2], [np.inf]])
            right, all_ = np.diff(source.cdf(edges, name, True)), np.diff(source.cdf(edges, name))
            accuracy = right / np.where(all_ > 0, all_, np.nan)
            rows += [(name, k + 1, times[2 * k], accuracy[k]) for k in range(bins)]
        return rows

    return _each(behaviour, rows_of, ["condition", "bin"], ["rt", "accuracy"], by_subject)


def delta(
    behaviour: Behaviour,
    conditions: tuple[str, str] = ("congruent", "incongruent"),
    shares: Sequence[float] = QUANTILES,
    *,
    by_subject: bool = False,
) -> pd.DataFrame:
    """At each `quantile` of correct RT, two conditions' mean `rt` and the second's excess, `delta`."""

    def rows_of(source: Any) -> list[tuple[Any, ...]]:
        if not set(conditions) <= set(source.conditions):
            return []
        first, second = (source.quantiles(shares, name, True) for name in conditions)
        return list(zip(shares, (first + second) / 2, second - first, strict=True))

    known = (
        behaviour.conditions
        if is_prediction(behaviour)
        else as_trials(behaviour)["condition"].unique()
    )
    for name in set(conditions) - set(known):
        raise unknown("condition", name, known)
    return _each(behaviour, rows_of, ["quantile"], ["rt", "delta"], by_subject)
