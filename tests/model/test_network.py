"""A whole model: printed, drawn as a graph, saved, pickled, and refused when it is wrong."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import netsim as ns


def hybrid():
    net = ns.Network("hybrid", step=0.01, duration=2)
    colours = ["red", "blue"]
    seen = net.module("seen", colours, lambda a, net: a + ns.each([0.1, 0.2]) * (net - a), noise=1)
    named = net.module("named", colours, ns.logistic(0.2), inhibition=ns.Param("rivalry", 0.5))
    net.connect(seen, named, ns.compatible(ns.Param("w", 2, (0, 5)), 0.25))
    net.condition("red", ns.stimulus(seen["red"], onset=0.02))
    net.signal(lead=ns.Param("unit", 1) * (named["red"] - named["blue"]))
    return ns.diffusion(named["red"] - named["blue"], net).set(eta=ns.Param("w") / 20, deadline=1)


def test_printing_shows_every_part():
    text = repr(hybrid())
    for line in [
        "hybrid (synchronous steps of 0.01)",
        "named: red, blue; logistic rule (rate 0.2, gain 1, bias 0); inhibition rivalry",
        "seen -> named: 2 x w, 2 x -0.25",
        "decision: drift named[red] - named[blue] + normal(eta)",
        "the bounds of decision among upper, lower",
        "rivalry = 0.5",
    ]:
        assert line in text
    assert "<b>" not in ns.Network("<b>")._repr_html_()


def test_the_graph_has_present_weights_and_the_accumulators_reads():
    graph = hybrid().set(w=3).graph()
    assert graph.edges["seen:red", "named:red"]["weight"] == 3
    assert set(graph.predecessors("decision")) == {"named:red", "named:blue"}
    assert ns.load("dstp").graph().has_edge("selection", "decision")


def test_a_users_rule_is_pickled_to_a_worker_process():
    model = hybrid()
    here = ns.simulate(model, 200, 1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(ns.simulate, model, 200, 1).result().equals(here)


def test_a_response_among_a_thousand_elements_can_be_pickled():
    net = ns.Network(duration=0.01)
    m = net.module("m", 1000, ns.leaky(), start={700: 1})
    net.respond(ns.threshold(m, 1))
    assert ns.predict(pickle.loads(pickle.dumps(net))).probability(response="700") == 1


def test_a_fingerprint_follows_the_declaration_and_its_values():
    model = hybrid()
    assert model.fingerprint() == pickle.loads(pickle.dumps(hybrid())).fingerprint()
    others = [model.set(w=2.001), model.set(deadline=2), model.lesion("seen", "named")]
    assert len({each.fingerprint() for each in [model, *others]}) == 4


FOREIGN = ns.Network().module("m", 5, ns.leaky())["4"]
MISTAKES = {
    "Did you mean 'red'": lambda net, m: m["rde"],
    "Did you mean 'blue'": lambda net, m: net.condition("c", correct="bleu"),
    "Did you mean 'ter'": lambda net, m: net.condition("c", terr=1),
    "Did you mean 'synchronous'": lambda net, m: ns.Network(update="syncronous"),
    "element of n named 'z'": lambda net, m: net.module("n", ["x"], ns.leaky(), start={"z": 1}),
    "already has a part": lambda net, m: net.module("m", 1, ns.leaky()),
    "two elements named": lambda net, m: net.module("n", ["x", "x"], ns.leaky()),
    "count or a list": lambda net, m: net.module("n", "red", ns.leaky()),
    "no elements": lambda net, m: net.module("n", 0, ns.leaky()),
    "bias must be a finite": lambda net, m: net.module("n", 1, ns.leaky(), bias=np.nan),
    "ns.each belongs": lambda net, m: net.module("n", 2, ns.leaky(), inhibition=ns.each([1, 2])),
    "to m must be finite": lambda net, m: ns.stimulus(m, [1, np.inf]),
    "cannot last": lambda net, m: ns.stimulus(m, duration=-1),
    "Expected ns.stimulus": lambda net, m: net.condition("c", m["red"]),
    "must be text": lambda net, m: net.condition(1),
    "gain has no value": lambda net, m: net.connect(m, m, ns.all_to_all(ns.Factor("gain"))),
    "These elements belong": lambda net, m: net.connect(FOREIGN, m, ns.all_to_all(1)),
    "belong to another": lambda net, m: net.condition("c", ns.stimulus(FOREIGN)),
    "another network's": lambda net, m: net.respond(ns.threshold(FOREIGN, 1)),
    "network's module 'm'": lambda net, m: ns.record(net, FOREIGN),
    "responses that differ": lambda net, m: ns.luce_recovery(m["red", "red"]),
    "nondecision=0.301": lambda net, m: net.respond(ns.threshold(m, 1), 301),
    "at least 0": lambda net, m: net.respond(ns.threshold(m, 1), -0.1),
    "use ns.normal": lambda net, m: net.accumulator("x", 0, 1, start=0.5 + ns.noise() / 10),
    "must be fixed": lambda net, m: ns.normal(ns.t),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    net = ns.Network(duration=0.01)
    m = net.module("m", ["red", "blue"], ns.leaky())
    net.respond(ns.threshold(m, 1), ns.Param("ter", 0.2))
    with pytest.raises(ns.NetsimError, match=message):
        MISTAKES[message](net, m)
        ns.predict(net)


def test_a_lesion_takes_modules_as_well_as_their_names():
    net = ns.Network()
    low, high = net.module("low", 2, ns.sign()), net.module("high", 2, ns.sign())
    net.connect(low, high, ns.one_to_one(1), both_ways=True)
    assert [(block.source, block.target) for block in net.lesion(high, low).links] == [
        ("low", "high")
    ]
