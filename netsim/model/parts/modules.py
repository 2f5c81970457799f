"""Modules of named elements, and ways to pick elements from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import ModelError, unknown
from ...limits import ELEMENTS, check_limit
from ..expressions import symbols
from ..expressions.nodes import ACTIVATION, ELEMENT, Expr, rewriter, substitute
from ..immutable import FrozenDict
from .part import Part, rewritten
from .rules import NET, Rule

Meaning: TypeAlias = Any
"""What an element stands for: a name, or a tuple of the features that it combines."""

_ONE = np.broadcast_to(1.0, 1)  # Read-only, like every array of a model


class WeightedSum(NamedTuple):
    """A sum over the activations of one module's elements."""

    label: str
    module: str
    indices: NDArray[np.intp]
    scales: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Module(Part):
    """Named elements that share a rule.

    `module["red"]` is one element, and in a formula its activation. `module["red", "blue"]` is
    a group.
    """

    name: str
    elements: tuple[str, ...]
    meanings: tuple[Meaning, ...]
    rule: Rule = field(init=False)  # `given_rule`, with the bias and noise added to its net input
    inhibition: Expr
    start: Expr
    sends: Expr
    level: int | None
    given_rule: Rule
    bias: Expr
    noise: Expr

    def __post_init__(self) -> None:
        given, net = self.given_rule, NET + self.bias + self.noise * symbols.noise()
        update = substitute(given.update, {NET: net})
        vars(self)["rule"] = Rule(given.name, update, given.activation, given.rest)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return FrozenDict({name: position for position, name in enumerate(self.elements)})

    @overload
    def __getitem__(self, names: str) -> Element: ...
    @overload
    def __getitem__(self, names: tuple[str, ...] | list[str]) -> ElementGroup: ...
    def __getitem__(self, names: str | Iterable[str]) -> Element | ElementGroup:
        if isinstance(names, tuple | list):
            try:  # A model's file may name the ends of a million links.
                indices = list(map(self.positions.__getitem__, names))
            except (KeyError, TypeError):
                indices = list(map(self._position, names))
            return ElementGroup(self, np.array(indices, np.intp))
        return Element(ElementGroup(self, np.array([self._position(names)], np.intp)))

    def _position(self, name: object) -> int:
        if str(name) not in self.positions:
            raise unknown(f"element of {self.name} named", name, self.elements)
        return self.positions[str(name)]

    def __iter__(self) -> Iterator[Element]:
        return iter(as_group(self))

    def __len__(self) -> int:
        return len(self.elements)

    def total(self, weights: ArrayLike = 1.0) -> Expr:
        """The weighted sum of the activations."""
        return as_group(self).total(weights)

    def __repr__(self) -> str:
        return f"<module {self.name} of {len(self)} elements>"


@dataclass(frozen=True, eq=False)
class ElementGroup(Part):
    """Some elements of one module."""

    module: Module
    indices: NDArray[np.intp]

    @property
    def names(self) -> list[str]:
        return [self.module.elements[index] for index in self.indices]

    @property
    def meanings(self) -> list[Meaning]:
        return [self.module.meanings[index] for index in self.indices]

    def __iter__(self) -> Iterator[Element]:
        return (Element(ElementGroup(self.module, index)) for index in self.indices[:, None])

    def __len__(self) -> int:
        return len(self.indices)

    def total(self, weights: ArrayLike = 1.0) -> Expr:
        """The weighted sum of the activations."""
        scales = finite_array(weights, (len(self),), f"The weights over {self.module.name}")
        summed = WeightedSum(f"total({self.module.name})", self.module.name, self.indices, scales)
        return Expr("activation", data=summed, depends=ACTIVATION)


class Element(Expr):
    """One element. In a formula it stands for its activation."""

    group: ElementGroup
    name: str

    def __init__(self, group: ElementGroup) -> None:
        vars(self).update(group=group, name=group.names[0])
        module = group.module.name
        summed = WeightedSum(f"{module}[{self.name}]", module, group.indices, _ONE)
        super().__init__("activation", data=summed, depends=ACTIVATION)


Elements: TypeAlias = Module | ElementGroup | Element


def as_group(elements: Elements) -> ElementGroup:
    """A module, a group or one element, as a group."""
    if isinstance(elements, Module):
        return ElementGroup(elements, np.arange(len(elements)))
    if isinstance(elements, Element):
        return elements.group
    if not isinstance(elements, ElementGroup):
        raise ModelError(f"Expected a module or elements such as module['red'], not {elements!r}.")
    return elements


def refuse_foreign(modules: Mapping[str, Module], name: str, indices: ArrayLike = ()) -> None:
    """Refuse elements that `modules` lacks, such as those of another network's namesake."""
    if name not in modules:
        raise unknown("module", name, modules)
    if np.max(indices, initial=0) >= len(modules[name]):
        raise ModelError(f"These elements belong to another network's module {name!r}.")


def name_elements(module: str, elements: int | Iterable[Meaning]) -> dict[str, Meaning]:
    """Each element's meaning by its name. A tuple is named by its parts, joined with spaces."""
    if isinstance(elements, str | float | set | frozenset):  # A set has no fixed order.
        raise ModelError(f"The elements of {module} must be a count or a list, not {elements!r}.")
    if isinstance(elements, int | np.integer):
        check_limit("elements", elements, ELEMENTS)
        elements = range(elements)
    meanings = list(elements)
    names = [" ".join(map(str, m)) if isinstance(m, tuple) else str(m) for m in meanings]
    if not names:
        raise ModelError(f"The module {module} has no elements.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ModelError(f"The module {module} has two elements named {name!r}.")
    return dict(zip(names, meanings, strict=True))


def module_of(
    name: str, meanings: Mapping[str, Meaning], rule: Rule, level: int | None, **formulas: Expr
) -> Module:
    """A module of named elements. `formulas` are its inhibition, bias, noise, start and sends."""
    names = tuple(meanings)
    module = Module(name, names, tuple(meanings.values()), level=level, given_rule=rule, **formulas)
    return rewritten(module, lambda formula: _bind_each(formula, name, list(names)))


def _bind_each(formula: Expr, module: str, names: list[str]) -> Expr:
    """`formula` with every `ns.each` laid out in the order of the module's elements."""

    def laid_out(node: Expr) -> Expr | None:
        if node.op != "each":
            return None
        values, default = node.data
        if isinstance(values, dict):
            for name in values.keys() - set(names):
                raise unknown(f"element of {module} named", name, names)
            values = [values.get(name, default) for name in names]
        array = finite_array(values, (len(names),), f"ns.each in {module}")
        return Expr("per_element", data=array, depends=ELEMENT)

    return rewriter(laid_out)(formula)


def finite_array(values: ArrayLike, shape: tuple[int, ...], what: str) -> NDArray[np.float64]:
    """A read-only copy of `values`: one finite number, or such numbers of the given shape."""
    array = np.array(values, dtype=float)
    if array.shape not in ((), shape):
        raise ModelError(f"{what} must have shape {shape}, not {array.shape}.")
    if not np.isfinite(array).all():
        raise ModelError(f"{what} must be finite.")
    array.setflags(write=False)
    return array if array.shape == shape else np.broadcast_to(array, shape)
