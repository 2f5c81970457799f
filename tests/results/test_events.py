import pickle

import numpy as np
import pandas as pd
import pytest

import netsim as ns


def counter(after=0.25, noise=0.0, run_on=None, **options):
    """One element counts up to 5. Another counts its input, which ends `after` the response."""
    net = ns.Network(step=0.1, duration=2, **options)
    count = net.module("count", ["up"], lambda a, net: a + net, bias=1, noise=noise)
    fed = net.module("fed", ["on"], lambda a, net: a + net)
    net.respond(ns.threshold(count, 4.5), nondecision=0.3, run_on=run_on)
    net.condition("shown", ns.stimulus(fed, until=ns.decision_time + after), correct="up")
    return net, count["up"], fed["on"]


@pytest.mark.parametrize("after", [0, 0.2, 0.25])
def test_input_ends_so_long_after_each_trials_own_response(after):
    net = counter(after, noise=0.5)[0]
    trials = ns.simulate(net, 50, seed=1)
    totals = ns.record(net, "fed", trials=50, seed=1).groupby("trial")["fed:on"].last()
    assert trials["rt"].nunique() > 3
    np.testing.assert_allclose(totals, (trials["rt"] - 0.3 + after) * 10, atol=1e-5)


def test_the_event_leaves_the_exact_solution_alone():
    prediction = ns.predict(counter()[0])
    assert (prediction.method, prediction.mean_rt()) == ("survival product", pytest.approx(0.8))


def test_a_stimulus_may_start_at_the_response_and_a_network_still_settles():
    net = ns.Network(step=0.1, duration=1)
    m = net.module("m", 1, lambda a, net: ns.minimum(a + 1, 3) + 10 * net)
    net.respond(ns.settling(m, {"three": [3]}))
    net.condition("feedback", ns.stimulus(m, onset=ns.decision_time + 0.1, duration=0.1))
    assert ns.predict(net).mean_rt() == pytest.approx(0.3)
    assert ns.record(net)["m:0"].tolist() == pytest.approx([0, 1, 2, 3, 3, 3, 13, 3, 3, 3, 3])


def test_no_response_comes_after_the_duration():
    net, count, _ = counter()
    net.respond(ns.threshold(count, 25))
    assert ns.record(net, "fed", until=4)["fed:on"].iloc[-1] == pytest.approx(40)


@pytest.mark.parametrize(("run_on", "steps"), [(None, 20), (0, 5), (0.4, 9), (5, 20)])
def test_memories_read_a_trial_that_has_run_on(run_on, steps):
    net, count, fed = counter(run_on=run_on)
    readings = {"steps": count, "fed_for": fed, "late": ns.summed(ns.t > ns.decision_time)}
    for name in readings:
        net.memory(name)
    net.after_trial(**readings)
    last = ns.simulate(net.set(deadline=0.85), sequence=["shown"] * 2).iloc[1]
    assert (last["rt"], last["correct"]) == (pytest.approx(0.8), True)
    assert last[list(readings)].tolist() == pytest.approx([steps, min(steps, 7.5), steps - 5])


@pytest.mark.parametrize("name", ["eriksen", "slam", "spotlight", "lba", "hopfield-stroop"])
def test_a_locked_recording_is_of_the_simulated_trials(name):
    model = ns.load(name)
    condition = model.select(None)[-1].name
    trials = ns.simulate(model, 20, 3, condition, "steps")
    what = {"t": ns.t, "since": ns.t >= ns.decision_time}
    locked = ns.record(model, what, condition, trials=20, seed=3, locked_to="response")
    at_zero = locked[locked["time"] == 0].reset_index(drop=True)
    answered = trials.dropna(subset="rt").reset_index(drop=True)
    pd.testing.assert_frame_equal(at_zero[trials.columns[1:4]], answered[trials.columns[1:4]])
    timed = locked.dropna(subset="time")
    assert ((timed["time"] >= 0) == timed["since"]).all()
    if name in ("eriksen", "slam"):
        np.testing.assert_allclose(at_zero["t"] + model.params["ter"], at_zero["rt"])


def test_the_window_counts_from_the_response_and_keeps_unanswered_trials():
    net = counter(noise=0.5)[0].set(deadline=0.85)
    options = {"trials": 40, "seed": 2, "since": -0.1, "until": 1.8}
    locked = ns.record(net, "count", locked_to="response", **options)
    missed = locked[locked["rt"].isna()]
    assert 5 < len(missed) == ns.simulate(net, 40, 2)["rt"].isna().sum()
    assert missed[["time", "count:up"]].isna().all(axis=None)
    counts = locked.dropna().pivot(index="trial", columns="time", values="count:up")
    np.testing.assert_allclose(counts.columns, np.arange(-1, 19) / 10)
    assert (counts[-0.1] < 4.5).all() and (counts[0] >= 4.5).all() and counts.notna().all(axis=None)
    plain = ns.record(net, "count", locked_to="stimulus", **options)
    assert plain[["condition", "trial", "time", "count:up"]].equals(
        ns.record(net, "count", **options)
    )
    ax = ns.plots.time_courses(locked, by="correct")
    np.testing.assert_allclose(ax.lines[0].get_ydata(), counts.mean())
    assert ax.get_xlabel() == "Time from the response (s)"


def test_slow_trials_of_an_endless_model_are_locked_too():
    locked = ns.record(ns.load("ddm", v=0, a=0.4), trials=9, seed=1, locked_to="response", since=0)
    assert locked["rt"].max() > 4
    np.testing.assert_allclose(locked.query("time == 0")["decision"].abs(), [0.2] * 9, atol=0.012)


def dual_task():
    net, count, fed = counter()
    net.also_respond("early", ns.threshold({"a": count, "b": 0}, 1.5), nondecision=0.1)
    net.also_respond("late", ns.threshold({"a": 0, "b": count + fed}, 17.5))
    net.also_respond("never", ns.threshold(fed, 8))
    stimuli = net.conditions["shown"].stimuli
    net.condition("other", *stimuli, correct="up", also_correct={"early": "b", "late": "b"})
    return net


@pytest.mark.parametrize("options", [{"trials": 1}, {"sequence": ["shown", "other"]}])
def test_further_responses_come_before_or_after_the_main_one(options):
    trials = ns.simulate(dual_task(), **options)
    times = trials[["early_rt", "rt", "late_rt", "never_rt"]]
    np.testing.assert_allclose(times.astype(float), [[0.3, 0.8, 1.0, np.nan]] * 2)
    assert trials[["early_response", "late_response"]].to_numpy().tolist() == [["a", "b"]] * 2
    assert trials["never_response"].isna().all()
    assert trials["late_correct"].tolist() == [False, True]
    assert trials["correct"].all() and not trials["early_correct"].any()
    assert ns.simulate(dual_task().set(deadline=0.9), **options)["late_rt"].isna().all()


@pytest.mark.parametrize("options", [{"trials": 2}, {"sequence": ["shown"] * 2}])
def test_further_responses_are_given_without_the_main_one(options):
    net, count, _ = counter()
    net.respond(ns.threshold(count, 100))
    net.also_respond("other", ns.threshold(count, 2.5))
    trials = ns.simulate(net, **options)
    assert trials["rt"].isna().all() and trials["other_rt"].tolist() == pytest.approx([0.3] * 2)


def test_each_response_has_its_own_distribution_and_its_own_luck():
    net = ns.Network(step=0.01, duration=3)
    net.module("unused", 1, ns.leaky())
    rules = {
        "one": ns.hazards({"a": 0.02, "b": 0.06}),
        "two": ns.hazards({"a": 0.03, "b": 0.03}),
        "three": ns.bounds(net.accumulator("evidence", 0.1, 0.1)),
    }
    net.respond(ns.hazards({"a": 0.05, "b": 0.05}))
    for name, rule in rules.items():
        net.also_respond(name, rule, 0.2)
    trials = ns.simulate(net, 6000, seed=1)
    for name, rule in rules.items():
        alone = net.copy()
        alone.respond(rule, 0.2)
        expected, first = ns.predict(alone), rule.names[0]
        assert trials[f"{name}_rt"].mean() == pytest.approx(expected.mean_rt(), abs=0.008)
        share = (trials[f"{name}_response"] == first).mean()
        assert share == pytest.approx(expected.probability(response=first), abs=0.02)
    luck = trials.filter(like="rt").join(trials.filter(like="response") == "a")
    assert np.abs(np.triu(luck.drop(columns="three_response").corr(), 1)).max() < 0.05
    recorded = ns.record(net, "evidence", trials=9, seed=1, until=0, locked_to="stimulus")
    assert recorded["two_rt"].equals(trials["two_rt"][:9])


def test_events_are_saved_pickled_printed_and_digested(tmp_path):
    net = dual_task()
    net.respond(net.response, 0.3, run_on=ns.Param("linger", 0.4))
    net.save(tmp_path / "model.json")
    for again in (ns.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(net))):
        assert again.freeze() == net.freeze()
        assert ns.simulate(again, 1).equals(ns.simulate(net, 1))
    assert len({each.fingerprint() for each in (net, dual_task(), counter()[0])}) == 3
    for text in ("decision_time + 0.25", "runs on for linger", "also late", "correct early b"):
        assert text in repr(net)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda net, m: net.respond(ns.threshold(m, ns.decision_time)), "comes from the response"),
        (lambda net, m: net.accumulator("x", ns.decision_time, 1), "nor an accumulator"),
        (lambda net, m: net.respond(net.response, run_on=300), "milliseconds"),
        (lambda net, m: net.respond(net.response, run_on=ns.t), "run_on must be fixed"),
        (lambda net, m: net.also_respond("late", net.response), "name of its own"),
        (lambda net, m: net.also_respond("x", ns.settling(m, {"a": [1]})), "settles only once"),
        (lambda net, m: net.condition("c", also_correct={"lat": "a"}), "Did you mean 'late'"),
        (lambda net, m: net.condition("c", also_correct={"late": "c"}), "no response of late"),
        (lambda net, m: ns.stimulus(m, onset=1, until=0.5), "before its onset"),
        (lambda net, m: ns.record(net, locked_to="responses"), "Did you mean 'response'"),
        (lambda net, m: ns.record(net, since=1, until=0), "is after"),
        (lambda net, m: ns.record(net, since=5), "No step"),
        (lambda net, m: ns.record(net, {"rt": ns.t}, locked_to="response"), "another name"),
    ],
)
def test_mistakes_are_named(change, message):
    net = dual_task()
    with pytest.raises(ns.NetsimError, match=message):
        change(net, net.modules["count"])
        ns.simulate(net, 1)
