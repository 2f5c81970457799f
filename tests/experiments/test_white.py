import functools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from netsim.experiments.white_tables import group_fits

import netsim as ns

EXPECTED = pd.read_csv(Path(__file__).parents[1] / "reference/white_expected.csv").fillna("")
EXPECTED["fit"] = EXPECTED["model"].str.replace("dual", "dual-process").str.replace("_", " ")
CASES = EXPECTED.groupby(["experiment", "fit"])

report = functools.cache(ns.run)


def results(name):
    return ns.results_of(report(name)).set_index(["fit", "block", "condition", "measure"])


@pytest.mark.parametrize(("number", "label"), list(CASES.groups))
def test_group_fits_predict_what_an_independent_solver_does(number, label):
    ours = results(f"white.exp{number}")["model"].to_dict()
    (fit,) = (fit for fit in group_fits(number) if fit.label == label)
    for row in CASES.get_group((number, label)).to_dict("records"):
        cell = label, row["block"], row["condition"]
        assert ours[*cell, "accuracy"] == pytest.approx(row["accuracy"], abs=0.001)
        prediction = ns.predict(fit.model(row["block"]), row["condition"])
        for kind in ("correct", "error"):
            assert ours[*cell, f"mean_{kind}_rt"] == pytest.approx(row[f"{kind}_rt_ms"], abs=1)
            expected = [row[f"{kind}_q{percent}"] for percent in (10, 30, 50, 70, 90)]
            quantiles = 1000 * prediction.quantiles(correct=kind == "correct")
            np.testing.assert_allclose(quantiles, expected, rtol=0, atol=1)


@pytest.mark.parametrize(
    ("number", "label", "block", "values"),
    [
        (3, "spotlight A1", "accuracy", {"a": 0.1424, "ter": 0.309, "sd_a": 1.859, "r_d": 21}),
        (3, "dstp A1", "speed", {"a": 0.118, "ter": 0.284, "mu_fl": 0.253}),
        (4, "spotlight A1", "con66", {"r_d": 14, "sd_a": 1.759}),
        (4, "dual-process A1", "con33", {"t_s": 0.051, "p": 0.349}),
        (4, "dstp A1", "con50", {"mu_ss": 1.076, "c": 0.108}),
    ],
)
def test_table_a1_reaches_the_models(number, label, block, values):
    (fit,) = (fit for fit in group_fits(number) if fit.label == label)
    params = fit.model(block).params
    assert {name: params[name] for name in values} == pytest.approx(values)
    assert (label, block, "congruent", "accuracy") in results(f"white.exp{number}").index


def test_every_published_fit_is_shown_with_its_printed_measures():
    fits = [report(f"white.exp{number}").tables["fits"].set_index("fit") for number in range(1, 6)]
    assert [len(table) for table in fits] == [3, 3, 6, 6, 4]
    assert fits[0].loc["spotlight", ["chi2", "aBIC"]].tolist() == [631.5, 748.6]
    assert "cannot be recomputed" in " ".join(str(report("white.exp1")).split())


def test_misses_are_stated_beside_the_human_means():
    row = results("white.exp5").loc["dual-process full", "", "congruent", "mean_error_rt"]
    assert (row.human, round(row.miss)) == (508, 116)
    assert "624 ms against 508 ms" in " ".join(str(report("white.exp5")).split())


def test_fig6_bears_out_what_its_text_says():
    miss = ns.results_of(report("white.fig6")).set_index("fit")["miss"]
    assert miss["dual-process"] < miss["spotlight"] < miss["dstp"] < 0


@pytest.mark.parametrize(("name", "figures"), [("white.exp2", 2), ("white.fig6", 1)])
def test_figures_are_written(name, figures, tmp_path):
    report(name).write(tmp_path)
    assert len(list(tmp_path.glob("*.png"))) == figures
