"""What all the parts of a model have in common: they are immutable, and hold formulas."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ..expressions.nodes import Expr
from ..expressions.symbols import Param
from ..expressions.traversal import walk
from ..immutable import Immutable

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Part(Immutable):
    """A piece of a declaration. A field with `init=False` is derived from the others."""

    def __post_init__(self) -> None:
        self._lock_arrays()


def field_names(part: Part, derived: bool) -> tuple[str, ...]:
    """A part's fields, with or without the derived ones."""
    return _field_names(cast(Any, type(part)), derived)


@functools.cache
def _field_names(kind: type, derived: bool) -> tuple[str, ...]:
    return tuple(each.name for each in dataclasses.fields(kind) if each.init or derived)


def formulas(part: Any, derived: bool = True) -> Iterator[Expr]:
    """Every formula in a part of a model or a tuple of parts, with or without the derived ones."""
    return iter(_formulas_of((part,), derived))


def _formulas_of(items: Iterable[Any], derived: bool) -> list[Expr]:
    found: list[Expr] = []
    for item in items:
        if isinstance(item, Expr):
            found.append(item)
        elif isinstance(item, Part):
            fields = [getattr(item, name) for name in field_names(item, derived)]
            found += _formulas_of(fields, derived)
        elif _may_hold_formulas(item):
            found += _formulas_of(item, derived)
    return found


def rewritten(part: T, rewrite: Callable[[Expr], Expr]) -> T:
    """A part with `rewrite` applied to every formula in it: the same object, if none changes."""
    if isinstance(part, Expr):
        return cast(T, rewrite(part))
    if isinstance(part, tuple) and _may_hold_formulas(part):
        items = tuple(rewritten(item, rewrite) for item in part)
        is_same = all(new is old for new, old in zip(items, part, strict=True))
        return cast(T, part if is_same else items)
    if isinstance(part, Part):
        old = {name: getattr(part, name) for name in field_names(part, derived=False)}
        new = {name: rewritten(value, rewrite) for name, value in old.items()}
        if any(new[name] is not old[name] for name in old):
            return cast(T, dataclasses.replace(part, **new))
    return part


def declared_in(part: Any) -> list[Param]:
    """The parameters and factors that a part of a model mentions."""
    return [node for node in walk(formulas(part)) if isinstance(node, Param)]


def _may_hold_formulas(items: object) -> bool:
    """Judged by the first item, so that a million names of elements are not each looked at."""
    return isinstance(items, tuple) and bool(items) and not isinstance(items[0], str | int)
