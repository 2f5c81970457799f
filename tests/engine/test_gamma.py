"""A gamma non-decision time, against quadrature over scipy's gamma, and against stepping."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns

TIMES = np.geomspace(0.05, 4, 14)


def skewed(model, sd, shape, more=0):
    """The gamma starts at 0.1 s."""
    return model.with_nondecision(0.1 + sd * shape**0.5 + ns.gamma(sd, shape) + more)


def averaged(read, sd, shape):
    """The mean of read(t - delay), by Gauss-Legendre between many of the gamma's quantiles."""
    gamma = stats.gamma(shape, scale=sd / shape**0.5)
    edges = [gamma.ppf(np.geomspace(1e-12, 0.5, 80)), gamma.isf(np.geomspace(1e-90, 0.5, 100))]
    edges = np.unique(np.concatenate([*edges, np.linspace(0, 4, 400)]))
    nodes, weights = np.polynomial.legendre.leggauss(8)
    delays = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
    masses = (np.diff(edges)[:, None] * weights / 2).ravel() * gamma.pdf(delays)
    return read(TIMES[:, None] - 0.1 - delays) @ masses


GAMMAS = [(0.05, 2), (0.05, 1), (0.1, 0.3), (0.002, 3), (0.3, 1.5), (0.03, 100), (1e-5, 2)]


@pytest.mark.parametrize(("sd", "shape"), GAMMAS)
@pytest.mark.parametrize("name", ["ddm", "lba", "dual-process"])
def test_smooth_decision_times(name, sd, shape):
    model = ns.load(name)
    condition = model.structure.conditions[-1].name
    plain = ns.predict(model.with_nondecision(0), condition)
    found = ns.predict(skewed(model, sd, shape), condition)
    assert found.method == plain.method
    tolerance = 1e-5 if name == "dual-process" else 1e-6
    cdf = averaged(lambda t: plain.cdf(t, correct=True), sd, shape)
    assert found.cdf(TIMES, correct=True) == pytest.approx(cdf, abs=tolerance)
    pdf = averaged(lambda t: plain.pdf(t, correct=False), sd, shape)
    assert found.pdf(TIMES, correct=False) == pytest.approx(pdf, rel=300 * tolerance, abs=1e-9)
    assert found.sd_rt() == pytest.approx(np.hypot(plain.sd_rt(), sd), rel=1e-3)


@pytest.mark.parametrize(("sd", "shape"), GAMMAS[:-1])
def test_a_network_on_its_lattice(sd, shape):
    model = ns.load("slam-stroop")
    steps, masses = ns.predict(model.with_nondecision(0), "incongruent").masses(correct=True)
    gamma = stats.gamma(shape, loc=0.1 + steps[:, None], scale=sd / shape**0.5)
    found = ns.predict(skewed(model, sd, shape), "incongruent")
    assert not found.is_simulated
    assert found.cdf(TIMES, correct=True) == pytest.approx(masses @ gamma.cdf(TIMES), abs=1e-7)
    assert found.pdf(TIMES, correct=True) == pytest.approx(masses @ gamma.pdf(TIMES), 1e-5, 1e-9)
    mean = masses @ gamma.mean().ravel() / masses.sum()
    assert found.mean_rt(correct=True) == pytest.approx(mean, abs=1e-6)


def cut_short():
    net = ns.Network(duration=0.25)
    net.respond(ns.bounds(net.accumulator("x", 0.2, 0.12)))
    return net


@pytest.mark.parametrize("method", ["auto", "steps"])
@pytest.mark.parametrize("name", ["cut short", "slam-stroop", "racing-conflict", "lca"])
def test_with_other_spreads_and_a_deadline_as_trials_have_them(name, method):
    model = cut_short() if name == "cut short" else ns.load(name)
    model = skewed(model, 0.08, 1.5, ns.uniform(0.1) + ns.normal(0.02)).set(deadline=0.55)
    condition = model.structure.conditions[0].name
    found = ns.predict(model, condition, trials=30_000)
    rts = ns.simulate(model, 30_000, 1, condition, method).rt
    counted = (rts.to_numpy()[:, None] <= TIMES).mean(axis=0)
    assert found.cdf(TIMES) == pytest.approx(counted, abs=0.012)
    assert (found.mean_rt(), found.sd_rt()) == pytest.approx((rts.mean(), rts.std()), abs=0.002)
    assert found.cdf(found.quantiles(0.3)) == pytest.approx(0.3 * found.probability(), abs=1e-5)


def test_it_is_smooth_in_its_parameters():
    model = ns.load("ddm")
    for values in (
        [(0.05 + 1e-5 * k, 2) for k in range(9)],
        [(0.05, 2 + 1e-3 * k) for k in range(9)],
    ):
        logs = [np.log(ns.predict(skewed(model, *each)).pdf(TIMES[5:])) for each in values]
        assert np.abs(np.diff(logs, 3, axis=0)).max() < 1e-6


@pytest.mark.parametrize(
    ("delay", "message"),
    [
        (0.3 + ns.gamma(0.05, 0.01), "shape of a gamma non-decision time must be from 0.2"),
        (0.3 - ns.gamma(0.05, 2), "must be added"),
        (0.1 + ns.gamma(0.1, 4), "earliest response time could be -0.1"),
    ],
)
def test_an_impossible_gamma_is_refused(delay, message):
    with pytest.raises(ns.ModelError, match=message):
        ns.predict(ns.load("ddm").with_nondecision(delay))


@pytest.mark.parametrize("name", ["ddm", "lognormal-race", "slam-stroop"])
def test_any_model_can_be_fitted_with_one(name, tmp_path):
    model = ns.continuous(name, smooth=False)
    truth = model.with_nondecision(model.nondecision + ns.gamma(0.1, 2))
    trials = ns.simulate(truth, 800, seed=1, conditions=truth.structure.conditions[0].name)
    held = [each for each in model.params if each != "ter" and model.declared[each].free]
    fit = ns.fit(name, trials, free="shape_t", fix=held, starts=1)
    assert set(fit.estimates) >= {"ter", "gamma_t", "shape_t"}
    for parameter, value in {"gamma_t": 0.1, "shape_t": 2}.items():
        assert fit.estimates[parameter].value == pytest.approx(
            value, abs=3 * fit.estimates[parameter].se
        )
    assert fit.estimates["gamma_t"].se < 0.02
    fit.save(tmp_path / "fit.json")
    assert ns.load_fit(tmp_path / "fit.json").model.freeze() == fit.model.freeze()
