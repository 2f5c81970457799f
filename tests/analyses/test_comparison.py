import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import netsim as ns

CONFLICT, SERIAL = ["congruent", "incongruent"], ns.Study(jobs=1)


@pytest.fixture(scope="module")
def trials():
    table = ns.simulate(ns.load("spotlight"), 803, seed=1, conditions=CONFLICT)
    table = table.assign(subject=(["10", "2"] * 400 + ["3"] * 3) * 2)
    table.loc[:3, ["rt", "correct"]] = np.nan, False
    return table


@pytest.fixture(scope="module")
def result(trials):
    return ns.compare(["ddm", "spotlight"], trials, study=SERIAL)


def test_rows_are_the_fits_of_the_same_trials(trials, result):
    table = result.table().set_index(["subject", "model"])
    assert list(table.index.unique("subject")) == ["2", "3", "10"]
    for name in ("ddm", "spotlight"):
        alone = ns.fit(ns.load(name), trials.query("subject == '2'"))
        assert table.loc[("2", name), "bic"] == alone.bic
        assert result.fits[name]["2"].trials == 800
    assert table.loc["3", "failure"].notna().all()


def test_weights_and_the_group(result):
    table, group = result.table().dropna(subset="bic"), result.group().set_index("model")
    ddm, spotlight = table.query("subject == '2'").itertuples()
    assert ddm.aic_weight == pytest.approx(1 / (1 + np.exp((ddm.aic - spotlight.aic) / 2)))
    assert ddm.bic_weight + spotlight.bic_weight == pytest.approx(1)
    assert group["wins"].to_dict() == {"spotlight": 2, "ddm": 0}
    assert group.loc["ddm", "loglik"] == table.query("model == 'ddm'")["loglik"].sum()


def test_cross_validation_costs_about_a_unit_a_parameter(result):
    table = result.table().dropna(subset="bic")
    assert (table["loglik"] - table["cv_loglik"]).between(1, 4 * table["free"].max()).all()


def test_with_nothing_to_fit_the_folds_add_up_to_the_whole(trials):
    options = {"fix": ["a", "v", "ter", "s_t"], "contaminants": 0.02, "contaminant_range": (0, 3)}
    row = ns.compare("ddm", trials.drop(columns="subject"), deadline=0.7, **options).table().iloc[0]
    assert row["cv_loglik"] == pytest.approx(row["loglik"])


def test_a_network_is_scored_as_a_density():
    source = ns.continuous(ns.load("slam"))
    trials = ns.simulate(source, 300, seed=1, conditions=CONFLICT)
    table = ns.compare(["slam", "spotlight"], trials, folds=0, starts=2, study=SERIAL).table()
    assert abs(table["loglik"].diff().iloc[1]) < 0.05 * len(trials)  # A mass would be 3.7 less.


def test_options_go_to_the_models_that_have_the_parameter(trials):
    one = trials.query("subject == '2'").assign(level=1.0)
    formula = {"v": ns.Param("k", 0.3) * ns.Factor("level"), "r_d": 18}
    result = ns.compare(
        ["ddm", "ddm", "spotlight"], one, fix=formula, free="k", conditions="congruent",
        folds=0, study=SERIAL,
    )  # fmt: skip
    assert list(result.fits) == ["ddm", "ddm 2", "spotlight"]
    assert set(result.fits["ddm"]["2"].estimates) == {"a", "ter", "k", "s_t"}
    assert (result.fits["spotlight"]["2"].trials, result.fits["spotlight"]["2"].free) == (400, 7)


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ([], {}, "at least one"),
        ({}, {}, "at least one"),
        (["ddm"], {"free": "r_d"}, "no parameter 'r_d'"),
        (["ddm"], {"folds": 1}, "2 folds"),
        (["ddm"], {"conditions": ["neutral"]}, "neutral"),
        (["ddm", ns.load("ddm", deadline=1)], {}, "different deadlines"),
    ],
)
def test_bad_calls(trials, models, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.compare(models, trials, **options)


def test_a_condition_that_one_model_lacks(trials):
    odd = pd.concat([trials, trials[-20:].assign(condition="odd")])
    with pytest.raises(ns.UnknownNameError, match="spotlight named 'odd'"):
        ns.compare(["ddm", "spotlight"], odd)


def test_printed_results_say_when_a_parameter_is_at_its_bound():
    trials = ns.simulate(ns.load("ddm", a=0.15), 200, seed=1).assign(subject=["x", "y"] * 100)
    result = ns.compare("ddm", trials, folds=0, bounds={"a": (0.05, 0.08)})
    for shown in (repr(result), result._repr_html_()):
        assert "For 2 of 2 with ddm: a is at its upper bound" in shown
        assert "cv_loglik" not in shown
    assert "For 2 of 2: a is at its upper bound" in repr(result.fits["ddm"])


@pytest.fixture(scope="module")
def instructed():
    """An instruction changes the bounds a little, and nothing else."""
    parts = [
        ns.simulate(ns.load("ddm", a=a, v=0.2, s_t=0.1), 400, seed=k).assign(instruction=name)
        for k, (name, a) in enumerate({"speed": 0.1, "accuracy": 0.125}.items())
    ]
    return pd.concat(parts)


def test_models_with_their_own_options(instructed):
    rivals = {name: ("ddm", {"vary": {name: "instruction"}}) for name in ("a", "v", "ter")}
    result = ns.compare(rivals | {"none": "ddm"}, instructed, free="z", folds=0, study=SERIAL)
    assert result.group()["model"][0] == "a"
    assert list(result.fits["v"]["all"].estimates) == [
        "a",
        "ter",
        "v[accuracy]",
        "v[speed]",
        "z",
        "s_t",
    ]
    held = ns.compare(("ddm", {"fix": "z"}), instructed, free="z", folds=0)
    assert "z" not in held.fits["ddm"]["all"].estimates
    with pytest.raises(ns.ModelError, match="must share deadline"):
        ns.compare([("ddm", {"deadline": 1}), "ddm"], instructed)


def test_finished_fits_and_their_weights(instructed):
    plain, biased = (ns.fit("ddm", instructed, free=free) for free in ([], "z"))
    result = ns.compare({"plain": plain, "biased": biased})
    table = result.table().set_index("model")
    assert table["bic"].tolist() == [plain.bic, biased.bic]
    ratio = np.exp(biased.loglik - plain.loglik)  # Their likelihoods are close.
    assert table["aic_weight"]["biased"] / table["aic_weight"]["plain"] == pytest.approx(
        ratio / np.e
    )
    bayes_factor = result.group().set_index("model")["bic_weight"]
    assert bayes_factor["biased"] / bayes_factor["plain"] == pytest.approx(ratio / 800**0.5)
    assert "plain" in str(ns.report(result))
    mixed = ns.compare([plain, ("ddm", {"free": "z"})], instructed, folds=0).table()
    assert mixed["bic"].tolist() == [plain.bic, biased.bic]


def test_finished_fits_that_cannot_be_compared(instructed):
    fit = ns.fit("ddm", instructed)
    unlike = {
        "same responses": ns.fit("ddm", instructed.assign(rt=instructed["rt"] + 0.01)),
        "different methods": ns.fit("ddm", instructed, method="g2"),
        "cut at different times": ns.fit("ddm", instructed, max_rt=9),
        "uniform in ddm, normal in ddm 2": ns.fit("ddm", instructed, free="sd_t"),
        "same subjects": ns.fit("ddm", instructed.assign(subject=["a", "b"] * 400), study=SERIAL),
    }
    for message, other in unlike.items():
        with pytest.raises(ns.ModelError, match=message):
            ns.compare([fit, other])
    with pytest.raises(ns.ModelError, match="would do nothing"):
        ns.compare([fit, fit], free="z")
    with pytest.raises(ns.ModelError, match="Give the trials"):
        ns.compare([fit, "ddm"])


def test_names_work_wherever_a_model_does(tmp_path):
    ns.load("ddm", v=0.2).save(tmp_path / "m.json")
    assert ns.compare("ddm", tmp_path / "m.json").mimics["ddm"].params["v"] == pytest.approx(
        0.2, 0.01
    )
    assert isinstance(ns.compare("ddm", "spotlight", conditions="neutral"), ns.Mimicry)
    assert ns.continuous("slam").params["sd_t"] == 0.03
    assert len(ns.sweep("ddm", {"v": [0.1]})) == 4
    assert ns.agreement(ns.split_eta("ddm", 0.1)).shape[0] == len(ns.agreement("ddm")) == 1
    assert len(ns.agreement_curves("ddm", [0], [0.6])) == 1
    assert ns.plots.cdfs("spotlight", "dmc").lines
    assert ns.plots.drift("spotlight").lines
    assert ns.plots.diagram("slam").texts
    plt.close("all")
