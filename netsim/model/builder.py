"""The half of `Network` that holds the frozen model, shows its fields and makes changed copies."""

from __future__ import annotations

import dataclasses
import html
import math
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from operator import attrgetter
from typing import Any, Self

from ..errors import ModelError, UnknownNameError, unknown
from ..notes import for_console
from .expressions.nodes import Expr, Value, as_expr
from .expressions.symbols import Factor, Param
from .frozen import FrozenModel
from .immutable import refuse_change
from .meanings import meanings_of, with_meanings
from .parameters import declaring, params_of
from .parts.accumulators import EvidenceNode
from .parts.citations import Citation, Reference, checked_references
from .parts.conditions import DEFAULT, Condition
from .parts.events import FurtherResponse
from .parts.memories import Memory
from .parts.modules import Module
from .parts.responses import Response
from .parts.wiring import Links
from .printing import description
from .remembering import refuse_single_trial
from .setting import with_own_values, with_values
from .structure import Structure

# The fields that may be assigned as a whole, with the type of their parts
_COLLECTIONS: dict[str, Any] = {
    "modules": Module,
    "links": Links,
    "accumulators": EvidenceNode,
    "conditions": Condition,
}


def _field(name: str) -> Any:
    """A view of one field of the frozen model."""
    return property(attrgetter(f"_model.{name}"))


class Builder:
    """Holds one `FrozenModel`. Each step of building replaces it, and so touches no copy."""

    _model: FrozenModel

    name: str = _field("name")
    unit: str = _field("unit")
    update: str = _field("update")
    step: Expr = _field("step")
    duration: Expr | None = _field("duration")
    modules: Mapping[str, Module] = _field("modules")
    links: Sequence[Links] = _field("links")
    accumulators: Mapping[str, EvidenceNode] = _field("accumulators")
    signals: Mapping[str, Expr] = _field("signals")
    memories: Mapping[str, Memory] = _field("memories")
    response: Response | None = _field("response")
    further: Mapping[str, FurtherResponse] = _field("further")
    run_on: Expr | None = _field("run_on")
    nondecision: Expr = _field("nondecision")
    time_scale: Expr = _field("time_scale")
    declared: Mapping[str, Param] = _field("declared")
    values: Mapping[str, float] = _field("values")
    definitions: Mapping[str, Expr] = _field("definitions")
    reported: Mapping[str, Expr] = _field("reported")
    deadline: float = _field("deadline")
    citation: Citation | None = _field("citation")
    structure: Structure = _field("structure")

    @property
    def conditions(self) -> MutableMapping[str, Condition]:
        """The conditions by name. Deleting one here removes it from this model alone."""
        return _Conditions(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("name", "unit"):
            self._model = self._model.replace(**{name: str(value)})
        elif name in _COLLECTIONS:
            self._replace_all(name, value)
        elif hasattr(Builder, name) or ("_model" in vars(self) and name in self.declared):
            refuse_change(f"A model's {name}")
        else:
            super().__setattr__(name, value)

    @classmethod
    def from_frozen(cls, model: FrozenModel) -> Self:
        """A builder that goes on from a frozen model."""
        builder = object.__new__(cls)
        builder._model = model
        return builder

    def freeze(self) -> FrozenModel:
        """The model as it stands, in a form that cannot change and can be compared and hashed."""
        return self._model

    def copy(self) -> Self:
        """A copy that can be added to without changing this model."""
        return self._holding(self._model)

    @property
    def params(self) -> dict[str, float]:
        """A new dict of the values that the model uses. `set` takes each of its keys.

        Where a condition has its own value, that is listed like `v[congruent]`.
        """
        return params_of(self._model)

    def set(self, /, **values: Value) -> Self:
        """A copy of the model with other values. The model itself is unchanged.

        A parameter takes a number, or a formula of other parameters, factors and `ns.t`. Either
        holds in every condition, in place of any value that the condition gave. A key such as
        `"v[congruent]"` sets it in one condition. A number unties a tied parameter, unless the
        same call sets what it follows and the number agrees with the tie.

        `deadline` sets the time after which a response counts as none.
        """
        if self.memories:
            self._model.refuse_set_memories(key.partition("[")[0] for key in values)
        return self._holding(with_values(self._model, values))

    def declare(self, *parts: Any) -> None:
        """Make parameters known to the model, in this order, though nothing may use them yet."""
        self._change(*parts)

    def report(self, **formulas: Expr) -> None:
        """Name formulas of the parameters for a fit to report, such as a well-measured ratio."""
        named = {name: as_expr(formula, name) for name, formula in formulas.items()}
        self._change(*named.values(), reported={**self.reported, **named})

    @property
    def meanings(self) -> dict[str, str]:
        """What each parameter means, for those of which that is known."""
        return meanings_of(self._model)

    def describe(self, /, **meanings: str) -> Self:
        """Say what parameters mean, as in `gain="strength of control"`, and return the model.

        The explorer shows the words under the sliders, and a methods paragraph uses them.
        """
        self._model = with_meanings(self._model, meanings)
        return self

    def cite(self, called: str, *references: Reference, note: str = "") -> Self:
        """Say what a methods paragraph should call this model, and whom it should cite.

        Call it last. If parts are then added, changed or lesioned, the paragraph speaks of an
        adaptation of the model.

        Args:
            called: As in the middle of a sentence, such as "the shrinking spotlight model".
            *references: The papers that describe it.
            note: Whole sentences that a reader must be told, such as where its weights are from.

        Returns:
            The model itself.
        """
        if not (isinstance(called, str) and called.strip() and isinstance(note, str)):
            raise ModelError("Write cite('the so-and-so model', ns.Reference(...), note='...').")
        citation = Citation(called.strip(), checked_references(references), note.strip())
        self._model = self._model.replace(citation=citation)
        return self

    def with_own_values(self, *names: str) -> Self:
        """A copy in which each named parameter is one number, free of ties and of conditions.

        The number is its present value, or else the mean of those that the conditions give.
        """
        return self._holding(with_own_values(self._model, names))

    def with_conditions(self, conditions: Iterable[Condition]) -> Self:
        """A copy with exactly these conditions, which may be changed copies of those selected."""
        # A selected condition's stimuli have their ties written out. The declared ones keep them.
        pairs = zip(self.structure.conditions, self._model.conditions.values(), strict=False)
        declared = {selected.stimuli: own.stimuli for selected, own in pairs}
        named = {
            c.name: dataclasses.replace(c, stimuli=declared.get(c.stimuli, c.stimuli))
            for c in conditions
        }
        return self._holding(declaring(self._model, *named.values(), conditions=named))

    def with_accumulators(self, *nodes: EvidenceNode) -> Self:
        """A copy with these accumulators in place of those of the same names."""
        for name in {node.name for node in nodes} - self.accumulators.keys():
            raise unknown("accumulator", name, self.accumulators)
        named = {**self.accumulators, **{node.name: node for node in nodes}}
        return self._holding(declaring(self._model, *nodes, accumulators=named))

    def with_nondecision(self, nondecision: Value, time_scale: Value | None = None) -> Self:
        """A copy with another non-decision time and, if one is given, another time scale."""
        delay = as_expr(nondecision, "nondecision")
        scale = self.time_scale if time_scale is None else as_expr(time_scale, "time_scale")
        model = declaring(self._model, delay, scale, nondecision=delay, time_scale=scale)
        return self._holding(model)

    def select(self, conditions: str | Sequence[str] | None) -> list[Condition]:
        """The named conditions, or all of them."""
        if conditions is None:
            return list(self.structure.conditions)
        known = {condition.name: condition for condition in self.structure.conditions}
        names = dict.fromkeys([conditions] if isinstance(conditions, str) else conditions)
        for name in names:
            if name not in known:
                raise unknown(f"condition of {self.name} named", name, known)
        if not names:
            raise ModelError("The list of conditions is empty.")
        return [known[name] for name in names]

    @property
    def suits_any_condition(self) -> bool:
        """Whether nothing but their names tells the conditions apart, as in a plain DDM."""
        first, *others = self.structure.conditions
        return (first.name == DEFAULT and not others) or not any(
            each.stimuli or each.values or each.starts or each.correct != first.correct
            for each in (first, *others)
        )

    def is_factor(self, name: str) -> bool:
        """Whether an input comes with the trial, rather than being a parameter with a value."""
        param = self.declared.get(name)  # A carried state or a learnt weight is not declared.
        if param is None or isinstance(param, Factor):
            return True
        return param.default is None and name not in self.values

    def factors_among(self, columns: Iterable[Any]) -> list[str]:
        """The factors that these columns give. They must give all that nothing else does."""
        structure, columns = self.structure, list(columns)
        given = {name for condition in structure.conditions for name in condition.values}
        given.update(structure.remembered)
        factors = [name for name in structure.inputs if name not in given and self.is_factor(name)]
        for name in factors:
            if name not in columns and name not in self.values:
                raise UnknownNameError(
                    f"{unknown('column for the factor', name, columns)} Or give it in each "
                    f"condition: model.condition(NAME, {name}=...)."
                )
        return [name for name in factors if name in columns]

    def row(self, condition: Condition, later: Iterable[str] = ()) -> list[float]:
        """The value of each of the structure's inputs in a condition.

        Those that the caller will fill in `later`, trial by trial, are NaN.
        """
        values = {**self.values, **condition.values} if condition.values else self.values
        if later:
            values = {**values, **dict.fromkeys(later, math.nan)}
        try:
            return [values[name] for name in self.structure.inputs]
        except KeyError as error:
            (name,) = error.args
            for memory in self.structure.memories:
                if memory.name not in values:
                    refuse_single_trial(self.name, memory.name)
            raise ModelError(
                f"{name} has no value in the condition {condition.name!r}. "
                f"Give it one there, or write model.set({name}=...)."
            ) from None

    def fingerprint(self) -> str:
        """A digest of the declaration, its values and any `starts` function's code and data.

        It is the same in every process.
        """
        from ..digests import digest  # Slow to import

        return digest((self._model.digest, self._model.starts_functions))

    def __repr__(self) -> str:
        return description(self._model)

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(description(self._model))}</pre>"

    def _change(self, *parts: Any, **fields: Any) -> None:
        """Replace some fields, and declare the parameters that `parts` mention."""
        self._model = declaring(self._model, *parts, **fields)

    def _holding(self, model: FrozenModel) -> Self:
        twin = object.__new__(type(self))
        for name, value in vars(self).items():  # A subclass may keep lists of its own.
            vars(twin)[name] = value.copy() if type(value) in (dict, list) else value
        vars(twin)["_model"] = model
        return twin

    def _replace_all(self, field: str, given: Any) -> None:
        parts = tuple(given.values() if isinstance(given, Mapping) else given)
        for part in parts:
            if not isinstance(part, _COLLECTIONS[field]):
                raise ModelError(f"{part!r} cannot be one of a model's {field}.")
        self._change(*parts, **{field: parts if field == "links" else {p.name: p for p in parts}})


class _Conditions(MutableMapping[str, Condition]):
    """A view of a builder's conditions, through which an edit is one more step of building."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder

    def __getitem__(self, name: str) -> Condition:
        return self._builder._model.conditions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._builder._model.conditions)

    def __len__(self) -> int:
        return len(self._builder._model.conditions)

    def __setitem__(self, name: str, condition: Condition) -> None:
        if isinstance(condition, Condition):
            condition = dataclasses.replace(condition, name=name)
        self._builder._replace_all("conditions", {**self, name: condition})

    def __delitem__(self, name: str) -> None:
        rest = dict(self._builder._model.conditions)
        del rest[name]
        self._builder._change(conditions=rest)

    def __repr__(self) -> str:
        return f"<conditions {', '.join(self)}>"
