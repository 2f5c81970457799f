import dataclasses

import numpy as np
import pytest
from scipy import stats

import netsim as ns
from netsim.analyses.doublepass.likelihood import PairLikelihood
from netsim.inference.intervals.profile import RISE, Region
from netsim.inference.optimise.descent import descend
from netsim.inference.options import Options
from netsim.inference.problem import Problem


@pytest.mark.parametrize("deadline", [np.inf, 0.7])
def test_against_a_plain_sum_over_drifts(deadline):
    model = ns.load("ddm", v=0.1, s_t=0.1).set(deadline=deadline)
    trials = ns.simulate(ns.split_eta(model, 0.12, 0.08), 20, seed=1, passes=3)
    trials = trials.sample(45, random_state=1)  # Items with one, two and three trials, shuffled.
    options = {"free": "eta", "fix": ["a", "ter", "v"], "contaminant_range": (0, 9)}
    single = Problem(model, trials, Options.of(options | {"contaminants": 0.05}))
    joint = PairLikelihood(single, trials, 28)
    values = {"external_variance": 0.12**2, "internal_variance": 0.08**2}
    loss = joint(np.array([[values[name] for name in joint.design.slots.names]])).loss[0]

    rts, drifts, total = trials["rt"].to_numpy(), np.linspace(-0.6, 0.8, 57), 0
    for drift, weight in zip(drifts, stats.norm.pdf(drifts, 0.1, 0.12) * 0.025, strict=True):
        given = ns.predict(model.set(v=drift, eta=0.08))
        own = np.where(
            trials["correct"], given.pdf(rts, correct=True), given.pdf(rts, correct=False)
        )
        mixed = 0.95 * own + 0.05 / 9 / 2
        mixed[np.isnan(rts)] = 0.95 * (1 - given.probability()) + 0.05 * (1 - deadline / 9)
        total += weight * trials.assign(mixed=mixed).groupby("item")["mixed"].prod()
    assert -loss == pytest.approx(np.log(total).sum(), abs=1e-3)


@pytest.mark.parametrize(("slot", "side"), [(0, -1), (0, 1), (1, 1)])
def test_a_refit_at_a_limit_is_worse_by_the_critical_amount(subject, slot, side):
    trials, name = ns.simulate(subject(0.1), 200, seed=2, passes=2), ("external", "internal")[slot]
    single = Problem(ns.load("ddm"), trials, Options(["eta", "s_t"], contaminants=0))
    joint = PairLikelihood(single, trials, 8)
    slots = joint.design.slots
    start = {"a": 0.14, "ter": 0.3, "v": 0.1, "s_t": 0.1}
    best = descend(joint, slots.to_unit(np.array([start.get(s.param, 0.01) for s in slots.slots])))
    k = slots.names.index(f"{name}_variance")
    region = Region(joint, best.unit, lambda values: values)
    region.climb([k])
    limit = region.limits()[side > 0][k]

    pinned = dataclasses.replace(slots.slots[k], low=limit, high=limit + 1e-9)
    joint.design.slots = type(slots)([*slots.slots[:k], pinned, *slots.slots[k + 1 :]])
    assert descend(joint, best.unit).loss - best.loss == pytest.approx(RISE, abs=0.12)
