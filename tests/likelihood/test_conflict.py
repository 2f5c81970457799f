"""Memories that read a network's course, which the RT gives only roughly."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns

P, STEP, STEPS, TER = ns.Param, 0.01, 150, 0.25
HALVES = np.array([[-STEP / 2], [STEP / 2]])
LAYOUT = ns.sequence(["congruent", "incongruent"], 150, seed=1)


def adaptive(noise=0.0, sd=0.03):
    """Conflict between two responses lowers the flankers' input on the next trial."""
    net = ns.Network("adaptive", step=STEP, duration=STEPS * STEP)
    control, keep = net.memory("control", start=0.2), P("keep", 0.5, (0, 0.95))
    out = net.module("out", ["right", "wrong"], lambda x, n: x + 0.1 * (n - x), noise=noise)
    flankers = ns.exp(-P("gain", 4, (0, 10)) * control)
    target = ns.stimulus(out["right"], 0.6)
    net.condition("congruent", target, ns.stimulus(out["right"], 0.2), correct="right")
    net.condition("incongruent", target, ns.stimulus(out["wrong"], flankers), correct="right")
    conflict = ns.summed(out["right"] * out["wrong"]) / 5
    net.after_trial(control=keep * control + (1 - keep) * conflict)
    chances = {name: 0.3 * out[name] ** 2 for name in ("right", "wrong")}
    net.respond(ns.hazards(chances), P("ter", TER, (0, 1)) + ns.normal(P("sd_t", sd, (0.005, 0.2))))
    return net


def courses(control, condition, correct, rt, later):
    """For each control and step: the joint density of deciding then and of the RT; the conflict."""
    rise = 1 - 0.9 ** np.arange(1, STEPS + 1)
    is_congruent = condition == "congruent"
    right = (0.8 if is_congruent else 0.6) * rise + 0 * control[:, None]
    wrong = (not is_congruent) * np.exp(-4 * control[:, None]) * rise
    hazard = 0.3 * (right**2 + wrong**2)
    alive = np.cumprod(1 - hazard, axis=1) / (1 - hazard)
    gaps = rt - TER - STEP * np.arange(1, STEPS + 1)
    delay = np.diff(stats.norm.cdf(gaps + HALVES, 0, 0.03), axis=0)[0] / STEP
    joint = alive * 0.3 * (right if correct else wrong) ** 2 * delay
    ends = np.minimum(np.arange(STEPS) + later, STEPS - 1)
    return joint, np.cumsum(right * wrong, axis=1)[:, ends] / 5


def filtered(trials, particles, later=0):
    """A fully adapted particle filter. With no particles, it keeps only the expected conflict."""
    rng, control, logs = np.random.default_rng(1), np.full(particles or 1, 0.2), []
    for row in trials.itertuples():
        joint, conflict = courses(control, row.condition, row.correct, row.rt, later)
        logs.append(np.log(joint.sum(axis=1).mean()))
        if particles:
            picks = rng.choice(joint.size, particles, p=joint.ravel() / joint.sum())
            control = 0.5 * control[picks // STEPS] + 0.5 * conflict.ravel()[picks]
        else:
            control = 0.5 * control + 0.5 * (joint * conflict).sum() / joint.sum()
    return np.array(logs)


@pytest.fixture(scope="module")
def trials():
    return ns.simulate(ns.continuous(adaptive()), sequence=LAYOUT, seed=1)


def test_the_memory_gets_the_expected_conflict(trials):
    assert ns.loglik(adaptive(), trials) == pytest.approx(filtered(trials, 0), abs=2e-4)


def test_the_expectation_is_near_a_particle_filter(trials):
    found, exact = ns.loglik(adaptive(), trials), filtered(trials, 500)
    static = ns.loglik(adaptive().without_memory(), trials)
    assert abs(found.sum() - exact.sum()) < 1 < 5 < exact.sum() - static.sum()


def test_conflict_after_the_response_has_a_simulated_expectation(trials):
    net = adaptive()
    net.respond(net.response, net.nondecision, run_on=5 * STEP)
    expected = filtered(trials, 0, later=5)
    assert np.abs(expected - filtered(trials, 0)).max() > 0.2
    assert ns.loglik(net, trials, simulations=40_000) == pytest.approx(expected, abs=0.03)


def test_the_parameters_of_a_noiseless_network_recover():
    trials = ns.simulate(ns.continuous(adaptive()), 300, seed=1)
    fit = ns.fit(adaptive().set(gain=1, keep=0.2), trials, starts=1)
    for name, estimate in fit.estimates.items():
        assert abs(estimate.value - adaptive().params[name]) < 3 * estimate.se
    assert fit.estimates["gain"].se < 0.7 and fit.estimates["keep"].se < 0.1


def test_a_noisy_network_has_a_simulated_likelihood_with_its_error(trials):
    exact, model = ns.loglik(adaptive(), trials).sum(), adaptive(noise=1e-6)
    held = ["ter", "sd_t", "gain", "keep"]
    fit = ns.fit(model, trials, fix=held, contaminants=0, max_rt=np.inf, simulations=2000)
    assert "Monte Carlo" in fit.solver and 0 < fit.loglik_se < 1
    assert fit.loglik == pytest.approx(exact, abs=0.3 + 3 * fit.loglik_se)


def test_any_number_of_memories_is_followed_trial_by_trial():
    # With nothing random but the non-decision time, the data fix every learnt weight.
    net = ns.Network("learner", step=STEP, duration=1)
    cue, out = (net.module(name, [*"ab"], ns.leaky(10)) for name in ("cue", "out"))
    net.connect(cue, out, ns.all_to_all(5), learn=lambda w, pre, post: 4 + 12 * pre * post**2)
    net.carry(cue, 0.3)
    net.respond(ns.threshold(out, 0.5), TER + ns.normal(P("sd_t", 0)))
    for name in "ab":
        net.condition(name, ns.stimulus(cue[name], 10), ns.stimulus(out[name], 2), correct=name)
    trials = ns.simulate(net, 15, seed=1)
    assert trials["rt"].nunique() > 3
    gaps = np.random.default_rng(1).normal(0, 0.03, len(trials))
    expected = np.diff(stats.norm.cdf(gaps + HALVES, 0, 0.03), axis=0)[0] / STEP
    found = ns.loglik(net.set(sd_t=0.03), trials.assign(rt=trials["rt"] + gaps))
    assert found == pytest.approx(np.log(expected), abs=1e-6)


def test_the_parameters_of_a_network_that_drives_a_diffusion_recover():
    net = ns.Network("driving", step=STEP, duration=2)
    control, keep = net.memory("control"), P("keep", 0.5, (0, 0.95))
    out = net.module("out", ["right", "wrong"], ns.leaky(10))
    flankers = 9 * ns.exp(-P("gain", 2, (0, 10)) * control)
    net.condition("congruent", ns.stimulus(out["right"], 10))
    net.condition("incongruent", ns.stimulus(out["right"], 10), ns.stimulus(out["wrong"], flankers))
    conflict = 5 * ns.dt * ns.summed(out["right"] * out["wrong"])
    net.after_trial(control=keep * control + (1 - keep) * conflict)
    model = ns.diffusion(0.5 * (out["right"] - out["wrong"]), net).set(s_t=0.1)
    trials = ns.simulate(model, 500, seed=1)
    fit = ns.fit(model.set(keep=0.2, gain=0.5), trials, starts=1)
    for name, estimate in fit.estimates.items():
        assert abs(estimate.value - model.params[name]) < 3 * estimate.se
    assert fit.estimates["gain"].se < 0.4 and fit.estimates["keep"].se < 0.15


def test_a_network_that_jumps_from_step_to_step_is_still_scored_exactly():
    net = adaptive(sd=0.01)
    right, wrong = net.modules["out"]
    net.respond(ns.threshold({"right": right - wrong / 2}, 0.3), net.nondecision)
    trials = ns.simulate(ns.continuous(net), 20, seed=1)
    assert trials["rt"].isna().any()  # Those ran for the whole duration, and had much conflict.
    fit = ns.fit(net, trials, fix=["gain", "keep", "sd_t"], contaminants=0, starts=1)
    assert fit.loglik == pytest.approx(ns.loglik(fit.model, trials).sum(), abs=1e-6)
