"""Laying a layered network out for the kernel that trains it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...model import Expr, Module, rewriter
from ...model.parts.rules import NET, STIMULUS
from ..simd.lanes import LANES
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.machine import NETWORK, Tape
from .backpropagation import (
    AT_ONCE,
    GATHERED,
    NET_INPUTS,
    NEVER,
    OFFSET,
    STIMULI,
    Arrays,
    Method,
    run_epochs,
)
from .settled import Settled, settled


class Route(NamedTuple):
    """The weights from one layer to a later one, as [source, target], and which of them learn."""

    source: int
    target: int
    weights: Floats
    learns: Floats


class Learner:
    """A layered network's weights, as they change.

    Args:
        modules: The layers, in an order in which all links run forwards. Their formulas read only
            an element's own state and net input.
        routes: The links between them.
        inputs: For each layer, its stimuli as [pattern, element].
        targets: Likewise the activations that it should reach, or NaN.
        method: How it learns.
    """

    def __init__(
        self, modules: Sequence[Module], routes: Sequence[Route],
        inputs: Sequence[Floats], targets: Sequence[Floats], method: Method,
    ) -> None:  # fmt: skip
        self._routes, self._method = routes, method
        resting = [settled(module) for module in modules]
        tapes, memories, outputs = zip(*map(_laid_out, resting, map(len, modules)), strict=True)
        firsts = np.cumsum([0, *(memory.shape[1] for memory in memories)])
        memory = np.zeros((max(map(len, memories)), firsts[-1]))
        for first, own in zip(firsts, memories, strict=False):
            memory[: len(own), first : first + own.shape[1]] = own
        is_taught = [False] * len(modules)  # Whether any weight at or below a layer learns
        for route in sorted(routes, key=lambda route: route.target):
            is_taught[route.target] |= is_taught[route.source] or bool(route.learns.any())
        for module, values, needs_slope in zip(modules, resting, is_taught, strict=True):
            if method.backpropagates and needs_slope and values.activation_slope.is_number(0):
                raise ModelError(
                    f"Backpropagation needs a slope, and the activation of {module.name} has none. "
                    "Give it a smooth rule, or use rule='delta'."
                )
        layers = np.column_stack([firsts[:-1], list(map(len, modules)), is_taught, outputs])
        blocks = [_padded(route.weights) for route in routes]
        offsets = np.cumsum([0, *(block.size for block in blocks)])
        table = [
            (route.source, route.target, offsets[k], offsets[k + 1], _change_of(route, method))
            for k, route in enumerate(routes)
        ]
        self._arrays = Arrays(
            tapes[0]._replace(
                code=np.concatenate([tape.code for tape in tapes]),
                sections=np.cumsum([0, *(len(tape.code) for tape in tapes)], dtype=np.int32),
            ),
            memory,
            np.array(layers, np.intp, order="C"),
            np.array(table, np.intp),
            np.concatenate(blocks, axis=None),
            np.concatenate([_padded(route.learns) for route in routes], axis=None),
            np.zeros(offsets[-1]),
            np.zeros(firsts[-1]),
            np.hstack([_padded(each) for each in inputs]),
            np.hstack([_padded(each) for each in targets]),
        )

    def weights(self) -> list[Floats]:
        """A copy of each route's weights."""
        blocks = np.split(self._arrays.weights, self._arrays.routes[1:, OFFSET])
        shapes = [route.weights.shape for route in self._routes]
        return [b.reshape(n, -1)[:, :m].copy() for b, (n, m) in zip(blocks, shapes, strict=True)]

    def learn(self, orders: Integers, shares: Floats, tolerance: float) -> Floats:
        """Show the patterns of each row of `orders`, until none misses by more than `tolerance`.

        Returns, after each such epoch, the error over patterns weighted by their `shares`, and the
        largest miss. It also stops at an error that is not finite.
        """
        curve = np.empty((len(orders), 2))
        return curve[: run_epochs(self._arrays, orders, shares, self._method, tolerance, curve)]


def _change_of(route: Route, method: Method) -> int:
    if method.each_pattern and not method.momentum and route.learns.all():
        return AT_ONCE
    return GATHERED if route.learns.any() else NEVER


def _padded(table: Floats) -> Floats:
    """With columns of zeros up to a whole number of lanes."""
    return np.pad(np.asarray(table, float, order="C"), [(0, 0), (0, -table.shape[1] % LANES)])


def _laid_out(resting: Settled, size: int) -> tuple[Tape, Floats, list[int]]:
    """A layer's instructions, its memory, and the registers that hold its `Settled` values."""
    assembler, tables = Assembler(()), {}
    assembler.allocate(2)
    leaves: dict[Expr, int] = {NET: NET_INPUTS, STIMULUS: STIMULI}

    def in_register(node: Expr) -> Expr | None:
        if node.op == "per_element":
            leaves[node] = assembler.allocate()
            tables[leaves[node]] = node.data
        return register(leaves[node], OWN_STATE) if node in leaves else None

    outputs = assembler.hold(NETWORK, list(map(rewriter(in_register), resting)))
    tape = assembler.finish()
    memory = np.repeat(tape.initial[:, None], size, axis=1)
    for row, numbers in tables.items():
        memory[row] = numbers
    return tape, _padded(memory), outputs
