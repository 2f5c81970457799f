import matplotlib.pyplot as plt
import numpy as np
import pytest
from click.testing import CliRunner

import netsim as ns
from netsim.cli import main

SERIAL = ns.Study(jobs=1)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def check(pooled, split):
    return ns.predictive({"pooled": pooled, "split": split}, draws=40, study=SERIAL)


def test_the_observed_measures_are_the_usual_summaries(check, trials):
    table, old = check.table().query("model == 'split'"), trials.query("age == 'b'")

    def own(measure, condition="incongruent, b"):
        return table[(table["measure"] == measure) & (table["condition"] == condition)]

    each = ns.quantiles(old, by_subject=True).query("condition == 'incongruent' and correct")
    expected = each.groupby("quantile")["rt"].agg(["mean", "sem"])
    assert own("rt")[["observed", "se"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert own("delta", "b")["observed"].tolist() == pytest.approx(ns.delta(old)["delta"].tolist())
    bins = ns.conditional_accuracy(old).query("condition == 'incongruent'")["accuracy"]
    assert own("conditional_accuracy")["observed"].tolist() == pytest.approx(bins.tolist())
    assert own("accuracy")["observed"].item() == pytest.approx(bins.mean())
    assert own("no_response").empty


def test_the_wrong_model_misses_the_data(check):
    table = check.table().set_index(["model", "measure", "condition"]).sort_index()
    assert table.loc[("pooled", "accuracy", "incongruent, a"), "p"].item() > 0.95
    assert 0.05 < table.loc[("split", "accuracy", "incongruent, a"), "p"].item() < 0.95
    misses = check.misses()["model"]
    assert (misses == "split").sum() <= 0.1 * len(table.loc["split"]) < (misses == "pooled").sum()


def test_a_row_of_panels_for_each_model_with_error_bars(check):
    panels = ns.plots.predictive(check)
    assert [panel.get_title() for panel in panels] == ["pooled"] * 3 + ["split"] * 3
    rows = check.table().query("model == 'split' and measure == 'rt'")[:5]
    bars = np.array(panels[3].containers[0].lines[2][0].get_segments())[..., 1]
    assert bars[:, 1] == pytest.approx((rows["observed"] + rows["se"]).to_numpy())


def test_the_prior_is_far_wider(check, pooled):
    prior = ns.predictive(pooled.prior(200), draws=40, study=SERIAL)
    wide, narrow = (each.table().query("measure == 'accuracy'").iloc[0] for each in (prior, check))
    assert wide["high"] - wide["low"] > 4 * (narrow["high"] - narrow["low"])
    assert ns.plots.predictive(prior)[0].get_yscale() == "log"
    with pytest.raises(ns.ModelError, match="separate calls"):
        ns.predictive([pooled, pooled.prior(200)])


def test_effects_shrinkage_and_traces(pooled, trials):
    row = pooled.table().set_index("term").loc["age[b]"]
    (panel,) = ns.plots.effects(pooled)
    assert panel.collections[0].get_segments()[0][:, 0] == pytest.approx([row["low"], row["high"]])
    (panel,) = ns.plots.shrinkage(pooled)
    alone, together = np.array([line.get_ydata() for line in panel.lines[:12]]).T
    sums = trials.assign(end=trials["correct"] - 0.5, time=trials["rt"] - 0.301).groupby("subject")
    assert alone == pytest.approx(0.129 * sums["end"].sum() / sums["time"].sum(), abs=1e-3)
    assert together == pytest.approx(pooled.people()["mean"])
    assert [len(panel.lines) for panel in ns.plots.traces(pooled, "v")] == [4, 4, 4]
    with pytest.raises(ns.UnknownNameError, match="ter"):
        ns.plots.traces(pooled, "ter")


def test_a_saved_fit_is_reported_with_or_without_its_trials(pooled, trials, tmp_path):
    pooled.save(tmp_path / "fit.json")
    saved = ns.load_fit(tmp_path / "fit.json")
    assert list(ns.report(saved).tables) == ["group", "priors"]
    assert list(ns.report(saved, trials).tables) == ["group", "bayes-factors", "priors"]
    (check,) = (
        b for b in ns.report(saved, trials)._blocks if getattr(b, "name", 0) == "predictive"
    )
    assert "the data are outside the posterior's 95% interval in" in check.caption


@pytest.fixture(scope="module")
def command(trials, tmp_path_factory):
    path = tmp_path_factory.mktemp("trials") / "trials.csv"
    trials.assign(half=np.arange(len(trials)) % 2 + 1).to_csv(path, index=False)
    held = "--fix a,ter,s_t --contaminants 0 --max-rt inf --seed 1 --jobs 1"
    return lambda line: CliRunner().invoke(
        main,
        [word.replace("FILE", str(path)) for word in f"hierarchical ddm {line} {held}".split()],
    )


def test_the_command_is_the_same_fit(command, pooled):
    priors = "--prior v.centre=0.3:0.2 --prior v.spread=0.05 --prior v.effect=0.1"
    header, *rows = command(f"FILE --between age --vary v= {priors} --csv").stdout.splitlines()
    assert header == "parameter,term,mean,sd,low,high,rhat,ess"
    table = pooled.table()  # The file's RTs may differ in their last digit.
    assert [float(row.split(",")[2]) for row in rows] == pytest.approx(table["mean"], abs=0.004)


@pytest.mark.parametrize("tasks", ["FILE --tasks-by half", "--task 1=FILE --task 2=FILE"])
def test_several_tasks(command, tasks):
    printed = command(f"{tasks} --prior-only --prior 2.v.centre=0.7:0.01").stdout
    assert "1.v[congruent]" in printed
    assert "0.680" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "either FILE"),
        ("FILE --between agee", "age"),
        ("FILE --task-model a=dmc", "is for --task"),
        ("FILE --tasks-by half --task-model 3=dmc", "no task '3'"),
        ("FILE --prior v=1", "v.centre"),
        ("FILE --prior v.center=1:1", "centre"),
        ("FILE --prior v.centre=1", "(value, SD)"),
        ("FILE --prior v.spread=wide", "takes numbers"),
        ("FILE --method g2", "No such option"),
    ],
)
def test_mistakes(command, line, message):
    result = command(line)
    assert result.exit_code
    assert message in result.stderr


def test_a_fit_is_a_pilot_for_a_power_analysis(split):
    plan = {"subjects": 5, "trials": 40, "pool": 24, "study": SERIAL}
    found = ns.power(split, {"v": 0.1}, spread={"v[congruent]": 0.2}, **plan).population
    table = split.table().set_index(["parameter", "term"])["mean"]
    assert found["parameter"].tolist() == ["v[congruent]", "v[incongruent]"]
    assert found["centre"].tolist() == pytest.approx(table[:, "centre"].tolist(), abs=0.005)
    assert found["spread"].tolist() == [0.2, table["v[incongruent]", "spread"]]
