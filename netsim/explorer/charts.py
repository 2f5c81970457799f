"""Charts as plain data, for `page/chart.js` to draw."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

INK = "#3b4452"
Look = Literal["line", "bold", "thin", "faint", "dashed", "area", "bars", "points"]

_DIGITS = 4  # Of the largest value. That is finer than a pixel.
_ROOM, _LEAST_FILL = 0.12, 0.4


class Series(msgspec.Struct):
    x: list[float]
    y: list[float]
    colour: str
    look: Look
    name: str


class Axis(msgspec.Struct):
    low: float
    high: float
    ticks: list[tuple[float, str]]
    label: str


class Chart(msgspec.Struct):
    """`key` has the name, colour and look of each entry of the legend."""

    title: str
    x: Axis
    y: Axis
    series: list[Series]
    key: Sequence[tuple[str, str, Look]] = ()


class Scales:
    """Ranges that hold still while they suit, as an axis that rescales hides a slider's effect."""

    def __init__(self) -> None:
        self._ranges: dict[Any, tuple[float, float]] = {}

    def steady(self, key: Any, low: float, high: float) -> tuple[float, float]:
        """The last range of this name, if the values lie within it and fill enough of it."""
        least, most = self._ranges.get(key, (np.inf, -np.inf))
        if not (least <= low <= high <= most and high - low >= _LEAST_FILL * (most - least)):
            room = _ROOM * (high - low or abs(high) or 1)
            self._ranges[key] = (max(low - room, 0) if low >= 0 else low - room), high + room
        return self._ranges[key]

    def around(self, key: Any, values: Sequence[ArrayLike]) -> tuple[float, float]:
        """A steady range for all the finite values."""
        flat = np.concatenate(
            [np.empty(0), *(np.ravel(np.asarray(each, float)) for each in values)]
        )
        finite = flat[np.isfinite(flat)]
        return self.steady(key, *((finite.min(), finite.max()) if len(finite) else (0, 1)))


def series(x: ArrayLike, y: ArrayLike, colour: str, look: Look = "line", name: str = "") -> Series:
    return Series(rounded(x), rounded(y), colour, look, name)


def rounded(values: ArrayLike) -> Any:
    """As lists of short numbers. What is not finite reaches the page as null."""
    array = np.asarray(values, float)
    largest = np.abs(array[np.isfinite(array)]).max(initial=1e-12)
    return array.round(_DIGITS - int(np.floor(np.log10(largest)))).tolist()


def axis(ends: tuple[float, float], label: str = "", ticks: int = 5, signed: bool = True) -> Axis:
    low, high = map(float, ends)
    places = MaxNLocator(ticks, steps=[1, 2, 5, 10]).tick_values(low, high)
    inside = [round(float(place), 12) + 0.0 for place in places if low <= place <= high]
    texts = (f"{place if signed else abs(place):g}".replace("-", "−") for place in inside)
    return Axis(low, high, list(zip(inside, texts, strict=True)), label)
