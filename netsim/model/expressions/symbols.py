"""The leaves of expressions: parameters, factors, time and random draws."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

from ...errors import ModelError
from .nodes import DRAW, ELEMENT, NOISE, TIME, Expr, Symbol, Value, as_expr

t = Symbol("t", TIME)
"""Seconds since the clock started."""

dt = Symbol("dt")
"""The length of the network's step, in seconds."""

ByElement: TypeAlias = Value | Mapping[str, float]
"""One value for a whole module, or numbers by element."""

PARAM_OPTIONS = ("default", "search", "free", "valid", "seconds", "by", "widens")

_LONGEST_PLAUSIBLE_SECONDS = 10.0  # No stage of a trial takes so long, so more is milliseconds.


class Param(Expr):
    """A named number that can be set, swept and fitted without rebuilding the model.

    Args:
        name: Its name in `model.params`, `model.set` and fits.
        default: Its value, or an expression that it follows until it is set. With none, this
            refers to a parameter of the same name that is declared elsewhere in the model.
        search: The range in which a fit looks for it. Either end may be a formula of parameters.
        free: Whether a fit frees it unasked. By default it does if `search` is given.
        valid: The values that make sense. Others are refused.
        seconds: Whether it is a time, so that milliseconds given by mistake are refused.
        by: A column of the data. A fit gives each of that column's levels its own value.
        widens: Whether a fit may go beyond `search` if the data call for it. It never goes beyond
            `valid`, nor past 0.
    """

    name: str
    default: Value | None
    search: tuple[Value, Value] | None
    free: bool
    valid: tuple[float, float]
    seconds: bool
    by: str | None
    widens: bool

    def __init__(
        self,
        name: str,
        default: Value | None = None,
        search: tuple[Value, Value] | None = None,
        *,
        free: bool | None = None,
        valid: tuple[float, float] = (-math.inf, math.inf),
        seconds: bool = False,
        by: str | None = None,
        widens: bool = False,
    ) -> None:
        super().__init__("input", data=name)
        vars(self).update(
            name=name,
            search=None if search is None else tuple(search),
            free=search is not None if free is None else bool(free),
            valid=tuple(valid),
            seconds=bool(seconds),
            by=tuple(by) if isinstance(by, list) else by,
            widens=bool(widens),
        )
        if isinstance(default, Expr) and default.op == "number":
            default = default.data
        is_number = default is not None and not isinstance(default, Expr)
        vars(self)["default"] = self.checked(default) if is_number else default

    def checked(self, value: object) -> float:
        """`value` as a float, if this parameter can take it."""
        # `float` comes first because a check against the abstract class `Real` is slow.
        if not isinstance(value, (float, Real)) or not math.isfinite(value):
            raise ModelError(f"{self.name} must be a finite number, not {value!r}.")
        number, (low, high) = float(value), self.valid
        if self.seconds and abs(number) >= _LONGEST_PLAUSIBLE_SECONDS:
            raise ModelError(
                f"{self.name}={number:g} looks like milliseconds, but times are in seconds. "
                f"Did you mean {self.name}={number / 1000:g}?"
            )
        if not low <= number <= high:
            allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise ModelError(f"{self.name}={number:g} is impossible: it must be {allowed}.")
        return number


class Factor(Param):
    """A number that each condition gives, or in a fit the data's column of the same name."""

    def __init__(self, name: str, default: float | None = None) -> None:
        super().__init__(name, default)


def noise() -> Expr:
    """A standard normal value, drawn afresh at every step and, in a rule, for every element."""
    return Expr("noise", depends=NOISE)


def normal(sd: Value, shared: Value = 0) -> Expr:
    """A normal value with mean 0, drawn once a trial.

    Args:
        sd: Its standard deviation.
        shared: The share of its variance that belongs to the item, and so is common to every
            presentation of that item.
    """
    return draw("normal", sd, shared)


def uniform(width: Value, shared: Value = 0) -> Expr:
    """A value between -width/2 and width/2, drawn once a trial. See `normal` for `shared`."""
    return draw("uniform", width, shared)


def beta(sd: Value, shared: Value = 0) -> Expr:
    """A symmetric beta value between -1/2 and 1/2, drawn once a trial.

    Beta(α, α) has `sd` = 1 / sqrt(8α + 4). See `normal` for `shared`.
    """
    return draw("beta", sd, shared)


def truncated_normal(sd: Value, above: Value, shared: Value = 0) -> Expr:
    """`normal(sd)`, but only its values that lie `above` a limit. See `normal` for `shared`.

    So `v + ns.truncated_normal(sv, above=-v)` is a normal drift that is always positive.
    """
    return draw("truncated_normal", sd, shared, above)


def gamma(sd: Value, shape: Value, shared: Value = 0) -> Expr:
    """A gamma value less its mean, drawn once a trial. See `normal` for `shared`.

    It is skewed to the right, and never below -sd * sqrt(shape). A `shape` of 1 is the
    exponential, and a large one is nearly normal.
    """
    return draw("gamma", sd, shared, shape)


def draw(kind: str, spread: Value, shared: Value, *shape: Value) -> Expr:
    """A draw's arguments are its spread, its shared part, and any number that sets its shape."""
    args = (
        as_expr(spread, f"The spread of ns.{kind}"),
        as_expr(shared, "shared"),
        *(as_expr(each, f"The second argument of ns.{kind}") for each in shape),
    )
    if any(arg.depends for arg in args):
        raise ModelError(f"ns.{kind} is drawn once a trial, so its arguments must be fixed.")
    return args[0] if args[0].is_number(0) else Expr("draw", args, kind, DRAW)


def each(values: Sequence[float] | Mapping[str, float], default: float = 0.0) -> Expr:
    """A number for each element of a module, for use in its rule, bias or start.

    Args:
        values: One number an element, in order or by name.
        default: The number for the elements that a mapping leaves out.
    """
    given = {str(k): v for k, v in values.items()} if isinstance(values, Mapping) else list(values)
    return Expr("each", data=(given, default), depends=ELEMENT)


def by_element(values: ByElement, what: str, others: Value = 0) -> Expr:
    """`values` as a formula. The elements that a mapping leaves out get `others`."""
    if not isinstance(values, Mapping):
        return as_expr(values, what)
    left_out = each(dict.fromkeys(values, 0), default=1)
    return each(values) + left_out * others
