"""The sampler's steps keep the true posterior, whatever the emulators say."""

import numpy as np
import pytest
from scipy import special, stats

import netsim as ns
from netsim.inference.hierarchical import walk
from netsim.inference.hierarchical.emulation import blank
from netsim.inference.hierarchical.guide import guide_of
from netsim.inference.hierarchical.walker import Walker

PRIORS = {
    "a": ns.Prior(centre=(0.11, 0.12), spread=0.1, effect=0.1),
    "ter": ns.Prior(centre=(0.28, 0.04), spread=0.04, effect=0.03),
    "v": ns.Prior(centre=(0.2, 0.06), spread=0.07, effect=0.06),
    "contaminants": ns.Prior(centre=(0.04, 0.7), effect=1.2),
}


def prior_by_the_book(count, each, rng):
    """Groups from Huang and Wand's prior, with `each` candidates for every one of four people."""
    centres, sds = np.array([PRIORS[name].centre for name in ("a", "ter", "v")]).T
    means = rng.normal([*np.log(centres[:2]), centres[2]], sds, (count, 3))
    effects = rng.normal(0, [0.1, 0.03, 0.06], (count, 3))
    auxiliary = stats.invgamma(0.5, scale=np.array([0.1, 0.04, 0.07]) ** -2).rvs((count, 3), rng)
    scales = np.sqrt(2 * 4 / auxiliary)
    covariances = stats.invwishart(4 + 2, np.eye(3)).rvs(count, rng)
    covariances *= scales[:, None] * scales[..., None]
    people = rng.standard_normal((each, count, 4, 3)) @ np.linalg.cholesky(covariances).mT
    people += means[:, None] + np.array([[-0.5], [-0.5], [0.5], [0.5]]) * effects[:, None]
    odds = rng.normal([special.logit(0.04), 0], [0.7, 1.2], (count, 2))
    own = odds @ [[1] * 4, [-0.5, -0.5, 0.5, 0.5]]
    parameters = special.expit([own, -own]) * rng.lognormal(np.log(100), 1, (count, 1))
    shares = rng.beta(*parameters, (each, count, 4))
    groups = np.hstack([means, effects, np.log(covariances.diagonal(0, 1, 2)), odds])
    return groups, np.concatenate([people, shares[..., None]], axis=3)


def test_the_posterior_is_the_prior_weighted_by_the_likelihood(simulated):
    """So few trials that plain importance sampling from the prior is an independent answer."""
    values = {"v": [0.05, 0.15, 0.3, 0.35], "a": [0.12, 0.11, 0.1, 0.1], "ter": 0.28}
    trials = simulated("ddm", values, 6, group=list("xxyy"))
    trials.loc[0, "rt"] = 0.12
    groups, people = prior_by_the_book(11_000, 10, np.random.default_rng(0))
    likelihoods = np.empty(people.shape[:3])
    for k, (_, own) in enumerate(trials.groupby("subject")):
        a, ter, v, share = people[:, :, k].reshape(-1, 4).clip(-4, 1).T
        densities = np.exp(ns.loglik("ddm", own, {"a": np.exp(a), "ter": np.exp(ter), "v": v}))
        mixed = (1 - share) * densities.T + share / 4
        likelihoods[..., k] = mixed.prod(axis=0).reshape(people.shape[:2])
    of_groups = likelihoods.mean(axis=0).prod(axis=1)
    of_people = of_groups[:, None] * likelihoods / likelihoods.sum(axis=0)
    assert of_groups.sum() ** 2 / (of_groups**2).sum() > 800

    group = ns.hierarchical(
        "ddm", trials, between="group", fix={"s_t": 0}, contaminant_range=(0, 2), priors=PRIORS,
        ess=800, seed=1, study=ns.Study(jobs=1),
    )  # fmt: skip
    coefficients, covariance, latent, shares, contamination = map(np.vstack, group.posterior)
    logs = np.log(covariance.diagonal(0, 1, 2))
    drawn = np.hstack([coefficients.reshape(-1, 6), logs, contamination[:, 0, :2]])
    pairs = [(groups, of_groups, drawn)] + [
        (
            np.vstack(people[:, :, k]),
            of_people[..., k].ravel(),
            np.hstack([latent[:, k], shares[:, k]]),
        )
        for k in range(4)
    ]
    for prior, weights, draws in pairs:
        means = np.average(prior, 0, weights)
        sds = np.sqrt(np.average((prior - means) ** 2, 0, weights))
        assert np.abs((draws.mean(axis=0) - means) / sds).max() < 0.12
        assert draws.std(axis=0) == pytest.approx(sds, rel=0.15)
    assert np.abs((drawn.mean(axis=0) - groups.mean(axis=0)) / groups.std(axis=0)).max() > 0.3


@pytest.mark.parametrize("kind", [walk.SHIFT, walk.SHEAR, walk.RESIDUAL, walk.STRETCH])
def test_with_no_data_each_kind_of_move_keeps_the_prior(people, kind):
    """A wrong Jacobian or prior density would push draws from the prior off it."""
    prior = ns.hierarchical("ddm", people, fix={"s_t": 0}, prior_only=True)
    population, rng = prior.setup.population, np.random.default_rng(kind)
    usual = np.array([[0.1, 0.05, 0.02], [0.05, 0.1, -0.03], [0.02, -0.03, 0.1]])
    emulator = blank(8, 3)._replace(curvatures=np.tile(np.diag([1e-6, 2e-6, 0]), (8, 1, 1)))
    guide = guide_of(population, emulator, [], population.mean, usual)
    walker, own, changes = Walker(guide, rng), np.flatnonzero(guide.moves[:, 0] == kind), []

    def marks(coefficients, precision):
        gaps = (coefficients - population.mean)[0] ** 2
        return [*gaps, *np.log(precision.diagonal()), np.linalg.slogdet(precision)[1]]

    for coefficients, covariance, latent in zip(*population.draw(400, rng), strict=True):
        start, steps = (coefficients, np.linalg.inv(covariance)), (np.ones(8), guide.steps * 2)
        walker.walk(*start, latent, rng.choice(own, 60), steps, 0.0)
        changes.append(np.subtract(marks(*walker.group()), marks(*start)))
    assert np.std(changes, axis=0).max() > 0.3
    assert (np.abs(np.mean(changes, axis=0)) <= 3.5 * np.std(changes, axis=0) / 20 + 1e-6).all()


def test_a_spread_near_zero_lets_no_wild_draw_through(simulated):
    """Everyone is the same, so the chains go deep into the funnel."""
    trials = simulated("ddm", {"v": [0.25] * 10}, 80)
    fix = {"s_t": 0, "a": None, "ter": None}
    group = ns.hierarchical("ddm", trials, fix=fix, contaminants=0, seed=1, study=ns.Study(jobs=1))
    totals = group.log_likelihood(10_000).sum(axis=2)
    assert group.converged and np.sqrt(group.posterior.covariance).min() < 1e-3
    assert totals.min() > np.median(totals) - 20


def test_the_likelihood_is_that_of_a_fit_and_has_no_floor(people, quick):
    trials = people.copy()
    trials.loc[3, "rt"] = 0.05
    group = ns.hierarchical("ddm", trials, contaminants=0, **quick)
    assert group.values()[:, :, 0, group.names.index("ter")].max() < 0.05
    logs = group.log_likelihood(4)[0, 0]
    for subject, own in group.trials.reset_index(drop=True).groupby("subject"):
        assert logs[own.index] == pytest.approx(
            ns.loglik(group.model_of(subject, 0), own), abs=1e-4, rel=1e-3
        )


def test_a_coarse_solver_is_refined(simulated, quick, monkeypatch):
    model = ns.load("dmc", tau=0.006, amplitude=0.07, sd_z=0.28, a=0.08)
    trials = simulated(model, {"mu_c": [0.3, 0.4, 0.5]}, 40)
    held = {**quick, "fix": ["a", "ter", "amplitude", "tau", "sd_z", "sd_t"], "contaminants": 0}

    def error():
        group = ns.hierarchical(model, trials, **held)
        own = (group.trials["subject"] == "1").to_numpy()
        exact = ns.loglik(group.model_of(1, 0), group.trials[own])
        return np.abs(group.log_likelihood(4)[0, 0, own] - exact).max()

    monkeypatch.setattr("netsim.inference.hierarchical.accuracy._LARGEST_SHIFT", np.inf)
    coarse = error()
    monkeypatch.setattr("netsim.inference.hierarchical.accuracy._LARGEST_SHIFT", 1e-9)
    assert error() < coarse / 3
