"""After `set`, a model uses the values that were given, and shows the values that it uses."""

import numpy as np
import pytest

import netsim as ns
from netsim.catalogue import registered

CONFLICT = ["congruent", "incongruent"]


def accuracies(model):
    return ns.predict(model).summary().set_index("condition")["accuracy"].to_dict()


def wiener_accuracy(v, a=0.129):
    return pytest.approx(1 / (1 + np.exp(-v * a / 0.1**2)), abs=1e-5)


def with_drifts(**drifts):
    model = ns.load("ddm")
    for name, v in drifts.items():
        model.condition(name, **({} if v is None else {"v": v}))
    return model


@pytest.fixture(scope="module")
def trials():
    table = ns.simulate(ns.load("spotlight"), 200, 1, CONFLICT)
    return table.assign(block=["early", "late"] * 200)


@pytest.fixture(scope="module")
def fit(trials):
    return ns.fit(ns.load("ddm"), trials, vary={"a": "block"}, starts=1)


def test_a_value_holds_in_conditions_that_had_their_own():
    model = with_drifts(easy=0.3, hard=0.1)
    assert accuracies(model.set(v=0)) == dict.fromkeys(["easy", "hard"], wiener_accuracy(0))
    assert accuracies(model.set(v=2 * ns.Param("s")))["hard"] == wiener_accuracy(0.2)
    assert accuracies(model) == {"easy": wiener_accuracy(0.3), "hard": wiener_accuracy(0.1)}


def test_so_does_a_factors():
    flat = ns.predict(ns.load("dstp").set(flanker=0))
    neutral = ns.predict("dstp").mean_rt("neutral")
    assert [flat.mean_rt(name) for name in CONFLICT] == pytest.approx([neutral] * 2)


def test_a_sweep_moves_a_parameter_that_conditions_gave():
    table = ns.sweep(with_drifts(easy=0.3, hard=0.1), {"v": [0, 0.2]}, study=ns.Study(jobs=1))
    found = table[table.measure == "accuracy"]
    assert found.value.tolist() == [wiener_accuracy(v) for v in found.v]


def test_only_the_values_that_are_used_are_shown():
    def drifts(model):
        return {key: value for key, value in model.params.items() if key.startswith("v")}

    model = with_drifts(easy=0.3, hard=0.1)
    assert drifts(model) == {"v[easy]": 0.3, "v[hard]": 0.1}
    assert "v[easy] = 0.3" in repr(model) and " v = " not in repr(model)
    assert drifts(with_drifts(easy=0.3, usual=None)) == {"v": 0.383, "v[easy]": 0.3}
    assert drifts(model.set(v=0.2)) == {"v": 0.2}
    assert "incongruent: flanker = -1" in repr(ns.load("dstp"))


def test_a_key_sets_one_condition_whatever_its_place_in_the_call():
    model = with_drifts(easy=0.3, hard=0.1)
    expected = {"easy": wiener_accuracy(0.2), "hard": wiener_accuracy(0.05)}
    assert accuracies(model.set(**{"v[hard]": 0.05, "v": 0.2})) == expected
    assert accuracies(model.set(**{"v[hard]": 0.05}))["easy"] == wiener_accuracy(0.3)


@pytest.mark.parametrize("name", registered("architectures"))
def test_setting_its_own_params_changes_no_model(name):
    model = ns.load(name)
    assert model.set(**model.params).freeze() == model.freeze()


def test_nor_one_with_ties_and_conditions():
    model = ns.load("spotlight").set(a=0.1 + 0.01 * ns.Factor("near_1"), **{"p[neutral]": 0.2})
    assert "a" not in model.params
    assert (model.params["p_outer"], model.params["p_outer[neutral]"]) == (0.383, 0.2)
    assert model.set(**model.params).freeze() == model.freeze()


def test_a_fits_params_give_its_model(fit):
    expected = accuracies(fit.model)
    assert len(expected) == 4
    moved = fit.model.set(v=0, a=0.2, ter=0.5)
    assert accuracies(moved) == dict.fromkeys(expected, wiener_accuracy(0))
    assert accuracies(moved.set(**fit.params)) == pytest.approx(expected)


def test_a_model_with_no_conditions_gains_those_that_keys_name():
    model = ns.load("ddm", **{"v[easy]": 0.3, "v[hard]": 0.1, "a": 0.1})
    assert accuracies(model) == {
        "easy": wiener_accuracy(0.3, 0.1),
        "hard": wiener_accuracy(0.1, 0.1),
    }
    with pytest.raises(ns.UnknownNameError, match=r"fit\.model"):  # They are of two columns.
        ns.load("ddm").set(**{"v[easy]": 0.3, "v[hard]": 0.1, "a[early]": 0.1, "a[late]": 0.2})


def test_a_level_that_two_columns_share_goes_by_the_one_that_the_value_varies_with():
    model = with_drifts(**{"1, 1": 0.1, "1, 2": 0.2, "2, 1": 0.1, "2, 2": 0.2})
    changed = model.set(**{"v[2]": 0.3})
    assert [c.values["v"] for c in changed.conditions.values()] == [0.1, 0.3, 0.1, 0.3]
    with pytest.raises(ns.ModelError, match="ambiguous"):
        model.set(**{"a[2]": 0.1})


def test_a_tie_lasts_if_the_call_agrees_with_it(trials):
    spotlight = ns.load("spotlight")
    fitted = spotlight.set(**ns.fit(spotlight, trials, starts=1, fix=["sd_a", "r_d"]).params)
    assert fitted.set(p=0.2).params["p_outer"] == 0.2
    for values in ({"p_outer": 0.383}, {"p": 0.3, "p_outer": 0.383}, {"a": 0.1, "p_outer": 0.383}):
        assert spotlight.set(**values).set(p=0.2).params["p_outer"] == 0.383
    assert spotlight.with_own_values("p", "p_outer").set(p=0.2).params["p_outer"] == 0.383


def test_untying_one_condition_keeps_the_values_of_the_others():
    model = ns.load("spotlight").set(**{"p[inner]": 0.2}).set(**{"p_outer[outer]": 0.1})
    outer = {key: value for key, value in model.params.items() if key.startswith("p_outer")}
    assert outer == {"p_outer": 0.383, "p_outer[inner]": 0.2, "p_outer[outer]": 0.1}


def test_a_tie_can_be_turned_round():
    model = ns.load("spotlight").set(p=2 * ns.Param("p_outer"), p_outer=0.1)
    assert (model.params["p"], model.params["p_outer"]) == (0.2, 0.1)


def test_own_values_start_from_the_mean_of_the_conditions():
    assert with_drifts(easy=0.3, hard=0.1).with_own_values("v").params["v"] == pytest.approx(0.2)


def test_a_parameter_that_nothing_uses_is_neither_listed_nor_settable():
    tied = ns.load("ddm").set(v=ns.Param("gain", 2) * ns.Param("a"))
    untied = tied.set(v=0.2)
    assert "gain" not in untied.params and "not used\n    gain" in repr(untied)
    assert untied.set(gain=2).freeze() == untied.freeze()
    for change in (lambda: untied.set(gain=3), lambda: tied.set(gain=3, v=0.2)):
        with pytest.raises(ns.ModelError, match="gain would change nothing"):
            change()
    assert untied.set(gain=3, v=ns.Param("gain") / 10).params["v"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("Did you mean 'hard'", {"v[hrad]": 0.1}),
        ("no parameter 'w'", {"w[hard]": 0.1}),
        ("impossible", {"a[hard]": -1}),
        ("takes a number", {"v[hard]": ns.t}),
        ("for the others too", {"a": 0.1 + ns.t, "a[hard]": 0.1}),
        ("cannot be named deadline", {"v": ns.Param("deadline", 1)}),
    ],
)
def test_a_mistake_is_named(message, values):
    with pytest.raises(ns.NetsimError, match=message):
        with_drifts(easy=0.3, hard=0.1).set(**values)
