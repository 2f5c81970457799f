"""Lesions of single elements and of shares, against a linear network worked out by hand."""

import numpy as np
import pytest

import netsim as ns

WEIGHTS = np.array([[1.0, -2.0, 0.5], [3.0, 4.0, -1.0]])
SHOWN, RIVALRY, RIVALS = np.array([0.2, 0.1]), 0.25, 1 - np.eye(3)


def network(**options):
    net = ns.Network("linear", step=0.01, duration=1, **options)
    low = net.module("low", ["a", "b"], lambda state, net: net)
    high = net.module("high", ["x", "y", "z"], lambda state, net: net, inhibition=RIVALRY)
    net.connect(low, high, ns.matrix(WEIGHTS))
    net.condition("on", ns.stimulus(low, SHOWN))
    return net


def settled(net):
    return ns.record(net, "high").filter(like="high:").iloc[-1].to_numpy()


def by_hand(weights=WEIGHTS, shown=SHOWN, rivals=RIVALS, kept=(1, 1, 1)):
    gate = np.diag(kept)
    return np.linalg.solve(np.eye(3) + gate @ (RIVALRY * rivals).T, gate @ (shown @ weights))


HALF_OF_X_TO_Y = np.array([[0, 0.5, 1], [1, 0, 1], [1, 1, 0]])


@pytest.mark.parametrize(
    ("places", "options", "expected"),
    [
        (["low:a"], {}, by_hand(shown=SHOWN * [0, 1])),
        (["high:y"], {}, by_hand(kept=(1, 0, 1))),
        (["high:y"], {"share": 0.3}, by_hand(kept=(1, 0.7, 1))),
        (["low"], {"share": 0.5}, by_hand(shown=SHOWN / 2)),
        (["low", "high"], {"share": 0.25}, by_hand(0.75 * WEIGHTS)),
        (["low:b", "high:x"], {}, by_hand(WEIGHTS * [[1, 1, 1], [0, 1, 1]])),
        (
            ["low:a", "high", "excitatory"],
            {"share": 0.5},
            by_hand(WEIGHTS * [[0.5, 1, 0.5], [1, 1, 1]]),
        ),
        (["high", "high"], {"share": 0.6}, by_hand(rivals=0.4 * RIVALS)),
        (["high:x", "high:y"], {"share": 0.5}, by_hand(rivals=HALF_OF_X_TO_Y)),
    ],
)
def test_a_lesion_takes_just_what_it_names_and_survives_saving(places, options, expected, tmp_path):
    net = network()
    net.lesion(*places, **options).save(tmp_path / "cut.json")
    np.testing.assert_allclose(settled(net.lesion(*places, **options)), expected, atol=1e-9)
    np.testing.assert_allclose(settled(ns.load(tmp_path / "cut.json")), expected, atol=1e-9)
    np.testing.assert_allclose(settled(net), by_hand(), atol=1e-9)


def test_an_element_is_silenced_under_asynchronous_updates_too():
    net = network(update="asynchronous")
    cut = net.lesion(net.modules["high"]["y"])
    np.testing.assert_allclose(settled(cut), by_hand(kept=(1, 0, 1)), atol=1e-9)


@pytest.mark.parametrize("places", [["low"], ["low", "high"]])
def test_a_share_may_be_a_parameter(places):
    cut = network().lesion(*places, share=ns.Param("damage", 0, (0, 1)))
    np.testing.assert_allclose(settled(cut.set(damage=0.8)), by_hand(0.2 * WEIGHTS), atol=1e-9)


@pytest.mark.parametrize(
    ("places", "options", "message"),
    [
        (["low", "high"], {"share": 30}, "from 0 to 1"),
        (["high:w"], {}, "no element of high named 'w'"),
        (["hihg:x"], {}, "Did you mean 'high'"),
        (["low"], {"sign": "inhibitory"}, "Only links"),
        (["high:x", "low:a"], {}, r"no links from high\[x\] to low\[a\]"),
    ],
)
def test_a_bad_lesion_is_explained(places, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        network().lesion(*places, **options)
