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
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((child, False) for child in reversed(children(node)))


def find(op: str, *roots: N) -> list[N]:
    """The nodes of one kind under `roots`."""
    return [node for node in walk(roots) if node.op == op]
