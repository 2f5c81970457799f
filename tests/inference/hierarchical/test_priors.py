import numpy as np
import pytest
from scipy import stats

import netsim as ns


def prior(people, model="ddm", **options):
    return ns.hierarchical(model, people, prior_only=True, **options)


def test_scales_and_ranges_follow_from_each_param(people):
    gain = ns.Param("gain", -1, (-4, -0.25), widens=True)
    model = ns.diffusion(ns.Param("v", 0.2, (-1, 3), widens=True) + 0.01 * gain)
    table = (
        prior(people, model, free="z", bounds={"a": (0.05, 0.25)}).priors().set_index("parameter")
    )
    assert table["scale"].to_dict() == {
        "a": "probit", "ter": "log", "v": "linear", "gain": "log", "z": "probit", "s_t": "log",
        "contaminants": "logit",
    }  # fmt: skip
    ends = table[["low", "centre", "high"]]
    assert list(ends.loc["v"]) == pytest.approx([-0.96, 1, 2.96])
    assert list(ends.loc["gain"]) == pytest.approx([-4, -1, -0.25], rel=0.03)
    assert list(ends.loc["a"]) == pytest.approx([0.055, 0.15, 0.245], rel=1e-3)


def test_draws_follow_the_stated_prior(people):
    priors = {"v": ns.Prior(centre=(0.3, 0.1), spread=0.2, effect=0.05)}
    fix = {"s_t": 0, "ter": None}
    group = prior(people, between="age", priors=priors, correlation_df=2, fix=fix)
    figures = {key: draws.ravel() for key, draws in group.sample.figures.items()}
    expected = [
        (figures["v", "centre"] + figures["v", "age[young]"] / 2, stats.norm(0.3, 0.1).cdf),
        (figures["v", "age[young]"], stats.norm(0, 0.05).cdf),
        (figures["v", "spread"], lambda x: 2 * stats.t(2, 0, 0.2).cdf(x) - 1),
        (group.draws(correlations=True)["value"], stats.uniform(-1, 2).cdf),
    ]
    assert min(stats.kstest(draws, cdf).pvalue for draws, cdf in expected) > 0.002


def test_every_two_levels_have_the_same_prior_on_their_difference(people):
    trials = people.assign(site=people["subject"].astype(int).mod(3).map(dict(enumerate("pqr"))))
    priors = {"v": ns.Prior(effect=0.05)}
    figures = prior(trials, between="site", priors=priors).sample.figures
    q, r = figures["v", "site[q]"], figures["v", "site[r]"]
    assert [q.std(), r.std(), (q - r).std()] == pytest.approx([0.05] * 3, rel=0.05)


def test_levels_within_a_person_differ_by_the_contrast(people):
    priors = {"v": ns.Prior(centre=(0, 0.5), contrast=0.1)}
    figures = prior(people, vary={"v": "block"}, priors=priors).sample.figures
    assert figures["v", "block[b10]"].std() == pytest.approx(0.1, rel=0.05)
    assert figures["v[b2]", "centre"].std() == pytest.approx(0.5, rel=0.05)


def test_every_group_from_the_prior_can_be_simulated(people):
    group = prior(people)
    values = dict(zip(group.names, np.moveaxis(group.values(), -1, 0), strict=True))
    assert (values["s_t"] < 2 * values["ter"] + 0.002).all()
    assert group.simulate(0, seed=1)["rt"].mean() != group.simulate(1, seed=1)["rt"].mean()


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        (lambda: {"tre": ns.Prior(spread=1)}, "Did you mean 'ter'"),
        (lambda: {"z": ns.Prior(spread=1)}, "no estimated parameter 'z'"),
        (lambda: {"a": (0.1, 1)}, "ns.Prior"),
        (lambda: {"a": ns.Prior(centre=0.1)}, r"\(value, SD\)"),
        (lambda: {"a": ns.Prior(centre=(-2.3, 1))}, "own units"),
        (lambda: {"ter": ns.Prior(centre=(300, 1))}, "must lie between"),
        (lambda: {"a": ns.Prior(spread=0)}, "above 0"),
        (lambda: {"a": ns.Prior(spread=np.nan)}, "above 0"),
        (lambda: {"a": ns.Prior(scale="logarithm")}, "Did you mean 'log'|no scale"),
        (lambda: {"v": ns.Prior(scale="log")}, "needs a limit"),
        (lambda: {"a": ns.Prior(effect=1)}, "between="),
        (lambda: {"contaminants": ns.Prior(effect=1)}, "between="),
        (lambda: {"a": ns.Prior(contrast=0.1)}, "does not vary"),
        (lambda: {"contaminants": ns.Prior(spread=1)}, "no spread"),
    ],
)
def test_a_bad_prior_is_refused(people, priors, message):
    with pytest.raises(ns.NetsimError, match=message):
        prior(people, priors=priors())
