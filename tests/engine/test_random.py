"""The noise that the stepper draws, and the draws made once a trial."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns


@pytest.fixture(scope="module")
def normals():
    """As [trial, step, element]. The two elements take the two halves of each pair."""
    net = ns.Network(duration=1)
    net.module("m", 2, lambda state, net: ns.noise())
    table = ns.record(net, trials=2000, seed=1)
    return table[["m:0", "m:1"]].to_numpy().reshape(2000, 1001, 2)[:, 1:]


@pytest.mark.parametrize("half", [0, 1])
def test_moments_tails_and_shape(normals, half):
    x = normals[..., half].ravel()
    square = x * x
    for power, moment, variance in [
        (x, 0, 1),
        (square, 1, 2),
        (square * x, 0, 15),
        (square**2, 3, 96),
    ]:
        assert abs(power.mean() - moment) < 4 * (variance / x.size) ** 0.5
    edges = np.array([-np.inf, *np.linspace(-4, 4, 81), np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * x.size
    assert stats.chisquare(np.histogram(x, edges)[0], expected).pvalue > 0.001
    for tail in (x > 4, x < -4):
        assert abs(tail.sum() - expected[0]) < 4 * expected[0] ** 0.5


@pytest.mark.parametrize("power", [1, 2])
def test_independence_of_halves_steps_and_trials(normals, power):
    x = normals**power
    x = (x - x.mean()) / x.std()
    pairs = [(x[..., 0], x[..., 1]), (x[:, 1:], x[:, :-1]), (x[1:], x[:-1]), (x[8:], x[:-8])]
    for one, other in [*pairs, (x[1:, 0], x[:-1, 0]), (x[1:, :-1], x[:-1, 1:])]:
        assert abs((one * other).mean()) < 4 / one.size**0.5


def test_a_trials_sum_has_the_variance_of_independent_steps(normals):
    assert stats.kstest(normals.sum(axis=1).ravel() / 1000**0.5, "norm").pvalue > 0.001


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (ns.normal, stats.norm(0, 0.2)),
        (ns.uniform, stats.uniform(-0.1, 0.2)),
        (ns.beta, stats.beta(2.625, 2.625, -0.5)),
    ],
)
def test_a_draw_has_its_distribution_and_shares_its_variance_between_passes(draw, distribution):
    net = ns.Network(step=1, duration=1)
    net.respond(ns.threshold(net.module("m", 1, ns.sign()), 0), 2 + draw(0.2, shared=0.4))
    for passes in (1, 2):
        values = ns.simulate(net, 30_000, 1, method="steps", passes=passes)["rt"].to_numpy() - 3
        assert stats.kstest(values[::passes], distribution.cdf).pvalue > 0.001
        correlation = np.corrcoef(values[::2], values[1::2])[0, 1]
        assert correlation == pytest.approx(0.4 * (passes - 1), abs=0.03)
