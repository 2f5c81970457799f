"""Fits that move all the levels of a parameter at once, against those that move one at a time."""

import numpy as np
import pytest

import netsim as ns
from netsim.inference.intervals.allowances import RoomForSpread
from netsim.inference.optimise.slopes import nudges, slopes_at
from netsim.inference.options import Options
from netsim.inference.problem import Problem
from netsim.likelihood import sparsity
from netsim.likelihood.design import Design


def items(count, each=40):
    model = ns.load("ddm", s_t=0.1)
    for number, drift in enumerate(np.linspace(0.1, 0.3, count)):
        model.condition(f"item {number}", v=drift)
    trials = ns.simulate(model, each, 1)[["condition", "correct", "rt"]]
    return trials.assign(session=np.arange(len(trials)) % 4)


def one_at_a_time(monkeypatch):
    monkeypatch.setattr(sparsity, "_FEWEST_SETS_SAVED", np.inf)


@pytest.mark.parametrize(
    "vary", [{}, {"a": "session"}, {"ter": "condition"}, {"s_t": "condition"}], ids=str
)
def test_the_slopes_are_the_same(vary, monkeypatch):
    options = Options.of({"free": "s_t", "vary": {"v": "condition", **vary}, "contaminants": 0.02})
    trials = items(12)
    problem = Problem(
        ns.load("ddm", s_t=0.1), trials.assign(rt=trials["rt"].where(trials["rt"] < 0.9)), options
    )
    slots, rng = problem.design.slots, np.random.default_rng(1)
    units = slots.to_unit(slots.start) + rng.uniform(-0.01, 0.01, (2, len(slots)))
    units[1, problem.design.delay_slots()[-1]] = 0.001  # Shorter than its spread, so penalised
    found = []
    for is_packed in (True, False):
        objective = RoomForSpread(problem.objective(), 0.9 * slots.start)
        assert bool(sparsity.sparsity_of(objective)) == is_packed
        found.append(slopes_at(objective, units, nudges(problem.design)))
        one_at_a_time(monkeypatch)
    for packed, plain in zip(*found, strict=True):
        assert packed == pytest.approx(plain, rel=1e-4, abs=1e-3)


def test_the_fit_is_the_same(monkeypatch):
    trials = items(30)
    packed = ns.fit("ddm", trials)
    one_at_a_time(monkeypatch)
    plain = ns.fit("ddm", trials)
    assert packed.loglik == pytest.approx(plain.loglik, abs=1e-3)
    assert packed.misfit[1:] == pytest.approx(plain.misfit[1:], rel=0.01)
    for name, estimate in plain.estimates.items():
        assert packed.estimates[name] == pytest.approx(estimate, abs=0.15 * estimate.se)


def test_more_conditions_take_no_more_sets_of_parameters(monkeypatch):
    solve, counts = Design.solve, []

    def counted(design, values):
        counts[-1] += len(values)
        return solve(design, values)

    monkeypatch.setattr(Design, "solve", counted)
    for conditions in (40, 160):
        counts.append(0)
        ns.fit("ddm", items(conditions, 20))
    assert counts[1] < 1.5 * counts[0]
