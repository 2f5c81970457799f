import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.special import expit

import netsim as ns


def plain_responses(word, word_weight):
    """The response units on each cycle of a naming trial. Order: task, colour, word, response."""
    links = np.zeros((10, 10))
    links[0, 2:5] = links[1, 5:8] = 4
    links[[2, 3, 5, 6], [8, 9, 8, 9]] = 1.5, 1.5, word_weight, word_weight
    weights = links + links.T - 2 * block_diag(*(1 - np.eye(n) for n in (2, 3, 3, 2)))
    average, bias, seen = np.zeros(10), np.r_[0, 0, [-4] * 6, 0, 0], []
    for cycle in range(-500, 1000):
        shown = np.eye(10)[[0] if cycle < 0 else [0, 2, 5 + word]].sum(axis=0)
        average += 0.01 * (weights @ expit(average + bias) + shown - average)
        seen.append(expit(average[8:]))
    return np.array(seen[500:])


@pytest.mark.parametrize("word_weight", [2, 2.5])
@pytest.mark.parametrize(
    ("word", "condition"), [*enumerate(["congruent", "incongruent", "neutral"])]
)
def test_conflict_and_responses_match_a_plain_loop(word, condition, word_weight):
    model = ns.load("botvinick-stroop", word_weight=word_weight, step=0.001, ter=0.1)
    responses = plain_responses(word, word_weight)
    course = ns.record(model, "conflict", condition, until=1).query("time > 0")
    np.testing.assert_allclose(course.conflict, 4 * responses.prod(axis=1), atol=1e-9)
    cycle = np.argmax(responses.max(axis=1) >= 0.6)
    winner = ["red", "green"][responses[cycle].argmax()]
    rt = ns.predict(model, condition).mean_rt(response=winner)
    assert rt == pytest.approx(0.1 + (cycle + 1) / 1000)


def test_noise_spreads_the_rts():
    model = ns.load("botvinick-stroop", noisy=True, word_weight=2)
    trials = ns.simulate(model, 200, 1, "congruent")
    assert trials.rt.std() > 0.01
    without = ns.predict(ns.load("botvinick-stroop", word_weight=2), "congruent").mean_rt()
    assert trials.rt.mean() == pytest.approx(without, abs=0.03)
