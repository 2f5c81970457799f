"""The kernel that trains: the generalised delta rule of Rumelhart, Hinton and Williams (1986).

Here a lane is an element. Each layer has a stretch of the lanes and a section of one tape, which
turns its net inputs into resting activations and their slopes. So any rule trains at full speed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...model import Expr, Module, rewriter
from ...model.parts.rules import NET, STIMULUS
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanes import LANES, copies, lane, load, store
from ..simd.random import Words
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.machine import FIRST_INPUT, NETWORK, Tape, run
from .settled import Settled, settled

_NET, _STIMULUS = FIRST_INPUT, FIRST_INPUT + 1  # Registers, the same in every layer

# The columns of the table of layers. The last four are registers, in the order of `Settled`.
_FIRST, _SIZE, _IS_TAUGHT, _ACTIVATION, _SENT, _ACTIVATION_SLOPE, _SENT_SLOPE = range(7)
_SOURCE, _TARGET, _OFFSET, _END, _CHANGE = range(5)  # The columns of the table of routes
# How a route's weights change. Doing so at once, where nothing is masked or summed, halves the time.
_NEVER, _AT_ONCE, _GATHERED = range(3)

_SMALLEST_CHANCE = 2.0**-53  # The gap below 1 among floats. It keeps cross-entropy finite.


class Route(NamedTuple):
    """The weights from one layer to a later one, as [source, target], and which of them learn."""

    source: int
    target: int
    weights: Floats
    learns: Floats


class Method(NamedTuple):
    """How to learn. Without `backpropagates` it is the delta rule, which uses no slopes."""

    rate: float
    momentum: float
    backpropagates: bool
    cross_entropy: bool
    each_pattern: bool  # Whether the weights change after each pattern, or after the epoch


class _Arrays(NamedTuple):
    tape: Tape
    memory: Floats
    layers: Integers
    routes: Integers
    weights: Floats
    learns: Floats
    changes: Floats  # The weights' next change, per unit of the rate
    deltas: Floats  # For each lane, how fast the error falls as its net input rises
    inputs: Floats
    targets: Floats  # NaN where there is none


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
        self._arrays = _Arrays(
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
        blocks = np.split(self._arrays.weights, self._arrays.routes[1:, _OFFSET])
        shapes = [route.weights.shape for route in self._routes]
        return [b.reshape(n, -1)[:, :m].copy() for b, (n, m) in zip(blocks, shapes, strict=True)]

    def learn(self, orders: Integers, shares: Floats, tolerance: float) -> Floats:
        """Show the patterns of each row of `orders`, until none misses by more than `tolerance`.

        Returns, after each such epoch, the error over patterns weighted by their `shares`, and the
        largest miss. It also stops at an error that is not finite.
        """
        curve = np.empty((len(orders), 2))
        return curve[: _learn(self._arrays, orders, shares, self._method, tolerance, curve)]


def _change_of(route: Route, method: Method) -> int:
    if method.each_pattern and not method.momentum and route.learns.all():
        return _AT_ONCE
    return _GATHERED if route.learns.any() else _NEVER


def _padded(table: Floats) -> Floats:
    """With columns of zeros up to a whole number of lanes."""
    return np.pad(np.asarray(table, float, order="C"), [(0, 0), (0, -table.shape[1] % LANES)])


def _laid_out(resting: Settled, size: int) -> tuple[Tape, Floats, list[int]]:
    """A layer's instructions, its memory, and the registers that hold its `Settled` values."""
    assembler, tables = Assembler(()), {}
    assembler.allocate(2)
    leaves: dict[Expr, int] = {NET: _NET, STIMULUS: _STIMULUS}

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


@kernel
def _learn(
    net: _Arrays, orders: Integers, shares: Floats, method: Method, tolerance: float, curve: Floats
) -> int:
    feeds, words = np.empty(0), np.empty((4, 0), np.uint32)  # The tape reads neither.
    for epoch in range(len(orders)):
        for place in range(orders.shape[1]):
            _forward(net, orders[epoch, place], feeds, words)
            _backward(net, orders[epoch, place], method)
            if method.each_pattern or place == orders.shape[1] - 1:
                _change_weights(net, method)
        error, worst = 0.0, 0.0
        for pattern in range(len(shares)):
            _forward(net, pattern, feeds, words)
            own_error, miss = _score(net, pattern, method)
            error, worst = error + shares[pattern] * own_error, max(worst, miss)
        curve[epoch, 0], curve[epoch, 1] = error, worst
        if worst <= tolerance or not math.isfinite(error):
            return epoch + 1
    return len(orders)


@helper
def _forward(net: _Arrays, pattern: int, feeds: Floats, words: Words) -> None:
    memory, layers, routes = net.memory, net.layers, net.routes
    nets = memory[_NET]
    for layer in range(len(layers)):
        first, width = layers[layer, _FIRST], _width(layers[layer, _SIZE])
        for k in range(first, first + width):
            nets[k] = memory[_STIMULUS, k] = net.inputs[pattern, k]
        for route in range(len(routes)):
            if routes[route, _TARGET] == layer:
                source = layers[routes[route, _SOURCE]]
                for i in range(source[_SIZE]):
                    sent = memory[source[_SENT], source[_FIRST] + i]
                    _add(nets, first, sent, net.weights, routes[route, _OFFSET] + i * width, width)
        run(net.tape, layer, memory, first, first + width, feeds, words, 0)


@helper
def _backward(net: _Arrays, pattern: int, method: Method) -> None:
    """Add this pattern's share to the weights' changes."""
    memory, layers, routes, deltas = net.memory, net.layers, net.routes, net.deltas
    for k in range(len(deltas)):
        deltas[k] = 0.0  # Until a layer's turn, its deltas gather what the layers above send back.
    for layer in range(len(layers) - 1, -1, -1):
        own = layers[layer]
        if not own[_IS_TAUGHT]:
            continue
        first, width = own[_FIRST], _width(own[_SIZE])
        for k in range(first, first + own[_SIZE]):
            target, activation = net.targets[pattern, k], memory[own[_ACTIVATION], k]
            miss = 0.0 if math.isnan(target) else target - activation
            if method.backpropagates:
                if method.cross_entropy and miss:
                    miss = target / _chance(activation) - (1 - target) / _chance(1 - activation)
                miss *= memory[own[_ACTIVATION_SLOPE], k]
                miss += deltas[k] * memory[own[_SENT_SLOPE], k]
            deltas[k] = miss
        for route in range(len(routes)):
            if routes[route, _TARGET] != layer:
                continue
            source = layers[routes[route, _SOURCE]]
            for i in range(source[_SIZE]):
                k, row = source[_FIRST] + i, routes[route, _OFFSET] + i * width
                if method.backpropagates and source[_IS_TAUGHT]:
                    deltas[k] += _dot(net.weights, row, deltas, first, width)
                sent = memory[source[_SENT], k]
                if routes[route, _CHANGE] == _AT_ONCE:
                    _add(net.weights, row, method.rate * sent, deltas, first, width)
                elif routes[route, _CHANGE] == _GATHERED:
                    _add(net.changes, row, sent, deltas, first, width)


@helper
def _change_weights(net: _Arrays, method: Method) -> None:
    for route in net.routes:
        if route[_CHANGE] == _GATHERED:
            for at in range(route[_OFFSET], route[_END], LANES):
                change = load(net.changes, at) * load(net.learns, at)
                store(net.weights, at, load(net.weights, at) + method.rate * change)
                store(net.changes, at, method.momentum * change)


@helper
def _score(net: _Arrays, pattern: int, method: Method) -> tuple[float, float]:
    """A pattern's error, and its largest miss."""
    error, worst = 0.0, 0.0
    for own in net.layers:
        for k in range(own[_FIRST], own[_FIRST] + own[_SIZE]):
            target, a = net.targets[pattern, k], net.memory[own[_ACTIVATION], k]
            if not math.isfinite(a):
                return math.nan, math.inf
            if math.isnan(target):
                continue
            worst = max(worst, abs(target - a))
            if not method.cross_entropy:
                error += (target - a) ** 2 / 2
            elif 0 <= a <= 1:
                error -= target * math.log(_chance(a)) + (1 - target) * math.log(_chance(1 - a))
            else:
                return math.nan, math.inf
    return error, worst


@inlined
def _add(to: Floats, at: int, scale: float, values: Floats, first: int, width: int) -> None:
    if scale:  # Most inputs are off.
        for k in range(0, width, LANES):
            store(to, at + k, load(to, at + k) + scale * load(values, first + k))


@helper
def _dot(one: Floats, at: int, other: Floats, first: int, width: int) -> float:
    sums, total = copies(0.0), 0.0
    for k in range(0, width, LANES):
        sums += load(one, at + k) * load(other, first + k)
    for k in range(LANES):
        total += lane(sums, k)
    return total


@helper
def _width(size: int) -> int:
    return (size + LANES - 1) // LANES * LANES


@helper
def _chance(value: float) -> float:
    return max(value, _SMALLEST_CHANCE)
