"""The derivatives of formulas in time, as formulas."""

import math
from collections.abc import Callable, Mapping, Sequence

from ...model import (
    COMPARISONS,
    Expr,
    Value,
    as_expr,
    cos,
    exp,
    floor,
    log,
    minimum,
    t,
    walk,
    where,
)
from .solvability import is_line

# A jump has no slope. One at an unknown time is given this slope at its very moment, where only
# interval arithmetic sees it. That shortens the steps there to about 0.1 ms, until the looks do.
_JUMP = 1e4
_LARGEST_EXPONENT = 600.0  # Far out on a sigmoid, a larger one would give infinity times 0.


def slopes_of(formulas: Sequence[Expr], known: Mapping[Expr, Expr]) -> list[Expr]:
    """Each formula's derivative, given those of the leaves that change, other than the time."""
    zero, slopes = as_expr(0), {t: as_expr(1), **known}
    for node in walk(formulas):
        if node not in slopes:
            inner = [slopes[arg] for arg in node.args]
            is_fixed = all(slope.is_number(0) for slope in inner)
            slopes[node] = zero if is_fixed else as_expr(_chain_rule(node, *inner))
    return [slopes[formula] for formula in formulas]


def _chain_rule(node: Expr, *slopes: Expr) -> Expr:
    a, b, da, db = node.args[0], node.args[-1], slopes[0], slopes[-1]
    if node.op in COMPARISONS:  # Where lines cross a step ends anyway.
        return as_expr(0) if is_line(a - b) else as_expr(_JUMP * (a == b))
    rules: dict[str, Callable[[], Value]] = {
        "add": lambda: da + db,
        "subtract": lambda: da - db,
        "multiply": lambda: 2 * a * da if a is b else da * b + a * db,
        "divide": lambda: (da - node * db) / b,
        # A fixed 0 under a root or a power has no slope, though the rule would give 0 / 0.
        "power": lambda: where(b * da, b * a ** (b - 1) * da, 0) + where(db, node * log(a) * db, 0),
        "sqrt": lambda: where(da, da / (2 * node), 0),
        "minimum": lambda: where(a < b, da, db),
        "maximum": lambda: where(a < b, db, da),
        "where": lambda: where(a, slopes[1], db) + da * (node.args[1] - b),
        "absolute": lambda: where(a < 0, -da, da),
        "floor": lambda: _JUMP * (floor(a) == a),
        "exp": lambda: exp(minimum(a, _LARGEST_EXPONENT)) * da,
        "log": lambda: da / a,
        "sin": lambda: cos(a) * da,
        "normal_cdf": lambda: exp(-0.5 * (a * a)) * (da / math.sqrt(2 * math.pi)),
    }
    return as_expr(rules[node.op]())
