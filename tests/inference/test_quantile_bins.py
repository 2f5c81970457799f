import numpy as np
import pandas as pd
import pytest

import netsim as ns

DDM, SHARES = ns.load("ddm", v=0.2, a=0.12, ter=0.3), [0.1, 0.3, 0.5, 0.7, 0.9]


def chances(fit, correct, edges):
    return np.diff(ns.predict(fit.model).cdf([0, *edges, np.inf], correct=correct))


def by_hand(fit, people, error_shares):
    """Observed counts and expected proportions, for one person or averaged over several."""
    observed, expected = [], []
    for correct, shares in ((True, SHARES), (False, error_shares)):
        rts = [each["rt"][each["correct"] == correct] for each in people]
        edges = np.mean([np.quantile(own, shares) for own in rts], axis=0) if shares else []
        share = np.mean([len(own) / len(each) for own, each in zip(rts, people, strict=True)])
        observed += [*sum(map(len, people)) * share * np.diff([0, *shares, 1])]
        expected += [*chances(fit, correct, edges)]
    return np.array(observed), np.array(expected)


@pytest.mark.parametrize("method", ["chi2", "g2"])
@pytest.mark.parametrize(("errors", "shares"), [(11, SHARES), (10, [0.5]), (5, [0.5]), (4, [])])
def test_statistics_and_bic(simple, method, errors, shares):
    trials = pd.concat([simple.query("correct")[:150], simple.query("not correct")[:errors]])
    fit = ns.fit(DDM, trials, method=method, fix="s_t")
    observed, proportions = by_hand(fit, [trials], shares)
    expected = proportions * len(trials)
    statistics = {
        "chi2": ((observed - expected) ** 2 / expected).sum(),
        "g2": 2 * (observed * np.log(observed / expected)).sum(),
    }
    assert fit.statistic == pytest.approx(statistics[method], abs=0.01)
    bic = -2 * (observed * np.log(proportions)).sum() + 3 * np.log(len(trials))
    assert fit.bic == pytest.approx(bic, abs=0.01)


def test_group_quantiles_are_averaged_not_pooled():
    people = [
        ns.simulate(DDM.set(ter=ter), count, seed=count).assign(subject=str(ter))
        for ter, count in ((0.2, 600), (0.5, 1200))
    ]
    fit = ns.fit(DDM, pd.concat(people), method="g2", group=True)
    observed, proportions = by_hand(fit, people, SHARES)
    g2 = 2 * (observed * np.log(observed / 1800 / proportions)).sum()
    assert fit.statistic == pytest.approx(g2, abs=0.01)
    assert fit.params["ter"] == pytest.approx(0.35, abs=0.01)


def test_tied_quantiles_share_a_bin():
    trials = ns.simulate(DDM.set(v=0.35, a=0.08), 1000, seed=1)
    coarse = trials.assign(rt=trials["rt"].round(1))
    assert coarse.query("correct")["rt"].quantile(SHARES).nunique() < 5
    fit = ns.fit(DDM, coarse, method="chi2", fix="s_t")
    assert fit.statistic < 200
    assert fit.params["a"] == pytest.approx(0.08, rel=0.3)


def test_no_errors_at_all(simple):
    fit = ns.fit(DDM, simple.query("correct")[:100], method="g2")
    assert ns.predict(fit.model).probability(correct=True) > 0.98


def test_a_deadline_adds_a_bin_for_no_response(simple):
    fit = ns.fit(DDM, simple, method="g2", deadline=0.6)
    late = ns.predict(fit.model).summary()["no_response"].item()
    assert late == pytest.approx((simple["rt"] > 0.6).mean(), abs=0.02)
