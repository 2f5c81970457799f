import numpy as np
import pytest
from scipy.special import expit

import netsim as ns


@pytest.mark.parametrize(
    ("condition", "ink", "text", "naming"),
    [("incongruent", 1, -1, 1), ("neutral", 1, 0, 1), ("reading_incongruent", -1, 1, 0)],
)
def test_the_outputs_rest_until_the_display_and_end_at_the_closed_form(
    condition, ink, text, naming
):
    course = ns.record(ns.load("cohen-stroop"), "output", condition, until=3).set_index("time")
    sides = np.array([1, -1])
    colour = expit(2.2 * ink * sides + 4 * naming - 4)
    word = expit(2.6 * text * sides + 4 * (1 - naming) - 4)
    outputs = course[["output:red", "output:green"]]
    np.testing.assert_allclose(outputs.loc[:0], 0.5)
    expected = expit((1.3 * colour + 2.5 * word) @ sides * sides)
    np.testing.assert_allclose(outputs.iloc[-1], expected, atol=1e-9)


def test_the_task_has_settled_when_the_display_comes():
    course = ns.record(ns.load("cohen-stroop"), "colour", "neutral", until=0)
    assert course["colour:red"].iloc[0] == pytest.approx(expit(-4))
    assert course["colour:red"].iloc[-1] == pytest.approx(0.5, abs=0.002)


def test_the_exact_solution_agrees_with_stepping():
    model = ns.load("cohen-stroop", a=0.15)
    exact = ns.predict(model, "incongruent")
    trials = ns.simulate(model, 20_000, 1, "incongruent", "steps")
    assert exact.method == "first-passage solver"
    for correct in True, False:
        for rt in 0.35, 0.5, 0.8, 2:
            share = ((trials.correct == correct) & (trials.rt <= rt)).mean()
            assert exact.cdf(rt, correct=correct) == pytest.approx(share, abs=0.01)


def test_slow_responses_have_a_density():
    assert ns.predict(ns.load("cohen-stroop", gain=0.2, step=0.005), "neutral").pdf(8) > 1e-9


FOUR = ["red", "green", "blue", "yellow"]


def test_with_four_colours_the_outputs_still_rest_at_a_half_and_end_at_the_closed_form():
    course = ns.record(ns.load("cohen-stroop", colours=FOUR), "output", "incongruent", until=3)
    outputs = course.set_index("time")[[f"output:{name}" for name in FOUR]]
    sides = 2 * np.eye(4) - 1
    hidden = 1.3 * expit(2.2 * sides[0]) + 2.5 * expit(2.6 * sides[1] - 4)
    np.testing.assert_allclose(outputs.loc[:0], 0.5)
    np.testing.assert_allclose(outputs.iloc[-1], expit(hidden - (hidden.sum() - hidden) / 3))


def test_with_four_colours_the_race_is_exact_and_agrees_with_stepping():
    model = ns.load("cohen-stroop", colours=FOUR, a=0.12, word_out=3.5)
    exact = ns.predict(model, "incongruent")
    trials = ns.simulate(model, 20_000, 1, "incongruent", "steps")
    assert not exact.is_simulated
    for response in FOUR:
        for rt in 0.35, 0.5, 2:
            share = ((trials.response == response) & (trials.rt <= rt)).mean()
            assert exact.cdf(rt, response=response) == pytest.approx(share, abs=0.01)
    assert ns.error_types(exact)["distractor_share"][0] > 0.4
