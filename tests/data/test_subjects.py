"""People are never pooled unawares, and blocks are not taken for people."""

import json

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.data import as_trials

ROWS = np.arange(48)
TRIALS = pd.DataFrame({"condition": ["a", "b"] * 24, "correct": True, "rt": 0.4 + ROWS / 100})


@pytest.mark.parametrize(
    "name", ["subjects", "participants", "user_id", "uid", "pNo", "vpn", "subid", "VP_Nr", "Subj."]
)
def test_usual_names(name):
    table = TRIALS.assign(**{name: ROWS // 16})
    assert ns.read_trials(table).subject.nunique() == as_trials(table).subject.nunique() == 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("monkey", ROWS % 2),
        ("submission_id", ROWS // 24),
        ("initials", np.repeat(["ab", "cd"], 24)),
        ("s", ROWS // 24),
        ("kod", ROWS // 16),
        ("osoba", np.repeat(["k01", "k02"], 24)),
        ("filename", np.repeat(["x.csv", "y.csv"], 24)),
    ],
)
def test_a_column_that_looks_like_people_is_named(name, values):
    table = TRIALS.assign(**{name: values})
    with pytest.raises(ns.DataError, match=f"--subject {name}"):
        ns.read_trials(table)
    assert ns.read_trials(table, subject=name).subject.nunique() == len(set(values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("block", ROWS // 8),
        ("session_id", ROWS // 24),
        ("set_size", ROWS // 16),
        ("item_id", ROWS % 6),
        ("S.No", ROWS),
        ("stress", np.repeat(["fast", "careful"], 24)),
        ("gain", ROWS // 16 / 4),
    ],
)
def test_a_design_is_not_taken_for_people(name, values):
    assert "subject" not in ns.read_trials(TRIALS.assign(**{name: values}))


def test_trials_that_were_pooled_on_purpose_stay_pooled():
    table = TRIALS.assign(participant=ROWS // 16)
    assert "subject" not in as_trials(ns.read_trials(table, subject=""))
    assert "subject" not in as_trials(ns.read_trials(table).drop(columns="subject"))


def test_the_gender_of_a_face_is_not_that_of_the_subject():
    assert ns.read_trials(TRIALS.assign(subject=1, gender=["f", "m"] * 24)).subject.nunique() == 1


@pytest.mark.parametrize("join", ["\n".join, "".join, lambda lines: f"[{','.join(lines)}]"])
def test_a_list_of_trials_for_each_person(read, join):
    assert read(join([TRIALS.to_json(orient="records")] * 3)).subject.nunique() == 3


def test_an_id_on_a_row_that_is_no_trial(read):
    runs = [[{"workerId": name}, *TRIALS.to_dict("records")] for name in "xy"]
    trials = read("\n".join(map(json.dumps, runs)))
    assert trials.subject.value_counts().to_dict() == {"x": 48, "y": 48}


def test_bids_participants_are_joined_in(save, tmp_path):
    save("participant_id\tage\tcondition\nsub-1\t31\tsham\nsub-2\tn/a\treal\n", "participants.tsv")
    save('{"ok": {"Levels": {"1": "Incorrect", "2": "Correct"}}}', "task-x_beh.json")
    for name in ("sub-1/ses-a/beh/sub-1_ses-a", "sub-2/beh/sub-2"):
        save("trial_type\tresponse_time\tok\nx\t0.5\t2\ny\t0.6\t1\n", f"{name}_task-x_beh.tsv")
    trials = ns.read_trials(tmp_path, correct="ok")
    assert trials.age.fillna(0).tolist() == [31, 31, 0, 0]
    assert trials.condition.tolist() == ["x", "y"] * 2
    assert trials.condition_original.tolist() == ["sham", "sham", "real", "real"]
    assert trials.correct.tolist() == [True, False] * 2
