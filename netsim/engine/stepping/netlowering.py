"""Laying a model's modules out on the tape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...errors import ModelError
from ...model import (
    ACCUMULATOR,
    DRAW,
    ELEMENT,
    NOISE,
    Condition,
    Expr,
    Module,
    Stimulus,
    Structure,
    WeightedSum,
    as_expr,
    clip,
    find,
    floor,
    formulas,
    maximum,
    minimum,
    rewriter,
)
from ...model.parts import rules
from ..tape.assembler import CHANGES, OWN_STATE, TICK_NUMBER, Assembler, register
from ..tape.machine import NETWORK, ONE, SETUP, Op
from .clock import Clock
from .net_input import GivenPattern, LinkArrays, NetInput, Translate

UNIFORM = Expr("uniform", depends=NOISE)

_PARTS_OF_A_STEP = 2**20  # Onsets are rounded to these, so that one on a step is exactly on it.


def is_deterministic(structure: Structure, condition: Condition) -> bool:
    """Whether the modules do the same on every trial."""
    parts = structure.modules, structure.links, condition.stimuli
    varies = any(f.depends & (NOISE | DRAW | ACCUMULATOR) for p in parts for f in formulas(p))
    return not (varies or structure.asynchronous or condition.starts)


class NetworkLayout:
    """Three registers stand for an element: its state, its activation and what it sends.

    They are one register wherever they are equal.
    """

    def __init__(self, structure: Structure, assembler: Assembler, depends: int) -> None:
        self.structure, self.assembler, self.depends = structure, assembler, depends
        self.size = structure.size
        modules = structure.modules
        self.states = assembler.allocate(self.size, keep=depends)
        self.activations, self.sent = self.states, self.states
        if any(module.rule.activation is not rules.STATE for module in modules):
            self.activations = self.sent = assembler.allocate(self.size, keep=depends)
        if any(module.sends is not rules.STATE for module in modules):
            self.sent = assembler.allocate(self.size, keep=depends)
        self.nets = assembler.allocate(self.size, keep=depends * structure.asynchronous)
        self.stimuli = assembler.allocate(self.size)
        self._shares: dict[object, Expr] = {}

    def read(self, summed: WeightedSum) -> Expr:
        """A weighted sum of activations, in terms of registers."""
        registers = self.activations + self.structure.offsets[summed.module] + summed.indices
        if len(registers) == 1 and summed.scales[0] == 1:
            return register(int(registers[0]), self.depends)
        return Expr("dot", data=(registers, ONE, summed.scales), depends=self.depends)

    def start(self, translate: Translate, is_given: bool) -> None:
        """Set the states, unless each trial is given its own, and what follows from them."""
        for module in self.structure.modules:
            if module.start.depends & ~(ELEMENT | DRAW | NOISE):
                raise ModelError(f"The start of {module.name} must be known before the trial.")
            if not is_given:
                self._for_each(SETUP, module, self.states, translate(module.start))
            self._derive(SETUP, module, translate)

    def update(
        self, condition: Condition, clock: Clock, translate: Translate, tolerance: float | None
    ) -> Expr:
        """Emit one step. Return whether it moved a state by more than the `tolerance`, if any."""
        pulses = [self._pulse(each, clock, translate) for each in condition.stimuli]
        updates = [self._before_step(translate(m.rule.update)) for m in self.structure.modules]
        return self._step(pulses, updates, clock, translate, tolerance)

    def _step(
        self, pulses: list[LinkArrays], updates: list[Expr], clock: Clock, translate: Translate,
        tolerance: float | None,
    ) -> Expr:  # fmt: skip
        """Update every element at once."""
        net_input = NetInput(self.structure, self.assembler, self.sent, translate)
        if find("stimulus", *updates):
            net_input.sum(NETWORK, self.stimuli, pulses)
        net_input.total(self.nets, pulses)
        elements = np.arange(self.size)
        if tolerance is not None:
            moves = self.assembler.allocate(self.size)
            self.assembler.emit(NETWORK, Op.COPY, moves + elements, self.states + elements)
        for module, update in zip(self.structure.modules, updates, strict=True):
            self._for_each(NETWORK, module, self.states, update)
            self._derive(NETWORK, module, translate)
        if tolerance is None:
            return as_expr(1)
        before, after = self._run_of(moves), self._run_of(self.states)
        self.assembler.assign(NETWORK, before, abs(after - before) > tolerance, self.size)
        return (
            Expr("dot", data=(moves + elements, ONE, np.ones(self.size)), depends=self.depends) > 0
        )

    def _run_of(self, first: int) -> Expr:
        """A run of registers, one for each element."""
        return register(first, self.depends | ELEMENT)

    def _snapshot(self, formula: Expr) -> Expr:
        """A register that keeps the value that the formula has at this point of the step."""
        held = register(self.assembler.allocate(), self.depends)
        self.assembler.assign(NETWORK, held, formula)
        return held

    def _before_step(self, update: Expr) -> Expr:
        """A rule whose reads of time and of other elements happen once, before anything moves."""

        def snapshot(node: Expr) -> Expr | None:
            is_common = node.depends & CHANGES and not node.depends & (ELEMENT | NOISE)
            return self._snapshot(node) if is_common else None

        return rewriter(snapshot)(update)

    def _bind(self, formula: Expr, state: int, fetch: Callable[[int], Expr], offset: int) -> Expr:
        """A rule with its symbols tied to the registers of the module at `offset`."""
        blocks = {"state": state, "net": self.nets, "stimulus": self.stimuli}

        def bound(node: Expr) -> Expr | None:
            if node.op == "per_element":
                return fetch(self.assembler.allocate(len(node.data), node.data))
            if node.op == "each_of":  # A fixed formula for each element
                first = self.assembler.allocate(len(node.args))
                for k, own in enumerate(node.args):
                    self.assembler.assign(SETUP, register(first + k, self.depends), own)
                return fetch(first)
            return fetch(blocks[node.op] + offset) if node.op in blocks else None

        return rewriter(bound)(formula)

    def _for_each(self, section: int, module: Module, to: int, formula: Expr, of: int = 0) -> None:
        offset = self.structure.offsets[module.name]
        bound = self._bind(formula, of or self.states, self._run_of, offset)
        self.assembler.assign(section, self._run_of(to + offset), bound, len(module))

    def _derivations(self, module: Module) -> list[tuple[int, Expr, int]]:
        """Activations follow from states, and what is sent from those: each as (to, how, from)."""
        steps = [
            (self.activations, module.rule.activation, self.states),
            (self.sent, module.sends, self.activations),
        ]
        return [(to, formula, of) for to, formula, of in steps if to != of]

    def _derive(self, section: int, module: Module, translate: Translate) -> None:
        for to, formula, of in self._derivations(module):
            self._for_each(section, module, to, translate(formula), of)

    def _pulse(self, stimulus: Stimulus, clock: Clock, translate: Translate) -> LinkArrays:
        """A stimulus counts for the share of a step that it covers, so timing acts smoothly."""

        def in_steps(seconds: Expr) -> Any:
            return (
                floor(translate(seconds) / clock.step * _PARTS_OF_A_STEP + 0.5) / _PARTS_OF_A_STEP
            )

        level, now = translate(stimulus.strength), TICK_NUMBER / clock.substeps
        if not (stimulus.duration is None and (stimulus.onset + clock.lead).is_number(0)):
            on = in_steps(stimulus.onset + clock.lead)
            off = now + 1 if stimulus.duration is None else on + in_steps(stimulus.duration)
            level = level * self._once(clip(minimum(now + 1, off) - maximum(now, on), 0, 1))
        targets = self.structure.offsets[stimulus.module] + stimulus.indices
        source, weights = self.assembler.hold(NETWORK, [level])[0], [ONE]
        if isinstance(stimulus, GivenPattern):
            weights = [self.assembler.inputs[each.data] for each in stimulus.inputs]
        return LinkArrays(source, targets, weights, stimulus.scales)

    def _once(self, share: Any) -> Any:
        """Stimuli that end with the response would each work out the same share in every lane."""
        if not (isinstance(share, Expr) and share.depends & OWN_STATE):
            return share
        if (key := _spelling(share)) not in self._shares:
            self._shares[key] = register(self.assembler.hold(NETWORK, [share])[0], OWN_STATE)
        return self._shares[key]


def _spelling(node: Expr) -> object:
    """Equal for formulas in terms of registers that must have the same value."""
    if node.op in ("number", "input", "register", "feed"):
        return node.op, node.data
    return (node.op, *map(_spelling, node.args)) if node.args and node.data is None else id(node)
