"""The Stroop model of Kalanthroff, Davelaar, Henik, Goldfarb & Usher (2018).

The values are those of PsyNeuLink's re-implementation, which counts steps. `step` and `ter` are
stand-ins that turn steps into seconds.
"""

from functools import partial
from math import inf

import netsim as ns

from .meanings import TASK_CONFLICT, described
from .references import KALANTHROFF_2018

COLOURS = ["blue", "green"]
WORDS = {"congruent": "blue", "neutral": None, "incongruent": "green"}
SETTLING_STEPS, LONGEST_STEPS = 200, 3000
AT_REST = 0.018  # The logistic of a net input of 0, which is taken off so that rest sends nothing

Param = partial(ns.Param, free=False, widens=True)
_NOTE = (
    "Its default values are those of PsyNeuLink's re-implementation, with stand-ins that turn "
    "steps into seconds."
)


def task_conflict() -> ns.Network:
    """Task conflict: a word calls up reading, which holds back every response if control is low."""
    step = Param("step", 0.001, (2e-4, 0.005), free=True, valid=(1e-6, inf), seconds=True)
    ter = Param("ter", 0.3, (0, 1.5), free=True, valid=(0, inf), seconds=True)
    control = Param("proactive_control", 0.025, (0, 0.3), free=True)
    rate, bias = ns.Param("rate", 0.03, valid=(0, 1)), Param("feature_bias", -0.3, (-1, 0))
    rivalry = Param("rivalry", 1.3, (0, 4))
    rule = ns.rule(
        lambda x, net: x + rate * (net - x),
        lambda x: ns.maximum(ns.sigmoid(4 * (x - 1)) - AT_REST, 0),
    )

    net = ns.Network("task-conflict", step=step, duration=(SETTLING_STEPS + LONGEST_STEPS) * step)
    task_rivalry = Param("task_rivalry", 1.9, (0, 4))
    task = net.module("task", ["naming", "reading"], rule, inhibition=task_rivalry, level=0)
    colour = net.module("colour", COLOURS, rule, inhibition=rivalry, bias=bias, level=1)
    word = net.module("word", COLOURS, rule, inhibition=rivalry, bias=bias, level=1)
    conflict = task["naming"] * task["reading"]
    brake = Param("conflict_weight", 500, (0, 1000)) * conflict
    response = net.module("response", COLOURS, rule, inhibition=rivalry, bias=-brake, level=2)
    net.signal(conflict=conflict)

    for job, features, weight in (("naming", colour, 2), ("reading", word, 2.5)):
        net.connect(features, task[job], ns.all_to_all(Param("to_task", 2, (0, 4))))
        net.connect(task[job], features, ns.all_to_all(Param("from_task", 1, (0, 3))))
        to_response = Param(f"{features.name}_weight", weight, (0, 5))
        net.connect(features, response, ns.one_to_one(to_response))
    level = Param("threshold", 0.7, (0.3, 0.95), valid=(0, 1))
    net.respond(ns.threshold(response, level), nondecision=ter)

    prepared = ns.stimulus(task["naming"], control, onset=-SETTLING_STEPS * step)
    for name, text in WORDS.items():
        written = [ns.stimulus(word[text])] if text else []
        ink = ns.stimulus(colour["blue"])
        net.condition(name, prepared, ink, *written, correct="blue", distractor=text)
    described(net, TASK_CONFLICT)
    return net.cite("the task-conflict Stroop network", KALANTHROFF_2018, note=_NOTE)
