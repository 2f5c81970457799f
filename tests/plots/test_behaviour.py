"""The figures of behaviour, checked by reading back what was drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsim as ns
from netsim.plots.binning import bin_edges
from netsim.plots.ellipses import outline, over_subjects, over_trials
from netsim.results.summaries import Observed

BOTH = ["congruent", "incongruent"]
plots = ns.plots
FIGURES = [
    plots.distributions,
    plots.cdfs,
    plots.quantile_probability,
    plots.conditional_accuracy,
    plots.delta,
]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def model():
    return ns.load("spotlight")


@pytest.fixture
def trials(model):
    return ns.simulate(model, 400, seed=1, conditions=BOTH)


def labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def marked(ax, marker):
    return [line for line in ax.lines if line.get_marker() == marker]


@pytest.mark.parametrize("draw", FIGURES)
def test_wild_rts_leave_the_axes_alone(draw, trials, model):
    trials.loc[trials.index[~trials["correct"]][:4], "rt"] = 400.0
    trials.loc[[0, 500], "rt"] = [0.004, 400.0]
    ax = draw(trials, model)
    assert max(ax.get_xlim()) < 1.5
    assert max(ax.get_ylim()) < (10 if draw is plots.distributions else 1.5)


@pytest.mark.parametrize("draw", FIGURES)
def test_few_trials_with_no_errors_can_be_drawn(draw, trials, model):
    few = trials[trials["correct"]].groupby("condition").head(2)
    _, ax = plt.subplots()
    assert draw(few, model, ax=ax) is ax
    assert marked(ax, "o")


def test_models_are_labelled_and_drawn_only_in_the_conditions_of_the_data(trials, model):
    ax = plots.cdfs(trials, {"$1 or $2": model, "_b": ns.predict(ns.load("dstp"))})
    assert labels(ax) == [*BOTH, "data", r"\$1 or \$2", " _b"]
    assert len(ax.lines) == 3 * 2 * 2


def test_a_density_curve_is_the_predicted_density(model):
    prediction = ns.predict(model, "incongruent")
    right, wrong = plots.distributions(prediction).lines[:2]
    times = right.get_xdata()
    np.testing.assert_allclose(right.get_ydata(), prediction.pdf(times, correct=True), atol=0.02)
    np.testing.assert_allclose(-wrong.get_ydata(), prediction.pdf(times, correct=False), atol=0.02)


def test_a_lattice_is_drawn_as_mass_per_step():
    model = ns.load("slam")
    prediction = ns.predict(model, "congruent")
    times, masses = prediction.masses(correct=True)
    line = plots.distributions(prediction, bins=100).lines[0]
    shown = times < line.get_xdata()[-1]
    drawn = np.interp(times[shown], *line.get_data())
    np.testing.assert_allclose(drawn, masses[shown] / model.params["step"], atol=0.15)


@pytest.mark.parametrize("jitter", [0, 0.001])
def test_bins_hold_whole_frames(jitter):
    rng = np.random.default_rng(1)
    times = np.round(rng.normal(0.5, 0.08, 3000) * 60) / 60 + rng.normal(0.003, jitter, 3000)
    frames = (bin_edges((0.25, 0.8), 40, times) - 0.003) * 60
    np.testing.assert_allclose(frames % 1, 0.5, atol=0.05)
    np.testing.assert_allclose(np.diff(frames), 1, atol=0.01)


def test_only_the_median_is_drawn_where_errors_are_few(trials, model):
    errors = trials[~trials["correct"]].groupby("condition")["rt"]
    assert errors.size()["congruent"] < 11 < errors.size()["incongruent"]
    ax = plots.quantile_probability(trials, model, ellipses=True)
    for marker in "ox":
        assert [len(line.get_ydata()) for line in marked(ax, marker)] == [5, 1, 5, 5]
    assert marked(ax, "o")[1].get_ydata()[0] == pytest.approx(errors.median()["congruent"])
    assert len(ax.patches) == 16


def test_the_bootstrap_over_trials_agrees_with_literal_resampling(trials):
    rng, part = np.random.default_rng(1), trials.query("condition == 'incongruent'")
    rts, correct = part["rt"].to_numpy(), part["correct"].to_numpy()
    literal = [
        (correct[chosen].mean(), np.quantile(rts[chosen][correct[chosen]], 0.7))
        for chosen in rng.integers(len(rts), size=(1000, len(rts)))
    ]
    ours = over_trials(Observed(trials), "incongruent", True, 0.7, rng)
    np.testing.assert_allclose(ours.mean(axis=0), np.mean(literal, axis=0), atol=0.002)
    np.testing.assert_allclose(ours.std(axis=0), np.std(literal, axis=0), rtol=0.12)


@pytest.mark.parametrize("count", [4, 8, 60])
def test_an_ellipse_over_subjects_is_hotellings(count):
    rng = np.random.default_rng(1)
    values = rng.multivariate_normal([0.9, 0.5], [[1e-3, 1e-3], [1e-3, 4e-3]], count)
    points = pd.DataFrame(values, columns=["probability", "rt"])
    reach = outline(0, over_subjects(points, rng)).max(axis=0)
    t_squared = 2 * (count - 1) / (count - 2) * stats.f.ppf(0.95, 2, count - 2)
    np.testing.assert_allclose(reach, np.sqrt(t_squared) * points.sem(), rtol=0.08)


def test_fits_are_split_by_their_columns_and_averaged_over_subjects(model):
    parts = [
        ns.simulate(model.set(ter=ter, sd_a=sd_a), 150, 1, BOTH).assign(subject=who, gap=gap)
        for who, ter in {"a": 0.2, "b": 0.4}.items()
        for gap, sd_a in {"narrow": 2.4, "wide": 1}.items()
    ]
    trials = pd.concat(parts, ignore_index=True)
    fits = ns.fit(model, trials, vary={"sd_a": "gap"}, fix=["r_d", "p", "a"], starts=1)
    ax = plots.delta(trials, {"fitted": fits, "published": model})
    assert labels(ax) == ["narrow", "wide", "data", "fitted", "published"]
    pair = ("congruent, wide", "incongruent, wide")
    each = [ns.delta(ns.predict(fit.model), pair)[["rt", "delta"]] for fit in fits.values()]
    np.testing.assert_allclose(ax.lines[3].get_xydata(), np.mean(each, axis=0), atol=1e-4)
    alone = plots.delta(trials.query("subject == 'b'"), fits)
    np.testing.assert_allclose(alone.lines[3].get_xydata(), each[1], atol=1e-4)


def test_overview_has_a_delta_panel_only_with_both_conditions(trials, model):
    assert len(plots.overview(trials, model)) == 3
    assert len(plots.overview(ns.load("ddm"))) == 2


def test_many_conditions_get_a_colour_each():
    model = ns.load("ddm")
    for level in range(20):
        model.condition(f"level {level}", v=level / 50)
    ax = plots.conditional_accuracy(model)
    assert len({line.get_color() for line in ax.lines}) == 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trials: plots.cdfs(trials, ns.load("ddm")), "none is among those to draw"),
        (lambda trials: plots.cdfs(trials, "spotlite"), "Cannot draw str"),
        (lambda trials: plots.delta(trials, conditions=("congruent", "inner")), "no condition"),
        (lambda trials: plots.overview(trials, ax=plt.gca()), "list of 3 axes"),
        (lambda _: plots.drift(ns.load("lca")), "no accumulator"),
        (lambda _: plots.paths(ns.load("dstp"), accumulator="select"), "Did you mean"),
    ],
)
def test_what_cannot_be_drawn_is_explained(trials, call, message):
    with pytest.raises(ns.NetsimError, match=message):
        call(trials)


def test_drift_follows_the_model():
    times, drift = plots.drift(ns.load("dual-process"), "neutral", until=0.2).lines[0].get_data()
    np.testing.assert_allclose(drift[times < 0.068], 0.372 * 0.2565, atol=1e-4)
    np.testing.assert_allclose(drift[times > 0.07], 0.372, atol=1e-6)


def test_a_networks_drift_has_a_point_a_step_from_the_display_on():
    model = ns.load("cohen-stroop", step=0.025)
    times, drift = plots.drift(model, "congruent", until=0.2).lines[0].get_data()
    outputs = ns.record(model, "output", "congruent", until=0.2).set_index("time").loc[times]
    np.testing.assert_allclose(times, np.arange(9) * 0.025)
    np.testing.assert_allclose(drift, 0.817 * (outputs["output:red"] - outputs["output:green"]))


def test_paths_end_on_a_collapsing_bound():
    ax = plots.paths(ns.load("ddm").set(a=0.2 * ns.exp(-2 * ns.t)), trials=6)
    assert len(marked(ax, "o")) == 6
    for line in marked(ax, "o"):
        times, evidence = line.get_data()
        room = 0.1 * np.exp(-2 * times) - abs(evidence)
        assert (room[:-1] > 0).all()
        assert room[-1] == pytest.approx(0, abs=1e-6)
