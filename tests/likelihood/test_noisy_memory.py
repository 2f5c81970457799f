"""Simulated likelihoods in trial order, against a particle filter in plain NumPy."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns
from netsim.inference.options import Options
from netsim.inference.problem import Problem
from netsim.likelihood import levels, simulated_levels

P, STEP, STEPS, TER, SD = ns.Param, 0.02, 40, 0.25, 0.04
LAYOUT = ns.sequence(["congruent", "incongruent"], 80, seed=1)


def noisy(gain=2):
    """Two noisy units race to a threshold. Their conflict weakens the flankers next time."""
    net = ns.Network("noisy", step=STEP, duration=STEPS * STEP)
    control = net.memory("control", start=0.2)
    out = net.module("out", ["right", "wrong"], lambda x, n: x + 0.1 * (n - x), noise=0.3)
    target, flankers = ns.stimulus(out["right"], 0.7), ns.exp(-P("gain", gain, (0, 10)) * control)
    net.condition("congruent", target, correct="right")
    net.condition("incongruent", target, ns.stimulus(out["wrong"], flankers), correct="right")
    net.after_trial(control=0.3 * control + 0.7 * ns.summed(out["right"] * out["wrong"]))
    net.respond(ns.threshold(out, 0.5), P("ter", TER, (0, 1)) + ns.normal(P("sd_t", SD, (0, 1))))
    return net


def plain_filter(trials, count=3000):
    """A bootstrap filter. A trial with no response keeps the particles that gave none."""
    rng, control, logs = np.random.default_rng(1), np.full(count, 0.2), []
    for row in trials.itertuples():
        given = np.array([0.7 + 0 * control, (row.condition != "congruent") * np.exp(-2 * control)])
        x, (conflict, steps, correct) = np.zeros((2, count)), np.zeros((3, count))
        for step in range(1, STEPS + 1):
            x += 0.1 * (given + 0.3 * rng.standard_normal(x.shape) - x)
            conflict += (steps == 0) * x[0] * x[1]
            ends = (steps == 0) & (x.max(axis=0) >= 0.5)
            steps[ends], correct[ends] = step, x[0, ends] > x[1, ends]
        weights = 1.0 * (steps == 0)
        if not np.isnan(row.rt):
            gaps = row.rt - TER - STEP * np.arange(STEPS + 1) + np.array([[-STEP / 2], [STEP / 2]])
            delay = np.diff(stats.norm.cdf(gaps, 0, SD), axis=0)[0] / STEP
            weights = delay[steps.astype(int)] * (steps > 0) * (correct == row.correct)
        logs.append(np.log(weights.mean()))
        control = (0.3 * control + 0.7 * conflict)[
            rng.choice(count, count, p=weights / sum(weights))
        ]
    return np.array(logs)


@pytest.fixture(scope="module")
def trials():
    return ns.simulate(ns.continuous(noisy()), sequence=LAYOUT, seed=1)


@pytest.fixture(scope="module")
def expected(trials):
    return plain_filter(trials)


def test_the_filter_is_that_of_plain_numpy(trials, expected):
    gaps = ns.loglik(noisy(), trials, simulations=10_000) - expected
    assert abs(gaps.sum()) < 1 and np.abs(gaps).mean() < 0.04


def test_few_particles_do_not_lower_the_log_likelihood(trials, expected):
    usual = expected > -0.5
    found = [ns.loglik(noisy(), trials, simulations=64, seed=k)[usual] for k in range(16)]
    assert np.mean(found) == pytest.approx(expected[usual].mean(), abs=0.016)


def test_a_memory_that_the_data_fix_gets_the_nodes_that_it_needs(monkeypatch):
    def model(gain):
        net = noisy(gain)
        net.after_trial(control=ns.rt - 0.45)
        return ns.continuous(net)

    def nodes(gain):
        design = Problem(model(gain), trials, Options(simulations=10_000)).design
        resolution = design.needed_resolution(design.slots.start[None])
        return levels.nodes_at(design, resolution // 16)

    trials = ns.simulate(model(2), sequence=LAYOUT, seed=1)
    assert nodes(0.05) == (5,) != nodes(10)
    on_grid = ns.loglik(model(2), trials, simulations=10_000)
    monkeypatch.setattr(simulated_levels, "_MOST_AXES", 0)  # A filter simulates each trial's own.
    assert np.abs(on_grid - ns.loglik(model(2), trials, simulations=10_000)).mean() < 0.04


def test_a_search_on_a_simulated_grid_is_not_drawn_to_its_errors():
    net = noisy()
    net.after_trial(control=ns.rt - 0.45)
    trials = ns.simulate(ns.continuous(net), 150, seed=1)
    gain = ns.fit(net.set(gain=1), trials, fix="sd_t", starts=1).estimates["gain"]
    assert abs(gain.value - 2) < 2 * gain.se < 1


@pytest.mark.parametrize("spread", [ns.uniform(0.15), ns.gamma(0.05, 2), ns.normal(0.03)])
def test_many_values_are_filtered_with_any_delay_deadline_and_trimming(spread):
    # Four memories act in four places of a diffusion, whose exact likelihood is the answer.
    def model(noise):
        net = ns.load("ddm")
        v, a, z, ter = (net.memory(f"last_{name}") for name in ("v", "a", "z", "ter"))
        error, slow = 1 - ns.correct, ns.tanh(ns.rt - 0.5)
        net.after_trial(last_v=slow + noise, last_a=error, last_z=v, last_ter=error + slow)
        net = net.set(v=0.1 + 0.1 * v, a=0.1 + 0.03 * a, z=0.5 + 0.2 * z)
        return net.with_nondecision(0.3 + 0.05 * ter + spread).set(deadline=0.9)

    trials = ns.simulate(model(0), 60, seed=1).assign(trimmed_below=0.36)
    exact, found = (ns.loglik(model(x), trials) for x in (0, ns.normal(1e-9)))
    assert trials["rt"].isna().any() and np.isnan(exact).any()
    assert found == pytest.approx(exact, abs=0.3, nan_ok=True)
    assert np.nanmean(found - exact) == pytest.approx(0, abs=0.02)


def test_a_memory_that_wanders_is_followed():
    # The drift is drawn anew for each trial, which is the usual variability across trials.
    net = ns.load("ddm", s_t=0.1)
    luck = net.memory("luck")
    net.after_trial(luck=ns.normal(0.2))
    model = net.set(v=0.1 + luck)
    trials = ns.simulate(model, 40, seed=1)
    gaps = ns.loglik(model, trials) - ns.loglik(ns.load("ddm", s_t=0.1, v=0.1, eta=0.2), trials)
    assert np.abs(gaps[1:]).mean() < 0.07


def test_a_filtered_fit_recovers_and_reports_its_error(tmp_path):
    order = ns.sequence(["congruent", "incongruent"], 200, seed=1)
    trials = ns.simulate(ns.continuous(noisy()), sequence=order, seed=2)
    fit = ns.fit(noisy(0.5), trials, fix=["ter", "sd_t"], simulations=1000, starts=1)
    gain = fit.estimates["gain"]
    assert abs(gain.value - 2) < 3 * gain.se and 0.2 < gain.se < 0.8
    assert "particle filter" in fit.solver and 0 < fit.loglik_se < 5
    fit.save(tmp_path / "fit.json")
    assert "at least 63 particles" in " ".join(
        str(ns.methods(ns.load_fit(tmp_path / "fit.json"))).split()
    )
