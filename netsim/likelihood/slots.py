"""The free parameters of a search, and their ranges as a unit cube."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import ModelError, unknown
from ..model import Network, Param, as_expr, definer

Range = tuple[float, float]


@dataclass(frozen=True)
class Slot:
    """One number to estimate: a parameter, or its value at one level of some columns."""

    name: str
    param: str
    start: float
    low: float
    high: float


class Slots:
    """Maps values to [0, 1], through the log where a range spans a factor of ten or more."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots, self.names = list(slots), [slot.name for slot in slots]
        self.low, self.high = (
            np.array([getattr(s, end) for s in slots]) for end in ("low", "high")
        )
        self.start = np.clip([slot.start for slot in slots], self.low, self.high)
        self._is_log = (self.low > 0) & (self.high >= 10 * self.low)
        self._origin = self._warped(self.low)
        self._span = self._warped(self.high) - self._origin

    def __len__(self) -> int:
        return len(self.slots)

    def _warped(self, values: Floats) -> Floats:
        return np.where(self._is_log, np.log(np.maximum(values, 1e-300)), values)

    def to_unit(self, values: Floats) -> Floats:
        return np.clip((self._warped(values) - self._origin) / self._span, 0, 1)

    def to_values(self, unit: Floats) -> Floats:
        """Takes one point, or a row for each."""
        warped = self._origin + unit * self._span
        values = np.exp(warped, out=warped, where=self._is_log)
        return np.asarray(np.minimum(np.maximum(values, self.low), self.high))


def with_own_values(model: Network, names: Iterable[str]) -> Network:
    """The model with each named parameter set to a number, even one that followed another."""
    params = model.params
    for name in names:
        if name not in model.declared:
            raise unknown("parameter", name, params)
        if name not in params:
            raise ModelError(f"{name} has no value to start from: it is a formula or a factor.")
    return model.set(**{name: params[name] for name in names})


def checked_range(param: Param, ends: Range) -> Range:
    """Two values that the parameter can take, in rising order."""
    if np.shape(ends) != (2,) or not param.checked(ends[0]) < param.checked(ends[1]):
        raise ModelError(f"A range for {param.name} must be (low, high), not {ends!r}.")
    return float(ends[0]), float(ends[1])


def slot_for(model: Network, name: str, bounds: Mapping[str, Range]) -> Slot:
    """A parameter with the given bounds, or else its own range, widened to hold its value."""
    param, value = model.declared[name], model.values[name]
    if name in bounds:
        return Slot(name, name, value, *checked_range(param, bounds[name]))
    reach = 10 * max(abs(value), 0.1)
    low, high = value - reach, value + reach
    if param.search is not None:
        define = definer({**model.values, **model.definitions})
        ends = [define(as_expr(end)) for end in param.search]
        if all(end.op == "number" for end in ends):
            low, high = (end.data for end in ends)
            low = low if low <= value else value - abs(value) / 2
            high = high if value <= high else value + abs(value)
    return Slot(name, name, value, max(low, param.valid[0]), min(high, param.valid[1]))
