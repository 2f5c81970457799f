"""Response rules: when the model answers, and with what. Each rule is a type."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ...errors import ModelError
from ..expressions import symbols
from ..expressions.functions import exp, maximum, minimum, where
from ..expressions.nodes import ACTIVATION, Expr, Symbol, Value, as_expr
from .accumulators import Accumulator, Runner, outcome_of
from .modules import Elements, as_group
from .part import Part

SETTLED = Symbol("settled", ACTIVATION)
"""1 once no element of the network changes any more, and 0 until then."""


@dataclass(frozen=True, eq=False)
class Response(Part, ABC):
    """At each step the model answers with some `chance`, picking in proportion to `weights`.

    Every rule reduces to these two formulas, which it derives from its own fields.
    """

    names: tuple[str, ...]
    chance: Expr = field(init=False)
    weights: tuple[Expr, ...] = field(init=False)

    def __post_init__(self) -> None:
        if not self.names:
            raise ModelError("A response rule needs at least one response.")
        if len(set(self.names)) < len(self.names):
            raise ModelError(f"A response rule needs responses that differ, not {self.names}.")
        chance, weights = self._chance_and_weights()
        if len(weights) != len(self.names):
            raise ModelError(f"{self.describe()} has {len(weights)} responses, not {self.names}.")
        vars(self).update(chance=as_expr(chance), weights=tuple(map(as_expr, weights)))

    @abstractmethod
    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]: ...

    @abstractmethod
    def describe(self) -> str:
        """The rule in a few words, for printing."""


@dataclass(frozen=True, eq=False)
class Threshold(Response):
    """Answers with the highest of the `scores`, once it reaches `level`."""

    scores: tuple[Expr, ...]
    level: Expr

    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]:
        highest, winners = _winners(self.scores)
        return highest >= self.level, winners

    def describe(self) -> str:
        return f"threshold at {self.level}"


@dataclass(frozen=True, eq=False)
class Settling(Response):
    """Answers with the highest of the `scores`, once no state moves by more than `tolerance`."""

    scores: tuple[Expr, ...]
    tolerance: float
    max_steps: int | None

    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]:
        chance: Expr = SETTLED
        if self.max_steps:  # Half a step early, so that rounding cannot delay it by a whole one.
            chance |= symbols.t > (self.max_steps - 0.5) * symbols.dt
        return chance, _winners(self.scores)[1]

    def describe(self) -> str:
        limit = f" or {self.max_steps} steps" if self.max_steps else ""
        return f"settling (to within {self.tolerance:g}{limit})"


class Passage(Response):
    """A rule that answers when evidence arrives at a bound, in continuous time and in seconds.

    Its first response is the correct one, in a condition that names none.
    """


@dataclass(frozen=True, eq=False)
class Bounds(Passage):
    """Answers when the named accumulator reaches its upper or its lower bound."""

    accumulator: str

    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]:
        outcome = outcome_of(self.accumulator)
        return abs(outcome), (outcome > 0, outcome < 0)

    def describe(self) -> str:
        return f"the bounds of {self.accumulator}"


class Race(Passage):
    """Answers with the name of the first of these runners to reach its threshold."""

    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]:
        outcomes = [outcome_of(name) for name in self.names]
        return reduce(maximum, outcomes), outcomes

    def describe(self) -> str:
        return "a race"


class Sampling(Response):
    """A rule that answers at random: each weight is its response's chance at this step."""

    def _chance_and_weights(self) -> tuple[Value, Sequence[Value]]:
        chances = self._chances()
        return minimum(sum(chances), 1), chances

    @abstractmethod
    def _chances(self) -> list[Expr]: ...


@dataclass(frozen=True, eq=False)
class Hazards(Sampling):
    """Samples by the user's own formulas."""

    hazards: tuple[Expr, ...]

    def _chances(self) -> list[Expr]:
        return [maximum(hazard, 0) for hazard in self.hazards]

    def describe(self) -> str:
        return "hazards"


@dataclass(frozen=True, eq=False)
class LuceRecovery(Sampling):
    """Sampling and recovery, as in Raaijmakers and Shiffrin's (1981) SAM."""

    activations: tuple[Expr, ...]

    def _chances(self) -> list[Expr]:
        strengths = [maximum(activation, 0) for activation in self.activations]
        total = sum(strengths)
        return [where(total > 0, a / total * (1 - exp(-a)), 0) for a in strengths]

    def describe(self) -> str:
        return "Luce sampling with recovery"


def hazards(chances: Mapping[str, Value]) -> Hazards:
    """Your own response rule: each response's chance of being given at a step, if none was yet.

    A chance below 0 counts as 0. Chances that sum to more than 1 are scaled down.
    """
    formulas = [as_expr(chance, f"The hazard of {name}") for name, chance in chances.items()]
    return Hazards(tuple(map(str, chances)), tuple(formulas))


def luce_recovery(elements: Elements) -> LuceRecovery:
    """Sample an element by Luce's ratio rule, then recover it with chance 1 - exp(-activation).

    An activation below 0 counts as 0.
    """
    group = as_group(elements)
    return LuceRecovery(tuple(group.names), tuple(group))


def threshold(elements: Elements | Mapping[str, Value], level: Value) -> Threshold:
    """Answer with the most active element, once it reaches `level`. Ties are split evenly.

    A mapping gives each response a formula of its own to race.
    """
    if not isinstance(elements, Mapping):
        elements = {element.name: element for element in as_group(elements)}
    scores = tuple(as_expr(value) for value in elements.values())
    return Threshold(tuple(map(str, elements)), scores, as_expr(level, "The threshold"))


def settling(
    elements: Elements,
    patterns: Mapping[str, ArrayLike],
    *,
    tolerance: float = 1e-6,
    patience: int | None = None,
) -> Settling:
    """Answer with the nearest pattern, once no element of the network changes any more.

    The decision time counts the steps at which something changed: flips, in a Hopfield net.
    A network cannot settle before its last stimulus has come on.

    Args:
        elements: The elements that are set against the patterns.
        patterns: Each response's activations.
        tolerance: The largest move in a state that counts as no change.
        patience: The most steps in a trial: after these it answers even if it has not settled.
    """
    group = as_group(elements)
    # The least squared distance |a - p|² is the greatest a·p - |p|²/2.
    nearness = tuple(group.total(p) - float(np.square(p).sum()) / 2 for p in patterns.values())
    max_steps = int(np.ceil(patience - 0.5)) if patience else None
    return Settling(
        tuple(map(str, patterns)), scores=nearness, tolerance=float(tolerance), max_steps=max_steps
    )


def bounds(accumulator: Accumulator, upper: str = "upper", lower: str = "lower") -> Bounds:
    """Answer when an accumulator reaches a bound. The upper one is correct by default."""
    if not isinstance(accumulator, Accumulator):
        hint = " Runners answer through ns.race." if isinstance(accumulator, Runner) else ""
        raise ModelError(f"ns.bounds takes what net.accumulator returns.{hint}")
    return Bounds((str(upper), str(lower)), accumulator.name)


def race(*runners: Runner) -> Race:
    """Answer with the name of the first runner to finish. The first one is correct by default."""
    for runner in runners:
        if not isinstance(runner, Runner):
            hint = " Write ns.race(*runners)." if isinstance(runner, list | tuple) else ""
            kind = type(runner).__name__
            raise ModelError(f"ns.race takes what net.runner returns, not a {kind}.{hint}")
    return Race(tuple(runner.name for runner in runners))


def _winners(scores: Sequence[Expr]) -> tuple[Expr, tuple[Expr, ...]]:
    """The highest score, and for each score whether it is that high."""
    highest = reduce(maximum, scores)
    return highest, tuple(score >= highest for score in scores)
