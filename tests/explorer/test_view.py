"""What the page is told to show, against the library's own answers."""

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.catalogue import registered
from netsim.explorer import actions as do
from netsim.explorer.charts import Scales
from netsim.explorer.memory import held_at

BOTH = ["congruent", "incongruent"]


def sliders(view):
    return {slider["name"]: slider for slider in view["sliders"]}


def drawn(chart, look):
    return [series for series in chart["series"] if series["look"] == look]


def cells(view, condition):
    return next(row[2] for row in view["behaviour"]["table"]["rows"] if row[0] == condition)


def test_the_chosen_condition_is_spelt_out(explore):
    view = explore("dstp")(do.ChooseCondition("incongruent"))
    assert view["shown"] == "incongruent: flanker = -1; correct upper"


@pytest.mark.parametrize("name", registered("architectures"))
def test_every_model_opens_with_all_its_parameters_and_units(name, explore):
    model, view = ns.load(name), explore(name)(do.Look())
    assert {key: each["value"] for key, each in sliders(view).items()} == model.params
    for key, slider in sliders(view).items():
        assert slider["low"] < slider["high"]
        model.set(**{key: slider["low"]}).set(**{key: slider["high"]})
    boxes = view["trial"].get("drawing", {"boxes": []})["boxes"]
    assert sum(len(box["units"]) for box in boxes) == model.structure.size
    assert view["trial"]["charts"]
    assert view["behaviour"]["distribution"]["series"]


def test_a_slider_moves_the_density_and_what_is_tied_to_it(explore):
    act = explore("spotlight")
    act(do.ChooseCondition("incongruent"))
    view = act(do.Move("p", 0.5))
    prediction = ns.predict(ns.load("spotlight", p=0.5), "incongruent")
    right, wrong = drawn(view["behaviour"]["distribution"], "area")
    np.testing.assert_allclose(right["y"], prediction.pdf(right["x"], correct=True), atol=0.03)
    np.testing.assert_allclose(wrong["y"], -prediction.pdf(wrong["x"], correct=False), atol=0.03)
    accuracy, mean = prediction.probability(correct=True), prediction.mean_rt(correct=True)
    assert cells(view, "incongruent") == [f"{accuracy:.1%}", f"{mean:.3f}"]
    assert sliders(view)["p_outer"]["value"] == 0.5
    assert sliders(act(do.Move("p", None)))["p_outer"]["value"] == 0.383


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (do.Move("a", -1), "impossible"),
        (do.Move("s_z", 0.5), "impossible"),
        (do.Move("ter", 300), "milliseconds"),
        (do.Move("tre", 0.3), "Did you mean 'ter'"),
        (do.ChooseCondition("x"), "no condition"),
        (do.ChooseBefore("default"), "no memory"),
        (do.Follow("x", 0), "no unit"),
        (do.FitTrials(), "no trials"),
        (do.FitMimic("model.py"), "no mimic"),
    ],
)
def test_a_refused_action_changes_nothing(action, message, explore):
    act = explore("ddm")
    before = act(do.Move("v", 0.2))
    with pytest.raises(ns.NetsimError, match=message):
        act(action)
    assert act(do.Look()) == before


def test_the_trial_is_the_recorded_and_the_simulated_one(explore):
    act = explore("eriksen")
    trial = act(do.NextTrial())["trial"]
    recording = ns.record("eriksen", "response", "congruent", seed=1, until=trial["times"][-1])
    values = dict(trial["activity"]["values"])["response"]
    np.testing.assert_allclose(values, recording.iloc[:, 3:], atol=1e-4)
    first = ns.simulate("eriksen", 1, 1, "congruent", "steps").iloc[0]
    assert trial["outcome"].endswith(
        f"“{first['response']}” (correct), with an RT of {first['rt']:.3g} s"
    )
    crossed = np.argmax(np.max(values, axis=1) >= ns.load("eriksen").params["threshold"])
    assert trial["decision"] == pytest.approx(trial["times"][crossed])


def test_the_bold_path_reaches_its_bound_at_the_decision(explore):
    trial = explore("ddm")(do.Look())["trial"]
    (path,) = drawn(trial["charts"][0], "bold")
    assert abs(path["y"][-1]) == pytest.approx(0.129 / 2)
    assert path["x"][-1] == pytest.approx(trial["decision"], abs=0.001)


def test_a_followed_unit_shows_its_links(explore):
    model = ns.load("slam")
    links = explore(model)(do.Follow("colour", 0))["trial"]["links"]
    shown = {f"{part}:{model.modules[part].elements[k]}": weight for part, k, weight in links}
    edges = model.graph().in_edges("colour:red", data="weight")
    assert shown == pytest.approx({a: w for a, _, w in edges if w and not a.startswith("colour:")})


def test_the_fit_is_that_of_the_chosen_subject(explore):
    people = {
        name: ns.simulate(ns.load("ddm", ter=ter), 200, seed=1).assign(
            subject=name, condition="easy"
        )
        for name, ter in {"ann": 0.25, "bo": 0.4}.items()
    }
    act = explore("ddm", pd.concat(people.values(), ignore_index=True), fix="s_t")
    view = act(do.ChooseSubject("bo"))
    assert cells(view, "easy")[3] == f"{people['bo'].query('correct')['rt'].mean():.3f}"
    view, expected = act(do.FitTrials()), ns.fit("ddm", people["bo"], fix="s_t").estimates["ter"]
    assert sliders(view)["ter"]["value"] == pytest.approx(expected.value, abs=1e-4)
    assert sliders(view)["ter"]["interval"] == pytest.approx(
        [expected.low, expected.high], abs=1e-3
    )
    for leave in (do.ChooseSubject("ann"), do.Move("a", 0.1)):
        view = act(leave)
        assert view["fit"] is sliders(view)["ter"]["interval"] is None
        act(do.ChooseSubject("bo"))
    assert sliders(act(do.Reset()))["ter"]["value"] == 0.301


def test_a_mimic_is_drawn_and_goes_stale(explore):
    act = explore("racing-diffusion")
    view = act(do.FitMimic("ddm"))
    expected = ns.predict(ns.compare("ddm", "racing-diffusion").mimics["ddm"].model)
    line = drawn(view["behaviour"]["distribution"], "dashed")[0]
    np.testing.assert_allclose(line["y"], expected.pdf(line["x"], correct=True), atol=0.05)
    assert not view["mimic"]["is_stale"]
    assert act(do.Move("v", 3))["mimic"]["is_stale"]


def test_memory_shows_the_effect_of_the_trial_before(explore):
    act, effects = explore("conflict-adaptation"), []
    for before in BOTH:
        view = act(do.ChooseBefore(before))
        effects.append(float(cells(view, BOTH[1])[1]) - float(cells(view, BOTH[0])[1]))
    assert effects[0] > effects[1] + 0.01


def test_a_held_memory_is_what_the_network_reads():
    model = ns.load("conflict-adaptation")
    held = held_at(model, {"control": 2.5, "readiness": 0.01})
    first = model.set(first_control=2.5, first_readiness=0.01).without_memory()
    pd.testing.assert_frame_equal(ns.record(held, seed=1), ns.record(first, seed=1))


def test_a_factor_gets_a_slider_but_stays_a_factor(explore):
    model = ns.load("ddm").set(v=ns.Param("gain", 0.5) * ns.Factor("coherence"))
    act = explore(model)
    view = act(do.Move("coherence", 0))
    assert cells(view, "default")[0] == "50.0%"
    assert act.exploration.state.model.freeze() == model.freeze()


def test_a_network_that_never_responds_still_shows(explore):
    net = ns.Network(step=0.01)
    net.module("x", 2, lambda state, _: state * ns.Param("gain", 1.0), start=1)
    act = explore(net)
    assert act(do.Look())["behaviour"] is None
    with pytest.raises(ns.ModelError, match="blew up"):
        act(do.Move("gain", 1e9))
    view = explore("eriksen")(do.Move("threshold", 5))
    assert (view["trial"]["outcome"], cells(view, "neutral")) == ("No response", ["", "", "100.0%"])


def test_an_axis_holds_still_until_the_values_leave_it_or_shrink():
    scales = Scales()
    first = scales.steady("y", 0, 10)
    assert scales.steady("y", 0, 7) == scales.steady("y", 0, 11) == first
    assert scales.steady("y", 0, 12)[1] >= 12
    assert scales.steady("y", 0, 1)[1] < 2


def test_trials_that_do_not_suit_are_refused_at_once():
    trials = ns.simulate("ddm", 20, seed=1).assign(condition="hard")
    with pytest.raises(ns.DataError, match="the trials have hard"):
        ns.explore("spotlight", trials, browser=False)
    with pytest.raises(ns.ModelError, match="give trials too"):
        ns.explore("spotlight", fix="a", browser=False)


def test_a_stepped_network_s_congruency_effect_does_not_jump_by_whole_steps(explore):
    (line,) = drawn(explore("slam")(do.Look())["behaviour"]["charts"][-1], "line")
    means = [ns.predict("slam").mean_rt(name, True) for name in BOTH]
    assert line["y"] == pytest.approx([means[1] - means[0]] * 5, abs=0.01)  # A step is 0.025.
