"""A new solver is one class and one entry in the list."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns
from netsim import engine
from netsim.engine.distributions.tabulation import Samples, tabulate
from netsim.engine.solvers import choice
from netsim.engine.solvers.protocol import Decisions, Solver, Unresolved

SHARES = np.array([0.6, 0.3, 0.1])


class GammaRace(Solver):
    """A stand-in for a closed form: each of three responses has a gamma time of its own."""

    method = "gamma race"
    is_closed_form = True

    def __init__(self, column):
        self.column = column

    @classmethod
    def plan(cls, structure, condition):
        return cls(structure.inputs.index("pace")) if "pace" in structure.inputs else None

    def solve(self, request):
        paces = request.rows[:, self.column]
        if request.resolution is None and paces.max() > 0.5:
            raise Unresolved("the pace is too slow")
        samples = Samples.blank(len(paces), 3, 100)
        samples.times[:] = paces[:, None] * np.geomspace(0.01, 40, 100)
        samples.origins[:], samples.counts[:], samples.totals[:] = 0, 100, 1
        for k, share in enumerate(SHARES):
            logs = stats.gamma.logpdf(samples.times, 4 + k, scale=paces[:, None])
            samples.logs[:, k] = np.log(share) + logs
        return Decisions(tabulate(samples), error=paces * 1e-6, resolution=request.resolution or 2)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(choice, "SOLVERS", [GammaRace, choice.SOLVERS[-1]])
    net, pace = ns.Network("three", step=0.01, duration=5), ns.Param("pace", 0.05)
    net.module("idle", ["x"], lambda state, net: state)
    hazards = {name: share * 0.01 / pace for name, share in zip("abc", SHARES, strict=True)}
    net.respond(ns.hazards(hazards), ns.Param("ter", 0.3) + ns.normal(ns.Param("sd", 0.0)))
    net.condition("first", correct="a")
    net.condition("last", correct="c")
    return net


def test_a_new_solver_serves_predictions_and_trials(model):
    prediction = ns.predict(model.set(sd=0.02))
    assert prediction.method == "gamma race"
    assert prediction.probability("last", correct=True) == pytest.approx(0.1, abs=1e-5)
    assert prediction.mean_rt("first", correct=False) == pytest.approx(0.3 + 0.05 * 5.25, abs=1e-4)
    trials = ns.simulate(model, 20_000, 1, "first")
    assert trials.rt[trials.response == "b"].mean() == pytest.approx(0.55, abs=0.005)


def test_its_responses_are_pooled_into_errors_for_a_likelihood(model):
    structure, times = model.structure, np.linspace(0.35, 1, 20)
    rows = np.array([model.set(pace=pace).row(structure.conditions[0]) for pace in (0.05, 0.08)])
    solution = engine.solve(structure, structure.conditions, rows, "accuracy", 0, 0)
    errors = sum(SHARES[k] * stats.gamma.pdf(times, 4 + k, 0.3, 0.08) for k in (0, 1))
    assert solution.evaluate(1, 0, np.array([0, 20]), times, False)[0] == pytest.approx(
        errors, 1e-4
    )
    assert (solution.resolution, solution.error.tolist()) == (2, pytest.approx([5e-8, 8e-8]))


def test_a_solver_that_gives_up_leaves_it_to_stepping_and_says_why(model):
    prediction = ns.predict(model.set(pace=0.6))
    assert prediction.method == "Monte Carlo, because the pace is too slow"
    assert prediction.mean_rt("first") == pytest.approx(0.9, abs=0.015)


def test_a_fixed_resolution_is_passed_on(model):
    (condition, _), structure = model.structure.conditions, model.structure
    row = np.array([model.set(pace=0.6).row(condition)])
    solution = engine.solve(structure, [condition], row, "accuracy", 0, 0, resolution=1)
    assert (solution.method, solution.resolution) == ("gamma race", 1)


def test_a_new_solver_serves_fits(model):
    trials = ns.simulate(model.set(pace=0.07), 1000, 1)
    fit = ns.fit(model, trials, bounds={"pace": (0.02, 0.2), "ter": (0.1, 0.5)}, fix=["sd"])
    assert fit.solver == "gamma race"
    assert fit.params["pace"] == pytest.approx(0.07, abs=0.004)
