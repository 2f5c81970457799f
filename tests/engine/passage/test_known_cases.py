"""The first-passage solvers against closed forms and a finite-difference solver."""

import numpy as np
import pytest

import netsim as ns

from . import reference


def finite_differences(drift, separation, noise, start):
    times = reference.time_grid(0.5, [(0, 0.3, 2e-4), (0.3, 0.305, 1e-4), (0.305, 0.5, 1e-4)])
    process = reference.Process([drift], separation, noise, np.array([start]))
    return times, reference.finite_differences(process, times)


def accumulating(drift, separation=0.12, **options):
    net = ns.Network()
    net.respond(ns.bounds(net.accumulator("x", drift, separation, **options)))
    return net


def bell(t, sd):
    return ns.exp(-(((t - 0.3) / sd) ** 2) / 2)


def assert_matches(prediction, times, expected, tolerance=1e-4):
    for response, cdf in zip(("upper", "lower"), expected, strict=True):
        assert abs(prediction.cdf(times, response=response) - cdf).max() < tolerance


DRIVES = {
    "oscillating": {"drift": lambda t: 0.1 + 0.5 * ns.sin(60 * t)},
    "fast oscillation": {"drift": lambda t: 0.1 + 0.5 * ns.sin(600 * t)},
    "box pulse": {"drift": lambda t: 0.05 + 3 * ((t > 0.3) & (t < 0.305))},
    "broad pulse": {"drift": lambda t: 0.05 + bell(t, 0.01)},
    "brief pulse": {"drift": lambda t: 0.05 + 8 * bell(t, 0.0005)},
    "soft box": {"drift": lambda t: 3 * (ns.tanh(500 * t - 150) - ns.tanh(500 * t - 152))},
    "collapsing bounds": {"separation": lambda t: 0.2 * ns.exp(-3 * t), "start": 0.7},
    "growing bounds": {"separation": lambda t: 0.08 + 0.2 * t, "start": 0.3},
    "growing noise": {"noise": lambda t: 0.05 + 0.3 * t},
    "burst of noise": {"noise": lambda t: 0.1 + 0.2 * bell(t, 0.002)},
}


@pytest.mark.parametrize("name", DRIVES)
def test_any_drive_matches_finite_differences(name):
    parts = {"drift": lambda t: 0.2, "separation": lambda t: 0.12, "noise": lambda t: 0.1}
    parts |= DRIVES[name]
    start = parts.pop("start", 0.5)
    prediction = ns.predict(accumulating(**{k: f(ns.t) for k, f in parts.items()}, start=start))
    assert prediction.method == "first-passage solver"

    assert_matches(prediction, *finite_differences(**parts, start=start))


def test_a_networks_brief_pulse_matches_finite_differences():
    net = ns.Network(duration=2)
    relay = net.module("relay", 1, lambda state, net: net)
    net.condition("flash", ns.stimulus(relay, 4, 0.305, 0.003))
    net.respond(ns.bounds(net.accumulator("x", 0.05 + relay["0"], 0.12)))

    def drift(t):
        return 0.05 + np.interp(t, [0.305, 0.306, 0.308, 0.309], [0, 4, 4, 0])

    assert_matches(ns.predict(net), *finite_differences(drift, lambda t: 0.12, lambda t: 0.1, 0.5))


def wiener_density(times, v, a, z, s=0.1):
    """At the lower bound, by Feller's series."""
    k, v, a = np.arange(1, 400)[:, None], v / s, a / s
    terms = k * np.sin(k * np.pi * z) * np.exp(-((k * np.pi / a) ** 2) * times / 2)
    return np.pi / a**2 * np.exp(-v * a * z - v * v * times / 2) * terms.sum(axis=0)


def test_both_solvers_match_the_series_over_random_parameters():
    v, a, z = ns.Param("v", 0), ns.Param("a", 0.1), ns.Param("z", 0.5)
    constant, driven = accumulating(v, a, start=z), accumulating(v + 1e-12 * ns.t, a, start=z)
    times = np.geomspace(0.005, 4, 80)
    for v, a, z in np.random.default_rng(0).uniform((-0.7, 0.04, 0.1), (0.7, 0.25, 0.9), (60, 3)):
        series, marched = (ns.predict(model.set(v=v, a=a, z=z)) for model in (constant, driven))
        assert (series.method, marched.method) == ("Wiener series", "first-passage solver")
        upper = np.expm1(-200 * v * a * z) / np.expm1(-200 * v * a)
        assert series.probability(correct=True) == pytest.approx(upper, abs=1e-6)
        assert series.mean_rt() == pytest.approx(a * (upper - z) / v, rel=1e-4)
        for correct, density in enumerate(
            [wiener_density(times, v, a, z), wiener_density(times, -v, a, 1 - z)]
        ):
            np.testing.assert_allclose(series.pdf(times, correct=correct), density, 1e-3, 1e-6)
            np.testing.assert_allclose(marched.pdf(times, correct=correct), density, 0.02, 1e-3)
            gap = marched.cdf(times, correct=correct) - series.cdf(times, correct=correct)
            assert abs(gap).max() < 1e-4


@pytest.mark.parametrize("part", ["separation", "noise", "drift"])
def test_a_draw_gives_the_average_over_its_values(part):
    usual = {"drift": 0.2, "separation": 0.12, "noise": 0.1}
    size, times = ns.Param("size", 1), np.geomspace(0.002, 3, 50)
    model = accumulating(**usual | {part: usual[part] * size})
    nodes, weights = np.polynomial.legendre.leggauss(40)
    each = [ns.predict(model.set(size=1 + 0.8 * x)).cdf(times, correct=True) for x in nodes]
    mixed = ns.predict(model.set(size=1 + ns.uniform(1.6)))
    assert mixed.method == "Wiener series"
    assert abs(mixed.cdf(times, correct=True) - weights @ each / 2).max() < 2e-6
