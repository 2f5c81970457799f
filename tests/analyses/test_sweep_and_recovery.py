import matplotlib.pyplot as plt
import numpy as np
import pytest

import netsim as ns

SERIAL = ns.Study(jobs=1)


def test_a_sweep_holds_the_behaviour_at_every_point():
    table = ns.sweep(ns.load("ddm"), {"v": [0.1, 0.2], "a": np.array([0.1, 0.15])}, study=SERIAL)
    rows = table.query("measure == 'accuracy'")
    assert len(rows) == 4
    assert np.allclose(rows["value"], 1 / (1 + np.exp(-rows["v"] * rows["a"] / 0.01)))
    assert [len(ax.lines) for ax in ns.plots.sweep(table, ["accuracy"])] == [2]
    plt.close("all")


def test_a_sweep_holds_the_mimics_parameters_and_flags_bounds():
    table = ns.sweep(ns.load("ddm"), {"v": [0.2, 0.3]}, ns.load("ddm", a=0.2), study=SERIAL)
    assert table.query("measure == 'v'")["value"].tolist() == pytest.approx([0.2, 0.3], rel=0.01)
    assert (
        "a is at its upper bound"
        in ns.sweep(ns.load("ddm"), {"a": [0.8]}, "ddm")["note"].dropna().max()
    )


@pytest.mark.parametrize("grid", [{}, {"v": []}, {"v": 0.2}, {"w": [1]}, {"a": [-1]}])
def test_bad_grids(grid):
    with pytest.raises(ns.NetsimError):
        ns.sweep(ns.load("ddm"), grid)


def test_parameters_and_models_are_recovered():
    result = ns.recover(["ddm", "spotlight"], subjects=5, study=SERIAL)
    table = result.table().set_index(["model", "parameter"])
    own = result.estimates.query("model == 'spotlight' and parameter == 'a'")
    assert table.loc[("spotlight", "a"), "bias"] == (own["value"] - own["true"]).mean()
    assert table.loc[("spotlight", "a"), "correlation"] > 0.9
    assert np.diag(result.confusion().set_index("generator")).min() >= 0.8


def test_true_values_outside_the_usual_search_are_still_found():
    result = ns.recover("ddm", 600, 3, ranges={"ter": (1.6, 1.9)}, free="s_t", study=SERIAL)
    rows = result.estimates.set_index("parameter")
    assert np.allclose(rows.loc["ter", "value"], rows.loc["ter", "true"], atol=0.03)
    assert rows.loc["s_t", "true"].nunique() == 3


@pytest.mark.parametrize(
    "options",
    [{"trials": 5}, {"subjects": 0}, {"ranges": {"a": (2, 1)}}, {"fix": ["a", "v", "ter", "s_t"]}],
)
def test_bad_recoveries(options):
    with pytest.raises(ns.NetsimError):
        ns.recover("ddm", **{"subjects": 1} | options)


def test_a_model_with_memory_is_swept_and_mimicked_in_order():
    net = ns.load("ddm", v=0.1)
    error = net.memory("error")
    net.after_trial(error=1 - ns.correct)
    model = net.set(ter=0.3 + ns.Param("slowing", 0.05) * error)
    table = ns.sweep(model, {"slowing": [0, 0.08]}, sequence=["any"] * 100, study=SERIAL)
    found = table.query("measure == 'post-error'")["value"]
    assert found.tolist() == pytest.approx([0, 0.08], abs=0.008)
    mimic = ns.compare("ddm", model.set(slowing=0), starts=1, study=SERIAL).mimics["ddm"]
    assert mimic.params["a"] == pytest.approx(net.params["a"], rel=0.02)
    with pytest.raises(ns.ModelError, match="have no order"):
        ns.compare(model, ns.load("ddm"))
    with pytest.raises(ns.NetsimError, match="no column 'block'"):
        ns.sweep(model.with_reset("block"), {"slowing": [0]}, sequence=["any"])


def test_the_steps_of_a_network_with_memory_do_not_count_against_its_mimic():
    held = ns.load("conflict-adaptation", control_keep=0.999999, readiness_keep=0.999999)
    ours, static = (
        ns.compare("ddm", each, conditions="congruent", starts=1, study=SERIAL).mimics["ddm"]
        for each in (held, held.without_memory())
    )
    assert ours.divergence == pytest.approx(static.divergence, abs=0.015)


def test_a_model_with_no_nondecision_time_gets_a_usual_one():
    recovery = ns.recover(ns.load("ddm", ter=0), 100, 1, study=ns.Study(jobs=1))
    assert recovery.plan.ranges["ddm"]["ter"] == pytest.approx((0.225, 0.375))
    assert recovery.plan.ranges["ddm"]["s_t"] == pytest.approx((0, 0.15))
