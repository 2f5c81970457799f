"""Likelihoods in trial order, and with a covariate, against densities worked out by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.inference.maximise import maximise
from netsim.inference.options import Options
from netsim.inference.problem import Problem
from netsim.likelihood.axes import axes_of
from netsim.likelihood.trialwise import Densities

P = ns.Param


def wiener(rts, correct, v, a, ter=0.301, s=0.1):
    """The large-time series for a start midway."""
    v, a, k = np.where(correct, v, -v) / s, np.asarray(a) / s, np.arange(1, 400)[:, None]
    t = np.asarray(rts - ter)
    series = (k * np.sin(k * np.pi / 2) * np.exp(-((k * np.pi / a) ** 2) * t / 2)).sum(axis=0)
    return np.pi / a**2 * np.exp(v * a / 2 - v**2 * t / 2) * series


def cautious():
    """Errors and slow trials raise the bounds."""
    net, keep = ns.load("ddm", v=0.12), P("keep", 0.6, (0, 0.95))
    caution = net.memory("caution", start=0.2, reset="block")
    net.after_trial(caution=keep * caution + (1 - keep) * (1 - ns.correct + 0.1 * ns.rt))
    return net.set(a=P("base", 0.09, (0.03, 0.3)) + P("gain", 0.08, (-0.2, 0.3)) * caution)


def by_hand(trials, deadline=np.inf):
    known, caution = {}, []
    for row in trials.itertuples():
        now = known.get(key := (row.subject, row.block), 0.2)
        caution.append(now)
        known[key] = 0.6 * now + 0.4 * (1 - row.correct + 0.1 * np.fmin(row.rt, deadline))
    return 0.09 + 0.08 * np.array(caution)


@pytest.fixture(scope="module")
def trials():
    layout = ns.sequence("any", 60, blocks=2, seed=1)
    return ns.simulate(cautious(), sequence=layout, subjects=2, seed=1)


def test_a_diffusion_with_memory_has_the_wiener_density(trials):
    mixed = trials.sort_values("trial", kind="stable").assign(caution=-5.0)
    expected = np.log(wiener(mixed["rt"], mixed["correct"], 0.12, by_hand(mixed)))
    assert ns.loglik(cautious(), mixed) == pytest.approx(expected, abs=1e-4)
    sets = ns.loglik(cautious(), mixed, {"gain": [0.0] * 17 + [0.08, -2.0]})
    assert sets[17] == pytest.approx(expected, abs=1e-4)
    assert sets[0] == pytest.approx(ns.loglik(ns.load("ddm", v=0.12, a=0.09), mixed), abs=1e-4)
    assert (sets[18] == -np.inf).all()
    with pytest.raises(ns.ModelError, match=r"cannot run these trials.*separation"):
        ns.loglik(cautious().set(gain=-2), mixed)


def test_trimmed_and_unanswered_trials_still_move_the_memory(trials):
    late = trials["rt"] > 0.8
    seen = trials.assign(rt=trials["rt"].mask(late), correct=trials["correct"] & ~late)
    found = ns.loglik(cautious().set(deadline=0.8), seen.assign(trimmed_below=0.38))
    assert late.any() and (np.isnan(found) == (seen["rt"] < 0.38)).all() and np.isnan(found).any()
    for k, a in list(enumerate(by_hand(seen, 0.8)))[::3]:
        one = ns.load("ddm", v=0.12, a=a, deadline=0.8)
        if not np.isnan(found[k]):
            alone = ns.loglik(one, seen.iloc[[k]].assign(trimmed_below=0.38))
            assert found[k] == pytest.approx(alone[0], abs=1e-4)


def test_a_fit_keeps_what_it_trims_for_the_memory(trials):
    one = trials[trials["subject"] == "1"]
    held = {"fix": {"s_t": 0, **dict.fromkeys(["v", "ter", "base", "gain", "keep"])}}
    fit = ns.fit(cautious(), one, min_rt=0.38, max_rt=0.9, contaminants=0, **held)
    marked = one.assign(trimmed_below=0.38, trimmed_above=0.9)
    assert fit.trials == one["rt"].between(0.38, 0.9).sum() < len(one)
    assert fit.loglik == pytest.approx(np.nansum(ns.loglik(cautious(), marked)), abs=0.01)


def test_its_parameters_recover_and_it_beats_its_static_form():
    model = cautious().set(s_t=0.1)
    trials = ns.simulate(model, sequence=ns.sequence("any", 500, blocks=6, seed=1), seed=1)
    start = model.set(keep=0.2, gain=0.0, base=0.15)
    comparison = ns.compare({"adaptive": start, "static": "ddm"}, trials, folds=2)
    fit = comparison.fits["adaptive"]["1"]
    for name, estimate in fit.estimates.items():
        assert abs(estimate.value - model.params[name]) < 3 * estimate.se
    assert fit.estimates["keep"].se < 0.1 and fit.misfit.p > 0.01
    held_out = comparison.table().set_index("model")["cv_loglik"]
    assert held_out["adaptive"] > held_out["static"] + 20
    assert fit.model.has_memory and "in trial order" in fit.solver


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.sample(frac=1, random_state=0), "not in the order"),
        (lambda t: t.sort_values("rt").reset_index(drop=True), "not in the order"),
        (lambda t: t[::-1], "not in the order"),
        (lambda t: t[t["correct"]], "trials are missing"),
        (lambda t: t.assign(trial=t.index % 60 + 1).drop(index=[5, 60]), "trials are missing"),
        (lambda t: t.drop(index=130), "Trial 12 of subject 2 comes after trial 10"),
        (lambda t: t.drop(columns="trial"), "no column `trial`"),
        (lambda t: t.assign(trial=1), "not in the order"),
        (lambda t: t.assign(trial=t["trial"].mask(t.index == 5)), "some have none"),
        (lambda t: t.drop(columns="block"), "no column 'block'.*with_reset"),
    ],
)
@pytest.mark.parametrize("use", [ns.loglik, ns.fit])
def test_a_table_out_of_order_is_refused(trials, use, change, message):
    with pytest.raises(ns.NetsimError, match=message):
        use(cautious(), change(trials))


def test_numbers_may_start_again_or_skip_where_the_memory_does(trials):
    expected = ns.loglik(cautious(), trials)
    for numbers in ((trials["trial"] - 1) % 60, trials["trial"] + 100 * trials["block"]):
        assert (ns.loglik(cautious(), trials.assign(trial=numbers)) == expected).all()


def test_quantile_methods_are_refused(trials):
    with pytest.raises(ns.ModelError, match="quantiles lose the order"):
        ns.fit(cautious(), trials, method="g2")


def test_a_race_remembers_the_last_response():
    def race(last):
        net = ns.Network("race")
        last = net.memory("last") if last is None else last
        runners = [
            net.runner(name, v + ns.normal(0.5), 1, start=0.2 + primed, noise=0)
            for name, v, primed in (("a", 2, 0), ("b", 1.5, 0.3 * last), ("c", 1.5, 0))
        ]
        net.respond(ns.race(*runners), 0.2)
        net.condition("default", correct="a")
        return net

    net = race(None)
    net.after_trial(last=ns.chose("b"))
    trials = ns.simulate(net, 200, seed=1)
    each = [ns.loglik(race(last), trials, by_response=True) for last in (0, 1)]
    expected = np.where(trials["response"].shift() == "b", each[1], each[0])
    assert ns.loglik(net, trials, by_response=True) == pytest.approx(expected, abs=1e-9)
    with pytest.raises(ns.ModelError, match="accuracy does not tell"):
        ns.loglik(net, trials)


X, Y, W = map(ns.Factor, "xyw")
COVARIATES = {
    "a sum is one axis": ({"v": 0.15 + 0.1 * X + 0.05 * Y - 0.05 * W}, 1),
    "a kink lies outside": ({"v": ns.clip(X, 0.1, 0.3)}, 1),
    "a delay is a shift": ({"ter": 0.25 + 0.04 * X}, 0),
    "two axes and a shift": ({"v": 0.2 * X, "a": 0.12 + 0.02 * Y, "ter": 0.25 + 0.04 * W}, 2),
    "an edge moves": ({"s_t": 0.1 + 0.09 * X}, 1),
}


@pytest.mark.parametrize("case", COVARIATES)
def test_covariates_give_each_trial_its_own_density(case):
    ties, axes = COVARIATES[case]
    model = ns.load("ddm", s_t=0.05).set(**ties)
    table = pd.DataFrame(np.random.default_rng(1).uniform(-1, 1, (600, 3)), columns=[*"xyw"])
    trials = ns.simulate(model, sequence=table, seed=1).assign(condition="any")
    assert axes_of(model.structure, frozenset("xyw")).size == axes
    # A dozen values are few enough to be solved as cells.
    expected = np.concatenate([ns.loglik(model, trials[k : k + 12]) for k in range(0, 96, 12)])
    assert ns.loglik(model, trials)[:96] == pytest.approx(expected, abs=1e-4)
    problem = Problem(model, trials, Options())
    values = problem.design.slots.start[None]
    design = problem.design.changed(resolution=problem.design.needed_resolution(values))
    searched = Densities(design, problem.trials).of_model(values).densities[0]
    assert np.log(searched[:96]) == pytest.approx(expected, abs=0.03)


def test_a_fit_adds_nodes_until_they_are_enough():
    model = ns.load("ddm", a=0.05 * ns.exp(P("slope", 1, (0, 2)) * (X + 1)), v=0.3)
    table = pd.DataFrame({"x": np.linspace(-1, 1, 500)})
    trials = ns.simulate(model, sequence=table, seed=1).assign(condition="any")
    maximum = maximise(Problem(model, trials, Options(contaminants=0)))
    design = maximum.problem.design
    assert design.resolution > 0
    fitted = model.set(**dict(zip(design.slots.names, maximum.values, strict=True)))
    assert -maximum.best.loss == pytest.approx(ns.loglik(fitted, trials).sum(), abs=0.05)
    twin = pickle.loads(pickle.dumps(maximum))
    assert twin.problem.objective()(twin.values[None]).loss[0] == pytest.approx(maximum.best.loss)


def test_a_hierarchical_fit_follows_each_person_and_replicates_in_order():
    layout = ns.sequence("any", 100, blocks=2, subjects=3, seed=1)
    trials = ns.simulate(cautious(), sequence=layout, seed=1).assign(trimmed_below=0.35)
    held = {"fix": ["v", "ter", "base", "keep", "s_t"], "contaminants": 0}
    group = ns.hierarchical(cautious(), trials, ess=40, seed=1, **held)
    own = ns.loglik(group.model_of("2", draw=0), trials[trials["subject"] == "2"])
    logs = group.log_likelihood()[0, 0, group.trials["subject"] == "2"]
    assert np.isnan(own).any() and logs == pytest.approx(own[~np.isnan(own)], abs=0.01)
    again = group.simulate(0, seed=1)
    after_error = ~again.groupby("subject")["correct"].shift(fill_value=True)
    assert again["rt"].min() >= 0.35
    assert again["rt"][after_error].mean() > again["rt"][~after_error].mean() + 0.03


def test_recovery_fits_by_response_where_the_memory_needs_it():
    net, names = ns.Network("repeating"), ["a", "b", "c"]
    after_a = net.memory("after_a")
    net.after_trial(after_a=ns.chose("a"))
    drifts = [2 + ns.Param("priming", 2, (0, 5)) * after_a, 2, 2]
    runners = [
        net.runner(n, drift=v, threshold=1, noise=1) for n, v in zip(names, drifts, strict=True)
    ]
    net.respond(ns.race(*runners), nondecision=0.3)
    net.condition("any", correct="a")
    found = ns.recover(net, 600, 1, fix="s_t", study=ns.Study(jobs=1)).estimates.iloc[0]
    assert found["low"] < found["true"] < found["high"] < found["low"] + 1.5
