"""The model that users declare."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from ..errors import ModelError, unknown
from ..limits import ELEMENTS, LINKS, check_limit
from .expressions import symbols
from .expressions.nodes import Expr, Value, as_expr
from .frozen import FrozenModel
from .graph import to_networkx
from .lesions import lesioned
from .memory_builder import MemoryBuilder
from .parts import rules
from .parts.accumulators import Accumulator, Runner, evidence_of
from .parts.conditions import Condition, Stimulus
from .parts.memories import learning_rule, reset_columns
from .parts.modules import (
    Elements,
    Meaning,
    Module,
    as_group,
    module_of,
    name_elements,
    refuse_foreign,
)
from .parts.starts import Probes, StartsFunction
from .parts.wiring import Wiring, as_inhibition, in_use
from .response_builder import ResponseBuilder
from .schema import entries, files, writing

if TYPE_CHECKING:
    import networkx

SUBCLASSES: dict[str, type[Network]] = {}
"""Those that have been imported so far, by the name that files know them by."""

# Counting all the links after each of thousands of small additions would take quadratic time.
_FEWEST_LINKS_TO_COUNT = 100
_UPDATES = ("synchronous", "asynchronous")


class Network(MemoryBuilder, ResponseBuilder):
    """A model: modules, links and accumulators, a response rule, and conditions.

    Args:
        name: What tables and figures call it.
        step: The seconds that one update of the modules takes.
        duration: The seconds after which a trial ends with no response. By default modules run
            for 5,000 steps, and accumulators alone run until they decide.
        update: "synchronous" updates all elements at once. "asynchronous" updates one a step,
            in a fresh random order each sweep.
        unit: What its times count, if not seconds.

    A subclass that only adds methods can keep them through a file. Declare it as
    `class Mine(ns.Network, saved_as="mine")`, and a file that it wrote loads as one again.
    """

    saved_as: ClassVar[str | None] = None

    def __init_subclass__(cls, saved_as: str | None = None) -> None:
        if saved_as is not None:
            cls.saved_as, SUBCLASSES[saved_as] = saved_as, cls

    def __init__(
        self,
        name: str = "network",
        *,
        step: Value = 0.001,
        duration: Value | None = None,
        update: Literal["synchronous", "asynchronous"] = "synchronous",
        unit: str = "s",
    ) -> None:
        if update not in _UPDATES:
            raise unknown("kind of update", update, _UPDATES)
        longest = None if duration is None else as_expr(duration, "duration")
        self._model = FrozenModel(str(name), as_expr(step, "step"), longest, update, str(unit))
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
        module = module_of(
            name,
            meanings,
            traced,
            level,
            inhibition=as_inhibition(inhibition, "inhibition"),
            bias=symbols.by_element(bias, "bias"),
            noise=as_expr(noise, "noise"),
            start=traced.rest if start is None else symbols.by_element(start, "start", traced.rest),
            sends=as_expr(sends(rules.STATE)) if sends else rules.STATE,
        )
        self._change(module, modules={**self.modules, name: module})
        return module

    def connect(
        self,
        source: Elements,
        target: Elements,
        wiring: Wiring,
        *,
        both_ways: bool = False,
        learn: Callable[[Expr, Expr, Expr], Value] | None = None,
        reset: str | Iterable[str] | None = None,
    ) -> None:
        """Link two modules, or parts of them.

        Args:
            source: The elements that send.
            target: The elements that receive.
            wiring: `ns.compatible`, `ns.one_to_one`, `ns.all_to_all` or `ns.matrix`.
            both_ways: Whether each link also runs back, with the same weight.
            learn: Gives a link's weight for the next trial, from its weight and the activations
                of its sender and its receiver as this trial ended. It may also read whatever
                `after_trial` may. The wiring then gives the weights of the first trial.
            reset: For links that learn, as in `memory`.
        """
        if not callable(wiring):
            raise ModelError(
                "Say how to wire them: put a weight in ns.all_to_all, ns.one_to_one or "
                "ns.compatible, and a table of weights in ns.matrix."
            )
        groups = as_group(source), as_group(target)
        for group in groups:
            refuse_foreign(self.modules, group.module.name, group.indices)
        if learn is None and reset is not None:
            raise ModelError("reset does nothing to links that do not learn. Give learn= too.")
        rule = None if learn is None else learning_rule(learn)
        blocks = in_use(wiring(*groups), rule, reset_columns(reset))
        if learn is not None and not blocks:
            raise ModelError(
                "There are no links to learn. A 0 in a matrix is no link: start from "
                "ns.all_to_all(0) or ns.one_to_one(0)."
            )
        if both_ways:
            blocks += [block.reversed() for block in blocks]
        links = (*self.links, *blocks)
        if sum(len(block.scales) for block in blocks) >= _FEWEST_LINKS_TO_COUNT:
            check_limit("links", sum(len(block.scales) for block in links), LINKS)
        self._change(*blocks, links=links)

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
        # Accumulators come before runners, as in a file, so that saving changes no order.
        nodes = sorted([*self.accumulators.values(), node], key=lambda n: isinstance(n, Runner))
        self._change(node, accumulators={each.name: each for each in nodes})
        return node

    def runner(
        self,
        name: str,
        drift: Value | Callable[[Expr], Value],
        threshold: Value,
        *,
        start: Value = 0,
        noise: Value = 0,
    ) -> Runner:
        """Add an accumulator with one bound, to run in `ns.race`, and return it.

        Args:
            name: Its name, which is also the response that it gives.
            drift: Evidence per second, as for `accumulator`.
            threshold: The evidence at which it finishes, which may change with time.
            start: Its evidence at first, in the units of the threshold.
            noise: The standard deviation of a second's noise. With none, it is ballistic.
        """
        self._refuse_repeat(name)
        node = Runner(
            name,
            as_expr(drift(evidence_of(name)) if callable(drift) else drift, "drift"),
            as_expr(threshold, "threshold"),
            as_expr(start, "start"),
            as_expr(noise, "noise"),
        )
        self._change(node, accumulators={**self.accumulators, name: node})
        return node

    def signal(self, **formulas: Value) -> None:
        """Name formulas of the activations, such as an energy, for `ns.record` to find."""
        for name, formula in formulas.items():
            self._refuse_repeat(name)
            signal = as_expr(formula, name)
            self._change(signal, signals={**self.signals, name: signal})

    def condition(
        self,
        name: str,
        /,
        *stimuli: Stimulus,
        correct: str | None = None,
        distractor: str | float | None = None,
        starts: Probes | StartsFunction | None = None,
        also_correct: Mapping[str, str] | None = None,
        **values: float,
    ) -> None:
        """Add a condition, or replace the one of this name.

        Args:
            name: Its name.
            *stimuli: What is shown. See `ns.stimulus`.
            correct: The right response.
            distractor: The response that the word or the flankers call for: `correct` itself if
                they are congruent, and none if they are neutral. A fit by response then finds
                each trial's condition from its stimuli. A number is a factor's value instead.
            starts: A starting state for each trial: `ns.probes`, or a function that takes a random
                generator and a number of trials, and returns `ns.Starts`.
            also_correct: The right answer to each further response. See `also_respond`.
            **values: This condition's value of a factor or a parameter.
        """
        if not isinstance(name, str):
            raise ModelError(f"A condition's name must be text, not {name!r}.")
        for each in stimuli:
            if not isinstance(each, Stimulus):
                raise ModelError(f"Expected ns.stimulus(...) in {name}, not {each!r}.")
            refuse_foreign(self.modules, each.module, each.indices)
        if isinstance(starts, Probes):
            starts = starts.laid_over(self.modules)
        elif not (starts is None or callable(starts)):
            raise ModelError(f"The starts of {name} must be ns.probes(...) or a function.")
        if isinstance(distractor, int | float | np.number):
            values, distractor = {**values, "distractor": distractor}, None
        answer, lure = (
            None if each is None else str(getattr(each, "name", each))
            for each in (correct, distractor)
        )
        if not isinstance(also_correct, Mapping | None):
            raise ModelError(f"also_correct must be a dict by name, not {also_correct!r}.")
        others = {k: str(getattr(each, "name", each)) for k, each in (also_correct or {}).items()}
        condition = Condition(name, stimuli, answer, values, starts, lure, others)
        self._change(*stimuli, conditions={**self._model.conditions, name: condition})

    def lesion(
        self,
        source: str | Elements,
        target: str | Elements | None = None,
        sign: Literal["excitatory", "inhibitory"] | None = None,
        *,
        share: Value = 1,
    ) -> Self:
        """A copy without the links from some elements to others, or with some elements silenced.

        Args:
            source: A module or some of its elements, or a name such as "motor" or "motor:red".
            target: Likewise. Within one module, its inhibition counts as links. An influence that
                is written as a formula is no link, and is refused. With no target, the source's
                own activation is lost.
            sign: Cuts only the links of this sign.
            share: How much of each weight or activation is lost. A parameter can then be fitted.
        """
        return self._holding(lesioned(self._model, source, target, sign, share))

    def graph(self) -> networkx.DiGraph:
        """The elements and accumulators as a networkx graph, with a `weight` on each link.

        The weight is NaN where it is not one number: for an influence that is written as a
        formula, and for a link that differs between conditions, trials or moments.
        """
        return to_networkx(self._model)

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the model as a JSON file, which `ns.load` and every command read.

        Args:
            path: Where to write it, such as "model.json".
            overwrite: Whether to replace a file that is there already.
        """
        for name in self._model.starts_functions:
            raise ModelError(
                f"The condition {name!r} draws its starting states with a Python function, which "
                "a file cannot hold. Declare them with ns.probes, or keep the model as a .py file."
            )
        entry = writing.entry_of(self._model, self.saved_as)
        files.write(entries.ModelFile("netsim model", 2, entry), path, overwrite)

    def _refuse_repeat(self, name: str) -> None:
        if not isinstance(name, str):
            raise ModelError(f"A part's name must be text, not {name!r}.")
        if name in self.modules or name in self.accumulators or name in self.signals:
            raise ModelError(f"{self.name} already has a part named {name!r}.")
