import pytest

import netsim as ns


@pytest.fixture(scope="module")
def results():
    return ns.results_of(ns.run("cohen-training")).set_index(["measure", "condition"])


def test_training_reaches_the_published_weights(results):
    weights = results.dropna(subset="published")
    assert len(weights) == 4
    assert weights["model"].tolist() == pytest.approx(weights["published"].tolist(), abs=0.03)


def test_practice_reverses_who_interferes(results):
    ms = results.loc["interference", "model"]
    assert ms["shape, 72 trials"] > 150 > 15 > ms["colour, 72 trials"] > 0
    assert ms["colour, 2,520 trials"] > 150 > 15 > ms["shape, 2,520 trials"] > 0
    assert min(ms["shape, 504 trials"], ms["colour, 504 trials"]) > 15


def test_decisions_speed_up_by_a_power_law(results):
    assert results.loc[("power_law_exponent", "shape"), "model"] < -0.2
    assert results.loc[("power_law_r2", "shape"), "model"] > 0.95
