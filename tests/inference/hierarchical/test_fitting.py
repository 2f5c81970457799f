import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.inference.hierarchical import chain, runner, start, strays, warm_up

NO_DASHBOARD = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


def test_a_joint_fit_finds_the_correlation_that_noise_hides(simulated):
    """Drifts are the same in both sittings, but 20 trials measure them poorly."""
    values = {"v": np.random.default_rng(2).normal(0.2, 0.1, 40)}
    first, second = (simulated("ddm", values, 20, seed) for seed in (1, 2))
    sittings = {"first": first, "second": second[second["subject"] != "7"]}
    options = {"fix": {"s_t": 0, "a": None, "ter": None}, "contaminants": 0, "correlation_df": 2}
    group = ns.hierarchical("ddm", sittings, ess=100, study=ns.Study(jobs=1), **options)
    (row,) = group.correlations().itertuples()
    assert (row.first, row.second, group.converged) == ("first.v", "second.v", True)
    assert row.mean > 0.8 and row.high > 0.98
    assert group.trials["task"].value_counts().to_dict() == {"first": 800, "second": 780}
    seventh = group.people().query("subject == '7'").set_index("parameter")["sd"]
    assert seventh["first.v"] < seventh["second.v"] < 0.09


def test_people_in_several_blocks_keep_their_own_trials(simulated, quick):
    ters = np.random.default_rng(3).uniform(0.2, 0.6, 35)
    trials = simulated("ddm", {"ter": ters}, 30).sample(frac=1, random_state=1)
    found = ns.hierarchical("ddm", trials, **quick).people().query("parameter == 'ter'")
    assert list(found["subject"]) == [str(k + 1) for k in range(35)]
    assert np.abs(found["mean"] - ters).max() < 0.05


def test_contaminants_are_found_in_the_person_who_has_them(people, quick):
    trials = people.copy()
    trials.loc[:11, "rt"] = np.linspace(0.05, 0.2, 12)
    group = ns.hierarchical("ddm", trials, **quick)
    found = group.people().pivot(index="subject", columns="parameter", values="mean")
    assert found["contaminants"]["1"] > 0.1 > 2 * found["contaminants"].drop("1").max()
    assert found["ter"]["1"] == pytest.approx(0.3, abs=0.03)
    assert "such as 1" in group.remarks[-1].text


def test_a_group_that_lapses_more_differs_in_that_alone(simulated):
    """The two groups' other trials are the very same."""
    rng = np.random.default_rng(4)
    young = simulated("ddm", {"v": rng.normal(0.25, 0.04, 12)}, 100).assign(age="a")
    old, lapses = young.assign(subject="o" + young["subject"], age="b"), rng.random(1200) < 0.12
    old.loc[lapses, "rt"] = rng.uniform(0, 2, lapses.sum())
    old.loc[lapses, "correct"] = rng.random(lapses.sum()) < 0.5
    group = ns.hierarchical(
        "ddm", pd.concat([young, old]), between="age", fix={"s_t": 0}, contaminant_range=(0, 2),
        max_rt=np.inf, max_iterations=200, study=ns.Study(jobs=1),
    )  # fmt: skip
    effects = group.table().query("term == 'age[b]'").set_index("parameter")
    factors = ns.bayes_factors(group).set_index("parameter")["bayes_factor"]
    assert effects.loc["contaminants", "mean"] == pytest.approx(lapses.mean(), abs=0.025)
    assert (effects["mean"] / effects["sd"]).drop("contaminants").abs().max() < 0.6
    assert factors["contaminants"] > 30 and factors.drop("contaminants").max() < 1 / 3


def test_trapped_chains_teach_the_emulators_and_start_afresh(people, monkeypatch):
    """The first draws that are kept have one chain far from the others."""
    advance, resumed = runner.Runner.advance, []

    def astray(self, guides, draws, thinning=1, adapts=False):
        found = advance(self, guides, draws, thinning, adapts)
        if not adapts and not resumed:
            found.coefficients[0] += 1
            self.states[0].most_refusals = draws
        return found

    monkeypatch.setattr(runner.Runner, "advance", astray)
    monkeypatch.setattr(warm_up.WarmUp, "resume", lambda self, draws: resumed.append(draws))
    options = {"fix": {"s_t": 0, "a": None, "ter": None}, "contaminants": 0, "ess": 100}
    group = ns.hierarchical("ddm", people, study=ns.Study(jobs=1), **options)
    assert len(resumed) == 1 and group.converged and group.posterior.coefficients.max() < 1


def test_only_a_chain_that_is_far_behind_is_called_back(people, quick):
    group = ns.hierarchical("ddm", people, **quick)
    draws = group.posterior._replace(people=group.posterior.people.copy())
    assert strays.leaders(group.setup, draws).tolist() == [0, 1, 2, 3]
    draws.people[2, :, 0, group.names.index("ter")] += 2  # Now all their trials are contaminants.
    leads = strays.leaders(group.setup, draws)
    assert leads[2] != 2 and leads[[0, 1, 3]].tolist() == [0, 1, 3]


def test_a_slope_with_no_curvature_does_not_carry_the_start_away(group):
    population, (people, size) = group.setup.population, group.posterior.people.shape[2:]
    at, slopes = np.tile(population.mean[0], (people, 1)), np.outer(range(people), np.ones(size))
    flat = np.zeros((people, size, size))
    modes = start._with_group(group.setup, at, 1000 * slopes, flat, population.covariance[0])
    assert np.linalg.cond(modes.covariance) < 1e4 and modes.covariance.max() < 10


def test_a_person_may_lack_a_level_or_have_few_trials(people, quick):
    lacking = (people["subject"] == "2") & (people["block"] == "b2")
    trials = people[~lacking & ((people["subject"] != "3") | (people.index % 60 < 3))]
    found = ns.hierarchical("ddm", trials, vary={"v": "block"}, **quick).people()
    sds = found.pivot(index="subject", columns="parameter", values="sd")
    assert sds["a"].idxmax() == "3" and np.isfinite(sds).all(axis=None)


def test_a_covariate_on_every_trial(simulated, quick):
    slope = ns.Param("slope", 0.2, (-1, 1), widens=True)
    model = ns.diffusion(slope * ns.Factor("signal"))
    sequence = pd.DataFrame({"signal": np.linspace(0, 2, 80)})
    trials = ns.simulate(model, sequence=sequence, subjects=4, seed=1)
    options = {**quick, "fix": {"s_t": 0, "a": None, "ter": None}}
    table = ns.hierarchical(model, trials, **options).table()
    assert table["mean"][0] == pytest.approx(0.2, abs=0.04)


def test_workers_give_the_same_draws(people, quick):
    distributed = pytest.importorskip("distributed")
    alone = ns.hierarchical("ddm", people, **quick).draws()
    with distributed.Client(
        processes=False, n_workers=1, host="127.0.0.1", protocol="tcp", **NO_DASHBOARD
    ) as client:
        for study in ns.Study(scheduler=client), ns.Study(jobs=2):
            assert ns.hierarchical("ddm", people, **{**quick, "study": study}).draws().equals(alone)
    assert not ns.hierarchical("ddm", people, **{**quick, "seed": 2}).draws().equals(alone)


def test_an_interrupted_run_resumes(people, quick, tmp_path, monkeypatch):
    whole, iterate, calls = ns.hierarchical("ddm", people, **quick), chain._Chain.iterate, []

    def counted(self, rate):
        calls.append(rate)
        if len(calls) == 200:
            raise KeyboardInterrupt
        iterate(self, rate)

    monkeypatch.setattr(chain._Chain, "iterate", counted)
    options = {**quick, "study": ns.Study(jobs=1, out=tmp_path)}
    with pytest.raises(KeyboardInterrupt):
        ns.hierarchical("ddm", people, **options)
    assert ns.hierarchical("ddm", people.copy(), **options).draws().equals(whole.draws())
    assert len(calls) - 200 < 70  # Of 240 in all.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "hopfield-stroop"}, "only a simulated likelihood"),
        ({"between": "aeg"}, "Did you mean 'age'"),
        ({"between": "block"}, "not between subjects"),
        ({"between": "condition"}, "Every subject has the same"),
        ({"between": "label"}, "too many for 8"),
        ({"between": ["age", "twin"]}, "cannot be told apart"),
        ({"between": "gap"}, "Subject 2 has no value"),
        ({"vary": {"a": "age"}}, "between='age'"),
        ({"vary": {"a": "row"}}, "past the limit of 40"),
        ({"fix": {"tre": 0.3}}, "Did you mean 'ter'"),
        ({"fix": ["a", "ter", "v", "s_t"]}, "no free parameter"),
        ({"method": "chi2"}, "does nothing"),
        ({"starts": 3}, "does nothing"),
        ({"bootstrap": 3}, "no option"),
        ({"ess": 0}, "whole number"),
        ({"correlation_df": 1}, "from 2 up"),
        ({"prior_only": True, "ess": 10}, "no chain runs"),
        ({"model": {"first": "ddm"}}, "by the same names"),
        ({"rows": slice(120)}, "at least 3 subjects"),
    ],
)
def test_a_mistake_is_refused(people, options, message):
    subject, options = people["subject"], dict(options)
    trials = people.assign(
        label="p" + subject, twin=people["age"] == "old", row=people.index % 60,
        gap=people["iq"].where(subject != "2"),
    )[options.pop("rows", slice(None))]  # fmt: skip
    if options.get("model") == "hopfield-stroop":
        trials = trials.assign(condition="neutral")
    with pytest.raises(ns.NetsimError, match=message):
        ns.hierarchical(options.pop("model", "ddm"), trials, **options)
