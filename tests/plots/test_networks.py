import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyBboxPatch

import netsim as ns
from netsim.catalogue import registered
from netsim.plots.style import EXCITATORY, INHIBITORY


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def heights(ax):
    return {text.get_text(): text.get_position()[1] for text in ax.texts}


def lines(ax, colour):
    return [line for line in ax.lines if line.get_color() == colour and len(line.get_xdata()) > 1]


@pytest.mark.parametrize("name", registered("architectures"))
def test_every_model_has_a_diagram_whose_boxes_stay_apart(name):
    model = ns.load(name)
    ax = ns.plots.diagram(model)
    boxes = [patch.get_bbox() for patch in ax.patches if isinstance(patch, FancyBboxPatch)]
    assert len(boxes) == len(model.modules) + len(model.accumulators)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_the_diagram_shows_levels_and_leaves_out_lesioned_links():
    ax = ns.plots.diagram(ns.load("slam-stroop", word_inhibit=0))
    assert heights(ax)["word-colour"] < heights(ax)["colour"] < heights(ax)["motor"]
    # Nine pairs between the first two levels, three from the features, three from the words.
    assert (len(lines(ax, EXCITATORY)), len(lines(ax, INHIBITORY))) == (15, 12)


def test_levels_follow_the_links_and_large_modules_are_counted():
    net = ns.Network()
    out, source = (net.module(name, 2000, ns.leaky(), inhibition=1) for name in ("out", "$in$"))
    net.connect(source, out, ns.one_to_one(1))
    net.accumulator("decide", out.total(), 0.1)
    found = heights(ns.plots.diagram(net))
    assert found[r"\$in\$"] < found["out"] < found["decide"]
    assert "2,000 elements" in found


def test_time_courses_are_the_recording():
    recording = ns.record(ns.load("slam"), "colour", ["single", "incongruent"])
    ax = ns.plots.time_courses(recording)
    expected = recording.query("condition == 'incongruent'")["colour:blue"]
    assert len(ax.lines) == 4
    assert np.array_equal(ax.lines[3].get_ydata(), expected)


def test_colour_is_the_element_and_line_style_the_condition():
    ax = ns.plots.time_courses(ns.record(ns.load("slam"), "colour", ["single", "incongruent"]))
    hues = [line.get_color() for line in ax.lines]
    assert hues[0] == hues[2] != hues[1] == hues[3]
    assert [line.get_linestyle() for line in ax.lines] == ["-", "-", "--", "--"]
    named = [text.get_text() for text in ax.get_legend().get_texts()]
    assert named == ["colour:red", "colour:blue", "single", "incongruent"]


def test_one_signal_names_the_axis_and_its_conditions_name_the_lines():
    conditions = ["congruent", "neutral"]
    ax = ns.plots.time_courses(ns.record(ns.load("botvinick-stroop"), "conflict", conditions))
    assert ax.get_ylabel() == "conflict"
    assert [text.get_text() for text in ax.get_legend().get_texts()] == conditions


def test_a_heat_map_has_a_row_for_each_element_of_one_condition():
    recording = ns.record(ns.load("slam"), conditions="single")
    shown = ns.plots.heat_map(recording).collections[0].get_array()
    assert np.array_equal(shown, recording.iloc[:, 3:].T)
    with pytest.raises(ns.DataError, match="one condition"):
        ns.plots.heat_map(ns.record(ns.load("slam")))
    with pytest.raises(ns.DataError, match=r"ns\.record"):
        ns.plots.time_courses(ns.load("slam"))


def test_results_are_set_beside_the_published_ones():
    row = {"condition": "a", "measure": "mean_correct_rt", "unit": "ms"}
    table = ns.results_table("x", [row | {"model": 500, "published": 510}])
    ax = ns.plots.against_published(table)
    assert [line.get_xdata()[0] for line in ax.lines] == [500, 510]
    with pytest.raises(ns.UnknownNameError, match="accuracy"):
        ns.plots.against_published(table, "accuracy")
    with pytest.raises(ns.DataError, match="one unit"):
        ns.plots.against_published(pd.concat([table, table.assign(unit="iterations")]))


def test_curves_are_drawn_in_order_of_x():
    table = pd.DataFrame({"soa": [2, 1, 1], "rt": [5, 4, 3], "kind": ["a", "a", "b"]})
    ax = ns.plots.curves(table, "soa", "rt", by="kind")
    assert [list(line.get_ydata()) for line in ax.lines] == [[4, 5], [3]]
