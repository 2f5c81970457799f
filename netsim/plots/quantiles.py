"""Quantile probability functions, as in White, Ratcliff & Starns (2011)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.transforms import Transform, offset_copy

from ..results import QUANTILES, summaries
from ..results.summaries import Behaviour
from . import bars
from .ellipses import FEWEST_SUBJECTS, outline, over_subjects, over_trials
from .key import NEUTRAL, condition_colours, legend, rt_label, styled, usual_times
from .layers import Layer, layers_of
from .probability_axis import FLAWLESS, scale_probabilities
from .style import axes

_FEWEST_FOR_ALL_QUANTILES = 11
_RAREST_PREDICTED = 1e-4
_FURTHEST_REACH = 4
_SIDESTEP, _WIDEST_SPREAD = 10, 30  # Points. With the axis to themselves they spread further.
_SPREAD_ALONE = 5
_CELL = ["condition", "correct"]
_POINT = [*_CELL, "quantile"]


def quantile_probability(
    behaviour: Behaviour,
    models: Any = None,
    *,
    shares: Sequence[float] = QUANTILES,
    ellipses: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """RT quantiles against the chance of the response. Errors are the open points.

    Where the median subject gave a response fewer than 11 times, only its median RT is drawn.
    Where the points crowd near 0 and 1, the axis of probability is stretched into logits.
    A point that a wild RT has carried off the axis becomes a triangle at its top.

    Args:
        behaviour: See `distributions`.
        models: See `distributions`.
        shares: The quantiles.
        ellipses: Whether the data get 95% bootstrap ellipses in place of their error bars.
        ax: The axes to draw on. By default, new ones.
    """
    return draw_quantiles(layers_of(behaviour, models), ax, shares, ellipses)


def draw_quantiles(
    layers: Sequence[Layer],
    ax: Axes | None,
    shares: Sequence[float] = QUANTILES,
    ellipses: bool = False,
) -> Axes:
    tables = _tables(layers, shares)
    ax, hues = axes(ax), condition_colours(layers[0].conditions)
    styles, ceiling = styled(layers, marked=True), usual_times(layers, _FURTHEST_REACH)[1]
    sidesteps = _sidesteps(ax, tables)
    for (layer, style), table in zip(styles, tables, strict=True):
        means = table.groupby(_POINT, sort=False)[["probability", "rt"]].mean().dropna()
        points = means.reset_index()
        if not layer.is_data:
            points = points[points["probability"] > _RAREST_PREDICTED]
            is_joined = (points["rt"] <= ceiling) & ~points["condition"].isin(sidesteps)
            _join(ax, points[is_joined], style["linestyle"])
        for (name, correct), cell in points.groupby(_CELL, sort=False):
            look: dict[str, Any] = style | {"color": hues[name], "linestyle": "none"}
            look["markerfacecolor"] = hues[name] if correct else "white"
            near = cell["rt"] <= ceiling
            (marks,) = ax.plot(cell["probability"][near], cell["rt"][near], **look)
            marks.set_transform(sidesteps.get(name, ax.transData))
            if not near.all():
                look |= {"marker": "^", "transform": ax.get_xaxis_transform(), "clip_on": False}
                ax.plot([cell["probability"].iloc[0]], [1], **look)
    ax.margins(y=0.08)
    low, high = ax.get_ylim()
    if layers[0].is_data:
        if ellipses:
            _add_ellipses(ax, layers[0], tables[0], hues, ceiling)
        else:
            _add_bars(ax, layers[0], tables[0], hues, ceiling, sidesteps)
        room = (high - low) / 5  # The bar or the ellipse of a wild RT gets no more than this.
        reached = ax.dataLim.intervaly + np.array([-0.1, 0.1]) * room
        low, high = np.clip(reached, [max(low - room, 0), high], [max(low, 0), high + room])
    ax.set(ylim=(low, high), ylabel=rt_label(layers, "RT quantile"))
    scale_probabilities([ax])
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


def _sidesteps(ax: Axes, tables: Sequence[pd.DataFrame]) -> dict[str, Transform]:
    """Conditions with no errors would cover each other, so they are drawn side by side."""
    accuracy, *others = (
        table[table["correct"]].groupby("condition", sort=False)["probability"].mean()
        for table in tables
    )
    if len(names := accuracy.index[accuracy >= FLAWLESS]) < 2:
        return {}
    places = np.linspace(-0.5, 0.5, len(names)) * min(_SIDESTEP * (len(names) - 1), _WIDEST_SPREAD)
    places *= _SPREAD_ALONE if pd.concat([accuracy, *others]).min() >= FLAWLESS else 1
    figure: Any = ax.figure
    shifts = (offset_copy(ax.transData, figure, x, units="points") for x in places)
    return dict(zip(names, shifts, strict=True))


def _join(ax: Axes, points: pd.DataFrame, dashes: Any) -> None:
    """A line for each quantile, across the conditions."""
    for _, line in points.sort_values("probability").groupby(["correct", "quantile"]):
        ax.plot(line["probability"], line["rt"], color=NEUTRAL, linestyle=dashes, lw=0.7, zorder=1)


def _add_bars(
    ax: Axes, data: Layer, table: pd.DataFrame, hues: Mapping[str, Any], ceiling: float,
    sidesteps: Mapping[str, Transform],
) -> None:  # fmt: skip
    """A response's quantiles share its probability, so only the middle one gets a bar across."""
    for (name, correct), cell in table.groupby(_CELL, sort=False):
        rts = cell.pivot(index="subject", columns="quantile", values="rt")
        chances = cell.groupby("subject")["probability"].first()
        if len(rts) > 1:
            upright, across = bars.over_subjects(rts), bars.over_subjects(chances)
        else:
            source = data.subjects[rts.index[0]]
            upright = bars.of_quantiles(source, name, correct, rts.columns)
            across = bars.of_shares(chances, len(source.rts(name)))
        heights = rts.mean().where(lambda mean: mean <= ceiling)
        bars.draw_bars(ax, np.where(heights.isna(), np.nan, chances.mean()), upright, hues[name])
        bars.draw_bars(ax, [heights.iloc[len(heights) // 2]], across, hues[name], is_upright=False)
        for drawn in ax.collections[-2:]:
            drawn.set_transform(sidesteps.get(name, ax.transData))


def _add_ellipses(
    ax: Axes, data: Layer, table: pd.DataFrame, hues: Mapping[str, Any], ceiling: float
) -> None:
    rng, opacity = np.random.default_rng(0), min(0.13, 0.8 / len(hues))
    for (name, correct, share), points in table.groupby(_POINT, sort=False):
        centre = points[["probability", "rt"]].mean().to_numpy()
        if not centre[1] <= ceiling or (len(points) > 1 and points["rt"].count() < FEWEST_SUBJECTS):
            continue
        if len(points) > 1:
            resamples = over_subjects(points, rng)
        else:
            source = data.subjects[points["subject"].iloc[0]]
            resamples = over_trials(source, name, correct, share, rng)
        edge = np.clip(outline(centre, resamples), 0, [1, np.inf])
        ax.add_patch(Polygon(edge, color=hues[name], alpha=opacity, lw=0.6))
