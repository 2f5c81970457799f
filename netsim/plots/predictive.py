"""The figure of a predictive check."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from ..analyses.groups.predictive import CONGRUENCY, Predictive
from ..analyses.groups.predictive import predictive as checked
from .key import NEUTRAL, condition_colours, legend
from .style import grid, literal, panels

_LABELS = {
    "rt": "Correct RT (s)",
    "conditional_accuracy": "Accuracy",
    "delta": "Incongruent − congruent (s)",
}
_POINTS: dict[str, Any] = {"linestyle": "none", "marker": "o", "markersize": 3.5}
_BAND: dict[str, Any] = {"linewidth": 6, "alpha": 0.25}
_DODGE = 0.06  # Conditions are spread over this much of the axis, to keep their bars apart.


def predictive(check: Any, *, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """RT quantiles, conditional accuracy and any congruency effect, in a row for each model.

    Points are the means over people, with their standard errors. Bands hold 95% of the means of
    simulated studies.

    Args:
        check: What `ns.predictive` returns, or the fits to give it.
        ax: Axes for all the panels, row by row.
    """
    check = check if isinstance(check, Predictive) else checked(check)
    table = check.table()
    measures = [name for name in _LABELS if (table["measure"] == name).any()]
    models, width = list(table["model"].unique()), len(measures)
    count = width * len(models)
    drawn = panels(count, width, (3.8, 3.0)) if ax is None else grid(ax, count, (0, 0))
    shades = condition_colours(list(table["condition"][table["measure"] != "delta"].unique()))
    for place, panel in enumerate(drawn):
        model, measure = models[place // width], measures[place % width]
        rows = table[table["measure"] == measure]
        # A congruency effect has the colour of its incongruent condition.
        hues = {
            name: shades.get(f"{CONGRUENCY[1]}, {name}" if measure == "delta" else name, NEUTRAL)
            for name in rows["condition"].unique()
        }
        _draw(panel, rows[rows["model"] == model], hues)
        panel.set(title=literal(model), ylabel=_LABELS[measure], xlabel="Quantile of RT")
        if measure == "delta":
            panel.axhline(0, color="0.7", linewidth=0.6, zorder=0)
        if measure == "rt" and check.is_prior:
            panel.set_yscale("log")
            panel.yaxis.set(
                major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter()
            )
            panel.yaxis.set_major_formatter("{x:g}")
        if place >= width:
            panel.sharey(drawn[place % width])
            panel.autoscale()
        elif measure != "conditional_accuracy":
            styles = [("data", _POINTS), ("prior" if check.is_prior else "posterior", _BAND)]
            legend(panel, hues, styles * (measure == "rt"))
    return drawn


def _draw(ax: Axes, table: pd.DataFrame, hues: dict[Any, Any]) -> None:
    shifts = np.linspace(-_DODGE / 2, _DODGE / 2, len(hues) + 2)[1:-1]
    for (name, colour), shift in zip(hues.items(), shifts, strict=True):
        own = table[table["condition"] == name]
        x = own["quantile"] + shift
        ax.fill_between(x, own["low"], own["high"], color=colour, alpha=0.25, linewidth=0)
        ax.plot(x, own["predicted"], color=colour, linewidth=0.8)
        ax.errorbar(x, own["observed"], own["se"], color=colour, elinewidth=0.9, **_POINTS)
    ax.set_xticks(table["quantile"].unique())
