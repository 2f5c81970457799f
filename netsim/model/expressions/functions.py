"""Mathematical functions that take numbers, arrays and expressions alike."""

import math
from typing import Any

from .nodes import OPERATIONS, Expr, build


def _apply(op: str, *args: Any) -> Any:
    if any(isinstance(arg, Expr) for arg in args):
        return build(op, *args)
    return OPERATIONS[op](*args)[()]


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """`then` where `condition` holds, else `otherwise`. Rules and drifts use it for `if`."""
    return _apply("where", condition, then, otherwise)


def minimum(x: Any, y: Any) -> Any:
    """The smaller of two values."""
    return _apply("minimum", x, y)


def maximum(x: Any, y: Any) -> Any:
    """The larger of two values."""
    return _apply("maximum", x, y)


def clip(x: Any, low: Any, high: Any) -> Any:
    """`x`, held between `low` and `high`."""
    return minimum(maximum(x, low), high)


def floor(x: Any) -> Any:
    """`x` rounded down to a whole number."""
    return _apply("floor", x)


def sqrt(x: Any) -> Any:
    """The square root."""
    return _apply("sqrt", x)


def exp(x: Any) -> Any:
    """The exponential."""
    return _apply("exp", x)


def log(x: Any) -> Any:
    """The natural logarithm."""
    return _apply("log", x)


def sin(x: Any) -> Any:
    """The sine of an angle in radians."""
    return _apply("sin", x)


def cos(x: Any) -> Any:
    """The cosine of an angle in radians."""
    return sin(x + math.pi / 2)


def sigmoid(x: Any) -> Any:
    """The logistic function, 1 / (1 + exp(-x))."""
    return 1 / (1 + exp(-x))


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return 2 * sigmoid(2 * x) - 1


def normal_cdf(x: Any) -> Any:
    """The area of the standard normal distribution below `x`."""
    return _apply("normal_cdf", x)
