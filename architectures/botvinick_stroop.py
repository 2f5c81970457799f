"""The Stroop network that Botvinick, Braver, Barch, Carter & Cohen (2001) monitor for conflict.

The weights and the settling procedure are those of PsyNeuLink's re-implementation. The threshold
and the diffusion are stand-ins. The race's `step` and `ter` are recalibrated to Dunbar & MacLeod
(1984).
"""

from functools import partial
from math import inf

import netsim as ns

from .meanings import BOTVINICK_STROOP, described
from .references import BOTVINICK_2001

DISTRACTORS = {"congruent": "red", "incongruent": "green", "neutral": "neutral"}
LONGEST_RACE = 2000  # Cycles. The slowest condition takes 548.
LONGEST_DIFFUSION = 10  # Seconds

Param = partial(ns.Param, widens=True)  # The ranges are ours, so a fit may go beyond them.
_NOTE = (
    "Its default weights are those of PsyNeuLink's re-implementation. Its response rule is a "
    "stand-in, and its default timing was recalibrated to human mean RTs."
)


def botvinick_stroop(noisy: bool = False, diffusion: bool = False) -> ns.Network:
    """Botvinick's Stroop network: two-way pathways, and a signal of the conflict between responses.

    With neither option, each condition has one RT and no errors.

    Args:
        noisy: Add `noise` to every net input.
        diffusion: Let the difference between the response units drive a diffusion, in place of
            their race to a threshold. This gives errors and skewed RTs, and is solved exactly.
    """
    # The step is held under a diffusion, as fits to people only push it towards 0.
    seconds = 0.0002 if diffusion else 0.00098
    step = Param(
        "step", seconds, (2e-5, 0.005), free=not diffusion, valid=(1e-6, inf), seconds=True
    )
    colour_weight = Param("colour_weight", 1.5, (0.5, 4), free=False)
    # On incongruent naming trials the word wins the race from a weight of 2.7, and wins in the
    # long run, which a diffusion waits for, from about 1.8. A noiseless race has only its mean RTs
    # to fit, which `step` and `ter` use up.
    weight, strongest = (1.5, 1.7) if diffusion else (2.5, 2.65)
    word_weight = Param("word_weight", weight, (0, strongest), free=noisy or diffusion)
    task_weight = Param("task_weight", 4, (2, 8), free=False)
    inhibition = Param("inhibition", 2, (0, 4), free=False)
    bias = Param("bias", -4, (-8, 0), free=False)
    rate = ns.Param("rate", 0.01, valid=(0, 1))
    settling = ns.Param("settling_cycles", 500, valid=(0, inf)) * step
    noise = Param("noise", 1, (0.1, 4), valid=(0, inf)) if noisy else 0

    longest = LONGEST_DIFFUSION if diffusion else LONGEST_RACE * step
    net = ns.Network("botvinick-stroop", step=step, duration=settling + longest)

    def layer(name: str, elements: list[str], row: int, bias: ns.Value = 0) -> ns.Module:
        rule = ns.logistic(rate, bias=bias)
        return net.module(name, elements, rule, inhibition=inhibition, noise=noise, level=row)

    task = layer("task", ["naming", "reading"], 0)
    colour = layer("colour", ["red", "green", "neutral"], 1, bias)
    word = layer("word", ["red", "green", "neutral"], 1, bias)
    response = layer("response", ["red", "green"], 2)

    net.connect(task["naming"], colour, ns.all_to_all(task_weight), both_ways=True)
    net.connect(task["reading"], word, ns.all_to_all(task_weight), both_ways=True)
    # The links of the responses are off while the task settles. Left on, they would prime the word
    # units, and the word would win on every incongruent naming trial.
    is_shown = ns.t > -ns.dt / 2
    net.connect(colour, response, ns.compatible(colour_weight * is_shown), both_ways=True)
    net.connect(word, response, ns.compatible(word_weight * is_shown), both_ways=True)
    net.signal(conflict=2 * inhibition * response["red"] * response["green"])

    if diffusion:
        drift = Param("gain", 0.6, (0.05, 5)) * (response["red"] - response["green"])
        ns.diffusion(drift, net, a=0.2, ter=0.27, responses=("red", "green"))
    else:
        level = Param("threshold", 0.6, (0.5, 0.8), free=False, valid=(0, 1))
        ter = Param("ter", 0.298, (0, 1.5), valid=(0, inf), seconds=True)
        net.respond(ns.threshold(response, level), nondecision=ter)

    tasks = ("", "naming", colour, word), ("reading_", "reading", word, colour)
    for prefix, job, relevant, other in tasks:
        target = ns.stimulus(task[job], onset=-settling), ns.stimulus(relevant["red"])
        for kind, distractor in DISTRACTORS.items():
            net.condition(prefix + kind, *target, ns.stimulus(other[distractor]), correct="red")
    described(net, BOTVINICK_STROOP)
    return net.cite("the conflict-monitoring Stroop network", BOTVINICK_2001, note=_NOTE)
