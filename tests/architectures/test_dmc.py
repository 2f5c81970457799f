"""DMC against the figures that the DMCfun package checks itself by.

DMCfun takes plain 1 ms steps, so it differs from continuous time in two known ways. A walk
overshoots its bound, as if that lay 0.5826 * s * sqrt(dt) further out. And each step uses the
drift at its end, so the pulse loses what it gains in about the first half step.
"""

import numpy as np
import pytest
from scipy.stats import beta, norm

import netsim as ns

EVIDENCE = 0.1 / (4 * np.sqrt(1000))
WIDENED = 150 * EVIDENCE + 2 * 0.5826 * 0.1 * np.sqrt(0.001)
STEPS = np.arange(1, 1501)
FLANKER = {"congruent": 1, "incongruent": -1}
# tau in ms, condition, mean correct RT in ms, % errors
DMCFUN = [
    (30, "congruent", 440, 0.6),
    (30, "incongruent", 459, 1.3),
    (150, "congruent", 421, 0.2),
    (150, "incongruent", 484, 2.2),
]


def figures(model, condition):
    row = ns.predict(model, condition).summary().iloc[0]
    return 1000 * row.mean_correct_rt, 100 * (1 - row.accuracy)


def with_allowance(tau, condition, shape=2, amplitude=20):
    values = {"tau": tau / 1000, "shape": shape, "amplitude": amplitude * EVIDENCE, "a": WIDENED}
    return figures(ns.load("dmc", dmcfun_pulse=True, **values), condition)


def plain_walk(tau, condition, shape=2, amplitude=20):
    pulse = amplitude * np.exp(-STEPS / tau) * (STEPS * np.e / ((shape - 1) * tau)) ** (shape - 1)
    return walk_with(0.5 + FLANKER[condition] * pulse * ((shape - 1) / STEPS - 1 / tau))


def walk_with(drifts):
    """A 1 ms walk in DMCfun's units, by carrying its density from step to step."""
    width = 0.25
    places, jumps = np.arange(-75, 75, width) + width / 2, np.arange(-120, 121) * width
    mass, upper = norm.pdf(places, drifts[0], 4) * width, [0.0]
    for kernel in norm.pdf(jumps, drifts[1:, None], 4) * width:
        spread = np.convolve(mass, kernel)
        mass = spread[120:-120]
        upper.append(spread[-120:].sum())
    return 300 + np.average(STEPS, weights=upper), 100 * (1 - sum(upper))


@pytest.mark.parametrize(("tau", "condition", "rt", "errors"), DMCFUN)
def test_dmcfun_figures_hold_with_the_allowance(tau, condition, rt, errors):
    ours = with_allowance(tau, condition)
    assert ours[0] == pytest.approx(rt, abs=1)
    assert ours[1] == pytest.approx(errors, abs=0.1)


@pytest.mark.parametrize(("tau", "condition"), [row[:2] for row in DMCFUN])
def test_the_allowance_is_what_plain_steps_do(tau, condition):
    walk, ours = plain_walk(tau, condition), with_allowance(tau, condition)
    # The drift adds drift * dt / 4 to the mean overshoot, which is a quarter of a step in time.
    assert ours[0] + 0.25 == pytest.approx(walk[0], abs=0.2)
    assert ours[1] == pytest.approx(walk[1], abs=0.02)
    assert walk[0] - figures(ns.load("dmc", tau=tau / 1000), condition)[0] > 2


@pytest.mark.parametrize(
    ("shape", "tau", "amplitude"), [(1.02, 30, 20), (1.1, 100, 20), (1.5, 30, 40), (3, 100, 40)]
)
def test_the_conversion_holds_at_any_shape(shape, tau, amplitude):
    walk, ours = (
        np.array([way(tau, condition, shape, amplitude) for condition in FLANKER])
        for way in (plain_walk, with_allowance)
    )
    assert ours[:, 0] == pytest.approx(walk[:, 0], abs=0.5)
    assert ours[:, 1] == pytest.approx(walk[:, 1], abs=0.03)
    assert shape != 1.1 or ours[1, 0] - ours[0, 0] == pytest.approx(-31, abs=1)


@pytest.mark.parametrize("condition", FLANKER)
@pytest.mark.parametrize("shape", [1.2, 1.5])
def test_a_pulse_that_starts_infinitely_steeply_is_solved(shape, condition):
    pulse = 20 * np.exp(-STEPS / 30) * (STEPS * np.e / ((shape - 1) * 30)) ** (shape - 1)
    walk = walk_with(0.5 + FLANKER[condition] * np.diff(pulse, prepend=0))
    ours = figures(ns.load("dmc", shape=shape, a=WIDENED), condition)
    assert ours[0] + 0.25 == pytest.approx(walk[0], abs=0.2)
    assert ours[1] == pytest.approx(walk[1], abs=0.02)


@pytest.mark.parametrize("shape", [2, 2.5, 4])
def test_the_automatic_drift_adds_up_to_the_gamma_pulse(shape):
    model = ns.load("dmc", mu_c=0, amplitude=0.02, tau=0.05, shape=shape)
    course = ns.record(model, {"drift": model.accumulators["decision"].drift}, "congruent")
    t, drift = course["time"].to_numpy(), course["drift"].to_numpy()
    pulse = 0.02 * np.exp(-t / 0.05) * (t * np.e / ((shape - 1) * 0.05)) ** (shape - 1)
    np.testing.assert_allclose(np.cumsum(drift[1:] + drift[:-1]) * 0.0005, pulse[1:], atol=5e-5)


def test_the_start_is_beta_between_the_bounds():
    model = ns.load("dmc", sd_z=1 / np.sqrt(8 * 3 + 4))
    a, v = model.params["a"], model.params["mu_c"]
    rate = 2 * v * a / 0.1**2
    expected = beta(3, 3).expect(lambda z: np.expm1(-rate * z) / np.expm1(-rate))
    assert ns.predict(model, "neutral").probability(correct=True) == pytest.approx(
        expected, abs=1e-4
    )
