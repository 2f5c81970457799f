"""A row of arrows under a Gaussian spotlight, as in White, Ratcliff & Starns (2011)."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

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
        if not isinstance(displays, Mapping) or not displays:
            raise ns.ModelError('Give displays by condition, such as {"incongruent": "<<><<"}.')
        self.items = {name: _items(display) for name, display in displays.items()}
        s = ns.Param("s")
        self.p = ns.Param("p", p, (0.1 * s, 15 * s), widens=True)
        self.p_outer = ns.Param("p_outer", self.p, self.p.search, free=False, widens=True)
        self.reach = max(abs(place) for items in self.items.values() for place in items)

    def evidence(self, width: ns.Value) -> ns.Expr:
        """Each item's input times its share of a spotlight of this standard deviation.

        Ring k is the pair of places k from the target. Its factors sum the directions of the
        items that cover it: `near_k` the target and its neighbours, `far_k` all others.
        """
        beyond = [ns.normal_cdf(-(ring + 0.5) / width) for ring in range(self.reach)] + [0]
        evidence: ns.Expr = self.p * (1 - 2 * beyond[0])
        for ring in range(1, self.reach + 1):
            strength = self.p * ns.Factor(f"near_{ring}", 0)
            if ring > 1:
                strength += self.p_outer * ns.Factor(f"far_{ring}", 0)
            evidence += strength * (beyond[ring - 1] - beyond[ring])
        return evidence

    def add_conditions(self, net: ns.Network) -> ns.Network:
        """Give the model a condition for each display."""
        for name, items in self.items.items():
            factors: dict[str, Any] = defaultdict(int)
            for ring in range(1, self.reach + 1):
                for place in (max(-ring, min(items)), min(ring, max(items))):
                    factors[f"{'near' if abs(place) <= 1 else 'far'}_{ring}"] += items[place]
            net.condition(name, **factors)
        return net


def _items(display: str) -> dict[int, int]:
    """By place: 1 for an item that points as the target does, -1 against it, 0 for neutral."""
    marked, middle = str(display), len(str(display)) // 2
    if "[" not in marked and len(marked) % 2:
        marked = f"{marked[:middle]}[{marked[middle]}]{marked[middle + 1 :]}"
    if not (parts := re.fullmatch(r"([<>-]*)\[([<>])\]([<>-]*)", marked)):
        raise ns.ModelError(
            f"Cannot read the display {display!r}. Use >, < and -, with an arrow as the target: "
            "in the middle, or in brackets."
        )
    left, target, right = parts.groups()
    places = enumerate(left + target + right, start=-len(left))
    return {place: ARROWS[mark] * ARROWS[target] for place, mark in places}
