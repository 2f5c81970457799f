"""Our own ranges widen. A user's do not, and no fit leaves what is possible."""

import numpy as np
import pytest

import netsim as ns

SLOW = ns.load("ddm", a=0.7, v=0.3, ter=1.8, s_t=0.9)


@pytest.fixture(scope="module")
def slow():
    return ns.simulate(SLOW, 1500, seed=1)


def test_ranges_widen_to_hold_the_truth(slow):
    fit = ns.fit("ddm", slow)
    for name in ("a", "ter", "s_t"):
        assert abs(fit.params[name] - SLOW.params[name]) < 3 * fit.estimates[name].se
    assert fit.params["ter"] > 1.5
    assert not [remark for remark in fit.remarks if remark.kind == "bound"]


def test_a_range_widens_downwards_and_more_than_once():
    trials = ns.simulate(ns.load("ddm", a=0.005, v=3, ter=0.3), 1000, seed=1)
    fit = ns.fit("ddm", trials, fix={"ter": 0.3, "s_t": 0})
    assert (fit.params["a"], fit.params["v"]) == pytest.approx((0.005, 3), rel=0.2)


def test_a_users_bounds_hold(slow):
    fit = ns.fit("ddm", slow, bounds={"a": (0.05, 0.3)})
    assert fit.params["a"] == fit.estimates["a"].high == pytest.approx(0.3)
    assert "a is at its upper bound, 0.3. Widen its bounds, or fix it." in fit.notes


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
    flat = trials.assign(rt=rng.uniform(0.001, 0.5, 600))
    fit = ns.fit("ddm", flat, fix={"a": 0.12, "v": 0.1}, contaminants=0)
    assert fit.params["s_t"] / 2 <= fit.params["ter"] + 0.001
