import pickle
import random
import re
from functools import partial

import numpy as np
import pytest
from netsim.experiments.slam_robustness import WEIGHTS
from netsim.experiments.slam_tables import model_for
from scipy.optimize import least_squares

import netsim as ns

COLOURS = ["red", "blue", "green", "yellow", "purple", "orange"]


def behaviour(model, condition):
    table = ns.predict(model, condition).by_response()
    return {row.response: (row.probability, row.mean_rt) for row in table.itertuples()}


def assert_same(first, second, tolerance=1e-9):
    assert first.keys() == second.keys()
    for response in first:
        assert first[response] == pytest.approx(second[response], abs=tolerance)


@pytest.mark.parametrize(
    ("name", "condition", "table", "label"),
    [
        *(("slam", each, 5, each) for each in ("congruent", "incongruent", "single")),
        ("slam-stroop", "congruent", 14, "naming_congruent"),
        ("slam-stroop", "incongruent", 14, "naming_incongruent"),
        ("slam-stroop", "neutral", 14, "naming_control"),
        ("slam-stroop", "reading_congruent", 14, "reading_congruent"),
        ("slam-stroop", "reading_incongruent", 14, "reading_incongruent"),
    ],
)
def test_the_conditions_in_words_are_the_papers_schemes(name, condition, table, label):
    model, coded, key = ns.load(name), model_for(table, "robust"), f"{table} {label}"
    assert_same(behaviour(model, condition), behaviour(coded, key))
    assert model.conditions[condition].correct == coded.conditions[key].correct


def barmarker(model, name, right="blue", lead=0, duration=0.15):
    scheme = model.scheme(name, correct="red").name("colour")
    scheme.show(colour="red", form="square", position="left", duration=duration)
    scheme.show(colour=right, form="square", position="right", duration=duration)
    return scheme.show(form="circle", position="left", onset=-lead, duration=0.15)


def test_words_give_shared_elements_residual_activity_and_advance_cues():
    model = ns.load("slam")
    barmarker(model, "7 congruent", right="red")
    barmarker(model, "9 incongruent").residual_activity()
    barmarker(model, "11 incongruent", lead=0.15, duration=0.05)
    for key in ("7 congruent", "9 incongruent", "11 incongruent"):
        assert_same(behaviour(model, key), behaviour(model_for(7, "robust"), key))


def test_codes_may_be_listed_in_either_order():
    model = ns.load("slam-stroop")
    scheme = model.scheme("coded").stimulate("C1", "C2", strength=0.4)
    scheme.stimulate("P1C1", "P1W2", "C1W2", strength=0.4, duration=0.1)
    assert_same(behaviour(model, "coded"), behaviour(model, "incongruent"))


def with_ties(model):
    scheme = model.scheme("no_cue").name("colour")
    scheme.show(colour="red", position="left", strength=0.8, duration=0.15)
    scheme.show(colour="blue", position="right", strength=0.8, duration=0.15)
    scheme = model.scheme("realistic")
    scheme.show(colour="red", form="square", position="left", strength=0.8, duration=0.15)
    barmarker(model, "barmarker")
    return model


@pytest.mark.parametrize("name", ["slam", "slam-stroop"])
@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_declaration_changes_nothing(name, seed):
    shuffle = random.Random(seed)
    options = {"colours": ["red", "blue"], "forms": ["square", "circle"]}
    options["positions"] = ["left", "right"]
    shuffled = ns.load(name, **{key: shuffle.sample(names, 2) for key, names in options.items()})
    shuffled.modules = dict(shuffle.sample(list(shuffled.modules.items()), len(shuffled.modules)))
    shuffled.links = shuffle.sample(shuffled.links, len(shuffled.links))
    shuffled, plain = with_ties(shuffled), with_ties(ns.load(name))
    for condition in ("no_cue", "realistic", "barmarker"):
        assert_same(behaviour(shuffled, condition), behaviour(plain, condition), 1e-12)
    tie = behaviour(shuffled, "no_cue")
    assert tie["red"] == tie["blue"]


def test_step_and_ter_only_rescale_time():
    iterations = ns.predict(ns.load("slam", step=1, ter=0))
    seconds = ns.predict(ns.load("slam", step=0.0137, ter=0.31))
    for name in seconds.conditions:
        assert seconds.mean_rt(name) == pytest.approx(0.31 + 0.0137 * iterations.mean_rt(name))
        assert seconds.probability(name, True) == pytest.approx(iterations.probability(name, True))


@pytest.mark.parametrize(("name", "free"), [("slam", {"cue"}), ("slam-stroop", {"word_strength"})])
def test_every_parameter_has_a_range_and_few_are_free(name, free):
    declared = ns.load(name).declared
    assert all(param.search for param in declared.values())
    shared = {"ter", "motor_gain", "readiness"}
    assert {name for name, param in declared.items() if param.free} == shared | free


@pytest.mark.parametrize("top_down", [True, False])
def test_word_modules_leave_filtering_alone_only_without_top_down_links(top_down):
    model, plain = ns.load("slam-stroop", top_down_to_words=top_down), ns.load("slam")
    rts = [behaviour(with_ties(m), "barmarker")["red"][1] for m in (model, plain)]
    assert (rts[0] == rts[1]) is not top_down


def stroop_schemes(count):
    """Incongruent naming, written as a user would and at times that the calibration never saw."""
    model = ns.load("slam-stroop", colours=COLOURS[:count])
    ink, word = COLOURS[count - 1], COLOURS[0]
    for length in (0.03, 0.105, 0.25, 0.7, None):
        shown = {"colour": ink, "position": "right", "duration": length}
        model.scheme(f"for {length}", ink).name("colour").show(word=word, **shown)
        model.scheme(f"form {length}", ink).name("colour").show(word=word, form="circle", **shown)
        for size in range(2, count):
            scheme = model.scheme(f"among {size} {length}", ink)
            scheme.name("colour", among=[ink, *COLOURS[: size - 1]]).show(word=word, **shown)
    for soa in (-0.35, -0.15, -0.05, 0.05, 0.15):
        scheme = model.scheme(f"soa {soa}", ink).name("colour").show(colour=ink, position="left")
        scheme.show(word=word, position="left", onset=soa)
        scheme.show(word=word, colour=ink, onset=max(soa, 0))
    return model


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_the_ink_is_named_in_any_scheme_and_under_nudges(count):
    model, rng = stroop_schemes(count), np.random.default_rng(count)
    nudges = [{k: model.params[k] * rng.uniform(0.95, 1.05) for k in WEIGHTS} for _ in range(3)]
    for values in ({}, *nudges):
        summary = ns.predict(model.set(**values)).summary().set_index("condition")
        rts = summary["mean_correct_rt"]
        assert (summary["accuracy"] * (1 - summary["no_response"])).min() > 0.8
        assert rts["reading_incongruent"] < rts["congruent"] < rts["neutral"] < rts["incongruent"]


@pytest.mark.parametrize("dimension", ["colours", "forms", "positions"])
def test_filtering_works_with_six_values(dimension):
    summary = ns.predict(ns.load("slam", **{dimension: list("abcdef")})).summary()
    assert summary["accuracy"].min() > 0.9


@pytest.mark.parametrize(("attribute", "answer"), [("position", "left"), ("form", "square")])
def test_a_words_other_attributes_can_be_named(attribute, answer):
    model = ns.load("slam-stroop")
    scheme = model.scheme("other", answer).name(attribute)
    scheme.show(word="blue", colour="red", form="square", position="left")
    assert ns.predict(model, "other").probability(correct=True) > 0.95


def test_word_strength_scales_the_stroop_effect_down_to_none():
    effects = []
    for strength in (0, 0.25, 0.5, 1, 1.5):
        prediction = ns.predict(ns.load("slam-stroop", word_strength=strength))
        effects.append(prediction.mean_rt("incongruent") - prediction.mean_rt("congruent"))
    assert effects[0] == pytest.approx(0, abs=1e-12)
    assert effects == sorted(effects)
    assert effects[-1] > 0.15


@pytest.mark.parametrize("effect", [0.02, 0.08, 0.15])
@pytest.mark.parametrize("errors", [0.02, 0.1])
def test_the_free_parameters_reach_peoples_effects_and_errors(effect, errors):
    model = ns.load("slam-stroop", colours=COLOURS[:3], motor_gain=0.08)

    def gaps(values):
        chosen = model.set(word_strength=values[0], readiness=values[1])
        found = ns.predict(chosen, ["congruent", "incongruent"], quiet=True).summary()
        return np.diff(found["mean_correct_rt"])[0] - effect, 1 - found["accuracy"][1] - errors

    best = least_squares(gaps, [6 * effect, 0.25], bounds=([0, 0], [2, 1]))
    assert np.abs(best.fun).max() < 1e-3


def test_the_gain_scales_every_input_to_the_responses():
    model, gain = ns.load("slam-stroop"), 0.6
    names = "motor_excite", "motor_inhibit", "motor_rivalry", "word_excite", "word_inhibit"
    by_hand = model.set(readiness=0.2 * gain, **{k: gain * model.params[k] for k in names})
    gained = model.set(readiness=0.2, motor_gain=gain)
    assert_same(behaviour(gained, "incongruent"), behaviour(by_hand, "incongruent"), 1e-5)


@pytest.mark.parametrize("words", [["left", "right"], ["square", "circle"]])
def test_words_for_any_dimension_give_the_times_of_the_colour_task(words):
    model = ns.load("slam-stroop", words=words)
    ours, colours = (ns.predict(each).summary() for each in (model, "slam-stroop"))
    np.testing.assert_allclose(ours["mean_correct_rt"], colours["mean_correct_rt"])
    assert model.conditions["incongruent"].distractor == words[1]


def test_position_words_and_colour_words_each_disturb_their_own_task():
    model = ns.load("slam-stroop", words=["red", "blue", "left", "right", "table"])
    for task, answer in (("colour", "red"), ("position", "left")):
        for word in ("blue", "right", "table"):
            scheme = model.scheme(f"{task} {word}", answer).name(task)
            scheme.show(word=word, colour="red", position="left", duration=0.1)
    model.scheme("read", "right").read().show(word="right", colour="red", position="left")
    prediction = ns.predict(model)
    rt = prediction.summary().set_index("condition")["mean_correct_rt"]
    assert rt["colour blue"] > rt["colour table"] + 0.02
    assert rt["position right"] > rt["position table"] + 0.02
    assert prediction.probability("read", True) > 0.8


@pytest.mark.parametrize("names", [["1", "2", "3"], ["RED", "BLUE", "X"], ["left", "right", "up"]])
def test_colours_may_have_any_names(names):
    odd, usual = (ns.predict(ns.load("slam-stroop", colours=c)) for c in (names, COLOURS[:3]))
    np.testing.assert_allclose(odd.summary()["mean_rt"], usual.summary()["mean_rt"])


def test_an_added_dimension_selects_like_the_papers():
    model = ns.load("slam", dimensions={"size": ["small", "large"]})
    scheme = model.scheme("by size", "red").name("colour", of="small")
    scheme.show(colour="red", size="small", position="left", duration=0.15)
    scheme.show(colour="blue", size="large", position="right", duration=0.15)
    assert ns.predict(model, "by size").mean_rt() == pytest.approx(
        ns.predict(model, "incongruent").mean_rt()
    )


def test_noise_breaks_a_tie_and_little_of_it_changes_little():
    exact, noisy = (with_ties(ns.load("slam", noise=level)) for level in (0, 0.001))
    assert "noise" not in exact.params
    tie, broken = (ns.predict(model, ["no_cue", "single"], trials=2000) for model in (exact, noisy))
    assert broken.is_simulated
    assert broken.mean_rt("single") == pytest.approx(tie.mean_rt("single"), abs=0.01)
    assert broken.mean_rt("no_cue") < tie.mean_rt("no_cue") - 0.05
    assert broken.probability("no_cue", response="red") == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("run", [ns.predict, ns.simulate, partial(ns.simulate, method="steps")])
def test_a_scheme_that_mostly_gives_a_wrong_answer_says_so(run, capsys):
    model = with_ties(ns.load("slam-stroop", weights="tables"))
    model.scheme("tie", "red").name("colour").show(form="square", position="left")
    del model.conditions["barmarker"]
    run(model)
    assert "wrong answer" not in capsys.readouterr().err
    scheme = model.scheme("longer", "red").name("colour")
    scheme.show(word="blue", colour="red", position="left", duration=0.105)
    run(model)
    assert re.search(
        r"in 'longer', 9\d% of its responses are 'blue' and not 'red'", capsys.readouterr().err
    )


def test_a_neutral_word_has_no_link_to_a_response():
    graph = ns.load("slam-stroop", words=["red", "blue", "table"], weights="tables").graph()
    assert graph["word-position:RED left"]["motor:red"]["weight"] == 0.15
    assert graph["word-position:RED left"]["motor:blue"]["weight"] == -0.09
    assert not [node for node in graph["word-position:TABLE left"] if node.startswith("motor")]


def test_a_lesion_equals_a_weight_of_zero():
    cut = model = ns.load("slam")
    for mapping in ("colour-position", "form-colour", "form-position"):
        for feature in mapping.split("-"):
            cut = cut.lesion(feature, mapping, "inhibitory")
    lesioned = behaviour(cut, "incongruent")
    assert_same(lesioned, behaviour(model.set(down_inhibit=0), "incongruent"))
    assert not np.isclose(lesioned["red"][1], behaviour(model, "incongruent")["red"][1])


def test_a_scheme_belongs_to_its_own_copy_and_survives_pickling():
    model = with_ties(ns.load("slam"))
    assert "no_cue" not in ns.load("slam").conditions
    assert_same(behaviour(pickle.loads(pickle.dumps(model)), "no_cue"), behaviour(model, "no_cue"))


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda s: s.show(colour="green", position="left"), "no colour 'green'"),
        (lambda s: s.show(colour="red"), "two features"),
        (lambda s: s.show(word="red", position="left"), "slam-stroop"),
        (lambda s: s.show(colour="red", position="left", duration=150), "milliseconds"),
        (lambda s: s.read(), "slam-stroop"),
        (lambda s: s.name("color"), "no dimension 'color'"),
        (lambda s: s.name("word"), "read"),
        (lambda s: s.name("colour", of="star"), "no feature 'star'"),
        (lambda s: s.name("colour", among=["red", "left"]), "no colour 'left'"),
        (lambda s: s.stimulate("C3P1", strength=1), "no C3P1"),
        (lambda s: s.stimulate("C1C2", strength=1), "no code"),
    ],
)
def test_a_bad_scheme_is_explained(write, message):
    with pytest.raises(ns.NetsimError, match=message):
        write(ns.load("slam").scheme("mine"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colours": "red"}, "two or more names"),
        ({"weights": "published"}, "robust"),
        ({"dimensions": {"motor": ["a", "b"]}}, "new names"),
        ({"noise": -1}, "at least 0"),
        ({"forms": 3}, "two or more names"),
        ({"words": 3}, "two or more names"),
        ({"forms": ["red", "star"]}, "'red' is taken"),
        ({"words": ["red", "table"]}, "two words"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ns.ModelError, match=message):
        ns.load("slam-stroop", **options)
