import numpy as np
import pytest

import netsim as ns

CONFLICT, SERIAL = ["congruent", "incongruent"], ns.Study(jobs=1)


def mimic(model, network, **options):
    result = ns.compare({"it": model}, network, conditions=CONFLICT, study=SERIAL, **options)
    return result.mimics["it"]


@pytest.mark.parametrize("name", ["spotlight", "slam"])
def test_a_model_mimics_itself(name):
    found = mimic(name, ns.load(name), starts=1)
    assert (found.divergence, found.trials_to_tell) == (0, np.inf)


def test_other_values_are_found():
    found = mimic("spotlight", ns.load("spotlight", a=0.1, p=0.3, sd_a=1.2))
    assert found.divergence < 1e-5
    assert [found.params[k] for k in ("a", "p", "sd_a")] == pytest.approx([0.1, 0.3, 1.2], rel=0.03)


@pytest.mark.parametrize(("name", "independent"), [("slam", 0.016), ("slam-stroop", 0.043)])
def test_the_spotlight_mimics_slam(name, independent):
    found = mimic("spotlight", model := ns.load(name, weights="tables"))
    assert found.divergence == pytest.approx(independent, abs=0.0005)

    network, diffusion, total = ns.predict(model), ns.predict(found.model), 0
    for condition in CONFLICT:
        for correct in (True, False):
            times, p = network.masses(condition, correct)
            ends = [diffusion.cdf(times + half, condition, correct) for half in (-0.0125, 0.0125)]
            p, q = p[p > 1e-9], (ends[1] - ends[0] + 1e-12)[p > 1e-9]
            total += p @ np.log(p / q) / 2
    assert found.divergence == pytest.approx(total, abs=0.001)


@pytest.mark.parametrize(("name", "most"), [("hopfield-stroop", 0.5), ("eriksen", 0.12)])
def test_simulated_networks(name, most):
    found = mimic("spotlight", ns.load(name), starts=2)
    assert 0.01 < found.divergence < most
    timed = ns.predict(ns.continuous(ns.load(name)), "congruent", trials=2000).mean_rt()
    assert ns.predict(found.model).mean_rt("congruent") == pytest.approx(timed, abs=0.06)


def test_the_default_is_every_shared_condition():
    result = ns.compare("spotlight", ns.load("slam-stroop"), starts=1)
    assert result.network.conditions == [*CONFLICT, "neutral"]


def test_a_deadline_censors_both_sides():
    assert mimic("spotlight", ns.load("spotlight", a=0.14), deadline=0.55).divergence < 1e-5


@pytest.mark.parametrize("options", [{"folds": 5}, {"method": "g2"}, {"vary": {"a": "block"}}])
def test_options_for_trials_are_refused(options):
    with pytest.raises(ns.ModelError, match="network"):
        mimic("spotlight", ns.load("slam"), **options)
