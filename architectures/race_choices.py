"""What the built-in races share: their responses, their displays and their non-decision time."""

from collections.abc import Callable, Sequence
from math import inf

import netsim as ns

MOST_CHOICES = 500  # More would take seconds to declare.


class Choices:
    """The responses of a race, and the role that a display gives to each.

    With named `responses` there are three displays. In each, the first response is the target's.
    The distractor calls for the same one, for the second, or for none.
    """

    def __init__(
        self, choices: int | None, responses: Sequence[str] | None, has_displays: bool = False
    ) -> None:
        if isinstance(responses, str) or not isinstance(responses, Sequence | None):
            raise ns.ModelError(f"Give responses as a list of names, not {responses!r}.")
        if responses is not None and choices not in (None, len(responses)):
            raise ns.ModelError(f"There are {len(responses)} responses, but choices={choices}.")
        count = len(responses) if responses is not None else 2 if choices is None else choices
        if not isinstance(count, int) or not 2 <= count <= MOST_CHOICES:
            raise ns.ModelError(f"A race takes from 2 to {MOST_CHOICES} choices, not {count!r}.")
        self.names = [str(name) for name in responses or range(1, count + 1)]
        self.has_displays = has_displays or responses is not None

    def by_role(self, k: int, target: ns.Value, other: ns.Value) -> ns.Value:
        """For runner k: one value if its response is the right one, and another if not."""
        if not self.has_displays:
            return other if k else target
        return ns.where(ns.Factor(f"target_{k + 1}", 0), target, other)

    def distractor(self, k: int) -> ns.Value:
        """1 if the distractor calls for response k, and otherwise 0."""
        return ns.Factor(f"distractor_{k + 1}", 0) if self.has_displays else 0

    def race(
        self, net: ns.Network, runner: Callable[[int, str], ns.Runner], ter: float
    ) -> ns.Network:
        """Give the model a runner for each response, its non-decision time and its conditions."""
        runners = [runner(k, name) for k, name in enumerate(self.names)]
        mean = ns.Param("ter", ter, (0, 1.5), valid=(0, inf), seconds=True, widens=True)
        s_t = ns.Param("s_t", 0, (0, 0.6), free=False, valid=(0, inf), seconds=True, widens=True)
        net.respond(ns.race(*runners), mean + ns.uniform(s_t))
        if self.has_displays:
            right, wrong = self.names[:2]
            net.condition("congruent", correct=right, distractor=right, target_1=1, distractor_1=1)
            net.condition(
                "incongruent", correct=right, distractor=wrong, target_1=1, distractor_2=1
            )
            net.condition("neutral", correct=right, target_1=1)
        return net
