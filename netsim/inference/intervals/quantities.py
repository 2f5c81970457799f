"""Everything that a fit gives an estimate of: its slots, and the formulas that a model reports."""

import numpy as np

from ...arrays import Floats
from ...engine import Formulas
from ...likelihood.design import Design
from ...model import Expr, Param, definer, find


class Quantities:
    """A function from the slots' values to the quantities' values, with a row for each set.

    A reported formula is a quantity at each level by which its parameters vary. `is_level`
    marks the quantities that hold at one level only.
    """

    def __init__(self, design: Design) -> None:
        model, slots = design.model, design.slots
        by_level: dict[str, dict[str, Expr]] = {}
        inputs = [f"slot {k}" for k in range(len(slots))]
        for slot, name in zip(slots.slots, inputs, strict=True):
            by_level.setdefault(slot.name.removeprefix(slot.param), {})[slot.param] = Param(name)
        common, reported = by_level.pop("", {}), {}
        for name, formula in model.reported.items():
            formula = definer(model.definitions)(formula)
            used = {node.data for node in find("input", formula)}
            levels = {tag: own for tag, own in by_level.items() if used & own.keys()} or {"": {}}
            varying = used & {param for own in levels.values() for param in own}
            for tag, own in levels.items():
                value = definer({**model.values, **common, **own})(formula)
                is_known = {node.data for node in find("input", value)} <= set(inputs)
                if is_known and not value.depends and varying <= own.keys():
                    reported[name + tag] = value
        self.names = [*slots.names, *reported]
        plain = {*common, *model.reported}
        self.is_level = np.array([name not in plain for name in self.names])
        self._reported = Formulas(inputs, list(reported.values())) if reported else None

    def __call__(self, values: Floats) -> Floats:
        if self._reported is None:
            return values
        return np.hstack([values, self._reported(np.ascontiguousarray(values))])

    def named(self, values: Floats) -> dict[str, float]:
        """For one set of values."""
        return dict(zip(self.names, self(values[None])[0].tolist(), strict=True))
