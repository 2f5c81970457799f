"""The inside of each box of a diagram, in inches: its text, or its single units."""

import itertools
import math
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model import Module, Network

GAP = 0.42  # Between boxes
_LETTER, _LINE = 0.075, 0.16
_MOST_ELEMENTS_NAMED, _LONGEST_LINE = 10, 24
_GRID_AREA, _GRID_ASPECT, _WIDEST_PITCH = 3.6, 3, 0.17  # Of a large module's units
_FILL = 0.42  # A unit's radius, as a share of the distance to the next


class Label(NamedTuple):
    """Text at a place, which is measured from the centre of its box."""

    text: str
    x: float
    y: float
    is_centred: bool = True


@dataclass(eq=False)
class Box:
    """A module or an accumulator. With no labels, a place where a long link passes a level.

    Attributes:
        labels: Its name, and then its other text.
        units: Each unit's centre, from the box's own.
        caption: The height of a line that is left free, for text that changes with time.
    """

    level: int
    labels: list[Label] = field(default_factory=list)
    width: float = -0.7 * GAP
    height: float = _LINE
    units: Floats = field(default_factory=lambda: np.empty((0, 2)))
    radius: float = 0
    caption: float | None = None
    x: float = 0
    y: float = 0


def box_of(model: Network, name: str, level: int, by_unit: bool) -> Box:
    if name not in model.modules:
        kind = type(model.accumulators[name]).__name__.lower()
        box = _text_box(level, [name, kind, *[""] * by_unit])
        box.caption = box.labels.pop().y if by_unit else None
        return box
    module = model.modules[name]
    if not by_unit:
        return _text_box(level, [name, *_listing(module)])
    return (_column if len(module) <= _MOST_ELEMENTS_NAMED else _grid)(level, module)


def shortened(text: str, longest: int = _LONGEST_LINE) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _listing(module: Module) -> list[str]:
    lines = list(module.elements)
    if len(lines) > _MOST_ELEMENTS_NAMED:
        return [f"{len(lines):,} elements"]
    if len(lines) > 5:
        unbroken = (line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines)
        lines = textwrap.wrap(", ".join(unbroken), _LONGEST_LINE)
    return [shortened(line) for line in lines]


def _text_box(level: int, lines: list[str]) -> Box:
    labels = [Label(line, 0, _LINE * ((len(lines) - 1) / 2 - k)) for k, line in enumerate(lines)]
    width = max(1, _LETTER * max(map(len, lines)) + 0.25)
    return Box(level, labels, width, _LINE * (len(lines) + 1))


def _column(level: int, module: Module) -> Box:
    """A line for each unit, with its name."""
    box = _text_box(level, [module.name, *(shortened(name) for name in module.elements)])
    (title, *names), box.radius = box.labels, _FILL * _LINE
    text = _LETTER * max(len(name.text) for name in names)
    box.width = max(box.width, text + 2 * _LINE)
    left = -(text + _LINE) / 2 + box.radius
    box.units = np.array([(left, name.y) for name in names])
    box.labels = [title, *(Label(name.text, left + 0.7 * _LINE, name.y, False) for name in names)]
    return box


def _grid(level: int, module: Module) -> Box:
    """Rows of units, too many to name. The caption is for the most active."""
    count = len(module)
    pitch, columns = min(_WIDEST_PITCH, math.sqrt(_GRID_AREA / count)), _columns(module)
    rows, (row, column) = -(-count // columns), np.divmod(np.arange(count), columns)
    units = pitch * np.column_stack([column - (columns - 1) / 2, (rows - 1) / 2 - row])
    edge = (rows * pitch + _LINE) / 2 + 0.02
    longest = max(len(module.name), *(len(shortened(name)) + 6 for name in module.elements))
    width = max(columns * pitch, _LETTER * longest) + _LINE
    title = Label(module.name, 0, edge)
    return Box(level, [title], width, 2 * (edge + 0.85 * _LINE), units, _FILL * pitch, -edge)


def _columns(module: Module) -> int:
    """Where names cross two things, such as positions and letters, a row is one of the first."""
    usual = math.ceil(math.sqrt(_GRID_ASPECT * len(module)))
    firsts = (name.partition(" ")[0] for name in module.elements)
    run, *others = {len(list(same)) for _, same in itertools.groupby(firsts)}
    return run if not others and usual / 2 <= run <= 2 * usual else usual
