"""The free parameters of a search, and their ranges as a unit cube."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import ModelError
from ..model import Network, Param, as_expr, definer

Range = tuple[float, float]

_WIDENING = 3.0  # The factor by which the end of a range moves out at a time.
_LOG_RATIO = 10.0  # A positive range that spans this factor is searched through its log.
_VARIANCE_SHARE = 0.1  # Below this share of its range, a spread is searched through its square.
_LONGEST_SECONDS = 9.99  # `Param.checked` takes more for milliseconds.


@dataclass(frozen=True)
class Slot:
    """One number to estimate: a parameter, or its value at one level of some columns.

    It is sought from `low` to `high`. That range may be widened as far as `floor` and `ceiling`.
    """

    name: str
    param: str
    start: float
    low: float
    high: float
    floor: float
    ceiling: float
    is_spread: bool = False

    def widened(self, down: bool, up: bool) -> Slot:
        def moved(end: float, is_outwards: bool) -> float:
            return end * _WIDENING if is_outwards else end / _WIDENING

        low = max(moved(self.low, self.low < 0), self.floor) if down else self.low
        high = min(moved(self.high, self.high > 0), self.ceiling) if up else self.high
        return replace(self, low=low, high=high)


class Slots:
    """Maps values to [0, 1], on scales where the likelihood is nearer to a parabola.

    A wide positive range goes through the log. The spread of a random draw acts through its
    square, so it has no slope at 0, and a search could never leave there. It goes through
    sqrt(spread² + c²), which is a square near 0 and a straight line beyond c.
    """

    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots, self.names = list(slots), [slot.name for slot in slots]
        self.low, self.high = (
            np.array([getattr(s, end) for s in slots], float) for end in ("low", "high")
        )
        self.start = np.clip([slot.start for slot in slots], self.low, self.high)
        self._is_log = (self.low > 0) & (self.high >= _LOG_RATIO * self.low)
        self._is_spread = np.array([s.is_spread for s in slots], bool) & (self.low == 0)
        self._bends = _VARIANCE_SHARE * self.high
        self._origin = self._warped(self.low)
        self._span = self._warped(self.high) - self._origin

    def __len__(self) -> int:
        return len(self.slots)

    def _warped(self, values: Floats) -> Floats:
        warped = np.where(self._is_spread, np.hypot(values, self._bends), values)
        return np.where(self._is_log, np.log(np.maximum(values, 1e-300)), warped)

    def to_unit(self, values: Floats) -> Floats:
        return np.clip((self._warped(values) - self._origin) / self._span, 0, 1)

    def to_values(self, unit: Floats) -> Floats:
        """Takes one point, or a row for each."""
        rise = unit * self._span
        values = self._origin + rise
        np.exp(values, out=values, where=self._is_log)
        np.sqrt(rise * (rise + 2 * self._bends), out=values, where=self._is_spread)
        return np.asarray(np.minimum(np.maximum(values, self.low), self.high))

    def slopes(self, unit: Floats) -> Floats:
        """How fast each value changes with its own coordinate."""
        below, above = np.maximum(unit - 1e-6, 0), np.minimum(unit + 1e-6, 1)
        return np.asarray((self.to_values(above) - self.to_values(below)) / (above - below))

    def widened(self, down: np.ndarray | bool = True, up: np.ndarray | bool = True) -> Slots:
        """With the chosen ends of the ranges moved out, where they may be."""
        ends = (np.broadcast_to(each, len(self)).tolist() for each in (down, up))
        return Slots(list(map(Slot.widened, self.slots, *ends)))


def checked_range(param: Param, ends: Range) -> Range:
    """Two values that the parameter can take, in rising order."""
    if np.shape(ends) != (2,) or not param.checked(ends[0]) < param.checked(ends[1]):
        raise ModelError(f"A range for {param.name} must be (low, high), not {ends!r}.")
    return float(ends[0]), float(ends[1])


def slot_for(model: Network, name: str, bounds: Mapping[str, Range]) -> Slot:
    """A parameter with the given bounds, or else its own range, stretched to hold its value."""
    param, value = model.declared[name], model.values[name]
    is_spread = name in model.structure.cached("spreads of draws", lambda: _spreads(model))
    if name in bounds:
        ends = checked_range(param, bounds[name])
        return Slot(name, name, value, *ends, *ends, is_spread)
    reach, widens = 10 * max(abs(value), 0.1), True  # For a parameter that names no range.
    low, high = value - reach, value + reach
    if param.search is not None:
        define = definer({**model.values, **model.definitions})
        own = [define(as_expr(end)) for end in param.search]
        if all(end.op == "number" for end in own):
            (low, high), widens = (end.data for end in own), param.widens
            low = low if low <= value else value - abs(value) / 2
            high = high if value <= high else value + abs(value)
    floor, ceiling = param.valid
    if param.seconds:
        floor, ceiling = max(floor, -_LONGEST_SECONDS), min(ceiling, _LONGEST_SECONDS)
    low, high = max(low, floor), min(high, ceiling)
    # An end at 0 fixes the parameter's sign, which is part of the theory.
    floor, ceiling = (floor if widens and low else low), (ceiling if widens and high else high)
    return Slot(name, name, value, low, high, floor, ceiling, is_spread)


def _spreads(model: Network) -> set[str]:
    sizes = [node.args[0] for node in model.structure.nodes if node.op == "draw"]
    return {size.data for size in sizes if size.op == "input"}
