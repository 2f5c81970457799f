"""Rules against plain numpy loops."""

import numpy as np
import pytest
from scipy.special import expit

import netsim as ns

STEP, STEPS = 0.05, 30
WEIGHTS = np.random.default_rng(0).normal(0, 0.3, (4, 4))
INPUT, START = np.array([0.4, -0.3, 0.1, 0.0]), np.array([0.1, 0.5, 0.0, -0.1])


def course(net, what=None, **options):
    return ns.record(net, what, **options).iloc[:, 3:].to_numpy()


def grossberg(a, net):
    moved = a - 0.2 * (a + 0.05) + np.where(net > 0, net * (0.9 - a), net * (a + 0.2))
    return moved.clip(-0.2, 0.9)


@pytest.mark.parametrize(
    ("rule", "update", "activation"),
    [
        (ns.grossberg(0.2, rest=-0.05, floor=-0.2, ceiling=0.9), grossberg, np.positive),
        (ns.sign(), lambda a, net: np.sign(net), np.positive),
        (
            ns.logistic(0.3, gain=2, bias=-1),
            lambda a, net: 0.7 * a + 0.3 * net,
            lambda a: expit(2 * a - 2),
        ),
        (ns.leaky(3), lambda a, net: np.maximum(a + (net - 3 * a) * STEP, 0), np.positive),
        (ns.leaky(3, floor=None), lambda a, net: a + (net - 3 * a) * STEP, np.positive),
        (ns.rule(lambda a, net: a / 2 + net, ns.tanh), lambda a, net: a / 2 + net, np.tanh),
        (
            lambda a, net: ns.leaky(3)(a, net) / 2,
            lambda a, n: (0.85 * a + n / 20).clip(0) / 2,
            np.positive,
        ),
    ],
)
def test_a_rule_follows_its_equation(rule, update, activation):
    net = ns.Network(step=STEP, duration=STEP * STEPS)
    m = net.module("m", 4, rule, inhibition=0.15, bias=0.02, start=ns.each(START))
    net.connect(m, m, ns.matrix(WEIGHTS))
    net.condition("on", ns.stimulus(m, INPUT))
    state, expected = START, [activation(START)]
    for _ in range(STEPS):
        a = expected[-1]
        state = update(state, a @ WEIGHTS - 0.15 * (a.sum() - a) + 0.02 + INPUT)
        expected.append(activation(state))
    np.testing.assert_allclose(course(net), expected, atol=1e-11)


def test_the_sign_rule_keeps_its_state_without_input():
    net = ns.Network(duration=0.003)
    net.module("m", 2, ns.sign(), start={0: 1, 1: -1})
    assert course(net).tolist() == [[1, -1]] * 4


def test_a_rule_reads_stimuli_time_and_other_modules_as_they_were_before_the_step():
    gains = np.array([0.5, 0.0, 2.0])
    net = ns.Network(step=STEP, duration=STEP * STEPS)
    low = net.module("low", 4, ns.logistic(0.2), sends=lambda a: ns.maximum(a - 0.5, 0))

    def gated(a, net, stimulus):
        gain = ns.each({"x": 0.5, "z": 2})
        return a / 2 + gain * (net - stimulus) * low["0"] + stimulus * ns.t + low.total() * ns.dt

    high = net.module("high", ["x", "y", "z"], gated)
    net.connect(low, high, ns.matrix(WEIGHTS[:, :3]))
    net.connect(high, low, ns.all_to_all(0.1))
    net.condition("on", ns.stimulus(low, INPUT), ns.stimulus(high["y"], 0.7))

    average, a, expected = np.zeros(4), np.zeros(3), []
    for k in range(STEPS + 1):
        b = expit(average)
        expected.append([*b, *a])
        average = average + 0.2 * (INPUT + 0.1 * a.sum() - average)
        sent = np.maximum(b - 0.5, 0) @ WEIGHTS[:, :3]
        a = a / 2 + gains * sent * b[0] + np.array([0, 0.7, 0]) * k * STEP + b.sum() * STEP
    np.testing.assert_allclose(course(net), expected, atol=1e-11)


@pytest.mark.parametrize(
    ("rule", "options", "variance"),
    [
        (ns.leaky(noise=0.5, floor=None), {}, 0.25 * STEP * 10),
        (lambda a, net: a + net, {"noise": 0.5}, 0.25 * 10),
        (lambda a, net: a + net + net, {"noise": 0.5}, 10),
    ],
)
def test_noise_has_its_stated_size_and_is_each_elements_own(rule, options, variance):
    net = ns.Network(step=STEP, duration=10 * STEP)
    net.module("m", 3, rule, **options)
    last = course(net, trials=20_000, seed=1)[10::11]
    np.testing.assert_allclose(np.cov(last.T) / variance, np.eye(3), atol=0.04)


@pytest.mark.parametrize(
    ("rest", "start", "first"),
    [
        (-0.1, None, [-0.1, -0.1]),
        (ns.Param("rest", -0.1), {"a": 0.5}, [0.5, -0.1]),
        ({"b": -0.1}, None, [0, -0.1]),
        ({"b": -0.1}, 0, [0, 0]),
    ],
)
def test_elements_start_at_rest_unless_told_otherwise(rest, start, first):
    net = ns.Network(duration=0.2)
    net.module("m", ["a", "b"], ns.grossberg(0.5, rest=rest, floor=-0.2), start=start)
    states = course(net)
    np.testing.assert_allclose(states[0], first)
    assert states[-1, 1] == pytest.approx(-0.1)


def test_a_bias_may_differ_by_element():
    net = ns.Network(duration=0.001)
    net.module("m", ["a", "b"], lambda a, net: net, bias={"b": 0.25})
    assert course(net)[-1].tolist() == [0, 0.25]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ns.grossberg(0.1, rest=-0.1), "outside the range from floor=0"),
        (lambda: ns.grossberg(0.1, rest={"a": -0.3}, floor=-0.2), "resting level of -0.3"),
        (lambda: ns.Network().module("m", 2, ns.grossberg), r"write ns.grossberg\(...\)"),
        (lambda: ns.Network().module("m", {"a", "b"}, ns.sign()), "a count or a list"),
        (lambda: ns.Network().module("m", 2, ns.sign(), inhibition=-0.2), "Write inhibition=0.2"),
        (lambda: ns.compatible(0.07, -0.04), "Write inhibit=0.04"),
        (lambda: ns.diffusion(lambda t: t), "Call your function with ns.t"),
    ],
)
def test_a_likely_slip_is_refused_with_its_fix(mistake, message):
    with pytest.raises(ns.ModelError, match=message):
        mistake()
