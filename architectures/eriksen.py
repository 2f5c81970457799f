"""The flanker network of Cohen, Servan-Schreiber & McClelland (1992).

The values are those of Yeung's implementation, which counts cycles. `step` and `ter` are
stand-ins that turn cycles into seconds.
"""

from math import inf

import netsim as ns

from .meanings import ERIKSEN, described
from .references import COHEN_1992

LETTERS, PLACES = ["H", "S"], ["left", "centre", "right"]
FLANKERS = {"congruent": ["H left", "H right"], "incongruent": ["S left", "S right"], "neutral": []}
EXCITE, INHIBIT, INPUT = 0.08, 0.12, 0.4  # The scale of each kind of weight
PRIMING_CYCLES, CYCLES = 3, 50
_NOTE = (
    "Its default values are those of Yeung's implementation, with stand-ins that turn cycles into"
    " seconds."
)


def eriksen() -> ns.Network:
    """The Eriksen flanker network: attention to the centre slowly wins over the flankers."""
    step = ns.Param("step", 0.02, (0.004, 0.06), valid=(1e-6, inf), seconds=True, widens=True)
    ter = ns.Param("ter", 0.25, (0, 1.5), valid=(0, inf), seconds=True, widens=True)
    level = ns.Param("threshold", 0.18, (0.08, 0.4), widens=True)
    noise = ns.Param("noise", 0.035, (0.005, 0.1), valid=(0, inf), widens=True)
    letter_input = INPUT * ns.Param("letter_input", 0.15, (0.05, 0.5), free=False, widens=True)
    centre_input = INPUT * ns.Param("centre_input", 0.23, (0, 2), widens=True)
    priming = INPUT * ns.Param("priming", 0.03, (0, 0.15), free=False, widens=True)
    response_weight = EXCITE * ns.Param("response_weight", 1.5, (0.5, 5), free=False, widens=True)
    attention_weight = EXCITE * ns.Param("attention_weight", 2, (0, 5), free=False, widens=True)
    rule = ns.grossberg(
        ns.Param("decay", 0.1, (0.02, 0.3), free=False, widens=True), rest=-0.1, floor=-0.2
    )

    net = ns.Network("eriksen", step=step, duration=(PRIMING_CYCLES + CYCLES) * step)

    def layer(name: str, units: list[object], rivalry: float, sd: ns.Value, row: int) -> ns.Module:
        inhibition = INHIBIT * ns.Param(f"{name}_rivalry", rivalry, (0, 6), free=False, widens=True)
        return net.module(
            name,
            units,
            rule,
            inhibition=inhibition,
            noise=sd,
            sends=lambda activation: ns.maximum(activation, 0),
            level=row,
        )

    is_shown = ns.t > -ns.dt / 2  # Until then the letter units stay at rest.
    letters = layer("letter", [(x, at) for x in LETTERS for at in PLACES], 2, noise * is_shown, 1)
    attention = layer("attention", [*PLACES], 1, noise, 0)
    response = layer("response", [*LETTERS], 3, noise, 2)

    net.connect(letters, response, ns.compatible(response_weight))
    net.connect(letters, attention, ns.compatible(attention_weight), both_ways=True)
    net.respond(ns.threshold(response, level), nondecision=ter)

    primed = ns.stimulus(response, priming, onset=-PRIMING_CYCLES * step)
    focused = ns.stimulus(attention["centre"], centre_input)
    for name, flankers in FLANKERS.items():
        display = ns.stimulus(letters[["H centre", *flankers]], letter_input)
        net.condition(name, primed, focused, display, correct="H")
    described(net, ERIKSEN)
    return net.cite("the flanker network", COHEN_1992, note=_NOTE)
