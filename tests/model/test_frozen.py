"""No edit to one model reaches another, and equal declarations are equal everywhere."""

import copy
import dataclasses
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping

import numpy as np
import pytest

import netsim as ns
from netsim.catalogue import registered


def accuracy(model):
    return ns.predict(model, "congruent").summary()["accuracy"][0]


def test_fewer_links_take_effect_in_that_model_alone():
    model = ns.load("cohen-stroop")
    twin, before = model.copy(), ns.predict(model, "congruent")
    model.links = model.links[:2]
    assert accuracy(model) == pytest.approx(0.5, abs=1e-3)
    assert accuracy(ns.load("cohen-stroop")) == pytest.approx(0.998, abs=1e-3)
    assert accuracy(twin) == accuracy(before.model) == before.summary()["accuracy"][0] > 0.99


def test_so_do_edits_to_its_conditions():
    model, before = ns.load("dstp"), ns.predict("dstp")
    model.conditions["again"] = model.conditions["congruent"]
    del model.conditions["congruent"]
    prediction = ns.predict(model)
    assert prediction.conditions == ["incongruent", "neutral", "again"]
    assert prediction.mean_rt("again") == pytest.approx(before.mean_rt("congruent"))
    model.conditions.clear()
    assert not model.conditions
    assert list(ns.load("dstp").conditions) == list(before.model.conditions) == before.conditions


def held_by(item, seen):
    """Everything that can be reached through public attributes and containers."""
    if id(item) in seen or isinstance(item, str | float | int | type(None)):
        return
    seen[id(item)] = item
    if isinstance(item, Mapping | tuple | list):
        members = item.values() if isinstance(item, Mapping) else item
    else:
        members = [v for k, v in getattr(item, "__dict__", {}).items() if not k.startswith("_")]
    for member in members:
        held_by(member, seen)


@pytest.mark.parametrize("name", registered("architectures"))
def test_nothing_in_a_model_can_be_changed_in_place(name):
    model, seen = ns.load(name), {}
    ns.simulate(model, 1, 1)
    held_by((model.freeze(), model.structure), seen)
    assert len(seen) > 50
    for item in seen.values():
        if isinstance(item, np.ndarray):
            assert not item.flags.writeable
        elif isinstance(item, Mapping):
            with pytest.raises(ns.ModelError, match="in place"):
                item["key"] = 1
        elif not isinstance(item, tuple | frozenset):
            with pytest.raises((ns.ModelError, dataclasses.FrozenInstanceError)):
                item.data = 1


@pytest.mark.parametrize("field", ["step", "deadline", "values", "nondecision", "params", "v"])
def test_an_assignment_that_would_do_nothing_is_refused(field):
    with pytest.raises(ns.ModelError, match=r"model\.set"):
        setattr(ns.load("ddm"), field, 0.1)


def test_parts_that_no_longer_fit_together_are_refused():
    model = ns.load("cohen-stroop")
    with pytest.raises(ns.ModelError, match="one of a model's links"):
        model.links = [1]
    model.modules = dict(list(model.modules.items())[1:])
    with pytest.raises(ns.UnknownNameError, match="no module"):
        ns.predict(model)


def test_the_arrays_that_a_model_was_built_from_stay_the_users():
    weights, strengths = np.eye(2), np.ones(2)
    net = ns.Network(duration=0.01)
    low, high = net.module("low", 2, ns.leaky()), net.module("high", 2, ns.leaky())
    net.connect(low, high, ns.matrix(weights))
    net.condition("on", ns.stimulus(low, strengths))
    before = ns.record(net)
    weights *= 2
    strengths *= 2
    assert ns.record(copy.deepcopy(net)).equals(before)


def test_a_step_that_fails_leaves_the_model_as_it_was():
    model = ns.load("ddm")
    with pytest.raises(ns.ModelError, match="declared twice"):
        model.accumulator("other", ns.Param("new", 1) + ns.Param("a", 0.5), 1)
    assert model.freeze() == ns.load("ddm").freeze()


def test_equal_declarations_are_equal_however_they_were_reached():
    def built(shared):
        gain = 2 * ns.Param("v", 0.1)
        return ns.diffusion(gain + (gain if shared else 2 * ns.Param("v")))

    one, other = built(True).set(v=0.3, a=0.2), built(False).set(a=ns.t).set(a=0.2).set(v=0.3)
    results = {one.freeze(): "found"}
    assert results[other.freeze()] == results[pickle.loads(pickle.dumps(other)).freeze()]
    assert ns.predict(one.freeze()).mean_rt() == ns.predict(one).mean_rt()


def test_any_difference_makes_models_unequal():
    draw, model = ns.normal(0.1), ns.load("spotlight")
    renamed = model.copy()
    renamed.name = "other"
    models = [
        *(model, renamed, model.set(deadline=1), model.set(p_outer=0.383), model.set(p=0.383001)),
        *(model.set(near_1=2), model.set(**{"p[inner]": 0.2}), model.set(**{"p[outer]": 0.2})),
        *(ns.diffusion(draw - draw), ns.diffusion(draw - ns.normal(0.1))),
        *(ns.diffusion(ns.Param("v", 1, (0, high))) for high in (2, 3)),
        *(ns.load("hopfield-stroop", attention_from=whose) for whose in ("word", "target")),
    ]
    assert len({each.freeze() for each in models}) == len(models)
    assert len({each.fingerprint() for each in models}) == len(models)


def test_a_fingerprint_is_the_same_in_another_process():
    names = ["spotlight", "slam-stroop", "hopfield-stroop"]
    code = f"import netsim as ns; print(*(ns.load(name).fingerprint() for name in {names}))"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == [ns.load(name).fingerprint() for name in names]


def test_a_fingerprint_follows_the_code_and_the_data_of_a_starts_function():
    def fingerprint(factor, level):
        names = {"ns": ns, "level": level, "__name__": "users_own"}
        exec(f"def starts(rng, n): return ns.Starts([[{factor} * level]] * n)", names)
        net = ns.Network()
        net.module("m", 1, ns.leaky())
        net.condition("c", starts=names["starts"])
        return net.fingerprint()

    assert fingerprint(2, 0.1) == fingerprint(2, 0.1)
    assert len({fingerprint(2, 0.1), fingerprint(3, 0.1), fingerprint(2, 0.2)}) == 3


def test_other_values_reuse_what_the_engine_built():
    model = ns.load("dstp")
    made = model.structure.cached("marker", object)
    for changed in (model.set(a=0.1, deadline=1), model.set(flanker=0, **{"a[neutral]": 0.1})):
        assert changed.structure.cached("marker", object) is made
    assert model.set(a=0.1 + ns.t).structure.cached("marker", object) is not made


def test_copies_with_other_parts():
    model = ns.load("ddm")
    node, (usual,) = model.accumulators["decision"], model.select(None)
    faster = model.with_accumulators(dataclasses.replace(node, drift=ns.Param("w", 0.5) + 0 * ns.t))
    later = model.with_nondecision(model.nondecision + 0.1)
    hard = model.with_conditions([dataclasses.replace(usual, name="hard", values={"v": 0.5})])
    expected = ns.predict(model.set(v=0.5)).mean_rt()
    assert [ns.predict(each).mean_rt() for each in (faster, hard)] == pytest.approx([expected] * 2)
    assert ns.predict(later).mean_rt() == pytest.approx(ns.predict(model).mean_rt() + 0.1)
