"""Time courses inside a sequence."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import netsim as ns

ORDER = ns.sequence(["congruent", "incongruent"], 6, blocks=2, seed=1)
TRIAL = ["subject", "trial"]


def primed():
    net = ns.Network("primed", step=ns.Param("step", 0.01), duration=0.5)
    unit = net.module("unit", ["x"], lambda x, n: x + 0.1 * (n - x))
    net.carry(unit, keep=0.5)
    net.respond(ns.threshold(unit, 0.6))
    net.condition("weak", ns.stimulus(unit, 0.8), correct="x")
    net.condition("strong", ns.stimulus(unit, 2.0), correct="x")
    return net


def test_each_trial_starts_from_where_the_last_one_answered():
    order = ["weak", "strong", "weak", "weak"]
    course, start = ns.record(primed(), sequence=order), 0
    for name, (_, own) in zip(order, course.groupby("trial"), strict=True):
        level = 0.8 if name == "weak" else 2
        expected = level + (start - level) * 0.9 ** np.arange(51)
        assert own["unit:x"].to_numpy() == pytest.approx(expected)
        assert own["time"].to_numpy() == pytest.approx(np.arange(51) / 100)
        start = expected[expected >= 0.6][0] / 2


def test_subjects_keep_their_own_clocks_and_lengths():
    order = pd.DataFrame({"subject": [*"aab"], "condition": ["weak", "strong", "strong"]})
    course = ns.record(primed(), sequence=order, params={"step": [0.01, 0.05]}, until=0.2)
    times = course.groupby(TRIAL, observed=True)["time"]
    assert times.size().tolist() == [21, 21, 5] and times.max().tolist() == [0.2] * 3


def test_locked_courses_are_those_of_the_simulated_trials():
    run = {"sequence": ORDER, "subjects": 70, "seed": 1}
    trials = ns.simulate("conflict-adaptation", **run)
    course = ns.record("conflict-adaptation", ["conflict", "response"], locked_to="response", **run)
    level = course[["response:H", "response:S"]].max(axis=1)
    at, before = (course["time"] == time for time in (0, -0.02))
    answered = trials.dropna(subset="rt").reset_index(drop=True)
    pd.testing.assert_frame_equal(course[at][trials.columns].reset_index(drop=True), answered)
    assert level[at].min() >= 0.18 > level[before].max()
    # The recorded conflict, up to the trial's end, is what moved the memory.
    whole = course[course["time"] < 0.29].groupby(TRIAL, observed=True)["conflict"].sum()
    control = np.clip(trials["control"] / 2 + (1.08 + 4.41 * whole.to_numpy()) / 2, 1, 3)
    is_followed = (trials["trial"] < 12) & (trials["rt"] < 0.9)
    assert control[is_followed].to_numpy() == pytest.approx(
        trials["control"].shift(-1)[is_followed]
    )
    assert len(ns.plots.time_courses(course, by="block").lines) == 3 * 2 + 1
    plt.close("all")


def test_split_ticks_are_recorded_as_they_were_simulated():
    net = ns.load("dmc", s_t=0)
    error = net.memory("error")
    net.after_trial(error=1 - ns.correct)
    model = net.set(a=net.params["a"] + 0.02 * error)
    window = {"locked_to": "response", "since": 0, "until": 0}
    course = ns.record(model, sequence=ORDER, subjects=100, seed=1, **window)
    evidence, bound = course.iloc[:, -1], (net.params["a"] + 0.02 * course["error"]) / 2
    assert len(course) == 1200 and ((evidence > 0) == course["correct"]).all()
    assert (evidence.abs() / bound).to_numpy() == pytest.approx(1, abs=0.3)


def test_conditions_pick_trials_from_the_whole_sequence():
    run = {"sequence": ORDER, "seed": 1, "until": 0.1}
    whole = ns.record("conflict-adaptation", "conflict", **run)
    some = ns.record("conflict-adaptation", "conflict", "incongruent", **run)
    assert some.equals(whole[whole["condition"] == "incongruent"].reset_index(drop=True))
    shuffled = ns.record("conflict-adaptation", "control", trials=2)
    assert shuffled["trial"].max() == 6 and shuffled["control"][0] == 1.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 3}, "Leave out trials"),
        ({"conditions": "neutral"}, "no trial of 'neutral'"),
        ({"what": {"block": ns.t}}, "column 'block' already"),
        ({"subjects": 300, "until": 1000}, "recorded values"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.record("conflict-adaptation", sequence=ORDER, **options)
