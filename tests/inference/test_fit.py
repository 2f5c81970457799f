import dataclasses

import numpy as np
import pandas as pd
import pytest

import netsim as ns

DDM = ns.load("ddm")


def near(fit, **truth):
    for name, value in truth.items():
        assert abs(fit.estimates[name].value - value) < 3.5 * fit.estimates[name].se, name


def test_fix_free_and_bounds(simple):
    fit = ns.fit(DDM, simple, fix={"ter": 0.28}, free="eta", bounds={"a": (0.05, 0.1)})
    assert set(fit.estimates) == {"a", "v", "eta", "s_t"}
    assert (fit.params["ter"], fit.params["a"]) == (0.28, pytest.approx(0.1))
    assert any(note.startswith("a is at its upper bound, 0.1") for note in fit.notes)
    assert fit.estimates["a"].low < fit.estimates["a"].high == 0.1


def test_nothing_free_gives_the_likelihood_of_the_models_own_values(simple):
    fit = ns.fit(DDM, simple, fix=(n for n in ["a", "ter", "v", "s_t"]), contaminants=0.1, starts=3)
    assert (fit.free, fit.params) == (0, DDM.params)
    assert "log likelihood" in repr(fit)


def test_vary_by_one_and_several_columns():
    parts = [
        ns.simulate(DDM.set(a=a, v=v), 600, seed=k).assign(pace=pace, level=level)
        for k, (pace, a, level, v) in enumerate(
            [("fast", 0.08, 1, 0.1), ("fast", 0.08, 2, 0.3), ("slow", 0.16, 1, 0.2)]
        )
    ]
    trials = pd.concat(parts)
    fit = ns.fit(DDM, trials, vary={"a": "pace", "v": ["pace", "level"]})
    truth = {"a[fast]": 0.08, "a[slow]": 0.16, "v[fast, 1]": 0.1, "v[fast, 2]": 0.3}
    near(fit, **truth, **{"v[slow, 1]": 0.2})
    predicted = ns.predict(fit.model).summary().set_index("condition")["mean_correct_rt"]
    observed = ns.summarise(fit.relabel(trials)).set_index("condition")["mean_correct_rt"]
    assert (predicted - observed).abs().max(skipna=False) < 0.03


def test_a_formula_for_the_bias():
    parts = [
        ns.simulate(DDM.set(v=0.15, z=0.5 + 0.1 * side), 800, seed=2 + side).assign(side=side)
        for side in (-1, 1)
    ]
    start = 0.5 + ns.Param("bias", 0, (-0.3, 0.3)) * ns.Factor("side")
    near(ns.fit(DDM, pd.concat(parts), fix={"z": start}), bias=0.1, v=0.15)


def test_a_covariate_with_a_value_on_every_trial():
    model = DDM.set(v=ns.Param("k", 0.5, (0, 2)) * ns.Factor("coherence"))
    source, levels = model.set(k=0.8), np.random.default_rng(0).uniform(0, 0.5, 150)
    for number, level in enumerate(levels):
        source.condition(str(number), coherence=level)
    trials = ns.simulate(source, 1, seed=1).assign(condition="dots", coherence=levels)
    near(ns.fit(model, trials), k=0.8, a=0.129)


def test_response_coding_and_its_figures(simple):
    labels = simple["response"].map({"upper": "left", "lower": "right"}).astype(str)
    trials = simple.assign(response=labels, correct=simple.index % 2 == 0)
    fit = ns.fit(DDM, trials, by_response={"left": "upper", "right": "lower"})
    assert fit.loglik == pytest.approx(ns.fit(DDM, simple).loglik)
    assert fit.relabel(trials)["correct"].tolist() == simple["correct"].tolist()
    with pytest.raises(ns.ModelError, match="Match them"):
        ns.fit(DDM, trials, by_response=True)


def test_the_same_seed_gives_the_same_fit(flanker):
    one, other = (ns.fit(ns.load("spotlight"), flanker, seed=4, bootstrap=3) for _ in range(2))
    assert one.table().equals(other.table())
    ratio = one.params["sd_a"] / one.params["r_d"]
    assert one.estimates["sd_a_over_r_d"].value == pytest.approx(ratio)
    assert any(note.startswith("sd_a and r_d trade off") for note in one.notes)


def test_intervals_cover_the_truth_about_19_times_in_20():
    covered = []
    for seed in range(40):
        fit = ns.fit(DDM, ns.simulate(DDM.set(v=0.2), 300, seed), contaminants=0, starts=1)
        covered += [e.low <= DDM.set(v=0.2).params[k] <= e.high for k, e in fit.estimates.items()]
    assert 0.88 <= np.mean(covered) <= 0.995


def test_bootstrap_agrees_with_the_curvature(simple):
    curved, resampled = (
        ns.fit(DDM, simple, bootstrap=count, study=ns.Study(jobs=1)) for count in (0, 60)
    )
    assert resampled.intervals == "60 bootstrap resamplings"
    for name in ("a", "v"):
        assert resampled.estimates[name].value == curved.estimates[name].value
        assert resampled.estimates[name].se == pytest.approx(curved.estimates[name].se, rel=0.3)


def test_the_fitted_model_predicts_without_contaminants(simple):
    fit = ns.fit(DDM, simple, contaminants=0.2)
    prediction = ns.predict(fit.model)
    assert prediction.cdf(fit.params["ter"]) == 0
    assert prediction.summary().equals(ns.predict(DDM.set(**fit.params)).summary())


def test_subjects_in_natural_order_and_a_failure_as_a_row(simple):
    trials = simple.assign(subject=["s10"] * 500 + ["s2"] * 495 + ["s9"] * 5)
    fits = ns.fit(DDM, trials, study=ns.Study(jobs=1))
    table = fits.table()
    assert table["subject"].tolist() == ["s2", "s9", "s10"]
    assert table["failure"].notna().tolist() == [False, True, False]
    assert list(fits) == ["s2", "s10"]
    assert fits["s10"].loglik == ns.fit(DDM, simple[:500]).loglik
    with pytest.raises(ns.DataError, match="5 responses"):
        fits["s9"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"free": "a", "fix": "a"}, "both fixed and free"),
        ({"free": {"a": (0, 1)}}, "bounds"),
        ({"bounds": {"a": 0.1}}, "must be .low, high"),
        ({"bounds": {"a": (0.2, 0.1)}}, "must be .low, high"),
        ({"bounds": {"ter": (100, 400)}}, "milliseconds"),
        ({"vary": ["a"]}, "vary="),
        ({"vary": {"a": "blok"}}, "column 'blok'"),
        ({"method": "mle"}, "Did you mean 'ml'"),
        ({"method": "g2", "contaminants": 0.1}, "no contaminants"),
        ({"contaminants": 2}, "share"),
        ({"contaminant_range": 2}, "contaminant_range"),
        ({"by_response": "response"}, "by_response"),
        ({"group": True}, "quantiles"),
        ({"deadline": 1500}, "milliseconds"),
        ({"deadline": 0.01}, "0 responses"),
        ({"bootstrap": 1}, "at least 2"),
    ],
)
def test_bad_options(simple, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.fit(DDM, simple, **options)


def test_a_parameter_that_every_condition_sets_cannot_be_freed(simple):
    model = DDM.copy()
    model.condition("default", z=0.4)
    with pytest.raises(ns.ModelError, match="each condition gives it"):
        ns.fit(model, simple, free="z")


def test_a_study_counts_the_searches_that_did_not_converge(simple):
    fit = ns.fit("ddm", simple)
    fits = ns.Fits({"1": fit, "2": fit, "3": dataclasses.replace(fit, converged=False)})
    assert "For 1 of 3: The search did not converge." in str(fits)
