"""Recovery from go/no-go data, and from trials that each have their own deadline."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsim as ns

TRIALS = 1500
DEADLINE = 0.9


def assert_recovers(fit, truth):
    for name, estimate in fit.estimates.items():
        value = truth.get(name, truth.get(name.partition("[")[0]))
        assert estimate.value == pytest.approx(value, abs=3 * estimate.se), name
    assert fit.misfit.p > 0.005


@pytest.mark.parametrize("method", ["ml", "g2"])
@pytest.mark.parametrize("name", ["ddm", "racing-diffusion"])
def test_a_deadline_that_differs_by_trial(name, method):
    truth = ns.load(name, s_t=0.1)
    trials = ns.simulate(truth, TRIALS, seed=1)
    deadlines = np.random.default_rng(0).uniform(*trials.rt.quantile([0.3, 0.9]), TRIALS)
    is_late = trials.rt > deadlines
    trials = trials.assign(rt=trials.rt.mask(is_late), correct=trials.correct & ~is_late)
    trials = trials.drop(columns="response").assign(response_deadline=deadlines)
    assert_recovers(ns.fit(name, trials, method=method), truth.params)

    exact = ns.predict(truth)
    densities = np.where(trials.correct, *(exact.pdf(trials.rt, correct=c) for c in (True, False)))
    expected = np.where(is_late, 1 - exact.cdf(deadlines), densities)
    assert ns.loglik(truth, trials) == pytest.approx(np.log(expected), abs=1e-5)


def go_no_go(go, no_go, key):
    """The trials of two models, of which only the response `key` is seen."""
    parts = []
    for seed, (condition, model) in enumerate({"go": go, "nogo": no_go}.items()):
        trials = ns.simulate(model, TRIALS, seed=seed)
        is_pressed = (trials.response == key[condition]) & (trials.rt < DEADLINE)
        columns = {"rt": trials.rt.where(is_pressed), "correct": is_pressed == (condition == "go")}
        response = np.where(is_pressed, "space", None)
        parts.append(pd.DataFrame({"condition": condition, "response": response, **columns}))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("name", ["ddm", "lba", "lognormal-race"])
def test_go_no_go_by_accuracy(name):
    truth = ns.load(name, s_t=0.1)
    trials = go_no_go(truth, truth, dict(zip(["go", "nogo"], truth.response.names, strict=True)))
    exact, is_go = ns.predict(truth), trials.condition == "go"
    densities = np.where(is_go, *(exact.pdf(trials.rt, correct=c) for c in (True, False)))
    pressed = np.where(is_go, *(exact.cdf(DEADLINE, correct=c) for c in (True, False)))
    expected = np.log(np.where(trials.rt.isna(), 1 - pressed, densities))
    assert ns.loglik(truth.set(deadline=DEADLINE), trials) == pytest.approx(expected, abs=1e-5)
    # A race's estimates lie on a bent ridge, so the truth is judged by the likelihood ratio.
    fit = ns.fit(name, trials, deadline=DEADLINE)
    assert 0 < 2 * (fit.loglik - expected.sum()) < stats.chi2.isf(0.005, len(fit.estimates))


def test_by_response_the_response_that_is_never_seen_is_the_silent_one():
    go, no_go = (ns.load("ddm", v=v, s_t=0.1) for v in (0.3, -0.2))
    trials = go_no_go(go, no_go, {"go": "upper", "nogo": "upper"})
    fit = ns.fit("ddm", trials, by_response={"space": "upper"}, deadline=DEADLINE)
    assert_recovers(fit, go.params | {"v[nogo]": -0.2})
    assert fit.loglik == pytest.approx(ns.fit("ddm", trials, deadline=DEADLINE).loglik, abs=0.01)
    with pytest.raises(ns.ModelError, match="the data lack several: 2, 3"):
        ns.fit(ns.load("lba", choices=3), trials, by_response={"space": "1"})


@pytest.mark.parametrize("by_response", [False, True])
def test_a_lone_runner_withholds_by_not_finishing(by_response):
    net = ns.Network("lone")
    drift, threshold = ns.Param("v", 3, (-5, 8), by="condition"), ns.Param("b", 1, (0.2, 3))
    net.respond(
        ns.race(net.runner("space", drift, threshold, noise=1)), ns.Param("ter", 0.2, (0, 1))
    )
    trials = go_no_go(net, net.set(v=-0.5), {"go": "space", "nogo": "space"})
    fit = ns.fit(net, trials, by_response=by_response, deadline=DEADLINE)
    assert_recovers(fit, net.params | {"v[nogo]": -0.5, "s_t": 0})


def test_a_stray_correct_trial_with_no_rt_does_not_make_a_task_go_no_go(simple):
    lost = simple.assign(rt=simple["rt"].mask(simple.index == simple["correct"].idxmax()))
    unanswered = lost.assign(correct=lost["correct"] & lost["rt"].notna())
    assert ns.loglik("ddm", lost) == pytest.approx(ns.loglik("ddm", unanswered))
