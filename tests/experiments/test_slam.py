from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from netsim.experiments import slam_calibration, slam_robustness

import netsim as ns

EXPECTED = pd.read_csv(Path(__file__).parents[1] / "reference" / "slam_expected.csv")


@pytest.fixture(scope="module")
def report():
    return ns.run("slam")


@pytest.fixture(scope="module")
def results(report):
    return ns.results_of(report)


def test_every_reference_value_is_reproduced(results):
    for cell in EXPECTED.itertuples():
        rows = results[(results["table"] == cell.table) & (results["condition"] == cell.condition)]
        named = rows[rows["response"] == cell.response]
        chance, time = (named if len(named) else rows).sort_values("unit", key=is_time).itertuples()
        iterations = (time.model - 200) / 25 if time.unit == "ms" else time.model
        assert chance.model == pytest.approx(cell.probability, abs=1e-5), cell
        assert iterations == pytest.approx(cell.mean_iterations, abs=1e-3), cell


def is_time(units):
    return units != "proportion"


def test_the_published_means_and_counts_are_near(results):
    cells = results.dropna(subset="published")
    means, shares = cells[is_time(cells["unit"])], cells[~is_time(cells["unit"])]
    in_ms = means[means["unit"] == "ms"]
    assert (len(means), len(in_ms), means["z"].count()) == (39, 17, 39)
    assert means["z"].abs().max() < 3
    assert np.sqrt((means["z"] ** 2).mean()) <= 1.2
    assert (in_ms["model"] - in_ms["published"]).abs().max() <= 45
    assert 50 * (shares["model"] - shares["published"]).abs().max() <= 7
    assert set(means.loc[means["table"] <= 3, "unit"]) == {"iterations"}


def test_the_default_weights_stand_beside_the_fitted_ones(report):
    row = report.tables["table-14"].iloc[0]
    default = ns.predict(ns.load("slam-stroop")).mean_rt("incongruent", True)
    assert row["default"] == pytest.approx(1000 * default)
    gaps = report.tables["agreement"].query("weights == 'robust'").iloc[0]
    assert gaps["cells"] == 39
    assert gaps["rms"] < 1.7


def test_the_default_weights_meet_every_demand(report):
    assert report.tables["robustness"]["with nudges"].min() > 0.8
    assert report.tables["set-size"]["least gap with nudges"].min() > 0


def test_the_demands_catch_the_tipping_point_of_the_table_fitted_weights():
    weights = ns.load("slam-stroop", weights="tables").params
    found = slam_robustness.outcomes(weights, np.ones((1, 15))).query("colours == 2")
    by_exposure = found.query("demand == 'exposure'").set_index("case")["correct"]
    assert by_exposure["5"] < 0.05 < 0.9 < by_exposure["2"]


def test_z_leaves_out_the_papers_doubt_about_the_intercept(report):
    row = report.tables["table-5"].iloc[0]
    assert row["z"] == pytest.approx((200 + 25 * 14.19 - 557) / np.sqrt(26**2 - 20**2), abs=1e-3)


def test_a_rerun_samples_as_the_paper_did():
    first, again, other = (
        ns.run("slam.filtering", trials=50, seed=seed).tables["table-5"] for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)
    counts = 50 * first.query("measure == 'accuracy'")["model"]
    assert np.allclose(counts, counts.round())
    # The exact SD is about 4.2 iterations, or 105 ms.
    large = ns.run("slam.filtering", trials=400, seed=1).tables["table-5"]["model_se"].dropna()
    assert np.allclose(large, np.hypot(105 / np.sqrt(400), 20), atol=0.3)


def test_everything_runs_on_a_single_trial():
    assert len(ns.results_of(ns.run("slam", trials=1, seed=3, nudges=1))) > 200


def test_stroop_interference_has_the_known_shape_over_soa(report):
    rts = report.tables["stroop-soa"].query("measure == 'mean_correct_rt'")
    rts = rts.assign(kind=rts["condition"].str.partition("_soa")[0])
    rts = rts.pivot(index="soa", columns="kind", values="model")
    naming, reading = (rts[f"{x}_incongruent"] - rts[f"{x}_control"] for x in ("naming", "reading"))
    assert naming.idxmax() in (0, 100)
    assert naming[0] == pytest.approx(
        np.subtract(*report.tables["table-14"]["default"].iloc[[0, 2]])
    )
    assert naming[300] < 10
    assert reading.abs().max() < naming.max() / 2


def test_a_separated_word_interferes_less(report):
    rts = report.tables["stroop-separated"].query("unit == 'ms'").set_index("condition")["model"]
    assert rts["congruent"] < rts["control"] < rts["incongruent"] < rts["control"] + 30


def test_the_legible_rows_of_table_15_stand_beside_the_model(report):
    interference = report.tables["table-15"].set_index("study")["interference"].dropna()
    assert interference.tolist() == [23, 145, 90, 105, 189, 169, 62]


def test_every_variant_does_its_task(report):
    assert report.tables["variants"].query("measure == 'accuracy'")["model"].min() > 0.9


def test_the_report_is_written_with_its_caveat(tmp_path):
    page = ns.run("slam.competing").extend(ns.run("slam.soa"))
    page = page.extend(ns.run("slam.filtering")).write(tmp_path).read_text()
    assert "recalibrated" in page
    assert all((tmp_path / f"slam-fig-{number}.png").exists() for number in (6, 7, 8, 9, 10))


def test_the_calibration_targets_are_the_printed_numbers():
    targets = slam_calibration.targets().set_index(["condition", "response", "measure"])
    assert targets.loc[("2 barmarker", "blue", "mean_rt"), "target"] == pytest.approx(0.5)
    assert targets.loc[("2 barmarker", "blue", "probability"), "target"] == 3 / 50
    assert targets.loc[("7 incongruent", "red", "mean_rt"), "se"] == pytest.approx(0.015)


def test_the_search_charges_the_table_fitted_weights_for_their_wrong_answers():
    fitted, robust = (
        slam_calibration.costs(ns.load("slam-stroop", weights=name).params, np.ones((1, 15)))
        for name in ("tables", "robust")
    )
    assert fitted["chi-square"] < robust["chi-square"] < fitted["wrong answers"]
    assert robust["wrong answers"] == robust["wrong order"] == 0


def test_the_search_leaves_the_defaults_for_a_distant_optimum(monkeypatch):
    def two_basins(weights, factors):  # The true costs take seconds for each set of weights.
        decay = weights["decay"]
        return {"cost": min(0.1 + abs(decay - 0.154), abs(decay - 0.8))}

    monkeypatch.setattr(slam_calibration, "costs", two_basins)
    found = ns.run("slam-calibration", generations=20).tables["searched-weights"]
    assert found.set_index("parameter").loc["decay", "found"] == pytest.approx(0.8, abs=0.02)


def test_people_stand_beside_the_filtering_tables(report):
    assert report.tables["table-5"]["human_se"].dropna().tolist() == [15, 22, 28]
    paper = [557, 487, 517, 608, 511, 541, 632, 543, 559, 520, 499, 490]
    people = [541, 474, 475, 624, 568, 585, 624, 568, 585, 524, 500, 491]
    assert report.tables["people"]["r"][0] == pytest.approx(np.corrcoef(paper, people)[0, 1])


def test_the_calibration_pins_down_decay_and_predicts_held_out_tables():
    tables = ns.run("slam-calibration").tables
    weights = tables["weights"].set_index("parameter")
    assert len(weights) == 12
    assert weights.loc[["decay", "motor_excite"], "pinned_down"].all()
    assert not weights.loc[["up_inhibit", "motor_inhibit"], "pinned_down"].any()
    assert weights.loc["decay", "estimate"] == pytest.approx(0.39, abs=0.03)
    assert list(tables["by-table"]["table"]) == [1, 2, 3, 5, 7, 9, 11, 14]
    assert tables["held-out"]["z"].abs().median() < 1
