import dataclasses
import itertools
import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import integrate, special, stats

import netsim as ns
from netsim.analyses import selection
from netsim.analyses.selection import select


def decisive(*wins):
    return np.repeat(np.eye(len(wins)), wins, axis=0) * 2000 - 5000


@pytest.mark.parametrize(("one", "other"), [(6, 2), (7, 0), (1, 1), (260, 240), (0, 900)])
def test_clear_wins_give_a_beta_posterior(one, other):
    found, beta = select(decisive(one, other)), stats.beta(one + 1, other + 1)
    risk = special.expit((one + other) * np.log(0.5) - special.betaln(one + 1, other + 1))
    assert found.frequency[0] == pytest.approx(beta.mean())
    assert found.frequency_sd == pytest.approx([beta.std()] * 2)
    assert found.exceedance == pytest.approx([beta.sf(0.5), beta.cdf(0.5)], abs=1e-8)
    assert found.omnibus_risk == pytest.approx(risk)
    assert found.protected_exceedance[0] == pytest.approx(beta.sf(0.5) * (1 - risk) + risk / 2)


def test_weak_evidence_against_integration():
    evidence = np.random.default_rng(1).normal([0.3, 0], 0.5, (30, 2))

    def density(r):
        return np.prod(np.exp(evidence) @ [r, 1 - r])

    found, whole = select(evidence, bias=0), integrate.quad(density, 0, 1)[0]
    mean = integrate.quad(lambda r: r * density(r), 0, 1)[0] / whole
    assert found.frequency[0] == pytest.approx(mean)
    assert found.exceedance[0] == pytest.approx(integrate.quad(density, 0.5, 1)[0] / whole)
    assert found.omnibus_risk == pytest.approx(density(0.5) / (density(0.5) + whole))


def test_the_bias_is_averaged_over_a_normal_distribution():
    leads = np.random.default_rng(1).normal(0.5, 0.8, 30)
    shifts = stats.norm(0, 0.25).ppf(np.arange(0.5, 32) / 32)
    each = [select(np.c_[leads + shift, 0 * leads], bias=0) for shift in shifts]
    found = select(np.c_[leads, 0 * leads])
    for name in ("exceedance", "frequency"):
        expected = np.mean([getattr(one, name) for one in each], axis=0)
        assert getattr(found, name) == pytest.approx(expected, abs=0.003)
    assert found.omnibus_risk == pytest.approx(max(one.omnibus_risk for one in each))


@pytest.mark.parametrize("models", [2, 3, 5])
def test_any_two_models_biases_differ_by_the_stated_sd(models):
    biases = selection.biases(models)
    for one, other in itertools.combinations(biases.T, 2):
        assert ((one - other).mean(), (one - other).std()) == pytest.approx((0, 0.25), abs=0.02)


def test_the_order_of_the_models_does_not_matter():
    evidence = np.random.default_rng(5).normal([0.3, 0.2, 0], 0.4, (60, 3))
    turned = select(evidence[:, [1, 0, 2]]).exceedance
    assert turned == pytest.approx(select(evidence).exceedance[[1, 0, 2]])


def test_three_models_against_every_assignment_of_people():
    evidence = np.random.default_rng(2).normal([1, 0, 0.5], 1.5, (6, 3))
    whole, mean = 0.0, np.zeros(3)
    for models in itertools.product(range(3), repeat=6):
        counts = np.bincount(models, minlength=3)
        prior = 2 * special.factorial(counts).prod() / math.factorial(8)
        whole += (joint := prior * np.exp(evidence[range(6), models].sum()))
        mean += joint * (counts + 1) / 9
    found, alike = select(evidence, bias=0), np.exp(evidence).mean(axis=1).prod()
    assert found.frequency == pytest.approx(mean / whole)
    assert found.omnibus_risk == pytest.approx(alike / (alike + whole))

    draws = np.random.default_rng(3).dirichlet(np.ones(3), 200_000)
    weights = (draws @ np.exp(evidence).T).prod(axis=1)
    largest = np.bincount(draws.argmax(axis=1), weights) / weights.sum()
    assert found.exceedance == pytest.approx(largest, abs=0.005)


def test_models_that_fit_alike_leave_the_prior():
    found = select(np.zeros((20, 4)))
    assert found.protected_exceedance == pytest.approx([0.25] * 4)
    assert found.omnibus_risk == pytest.approx(0.5)


@pytest.mark.parametrize("strength", [0.2, 1, 30])
def test_sampling_agrees_with_the_exact_sum(monkeypatch, strength):
    evidence = np.random.default_rng(4).normal([0.4, 0.3, 0, -3], 1, (30, 4)) * strength
    exact = select(evidence)
    monkeypatch.setattr(selection, "_MOST_COUNTS", 0)
    for sampled, expected in zip(select(evidence), exact, strict=True):
        assert 0 < np.abs(sampled - expected).max() < 0.005


@pytest.fixture(scope="module")
def compared():
    """Compares two models, given each person's lead in log likelihood for the first."""
    fit = ns.fit("ddm", ns.simulate("ddm", 100, seed=1))

    def fits(logliks):
        return ns.Fits({f"s{k}": dataclasses.replace(fit, loglik=x) for k, x in enumerate(logliks)})

    return lambda leads: ns.compare({"few": fits(leads), "many": fits([0.0] * len(leads))})


def test_two_people_do_not_outvote_six(compared):
    result = compared([300.0] * 2 + [-20.0] * 6)
    many, few = result.group().itertuples()
    assert (many.model, many.wins, few.wins) == ("many", 6, 2)
    assert few.bic < many.bic
    assert (few.bic_weight, few.aic_weight, few.frequency) == pytest.approx((0.25, 0.25, 0.3))
    assert many.protected_exceedance == pytest.approx(0.707, abs=1e-3)
    assert result.omnibus_risk() == pytest.approx(252 / 508)
    assert "many is best for 6 of 8 subjects. That does not show" in repr(result)
    assert next(iter(ns.report(result).tables)) == "group"
    assert [bar.get_width() for bar in ns.plots.frequencies(result).patches] == pytest.approx(
        [0.7, 0.3]
    )
    plt.close("all")


def test_how_many_clear_wins_convince(compared):
    assert "It is the commonest" in compared([20.0] * 7).headline()[0]
    assert "does not show" in compared([20.0] * 6).headline()[0]


def test_a_slight_lead_for_everyone_is_no_finding(compared):
    """The leads are those of the dual-process model on the spotlight's own subjects."""
    result = compared(np.random.default_rng(6).normal(0.075, 0.42, 300).tolist())
    assert result.group(bias=0)["protected_exceedance"].max() > 0.99
    assert result.group()["protected_exceedance"].max() < 0.65
    assert result.group()["frequency"].max() < 0.65
    assert result.omnibus_risk() > 0.5
    assert "can hardly tell few from many" in repr(result)
    with pytest.raises(ns.ModelError, match="bias must be"):
        result.group(bias=-1)


def test_the_evidence_is_half_the_criterion(compared):
    result = compared([1.0, 1.0])
    expected = select(np.array([[1.0, 0], [1, 0]])).frequency
    for criterion in ("bic", "aic"):
        assert result.group(criterion)["frequency"].tolist() == pytest.approx(expected)
    with pytest.raises(ns.ModelError, match="not cross-validated"):
        result.group("cv_loglik")
    with pytest.raises(ns.UnknownNameError, match="bic"):
        result.group("BIC")


def test_a_note_on_every_model_is_given_once():
    trials = ns.simulate("ddm", 200, seed=1)
    result = ns.compare(
        {"plain": "ddm", "varying": ("ddm", {"free": "eta"})}, trials, max_rt=1, folds=0
    )
    (note,) = [note for note in result.footnotes() if "truncated" in note]
    assert note.startswith("For 1 of 1 with every model: ")


def test_one_person_is_no_population(compared):
    result = compared([-3.0])
    assert result.group()["model"].tolist() == ["many", "few"]
    assert result.group()["frequency"].isna().all()
    assert "frequency" not in repr(result)
