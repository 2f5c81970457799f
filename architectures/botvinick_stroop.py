"""The Stroop network that Botvinick, Braver, Barch, Carter & Cohen (2001) monitor for conflict.

The weights are those of PsyNeuLink's re-implementation, which has no response rule. With them the
word wins on incongruent naming trials; with `word_weight=2` the colour does. The threshold is a
stand-in. `step` and `ter` are recalibrated, at that weight, to Dunbar & MacLeod (1984).
"""

from math import inf

import netsim as ns

DISTRACTORS = {"congruent": "red", "incongruent": "green", "neutral": "neutral"}
LONGEST_TRIAL = 2000  # Cycles


def botvinick_stroop(noisy: bool = False) -> ns.Network:
    """Botvinick's Stroop network: two-way pathways, and a signal of the conflict between responses.

    Args:
        noisy: Add `noise` to every net input. Without it each condition has one RT.
    """
    step = ns.Param("step", 0.00083, (0.0002, 0.01), valid=(1e-6, inf), seconds=True)
    ter = ns.Param("ter", 0.348, (0, 1.5), valid=(0, inf), seconds=True)
    level = ns.Param("threshold", 0.6, (0.5, 0.8), free=False, valid=(0, 1))
    colour_weight = ns.Param("colour_weight", 1.5, (0.5, 4), free=False)
    word_weight = ns.Param("word_weight", 2.5, (0, 5))
    task_weight = ns.Param("task_weight", 4, (2, 8), free=False)
    inhibition = ns.Param("inhibition", 2, (0, 4), free=False)
    bias = ns.Param("bias", -4, (-8, 0), free=False)
    rate = ns.Param("rate", 0.01, valid=(0, 1))
    settling = ns.Param("settling_cycles", 500, valid=(0, inf)) * step
    noise = ns.Param("noise", 1, (0.1, 4), valid=(0, inf)) if noisy else 0

    net = ns.Network("botvinick-stroop", step=step, duration=settling + LONGEST_TRIAL * step)

    def layer(name: str, elements: list[str], row: int, bias: ns.Value = 0) -> ns.Module:
        rule = ns.logistic(rate, bias=bias)
        return net.module(name, elements, rule, inhibition=inhibition, noise=noise, level=row)

    task = layer("task", ["naming", "reading"], 0)
    colour = layer("colour", ["red", "green", "neutral"], 1, bias)
    word = layer("word", ["red", "green", "neutral"], 1, bias)
    response = layer("response", ["red", "green"], 2)

    net.connect(task["naming"], colour, ns.all_to_all(task_weight), both_ways=True)
    net.connect(task["reading"], word, ns.all_to_all(task_weight), both_ways=True)
    net.connect(colour, response, ns.compatible(colour_weight), both_ways=True)
    net.connect(word, response, ns.compatible(word_weight), both_ways=True)
    net.signal(conflict=2 * inhibition * response["red"] * response["green"])
    net.respond(ns.threshold(response, level), nondecision=ter)

    tasks = ("", "naming", colour, word), ("reading_", "reading", word, colour)
    for prefix, job, relevant, other in tasks:
        target = ns.stimulus(task[job], onset=-settling), ns.stimulus(relevant["red"])
        for kind, distractor in DISTRACTORS.items():
            net.condition(prefix + kind, *target, ns.stimulus(other[distractor]), correct="red")
    return net
