"""The leaky competing accumulator (Usher & McClelland, 2001).

The default values are an illustration, not a published fit.
"""

from collections.abc import Sequence
from math import inf
from numbers import Integral

import netsim as ns

from .meanings import LCA, described
from .references import USHER_2001
from .stroop_colours import checked_colours, distractors

_NOTE = "Its default values are an illustration, not a published fit."


def lca(choices: int | None = None, colours: Sequence[str] | None = None) -> ns.Network:
    """The leaky competing accumulator: noisy, leaky units inhibit each other up to a threshold.

    Args:
        choices: The number of responses, each with an input of its own. By default 3.
        colours: The responses of a Stroop task instead, with input from the ink and the word.
    """
    if not isinstance(choices, Integral | None):
        raise ns.ModelError(f"choices must be a whole number, such as 3, not {choices!r}.")
    if colours is None:
        names = [str(k + 1) for k in range(3 if choices is None else choices)]
    elif len(names := checked_colours(colours)) != (choices or len(names)):
        raise ns.ModelError(f"There cannot be {choices} choices among the colours {names}.")
    leak = ns.Param("leak", 0.5, (0, 10), free=False, widens=True)
    inhibition = ns.Param("inhibition", 0.5, (0, 10), free=False, widens=True)
    noise = ns.Param("noise", 0.5, (0.05, 3), free=False, valid=(0, inf), widens=True)
    level = ns.Param("threshold", 1, (0.1, 4), valid=(1e-6, inf), widens=True)
    ter = ns.Param("ter", 0.2, (0, 1.5), valid=(0, inf), seconds=True, widens=True)

    net = ns.Network("lca", step=0.001, duration=10)
    units = net.module("units", names, ns.leaky(leak, noise=noise), inhibition=inhibition)
    net.respond(ns.threshold(units, level), nondecision=ter)
    net.cite("the leaky competing accumulator", USHER_2001, note=_NOTE)
    if colours is not None:
        _add_stroop_conditions(net, units)
        return described(net, LCA)
    inputs = [
        ns.Param(f"input_{k + 1}", max(2.5 - k / 2, 0), (0, 12), widens=True)
        for k in range(len(names))
    ]
    net.condition("default", *map(ns.stimulus, units, inputs), correct="1")
    return described(net, LCA | {f"input_{name}": f"input to response {name}" for name in names})


def _add_stroop_conditions(net: ns.Network, units: ns.Module) -> None:
    baseline = ns.Param("baseline", 0.5, (0, 12), widens=True)
    ink_input = ns.Param("ink_input", 2, (0, 12), widens=True)
    word_input = ns.Param("word_input", 0.4, (0, 6), widens=True)
    ink = units.elements[0]
    shown = ns.stimulus(units, baseline), ns.stimulus(units[ink], ink_input)
    for name, word in distractors(units.elements).items():
        lure = [ns.stimulus(units[word], word_input)] if word else []
        net.condition(name, *shown, *lure, correct=ink, distractor=word)
