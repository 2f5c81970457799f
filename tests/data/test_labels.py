import pytest

import netsim as ns

BOTH = ["congruent", "incongruent"]


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("cond", ["CON", "inc", "Neu"], [*BOTH, "neutral"]),
        ("Stroop", ["comp", "Incomp"], BOTH),
        ("congruency", ["C", "I"], BOTH),
        ("congruent", [1, 0], BOTH),
        ("isCongruent", ["true", "false"], BOTH),
        ("incongruent", [0, 1], BOTH),
        ("congruency", [0, 1], ["0", "1"]),
        ("congruent", [0, 1, 2], ["0", "1", "2"]),
        ("condition", ["con", "exp"], ["con", "exp"]),
        ("condition", ["None", "NA", "cue"], ["None", "NA", "cue"]),
        ("condition", ["easy", "easy", " Easy"], ["easy"] * 3),
        ("condition", ["A", "a"], ["A", "a"]),
        ("coherence", ["0,512", "0,032"], ["0.512", "0.032"]),
        ("condition", ["1.0", "2"], ["1", "2"]),
    ],
)
def test_condition_labels(table, name, cells, labels):
    trials = table(rt=[0.5] * len(cells), correct=[1] * len(cells), **{name: cells})
    assert trials.condition.tolist() == labels


def test_conditions_can_be_crossed_and_renamed(table):
    options = {"condition": ["code", "gap"], "labels": {0: "congruent", 2: "incongruent"}}
    trials = table(options, rt=[0.5, 0.6], correct=[1, 0], code=[0, 2], gap=["wide", "narrow"])
    assert trials.condition.tolist() == ["congruent/wide", "incongruent/narrow"]


def test_a_blank_subject_is_filled_only_where_there_is_one_subject(table):
    columns = {"rt": [0.5] * 3, "correct": [1] * 3}
    assert table(participant=["NA", "", ""], **columns).subject.tolist() == ["NA"] * 3
    with pytest.raises(ns.DataError, match=r"row 3.*no subject"):
        table(participant=["a", "", "b"], **columns)
