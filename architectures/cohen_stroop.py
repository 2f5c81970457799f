"""The Stroop network of Cohen, Dunbar & McClelland (1990), driving a diffusion or a race.

The weights are those of public re-implementations. `step`, `gain`, `a` and `ter` are
recalibrated to the mean RTs of Dunbar & MacLeod (1984).
"""

from collections.abc import Sequence
from functools import reduce
from math import inf

import netsim as ns

from .meanings import COHEN_STROOP, described
from .references import COHEN_1990
from .stroop_colours import checked_colours, distractors

COLOURS = ("red", "green")
LONGEST_DECISION = 10
_A, _TER = 0.25, 0.181
_SLOWEST = 0.1  # Of the rates that a fit tries
_NOTE = (
    "Its default weights are those of public re-implementations, and its default timing was "
    "recalibrated to human mean RTs."
)


def cohen_stroop(colours: Sequence[str] = COLOURS) -> ns.Network:
    """Cohen's Stroop network: a weak and a strong pathway, gated by the task, feed a diffusion.

    Args:
        colours: The names of two or more colours. With more than two, each has a runner.
    """
    colours = checked_colours(colours)
    # Either of these sets the pace. A race pays for every step, so there a fit frees the rate.
    is_race = len(colours) > 2
    step = ns.Param(
        "step", 0.0262, (0.005, 0.2), free=not is_race, valid=(1e-4, inf), seconds=True, widens=True
    )
    rate = ns.Param(
        "rate", 0.25, (_SLOWEST, 1) if is_race else None, valid=(1e-3, 1), widens=is_race
    )
    gain = ns.Param("gain", 0.817, (0.1, 6), widens=True)
    colour_in = ns.Param("colour_in", 2.2, (0.5, 6), free=False, widens=True)
    word_in = ns.Param("word_in", 2.6, (0, 6), free=False, widens=True)
    colour_out = ns.Param("colour_out", 1.3, (0.2, 6), free=False, widens=True)
    word_out = ns.Param("word_out", 2.5, (0, 5), widens=True)
    task_weight = ns.Param("task_weight", 4, (0, 8), free=False, widens=True)
    bias = ns.Param("bias", -4, (-8, 0), free=False, widens=True)

    # In a fit of the rate, a wait that changed with it would move the steps against the clock.
    settling = 6 / (ns.minimum(rate, _SLOWEST) if is_race else rate) * step
    net = ns.Network("cohen-stroop", step=step, duration=settling + LONGEST_DECISION)
    ink = net.module("ink", colours, _clamped, level=0)
    task = net.module("task", ["naming", "reading"], _clamped, level=0)
    text = net.module("text", colours, _clamped, level=0)
    colour = net.module("colour", colours, ns.logistic(rate, bias=bias), level=1)
    word = net.module("word", colours, ns.logistic(rate, bias=bias), level=1)
    output = net.module("output", colours, ns.logistic(rate), level=2)

    net.connect(ink, colour, ns.compatible(colour_in, colour_in))
    net.connect(text, word, ns.compatible(word_in, word_in))
    net.connect(task["naming"], colour, ns.all_to_all(task_weight))
    net.connect(task["reading"], word, ns.all_to_all(task_weight))
    rivals = len(colours) - 1  # They share the inhibition, so that the outputs rest at a half.
    net.connect(colour, output, ns.compatible(colour_out, colour_out / rivals))
    net.connect(word, output, ns.compatible(word_out, word_out / rivals))
    if is_race:
        _add_race(net, output, gain)
    else:
        ns.diffusion(gain * (output[colours[0]] - output[colours[1]]), net, a=_A, ter=_TER)
    responses = dict(zip(colours, colours if is_race else ("upper", "lower"), strict=True))

    # An input unit takes a step to come on, so a display starts one step before the clock.
    for prefix, job, relevant, other in (
        ("", "naming", ink, text),
        ("reading_", "reading", text, ink),
    ):
        asked = ns.stimulus(task[job], onset=-settling)
        target, right = ns.stimulus(relevant[colours[0]], onset=-step), responses[colours[0]]
        for name, lure in distractors(colours).items():
            shown = [ns.stimulus(other[lure], onset=-step)] if lure else []
            wrong = responses[lure] if lure else None
            net.condition(prefix + name, asked, target, *shown, correct=right, distractor=wrong)
    described(net, COHEN_STROOP)
    return net.cite("the feedforward Stroop network", COHEN_1990, note=_NOTE)


def _add_race(net: ns.Network, output: ns.Module, gain: ns.Param) -> None:
    """Each response's runner drifts by the lead of its output over the strongest other one."""
    s = ns.Param("s", 0.1, (0.01, 0.5), free=False, valid=(1e-6, inf))
    a = ns.Param("a", _A, (0.2 * s, 5 * s), valid=(1e-6, inf), widens=True)
    ter = ns.Param("ter", _TER, (0, 1.5), valid=(0, inf), seconds=True, widens=True)
    s_t = ns.Param("s_t", 0, (0, 0.6), free=False, valid=(0, inf), seconds=True, widens=True)
    runners = []
    for own in output:
        others: list[ns.Expr] = [each for each in output if each.name != own.name]
        strongest = reduce(ns.maximum, others)
        runners.append(net.runner(own.name, gain * (own - strongest), a / 2, noise=s))
    net.respond(ns.race(*runners), ter + ns.uniform(s_t))


def _clamped(state: ns.Expr, net: ns.Expr) -> ns.Expr:
    return net
