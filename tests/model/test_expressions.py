"""Formulas give numpy's answers on the tape, and print as they were typed."""

import math

import numpy as np
import pytest
from scipy import special

import netsim as ns

X = np.array([-30, -2.5, -1, -0.3, 0, 0.3, 0.5, 1, 2, 7.25, 30])
Y = np.array([3, -2.5, 0.25, -4, 1, 0.3, -0.5, 2, 1, 0.1, -3])

OPERATORS = [
    "x + y", "x - y", "x * y", "x / y", "abs(y) ** x", "x ** 2", "x ** 3", "-x", "+x", "abs(x)",
    "2 + x", "2 - x", "2 * x", "2 / y", "2 ** x", "x * y + x", "x + 0", "0 * x", "0 / y", "x / 1",
    "x < y", "x <= y", "x > y", "x >= y", "x == y", "x != y", "1 < x", "1 >= x",
    "(x > 0) & (y > 0)", "(x > 0) | (y > 0)", "~(x > 0)", "True & (x > 0)", "False | (x > 0)",
    "np.float64(1) + x", "np.float64(1) > x", "np.float64(1) <= x", "np.float64(1) != x",
    "np.exp(x)", "np.maximum(x, y)",
]  # fmt: skip
FUNCTIONS = {
    "ns.where(x > y, x, 2 * y)": np.where(X > Y, X, 2 * Y),
    "ns.where(x, 1, 2)": np.where(X, 1, 2),
    "ns.minimum(x, y)": np.minimum(X, Y),
    "ns.maximum(x, y)": np.maximum(X, Y),
    "ns.clip(x, -1, 2)": np.clip(X, -1, 2),
    "ns.floor(x)": np.floor(X),
    "ns.sqrt(abs(x))": np.sqrt(abs(X)),
    "ns.exp(x * y)": np.exp(X * Y),
    "ns.log(abs(y))": np.log(abs(Y)),
    "ns.sin(x)": np.sin(X),
    "ns.cos(x)": np.cos(X),
    "ns.tanh(x)": np.tanh(X),
    "ns.sigmoid(x)": special.expit(X),
    "ns.normal_cdf(x)": special.ndtr(X),
}


def evaluated(text, x, y):
    return eval(text, {"ns": ns, "np": np, "x": x, "y": y})


def on_the_tape(text):
    net = ns.Network()
    net.module("m", len(X), lambda x, _: evaluated(text, x, ns.each(Y)), start=ns.each(X))
    return ns.record(net, until=0.001).iloc[1, 3:].to_numpy(float)


@pytest.mark.parametrize("text", OPERATORS)
def test_operators_match_numpy(text):
    assert on_the_tape(text) == pytest.approx(evaluated(text, X, Y).astype(float), rel=1e-12)


@pytest.mark.parametrize("text", FUNCTIONS)
def test_functions_match_numpy_on_the_tape_and_on_arrays(text):
    expected = pytest.approx(FUNCTIONS[text], rel=1e-12, abs=1e-14)
    assert on_the_tape(text) == expected
    assert evaluated(text, X, Y) == expected


@pytest.mark.parametrize(
    "text",
    ["x - (y - 1)", "(x + y) * 2", "x / (y * 3)", "(x ** y) ** 3", "x ** (y ** 3)", "(-2) ** x",
     "-(x + y)", "x * -3", "(x < y) < 1"],
)  # fmt: skip
def test_a_printed_formula_means_the_same(text):
    printed = repr(evaluated(text, ns.Param("x"), ns.Param("y")))
    assert evaluated(printed, 2.0, 1.5) == evaluated(text, 2.0, 1.5)


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (lambda a, net: 1 if net > 0 else 0, "ns.where"),
        (lambda a, net: max(a, net), "ns.maximum"),
        (lambda a, net: 0 < net < 1, "&"),
        (lambda a, net: math.exp(net), "ns.exp"),
        (lambda a, net: np.arctan(net), "np.arctan"),
        (lambda a, net: None, "returns"),
        (lambda a, net: a + math.nan, "finite"),
        (lambda a: a, r"\(state, net\)"),
    ],
)
def test_what_cannot_be_traced_is_refused_with_advice(rule, advice):
    with pytest.raises(ns.ModelError, match=advice):
        ns.rule(rule)
