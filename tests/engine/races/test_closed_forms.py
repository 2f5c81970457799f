"""Races of steady runners, against outside values and quadrature on their definitions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import netsim as ns

REFERENCE = pd.read_csv(Path(__file__).parents[2] / "reference" / "race.csv")


def race(kind, runners, start_range=0.0, ter=0.0):
    """`runners` are (v, s, b)."""
    net, made = ns.Network(kind), []
    for k, (v, s, b) in enumerate(runners, 1):
        start = start_range / 2 + ns.uniform(start_range)
        if kind == "lnr":
            made.append(net.runner(str(k), ns.exp(-(v + ns.normal(s))), 1))
        elif kind == "rdm":
            made.append(net.runner(str(k), v, b, start=start, noise=s))
        else:
            spread = ns.truncated_normal(s, above=-v) if kind == "truncated" else ns.normal(s)
            made.append(net.runner(str(k), drift=v + spread, threshold=b, start=start, noise=0))
    net.respond(ns.race(*made), nondecision=ter)
    return net


@pytest.mark.parametrize("number", REFERENCE["set"].unique())
def test_reference(number):
    rows = REFERENCE[REFERENCE["set"] == number]
    own = rows.iloc[0]
    runners = [(own[f"v{k}"], own[f"s{k}"], own[f"b{k}"]) for k in range(1, own.n_choices + 1)]
    kind = "truncated" if own.truncated == 1 else own.model
    prediction = ns.predict(race(kind, runners, np.nan_to_num(own.A), own.t0))
    assert prediction.method == "race formulas"
    for response, part in rows.groupby("response"):
        pdf, cdf = (f(part.rt, response=str(response)) for f in (prediction.pdf, prediction.cdf))
        assert pdf == pytest.approx(part.pdf.to_numpy(), abs=1e-7)
        assert pdf == pytest.approx(part.pdf.to_numpy(), rel=1e-6, abs=0)
        assert cdf == pytest.approx(part.cdf.to_numpy(), abs=1e-7)


def log_alone(kind, v, s, b, start_range, t):
    """One runner's log density and log survival, by Gauss-Legendre over its starts."""
    if kind == "lnr":
        return stats.lognorm.logpdf(t, s, scale=np.exp(v)), stats.norm.logsf(np.log(t), v, s)
    nodes, weights = np.polynomial.legendre.leggauss(400)
    way = b - start_range * (nodes + 1) / 2
    sd = s * (np.sqrt(t) if kind == "rdm" else t)
    density = np.log(way / t) + stats.norm.logpdf(way, v * t, sd)
    survival = stats.norm.logcdf(way, v * t, sd)
    if kind == "rdm":
        back = 2 * v * way / s**2 + stats.norm.logcdf(-way, v * t, sd)
        survival += np.log(-np.expm1(back - survival))
    if kind == "truncated":
        kept, cut = stats.norm.logcdf(v / s), stats.norm.logsf(v / s)
        density, survival = density - kept, survival + np.log(-np.expm1(cut - survival)) - kept
    return tuple(special.logsumexp(each, b=weights / 2) for each in (density, survival))


AWKWARD = [
    ("truncated", [(3, 1, 1), (1, 1, 1)], 0.5),
    ("truncated", [(3, 1, 1), (-5, 1, 1)], 1e-7),
    ("truncated", [(3, 0.05, 1), (2.5, 0.1, 1)], 0.5),
    ("truncated", [(3, 1, 1), (1, 1, 1)], 0.999),
    ("lba", [(300, 100, 100), (-50, 100, 120), (0, 30, 100)], 50),
    ("lba", [(0.5, 1, 1)], 0),
    ("rdm", [(3, 1, 1.2), (0, 1, 1.2)], 0.6),
    ("rdm", [(3, 1, 1.2), (1e-5, 1, 1.2), (-2, 1, 1)], 0.9),
    ("rdm", [(-0.3, 0.1, 0.12), (0.01, 0.1, 0.1)], 1e-4),
    ("rdm", [(3, 0.2, 1), (2, 0.3, 1)], 0.3),
    ("lnr", [(-1, 0.1, 1), (0.5, 2, 1)], 0),
]


@pytest.mark.parametrize(("kind", "runners", "start_range"), AWKWARD)
def test_densities_are_right_far_into_both_tails(kind, runners, start_range):
    prediction, times = ns.predict(race(kind, runners, start_range)), np.geomspace(0.01, 60, 25)
    assert not prediction.is_simulated
    logs = np.array([[log_alone(kind, *each, start_range, t) for t in times] for each in runners])
    for k in range(len(runners)):
        expected = logs[k, :, 0] + np.delete(logs[..., 1], k, axis=0).sum(axis=0)
        found, is_held = prediction.pdf(times, response=str(k + 1)), expected > -500
        assert np.log(found[is_held]) == pytest.approx(expected[is_held], abs=1e-5, rel=1e-5)
        assert found[~is_held].max(initial=0) < 1e-200


@pytest.mark.parametrize(
    ("kind", "never"),
    [
        ("lba", stats.norm.cdf(-0.5) * stats.norm.cdf(0.3 / 1.4)),
        ("truncated", 0),
        ("lnr", 0),
        ("rdm", 0),
    ],
)
def test_trials_that_never_end_are_counted(kind, never):
    summary = ns.predict(race(kind, [(0.5, 1, 1), (-0.3, 1.4, 1)], 0.5)).summary()
    assert summary.no_response[0] == pytest.approx(never, abs=1e-8)


def test_diffusing_runners_that_drift_away_may_never_finish():
    prediction = ns.predict(race("rdm", [(-0.5, 1, 1), (-1, 2, 1.5)]))
    never = -np.expm1(-1.0) * -np.expm1(-0.75)
    assert prediction.probability() == pytest.approx(1 - never, abs=1e-8)


def test_a_driftless_runner_with_its_endless_tail():
    prediction, times = ns.predict(race("rdm", [(0, 0.2, 5)])), np.geomspace(10, 1e8, 8)
    assert not prediction.is_simulated
    assert prediction.cdf(times) == pytest.approx(2 * stats.norm.sf(25 / times**0.5), abs=1e-5)


def test_quantiles_and_mean_with_a_heavy_tail():
    shares = np.array([0.01, 0.5, 0.9, 0.999])
    prediction = ns.predict(race("lba", [(1, 1, 2)]))
    drifts = 1 + stats.norm.isf(shares * stats.norm.cdf(1))
    assert prediction.quantiles(shares) == pytest.approx(2 / drifts, rel=1e-5)

    runners = [(2.4, 1, 1), (1.2, 1, 1), (1, 1, 1)]

    def survival(t):
        return np.exp(sum(log_alone("truncated", *each, 0.5, t)[1] for each in runners))

    mean = integrate.fixed_quad(
        np.vectorize(lambda u: survival(u / (1 - u)) / (1 - u) ** 2), 0, 1, n=48
    )
    assert ns.predict(race("truncated", runners, 0.5)).mean_rt() == pytest.approx(mean[0], abs=2e-5)
