import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsim as ns
from netsim.inference.intervals.boundary import lower_limit

CONFLICT, SERIAL = ["congruent", "incongruent"], ns.Study(jobs=1)
DROP = stats.chi2.ppf(0.95, 1) / 2


def drop(fit, refit):
    """The fall in log likelihood, less the allowance for a larger spread that the manual states."""
    name, least = ("sd_t", 0.01) if "sd_t" in fit.estimates else ("s_t", 0.01 * 12**0.5)
    ratio = np.hypot(refit.params[name], least) / np.hypot(fit.params[name], least)
    return fit.loglik - refit.loglik - max(np.log(ratio), 0)


def test_with_one_parameter_the_limits_are_where_the_likelihood_has_dropped(simple):
    model = ns.load("ddm", a=0.12, ter=0.3)
    fit = ns.fit(model, simple, fix=["a", "ter", "s_t"], contaminants=0)
    v = fit.estimates["v"]
    at_limits = ns.loglik(model, simple, {"v": [v.low, v.high]}).sum(axis=1)
    assert fit.loglik - at_limits == pytest.approx([DROP] * 2, abs=0.01)
    # The log likelihood is a parabola in the drift, with curvature (total decision time) / s².
    assert v.se == pytest.approx(0.1 / np.sqrt((simple["rt"] - 0.3).sum()), rel=0.005)


@pytest.mark.parametrize(
    ("name", "parameter", "fix"),
    [
        ("spotlight", "ter", {}),
        ("spotlight", "p", {}),
        ("spotlight", "sd_a", {}),
        ("dual-process", "t_s", {"s_t": 0}),  # Its likelihood has a kink at every trial.
        ("dmc", "tau", {}),
    ],
)
def test_a_refit_at_a_limit_is_worse_by_the_critical_amount(name, parameter, fix):
    trials = ns.simulate(ns.load(name, **{"s_t": 0.1 * (name != "dmc")} | fix), 384, 3, CONFLICT)
    fit = ns.fit(name, trials, fix=fix)
    is_open = any(f"upper limit on {parameter}" in note for note in fit.notes)
    for limit in fit.estimates[parameter][2 : 4 - is_open]:
        refit = ns.fit(fit.model, trials, fix=fix | {parameter: limit})
        assert drop(fit, refit) == pytest.approx(DROP, abs=0.25)


def test_a_reported_ratio_on_a_ridge_is_profiled_too(flanker):
    fit = ns.fit("spotlight", flanker)
    for limit in fit.estimates["sd_a_over_r_d"][2:]:
        refit = ns.fit(
            "spotlight", flanker, fix={"r_d": ns.Param("sd_a") / limit}, bounds={"sd_a": (0.1, 15)}
        )
        assert drop(fit, refit) == pytest.approx(DROP, abs=0.25)


def test_an_estimate_at_zero_has_an_interval_from_there():
    trials = ns.simulate(ns.load("ddm", v=0.2), 1000, seed=0)
    fit = ns.fit("ddm", trials, free="eta", fix="s_t")
    eta = fit.estimates["eta"]
    assert eta.low == eta.value == 0 < eta.high
    refit = ns.fit("ddm", trials, fix={"eta": eta.high, "s_t": 0})
    assert drop(fit, refit) == pytest.approx(DROP, abs=0.1)


@pytest.mark.parametrize(("estimate", "limit"), [(1.7, 0.06), (2, 0.35), (2.5, 0.77), (3, 1.14)])
def test_lower_limits_near_zero_are_those_of_feldman_and_cousins_table_10(estimate, limit):
    assert lower_limit(estimate) == pytest.approx(limit, abs=0.01)


def test_a_spreads_interval_leaves_zero_when_a_one_sided_test_would():
    """With a gain of 1.35 to 1.92 over no spread, Wilks's interval would still reach 0."""
    gains, lows = [], []
    for seed in range(30):
        trials = ns.simulate(ns.load("ddm", eta=0.1), 400, seed=seed)
        fit = ns.fit("ddm", trials, free="eta", fix="s_t", contaminants=0)
        gains.append(fit.loglik - ns.fit("ddm", trials, fix="s_t", contaminants=0).loglik)
        lows.append(fit.estimates["eta"].low)
    gains, critical = np.array(gains), stats.chi2.ppf(0.9, 1) / 2
    assert ((gains > critical) & (gains < DROP)).any()
    assert (np.array(lows) > 0).tolist() == (gains > critical).tolist()


def test_an_interval_that_the_data_leave_open_says_so():
    trials = ns.simulate(ns.load("spotlight", s_t=0.1), 100, 2, CONFLICT)
    fit = ns.fit("spotlight", trials)
    assert fit.estimates["sd_a"].high > 5  # Past the range that was searched.
    assert any(note.startswith("The data put no upper limit on sd_a") for note in fit.notes)


def test_coverage_on_the_spotlights_ridge():
    table = ns.recover("spotlight", 200, 30, seed=1, study=SERIAL).table()
    assert table["coverage"].min() >= 0.8
    assert table["coverage"].mean() >= 0.9


def test_coverage_on_slams_rough_likelihood():
    assert ns.recover("slam-stroop", 768, 4, study=SERIAL).table()["coverage"].mean() >= 0.85


def test_many_conditions():
    drifts = {f"v[{k}]": 0.1 + 0.01 * k for k in range(30)}
    trials = ns.simulate(ns.load("ddm", s_t=0.1).set(**drifts), 60, seed=1)
    fit = ns.fit("ddm", trials)
    assert (
        np.mean([fit.estimates[k].low < v < fit.estimates[k].high for k, v in drifts.items()]) > 0.8
    )
    refit = ns.fit("ddm", trials, fix={"a": fit.estimates["a"].high})
    assert drop(fit, refit) == pytest.approx(DROP, abs=0.25)
    v, is_held = ns.Param("v", 0.2, (-1, 1)), ns.Factor("is_held")
    others = trials.assign(is_held=1 * (trials["condition"] == "7"))
    others["level"] = others["condition"].astype(str).replace("7", "8")
    model = ns.diffusion(v + is_held * (fit.estimates["v[7]"].low - v))
    refit = ns.fit(model, others, vary={"v": "level"})
    assert drop(fit, refit) == pytest.approx(DROP, abs=0.25)


def people(seed, count=16, trials=200):
    """They differ in their bounds, and are split at random."""
    rng = np.random.default_rng(seed)
    separations = rng.normal(0.13, 0.02, count)
    parts = [
        ns.simulate(ns.load("ddm", a=a, v=0.2), trials, seed=100 * seed + k)
        for k, a in enumerate(separations)
    ]
    table = pd.concat(part.assign(subject=str(k), sham="xy"[k % 2]) for k, part in enumerate(parts))
    return table, separations


GROUP = {"group": True, "method": "g2", "fix": "s_t", "starts": 1}


def test_a_groups_interval_is_about_that_of_a_mean_over_people():
    trials, separations = people(1, trials=600)
    a = ns.fit("ddm", trials, **GROUP).estimates["a"]
    low, high = stats.t.interval(0.95, 15, separations.mean(), stats.sem(separations))
    assert a.high - a.low == pytest.approx(high - low, rel=0.2)
    resampled = ns.fit("ddm", trials, bootstrap=40, study=SERIAL, **GROUP)
    assert resampled.intervals == "40 bootstrap resamplings of people"
    assert resampled.estimates["a"].se == pytest.approx(stats.sem(separations), rel=0.35)


def test_people_who_differ_only_in_speed_give_students_interval():
    one, shifts = ns.simulate("ddm", 400, seed=1), np.array([0, 0.01, 0.04, 0.07])
    trials = pd.concat([one.assign(rt=one["rt"] + by, subject=k) for k, by in enumerate(shifts)])
    ter = ns.fit("ddm", trials, **GROUP | {"fix": ["a", "v", "s_t"]}).estimates["ter"]
    assert ter.high - ter.value == pytest.approx(
        stats.t.ppf(0.975, 3) * stats.sem(shifts), rel=0.03
    )


def test_sham_groups_rarely_part():
    fits = [ns.fit("ddm", people(k)[0], vary={"a": "sham"}, **GROUP) for k in range(8)]
    pairs = [(fit.estimates["a[x]"], fit.estimates["a[y]"]) for fit in fits]
    assert sum(x.high < y.low or y.high < x.low for x, y in pairs) <= 1


def test_a_spike_from_tied_rts_does_not_shrink_the_intervals(shared_data):
    trials = ns.read_trials(shared_data / "flanker_ulrich2015.csv", quiet=True)
    own = trials[trials["subject"].astype(str) == "11"]
    fit = ns.fit("dmc", own, free="s_t")
    # Even with all else known, a drift's error is s over the root of the total decision time.
    least = 0.1 / np.sqrt((own["rt"] - fit.params["ter"]).sum())
    assert least < fit.estimates["mu_c"].se < 5 * least
