"""The field's usual summaries, alike for trials and for predictions.

Each takes trials or an `ns.Prediction` and returns the same columns for either. Except in
`summarise`, several subjects are summarised one by one and then averaged.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data import Source, as_trials
from ..errors import ModelError, unknown
from . import QUANTILES
from .checks import checked_count

Behaviour: TypeAlias = Any
"""Trials, in any form that `ns.read_trials` takes, or an `ns.Prediction`."""


def is_prediction(behaviour: Behaviour) -> bool:
    return hasattr(behaviour, "solved")


def summarise(trials: Source, by: str | Sequence[str] = "condition") -> pd.DataFrame:
    """Counts, accuracy and mean RTs, pooled over subjects unless `by` names them. None is trimmed.

    Accuracy is among the trials with a response and the correct withholds. `no_response` is a
    share of all trials.
    """
    table, keys = as_trials(trials), [by] if isinstance(by, str) else list(by)
    for key in keys:
        if key not in table:
            raise unknown("column", key, table.columns)
    rt, correct = table["rt"], table["correct"]
    parts = {"rt": rt, "right": rt.where(correct), "wrong": rt.where(~correct)}
    parts["withheld"] = correct.astype(float).where(correct & rt.isna())
    groups = pd.DataFrame(parts).groupby([table[key] for key in keys], observed=True, dropna=False)
    counts, sizes, means = groups.count(), groups.size(), groups.mean()
    columns = {
        "trials": sizes,
        "accuracy": (counts["right"] + counts["withheld"]) / (counts["rt"] + counts["withheld"]),
        "no_response": 1 - counts["rt"] / sizes,
        "mean_correct_rt": means["right"],
        "mean_error_rt": means["wrong"],
        "sd_correct_rt": groups["right"].std(),
    }
    return pd.DataFrame(columns).reset_index()


class Observed:
    """One subject's trials, behind the methods of a prediction that summaries use."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self._sizes, self._rts = {}, {}
        for name, part in trials.groupby("condition", observed=True):
            rts, correct = part["rt"].to_numpy(), part["correct"].to_numpy()
            self._sizes[name] = len(rts)
            for kind, chosen in ((None, rts), (True, rts[correct]), (False, rts[~correct])):
                self._rts[name, kind] = np.sort(chosen[~np.isnan(chosen)])
        self.conditions = list(self._sizes)

    def trials(self, condition: str) -> int:
        """How many there were, with or without a response."""
        return self._sizes[condition]

    def rts(self, condition: str, correct: bool | None = None) -> np.ndarray:
        """The times of such responses, in order."""
        return self._rts[condition, correct]

    def cdf(self, rts: Any, condition: str, correct: bool | None = None) -> Any:
        return np.searchsorted(self.rts(condition, correct), rts, "right") / self._sizes[condition]

    def quantiles(self, shares: Any, condition: str, correct: bool | None = None) -> Any:
        rts = self.rts(condition, correct)
        return np.quantile(rts, shares) if len(rts) else np.full(len(shares), np.nan)


class Subjects(dict[str, Any]):
    """Each subject's `Observed` trials or prediction. A lone, unnamed subject is ""."""


def subjects_of(behaviour: Behaviour) -> Subjects:
    if isinstance(behaviour, Subjects):
        return behaviour
    if is_prediction(behaviour):
        return Subjects({"": behaviour})
    trials = as_trials(behaviour)
    people = trials.groupby("subject", observed=True) if "subject" in trials else [("", trials)]
    return Subjects((subject, Observed(part)) for subject, part in people)


def conditions_of(subjects: Subjects) -> list[str]:
    """Every condition that any subject has, in the order of the subject who has most."""
    fullest_first = sorted(subjects.values(), key=lambda source: -len(source.conditions))
    return list(dict.fromkeys(name for source in fullest_first for name in source.conditions))


def _each(
    behaviour: Behaviour, rows_of: Callable[[Any], list[tuple[Any, ...]]],
    keys: list[str], values: list[str], by_subject: bool,
) -> pd.DataFrame:  # fmt: skip
    subjects = subjects_of(behaviour)
    rows = [(subject, *row) for subject, source in subjects.items() for row in rows_of(source)]
    table = pd.DataFrame(rows, columns=["subject", *keys, *values])
    return table if by_subject else table.groupby(keys, sort=False)[values].mean().reset_index()


def _checked_shares(shares: Sequence[float]) -> np.ndarray:
    checked = np.atleast_1d(np.asarray(shares, float))
    if not (checked.size and ((checked >= 0) & (checked <= 1)).all()):
        raise ModelError(f"Quantiles are shares from 0 to 1, such as 0.1, not {shares}.")
    return checked


def quantiles(
    behaviour: Behaviour, shares: Sequence[float] = QUANTILES, *, by_subject: bool = False
) -> pd.DataFrame:
    """RT quantiles: `condition`, `correct`, `quantile`, the response's `probability`, and `rt`.

    A subject who never gave such a response counts towards `probability`, but not towards `rt`.
    """
    levels = _checked_shares(shares)

    def rows_of(source: Any) -> list[tuple[Any, ...]]:
        rows = []
        for name, correct in itertools.product(source.conditions, (True, False)):
            chance = source.cdf(np.inf, name, correct) / (source.cdf(np.inf, name) or np.nan)
            rts = source.quantiles(levels, name, correct)
            rows += [(name, correct, q, chance, rt) for q, rt in zip(levels, rts, strict=True)]
        return rows

    keys = ["condition", "correct", "quantile"]
    return _each(behaviour, rows_of, keys, ["probability", "rt"], by_subject)


def conditional_accuracy(
    behaviour: Behaviour, bins: int = 5, *, by_subject: bool = False
) -> pd.DataFrame:
    """Accuracy in equally full RT bins: `condition`, `bin`, its median `rt`, and `accuracy`."""
    bins = checked_count("bins", bins)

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
    """At each `quantile` of correct RT: two conditions' mean `rt`, and the second's `delta`."""
    subjects, levels = subjects_of(behaviour), _checked_shares(shares)
    if len(conditions) != 2:
        raise ModelError(f"A delta needs a pair of conditions, not {conditions!r}.")
    for name in conditions:
        if name not in conditions_of(subjects):
            raise unknown("condition", name, conditions_of(subjects))

    def rows_of(source: Any) -> list[tuple[Any, ...]]:
        if not set(conditions) <= set(source.conditions):
            return []
        first, second = (source.quantiles(levels, name, True) for name in conditions)
        return list(zip(levels, (first + second) / 2, second - first, strict=True))

    return _each(subjects, rows_of, ["quantile"], ["rt", "delta"], by_subject)
