import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import netsim as ns

STUDY = """
import os, signal, sys, time
import numpy as np, pandas as pd
import netsim as ns

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.

def mean_rt(seed):
    with open("calls", "a") as calls:
        print(seed, file=calls)
    while seed >= 4 and os.path.exists("hold"):
        time.sleep(0.01)
    return {"seed": seed, "rt": np.random.default_rng(seed).wald(0.5, 2, 100).mean()}

study = ns.Study(jobs=int(sys.argv[1]), out=sys.argv[2])
print(pd.DataFrame(study.map(mean_rt, [(seed,) for seed in range(8)])).to_csv())
"""


def saved(out):
    return sorted((out / ".netsim" / "tasks").glob("[0-9a-f]*"))


def stamped(x):
    """A value that differs on every call, so a reused one can be told from a new one."""
    return 1 / x, os.urandom(8)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(("jobs", "how"), [("1", "SIGKILL"), ("2", "SIGKILL"), ("2", "SIGINT")])
def test_a_killed_study_resumes_to_the_same_table(tmp_path, jobs, how):
    def start(out):
        command = [sys.executable, "-c", STUDY, jobs, out]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=tmp_path, text=True, **pipes)

    (tmp_path / "hold").touch()
    with start("out") as doomed:
        while len(saved(tmp_path / "out")) < 4 and doomed.poll() is None:
            time.sleep(0.01)
        doomed.send_signal(getattr(signal, how))
        try:  # The pipes close only when the workers have gone too.
            assert doomed.communicate(timeout=60)[0] == ""
        finally:
            (tmp_path / "hold").unlink()
    (tmp_path / "calls").unlink()

    table, notes = start("out").communicate(timeout=60)
    assert "4 of 8" in notes
    assert sorted((tmp_path / "calls").read_text().split()) == list("4567")
    assert table == start("fresh").communicate(timeout=60)[0]
    assert len(table.split()) == 9


def test_only_successes_with_the_same_inputs_are_reused(tmp_path):
    study = ns.Study(out=tmp_path)
    first = study.map(stamped, [(1,), (0,), (2,)])
    assert len(saved(tmp_path)) == 2
    second = study.map(stamped, [(2,), (1.0,), (0,)])
    assert second[0] == first[2]
    assert second[1] != first[0]
    assert isinstance(second[2], ns.Failure)
    assert study.map(lambda x: -x, [(2,)]) == [-2]


def test_another_accounts_files_are_never_unpickled(tmp_path, monkeypatch, capsys):
    study = ns.Study(out=tmp_path)
    theirs = study.map(stamped, [(1,)])
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another account"))
    loaded = []
    monkeypatch.setattr("netsim.studies.store.pickle.loads", loaded.append)
    assert study.map(stamped, [(1,)]) != theirs
    assert loaded == []
    assert "another account" in capsys.readouterr().err


def test_damaged_or_renamed_files_are_redone(tmp_path):
    study = ns.Study(out=tmp_path)
    first = study.map(stamped, [(1,), (2,)])
    one, other = saved(tmp_path)
    other.write_bytes(one.read_bytes())
    one.write_bytes(one.read_bytes()[:-3])
    second = study.map(stamped, [(1,), (2,)])
    assert [value for value, _ in second] == [1, 0.5]
    assert not set(first) & set(second)


def test_a_value_that_cannot_be_saved_is_still_returned(tmp_path, capsys):
    assert not ns.Study(out=tmp_path).map(lambda: threading.Lock(), [()])[0].locked()
    assert "could not be saved" in capsys.readouterr().err


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "data.csv").touch()
    with pytest.raises(ns.DataError, match=r"Cannot save work in .*data\.csv"):
        ns.Study(out=tmp_path / "data.csv").map(abs, [(1,)])
