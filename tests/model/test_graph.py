"""Graphs and lesions, wherever an influence is written."""

import math

import pytest

import netsim as ns


def influenced(how):
    """`high` is driven by `low`["a"] through a formula."""
    net = ns.Network()
    low = net.module("low", ["a", "b"], ns.leaky())
    read, options = low["a"], {}
    if how in ("bias", "inhibition", "noise"):
        options[how] = read
    elif how == "tie":
        options["bias"] = ns.Param("drive", 0)
    rule = (lambda state, net: state + net + read) if how == "rule" else ns.leaky()
    high = net.module("high", ["x", "y"], rule, **options)
    other = net.module(
        "other", 1, ns.leaky(), sends=(lambda a: a * read) if how == "sends" else None
    )
    net.connect(other, high, ns.all_to_all(read if how == "weight" else 1))
    net.connect(low["b"], high["x"], ns.one_to_one(0.5))
    net.condition("on", ns.stimulus(high, read if how == "stimulus" else 1))
    return net.set(drive=2 * read) if how == "tie" else net


WAYS = ["bias", "inhibition", "noise", "tie", "rule", "sends", "weight", "stimulus"]


@pytest.mark.parametrize("how", WAYS)
def test_a_graph_has_the_influences_of_formulas(how):
    graph = influenced(how).graph()
    assert set(graph["low:a"]) == {"high:x", "high:y"}
    assert math.isnan(graph.edges["low:a", "high:y"]["weight"])
    assert dict(graph["low:b"]) == {"high:x": {"weight": 0.5}}


@pytest.mark.parametrize("how", WAYS)
def test_a_lesion_that_would_leave_an_influence_is_refused(how):
    with pytest.raises(ns.ModelError, match="A formula of high reads low"):
        influenced(how).lesion("low", "high")
    assert not influenced(how).lesion("other", "high").graph()["other:0"]


def test_a_weight_of_zero_in_a_formula_is_no_influence():
    net = ns.Network()
    low = net.module("low", ["a", "b"], ns.leaky())
    net.module("high", ["x", "y"], ns.leaky(), bias=ns.each({"y": 1}) * low.total([0, 1]))
    assert list(net.graph().edges) == [("low:b", "high:y")]


def test_an_accumulator_is_influenced_through_its_bounds_and_through_ties():
    net = ns.Network()
    low = net.module("low", ["a", "b", "c"], ns.leaky())
    model = ns.diffusion(ns.Param("v", 0), net).set(v=low["a"], a=0.1 + low["b"])
    assert set(model.graph().predecessors("decision")) == {"low:a", "low:b"}


def linked(**weights):
    net = ns.Network()
    low, high = net.module("low", 1, ns.leaky()), net.module("high", 1, ns.leaky())
    net.connect(low, high, ns.one_to_one(ns.Param("w", 1)))
    for name, weight in weights.items():
        net.condition(name, w=weight)
    return net


def test_weights_are_those_that_the_conditions_use():
    assert linked(one=-2, two=-2).graph().edges["low:0", "high:0"]["weight"] == -2
    assert math.isnan(linked(one=2, two=3).graph().edges["low:0", "high:0"]["weight"])
    assert not linked(one=-2, two=-3).lesion("low", "high", "inhibitory").links
    assert linked(one=-2, two=-3).lesion("low", "high", "excitatory").links


def test_a_weight_with_no_fixed_sign_cannot_be_cut_by_sign():
    for model in (linked(one=2, two=-2), linked().set(w=ns.sin(ns.t))):
        with pytest.raises(ns.ModelError, match="no fixed sign"):
            model.lesion("low", "high", "excitatory")
        assert not model.lesion("low", "high").links
