import numpy as np
import pytest
from scipy.linalg import block_diag

import netsim as ns


def plain_steps(word, control):
    """In the order: two tasks, two colours, two words, two responses."""
    weights = -block_diag(*(k * (1 - np.eye(2)) for k in (1.9, 1.3, 1.3, 1.3)))
    weights[2:4, 0] = weights[4:6, 1] = 2
    weights[0, 2:4] = weights[1, 4:6] = 1
    weights[2:4, 6:], weights[4:6, 6:] = 2 * np.eye(2), 2.5 * np.eye(2)
    steady, shown = np.r_[control, 0, [-0.3] * 4, 0, 0], np.r_[0, 0, 1, 0, word, 0, 0]
    x = np.zeros(8)
    for step in range(-200, 3000):
        a = (1 / (1 + np.exp(4 * (1 - x))) - 0.018).clip(0)
        if a[6:].max() >= 0.7:
            break
        net = a @ weights + steady + shown * (step >= 0)
        net[6:] -= 500 * a[0] * a[1]
        x += 0.03 * (net - x)
    return step


def steps(model):
    return (ns.predict(model.set(ter=0)).summary()["mean_correct_rt"] * 1000).round().tolist()


@pytest.mark.parametrize("control", [0.025, 0.08, 0.2])
def test_it_takes_as_long_as_a_plain_loop(control):
    expected = [plain_steps(word, control) for word in ([1, 0], [0, 0], [0, 1])]
    assert steps(ns.load("task-conflict", proactive_control=control)) == expected


def test_facilitation_reverses_under_low_control():
    assert ns.results_of(ns.run("task-conflict"))["model"].tolist() == [
        681,
        472,
        762,
        274,
        294,
        322,
    ]


def test_but_not_if_words_do_not_call_up_reading():
    congruent, neutral, incongruent = steps(ns.load("task-conflict").lesion("word", "task"))
    assert congruent < neutral < incongruent
