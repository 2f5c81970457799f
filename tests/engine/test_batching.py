"""Conditions that are solved as one batch must give just what each gives alone."""

import numpy as np
import pytest

import netsim as ns
from netsim.engine import batches, batching

TIMES = np.linspace(0, 1.5, 31)


def network(respond, noise=0.0):
    """Twelve conditions with the same formulas for their stimuli, and two with others."""
    rng, net = np.random.default_rng(1), ns.Network(step=0.01, duration=1)
    seen = net.module("seen", 230, ns.grossberg(0.1), noise=noise)
    said = net.module("said", ["yes", "no"], ns.grossberg(0.1), inhibition=0.5)
    net.connect(seen, said, ns.matrix(rng.uniform(0, 0.01, (230, 2))))
    respond(net, said)
    gain, soa = ns.Param("gain", 0.2), ns.Param("soa", 0.025)
    for k in range(12):
        shown = [
            ns.stimulus(seen[rng.integers(230, size=40).tolist()], rng.random(40))
            for _ in range(1 + k % 3)
        ]
        prime = ns.stimulus(said[said.elements[k % 2]], gain / 2, onset=-soa, duration=2 * soa)
        net.condition(f"item {k}", *shown, prime, correct=said.elements[k % 2], gain=0.1 + k / 50)
    net.condition("late", ns.stimulus(seen, 0.1, onset=0.3))
    net.condition("blank")
    return net


RULES = [
    lambda net, said: net.respond(ns.hazards({each.name: 0.1 * each for each in said})),
    lambda net, said: net.respond(ns.threshold(said, 0.6), ns.Param("ter", 0.2) + ns.uniform(0.1)),
    lambda net, said: net.respond(ns.settling(said, {"yes": [1, 0], "no": [0, 1]}, tolerance=1e-3)),
]


@pytest.mark.parametrize("respond", RULES)
def test_a_batch_gives_what_each_condition_gives_alone(respond):
    net = network(respond)
    sizes = [len(batch.members) for batch in batches(net.structure, net.select(None))]
    assert sorted(sizes) == [1, 1, 12]
    together = ns.predict(net, quiet=True)
    assert len({together.mean_rt(f"item {k}") for k in range(12)}) > 3
    for name in net.conditions:
        alone = ns.predict(net, name, quiet=True)
        for correct in (True, False):
            expected = alone.cdf(TIMES, correct=correct)
            assert together.cdf(TIMES, name, correct) == pytest.approx(expected, abs=1e-14)


def test_a_large_family_is_cut_up_and_follows_new_values(monkeypatch):
    net = network(RULES[0])
    ns.predict(net, quiet=True)
    monkeypatch.setattr(batching, "_MOST_COURSES", 10)
    changed = net.set(**{"gain[item 7]": 2, "soa": 0.1})
    assert max(len(each.members) for each in batches(net.structure, changed.select(None))) == 5
    expected = ns.predict(changed, "item 7", quiet=True).mean_rt()
    assert ns.predict(changed, quiet=True).mean_rt("item 7") == pytest.approx(expected, abs=1e-12)


def test_a_seed_keeps_a_conditions_trials_among_others():
    net = network(RULES[0])
    among = ns.simulate(net, 50, seed=1).query("condition == 'item 5'")
    assert np.array_equal(among["rt"], ns.simulate(net, 50, 1, "item 5")["rt"], equal_nan=True)


def test_noisy_conditions_keep_their_own_programs():
    net = network(RULES[0], noise=0.1)
    assert len(list(batches(net.structure, net.select(None)))) == len(net.conditions)
