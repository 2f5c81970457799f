"""Intervals from a simulated likelihood, against the exact ones of the same model."""

import numpy as np
import pytest

import netsim as ns
from netsim.inference.intervals.emulation import emulated_region
from netsim.inference.intervals.quantities import Quantities
from netsim.inference.maximise import maximise
from netsim.inference.options import Options
from netsim.inference.problem import Problem


def test_the_emulator_of_an_exact_model_gives_about_its_intervals(simple):
    fit = ns.fit("ddm", simple, fix="s_t", contaminants=0)
    maximum = maximise(Problem(ns.load("ddm"), simple, Options(contaminants=0)))
    lows, highs = emulated_region(maximum, np.zeros(2), Quantities(maximum.problem.design)).limits()
    for estimate, low, high in zip(fit.estimates.values(), lows, highs, strict=True):
        assert (low + high) / 2 == pytest.approx(estimate.value, abs=1.5 * estimate.se)
        assert 0.95 < (high - low) / (estimate.high - estimate.low) < 1.8  # Bins lose a little.


def test_a_stepped_model_has_about_the_intervals_of_its_exact_twin(simple):
    def model(leak):
        net, v = ns.Network(step=0.001, duration=5), ns.Param("v", 0.3, (0, 1))
        drift = (lambda evidence: v - 1e-9 * evidence) if leak else v
        decision = net.accumulator("decision", drift, ns.Param("a", 0.1, (0.05, 0.3)))
        net.respond(ns.bounds(decision), 0.3 + ns.normal(ns.Param("sd_t", 0.01)))
        return net

    exact, stepped = (ns.fit(model(leak), simple[:400], fix="sd_t") for leak in (False, True))
    assert stepped.solver == "Monte Carlo" != exact.solver
    for name, estimate in exact.estimates.items():
        assert stepped.estimates[name][2:] == pytest.approx(estimate[2:], abs=estimate.se)
        assert stepped.params[name] == pytest.approx(estimate.value, abs=0.6 * estimate.se)
