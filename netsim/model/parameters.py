"""The part of a model that holds its parameters and their values."""

from __future__ import annotations

import math
from typing import Any, Self

from ..errors import ModelError, unknown
from .expressions.nodes import Expr, Value
from .expressions.symbols import Factor, Param
from .structure import declared_in, definer

_LONGEST_DEADLINE = 100.0


class Parameterised:
    """Named parameters, each with a value or a defining formula."""

    def __init__(self) -> None:
        self.declared: dict[str, Param] = {}
        self.values: dict[str, float] = {}
        self.definitions: dict[str, Expr] = {}
        self.reported: dict[str, Expr] = {}
        self.deadline = math.inf
        self.unit = "s"
        self._derived: dict[str, Any] = {}

    @property
    def params(self) -> dict[str, float]:
        """The value of each parameter that has one."""
        values = self.values
        if self.definitions:
            define = definer({**values, **self.definitions})
            defined = {name: define(self.declared[name]) for name in self.definitions}
            values = values | {name: f.data for name, f in defined.items() if f.op == "number"}
        return {
            name: values[name]
            for name, param in self.declared.items()
            if name in values and not isinstance(param, Factor)
        }

    def set(self, /, **values: Value) -> Self:
        """A copy of the model with other values. The model itself is unchanged.

        A parameter takes a number, or a formula of other parameters, factors and `ns.t`.
        `deadline` sets the time after which a response counts as none.
        """
        changed = self.copy()
        for name, value in values.items():
            if name == "deadline":
                changed.deadline = self._checked_deadline(value)
            elif name not in changed.declared:
                raise unknown("parameter", name, [*self.declared, "deadline"])
            elif isinstance(value, Expr):
                changed._define(name, value)
            else:
                changed.values[name] = changed.declared[name].checked(value)
                if changed.definitions.pop(name, None) is not None:
                    changed._derived = {}
        return changed

    def declare(self, *parts: Any) -> None:
        """Make parameters known to the model, in this order, though nothing may use them yet."""
        self.forget()
        for param in declared_in(parts):
            known = self.declared.get(param.name)
            if known is not None and (known is param or param.default is None):
                continue
            if known is not None and known.default is not None:
                if repr(known.default) != repr(param.default):
                    raise ModelError(
                        f"{param.name} is declared twice, as {known.default} and {param.default}. "
                        f"Write ns.Param({param.name!r}) to refer to it."
                    )
                continue
            self.declared[param.name] = param
            if isinstance(param.default, Expr):
                self._define(param.name, param.default)
            elif param.default is not None:
                self.values[param.name] = param.default

    def report(self, **formulas: Expr) -> None:
        """Name formulas of the parameters for a fit to report, such as a well-measured ratio."""
        self.reported.update(formulas)

    def copy(self) -> Self:
        """A copy that can be added to without changing this model."""
        twin = object.__new__(type(self))
        twin.__dict__ = {
            k: v.copy() if type(v) in (dict, list) else v for k, v in vars(self).items()
        }
        twin._derived = self._derived
        return twin

    def forget(self) -> None:
        """Drop what was derived from the declaration, after a part of it has been changed."""
        self._derived = {}

    def _checked_deadline(self, value: Value) -> float:
        if isinstance(value, float) and value == math.inf:
            return value
        deadline = Param("deadline", valid=(0, math.inf)).checked(value)
        if self.unit == "s" and deadline >= _LONGEST_DEADLINE:
            raise ModelError(f"deadline={deadline:g} looks like milliseconds: give it in seconds.")
        return deadline

    def _define(self, name: str, formula: Expr) -> None:
        self.values.pop(name, None)
        self.definitions[name] = formula
        self.declare(formula)
        definer(self.definitions)(formula)
