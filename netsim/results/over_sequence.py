"""What a model predicts for each condition of a sequence, by running that many times."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data import by_person
from ..engine import TrialArrays, solution_from
from ..errors import unknown
from ..model import Network
from .experiment import as_table, run_experiment, shuffled
from .prediction import Prediction

_METHOD = "Monte Carlo, in trial order"
_USUAL_LENGTH, _USUAL_ORDERS = 400, 32  # Trials of a sitting, and sittings


def predict_over(
    model: Network, sequence: Any, conditions: str | Sequence[str] | None, trials: int, seed: int
) -> Prediction:
    return prediction_from(model, run_over(model, sequence, trials, seed), conditions)


def even_mix(model: Network, conditions: Sequence[str], seed: int) -> pd.DataFrame:
    """For a model with memory that is given no sequence: the conditions in random orders."""
    each = -(-_USUAL_LENGTH // len(conditions))
    return shuffled(model, list(conditions), each, _USUAL_ORDERS, seed)


def run_over(model: Network, sequence: Any, trials: int, seed: int) -> pd.DataFrame:
    """The whole sequence is run as often as gives a condition, on average, so many trials."""
    table = as_table(sequence)
    if "condition" not in table and len(known := model.select(None)) == 1:
        table = table.assign(condition=known[0].name)
    kinds = table["condition"].nunique() if "condition" in table else 1
    runs, (order, is_first) = -(-trials * kinds // len(table)), by_person(table)
    if people := is_first.sum() - 1:
        subjects = np.cumsum(is_first) + (people + 1) * np.arange(runs)[:, None]
        table, runs = table.iloc[np.tile(order, runs)].assign(subject=subjects.ravel()), 0
    return run_experiment(model, table, runs or None, None, seed, False)


def prediction_from(
    model: Network, done: pd.DataFrame, conditions: str | Sequence[str] | None
) -> Prediction:
    groups, labels = pd.factorize(done["condition"].astype("category"), sort=True)
    arrays = done["response"].cat.codes, done["rt"], done["correct"]
    outcomes = TrialArrays(*(each.to_numpy() for each in arrays))
    solution, solved = solution_from(model.structure, outcomes, groups, _METHOD), {}
    for row, name in enumerate(map(str, labels)):
        (own, *_) = model.select(None if model.suits_any_condition else name)
        solved[name] = dataclasses.replace(own, name=name), solution, row
    counts = dict(zip(solved, np.bincount(groups).tolist(), strict=True))
    chosen = [conditions] if isinstance(conditions, str) else conditions or list(solved)
    for name in set(chosen) - solved.keys():
        raise unknown("condition of the sequence named", name, solved)
    return Prediction(model, {name: solved[name] for name in chosen}, counts)
