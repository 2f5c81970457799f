"""Intervals from a simulated likelihood, against the exact ones of the same model."""

import numpy as np
import pytest

import netsim as ns
from netsim.inference.intervals.emulation import emulated
from netsim.inference.maximise import maximise
from netsim.inference.optimise.emulator import Emulator, Sample
from netsim.inference.optimise.slopes import whitening
from netsim.inference.options import Options
from netsim.inference.problem import Problem
from netsim.likelihood.narrow_bins import BinnedMixture, narrow_bins


@pytest.mark.parametrize("frame", [1e-6, 1 / 60], ids=["exact times", "frames"])
def test_the_emulator_of_an_exact_model_gives_its_estimates_and_intervals(simple, frame):
    trials = simple.assign(rt=(simple["rt"] / frame).round() * frame)
    fit = ns.fit("ddm", trials, fix="s_t")
    problem, best, *_ = maximise(Problem(ns.load("ddm"), trials, Options()))
    best, limits = emulated(problem, best._replace(unit=best.unit * 0.9))
    assert best.converged
    values = problem.design.slots.to_values(best.unit)
    for estimate, value, *own in zip(fit.estimates.values(), values, *limits, strict=True):
        assert value == pytest.approx(estimate.value, abs=0.6 * estimate.se)
        assert own == pytest.approx(estimate[2:], abs=0.8 * estimate.se)


def test_the_noise_of_simulation_does_not_raise_the_emulators_loss(simple):
    problem, best, *_ = maximise(Problem(ns.load("ddm"), simple, Options(contaminants=0)))
    design, rng = problem.design.reseeded(0, 5000), np.random.default_rng(1)
    bins = BinnedMixture(
        design, problem.trials, problem.contaminants, narrow_bins(problem.trials, 2)
    )
    units = best.unit + 1.5 * rng.normal(size=(80, 3)) @ whitening(best.information).T
    values = design.slots.to_values(units)
    chances, errors = bins.chances(values, 0), []
    for _ in range(10):
        counted = rng.multinomial(5000, chances / chances.sum(axis=1, keepdims=True)) / 5000
        emulator = Emulator(bins, Sample(units, counted, np.zeros(80, int)), 3, 1)
        errors.append(emulator(values).loss - bins.scores(chances).loss)
    assert abs(np.mean(errors)) < 0.4  # Without the filter, these are about 0.8 and 1.8.
    assert np.std(errors) < 1.25


@pytest.mark.parametrize(
    ("trials", "given", "used"),
    [(300, {}, 4000), (1000, {}, 10_000), (1000, {"simulations": 4000}, 4000)],
)
def test_more_trials_get_more_simulations(simple, trials, given, used):
    problem = Problem(ns.continuous("lca"), simple[:trials], Options.of(given))
    assert problem.design.simulations == used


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
