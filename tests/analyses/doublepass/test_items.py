"""Draws that belong to the item."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns


def passes_of(trials, column="rt"):
    return trials.pivot(index="item", columns="pass", values=column).to_numpy(float).T


def timed_by(draw):
    """A model whose RT is a constant plus the draw."""
    net = ns.Network(step=0.01)
    unit = net.module("unit", 1, ns.leaky(), start=1)
    net.respond(ns.threshold(unit, 0.5), nondecision=2 + draw)
    return net


@pytest.mark.parametrize("shared", [0, 0.3, 1])
@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (ns.normal, stats.norm(0, 0.2)),
        (ns.uniform, stats.uniform(-0.1, 0.2)),
        (ns.beta, stats.beta(2.625, 2.625, -0.5)),
    ],
)
def test_a_share_is_the_correlation_and_leaves_the_distribution(draw, law, shared):
    first, second = passes_of(ns.simulate(timed_by(draw(0.2, shared)), 20_000, seed=1, passes=2))
    assert np.corrcoef(first, second)[0, 1] == pytest.approx(shared, abs=0.02)
    constant = ns.simulate(timed_by(0), 1)["rt"][0]
    assert stats.kstest(second - constant, law.cdf).pvalue > 0.001


def test_every_pass_shares_the_item_and_other_items_do_not():
    rts = passes_of(ns.simulate(timed_by(ns.normal(0.2, 1)), 9000, seed=1, passes=3))
    assert np.array_equal(rts[0], rts[2])
    assert len(np.unique(rts[0])) > 8900


@pytest.mark.parametrize("name", ["spotlight", "dual-process", "dstp"])
def test_sharing_leaves_a_flanker_models_single_trials_alone(name):
    model = ns.load(name, eta=0.2, s_t=0.1)
    expected = ns.predict(model, "incongruent")
    shared = model.set(eta_shared=0.7, s_t_shared=0.5)
    trials = ns.simulate(shared, 8000, 1, "incongruent", passes=2).query("`pass` == 2")
    assert trials["correct"].mean() == pytest.approx(expected.probability(correct=True), abs=0.015)
    assert stats.kstest(trials["rt"], expected.cdf).statistic < 0.02


def test_a_noisy_network_agrees_with_itself_only_if_its_input_is_shared():
    def excess(shared):
        net = ns.Network(step=0.005, duration=5)
        units = net.module("units", ["yes", "no"], ns.leaky(0.5, noise=0.5), inhibition=0.5)
        net.respond(ns.threshold(units, 1))
        inputs = ns.stimulus(units["yes"], 2.3 + ns.normal(1, shared)), ns.stimulus(units["no"], 2)
        net.condition("only", *inputs, correct="yes")
        row = ns.agreement(net, trials=8000).iloc[0]
        assert row["method"] == "Monte Carlo"
        return row["agreement"] - row["chance_agreement"]

    assert abs(excess(0)) < 0.02
    assert excess(1) > 0.15


def test_split_eta():
    params = ns.split_eta(ns.load("ddm"), 0.12, 0.09).params
    assert (params["eta"], params["eta_shared"]) == pytest.approx((0.15, 0.64))
    assert ns.split_eta(ns.load("ddm", eta=0.1), 0).params["eta"] == 0
    with pytest.raises(ns.ModelError, match=r"internal=-0\.1 is impossible"):
        ns.split_eta(ns.load("ddm"), 0.1, -0.1)
    with pytest.raises(ns.ModelError, match=r"ns\.diffusion"):
        ns.split_eta(ns.load("lca"), 0.1)
