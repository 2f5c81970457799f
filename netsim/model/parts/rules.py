"""Update rules: an element's state and net input in, its next state out."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...errors import ModelError
from ..expressions import symbols
from ..expressions.functions import clip, maximum, sigmoid, sqrt, where
from ..expressions.nodes import ELEMENT, Expr, Symbol, Value, as_expr, substitute
from .part import Part, field_names

STATE = Symbol("state", ELEMENT)
NET = Symbol("net", ELEMENT)
STIMULUS = Symbol("stimulus", ELEMENT)


@dataclass(frozen=True, eq=False)
class Rule(Part):
    """A traced update rule. Call it as `rule(state, net)` to use it inside another.

    A module starts at its rule's `rest`, unless it is given a `start`.
    """

    name: str
    update: Expr
    activation: Expr
    rest: Expr

    def __call__(self, state: Value, net: Value) -> Expr:
        return substitute(self.update, {STATE: state, NET: net})

    def describe(self) -> str:
        activation = "" if self.activation is STATE else f", activation {self.activation}"
        return f"{self.name} rule (next state {self.update}{activation})"


@dataclass(frozen=True, eq=False)
class BuiltInRule(Rule, ABC):
    """A rule whose own fields are its settings, from which it derives its formulas."""

    name: str = field(init=False)
    update: Expr = field(init=False)
    activation: Expr = field(init=False)
    rest: Expr = field(init=False)

    def __post_init__(self) -> None:
        update, activation = as_expr(self._next(STATE, NET)), as_expr(self._activation(STATE))
        vars(self).update(name=type(self).__name__.lower(), update=update, activation=activation)
        vars(self).setdefault("rest", as_expr(0))

    @abstractmethod
    def _next(self, state: Expr, net: Expr) -> Any: ...

    def _activation(self, state: Expr) -> Any:
        return state

    def describe(self) -> str:
        names = sorted(field_names(self, derived=False), key=lambda name: name == "rest")
        shown = ", ".join(f"{name} {getattr(self, name)}" for name in names)
        return f"{self.name} rule" + f" ({shown})" * bool(shown)


@dataclass(frozen=True, eq=False, kw_only=True)
class Grossberg(BuiltInRule):
    """The interactive activation rule of McClelland and Rumelhart (1981), after Grossberg."""

    decay: Expr
    rest: Expr
    floor: Expr
    ceiling: Expr

    def _next(self, state: Expr, net: Expr) -> Any:
        push = net * where(net > 0, self.ceiling - state, state - self.floor)
        return clip(state - self.decay * (state - self.rest) + push, self.floor, self.ceiling)


@dataclass(frozen=True, eq=False)
class Sign(BuiltInRule):
    """The rule of Hopfield (1982)."""

    def _next(self, state: Expr, net: Expr) -> Any:
        return where(net > 0, 1, where(net < 0, -1, state))


@dataclass(frozen=True, eq=False)
class Logistic(BuiltInRule):
    """The cascade rule of Cohen, Dunbar and McClelland (1990)."""

    rate: Expr
    gain: Expr
    bias: Expr

    def _next(self, state: Expr, net: Expr) -> Any:
        return state + self.rate * (net - state)

    def _activation(self, state: Expr) -> Any:
        return sigmoid(self.gain * (state + self.bias))


@dataclass(frozen=True, eq=False)
class Leaky(BuiltInRule):
    """An Euler-Maruyama step of Usher and McClelland's (2001) leaky integrator."""

    leak: Expr
    noise: Expr
    floor: Expr | None

    def _next(self, state: Expr, net: Expr) -> Any:
        moved = state * (1 - self.leak * symbols.dt) + net * symbols.dt
        moved += symbols.noise() * (self.noise * sqrt(symbols.dt))
        return moved if self.floor is None else maximum(moved, self.floor)


def rule(update: Callable[..., Any], activation: Callable[[Any], Any] | None = None) -> Rule:
    """Make a rule from plain functions. A module does this itself when given a function.

    Each function is called once, with symbols, and then runs as fast as a built-in rule.

    Args:
        update: Takes the state and the net input, and returns the next state. A third
            argument, if it needs one, is the part of the net input that comes from stimuli.
        activation: Takes the state and returns the activation, where the two differ.
    """
    name = getattr(update, "__name__", "custom").replace("<lambda>", "custom")
    if not callable(update):
        raise ModelError(f"A rule must be a function of the state and net input, not {update!r}.")
    if update in (grossberg, sign, logistic, leaky):
        raise ModelError(f"Call ns.{name} to make the rule: write ns.{name}(...).")
    wanted = sum(
        each.default is each.empty for each in inspect.signature(update).parameters.values()
    )
    if wanted not in (2, 3):
        raise ModelError(f"The {name} rule must take (state, net) or (state, net, stimulus).")
    return Rule(
        name,
        as_expr(update(*(STATE, NET, STIMULUS)[:wanted]), f"What the {name} rule returns"),
        as_expr(activation(STATE), f"The {name} rule's activation") if activation else STATE,
        as_expr(0),
    )


def grossberg(
    decay: Value, *, rest: symbols.ByElement = 0, floor: Value = 0, ceiling: Value = 1
) -> Rule:
    """Interactive activation: input pushes towards the ceiling or the floor, decay towards rest.

    Args:
        decay: The share of the way to rest that an element moves each step.
        rest: The resting level, where elements also start: a value, or numbers by element
            (others 0).
        floor: The lowest activation.
        ceiling: The highest activation.
    """
    resting = symbols.by_element(rest, "rest")
    for level in rest.values() if isinstance(rest, Mapping) else [rest]:
        if as_expr((level < floor) | (level > ceiling)).is_number(1):
            raise ModelError(
                f"A resting level of {level} is outside the range from floor={floor} to "
                f"ceiling={ceiling}. Give ns.grossberg a wider range."
            )
    return Grossberg(
        decay=as_expr(decay, "decay"),
        rest=resting,
        floor=as_expr(floor, "floor"),
        ceiling=as_expr(ceiling, "ceiling"),
    )


def sign() -> Rule:
    """Hopfield's rule: +1 or -1 with the net input, and unchanged when that is zero."""
    return Sign()


def logistic(rate: Value = 1, *, gain: Value = 1, bias: Value = 0) -> Rule:
    """The logistic of a running average of the net input.

    The state is that average, which moves by `rate` of the way each step. The activation is
    sigmoid(gain * (state + bias)).
    """
    return Logistic(as_expr(rate, "rate"), as_expr(gain, "gain"), as_expr(bias, "bias"))


def leaky(leak: Value = 0, *, noise: Value = 0, floor: Value | None = 0) -> Rule:
    """Leaky integration: dx = (net - leak * x) dt + noise * dW, never below `floor`."""
    lowest = None if floor is None else as_expr(floor, "floor")
    return Leaky(as_expr(leak, "leak"), as_expr(noise, "noise"), lowest)
