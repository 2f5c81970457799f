"""Faults that users of other fitting programs have met."""

import pickle

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.likelihood import design

DDM, SPOTLIGHT = ns.load("ddm"), ns.load("spotlight")


def with_rts(trials, *rts):
    return pd.concat([trials, trials.tail(len(rts)).assign(rt=rts)], ignore_index=True)


def loglik_at(trials, **values):
    held = ["a", "v", "ter", "s_t"]
    return ns.fit(DDM.set(**values), trials, fix=held, contaminants=0, min_rt=0).loglik


@pytest.fixture(scope="module")
def clean(flanker):
    return ns.fit(SPOTLIGHT, flanker)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"fix": {"v": np.nan}}, "v must be"),
        ({"fix": {"a": -1}}, "a=-1"),
        ({"fix": {"z": 1.5}}, "z=1.5"),
        ({"free": "etta"}, "Did you mean 'eta'"),
        ({"fix": {"v": ns.Param("k", 0.2)}, "free": "v"}, "v cannot"),
    ],
)
def test_impossible_and_misspelt_values_are_named(simple, options, name):
    with pytest.raises(ns.NetsimError, match=name):
        ns.fit(DDM, simple, **options)


@pytest.mark.parametrize("rts", [(1.19, 1.22), (0.12,), (30.0,), (0.004, 0.12, 400.0)])
def test_wild_rts_barely_move_the_fit(flanker, clean, rts):
    fit = ns.fit(SPOTLIGHT, with_rts(flanker, *rts))
    for name in ("a", "ter", "p"):
        assert fit.params[name] == pytest.approx(clean.params[name], rel=0.02)


@pytest.mark.parametrize(("name", "low", "high"), [("ter", 0.3, 0.305), ("a", 0.12, 0.122)])
def test_the_likelihood_is_smooth(simple, name, low, high):
    trials, values = simple[simple["rt"] > 0.36], np.linspace(low, high, 11)
    steps = np.diff([loglik_at(trials, **{name: value}) for value in values])
    bends = np.diff(steps)
    assert (steps != 0).all()
    assert np.ptp(bends) < 0.3 * np.abs(bends).max()


def test_an_rt_below_ter_has_a_density_with_s_t(simple):
    trials = simple.head(10).assign(rt=0.38, correct=True)
    assert loglik_at(trials, ter=0.4, s_t=0.2) / 10 > np.log(0.01)


@pytest.mark.parametrize("contaminants", [None, 0])
def test_a_start_above_the_fastest_rt_reaches_the_same_optimum(simple, contaminants):
    usual, late = (ns.fit(DDM.set(ter=x), simple, contaminants=contaminants) for x in (0.25, 0.9))
    assert late.loglik == pytest.approx(usual.loglik, abs=0.01)


def test_milliseconds_and_signed_accuracy(simple):
    saved = pd.DataFrame({"RT": simple["rt"] * 1000, "acc": np.where(simple["correct"], 1, -1)})
    assert ns.fit(DDM, saved).loglik == pytest.approx(ns.fit(DDM, simple).loglik, abs=1e-3)
    with pytest.raises(ns.DataError, match="negative RT"):
        ns.fit(DDM, with_rts(simple, -0.3))


def test_z_by_condition_takes_no_more_solving_than_another_parameter(flanker, monkeypatch):
    calls, solve = [], design.solve
    monkeypatch.setattr(design, "solve", lambda *args: calls.append(1) or solve(*args))
    counts = {}
    for name in ("z", "a"):
        calls.clear()
        ns.fit(DDM, flanker, vary={name: "condition"}, free="z", starts=3)
        counts[name] = len(calls)
    assert counts["z"] < 2 * counts["a"]


def test_a_second_fit_carries_nothing_over(simple, flanker):
    before, first = DDM.fingerprint(), ns.fit(DDM, simple)
    ns.fit(DDM, flanker, free="s_t", deadline=0.6)
    assert ns.fit(DDM, simple).params == first.params
    assert DDM.fingerprint() == before


def test_a_users_drift_survives_pickling(simple):
    model = ns.diffusion(ns.Param("gain", 0.3, (0, 1)) * ns.tanh(40 * ns.t))
    twin = pickle.loads(pickle.dumps(model))
    assert ns.fit(twin, simple, starts=1).params == ns.fit(model, simple, starts=1).params


def test_a_factor_with_no_values_points_to_columns_and_to_conditions():
    trials = ns.simulate(ns.load("ddm"), 50, seed=1)
    with pytest.raises(ns.NetsimError, match=r"no column.*model\.condition\(NAME, flanker="):
        ns.fit(ns.diffusion(ns.Factor("flanker")), trials)
