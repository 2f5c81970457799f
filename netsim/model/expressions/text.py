"""Formulas as short text for people to read."""

from .traversal import Node, walk

# Each operator with its rank: a higher one binds more tightly.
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
_ATOM = 9  # The rank of what never needs brackets
_MOST_NUMBERS = 12
_LONGEST_FORMULA = 400  # Characters


def as_text(root: Node) -> str:
    """`root` as it would be typed."""
    shown: dict[Node, tuple[str, int]] = {}
    for node in walk([root]):
        text, rank = _show(node, [shown[arg] for arg in node.args])
        shown[node] = text[:_LONGEST_FORMULA] + "..." * (len(text) > _LONGEST_FORMULA), rank
    return shown[root][0]


def _show(node: Node, args: list[tuple[str, int]]) -> tuple[str, int]:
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
            return f"{node.data}({', '.join(text for text, _ in args[:1] + args[2:])})", _ATOM
        case "activation":
            return node.data.label, _ATOM
        case "per_element":
            shown = ", ".join(f"{number:g}" for number in node.data[:_MOST_NUMBERS])
            return f"each({shown}{', ...' * (len(node.data) > _MOST_NUMBERS)})", _ATOM
        case "chose":
            return f"chose({node.data})", _ATOM
        case "link_weight" | "link_pre" | "link_post":
            return node.op.removeprefix("link_"), _ATOM
        case "evidence" | "outcome":
            return f"{node.data}.{node.op}", _ATOM
    return node.op + (f"({', '.join(text for text, _ in args)})" if args else ""), _ATOM
