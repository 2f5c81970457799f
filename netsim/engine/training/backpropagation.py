"""The kernel that trains: the generalised delta rule of Rumelhart, Hinton and Williams (1986).

Here a lane is an element. Each layer has a stretch of the lanes and a section of one tape, which
turns its net inputs into resting activations and their slopes. So any rule trains at full speed.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanes import LANES, copies, lane, load, store
from ..simd.random import Words
from ..tape.machine import FIRST_INPUT, Tape, run

NET_INPUTS, STIMULI = FIRST_INPUT, FIRST_INPUT + 1  # Registers, the same in every layer

# The columns of the table of layers. The last four are registers, in the order of `Settled`.
_FIRST, _SIZE, _IS_TAUGHT, _ACTIVATION, _SENT, _ACTIVATION_SLOPE, _SENT_SLOPE = range(7)
_SOURCE, _TARGET, OFFSET, _END, _CHANGE = range(5)  # The columns of the table of routes
# How a route's weights change. To do so at once, where nothing is masked or summed, is fastest.
NEVER, AT_ONCE, GATHERED = range(3)

_SMALLEST_CHANCE = 2.0**-53  # The gap below 1 among floats. It keeps cross-entropy finite.


class Method(NamedTuple):
    """How to learn. Without `backpropagates` it is the delta rule, which uses no slopes."""

    rate: float
    momentum: float
    backpropagates: bool
    cross_entropy: bool
    each_pattern: bool  # Whether the weights change after each pattern, or after the epoch


class Arrays(NamedTuple):
    """A network in training. Each route's rows are padded to whole lanes, and laid end to end."""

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


@kernel
def run_epochs(
    net: Arrays, orders: Integers, shares: Floats, method: Method, tolerance: float, curve: Floats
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
def _forward(net: Arrays, pattern: int, feeds: Floats, words: Words) -> None:
    memory, layers, routes = net.memory, net.layers, net.routes
    nets = memory[NET_INPUTS]
    for layer in range(len(layers)):
        first, width = layers[layer, _FIRST], _width(layers[layer, _SIZE])
        for k in range(first, first + width):
            nets[k] = memory[STIMULI, k] = net.inputs[pattern, k]
        for route in range(len(routes)):
            if routes[route, _TARGET] == layer:
                source = layers[routes[route, _SOURCE]]
                for i in range(source[_SIZE]):
                    sent = memory[source[_SENT], source[_FIRST] + i]
                    _add(nets, first, sent, net.weights, routes[route, OFFSET] + i * width, width)
        run(net.tape, layer, memory, first, first + width, feeds, words, 0)


@helper
def _backward(net: Arrays, pattern: int, method: Method) -> None:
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
                k, row = source[_FIRST] + i, routes[route, OFFSET] + i * width
                if method.backpropagates and source[_IS_TAUGHT]:
                    deltas[k] += _dot(net.weights, row, deltas, first, width)
                sent = memory[source[_SENT], k]
                if routes[route, _CHANGE] == AT_ONCE:
                    _add(net.weights, row, method.rate * sent, deltas, first, width)
                elif routes[route, _CHANGE] == GATHERED:
                    _add(net.changes, row, sent, deltas, first, width)


@helper
def _change_weights(net: Arrays, method: Method) -> None:
    for route in net.routes:
        if route[_CHANGE] == GATHERED:
            for at in range(route[OFFSET], route[_END], LANES):
                change = load(net.changes, at) * load(net.learns, at)
                store(net.weights, at, load(net.weights, at) + method.rate * change)
                store(net.changes, at, method.momentum * change)


@helper
def _score(net: Arrays, pattern: int, method: Method) -> tuple[float, float]:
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
