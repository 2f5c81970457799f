"""The Stroop network of Cohen, Dunbar & McClelland (1990), driving a diffusion.

The weights are those of public re-implementations. `step`, `gain`, `a` and `ter` are
recalibrated to the mean RTs of Dunbar & MacLeod (1984).
"""

from math import inf

import netsim as ns

COLOURS = ["red", "green"]
LONGEST_DECISION = 10


def cohen_stroop() -> ns.Network:
    """Cohen's Stroop network: a weak and a strong pathway, gated by the task, feed a diffusion."""
    step = ns.Param("step", 0.0262, (0.005, 0.2), valid=(1e-4, inf), seconds=True, widens=True)
    rate = ns.Param("rate", 0.25, valid=(1e-3, 1))
    gain = ns.Param("gain", 0.817, (0.1, 6), widens=True)
    colour_in = ns.Param("colour_in", 2.2, (0.5, 6), free=False, widens=True)
    word_in = ns.Param("word_in", 2.6, (0, 6), free=False, widens=True)
    colour_out = ns.Param("colour_out", 1.3, (0.2, 6), free=False, widens=True)
    word_out = ns.Param("word_out", 2.5, (0, 5), widens=True)
    task_weight = ns.Param("task_weight", 4, (0, 8), free=False, widens=True)
    bias = ns.Param("bias", -4, (-8, 0), free=False, widens=True)

    settling = 6 / rate * step
    net = ns.Network("cohen-stroop", step=step, duration=settling + LONGEST_DECISION)
    ink = net.module("ink", COLOURS, _clamped, level=0)
    task = net.module("task", ["naming", "reading"], _clamped, level=0)
    text = net.module("text", COLOURS, _clamped, level=0)
    colour = net.module("colour", COLOURS, ns.logistic(rate, bias=bias), level=1)
    word = net.module("word", COLOURS, ns.logistic(rate, bias=bias), level=1)
    output = net.module("output", COLOURS, ns.logistic(rate), level=2)

    net.connect(ink, colour, ns.compatible(colour_in, colour_in))
    net.connect(text, word, ns.compatible(word_in, word_in))
    net.connect(task["naming"], colour, ns.all_to_all(task_weight))
    net.connect(task["reading"], word, ns.all_to_all(task_weight))
    net.connect(colour, output, ns.compatible(colour_out, colour_out))
    net.connect(word, output, ns.compatible(word_out, word_out))
    ns.diffusion(gain * (output["red"] - output["green"]), net, a=0.25, ter=0.181)

    # An input unit takes a step to come on, so a display starts one step before the clock.
    for prefix, job, relevant, other in (
        ("", "naming", ink, text),
        ("reading_", "reading", text, ink),
    ):
        target = ns.stimulus(task[job], onset=-settling), ns.stimulus(relevant["red"], onset=-step)
        net.condition(prefix + "congruent", *target, ns.stimulus(other["red"], onset=-step))
        net.condition(prefix + "incongruent", *target, ns.stimulus(other["green"], onset=-step))
        net.condition(prefix + "neutral", *target)
    return net


def _clamped(state: ns.Expr, net: ns.Expr) -> ns.Expr:
    return net
