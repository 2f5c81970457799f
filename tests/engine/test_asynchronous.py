"""Asynchronous updates and settling, against plain loops."""

import itertools

import numpy as np
import pytest
from scipy import stats

import netsim as ns


def hopfield(patterns, start, patience=None, **options):
    weights = patterns.T @ patterns * (1 - np.eye(patterns.shape[1]))
    net = ns.Network(**{"update": "asynchronous", "step": 1, "duration": 400} | options)
    units = net.module("units", patterns.shape[1], ns.sign())
    net.connect(units, units, ns.matrix(weights))
    net.respond(ns.settling(units, dict(zip("abc", patterns, strict=False)), patience=patience))
    net.condition("probe", starts=lambda rng, n: ns.Starts(np.tile(start, (n, 1))), correct="a")
    return net, weights


def paths(net, trials, **options):
    table = ns.record(net, trials=trials, seed=3, **options)
    return table.iloc[:, 3:].to_numpy().reshape(trials, -1, table.shape[1] - 3)


@pytest.fixture
def memories():
    rng = np.random.default_rng(5)
    return rng.choice([-1.0, 1.0], (3, 20)), rng.choice([-1.0, 1.0], 20)


def test_flips_and_answers_are_distributed_as_in_a_plain_loop(memories):
    (patterns, start), rng = memories, np.random.default_rng(1)
    net, weights = hopfield(patterns, start)
    flips, answers = np.zeros(1500), []
    for trial in range(1500):
        state = start.copy()
        while (weights @ state * state < 0).any():
            for unit in rng.permutation(20):
                if weights[unit] @ state * state[unit] < 0:
                    state[unit] *= -1
                    flips[trial] += 1
        answers.append("abc"[np.argmax(patterns @ state + rng.random(3) / 10)])
    ours = ns.simulate(net, 1500, seed=1)
    assert flips.std() > 0.5
    assert stats.ks_2samp(ours.rt, flips, method="asymp").pvalue > 0.01
    for name in "abc":
        assert (ours.response == name).mean() == pytest.approx(answers.count(name) / 1500, abs=0.05)


def test_energy_never_rises_and_the_rt_counts_the_recorded_flips(memories):
    net, weights = hopfield(*memories)
    states = paths(net, 100)
    energy = -np.einsum("tsi,ij,tsj->ts", states, weights, states) / 2
    flips = (np.diff(states, axis=1) != 0).sum(axis=2)
    assert flips.max() == 1
    assert ((np.diff(energy) < 0) == flips).all()
    assert (np.diff(energy) <= 0).all()
    assert (states[:, -1] @ weights * states[:, -1] >= 0).all()
    assert ns.simulate(net, 100, seed=3).rt.tolist() == flips.sum(axis=1).tolist()


def test_patience_ends_a_trial_that_has_not_settled(memories):
    net, _ = hopfield(*memories, patience=7)
    states, trials = paths(net, 100, until=7), ns.simulate(net, 100, seed=3)
    assert trials.rt.tolist() == (np.diff(states, axis=1) != 0).sum(axis=(1, 2)).tolist()
    overlaps = states[:, -1] @ memories[0].T
    assert (overlaps[np.arange(100), trials.response.cat.codes] == overlaps.max(axis=1)).all()


def test_a_stored_pattern_answers_after_no_flips(memories):
    net, _ = hopfield(memories[0], memories[0][0])
    summary = ns.predict(net, trials=50).summary().iloc[0]
    assert (summary.accuracy, summary.mean_correct_rt, summary.no_response) == (1, 0, 0)


def test_each_sweep_takes_every_order_equally_often():
    net = ns.Network(update="asynchronous", step=1, duration=8)
    net.module("counters", 4, lambda count, net: count + 1)
    first, second = (
        np.diff(paths(net, 4800), axis=1).argmax(axis=2).reshape(-1, 2, 4).swapaxes(0, 1)
    )
    for sweep in first, second:
        orders, counts = np.unique(sweep, axis=0, return_counts=True)
        assert orders.tolist() == list(map(list, itertools.permutations(range(4))))
        assert stats.chisquare(counts).pvalue > 0.001
    assert (first == second).all(axis=1).mean() == pytest.approx(1 / 24, abs=0.012)


def test_mixed_modules_update_one_element_by_its_own_rule():
    rng = np.random.default_rng(2)
    forward, back = rng.normal(0, 0.3, (3, 2)), rng.normal(0, 0.3, (2, 9))
    biases = rng.normal(0, 0.1, 9)
    net = ns.Network(update="asynchronous", step=0.5, duration=28)
    a = net.module("a", 3, ns.logistic(0.3, bias=-1), inhibition=0.4, start=0.2)
    b = net.module("b", 2, lambda x, n, shown: x / 2 + n + 2 * shown + 0.1, sends=ns.tanh)
    c = net.module("c", 9, ns.grossberg(0.1), inhibition=0.05, bias=ns.each(biases), start=0.3)
    net.connect(a, b, ns.matrix(forward, ns.Param("scale", 1.5)), both_ways=True)
    net.connect(b, c, ns.matrix(back))
    net.condition("on", ns.stimulus(a, [1, 2, 3]), ns.stimulus(b["1"], 0.5, onset=5, duration=10))

    weights = np.zeros((14, 14))
    weights[:3, :3], weights[5:, 5:] = -0.4, -0.05
    weights[:3, 3:5], weights[3:5, :3], weights[3:5, 5:] = 1.5 * forward, 1.5 * forward.T, back
    np.fill_diagonal(weights, 0)

    def activations(x):
        return np.r_[1 / (1 + np.exp(1 - x[:3])), x[3:]]

    for path in paths(net, 10):
        x = np.r_[[0.2] * 3, 0, 0, [0.3] * 9]
        for step, (before, after) in enumerate(itertools.pairwise(path)):
            (unit,) = np.flatnonzero(before != after)
            shown, sent = np.r_[1, 2, 3, 0, 0.5 * (10 <= step < 30), [0] * 9], activations(x)
            sent[3:5] = np.tanh(sent[3:5])
            n = sent @ weights + shown + np.r_[[0] * 5, biases]
            grossberg = np.clip(0.9 * x + n * np.where(n > 0, 1 - x, x), 0, 1)
            rules = x + 0.3 * (n - x), x / 2 + n + 2 * shown + 0.1, grossberg
            x[unit] = rules[int(unit >= 3) + int(unit >= 5)][unit]
            np.testing.assert_allclose(after, activations(x), atol=1e-10)


def test_synchronous_settling_is_exact_and_counts_the_steps_that_moved():
    net = ns.Network(step=0.01)
    units = net.module("units", 2, lambda x, n: x + (n - x) / 2)
    net.respond(ns.settling(units, {"a": [1, 0], "b": [0, 1]}, tolerance=1e-3), 0.2)
    net.condition("on", ns.stimulus(units["1"]), correct="b")
    # Step k moves it by 2 ** -k, so nine steps move it by more than the tolerance.
    assert ns.predict(net).mean_rt(correct=True) == pytest.approx(0.29)
    assert ns.simulate(net, 3, method="steps").rt.tolist() == pytest.approx([0.29] * 3)


def test_a_synchronous_cycle_never_settles():
    net = ns.Network(step=1, duration=50)
    units = net.module("units", 2, ns.sign(), inhibition=1, start=1)
    net.respond(ns.settling(units, {"a": [1, -1], "b": [-1, 1]}))
    assert ns.predict(net).probability() == 0
    assert ns.simulate(net, 3, method="steps").rt.isna().all()


@pytest.mark.parametrize("update", ["synchronous", "asynchronous"])
@pytest.mark.parametrize("onset", [0, 12])
def test_settling_waits_for_a_stimulus_that_is_still_to_come(update, onset):
    net = ns.Network(update=update, step=1, duration=60)
    units = net.module("units", 3, ns.sign(), start=-1)
    net.respond(ns.settling(units, {"off": [-1] * 3, "on": [1] * 3}))
    early = ns.stimulus(units, -0.1, onset=-9)
    net.condition("late", early, ns.stimulus(units["0", "1"], onset=onset), correct="on")
    trials = ns.simulate(net, 20, seed=1)
    assert trials.correct.all()
    assert (trials.rt == (2 if update == "asynchronous" else 1)).all()


def test_noise_is_fresh_for_each_update():
    net = ns.Network(update="asynchronous", step=1, duration=4)
    net.module("a", 2, lambda x, n: n, noise=2)
    net.module("b", 2, lambda x, n: n, noise=0.5)
    covariance = np.cov(paths(net, 4000)[:, -1].T / np.array([[2], [2], [0.5], [0.5]]))
    np.testing.assert_allclose(covariance, np.eye(4), atol=0.08)


def test_weights_that_change_are_refused():
    net = ns.Network(update="asynchronous", step=1)
    net.module("units", 2, ns.sign(), inhibition=ns.t)
    with pytest.raises(ns.ModelError, match="weights cannot change"):
        ns.record(net, until=3)
