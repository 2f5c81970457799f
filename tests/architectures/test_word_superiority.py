import numpy as np
import pytest
from netsim.architectures.word_display import FONT, STROKES, word_lists

import netsim as ns


def plain_read_out(display, place):
    """The chance of reading out each letter, after 15 cycles."""
    font = np.array([[stroke in FONT[x] for stroke in STROKES] for x in FONT])
    common, rare = word_lists()
    rest = np.r_[[-0.02] * len(common), [-0.04] * len(rare)]
    spells = np.array([[[x == y for y in FONT] for x in word] for word in common + rare])
    seen = np.zeros((4, 26))
    for k, x in enumerate(display.upper()):
        if x != "_":
            seen[k] = np.where(font == font[ord(x) - ord("A")], 0.005, -0.15).sum(axis=1)

    def moved(a, net, rest):
        return np.clip(a + net * np.where(net > 0, 1 - a, a + 0.2) - 0.07 * (a - rest), -0.2, 1)

    letters, words, mean = np.zeros((4, 26)), rest, 0
    for _ in range(15):
        up, down = letters.clip(0), words.clip(0)
        to_words = np.tensordot(np.where(spells, 0.07, -0.04), up) - 0.21 * (down.sum() - down)
        letters = moved(letters, seen + 0.3 * np.tensordot(down, spells, 1), 0)
        words, mean = moved(words, to_words, rest), 0.95 * mean + 0.05 * letters[place]
    return np.exp(10 * mean) / np.exp(10 * mean).sum()


def test_it_reads_out_as_a_plain_loop():
    places = {"worK": 3, "Mave": 0, "_E__": 1, "xqRz": 2}
    prediction = ns.predict(ns.load("word-superiority", displays={x: x for x in places}))
    for display, place in places.items():
        ours = [prediction.probability(display, response=x) for x in FONT]
        np.testing.assert_allclose(ours, plain_read_out(display, place), atol=1e-9)


def test_no_two_letters_look_alike():
    assert len({frozenset(strokes) for strokes in FONT.values()}) == 26


@pytest.mark.parametrize(
    "displays", [{"a": "work"}, {"a": "WORK"}, {"a": "woR"}, {"a": "wo3K"}, []]
)
def test_a_wrong_display_is_refused(displays):
    with pytest.raises(ns.ModelError, match="'worK'"):
        ns.load("word-superiority", displays=displays)


def test_words_help_most_and_only_by_feedback():
    accuracy = ns.results_of(ns.run("word-superiority", items=12))["model"].to_numpy()
    np.testing.assert_allclose(accuracy[:4], [0.82, 0.80, 0.75, 0.68], atol=0.035)
    assert (np.diff(accuracy[:4]) < -0.01).all()
    assert np.ptp(accuracy[4:]) < 1e-9


def test_the_default_displays_are_typical():
    assert ns.predict("word-superiority").summary()["accuracy"].is_monotonic_decreasing


def test_it_knows_the_words_that_it_is_given():
    def chance(**words):
        model = ns.load("word-superiority", displays={"shown": "xqzK"}, words=words)
        return ns.predict(model, quiet=True).probability(correct=True)

    assert chance(xqzk=0, work=0) > chance(xqzk=-0.1, work=0) > chance(work=0)


@pytest.mark.parametrize(
    "words", [["work"], {}, {"words": 0}, {"wo_k": 0}, {"work": 0, "WORK": 0}, {"work": 2}]
)
def test_a_wrong_word_list_is_refused(words):
    with pytest.raises(ns.ModelError, match=r"word|resting level"):
        ns.load("word-superiority", words=words)
