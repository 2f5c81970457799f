import numpy as np
import pytest
from scipy.stats import norm

import netsim as ns

# Each display with its items' directions relative to the target, and the target's position.
DISPLAYS = {
    ">": ([1], 0),
    "<><": ([-1, 1, -1], 1),
    ">><>>": ([-1, -1, 1, -1, -1], 2),
    "-->--": ([0, 0, 1, 0, 0], 2),
    "<->>-": ([-1, 0, 1, 1, 0], 2),
    "><-<><><<": ([1, -1, 0, -1, 1, -1, 1, -1, -1], 4),
    "<[>]<-><": ([-1, 1, -1, 0, 1, -1], 1),
    "[<]>><": ([1, -1, -1, 1], 0),
}


def drift_of(model, condition):
    watched = {"drift": model.accumulators["decision"].drift}
    course = ns.record(model, watched, condition, until=0.15)
    return course["time"].to_numpy(), course["drift"].to_numpy()


def sum_over_items(directions, target, widths, p, p_outer):
    places = np.arange(len(directions)) - target
    edges = np.concatenate([[-np.inf], places[1:] - 0.5, [np.inf]])
    attention = np.diff(norm.cdf(edges / widths[:, None]))
    return attention @ (np.where(abs(places) > 1, p_outer, p) * directions)


@pytest.mark.parametrize("display", DISPLAYS)
def test_spotlight_drift_is_a_sum_over_items_whatever_the_other_displays(display):
    model = ns.load("spotlight", displays={d: d for d in DISPLAYS}, p=0.3, p_outer=0.7, sd_a=2.5)
    times, drift = drift_of(model, display)
    widths = np.maximum(2.5 - 18 * times, 0.001)
    np.testing.assert_allclose(
        drift, sum_over_items(*DISPLAYS[display], widths, 0.3, 0.7), atol=1e-6
    )


@pytest.mark.parametrize("display", DISPLAYS)
def test_dual_process_sums_over_items_until_it_selects(display):
    model = ns.load("dual-process", displays={"only": display}, t_s=0.0705)
    times, drift = drift_of(model, "only")
    wide = sum_over_items(*DISPLAYS[display], np.array([1.528]), 0.372, 0.372)
    np.testing.assert_allclose(drift, np.where(times < 0.0705, wide, 0.372), atol=1e-6)


@pytest.mark.parametrize("name", ["spotlight", "dual-process", "dstp", "dmc"])
def test_neutral_flankers_fall_between_the_others(name):
    summary = ns.predict(ns.load(name), ["congruent", "neutral", "incongruent"]).summary()
    assert (np.diff(summary["mean_correct_rt"]) > 0.005).all()
    assert (np.diff(summary["accuracy"]) < 0).all()


@pytest.mark.parametrize("name", ["spotlight", "dual-process"])
def test_p_outer_follows_p_until_it_is_set(name):
    following = ns.load(name).set(p=0.5)
    assert following.params["p_outer"] == 0.5
    np.testing.assert_allclose(drift_of(following, "congruent")[1], 0.5, atol=1e-6)
    assert following.set(p_outer=0.2).set(p=0.6).params["p_outer"] == 0.2


@pytest.mark.parametrize("display", ["", "<<", "<-<", "<x<", "<<[", "[<>]<", "[<][>]", "<]<", 5])
def test_an_unreadable_display_is_refused(display):
    with pytest.raises(ns.ModelError, match="Cannot read the display"):
        ns.load("spotlight", displays={"odd": display})


@pytest.mark.parametrize("displays", [{}, "<<><<", ["<<><<"]])
def test_displays_need_names(displays):
    with pytest.raises(ns.ModelError, match="displays"):
        ns.load("spotlight", displays=displays)
