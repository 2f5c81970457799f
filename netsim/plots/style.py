"""What all figures share."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..errors import ModelError

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
EXCITATORY, INHIBITORY = PALETTE[:2]
DASHES = ("-", "--", ":", "-.", (0, (6, 1.5, 1, 1.5, 1, 1.5)))


def axes(ax: Axes | None = None, size: tuple[float, float] = (5.5, 3.8)) -> Axes:
    """The given axes, or new ones of `size` inches, without the top and right of the frame."""
    if ax is None:
        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def panels(count: int, columns: int = 3, size: tuple[float, float] = (3.8, 3.2)) -> list[Axes]:
    """New axes in a grid, each of `size` inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    layout = ConstrainedLayoutEngine(wspace=0.08)  # Keeps a y label clear of the panel before.
    figure = plt.figure(figsize=(size[0] * columns, size[1] * rows), layout=layout)
    return [axes(figure.add_subplot(rows, columns, k + 1)) for k in range(count)]


def grid(given: Sequence[Axes] | None, count: int, size: tuple[float, float]) -> list[Axes]:
    """The given axes, or `count` new panels."""
    if given is not None and len(given) != count:
        raise ModelError(f"This figure has {count} panels: give ax a list of {count} axes.")
    return (
        panels(count, 3 if count in (5, 6, 9) else 4, size)
        if given is None
        else list(map(axes, given))
    )


def colours(names: Iterable[object]) -> dict[object, str]:
    """A colour for each distinct name, in order."""
    return dict(zip(dict.fromkeys(names), itertools.cycle(PALETTE)))


def activation_scale(reach: float, is_signed: bool) -> dict[str, Any]:
    """Keywords that colour activations: white at 0, red at `reach`, and blue below 0."""
    norm = Normalize(-reach if is_signed else 0, reach)
    return {"cmap": "RdBu_r" if is_signed else "Reds", "norm": norm}


def literal(text: object) -> str:
    """A label that matplotlib shows as it is: not as mathematics, nor hidden from a legend."""
    shown = str(text).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def level_name(column: str, level: object) -> str:
    """A column's value in words: "error" for False in `correct`."""
    if not isinstance(level, bool | np.bool_):
        return str(level)
    return column if level else "error" if column == "correct" else f"not {column}"
