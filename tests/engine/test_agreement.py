"""Stepped trials against exact predictions, for every kind of model that has both."""

import numpy as np
import pytest

import netsim as ns

TRIALS = 200_000
t = ns.t


def ddm(**values):
    return ns.load("ddm").set(**values)


def driven(step=0.02, onset=0, noise=0):
    net = ns.Network(step=step, duration=3)
    m = net.module("m", ["a", "b"], ns.leaky(8), inhibition=2, noise=noise)
    net.condition("on", ns.stimulus(m["a"], 4, 0.05), ns.stimulus(m["b"], 3, onset, 0.15))
    return ns.diffusion(m["a"] - m["b"], net)


def timed(duration):
    return ns.diffusion(0.1, ns.Network(duration=duration))


SERIES, SOLVER = "Wiener series", "first-passage solver"
COUPLED, PRODUCT = "coupled first-passage densities", "survival product"
MODELS = {
    "constant": (SERIES, lambda: ddm(z=0.35)),
    "eta, s_z and s_t": (SERIES, lambda: ddm(eta=0.12, s_z=0.06, s_t=0.2)),
    "normal delay": (SERIES, lambda: ns.diffusion(0.4, delay=ns.normal(0.04)).set(s_t=0.1)),
    "deadline": (SERIES, lambda: ddm(v=0.1, s_t=0.2, deadline=0.55)),
    "duration": (SERIES, lambda: timed(0.25).set(s_t=0.1)),
    "random bound": (SERIES, lambda: ddm(a=0.1 * ns.exp(ns.normal(0.4)))),
    "random noise": (SERIES, lambda: ddm(s=0.1 + ns.uniform(0.15))),
    "random start": (SERIES, lambda: ddm(z=ns.sigmoid(ns.uniform(5)))),
    "spotlight": (SOLVER, lambda: ns.load("spotlight")),
    "variable spotlight": (SOLVER, lambda: ns.load("spotlight", eta=0.1, s_z=0.04, s_t=0.1)),
    "dual process": (SOLVER, lambda: ns.load("dual-process", t_s=0.0695)),
    "random t_s": (SOLVER, lambda: ns.load("dual-process", t_s=0.1 + ns.uniform(0.18))),
    "random gain": (SOLVER, lambda: ddm(v=(0.5 + ns.normal(1)) * (1 - ns.exp(-20 * t)))),
    "dmc": (SOLVER, lambda: ns.load("dmc", sd_z=0.15)),
    "collapsing bounds": (SOLVER, lambda: ddm(v=0.1, a=0.15 - 0.3 * t)),
    "growing noise": (SOLVER, lambda: ddm(s=0.05 + 0.3 * t)),
    "network drive": (SOLVER, driven),
    "primed network drive": (SOLVER, lambda: driven(step=0.0075, onset=-0.1)),
    "dstp": (COUPLED, lambda: ns.load("dstp")),
    "variable dstp": (COUPLED, lambda: ns.load("dstp", eta=0.1, s_z=0.04, mu_ss=0.3)),
    "slam": (PRODUCT, lambda: ns.load("slam")),
    "slam with a deadline": (PRODUCT, lambda: ns.load("slam", deadline=0.575)),
    "continuous slam": (PRODUCT, lambda: ns.continuous(ns.load("slam"))),
}


def assert_agree(prediction, condition, trials):
    """The CDFs pass Kolmogorov's test, and the means agree within 0.5 ms or their error."""
    rts, correct = trials["rt"].to_numpy(), trials["correct"].to_numpy()
    times = np.append(np.nanquantile(rts[:5000], np.linspace(0, 1, 60)) + 1e-9, 1e3)
    for kind in (True, False):
        seen = np.searchsorted(np.sort(rts[correct == kind]), times) / len(rts)
        assert abs(seen - prediction.cdf(times, condition, kind)).max() < 2 / len(rts) ** 0.5
    error = np.nanstd(rts) / np.isfinite(rts).sum() ** 0.5
    assert np.nanmean(rts) == pytest.approx(
        prediction.mean_rt(condition), abs=max(5e-4, 3.5 * error)
    )
    assert np.nanstd(rts) == pytest.approx(prediction.sd_rt(condition), rel=0.015)


@pytest.mark.parametrize("name", MODELS)
def test_stepped_and_sampled_trials_follow_the_exact_prediction(name):
    method, build = MODELS[name]
    model = build()
    condition = "incongruent" if "incongruent" in model.conditions else None
    prediction = ns.predict(model, condition)
    assert prediction.method == method
    for how in ("steps", "auto"):
        assert_agree(prediction, condition, ns.simulate(model, TRIALS, 1, condition, how))


@pytest.mark.parametrize("name", ["spotlight", "dual-process", "dstp", "dmc"])
def test_stepping_biases_the_mean_by_under_half_a_millisecond(name):
    """With this many trials the standard error is about 0.1 ms."""
    model = ns.load(name)
    stepped = ns.simulate(model, 1_000_000, 2, "incongruent", "steps")["rt"].mean()
    assert stepped == pytest.approx(ns.predict(model, "incongruent").mean_rt(), abs=5e-4)


def leaking(leak):
    net = ns.Network()
    net.respond(ns.bounds(net.accumulator("x", lambda x: 0.2 - leak * x, 0.12)), 0.3)
    return net


def shared_draw(size):
    """A drift and a non-decision time that vary together."""
    draw = ns.normal(ns.Param("size", size))
    return ns.diffusion(0.3 + draw, delay=draw)


@pytest.mark.parametrize(
    ("inexact", "twin"),
    [
        (lambda: ddm(a=ns.where(t < 50, 0.129, 0.05)), ddm),
        (lambda: ddm(v=ns.where(ns.sin(t / 50) > -0.5, 0.383, 0)), ddm),
        (lambda: leaking(1e-9), lambda: ns.diffusion(0.2)),
        (lambda: driven(noise=1e-9), driven),
        (lambda: shared_draw(1e-9), lambda: ns.diffusion(0.3)),
    ],
)
def test_structure_alone_sends_a_model_to_monte_carlo(inexact, twin):
    """Each has a part that rules out a solver but changes nothing, so its answer is known."""
    estimate, exact = ns.predict(inexact(), trials=100_000), ns.predict(twin())
    times = np.linspace(0.3, 2, 100)
    assert estimate.method == "Monte Carlo"
    assert abs(estimate.cdf(times, correct=True) - exact.cdf(times, correct=True)).max() < 0.006
    (row,) = estimate.summary().itertuples()
    assert abs(row.mean_correct_rt - exact.mean_rt(correct=True)) < 4 * row.mean_correct_rt_se
    assert abs(row.accuracy - exact.summary()["accuracy"][0]) < 4 * row.accuracy_se


def test_a_leak_gives_the_accuracy_of_its_scale_function():
    x = np.linspace(-0.06, 0.06, 2000)
    scale = np.exp(-200 * (0.2 * x - 5 * x**2 / 2))
    accuracy = ns.predict(leaking(5), trials=200_000).probability(correct=True)
    assert accuracy == pytest.approx(scale[:1000].sum() / scale.sum(), abs=0.002)


def test_a_bound_that_jumps_to_zero_ends_every_trial_there():
    prediction = ns.predict(ddm(a=ns.where(t < 0.1, 0.129, 0)), trials=100_000)
    assert prediction.cdf(0.395) == pytest.approx(ns.predict(ddm()).cdf(0.395), abs=0.005)
    assert prediction.cdf(0.403) == pytest.approx(1)


def test_a_mixture_of_two_drifts_is_the_mixture_of_their_predictions():
    mixture = ns.predict(ddm(v=ns.where(ns.uniform(1) < 0.22, 0.4, -0.2)), trials=200_000)
    fast, slow = (ns.predict(ddm(v=v)).probability(correct=True) for v in (0.4, -0.2))
    assert mixture.probability(correct=True) == pytest.approx(0.72 * fast + 0.28 * slow, abs=0.004)
