import importlib
import os
import signal
import sys

import numpy as np
import pytest

import netsim as ns

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_losing_a_worker_gives_the_local_result(cluster, tmp_path):
    fuse = tmp_path / "fuse"

    def draw(seed):
        if seed == 5 and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return np.random.default_rng(seed).normal(size=3).tolist()

    tasks = [(seed,) for seed in range(12)]
    local = ns.Study(jobs=1).map(draw, tasks)
    fuse.touch()
    assert ns.Study(scheduler=cluster.scheduler_address).map(draw, tasks) == local
    assert not fuse.exists()


def test_a_client_runs_a_file_that_its_workers_lack(cluster, tmp_path, monkeypatch):
    (tmp_path / "my_rules.py").write_text(
        "import os\ndef rule(x): return 6 / x, os.environ['NETSIM_THREADS']"
    )
    monkeypatch.syspath_prepend(tmp_path)
    rule = importlib.import_module("my_rules").rule
    (tmp_path / "my_rules.py").unlink()
    with distributed.Client(cluster) as client:
        value, failure = ns.Study(scheduler=client).map(rule, [(2,), (0,)])
        assert client.status == "running"
    assert value == (3, "1")
    assert isinstance(failure.error, ZeroDivisionError)


def test_workers_with_other_source_refuse(cluster, monkeypatch):
    monkeypatch.setattr("netsim.studies.cluster.source_digest", lambda: "edited")
    (failure,) = ns.Study(scheduler=cluster.scheduler_address).map(abs, [(1,)])
    assert "another version of netsim" in failure.message


def test_a_missing_dask_is_named(cluster, monkeypatch):
    study = ns.Study(scheduler=cluster.scheduler_address)
    with monkeypatch.context() as patch, pytest.raises(ns.NetsimError, match="pip install"):
        patch.setitem(sys.modules, "distributed", None)
        study.map(abs, [(1,)])
