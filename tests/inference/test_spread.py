"""Every fit has one spread of non-decision time, and a comparison one shape of it."""

import pandas as pd
import pytest

import netsim as ns

CONFLICT, SPREADS = ["congruent", "incongruent"], {"s_t", "sd_t"}
QUICK = {"starts": 1, "contaminants": 0}


@pytest.fixture(scope="module")
def spread_out():
    return ns.simulate(ns.load("spotlight", s_t=0.15), 384, seed=1, conditions=CONFLICT)


def only_spreads(name):
    """Options that hold everything else, to keep a fit quick."""
    held = ns.continuous(name).params.keys() - SPREADS - {"ter"}
    return {"fix": list(held), "starts": 1}


@pytest.mark.parametrize(
    ("name", "options", "estimated", "shapes"),
    [
        ("spotlight", {}, {"s_t"}, ["uniform"]),
        ("spotlight", {"free": "s_t"}, {"s_t"}, ["uniform"]),
        ("spotlight", {"free": "sd_t"}, {"sd_t"}, ["normal"]),
        ("spotlight", {"fix": ["s_t"]}, set(), []),
        ("dmc", {}, {"sd_t"}, ["normal"]),
        ("dmc", {"free": "s_t"}, {"s_t"}, ["uniform"]),
        ("dmc", {"bounds": {"s_t": (0, 0.3)}}, {"s_t"}, ["uniform"]),
        ("dmc", {"fix": ["s_t"]}, {"sd_t"}, ["normal"]),
        ("dmc", {"fix": ["sd_t"]}, set(), ["normal"]),
        ("slam-stroop", {}, {"sd_t"}, ["normal"]),
        ("slam-stroop", {"free": "s_t"}, {"s_t"}, ["uniform"]),
        ("slam-stroop", {"fix": ["s_t"]}, {"sd_t"}, ["normal"]),
        ("cohen-stroop", {}, {"s_t"}, ["uniform"]),
    ],
)
def test_one_spread_is_estimated(spread_out, name, options, estimated, shapes):
    held = only_spreads(name)
    fit = ns.fit(name, spread_out, **held | options | {"fix": held["fix"] + options.get("fix", [])})
    assert (SPREADS & fit.estimates.keys(), fit.spread) == (estimated, shapes)
    assert fit.free == 1 + len(estimated) + 2


def test_a_refit_keeps_the_one_shape(spread_out):
    held = only_spreads("dmc")
    first = ns.fit("dmc", spread_out, free="s_t", **held)
    again = ns.fit(first.model, spread_out, **held)
    assert (SPREADS & again.estimates.keys(), again.params["sd_t"]) == ({"s_t"}, 0)


def test_a_spread_held_above_zero_is_the_only_one(spread_out):
    held = dict.fromkeys(only_spreads("dmc")["fix"])
    fit = ns.fit("dmc", spread_out, fix=held | {"s_t": 0.1}, starts=1)
    assert (fit.params["s_t"], fit.params["sd_t"], list(fit.estimates)) == (0.1, 0, ["ter"])


def own_model(spread):
    net = ns.Network("own")
    decision = net.accumulator("decision", ns.Param("v", 0.3, (0, 1)), 0.12)
    net.respond(ns.bounds(decision), ns.Param("t0", 0.3, (0, 1)) + spread)
    return net


@pytest.mark.parametrize(
    ("spread", "name"),
    [
        (0, "s_t"),
        (ns.uniform(0.05), "s_t"),
        (ns.normal(0.01), "sd_t"),
        (ns.normal(ns.Param("jitter", 0.01, valid=(0, 1))), "jitter"),
    ],
)
def test_a_users_model_has_its_own_spread_estimated_or_gains_one(spread, name):
    trials = ns.simulate(own_model(ns.uniform(0.2)), 1000, seed=1)
    fit = ns.fit(own_model(spread), trials, **QUICK)
    assert list(fit.estimates) == ["v", "t0", name]
    assert fit.params[name] == pytest.approx(0.2 if name == "s_t" else 0.2 / 12**0.5, rel=0.2)


@pytest.mark.parametrize("seed", range(2))
def test_the_spotlight_wins_on_its_own_trials(seed):
    trials = ns.simulate(ns.load("spotlight", s_t=0.15), 384, seed=seed, conditions=CONFLICT)
    result = ns.compare(["spotlight", "slam-stroop"], trials, folds=0, study=ns.Study(jobs=1))
    assert result.group()["model"][0] == "spotlight"
    for fits in result.fits.values():
        assert (SPREADS & fits["all"].estimates.keys(), fits["all"].spread) == (
            {"s_t"},
            ["uniform"],
        )


def test_models_that_agree_on_the_shape_keep_it_and_fix_gives_the_papers_forms(spread_out):
    held = only_spreads("dmc")["fix"] + only_spreads("slam-stroop")["fix"]
    options = {"folds": 0, "starts": 1, "study": ns.Study(jobs=1)}
    normal = ns.compare(["dmc", "slam-stroop"], spread_out, fix=held, **options)
    assert [fits["all"].spread for fits in normal.fits.values()] == [["normal"]] * 2
    papers = ns.compare(["dmc", "spotlight"], spread_out, fix=["s_t", "tau", "sd_z"], **options)
    assert [fits["all"].spread for fits in papers.fits.values()] == [["normal"], []]
    assert "normal in dmc, none in spotlight" in " ".join(papers.footnotes())


def test_peoples_flanker_effect_is_not_inflated(shared_data):
    trials = pd.read_csv(shared_data / "flanker_ulrich2015.csv").query("subject <= 4")
    default, without = (ns.fit("spotlight", trials, **o) for o in ({}, {"fix": "s_t"}))
    assert (default.table()["loglik"] - without.table()["loglik"]).sum() > 60
    effects = [
        ns.predict(fit.model, CONFLICT).summary()["mean_correct_rt"].diff()[1]
        for fit in default.values()
    ]
    observed = ns.summarise(trials)["mean_correct_rt"].diff().abs()[1]
    assert sum(effects) / 4 == pytest.approx(observed, abs=0.012)
