"""How figures of behaviour are read: a colour is a condition, points are data, lines are models."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .layers import Layer
from .style import DASHES, PALETTE, colours, literal

NEUTRAL = "0.25"
_POINTS = {"linestyle": "none", "marker": "o", "markersize": 4, "markeredgewidth": 0.9}
_MARKERS = ("x", "+", "1", "2", "3", "4")
_MOST_ENTRIES_INSIDE, _MOST_COLOURS_INSIDE = 7, 5
_ENTRIES_A_COLUMN = 14


def condition_colours(names: Sequence[str]) -> dict[Any, Any]:
    """The palette, or where it would repeat a gradient, along which numbers run in order."""
    if len(names) <= len(PALETTE):
        return colours(names)
    numbers = pd.to_numeric(list(names), errors="coerce")
    names = [names[k] for k in np.argsort(numbers, kind="stable")]
    shades = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(names)))
    return dict(zip(names, map(tuple, shades), strict=True))


def styled(layers: Sequence[Layer], marked: bool = False) -> list[tuple[Layer, dict[str, Any]]]:
    """Each layer with the keywords that draw it. `marked` gives each model a marker too."""
    lines = (
        {"linestyle": dashes, "linewidth": 1.4, "marker": marker if marked else "none"}
        for dashes, marker in zip(itertools.cycle(DASHES), itertools.cycle(_MARKERS))
    )
    # With no model's line to follow, the eye needs the points joined.
    points = _POINTS | {"linestyle": "-", "linewidth": 0.6} if len(layers) == 1 else _POINTS
    return [(layer, points if layer.is_data else next(lines)) for layer in layers]


def legend(
    ax: Axes,
    hues: Mapping[Any, Any],
    styles: Sequence[tuple[Layer | str, dict[str, Any]]] = (),
    beside: bool = False,
) -> None:
    """Name the colours, and the styles if there are several. A long list goes beside the axes."""
    entries = [
        Line2D([], [], color=hue, linewidth=5, solid_capstyle="butt", label=literal(name))
        for name, hue in hues.items()
        if len(hues) > 1
    ]
    if len(styles) > 1:
        entries += [
            Line2D([], [], color=NEUTRAL, label=literal(getattr(owner, "label", owner)), **style)
            for owner, style in styles
        ]
    place: dict[str, Any] = {"loc": "best"}
    if beside or len(entries) > _MOST_ENTRIES_INSIDE or len(hues) > _MOST_COLOURS_INSIDE:
        columns = -(-len(entries) // _ENTRIES_A_COLUMN)
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": columns}
    if entries:
        ax.legend(handles=entries, edgecolor="none", fontsize="small", **place)


def usual_times(layers: Sequence[Layer], reach: float = 1.5) -> tuple[float, float]:
    """A range of RTs that a few wild trials, or a few wild subjects, cannot stretch.

    It passes the .1 and .9 quantiles by `reach` times their distance from the median.
    """
    ends = []
    for layer in layers:
        for name in layer.conditions:
            having = [source for source in layer.subjects.values() if name in source.conditions]
            deciles = np.array([source.quantiles([0.1, 0.5, 0.9], name) for source in having])
            fast, median, slow = deciles[~np.isnan(deciles[:, 0])].T
            if len(median):
                low, high = fast - reach * (median - fast), slow + reach * (slow - median)
                ends += [
                    np.quantile(low, 0.1, method="nearest"),
                    np.quantile(np.minimum(high, 5 * reach * median), 0.75, method="nearest"),
                ]
    low, high = (min(ends), max(ends)) if ends else (0, 1)
    margin = 0.03 * (high - low) or 0.1 * high or 1
    return float(max(low - margin, 0)), float(high + margin)


def rt_label(layers: Sequence[Layer], what: str = "Response time") -> str:
    return literal(f"{what} ({layers[0].unit})")
