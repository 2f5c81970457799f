import numpy as np
import pytest

import netsim as ns

COLOURS = ["red", "green", "blue"]


def plain_sequence(conditions):
    """Cycles and responses without noise. Order: three words, three colours, then two tasks."""
    weights, same = np.zeros((8, 8)), np.eye(3)
    weights[:6, :6] = np.block([[2 * same - 2, 4 * same - 2], [4 * same - 2, 2 * same - 2]])
    weights[6:, :6] = 2.5 * np.kron([[1, -1], [-1, 1]], np.ones(3))
    weights[:3, 6] = weights[3:6, 7] = 1
    weights[6, 7] = weights[7, 6] = -2
    a, learnt, rows = np.zeros(8), np.zeros((6, 2)), []
    for name in conditions:
        task, word, _, ink = name.lower().split()
        shown = np.r_[same[COLOURS.index(word)], same[COLOURS.index(ink)]]
        cue = [6, 0] if task == "reading" else [0, 15]
        given = np.r_[shown * np.repeat([3.5, 1.9], 3) - 6, shown @ learnt + cue - 4]
        a, best, cycles = np.r_[np.zeros(6), 0.2 * a[6:]], np.zeros(3), 0
        while np.diff(np.sort(best))[-1] < 0.15:
            net = a @ weights + given
            a = a + 0.0015 * net * np.where(net > 0, 1 - a, a + 1)
            best, cycles = np.maximum(a[:3], a[3:6]), cycles + 1
        learnt = np.outer(shown, a[6:])
        rows.append((cycles, COLOURS[best.argmax()]))
    return rows


def test_a_noiseless_sequence_is_that_of_a_plain_loop():
    model = ns.load("task-switching", noise=0, ter=0)
    order = np.random.default_rng(0).choice(list(model.conditions), 40).tolist()
    ours = ns.simulate(model, sequence=order)
    cycles = (ours["rt"] / 0.006).round()
    assert list(zip(cycles, ours["response"], strict=True)) == plain_sequence(order)


def test_a_switch_costs_reading_more_and_nothing_without_memory():
    results = ns.results_of(ns.run("task-switching", subjects=64)).set_index("condition")
    cost = results["model"]
    assert cost["reading"] == pytest.approx(31, abs=2)
    assert cost["naming"] == pytest.approx(21, abs=5)
    static = results.filter(like="no memory", axis=0)
    assert (static["model"].abs() < 3 * static["model_se"]).all()
    assert cost["reading"] > cost["reading, carry-over only"] > cost["reading, learning only"] > 1
