"""Simulated trials."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..engine import TrialArrays, batches, response_of, sample, solver_for, step
from ..errors import ModelError, unknown
from ..limits import TRIALS, check_limit
from ..model import Condition, Network
from .checks import (
    ModelLike,
    ParameterSets,
    checked_count,
    checked_model,
    checked_seed,
    latest_time,
)
from .prediction import predict
from .ranges import checked_row
from .usage import note_use
from .wrong_answers import note_simulated

_METHODS = ("auto", "steps")
_USUAL_TRIALS = 1000
_categories = functools.lru_cache(pd.CategoricalDtype)


def simulate(
    model: ModelLike,
    trials: int | None = None,
    seed: int | None = None,
    conditions: str | Sequence[str] | None = None,
    method: Literal["auto", "steps"] = "auto",
    *,
    passes: int = 1,
    sequence: pd.DataFrame | Sequence[str] | None = None,
    subjects: int | None = None,
    params: ParameterSets | None = None,
    all_memory: bool = False,
) -> pd.DataFrame:
    """Simulate trials: independent ones, or a whole experiment in order.

    Args:
        model: Any model with a response rule, or its name or file.
        trials: How many for each condition. By default 1,000. For a model with memory, or for
            several subjects, they are run in a random order.
        seed: The same seed gives the same trials, on any number of threads.
        conditions: Names of its conditions. By default, all of them.
        method: "auto" samples the exact distribution where there is one. "steps" always steps.
        passes: Show each of the `trials` items this many times. Draws that are `shared` repeat
            with the item, and the table gains the columns `item` and `pass`.
        sequence: The trials to run, in order: a table with a `condition` and a column for any
            factor, its CSV file, or a list of conditions. With a column `subject`, each has their
            own trials.
        subjects: How many simulated people do those trials. By default one.
        params: Parameters that differ between those people: a column of values for each.
        all_memory: Also give a column for each carried state and each weight that learns.

    Returns:
        A row for each trial, with `condition`, `response`, `correct`, `rt` and `trial`, which
        counts within each condition. Where there was no response, `response` and `rt` are missing
        and `correct` is False. `attrs["method"]` says how the trials were made.

        An experiment has `subject`, `trial`, the sequence's own columns, `response`, `correct`,
        `rt`, and each memory as the trial began.
    """
    model = checked_model(model)
    note_use(model, trials=True)
    chosen = model.select(conditions)
    if method not in _METHODS:
        raise unknown("method", method, _METHODS)
    items = _USUAL_TRIALS if trials is None else checked_count("trials", trials)
    passes, seed = checked_count("passes", passes), checked_seed(seed)
    if all_memory and len(model.structure.memories) == len(model.memories):
        raise ModelError(f"all_memory adds nothing: {model.name} neither carries nor learns.")
    if model.has_memory or any(each is not None for each in (sequence, subjects, params)):
        from .experiment import run_experiment, shuffled  # The readers of data are slow to import.

        if passes > 1:
            raise ModelError("passes repeats independent trials, so it cannot be run in order.")
        if sequence is not None and (trials is not None or conditions is not None):
            raise ModelError("The sequence says what is run. Leave out trials and conditions.")
        if sequence is None:
            orders = subjects if params is None else None  # params may name the subjects.
            sequence = shuffled(model, [c.name for c in chosen], items, orders, seed)
        return run_experiment(model, sequence, subjects, params, seed, all_memory)
    return _independent(model, chosen, items, passes, method, seed)


def _independent(
    model: Network, chosen: list[Condition], items: int, passes: int, method: str, seed: int
) -> pd.DataFrame:
    count, names = items * passes, response_of(model.structure).names
    check_limit("trials", count * len(chosen), TRIALS)
    exact = {}
    if method == "auto" and passes == 1 and not model.further:
        solvable = [
            condition.name
            for batch in batches(model.structure, chosen)
            if not solver_for(batch.structure, batch.conditions[0]).is_simulated
            for condition in batch.conditions
        ]
        solved = predict(model, solvable, quiet=True).solved if solvable else {}
        # A solver that cannot reach its accuracy falls back on simulating. Those are stepped.
        exact = {name: each for name, each in solved.items() if not each[1].solver.is_simulated}
    rows = {c: checked_row(model, c) for c in chosen if c.name not in exact}

    outcomes, deadline = TrialArrays.blank(count * len(chosen), len(names)), latest_time(model)
    extras: list[dict[str, Any]] = []
    methods = set()
    for position, condition in enumerate(chosen):
        part = outcomes.part(position * count, count)
        if condition.name in exact:
            _, solution, row = exact[condition.name]
            sample(solution, row, condition, seed, deadline, part)
            methods.add(f"sampled from the {solution.method}")
            extras.append({})
        else:
            extras.append(
                step(model.structure, condition, rows[condition], seed, part, passes, deadline)
            )
            methods.add("stepped")

    note_simulated(model, chosen, names, outcomes.responses)
    codes = np.arange(len(chosen), dtype=np.min_scalar_type(-len(chosen) - 2)).repeat(count)
    columns: dict[str, Any] = {
        "condition": _labelled(codes, tuple(c.name for c in chosen)),
        "response": _labelled(outcomes.responses, names),
        "correct": outcomes.correct,
        "rt": outcomes.times,
        "trial": np.tile(np.arange(1, count + 1, dtype=np.int32), len(chosen)),
    }
    if passes > 1:
        columns["item"] = np.arange(items * len(chosen)).repeat(passes) + 1
        columns["pass"] = np.tile(np.arange(passes) + 1, items * len(chosen))
    for name in dict.fromkeys(name for extra in extras for name in extra):
        if name in columns and name != "trial":  # Starts may number their own trials.
            raise ModelError(f"Starts cannot add a column {name!r}: the table has one already.")
        parts = [extra[name] if name in extra else np.full(count, np.nan) for extra in extras]
        columns[name] = np.concatenate(parts)
    table = pd.DataFrame(columns, copy=False)
    table.attrs.update(method=" and ".join(sorted(methods)), unit=model.unit)
    return table


def _labelled(codes: np.ndarray, names: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_categories(names), validate=False)
