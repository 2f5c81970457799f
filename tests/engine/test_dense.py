"""Links that fill a matrix are multiplied as a block. NumPy gives the right answers."""

import numpy as np
import pytest

import netsim as ns
from netsim.engine.stepping.blocks import sorted_links


def network(weights, inputs, noise=0.0, gain=1):
    """Rectified units, so that many senders are silent, and a read-out of another size."""
    size = len(inputs)
    net = ns.Network(step=0.01, duration=0.3)
    units = net.module(
        "units", size, lambda x, net: x + 0.2 * (net - x), noise=noise,
        sends=lambda x: ns.maximum(x, 0),
    )  # fmt: skip
    out = net.module("out", 21, lambda x, net: net)
    net.connect(units, units, ns.matrix(weights, gain))
    net.connect(units[[str(k) for k in range(3, size)]], out, ns.matrix(weights[3:, :21]))
    net.condition("on", ns.stimulus(units, inputs))
    net.respond(ns.threshold({"end": ns.t}, 0.295), 50 + out["20"] + units["1"])
    assert len(sorted_links(net.structure).blocks) == 2
    return net


def random(size):
    rng = np.random.default_rng(size)
    return rng.normal(0, size**-0.5, (size, size)), rng.normal(size=size)


def by_numpy(weights, inputs, gain=1):
    x = np.zeros(len(inputs))
    for _ in range(30):
        sent = np.maximum(x, 0)
        x, out = x + 0.2 * (inputs + gain * sent @ weights - x), sent[3:] @ weights[3:, :21]
    return np.concatenate([x, out])


def last_states(net, **options):
    return ns.record(net, **options).groupby("trial").tail(1).iloc[:, 3:].to_numpy()


@pytest.mark.parametrize("size", [23, 64, 203])
def test_one_trial_agrees_with_numpy(size):
    weights, inputs = random(size)
    found = last_states(network(weights, inputs, gain=ns.Param("gain", 0.7)))
    assert found[0] == pytest.approx(by_numpy(weights, inputs, 0.7), abs=1e-11)


def test_each_trial_may_have_its_own_weight():
    weights, inputs = random(150)
    gain = 1 + ns.uniform(1)
    net = network(weights, inputs, gain=gain)
    gains = ns.record(net, {"gain": gain}, trials=40, seed=1).groupby("trial")["gain"].last()
    expected = [by_numpy(weights, inputs, each) for each in gains]
    rts = ns.simulate(net, 40, seed=1)["rt"]
    assert rts.to_numpy() == pytest.approx([50.3 + x[-1] + x[1] for x in expected], abs=1e-10)


@pytest.mark.parametrize("recorded", [1, 11])
def test_a_recorded_trial_is_the_very_trial_that_responds(recorded):
    net = network(*random(150), noise=0.5)
    states = last_states(net, trials=recorded, seed=2)
    rts = ns.simulate(net, 70, seed=2)["rt"].to_numpy()[:recorded]
    assert rts == pytest.approx(50.3 + states[:, -1] + states[:, 1], abs=2e-14)


@pytest.mark.parametrize("trials", [1, 2])
@pytest.mark.parametrize("strengths", [[0.37, -0.11, 0.05], [1, -0.5, 0.25]])
def test_a_ring_keeps_its_ties_though_it_is_unstable(strengths, trials):
    """Powers of 2 give products that would lie halfway between two roundings."""
    size, rng = 40, np.random.default_rng(1)
    profile = rng.choice(strengths, size)
    weights = np.array([np.roll(profile, k) for k in range(size)])
    net = ns.Network(step=0.01, duration=1)
    start = ns.each(dict.fromkeys(map(str, range(0, size, 4)), 0.3)) + ns.uniform(0.1)
    ring = net.module("ring", size, lambda x, net: ns.sin(3 * net + x), start=start)
    net.connect(ring, ring, ns.matrix(weights))
    assert sorted_links(net.structure).blocks
    states = last_states(net, trials=trials, seed=1)
    assert np.ptp(states, axis=1).min() > 0.01
    assert np.array_equal(states, np.roll(states, 4, axis=1))


def test_sparse_links_are_left_one_by_one():
    net = ns.Network()
    units = net.module("units", 300, ns.logistic())
    net.connect(units, units, ns.matrix(np.eye(300)))
    assert not sorted_links(net.structure).blocks


@pytest.mark.parametrize("size", [64, 77])
def test_a_large_module_does_just_what_small_ones_do(size):
    """Its instructions serve runs of elements. Cut in two, it is stepped an element at a time."""
    gain, levels = 1 + ns.uniform(1), np.linspace(-1, 1, size)

    def build(parts):
        net = ns.Network(step=0.01, duration=0.1)
        pace = net.module("pace", 1, lambda x, net: x + 0.1)["0"]

        def rule(x, net):
            return x + gain * ns.sin(net + ns.t) * pace - ns.normal_cdf(x) + 0.1 * ns.noise()

        modules = [net.module(f"m{k}", len(own), rule) for k, own in enumerate(parts)]
        net.condition("on", *map(ns.stimulus, modules, parts))
        net.respond(ns.threshold({"end": ns.t}, 0.095), 9 + modules[-1][str(len(parts[-1]) - 1)])
        return net

    whole, halves = build([levels]), build(np.array_split(levels, 2))
    assert np.array_equal(*(last_states(net, trials=3, seed=1) for net in (whole, halves)))
    assert np.array_equal(*(ns.simulate(net, 90, seed=1)["rt"] for net in (whole, halves)))
