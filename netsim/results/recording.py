"""Time courses from inside a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from .. import engine
from ..arrays import Floats, Integers
from ..errors import ModelError, unknown
from ..limits import RECORDED_VALUES, check_limit
from ..model import Condition, Elements, Expr, Network, Param, Value, definer, walk
from .checks import (
    ModelLike,
    ParameterSets,
    checked_count,
    checked_model,
    checked_seed,
    latest_time,
)
from .ranges import checked_row
from .watched import named_formulas, resolved

_EVENTS = "stimulus", "response"
_DECIMALS, _SAME_TIME = 10, 1e-10  # Times that differ by less do so only by rounding.
_LONGEST_TICK = 0.001  # Of a model with accumulators, whose decisions may fall within one


def record(
    model: ModelLike,
    what: str | Elements | Iterable[str | Elements] | Mapping[str, Value] | None = None,
    conditions: str | Sequence[str] | None = None,
    *,
    trials: int | None = None,
    since: float | None = None,
    until: float | None = None,
    seed: int | None = None,
    locked_to: Literal["stimulus", "response"] | None = None,
    sequence: pd.DataFrame | Sequence[str] | None = None,
    subjects: int | None = None,
    params: ParameterSets | None = None,
) -> pd.DataFrame:
    """Step a model and record its time courses, from the start and past any response.

    With the same seed these are the trials of `ns.simulate(..., method="steps")`.

    Args:
        model: Any model, or its name or file. It needs no response rule.
        what: Modules, elements or accumulators, as objects or by name ("motor", "motor:red").
            Also the names of signals and memories, or a mapping that gives names to formulas.
            By default, every element and accumulator.
        conditions: Names of its conditions. By default, all of them. A `sequence` is run whole,
            and only its trials of these conditions are kept.
        trials: How many for each condition. By default one. For a model with memory, or for
            several subjects, they are run in a random order.
        since: The time from which to record. By default, the start of the trial.
        until: The time at which to stop. By default, the model's duration, or 2 s without one.
        seed: The seed, for a model with noise.
        locked_to: Either choice adds each trial's `response`, `correct` and `rt`. With "response",
            `time`, `since` and `until` count from the trial's decision, and a trial with no
            response has one row, with no time.
        sequence: Trials to run in order, as in `ns.simulate`.
        subjects: How many simulated people do those trials.
        params: Parameters that differ between those people.

    Returns:
        A row for each condition, `trial` and `time`, and a column for each thing recorded:
        "module:element" for an activation, and its own name for an accumulator's evidence.
        Trials in order also have their `subject`, the sequence's own columns, and each memory.
    """
    model = checked_model(model)
    chosen, watched = model.select(conditions), named_formulas(model, what)
    count, seed = checked_count("trials", 1 if trials is None else trials), checked_seed(seed)
    model.structure.refuse_foreign(walk(map(definer(model.definitions), watched.values())))
    if not watched:
        raise ModelError("There is nothing to record.")
    if locked_to not in (None, *_EVENTS):
        raise unknown("event to lock to named", locked_to, _EVENTS)
    since = -np.inf if since is None else Param("since").checked(since)
    if until is not None and (until := Param("until").checked(until)) < since:
        raise ModelError(f"since={since:g} is after until={until:g}.")
    if model.has_memory or any(each is not None for each in (sequence, subjects, params)):
        if sequence is not None and trials is not None:
            raise ModelError("The sequence says what is run. Leave out trials.")
        runs = [
            _in_order(model, watched, chosen, conditions, count, seed, sequence, subjects, params)
        ]
    else:
        runs = [_independent(model, watched, each, count, seed, locked_to) for each in chosen]
    tables = [_table(run, list(watched), since, until, locked_to) for run in runs]
    result = pd.concat(tables, ignore_index=True)
    if result.empty:
        raise ModelError("No step of the trial lies between since and until.")
    result.attrs.update(unit=model.unit, labels=list(runs[0].labels))
    if locked_to:
        result.attrs.update(locked_to=locked_to, outcomes=list(runs[0].outcomes))
    return result


class _Run(NamedTuple):
    """Some trials, and a way to step them again under watch."""

    labels: Mapping[str, Any]  # Columns with a value for each trial
    outcomes: Mapping[str, Any]
    moments: Floats  # Of their decisions
    # Until a time: the times as [trial or 1, tick], and the values as [trial, tick, formula]
    watch: Callable[[float | None], tuple[Floats, Floats]]


def _independent(
    model: Network, watched: dict[str, Expr], condition: Condition, trials: int, seed: int,
    locked_to: str | None,
) -> _Run:  # fmt: skip
    # Even one tick of each may be too many, and their labels take memory before the engine checks.
    check_limit("or more recorded values", trials * len(watched), RECORDED_VALUES)
    row = checked_row(model, condition)
    formulas = [resolved(model, [condition], formula) for formula in watched.values()]

    def watch(until: float | None) -> tuple[Floats, Floats]:
        times, seen = engine.record(model.structure, condition, row, seed, formulas, trials, until)
        return times[None], seen

    outcomes = outcomes_of(model, condition, row, seed, trials) if locked_to else {}
    labels = {"condition": np.full(trials, condition.name, object), "trial": np.arange(trials) + 1}
    moments = outcomes.pop(engine.MOMENT, np.empty(0))
    return _Run(labels, outcomes, moments, watch)


def _in_order(
    model: Network, watched: dict[str, Expr], chosen: list[Condition], conditions: Any, trials: int,
    seed: int, sequence: Any, subjects: int | None, params: ParameterSets | None,
) -> _Run:  # fmt: skip
    from .experiment import Experiment, shuffled  # The readers of data are slow to import.

    if sequence is None:
        orders = subjects if params is None else None  # params may name the subjects.
        sequence = shuffled(model, [each.name for each in chosen], trials, orders, seed)
    experiment = Experiment(model, sequence, subjects, params)
    model, schedule = experiment.model, experiment.schedule
    formulas = [resolved(model, list(schedule.conditions), each) for each in watched.values()]
    table, moments = experiment.run(seed, [name for name in model.memories if name not in watched])
    kept = np.ones(len(table), bool)
    if conditions is not None and "condition" in table:
        kept = table["condition"].isin([each.name for each in chosen]).to_numpy()
        if not kept.any():
            raise ModelError(f"The sequence has no trial of {conditions!r}.")
    places = np.flatnonzero(experiment.is_run)[kept]

    def watch(until: float | None) -> tuple[Floats, Floats]:
        seen = engine.record_sequences(model.structure, schedule, seed, formulas, until)
        seen = seen.reshape(-1, *seen.shape[2:])[places]
        return seen[..., 0], seen[..., 1:]

    columns = [(name, table[name].array[kept]) for name in table]
    first = table.columns.get_loc("response")
    labels, outcomes = dict(columns[:first]), dict(columns[first:])
    if "condition" not in labels:
        labels["condition"] = np.full(len(places), schedule.conditions[0].name, object)
    labels |= {name: outcomes.pop(name) for name in model.memories if name in outcomes}
    return _Run(labels, outcomes, moments[kept], watch)


def _table(
    run: _Run, names: list[str], since: float, until: float | None, locked_to: str | None
) -> pd.DataFrame:
    if locked_to == "response":
        trial, time, values = _around(run, since, until)
    else:
        times, seen = run.watch(until)
        times = np.broadcast_to(times, seen.shape[:2])
        wanted = times >= since - _SAME_TIME
        values = seen.reshape(-1, len(names)) if wanted.all() else seen[wanted]
        trial, time = np.nonzero(wanted)[0], times[wanted]
    labels = {name: column[trial] for name, column in run.labels.items()}
    outcomes = {name: column[trial] for name, column in run.outcomes.items() if locked_to}
    if "time" in labels:
        raise ModelError("A recording has a column 'time' of its own. Rename the sequence's.")
    labels |= {"time": time, **outcomes}
    for name in labels.keys() & names:
        raise ModelError(f"A recording has a column {name!r} already. Record it by another name.")
    table = pd.DataFrame(values, columns=names, copy=False)
    return pd.concat([pd.DataFrame(labels), table], axis=1)


def outcomes_of(
    model: Network, condition: Condition, row: Floats, seed: int, trials: int
) -> dict[str, Any]:
    """What the recorded trials did, and the moment of each response that counts."""
    names = engine.response_of(model.structure).names
    done, deadline = engine.TrialArrays.blank(trials, len(names)), latest_time(model)
    others = engine.step(model.structure, condition, row, seed, done, 1, deadline, with_moment=True)
    others[engine.MOMENT][done.responses < 0] = np.nan
    responses = pd.Categorical.from_codes(done.responses, pd.Index(names))
    return {"response": responses, "correct": done.correct, "rt": done.times, **others}


def _around(run: _Run, since: float, until: float | None) -> tuple[Integers, Floats, Floats]:
    """Each row's trial, its time from that trial's response, and its values."""
    is_answered = np.isfinite(run.moments)
    moments = np.where(is_answered, run.moments - _SAME_TIME, -np.inf)
    latest = moments.max(initial=0) + _SAME_TIME + _LONGEST_TICK
    times, seen = run.watch(None if until is None else latest + max(until, 0))
    if (np.nanmax(times, axis=1) < moments).any():  # A model with no duration, and a slow trial
        times, seen = run.watch(latest)
    # A decision within a split tick counts at that tick's end.
    places = np.minimum((times < moments[:, None]).sum(axis=1, keepdims=True), times.shape[1] - 1)
    times = np.broadcast_to(times, seen.shape[:2])
    lags = np.round(times - np.take_along_axis(times, places, axis=1), _DECIMALS) + 0.0
    last = np.inf if until is None else until
    wanted = (lags >= since - _SAME_TIME) & (lags <= last + _SAME_TIME)
    wanted[~is_answered] = np.arange(times.shape[1]) == 0
    lags[~is_answered], seen[~is_answered] = np.nan, np.nan
    return np.nonzero(wanted)[0], lags[wanted], seen[wanted]
