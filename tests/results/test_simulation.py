"""A seed decides the trials, and nothing else does."""

import numpy as np
import pytest

import netsim as ns


@pytest.mark.parametrize(
    ("name", "method", "trials"),
    [("spotlight", "auto", 140_000), ("dstp", "steps", 20_000), ("slam", "steps", 20_000)],
)
def test_trials_depend_on_neither_threads_nor_other_conditions_nor_their_number(
    name, method, trials, monkeypatch
):
    model = ns.load(name) if name == "slam" else ns.load(name, eta=0.1)

    def rts(threads, conditions, count=trials):
        monkeypatch.setenv("NETSIM_THREADS", str(threads))
        table = ns.simulate(model, count, 7, conditions, method)
        return table["rt"][table["condition"] == "incongruent"].to_numpy()

    alone = rts(1, "incongruent")
    np.testing.assert_array_equal(rts(3, "incongruent"), alone)
    np.testing.assert_array_equal(rts(2, ["congruent", "incongruent"]), alone)
    np.testing.assert_array_equal(rts(1, "incongruent", 37), alone[:37])


@pytest.mark.parametrize("method", ["auto", "steps"])
def test_conditions_seeds_and_blocks_get_trials_of_their_own(method):
    model = ns.load("ddm")
    model.condition("one")
    model.condition("two")
    runs = [ns.simulate(model, 2**14, seed, method=method)["rt"].to_numpy() for seed in (0, 1)]
    correlations = np.corrcoef(np.reshape(runs, (8, -1))) - np.eye(8)
    assert abs(correlations).max() < 0.045


def test_the_table_names_each_trial_and_the_method():
    table = ns.simulate(ns.load("dstp", deadline=0.5), 500, 1, ["neutral", "congruent"])
    assert list(table) == ["condition", "response", "correct", "rt", "trial"]
    assert table["condition"].tolist() == ["neutral"] * 500 + ["congruent"] * 500
    assert table["correct"].equals(table["response"] == "upper")
    assert table["rt"].isna().equals(table["response"].isna())
    assert table["rt"].isna().any()
    assert table["rt"].max() <= 0.5
    assert table.attrs["method"] == "sampled from the coupled first-passage densities"


def test_hundreds_of_responses_keep_their_names():
    net = ns.Network(duration=0.002)
    net.respond(ns.threshold(net.module("m", 300, ns.leaky(), start={299: 1}), 1))
    for method in ("auto", "steps"):
        assert ns.simulate(net, 3, method=method)["response"].tolist() == ["299"] * 3
