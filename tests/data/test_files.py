import pytest

import netsim as ns

SECONDS = "rt,correct\n0.5,1\n0.75,0\n"


def test_a_folder_has_a_subject_per_file_and_a_unit_per_file(save, tmp_path, capsys):
    save(SECONDS, "007.csv")
    save("rt,correct\n500,1\n750,0\n", "008.CSV")
    save("Latency\tError\n500\t0\n750\t1\n", "009.txt")
    for clutter in ("007.log", "007.psydat", "007.xlsx", "~$008.xlsx", "README.txt"):
        save(b"\x80\x81", clutter)
    save("word,ink\nred,blue\n", "conditions.csv")
    save("", "aborted.csv")
    trials = ns.read_trials(tmp_path)
    assert trials.subject.tolist() == ["007", "007", "008", "008", "009", "009"]
    assert trials.rt.tolist() == [0.5, 0.75] * 3
    assert trials.correct.tolist() == [True, False] * 3
    account = capsys.readouterr().err
    assert all(name in account for name in ("007.log", "conditions.csv", "aborted.csv"))


@pytest.mark.parametrize(
    ("names", "subjects"),
    [
        (["p1_run1.csv", "p1_run2.csv", "p2_run1.csv"], ["p1", "p2"]),
        (["data_run1.csv", "data_run2.csv"], ["data_run1", "data_run2"]),
        (["a/data.csv", "b/data.csv"], ["a/data", "b/data"]),
        (
            ["sub-1/sub-1_task-x_run-1_events.tsv", "sub-2/sub-2_task-x_events.tsv"],
            ["sub-1", "sub-2"],
        ),
    ],
)
def test_subjects_from_file_names(save, tmp_path, names, subjects):
    for name in names:
        save(SECONDS, name)
    trials = ns.read_trials(tmp_path)
    assert trials.subject.unique().tolist() == subjects
    assert len(trials) == 2 * len(names)


def test_a_subject_column_joins_files_and_says_so(save, capsys):
    paths = [save("subject_nr,rt,correct\n0,0.5,1\n", name) for name in ("a.csv", "b.csv")]
    assert ns.read_trials(paths).subject.tolist() == ["0", "0"]
    assert "joined" in capsys.readouterr().err
    assert ns.read_trials(paths, subject="file").subject.tolist() == ["a", "b"]


def test_one_file_has_no_subject_and_counts_once(save):
    trials = ns.read_trials([save(SECONDS)] * 2)
    assert list(trials) == ["condition", "correct", "rt"]
    assert trials.condition.tolist() == ["default"] * 2


@pytest.mark.parametrize(
    ("other", "message"),
    [("zeit,correct\n0.5,1\n", "no RT column in b.csv"), ("cond,rt,acc\nx,0.5,1\n", "has none")],
)
def test_a_participant_who_differs_is_not_lost(save, tmp_path, other, message):
    save(SECONDS, "a.csv")
    save(other, "b.csv")
    with pytest.raises(ns.DataError, match=message):
        ns.read_trials(tmp_path)


def test_a_misspelt_path_gets_a_suggestion(save):
    with pytest.raises(ns.UnknownNameError, match=r"Did you mean .*trials\.csv"):
        ns.read_trials(save(SECONDS).with_name("trails.csv"))


def test_a_pattern_is_expanded_unless_a_file_has_that_name(save, tmp_path):
    for name in ("p2.csv", "p1.csv", "p[1].csv", "p3.txt"):
        save(SECONDS if "[" not in name else "rt,correct\n0.9,1\n", name)
    assert ns.read_trials(str(tmp_path / "p?.csv")).subject.unique().tolist() == ["p1", "p2"]
    assert ns.read_trials(tmp_path / "p[1].csv").rt.tolist() == [0.9]
    with pytest.raises(ns.UnknownNameError, match=r"\*\.tsv"):
        ns.read_trials(tmp_path / "*.tsv")
