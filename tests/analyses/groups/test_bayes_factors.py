import numpy as np
import pytest
from scipy import integrate, stats

import netsim as ns
from netsim.analyses.groups import bayes_factors as module


def exact_factor(trials):
    """The ratio of marginal likelihoods, with the spread between people integrated out."""
    people = trials.assign(end=0.129 * (trials["correct"] - 0.5), time=trials["rt"] - 0.301)
    sums = people.groupby("subject")[["end", "time"]].sum()
    drifts, variances = sums["end"] / sums["time"], 0.1**2 / sums["time"]
    sides = np.arange(12) % 2 - 0.5

    def marginal(effect):
        def given(sd):
            covariance = np.diag(variances + sd**2) + 0.2**2 + effect**2 * np.outer(sides, sides)
            density = stats.multivariate_normal.pdf(drifts, np.full(12, 0.3), covariance)
            return density * stats.t.pdf(sd, 4, scale=0.05)

        return integrate.quad(given, 0, 0.5, points=[0.05])[0]

    return marginal(0.1) / marginal(0)


def test_against_the_ratio_of_marginal_likelihoods(trials, pooled):
    (row,) = ns.bayes_factors(pooled).itertuples()
    assert (row.parameter, row.term, row.prior_sd) == ("v", "age[b]", pytest.approx(0.1))
    assert 0 < row.error < 0.15
    assert row.bayes_factor == pytest.approx(exact_factor(trials), rel=3 * row.error)


def test_the_extrapolation_is_near_it_too(trials, pooled, monkeypatch):
    monkeypatch.setattr(module, "_LARGEST_ERROR", 0)
    (row,) = ns.bayes_factors(pooled).itertuples()
    assert np.isnan(row.error)
    assert row.bayes_factor == pytest.approx(exact_factor(trials), rel=0.4)


def test_every_effect_in_the_table_has_its_weights(split):
    draws = split.draws().groupby(["parameter", "term"])["value"]
    effects = list(module.effects_of(split.setup))
    for effect in effects:
        own = np.einsum("ts,cdts->cd", effect.weights, split.posterior.coefficients).ravel()
        assert own == pytest.approx(draws.get_group(effect[:2]).to_numpy(), abs=1e-6)
    table = ns.bayes_factors(split).set_index("term")
    assert len(table) == len(effects) == 4
    assert table.loc["condition[incongruent]", "bayes_factor"] > 10
    assert table.loc["condition[incongruent]:age[b]", "bayes_factor"] < 1


def test_a_ratio_and_a_covariate(trials):
    aged = trials.assign(years=20 + 3 * trials["subject"])
    prior = ns.hierarchical("spotlight", aged, between="years", prior_only=True)
    weights = {e.parameter: e.weights for e in module.effects_of(prior.setup)}
    assert weights["a"][1].tolist() == [name == "a" for name in prior.names]  # For one SD of age.
    assert weights["sd_a_over_r_d"] == pytest.approx(weights["sd_a"] - weights["r_d"], abs=0.01)
    with pytest.raises(ns.ModelError, match="from the prior"):
        ns.bayes_factors(prior)


def test_grades():
    grades = [module._grade(factor) for factor in (0.005, 0.2, 0.5, 2.9, 10, 50)]
    assert grades[:3] == ["extreme against", "moderate against", "inconclusive"]
    assert grades[3:] == ["inconclusive", "strong for", "very strong for"]
