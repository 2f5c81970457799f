"""What a likelihood must know travels with the trials: trimming, deadlines and withholds."""

import pandas as pd

import netsim as ns
from netsim.data import as_trials

PILED = {"rt": [*range(400, 420), 2000, 2000, 2000], "correct": [1] * 20 + [0] * 3}


def test_limits_and_deadlines_survive_saving(table, save):
    trials = table({"min_rt": 0.405, "max_rt": 1}, **PILED)
    limits = trials[["trimmed_below", "trimmed_above", "response_deadline"]]
    assert limits.drop_duplicates().to_numpy().tolist() == [[0.405, 1, 2]]
    assert trials.rt.isna().sum() == 3
    again = ns.read_trials(save(trials.to_csv(index=False)))
    pd.testing.assert_frame_equal(again, trials, check_dtype=False)


def test_trimming_twice_keeps_the_tighter_limits(table):
    trials = ns.read_trials(table({"min_rt": 0.405, "max_rt": 1}, **PILED), min_rt=0.1, max_rt=0.41)
    assert (set(trials.trimmed_below), set(trials.trimmed_above)) == ({0.405}, {0.41})


def test_plain_trials_have_no_such_columns(table):
    assert list(table(rt=[0.5, ""], correct=[1, 0])) == ["condition", "correct", "rt"]


def test_a_correct_withhold_is_correct_and_tidy(table):
    trials = table(condition=["go", "go", "nogo", "nogo"], rt=[0.5, "", "", 0.4], acc=[1, 0, 1, 0])
    assert trials.correct.tolist() == [True, False, True, False]
    pd.testing.assert_frame_equal(as_trials(trials), trials)
