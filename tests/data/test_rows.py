import json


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
