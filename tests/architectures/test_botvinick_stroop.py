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
    settling = block_diag(weights[:8, :8], weights[8:, 8:])
    average, bias, seen = np.zeros(10), np.r_[0, 0, [-4] * 6, 0, 0], []
    for cycle in range(-500, 1000):
        shown = np.eye(10)[[0] if cycle < 0 else [0, 2, 5 + word]].sum(axis=0)
        now = settling if cycle < 0 else weights
        average += 0.01 * (now @ expit(average + bias) + shown - average)
        seen.append(expit(average[8:]))
    return np.array(seen[500:])


@pytest.mark.parametrize("word_weight", [2.5, 3])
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
    model = ns.load("botvinick-stroop", noisy=True)
    trials = ns.simulate(model, 200, 1, "congruent")
    assert trials.rt.std() > 0.01
    without = ns.predict(ns.load("botvinick-stroop"), "congruent").mean_rt()
    assert trials.rt.mean() == pytest.approx(without, abs=0.03)


def test_the_race_is_fitted_by_its_step_and_nondecision_time():
    model = ns.load("botvinick-stroop")
    person = ns.continuous(model).set(step=0.0003, ter=0.5)
    fit = ns.fit(model, ns.simulate(person, 300, 1, ["congruent", "incongruent"]), starts=2)
    assert "word_weight" not in fit.estimates
    assert [fit.params["step"], fit.params["ter"]] == pytest.approx([0.0003, 0.5], rel=0.1)


def test_the_diffusion_has_errors_and_a_stroop_effect():
    prediction = ns.predict(ns.load("botvinick-stroop", diffusion=True))
    naming = (
        prediction.summary().set_index("condition").loc[["congruent", "neutral", "incongruent"]]
    )
    assert naming["accuracy"].between(0.9, 0.9999).all()
    assert naming["mean_correct_rt"].is_monotonic_increasing
