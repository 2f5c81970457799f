"""Other people's files, where a copy lies beside the checkout."""

import json

import pandas as pd
import pytest

import netsim as ns

OPTIONS = {
    "psychopy2023_stroop.csv": {"rt": "keyResp_test_run.rt"},
    "jspsych_flanker_json.txt": {},
    "jspsych_flanker_tiny.csv": {},
    "gorilla_derived_stroop.csv": {"condition": "Stroop", "correct_value": "Correct"},
    "bids_sub-23_task-flanker_run-2_events.tsv": {"condition": "Stimulus"},
    "bids_sub-002_task-stroop_events.tsv": {},
    "semicolon_stroop.csv": {},
    "headerless_hedge_flanker.csv": {
        "columns": ["block", "trial", "direction", "condition", "correct", "rt"],
        "labels": {0: "congruent", 1: "neutral", 2: "incongruent"},
    },
    "dmcfun_flanker.txt": {},
    "fastdm_1.dat": {"upper": 1},
}
RENAMED = {
    "1": "congruent",
    "0": "incongruent",
    "comp": "congruent",
    "incomp": "incongruent",
    "all": "default",
}
# The Gorilla file has three trials scored "No/Other Sound" with an RT of 0 or -1. Its reference
# answer counts them as responses. No response takes such a time, so netsim has them as timeouts.
CODED_TIMEOUTS = {"Incongruent": 2, "Neutral": 1}


@pytest.mark.parametrize("name", OPTIONS)
def test_raw_files_give_the_reference_answer(shared_data, name):
    answers = json.loads((shared_data / "raw" / "expected.json").read_text())
    answer = next(each["answer"] for each in answers if each["file"] == name)
    trials = ns.read_trials(shared_data / "raw" / name, **OPTIONS[name])
    assert trials.condition.nunique() == len(answer)
    for label, expected in answer.items():
        rows = trials[trials.condition == RENAMED.get(label, label.lower())]
        responses = rows.rt.count() + CODED_TIMEOUTS.get(label, 0)
        assert {
            "trials": len(rows),
            "no_response": len(rows) - responses,
            "accuracy_of_responded": round(rows.correct.sum() / responses, 4),
            "mean_correct_rt_s": pytest.approx(rows.rt[rows.correct].mean(), abs=6e-6),
        } == expected


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, f"--{next(iter(options))}") for name, options in OPTIONS.items() if options),
        ("eprime_log_vocal_stroop_no_rt_utf16.txt", "no RTs"),
        ("stroop_no_accuracy.xlsx", "no accuracy"),
    ],
)
def test_without_options_the_others_name_the_cause(shared_data, name, cause):
    with pytest.raises(ns.DataError, match=cause):
        ns.read_trials(shared_data / "raw" / name)


@pytest.mark.parametrize("task", ["flanker", "simon", "stroop", "twochoice", "doublepass"])
def test_tidy_files_need_no_option(shared_data, task):
    paths = list(shared_data.glob(f"{task}_*.csv"))
    assert paths
    for path in paths:
        plain = pd.read_csv(path, dtype={"subject": "str", "condition": "str"})
        pd.testing.assert_frame_equal(
            ns.read_trials(path), plain.assign(correct=plain.correct == 1), check_dtype=False
        )
