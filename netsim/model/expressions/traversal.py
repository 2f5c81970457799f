"""Visiting the nodes of a formula."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Protocol, Self, TypeVar


class Node(Protocol):
    """An operation `op` on some `args`. A leaf has none, and says in `data` what it stands for."""

    @property
    def op(self) -> str: ...
    @property
    def args(self) -> tuple[Self, ...]: ...
    @property
    def data(self) -> Any: ...
    def is_number(self, number: float) -> bool: ...


N = TypeVar("N", bound=Node)


def walk(
    roots: Iterable[N], children: Callable[[N], Sequence[N]] = attrgetter("args")
) -> Iterator[N]:
    """Each node under `roots` once, after its children. Long sums are too deep to recurse."""
    seen: set[N] = set()
    stack: list[Any] = list(roots)[::-1]
    while stack:
        if (node := stack.pop()) is None:  # It marks the node below, whose children are done.
            yield stack.pop()
        elif node not in seen:
            seen.add(node)
            if below := children(node):
                stack += node, None, *below[::-1]
            else:
                yield node


def find(op: str, *roots: N) -> list[N]:
    """The nodes of one kind under `roots`."""
    return [node for node in walk(roots) if node.op == op]
