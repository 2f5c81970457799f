"""Laying out a network that updates one element a step."""

from functools import partial

import numpy as np

from ...errors import ModelError
from ...model import DRAW, Expr, as_expr, clip, floor, substitute, where
from ...model.parts import rules
from ..tape.assembler import TICK_NUMBER
from ..tape.machine import NETWORK, SETUP, Op
from .clock import Clock
from .net_input import LinkArrays, NetInput, Translate
from .netlowering import UNIFORM, NetworkLayout


class AsynchronousLayout(NetworkLayout):
    """Each lane picks an element of its own. Net inputs are kept current as activations change."""

    def _step(
        self, pulses: list[LinkArrays], updates: list[Expr], clock: Clock, translate: Translate,
        tolerance: float | None,
    ) -> Expr:  # fmt: skip
        net_input = NetInput(self.structure, self.assembler, self.sent, translate)
        if net_input.weights_depend & ~DRAW:
            raise ModelError("With asynchronous updates, weights cannot change during a trial.")
        links = net_input.every_link()
        net_input.sum(SETUP, self.nets, links)
        fan_out = net_input.fan_out(links, self.sent, self.size, self.nets)
        if pulses:
            net_input.sum(NETWORK, self.stimuli, pulses)
            updates = [substitute(u, {rules.NET: rules.NET + rules.STIMULUS}) for u in updates]

        picked = self._pick(TICK_NUMBER / clock.substeps)
        old_state = self._gather(self.states, picked)
        old_sent = old_state if self.sent == self.states else self._gather(self.sent, picked)
        new_state = new_sent = self._for_picked(
            picked, self.states, updates, self.states, old_state
        )
        for derivations in zip(*map(self._derivations, self.structure.modules), strict=True):
            to, _, of = derivations[0]
            formulas = [translate(formula) for _, formula, _ in derivations]
            own = new_state if of == self.states else new_sent
            new_sent = self._for_picked(picked, to, formulas, of, own)
        self.assembler.emit(NETWORK, Op.SPREAD, fan_out, picked.data, old_sent.data, new_sent.data)
        return self._snapshot(abs(new_state - old_state) > (tolerance or 0))

    def _gather(self, first: int, index: Expr) -> Expr:
        return self._snapshot(Expr("gather", (index,), first))

    def _scatter(self, first: int, index: Expr, value: Expr) -> None:
        self.assembler.emit(NETWORK, Op.SCATTER, first, value.data, index.data)

    def _pick(self, step: Expr) -> Expr:
        """One swap of a Fisher-Yates shuffle a step gives each sweep a fresh order."""
        size, elements = self.size, np.arange(self.size)
        order = self.assembler.allocate(size, keep=self.depends)
        in_order = self.assembler.allocate(size, elements.astype(np.float64))
        self.assembler.emit(SETUP, Op.COPY, order + elements, in_order + elements)
        place = self._snapshot(step - size * floor((step + 0.5) / size))
        swap = self._snapshot(place + floor(UNIFORM * (size - place)))
        picked = self._gather(order, swap)
        self._scatter(order, swap, self._gather(order, place))
        self._scatter(order, place, picked)
        return picked

    def _for_picked(self, picked: Expr, to: int, formulas: list[Expr], of: int, own: Expr) -> Expr:
        """Set the picked element's register by its own module's formula, and return the value.

        The formulas read the registers from `of` on, of which `own` holds the picked element's.
        """
        chosen = as_expr(0)
        for module, formula in zip(self.structure.modules, formulas, strict=True):
            offset, size = self.structure.offsets[module.name], len(module)
            index = picked if size == self.size else clip(picked - offset, 0, size - 1)
            bound = self._bind(
                substitute(formula, {rules.STATE: own}),
                of,
                partial(self._gather, index=index),
                offset,
            )
            chosen = where(picked >= offset, bound, chosen) if offset else bound
        chosen = self._snapshot(chosen)
        self._scatter(to, picked, chosen)
        return chosen
