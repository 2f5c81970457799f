"""A declaration, checked and frozen. This is all that the engine reads."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from ..errors import ModelError, unknown
from .expressions.definitions import names_read
from .expressions.nodes import AFTER, ELEMENT, NOISE, Expr, as_expr
from .expressions.traversal import find, walk
from .immutable import FrozenDict
from .parts.accumulators import Accumulator, EvidenceNode, Runner
from .parts.conditions import Condition
from .parts.events import FurtherResponse, decision_time
from .parts.memories import Memory
from .parts.modules import Module, refuse_foreign
from .parts.part import Part, formulas
from .parts.responses import Bounds, Race, Response
from .parts.wiring import Links

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Structure(Part):
    """The parts of a model, with every defined parameter replaced by its formula."""

    modules: tuple[Module, ...]
    links: tuple[Links, ...]
    accumulators: tuple[EvidenceNode, ...]
    conditions: tuple[Condition, ...]
    response: Response | None
    nondecision: Expr
    time_scale: Expr
    step: Expr
    duration: Expr | None
    asynchronous: bool
    memories: tuple[Memory, ...] = ()
    further: tuple[FurtherResponse, ...] = ()
    run_on: Expr | None = None
    _lowered: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def cached(self, key: Any, make: Callable[[], T]) -> T:
        """What the engine made from this structure, made once."""
        if key not in self._lowered:
            self._lowered[key] = make()
        return cast(T, self._lowered[key])

    @cached_property
    def nodes(self) -> tuple[Expr, ...]:
        return tuple(walk(formulas(self)))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The parameters and factors, in the order of a row of inputs."""
        return tuple(dict.fromkeys(node.data for node in self.nodes if node.op == "input"))

    @cached_property
    def offsets(self) -> Mapping[str, int]:
        """Where each module starts among all the elements."""
        sizes = [len(module) for module in self.modules]
        return FrozenDict({module.name: sum(sizes[:k]) for k, module in enumerate(self.modules)})

    @cached_property
    def reads_decision_time(self) -> bool:
        return decision_time in set(self.nodes)

    @property
    def runs_on(self) -> bool:
        """Whether a trial in a sequence goes on past its response, so that memories read more."""
        return self.reads_decision_time or bool(self.further) or self.run_on is not None

    @property
    def size(self) -> int:
        return sum(map(len, self.modules))

    @property
    def element_names(self) -> list[str]:
        return [f"{module.name}:{name}" for module in self.modules for name in module.elements]

    def with_values(self, values: Mapping[str, Mapping[str, float]]) -> Structure:
        """With other values in each condition. It shares the cache, where no value is kept."""
        twin = copy.copy(self)
        vars(twin)["conditions"] = tuple(
            dataclasses.replace(each, values=values[each.name]) for each in self.conditions
        )
        return twin

    def without_nondecision(self) -> Structure:
        return dataclasses.replace(self, nondecision=as_expr(0), time_scale=as_expr(1))

    @property
    def remembered(self) -> list[str]:
        """The inputs that are memories."""
        return [memory.name for memory in self.memories]

    @cached_property
    def one_trial(self) -> Structure:
        """Without the updates between trials. It reads the same rows, memories included."""
        twin = dataclasses.replace(self, memories=())
        vars(twin)["inputs"] = self.inputs
        return twin

    def refuse_foreign(self, nodes: Iterable[Expr], is_after_trial: bool = False) -> None:
        """Refuse a read of what is not this model's, or of what is not known yet."""
        responses = self.response.names if self.response else ()
        modules = {module.name: module for module in self.modules}
        accumulators = [node.name for node in self.accumulators]
        for node in nodes:
            if node.op == "activation":
                refuse_foreign(modules, node.data.module, node.data.indices)
            if node.op in ("evidence", "outcome") and node.data not in accumulators:
                raise unknown("accumulator", node.data, accumulators)
            if node.op == "chose" and node.data not in responses:
                raise unknown("response", node.data, responses)
            if node.depends & AFTER and not is_after_trial:
                raise ModelError(
                    f"ns.{node} is known only once a trial is over. Keep it for the next trial "
                    "with net.memory and net.after_trial."
                )

    def _refuse_wrong_kinds(self) -> None:
        nodes = {node.name: node for node in self.accumulators}
        for rule in (self.response, *(each.rule for each in self.further)):
            if isinstance(rule, Bounds) and not isinstance(nodes[rule.accumulator], Accumulator):
                raise ModelError(f"{rule.accumulator} is a runner, so it answers through ns.race.")
            for name in rule.names if isinstance(rule, Race) else ():
                if not isinstance(nodes[name], Runner):
                    raise ModelError(f"{name} has two bounds, so it cannot run in a race.")

    def _refuse_wrong_events(self) -> None:
        deciding = self.response, self.nondecision, self.accumulators
        if self.reads_decision_time and find("decision_time", *formulas(deciding)):
            raise ModelError(
                "ns.decision_time comes from the response rule, so neither that rule, its "
                "non-decision time nor an accumulator can read it. Modules, links, stimuli and "
                "further responses can."
            )
        rules = {each.name: each.rule for each in self.further}
        for name, right in (item for c in self.conditions for item in c.also_correct.items()):
            if name not in rules:
                raise unknown("further response", name, rules)
            if right not in rules[name].names:
                raise unknown(f"response of {name} named", right, rules[name].names)

    def check(self) -> None:
        """Refuse a structure whose parts do not fit together."""
        self.refuse_foreign(self.one_trial.nodes if self.memories else self.nodes)
        self.refuse_foreign(walk(formulas(self.memories)), is_after_trial=True)
        self._refuse_wrong_kinds()
        self._refuse_wrong_events()
        remembered = set(self.remembered)
        for memory in self.memories:
            if memory.start.depends or remembered & names_read([memory.start], {}):
                raise ModelError(
                    f"The start of {memory.name} must be a number or a formula of parameters and "
                    f"factors, not {memory.start}."
                )
        modules = {module.name: module for module in self.modules}
        for block in self.links:
            refuse_foreign(modules, block.source, block.source_indices)
            refuse_foreign(modules, block.target, block.target_indices)
        for stimulus in {each for condition in self.conditions for each in condition.stimuli}:
            refuse_foreign(modules, stimulus.module, stimulus.indices)
        common = [*formulas(dataclasses.replace(self, modules=()))]
        if any(f.depends & ELEMENT for f in common + [m.inhibition for m in self.modules]):
            raise ModelError("ns.each belongs in a module's rule, bias or start.")
        delays = self.nondecision, *(each.nondecision for each in self.further)
        for once in (*delays, *(node.start for node in self.accumulators)):
            if once.depends & NOISE:
                raise ModelError(
                    f"ns.noise() changes at every step. For {once}, which is fixed within a "
                    "trial, use ns.normal(sd)."
                )
        fixed = {"step": self.step, "duration": self.duration, "time scale": self.time_scale}
        for name, formula in (fixed | {"run_on": self.run_on}).items():
            if formula is not None and formula.depends:
                raise ModelError(f"The network's {name} must be fixed, not {formula}.")
            if formula is not None and remembered & names_read([formula], {}):
                raise ModelError(f"The network's {name} cannot depend on a memory.")
        for condition in self.conditions:
            for named in (condition.correct, condition.distractor):
                if self.response and named not in (None, *self.response.names):
                    raise unknown("response", named, self.response.names)
            if condition.distractor is not None and condition.correct is None:
                raise ModelError(
                    f"The condition {condition.name!r} has a distractor, so it needs correct= too."
                )
