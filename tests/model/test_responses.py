"""Response rules against closed forms, both solved and stepped."""

import numpy as np
import pytest

import netsim as ns


def holding(activations, **options):
    net = ns.Network(step=0.01, **options)
    start = dict(zip("abc", activations, strict=True))
    return net, net.module("m", ["a", "b", "c"], lambda a, net: a + net, start=start)


def assert_geometric(net, hazards, scale=1, delay=0):
    total, prediction = sum(hazards), ns.predict(net)
    stepped = ns.simulate(net, 50_000, seed=1, method="steps")
    assert prediction.method == "survival product"
    for name, hazard in zip("abc", hazards, strict=True):
        times, masses = prediction.masses(response=name)
        steps = np.arange(len(times))
        np.testing.assert_allclose(times, delay + scale * 0.01 * (steps + 1))
        np.testing.assert_allclose(masses, hazard * (1 - total) ** steps, atol=1e-12)
        assert (stepped["response"] == name).mean() == pytest.approx(hazard / total, abs=0.008)
    mean, sd = delay + scale * 0.01 / total, scale * 0.01 * (1 - total) ** 0.5 / total
    assert (prediction.mean_rt(), prediction.sd_rt()) == pytest.approx((mean, sd), abs=1e-7)
    assert stepped["rt"].mean() == pytest.approx(mean, abs=1e-9 + 4 * sd / 50_000**0.5)


@pytest.mark.parametrize("activations", [(0.5, 0.2, 0.0), (0.5, 0.2, -0.6)])
def test_luce_sampling_with_recovery(activations):
    net, m = holding(activations)
    net.respond(ns.luce_recovery(m), 0.2, time_scale=3)
    a = np.array([0.5, 0.2, 0])
    assert_geometric(net, a / a.sum() * (1 - np.exp(-a)), scale=3, delay=0.2)


@pytest.mark.parametrize(
    ("given", "hazards"),
    [
        ((0.1, 0.05, 0), (0.1, 0.05, 0)),
        ((0.3, -0.2, 0.1), (0.3, 0, 0.1)),
        ((3, 1, 0), (0.75, 0.25, 0)),
    ],
)
def test_hazards(given, hazards):
    net, m = holding(given)
    net.respond(ns.hazards({element.name: element for element in m}))
    assert_geometric(net, hazards)


@pytest.mark.parametrize(
    ("activations", "shares"),
    [((1, 2, 1.5), (0, 1, 0)), ((1, 0, 1), (0.5, 0, 0.5)), ((2, 2, 2), (1 / 3, 1 / 3, 1 / 3))],
)
def test_a_threshold_takes_the_highest_and_splits_ties(activations, shares):
    net, m = holding(activations)
    net.respond(ns.threshold(m, 1))
    assert_geometric(net, shares)


def test_a_threshold_on_formulas_is_met_at_the_first_step_that_reaches_it():
    net, m = holding((0, 0, 0))
    net.respond(ns.threshold({"left": m["a"] - m["b"], "right": m["b"] - m["a"]}, 1 - ns.t))
    net.condition("on", ns.stimulus(m, [0.02, 0.051, 9]))
    (row,) = ns.predict(net).by_response().itertuples()
    assert (row.response, row.probability) == ("right", 1)
    assert row.mean_rt == pytest.approx(0.25)  # The first step at which 3.1 t passes 1 - t.
    assert ns.simulate(net, 1, method="steps")["rt"][0] == pytest.approx(row.mean_rt)


def test_silent_elements_give_no_luce_response():
    net, m = holding((0, 0, 0), duration=0.1)
    net.respond(ns.luce_recovery(m))
    assert ns.predict(net).summary()["no_response"][0] == 1


def test_settling_splits_a_tie_between_patterns():
    net, m = holding((1, 0, 0))
    net.respond(ns.settling(m, {"x": [1, 1, 0], "y": [1, 0, 1], "far": [-1, 0, 0]}))
    assert ns.predict(net).by_response()["probability"].tolist() == [0.5, 0.5]


def test_bounds_take_names_and_either_may_be_correct():
    net = ns.Network()
    net.respond(ns.bounds(net.accumulator("x", ns.Factor("v"), 0.1), "word", "nonword"))
    net.condition("word", v=0.1)
    net.condition("nonword", v=-0.2, correct="nonword")
    accuracy = ns.predict(net).summary()["accuracy"].to_numpy()
    assert accuracy == pytest.approx(1 / (1 + np.exp([-1, -2])), abs=1e-6)
