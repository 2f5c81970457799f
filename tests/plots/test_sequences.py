import matplotlib.pyplot as plt
import numpy as np
import pytest

import netsim as ns


@pytest.fixture(autouse=True)
def _closed():
    yield
    plt.close("all")


def slow_after(cost):
    """It takes 0.3 s or 0.4 s, and `cost` more after a hard trial."""
    net = ns.Network("slow-after", step=0.1)
    hard, was_hard = ns.Factor("hard"), net.memory("was_hard")
    net.after_trial(was_hard=hard)
    unit = net.module("unit", ["go"], lambda a, net: 1)
    net.respond(ns.threshold(unit, 1), 0.2 + 0.1 * hard + cost * was_hard)
    for name in ("easy", "hard"):
        net.condition(name, correct="go", hard=int(name == "hard"))
    return net


def test_points_are_the_trials_and_lines_are_models_run_in_their_order():
    trials = ns.simulate(slow_after(0.05), 20, seed=1, subjects=3)
    ax = ns.plots.sequential(trials, {"other": slow_after(0.02)})
    expected = [[0.3, 0.35], [0.4, 0.45], [0.3, 0.32], [0.4, 0.42]]
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], expected)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["easy", "hard"]


def test_by_the_previous_accuracy_with_each_subjects_own_fit():
    trials = ns.simulate("ddm", 300, seed=1, params={"v": [0.1, 0.2]})
    fits = ns.fit("ddm", trials)
    ax = ns.plots.sequential(trials, fits, previous="correct", by=None, measure="accuracy")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["error", "correct"]
    accuracy = np.mean([ns.predict(fit.model).probability(correct=True) for fit in fits.values()])
    np.testing.assert_allclose(ax.lines[1].get_ydata(), accuracy, atol=0.01)


@pytest.mark.parametrize("options", [{"measure": "rt"}, {"minrt": 0.2}, {"by": "conditon"}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(ns.UnknownNameError):
        ns.plots.sequential(ns.simulate(slow_after(0), 5), **options)


def test_a_learning_curve_marks_its_snapshots():
    net = ns.Network()
    source, target = (net.module(name, 1, lambda a, net: net) for name in "ab")
    patterns = [ns.Pattern({source: 1}, {target: 1})]
    training = ns.train(net, patterns, 3, add=[(source, target)], biases=False, snapshots=[2])
    (line,) = ns.plots.learning_curve(training).lines
    np.testing.assert_allclose(line.get_ydata(), 0.5 * 0.81 ** np.arange(4))
    assert line.get_markevery() == [2]
