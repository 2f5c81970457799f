"""Mathematical functions that take numbers, arrays and expressions alike."""

import math
from typing import Any, TypeAlias

from .nodes import OPERATIONS, Expr, build

Result: TypeAlias = Expr | Any
"""An expression if any argument is one, and otherwise a number or an array."""


def _apply(op: str, *args: Any) -> Result:
    if any(isinstance(arg, Expr) for arg in args):
        return build(op, *args)
    return OPERATIONS[op](*args)[()]


def where(condition: Any, then: Any, otherwise: Any) -> Result:
    """`then` where `condition` holds, else `otherwise`. Rules and drifts use it for `if`."""
    return _apply("where", condition, then, otherwise)


def minimum(x: Any, y: Any) -> Result:
    """The smaller of two values."""
    return _apply("minimum", x, y)


def maximum(x: Any, y: Any) -> Result:
    """The larger of two values."""
    return _apply("maximum", x, y)


def clip(x: Any, low: Any, high: Any) -> Result:
    """`x`, held between `low` and `high`."""
    return minimum(maximum(x, low), high)


def floor(x: Any) -> Result:
    """`x` rounded down to a whole number."""
    return _apply("floor", x)


def sqrt(x: Any) -> Result:
    """The square root."""
    return _apply("sqrt", x)


def exp(x: Any) -> Result:
    """The exponential."""
    return _apply("exp", x)


def log(x: Any) -> Result:
    """The natural logarithm."""
    return _apply("log", x)


def sin(x: Any) -> Result:
    """The sine of an angle in radians."""
    return _apply("sin", x)


def cos(x: Any) -> Result:
    """The cosine of an angle in radians."""
    return sin(x + math.pi / 2)


def sigmoid(x: Any) -> Result:
    """The logistic function, 1 / (1 + exp(-x))."""
    return 1 / (1 + exp(-x))


def tanh(x: Any) -> Result:
    """The hyperbolic tangent."""
    return 2 * sigmoid(2 * x) - 1


def normal_cdf(x: Any) -> Result:
    """The area of the standard normal distribution below `x`."""
    return _apply("normal_cdf", x)
