import numpy as np
import pytest

import netsim as ns


def test_a_recorded_race_ends_where_the_simulated_trials_did():
    model = ns.load("lca", ter=0, input_1=2.5 + ns.normal(0.5))
    trials = ns.simulate(model, 300, 3, method="steps")[:41]
    course = ns.record(model, trials=41, until=1.5, seed=3).set_index(["trial", "time"])
    units = course.drop(columns="condition")
    first = units[units.max(axis=1) >= 1].groupby("trial").head(1)
    np.testing.assert_allclose(first.index.get_level_values("time"), trials["rt"])
    assert first.idxmax(axis=1).tolist() == [f"units:{name}" for name in trials["response"]]


@pytest.mark.parametrize("name", ["spotlight", "dstp"])
def test_recorded_evidence_reaches_its_bound_when_the_simulated_trials_did(name):
    model = ns.load(name, ter=0, eta=0.1, s_z=0.03)
    trials = ns.simulate(model, 200, 3, "incongruent", "steps")[:30]
    course = ns.record(model, "decision", "incongruent", trials=30, seed=3)
    bound = model.params["a"] / 2 - 0.5826 * 0.1 * 0.001**0.5
    first = course[course["decision"].abs() >= bound].groupby("trial").head(1)
    np.testing.assert_allclose(first["time"] - 2.5e-4, trials["rt"], atol=5e-4)
    assert (first["decision"] > 0).tolist() == trials["correct"].tolist()


def counter():
    net = ns.Network(step=0.5, duration=1)
    m = net.module("m", ["a", "b"], lambda a, _: a + ns.each([1, 10]))
    net.signal(gap=ns.Param("unit", 1) * (m["b"] - m["a"]))
    return net, m


def test_what_to_record_may_be_given_in_any_form():
    net, m = counter()
    whole = ns.record(net)
    assert whole[["time", "m:a", "m:b"]].to_numpy().tolist() == [
        [0, 0, 0],
        [0.5, 1, 10],
        [1, 2, 20],
    ]
    for what in (m, "m", ["m:a", m["b"]], m["a", "b"], (element for element in m)):
        assert ns.record(net, what).equals(whole)
    assert ns.record(net.set(unit=2), "gap")["gap"].tolist() == [0, 18, 36]
    assert ns.record(net, {"f": m.total() + ns.t}, until=1.5)["f"].tolist() == [0, 11.5, 23, 34.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"what": "gapp"}, "Did you mean 'gap'"),
        ({"what": "m:c"}, "no element of m"),
        ({"what": []}, "nothing to record"),
        ({"until": -1}, "before the trial"),
        ({"until": np.nan}, "until must be a finite"),
    ],
)
def test_a_wrong_request_is_named(options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.record(counter()[0], **options)


def test_a_signal_takes_each_conditions_own_values():
    net = ns.Network(duration=0.002)
    m = net.module("m", 1, ns.leaky(), start=1)
    net.signal(scaled=ns.Factor("size", 1) * m["0"])
    net.condition("usual")
    net.condition("large", size=3)
    assert ns.record(net, "scaled", until=0)["scaled"].tolist() == [1, 3]


def two_like_draws():
    net, sd = ns.Network(duration=0.001), ns.Param("sd", 2 * ns.Param("half", 1))
    draws = {"a": ns.normal(sd), "b": ns.normal(sd), "c": ns.uniform(1)}
    for name, draw in draws.items():
        net.module(name, 1, lambda state, net: state, start=draw)
    net.signal(own=draws["a"], stray=ns.uniform(1))
    return net, draws


def test_a_recorded_draw_is_the_models_own_even_among_like_ones():
    net, draws = two_like_draws()
    options = {"trials": 5, "until": 0, "seed": 1}
    starts = ns.record(net, **options).iloc[:, 3:].to_numpy()
    assert len(np.unique(starts)) == 15
    for what in (draws, {**draws, "c": ns.uniform(1)}):
        np.testing.assert_array_equal(ns.record(net, what, **options).iloc[:, 3:], starts)
    np.testing.assert_array_equal(ns.record(net, "own", **options)["own"], starts[:, 0])


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ({"x": ns.normal(3)}, "none of the draws"),
        ("stray", "none of the draws"),
        ({"x": ns.normal(ns.Param("sd"))}, "spelt like several"),
        ({"x": ns.noise()}, r"ns.noise\(\) is not"),
    ],
)
def test_a_random_value_that_the_trials_do_not_have_is_refused(what, message):
    with pytest.raises(ns.ModelError, match=message):
        ns.record(two_like_draws()[0], what)
