import functools
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.studies import keys
from netsim.studies.keys import digest, task_keys

VARIED_TASK = """
import dataclasses, enum, functools, pathlib, typing
import numba, numpy as np, pandas as pd
from scipy.stats import norm
from netsim.studies.keys import task_keys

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


def defined(source):
    namespace = {"__name__": "my_file"}
    exec(source, namespace)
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
        *(np.sin, np.cos, np.random.default_rng(1), np.random.default_rng(2)),
    ]
    assert len({digest(value) for value in values}) == len(values)


def test_memory_layout_and_sharing_do_not_matter():
    grid = np.arange(6.0).reshape(2, 3)
    assert digest([grid, grid]) == digest([grid.copy(), np.asfortranarray(grid)])


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda x: x + {}",
        "def f(x={}): return x",
        "GAIN = {}\ndef f(xs): return [GAIN * x for x in xs]",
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
    with pytest.raises(ns.ModelError, match="depends on a lock"):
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


def test_a_path_stands_for_its_content(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("0.5")
    before = digest(path)
    path.write_text("0.6")
    assert digest(path) != before


def test_repeats_and_netsims_source_change_the_key(monkeypatch):
    before = task_keys(abs, [(1,), (1,)])
    monkeypatch.setattr(keys, "source_digest", lambda: "edited")
    assert len({*before, *task_keys(abs, [(1,), (1,)])}) == 4
