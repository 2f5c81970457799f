import json
import pickle

import numpy as np
import pandas as pd
import pytest

import netsim as ns


def test_the_table_says_who_the_centre_is(group):
    assert "with age = old, iq = 101, and" in group.footnotes()[0]


def test_a_covariate_is_drawn_for_a_round_amount_of_it(group):
    (ax,) = ns.plots.effects(group, "ter")
    assert "iq, per 10" in [text.get_text() for text in ax.texts]
    middle = 10 * np.median(group.sample.figures["ter", "iq"])
    assert any(line.get_xdata()[0] == pytest.approx(middle) for line in ax.lines)


def draws_of(group, parameter, term):
    draws = group.draws()
    return draws.query("parameter == @parameter and term == @term")["value"].to_numpy()


def test_the_table_summarises_the_draws(group):
    table, draws = group.table(), group.draws()
    assert list(table) == ["parameter", "term", "mean", "sd", "low", "high", "rhat", "ess"]
    assert list(draws) == ["chain", "draw", "parameter", "term", "value"]
    values = draws.groupby(["parameter", "term"], sort=False)["value"]
    assert table["mean"].to_numpy() == pytest.approx(values.mean().to_numpy())
    assert table["high"].to_numpy() == pytest.approx(values.quantile(0.975).to_numpy())


def test_figures_are_in_the_parameters_own_units(group, people):
    """Each group's mean on the log scale comes from a regression on the predictors."""
    traits = people.groupby("subject")[["age", "iq"]].first().loc[group.subjects]
    plain = np.column_stack(
        [np.ones(8), traits["age"] == "young", traits["iq"] - traits["iq"].mean()]
    )
    means = group.setup.population.predictors @ np.vstack(group.posterior.coefficients)
    first, young, slope = np.moveaxis(np.linalg.pinv(plain) @ means, 1, 0)
    b2, b10 = group.names.index("a[b2]"), group.names.index("a[b10]")
    variance, a = np.vstack(group.posterior.covariance)[:, b2, b2], np.exp(first[:, b2])
    of_young = np.exp(first + young)
    expected = {
        ("a[b2]", "centre"): a,
        ("a[b2]", "spread"): a * np.sqrt(np.exp(variance) * np.expm1(variance)),
        ("a[b2]", "age[young]"): of_young[:, b2] - a,
        ("a[b2]", "iq"): a * slope[:, b2],
        ("a", "block[b10]"): np.exp(first[:, b10]) - a,
        ("a", "block[b10]:age[young]"): of_young[:, b10]
        - of_young[:, b2]
        - np.exp(first[:, b10])
        + a,
    }
    for key, values in expected.items():
        assert draws_of(group, *key) == pytest.approx(values, rel=2e-3, abs=1e-9), key


def test_two_columns_give_main_effects_and_their_interaction(people):
    trials = people.assign(hand=np.tile(["l", "l", "r", "r"], len(people) // 4))
    group = ns.hierarchical("ddm", trials, vary={"v": ["block", "hand"]}, prior_only=True)
    figures = group.sample.figures
    v = {(b, h): figures[f"v[{b}, {h}]", "centre"] for b in ("b2", "b10") for h in "lr"}
    in_first, in_second = v["b2", "r"] - v["b2", "l"], v["b10", "r"] - v["b10", "l"]
    assert figures["v", "hand[r]"] == pytest.approx((in_first + in_second) / 2)
    assert figures["v", "block[b10]:hand[r]"] == pytest.approx(in_second - in_first)


def test_a_reported_formula_has_a_centre_and_a_spread(people):
    model = ns.load("ddm")
    model.report(ratio=ns.Param("a") / ns.Param("ter"))
    priors = dict.fromkeys(["a", "ter"], ns.Prior(spread=0.05))
    group = ns.hierarchical(model, people, priors=priors, fix={"s_t": 0}, prior_only=True)
    figures, covariance = group.sample.figures, group.posterior.covariance
    ratio = figures["a", "centre"] / figures["ter", "centre"]
    variance = covariance[..., 0, 0] + covariance[..., 1, 1] - 2 * covariance[..., 0, 1]
    spread = ratio * np.sqrt(np.exp(variance) * np.expm1(variance))
    assert figures["ratio", "centre"] == pytest.approx(ratio)
    usual = variance < 0.5**2
    assert figures["ratio", "spread"][usual] == pytest.approx(spread[usual], rel=0.04)


def test_it_says_when_it_has_not_converged(people, quick, capsys):
    group = ns.hierarchical("ddm", people, **quick)
    assert not group.converged and "NOT CONVERGED" in str(group)
    assert "do not report" in capsys.readouterr().err


def test_a_saved_fit_is_the_same_and_holds_no_trials(group, people, tmp_path):
    group.save(path := tmp_path / "group.json")
    assert f"{people['rt'][0]:.6f}"[:-1] not in path.read_text()
    for twin in ns.load_fit(path), pickle.loads(pickle.dumps(group)):
        assert str(twin) == str(group) and twin.model_of().params == group.model_of().params
        for method in ("table", "draws", "correlations", "people", "priors"):
            pd.testing.assert_frame_equal(getattr(twin, method)(), getattr(group, method)())
    loaded = ns.load_fit(path)
    with pytest.raises(ns.DataError, match="with_trials"):
        loaded.log_likelihood()
    assert (loaded.with_trials(people).log_likelihood(8) == group.log_likelihood(8)).all()
    older = people.assign(age=people["age"].where(people["subject"] != "1", "old"))
    for other in people[1:], older, people.assign(block=people["block"][::-1].to_numpy()):
        with pytest.raises(ns.DataError, match="not the trials"):
            loaded.with_trials(other)
    with pytest.raises(ns.DataError, match="exists already"):
        group.save(path)


def test_a_damaged_file_is_refused(group, tmp_path):
    group.save(path := tmp_path / "group.json")
    content = json.loads(path.read_text())
    content["result"]["draws"]["people"]["shape"][0] += 1
    path.write_text(json.dumps(content))
    with pytest.raises(ns.DataError, match="damaged"):
        ns.load_fit(path)


def test_arviz_reads_the_export(group):
    pytest.importorskip("arviz_base")
    from arviz_stats import rhat

    tree, table = (
        group.to_arviz(log_likelihood=True),
        group.table().set_index(["parameter", "term"]),
    )
    found = rhat(tree)["effect"].sel(term="v: age[young]")
    assert float(found) == pytest.approx(table.loc[("v", "age[young]"), "rhat"])
    assert tree["log_likelihood"]["response"].shape == (
        *group.values().shape[:2],
        len(group.trials),
    )
