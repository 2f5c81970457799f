"""Backpropagation, against the few lines of NumPy that one would otherwise write."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import netsim as ns

from .tables import Row, attempt, duration, figures, heading
from .timing import best_of

NOTE = """\
Logistic units, one hidden layer and 50 random patterns. The weights change after each pattern, and
both sides find the error after each epoch. One thread, warm, best of three."""
PATTERNS, RATE = 50, 0.1
SIZES = {(6, 4, 2): 200, (100, 30, 10): 100, (784, 100, 10): 10}  # And their epochs

Floats = NDArray[np.float64]


def main(quick: bool) -> None:
    heading("Training", NOTE, "Layers", "Trials", "netsim", "NumPy", "Times faster", "Final errors")
    attempt("training", lambda: _rows(quick))


def _rows(quick: bool) -> Iterator[Row]:
    for sizes, epochs in SIZES.items():
        yield _row(sizes, 1 if quick else epochs)


def _row(sizes: tuple[int, int, int], epochs: int) -> Row:
    rng = np.random.default_rng(0)
    inputs, targets = rng.random((PATTERNS, sizes[0])), rng.random((PATTERNS, sizes[2])).round()
    up, out = (rng.normal(0, sizes[k] ** -0.5, sizes[k : k + 2]) for k in (0, 1))
    net = ns.Network()
    shown = net.module("shown", sizes[0], lambda state, net: net)
    hidden, output = (net.module(f"layer {k}", sizes[k], ns.logistic()) for k in (1, 2))
    net.connect(shown, hidden, ns.matrix(up))
    net.connect(hidden, output, ns.matrix(out))
    patterns = [ns.Pattern({shown: x}, {output: y}) for x, y in zip(inputs, targets, strict=True)]
    ns.train(net, patterns, 1)
    ours, training = best_of(3, lambda: ns.train(net, patterns, epochs, rate=RATE, biases=False))
    theirs, error = best_of(3, lambda: _plain(up.copy(), out.copy(), inputs, targets, epochs))
    errors = f"{training.curve['error'].iloc[-1]:.3g} and {error:.3g}"
    layers, trials = "-".join(map(str, sizes)), f"{epochs * PATTERNS:,}"
    return layers, trials, duration(ours), duration(theirs), figures(theirs / ours), errors


def _plain(up: Floats, out: Floats, inputs: Floats, targets: Floats, epochs: int) -> float:
    def forward(x: Floats) -> tuple[Floats, Floats]:
        hidden = 1 / (1 + np.exp(-x @ up))
        return hidden, 1 / (1 + np.exp(-hidden @ out))

    rng, error = np.random.default_rng(), np.nan
    for _ in range(epochs):
        for k in rng.permutation(PATTERNS):
            hidden, output = forward(inputs[k])
            delta = RATE * (targets[k] - output) * output * (1 - output)
            up += np.outer(inputs[k], out @ delta * hidden * (1 - hidden))
            out += np.outer(hidden, delta)
        error = float(((targets - forward(inputs)[1]) ** 2).sum()) / 2 / PATTERNS
    return error
