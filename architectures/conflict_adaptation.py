"""Conflict monitoring in the flanker task: simulation 2 of Botvinick et al. (2001).

The network is `eriksen`. The rule by which conflict sets attention is recalled, so its values are
stand-ins. The rule by which conflict lowers the priming of responses is our own.
"""

from functools import partial
from math import inf
from typing import Any

import netsim as ns

from .eriksen import FLANKERS, INPUT, PRIMING_CYCLES, eriksen
from .meanings import CONFLICT_ADAPTATION, described
from .references import BOTVINICK_2001

CONTROL_RANGE = 1, 3  # From attention that is spread evenly, to all of it at the centre
FADING_CYCLES = 8  # After the input ends. By then little conflict is left.

Param = partial(ns.Param, free=False, widens=True)
SHARE: dict[str, Any] = {"search": (0, 0.99), "valid": (0, 1)}
_NOTE = (
    "The default values of the rule by which conflict sets attention are stand-ins, and the rule "
    "by which it lowers the priming of responses is netsim's own."
)


def conflict_adaptation() -> ns.Network:
    """The flanker network with a memory: conflict narrows attention, and makes for caution."""
    net = eriksen()
    net.name = "conflict-adaptation"
    net.conditions.clear()
    letters, attention, response = (net.modules[x] for x in ("letter", "attention", "response"))

    conflict = 6 * ns.maximum(response["H"], 0) * ns.maximum(response["S"], 0)
    net.signal(conflict=conflict)

    # Conflict over the whole trial narrows attention. Each memory starts near its usual value.
    control = net.memory("control", start=Param("first_control", 1.8, (1, 3)))
    gain = Param("control_gain", 4.41, (0, 20), free=True)
    keep = Param("control_keep", 0.5, **SHARE)
    focus = Param("base_control", 1.08, (1, 3)) + gain * ns.summed(conflict)
    net.after_trial(control=ns.clip(keep * control + (1 - keep) * focus, *CONTROL_RANGE))

    # Conflict after the response, which betrays an error, lowers the priming of both responses.
    readiness = net.memory("readiness", start=Param("first_readiness", 0.03, (0, 0.1)))
    caution, keep = Param("caution", 0.45, (0, 2)), Param("readiness_keep", 0.75, **SHARE)
    doubt = ns.summed(conflict * (ns.t > ns.decision_time))
    haste = Param("base_readiness", 0.05, (0, 0.15)) - caution * doubt
    net.after_trial(readiness=keep * readiness + (1 - keep) * haste)

    lingers = ns.Param("lingering_cycles", 6, valid=(0, inf)) * net.step
    assert net.response is not None
    net.respond(net.response, net.nondecision, run_on=lingers + FADING_CYCLES * net.step)
    shown = partial(ns.stimulus, until=ns.decision_time + lingers)
    prepared = [
        shown(response, INPUT * readiness, onset=-PRIMING_CYCLES * net.step),
        shown(attention["centre"], INPUT * control),
        shown(attention["left", "right"], INPUT * (CONTROL_RANGE[1] - control) / 2),
    ]
    for name, distractor in (("congruent", "H"), ("incongruent", "S"), ("neutral", None)):
        display = shown(letters[["H centre", *FLANKERS[name]]], INPUT * ns.Param("letter_input"))
        net.condition(name, *prepared, display, correct="H", distractor=distractor)
    described(net, CONFLICT_ADAPTATION)
    return net.cite("the conflict-monitoring flanker network", BOTVINICK_2001, note=_NOTE)
