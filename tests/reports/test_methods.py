import dataclasses
import pickle
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netsim as ns

CONFLICT = ["congruent", "incongruent"]
QUICK = {"fix": "s_t", "starts": 1}


@pytest.fixture(scope="module")
def people():
    parts = [
        ns.simulate(ns.load("spotlight", a=0.12 + k / 100), 60, seed=k, conditions=CONFLICT).assign(
            subject=k, age=["young", "old"][k % 2], block=[1, 2] * 60, level=np.linspace(1, 2, 120)
        )
        for k in range(4)
    ]
    return ns.read_trials(pd.concat(parts))


@pytest.fixture(scope="module")
def one(people):
    return people[people["subject"] == people["subject"].iloc[0]]


@pytest.fixture(scope="module")
def plain(one):
    return ns.fit("ddm", one, **QUICK)


def text(result):
    """Also checks that the list of references holds just what the text cites."""
    methods = ns.methods(result)
    assert all(each.in_text in methods.text for each in methods.references)
    assert len(set(re.findall(r"[(;] ?([^();]+, (?:19|20)\d\d)", methods.text))) == len(
        methods.references
    )
    return methods.text


def test_a_plain_fit(plain):
    said = text(plain)
    assert said.startswith(
        "We fitted the drift diffusion model (Ratcliff, 1978) to 120 trials by max"
    )
    assert "(a), non-decision time (ter) and drift rate (v, by condition)." in said
    assert "Non-decision time did not vary" in said and "Navarro & Fuss, 2009" in said
    assert f"netsim {version('cognetsim')} (" in said and f"NumPy {np.__version__}" in said


@pytest.mark.parametrize(
    ("options", "gained", "lost"),
    [
        ({"fix": ()}, "varied across trials with a uniform", "did not vary"),
        ({"fix": (), "free": "sd_t"}, "with a normal distribution", "did not vary"),
        ({"fix": {"s_t": 0, "a": 0.11}}, "fixed values were a = 0.11 (", "separation (a)"),
        ({"vary": {"a": "block"}}, "separation (a, by block), non", "separation (a)"),
        ({"bounds": {"a": (0.05, 0.2)}}, "kept a between 0.05 and 0.2", None),
        ({"method": "g2"}, "minimising G²", "contaminant trials"),
        ({"method": "chi2"}, "profile of χ²", "maximum likelihood"),
        ({"contaminants": 0}, "No trials were treated as contaminants", "mixture"),
        ({"contaminants": 0.025}, "fixed at 2.5%", "share was estimated"),
        ({"contaminant_range": (0, 2)}, "uniform from 0 to 2 s", "fast guesses"),
        ({"min_rt": 0.35, "max_rt": 0.7}, "below 0.35 s or above 0.7 s", "no cut-off"),
        ({"deadline": 0.6}, "censored at a deadline of 0.6 s", None),
        ({"by_response": True}, "and the response given", "its accuracy"),
        ({"starts": 3, "seed": 7}, "from 3 starting points (seed 7)", "1 starting point"),
        ({"bootstrap": 4}, "4 bootstrap resamplings of the trials", "profile"),
        (
            {"fix": {"s_t": 0, "v": ns.Param("k", 0.2, (0, 1)) * ns.Factor("level")}},
            "constrained by v = k * level",
            "(v, by condition)",
        ),
    ],
)
def test_each_option_changes_it_and_survives_a_file(one, plain, options, gained, lost, tmp_path):
    fit = ns.fit("ddm", one, **QUICK | options)
    assert gained in text(fit) and gained not in text(plain)
    assert lost is None or (lost in text(plain) and lost not in text(fit))
    fit.save(tmp_path / "fit.json")
    assert ns.methods(ns.load_fit(tmp_path / "fit.json")) == ns.methods(fit)


def test_it_counts_the_trials_with_no_response(one):
    late = (one["rt"] > 0.6).sum()
    assert f"The {late} trials with no response" in text(ns.fit("ddm", one, deadline=0.6, **QUICK))


def test_it_says_what_the_reader_trimmed_and_what_the_fit_found_cut():
    trials = ns.simulate("ddm", 600, seed=1)
    assert "RTs above 0.7 s" in text(ns.fit("ddm", ns.read_trials(trials, max_rt=0.7), **QUICK))
    assert "removed beforehand" in text(ns.fit("ddm", trials[trials["rt"] < 0.55], **QUICK))


def test_it_reads_no_display_string_and_keeps_the_versions_of_the_day(plain, tmp_path):
    reworded = dataclasses.replace(plain, solver="Monte Carlo", intervals="bootstrap", remarks=[])
    assert ns.methods(reworded) == ns.methods(plain)
    plain.save(path := tmp_path / "fit.json")
    path.write_text(path.read_text().replace(f'"{np.__version__}"', '"1.0.1"'))
    assert "NumPy 1.0.1" in text(ns.load_fit(path))


def test_a_fit_of_release_1_claims_only_what_it_knows():
    old = ns.load_fit(Path(__file__).parents[1] / "inference" / "version_1.json")
    assert "did not record" in text(old) and "NumPy" not in text(old)


def test_several_people_and_their_average(people):
    few = pd.concat([people, people[:5].assign(subject="few")])
    said = text(ns.fit("ddm", few, **QUICK))
    assert "each of 4 participants (120 trials each)" in said and "failed for 1 of the 5" in said
    said = text(ns.fit("ddm", people, group=True, method="g2", **QUICK))
    assert "averaged quantiles of 4 participants" in said and "jackknife" in said


def test_a_comparison_says_once_what_the_models_share(people, plain):
    said = text(ns.compare({"A": "ddm", "B": "lognormal-race"}, people, folds=2, **QUICK))
    assert "(A; Ratcliff, 1978)" in said and "(B; Heathcote & Love, 2012)" in said
    assert said.count("contaminant trials") == 1 and "2-fold" in said and "Rigoux" in said
    assert re.search("For A, [^F]*Wiener.*For B, .*in closed form", said)
    finished = text(ns.compare({"A": plain, "B": plain}))
    assert "fold" not in finished and "Rigoux" not in finished


def test_a_hierarchical_fit(people, tmp_path):
    options = {"fix": ["a", "s_t"], "contaminants": 0, "between": "age", "min_rt": 0.3}
    priors = {"ter": ns.Prior(spread=0.2)}
    group = ns.hierarchical("ddm", people, priors=priors, max_iterations=60, seed=3, **options)
    said = text(group)
    for part in ("4 participants", "depended on age", "we set for ter", "(seed 3)", "below 0.3 s"):
        assert part in said
    assert "had not converged" in said and "4 chains of" in said
    group.save(tmp_path / "group.json")
    assert text(saved := ns.load_fit(tmp_path / "group.json")) == said
    assert "Savage-Dickey" in text(ns.report(group)) and "Savage" not in text(ns.report(saved))
    assert "We drew from the prior" in text(group.prior()) and "R-hat" not in text(group.prior())
    assert "of 40 studies" in text(ns.predictive(group, draws=40))
    assert "leave-one-trial-out" in text(ns.compare({"A": group, "B": group}))


def test_predictions_mimics_and_sweeps():
    assert "from 300 trials per condition" in text(ns.predict("lca", trials=300))
    assert "Fokker-Planck" in text(ns.predict("spotlight"))
    assert "an adaptation of" in text(ns.predict(ns.load("slam").lesion("motor:red"), quiet=True))
    assert "the model “mine” (a diffusion between" in text(ns.predict(ns.diffusion(0.2, "mine")))
    said = text(ns.compare("ddm", ns.load("slam"), conditions=CONFLICT, starts=1))
    assert "not the published ones" in said and "Kullback-Leibler" in said
    swept = ns.sweep("ddm", {"a": [0.1, 0.12], "v": np.linspace(0.1, 0.3, 7)})
    said = text(pickle.loads(pickle.dumps(swept)))
    assert "a (0.1, 0.12) and v (7 values from 0.1 to 0.3)" in said and " a = " not in said
    assert len(ns.report(swept).tables["sweep"]) == len(swept)
    with pytest.raises(ns.ModelError, match="does not say how it was made"):
        ns.methods(swept[:3])


def test_recovery_power_and_the_double_pass():
    said = text(ns.recover("ddm", 60, 2, ranges={"a": (0.1, 0.15)}, fix={"s_t": 0, "ter": 0.25}))
    assert "2 participants" in said and "a from 0.1 to 0.15" in said and "ter = 0.25 s" in said
    plan = {"subjects": [8, 16], "trials": 40, "pool": 24, "alpha": 0.01}
    said = text(ns.power("ddm", {"a": 0.02}, fix={"s_t": 0, "ter": 0.25}, **plan))
    for part in (
        "pool of 24",
        "+0.02 in a",
        "8 or 16 participants per group",
        "α = 0.01",
        "ter = 0.25",
    ):
        assert part in said
    pairs = ns.simulate(ns.load("ddm", eta=0.1), 60, passes=2, seed=1)
    said = text(ns.double_pass(pairs, fix={"s_t": 0, "s_z": 0, "ter": 0.29}, contaminants=0))
    assert "60 pairs" in said and "ter = 0.29 s" in said and "adaptation" not in said


def test_training():
    net = ns.Network("copy", step=0.01, duration=1)
    shown = net.module("shown", 2, lambda state, net: net)
    answer = net.module("answer", 2, ns.logistic(0.1))
    patterns = [ns.Pattern({shown: [a, 1 - a]}, {answer: [a, 1 - a]}) for a in (0, 1)]
    routes = {"add": [(shown, answer)], "seed": 2}
    said = text(ns.train(net, patterns, 20, momentum=0.5, **routes))
    assert "backpropagation of the squared" in said and "momentum of 0.5" in said
    assert "20 epochs (40 presentations)" in said
    early = ns.train(
        net, patterns, 900, rule="delta", rate=1, tolerance=0.2, biases=False, **routes
    )
    said = text(ns.report(early))
    assert f"{len(early.curve) - 1} epochs" in said and "stopped once" in said
    assert "Rumelhart" not in said and "Biases were fixed" in said


def test_an_experiment_names_its_options_and_the_models_that_it_ran(tmp_path):
    report = ns.run("lca", trials=200)
    assert "lca (trials = 200, seed = 0)" in text(report) and "Usher" in text(report)
    assert "Monte Carlo" in text(report) and "Usher" not in text(ns.run("slam.stroop"))
    assert "Ratcliff et al., 2018" in text(ns.run("ratcliff.binomial"))


def test_the_files_and_the_page_hold_it_as_text(tmp_path):
    report = ns.Report("Mine").table("methods", pd.DataFrame({"x": [1]}))
    report.methods = ns.Methods("We <b>did</b> 5%.", [ns.Reference("Ada, A.", 2001, "<i>")])
    page = report.write(tmp_path).read_text("utf-8")
    assert "We &lt;b&gt;did" in page and "&lt;i&gt;" in page and "did" not in str(report)
    plain = (tmp_path / "methods.txt").read_text("utf-8")
    assert plain == "We <b>did</b> 5%.\n\nReferences\n\nAda, A. (2001). <i>.\n"
    assert (
        r"5\%" in (tmp_path / "methods.tex").read_text() and (tmp_path / "methods-2.tex").exists()
    )


def test_a_fit_in_trial_order():
    net = ns.load("ddm", v=0.15)
    caution = net.memory("caution", start=0)
    net.after_trial(caution=1 - ns.correct)
    model = net.set(a=0.1 + ns.Param("gain", 0.03, (0, 0.1)) * caution)
    said = text(ns.fit(model, ns.simulate(model, 100, seed=1), **QUICK))
    assert "an adaptation of the drift" in said and "the model's memory (caution)" in said


def test_a_simulated_likelihood():
    model = ns.continuous("lca")
    held = ["threshold", "input_1", "input_2", "input_3", "sd_t"]
    said = text(ns.fit(model, ns.simulate(model, 60, seed=1), fix=held, starts=1, simulations=500))
    assert "from 500 trials per condition" in said and "smooth approximation" in said
    assert "narrow bins" in said and "Robbins & Monro" not in said and "Venzon" not in said
    binned = ns.fit(model, ns.simulate(model, 60, seed=1), method="g2", fix=held, simulations=500)
    assert "Robbins & Monro" in text(binned) and "narrow bins" not in text(binned)
