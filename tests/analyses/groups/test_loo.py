import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

import netsim as ns
from netsim.analyses.groups.loo import psis


def test_against_a_normal_mean_in_closed_form():
    rng = np.random.default_rng(1)
    data = np.append(rng.normal(size=19), 3)
    logs = stats.norm.logpdf(data, rng.normal(data.mean(), 20**-0.5, (4, 2000, 1)))
    found = psis(logs)
    exact = stats.norm.logpdf(data, (data.sum() - data) / 19, np.sqrt(1 + 1 / 19))
    assert found.elpd == pytest.approx(exact, abs=0.02)
    assert found.elpd == pytest.approx(array_stats.loo(logs, 0, 1)[0], abs=1e-3)
    fitted = stats.norm.logpdf(data, data.mean(), np.sqrt(1 + 1 / 20))
    assert found.parameters.sum() == pytest.approx((fitted - exact).sum(), rel=0.05)
    assert not found.is_unreliable.any()


def test_a_trial_that_sways_the_fit_is_counted():
    rng = np.random.default_rng(2)
    logs = np.dstack([-2 * rng.exponential(size=(4, 250)), np.full((4, 250), -3.0)])
    assert psis(logs).is_unreliable.tolist() == [True, False]
    assert psis(logs).elpd[1] == pytest.approx(-3)


@pytest.fixture(scope="module")
def comparison(pooled, split):
    return ns.compare({"pooled": pooled, "split": split})


def test_the_table_against_arviz(comparison, pooled, split):
    worse, better = (array_stats.loo(f.log_likelihood(), 0, 1)[0] for f in (pooled, split))
    first, second = comparison.table().itertuples()
    assert (first.model, first.difference, first.se_people) == ("split", 0, 0)
    assert (first.elpd, second.elpd) == pytest.approx((better.sum(), worse.sum()), abs=0.05)
    gaps = worse - better
    assert second.se_trials == pytest.approx(gaps.std(ddof=1) * 960**0.5, rel=1e-3)
    by_person = gaps.reshape(12, 80).sum(axis=1)
    assert second.se_people == pytest.approx(by_person.std(ddof=1) * 12**0.5, rel=1e-2)
    assert second.wins == (by_person > 0).sum()
    assert 3 < second.p_loo < 12
    assert "split predicts left-out trials best, and clearly so" in repr(comparison)
    assert ns.compare([split, split]).headline()[0].endswith("not clearly better than ddm 2.")


def test_saved_fits_need_their_trials(comparison, trials, tmp_path):
    for label, fit in comparison.fits.items():
        fit.save(tmp_path / label)
    saved = {label: ns.load_fit(tmp_path / label) for label in comparison.fits}
    with pytest.raises(ns.DataError, match="trials"):
        ns.compare(saved)
    again = ns.compare(saved, trials).table()
    assert again["elpd"].tolist() == pytest.approx(comparison.table()["elpd"].tolist(), abs=0.01)


def test_models_are_fitted_on_request(trials, options, comparison):
    shared = {name: value for name, value in options.items() if name != "priors"}
    models = {"pooled": ("ddm", {"vary": {"v": []}}), "split": "ddm"}
    table = ns.compare(models, trials, hierarchical=True, **shared).table()
    assert table["elpd"].tolist() == pytest.approx(comparison.table()["elpd"].tolist(), abs=3)


def test_what_cannot_be_compared(trials, options, split):
    fewer = ns.hierarchical("ddm", trials[1:], **options | {"ess": 10, "max_iterations": 60})
    calls = {
        "same trials": lambda: ns.compare([split, fewer]),
        "only with other": lambda: ns.compare([split, "ddm"], trials),
        "would do nothing": lambda: ns.compare([split, split], free="z"),
        "from the prior": lambda: ns.compare([split, split.prior(100)]),
        "between is for": lambda: ns.compare("ddm", trials, between="age"),
        "no folds": lambda: ns.compare("ddm", trials, hierarchical=True, folds=5),
    }
    for message, call in calls.items():
        with pytest.raises(ns.ModelError, match=message):
            call()
    assert "have not converged" in repr(ns.compare([fewer, fewer]))
