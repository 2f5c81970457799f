import functools
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.digests import digest
from netsim.studies import store
from netsim.studies.store import task_keys

VARIED_TASK = """
import dataclasses, enum, functools, pathlib, typing
import numba, numpy as np, pandas as pd
from scipy.stats import norm
from netsim.studies.store import task_keys

class Side(enum.Enum):
    LEFT = 1

class Point(typing.NamedTuple):
    x: float

@dataclasses.dataclass(frozen=True)
class Settings:
    names: frozenset
    extra: dict = dataclasses.field(default_factory=dict)
    @property
    def size(self): return len(self.names)
    @classmethod
    def usual(cls): return cls(frozenset("abcdef"))

@numba.njit
def jitted(x): return x + 1

@functools.cache
def recursive(n): return recursive(n - 1) if n in {"a", "b", "c"} else jitted(np.exp(norm.cdf(n)))

frame = pd.DataFrame({
    "rt": [0.5, None], "label": ["a", None], "mixed": [1, "b"], "group": pd.Categorical(["x", "y"]),
    "count": pd.array([1, None]), "day": pd.to_datetime(["2020-01-01", None], utc=True),
})
task = (frame, frame.set_index(["label", "group"]), Settings.usual(), Side.LEFT, Point(1), range(3),
        np.random.default_rng(1), np.random.SeedSequence(1).spawn(2), pathlib.Path("absent"))
print(*task_keys(functools.partial(lambda *a, n: recursive(n), n=np.int64(2)), [task]))
"""


def defined(source, file="cell-1"):
    namespace = {"__name__": "my_file", "__file__": file}
    exec(compile(source, file, "exec"), namespace)
    return namespace["f"]


def test_keys_are_the_same_in_every_process():
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", VARIED_TASK], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert [len(key.strip()) for key in printed] == [64]


def test_different_data_have_different_digests():
    frame = pd.DataFrame({"rt": [0.5, 0.6], "label": ["1", "2"]})
    long = np.zeros(10_000)
    values = [
        *(1, 1.0, True, "1", b"1", (1,), [1], {1}, {1: 1}, None, ((1,), 2), (1, (2,))),
        *(long, long.reshape(100, 100), long.astype(int), np.eye(1, 10_000, 5000)[0]),
        frame,
        frame[::-1],
        frame.assign(rt=[0.5, 0.6 + 1e-15]),
        frame.assign(label=[1, 2]),
        frame.assign(label=pd.Categorical(["1", "2"])),
        frame.assign(label=pd.Categorical(["1", "2"], categories=["2", "1"])),
        frame.rename(columns={"rt": "RT"}),
        frame.set_axis([3, 4]),
        *({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        *(np.sin, np.cos, np.random.default_rng(1), np.random.default_rng(2)),
    ]
    assert len({digest(value) for value in values}) == len(values)


def test_using_a_table_does_not_change_its_digest():
    frame = pd.DataFrame({"rt": [0.5, 0.6], "label": ["1", "2"]}).assign(more=[1.0, 2.0])
    before = digest(frame)
    frame.groupby("label").mean(), frame.to_numpy(), frame.loc[0], frame["rt"], frame.describe()
    assert digest(frame) == digest(frame.copy()) == before


def test_where_code_lies_does_not_matter():
    assert digest(defined("f = lambda: 1")) == digest(defined("\n\nf = lambda: 1", "cell-2"))


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda x: x + {}",
        "def f(x={}): return x",
        "GAIN = {}\ndef f(xs): return [GAIN * x for x in xs]",
        "import functools\n@functools.cache\ndef helper(): return {}\nf = lambda: helper()",
        "import contextlib\n@contextlib.contextmanager\ndef f(): yield {}",
        "import numpy\nf = numpy.vectorize(lambda x: x + {})",
        "class f:\n @staticmethod\n def step(): return {}",
        "class f:\n @property\n def step(self): return {}",
        "import functools as t\nf = t.update_wrapper(t.partial(pow, {}), pow)",
        "def helper(): return {}\ndef f(): return helper()",
        "f = (lambda gain: lambda x: gain * x)({})",
        "class Rule:\n def step(self): return {}\nf = Rule()",
        "class Rule:\n def step(self): return self.gain\nr = Rule(); r.gain = {}; f = r.step",
    ],
)
def test_a_function_is_known_by_what_it_does(source):
    one, again, two = (digest(defined(source.format(number))) for number in (1, 1, 2))
    assert one == again != two


def test_a_fingerprint_is_preferred():
    class Model:
        def __init__(self, name):
            self.name, self.lock = name, threading.Lock()

        def fingerprint(self):
            return self.name

    assert digest(Model("a")) == digest(Model("a")) != digest(Model("b"))
    with pytest.raises(ns.ModelError, match="lock"):
        digest({"lock": threading.Lock()})


def test_cached_properties_do_not_count():
    class Sample:
        @functools.cached_property
        def mean(self):
            return sum(self.values) / len(self.values)

    sample = Sample()
    sample.values = [1, 3]
    before = digest(sample)
    assert sample.mean == 2
    assert digest(sample) == before


@pytest.mark.parametrize("kind", [str, Path])
def test_a_files_name_stands_for_its_content(tmp_path, kind):
    path = tmp_path / "trials.csv"
    path.write_text("0.5")
    before = task_keys(open, [(kind(path),)])
    path.write_text("0.6")
    assert task_keys(open, [(kind(path),)]) != before


def test_a_module_imported_inside_a_function_counts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    function = defined(
        "def f():\n import json, absent.part\n from my_gain import GAIN\n return GAIN"
    )
    digests = []
    for gain in (1, 1, 200):
        (tmp_path / "my_gain.py").write_text(f"GAIN = {gain}")
        digests.append(digest(function))
        del sys.modules["my_gain"]
    assert digests[0] == digests[1] != digests[2]


def test_repeats_and_netsims_source_change_the_key(monkeypatch):
    before = task_keys(abs, [(1,), (1,)])
    monkeypatch.setattr(store, "source_digest", lambda: "edited")
    assert len({*before, *task_keys(abs, [(1,), (1,)])}) == 4
