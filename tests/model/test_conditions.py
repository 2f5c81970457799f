"""Stimuli in time, and what a condition may say."""

import numpy as np
import pytest

import netsim as ns


def integrator():
    net = ns.Network(step=0.1, duration=1)
    return net, net.module("m", 2, ns.leaky(floor=None))


@pytest.mark.parametrize("duration", [None, 0, 0.03, 0.3, 0.47])
@pytest.mark.parametrize("onset", [0, 0.3, 0.325, -0.2, -0.25])
def test_an_integrator_collects_exactly_the_time_that_a_stimulus_was_on(onset, duration):
    net, m = integrator()
    net.condition("on", ns.stimulus(m["0"], 2, onset, duration), ns.stimulus(m["1"]))
    course = ns.record(net)
    time = course["time"].to_numpy()
    assert time[0] == min(onset, 0)
    np.testing.assert_allclose(course["m:0"], 2 * np.clip(time - onset, 0, duration), atol=1e-6)
    np.testing.assert_allclose(course["m:1"], time.clip(0), atol=1e-6)


def test_onset_duration_and_strength_may_be_formulas():
    net, m = integrator()
    soa, size = ns.Factor("soa"), ns.Param("size", 3)
    net.condition("early", ns.stimulus(m, size, soa / 2, size / 10), soa=-0.3)
    net.condition("late", ns.stimulus(m, size, soa / 2, size / 10), soa=0.5, size=1)
    for name, strength, onset in [("early", 3, -0.15), ("late", 1, 0.25)]:
        course = ns.record(net, "m:0", name)
        expected = strength * (course["time"] - onset).clip(0, strength / 10)
        np.testing.assert_allclose(course["m:0"], expected, atol=1e-6)


def test_a_random_onset_gives_a_response_time_as_random():
    net, m = integrator()
    net.respond(ns.threshold(m, 0.2))
    net.condition("on", ns.stimulus(m["0"], onset=0.3 + ns.uniform(0.4)))
    times, masses = ns.predict(net).masses()
    assert times == pytest.approx([0.4, 0.5, 0.6, 0.7])
    assert masses == pytest.approx([0.25] * 4, abs=0.012)


@pytest.mark.parametrize("method", ["auto", "steps"])
def test_there_is_no_response_before_the_clock_starts(method):
    net, m = integrator()
    net.respond(ns.threshold(m, 0.1))
    net.condition("primed", ns.stimulus(m["0"], onset=-0.5))
    assert ns.simulate(net, 5, method=method)["rt"].tolist() == pytest.approx([0.1] * 5)


def test_the_correct_response_may_be_a_number_or_an_element():
    net, m = integrator()
    net.respond(ns.threshold(m, 0.1))
    for name, correct in {"number": 0, "element": m["0"], "other": 1}.items():
        net.condition(name, ns.stimulus(m["0"]), correct=correct)
    assert ns.predict(net).summary()["accuracy"].tolist() == [1, 1, 0]


def test_conditions_may_be_named_by_an_array():
    names = np.array(["neutral", "congruent"])
    assert ns.predict(ns.load("dstp"), names).conditions == ["neutral", "congruent"]
