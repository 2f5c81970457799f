"""The attentional blink, after Nieuwenhuis, Gilzenrat, Holmes & Cohen (2005).

The values are those of PsyNeuLink's re-implementation. The level of detection and the length of
an item in seconds are recalled, and so are stand-ins.
"""

from functools import partial
from math import inf
from typing import Any

import netsim as ns

from .meanings import ATTENTIONAL_BLINK, described
from .references import NIEUWENHUIS_2005

STEP, DT = 0.001, 0.02  # A step in seconds, and in the model's own units of time
ITEM, ITEMS, ITEMS_BEFORE_T1, LAGS = 100 * STEP, 12, 3, range(1, 7)
TARGETS = ["T1", "T2"]

Param = partial(ns.Param, valid=(0, inf))
_NOTE = (
    "Its default values are those of PsyNeuLink's re-implementation, with stand-ins for the level"
    " of detection and the length of an item."
)


def attentional_blink() -> ns.Network:
    """The attentional blink: the locus coeruleus boosts one target, and then must recover.

    The response is the detection of the second target. That of the first is `T1_response`.
    """
    net = ns.Network("attentional-blink", step=STEP, duration=ITEMS * ITEM)

    # The locus coeruleus is a FitzHugh-Nagumo oscillator: a fast activity, and a slow release.
    def firing(v: ns.Expr, net: ns.Expr) -> Any:
        return v + DT / 0.05 * (v * (0.5 - v) * (v - 1) + net)

    def releasing(u: ns.Expr, net: ns.Expr) -> Any:
        return u + DT / Param("recovery_time", 5) * (net - u)

    coeruleus = net.module("coeruleus", ["activity"], firing, start=0.02 / 0.9, level=0)
    release = net.module("noradrenaline", ["release"], releasing, bias=0.05, start=0.14, level=0)
    net.connect(coeruleus, release, ns.all_to_all(0.9))
    net.connect(release, coeruleus, ns.all_to_all(-1))

    gain = Param("base_gain", 0.5) + Param("release_gain", 1.5) * release["release"]
    rule, noise = ns.logistic(DT, gain=gain, bias=-1.75), Param("noise", 0.15) / DT**0.5
    items = [*TARGETS, "distractor"]
    decision = net.module(
        "decision", items, rule, inhibition=Param("rivalry", 1), noise=noise, level=1
    )
    detection = net.module("detection", TARGETS, rule, noise=noise, level=2)
    net.connect(decision, decision, ns.one_to_one(Param("decision_self", 2.5)))
    net.connect(detection, detection, ns.one_to_one(Param("detection_self", 2)))
    net.connect(decision[TARGETS], detection, ns.one_to_one(Param("to_detection", 3.5)))
    net.connect(decision[TARGETS], coeruleus, ns.all_to_all(Param("to_coeruleus", 0.3)))

    level = Param("threshold", 0.67)
    net.respond(ns.threshold(detection["T2"], level))
    net.also_respond("T1", ns.threshold(detection["T1"], level))

    # Every item gives some input to all three. A distractor is on whenever no target is.
    crosstalk = Param("crosstalk", 1 / 3)
    own = Param("item_input", 1.5) - crosstalk
    stream = [ns.stimulus(decision, crosstalk), ns.stimulus(decision["distractor"], own)]
    for target, place in (("T1", ITEMS_BEFORE_T1), ("T2", ITEMS_BEFORE_T1 + ns.Factor("lag"))):
        stream.append(ns.stimulus(decision[target], own, place * ITEM, ITEM))
        stream.append(ns.stimulus(decision["distractor"], -own, place * ITEM, ITEM))
    for lag in LAGS:
        net.condition(f"lag {lag}", *stream, correct="T2", also_correct={"T1": "T1"}, lag=lag)
    described(net, ATTENTIONAL_BLINK)
    return net.cite(
        "the locus coeruleus model of the attentional blink", NIEUWENHUIS_2005, note=_NOTE
    )
