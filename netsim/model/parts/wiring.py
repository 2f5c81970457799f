"""Ways to connect two groups of elements."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...errors import ModelError
from ...limits import LINKS, check_limit
from ..expressions.nodes import Expr, Value, as_expr
from .modules import ElementGroup, Meaning, finite_array
from .part import Part


@dataclass(frozen=True, eq=False)
class Links(Part):
    """Links from one module to another. Link k has strength `scales[k] * weight`.

    With a rule to `learn` by, that is only where it starts, and where it goes back to at a `reset`.
    """

    source: str
    target: str
    source_indices: NDArray[np.intp]
    target_indices: NDArray[np.intp]
    scales: NDArray[np.float64]
    weight: Expr
    learn: Expr | None = None
    reset: tuple[str, ...] = ()

    def reversed(self) -> "Links":
        return replace(
            self,
            source=self.target,
            target=self.source,
            source_indices=self.target_indices,
            target_indices=self.source_indices,
        )

    def describe(self) -> str:
        if np.ptp(self.scales):
            return f"matrix from {self.scales.min():g} to {self.scales.max():g}" + (
                "" if self.weight.is_number(1) else f" times {self.weight}"
            )
        return str(-self.weight if self.scales[0] == -1 else self.scales[0] * self.weight)


Wiring: TypeAlias = Callable[[ElementGroup, ElementGroup], list[Links]]


def in_use(blocks: list[Links], learn: Expr | None, reset: tuple[str, ...]) -> list[Links]:
    """The blocks that matter. A weight of 0 does if it learns, unless it is an inhibition."""
    return [
        replace(block, learn=learn, reset=reset)
        for block in blocks
        if len(block.scales)
        if not block.weight.is_number(0) or (learn is not None and block.scales.max() > 0)
    ]


def as_inhibition(strength: Value, what: str) -> Expr:
    """Refuse a negative number, which papers often print but which would excite."""
    formula = as_expr(strength, what)
    if formula.op == "number" and formula.data < 0:
        raise ModelError(
            f"{what}={formula} would excite, as it is subtracted. Write {what}={-formula}."
        )
    return formula


def _links(
    source: ElementGroup, target: ElementGroup, pairs: Any, scales: Any, weight: Value
) -> Links:
    return Links(
        source.module.name,
        target.module.name,
        source.indices[pairs[0]],
        target.indices[pairs[1]],
        np.broadcast_to(np.asarray(scales, dtype=float), len(pairs[0])),
        as_expr(weight, "A weight"),
    )


def _distinct_pairs(source: ElementGroup, target: ElementGroup) -> NDArray[np.bool_]:
    check_limit("links", len(source) * len(target), LINKS)
    same = (source.indices[:, None] == target.indices) & (source.module.name == target.module.name)
    return np.asarray(~same)


def one_to_one(weight: Value) -> Wiring:
    """Link the first element to the first, the second to the second, and so on."""

    def wire(source: ElementGroup, target: ElementGroup) -> list[Links]:
        if len(source) != len(target):
            raise ModelError(
                f"one_to_one needs equal sizes, but {source.module.name} gives {len(source)} "
                f"elements and {target.module.name} gives {len(target)}."
            )
        return [_links(source, target, [np.arange(len(source))] * 2, 1, weight)]

    return wire


def all_to_all(weight: Value) -> Wiring:
    """Link every element to every other."""
    return lambda source, target: [
        _links(source, target, np.nonzero(_distinct_pairs(source, target)), 1, weight)
    ]


def matrix(weights: Any, scale: Value = 1) -> Wiring:
    """Link by a dense or scipy sparse matrix, with a row for each source element.

    Args:
        weights: `weights[i, j]` runs from source element i to target element j. A nested list
            may hold parameters and expressions.
        scale: Multiplies every weight.
    """

    def wire(source: ElementGroup, target: ElementGroup) -> list[Links]:
        shape = len(source), len(target)
        what = f"The matrix from {source.module.name} (rows) to {target.module.name} (columns)"
        if np.shape(weights) != shape:
            raise ModelError(f"{what} must have shape {shape}, not {np.shape(weights)}.")
        if hasattr(weights, "tocoo"):
            sparse = weights.tocoo()
            pairs, values = sparse.coords, sparse.data
        elif (dense := np.asarray(weights)).dtype == object:
            cells = np.ndenumerate(dense)
            return [_links(source, target, ([i], [j]), 1, scale * cell) for (i, j), cell in cells]
        else:
            pairs = np.nonzero(dense)
            values = dense[pairs]
        return [_links(source, target, pairs, finite_array(values, values.shape, what), scale)]

    return wire


def compatible(
    excite: Value, inhibit: Value = 0, when: Callable[[Meaning, Meaning], bool | None] | None = None
) -> Wiring:
    """Excite compatible elements and inhibit incompatible ones.

    Only the features that both groups represent count. Two elements are compatible if they
    share such a feature, incompatible if each has one but they differ, and otherwise unlinked.
    So ("red", "left") excites "red", inhibits "blue", and leaves "square" alone.

    Args:
        excite: The weight between compatible elements.
        inhibit: The strength, as a positive number, of the inhibition between incompatible ones.
        when: Your own test in place of that one. It takes what a source and a target element
            stand for, and returns True (compatible), False (incompatible) or None (no link).
    """
    strength = as_inhibition(inhibit, "inhibit")

    def wire(source: ElementGroup, target: ElementGroup) -> list[Links]:
        distinct = _distinct_pairs(source, target)
        test = when or _share_a_feature(source.meanings, target.meanings)
        targets = target.meanings
        verdicts = np.array([[test(s, t) for t in targets] for s in source.meanings], dtype=float)
        if np.isnan(verdicts).all():
            raise ModelError(
                f"No element of {source.module.name} is compatible or incompatible with one of "
                f"{target.module.name}. Give them names in common, or pass `when`."
            )
        return [
            _links(source, target, np.nonzero(distinct & (verdicts == 1)), 1, excite),
            _links(source, target, np.nonzero(distinct & (verdicts == 0)), -1, strength),
        ]

    return wire


def _features(meaning: Meaning) -> set[Any]:
    return set(meaning) if isinstance(meaning, tuple) else {meaning}


def _share_a_feature(
    sources: Iterable[Meaning], targets: Iterable[Meaning]
) -> Callable[[Meaning, Meaning], bool | None]:
    common = set().union(*map(_features, sources)) & set().union(*map(_features, targets))

    counted = functools.cache(lambda meaning: _features(meaning) & common)

    def test(source: Meaning, target: Meaning) -> bool | None:
        ours, theirs = counted(source), counted(target)
        return not ours.isdisjoint(theirs) if ours and theirs else None

    return test
