import numpy as np
import pytest

import netsim as ns
from netsim.catalogue import settings_of

MY_FILE = """\
import netsim as ns

def tiring(a, net):
    return ns.clip(a + 0.1 * (net - a), 0, 1)

def model(gain=1.0):
    net = ns.Network(step=0.01, duration=2)
    colours = ["red", "blue"]
    ink, word, say = (net.module(name, colours, tiring) for name in ["ink", "word", "say"])
    net.connect(ink, say, ns.one_to_one(gain))
    net.connect(word, say, ns.compatible(0.2, 0.1))
    net.respond(ns.threshold(say, 0.5), ns.Param("ter", 0.2))
    net.condition("conflict", ns.stimulus(ink["red"]), ns.stimulus(word["blue"]), correct="red")
    return net
"""


def expected_rt(rate, gain=1.0):
    seen = said = steps = 0
    while said < 0.5:
        seen, said = seen + rate * (1 - seen), said + rate * ((gain - 0.1) * seen - said)
        steps += 1
    return pytest.approx(0.2 + steps / 100)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my_file.py"
    path.write_text(MY_FILE)
    return path


def rt_of(name, **settings):
    return ns.predict(ns.load(str(name), **settings)).mean_rt(correct=True)


def test_a_short_file_with_a_rule_of_its_own_is_never_stale(file):
    assert len(MY_FILE.splitlines()) < 25
    for rate in (0.1, 0.3, 0.2):
        file.write_text(MY_FILE.replace("0.1 * (net", f"{rate} * (net"))
        assert rt_of(f"{file}:model") == expected_rt(rate)


def test_nor_is_a_file_that_it_imports(file):
    file.write_text("from rates import RATE\n" + MY_FILE.replace("0.1 * (net", "RATE * (net"))
    for rate in (0.1, 0.3):
        file.with_name("rates.py").write_text(f"RATE = {rate}")
        assert rt_of(file) == expected_rt(rate)


def test_keywords_reach_the_builder_or_the_parameters(file):
    assert rt_of(file, gain=2) == expected_rt(0.1, gain=2)
    assert rt_of(file, ter=0.3) - 0.1 == expected_rt(0.1)
    assert np.isnan(rt_of(file, deadline=0.21))
    assert settings_of(str(file)) == ["ter", "deadline", "gain"]


def test_a_file_may_hold_the_network_itself(file):
    file.write_text(MY_FILE + "strong = model(2)")
    assert rt_of(f"{file}:strong") == expected_rt(0.1, gain=2)


def test_changing_a_loaded_model_does_not_change_the_next():
    ns.load("ddm", v=0).condition("extra")
    assert not ns.load("ddm").conditions
    assert ns.load("ddm").params["v"] == 0.383


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("spotlite", "Did you mean 'spotlight'"),
        ("{file}:modle", "Did you mean 'model'"),
        ("{file}:ns", "must be a network"),
        ("{file}:tiring", "needs a, net"),
        ("absent.py:model", "no file absent.py"),
    ],
)
def test_what_cannot_be_loaded_is_named(file, name, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.load(name.format(file=file))


def test_a_model_with_no_name_is_called_after_its_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("import netsim as ns\nbare, named = ns.diffusion(1), ns.diffusion(1, 'own')")
    assert ns.load(f"{file}:bare").name == "mine.py:bare"
    assert ns.load(f"{file}:named").name == "own"
    with pytest.raises(ns.NetsimError, match=r"my_file\.py:model"):
        ns.load("mine:bare")
