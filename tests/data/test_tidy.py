import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.data import as_trials

TIDY = pd.DataFrame(
    {
        "subject": ["1", "1", "2", "2"],
        "condition": ["congruent", "incongruent"] * 2,
        "correct": [True, False, False, True],
        "rt": [0.5, 0.75, np.nan, 0.25],
    }
)


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_tidy_table_passes_silently_with_its_own_labels(dtype, capsys):
    given = TIDY.assign(condition=pd.Series(["con", "Inc"] * 2, dtype=dtype)).iloc[1:]
    trials = as_trials(given)
    pd.testing.assert_frame_equal(trials, given)
    assert capsys.readouterr().err == ""
    trials.loc[1, "rt"] = 9
    assert given.rt[1] == 0.75


@pytest.mark.parametrize(
    "change",
    [
        {"rt": TIDY.rt * 1000},
        {"rt": TIDY.rt.fillna(-1)},
        {"rt": TIDY.rt.astype("Float64")},
        {"rt": pd.to_timedelta(TIDY.rt, unit="s")},
        {"rt": [[0.5], [0.75], [], [0.25]]},
        {"correct": [1, -1, -1, 1]},
        {"correct": [1, 0, np.nan, 1]},
        {"correct": pd.array([True, False, None, True])},
        {"subject": [1, 1, 2, 2]},
    ],
)
def test_any_other_table_is_read_and_left_unchanged(change):
    given = TIDY.assign(**change)
    before = given.copy()
    pd.testing.assert_frame_equal(as_trials(given), TIDY)
    pd.testing.assert_frame_equal(given, before)


def test_a_path_and_an_indexed_table_are_read(save):
    pd.testing.assert_frame_equal(as_trials(save(TIDY.to_csv(index=False))), TIDY)
    pd.testing.assert_frame_equal(as_trials(TIDY.set_index(["subject", "condition"])), TIDY)


def test_a_subject_in_the_index_is_not_lost():
    pd.testing.assert_frame_equal(as_trials(TIDY.set_index("subject")), TIDY)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (TIDY.assign(rt=[0.5, -0.2, 0.6, 0.7]), "negative"),
        (TIDY.iloc[:0], "no trials"),
        (pd.concat([TIDY] * 9 + [TIDY.assign(subject="3", rt=TIDY.rt * 1000)]), "another unit"),
        (np.ones((3, 2)), "a path, several paths or a DataFrame"),
    ],
)
def test_bad_tables_are_refused(given, message):
    with pytest.raises(ns.DataError, match=message):
        as_trials(given)
