"""Fits that release 0.1.0 saved. Never regenerate these files: users hold ones like them."""

import functools
import json
import operator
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


@pytest.mark.parametrize("name", EXPECTED)
def test_a_fit_is_saved_again_without_loss(name, tmp_path):
    fit = opened(name)[0]
    fit.save(tmp_path / "fit.json")
    again = ns.load_fit(tmp_path / "fit.json")
    assert (repr(again), again.model.freeze()) == (repr(fit), fit.model.freeze())


def test_slam_still_takes_schemes():
    model = opened("slam")[0].model
    model.scheme("new", correct="blue").name("colour").show(colour="blue", position="left")
    assert ns.predict(model, "new").probability(correct=True) > 0.9


@pytest.mark.parametrize(
    "place",
    [
        ["fit", "trials"],
        ["fit", "model", "network", "deadline"],
        ["fit", "model", "nodes", 1, "valid"],
        ["fit", "model", "network", "response", "fields", "tolerance"],
    ],
)
@pytest.mark.parametrize("is_added", [True, False])
def test_an_unknown_or_missing_key_is_refused_by_name(place, is_added, tmp_path):
    content = json.loads((FOLDER / "ddm.json").read_text("utf-8"))
    holder = functools.reduce(operator.getitem, place[:-1], content)
    holder.update(stray=1) if is_added else holder.pop(place[-1])
    (tmp_path / "fit.json").write_text(json.dumps(content))
    with pytest.raises(ns.DataError, match="stray" if is_added else place[-1]):
        ns.load_fit(tmp_path / "fit.json")


# Further fits that 0.1.0 saved, each with the CDF that it predicted for its first condition.
RULES, TIMES = Path(__file__).with_name("version-1-rules"), [0.3, 0.4, 0.5, 0.7]


def first_cdf(fit):
    first = fit.model.select(None)[0].name
    return ns.predict(fit.model, first, trials=3000).cdf(TIMES, correct=True)


@pytest.mark.parametrize(
    ("name", "cdf"),
    [
        ("hazards", [0.15862, 0.44318, 0.6646, 0.80333]),
        ("settling", [0, 0.09523, 0.97524, 1]),
        ("constant", [0, 0.00053, 0.5, 1]),
    ],
)
def test_the_other_response_rules_are_migrated(name, cdf):
    assert first_cdf(ns.load_fit(RULES / f"{name}.json")) == pytest.approx(cdf, abs=EXACT)


def with_own_starts():
    net = ns.Network()
    net.condition("c", starts=lambda rng, n: ns.Starts(rng.random((n, 2)) * 0.4))
    return net


@pytest.mark.parametrize(
    ("name", "original", "cdf"),
    [
        ("starts", with_own_starts(), [0.13354, 0.58283, 0.94571, 0.97033]),
        ("hopfield-stroop", "hopfield-stroop", [0.00045, 0.04012, 0.22002, 0.81365]),
    ],
)
def test_starts_that_were_a_function_come_from_the_original(name, original, cdf):
    path = RULES / f"{name}.json"
    assert first_cdf(ns.load_fit(path, original)) == pytest.approx(cdf, abs=SIMULATED)
    with pytest.raises(ns.ModelError, match="a saved file cannot hold"):
        first_cdf(ns.load_fit(path))
    with pytest.raises(ns.DataError, match="has no starts"):
        ns.load_fit(path, "ddm")
