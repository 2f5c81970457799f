"""What `model.set` does: after it, the model uses exactly the values that were given."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from ..errors import ModelError, UnknownNameError, unknown
from .expressions.definitions import names_read
from .expressions.nodes import Expr, Value
from .expressions.symbols import Param
from .frozen import FrozenModel
from .parameters import declaring, followed_by, is_idle, key_of, values_of
from .parts.conditions import DEFAULT, Condition

_LONGEST_DEADLINE = 100.0  # Seconds. No task waits so long, so more is taken for milliseconds.
_AGREEMENT = 1e-9  # Relative. A value that went through a text file still agrees with its tie.

ByCondition: TypeAlias = dict[str | None, float]
"""One parameter's numbers by condition. That under None is for all the other conditions."""


def with_values(model: FrozenModel, given: Mapping[str, Value]) -> FrozenModel:
    """See `Network.set`."""
    values, plain = dict(model.values), model.plain_names
    for name, value in given.items():  # The usual case, which loops over parameters must find fast.
        if name not in plain or isinstance(value, Expr):
            return _with_any_values(model, dict(given))
        values[name] = model.declared[name].checked(value)
    return model.replace(values=values)


def with_own_values(model: FrozenModel, names: Iterable[str]) -> FrozenModel:
    """See `Network.with_own_values`."""
    for name in names:
        if name not in model.declared:
            raise unknown("parameter", name, model.declared)
        if not (present := values_of(model, name)):
            raise ModelError(f"{name} has no value to start from: it is a formula or a factor.")
        mean = sum(present.values()) / len(present)
        model = _with_numbers(model, name, {None: present.get(None, mean)})
    return model


def parameter_in(key: str, declared: Mapping[str, Param]) -> tuple[str, str | None]:
    """The parameter and the condition that a key such as "v" or "v[congruent]" names."""
    name, _, label = key.partition("[")
    return (name, label[:-1]) if key not in declared and label.endswith("]") else (key, None)


def _with_any_values(original: FrozenModel, given: dict[str, Value]) -> FrozenModel:
    model = original
    if "deadline" in given:
        model = model.replace(deadline=_checked_deadline(given.pop("deadline"), model.unit))
    given = {k: v.data if isinstance(v, Expr) and v.op == "number" else v for k, v in given.items()}
    ties = {name: value for name, value in given.items() if isinstance(value, Expr)}
    if ties:
        model = _with_ties(model, ties, released=given.keys() - ties.keys())
    model, numbers = _by_parameter(model, {k: v for k, v in given.items() if k not in ties})

    # Untied parameters go first, and then each tied one after all that it follows.
    follows = {name: followed_by(model, name) for name in numbers if name in model.definitions}
    for name in sorted(numbers, key=lambda name: len(follows.get(name, ()))):
        comes_along = not follows.get(name, frozenset()).isdisjoint([*numbers, *ties])
        if not (comes_along and _agrees(model, name, numbers[name])):
            model = _with_numbers(model, name, numbers[name])

    for name in [*ties, *numbers]:
        if is_idle(model, name) and (name in ties or not _agrees(original, name, numbers[name])):
            raise ModelError(
                f"Setting {name} would change nothing: no part of {model.name} uses it."
            )
    return model


def _checked_deadline(value: Value, unit: str) -> float:
    if isinstance(value, float) and value == math.inf:
        return value
    deadline = Param("deadline", valid=(0, math.inf)).checked(value)
    if unit == "s" and deadline >= _LONGEST_DEADLINE:
        raise ModelError(f"deadline={deadline:g} looks like milliseconds: give it in seconds.")
    return deadline


def _with_ties(model: FrozenModel, ties: Mapping[str, Expr], released: set[str]) -> FrozenModel:
    """`released` names the parameters that are about to get numbers."""
    for key, formula in ties.items():
        name, condition = parameter_in(key, model.declared)
        if condition is not None:
            raise ModelError(f"{key} takes a number. Only {name} as a whole can take a formula.")
        if name not in model.declared:
            raise unknown("parameter", name, [*model.declared, "deadline"])
        # A call that turns a tie round must undo the old one first, or they would make a circle.
        for other in released & model.definitions.keys() & names_read([formula], {}):
            if name in followed_by(model, other):
                model = model.replace(definitions=_without(model.definitions, other))
        model = _without_condition_values(model, name)
        values, definitions = _without(model.values, name), {**model.definitions, name: formula}
        model = declaring(model, formula, values=values, definitions=definitions)
    return model


def _by_parameter(
    model: FrozenModel, given: Mapping[str, Value]
) -> tuple[FrozenModel, dict[str, ByCondition]]:
    """The checked numbers, and the model with any conditions that they call for."""
    labelled: dict[str, ByCondition] = {}
    for key, value in given.items():
        name, label = parameter_in(key, model.declared)
        if name not in model.declared:
            raise unknown("parameter", name, [*model.declared, "deadline"])
        labelled.setdefault(name, {})[label] = model.declared[name].checked(value)
    labels = [[label for label in each if label is not None] for each in labelled.values()]
    if any(labels) and model.conditions.keys() <= {DEFAULT}:
        # A model with only the default condition suits any, as it does in a fit. The labels that
        # cross the most columns name the conditions, and the other labels must match those.
        names = max(filter(None, labels), key=lambda each: len(_levels(each[0])))
        usual = model.conditions.get(DEFAULT, Condition(DEFAULT))
        if names != list(model.conditions):
            model = model.replace(conditions={k: dataclasses.replace(usual, name=k) for k in names})
    numbers: dict[str, ByCondition] = {}
    for name, own in labelled.items():
        # From the widest label to the narrowest, which so has the last word
        for label in sorted(own, key=lambda label: len(_levels(label or ""))):
            conditions = [None] if label is None else _conditions_meant(model, name, label)
            numbers.setdefault(name, {}).update(dict.fromkeys(conditions, own[label]))
    return model, numbers


def _levels(label: str) -> list[str]:
    return [level for level in label.split(", ") if level != DEFAULT]


def _conditions_meant(model: FrozenModel, name: str, label: str) -> list[Any]:
    """The condition of that name, or else those that cross this level with others.

    A fit names its conditions like "congruent, early", and a value that varies like "a[early]".
    """
    if label in model.conditions:
        return [label]
    wanted, by_columns = _levels(label), dict[tuple[int, ...], list[str]]()
    for condition in model.conditions:
        levels = _levels(condition)
        places = ([k for k, level in enumerate(levels) if level == each] for each in wanted)
        for columns in itertools.product(*places):
            if len(set(columns)) == len(wanted) > 0:
                by_columns.setdefault(columns, []).append(condition)
    readings = list({tuple(each): each for each in by_columns.values()}.values())
    if not readings:
        missing = unknown(f"condition for {key_of(name, label)} named", label, model.conditions)
        raise UnknownNameError(f"{missing} A fit's own conditions are in fit.model.")
    if len(readings) > 1:  # Two columns have a level of this name. The one that `name` varies by?
        present = values_of(model, name)
        readings = [each for each in readings if len({present.get(c) for c in each}) == 1]
    if len(readings) != 1:
        example = key_of(name, next(iter(by_columns.values()))[0])
        raise ModelError(f"{key_of(name, label)} is ambiguous. Name whole conditions: {example}.")
    return readings[0]


def _agrees(model: FrozenModel, name: str, numbers: ByCondition) -> bool:
    """Whether the model has these values already."""
    present = values_of(model, name) if name in model.declared else {}
    for where in {*numbers, *present}:
        old = present.get(where, present.get(None))
        new = numbers.get(where, numbers.get(None, old))
        if old is None or new is None or not math.isclose(old, new, rel_tol=_AGREEMENT):
            return False
    return True


def _with_numbers(model: FrozenModel, name: str, numbers: ByCondition) -> FrozenModel:
    """One parameter untied and set. Conditions that `numbers` does not reach keep their value."""
    if None in numbers:
        model = _without_condition_values(model, name)
    elif name in model.definitions:
        numbers = values_of(model, name) | numbers
        if None not in numbers and numbers.keys() < model.conditions.keys():
            raise ModelError(
                f"{name} is the formula {model.definitions[name]}. To give it a number in some "
                f"conditions, give {name}=... for the others too."
            )
    if name in model.definitions:
        model = model.replace(definitions=_without(model.definitions, name))
    if None in numbers or name not in model.values:
        # If every condition has its own, the mean is for a condition that is added later.
        usual = numbers.get(None, sum(numbers.values()) / len(numbers))
        model = model.replace(values={**model.values, name: usual})
    own = {c: {**model.conditions[c].values, name: x} for c, x in numbers.items() if c is not None}
    return model.with_condition_values(own) if own else model


def _without_condition_values(model: FrozenModel, name: str) -> FrozenModel:
    rest = {k: _without(c.values, name) for k, c in model.conditions.items() if name in c.values}
    return model.with_condition_values(rest) if rest else model


def _without(mapping: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != name}
