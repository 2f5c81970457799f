import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netsim as ns

ATTENTION, WORD, COLOUR = slice(0, 24), slice(24, 40), slice(40, 56)


def probes(condition, trials, **options):
    """A condition's starts as on-bits, their target memories, and all the memories."""
    draw = ns.load("hopfield-stroop", **options).conditions[condition].starts
    starts, rng = (
        draw(np.random.default_rng(0), trials),
        np.random.default_rng(options.get("memory_set", 0)),
    )
    memories = np.hstack([rng.random((4, size)) < 0.5 for size in (24, 16, 16)])
    return starts, starts.states > 0, memories[starts.correct - 1], memories


def test_the_weights_are_hebbian_and_the_energy_is_hopfields():
    model, patterns = ns.load("hopfield-stroop"), probes("neutral", 1)[3] * 2 - 1
    weights = nx.to_numpy_array(model.graph())
    assert (weights == sum(np.outer(p, p) for p in patterns) - 4 * np.eye(56)).all()
    course = ns.record(model, ["energy", "units"], "incongruent", trials=5, seed=1)
    states = course.iloc[:, 4:].to_numpy()
    assert (course.energy == -((states @ weights) * states).sum(axis=1) / 2).all()
    changes = course.groupby("trial").energy.diff()
    assert changes.max() == 0 > changes.min()


def test_a_cycle_of_conflict_trials_has_every_pair_at_every_level():
    starts, on, target, memories = probes("incongruent", 24, levels=[1, 0.99])
    attended = (on[:, None, ATTENTION] == memories[:, ATTENTION]).all(axis=2).argmax(axis=1)
    cells = set(zip(starts.columns["attention"], starts.correct - 1, attended, strict=True))
    assert len(cells) == 24
    assert (attended != starts.correct - 1).all()
    assert (on[:, WORD] <= memories[attended, WORD]).all()
    assert (on[:, COLOUR] <= target[:, COLOUR]).all()


@pytest.mark.parametrize(
    ("condition", "relevant", "share", "other", "most"),
    [("congruent", COLOUR, 0.25, WORD, 0.75), ("reading_congruent", WORD, 0.75, COLOUR, 0.25)],
)
def test_each_part_keeps_its_share_of_on_bits(condition, relevant, share, other, most):
    starts, on, target, _ = probes(condition, 4400)
    assert (on <= target).all()
    for part, kept in (relevant, share), (ATTENTION, starts.columns["attention"]):
        assert (on[:, part].sum(axis=1) == np.rint(target[:, part].sum(axis=1) * kept)).all()
    assert on[:, other].sum() / target[:, other].sum() == pytest.approx(most / 2, abs=0.015)


def test_a_neutral_word_is_up_to_four_random_bits():
    on = probes("neutral", 4400)[1][:, WORD]
    assert on.sum(axis=1).max() == 4
    np.testing.assert_allclose(on.mean(axis=0), 0.125, atol=0.02)


def test_attention_can_come_from_the_target():
    _, on, target, _ = probes("incongruent", 12, levels=[1], attention_from="target")
    assert (on[:, ATTENTION] == target[:, ATTENTION]).all()


def test_sizes_and_the_memory_set_are_options():
    model = ns.load("hopfield-stroop", memories=3, attention_bits=40, word_bits=30, colour_bits=20)
    assert len(model.modules["units"]) == 90
    assert set(ns.simulate(model, 33, seed=1).response) == {"1", "2", "3"}
    assert (probes("neutral", 1, memory_set=1)[3] != probes("neutral", 1)[3]).any()


def test_it_survives_plain_pickle():
    model = ns.load("hopfield-stroop")
    twin = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(ns.simulate(twin, 20, seed=1), ns.simulate(model, 20, seed=1))


def test_a_prediction_summarises_the_same_trials_as_a_simulation():
    model = ns.load("hopfield-stroop")
    predicted = ns.predict(model, "neutral", trials=500, seed=2)
    trials = ns.simulate(model, 500, 2, "neutral")
    assert predicted.probability(correct=True) == pytest.approx(trials.correct.mean())
    assert predicted.mean_rt(correct=True) == pytest.approx(trials.rt[trials.correct].mean())


@pytest.mark.parametrize(
    "options",
    [
        {"attention_from": "ink"},
        {"levels": [50]},
        {"levels": []},
        {"memories": 1},
        {"word_bits": 0},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ns.ModelError):
        ns.load("hopfield-stroop", **options)
