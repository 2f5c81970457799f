"""Simulating a whole experiment: a table of trials that is run in order, for many subjects."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..data import by_person, changes, refuse_disorder, trial_column
from ..engine import Schedule, at_start, memory_blew_up, resets_of, response_of, step_sequences
from ..errors import DataError, ModelError, unknown
from ..limits import RECORDED_VALUES, TRIALS, check_limit
from ..model import Condition, Network
from .checks import ParameterSets, checked_count, checked_sets, latest_time
from .ranges import refuse_impossible
from .sequences import numbered
from .sequences import sequence as layout

_DEADLINE = "response_deadline"
# If people's own table is the sequence, these say what they did, and not what they were shown.
_OUTCOMES = "response", "correct", "rt", "trimmed_below", "trimmed_above"


def run_experiment(
    model: Network, sequence: Any, subjects: int | None, params: ParameterSets | None,
    seed: int, all_memory: bool,
) -> pd.DataFrame:  # fmt: skip
    """See `ns.simulate`."""
    shown = model.structure.remembered if all_memory else list(model.memories)
    return Experiment(model, sequence, subjects, params).run(seed, shown)[0]


class Experiment:
    """A sequence, laid out for some subjects.

    Attributes:
        model: The model, in which any parameter that differs between subjects is an input.
        is_run: As [subject, trial], where the subjects' sequences may differ in length.
    """

    def __init__(
        self, model: Network, sequence: Any, subjects: int | None, params: ParameterSets | None
    ) -> None:
        table = as_table(sequence)
        order, is_first = by_person(table)
        resets = [
            is_first | changes(table, columns, order) for columns in resets_of(model.structure)
        ]
        if model.has_memory and trial_column(table):
            refuse_disorder(table, np.all(resets, axis=0))
        table, grid = table.iloc[order] if is_first[1:].any() else table, _grid(is_first)
        sets, labels = _subjects(model, table, grid, subjects, params)
        model, count = model.with_own_values(*sets), len(labels)
        check_limit("trials", count * grid.shape[1], TRIALS)

        conditions, codes = _conditions(model, table)
        row, varying = _inputs(model, table, grid, conditions, codes, sets)
        deadlines = np.array(latest_time(model))
        if _DEADLINE in table:
            deadlines = np.fmin(deadlines, table[_DEADLINE].to_numpy(float, na_value=np.nan)[grid])
        shape, on_trial = (count, grid.shape[1]), np.where(grid < 0, -1, codes[grid])
        schedule = Schedule(
            shape, conditions, on_trial, row, varying, [each[grid] for each in resets], deadlines
        )
        _refuse_impossible(model, schedule, {})
        self.model, self.schedule, self.is_run = model, schedule, np.broadcast_to(grid >= 0, shape)
        self._table, self._grid, self._labels = table, grid, labels

    def run(self, seed: int, shown: Sequence[str]) -> tuple[pd.DataFrame, Floats]:
        """The trials with the `shown` memories, and the moment of each one's decision."""
        model, schedule, is_run, table = self.model, self.schedule, self.is_run, self._table
        grid, labels, shape, count = self._grid, self._labels, is_run.shape, len(is_run)
        check_limit("recorded values", is_run.size * len(shown), RECORDED_VALUES)
        done = step_sequences(model.structure, schedule, seed, shown)
        memories = dict(zip(shown, done.memories, strict=True))
        for name, values in memories.items():
            for trial in np.flatnonzero((~np.isfinite(values) & is_run).any(axis=0)):
                raise memory_blew_up(name, int(trial))
        if memories:
            _refuse_impossible(model, schedule, memories)
        taken = slice(None) if grid.min() >= 0 else is_run.ravel()
        rows = np.broadcast_to(grid, shape).ravel()[taken]
        names = pd.Index(response_of(model.structure).names)
        outcomes = {"correct": done.correct, "rt": done.times, **memories}
        columns: dict[str, Any] = {
            "subject": labels.take(np.arange(count).repeat(shape[1])[taken]),
            "trial": np.tile(np.arange(1, shape[1] + 1), count)[taken],
            **{
                n: table[n].array.take(rows)
                for n in table
                if n not in ("subject", *_OUTCOMES, *shown)
            },
            "response": pd.Categorical.from_codes(
                done.responses.ravel()[taken], names, validate=False
            ),
            **{name: values.ravel()[taken] for name, values in outcomes.items()},
        }
        for name, values in done.columns.items():
            if name in columns:
                raise ModelError(f"Starts cannot add a column {name!r}: the table has one already.")
            columns[name] = pd.Series(values.ravel()[taken]).infer_objects()
        if (own := trial_column(table)) not in (None, "trial"):
            del columns[str(own)]
            columns["trial"] = table[own].array.take(rows)
        result = pd.DataFrame(columns, copy=False)
        result.attrs.update(method="stepped in order", unit=model.unit)
        return result, done.moments.ravel()[taken]


def shuffled(
    model: Network, conditions: list[str], trials: int, subjects: int | None, seed: int
) -> pd.DataFrame:
    """One block with so many trials of each condition, in an order for each of any subjects."""
    table = layout(conditions, trials * len(conditions), subjects=subjects, seed=seed)
    unbroken = {column: 1 for columns in resets_of(model.structure) for column in columns}
    return table.drop(columns="block").assign(**unbroken)


def as_table(sequence: Any) -> pd.DataFrame:
    if isinstance(sequence, str | os.PathLike):
        sequence = _read(Path(sequence))
    if isinstance(sequence, list | tuple | pd.Series | np.ndarray) and all(
        isinstance(each, str) for each in sequence
    ):
        sequence = {"condition": list(sequence)}
    if not isinstance(sequence, pd.DataFrame | Mapping):
        raise ModelError(
            "A sequence is a table with a row for each trial, as ns.sequence and ns.read_trials "
            f"give, or a list of conditions, not {type(sequence).__name__}."
        )
    table = pd.DataFrame(sequence)
    if not len(table):
        raise DataError("The sequence has no trials.")
    if not table.columns.is_unique:
        raise DataError("Two columns of the sequence have the same name.")
    return table


def _read(path: Path) -> pd.DataFrame:
    """A table of what is shown need have no RTs, so it is not for `ns.read_trials`."""
    try:
        text = dict.fromkeys(["subject", "condition"], str)
        return pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", dtype=text)
    except (OSError, ValueError) as error:
        raise DataError(f"The sequence {path} cannot be read as a CSV file: {error}") from None


def _grid(is_first: np.ndarray) -> Integers:
    """The row of each [order of trials, trial], or -1 after a shorter order has ended."""
    firsts = np.flatnonzero(is_first)
    lengths = np.diff(firsts, append=len(is_first))
    check_limit("trials", len(firsts) * lengths.max(), TRIALS)
    trials = np.arange(lengths.max())
    return np.where(trials < lengths[:, None], firsts[:, None] + trials, -1)


def _subjects(
    model: Network, table: pd.DataFrame, grid: Integers, subjects: int | None,
    params: ParameterSets | None,
) -> tuple[dict[str, Floats], pd.Categorical]:  # fmt: skip
    """Each subject's own values of parameters, and their names."""
    own = None if "subject" not in table else table["subject"].iloc[grid[:, 0]].astype(str).tolist()
    named = None
    if params is not None and isinstance(params, pd.DataFrame | Mapping) and "subject" in params:
        named = [str(each) for each in np.atleast_1d(params["subject"])]
        params = {name: params[name] for name in params if name != "subject"}
        if len(set(named)) < len(named):
            raise ModelError("params names one subject twice.")
    sets = checked_sets(model, params)
    counts = {
        "subjects=": None if subjects is None else checked_count("subjects", subjects),
        "the sequence": len(own) if own and (len(own) > 1 or subjects is None) else None,
        "params": len(named or next(iter(sets.values()), ())) or None,
    }
    if own and len(own) == 1 and counts["params"]:
        counts["the sequence"] = None  # One person's order may be shown to many.
    given = {source: count for source, count in counts.items() if count is not None}
    if len(set(given.values())) > 1:
        stated = " and ".join(f"{source} gives {count}" for source, count in given.items())
        raise ModelError(f"How many subjects are there? {stated}.")
    count = next(iter(given.values()), 1)
    own = own if own and len(own) == count else None
    if own and named:
        places = {name: place for place, name in enumerate(named)}
        for name in (name for name in own if name not in places):
            raise unknown("row of params for the subject", name, named)
        sets = {key: values[[places[name] for name in own]] for key, values in sets.items()}
    names = own or named
    return sets, pd.Categorical(names, names) if names else numbered(count, 1)


def _conditions(model: Network, table: pd.DataFrame) -> tuple[list[Condition], Integers]:
    """The conditions that are shown, and each row's place among them."""
    known = model.structure.conditions
    if model.suits_any_condition or ("condition" not in table and len(known) == 1):
        return [known[0]], np.zeros(len(table), np.intp)
    if "condition" not in table:
        raise unknown("column of the sequence named", "condition", table.columns)
    codes, names = pd.factorize(table["condition"].astype("category"), sort=True)
    if codes.min() < 0:
        raise DataError(f"The sequence has no condition on {(codes < 0).sum():,} trials.")
    return model.select([str(name) for name in names]), codes


def _inputs(
    model: Network, table: pd.DataFrame, grid: Integers, conditions: list[Condition],
    codes: Integers, sets: dict[str, Floats],
) -> tuple[Floats, dict[str, Floats]]:  # fmt: skip
    """The inputs of the very first trial, and those that vary as [subject, trial]."""
    varying = {name: values[:, None] for name, values in sets.items()}
    for name in model.factors_among(table.columns):
        try:
            values = table[name].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            values = np.array([np.nan])
        if not np.isfinite(values).all():
            raise DataError(f"The model reads {name!r} as a number, but some trials have none.")
        if name in varying:
            raise ModelError(f"{name} is given twice, by the sequence and by params.")
        varying[name] = values[grid]
    later = [*varying, *model.structure.remembered]
    rows = np.array([model.row(condition, later) for condition in conditions], float)
    for name, values in zip(model.structure.inputs, rows.T, strict=True):
        if np.ptp(values) > 0:
            varying[name] = values[codes[grid]]
    row = rows[codes[:1]]
    for name, values in varying.items():
        row[0, model.structure.inputs.index(name)] = values[0, 0]
    return at_start(model.structure, row)[0], varying


def _refuse_impossible(model: Network, schedule: Schedule, memories: dict[str, Floats]) -> None:
    """Check the trials on which something is least or greatest."""
    shown = np.broadcast_to(schedule.shown, schedule.shape)
    given = {
        k: np.broadcast_to(v, shown.shape) for k, v in {**schedule.varying, **memories}.items()
    }
    picks = {0}
    for values in given.values():
        run = values if schedule.shown.min() >= 0 else np.where(shown < 0, values[0, 0], values)
        picks |= {int(run.argmin()), int(run.argmax())}
    at, inputs = np.unravel_index(sorted(picks), shown.shape), model.structure.inputs
    rows = schedule.row[None].repeat(len(picks), axis=0)
    for name, values in given.items():
        rows[:, inputs.index(name)] = values[at]
    refuse_impossible(model, [schedule.conditions[k] for k in shown[at]], rows)
