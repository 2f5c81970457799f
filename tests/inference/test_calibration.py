import numpy as np
import pandas as pd
import pytest

import netsim as ns


def wiener_targets(v=0.2, a=0.11, ter=0.35):
    """The closed forms for an unbiased diffusion with noise 0.1."""
    k = v * a / 0.1**2
    values = [1 / (1 + np.exp(-k)), ter + a / (2 * v) * np.tanh(k / 2)]
    measures = ["accuracy", "mean_correct_rt"]
    return pd.DataFrame({"condition": "default", "measure": measures, "target": values, "se": 0.01})


def test_it_inverts_the_closed_forms():
    found = ns.calibrate(ns.load("ddm", a=0.11), wiener_targets(), ["v", "ter"])
    assert found.params == pytest.approx({"v": 0.2, "ter": 0.35}, abs=1e-3)
    assert found.models[0].params["v"] == found.params["v"]
    assert found.converged
    assert found.chi_square < 1e-3
    accuracy = found.targets["target"][0]
    slope = accuracy * (1 - accuracy) * 0.11 / 0.1**2
    assert found.estimates["se"][0] == pytest.approx(0.01 / slope, rel=0.01)


def test_held_out_targets_are_predicted_but_not_fitted():
    targets = wiener_targets().assign(held_out=[False, True])
    found = ns.calibrate(ns.load("ddm", a=0.11, ter=0.25), targets, ["v", "ter"])
    assert found.params["ter"] == pytest.approx(0.25)
    assert np.isnan(found.estimates["se"][1])
    assert found.targets["z"].tolist() == pytest.approx([0, -10], abs=0.1)


def test_bounds_hold():
    model = ns.load("ddm", v=0.2, a=0.11)
    found = ns.calibrate(model, wiener_targets(), ["ter"], bounds={"ter": (0.1, 0.32)})
    assert found.params["ter"] == pytest.approx(0.32, abs=1e-3)


def test_models_share_a_parameter():
    other = ns.load("ddm", v=0.2, a=0.11)
    other.conditions.clear()
    other.condition("other")
    targets = pd.concat(
        [wiener_targets(ter=0.3), wiener_targets(ter=0.4).assign(condition="other")]
    )
    found = ns.calibrate([ns.load("ddm", v=0.2, a=0.11), other], targets, ["ter"])
    assert found.params["ter"] == pytest.approx(0.35, abs=1e-3)
    assert found.estimates["se"][0] == pytest.approx(0.01 / np.sqrt(2), rel=0.01)


def test_a_simulated_model_is_calibrated_too():
    truth = ns.predict(ns.load("lca", threshold=0.7), seed=5).mean_rt(correct=True)
    targets = wiener_targets()[1:].assign(target=truth)
    found = ns.calibrate(ns.load("lca"), targets, ["threshold"])
    assert found.params["threshold"] == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize(
    ("change", "free", "message"),
    [
        (lambda t: t.drop(columns="se"), ["v"], "column 'se'"),
        (lambda t: t.assign(se=0), ["v"], "above 0"),
        (lambda t: t.assign(target="fast"), ["v"], "must be a number"),
        (lambda t: t.assign(measure="speed"), ["v"], "no measure 'speed'"),
        (lambda t: t.assign(condition="hard"), ["v"], "no condition 'hard'"),
        (lambda t: t.assign(held_out=True), ["v"], "no target"),
        (lambda t: t, ["drift"], "no parameter 'drift'"),
        (lambda t: t, [], "at least one"),
    ],
)
def test_bad_input_is_explained(change, free, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.calibrate(ns.load("ddm"), change(wiener_targets()), free)
