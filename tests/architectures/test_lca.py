import numpy as np
import pytest

import netsim as ns


def test_it_behaves_as_a_plain_loop():
    rng, x = np.random.default_rng(0), np.zeros((4000, 3))
    winners, rts, step = [], [], 0
    while len(x):
        drive = np.array([2.5, 2, 1.5]) - 0.5 * x - 0.5 * (x.sum(axis=1, keepdims=True) - x)
        x = np.maximum(x + drive / 1000 + rng.normal(0, 0.5 / 1000**0.5, x.shape), 0)
        done, step = x.max(axis=1) >= 1, step + 1
        winners += x[done].argmax(axis=1).tolist()
        rts += [0.2 + step / 1000] * done.sum()
        x = x[~done]
    ours = ns.predict(ns.load("lca"))
    np.testing.assert_allclose(
        ours.by_response().probability, np.bincount(winners) / 4000, atol=0.025
    )
    assert ours.mean_rt() == pytest.approx(np.mean(rts), abs=0.007)
    assert ours.sd_rt() == pytest.approx(np.std(rts), abs=0.007)


def test_a_lone_noiseless_unit_crosses_when_its_exponential_does():
    model = ns.load("lca", choices=1, noise=0, ter=0)
    assert ns.predict(model, trials=8).mean_rt() == pytest.approx(-2 * np.log(0.8), abs=0.001)


def test_its_stroop_conditions_add_the_ink_and_the_word_to_a_baseline():
    stroop = ns.load("lca", colours=["red", "green", "blue", "yellow"], word_input=1)
    plain = ns.load("lca", choices=4, input_1=2.5, input_2=1.5, input_3=0.5, input_4=0.5)
    ours = ns.predict(stroop, "incongruent", trials=4000).by_response()["probability"]
    np.testing.assert_allclose(
        ours, ns.predict(plain, trials=4000).by_response()["probability"], atol=0.03
    )
    with pytest.raises(ns.ModelError, match="cannot be 3 choices"):
        ns.load("lca", choices=3, colours=["red", "green"])
