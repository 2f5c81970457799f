"""Time courses from inside a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from .. import engine
from ..arrays import Floats, Integers
from ..errors import ModelError, unknown
from ..model import (
    Condition,
    Elements,
    EvidenceNode,
    Expr,
    Network,
    Param,
    Value,
    as_expr,
    as_group,
    declared_in,
    definer,
    find,
    substitute,
    walk,
)
from ..model import formulas as formulas_in
from .checks import ModelLike, checked_count, checked_model, checked_seed, latest_time
from .ranges import checked_row

_EVENTS = "stimulus", "response"
_DECIMALS, _SAME_TIME = 10, 1e-10  # Times that differ by less do so only by rounding.
_LONGEST_TICK = 0.001  # Of a model with accumulators, whose decisions may fall within one


def record(
    model: ModelLike,
    what: str | Elements | Iterable[str | Elements] | Mapping[str, Value] | None = None,
    conditions: str | Sequence[str] | None = None,
    *,
    trials: int = 1,
    since: float | None = None,
    until: float | None = None,
    seed: int | None = None,
    locked_to: Literal["stimulus", "response"] | None = None,
) -> pd.DataFrame:
    """Step a model and record its time courses, from the start and past any response.

    With the same seed these are the trials of `ns.simulate(..., method="steps")`.

    Args:
        model: Any model, or its name or file. It needs no response rule.
        what: Modules, elements or accumulators, as objects or by name ("motor", "motor:red").
            Also the names of the model's signals, or a mapping that gives names to formulas.
            By default, every element and accumulator.
        conditions: Names of its conditions. By default, all of them.
        trials: How many for each condition.
        since: The time from which to record. By default, the start of the trial.
        until: The time at which to stop. By default, the model's duration, or 2 s without one.
        seed: The seed, for a model with noise.
        locked_to: Either choice adds each trial's `response`, `correct` and `rt`. With "response",
            `time`, `since` and `until` count from the trial's decision, and a trial with no
            response has one row, with no time.

    Returns:
        A row for each condition, `trial` and `time`, and a column for each thing recorded:
        "module:element" for an activation, and its own name for an accumulator's evidence.
    """
    model = checked_model(model)
    chosen, watched = model.select(conditions), _formulas(model, what)
    trials, seed = checked_count("trials", trials), checked_seed(seed)
    model.structure.refuse_foreign(walk(map(definer(model.definitions), watched.values())))
    if not watched:
        raise ModelError("There is nothing to record.")
    if locked_to not in (None, *_EVENTS):
        raise unknown("event to lock to named", locked_to, _EVENTS)
    since = -np.inf if since is None else Param("since").checked(since)
    if until is not None and (until := Param("until").checked(until)) < since:
        raise ModelError(f"since={since:g} is after until={until:g}.")
    tables = []
    for condition in chosen:
        row = checked_row(model, condition)
        formulas = [_resolved(model, condition, formula) for formula in watched.values()]
        run = partial(engine.record, model.structure, condition, row, seed, formulas, trials)
        outcomes = outcomes_of(model, condition, row, seed, trials) if locked_to else {}
        moments = outcomes.pop(engine.MOMENT, None)
        if locked_to == "response":
            trial, time, values = _around(run, moments, since, until)
        else:
            times, seen = run(until)
            first = np.searchsorted(times, since - _SAME_TIME)
            trial, time = (
                np.arange(trials).repeat(len(times) - first),
                np.tile(times[first:], trials),
            )
            values = seen[:, first:].reshape(-1, len(watched))
        labels = {"condition": condition.name, "trial": trial + 1, "time": time}
        labels |= {name: column[trial] for name, column in outcomes.items()}
        for name in labels.keys() & watched:
            raise ModelError(
                f"A recording has a column {name!r} already. Record it by another name."
            )
        table = pd.DataFrame(values, columns=list(watched), copy=False)
        tables.append(pd.concat([pd.DataFrame(labels), table], axis=1))
    result = pd.concat(tables, ignore_index=True)
    if result.empty:
        raise ModelError("No step of the trial lies between since and until.")
    result.attrs["unit"] = model.unit
    if locked_to:
        result.attrs.update(
            locked_to=locked_to, outcomes=list(result.columns.drop(list(watched))[3:])
        )
    return result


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


def _around(
    run: Callable[[float | None], tuple[Floats, Floats]], moments: Floats,
    since: float, until: float | None,
) -> tuple[Integers, Floats, Floats]:  # fmt: skip
    """Each row's trial, its time from that trial's response, and its values."""
    is_answered = np.isfinite(moments)
    latest = moments[is_answered].max(initial=0) + _LONGEST_TICK
    times, seen = run(None if until is None else latest + max(until, 0))
    if (
        times[-1] < latest - _LONGEST_TICK - _SAME_TIME
    ):  # A model with no duration, and a slow trial
        times, seen = run(latest)
    # A decision within a split tick counts at that tick's end.
    places = np.searchsorted(times, np.where(is_answered, moments - _SAME_TIME, 0))
    lags = np.round(times - times.take(places, mode="clip")[:, None], _DECIMALS) + 0.0
    wanted = (lags >= since - _SAME_TIME) & (
        lags <= (np.inf if until is None else until) + _SAME_TIME
    )
    wanted[~is_answered] = np.arange(len(times)) == 0
    lags[~is_answered], seen[~is_answered] = np.nan, np.nan
    return np.nonzero(wanted)[0], lags[wanted], seen[wanted]


def _formulas(model: Network, what: Any) -> dict[str, Expr]:
    if isinstance(what, Mapping):
        return {name: as_expr(formula, name) for name, formula in what.items()}
    if what is None:
        what = [*model.modules, *model.accumulators]
    watched: dict[str, Expr] = {}
    is_several = isinstance(what, Iterable) and not isinstance(what, str)
    for each in what if is_several else [what]:
        name = each.name if isinstance(each, EvidenceNode) else each
        if isinstance(name, str) and name in model.accumulators:
            watched[name] = model.accumulators[name].evidence
            continue
        if isinstance(name, str) and name in model.signals:
            watched[name] = model.signals[name]
            continue
        group = as_group(_named(model, each) if isinstance(each, str) else each)
        watched |= {f"{group.module.name}:{element.name}": element for element in group}
    return watched


def _named(model: Network, name: str) -> Elements:
    module, colon, element = (name, "", "") if name in model.modules else name.partition(":")
    if module not in model.modules:
        known = [*model.modules, *model.accumulators, *model.signals]
        raise unknown("module, accumulator or signal", module, known)
    return model.modules[module][element] if colon else model.modules[module]


def _resolved(model: Network, condition: Condition, formula: Expr) -> Expr:
    """A formula in the model's own terms."""
    if formula.op == "activation":  # The usual case, which may come a thousand times
        return formula
    structure = model.structure
    formula, inputs = model.freeze().untied(formula), structure.inputs
    swaps: dict[Expr, Value] = {d: _own_draw(model, d) for d in find("draw", formula)}
    if noises := set(find("noise", formula)):
        outside_rules = (
            structure.links,
            condition.stimuli,
            structure.accumulators,
            structure.response,
        )
        if not noises <= set(walk(f for part in outside_rules for f in formulas_in(part))):
            raise ModelError(
                f"{formula} cannot be recorded, as its ns.noise() is not that of a link, a "
                "stimulus, an accumulator or the response rule."
            )
    for param in declared_in(formula):
        if param.name not in inputs:
            value = {**model.values, **condition.values}.get(param.name, param.default)
            if value is None:
                raise unknown("parameter", param.name, model.declared)
            swaps[param] = value
    return substitute(formula, swaps)


def _own_draw(model: Network, draw: Expr) -> Expr:
    """The model's draw that this is, or the only one spelt like it, as in a reloaded copy."""
    known = {node for node in model.structure.nodes if node.op == "draw"}
    if draw in known:
        return draw
    is_a_signals = draw in set(walk(map(model.freeze().untied, model.signals.values())))
    alike = [each for each in known if repr(each) == repr(draw) and not is_a_signals]
    if len(alike) != 1:
        raise ModelError(
            f"ns.{draw} cannot be recorded, as it is "
            f"{'spelt like several' if alike else 'none'} of the draws that {model.name} runs on. "
            "Keep a draw in a variable, and use that both in the model and in what you record."
        )
    return alike[0]
