"""Time courses from inside a model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import engine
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
from .checks import ModelLike, checked_count, checked_model, checked_seed
from .ranges import checked_row


def record(
    model: ModelLike,
    what: str | Elements | Iterable[str | Elements] | Mapping[str, Value] | None = None,
    conditions: str | Sequence[str] | None = None,
    *,
    trials: int = 1,
    until: float | None = None,
    seed: int | None = None,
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
        until: The time at which to stop. By default, the model's duration, or 2 s without one.
        seed: The seed, for a model with noise.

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
    if until is not None:
        until = Param("until").checked(until)
    tables = []
    for condition in chosen:
        row = checked_row(model, condition)
        formulas = [_resolved(model, condition, formula) for formula in watched.values()]
        times, seen = engine.record(model.structure, condition, row, seed, formulas, trials, until)
        table = pd.DataFrame(seen.reshape(-1, len(watched)), columns=list(watched), copy=False)
        labels = {
            "condition": condition.name,
            "trial": np.arange(1, trials + 1).repeat(len(times)),
            "time": np.tile(times, trials),
        }
        tables.append(pd.concat([pd.DataFrame(labels), table], axis=1))
    result = pd.concat(tables, ignore_index=True)
    result.attrs["unit"] = model.unit
    return result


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
    """A formula in the model's own terms. A draw that it cannot match to one of those is at 0."""
    if formula.op == "activation":  # The usual case, which may come a thousand times
        return formula
    formula, inputs = definer(model.definitions)(formula), model.structure.inputs
    known = [node for node in model.structure.nodes if node.op == "draw"]
    own = {repr(draw): draw for draw in known}
    swaps = {d: own.get(repr(d), 0.0) for d in find("draw", formula) if d not in set(known)}
    for param in declared_in(formula):
        if param.name not in inputs:
            value = {**model.values, **condition.values}.get(param.name, param.default)
            if value is None:
                raise unknown("parameter", param.name, model.declared)
            swaps[param] = value
    return substitute(formula, swaps)
