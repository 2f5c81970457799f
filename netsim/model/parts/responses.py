"""Response rules: when the model answers, and with what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ...errors import ModelError
from ..expressions import symbols
from ..expressions.functions import exp, maximum, minimum, where
from ..expressions.nodes import ACTIVATION, Expr, Symbol, Value, as_expr
from .accumulators import Accumulator
from .modules import Elements, as_group


@dataclass(frozen=True, eq=False)
class Response:
    """At each step the model answers with some `chance`, picking in proportion to `weights`."""

    kind: str
    names: tuple[str, ...]
    chance: Expr
    weights: tuple[Expr, ...]
    is_random: bool = False
    accumulator: str | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if not self.names or len(set(self.names)) < len(self.names):
            raise ModelError(f"A response rule needs responses that differ, not {self.names}.")


SETTLED = Symbol("settled", ACTIVATION)


def hazards(chances: Mapping[str, Value]) -> Response:
    """Your own response rule: each response's chance of being given at a step, if none was yet.

    A chance below 0 counts as 0. Chances that sum to more than 1 are scaled down.
    """
    weights = [as_expr(chance, f"The hazard of {name}") for name, chance in chances.items()]
    return _sampling("hazards", chances, [maximum(weight, 0) for weight in weights])


def luce_recovery(elements: Elements) -> Response:
    """Sample an element by Luce's ratio rule, then recover it with chance 1 - exp(-activation).

    An activation below 0 counts as 0.
    """
    group = as_group(elements)
    strengths = [maximum(activation, 0) for activation in group]
    total = sum(strengths)
    weights = [where(total > 0, a / total * (1 - exp(-a)), 0) for a in strengths]
    return _sampling("Luce sampling with recovery", group.names, weights)


def threshold(elements: Elements | Mapping[str, Value], level: Value) -> Response:
    """Answer with the most active element, once it reaches `level`. Ties are split evenly.

    A mapping gives each response a formula of its own to race.
    """
    if not isinstance(elements, Mapping):
        elements = {element.name: element for element in as_group(elements)}
    highest, winners = _winners([as_expr(value) for value in elements.values()])
    chance = highest >= as_expr(level, "The threshold")
    return Response(f"threshold at {level}", tuple(map(str, elements)), chance, winners)


def settling(
    elements: Elements,
    patterns: Mapping[str, ArrayLike],
    *,
    tolerance: float = 1e-6,
    patience: int | None = None,
) -> Response:
    """Answer with the nearest pattern, once no element of the network changes any more.

    The decision time counts the steps at which something changed: flips, in a Hopfield net.
    A network cannot settle before its last stimulus has come on.

    Args:
        elements: The elements that are set against the patterns.
        patterns: Each response's activations.
        tolerance: The largest move in a state that counts as no change.
        patience: The number of steps after which it answers even if it has not settled.
    """
    group = as_group(elements)
    nearness = [group.total(p) - float(np.square(p).sum()) / 2 for p in patterns.values()]
    chance = SETTLED | (symbols.t > (patience - 0.5) * symbols.dt) if patience else SETTLED
    names, winners = tuple(map(str, patterns)), _winners(nearness)[1]
    return Response("settling", names, chance, winners, tolerance=tolerance)


def bounds(accumulator: Accumulator, upper: str = "upper", lower: str = "lower") -> Response:
    """Answer when an accumulator reaches a bound. The upper one is correct by default."""
    outcome, kind = accumulator.outcome, f"the bounds of {accumulator.name}"
    weights = outcome > 0, outcome < 0
    return Response(kind, (upper, lower), abs(outcome), weights, accumulator=accumulator.name)


def _sampling(kind: str, names: Iterable[str], hazards: Sequence[Expr]) -> Response:
    chance = as_expr(minimum(sum(hazards), 1))
    return Response(kind, tuple(map(str, names)), chance, tuple(hazards), is_random=True)


def _winners(scores: Sequence[Expr]) -> tuple[Expr, tuple[Expr, ...]]:
    if not scores:
        raise ModelError("A response rule needs at least one response.")
    highest = reduce(maximum, scores)
    return highest, tuple(score >= highest for score in scores)
