"""Figures of tables of results."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..errors import DataError, unknown
from .key import condition_colours, legend
from .style import PALETTE, axes, literal

_SOURCES = {
    "model": ("netsim", "o"),
    "published": ("published model", "s"),
    "human": ("people", "^"),
}


def against_published(
    results: pd.DataFrame, measure: str = "mean_correct_rt", *, ax: Axes | None = None
) -> Axes:
    """One measure of a results table: our value, the published model's and people's, row by row.

    Columns such as `model_se` and `published_se`, if there are any, give error bars.
    """
    _require(results, "condition", "measure", "unit", *_SOURCES)
    rows = results[results["measure"] == measure]
    if rows.empty:
        raise unknown("measure", measure, results["measure"].unique())
    units = rows["unit"].unique()
    if len(units) > 1:
        raise DataError(f"{measure} is in {' and '.join(units)}. Pick the rows of one unit.")
    telling = [x for x in ("experiment", "response") if x in rows and rows[x].nunique() > 1]
    labels = [
        literal(", ".join(map(str, row.dropna())))
        for _, row in rows[["condition", *telling]].iterrows()
    ]
    ax, places = axes(ax, (6, 1.3 + 0.36 * len(rows))), np.arange(len(rows))
    for k, (source, (label, marker)) in enumerate(_SOURCES.items()):
        if rows[source].notna().any():
            y, se = places + 0.2 * (k - 1), rows.get(f"{source}_se")
            ax.errorbar(rows[source], y, xerr=se, fmt=marker, c=PALETTE[k], ms=5, lw=1, label=label)
    for place in places[::2]:
        ax.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
    ax.set_yticks(places, labels)
    quantity = re.sub(r"\brt\b", "RT", measure.replace("_", " ").capitalize())
    ax.set(xlabel=literal(f"{quantity} ({units[0]})"), ylim=(len(rows) - 0.5, -0.5))
    ax.legend(frameon=False, fontsize="small", ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def curves(table: pd.DataFrame, x: str, y: str, by: str, *, ax: Axes | None = None) -> Axes:
    """Column `y` against column `x`, such as RT against SOA, with a line for each level of `by`."""
    _require(table, x, y, by)
    ax, hues = axes(ax), condition_colours(list(table[by].unique()))
    for name, part in table.sort_values(x).groupby(by):
        ax.plot(part[x], part[y], marker="o", markersize=4, color=hues[name])
    ax.set(xlabel=literal(x), ylabel=literal(y))
    legend(ax, hues)
    return ax


def _require(table: pd.DataFrame, *columns: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise DataError(f"Expected a table such as ns.results_of(report), not {type(table)}.")
    for column in (column for column in columns if column not in table):
        raise unknown("column", column, table.columns)
