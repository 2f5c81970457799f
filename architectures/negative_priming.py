"""Negative priming in SLAM. The scheme and its values are our own: SLAM has no memory.

SLAM's activations cannot fall below rest, so an ignored colour leaves no trace of its own. Here
the name of a colour that was seen but not named is inhibited on the next trial, in proportion to
how much it was seen.
"""

from itertools import permutations

import netsim as ns

from .meanings import SLAM, described
from .references import PHAF_1990
from .slam import FORMS, POSITIONS, slam

COLOURS = ("red", "blue", "green", "yellow")
_NOTE = (
    "Its memory is netsim's own, and SLAM's default weights were recalibrated to the original "
    "simulations, so they are not the published ones."
)


def negative_priming() -> ns.Network:
    """SLAM with a memory of what it ignored: name the square's colour, and not the circle's."""
    net = slam(COLOURS)
    net.name = "negative-priming"
    net.conditions.clear()
    strength = ns.Param("lingering_inhibition", 0.006, (0, 0.02), widens=True)
    keep = ns.Param("inhibition_keep", 0, (0, 0.95), free=False, valid=(0, 1))

    lingering = []
    for colour in COLOURS:
        seen = net.modules["colour-position"][[f"{colour} {at}" for at in POSITIONS]].total()
        trace = net.memory(f"ignored_{colour}")
        ignored = ns.summed(seen) * ~ns.chose(colour)
        net.after_trial(**{f"ignored_{colour}": keep * trace + ignored})
        lingering.append(ns.stimulus(net.modules["motor"][colour], -strength * trace))

    for target, other in permutations(COLOURS, 2):
        name = f"{target} beside {other}"
        scheme = net.scheme(name).name("colour", of=FORMS[0])
        for colour, form, position in zip((target, other), FORMS, POSITIONS, strict=True):
            scheme.show(colour=colour, form=form, position=position, duration=6 * net.step)
        shown = net.conditions[name].stimuli
        net.condition(name, *shown, *lingering, correct=target, distractor=other)
    described(net, SLAM)
    return net.cite("a negative-priming extension of SLAM", PHAF_1990, note=_NOTE)
