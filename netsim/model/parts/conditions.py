"""Conditions: what is shown, when, and which response is right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import ModelError
from ..expressions.functions import minimum
from ..expressions.nodes import Expr, Value, as_expr
from ..immutable import FrozenDict
from .modules import Elements, as_group, finite_array
from .part import Part
from .starts import StartsFunction

DEFAULT = "default"


@dataclass(frozen=True, eq=False)
class Stimulus(Part):
    """Input to some elements over a stretch of time."""

    module: str
    indices: NDArray[np.intp]
    scales: NDArray[np.float64]
    strength: Expr
    onset: Expr
    duration: Expr | None


def stimulus(
    elements: Elements,
    strength: Value | ArrayLike = 1.0,
    onset: Value = 0,
    duration: Value | None = None,
    *,
    until: Value | None = None,
) -> Stimulus:
    """Add to the net input of some elements.

    Args:
        elements: A module, a group or one element.
        strength: The input: one value for all of them, or a number for each.
        onset: Seconds after the clock starts. With a negative onset the network runs from that
            time, but cannot respond before 0.
        duration: Seconds for which it stays on. By default, to the end of the trial.
        until: The time at which it ends, if its duration is not up sooner. For input that outlasts
            the response by 0.1 s, write `ns.decision_time + 0.1`.
    """
    group = as_group(elements)
    what = f"A stimulus to {group.module.name}"
    if isinstance(strength, Expr):
        scales, level = np.ones(len(group)), strength
    else:
        scales, level = finite_array(strength, (len(group),), what), as_expr(1)
    length = None if duration is None else as_expr(duration, "A duration")
    if length is not None and length.op == "number" and length.data < 0:
        raise ModelError(f"{what} cannot last {duration} seconds.")
    start = as_expr(onset, "An onset")
    if until is not None:
        left = as_expr(until, "until") - start
        if left.op == "number" and left.data < 0:
            raise ModelError(f"{what} cannot end at {until}, before its onset at {onset}.")
        length = left if length is None else as_expr(minimum(length, left))
    return Stimulus(group.module.name, group.indices, scales, level, start, length)


@dataclass(frozen=True, eq=False)
class Condition(Part):
    """One kind of trial. In a conflict task, `distractor` is the response to be resisted."""

    name: str
    stimuli: tuple[Stimulus, ...] = ()
    correct: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    starts: StartsFunction | None = None
    distractor: str | None = None
    also_correct: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Sorted, so that the order in which values were given makes no two models differ.
        vars(self).update(
            stimuli=tuple(self.stimuli),
            values=FrozenDict(sorted(self.values.items())),
            also_correct=FrozenDict(sorted(self.also_correct.items())),
        )

    @property
    def leads(self) -> list[Expr]:
        """How long before the clock each stimulus comes on."""
        return [-each.onset for each in self.stimuli]
