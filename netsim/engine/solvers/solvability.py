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
    find,
    formulas,
    is_affine,
    substitute,
    t,
    walk,
)
from ..stepping.netlowering import is_deterministic

_MOST_DRAWS = 4  # Each multiplies the number of solutions, so with more it is quicker to simulate.
_KINDS_WITH_NODES = "normal", "uniform", "beta"  # Those that `quadrature` integrates over.


def is_solvable(structure: Structure, condition: Condition, node: Accumulator) -> bool:
    """Whether, given its draws and any selector's outcome, its drive is known in advance."""
    parts = list(formulas(node))
    draws = find("draw", *parts)
    return (
        is_known_in_advance(structure, condition, parts)
        and moves_gradually(node.separation)
        and not node.noise.depends & ACCUMULATOR
        and not substitute(node.start * node.separation, {t: 0}).depends & ~DRAW
        and len(draws) <= _MOST_DRAWS
        and all(draw.data in _KINDS_WITH_NODES for draw in draws)
    )


def is_known_in_advance(structure: Structure, condition: Condition, parts: list[Expr]) -> bool:
    """Whether formulas read nothing random but draws and outcomes, and jump only at known times."""
    return not (
        any(part.depends & NOISE for part in parts)
        or find("evidence", *parts)
        or (find("activation", *parts) and not is_deterministic(structure, condition))
        or any(map(_is_too_abrupt, walk(parts)))
    )


def moves_gradually(bound: Expr) -> bool:
    """Whether a bound follows only the time, and never jumps."""
    jumps = any(n.op in (*COMPARISONS, "floor") and n.depends & TIME for n in walk([bound]))
    return not (jumps or bound.depends & (ACCUMULATOR | ACTIVATION))


def _is_too_abrupt(node: Expr) -> bool:
    """A jump or a bend that falls between quadrature nodes, or a jump at an unknown time."""
    if node.depends == DRAW:
        return node.op in (*COMPARISONS, "floor", "minimum", "maximum", "absolute")
    if not node.depends & TIME or node.depends & ACTIVATION:
        return False
    return node.op == "floor" or (node.op in COMPARISONS and not all(map(is_line, node.args)))


def is_line(formula: Expr) -> bool:
    """Whether it is a straight line in time, whose crossings can be found exactly."""
    return not formula.depends & ACTIVATION and is_affine(formula, lambda leaf: leaf is t)


def _pieces(formula: Expr) -> list[Expr]:
    """What a formula may equal, looking through one clipping, so that a ramp has both corners."""
    return list(formula.args) if formula.op in ("minimum", "maximum") else [formula]


def breaks_in(outputs: Sequence[Expr]) -> list[Expr]:
    """The times at which straight lines cross, or at which a smooth pulse made of one is centred.

    A step ends on each of them, so that a likelihood is continuous in the time of a jump.
    """
    lines = []
    for node in walk(outputs):
        if node.op in (*COMPARISONS, "minimum", "maximum"):
            lines += [a - b for a in _pieces(node.args[0]) for b in _pieces(node.args[1])]
        elif node.op in ("absolute", "exp", "normal_cdf", "power") or (
            node.op == "multiply" and node.args[1].depends & TIME
        ):
            lines.append(node.args[0])
    ends = [
        (substitute(line, {t: 0}), substitute(line, {t: 1}))
        for line in lines
        if line.depends & TIME and is_line(line)
    ]
    return [first / (first - second) for first, second in ends if not first.is_number(0)]
