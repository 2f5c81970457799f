"""A row of arrows under a Gaussian spotlight, as in White, Ratcliff & Starns (2011)."""

import math
from collections.abc import Mapping

import netsim as ns

DISPLAYS = {
    "congruent": ">>>>>",
    "incongruent": "<<><<",
    "neutral": "-->--",
    "inner": "><><>",
    "outer": "<>>><",
}
ARROWS = {">": 1, "<": -1, "-": 0}


class FlankerDisplay:
    """Each item is one unit wide and the target is at 0. The ends take the spotlight's tails.

    A display is a string of ">", "<" and "-" (neutral). Its target is the middle item, or else
    the one in brackets, as in "<[>]<<<".
    """

    def __init__(self, displays: Mapping[str, str], p: float) -> None:
        self.items = {name: _items(display) for name, display in displays.items()}
        s = ns.Param("s")
        self.p = ns.Param("p", p, (0.1 * s, 15 * s))
        self.p_outer = ns.Param("p_outer", self.p, self.p.search, free=False)
        self.reach = max(abs(place) for items in self.items.values() for place in items)

    def evidence(self, width: ns.Value) -> ns.Expr:
        """Each item's input times its share of a spotlight of this standard deviation.

        Ring k is the pair of places k from the target, and its factor sums their directions.
        """
        beyond = [ns.normal_cdf(-(ring + 0.5) / width) for ring in range(self.reach)] + [0]
        evidence = self.p * (1 - 2 * beyond[0])
        for ring in range(1, self.reach + 1):
            strength = self.p if ring == 1 else self.p_outer
            evidence += strength * ns.Factor(f"ring_{ring}") * (beyond[ring - 1] - beyond[ring])
        return evidence

    def add_conditions(self, net: ns.Network) -> ns.Network:
        for name, items in self.items.items():
            left, right = min(items), max(items)
            rings = range(1, self.reach + 1)
            factors = {f"ring_{k}": items[max(-k, left)] + items[min(k, right)] for k in rings}
            net.condition(name, **factors)
        return net


def _items(display: str) -> dict[int, int]:
    """By place: 1 for an item that points as the target does, -1 against it, 0 for neutral."""
    marks = display.replace("[", "").replace("]", "")
    target = display.index("[") if "[" in display else (len(marks) - 1) / 2
    if set(marks) - set(ARROWS) or target != math.floor(target) or marks[int(target)] == "-":
        raise ns.ModelError(
            f"Cannot read the display {display!r}. Use >, < and -, with an arrow as the target: "
            "in the middle, or in brackets."
        )
    direction = ARROWS[marks[int(target)]]
    return {place - int(target): ARROWS[mark] * direction for place, mark in enumerate(marks)}
