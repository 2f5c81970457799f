"""The frozen model: a whole declaration and its values, which nothing can change."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from ..errors import ModelError, unknown
from .digest import digest_of
from .expressions.definitions import definer, names_read
from .expressions.nodes import Expr, as_expr
from .expressions.symbols import PARAM_OPTIONS, Factor, Param
from .expressions.traversal import walk
from .immutable import FrozenDict, Immutable
from .parts.accumulators import EvidenceNode
from .parts.citations import Citation
from .parts.conditions import DEFAULT, Condition
from .parts.events import FurtherResponse
from .parts.memories import Carry, Memory
from .parts.modules import Module
from .parts.part import Part, formulas, rewritten
from .parts.responses import Passage, Response
from .parts.wiring import Links
from .remembering import with_memories
from .structure import Structure

T = TypeVar("T")

# Fields on which no program of the engine depends, so that a change to them rebuilds nothing.
_MERE_VALUES = frozenset({"name", "unit", "deadline", "values", "citation", "meanings"})
# A change to one of these makes a published model an adaptation of it.
_MECHANISM = frozenset({"modules", "links", "accumulators", "response", "memories", "carries"})


@dataclass(frozen=True, eq=False, repr=False)
class FrozenModel(Immutable):
    """A model as it stood when `net.freeze()` was called.

    It can be a key of a dict. Two are equal if their declarations and values are, however each
    was built. `ns.Network.from_frozen` makes a network of it again.
    """

    name: str
    step: Expr
    duration: Expr | None = None
    update: Literal["synchronous", "asynchronous"] = "synchronous"
    unit: str = "s"
    modules: Mapping[str, Module] = field(default_factory=FrozenDict)
    links: tuple[Links, ...] = ()
    accumulators: Mapping[str, EvidenceNode] = field(default_factory=FrozenDict)
    signals: Mapping[str, Expr] = field(default_factory=FrozenDict)
    response: Response | None = None
    nondecision: Expr = field(default_factory=lambda: as_expr(0))
    time_scale: Expr = field(default_factory=lambda: as_expr(1))
    conditions: Mapping[str, Condition] = field(default_factory=FrozenDict)
    declared: Mapping[str, Param] = field(default_factory=FrozenDict)
    values: Mapping[str, float] = field(default_factory=FrozenDict)
    definitions: Mapping[str, Expr] = field(default_factory=FrozenDict)
    reported: Mapping[str, Expr] = field(default_factory=FrozenDict)
    deadline: float = math.inf
    further: Mapping[str, FurtherResponse] = field(default_factory=FrozenDict)
    run_on: Expr | None = None
    memories: Mapping[str, Memory] = field(default_factory=FrozenDict)
    carries: Mapping[str, Carry] = field(default_factory=FrozenDict)
    citation: Citation | None = None
    meanings: Mapping[str, str] = field(default_factory=FrozenDict)
    # What was derived from the declaration. Models that differ only in values share it.
    _derived: dict[str, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) is dict and name != "_derived":
                vars(self)[name] = FrozenDict(value)

    def replace(self, **changes: Any) -> FrozenModel:
        """The model with other fields."""
        if changes.keys() <= _MERE_VALUES:
            return self._sharing_derived(changes)
        is_finished = self.response is not None  # Until then, it is still being built as cited.
        if self.citation and is_finished:
            is_changed = any(changes[k] != getattr(self, k) for k in changes.keys() & _MECHANISM)
            if is_changed:
                changes["citation"] = dataclasses.replace(self.citation, is_adapted=True)
        return dataclasses.replace(self, **changes)

    def with_condition_values(self, values: Mapping[str, Mapping[str, float]]) -> FrozenModel:
        """The model with other values in the named conditions. This too rebuilds nothing."""
        new = {c: dataclasses.replace(self.conditions[c], values=own) for c, own in values.items()}
        twin = self._sharing_derived({"conditions": {**self.conditions, **new}})
        for stale in ("structure", "plain_names"):
            vars(twin).pop(stale, None)
        return twin

    def _sharing_derived(self, changes: Mapping[str, Any]) -> FrozenModel:
        twin = object.__new__(FrozenModel)
        state = vars(twin)
        state.update(vars(self))
        state.pop("digest", None)
        for name, value in changes.items():
            state[name] = FrozenDict(value) if type(value) is dict else value
        return twin

    def _once(self, key: str, derive: Callable[[], T]) -> T:
        if key not in self._derived:
            self._derived[key] = derive()
        return cast(T, self._derived[key])

    @cached_property
    def structure(self) -> Structure:
        """The checked declaration that the engine runs."""
        conditions, structure = self._once("structure", lambda: (self.conditions, self._checked()))
        if conditions is self.conditions:
            return structure
        self._check_condition_values()
        return structure.with_values({name: c.values for name, c in self.conditions.items()})

    @property
    def untied(self) -> Callable[[Expr], Expr]:
        """Writes out the ties in a formula. A draw becomes the very one that the structure has."""
        return self._once("definer", lambda: definer(self.definitions))

    @property
    def used_names(self) -> frozenset[str]:
        """The parameters and factors that some part of the model reads."""
        return self._once("used", lambda: names_read(formulas(self.parts), self.definitions))

    @cached_property
    def plain_names(self) -> frozenset[str]:
        """Those that are one number throughout: neither tied, nor given by any condition."""
        given = (condition.values for condition in self.conditions.values())
        return self.used_names.difference(self.definitions, *given)

    @cached_property
    def digest(self) -> str:
        """A digest of all but the code of `starts_functions`, the same in every process."""
        fields = {each.name: getattr(self, each.name) for each in _FIELDS}
        fields["declared"] = [
            (name, isinstance(param, Factor), *(getattr(param, each) for each in PARAM_OPTIONS))
            for name, param in self.declared.items()
        ]
        for unordered in ("values", "definitions"):
            fields[unordered] = {
                name: fields[unordered][name] for name in sorted(fields[unordered])
            }
        return digest_of(fields)

    @property
    def starts_functions(self) -> dict[str, Callable[..., Any]]:
        """By condition, the Python functions that give starting states: a model's only code."""
        starts = {name: condition.starts for name, condition in self.conditions.items()}
        return {k: each for k, each in starts.items() if each and not isinstance(each, Part)}

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FrozenModel):
            return NotImplemented
        return (self.digest, self.starts_functions) == (other.digest, other.starts_functions)

    def __repr__(self) -> str:
        return f"<frozen model {self.name} {self.digest[:12]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # With every node pickled after its children, a long sum needs no deep recursion.
        nodes = list(walk([*formulas(self.parts), *self.definitions.values()]))
        return _unpickled, (nodes, {each.name: getattr(self, each.name) for each in _FIELDS})

    @property
    def parts(self) -> tuple[Part | Expr | None, ...]:
        """Everything that holds formulas, but for the parameters themselves."""
        named = self.modules, self.accumulators, self.conditions, self.signals, self.reported
        timing = self.nondecision, self.time_scale, self.step, self.duration, self.run_on
        listed = [part for each in named for part in each.values()]
        lasting = *self.memories.values(), *self.carries.values()
        return *listed, *self.links, self.response, *self.further.values(), *timing, *lasting

    def rewritten(self, rewrite: Callable[[Expr], Expr]) -> FrozenModel:
        """The model with `rewrite` applied to every formula of its parts and its ties."""
        changes: dict[str, Any] = {}
        for name in (each.name for each in _FIELDS if each.name != "declared"):
            if isinstance(old := getattr(self, name), Mapping):
                changes[name] = {key: rewritten(part, rewrite) for key, part in old.items()}
            else:
                changes[name] = rewritten(old, rewrite)
        return self.replace(**changes)

    def check(self) -> None:
        """Refuse parts that do not fit together. A model need not be finished to pass."""
        if self.modules or self.accumulators:
            self.structure.refuse_foreign(walk(self.signals.values()))

    def _checked(self) -> Structure:
        if not self.modules and not self.accumulators:
            raise ModelError(f"{self.name} is empty: add a module, an accumulator or a runner.")
        conditions = list(self.conditions.values()) or [Condition(DEFAULT)]
        first = self.response.names[0] if isinstance(self.response, Passage) else None
        structure = Structure(
            tuple(self.modules.values()),
            self.links,
            tuple(self.accumulators.values()),
            tuple(dataclasses.replace(c, correct=c.correct or first) for c in conditions),
            self.response,
            self.nondecision,
            self.time_scale,
            self.step,
            self.duration,
            self.update == "asynchronous",
            further=tuple(self.further.values()),
            run_on=self.run_on,
        )
        lasting = tuple(self.memories.values()), tuple(self.carries.values())
        if self.definitions:
            structure, lasting = rewritten((structure, lasting), self.untied)
        structure = with_memories(structure, *lasting)
        structure.check()
        self._check_condition_values()
        return structure

    def refuse_set_memories(self, names: Iterable[str]) -> None:
        for name in self.memories.keys() & set(names):
            raise ModelError(
                f"{name} is a memory, so only its start and its update give it values. To hold it "
                "at its start, use model.without_memory()."
            )

    def _check_condition_values(self) -> None:
        given = (name for condition in self.conditions.values() for name in condition.values)
        self.refuse_set_memories([*self.values, *self.definitions, *given])
        for condition in self.conditions.values():
            for name, value in condition.values.items():
                if name not in self.declared:
                    raise unknown("parameter or factor", name, self.declared)
                if name in self.definitions:
                    raise ModelError(
                        f"The condition {condition.name!r} gives {name} a value, but {name} is "
                        f"defined as {self.definitions[name]}. Set it to a number first."
                    )
                self.declared[name].checked(value)


_FIELDS = [each for each in dataclasses.fields(FrozenModel) if each.init]


def _unpickled(nodes: list[Expr], fields: dict[str, Any]) -> FrozenModel:
    return FrozenModel(**fields)
