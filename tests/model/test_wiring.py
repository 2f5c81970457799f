"""The weights that each wiring gives, as the engine and the graph see them."""

import networkx
import numpy as np
import pytest
import scipy.sparse

import netsim as ns

DENSE = np.array([[0.5, 0, -1], [0, 0, 2], [3, 0.25, 0]])
W = ns.Param("w", 0.7)


def copy_input(state, net):
    return net


def two_modules(sources=("a", "b", "c"), targets=("a", "b", "c"), **options):
    net = ns.Network(duration=0.002)
    one = net.module("one", sources, copy_input, **options)
    return net, one, net.module("two", targets, copy_input)


def weights_of(net):
    """Pulse each element in turn, and see what arrives a step later."""
    net, names = net.copy(), []
    for module in net.modules.values():
        for element in module:
            names.append(f"{module.name}:{element.name}")
            net.condition(names[-1], ns.stimulus(element, duration=0.001))
    measured = ns.record(net).iloc[2::3, 3:].to_numpy()
    np.testing.assert_allclose(networkx.to_numpy_array(net.graph(), names), measured, atol=1e-12)
    return measured.round(12)


@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize(
    ("wiring", "expected"),
    [
        (ns.one_to_one(W), 0.7 * np.eye(3)),
        (ns.all_to_all(-2 * W), np.full((3, 3), -1.4)),
        (ns.compatible(W, 0.2), 0.9 * np.eye(3) - 0.2),
        (
            ns.compatible(1, 2, when=lambda s, t: None if s == t else s < t),
            np.array([[0, 1, 1], [-2, 0, 1], [-2, -2, 0]]),
        ),
        (ns.matrix(DENSE), DENSE),
        (ns.matrix(DENSE, W), 0.7 * DENSE),
        (ns.matrix(scipy.sparse.csr_array(DENSE)), DENSE),
        (ns.matrix(scipy.sparse.csc_matrix(DENSE), 2), 2 * DENSE),
        (
            ns.matrix([[W, 0, 1], [0, 0, 0], [0, W * W, 0]]),
            np.array([[0.7, 0, 1], [0, 0, 0], [0, 0.49, 0]]),
        ),
    ],
)
def test_each_wiring(wiring, expected, both_ways):
    net, one, two = two_modules()
    net.connect(one, two, wiring, both_ways=both_ways)
    whole = np.block([[0 * DENSE, expected], [both_ways * expected.T, 0 * DENSE]])
    np.testing.assert_allclose(weights_of(net), whole, atol=1e-12)


def test_compatibility_goes_by_the_features_that_both_modules_have():
    net, one, two = two_modules([("red", "left"), ("blue", "left")], ["red", "blue", "square"])
    net.connect(one, two, ns.compatible(2, 1))
    assert weights_of(net)[:2, 2:].tolist() == [[2, -1, 0], [-1, 2, 0]]


def test_groups_keep_their_order_and_parallel_links_add():
    net, one, two = two_modules()
    net.connect(one["c", "a"], two["a", "b"], ns.one_to_one(1))
    net.connect(one["c"], two, ns.all_to_all(0.5))
    assert weights_of(net)[:3, 3:].tolist() == [[0, 1, 0], [0, 0, 0], [1.5, 0.5, 0.5]]


def test_all_to_all_within_a_module_links_no_element_to_itself():
    net, one, _ = two_modules()
    net.connect(one, one, ns.all_to_all(1))
    assert (weights_of(net)[:3, :3] == 1 - np.eye(3)).all()


@pytest.mark.parametrize("size", [2, 7, 8, 40])
def test_inhibition_equals_explicit_links_at_any_size(size):
    def course(is_explicit):
        net = ns.Network(duration=0.05)
        inhibition = 0 if is_explicit else W
        m = net.module("m", size, ns.grossberg(0.1), inhibition=inhibition, sends=lambda a: a * a)
        if is_explicit:
            net.connect(m, m, ns.all_to_all(-W))
        net.condition("on", ns.stimulus(m, np.linspace(0.05, 0.3, size)))
        return ns.record(net)

    assert course(False).equals(course(True))


def test_a_large_sparse_network_matches_scipy():
    size, rng = 10_000, np.random.default_rng(0)
    weights, shown = (
        scipy.sparse.random_array((size, size), density=5e-4, random_state=rng),
        rng.random(size),
    )
    net = ns.Network(duration=0.003)
    m = net.module("m", size, copy_input)
    net.connect(m, m, ns.matrix(weights))
    net.condition("on", ns.stimulus(m, shown))
    total = ns.record(net, {"total": m.total(shown)})["total"].iloc[-1]
    assert total == pytest.approx((shown + (shown + shown @ weights) @ weights) @ shown)


def test_a_weight_may_follow_time_a_factor_and_an_activation():
    net = ns.Network(step=1, duration=3)
    one = net.module("one", ["a"], lambda a, _: a + 1, start=1)
    two = net.module("two", ["a"], copy_input)
    net.connect(one, two, ns.one_to_one(ns.Factor("gain") * (ns.t + one["a"])))
    net.condition("weak", gain=1)
    net.condition("strong", gain=10)
    assert ns.record(net)["two:a"].tolist() == [0, 1, 6, 15, 0, 10, 60, 150]


@pytest.mark.parametrize(
    ("sign", "kept"),
    [(None, 0 * DENSE), ("excitatory", DENSE.clip(max=0)), ("inhibitory", DENSE.clip(min=0))],
)
def test_a_lesion_cuts_one_direction_of_a_copy(sign, kept):
    net, one, two = two_modules()
    net.connect(one, two, ns.matrix(-DENSE, ns.Param("w", -1)), both_ways=True)
    before, after = weights_of(net), weights_of(net.lesion("one", "two", sign))
    assert (after[:3, 3:] == kept).all()
    assert (after[3:] == before[3:]).all()
    assert (weights_of(net) == before).all()


def test_a_lesion_within_a_module_takes_its_inhibition():
    net, _, _ = two_modules(inhibition=1)
    assert weights_of(net.lesion("one", "one", "excitatory")).sum() == -6
    assert not weights_of(net.lesion("one", "one")).any()


def test_a_lesion_that_would_cut_nothing_is_refused():
    net, one, two = two_modules()
    net.connect(one, two, ns.one_to_one(1))
    with pytest.raises(ns.ModelError, match="no links from two to one"):
        net.lesion("two", "one")


@pytest.mark.parametrize(
    ("wiring", "message"),
    [
        (ns.one_to_one(1), "equal sizes"),
        (ns.matrix(np.ones((2, 3))), r"shape \(3, 2\)"),
        (ns.matrix(np.full((3, 2), np.nan)), "finite"),
        (ns.all_to_all(np.inf), "finite"),
        (ns.compatible(1), "names in common"),
        (0.5, "ns.all_to_all"),
    ],
)
def test_wiring_that_does_not_fit_is_refused(wiring, message):
    net, one, two = two_modules(targets=["x", "y"])
    with pytest.raises(ns.ModelError, match=message):
        net.connect(one, two, wiring)
