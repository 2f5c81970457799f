"""Races with a runner for each response.

The default values of the first three are illustrations of a typical size, not published fits.
"""

from collections.abc import Callable, Sequence
from math import inf

import netsim as ns

POSITIVE, NOT_NEGATIVE = (1e-4, inf), (0, inf)


class Choices:
    """The responses, and what a display asks of each.

    With named `responses` there are three displays. In each, the first response is the target's.
    The distractor calls for the same one, for the second, or for none.
    """

    def __init__(
        self, choices: int | None, responses: Sequence[str] | None, has_displays: bool = False
    ) -> None:
        if isinstance(responses, str):
            raise ns.ModelError(f"Give responses as a list of names, not {responses!r}.")
        if responses is not None and choices not in (None, len(responses)):
            raise ns.ModelError(f"There are {len(responses)} responses, but choices={choices}.")
        count = len(responses) if responses is not None else 2 if choices is None else choices
        if not isinstance(count, int) or count < 2:
            raise ns.ModelError(f"A race needs a whole number of choices from 2 up, not {count!r}.")
        self.names = [str(name) for name in responses or range(1, count + 1)]
        self.has_displays = has_displays or responses is not None

    def by_role(self, k: int, target: ns.Param, other: ns.Param) -> ns.Expr:
        """One value for the right response's runner, and another for the rest."""
        if not self.has_displays:
            return other if k else target
        return ns.where(ns.Factor(f"target_{k + 1}", 0), target, other)

    def distractor(self, k: int) -> ns.Value:
        """1 if the distractor calls for this response."""
        return ns.Factor(f"distractor_{k + 1}", 0) if self.has_displays else 0

    def mean(
        self, k: int, target: ns.Param, other: ns.Param, pull: ns.Param, lure: ns.Param
    ) -> ns.Expr:
        return self.by_role(k, target, other) + self.distractor(k) * self.by_role(k, pull, lure)

    def race(
        self, net: ns.Network, runner: Callable[[int, str], ns.Runner], ter: float
    ) -> ns.Network:
        """Give the model its runners, its non-decision time and its conditions."""
        runners = [runner(k, name) for k, name in enumerate(self.names)]
        mean = ns.Param("ter", ter, (0, 1.5), valid=NOT_NEGATIVE, seconds=True, widens=True)
        s_t = ns.Param(
            "s_t", 0, (0, 0.6), free=False, valid=NOT_NEGATIVE, seconds=True, widens=True
        )
        net.respond(ns.race(*runners), mean + ns.uniform(s_t))
        if self.has_displays:
            right, wrong = self.names[:2]
            net.condition("congruent", correct=right, distractor=right, target_1=1, distractor_1=1)
            net.condition(
                "incongruent", correct=right, distractor=wrong, target_1=1, distractor_2=1
            )
            net.condition("neutral", correct=right, target_1=1)
        return net


def lba(
    choices: int | None = None, responses: Sequence[str] | None = None, truncated: bool = True
) -> ns.Network:
    """The linear ballistic accumulator: noiseless runners whose drifts and starts vary by trial.

    After Brown & Heathcote (2008).

    Args:
        choices: The number of runners, 2 by default. The first is the correct one.
        responses: Their names. The model then has congruent, incongruent and neutral displays.
        truncated: Whether drifts are always positive. If not, some trials have no response.
    """
    task = Choices(choices, responses)
    v = ns.Param("v", 3, (0, 10), by="condition", widens=True)
    v_error = ns.Param("v_error", 1, (-4, 8), widens=True)
    v_distractor = ns.Param("v_distractor", 0.5, (-3, 6), widens=True)
    start_range = ns.Param("A", 0.5, (0, 4), valid=NOT_NEGATIVE, widens=True)
    gap = ns.Param("B", 0.5, (0.02, 5), valid=POSITIVE, widens=True)
    sv = ns.Param("sv", 1, (0.1, 3), free=False, valid=POSITIVE, widens=True)
    sv_error = ns.Param("sv_error", 1, (0.1, 3), free=False, valid=POSITIVE, widens=True)
    net = ns.Network("lba")
    net.declare(v, v_error, start_range, gap, sv, sv_error)

    def runner(k: int, name: str) -> ns.Runner:
        mean = task.by_role(k, v, v_error) + task.distractor(k) * task.by_role(k, 0, v_distractor)
        sd = task.by_role(k, sv, sv_error)
        drift = mean + (ns.truncated_normal(sd, above=-mean) if truncated else ns.normal(sd))
        start = start_range / 2 + ns.uniform(start_range)
        return net.runner(name, drift, start_range + gap, start=start)

    return task.race(net, runner, ter=0.2)
