import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsim as ns

CONFLICT, SHARES = ["congruent", "incongruent"], [0.1, 0.3, 0.5, 0.7, 0.9]
DDM = ns.load("ddm", v=0.15, a=0.12, s_t=0.1)
HELD = {"fix": ["a", "v", "ter", "s_t"], "contaminants": 0}


def test_the_table_holds_the_datas_and_the_models_summaries(flanker):
    fit = ns.fit("spotlight", flanker, contaminants=0)
    table, prediction = fit.misfit.table().set_index(["condition", "source"]), ns.predict(fit.model)
    for name, own in flanker.groupby("condition", observed=True):
        right, wrong = (own["rt"][own["correct"] == correct] for correct in (True, False))
        observed = [own["correct"].mean(), *right.quantile(SHARES), wrong.median()]
        predicted = [
            prediction.probability(name, True),
            *prediction.quantiles(SHARES, name, True),
            prediction.quantiles(0.5, name, False),
        ]
        assert table.loc[name, "observed"].tolist() == pytest.approx(observed, nan_ok=True)
        assert table.loc[name, "predicted"].tolist() == pytest.approx(predicted, abs=0.001)
    assert "incongruent predicted" in repr(fit)
    assert ns.report(fit).tables["misfit"].equals(fit.misfit.table())


def test_predictions_include_contaminants_and_the_deadline():
    trials = ns.simulate(DDM, 500, seed=1)
    options = HELD | {"contaminants": 0.2, "contaminant_range": (0, 2), "deadline": 0.8}
    row = ns.fit(DDM, trials, **options).misfit.table().iloc[1]
    right, answered = (0.8 * ns.predict(DDM).cdf(0.8, correct=c) for c in (True, None))
    assert row["no_response"] == pytest.approx(1 - answered - 0.08)
    assert row["accuracy"] == pytest.approx((right + 0.04) / (answered + 0.08))


def test_with_nothing_fitted_it_is_the_plain_g_test():
    trials, prediction = ns.simulate(DDM, 3000, seed=1), ns.predict(DDM)
    observed, expected = [], []
    for correct in (True, False):
        rts = np.sort(trials["rt"][trials["correct"] == correct])
        below = np.ceil(np.round(np.multiply(SHARES, len(rts)), 9)).astype(int)
        edges = [0, *(rts[below - 1] + rts[below]) / 2, np.inf]
        observed += [*np.diff([0, *below, len(rts)])]
        expected += [*3000 * np.diff(prediction.cdf(edges, correct=correct))]
    statistic, p = stats.power_divergence(observed, expected, lambda_="log-likelihood")
    misfit = ns.fit(DDM, trials, **HELD).misfit
    assert misfit.statistic == pytest.approx(statistic, abs=0.01)
    assert (misfit.df, misfit.p) == (pytest.approx(11, abs=0.1), pytest.approx(p, abs=0.01))


def test_parameters_fitted_to_the_bins_take_a_degree_of_freedom_each():
    misfit = ns.fit(DDM, ns.simulate(DDM, 3000, seed=1), method="g2").misfit
    assert misfit.df == pytest.approx(11 - 4, abs=0.3)
    assert misfit.p == pytest.approx(stats.chi2.sf(misfit.statistic, 7), abs=0.03)


def test_p_is_uniform_under_the_true_model():
    fits = [
        ns.fit(DDM, ns.simulate(DDM, 400, seed), starts=1, contaminants=0) for seed in range(80)
    ]
    p = np.array([fit.misfit.p for fit in fits])
    assert (p < 0.05).sum() <= 8
    assert 28 <= (p < 0.5).sum() <= 52


def test_rts_timed_in_screen_frames_are_no_misfit():
    trials = ns.simulate(DDM, 4000, seed=1)
    assert ns.fit(DDM, trials.assign(rt=(trials["rt"] * 60).round() / 60)).misfit.p > 0.01


def test_a_wrong_model_says_so_even_when_it_wins():
    trials = ns.simulate("spotlight", 768, seed=1, conditions=CONFLICT).assign(
        subject=["a", "b"] * 768
    )
    rival = "ddm", {"vary": {"v": []}}
    result = ns.compare({"ddm": "ddm", "one drift": rival}, trials, folds=0, study=ns.Study(jobs=1))
    assert result.group()[["model", "misfits"]].iloc[0].tolist() == ["ddm", 2]
    assert "Even the best model, ddm, misfits 2 of 2" in repr(result)
    assert any("does not fit" in note for note in result.fits["ddm"]["a"].notes)
    table = result.misfit()
    assert table["source"].tolist() == ["observed", "ddm", "one drift"] * 2
    each = [fit.misfit.table()["q10"][3] for fit in result.fits["ddm"].values()]
    assert table["q10"][4] == pytest.approx(np.mean(each))
    assert ns.report(result).tables["misfit"].equals(table)


def test_a_covariate_is_pooled():
    levels = np.random.default_rng(0).uniform(0, 0.5, 150)
    source = DDM.set(**{f"v[{k}]": level for k, level in enumerate(levels)})
    trials = ns.simulate(source, 2, seed=1).assign(condition="dots", coherence=levels.repeat(2))
    fit = ns.fit(DDM, trials, fix={"v": ns.Factor("coherence"), "a": 0.12, "s_t": 0.1}, starts=1)
    table = fit.misfit.table()
    assert table["condition"].tolist() == ["dots"] * 2
    assert table["accuracy"][1] == pytest.approx(np.mean(1 / (1 + np.exp(-12 * levels))), abs=0.01)
    assert fit.misfit.p > 0.01


def test_trials_that_differ_can_be_read_in_parts(monkeypatch):
    trials = ns.simulate(DDM, 300, seed=1)
    trials = trials.assign(condition=["a", "b", "b"] * 100, coherence=np.linspace(0, 0.5, 300))
    options = {"fix": {"v": ns.Factor("coherence"), "a": 0.12, "s_t": 0.1}, "starts": 1}
    whole = ns.fit(DDM, trials, **options).misfit
    monkeypatch.setattr("netsim.likelihood.binned._MOST_TRIALS_AT_ONCE", 70)
    assert ns.fit(DDM, trials, **options).misfit[1:] == pytest.approx(whole[1:], rel=1e-6)


@pytest.mark.parametrize(("generator", "fits"), [("ddm", True), ("spotlight", False)])
def test_a_group(generator, fits):
    model = ns.load(generator)
    model = model.set(**{f"v[{name}]": 0.2 for name in CONFLICT}) if fits else model
    parts = [
        ns.simulate(model.set(ter=0.25 + 0.01 * k), 400, k, CONFLICT).assign(subject=str(k))
        for k in range(12)
    ]
    fit = ns.fit("ddm", pd.concat(parts), group=True, method="g2", fix="s_t", starts=1)
    assert (fit.misfit.p > 0.01) == fits
    medians = [part.query("correct and condition == 'congruent'")["rt"].median() for part in parts]
    assert fit.misfit.table()["q50"][0] == pytest.approx(np.mean(medians))
