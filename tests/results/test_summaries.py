import numpy as np
import pandas as pd
import pytest

import netsim as ns

BOTH = ["congruent", "incongruent"]


@pytest.fixture
def trials():
    rows = [("a", "congruent", True, rt) for rt in (0.3, 0.4, 0.5)]
    rows += [("a", "incongruent", True, rt) for rt in (0.5, 0.7)]
    rows += [("a", "incongruent", False, rt) for rt in (0.2, 0.4, np.nan)]
    rows += [("b", "congruent", True, 0.8), ("b", "incongruent", True, 0.9)]
    return pd.DataFrame(rows, columns=["subject", "condition", "correct", "rt"])


def test_summarise_pools_and_counts_trials_without_a_response_apart(trials):
    row = ns.summarise(trials).set_index("condition").loc["incongruent"]
    expected = {"trials": 6, "accuracy": 0.6, "no_response": 1 / 6, "mean_correct_rt": 0.7}
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_quantiles_average_subjects_and_skip_those_without_errors(trials):
    table = ns.quantiles(trials, [0.5]).set_index(["condition", "correct"])
    assert table.loc[("congruent", True), "rt"] == pytest.approx(0.6)
    assert table.loc[("incongruent", False), ["probability", "rt"]].tolist() == pytest.approx(
        [0.25, 0.3]
    )
    assert np.isnan(table.loc[("congruent", False), "rt"])


def test_conditional_accuracy_splits_at_the_quantiles(trials):
    table = ns.conditional_accuracy(trials, 2, by_subject=True)
    assert table.query("subject == 'a' and condition == 'incongruent'").accuracy.tolist() == [0, 1]


def test_delta_is_the_second_condition_less_the_first(trials):
    assert ns.delta(trials, shares=[0.5]).iloc[0].tolist() == pytest.approx([0.5, 0.675, 0.15])


@pytest.mark.parametrize("summary", [ns.quantiles, ns.conditional_accuracy, ns.delta])
def test_a_prediction_is_the_limit_of_its_trials(summary):
    model = ns.load("spotlight", a=0.08)
    simulated = summary(ns.simulate(model, 200_000, seed=1, conditions=BOTH))
    pd.testing.assert_frame_equal(simulated, summary(ns.predict(model, BOTH)), atol=0.006)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trials: ns.quantiles(trials, [10, 50]), "shares from 0 to 1"),
        (lambda trials: ns.conditional_accuracy(trials, 0), "bins must be"),
        (lambda trials: ns.delta(trials, ("congruent", "incongruant")), "Did you mean"),
        (lambda trials: ns.delta(trials, "congruent"), "a pair of conditions"),
        (lambda trials: ns.summarise(trials, "block"), "no column"),
    ],
)
def test_bad_options_are_named(trials, call, message):
    with pytest.raises(ns.NetsimError, match=message):
        call(trials)


def test_a_correct_withhold_counts_as_correct():
    rts, correct = [0.38, 0.72] + [np.nan] * 6, [False] * 2 + [True] * 6
    summary = ns.summarise(pd.DataFrame({"condition": "nogo", "rt": rts, "correct": correct}))
    assert (summary.accuracy[0], summary.no_response[0]) == (0.75, 0.75)
