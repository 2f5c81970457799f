import pytest

import netsim as ns

RT = [0.5, 0.6, 0.7]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("ACC", 1, 0),
        ("corr", "1.0", -1),
        ("correct", "TRUE", "false"),
        ("accuracy", "Y", "N"),
        ("correctness", "Correct", "incorrect"),
        ("Error", 0, 1),
        ("is_error", "false", "true"),
        ("error", "correct", "error"),
    ],
)
def test_usual_codes(table, name, right, wrong):
    assert table(rt=RT, **{name: [right, wrong, right]}).correct.tolist() == [True, False, True]


@pytest.mark.parametrize("cells", [[1, 2, 1], [1, 0, -1], ["left", "right", "left"]])
def test_other_codes_need_naming(table, cells):
    with pytest.raises(ns.DataError, match="--correct-value"):
        table(rt=RT, correct=cells)
    trials = table({"correct_value": cells[1]}, rt=RT, correct=cells)
    assert trials.correct.tolist() == [False, True, False]


def test_blanks_beside_only_correct_trials_may_be_errors(table):
    with pytest.raises(ns.DataError, match="unscored"):
        table(rt=RT, correct=[1, "", 1])


def test_response_coding_is_explicit(table):
    columns = {"rt": RT, "response": ["dark", "light", "dark"]}
    with pytest.raises(ns.DataError, match=r"no accuracy.*--upper"):
        table(**columns)
    with pytest.raises(ns.UnknownNameError, match="Did you mean 'light'"):
        table({"upper": "lihgt"}, **columns)
    trials = table({"upper": "light"}, correct=[1, 0, 0], **columns)
    assert trials.correct.tolist() == [False, True, False]
    assert trials.response.tolist() == columns["response"]
    assert trials.correct_original.tolist() == [1, 0, 0]
