"""Spreads of non-decision time on a Wiener process, against closed forms and direct integrals."""

import numpy as np
import pytest
from scipy import integrate

import netsim as ns

from .reference import mirror_images

NODES, WEIGHTS = np.polynomial.legendre.leggauss(200)


def wiener(v, a, z, spread):
    net = ns.Network()
    net.respond(ns.bounds(net.accumulator("x", v, a, start=z)), 0.4 + spread)
    return net


@pytest.mark.parametrize(
    ("v", "a", "z", "sd"),
    [
        (1.0, 0.046, 0.855, 3e-5),
        (0.12, 0.046, 0.136, 1e-8),
        (0.38, 0.041, 0.904, 0.008),
        (0.02, 0.045, 0.888, 0.036),
        (0.165, 0.295, 0.245, 0.0013),
        (0.3, 0.12, 0.5, 0.07),
    ],
)
def test_a_normal_keeps_the_accuracy_of_the_series(v, a, z, sd):
    times = np.concatenate([np.linspace(-4, 4, 17) * sd, np.geomspace(2e-4, 2, 50)])[:, None]
    low, high = np.sqrt(np.maximum(times - 7 * sd, 1e-20)), np.sqrt(times + 7 * sd)
    roots = low + (high - low) * (NODES + 1) / 2
    normal = np.exp(-(((times - roots**2) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    cdfs = mirror_images(roots**2, v, a, 0.1, z, int(0.45 / a) + 2)
    expected = (cdfs * normal * roots * (high - low)) @ WEIGHTS
    prediction = ns.predict(wiener(v, a, z, ns.normal(sd)))
    found = [prediction.cdf(times[:, 0] + 0.4, response=name) for name in ("upper", "lower")]
    assert abs(found - expected).max() < 1e-6


@pytest.mark.parametrize("width", [1e-5, 0.004, 0.15])
@pytest.mark.parametrize(("v", "a", "z"), [(0.3, 0.12, 0.5), (1.5, 0.2, 0.1)])
def test_a_uniform_averages_the_density_even_far_out_in_either_tail(v, a, z, width):
    plain, spread = (ns.predict(wiener(v, a, z, each)) for each in (0, ns.uniform(width)))
    times = 0.4 + np.random.default_rng(1).permutation(np.geomspace(0.02, 2.5, 61))
    points = np.linspace(np.maximum(times - width / 2, 0.4), times + width / 2, 4001)
    for response in plain.responses:
        masses = integrate.simpson(plain.pdf(points, response=response), x=points, axis=0)
        found = spread.pdf(times, response=response)
        assert found == pytest.approx(masses / width, rel=1e-5, abs=1e-300)
        order = times.argsort()
        assert np.array_equal(spread.pdf(times[order], response=response), found[order])
