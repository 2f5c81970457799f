"""Files of the present format. Never regenerate them: a change that they fail is a new version."""

import json
import math
from pathlib import Path

import msgspec
import pytest

import netsim as ns
from netsim.model.schema import entries, fit_entries

FOLDER = Path(__file__).with_name("version-2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
FITS = ["subjects", "own-starts", "procedure", "group"]


def content(path):
    return json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("name", [*EXPECTED, "memory", "events", *FITS])
def test_a_file_is_read_and_written_back_the_same(name, tmp_path):
    path = FOLDER / f"{name}.json"
    (ns.load_fit if name in FITS else ns.load)(path).save(tmp_path / "again.json")
    assert content(tmp_path / "again.json") == content(path)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_still_predicts_the_same(name):
    expected = EXPECTED[name]
    prediction = ns.predict(FOLDER / f"{name}.json", expected["condition"], trials=4000)
    tolerance = 0.03 if prediction.is_simulated else 2e-4  # 3 SEs of a difference, if simulated
    assert prediction.mean_rt() == pytest.approx(expected["mean_rt"], rel=tolerance)
    assert prediction.probability(correct=True) == pytest.approx(expected["correct"], abs=tolerance)


def test_a_fit_has_its_figures_in_the_right_places():
    fits = ns.load_fit(FOLDER / "subjects.json")
    fit = fits["1"]
    assert list(fits.failures) == ["few"]
    assert (fit.trials, fit.traits, fit.truncation["congruent"]) == (
        148,
        {"age": 21},
        (0.3, math.inf),
    )
    ter = fit.estimates["ter"]
    figures = ter.value, ter.se, ter.low, ter.high, fit.misfit.df, fit.misfit.rows[0].observed
    assert figures == pytest.approx([0.33713, 0.0122, 0.32328, 0.37108, 9.50862, 0.9726], abs=1e-5)


def test_these_files_have_every_kind_of_entry():
    """So no key or kind can be renamed, added or dropped without failing the tests above."""

    def kinds_in(item):
        if isinstance(item, msgspec.Struct):
            yield type(item)
            item = msgspec.structs.astuple(item)
        if isinstance(item, dict | list | tuple):
            for each in item.values() if isinstance(item, dict) else item:
                yield from kinds_in(each)

    found = {entries.Entry, entries.Kind}
    for name in [*EXPECTED, "memory", "events", *FITS]:
        kind = fit_entries.FitFile if name in FITS else entries.ModelFile
        found |= set(kinds_in(msgspec.convert(content(FOLDER / f"{name}.json"), kind)))
    stated = [*vars(entries).values(), *vars(fit_entries).values()]
    assert found == {k for k in stated if isinstance(k, type) and issubclass(k, entries.Entry)}
