"""The task-switching model of Gilbert & Shallice (2002).

The values are those of Nicholas Sexton's re-implementation, which counts cycles. `step` and `ter`
are stand-ins that turn cycles into seconds.
"""

from functools import partial, reduce
from itertools import product
from math import inf
from typing import Any

import netsim as ns

from .meanings import TASK_SWITCHING, described
from .references import GILBERT_2002

COLOURS = ["red", "green", "blue"]
LONGEST_CYCLES = 1000

Param = partial(ns.Param, free=False, widens=True)
_NOTE = (
    "Its default values are those of Sexton's re-implementation, with stand-ins that turn cycles "
    "into seconds."
)


def task_switching() -> ns.Network:
    """Switching between reading and naming: the last task lingers, and its stimuli recall it."""
    step = Param("step", 0.006, (0.001, 0.02), free=True, valid=(1e-6, inf), seconds=True)
    ter = Param("ter", 0.3, (0, 1.5), free=True, valid=(0, inf), seconds=True)
    rate, noise = ns.Param("rate", 0.0015), Param("noise", 0.006, (0.001, 0.02), valid=(0, inf))
    rivalry, agreement = Param("rivalry", 2, (0, 5)), Param("agreement", 2, (0, 5))

    def rule(a: ns.Expr, net: ns.Expr) -> Any:
        return ns.clip(a + rate * net * ns.where(net > 0, 1 - a, a + 1) + noise * ns.noise(), -1, 1)

    net = ns.Network("task-switching", step=step, duration=(LONGEST_CYCLES + 1) * step)
    # The input units take a step to come on. Until then, the others wait.
    layer = partial(net.module, rule=lambda a, net: ns.where(ns.t > -step / 2, rule(a, net), a))
    task = layer("task", ["reading", "naming"], inhibition=rivalry, bias=-4, level=2)
    net.carry(task, keep=Param("task_keep", 0.2, (0, 1), free=True, valid=(0, 1)))
    learning, from_task = Param("learning_rate", 1, (0, 3)), Param("from_task", 2.5, (0, 5))
    pathways = ("reading", "naming", "word", 3.5), ("naming", "reading", "colour", 1.9)
    for job, other_job, name, weight in pathways:
        seen = net.module(f"{name} input", COLOURS, lambda state, net: net, level=0)
        output = layer(name, COLOURS, inhibition=rivalry, bias=-6, level=1)
        net.connect(seen, output, ns.one_to_one(Param(f"{name}_weight", weight, (0, 6))))
        net.connect(seen, task, ns.all_to_all(0), learn=lambda w, pre, post: learning * pre * post)
        net.connect(task[job], output, ns.all_to_all(from_task))
        net.connect(task[other_job], output, ns.all_to_all(-from_task))
        net.connect(output, task[job], ns.all_to_all(Param("to_task", 1, (0, 3))))
    word, colour = net.modules["word"], net.modules["colour"]
    net.connect(word, colour, ns.compatible(agreement, agreement), both_ways=True)

    best = {x: ns.maximum(word[x], colour[x]) for x in COLOURS}
    leads = {x: best[x] - reduce(ns.maximum, (best[y] for y in best if y != x)) for x in COLOURS}
    net.respond(ns.threshold(leads, Param("threshold", 0.15, (0.05, 0.4))), nondecision=ter)

    words, inks = (
        {x: ns.stimulus(net.modules[name][x], onset=-step) for x in COLOURS}
        for name in ("word input", "colour input")
    )
    for job, control in (("reading", 6), ("naming", 15)):
        cue = ns.stimulus(task[job], Param(f"{job}_control", control, (0, 30)))
        for text, ink in product(COLOURS, COLOURS):
            answer, lure = (text, ink) if job == "reading" else (ink, text)
            name = f"{job} {text.upper()} in {ink}"
            net.condition(name, cue, words[text], inks[ink], correct=answer, distractor=lure)
    described(net, TASK_SWITCHING)
    return net.cite("the task-switching network", GILBERT_2002, note=_NOTE)
