"""Quantile probability functions, as in White, Ratcliff & Starns (2011)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from ..results import QUANTILES, summaries
from ..results.summaries import Behaviour
from .ellipses import FEWEST_SUBJECTS, outline, over_subjects, over_trials
from .key import NEUTRAL, condition_colours, legend, rt_label, styled, usual_times
from .layers import Layer, layers_of
from .style import axes

_FEWEST_FOR_ALL_QUANTILES = 11
_RAREST_PREDICTED = 1e-4
_FURTHEST_REACH = 4
_CELL = ["condition", "correct"]
_POINT = [*_CELL, "quantile"]


def quantile_probability(
    behaviour: Behaviour,
    models: Any = None,
    *,
    shares: Sequence[float] = QUANTILES,
    ellipses: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """RT quantiles against the chance of the response. Errors are the open points.

    Where the median subject gave a response fewer than 11 times, only its median RT is drawn.
    A point that a wild RT has carried off the axis becomes a triangle at its top.

    Args:
        behaviour: See `distributions`.
        models: See `distributions`.
        shares: The quantiles.
        ellipses: Whether to draw 95% bootstrap ellipses: over subjects, or one subject's trials.
        ax: The axes to draw on. By default, new ones.
    """
    return draw_quantiles(layers_of(behaviour, models), ax, shares, ellipses)


def draw_quantiles(
    layers: Sequence[Layer],
    ax: Axes | None,
    shares: Sequence[float] = QUANTILES,
    ellipses: bool = True,
) -> Axes:
    tables = _tables(layers, shares)
    ax, hues = axes(ax), condition_colours(layers[0].conditions)
    styles, ceiling = styled(layers, marked=True), usual_times(layers, _FURTHEST_REACH)[1]
    for (layer, style), table in zip(styles, tables, strict=True):
        means = table.groupby(_POINT, sort=False)[["probability", "rt"]].mean().dropna()
        points = means.reset_index()
        if not layer.is_data:
            points = points[points["probability"] > _RAREST_PREDICTED]
            _join(ax, points[points["rt"] <= ceiling], style["linestyle"])
        for (name, correct), cell in points.groupby(_CELL, sort=False):
            look: dict[str, Any] = style | {"color": hues[name], "linestyle": "none"}
            look["markerfacecolor"] = hues[name] if correct else "white"
            near = cell["rt"] <= ceiling
            ax.plot(cell["probability"][near], cell["rt"][near], **look)
            if not near.all():
                look |= {"marker": "^", "transform": ax.get_xaxis_transform(), "clip_on": False}
                ax.plot([cell["probability"].iloc[0]], [1], **look)
    ax.margins(y=0.08)
    ax.set(xlim=(-0.04, 1.04), ylim=ax.get_ylim())
    ax.set(xlabel="Response probability", ylabel=rt_label(layers, "RT quantile"))
    if ellipses and layers[0].is_data:
        _add_ellipses(ax, layers[0], tables[0], hues, ceiling)
    legend(ax, hues, styles)
    return ax


def _tables(layers: Sequence[Layer], shares: Sequence[float]) -> list[pd.DataFrame]:
    """Each layer's points by subject, with the models' cut down to those that the data have."""
    if not layers[0].is_data:
        return [summaries.quantiles(each.subjects, shares, by_subject=True) for each in layers]
    rows = [
        (subject, name, correct, len(source.rts(name, correct)))
        for subject, source in layers[0].subjects.items()
        for name in source.conditions
        for correct in (True, False)
    ]
    counts = pd.DataFrame(rows, columns=["subject", *_CELL, "count"])
    typical = counts.groupby(_CELL)["count"].median().rename("typical")
    tables = []
    for layer in layers:
        table = summaries.quantiles(layer.subjects, sorted({*shares, 0.5}), by_subject=True)
        table = table.merge(counts, how="left").join(typical, on=_CELL)
        table["rt"] = table["rt"].mask(table["count"] == 0)  # Average over the same subjects.
        is_full = table["typical"] >= _FEWEST_FOR_ALL_QUANTILES
        tables.append(
            table[table["quantile"].isin(shares).where(is_full, table["quantile"] == 0.5)]
        )
    return tables


def _join(ax: Axes, points: pd.DataFrame, dashes: Any) -> None:
    """A line for each quantile, across the conditions."""
    for _, line in points.sort_values("probability").groupby(["correct", "quantile"]):
        ax.plot(line["probability"], line["rt"], color=NEUTRAL, linestyle=dashes, lw=0.7, zorder=1)


def _add_ellipses(
    ax: Axes, data: Layer, table: pd.DataFrame, hues: Mapping[str, Any], ceiling: float
) -> None:
    rng, (low, high) = np.random.default_rng(0), ax.get_ylim()
    opacity = min(0.13, 0.8 / len(hues))
    for (name, correct, share), points in table.groupby(_POINT, sort=False):
        centre = points[["probability", "rt"]].mean().to_numpy()
        if not centre[1] <= ceiling or (len(points) > 1 and points["rt"].count() < FEWEST_SUBJECTS):
            continue
        if len(points) > 1:
            resamples = over_subjects(points, rng)
        else:
            source = data.subjects[points["subject"].iloc[0]]
            resamples = over_trials(source, name, correct, share, rng)
        ax.add_patch(Polygon(outline(centre, resamples), color=hues[name], alpha=opacity, lw=0.6))
    room = (high - low) / 5  # A wild RT's ellipse gets no more than this.
    bottom, top = np.clip(
        ax.dataLim.intervaly + np.array([-0.1, 0.1]) * room, low - room, high + room
    )
    ax.set_ylim(max(min(bottom, low), 0), max(top, high))
