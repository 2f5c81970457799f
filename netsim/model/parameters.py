"""A model's parameters: declaring them, and the values that its conditions really use."""

from collections.abc import Mapping
from typing import Any

from ..errors import ModelError
from .expressions.definitions import definer, names_read, refuse_circles
from .expressions.nodes import Expr
from .expressions.symbols import Factor
from .frozen import FrozenModel
from .parts.part import declared_in


def declaring(model: FrozenModel, *parts: Any, **changes: Any) -> FrozenModel:
    """The model with some fields changed, and with the parameters that `parts` mention."""
    declared, values = dict(model.declared), dict(changes.get("values", model.values))
    definitions = dict(changes.get("definitions", model.definitions))

    def declare(part: Any) -> None:
        for param in declared_in(part):
            known = declared.get(param.name)
            if known is not None and (known is param or param.default is None):
                continue
            if known is not None and known.default is not None:
                if repr(known.default) != repr(param.default):
                    raise ModelError(
                        f"{param.name} is declared twice, as {known.default} and {param.default}. "
                        f"Write ns.Param({param.name!r}) to refer to it."
                    )
                continue
            if param.name == "deadline":
                raise ModelError(
                    "A parameter cannot be named deadline, as set(deadline=...) means the time "
                    "after which a response counts as none."
                )
            declared[param.name] = param
            if param.name in values or param.name in definitions:  # It was set before this.
                continue
            if isinstance(param.default, Expr):
                definitions[param.name] = param.default
                declare(param.default)
            elif param.default is not None:
                values[param.name] = param.default

    declare(parts)
    refuse_circles(definitions)
    changes |= {"declared": declared, "values": values, "definitions": definitions}
    return model.replace(**changes)


def is_idle(model: FrozenModel, name: str) -> bool:
    """Whether nothing reads a parameter. Until it has a response rule, a model is being built."""
    return model.response is not None and name not in model.used_names


def followed_by(model: FrozenModel, name: str) -> frozenset[str]:
    """The parameters and factors that a tied parameter follows."""
    return names_read([model.definitions[name]], model.definitions)


def values_of(model: FrozenModel, name: str) -> dict[str | None, float]:
    """A parameter's value in each condition that has its own, and under None that of the rest.

    It is empty for one that is tied to a factor, to time or to anything else that is no parameter.
    """
    if name in model.plain_names and name in model.values:
        return {None: model.values[name]}
    sources = followed_by(model, name) if name in model.definitions else frozenset([name])
    if name in model.definitions and any(isinstance(model.declared[s], Factor) for s in sources):
        return {}
    own: dict[str | None, Mapping[str, float]] = {
        c.name: c.values for c in model.conditions.values() if not sources.isdisjoint(c.values)
    }
    if len(own) < max(len(model.conditions), 1):
        own = {None: {}, **own}
    found = {where: _value(model, name, given) for where, given in own.items()}
    return {where: value for where, value in found.items() if value is not None}


def _value(model: FrozenModel, name: str, given: Mapping[str, float]) -> float | None:
    if name not in model.definitions:
        return given.get(name, model.values.get(name))
    formula = definer({**model.values, **given, **model.definitions})(model.declared[name])
    return formula.data if formula.op == "number" else None


def key_of(name: str, condition: str | None) -> str:
    return name if condition is None else f"{name}[{condition}]"


def params_of(model: FrozenModel) -> dict[str, float]:
    """Every value of a parameter that the model uses, by the key that `set` takes for it."""
    return {
        key_of(name, condition): value
        for name, param in model.declared.items()
        if not (isinstance(param, Factor) or is_idle(model, name))
        for condition, value in values_of(model, name).items()
    }
