import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import netsim as ns
from netsim.likelihood.contaminants import Contaminants

DDM = ns.load("ddm", v=0.2, a=0.12, ter=0.3)


def wiener(rts, correct, v=0.2, a=0.12, ter=0.3, s=0.1):
    """The large-time series for a start midway."""
    v, a, k = np.where(correct, v, -v) / s, a / s, np.arange(1, 600)[:, None]
    t = np.maximum(np.asarray(rts) - ter, 1e-3)
    series = (k * np.sin(k * np.pi / 2) * np.exp(-((k * np.pi / a) ** 2) * t / 2)).sum(axis=0)
    return np.pi / a**2 * np.exp(v * a / 2 - v**2 * t / 2) * series


def mass(low, high, outcomes=(True, False)):
    grid = np.linspace(max(low, 0.302), min(high, 8), 8001)
    return sum(integrate.simpson(wiener(grid, correct), x=grid) for correct in outcomes)


@pytest.fixture(scope="module")
def trials():
    return ns.simulate(DDM, 200, seed=1).sample(frac=1, random_state=0)


def test_each_row_has_its_wiener_density(trials):
    expected = np.log(wiener(trials["rt"], trials["correct"]))
    assert ns.loglik(DDM, trials) == pytest.approx(expected, abs=1e-4)


def test_rows_keep_their_order_across_conditions_and_subjects():
    model = ns.load("spotlight")
    trials = ns.simulate(model, 20, seed=1).sample(frac=1, random_state=0)
    prediction = ns.predict(model)
    expected = [prediction.pdf(t.rt, t.condition, t.correct) for t in trials.itertuples()]
    found = ns.loglik("spotlight", trials.assign(subject=["a", "b"] * 50))
    assert found == pytest.approx(np.log(expected), abs=1e-6)


def test_a_batch_of_parameter_sets(trials):
    sets = pd.DataFrame({"v": np.linspace(-0.5, 2, 300), "a": np.linspace(0.08, 0.2, 300)})
    found = ns.loglik(DDM, trials, sets)
    assert found.shape == (300, 200)
    for k in (0, 100, 299):
        assert found[k] == pytest.approx(ns.loglik(DDM.set(**sets.iloc[k]), trials), abs=1e-5)


def test_there_is_no_floor_and_no_contaminant(trials):
    logs = ns.loglik(DDM, trials.head(2).assign(rt=[0.1, 6.0], correct=True))
    assert logs[0] == -np.inf
    assert logs[1] == pytest.approx(np.log(wiener([6.0], True))[0], abs=1e-3)


def test_it_sums_to_the_likelihood_of_a_fit(trials):
    fit = ns.fit("ddm", trials, contaminants=0)
    assert ns.loglik(fit.model, trials).sum() == pytest.approx(fit.loglik, abs=1e-3)


def test_trimmed_trials_are_conditional_on_being_kept(trials):
    kept = ns.read_trials(trials, min_rt=0.4, max_rt=0.8, quiet=True)
    expected = np.log(wiener(kept["rt"], kept["correct"]) / mass(0.4, 0.8))
    assert ns.loglik(DDM, kept) == pytest.approx(expected, abs=1e-4)


def test_each_timeout_is_censored_at_its_own_deadline(trials):
    table = trials.head(3).assign(
        rt=[np.nan, 0.5, np.nan], correct=[False, True, False], response_deadline=[0.6, 0.6, 0.9]
    )
    expected = [mass(0.6, np.inf), wiener([0.5], True)[0], mass(0.9, np.inf)]
    assert ns.loglik(DDM, table) == pytest.approx(np.log(expected), abs=1e-4)
    trimmed = ns.loglik(DDM, table.assign(trimmed_below=0.4))
    assert trimmed == pytest.approx(np.log(np.divide(expected, mass(0.4, np.inf))), abs=1e-4)


def test_a_withhold_is_anything_but_a_response_at_the_other_bound(trials):
    table = trials.head(4).assign(
        condition=["go", "go", "nogo", "nogo"],
        rt=[0.5, np.nan, 0.5, np.nan],
        correct=[True, False, False, True],
    )
    hit, false_alarm = (wiener([0.5], correct)[0] for correct in (True, False))
    expected = [hit, 1 - mass(0, 0.7, [True]), false_alarm, 1 - mass(0, 0.7, [False])]
    assert ns.loglik(DDM.set(deadline=0.7), table) == pytest.approx(np.log(expected), abs=1e-4)


def test_a_timeout_in_a_choice_is_no_withhold_even_beside_no_go_trials(trials):
    table = trials.head(4).assign(
        condition=["choice", "choice", "choice", "nogo"],
        rt=[0.5, 0.5, np.nan, np.nan],
        correct=[True, False, False, True],
    )
    timeout = ns.loglik(DDM.set(deadline=0.7), table)[2]
    assert timeout == pytest.approx(np.log(1 - mass(0, 0.7, [True, False])), abs=1e-4)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"vv": [1]}, "Did you mean 'v'"),
        ({"a": [0.1, -1]}, "a=-1"),
        ({"a": [0.1, np.nan]}, "finite"),
        ({"a": [0.1, 0.2], "v": [1, 2, 3]}, "one length"),
        ({}, "a column"),
    ],
)
def test_bad_parameter_sets(trials, params, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.loglik(DDM, trials, params)


def test_an_impossible_set_has_no_likelihood(trials):
    logs = ns.loglik(DDM, trials, {"s_z": [0.05, 0.2]})
    assert np.isfinite(logs[0]).all()
    assert np.isneginf(logs[1]).all()


@pytest.mark.parametrize("span", [None, (0.2, 3)])
def test_the_contaminants_cdf_is_the_area_under_their_density(span):
    contaminants, grid = Contaminants(None, 0.5, 2.2, span), np.linspace(0, 6, 60_001)
    areas = integrate.cumulative_trapezoid(contaminants.density(grid), grid, initial=0)
    assert contaminants.cdf(grid) == pytest.approx(areas, abs=2e-4)
    assert contaminants.cdf(np.array([np.inf])) == pytest.approx(1)


def test_a_condition_that_the_model_lacks_is_met_with_every_cure():
    trials = ns.simulate("spotlight", 5, seed=1, conditions=["congruent", "inner"])
    with pytest.raises(ns.UnknownNameError, match=r"'inner'.*labels=.*net\.condition.*exclude="):
        ns.loglik("dmc", trials)
