"""Figures stay readable with many units, many models and few errors."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.animation import writers
from PIL import Image

import netsim as ns

BOTH = ["congruent", "incongruent"]
plots = ns.plots


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def words():
    return ns.record("word-superiority", conditions="word")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def stay_apart(texts):
    texts[0].figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    return not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def half_lengths(bars):
    return np.array([np.ptp(segment, axis=0).max() / 2 for segment in bars.get_segments()])


def test_a_diagram_colours_each_unit_as_it_stood():
    ax = plots.diagram("eriksen", "incongruent", at=0.2, seed=3)
    recorded = ns.record("eriksen", conditions="incongruent", since=0.2, until=0.2, seed=3)
    shown = np.concatenate([units.get_array() for units in ax.collections])
    np.testing.assert_array_equal(shown, recorded.iloc[0, 3:])


def test_a_large_module_names_its_most_active_unit():
    texts = [t.get_text() for t in plots.diagram("word-superiority", "word", at=0.03).texts]
    assert any(text.startswith("WORK: ") for text in texts)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: plots.diagram("slam", at=0.1), "Say which condition"),
        (lambda _: plots.diagram("slam", "single"), "Give its time"),
        (lambda _: plots.diagram("slam", "single", at=300), "after the trial's end"),
        (lambda folder: plots.animate("lca", folder / "a.avi"), "must end in .gif or .mp4"),
        (lambda folder: plots.animate("lca", folder / "no" / "a.gif"), "no folder"),
        (lambda folder: plots.animate("ddm", folder / "a.gif"), "no units"),
        (lambda _: plots.each_model("delta", "slam", ["dmc"]), "First give a figure"),
    ],
)
def test_mistakes_are_explained(call, message, tmp_path):
    with pytest.raises(ns.NetsimError, match=message):
        call(tmp_path)


def test_a_film_plays_for_as_long_as_asked_and_replaces_nothing(tmp_path):
    path = plots.animate("lca", tmp_path / "trial.gif", seconds=0.5)
    with Image.open(path) as film:
        assert film.n_frames * film.info["duration"] == 500
    with pytest.raises(ns.DataError, match="exists already"):
        plots.animate("lca", path)
    assert (list(tmp_path.iterdir()), plt.get_fignums()) == ([path], [])


def test_time_courses_name_the_most_active_of_each_module(words):
    assert {"word:WORK", "read-out:K"} < set(legend(plots.time_courses(words)))
    only = words[["condition", "trial", "time", *words.filter(regex="^word:")]]
    ax = plots.time_courses(only, most=3)
    peaks = only.iloc[:, 3:].max()
    assert sorted(peaks[legend(ax)]) == sorted(peaks)[-3:]
    assert len(ax.collections[0].get_segments()) == len(peaks) - 3


@pytest.mark.parametrize("height", [None, 2.5])
def test_a_heat_map_of_a_thousand_units_has_legible_names(words, height):
    ax = plots.heat_map(words, ax=height and plt.subplots(figsize=(6, height))[1])
    assert np.array_equal(ax.collections[0].get_array(), words.iloc[:, 3:].T)
    assert stay_apart(ax.get_yticklabels())
    row = dict(zip((t.get_text() for t in ax.get_yticklabels()), ax.get_yticks(), strict=True))
    edges = ax.collections[0].get_coordinates()[:, 0, 1]
    assert words.columns[3:][np.searchsorted(edges, row["word:WORK"]) - 1] == "word:WORK"


def test_each_model_has_its_own_panels_on_shared_scales():
    trials, models = ns.simulate("spotlight", 200, 1, BOTH), ["dstp", "dmc"]
    panels = plots.overview(trials, models)
    assert [ax.get_title("left") for ax in panels[::3]] == models
    for upper, lower in zip(panels[:3], panels[3:], strict=True):
        assert upper.axis() == lower.axis()
    for panel, name in zip(plots.each_model(plots.delta, trials, models), models, strict=True):
        assert panel.get_title() == name
        np.testing.assert_allclose(panel.lines[1].get_ydata(), ns.delta(ns.predict(name))["delta"])
    assert len(plots.overview(trials, models, ax=plt.subplots(1, 3)[1])) == 3


@pytest.mark.parametrize("errors", [(5, 20), (0, 10), (0, 0)])
def test_accuracies_near_1_are_far_apart(errors):
    rts = np.linspace(0.3, 0.7, 1000)
    parts = [
        pd.DataFrame({"condition": name, "correct": np.arange(1000) >= count, "rt": rts})
        for name, count in zip(BOTH, errors, strict=True)
    ]
    ax = plots.quantile_probability(pd.concat(parts, ignore_index=True))
    assert stay_apart(ax.get_xticklabels())
    right = [line for line in ax.lines if line.get_xdata()[0] > 0.5]
    assert [line.get_xdata()[0] for line in right] == [1 - count / 1000 for count in errors]
    left, other = (line.get_transform().transform(line.get_xydata())[0, 0] for line in right)
    assert abs(left - other) > 2 * right[0].get_markersize() * ax.figure.dpi / 72
    assert max(left, other) < ax.bbox.x1


def test_middling_accuracies_keep_a_linear_axis():
    assert plots.quantile_probability(ns.load("ddm", v=0.08)).get_xscale() == "linear"


def test_one_subjects_bars_are_the_spread_of_repeated_experiments():
    # RTs at evenly spaced quantiles, so that the bars have no sampling error of their own.
    rng, count, scales = np.random.default_rng(1), 400, dict(zip(BOTH, (0.05, 0.1), strict=True))
    even = -np.log(1 - (np.arange(count) + 0.5) / count)
    parts = [pd.DataFrame({"condition": name, "rt": 0.3 + s * even}) for name, s in scales.items()]
    trials = pd.concat(parts, ignore_index=True).assign(correct=True)
    repeats = [rng.exponential(scale, (count, 2000)) for scale in scales.values()]
    fast, slow = (np.quantile(rts, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0) for rts in repeats)
    drawn = half_lengths(plots.delta(trials).collections[0])
    np.testing.assert_allclose(drawn, (slow - fast).std(axis=1), rtol=0.06)
    trials["correct"] = trials.index % 4 > 0
    drawn = half_lengths(plots.conditional_accuracy(trials).collections[0])
    np.testing.assert_allclose(drawn, np.sqrt(0.75 * 0.25 / (count / 5)), rtol=0.02)


def test_several_subjects_bars_are_standard_errors():
    trials = ns.simulate("spotlight", 100, 1, BOTH, subjects=5)
    own = ns.quantiles(trials, by_subject=True).query("condition == 'congruent' and correct")
    upright, across = plots.quantile_probability(trials).collections[:2]
    np.testing.assert_allclose(half_lengths(upright), own.groupby("quantile")["rt"].sem())
    np.testing.assert_allclose(half_lengths(across), own["probability"][::5].sem())
    drawn = plots.cdfs(trials).collections[0]
    time = drawn.get_segments()[2][0, 0]
    is_by_then = trials["correct"] & (trials["rt"] <= time)
    shares = is_by_then[trials["condition"] == "congruent"].groupby(trials["subject"]).mean()
    assert half_lengths(drawn)[2] == pytest.approx(shares.sem())


@pytest.mark.skipif(not writers.is_available("ffmpeg"), reason="needs ffmpeg")
def test_a_film_is_saved_as_mp4(tmp_path):
    film = plots.animate("slam", tmp_path / "a.mp4", "single", until=0.05).read_bytes()
    assert film[4:8] == b"ftyp" and b"avc1" in film  # H.264, which slides and browsers play
