"""Our own ranges widen. A user's do not, and no fit leaves what is possible."""

import numpy as np
import pytest

import netsim as ns
from netsim.inference.maximise import maximise
from netsim.inference.options import Options
from netsim.inference.problem import Problem


@pytest.mark.parametrize(
    "truth", [{"a": 0.7, "v": 0.1}, {"ter": 1.8, "s_t": 0.2}, {"ter": 0.7, "s_t": 0.9, "v": 0.2}]
)
def test_ranges_widen_to_hold_the_truth(truth):
    fit = ns.fit("ddm", ns.simulate(ns.load("ddm", **truth), 1500, seed=1))
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < 3 * fit.estimates[name].se < value
    assert not [note for note in fit.notes if "upper bound" in note]


def test_a_range_widens_downwards_and_more_than_once():
    trials = ns.simulate(ns.load("ddm", a=0.005, v=3, ter=0.3), 1000, seed=1)
    fit = ns.fit("ddm", trials, fix={"ter": 0.3, "s_t": 0})
    assert (fit.params["a"], fit.params["v"]) == pytest.approx((0.005, 3), rel=0.2)


def test_ranges_widen_before_any_interval_is_sought():
    trials = ns.simulate(ns.load("ddm", a=0.7, v=0.1), 500, seed=1)
    best = maximise(Problem(ns.load("ddm"), trials, Options.of({"fix": ["ter", "s_t"]})))
    assert best.values == pytest.approx([0.7, 0.1], rel=0.1)


@pytest.mark.parametrize(("start", "truth"), [(0.3, 0.5), (0.04, 0.03)])
def test_a_range_reaches_past_a_value_that_is_set_outside_it(start, truth):
    model = ns.diffusion(ns.Param("k", 0.1, (0.05, 0.2)))
    trials = ns.simulate(model.set(k=truth), 20_000, seed=1)
    fit = ns.fit(model.set(k=start), trials, fix=["a", "ter", "s_t"], contaminants=0)
    assert fit.params["k"] == pytest.approx(truth, rel=0.1)


def test_a_users_bounds_hold():
    fit = ns.fit(
        "ddm", ns.simulate(ns.load("ddm", s_t=0.5), 500, seed=1), bounds={"s_t": (0.05, 0.3)}
    )
    assert (fit.params["s_t"], fit.estimates["s_t"].high) == pytest.approx((0.3, 0.3))
    assert "s_t is at its upper bound, 0.3. Widen its bounds, or fix it." in fit.notes


@pytest.mark.parametrize(("widens", "found"), [(False, 0.1), (True, 0.2)])
def test_a_users_own_parameter_widens_only_if_it_says_so(simple, widens, found):
    model = ns.diffusion(ns.Param("k", 0.05, (0.01, 0.1), widens=widens))
    assert ns.fit(model, simple).params["k"] == pytest.approx(found, rel=0.1)


def test_a_range_that_ends_at_zero_keeps_the_sign(simple):
    model = ns.diffusion(-ns.Param("k", 0.05, (0, 1), widens=True))
    assert ns.fit(model, simple).params["k"] == pytest.approx(0, abs=1e-6)


def test_a_flat_ridge_is_no_reason_to_widen():
    trials = ns.simulate(ns.load("dual-process", sd_a=50), 200, 5, ["congruent", "incongruent"])
    assert ns.fit("dual-process", trials).params["sd_a"] <= 5


def test_starts_stay_between_the_bounds_and_rts_above_zero():
    rng = np.random.default_rng(0)
    trials = ns.simulate(ns.load("ddm", v=0.1, ter=0.3), 600, seed=1)
    spiked = trials.assign(rt=np.where(rng.random(600) < 0.4, 0.301, trials["rt"]))
    fit = ns.fit("ddm", spiked, free="s_z", fix={"ter": 0.3, "s_t": 0}, contaminants=0)
    assert fit.params["s_z"] <= 1.003 * fit.params["a"]
    flat = trials.assign(rt=trials["rt"] - 0.3 + rng.uniform(-0.1, 0.2, 600)).query("rt > 0")
    fit = ns.fit("ddm", flat, fix={"a": 0.129, "v": 0.1}, contaminants=0)
    assert fit.params["s_t"] / 2 <= fit.params["ter"] + 0.001


def test_no_wider_range_is_advised_at_the_end_of_what_is_valid(simple):
    share = ns.Param("share", 0.5, (0.1, 1), valid=(0, 1))
    fit = ns.fit(ns.diffusion(0.1 * share), simple, fix="s_t")
    assert "share is at its upper bound, 1." in fit.notes


def test_a_networks_uniform_spread_stays_wide_enough_to_hide_its_steps():
    model = ns.continuous("slam-stroop", smooth=False)
    trials = ns.simulate(model, 100, seed=1, conditions=["congruent", "incongruent"])
    held = ["motor_gain", "readiness", "word_strength"]
    assert ns.fit("slam-stroop", trials, free="s_t", fix=held).estimates["s_t"].low >= 0.017
