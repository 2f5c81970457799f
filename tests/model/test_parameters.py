import numpy as np
import pytest

import netsim as ns

TIMES = np.linspace(0.3, 1.2, 10)


def cdf(model, condition=None):
    return ns.predict(model, condition).cdf(TIMES, correct=True)


def test_set_returns_a_copy():
    model = ns.load("ddm")
    changed = model.set(v=0.1)
    assert (model.params["v"], changed.params["v"]) == (0.383, 0.1)


def test_a_formula_follows_its_parameters_until_a_number_replaces_it():
    tied = ns.load("ddm").set(v=ns.Param("gain", 2) * ns.Param("a"))
    assert tied.set(a=0.1).params["v"] == 0.2
    assert cdf(tied.set(a=0.1, gain=3)) == pytest.approx(cdf(ns.load("ddm", a=0.1, v=0.3)))
    assert cdf(tied.set(v=0.1)) == pytest.approx(cdf(ns.load("ddm", v=0.1)))


def test_a_formula_of_time_changes_the_method():
    model = ns.load("ddm").set(v=0.5 * ns.t)
    assert ns.predict(model).method == "first-passage solver"
    assert cdf(model) == pytest.approx(cdf(ns.diffusion(0.5 * ns.t, a=0.129, ter=0.301)))


def test_a_formula_of_a_factor_varies_by_condition():
    model = ns.load("dstp").set(a=0.12 - 0.02 * ns.Factor("flanker"))
    assert cdf(model, "incongruent") == pytest.approx(cdf(ns.load("dstp", a=0.14), "incongruent"))


def test_a_default_may_follow_another_parameter():
    assert ns.load("spotlight", p=0.2).params["p_outer"] == 0.2
    assert ns.load("spotlight", p_outer=0.1).set(p=0.2).params["p_outer"] == 0.1


def test_a_parameter_may_be_declared_before_it_is_used():
    net = ns.Network()
    net.declare(ns.Param("late", 0.2), ns.Param("early", 0.1))
    ns.diffusion(ns.Param("early") + ns.Param("late"), net)
    assert list(net.params)[:2] == ["late", "early"]
    assert cdf(net) == pytest.approx(cdf(ns.diffusion(0.3)))


def test_adding_to_a_copy_or_after_a_run_leaves_nothing_stale():
    model = ns.load("ddm")
    before, twin = cdf(model), model.copy()
    twin.condition("hard", v=0.05)
    assert cdf(twin) == pytest.approx(cdf(ns.load("ddm", v=0.05)))
    assert (cdf(model) == before).all()
    assert (cdf(ns.load("ddm")) == before).all()


def test_circular_and_conflicting_declarations_are_refused():
    with pytest.raises(ns.ModelError, match="in terms of itself"):
        ns.load("ddm").set(v=ns.Param("a"), a=ns.Param("v"))
    with pytest.raises(ns.ModelError, match="declared twice"):
        ns.diffusion(ns.Param("v", 1) + ns.Param("v", 2))
    model = ns.load("ddm").set(v=ns.Param("a"))
    model.condition("hard", v=0.1)
    with pytest.raises(ns.ModelError, match="defined as a"):
        ns.predict(model)
