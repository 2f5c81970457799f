"""What is printed is what was used, and no option is idle."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.inference.options import Options

CONFLICT, SERIAL = ["congruent", "incongruent"], ns.Study(jobs=1)


def two_drifts(first, second, seed, names=CONFLICT):
    drifts = {f"v[{name}]": v for name, v in zip(names, (first, second), strict=True)}
    return ns.simulate(ns.load("ddm").set(**drifts), 500, seed)


@pytest.fixture(scope="module")
def fit():
    return ns.fit("ddm", two_drifts(0.4, 0.2, 1))


def test_a_fitted_models_drift_can_be_set_and_swept(fit):
    assert ns.predict(fit.model.set(v=0)).summary()["accuracy"].tolist() == pytest.approx([0.5] * 2)
    table = ns.sweep(fit.model, {"v": [0, 0.1]}, study=SERIAL).query("measure == 'accuracy'")
    assert np.allclose(table["value"], 1 / (1 + np.exp(-table["v"] * fit.params["a"] / 0.01)))


@pytest.mark.parametrize("names", [CONFLICT, ["hard", "easy"]])
def test_a_refit_estimates_the_drifts_anew(fit, names):
    other = two_drifts(0.1, 0.5, 2, names)
    again, fresh = ns.fit(fit.model, other), ns.fit("ddm", other)
    assert again.estimates.keys() == fresh.estimates.keys()
    assert again.loglik == pytest.approx(fresh.loglik, abs=0.01)


def test_a_refit_keeps_what_varied_by_condition_and_what_one_condition_holds(flanker):
    first = ns.fit("spotlight", flanker, vary={"a": "condition"}, starts=1)
    assert {"a[congruent]", "a[incongruent]"} <= set(ns.fit(first.model, flanker).estimates)
    held = ns.fit(ns.load("spotlight").set(**{"ter[congruent]": 0.28}), flanker, starts=1)
    assert held.model.params["ter[congruent]"] == 0.28 != held.params["ter"]
    assert ns.loglik(held.model, flanker).sum() == pytest.approx(
        ns.fit(held.model, flanker, fix=list(held.estimates)[:-1], contaminants=0).loglik
    )


def test_the_printed_parameters_rebuild_the_fit_and_keep_its_ties(fit, flanker):
    rebuilt = ns.load("ddm").set(**fit.params)
    assert ns.predict(rebuilt).summary().equals(ns.predict(fit.model).summary())
    tied = ns.load("spotlight").set(**ns.fit("spotlight", flanker, starts=1).params)
    assert tied.set(p=0.2).params["p_outer"] == 0.2


@pytest.fixture(scope="module")
def aged(flanker):
    subjects = np.arange(len(flanker)) % 2
    return flanker.assign(
        subject=subjects.astype(str), age=subjects * 40 + 25, lab="here", trial=flanker.index
    )


def test_varying_by_a_trait_is_refused_and_the_advice_works(aged):
    with pytest.raises(ns.ModelError, match=r"each subject has one value.*group=True"):
        ns.fit("spotlight", aged, vary={"sd_a": "age"})
    with pytest.raises(ns.ModelError, match="each subject has one value"):
        ns.compare(["ddm", "spotlight"], aged, vary={"sd_a": "age"})
    table = ns.fit("ddm", aged, study=SERIAL).table()
    assert table[["subject", "age"]].to_numpy().tolist() == [["0", 25], ["1", 65]]
    assert not {"lab", "trial"} & set(table)
    assert ns.compare("ddm", aged, folds=0, study=SERIAL).table()["age"].tolist() == [25, 65]


def test_a_trait_cannot_pass_for_a_parameter(aged):
    table = ns.fit("ddm", aged.rename(columns={"age": "a"}), study=SERIAL).table()
    assert table["a_original"].tolist() == [25, 65]
    assert table["a"].max() < 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"a": "lab"}}, "has one value in these trials"),
        ({"free": "eta_shared"}, "makes no difference"),
        ({"free": "flanker"}, "factor"),
        ({"contaminants": 0, "contaminant_range": (0, 2)}, "does nothing"),
        ({"group": True, "method": "g2"}, "one subject"),
        ({"max_rt": 1500}, "in seconds"),
        ({"strats": 3}, "Did you mean 'starts'"),
    ],
)
def test_idle_options_are_refused(flanker, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.fit("dstp", flanker.assign(lab="here"), **options)


def test_responses_to_several_displays_in_one_condition_are_refused(flanker):
    inks = np.array(["red", "blue", "green"])
    ink = np.arange(len(flanker)) % 3
    trials = flanker.assign(response=inks[(ink + ~flanker["correct"]) % 3])
    with pytest.raises(ns.ModelError, match=r"takes 'red' as the right response.*Fit accuracy"):
        ns.fit(ns.load("slam-stroop", colours=list(inks)), trials, by_response=True)
    with pytest.raises(ns.ModelError, match="takes 'upper'"):
        ns.fit("spotlight", trials, by_response={"red": "upper", "blue": "lower", "green": "lower"})


def test_a_conflict_model_takes_the_column_that_it_knows(flanker):
    noise = ["quiet", "loud"] * 384
    saved = pd.DataFrame({"condition": noise, "congruency": flanker["condition"]}).join(
        flanker[["correct", "rt"]]
    )
    fit = ns.fit("spotlight", saved, vary={"a": "condition"}, starts=1)
    assert {"a[quiet]", "a[loud]"} <= set(fit.estimates)
    assert "incongruent, loud" in set(fit.relabel(saved)["condition"])


def test_the_options_and_their_checked_form_agree():
    assert [f.name for f in dataclasses.fields(Options)] == list(ns.FitOptions.__annotations__)
