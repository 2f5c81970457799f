"""Every mix of spreads in the non-decision time, against convolutions done by brute force."""

import itertools

import numpy as np
import pytest
from scipy import signal, stats

import netsim as ns
from netsim import engine

GRID = 2e-5
TIMES = np.arange(-10_000, 200_000) * GRID
SPREADS = [*itertools.product([0, 0.025], [0, 0.11], [0, 0.004, 0.03])][1:]


def delay():
    one, other, sd = (ns.Param(name, 0.0) for name in ("one", "other", "sd"))
    return ns.Param("ter", 0.3) + ns.uniform(one) + ns.uniform(other) + ns.normal(sd)


def network(step=0.025):
    """Constant hazards, so the decision time is geometric."""
    net = ns.Network("geometric", step=step, duration=3)
    net.module("idle", ["x"], lambda state, net: state)
    net.respond(ns.hazards({"a": 6 * step, "b": 1.5 * step, "c": 0.5 * step}), delay())
    net.condition("only", correct="a")
    return net


def geometric_masses(step):
    masses, steps = np.zeros(len(TIMES)), np.arange(1, round(3 / step) + 1)
    masses[np.rint((0.5 + steps * step) / GRID).astype(int)] = (
        6 * step * (1 - 8 * step) ** (steps - 1)
    )
    return masses


def accumulator():
    net = ns.Network("wiener")
    net.respond(ns.bounds(net.accumulator("x", 0.3, 0.1)), delay())
    return net


def wiener_masses():
    """By the method of images, for the upper bound."""
    t, images = np.maximum(TIMES - 0.3, 1e-9), 0.05 + 0.2 * np.arange(-15, 16)[:, None]
    driftless = (images * np.exp(-(images**2) / (0.02 * t))).sum(axis=0) / (
        0.02 * np.pi * t**3
    ) ** 0.5
    return driftless * np.exp(1.5 - 4.5 * t) * GRID


def convolved(masses, one, other, sd):
    edges = (np.arange(-15_000, 15_002) - 0.5) * GRID
    spreads = [stats.uniform(-width / 2, width) for width in (one, other) if width]
    for spread in spreads + [stats.norm(0, sd)] * bool(sd):
        masses = signal.fftconvolve(masses, np.diff(spread.cdf(edges)), "same")
    return masses


def solved(model, spreads, coding="accuracy"):
    (condition,) = model.structure.conditions
    rows = [model.set(one=a, other=b, sd=c).row(condition) for a, b, c in spreads]
    return engine.solve(model.structure, [condition] * len(rows), np.array(rows), coding, 50_000, 1)


@pytest.mark.parametrize(
    ("model", "masses", "tolerance"),
    [
        (network, lambda: geometric_masses(0.025), 1e-6),
        (lambda: network(0.001), lambda: geometric_masses(0.001), 1e-6),
        (accumulator, wiener_masses, 2e-5),
    ],
)
def test_each_row_of_a_batch_has_its_own_spreads(model, masses, tolerance):
    solution, masses, asked = solved(model(), SPREADS), masses(), slice(7, 100_000, 50)
    times, shares = TIMES[asked].copy(), np.array([0.02, 0.5, 0.9])
    assert not solution.solver.is_simulated
    for row, spreads in enumerate(SPREADS):
        expected, ends = convolved(masses, *spreads), np.array([0, len(times)])
        below = expected.cumsum() - expected / 2
        cdf, pdf = (solution.evaluate(row, 1, ends, times, kind)[0] for kind in (True, False))
        assert cdf == pytest.approx(below[asked], abs=tolerance)
        assert pdf == pytest.approx(expected[asked] / GRID, abs=200 * tolerance)
        for deadline in (np.inf, 0.45 + GRID / 2):
            kept = expected * (deadline >= TIMES)
            moments = [kept @ TIMES**power for power in range(3)]
            assert solution.moments(row, 1, deadline) == pytest.approx(moments, abs=2e-5)
            quantiles = solution.quantiles(row, [1], shares, deadline)
            assert np.interp(quantiles, TIMES, below) == pytest.approx(
                shares * moments[0], abs=2e-5
            )


def test_errors_of_several_responses_add_up():
    solution, times = solved(network(), SPREADS), np.linspace(0.2, 1, 50)
    wrong, right = (solution.evaluate(4, k, np.array([0, 50]), times, False) for k in (0, 1))
    assert wrong == pytest.approx(right / 3)


@pytest.mark.parametrize("model", [network, accumulator])
@pytest.mark.parametrize("method", ["auto", "steps"])
def test_trials_have_all_the_spreads(model, method):
    model = model().set(one=0.1, other=0.2, sd=0.03)
    rts, prediction = ns.simulate(model, 40_000, 1, method=method).rt, ns.predict(model)
    assert stats.kstest(rts, prediction.cdf).pvalue > 0.001


def test_a_simulated_network_is_stepped_once_for_any_two_uniforms():
    net = ns.Network("noisy", step=0.025, duration=3)
    unit = net.module("unit", ["x"], lambda state, net: state + 0.1 + 0.1 * ns.noise())
    net.respond(ns.threshold(unit, 1), delay())
    solution = solved(net, [(0, 0, 0), (0.025, 0.11, 0)], "response")
    (times, masses), asked = solution.masses(0, [0]), np.linspace(0.3, 0.9, 61)
    trapezoid = stats.trapezoid(0.025 / 0.135, 0.11 / 0.135, -0.0675, 0.135)
    density = solution.evaluate(1, 0, np.array([0, 61]), asked, False)[0]
    assert density == pytest.approx(trapezoid.pdf(asked[:, None] - times) @ masses, abs=1e-9)


@pytest.mark.parametrize("model", [network, lambda: network(0.001), accumulator])
def test_densities_are_smooth_in_the_normal_spread(model):
    sds, times = np.linspace(0.004, 0.04, 1500), np.linspace(0.33, 1, 400)
    solution = solved(model(), [(0.025, 0.11, sd) for sd in sds])
    rows = np.arange(len(sds))[:, None]
    logs = np.log(solution.evaluate(rows, np.array([1]), np.array([0, 400]), times, False))
    assert np.abs(np.diff(logs, 3, axis=0)).max() < 1e-5
