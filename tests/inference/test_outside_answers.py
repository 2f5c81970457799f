import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import netsim as ns

BOUNDS = {"light": "upper", "dark": "lower"}


@pytest.mark.parametrize(("row", "s"), [*((row, 0.1) for row in range(6)), (0, 1), (3, 1)])
def test_rtdists_fits_of_ratcliff_and_rouder(shared_data, row, s):
    theirs = pd.read_csv(shared_data / "rr98_wiener_fits.csv").iloc[row]
    trials = pd.read_csv(shared_data / "twochoice_rr98.csv").query(
        "outlier == 0 and subject == @theirs.subject and condition == @theirs.condition"
    )
    fit = ns.fit(
        ns.load("ddm", s=s), trials,
        free="z", vary={"v": "strength_bin"}, by_response=BOUNDS, contaminants=0,
        fix="s_t", max_rt=np.inf,
    )  # fmt: skip
    assert fit.loglik == pytest.approx(-theirs.objective, abs=0.01)
    assert fit.params["a"] / s == pytest.approx(theirs.a, rel=0.002)
    assert fit.params["z"] == pytest.approx(theirs.z, abs=0.002)
    for level in range(1, 6):
        assert fit.params[f"v[{level}]"] / s == pytest.approx(theirs[f"v_{level}"], abs=0.02)


def test_roitman_optimum(shared_data):
    trials = pd.read_csv(shared_data / "twochoice_roitman2002.csv")
    trials = trials.query("subject == 1 and 0.1 < rt < 1.65").eval("coherence = condition")
    drift = ns.Param("k", 5, (0, 30)) * ns.Factor("coherence")
    fit = ns.fit(
        ns.load("ddm", s=1),
        trials,
        fix={"v": drift, "s_t": 0},
        contaminants=0.02,
        contaminant_range=(0, 2),
        max_rt=np.inf,
    )
    assert fit.loglik == pytest.approx(-205.49, abs=0.01)
    found = fit.params["k"], fit.params["a"] / 2, fit.params["ter"]
    assert found == pytest.approx((10.308, 0.746, 0.308), rel=0.002)


def test_sd_a_varies_by_spacing(shared_data):
    trials = pd.read_csv(shared_data / "flanker_schaefer2025.csv").query("subject == 1")
    model = ns.load("spotlight")
    plain, varied = ns.fit(model, trials), ns.fit(model, trials, vary={"sd_a": "spacing"})
    assert varied.free == plain.free + 1
    assert varied.loglik >= plain.loglik - 0.01
    assert {"sd_a[narrow]", "sd_a[wide]", "sd_a_over_r_d[wide]"} <= set(varied.estimates)


def wiener(rts, correct, v, a, ter, s=0.1):
    """The large-time series for a start midway."""
    v, a, k = np.where(correct, v, -v) / s, a / s, np.arange(1, 400)[:, None]
    t = np.maximum(rts - ter, 1e-3)
    series = (k * np.sin(k * np.pi / 2) * np.exp(-((k * np.pi / a) ** 2) * t / 2)).sum(axis=0)
    return np.pi / a**2 * np.exp(v * a / 2 - v**2 * t / 2) * series * (rts > ter)


def test_log_likelihood_and_share_of_contaminants(simple):
    trials = simple.assign(rt=np.where(simple.index < 20, simple["rt"] * 9, simple["rt"]))
    fit = ns.fit(ns.load("ddm"), trials, fix="s_t")
    rts, median = trials["rt"].to_numpy(), trials["rt"].median()
    model = wiener(rts, trials["correct"], *(fit.params[name] for name in ("v", "a", "ter")))
    guesses = np.clip((0.9 - rts / median) / 0.6, 0, 1) / (0.6 * median)
    end = np.clip(1.1 * np.quantile(rts, 0.995), 4 * median, 20 * median)
    lapses = 0.94 / end * np.minimum(1, (end / rts) ** (1 / 0.06))
    lapses = np.maximum(lapses, 1e-3 * median / (median + rts) ** 2)

    def loss(shares):
        return -np.log((1 - sum(shares)) * model + shares @ np.array([guesses, lapses]) / 2).sum()

    best = optimize.minimize(loss, [0.01, 0.01], bounds=[(1e-9, 0.25)] * 2, method="Nelder-Mead")
    assert fit.loglik == pytest.approx(-best.fun, abs=0.01)
    assert fit.contaminants == pytest.approx(sum(best.x), abs=5e-4)
    assert (fit.free, fit.aic) == (5, pytest.approx(10 - 2 * fit.loglik))
    assert fit.bic == pytest.approx(5 * np.log(1000) - 2 * fit.loglik)


@pytest.mark.parametrize("span", [(0.05, 4), (0.05, 0.3)], ids=["lapses", "guesses"])
def test_contaminants_do_not_pass_for_drift_variability(span):
    model, rng = ns.load("ddm", a=0.144, eta=0.15), np.random.default_rng(0)
    for name, v in {"hard": 0.04, "easy": 0.2}.items():
        model.condition(name, v=v)
    trials = ns.simulate(model, 4000, seed=1)
    is_stray = rng.random(8000) < 0.05
    trials["rt"] = np.where(is_stray, rng.uniform(*span, 8000), trials["rt"])
    trials["correct"] = np.where(is_stray, rng.random(8000) < 0.5, trials["correct"])
    fit = ns.fit(ns.load("ddm"), trials, free="eta")
    assert fit.params["eta"] == pytest.approx(0.15, abs=0.04)
    assert fit.params["a"] == pytest.approx(0.144, rel=0.08)


def test_censored_trials_count_with_the_mass_past_the_deadline(simple):
    fit = ns.fit(ns.load("ddm"), simple, deadline=0.55, contaminants=0, fix="s_t")
    values = [fit.params[name] for name in ("v", "a", "ter")]
    early, grid = simple[simple["rt"] <= 0.55], np.linspace(0.55, 8, 6000)
    late = sum(np.trapezoid(wiener(grid, c, *values), grid) for c in (True, False))
    answered = np.log(wiener(early["rt"].to_numpy(), early["correct"], *values)).sum()
    assert len(early) < 700
    assert fit.loglik == pytest.approx(answered + (1000 - len(early)) * np.log(late), abs=0.02)
    assert values == pytest.approx([0.2, 0.12, 0.3], rel=0.1)

    blanked = simple.assign(rt=early["rt"], correct=simple["correct"] & (simple["rt"] <= 0.55))
    assert (
        ns.fit(ns.load("ddm"), blanked, deadline=0.55, contaminants=0, fix="s_t").loglik
        == fit.loglik
    )
    shown = ns.fit(ns.load("ddm"), blanked, fix="s_t")
    assert shown.trials == 1000
    assert [shown.params[name] for name in ("v", "a", "ter")] == pytest.approx(values, rel=0.01)
