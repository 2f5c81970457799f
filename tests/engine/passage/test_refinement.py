"""The solvers know their error: hard cases come out right, or are handed on with the cause."""

import numpy as np
import pytest

import netsim as ns
from netsim.engine import solve
from netsim.inference.options import Options
from netsim.inference.problem import Problem
from netsim.likelihood.trialwise import Densities

from . import reference

t = ns.t


def solved(model, resolution=None, **columns):
    """The model's first condition, with a row for each of the values in `columns`."""
    condition = model.select(None)[0]
    sets = [
        dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)
    ]
    rows = np.array([model.set(**each).row(condition) for each in sets or [{}]], float)
    return solve(model.structure, [condition] * len(rows), rows, "response", 8, 0, None, resolution)


def cdfs_of(solution, times, row=0):
    whole = np.array([0, len(times)])
    return np.array([solution.evaluate(row, side, whole, times, True)[0] for side in (0, 1)])


def hybrid(drift, size=1):
    net = ns.Network(step=0.025)
    units = net.module("units", size, ns.grossberg(0.1))
    net.condition("late", ns.stimulus(units, 0.5, 0.4, 0.2))
    return ns.diffusion(drift(*units), net, a=0.2, ter=0)


def test_bounds_that_widen_leave_trials_unanswered():
    row = ns.predict(ns.load("ddm", v=0.3, ter=0.3, a=0.08 * ns.exp(2 * t))).summary().iloc[0]
    assert (row.accuracy, row.no_response) == pytest.approx((0.956, 0.045), abs=5e-4)


def test_bounds_that_widen_give_the_right_mean():
    times = reference.time_grid(3.2)
    process = reference.Process([lambda t: 0.2], lambda t: 0.1 * np.exp(t), lambda t: 0.1)
    upper = reference.finite_differences(process, times, 300)[0]
    expected = 0.301 + np.trapezoid(1 - upper / upper[-1], times)
    assert expected == pytest.approx(0.570, abs=1e-3)
    mean = ns.predict(ns.load("ddm", v=0.2, a=0.1 * ns.exp(t))).mean_rt(correct=True)
    assert mean == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("speed", [0.6, 0.8, 1.0, 3, 1000])
def test_bounds_that_widen_in_a_line_are_crossed_as_one_line_is(speed):
    """The lower bound is out of reach, so the upper has an inverse Gaussian's times."""
    model = ns.load("ddm", v=0.4, ter=0, z=0.9, a=0.2 + speed * t)
    prediction, times = ns.predict(model), np.geomspace(0.001, 9000, 60)
    assert prediction.method == "first-passage solver"
    expected = reference.line_crossed(times, 0.4 - speed / 2, 0.02)
    np.testing.assert_allclose(prediction.cdf(times, correct=True), expected, atol=1e-4, rtol=0)


def test_bounds_that_widen_and_then_close_answer_every_trial():
    assert ns.predict(ns.load("ddm", v=0.1, a=0.1 + 2 * t - t * t)).probability() == pytest.approx(
        1
    )


def test_bounds_that_close_fast():
    def separation(t):
        return 0.08 + 0.15 * ns.exp(-t / 0.02)

    times = reference.time_grid(1)
    process = reference.Process([lambda t: 0.15], separation, lambda t: 0.1)
    solution = solved(ns.diffusion(0.15, ter=0).set(a=separation(t)))
    assert abs(cdfs_of(solution, times) - reference.finite_differences(process, times)).max() < 1e-4


@pytest.mark.parametrize("resolution", [None, 0])
def test_a_late_stimulus_in_a_hybrid(resolution):
    solution = solved(hybrid(lambda unit: 0.05 + unit), resolution)
    assert cdfs_of(solution, np.array([np.inf]))[0, 0] == pytest.approx(0.927, abs=5e-4)


def test_tied_activations_never_switch_the_drift():
    tied, times = hybrid(lambda one, other: 0.05 + (one > other), 2), np.linspace(0.01, 3, 50)
    expected = reference.mirror_images(times, 0.05, 0.2, 0.1, 0.5)
    assert abs(cdfs_of(solved(tied), times) - expected).max() < 1e-4


def test_a_selector_that_may_never_select_loses_no_trials():
    net = ns.Network()
    selector = net.accumulator("selector", 0.2, 0.1 * ns.exp(4 * t))
    times, model = (
        np.linspace(0.01, 3, 50),
        ns.diffusion(selector.switch(0.1, 0.1, 0.1), net, ter=0),
    )
    expected = reference.mirror_images(times, 0.1, 0.12, 0.1, 0.5)
    assert abs(cdfs_of(solved(model), times) - expected).max() < 1e-4


def test_a_spike_between_two_looks_needs_a_finer_level_and_gets_it():
    def drift(t):
        return 0.05 + 20 * ns.exp(-2e7 * (1 - ns.sin(5 * t)))

    times = reference.time_grid(0.8, [(0.313, 0.3155, 5e-6)])
    process = reference.Process([drift], lambda t: 0.12, lambda t: 0.1)
    expected, model = (
        reference.finite_differences(process, times, 200),
        ns.diffusion(drift(t), ter=0),
    )
    solution = solved(model)
    assert solution.resolution > 0
    assert abs(cdfs_of(solution, times) - expected).max() < solution.error[0] <= 1e-4
    assert abs(cdfs_of(solved(model, solution.resolution), times) - expected).max() < 1e-4


@pytest.mark.parametrize("mu_ss", [0.4, 1.045, 2])
def test_the_leading_edge_of_a_fast_selector_against_wide_bounds(mu_ss):
    given = {"mu_tar": 0.05, "mu_fl": 0.1, "mu_rs2": 1.2}
    model = ns.load("dstp", a=0.3, c=0.1, ter=0, mu_ss=mu_ss, **given)
    selector = reference.Process([lambda t: mu_ss], lambda t: 0.1, lambda t: 0.1)
    drifts = [lambda t, drift=drift: drift for drift in (-0.05, 1.2, -1.2)]
    process = reference.Process(drifts, lambda t: 0.3, lambda t: 0.1, selector=selector)
    times = reference.time_grid(0.3, fineness=2)
    expected = np.gradient(reference.finite_differences(process, times, 400), times, axis=1)
    prediction = ns.predict(model, "incongruent")
    for correct, density in zip((True, False), expected, strict=True):
        np.testing.assert_allclose(
            prediction.pdf(times, correct=correct)[:-1], density[:-1], 0.02, 1e-3
        )


def test_a_row_does_not_depend_on_those_beside_it():
    model = ns.diffusion(0.1 + ns.Param("size", 0) * ns.exp(-((ns.log(t / 0.2) * 200) ** 2)))
    times, together = np.linspace(0.3, 1.5, 30), solved(model, size=[0, 10, 0.01])
    for row, size in enumerate([0, 10, 0.01]):
        alone = solved(model, size=[size])
        np.testing.assert_array_equal(cdfs_of(together, times, row), cdfs_of(alone, times))


@pytest.mark.parametrize("name", ["ddm", "spotlight", "dual-process", "dstp", "dmc"])
def test_built_in_models_need_no_refinement(name):
    solution = solved(ns.load(name))
    assert solution.resolution == 0
    assert 0 < solution.error[0] <= 1e-4


@pytest.mark.parametrize("resolution", [0, 1])
@pytest.mark.parametrize("eta", [0, 0.1])
def test_a_fixed_level_is_smooth_in_the_parameters(resolution, eta):
    """Slopes over tiny changes agree with one another, as a search needs."""
    model, times = ns.load("spotlight", eta=eta), np.linspace(0.35, 1.2, 50)
    solution = solved(model, resolution, a=0.13 + 5e-6 * np.arange(16))
    whole = np.array([0, len(times)])
    logs = [np.log(solution.evaluate(row, 0, whole, times, False)).sum() for row in range(16)]
    slopes = np.diff(logs)
    assert abs(np.diff(slopes)).max() < 1e-3 * abs(slopes).mean()


def test_a_wild_row_at_a_fixed_level_raises_nothing_and_spoils_no_other():
    model = ns.diffusion(ns.Param("v", 0.1) * ns.sqrt(ns.Param("end", 50) - t))
    solution, times = solved(model, 0, v=[0.02, 1e5, 0.02], end=[50, 50, 0.1]), np.linspace(0, 2, 9)
    assert solution.error[0] < 1e-4
    assert (solution.error[1:] > 0.1).all()
    assert all(np.isfinite(cdfs_of(solution, times, row)).all() for row in range(3))
    np.testing.assert_array_equal(
        cdfs_of(solution, times), cdfs_of(solved(model, 0, v=[0.02]), times)
    )


def test_what_cannot_be_solved_is_simulated_and_says_why():
    prediction = ns.predict(ns.diffusion(0.1).set(s=0.1 * (t < 0.1), ter=0), trials=4000)
    assert prediction.method.startswith("Monte Carlo, because the noise is too weak")
    assert prediction.probability() == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda: ns.diffusion(0.1 * ns.sqrt(0.3 - t)), "stopped being finite"),
        (lambda: ns.load("ddm", a=0.12 + ns.normal(0.04)), "must start positive"),
    ],
)
def test_an_impossible_model_is_refused(model, cause):
    with pytest.raises(ns.ModelError, match=cause):
        ns.predict(model())


def test_a_row_is_solved_alike_whatever_else_is_in_its_batch():
    """The wide spread needs more nodes, and the strong drift more knots than there is room for."""
    model = ns.load("dstp", eta=0.1)
    trials = ns.simulate(model, 20, 1, "incongruent")
    design = Problem(model, trials, Options.of({"free": "eta"})).design
    sets = np.tile(design.slots.start, (3, 1))
    sets[1, design.slots.names.index("eta")] = 0.5
    sets[2, [design.slots.names.index(name) for name in ("a", "mu_rs2")]] = 0.4, 4
    densities = Densities(design, Problem(model, trials, Options()).trials)
    together = densities.of_model(sets).densities
    for own, values in zip(together, sets, strict=True):
        assert own == pytest.approx(densities.of_model(values[None]).densities[0], rel=1e-9)
