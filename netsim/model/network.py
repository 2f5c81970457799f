"""The model that users declare."""

from __future__ import annotations

import dataclasses
import html
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from ..errors import ModelError, unknown
from ..limits import ELEMENTS, LINKS, check_limit
from .expressions import symbols
from .expressions.nodes import Expr, Value, as_expr, substitute, walk
from .parameters import Parameterised
from .parts import rules
from .parts.accumulators import Accumulator, evidence_of
from .parts.conditions import DEFAULT, Condition, Starts, Stimulus
from .parts.modules import (
    Elements,
    Meaning,
    Module,
    as_group,
    bind_each,
    name_elements,
    refuse_foreign,
)
from .parts.responses import Bounds, Response
from .parts.wiring import Links, Wiring, as_inhibition
from .printing import description
from .structure import Structure, definer, formulas, rewritten

if TYPE_CHECKING:
    import networkx

_UPDATES = ("synchronous", "asynchronous")


class Network(Parameterised):
    """A model: modules, links and accumulators, a response rule, and conditions.

    Args:
        name: What tables and figures call it.
        step: The seconds that one update of the modules takes.
        duration: The seconds after which a trial ends with no response. By default modules run
            for 5,000 steps, and accumulators alone run until they decide.
        update: "synchronous" updates all elements at once. "asynchronous" updates one a step,
            in a fresh random order each sweep.
        unit: What its times count, if not seconds.
    """

    def __init__(
        self,
        name: str = "network",
        *,
        step: Value = 0.001,
        duration: Value | None = None,
        update: Literal["synchronous", "asynchronous"] = "synchronous",
        unit: str = "s",
    ) -> None:
        super().__init__()
        if update not in _UPDATES:
            raise unknown("kind of update", update, _UPDATES)
        self.name, self.update, self.unit = name, update, unit
        self.step = as_expr(step, "step")
        self.duration = None if duration is None else as_expr(duration, "duration")
        self.modules: dict[str, Module] = {}
        self.links: list[Links] = []
        self.accumulators: dict[str, Accumulator] = {}
        self.conditions: dict[str, Condition] = {}
        self.signals: dict[str, Expr] = {}
        self.response: Response | None = None
        self.nondecision, self.time_scale = as_expr(0), as_expr(1)
        self.declare(self.step, self.duration)

    def module(
        self,
        name: str,
        elements: int | Iterable[Meaning],
        rule: rules.Rule | Callable[..., Any],
        *,
        inhibition: Value = 0,
        bias: symbols.ByElement = 0,
        noise: Value = 0,
        start: symbols.ByElement | None = None,
        sends: Callable[[Any], Any] | None = None,
        level: int | None = None,
    ) -> Module:
        """Add a module, and return it.

        Args:
            name: Its name.
            elements: A count, or a list of names or of tuples such as ("red", "left").
            rule: A built-in rule, or a function of the state and net input. See `ns.rule`.
            inhibition: How strongly each element inhibits the others, as a positive number.
            bias: Added to the net input: a value, or numbers by element (others 0).
            noise: The standard deviation of noise in the net input.
            start: The state when a trial starts: a value, or numbers by element. By default,
                the rule's resting level.
            sends: A function of the activation that gives what links carry, if not all of it.
            level: Its row in a diagram, from 0 at the bottom.
        """
        self._refuse_repeat(name)
        meanings = name_elements(name, elements)
        check_limit("elements", len(meanings) + sum(map(len, self.modules.values())), ELEMENTS)
        traced = rule if isinstance(rule, rules.Rule) else rules.rule(rule)
        net = rules.NET + symbols.by_element(bias, "bias")
        net += as_expr(noise, "noise") * symbols.noise()
        module = Module(
            name,
            tuple(meanings),
            tuple(meanings.values()),
            dataclasses.replace(traced, update=substitute(traced.update, {rules.NET: net})),
            as_inhibition(inhibition, "inhibition"),
            traced.rest if start is None else symbols.by_element(start, "start", traced.rest),
            as_expr(sends(rules.STATE)) if sends else rules.STATE,
            level,
        )
        module = rewritten(module, lambda formula: bind_each(formula, name, list(meanings)))
        self.declare(module)
        self.modules[name] = module
        return module

    def connect(
        self, source: Elements, target: Elements, wiring: Wiring, *, both_ways: bool = False
    ) -> None:
        """Link two modules, or parts of them.

        Args:
            source: The elements that send.
            target: The elements that receive.
            wiring: `ns.compatible`, `ns.one_to_one`, `ns.all_to_all` or `ns.matrix`.
            both_ways: Whether each link also runs back, with the same weight.
        """
        if not callable(wiring):
            raise ModelError(
                "Say how to wire them: put a weight in ns.all_to_all, ns.one_to_one or "
                "ns.compatible, and a table of weights in ns.matrix."
            )
        groups = as_group(source), as_group(target)
        for group in groups:
            refuse_foreign(self.modules, group.module.name, group.indices)
        blocks = [b for b in wiring(*groups) if len(b.scales) and not b.weight.is_number(0)]
        if both_ways:
            blocks += [
                Links(b.target, b.source, b.target_indices, b.source_indices, b.scales, b.weight)
                for b in blocks
            ]
        check_limit("links", sum(len(block.scales) for block in self.links + blocks), LINKS)
        self.declare(*blocks)
        self.links += blocks

    def accumulator(
        self,
        name: str,
        drift: Value | Callable[[Expr], Value],
        separation: Value,
        *,
        start: Value = 0.5,
        noise: Value = 0.1,
    ) -> Accumulator:
        """Add an accumulator node, and return it.

        Args:
            name: Its name.
            drift: Evidence per second: a formula of time, activations or another accumulator.
                A function is given the node's own evidence, for a leak.
            separation: The distance between its bounds, which may change with time.
            start: Where it starts, as a share of the separation above the lower bound.
            noise: The standard deviation of a second's noise.
        """
        self._refuse_repeat(name)
        node = Accumulator(
            name,
            as_expr(drift(evidence_of(name)) if callable(drift) else drift, "drift"),
            as_expr(separation, "separation"),
            as_expr(start, "start"),
            as_expr(noise, "noise"),
        )
        self.declare(node)
        self.accumulators[name] = node
        return node

    def signal(self, **formulas: Value) -> None:
        """Name formulas of the activations, such as an energy, for `ns.record` to find."""
        for name, formula in formulas.items():
            self._refuse_repeat(name)
            self.signals[name] = as_expr(formula, name)
            self.declare(self.signals[name])

    def respond(self, rule: Response, nondecision: Value = 0, *, time_scale: Value = 1) -> None:
        """Say how the model answers. RT is `time_scale` * decision time + `nondecision`."""
        if not isinstance(rule, Response):
            raise ModelError(f"Expected a response rule such as ns.threshold(...), not {rule!r}.")
        delay, scale = as_expr(nondecision, "nondecision"), as_expr(time_scale, "time_scale")
        if isinstance(rule, Bounds) and not scale.is_number(1):
            raise ModelError("An accumulator runs in seconds, so it takes no time_scale.")
        if not isinstance(nondecision, Expr):
            time = symbols.Param("nondecision", valid=(0, np.inf), seconds=self.unit == "s")
            time.checked(nondecision)
        self.declare(rule, delay, scale)
        self.response, self.nondecision, self.time_scale = rule, delay, scale

    def condition(
        self,
        name: str,
        /,
        *stimuli: Stimulus,
        correct: str | None = None,
        starts: Callable[[np.random.Generator, int], Starts] | None = None,
        **values: float,
    ) -> None:
        """Add a condition, or replace the one of this name.

        Args:
            name: Its name.
            *stimuli: What is shown. See `ns.stimulus`.
            correct: The right response.
            starts: Takes a random generator and a number of trials, and returns `ns.Starts`.
            **values: This condition's value of a factor or a parameter.
        """
        if not isinstance(name, str):
            raise ModelError(f"A condition's name must be text, not {name!r}.")
        for each in stimuli:
            if not isinstance(each, Stimulus):
                raise ModelError(f"Expected ns.stimulus(...) in {name}, not {each!r}.")
            refuse_foreign(self.modules, each.module, each.indices)
        self.declare(*stimuli)
        answer = None if correct is None else str(getattr(correct, "name", correct))
        self.conditions[name] = Condition(name, stimuli, answer, values, starts)

    def lesion(
        self,
        source: str | Module,
        target: str | Module,
        sign: Literal["excitatory", "inhibitory"] | None = None,
    ) -> Self:
        """A copy without the links from one module to another, or without those of one sign.

        Naming one module twice also removes its within-module inhibition.
        """
        from .graph import without_links

        source, target = (m.name if isinstance(m, Module) else m for m in (source, target))
        for name in (source, target):
            refuse_foreign(self.modules, name)
        if sign not in (None, "excitatory", "inhibitory"):
            raise unknown("sign", sign, ["excitatory", "inhibitory"])
        cut = self.copy()
        cut._derived, cut.links = {}, without_links(self, source, target, sign)
        is_inhibited = source == target and not self.modules[source].inhibition.is_number(0)
        if not is_inhibited and (source, target) not in {(b.source, b.target) for b in self.links}:
            raise ModelError(f"There are no links from {source} to {target} to remove.")
        if is_inhibited and sign != "excitatory":
            cut.modules[source] = dataclasses.replace(self.modules[source], inhibition=as_expr(0))
        return cut

    def graph(self) -> networkx.DiGraph:
        """The elements and accumulators as a networkx graph, with a `weight` on each link."""
        from .graph import to_networkx

        return to_networkx(self)

    @property
    def structure(self) -> Structure:
        """The checked declaration that the engine runs."""
        if "structure" not in self._derived:
            self._derived["structure"] = self._freeze()
        structure: Structure = self._derived["structure"]
        return structure

    def select(self, conditions: str | Sequence[str] | None) -> list[Condition]:
        """The named conditions, or all of them."""
        known = {condition.name: condition for condition in self.structure.conditions}
        wanted = [conditions] if isinstance(conditions, str) else conditions
        names = dict.fromkeys(known if wanted is None else wanted)
        for name in names:
            if name not in known:
                raise unknown(f"condition of {self.name} named", name, known)
        if not names:
            raise ModelError("The list of conditions is empty.")
        return [known[name] for name in names]

    def row(self, condition: Condition) -> list[float]:
        """The value of each of the structure's inputs in a condition."""
        values = {**self.values, **condition.values}
        for name in self.structure.inputs:
            if name not in values:
                raise ModelError(
                    f"{name} has no value in the condition {condition.name!r}. "
                    f"Give it one there, or write model.set({name}=...)."
                )
        return [values[name] for name in self.structure.inputs]

    def fingerprint(self) -> str:
        """A digest of the declaration and its values, the same in every process."""
        from .storage import fingerprint

        return fingerprint(self)

    def __getstate__(self) -> dict[str, Any]:
        # With every node pickled after its children, a long sum needs no deep recursion.
        parts = [*self.modules.values(), *self.links, *self.accumulators.values(), self.response]
        nodes = list(walk(formulas((*parts, *self.signals.values()))))
        declaration = {name: value for name, value in vars(self).items() if name != "_derived"}
        return {"_derived": {"nodes": nodes}, **declaration}

    def __repr__(self) -> str:
        return description(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(description(self))}</pre>"

    def _freeze(self) -> Structure:
        if not self.modules and not self.accumulators:
            raise ModelError(f"{self.name} is empty: add a module or an accumulator.")
        conditions = list(self.conditions.values()) or [Condition(DEFAULT)]
        upper = self.response.names[0] if isinstance(self.response, Bounds) else None
        structure = Structure(
            tuple(self.modules.values()),
            tuple(self.links),
            tuple(self.accumulators.values()),
            tuple(dataclasses.replace(c, correct=c.correct or upper) for c in conditions),
            self.response,
            self.nondecision,
            self.time_scale,
            self.step,
            self.duration,
            self.update == "asynchronous",
        )
        if self.definitions:
            structure = rewritten(structure, definer(self.definitions))
        structure.check()
        for condition in conditions:
            for name, value in condition.values.items():
                if name not in self.declared:
                    raise unknown("parameter or factor", name, self.declared)
                if name in self.definitions:
                    raise ModelError(
                        f"The condition {condition.name!r} gives {name} a value, but {name} is "
                        f"defined as {self.definitions[name]}. Set it to a number first."
                    )
                self.declared[name].checked(value)
        return structure

    def _refuse_repeat(self, name: str) -> None:
        if name in self.modules or name in self.accumulators or name in self.signals:
            raise ModelError(f"{self.name} already has a part named {name!r}.")
