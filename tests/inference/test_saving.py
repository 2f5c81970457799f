import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import netsim as ns

MODELS = [
    *("ddm", "spotlight", "dual-process", "dstp", "dmc", "lca", "eriksen"),
    *("slam", "slam-stroop", "cohen-stroop", "botvinick-stroop", "hopfield-stroop"),
]


def predicted(model):
    return ns.predict(model, model.select(None)[0].name, trials=200).summary()


@pytest.mark.parametrize("name", MODELS)
def test_every_model_survives_saving(name, flanker, tmp_path):
    model = ns.continuous(ns.load(name))
    fit = ns.fit(model, flanker[300:500], fix=list(model.params), simulations=100)
    fit.save(tmp_path / "fit.json")
    loaded = ns.load_fit(tmp_path / "fit.json")
    assert (loaded.params, loaded.loglik, repr(loaded)) == (fit.params, fit.loglik, repr(fit))
    assert loaded.model.freeze() == fit.model.freeze() == ns.load(tmp_path / "fit.json").freeze()


def test_every_field_of_a_fit_is_saved(flanker, tmp_path):
    trials = ns.read_trials(flanker, min_rt=0.3).assign(subject=lambda table: table.index % 2)
    trials = trials.assign(age=20.5 + trials.subject, group=trials.subject.map({0: "a", 1: "b"}))
    fits = ns.fit("ddm", trials, bounds={"a": (0.05, 0.08)}, starts=1, study=ns.Study(jobs=1))
    fits.save(tmp_path / "fits.json")
    fit, loaded = fits["1"], ns.load_fit(tmp_path / "fits.json")["1"]
    for field in dataclasses.fields(fit):
        saved = getattr(fit, field.name)
        # A field left at its default would pass unsaved, so a new one must be filled in above.
        assert saved or field.default_factory is field.default is dataclasses.MISSING, field.name
        if field.name != "model":
            np.testing.assert_equal(getattr(loaded, field.name), saved, field.name)
    with pytest.raises(ns.DataError, match="several subjects"):
        ns.load(tmp_path / "fits.json")


def test_a_starts_function_is_missed_aloud_and_can_be_given_back(tmp_path, capsys):
    model = ns.load("lca", choices=2)
    shown = model.conditions["default"].stimuli
    model.condition(
        "default", *shown, correct="1", starts=lambda rng, n: ns.Starts(rng.random((n, 2)))
    )
    trials = ns.simulate(model, 50, 1).assign(condition="easy")
    fit = ns.fit(model, trials, fix=list(ns.continuous(model).params), simulations=50)
    fit.save(path := tmp_path / "fit.json")
    assert "ns.load_fit(path, model)" in capsys.readouterr().err
    assert predicted(ns.load_fit(path, model).model).equals(predicted(fit.model))
    with pytest.raises(ns.ModelError, match="cannot hold"):
        predicted(ns.load_fit(path).model)


def test_fits_with_formulas_levels_and_a_failure(simple, tmp_path):
    trials = simple.assign(subject=["1"] * 995 + ["2"] * 5, side=[-1, 1] * 500)
    start = 0.5 + ns.Param("bias", 0, (-0.3, 0.3)) * ns.Factor("side")
    fits = ns.fit(
        ns.load("ddm"), trials, fix={"z": start}, vary={"a": "side"}, by_response=True,
        bounds={"ter": (0.1, 0.2)}, deadline=1.0, study=ns.Study(jobs=1),
    )  # fmt: skip
    fits.save(tmp_path / "fits.json")
    loaded = ns.load_fit(tmp_path / "fits.json")
    assert loaded.table().equals(fits.table())
    assert loaded["1"].table().equals(fits["1"].table())
    assert predicted(loaded["1"].model).equals(predicted(fits["1"].model))


def test_a_version_1_file_always_opens():
    """Never regenerate this file: users hold ones like it."""
    fit = ns.load_fit(Path(__file__).with_name("version_1.json"))
    v, a, s = (fit.params[name] for name in ("v", "a", "s"))
    assert (fit.trials, list(fit.estimates)) == (1000, ["a", "ter", "v"])
    accuracy = 1 / (1 + 2.718281828 ** (-v * a / s**2))
    assert ns.predict(fit.model).probability(correct=True) == pytest.approx(accuracy, abs=1e-5)


def test_nothing_is_overwritten_unasked(simple, tmp_path):
    fit, path = ns.fit(ns.load("ddm"), simple), tmp_path / "fit.json"
    path.write_text("mine")
    with pytest.raises(ns.DataError, match="exists"):
        fit.save(path)
    assert path.read_text() == "mine"
    with pytest.raises(ns.DataError, match="cannot be written"):
        fit.save(tmp_path / "absent" / "fit.json")
    fit.save(path, overwrite=True)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(ns.DataError, match="newer"):
        ns.load_fit(path)


@pytest.mark.parametrize(
    "text", ["", "[1]", "{}", '{"format": "netsim fit", "version": 1, "subjects": [1]}']
)
def test_other_files_are_refused(text, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(ns.DataError, match="saved fit"):
        ns.load_fit(tmp_path / "other.json")
