import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.analyses.doublepass import analysis

SERIAL = ns.Study(jobs=1)


def row_of(trials, *args, **options):
    return ns.double_pass(trials, *args, **options).table().iloc[0]


def test_it_recovers_both_sources_where_the_curves_read_low(subject):
    row = row_of(ns.simulate(subject(0.1), 2000, seed=1, passes=2))
    assert row["eta_external"] == pytest.approx(0.1, abs=0.02)
    assert row["eta_internal"] == pytest.approx(0.1, abs=0.04)  # About three standard errors.
    assert row["eta_external_low"] < row["eta_external"] < row["eta_external_high"]
    assert row["eta_from_curves"] < row["eta_external_low"]
    assert row["p_external"] < 1e-6
    assert (row["pairs"], row["note"]) == (4000, "")


def test_it_finds_no_external_variability_where_there_is_none(subject):
    row = row_of(ns.simulate(subject(0, 0.15), 2000, seed=1, passes=2))
    assert row["eta_external"] < 0.045
    assert row["eta_external_low"] == 0
    assert row["p_external"] > 0.05


@pytest.mark.parametrize("span", [(0.01, 0.25), (1, 4)], ids=["guesses", "lapses"])
def test_contaminants_keep_the_estimates_within_the_clean_intervals(subject, span):
    trials, rng = ns.simulate(subject(0.1), 400, seed=2, passes=2), np.random.default_rng(0)
    clean, strays = row_of(trials), rng.choice(len(trials), 60, replace=False)
    trials.loc[strays, "rt"] = [*rng.uniform(*span, 59), 45]
    trials.loc[strays, "correct"] = rng.random(60) < 0.5
    row = row_of(trials.drop(columns="response"))
    for name in ("eta_external", "eta_internal"):
        assert clean[f"{name}_low"] < row[name] < clean[f"{name}_high"]


def test_a_response_bias_is_not_taken_for_external_variability():
    model = ns.load("ddm", eta=0.1)
    model.condition("left", v=0.2, z=0.55)
    model.condition("right", v=0.0, z=0.45)
    trials = ns.simulate(model, 400, seed=1, passes=2)
    said_left = trials["correct"] == (trials["condition"] == "left")
    trials = trials.assign(condition="both", response=np.where(said_left, "left", "right"))
    result = ns.double_pass(trials)
    assert result.table()["p_external"][0] > 0.05
    assert result.parameters()["drift_bias"][0] == pytest.approx(-0.1, abs=0.03)
    assert row_of(trials.drop(columns="response"))["p_external"] < 0.001


def test_unpaired_trials_narrow_the_internal_interval(subject):
    trials = ns.simulate(subject(0.1), 800, seed=3, passes=2)
    is_kept = trials["item"] % 8 == 0
    few, more = row_of(trials[is_kept]), row_of(trials[is_kept | (trials["pass"] == 1)])
    assert (more["pairs"], more["unpaired"]) == (few["pairs"], 1400)
    widths = [row["eta_internal_high"] - row["eta_internal_low"] for row in (more, few)]
    assert widths[0] < widths[1]


def test_a_model_with_a_changing_drift():
    model = ns.split_eta(ns.load("spotlight"), 0.2)
    trials = ns.simulate(model, 300, 1, "incongruent", passes=2)
    row = row_of(trials, model, fix=["a", "p", "sd_a", "r_d", "s_z", "s_t"])
    assert row["eta_external"] == pytest.approx(0.2, abs=0.05)


def test_subjects_are_apart_and_none_is_lost(subject, monkeypatch, tmp_path):
    parts = {
        name: ns.simulate(subject(0.1), count, seed, passes=2).assign(subject=name)
        for seed, (name, count) in enumerate({"a$_": 40, "b": 2, "broken": 30}.items())
    }
    parts["single"] = parts["b"].query("`pass` == 1").assign(subject="single")
    estimate = analysis.estimate

    def fragile(model, trials, settings):
        if trials["subject"].iloc[0] == "broken":
            raise RuntimeError("no luck")
        return estimate(model, trials, settings)

    monkeypatch.setattr(analysis, "estimate", fragile)
    result = ns.double_pass(pd.concat(parts.values()), study=SERIAL)
    table = result.table()
    assert table["pairs"].tolist() == [80, 4, 60, 0]
    assert table["note"].tolist() == [
        "too few pairs to tell",
        "too few pairs to estimate",
        "failed: RuntimeError: no luck",
        "too few pairs to estimate",
    ]
    assert table["eta_external"].notna().tolist() == [True, False, False, False]
    assert table["eta_external"][0] == row_of(parts["a$_"])["eta_external"]
    assert result.by_condition()["pairs"].tolist() == [72, 72]
    assert len(result.by_condition(by_subject=True)) == 6
    assert "Items with only one response: 4." in " ".join(str(ns.report(result)).split())
    ns.report(result).write(tmp_path)
    assert {"sources.png", "curves.png"} <= {file.name for file in tmp_path.iterdir()}


def test_bad_input(subject):
    trials = ns.simulate(subject(0.1), 20, seed=1, passes=2)
    with pytest.raises(ns.DataError, match="needs a column named item"):
        ns.double_pass(trials.drop(columns="item"))
    with pytest.raises(ns.DataError, match="No item has two responses"):
        ns.double_pass(trials.query("`pass` == 1"))
    with pytest.raises(ns.ModelError, match="estimates eta itself"):
        ns.double_pass(trials, fix={"eta": 0.1})
    with pytest.raises(ns.ModelError, match="no exact solution"):
        ns.double_pass(trials, ns.diffusion(0.1 + ns.noise()))
    with pytest.raises(ns.UnknownNameError, match="Did you mean 'ter'"):
        ns.double_pass(trials, fix="terr")


def test_real_data(shared_data):
    trials = ns.read_trials(shared_data / "doublepass_trueblood2018.csv")
    trials = trials[trials["subject"].isin(["experienced_2", "novice_20"])]
    table = ns.double_pass(trials, study=SERIAL).table().set_index("subject")
    agrees = trials.groupby(["subject", "item"])["response"].nunique() == 1
    assert table["agreement"].to_dict() == pytest.approx(agrees.groupby("subject").mean().to_dict())
    assert (table["note"] == "too few pairs to tell").all()
    assert table["p_external"]["experienced_2"] < 0.05 < table["p_external"]["novice_20"]
