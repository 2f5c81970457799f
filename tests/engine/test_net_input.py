"""Each way of summing links, and each fused instruction, against NumPy and against the others."""

import numpy as np
import pytest
from scipy.special import expit

import netsim as ns

SIZE, STEPS = 150, 12


def sparse_rivals(weights, inputs, noise=0.0):
    """Rectified rivals with sparse links. Three elements of another module receive nothing."""
    net = ns.Network(step=0.01, duration=STEPS * 0.01)
    net.module("idle", 3, lambda x, net: net + 1)
    rule = ns.grossberg(0.1, rest=-0.05, floor=-0.2)
    units = net.module(
        "units", SIZE, rule, inhibition=0.02, noise=noise, sends=lambda x: ns.maximum(x, 0)
    )
    net.connect(units, units, ns.matrix(weights, ns.Param("gain", 0.7)))
    net.condition("on", ns.stimulus(units, inputs))
    net.respond(ns.threshold({"end": ns.t}, STEPS * 0.01 - 0.005), 1 + units["7"])
    return net


@pytest.fixture
def wiring():
    rng = np.random.default_rng(1)
    weights = rng.normal(0, 0.5, (SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 0.05)
    return weights, rng.normal(0, 0.3, SIZE)


def last_states(net, **options):
    return ns.record(net, **options).groupby("trial").tail(1).iloc[:, 3:].to_numpy()


def test_silent_senders_and_pooled_rivals_agree_with_numpy(wiring):
    (weights, inputs), x = wiring, np.full(SIZE, -0.05)
    for _ in range(STEPS):
        sent = np.maximum(x, 0)
        net = inputs + 0.7 * sent @ weights - 0.02 * (sent.sum() - sent)
        x = np.clip(x - 0.1 * (x + 0.05) + net * np.where(net > 0, 1 - x, x + 0.2), -0.2, 1)
    assert 0.2 < np.mean(x > 0) < 0.8
    assert last_states(sparse_rivals(*wiring))[0] == pytest.approx([1, 1, 1, *x], abs=1e-10)


def test_sending_and_receiving_give_the_same_trials(wiring):
    """A recording sends along the links, and a simulation sums them into each receiver."""
    net = sparse_rivals(*wiring, noise=0.1)
    recorded = last_states(net, trials=11, seed=2)[:, 3 + 7]
    rts = ns.simulate(net, 40, seed=2)["rt"].to_numpy()[:11]
    assert rts == pytest.approx(STEPS * 0.01 + 1 + recorded, abs=1e-15)


def test_a_sparse_ring_keeps_its_ties_though_it_is_unstable():
    profile = np.zeros(SIZE)
    profile[[1, 2, 7, 40, 149]] = 0.37, -0.11, 0.5, -0.83, 0.29
    net = ns.Network(step=0.01, duration=1)
    start = ns.each(dict.fromkeys(map(str, range(0, SIZE, 5)), 0.3))
    ring = net.module(
        "ring", SIZE, lambda x, net: ns.sin(5 * net + x), start=start, inhibition=0.01
    )
    net.connect(ring, ring, ns.matrix([np.roll(profile, k) for k in range(SIZE)]))
    (states,) = last_states(net)
    assert np.ptp(states) > 0.01
    assert np.array_equal(states, np.roll(states, 5))


def test_the_sigmoid_is_accurate_far_into_both_tails():
    inputs = np.concatenate([np.linspace(-40, 40, 997), [-700, -300, 0, 1e-9, 300, 1e6]])
    net = ns.Network(step=0.01, duration=0.01)
    net.module("units", len(inputs), ns.logistic(), bias=ns.each(inputs))
    (found,) = last_states(net)
    assert found == pytest.approx(expit(inputs), rel=1e-14, abs=0)
    assert found.max() == 1
