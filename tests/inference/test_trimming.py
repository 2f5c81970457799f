"""Trimmed and timed-out trials give the parameters that made them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import netsim as ns
from netsim.cli import main
from netsim.inference.cuts import common_cut
from netsim.inference.options import Options

TRUTH = {"a": 0.16, "v": 0.12, "ter": 0.35}
MODEL, SERIAL = ns.load("ddm", **TRUTH), ns.Study(jobs=1)


@pytest.fixture(scope="module")
def whole():
    return ns.simulate(MODEL, 4000, seed=1)


def timed_out(trials, deadline):
    late = trials["rt"] > deadline
    return trials.assign(rt=trials["rt"].mask(late), correct=trials["correct"] & ~late)


def assert_true(fit, truth=TRUTH):
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < 3 * fit.estimates[name].se, name
    assert fit.misfit.p > 0.001


def kinds(fit):
    return [remark.kind for remark in fit.remarks]


@pytest.mark.parametrize("method", ["ml", "g2"])
@pytest.mark.parametrize(
    "limits", [{"max_rt": 1.5}, {"min_rt": 0.55, "max_rt": 2}, {"min_rt": 0.6}]
)
def test_limits_reach_the_likelihood(whole, limits, method):
    fit = ns.fit("ddm", ns.read_trials(whole, quiet=True, **limits), method=method)
    assert_true(fit)
    assert fit.truncation == {"default": (limits.get("min_rt", 0), limits.get("max_rt", np.inf))}
    assert ns.fit("ddm", whole, method=method, **limits).loglik == pytest.approx(fit.loglik)


def test_from_the_command_line(whole, tmp_path):
    whole[whole["rt"] < 1.5].to_csv(path := tmp_path / "trials.csv", index=False)
    found = {}
    for limit in ("1.5", "inf"):
        printed = CliRunner().invoke(main, ["fit", "ddm", str(path), "--max-rt", limit, "--csv"])
        header, row = (line.split(",") for line in printed.stdout.splitlines())
        found[limit] = float(row[header.index("a")])
    assert found["1.5"] == pytest.approx(0.16, abs=0.006)
    assert found["inf"] < 0.152


@pytest.mark.parametrize("method", ["ml", "g2"])
@pytest.mark.parametrize("count", [600, 4000])
def test_a_cut_made_beforehand_is_found_and_told(whole, count, method):
    fit = ns.fit("ddm", whole[:count].query("rt < 1.5"), method=method)
    assert_true(fit)
    assert fit.truncation["default"][1] == pytest.approx(1.5, abs=0.03)
    assert any("cut beforehand" in note for note in fit.notes)


@pytest.mark.parametrize("limit", [0.35, 0.337])
def test_a_cut_of_fast_trials_is_found_and_told(limit):
    model = ns.load("ddm", s_t=0.2, ter=0.35, a=0.1)
    trials = ns.simulate(model, 2000, seed=3).query("rt > @limit")
    fit, unaware = ns.fit("ddm", trials), ns.fit("ddm", trials, min_rt=0)
    assert fit.truncation["default"] == pytest.approx((limit, np.inf), abs=0.002)
    assert fit.estimates["s_t"].low < 0.2 < fit.estimates["s_t"].high
    assert unaware.estimates["s_t"].high < 0.18
    assert any("begin abruptly" in note and "min_rt=0" in note for note in fit.notes)
    assert "fastest RTs appeared to have been removed" in " ".join(str(ns.methods(fit)).split())


def test_an_abrupt_start_or_a_model_that_is_too_fast_is_no_cut():
    waits = np.random.default_rng(1).exponential(0.2, 1500)
    at_once = pd.DataFrame({"rt": 0.3 + waits, "correct": np.arange(1500) % 9 > 0})
    assert not ns.fit("lognormal-race", at_once, starts=1).truncation
    late = ns.simulate(ns.load("ddm", a=0.08), 400, seed=1)
    late["rt"] += 0.501 - late["rt"].min()
    assert not ns.fit("ddm", late, fix={"ter": 0.2, "s_t": 0}, starts=1).truncation


def test_a_fast_cut_that_only_the_whole_study_shows():
    trials = ns.simulate(ns.load("ddm", s_t=0.2, ter=0.3, a=0.1), 15_000, seed=4)
    trials["subject"] = np.arange(len(trials)) % 50
    options, kept = Options.of({}), trials[trials["rt"] > 0.25]
    assert len(trials) - len(kept) < 3 * 50
    assert common_cut(kept, options) == {"default": (0.25, np.inf)}
    assert not common_cut(trials, options)
    assert not common_cut(kept.assign(trimmed_below=0.25), options)


def test_a_cut_for_each_condition():
    model = MODEL.set(**{"v[hard]": 0.05, "v[easy]": 0.3})
    trials = ns.simulate(model, 1500, seed=2)
    rts = trials.groupby("condition", observed=True)["rt"]
    fit = ns.fit("ddm", trials[trials["rt"] < rts.transform("mean") + 1.5 * rts.transform("std")])
    assert_true(fit, {"a": 0.16, "v[hard]": 0.05, "v[easy]": 0.3})
    assert fit.truncation["easy"][1] < 1 < fit.truncation["hard"][1]


def test_a_cut_that_only_the_whole_study_shows(whole):
    trials = whole.assign(subject=(whole.index % 25).astype(str)).query("rt < 1.8")
    fits = ns.fit("ddm", trials, starts=1, study=SERIAL)
    assert all("truncated" in kinds(fit) for fit in fits.values())
    assert fits.table()["a"].mean() == pytest.approx(0.16, abs=0.008)


@pytest.mark.parametrize("generator", ["spotlight", "slam"])
def test_whole_data_are_seldom_taken_for_cut_even_by_a_wrong_model(generator):
    model, conditions = ns.continuous(generator), ["congruent", "incongruent"]
    samples = [ns.simulate(model, 384, seed, conditions).dropna(subset="rt") for seed in range(12)]
    assert sum(bool(ns.fit("ddm", each, starts=1).truncation) for each in samples) <= 1


@pytest.mark.parametrize("method", ["ml", "chi2"])
def test_timeouts_are_censored_at_the_deadline_that_the_data_show(whole, method):
    trials = timed_out(whole, 1.5)
    fit, told = (ns.fit("ddm", trials, method=method, deadline=d) for d in (None, 1.5))
    assert_true(fit)
    assert (fit.trials, kinds(fit).count("censored")) == (4000, 1)
    assert fit.params["a"] == pytest.approx(told.params["a"], rel=0.002)
    assert fit.free == told.free == 4 + 2 * (method == "ml")


@pytest.mark.parametrize("column", ["condition", "block"])
def test_each_condition_or_block_shows_its_own_deadline(whole, column):
    parts = timed_out(whole[:2000], 0.8), timed_out(whole[2000:], 2)
    trials = pd.concat([part.assign(**{column: str(k)}) for k, part in enumerate(parts)])
    fit = ns.fit("ddm", trials, vary={"v": column})
    assert_true(fit, {"a": 0.16, "v[0]": 0.12, "v[1]": 0.12})
    assert "omissions" not in kinds(fit)


def test_a_deadline_for_each_trial(whole):
    deadlines = np.random.default_rng(0).uniform(0.6, 1.5, 1500)
    assert_true(
        ns.fit("ddm", timed_out(whole[:1500], deadlines).assign(response_deadline=deadlines))
    )


@pytest.mark.parametrize(("deadline", "limit"), [(2, 1.5), (1.2, 1.5)])
def test_timeouts_and_trimming_together(whole, deadline, limit):
    trials = timed_out(whole, deadline)
    assert_true(ns.fit("ddm", trials, max_rt=limit))
    assert_true(ns.fit("ddm", trials, max_rt=limit, deadline=deadline))


def test_omissions_are_not_taken_for_slow_decisions(whole):
    is_missed = np.random.default_rng(0).random(4000) < 0.05
    fit = ns.fit("ddm", timed_out(whole, np.where(is_missed, 0, np.inf)))
    assert_true(fit)
    assert (fit.free, fit.contaminants) == (7, pytest.approx(0.05, abs=0.012))
    assert "omissions" in kinds(fit)


def test_no_deadline_is_guessed_where_the_model_itself_stays_silent():
    net = ns.Network("fading", step=0.01, duration=0.3)
    unit = net.module("unit", ["x"], lambda state, net: net)
    net.respond(ns.hazards({"x": unit["x"]}), nondecision=ns.Param("ter", 0.3, (0, 1)))
    net.condition("on", ns.stimulus(unit, ns.Param("chance", 0.04, (0.01, 0.2))), correct="x")
    trials = ns.simulate(ns.continuous(net), 300, seed=1)
    fit = ns.fit(net, trials, starts=1)
    assert fit.procedure.deadlines == pytest.approx([3 * trials["rt"].max()] * 2)
    timed_out = ns.fit(net, trials.assign(rt=trials["rt"].where(trials["rt"] < 0.45)), starts=1)
    assert timed_out.procedure.deadlines == pytest.approx([0.45] * 2, abs=0.01)


def test_go_no_go():
    trials = ns.simulate(MODEL.set(**{"v[go]": 0.2, "v[nogo]": 0.12}), 2000, seed=3)
    is_go = trials["condition"] == "go"
    responded = (trials["correct"] == is_go) & (trials["rt"] < 1.5)
    trials = trials.assign(rt=trials["rt"].where(responded), correct=responded == is_go)
    assert_true(ns.fit("ddm", trials), {"a": 0.16, "ter": 0.35, "v[go]": 0.2, "v[nogo]": 0.12})


def test_all_contenders_share_the_best_ones_verdict_on_a_cut(whole):
    trials = whole[:600].query("rt < 1.5")
    # It expects almost nothing beyond 1.5 s.
    hasty = "ddm", {"fix": {"a": 0.08, "v": 0.3, "ter": 0.5, "s_t": 0.2}}
    assert ns.fit(hasty[0], trials, **hasty[1]).truncation == {}
    fits = ns.compare({"true": "ddm", "hasty": hasty}, trials, folds=0, study=SERIAL).fits
    assert fits["hasty"]["all"].truncation == fits["true"]["all"].truncation != {}


def test_a_double_pass_of_trimmed_trials():
    model = ns.split_eta(MODEL.set(v=0.15), external=0.15, internal=0.05)
    trials = ns.read_trials(ns.simulate(model, 1200, seed=1, passes=2), max_rt=1.2, quiet=True)
    result = ns.double_pass(trials, fix=["s_z", "s_t"], contaminants=0)
    assert result.parameters()["a"].item() == pytest.approx(0.16, abs=0.01)
    row = result.table().iloc[0]
    assert row["eta_external_low"] < 0.15 < row["eta_external_high"]
