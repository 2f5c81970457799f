import numpy as np
import pytest

import netsim as ns
from netsim.inference.options import Options
from netsim.inference.problem import Problem

CONFLICT = ["congruent", "incongruent"]


def race(unit="s", step=0.01):
    """Three responses with constant hazards, and no parameters."""
    net = ns.Network("race", step=step, duration=400 * step, unit=unit)
    units = net.module("units", ["a", "b", "c"], ns.leaky(1))
    net.respond(ns.luce_recovery(units))
    net.condition("default", ns.stimulus(units, [0.3, 0.1, 0.05]), correct="a")
    return net


@pytest.mark.parametrize("form", [lambda model: model, ns.continuous], ids=["lattice", "density"])
def test_slams_weights_are_recovered(form):
    model = ns.load("slam-stroop", weights="tables")
    trials = ns.simulate(form(model.set(word_excite=0.2, motor_excite=0.26)), 2000, 1, CONFLICT)
    fit = ns.fit(model, trials, free="word_excite", fix=["word_strength", "motor_rivalry"])
    assert (fit.solver, fit.loglik_se) == ("survival product", 0)
    assert fit.params["word_excite"] == pytest.approx(0.2, rel=0.03)
    assert fit.params["motor_excite"] == pytest.approx(0.26, rel=0.15)


def test_a_network_that_drives_an_accumulator():
    model = ns.load("cohen-stroop")
    fit = ns.fit(model, ns.simulate(model.set(word_out=2), 400, 1, CONFLICT), starts=2)
    assert fit.estimates["word_out"].low < 2 < fit.estimates["word_out"].high
    assert "sd_t" not in fit.params


@pytest.mark.parametrize("by_response", [False, True])
def test_a_network_with_no_parameters_and_three_responses(by_response):
    source = ns.continuous(race()).set(time_scale=0.7, ter=0.25)
    trials = ns.simulate(source, 1500, seed=1).dropna(subset="rt")
    fit = ns.fit(race(), trials, by_response=by_response, contaminants=0)
    assert set(fit.estimates) == {"time_scale", "ter", "sd_t"}
    assert (fit.params["time_scale"], fit.params["ter"]) == pytest.approx((0.7, 0.25), rel=0.15)
    prediction, column = ns.predict(fit.model), "response" if by_response else "correct"
    densities = [prediction.pdf(part["rt"], **{column: k}) for k, part in trials.groupby(column)]
    assert len(densities) == 2 + by_response
    assert fit.loglik == pytest.approx(np.log(np.concatenate(densities)).sum(), abs=0.05)


def test_counted_steps_become_seconds():
    counted = race("iterations", step=1)
    timed = ns.continuous(counted)
    assert (timed.unit, ns.continuous(timed).params) == ("s", timed.params)
    seconds = 0.2 + 0.025 * ns.predict(counted).mean_rt()
    assert ns.predict(timed).mean_rt() == pytest.approx(seconds, abs=1e-4)
    with pytest.raises(ns.DataError, match="in iterations"):
        ns.fit(counted, ns.simulate(counted, 100, seed=1))
    with pytest.raises(ns.ModelError, match="deadline"):
        ns.continuous(counted.set(deadline=30))


@pytest.mark.parametrize(
    ("name", "truth", "conditions", "fixed"),
    [
        ("hopfield-stroop", {"time_scale": 0.012, "ter": 0.35}, CONFLICT, []),
        ("eriksen", {"step": 0.015, "ter": 0.3, "centre_input": 0.5}, CONFLICT,
         ["noise", "threshold"]),
        ("lca", {"input_1": 3.2, "ter": 0.3}, None, ["input_2", "input_3", "threshold"]),
    ],
)  # fmt: skip
def test_simulated_likelihoods(name, truth, conditions, fixed):
    source = ns.continuous(ns.load(name)).set(**truth)
    trials, options = ns.simulate(source, 400, 1, conditions), {"simulations": 2000, "starts": 1}
    fit = ns.fit(ns.load(name), trials, fix=fixed, **options)
    assert fit.solver == "Monte Carlo"
    assert 0.05 < fit.loglik_se < 3
    for parameter, value in truth.items():
        estimate = fit.estimates[parameter]
        assert abs(estimate.value - value) < 3.5 * estimate.se < value
    at_truth = ns.fit(source, trials, fix=list(source.params), **options)
    assert fit.loglik > at_truth.loglik - 3 * np.hypot(fit.loglik_se, at_truth.loglik_se)


def test_refining_a_simulated_fit_does_not_drift_up_a_ridge():
    truth = {"threshold": 1.12, "ter": 0.205, "input_1": 2.11, "input_2": 1.94, "input_3": 1.31}
    model = ns.continuous("lca").set(**truth)
    problem = Problem(model, ns.simulate(model, 768, seed=1), Options.of({"simulations": 4000}))
    objective, start = (
        problem.objective(design=problem.scoring_design()),
        problem.design.slots.start,
    )
    refined = problem.refit(None, problem.design.slots.to_unit(start), 0).unit
    before, after = objective(np.array([start, problem.design.slots.to_values(refined)])).loss
    assert after < before + 3  # The Monte Carlo error of each is about 1.


def test_the_monte_carlo_error_is_the_spread_over_seeds():
    model = ns.continuous(ns.load("eriksen"))
    trials = ns.simulate(model, 200, 1, CONFLICT)
    fits = [
        ns.fit(model, trials, fix=list(model.params), simulations=1000, seed=100 * k)
        for k in (*range(12), 0)
    ]
    assert fits[0].loglik == fits[-1].loglik
    reported = np.mean([fit.loglik_se for fit in fits])
    rough = ns.fit(model, trials, fix=[*model.params], simulations=20, contaminants=0)
    assert "use more simulations" in rough.notes[-1]
    assert 0.4 < np.std([fit.loglik for fit in fits], ddof=1) / reported < 2
