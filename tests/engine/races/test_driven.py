"""Runners with a changing drive, against other methods than an integral equation."""

from math import e

import numpy as np
import pytest
from scipy import stats

import netsim as ns

METHOD = "first-passage race solver"
TIMES = np.geomspace(0.01, 3, 60)


def pulse(amplitude, tau):
    return amplitude * e / tau * ns.exp(-ns.t / tau) * (1 - ns.t / tau)


def alone(drift, threshold=1, start=0, noise=1):
    net = ns.Network()
    net.respond(ns.race(net.runner("go", drift, threshold, start=start, noise=noise)))
    prediction = ns.predict(net)
    assert prediction.method == METHOD
    return prediction


DRIVES = {
    "pulse": (2 + pulse(0.3, 0.1), 0.7, 0, 1),
    "brief pulse": (2 + pulse(0.5, 0.02), 0.7, 0, 1),
    "pulse, with starts": (2 + pulse(1.2, 0.1), 1, 0.5, 1),
    "dip": (3 - pulse(0.4, 0.1), 0.8, 0, 1),
    "jump": (ns.where(ns.t < 0.2, 5, 1.5), 1.2, 0.4, 1),
    "ramp": (ns.clip(10 * (ns.t - 0.1), 0, 3), 1, 0, 0.7),
    "waves": (2 + 3 * ns.sin(20 * ns.t), 1, 0, 1),
    "collapse": (2, 0.5 + ns.exp(-3 * ns.t), 0.3, 1),
    "growing noise": (3, 1, 0, 0.5 + ns.minimum(ns.t, 0.5)),
}


@pytest.mark.parametrize("name", DRIVES)
def test_against_an_accumulator_whose_lower_bound_is_out_of_reach(name):
    drift, threshold, start_range, noise = DRIVES[name]
    depth, first = 4, ns.Param("first", 1.5 if name == "collapse" else threshold)
    start = start_range / 2 + ns.uniform(start_range)
    net = ns.Network()  # Its evidence is measured from the middle, so both bounds move.
    share = 0.5 + (start + depth) / (2 * (first + depth))
    node = net.accumulator("x", drift, 2 * (threshold + depth), start=share, noise=noise)
    net.respond(ns.bounds(node))
    expected = ns.predict(net)
    assert expected.method == "first-passage solver"
    found = alone(drift, threshold, start, noise)
    assert found.cdf(TIMES) == pytest.approx(expected.cdf(TIMES, response="upper"), abs=1e-4)


def wald_density(t, way, drift):
    return way / t * stats.norm.pdf(way, drift * t, np.sqrt(t))


def wald_survival(t, way, drift):
    below = stats.norm.cdf(way, drift * t, np.sqrt(t))
    return below - np.exp(2 * drift * way + stats.norm.logcdf(-way, drift * t, np.sqrt(t)))


@pytest.mark.parametrize(("before", "after"), [(-1, 4), (4, 1), (3, -1)])
def test_far_tails_after_a_jump(before, after):
    """The density of the survivors at the jump is known, and each of them goes on as a Wald."""
    jump, times = 0.25, np.array([0.3, 0.5, 1, 2, 4, 7])
    nodes, weights = np.polynomial.legendre.leggauss(200)
    ways, later = 3 * (nodes + 1), times[:, None] - jump
    free = stats.norm.pdf(1 - ways, before * jump, jump**0.5)
    survivors = 3 * weights * free * -np.expm1(-2 * ways / jump)

    net = ns.Network()
    driven = net.runner("driven", ns.where(ns.t < jump, before, after), 1, noise=1)
    net.respond(ns.race(driven, net.runner("steady", 1, 1.5, noise=1)))
    found = ns.predict(net)
    wins = wald_density(later, ways, after) @ survivors * wald_survival(times, 1.5, 1)
    loses = wald_survival(later, ways, after) @ survivors * wald_density(times, 1.5, 1)
    assert found.pdf(times, response="driven") == pytest.approx(wins, rel=5e-3, abs=0)
    assert found.pdf(times, response="steady") == pytest.approx(loses, rel=5e-3, abs=0)


def test_a_drive_in_step_with_the_variance_is_a_wald_on_another_clock():
    rate = 0.2 + 3 * ns.t
    clock = 0.2 * TIMES + 1.5 * TIMES**2
    found = alone(2 * rate, noise=ns.sqrt(rate))
    assert found.cdf(TIMES) == pytest.approx(1 - wald_survival(clock, 1, 2), abs=1e-6)


def test_a_threshold_that_runs_away_leaves_trials_unanswered():
    assert alone(1, 1 + 1.5 * ns.t).probability() == pytest.approx(np.exp(-1), abs=1e-6)


def four_runners(step=0.012):
    net = ns.Network("four", step=step, duration=1.2)
    colours = ["red", "green", "blue", "yellow"]
    units = net.module("units", colours, ns.logistic(0.15, bias=-2), inhibition=1)
    runners = [
        net.runner(c, 6 * units[c] - 0.5, 1.2, start=0.15 + ns.uniform(0.3), noise=0.8)
        for c in colours
    ]
    net.respond(ns.race(*runners), 0.2 + ns.uniform(0.1))
    word = ns.stimulus(units["green"], 3, onset=-0.06, duration=0.25)
    net.condition("incongruent", ns.stimulus(units["red"], 2.5, onset=0.1), word, correct="red")
    return net


def assert_agrees_with_stepping(net, trials=60_000):
    exact, stepped = ns.predict(net), ns.simulate(net, trials, seed=1, method="steps")
    assert not exact.is_simulated
    limit = 1.63 / trials**0.5  # Kolmogorov's, at p = .01
    for name in exact.responses:
        rts = np.sort(stepped.rt[stepped.response == name].to_numpy())
        counted = np.searchsorted(rts, TIMES) / trials
        assert counted == pytest.approx(exact.cdf(TIMES, response=name), abs=limit)
    assert stepped.rt.isna().mean() == pytest.approx(1 - exact.probability(), abs=limit)


@pytest.mark.parametrize("step", [0.001, 0.012, 0.05])
def test_a_network_that_drives_four_runners(step):
    assert ns.predict(four_runners(step)).method == METHOD
    assert_agrees_with_stepping(four_runners(step))


def test_every_kind_of_runner_in_one_race():
    net = ns.Network(duration=1.5)
    runners = [
        net.runner("ballistic", 1 + ns.normal(1), 1, start=0.25 + ns.uniform(0.5)),
        net.runner("truncated", ns.truncated_normal(1, above=0), 1 + ns.uniform(0.5)),
        net.runner("lognormal", 1 / ns.exp(ns.normal(0.6)), 0.9),
        net.runner("diffusing", 0.1, 0.12, noise=0.1),
        net.runner("driven", pulse(0.5, 0.15), 1.2, noise=1),
    ]
    net.respond(ns.race(*runners))
    assert_agrees_with_stepping(net)


def test_runners_that_start_alike_and_then_part():
    net = ns.Network(duration=2)
    drifts = [1 + 2 * ns.t + extra * ns.maximum(ns.t - 0.3, 0) for extra in (0, 8, 8, 0)]
    net.respond(ns.race(*(net.runner(f"r{k}", v, 1.5, noise=1) for k, v in enumerate(drifts))))
    assert_agrees_with_stepping(net, 20_000)
