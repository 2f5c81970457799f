"""What an accumulator's formulas say about how it can be solved."""

from collections.abc import Sequence

from ...model import (
    ACCUMULATOR,
    ACTIVATION,
    COMPARISONS,
    DRAW,
    NOISE,
    TIME,
    Accumulator,
    Condition,
    Expr,
    Structure,
    Value,
    as_expr,
    find,
    formulas,
    is_affine,
    rewriter,
    substitute,
    t,
    walk,
)
from ..stepping.netlowering import is_deterministic

_MOST_DRAWS = 4


def is_solvable(structure: Structure, condition: Condition, node: Accumulator) -> bool:
    """Whether, given its draws and any selector's outcome, its drive is known in advance."""
    parts = list(formulas(node))
    first_bounds = substitute(node.start * node.separation, {t: 0})
    return not (
        any(part.depends & NOISE for part in parts)
        or find("evidence", *parts)
        or (node.separation + node.noise).depends & ACCUMULATOR
        or node.separation.depends & ACTIVATION
        or first_bounds.depends & ~DRAW
        or any(
            n.op in (*COMPARISONS, "floor") and n.depends & TIME for n in walk([node.separation])
        )
        or (find("activation", *parts) and not is_deterministic(structure, condition))
        or len(find("draw", *parts)) > _MOST_DRAWS
        or any(map(_is_too_abrupt, walk(parts)))
    )


def _is_too_abrupt(node: Expr) -> bool:
    """A jump or a bend that falls between quadrature nodes, or a jump at an unknown time."""
    if node.depends == DRAW:
        return node.op in (*COMPARISONS, "floor", "minimum", "maximum", "absolute")
    if not node.depends & TIME or node.depends & ACTIVATION:
        return False
    return node.op == "floor" or (node.op in COMPARISONS and not all(map(_is_line, node.args)))


def _is_line(formula: Expr) -> bool:
    return not formula.depends & ACTIVATION and is_affine(formula, lambda leaf: leaf is t)


def at_first(formula: Expr) -> Expr:
    return rewriter(lambda node: {"t": 0, "activation": 1}.get(node.op))(formula)


def reach_of(formula: Expr, draw: Expr, at_rest: dict[Expr, Value]) -> Expr:
    """How far a draw of its usual size moves a formula, or 0 if that is not one fixed number."""

    def slope(node: Expr) -> Expr | float | None:
        if node is draw:
            return draw.args[0]
        is_term = node.op in ("add", "subtract")
        if is_term and sum(draw in set(walk([arg])) for arg in node.args) == 1:
            return rewrite(next(arg for arg in node.args if draw in set(walk([arg]))))
        return at_rest.get(node)

    rewrite = rewriter(slope)
    moved = rewrite(formula)
    return (
        abs(moved) if is_affine(formula, lambda n: n is draw) and not moved.depends else as_expr(0)
    )


def breaks_in(outputs: Sequence[Expr]) -> list[Expr]:
    """The times at which straight lines cross, or at which a smooth pulse made of one is centred.

    The solver lands on each of them, so it cannot step over a brief event.
    """
    lines = []
    for node in walk(outputs):
        if node.op in (*COMPARISONS, "minimum", "maximum"):
            lines.append(node.args[0] - node.args[1])
        elif node.op in ("absolute", "exp", "normal_cdf", "power") or (
            node.op == "multiply" and node.args[1].depends & TIME
        ):
            lines.append(node.args[0])
    ends = [
        (substitute(line, {t: 0}), substitute(line, {t: 1}))
        for line in lines
        if line.depends & TIME and _is_line(line)
    ]
    return [first / (first - second) for first, second in ends if not first.is_number(0)]
