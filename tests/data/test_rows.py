import json

import pytest

import netsim as ns


def test_jspsych_fixations_that_carry_the_condition_are_not_misses(read, capsys):
    events = [{"trial_type": "instructions", "rt": 9000, "time_elapsed": 1}]
    for condition, rt in [("congruent", 500), ("incongruent", 600), ("incongruent", None)]:
        shared = {"trial_type": "html-keyboard-response", "condition": condition}
        events.append(shared | {"task": "cross", "rt": None})
        events.append(shared | {"task": "flanker", "rt": rt, "correct": rt == 500})
    assert read(json.dumps(events)).rt.fillna(-1).tolist() == [0.5, 0.6, -1]
    account = capsys.readouterr().err
    assert "1 row with no condition" in account
    assert "3 rows with no accuracy, where 'task' is 'cross'" in account


def test_a_miss_with_blank_accuracy_is_a_trial(table):
    trials = table(
        condition=["a"] * 3,
        rt=[0.5, "", 0.6],
        correct=[1, "", 0],
        status=["ok", "timeout", "ok"],
        image=["x", "y", "z"],
    )
    assert trials.rt.isna().tolist() == [False, True, False]


def test_selecting_rows_counts_what_goes(table, capsys):
    options = {"where": {"Block": [1, "2"]}, "exclude": {"outlier": True}}
    trials = table(
        options,
        rt=[0.4, 0.5, 0.6, 0.7],
        correct=[1] * 4,
        block=[0, 1, 2, 2],
        outlier=["FALSE", "FALSE", "TRUE", "FALSE"],
    )
    assert trials.rt.tolist() == [0.5, 0.7]
    assert capsys.readouterr().err.count("Left out 1 row where") == 2


def test_practice_is_kept_but_pointed_out(table, capsys):
    assert len(table(rt=[0.5, 0.6], correct=[1, 1], phase=["practice", "test"])) == 2
    assert "1 trial that 'phase' marks as practice" in capsys.readouterr().err


def test_gorilla_scores_screens_that_are_not_trials(read):
    trials = read(
        "Zone Type,Reaction Time,Response,Correct,Incorrect,Timed Out\n"
        "fixation,250,,0,1,\nresponse_keyboard,500,left,1,0,\n"
        "fixation,251,,0,1,\nresponse_keyboard,600,right,0,1,\n"
        "fixation,249,,0,1,\ntimelimit_screen,2001,,0,1,1\nEND OF FILE\n"
    )
    assert trials.rt.fillna(-1).tolist() == [0.5, 0.6, -1]


def test_a_fixation_cross_is_no_miss(table):
    trials = table(stimulus=["+", "<<", "+", "<>"], rt=["", 500, "", ""], correct=["", 1, "", 0])
    assert trials.stimulus.tolist() == ["<<", "<>"]


def test_a_gorilla_task_with_no_right_answers_is_not_all_errors(read):
    text = "Zone Type,Reaction Time,Response,Correct,Incorrect,side\n"
    text += "response_keyboard,500,l,0,1,l\nresponse_keyboard,600,l,0,1,r\n"
    with pytest.raises(ns.DataError, match="--answer"):
        read(text)
    assert read(text, answer="side").correct.tolist() == [True, False]


def test_inquisit_keeps_a_kind_of_trial_that_was_always_missed(table):
    trials = table(
        trialcode=["blank", "easy", "blank", "easy", "blank", "hard"],
        response=[0, 33, 0, 36, 0, 0],
        correct=[0, 1, 0, 0, 0, 0],
        latency=[900, 400, 900, 450, 900, 1000],
    )
    assert trials.rt.fillna(-1).tolist() == [0.4, 0.45, -1]


def test_the_space_bar_is_a_response_in_jspsych(read):
    shared = {"trial_type": "html-keyboard-response", "time_elapsed": 1, "correct_response": " "}
    rows = [shared | {"rt": 400, "response": " "}, shared | {"rt": 500, "response": "f"}]
    assert read(json.dumps(rows)).correct.tolist() == [True, False]


def test_the_sign_alone_can_give_the_bound(table):
    trials = table({"upper": 1}, subj_idx=[1] * 4, rt=[0.5, -0.6, -1, -999])
    assert trials.rt.fillna(9).tolist() == [0.5, 0.6, 1, 9]
    assert trials.correct.tolist() == [True, False, False, False]
