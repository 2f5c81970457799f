"""Values that are possible one by one, but not together."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine import Formulas
from ..errors import ModelError
from ..model import (
    DRAW,
    Condition,
    Expr,
    Network,
    Passage,
    Runner,
    Structure,
    Value,
    as_expr,
    declared_in,
    dt,
    find,
    maximum,
    sqrt,
    substitute,
    t,
)

_SLACK = 1e-3  # A fit holds these limits by a penalty, so at the very edge it may pass one by this.
_LEAST_SEPARATION = 1e-12
_MOST_DRAWS_VARIED = 4  # The ends of n draws have 2ⁿ combinations. Further draws move with these.


def checked_row(model: Network, condition: Condition) -> Floats:
    """A condition's inputs as [1, input], if their values are possible."""
    row = np.array([model.row(condition)], float)
    refuse_impossible(model, [condition], row)
    return row


def refuse_impossible(model: Network, conditions: Sequence[Condition], rows: Floats) -> None:
    """Refuse a start, a separation or a response time that some trial cannot have."""
    ranges, evaluate = model.structure.cached("ranges", lambda: _ranges(model.structure))
    for k, (condition, extremes) in enumerate(
        zip(conditions, evaluate(rows).tolist(), strict=True)
    ):
        for (what, formula, low, high), value in zip(ranges, extremes, strict=True):
            if not low <= value <= high:
                values = dict(zip(model.structure.inputs, rows[k].tolist(), strict=True))
                names = dict.fromkeys(param.name for param in declared_in(formula))
                shown = ", ".join(f"{name}={values[name]:g}" for name in names if values[name])
                raise ModelError(
                    f"In the condition {condition.name!r}, {what} could be {value:g}, which is "
                    f"impossible{' with ' + shown if shown else ''}."
                )


def are_possible(model: Network, rows: Floats) -> np.ndarray:
    """For each row of inputs, whether `refuse_impossible` would let it pass."""
    ranges, evaluate = model.structure.cached("ranges", lambda: _ranges(model.structure))
    extremes, low, high = evaluate(rows), [r.low for r in ranges], [r.high for r in ranges]
    return np.asarray(((extremes >= low) & (extremes <= high)).all(axis=1))


class _Range(NamedTuple):
    what: str
    formula: Expr
    low: float
    high: float


def _ranges(structure: Structure) -> tuple[list[_Range], Formulas]:
    """What must lie in a range, and a function from inputs to the extreme that each can take."""
    soonest = structure.nondecision
    if not isinstance(structure.response, Passage):  # Modules need a step first.
        soonest += structure.step * structure.time_scale
    ranges = [_Range("the earliest response time", soonest, -_SLACK, np.inf)]
    for node in structure.accumulators:
        if isinstance(node, Runner):
            what = f"the distance from the start of {node.name} to its threshold"
            ranges.append(_Range(what, node.threshold - node.start, -_SLACK, np.inf))
            continue
        ranges += [
            _Range(f"the separation of {node.name}", node.separation, _LEAST_SEPARATION, np.inf),
            _Range(f"the start of {node.name} (0 to 1)", node.start, -_SLACK, 1 + _SLACK),
        ]
    at_first: dict[Expr, Value] = {t: 0, dt: structure.step}
    pairs = [(each, x) for each in ranges for x in _extremes(substitute(each.formula, at_first))]
    return [each for each, _ in pairs], Formulas(structure.inputs, [x for _, x in pairs])


def _extremes(formula: Expr) -> Iterator[Expr]:
    """The formula with its draws at either end, or at 0 where they have none, if it is fixed."""
    if formula.depends & ~DRAW:
        return
    draws = find("draw", formula)
    for sides in itertools.product((-0.5, 0.5), repeat=min(len(draws), _MOST_DRAWS_VARIED)):
        ends = zip(draws, itertools.cycle(sides))
        yield substitute(formula, {draw: _end(draw, side) for draw, side in ends})


def _end(draw: Expr, side: float) -> Value:
    spread = draw.args[0]
    if draw.data == "gamma" and side < 0:
        return -spread * as_expr(sqrt(abs(draw.args[2])))
    if draw.data == "truncated_normal":
        return as_expr(maximum(draw.args[2], 0))
    return side * (spread if draw.data == "uniform" else spread > 0 if draw.data == "beta" else 0)
