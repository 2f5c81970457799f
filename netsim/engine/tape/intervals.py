"""Interval arithmetic (Moore, 1966): formulas for the least and the most that a formula can be.

The bounds are never too tight, so no spike can hide between them. They are too loose where a
variable appears twice, by an amount that shrinks with the width of its interval.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from ...model import Expr, as_expr, clip, maximum, minimum, walk, where
from ...model.expressions.nodes import OPERATIONS, build

_HUGE = 1e100  # Stands for infinity, whose product with 0 would be NaN.


class Interval(NamedTuple):
    low: Any
    high: Any

    @property
    def width(self) -> Any:
        return 0 if self.low is self.high else self.high - self.low


def enclose(formula: Expr, leaf: Callable[[Expr], Interval | None]) -> Interval:
    """The interval of a formula, given that of each `leaf`. None leaves a leaf as it is."""
    found: dict[Expr, Interval] = {}
    for node in walk([formula], lambda node: node.args if node.op in OPERATIONS else ()):
        if node.op not in OPERATIONS:
            found[node] = leaf(node) or Interval(node, node)
            continue
        args = [found[arg] for arg in node.args]
        if all(arg.low is arg.high for arg in args):
            found[node] = Interval(point := build(node.op, *(arg.low for arg in args)), point)
        else:
            found[node] = _apply(node.op, *args)
    return found[formula]


def _apply(op: str, *args: Interval) -> Interval:
    x, y = args[0], args[-1]
    match op:
        case "add" | "minimum" | "maximum" | "floor" | "normal_cdf":  # They rise with each term.
            return Interval(*(build(op, *ends) for ends in zip(*args, strict=True)))
        case "exp":
            return Interval(*(minimum(build(op, end), _HUGE) for end in x))
        case "subtract":
            return Interval(x.low - y.high, x.high - y.low)
        case "multiply" if x is y:
            return _hull([end * end for end in _extremes(x)])
        case "multiply":
            return _hull([a * b for a in _ends(x) for b in _ends(y)])
        case "divide":
            low, high = _hull([_finite(a / b) for a in _ends(x) for b in _ends(y)])
            has_pole = (y.low <= 0) & (y.high >= 0) & (abs(x.low) + abs(x.high) > 0)
            return Interval(where(has_pole, -_HUGE, low), where(has_pole, _HUGE, high))
        case "power":
            return _hull([_finite(a**b) for a in _extremes(x) for b in _ends(y)])
        case "absolute" | "sqrt" | "log":
            return _hull([_finite(build(op, end)) for end in _extremes(x)])
        case "sin":  # Its slope is at most 1.
            middle = build(op, (x.low + x.high) / 2)
            return Interval(maximum(middle - x.width / 2, -1), minimum(middle + x.width / 2, 1))
        case "less" | "less_equal":
            return Interval(build(op, x.high, y.low), build(op, x.low, y.high))
        case "equal":
            return Interval(
                (x.low >= y.high) & (x.high <= y.low), (x.low <= y.high) & (x.high >= y.low)
            )
        case "where":
            always, ever = (x.low > 0) | (x.high < 0), abs(x.low) + abs(x.high)
            either = _hull([*_ends(args[1]), *_ends(y)])
            ends = zip(args[1], either, y, strict=True)
            return Interval(*(where(always, a, where(ever, b, c)) for a, b, c in ends))
    raise NotImplementedError(f"{op} has no rule for intervals.")


def _ends(x: Interval) -> list[Any]:
    return [x.high] if x.low is x.high else [x.high, x.low]


def _extremes(x: Interval) -> list[Any]:
    """Where a function that turns only at 0 can be least or most."""
    return [x.high] if x.low is x.high else [x.high, clip(as_expr(0), x.low, x.high), x.low]


def _hull(values: list[Any]) -> Interval:
    """The tape's minimum and maximum skip a NaN after the first value, such as a root below 0."""
    return Interval(reduce(minimum, values), reduce(maximum, values))


def _finite(value: Any) -> Any:
    return clip(value, -_HUGE, _HUGE)
