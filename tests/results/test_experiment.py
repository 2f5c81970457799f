"""Whole experiments, against plain NumPy and against independent trials."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsim as ns

STEP, RATE, LEVEL = 0.01, 0.1, 0.7


def learner():
    net = ns.Network("learner", step=STEP, duration=0.3)
    cue = net.module("cue", ["a", "b"], lambda x, n: x + RATE * (n - x), start={"a": 0.05})
    out = net.module("out", ["a", "b"], ns.logistic(RATE), inhibition=0.5)
    boost = net.memory("boost", start=ns.Param("first", 0.2), reset="block")
    slow = net.memory("slow")
    net.connect(cue, out, ns.one_to_one(2), learn=lambda w, pre, post: 0.9 * w + 0.6 * pre * post)
    net.carry(cue, keep=0.4)
    net.carry(out, keep=0.3, reset="block")
    net.after_trial(
        boost=0.5 * boost + 0.1 * ns.summed(out["a"] * out["b"]) + 0.1 * ns.chose("b") - slow,
        slow=0.1 * ns.rt + 0.05 * ns.correct + 0.1 * boost * out["a"],
    )
    net.respond(ns.threshold(out, LEVEL), nondecision=0.2)
    strength = ns.Factor("contrast") + boost
    net.condition("a", ns.stimulus(cue["a"], strength), correct="a")
    net.condition("b", ns.stimulus(cue["b"], strength, onset=-0.03), correct="b")
    return net


def by_hand(table, first):
    usual, weights, slow = np.array([0.05, 0]), np.array([2.0, 2.0]), 0.0
    cue, block, rows = usual, None, []
    for trial in table.itertuples():
        if trial.block != block:
            boost, state, block = first, np.zeros(2), trial.block
        shown, total, response = "ab".index(trial.condition), 0.0, None
        out, lead = 1 / (1 + np.exp(-state)), 3 * shown
        for step in range(1, 31):
            state = state + RATE * (weights * cue - 0.5 * out[::-1] - state)
            cue = cue + RATE * (np.eye(2)[shown] * (trial.contrast + boost) - cue)
            out = 1 / (1 + np.exp(-state))
            total += out.prod()
            if out.max() >= LEVEL and step > lead:
                response = out.argmax()
                break
        rt = (step - lead) * STEP + 0.2
        rows.append((np.nan if response is None else rt, boost, slow, weights[1]))
        boost, slow = (
            0.5 * boost + 0.1 * total + 0.1 * (response == 1) - slow,
            0.1 * rt + 0.05 * (response == shown) + 0.1 * boost * out[0],
        )
        weights = 0.9 * weights + 0.6 * cue * out
        cue, state = usual + 0.4 * (cue - usual), 0.3 * state
    return np.array(rows)


def test_a_noiseless_sequence_agrees_with_numpy():
    table = ns.sequence(["a", "b"], 20, blocks=3, subjects=3, seed=1).iloc[:-7]
    table = table.assign(contrast=np.random.default_rng(1).uniform(-0.8, 1.5, len(table)))
    mixed = table.sort_values("trial", kind="stable")  # The subjects take turns.
    firsts = {"subject": [3, 1, 2], "first": [0.3, 0.1, 0.2]}
    trials = ns.simulate(learner(), sequence=mixed, params=firsts, all_memory=True)
    assert list(trials)[:10] == [
        *["subject", "trial", "block", "condition", "contrast"],
        *["response", "correct", "rt", "boost", "slow"],
    ]
    assert 5 < trials["rt"].isna().sum() < len(table) / 2
    for name, own in trials.groupby("subject"):
        expected = by_hand(table[table["subject"] == name], int(name) / 10)
        seen = own[["rt", "boost", "slow", "weight cue:b -> out:b"]]
        np.testing.assert_allclose(seen, expected, atol=1e-9)


def cautious():
    net = ns.load("ddm", s_t=0.1, eta=0.1)
    erred = net.memory("erred")
    net.after_trial(erred=1 - ns.correct)
    return net.set(a=0.08 + 0.06 * erred, v=0.1)


def _matches(trials, model, condition=None):
    prediction, right = ns.predict(model, condition), trials["rt"][trials["correct"]]
    chance = prediction.probability(correct=True)
    assert stats.binomtest(len(right), len(trials), chance).pvalue > 1e-3
    assert stats.kstest(right, lambda t: prediction.cdf(t, correct=True) / chance).pvalue > 1e-3


def test_a_diffusion_with_memory_has_the_exact_distribution_at_each_value():
    trials = ns.simulate(cautious(), 200, seed=1, subjects=100)
    before = trials.groupby("subject")["correct"].shift(fill_value=True)
    assert (trials["erred"] == ~before).all()
    for erred, own in trials.groupby("erred"):
        _matches(own, cautious().set(a=0.08 + 0.06 * erred).without_memory())


@pytest.mark.parametrize("noise", [0, 1])
def test_a_race_with_memory_has_the_exact_distribution_at_each_value(noise):
    def race(was_right):
        net = ns.Network("race")
        last = net.memory("was_right") if was_right is None else was_right
        runners = [
            net.runner(name, v + ns.truncated_normal(1, -v), 1, start=0.2, noise=noise)
            for name, v in (("left", 3 - 3.5 * last), ("right", 1))
        ]
        net.respond(ns.race(*runners), 0.2 + ns.gamma(0.02 + 0.02 * last, 2))
        net.condition("left", correct="left")
        return net

    net = race(None)
    net.after_trial(was_right=ns.chose("right"))
    trials = ns.simulate(net, 100, seed=1, subjects=64)
    for value, own in trials.groupby("was_right"):
        _matches(own, race(value))


def test_subjects_have_their_own_parameters_and_ticks_are_split_for_each():
    # Bounds as narrow as the second subject's need moves far shorter than a tick.
    own = pd.DataFrame({"a": [0.12, 0.02], "s_t": [0.2, 0.0], "eta": [0.0, 0.2]})
    trials = ns.simulate("ddm", 3000, seed=1, params=own)
    for (_, person), values in zip(trials.groupby("subject"), own.to_dict("records"), strict=True):
        _matches(person, ns.load("ddm", **values))


def test_subjects_may_differ_in_the_length_of_a_step():
    trials = ns.simulate("eriksen", 500, 1, "congruent", params={"step": [0.02, 0.04]})
    for (_, person), step in zip(trials.groupby("subject"), (0.02, 0.04), strict=True):
        expected = ns.predict(ns.load("eriksen", step=step), "congruent").mean_rt()
        assert person["rt"].mean() == pytest.approx(expected, abs=4 * person["rt"].sem())


def test_conditions_with_starts_run_in_order():
    model = ns.load("hopfield-stroop")
    names = list(model.conditions)[:2]
    ordered, alone = (
        ns.simulate(model, 20, 1, names, subjects=50),
        ns.simulate(model, 1000, 1, names),
    )
    assert set(alone) <= set(ordered)
    means = [each.groupby("condition")["correct"].mean() for each in (ordered, alone)]
    np.testing.assert_allclose(*means, atol=0.05)


def test_a_late_response_is_none_for_the_memory_too():
    net = ns.load("ddm", deadline=0.5)
    net.memory("last_rt"), net.memory("was_answered")
    net.after_trial(last_rt=ns.rt, was_answered=ns.answered)
    table = pd.DataFrame({"response_deadline": [0.4, np.nan] * 100})
    trials = ns.simulate(net, sequence=table, seed=1)
    limits = table["response_deadline"].fillna(0.5)
    assert trials["rt"].isna().any() and not (trials["rt"] > limits).any()
    np.testing.assert_allclose(trials["last_rt"][1:], trials["rt"].fillna(limits)[:-1])
    np.testing.assert_array_equal(trials["was_answered"][1:], trials["rt"].notna()[:-1])


def test_noise_in_an_update_makes_a_random_walk():
    net = ns.load("ddm")
    net.after_trial(walk=net.memory("walk") + 0.5 * ns.noise())
    last = ns.simulate(net, 17, seed=1, subjects=1000).query("trial == 17")
    assert last["walk"].std() == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize(
    "model", [cautious(), "conflict-adaptation"]
)  # Its blocks follow the threads.
def test_a_seed_gives_the_same_trials_on_any_number_of_threads(monkeypatch, model):
    tables = []
    for threads, seed in (("1", 1), ("3", 1), ("1", 2)):
        monkeypatch.setenv("NETSIM_THREADS", threads)
        tables.append(ns.simulate(model, 5, seed=seed, subjects=150))
    assert tables[0].equals(tables[1]) and not tables[0].equals(tables[2])
    by_subject = tables[0]["rt"].to_numpy().reshape(150, -1)
    assert len(np.unique(by_subject, axis=0)) == 150


def test_independent_trials_are_numbered_within_each_condition():
    assert ns.simulate("spotlight", 2, conditions=["congruent", "neutral"])["trial"].tolist() == [
        *[1, 2, 1, 2]
    ]


def test_the_layout_has_its_proportions_in_every_block():
    mixes = [{"x": 0.8, "y": 0.2}, {"x": 1, "y": 2}]
    table = ns.sequence(mixes, 10, blocks=4, subjects=2, seed=1)
    counts = (table["condition"] == "x").groupby([table["subject"], table["block"]]).sum()
    assert counts.tolist() == [8, 3, 8, 3] * 2
    assert table["trial"].tolist() == [*range(1, 41)] * 2
    assert table["condition"][:40].tolist() != table["condition"][40:].tolist()
    assert table.equals(ns.sequence(mixes, 10, blocks=4, subjects=2, seed=1))


def _runaway(update):
    net = ns.load("ddm")
    net.after_trial(m=update(m := net.memory("m", 0.1)))
    return net.set(a=m)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ns.sequence({"x": -1}), "shares of 0 or more"),
        (lambda: ns.sequence({"x": 99, "y": 1}, 10), "too short to hold one of 'y'"),
        (lambda: ns.sequence([["x"], ["y"]], blocks=1), "only 1 blocks"),
        (lambda: ns.simulate("dmc", sequence=["congruant"]), "Did you mean 'congruent'"),
        (lambda: ns.simulate("dmc", 5, sequence=["congruent"]), "Leave out trials"),
        (lambda: ns.simulate("dmc", sequence={"x": [1]}), "no column of the sequence"),
        (lambda: ns.simulate("ddm", subjects=3, params={"a": [0.1, 0.2]}), "How many subjects"),
        (lambda: ns.simulate("ddm", params={"z": [0.5, 0.9], "s_z": 0.05}), "start of decision"),
        (lambda: ns.simulate(cautious(), passes=2), "cannot be run in order"),
        (lambda: ns.simulate(cautious(), all_memory=True), "adds nothing"),
        (lambda: ns.simulate(cautious(), sequence={"trial": [1, 3, 2]}), "not in the order"),
        (lambda: ns.simulate(cautious(), sequence={"trial": [1, 2, 4]}), "trials are missing"),
        (lambda: ns.simulate(learner(), sequence=["a"]), "no column 'block'"),
        (lambda: ns.simulate(learner().with_reset(), sequence=["a"]), "factor 'contrast'"),
        (lambda: ns.simulate(_runaway(lambda m: m - 0.04), 5), "separation .* impossible with m="),
        (lambda: ns.simulate(_runaway(lambda m: ns.log(-m)), 5), "memory m .* on trial 2"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ns.NetsimError, match=message):
        call()


def test_a_prediction_over_a_sequence_is_the_mixture_over_its_memories():
    table = ns.sequence(["x", "y"], 100, subjects=2, seed=1)
    prediction = ns.predict(cautious(), "y", sequence=table)
    forms = [ns.predict(cautious().without_memory(erred=erred)) for erred in (0, 1)]
    after_right, after_wrong = (each.probability(correct=False) for each in forms)
    erring = after_right / (1 - after_wrong + after_right)  # A Markov chain's share of errors
    expected = (1 - erring) * forms[0].cdf([0.4, 0.6]) + erring * forms[1].cdf([0.4, 0.6])
    assert prediction.conditions == ["y"] and prediction.is_simulated
    assert prediction.cdf([0.4, 0.6]) == pytest.approx(expected, abs=0.012)
    assert prediction.probability(correct=False) == pytest.approx(erring, abs=0.012)


def test_a_sequence_may_be_a_file(tmp_path):
    table = ns.sequence(["congruent", "neutral"], 6, subjects=2, seed=1)
    table.to_csv(path := tmp_path / "layout.csv", index=False)
    from_file, direct = (ns.simulate("eriksen", sequence=each, seed=1) for each in (path, table))
    assert from_file["rt"].equals(direct["rt"])
    with pytest.raises(ns.DataError, match="cannot be read"):
        ns.simulate("eriksen", sequence=tmp_path / "absent.csv")
