"""The experiments on the Hopfield, Cohen, Botvinick, Eriksen and leaky competing networks."""

import numpy as np
import pytest

import netsim as ns

NAMING = ["incongruent", "neutral", "congruent"]
READING = [f"reading_{name}" for name in NAMING]


def results(report):
    return ns.results_of(report).set_index(["measure", "condition"]).sort_index()


@pytest.fixture(scope="module")
def hopfield():
    return ns.run("hopfield-stroop")


def test_hopfield_has_five_of_the_papers_six_accuracies(hopfield):
    accuracy = results(hopfield).loc["accuracy"]
    assert ((accuracy.model - accuracy.published).abs() < 0.06).sum() >= 5
    assert accuracy.model["incongruent"] < 0.3


def test_hopfield_rts_have_the_papers_shape(hopfield):
    rts = results(hopfield).loc["mean_correct_rt"]
    assert (np.diff([*rts.model[NAMING], rts.model[READING].max()]) < 0).all()
    assert rts.model.corr(rts.published) > 0.97


def test_attention_helps_in_a_conflict_only_if_it_is_the_targets(hopfield):
    gains = hopfield.tables["accuracy-by-attention"].diff().dropna()
    assert (gains["incongruent"] < 0).all()
    assert (gains["incongruent, attention from target"] > 0).all()


def test_hopfield_anovas_find_an_effect_in_naming_and_none_in_reading(hopfield):
    anovas = hopfield.tables["anovas"]
    assert anovas.observations.tolist() == [110] * 5 + [11] * 5
    assert anovas["share_p<0.05"][0] < 0.5
    assert anovas["share_p<0.01"][1] == 1


def test_hopfield_takes_other_sizes():
    report = ns.run("hopfield-stroop", replications=1, memories=2, attention_bits=60)
    assert results(report).model["accuracy", "reading_congruent"] > 0.9


def test_cohen_is_within_10_ms_of_the_means_it_was_calibrated_to():
    rts = results(ns.run("cohen-stroop")).loc["mean_correct_rt"]
    np.testing.assert_allclose(rts.model, rts.human, atol=10)


def test_botvinick_answers_rightly_with_most_conflict_when_incongruent():
    model = results(ns.run("botvinick-stroop")).model
    assert (model["accuracy"] == 1).all()
    assert model["peak_conflict"].idxmax() == "incongruent"
    # From a separate NumPy implementation.
    times = [835, 656, 542, 482, 478, 466]
    np.testing.assert_allclose(model["mean_correct_rt"][NAMING + READING], times, atol=0.5)


def test_eriksen_has_a_flanker_effect_with_fast_errors():
    report = ns.run("eriksen", trials=5000)
    assert (np.diff(results(report).model["mean_correct_rt"][NAMING]) < 0).all()
    assert report.tables["eriksen-accuracy-by-rt"]["incongruent"].is_monotonic_increasing


def test_leak_and_inhibition_trade_speed_for_accuracy():
    model = results(ns.run("lca")).model.unstack("measure")
    assert (model.loc[["strong leak", "strong inhibition"]] > model.loc["default"]).all(axis=None)


@pytest.mark.parametrize("name", ["cohen-stroop", "botvinick-stroop", "eriksen", "lca"])
def test_the_figures_draw(name, tmp_path):
    assert "<img" in ns.run(name).write(tmp_path).read_text()


def test_the_hopfield_figures_draw(hopfield, tmp_path):
    assert hopfield.write(tmp_path).read_text().count("<img") == 3
