"""Formulas and models as readable text."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from .expressions.nodes import Expr, walk

if TYPE_CHECKING:
    from .network import Network

_INFIX = {
    "less": (" < ", 0),
    "less_equal": (" <= ", 0),
    "equal": (" == ", 0),
    "add": (" + ", 1),
    "subtract": (" - ", 1),
    "multiply": (" * ", 2),
    "divide": (" / ", 2),
    "power": (" ** ", 3),
}
_CHAINED = (" + ", " - ", " * ", " / ")
_ATOM = 9
_LONGEST_FORMULA = 400
_MOST_LISTED = 12


def formula(root: Expr) -> str:
    """`root` as it would be typed."""
    shown: dict[Expr, tuple[str, int]] = {}
    for node in walk([root]):
        text, rank = _show(node, [shown[arg] for arg in node.args])
        shown[node] = text[:_LONGEST_FORMULA] + "..." * (len(text) > _LONGEST_FORMULA), rank
    return shown[root][0]


def _show(node: Expr, args: list[tuple[str, int]]) -> tuple[str, int]:
    if node.op in _INFIX:
        symbol, rank = _INFIX[node.op]
        (left, left_rank), (right, right_rank) = args
        needs_brackets = left_rank < rank if symbol in _CHAINED else left_rank <= rank
        left = f"({left})" if needs_brackets else left
        right = f"({right})" if right_rank <= rank else right
        negated = node.op == "subtract" and node.args[0].is_number(0)
        return f"-{right}" if negated else left + symbol + right, rank
    match node.op:
        case "number":
            return f"{node.data:g}", _ATOM if node.data >= 0 else _INFIX["power"][1]
        case "input":
            return node.data, _ATOM
        case "draw":
            return f"{node.data}({args[0][0]})", _ATOM
        case "activation":
            return node.data.label, _ATOM
        case "evidence" | "outcome":
            return f"{node.data}.{node.op}", _ATOM
    return node.op + (f"({', '.join(text for text, _ in args)})" if args else ""), _ATOM


def _listed(items: list[str]) -> str:
    more = f", ... ({len(items)} in all)" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def description(net: Network) -> str:
    """Everything that was declared, a line for each part."""
    links: dict[str, list[str]] = {}
    for block in net.links:
        links.setdefault(f"{block.source} -> {block.target}", []).append(
            f"{len(block.scales)} × {block.describe()}"
        )
    values = [f"{name} = {value:g}" for name, value in net.values.items()]
    values += [f"{name} = {value}" for name, value in net.definitions.items()]
    sections = {
        "modules": [
            f"{module.name}: {_listed(list(module.elements))}; {module.rule.name} rule"
            + ("" if module.inhibition.is_number(0) else f"; inhibition {module.inhibition}")
            for module in net.modules.values()
        ],
        "links": [f"{route}: {', '.join(blocks)}" for route, blocks in links.items()],
        "accumulators": [
            f"{node.name}: drift {node.drift}; separation {node.separation}; "
            f"start {node.start}; noise {node.noise}"
            for node in net.accumulators.values()
        ],
        "response": [
            f"{net.response.describe()} among {_listed(list(net.response.names))}; "
            f"non-decision time {net.nondecision}"
        ]
        if net.response
        else [],
        "conditions": [_listed(list(net.conditions))] if net.conditions else [],
        "parameters": [", ".join(values)] if values else [],
    }
    timing = f" ({net.update} steps of {net.step})" if net.modules else ""
    lines = [net.name + timing]
    for title, entries in sections.items():
        lines += [f"  {title}"] * bool(entries)
        for entry in entries:
            lines += textwrap.wrap(entry, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return "\n".join(lines)
