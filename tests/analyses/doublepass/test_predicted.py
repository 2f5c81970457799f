import numpy as np
import pytest
from scipy import integrate, special, stats

import netsim as ns


def test_against_the_closed_form_given_the_drift():
    a, v, eta = 0.12, 0.1, 0.15

    def mean(function):
        return integrate.quad(lambda u: function(u) * stats.norm.pdf(u, v, eta), -1.01, 1.2)[0]

    def right(u):
        return special.expit(u * a / 0.01)

    def time(u):
        return a / (2 * u) * np.tanh(u * a / 0.02)

    def variance(u):
        k = u * a / 0.02
        return a * 0.01 / (2 * u**3) * (np.tanh(k) - k / np.cosh(k) ** 2)

    between = mean(lambda u: time(u) ** 2) - mean(time) ** 2
    correlation = (between + 0.5 * 0.2**2 / 12) / (between + mean(variance) + 0.2**2 / 12)
    model = ns.load("ddm", a=a, v=v, eta=eta, eta_shared=1, s_t=0.2, s_t_shared=0.5)
    row = ns.agreement(model).iloc[0]
    assert row["accuracy"] == pytest.approx(mean(right), abs=1e-5)
    assert row["agreement"] == pytest.approx(
        mean(lambda u: right(u) ** 2 + right(-u) ** 2), abs=1e-5
    )
    assert row["rt_correlation"] == pytest.approx(correlation, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "condition", "values"),
    [
        ("ddm", "default", {"v": 0.1, "s_z": 0.05, "s_t": 0.2, "s_t_shared": 0.5}),
        ("ddm", "default", {"v": 0.1, "deadline": 0.6}),
        ("spotlight", "incongruent", {}),
        ("dstp", "incongruent", {}),
    ],
)
def test_against_simulation(name, condition, values):
    model = ns.split_eta(ns.load(name).set(**values), 0.2, 0.1)
    row = ns.agreement(model, condition).iloc[0]
    trials = ns.simulate(model, 60_000, 1, condition, passes=2)
    rts, correct = (trials[c].to_numpy().reshape(-1, 2) for c in ("rt", "correct"))
    both = ~np.isnan(rts).any(axis=1)
    assert row["method"] != "Monte Carlo"
    assert row["accuracy"] == pytest.approx(correct[both].mean(), abs=0.007)
    assert row["agreement"] == pytest.approx(np.equal(*correct[both].T).mean(), abs=0.007)
    assert row["rt_correlation"] == pytest.approx(np.corrcoef(rts[both].T)[0, 1], abs=0.015)


@pytest.mark.parametrize("name", ["ddm", "slam"])
def test_passes_that_share_nothing_agree_by_chance(name):
    table = ns.agreement(ns.load(name))
    assert table["agreement"].to_numpy() == pytest.approx(table["chance_agreement"].to_numpy())
    assert (table["rt_correlation"] == 0).all()


def test_a_shared_draw_that_is_not_normal_is_simulated():
    row = ns.agreement(ns.diffusion(ns.uniform(0.6, shared=1))).iloc[0]
    chances = special.expit(np.linspace(-0.3, 0.3, 2001) * 12)
    assert row["method"] == "Monte Carlo"
    assert row["agreement"] == pytest.approx(2 * np.mean(chances**2), abs=0.01)
