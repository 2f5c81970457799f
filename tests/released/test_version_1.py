"""Fits that release 0.1.0 saved. Never regenerate these files: users hold ones like them."""

import json
from pathlib import Path

import pytest

import netsim as ns

FOLDER = Path(__file__).with_name("version-1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
EXACT, SIMULATED = 2e-4, 0.015  # The solvers' accuracy, and 3 SEs of a difference at 20,000 trials.


def opened(name):
    """The loaded fit, and the fields that the file holds for it."""
    path = FOLDER / f"{name}.json"
    loaded, stored = ns.load_fit(path), json.loads(path.read_text("utf-8"))
    if name == "subjects":
        return loaded["007"], stored["subjects"]["007"]
    return loaded, stored["fit"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_fit_opens_whole(name):
    (fit, stored), expected = opened(name), EXPECTED[name]
    assert (fit.params, fit.loglik) == (expected["params"], expected["loglik"])
    assert fit.bic == pytest.approx(expected["bic"], abs=1e-9)
    for field in stored.keys() - {"model", "estimates"}:
        assert getattr(fit, field) == stored[field], field
    table = fit.table().set_index("parameter")[["value", "se", "low", "high"]]
    assert json.loads(table.to_json(orient="index", double_precision=15)) == {
        parameter: pytest.approx(estimate) for parameter, estimate in stored["estimates"].items()
    }
    assert fit.model.name in repr(fit)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_fit_still_predicts_the_same(name):
    prediction, expected = ns.predict(opened(name)[0].model), EXPECTED[name]
    assert prediction.conditions == list(expected["cdf_correct"])
    tolerance = SIMULATED if expected["simulated"] else EXACT
    for condition, cdf in expected["cdf_correct"].items():
        ours = prediction.cdf(expected["times"], condition, correct=True)
        assert ours == pytest.approx(cdf, abs=tolerance)


def test_a_subject_that_failed_keeps_its_reason():
    stored = json.loads((FOLDER / "subjects.json").read_text("utf-8"))["subjects"]
    assert ns.load_fit(FOLDER / "subjects.json").failures == {"few": stored["few"]["failure"]}
