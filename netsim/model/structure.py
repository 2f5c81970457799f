"""A declaration, checked and frozen. This is all that the engine reads."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from ..errors import ModelError, unknown
from .expressions.nodes import ELEMENT, NOISE, Expr, Value, as_expr, rewriter, walk
from .expressions.symbols import Param
from .parts.accumulators import Accumulator
from .parts.conditions import Condition
from .parts.modules import Module, refuse_foreign
from .parts.responses import Response
from .parts.wiring import Links

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Structure:
    """The parts of a model, with every defined parameter replaced by its formula."""

    modules: tuple[Module, ...]
    links: tuple[Links, ...]
    accumulators: tuple[Accumulator, ...]
    conditions: tuple[Condition, ...]
    response: Response | None
    nondecision: Expr
    time_scale: Expr
    step: Expr
    duration: Expr | None
    asynchronous: bool
    _lowered: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def cached(self, key: Any, make: Callable[[], T]) -> T:
        """What the engine made from this structure, made once."""
        if key not in self._lowered:
            self._lowered[key] = make()
        return cast(T, self._lowered[key])

    @cached_property
    def nodes(self) -> list[Expr]:
        return list(walk(formulas(self)))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The parameters and factors, in the order of a row of inputs."""
        return tuple(dict.fromkeys(node.data for node in self.nodes if node.op == "input"))

    @cached_property
    def offsets(self) -> dict[str, int]:
        """Where each module starts among all the elements."""
        sizes = [len(module) for module in self.modules]
        return {module.name: sum(sizes[:k]) for k, module in enumerate(self.modules)}

    @property
    def size(self) -> int:
        return sum(map(len, self.modules))

    @property
    def element_names(self) -> list[str]:
        return [f"{module.name}:{name}" for module in self.modules for name in module.elements]

    def without_nondecision(self) -> Structure:
        return dataclasses.replace(self, nondecision=as_expr(0), time_scale=as_expr(1))

    def refuse_foreign(self, nodes: Iterable[Expr]) -> None:
        """Refuse a read of a module or an accumulator that is not this model's."""
        modules = {module.name: module for module in self.modules}
        accumulators = [node.name for node in self.accumulators]
        for node in nodes:
            if node.op == "activation":
                refuse_foreign(modules, node.data.module, node.data.indices)
            if node.op in ("evidence", "outcome") and node.data not in accumulators:
                raise unknown("accumulator", node.data, accumulators)

    def check(self) -> None:
        """Refuse a structure whose parts do not fit together."""
        self.refuse_foreign(self.nodes)
        common = [*formulas(dataclasses.replace(self, modules=()))]
        if any(f.depends & ELEMENT for f in common + [m.inhibition for m in self.modules]):
            raise ModelError("ns.each belongs in a module's rule, bias or start.")
        for once in (self.nondecision, *(node.start for node in self.accumulators)):
            if once.depends & NOISE:
                raise ModelError(
                    f"ns.noise() changes at every step. For {once}, which is fixed within a "
                    "trial, use ns.normal(sd)."
                )
        fixed = {"step": self.step, "duration": self.duration, "time scale": self.time_scale}
        for name, formula in fixed.items():
            if formula is not None and formula.depends:
                raise ModelError(f"The network's {name} must be fixed, not {formula}.")
        for condition in self.conditions:
            if self.response and condition.correct not in (None, *self.response.names):
                raise unknown("response", condition.correct, self.response.names)


def formulas(part: Any) -> Iterator[Expr]:
    """Every formula in a part of a model."""
    if isinstance(part, Expr):
        yield part
    elif isinstance(part, tuple) and part and not isinstance(part[0], str | tuple | int):
        for item in part:
            yield from formulas(item)
    elif _is_part(part):
        for each in dataclasses.fields(part):
            yield from formulas(getattr(part, each.name))


def rewritten(part: T, rewrite: Callable[[Expr], Expr]) -> T:
    """A part of a model with `rewrite` applied to every formula in it."""
    if isinstance(part, Expr):
        return cast(T, rewrite(part))
    if isinstance(part, tuple) and part and not isinstance(part[0], str | tuple | int):
        return cast(T, tuple(rewritten(item, rewrite) for item in part))
    if _is_part(part):
        fields = [each.name for each in dataclasses.fields(cast(Any, part)) if each.init]
        changes = {name: rewritten(getattr(part, name), rewrite) for name in fields}
        return cast(T, dataclasses.replace(cast(Any, part), **changes))
    return part


def _is_part(part: Any) -> bool:
    return dataclasses.is_dataclass(part) and type(part).__module__.startswith(__package__)


def declared_in(part: Any) -> list[Param]:
    """The parameters and factors that a part of a model mentions."""
    return [node for node in walk(formulas(part)) if isinstance(node, Param)]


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
