import importlib
import io
import os
import signal
import sys
import threading
import time

import pytest

import netsim as ns
from netsim.studies import local, study


class Fussy(Exception):
    def __init__(self, left, right):
        super().__init__(f"{left} and {right}")


@pytest.mark.parametrize("jobs", [None, 1, 2])
def test_values_and_failures_come_in_task_order(jobs):
    results = ns.Study(jobs).map(lambda x, y: x / y, [(6, 3), (1, 0), (9, 3)])
    assert [results[0], results[2]] == [2, 3]
    assert results[1].message == "ZeroDivisionError: division by zero"
    assert isinstance(results[1].error, ZeroDivisionError)
    assert ns.Study(jobs).map(abs, []) == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_awkward_errors_keep_their_messages(jobs):
    def fail(kind):
        raise {"own": ns.DataError("No\ntrials."), "fussy": Fussy(1, 2), "exit": SystemExit()}[kind]

    results = ns.Study(jobs).map(fail, [("own",), ("fussy",), ("exit",)])
    assert [each.message for each in results] == ["No trials.", "Fussy: 1 and 2", "SystemExit"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_crashed_worker_costs_only_its_task():
    def square(x):
        if x == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return x * x

    results = ns.Study(jobs=2).map(square, [(x,) for x in range(6)])
    assert "crashed" in results.pop(2).message
    assert results == [0, 1, 9, 16, 25]


def test_workers_are_reused_with_one_thread_in_the_current_folder(tmp_path, monkeypatch):
    def look():
        time.sleep(0.05)
        threads = os.environ["NETSIM_THREADS"], os.environ["OPENBLAS_NUM_THREADS"]
        return os.getpid(), threads, os.getcwd()

    seen = set()
    for folder in "abc":
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        pids, threads, folders = zip(*ns.Study(jobs=2).map(look, [()] * 4), strict=True)
        assert set(threads) == {("1", "1")}
        assert set(folders) == {os.getcwd()}
        seen.update(pids)
    assert len(seen) <= 2
    assert os.getpid() not in seen


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_worker_that_died_while_idle_costs_no_task():
    (pid,) = ns.Study(jobs=2).map(os.getpid, [()])
    os.kill(pid, signal.SIGKILL)
    assert ns.Study(jobs=2).map(abs, [(-1,)] * 4) == [1] * 4


def test_quick_work_stays_in_this_process():
    assert set(ns.Study().map(os.getpid, [()] * 20)) == {os.getpid()}


def test_slow_work_moves_to_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "cpu_count", lambda: 2)

    def work(parent):
        if os.getpid() != parent:
            (tmp_path / "moved").touch()
        time.sleep(0.01 if (tmp_path / "moved").exists() else 0.2)
        return os.getpid()

    pids = ns.Study().map(work, [(os.getpid(),)] * 100)
    assert pids[0] == os.getpid()
    assert len(set(pids)) > 1


def test_a_study_inside_a_task_stays_in_its_process():
    def outer():
        return {os.getpid(), *ns.Study(jobs=2).map(os.getpid, [(), ()])}

    assert [len(ns.Study(jobs).map(outer, [()])[0]) for jobs in (1, 2)] == [1, 1]


def test_what_cannot_be_pickled_runs_here():
    lock = threading.Lock()
    assert ns.Study(jobs=2).map(lambda x: x is lock, [(lock,), (1,)]) == [True, False]
    assert list(ns.Study(jobs=2).map(lambda: (x for x in "ab"), [()])[0]) == ["a", "b"]


def test_workers_see_the_latest_version_of_a_users_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for gain in (2, 300):
        (tmp_path / "my_file.py").write_text(
            f"import os\ndef rule(x): return {gain} * x, os.getpid()"
        )
        importlib.invalidate_caches()
        results = ns.Study(jobs=2).map(importlib.import_module("my_file").rule, [(1,), (2,)])
        del sys.modules["my_file"]
        assert [value for value, _ in results] == [gain, 2 * gain]
        assert os.getpid() not in {pid for _, pid in results}


def test_workers_see_edits_to_a_file_that_a_task_imports(tmp_path, monkeypatch):
    def gain():
        import my_late_import

        return my_late_import.GAIN

    monkeypatch.syspath_prepend(tmp_path)
    for value in (2, 300):
        (tmp_path / "my_late_import.py").write_text(f"GAIN = {value}")
        assert ns.Study(jobs=2).map(gain, [()] * 4) == [value] * 4


@pytest.mark.parametrize(
    ("terminal", "progress", "shown"),
    [(True, True, True), (True, False, False), (False, True, False)],
)
def test_the_bar_shows_only_on_a_terminal(monkeypatch, terminal, progress, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(study, "_BAR_DELAY_SECONDS", 0)
    ns.Study(progress=progress).map(lambda: ns.Study().map(abs, [(1,)], "inner"), [()], "outer")
    assert ("outer" in stream.getvalue()) == shown
    assert "inner" not in stream.getvalue()


def test_bad_settings_are_named():
    for jobs in (0, -1, 1.5, "2"):
        with pytest.raises(ns.ModelError, match="jobs must be"):
            ns.Study(jobs)
    with pytest.raises(ns.ModelError, match="scheduler must be"):
        ns.Study(scheduler=8786)
    with pytest.raises(ns.ModelError, match="not both"):
        ns.Study(jobs=2, scheduler="tcp://127.0.0.1:8786")
    with pytest.raises(ns.ModelError, match="tuple of arguments"):
        ns.Study().map(abs, [1, 2])


def test_a_worker_unpickles_a_common_argument_once_and_its_parts_stay_themselves():
    def look(common, own):
        common["seen"] = common.get("seen", 0) + 1
        return common["seen"], own[0] is common["part"]

    common = {"part": ns.normal(0.1)}
    results = ns.Study(2).map(look, [(common, [common["part"]]) for _ in range(6)])
    assert max(seen for seen, _ in results) >= 3 and all(is_same for _, is_same in results)
    assert ns.Study(2).map(look, [(common, [None])] * 2)[0][0] <= 2  # The next call starts afresh.
