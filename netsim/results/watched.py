"""What a recording is asked for, as formulas in the model's own terms."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import ModelError, unknown
from ..model import (
    Condition,
    Elements,
    EvidenceNode,
    Expr,
    Network,
    Value,
    as_expr,
    as_group,
    declared_in,
    find,
    substitute,
    walk,
)
from ..model import formulas as formulas_in


def named_formulas(model: Network, what: Any) -> dict[str, Expr]:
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
        if isinstance(name, str) and name in model.memories:
            watched[name] = model.memories[name].value
            continue
        group = as_group(_named(model, each) if isinstance(each, str) else each)
        watched |= {f"{group.module.name}:{element.name}": element for element in group}
    return watched


def _named(model: Network, name: str) -> Elements:
    module, colon, element = (name, "", "") if name in model.modules else name.partition(":")
    if module not in model.modules:
        known = [*model.modules, *model.accumulators, *model.signals, *model.memories]
        raise unknown("module, accumulator or signal", module, known)
    return model.modules[module][element] if colon else model.modules[module]


def resolved(model: Network, conditions: list[Condition], formula: Expr) -> Expr:
    """A formula in the model's own terms."""
    if formula.op == "activation":  # The usual case, which may come a thousand times
        return formula
    structure = model.structure
    formula, inputs = model.freeze().untied(formula), structure.inputs
    swaps: dict[Expr, Value] = {d: _own_draw(model, d) for d in find("draw", formula)}
    if noises := set(find("noise", formula)):
        outside_rules = (
            structure.links,
            tuple(each.stimuli for each in conditions),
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
            value, *others = {
                {**model.values, **each.values}.get(param.name, param.default)
                for each in conditions
            }
            if others:
                raise ModelError(
                    f"{param.name} cannot be recorded in a sequence, as the model does not use it. "
                    "Work it out from the recording's `condition`."
                )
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
