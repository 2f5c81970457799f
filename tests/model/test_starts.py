"""Trials that start from states of their own."""

import numpy as np
import pytest

import netsim as ns

LOGISTIC = ns.logistic(0.2, gain=ns.Param("gain", 1.5), bias=ns.each([-1, 0.5]))
RECTIFIED = ns.rule(lambda state, net: state + 0.1 * net, lambda state: ns.maximum(state, 0))
ELEMENTS = ["plain:0", "m:0", "m:1"]


def network(rule=LOGISTIC):
    net = ns.Network(step=0.01, duration=0.2)
    plain, m = net.module("plain", 1, ns.leaky(1)), net.module("m", 2, rule)
    net.connect(plain, m, ns.all_to_all(2))
    net.condition(
        "on", ns.stimulus(plain), ns.stimulus(m, [0.3, -0.4]), **dict.fromkeys(net.params, 2)
    )
    return net


def restarted(net, starts):
    shown = net.conditions["on"]
    net.condition("again", *shown.stimuli, starts=lambda rng, n: starts, **shown.values)
    return ns.record(net, conditions="again", until=0.1)[ELEMENTS].to_numpy()


def test_a_trial_goes_on_from_recorded_activations():
    course = ns.record(network())
    rest, row = course[ELEMENTS].to_numpy()[10:], course[10:11]
    for starts in (
        ns.Starts(rest[:1], holds="activations"),
        ns.Starts(row),
        ns.Starts(row.iloc[:, ::-1]),
    ):
        np.testing.assert_allclose(restarted(network(), starts), rest, rtol=1e-9)


def test_numbers_that_could_be_either_are_refused():
    with pytest.raises(ns.ModelError, match="could be states or activations"):
        restarted(network(), ns.Starts([[0, 0.214, 0.7]]))


@pytest.mark.parametrize(
    "starts",
    [ns.Starts([[0, 0.2, 0.7]], holds="states"), ns.Starts([[0, -2, 0.7]]), ns.Starts([[1, 0, 0]])],
)
def test_states_are_taken_as_states(starts):
    expected = 1 / (1 + np.exp(-2 * (np.array(starts.states[0][1:]) + np.array([-1, 0.5]))))
    assert restarted(network(), starts)[0, 1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "activation"),
    [(LOGISTIC, 1.2), (LOGISTIC, 1), (RECTIFIED, 0), (ns.rule(lambda s, n: s + n, abs), 0.5)],
)
def test_an_activation_that_fixes_no_state_is_refused(rule, activation):
    with pytest.raises(ns.ModelError, match="No single state of m:"):
        restarted(network(rule), ns.Starts([[0, 0.5, activation]], holds="activations"))


def probed(make):
    net = ns.Network(step=1, duration=1)
    cue, m = (
        net.module(name, size, lambda state, net: state) for name, size in (("cue", 1), ("m", 6))
    )
    net.condition("probe", starts=make(cue, m))
    return ns.record(net, trials=3000, until=0, seed=1).iloc[:, 3:].to_numpy()


PATTERNS = np.array([[1, 2, 3, 4, 0, 0], [0, 0, 0, 0, 5, 6]])


def test_probes_take_their_cases_in_turn_and_keep_a_random_share():
    states = probed(
        lambda cue, m: ns.probes(
            ns.fragment(m, PATTERNS, keep=[0.75, 1]), ns.fragment(cue, [[0], [1]])
        )
    )
    case, rest = states[:, 0].astype(int), states[:, 1:]
    assert (case[1:] != case[:-1]).all()
    assert ((rest == PATTERNS[case]) | (rest == 0)).all()
    assert ((rest != 0).sum(axis=1) == np.array([3, 2])[case]).all()
    assert (rest[case == 0, :4] != 0).mean(axis=0) == pytest.approx([0.75] * 4, abs=0.04)


@pytest.mark.parametrize(
    ("message", "make"),
    [
        ("cue:0 is in 0", lambda cue, m: ns.probes(ns.fragment(m, PATTERNS))),
        ("cue:0 is in 2", lambda cue, m: ns.probes(*[ns.fragment(cue, [1])] * 2)),
        ("must have shape", lambda cue, m: ns.fragment(cue, PATTERNS)),
        ("rows 0 to 1", lambda cue, m: ns.fragment(m, PATTERNS, [2])),
        ("shares from 0 to 1", lambda cue, m: ns.fragment(m, PATTERNS, keep=50)),
        ("no larger", lambda cue, m: ns.fragment(m, PATTERNS, keep=0.5, keep_at_least=0.6)),
        (
            "one entry for each case",
            lambda cue, m: ns.probes(ns.fragment(m, PATTERNS), correct=[1, 2, 3]),
        ),
        ("or a function", lambda cue, m: PATTERNS),
        ("must return ns.Starts", lambda cue, m: lambda rng, n: PATTERNS),
    ],
)
def test_a_mistake_is_named(message, make):
    with pytest.raises(ns.ModelError, match=message):
        probed(make)


def test_starts_cannot_replace_a_column_of_the_trials():
    model = ns.load("lca")
    model.condition("c", starts=lambda rng, n: ns.Starts(np.ones((n, 3)), columns={"rt": [0] * n}))
    with pytest.raises(ns.ModelError, match="column 'rt'"):
        ns.simulate(model, 3, conditions="c")
