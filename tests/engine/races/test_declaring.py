"""Which races are exact, what is stepped instead, and what is refused."""

import pickle

import numpy as np
import pytest
from scipy import stats

import netsim as ns


def against_a_rival(*given, **options):
    net = ns.Network(duration=3)
    net.respond(ns.race(net.runner("a", *given, **options), net.runner("b", 1, 1, noise=1)))
    return net


@pytest.mark.parametrize(
    ("drift", "options", "method"),
    [
        (2 * (1 + ns.normal(0.3) - ns.normal(0.4)), {}, "race formulas"),
        (2 * ns.exp(ns.normal(0.5)) / ns.exp(ns.normal(0.2)), {}, "race formulas"),
        (2, {"noise": 1, "start": ns.uniform(0.5)}, "race formulas"),
        (1 + ns.t, {"noise": 1}, "first-passage race solver"),
        (2 + ns.normal(1), {"noise": 1}, "Monte Carlo"),
        (2 + ns.uniform(1), {}, "Monte Carlo"),
        (1 + ns.t + ns.normal(1), {}, "Monte Carlo"),
        (2, {"noise": 1, "start": ns.normal(0.1)}, "Monte Carlo"),
        (lambda x: 2 - x, {"noise": 1}, "Monte Carlo"),
        (2 + ns.truncated_normal(1, above=-1), {}, "Monte Carlo, because the drift of a is trunc"),
        (2 - ns.truncated_normal(1, above=-2), {}, "Monte Carlo, because the drift of a is trunc"),
        (2 + ns.normal(ns.Param("sv", 0)), {}, "Monte Carlo, because a has neither noise"),
        (2, {"noise": ns.maximum(ns.t - 0.1, 0)}, "Monte Carlo, because a runner's noise"),
    ],
)
def test_structure_picks_the_method(drift, options, method):
    net = against_a_rival(drift, 1, **options)
    prediction = ns.predict(net, trials=4000)
    assert prediction.method.startswith(method)
    assert prediction.is_simulated == method.startswith("Monte")
    stepped = ns.simulate(net, 4000, seed=1, method="steps")
    assert prediction.probability(correct=True) == pytest.approx(stepped.correct.mean(), abs=0.03)


def test_runners_that_share_a_draw_are_not_independent():
    net, both = ns.Network(duration=5), ns.normal(0.3)
    net.respond(ns.race(net.runner("a", 2 + both, 1), net.runner("b", 1.99 + both, 1)))
    prediction = ns.predict(net, trials=2000)
    assert prediction.is_simulated
    assert prediction.probability(response="a") == pytest.approx(1)


def test_a_ballistic_runner_is_stepped_to_its_very_time():
    net = ns.Network()
    net.respond(ns.race(net.runner("a", 3, 1), net.runner("b", 3.001, 1.5 - 1.5 * ns.t)), 0.2)
    trials = ns.simulate(net, 3, method="steps")
    assert list(trials.response) == ["b"] * 3
    assert trials.rt.to_numpy() == pytest.approx(0.2 + 1.5 / 4.501, abs=1e-9)


def test_a_recorded_trial_is_the_one_that_responds():
    model = ns.load("racing-diffusion", ter=0)
    trials = ns.simulate(model, 5, seed=2, method="steps")
    ends = {name: runner.outcome for name, runner in model.accumulators.items()}
    course = ns.record(model, ends, trials=5, seed=2)
    firsts = course[course[list(ends)].any(axis=1)].groupby("trial").first()
    assert list(firsts[list(ends)].idxmax(axis=1)) == list(trials.response)
    assert firsts.time.to_numpy() == pytest.approx(trials.rt, abs=1e-3)


@pytest.mark.parametrize("above", [-1.0, 3.0])
@pytest.mark.parametrize("passes", [1, 2])
def test_a_truncated_normal(above, passes):
    net = ns.Network()
    net.respond(ns.race(net.runner("a", 5 + ns.truncated_normal(0.5, above, shared=0.5), 1)))
    drifts = 1 / ns.simulate(net, 3000, seed=1, method="steps", passes=passes).rt[::passes] - 5
    assert stats.kstest(drifts, stats.truncnorm(above / 0.5, np.inf, scale=0.5).cdf).pvalue > 0.01


def test_it_saves_pickles_and_prints(tmp_path):
    net = against_a_rival(2 + ns.truncated_normal(0.5, above=-2), 1, start=ns.uniform(0.4))
    net.accumulator("aside", 0.1, 0.2)
    net = net.with_nondecision(0.3 + ns.gamma(0.05, 2))
    net.save(tmp_path / "race.json")
    assert ns.load(tmp_path / "race.json").freeze() == net.freeze()
    assert pickle.loads(pickle.dumps(net)).freeze() == net.freeze()
    assert "a: drift 2 + truncated_normal(0.5, -2); threshold 1; start uniform(0.4)" in repr(net)
    assert "a race among a, b; non-decision time 0.3 + gamma(0.05, 2)" in repr(net)


def test_mistakes_are_named():
    net = ns.Network()
    runner, node = net.runner("a", 1, 1, noise=1), net.accumulator("x", 0.1, 0.2)
    with pytest.raises(ns.ModelError, match=r"Write ns.race\(\*runners\)"):
        ns.race([runner])
    with pytest.raises(ns.ModelError, match=r"takes what net\.runner returns"):
        ns.race(runner, node)
    with pytest.raises(ns.ModelError, match=r"Runners answer through ns\.race"):
        ns.bounds(runner)
    with pytest.raises(ns.ModelError, match="responses that differ"):
        ns.race(runner, runner)
    with pytest.raises(ns.ModelError, match="no time_scale"):
        net.respond(ns.race(runner), time_scale=2)
    with pytest.raises(ns.ModelError, match=r"start of a to its threshold could be -0\.5"):
        ns.predict(against_a_rival(2, 1, start=ns.uniform(3), noise=1))
