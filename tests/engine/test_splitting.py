"""Stepping a steep or sudden drive, against closed forms and the first-passage solver."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns
from netsim.engine import Formulas
from netsim.engine.stepping.clock import clock_of
from netsim.engine.stepping.splitting import roughness_test
from netsim.engine.tape.intervals import Interval, enclose
from netsim.model.expressions.nodes import OPERATIONS, build

t = ns.t
TRIALS = 200_000


def process(drift, separation=0.12, start=0.5, noise=0.1, **options):
    net = ns.Network("process", **options)
    net.respond(ns.bounds(net.accumulator("x", drift, separation, start=start, noise=noise)))
    return net


def between(begin, end):
    return (t > begin) & (t < end)


def bump(centre, sd):
    """Its area is 1."""
    return ns.exp(-(((t - centre) / sd) ** 2) / 2) / (sd * (2 * np.pi) ** 0.5)


def gap(model, cdf, times, trials=TRIALS):
    """The largest distance between the stepped CDF of correct responses and the true one."""
    table = ns.simulate(model, trials, 1, method="steps")
    rts = np.sort(table.rt[table.correct])
    return np.abs(np.searchsorted(rts, times) / trials - cdf(times)).max()


@pytest.mark.parametrize(
    "drift",
    [
        0.05 * 0.5 * (t / 0.05) ** -0.5 / 0.05 * (t < 0.05),
        0.05 * 0.1 * (t / 0.05) ** -0.9 / 0.05 * (t < 0.05),
        ns.where(between(0.0203, 0.0603), 0.125 / ns.sqrt(t - 0.0203), 0),
        -0.05 * ns.log(t / 0.05) / 0.05 * (t < 0.05),
        0.05 * between(0.03011, 0.03013) / 2e-5,
        0.05 * bump(0.0302, 2e-5),
        0.05 * ns.exp(-t / 1e-4) / 1e-4,
        0.05 * (1 + ns.sin(2000 * np.pi * t)) * (t < 0.05) / 0.05,
    ],
    ids=["root", "power", "late root", "log", "box", "bump", "decay", "hum"],
)
def test_the_evidence_gains_the_drifts_integral(drift):
    course = ns.record(process(drift, noise=0), until=0.1)
    assert course.x.iloc[-1] == pytest.approx(0.05, abs=5e-4)


def test_a_pulse_that_comes_and_goes_within_a_tick_ends_trials():
    there_and_back = between(0.0101, 0.01011) - between(0.01011, 0.01012)
    table = ns.simulate(process(0.05 * there_and_back / 1e-5), 20_000, 1, method="steps")
    assert (table.rt < 0.0102).mean() == pytest.approx(stats.norm.sf(0.01, 0, 0.01005), abs=0.012)


def test_a_bound_that_dips_within_a_tick_ends_trials():
    model = process(0, 0.12 - 0.1 * between(0.0101, 0.0104))
    early = (ns.simulate(model, 20_000, 1, method="steps").rt < 0.0105).mean()
    # Those beyond the bound when it drops, and by reflection those that cross while it is low.
    places = np.linspace(-0.01, 0.01, 2001)
    inside = 1 - 2 * stats.norm.sf(0.01 - np.abs(places), 0, 0.1 * 0.0003**0.5)
    assert early == pytest.approx(1 - inside @ stats.norm.pdf(places, 0, 0.01005) * 1e-5, abs=0.015)


def test_a_brief_pulse_at_a_random_time_is_felt_by_every_trial():
    onset = 0.02 + ns.uniform(0.01)
    model = process(0.03 * between(onset, onset + 2e-4) / 2e-4, noise=0.001)
    course = ns.record(model, until=0.04, trials=50, seed=1)
    assert course.x[course.time == 0.04].to_numpy() == pytest.approx(0.03, abs=0.003)


def test_a_strong_leak_gives_the_ornstein_uhlenbeck_variance():
    net = ns.Network("leak")
    net.accumulator("x", lambda x: -800 * x, 0.12)
    course = ns.record(net, until=0.2, trials=200, seed=1)
    assert course.x[course.time > 0.01].var() == pytest.approx(0.1**2 / 1600, rel=0.04)


@pytest.mark.parametrize("room", [0.0005, 0.003, 0.01])
def test_a_start_near_a_bound_gives_the_inverse_gaussian(room):
    true = stats.invgauss(0.01 / (0.2 * room), scale=room**2 / 0.01)
    assert gap(process(0.2, 1, 1 - room), true.cdf, np.geomspace(1e-5, 1, 60)) < 0.005


@pytest.mark.parametrize(
    "model",
    [
        lambda: process(20, 0.1),
        lambda: process(0.15, 0.01 + 0.1 * (1 - ns.exp(-t / 0.002))),
        lambda: process(0.3, 0.008),
        lambda: process(0.3, noise=0.1 + bump(0.05, 3e-4) * 7e-4),
        lambda: process(0.2, start=0.5 + ns.uniform(0.99)),
    ],
    ids=["strong", "opening", "narrow", "burst of noise", "any start"],
)
def test_steps_agree_with_the_solver(model):
    prediction = ns.predict(model())
    assert not prediction.solved["default"][1].solver.is_simulated
    times = np.geomspace(1e-4, 1, 80)
    assert gap(model(), lambda times: prediction.cdf(times, correct=True), times) < 0.005


def test_bounds_that_close_before_any_path_nears_them_change_nothing():
    model, true = process(0.15, 0.08 + 0.15 * ns.exp(-t / 0.002)), ns.predict(process(0.15, 0.08))
    assert gap(model, lambda times: true.cdf(times, correct=True), np.linspace(0, 1, 200)) < 0.005


@pytest.mark.parametrize("options", [{"method": "steps"}, {"passes": 2}])
@pytest.mark.parametrize("shape", [1.1, 1.5])
def test_dmc_keeps_its_effect_when_stepped(shape, options):
    model, conditions = ns.load("dmc", shape=shape), ["congruent", "incongruent"]
    trials = ns.simulate(model, TRIALS // options.get("passes", 1), 1, conditions, **options)
    stepped = trials.groupby("condition", observed=True).rt.mean()
    exact = ns.predict(model, conditions).summary().mean_rt
    assert np.diff(stepped) == pytest.approx(np.diff(exact), abs=0.001)
    assert shape != 1.5 or np.diff(stepped) == pytest.approx(0.0129, abs=0.001)


def test_recorded_trials_are_the_stepped_ones_when_ticks_are_split():
    model = process(0.3 + 0.01 / ns.sqrt(t) + 0.02 * bump(0.0302, 1e-4))
    rts = ns.simulate(model, 20, 3, method="steps").rt
    course = ns.record(model, trials=20, seed=3)
    crossings = (
        course[course.x.abs() >= 0.06 - 0.5826 * 0.1 * 0.001**0.5].groupby("trial").time.min()
    )
    assert crossings.to_numpy() == pytest.approx(rts.to_numpy(), abs=0.0011)


def test_a_network_takes_the_same_steps_beside_a_split_accumulator():
    def hybrid(drift):
        net = ns.Network("hybrid", step=0.01, duration=0.5)
        unit = net.module("unit", ["on"], lambda state, net: state + 0.1)
        net.accumulator("x", drift, 1)
        net.respond(ns.hazards({"yes": 0.2 * unit["on"]}))
        return ns.simulate(net, 500, 1, method="steps").rt.to_numpy()

    assert hybrid(1e-3 * ns.sin(3e4 * t) * 100) == pytest.approx(hybrid(0.1), nan_ok=True)


@pytest.mark.parametrize("name", ["ddm", "spotlight", "dmc", "dstp"])
def test_ordinary_models_split_no_tick(name):
    model = ns.load(name, eta=0.1, s_z=0.03)
    for condition in model.structure.conditions:
        test = roughness_test(model.structure, clock_of(model.structure, condition))
        ticks = [[*model.row(condition), tick, 1] for tick in range(2000)]
        assert not test(np.array(ticks, float)).any()


@pytest.mark.parametrize("op", OPERATIONS)
def test_intervals_enclose_every_value(op):
    x, low, high = (ns.Param(name) for name in ("x", "low", "high"))
    arity = {"where": 3, "normal_cdf": 1}.get(op) or OPERATIONS[op].nin
    formula = build(op, *[x * (x > -0.5), 1 - x / 2, x * x][:arity])
    bounds = enclose(formula, lambda leaf: Interval(low, high) if leaf is x else None)
    rows = np.sort(np.random.default_rng(1).normal(0, 1.5, (2000, 3)), axis=1)
    rows = rows[rows[:, 0] > 0] if op == "power" else rows
    least, value, most = Formulas(["low", "x", "high"], [bounds.low, formula, bounds.high])(rows).T
    is_real = np.isfinite(value)
    assert ((least <= value + 1e-12) & (value <= most + 1e-12))[is_real].all()
