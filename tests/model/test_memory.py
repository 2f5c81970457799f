"""Declaring what outlives a trial."""

import pickle

import numpy as np
import pytest

import netsim as ns


def remembering():
    net = ns.Network("all kinds", step=0.01, duration=0.5)
    a = net.module("a", ["x", "y"], ns.leaky(2), start={"x": 0.1})
    b = net.module("b", ["x", "y"], ns.logistic(0.2))
    gain = net.memory("gain", start=ns.Param("first", 0.5), reset="block")
    net.connect(a, b, ns.all_to_all(0), learn=lambda w, pre, post: w + 0.1 * pre * post)
    net.carry(a, keep=ns.Param("keep", 0.2), reset=["session", "block"])
    net.respond(ns.threshold(b, 0.6))
    net.condition("x", ns.stimulus(a["x"], 3), ns.stimulus(b["x"], gain + 1), correct="x")
    net.after_trial(
        gain=ns.correct * ns.rt + ns.chose("y") - ns.answered * ns.dt * ns.summed(b["x"] * b["y"])
    )
    return net


def test_it_saves_pickles_and_prints(tmp_path):
    net = remembering()
    net.save(tmp_path / "model.json")
    expected = ns.simulate(net, 5, seed=1, all_memory=True)
    for twin in (ns.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(net))):
        assert twin.freeze() == net.freeze()
        assert ns.simulate(twin, 5, seed=1, all_memory=True).equals(expected)
    text = " ".join(repr(net).split())
    assert "4 x 0, then weight + 0.1 * pre * post" in text
    assert "gain: starts at first; after a trial correct * rt + chose(y)" in text
    assert "a keeps keep of its state; starts anew with each session or block" in text


def test_every_declaration_is_in_the_digest():
    net, updated, carried = remembering(), remembering(), remembering()
    updated.after_trial(gain=1)
    carried.carry("b", 0.1)
    models = net, updated, carried, net.with_reset(), net.with_reset("day"), net.without_memory()
    assert len({model.fingerprint() for model in models}) == len(models)


def test_the_static_form_is_the_first_trial(tmp_path):
    net = remembering().with_reset()
    static = net.without_memory()
    assert net.has_memory and not static.has_memory
    assert static.params == {"first": 0.5}
    first = ns.simulate(net, 1, seed=1)["rt"][0]
    assert ns.predict(static).mean_rt() == pytest.approx(first)
    static.save(tmp_path / "static.json")
    assert ns.load(tmp_path / "static.json").freeze() == static.freeze()


def test_a_single_trial_is_refused():
    with pytest.raises(ns.ModelError, match=r"has a memory .*without_memory"):
        ns.predict(remembering())


def _built(change):
    net = remembering()
    change(net, net.modules["a"], net.memories["gain"].value)
    return net.structure


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n, a, m: n.memory("other"), "Nothing updates the memory other"),
        (lambda n, a, m: n.memory("keep"), "already has a parameter"),
        (lambda n, a, m: n.memory("rt"), "cannot be named rt"),
        (lambda n, a, m: n.after_trial(gian=1), "Did you mean 'gain'"),
        (lambda n, a, m: n.after_trial(gain=ns.chose("z")), "no response 'z'"),
        (lambda n, a, m: n.after_trial(gain=ns.summed(ns.rt)), "value at each step"),
        (lambda n, a, m: n.set(gain=1), "gain is a memory"),
        (lambda n, a, m: n.condition("x", gain=1), "gain is a memory"),
        (lambda n, a, m: n.declare(ns.Param("gain", 1)), "gain is a memory"),
        (lambda n, a, m: n.set(first=m).structure, "start of gain must be"),
        (lambda n, a, m: n.set(first=ns.normal(1)).structure, "start of gain must be"),
        (lambda n, a, m: n.condition("y", ns.stimulus(a, ns.rt)), "ns.rt is known only once"),
        (lambda n, a, m: n.carry(a, 1.5), "share from 0 to 1"),
        (lambda n, a, m: n.carry("c", 0.5), "no module 'c'"),
        (lambda n, a, m: n.carry(a, 0.5, reset=3), "name of a column"),
        (lambda n, a, m: n.connect(a, a, ns.all_to_all(1), reset="block"), "do not learn"),
        (lambda n, a, m: n.connect(a, a, ns.all_to_all(1), learn=abs), "weight, pre, post"),
        (
            lambda n, a, m: n.connect(a, a, ns.matrix(np.zeros((2, 2))), learn=lambda *x: 0),
            "no link",
        ),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(ns.NetsimError, match=message):
        _built(change)
