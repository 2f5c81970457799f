"""Parameters that are tied to formulas of others."""

from collections.abc import Callable, Iterable, Mapping

from ...errors import ModelError
from .nodes import Expr, Value, as_expr, rewriter
from .traversal import find


def definer(definitions: Mapping[str, Value]) -> Callable[[Expr], Expr]:
    """A function that replaces each defined parameter in a formula by its definition."""
    open_names: list[str] = []

    def definition(node: Expr) -> Expr | None:
        if node.op != "input" or node.data not in definitions:
            return None
        if node.data in open_names:
            raise ModelError(f"{node.data} is defined in terms of itself.")
        open_names.append(node.data)
        defined = rewrite(as_expr(definitions[node.data]))
        open_names.pop()
        return defined

    rewrite = rewriter(definition)
    return rewrite


def refuse_circles(definitions: Mapping[str, Expr]) -> None:
    define = definer(definitions)
    for formula in definitions.values():
        define(formula)


def names_read(roots: Iterable[Expr], definitions: Mapping[str, Expr]) -> frozenset[str]:
    """The parameters and factors that formulas read, directly or through definitions."""
    names: set[str] = set()
    while new := {node.data for node in find("input", *roots)} - names:
        names |= new
        roots = [definitions[name] for name in new if name in definitions]
    return frozenset(names)
