"""Stimuli from the data, against a race of constant hazards whose likelihood is written by hand."""

import itertools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import ndtr

import netsim as ns
from netsim.cli import main
from netsim.model import response_classes

COLOURS = ["blue", "green", "red", "yellow"]
STEP, BASE, INK, WORD = 0.05, 0.01, 0.2, 0.03
QUICK = {"by_response": True, "starts": 1, "contaminants": 0}

OWN_MODEL = """
import netsim as ns

def model(colours=("a", "b"), bias=0):
    net = ns.Network("own", step=0.05, duration=10)
    units = net.module("units", list(colours), lambda state, net: net)
    base = ns.Param("base", 0.01, (0.001, 0.1))
    ink, word = ns.Param("ink", 0.2, (0.02, 0.6)), ns.Param("word", 0.03, (0, 0.2))
    chances = {unit.name: base + unit + bias * (unit.name == "red") for unit in units}
    net.respond(ns.hazards(chances), nondecision=ns.Param("ter", 0.3, (0, 1)))
    for name, other in dict(congruent=colours[0], incongruent=colours[1], neutral=None).items():
        shown = [ns.stimulus(units[colours[0]], ink)]
        shown += [ns.stimulus(units[other], word)] if other else []
        net.condition(name, *shown, correct=colours[0], distractor=other)
    return net
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "own.py"
    path.write_text(OWN_MODEL)
    return f"{path}:model"


def hazards(table, colours, bias=0):
    """As [trial, colour]."""
    ink, word = (table[[name]].to_numpy(str) == colours for name in ("ink", "word"))
    return BASE + INK * ink + WORD * word + bias * (np.array(colours) == "red")


def people(colours, repeats=30, seed=0, bias=0):
    rng = np.random.default_rng(seed)
    displays = list(itertools.product(colours, [*colours, "XXX"])) * repeats
    table = pd.DataFrame(displays, columns=["ink", "word"])
    chances = hazards(table, colours, bias)
    total = chances.sum(axis=1)
    table["response"] = [rng.choice(colours, p=row / row.sum()) for row in chances]
    table["rt"] = 0.3 + STEP * (rng.geometric(total) + rng.uniform(-0.5, 0.5, len(table)))
    kinds = np.where(table["ink"] == table["word"], "congruent", "incongruent")
    table["condition"] = np.where(table["word"] == "XXX", "neutral", kinds)
    return table.assign(correct=table["response"] == table["ink"])


def by_hand(table, colours, bias=0):
    """Each step's chance is spread over that step, and then by a normal with an SD of 30 ms."""
    chances, steps = hazards(table, colours, bias), np.arange(1, 200)
    chosen = chances[np.arange(len(table)), [colours.index(each) for each in table["response"]]]
    masses = chosen[:, None] * (1 - chances.sum(axis=1, keepdims=True)) ** (steps - 1)
    gaps = table[["rt"]].to_numpy() - 0.3 - STEP * steps
    spread = ndtr((gaps + STEP / 2) / 0.03) - ndtr((gaps - STEP / 2) / 0.03)
    return np.log((masses * spread).sum(axis=1) / STEP)


def assert_scored_by_hand(model, table, colours, bias=0, shown=None):
    ours = ns.loglik(model, table if shown is None else shown, by_response=True)
    np.testing.assert_allclose(ours, by_hand(table, colours, bias), atol=1e-3)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_each_trial_gets_its_own_display_with_the_datas_colours(own, count):
    assert_scored_by_hand(own, people(COLOURS[:count]), COLOURS[:count])


def with_every_display(own, colours, bias):
    model = ns.load(own, colours=colours, bias=bias)
    model.conditions.clear()
    units = model.modules["units"]
    for ink, word in itertools.product(colours, [*colours, None]):
        shown = [ns.stimulus(units[ink], ns.Param("ink"))]
        shown += [ns.stimulus(units[word], ns.Param("word"))] if word else []
        model.condition(f"{word} in {ink}", *shown, correct=ink, distractor=word)
    return model


def test_a_bias_to_one_colour_needs_every_display_and_then_counts(own):
    colours = COLOURS[:3]
    table = people(colours, bias=0.05)
    with pytest.raises(ns.ModelError, match="does not treat blue, green, red alike"):
        ns.loglik(ns.load(own, bias=0.05), table, by_response=True)
    assert_scored_by_hand(with_every_display(own, colours, 0.05), table, colours, bias=0.05)


def test_how_the_data_spell_their_stimuli_does_not_count(own):
    colours = COLOURS[:3]
    table = people(colours).assign(subject=lambda t: np.where(t.index % 5 < 2, "1", "2"))
    keys = {
        "1": dict(zip(colours, "fjk", strict=True)),
        "2": dict(zip(colours, "kfj", strict=True)),
    }
    pressed = [keys[row.subject][row.response] for row in table.itertuples()]
    numbers = dict(zip([*colours, "XXX"], [1, 2, 3, np.nan], strict=True))
    spellings = [
        table.assign(word=table["word"].str.upper()),
        table.assign(response=pressed),
        table.assign(condition="default"),
        table.rename(columns={"ink": "Target", "word": "flanker"}),
        table.assign(**{c: table[c].map(numbers) for c in ("ink", "word", "response")}),
    ]
    for shown in spellings:
        assert_scored_by_hand(own, table, colours, shown=shown)


def test_values_set_before_the_colours_are_known_are_kept(own):
    table = people(COLOURS[:3])
    tied = {"ink": 0.3, "word": 2 * ns.Param("base")}
    early = pickle.loads(pickle.dumps(ns.load(own, ter=0.25).set(**tied)))
    late = ns.load(own, colours=COLOURS[:3], ter=0.25).set(**tied)
    assert np.array_equal(*(ns.loglik(m, table, by_response=True) for m in (early, late)))


@pytest.fixture(scope="module")
def fitted(own):
    table = people(COLOURS, 60)
    return ns.fit(own, table, **QUICK), table


def test_a_fit_recovers_the_words_pull_and_splits_the_errors(fitted):
    fit, table = fitted
    assert len(fit.model.conditions) == 3
    assert fit.params["word"] == pytest.approx(WORD, abs=0.01)
    observed, predicted = fit.misfit.table().query("condition == 'incongruent'").itertuples()
    errors = table.query("condition == 'incongruent' and not correct")
    assert observed.distractor_share == pytest.approx((errors["response"] == errors["word"]).mean())
    base, word = fit.params["base"], fit.params["word"]
    assert predicted.distractor_share == pytest.approx((base + word) / (3 * base + word), abs=1e-3)
    assert fit.misfit.p > 0.01


def test_a_saved_fit_scores_the_same_trials(fitted, tmp_path):
    fit, table = fitted
    fit.save(tmp_path / "fit.json")
    again = ns.load_fit(tmp_path / "fit.json")
    assert ns.loglik(again.model, table, by_response=True).sum() == pytest.approx(
        fit.loglik, abs=0.01
    )
    assert again.misfit.table().equals(fit.misfit.table())
    with pytest.raises(ns.ModelError, match="The trials have the choices a, b, but own has blue"):
        ns.loglik(again.model, people(["a", "b"]), by_response=True)


def test_a_value_may_vary_by_another_column(own):
    table = people(COLOURS[:3]).assign(block=lambda t: np.where(t.index < 180, "early", "late"))
    fit = ns.fit(own, table, vary={"ink": "block"}, **QUICK)
    assert ns.loglik(fit.model, fit.relabel(table), by_response=True).sum() == pytest.approx(
        fit.loglik, abs=0.01
    )
    with pytest.raises(ns.ModelError, match="relabel"):
        ns.loglik(fit.model, table, by_response=True)


def test_solving_symmetric_displays_once_changes_no_comparison(own):
    colours = COLOURS[:3]
    models = {"once": own, "each": with_every_display(own, colours, 0)}
    result = ns.compare(models, people(colours), folds=0, study=ns.Study(jobs=1), **QUICK)
    assert np.ptp(result.table()["loglik"]) < 0.01
    assert len(result.misfit()) == 9
    assert "follow the distractor is" in str(result)


def test_responses_that_no_person_could_give_take_no_share_of_the_contaminants():
    table = people(COLOURS[:3], 10)
    held = dict.fromkeys([*ns.continuous("slam-stroop").params])
    options = {"contaminants": 0.5, "contaminant_range": (0, 10), "by_response": True}
    fit = ns.fit("slam-stroop", table, fix=held, **options)
    own = np.exp(ns.loglik(fit.model, table, by_response=True))
    assert fit.loglik == pytest.approx(np.log(own / 2 + 0.1 / 3 / 2).sum())


def test_reading_trials_find_their_target_in_the_word():
    table = pd.DataFrame(
        {"ink": ["red", "blue"], "word": ["blue", "red"], "response": ["blue", "red"]}
    ).assign(condition="reading_incongruent", correct=True, rt=0.4)
    by_accuracy = ns.loglik("slam-stroop", table)
    np.testing.assert_allclose(ns.loglik("slam-stroop", table, by_response=True), by_accuracy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(word="<<>>"), "No value of 'word' is one of 'ink'"),
        (lambda t: t.assign(condition="congruent"), "labelled 'congruent', but the target"),
        (lambda t: t.assign(ink=t["ink"].mask(t.index == 3)), "'ink' is blank in 1"),
        (lambda t: t.assign(correct=True), "marked correct where 'ink' is"),
    ],
)
def test_stimuli_that_make_no_sense_are_explained(own, change, message):
    with pytest.raises(ns.DataError, match=message):
        ns.loglik(own, change(people(COLOURS[:3])), by_response=True)


def test_a_missing_kind_of_condition_is_explained(own):
    model = ns.load(own, colours=COLOURS[:3])
    del model.conditions["neutral"]
    with pytest.raises(ns.ModelError, match="no neutral condition"):
        ns.loglik(model, people(COLOURS[:3]), by_response=True)


def test_a_stray_key_is_no_response(own, capsys):
    table = people(COLOURS[:3])
    stray = table.assign(response=table["response"].mask(table.index == 0, "q"))
    stray.loc[0, "correct"] = False
    silent = stray.assign(rt=stray["rt"].mask(stray.index == 0))
    assert np.array_equal(*(ns.loglik(own, t, by_response=True) for t in (stray, silent)))
    assert "In 1 of 360 trials the response is none of blue" in capsys.readouterr().err


def test_slams_colours_are_alike_until_one_link_differs():
    def classes(model):
        found = response_classes(model.structure, {})
        return pd.factorize(np.array([found[name] for name in (*COLOURS, "left")]))[0].tolist()

    model = ns.load("slam-stroop", colours=COLOURS)
    assert classes(model) == [0, 0, 0, 0, 1]
    far = model.modules["word-form"]["RED square"]
    model.connect(model.modules["form"]["square"], far, ns.all_to_all(0.01))
    assert classes(model) == [0, 0, 1, 0, 2]


def test_types_of_error_in_trials_and_in_a_prediction(own):
    table = people(COLOURS)
    wrong = table.query("condition == 'incongruent' and not correct")
    followed = wrong.query("response == word")
    (observed,) = ns.error_types(table).itertuples()
    assert observed.distractor_errors == pytest.approx(len(followed) / 360)
    assert observed.other_errors == pytest.approx((len(wrong) - len(followed)) / 360)
    assert observed.distractor_error_rt == pytest.approx(followed["rt"].mean())
    model, total = ns.load(own, colours=COLOURS), 4 * BASE + INK + WORD
    (predicted,) = ns.error_types(ns.predict(model)).itertuples()
    assert predicted.distractor_errors == pytest.approx((BASE + WORD) / total)
    assert predicted.other_errors == pytest.approx(2 * BASE / total)
    assert predicted.other_error_rt == pytest.approx(0.3 + STEP / total)
    widths = [bar.get_width() for bar in ns.plots.error_types(table, model).patches]
    assert widths[:2] == pytest.approx(
        [100 * observed.distractor_errors, 100 * (BASE + WORD) / total]
    )


def test_peoples_errors_name_the_word(shared_data):
    trials = ns.read_trials(shared_data / "stroop_pratte2010_exp1.csv")
    assert ns.report(trials).tables["error-types"]["distractor_share"][0] == pytest.approx(
        0.71, abs=0.005
    )


def test_the_command_compares_networks_and_races_on_peoples_three_colours(shared_data):
    models = ["slam-stroop", "cohen-stroop", "lba", "racing-conflict"]
    data = ["--data", str(shared_data / "stroop_pratte2010_exp1.csv"), "--where", "subject=3"]
    quick = ["--starts", "1", "--folds", "0", "--jobs", "1"]
    result = CliRunner().invoke(main, ["compare", *models, *data, "--by-response", *quick])
    printed = " ".join(result.stdout.split())
    shares = re.search(r"follow the distractor is (.*?)\.", printed)[1].split(", ")
    assert [each.split()[1] for each in shares] == ["observed", *models]
    assert all(50 < int(each.partition("%")[0]) <= 100 for each in shares)
