"""How accuracy and the congruency effect change from fast responses to slow ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes

from ..errors import ModelError, unknown
from ..results import QUANTILES, summaries
from ..results.summaries import Behaviour
from . import bars
from .comparisons import share_scales
from .key import NEUTRAL, condition_colours, legend, rt_label, styled
from .layers import Layer, layers_of
from .quantiles import draw_quantiles
from .style import axes, literal, panels

_CONGRUENCY = ("congruent", "incongruent")


def conditional_accuracy(
    behaviour: Behaviour, models: Any = None, *, bins: int = 5, ax: Axes | None = None
) -> Axes:
    """Accuracy in `bins` equally full bins of RT, each at its median RT.

    See `distributions` for the other arguments.
    """
    return _draw_accuracy(layers_of(behaviour, models), ax, bins)


def delta(
    behaviour: Behaviour,
    models: Any = None,
    *,
    conditions: tuple[str, str] = _CONGRUENCY,
    shares: Sequence[float] = QUANTILES,
    ax: Axes | None = None,
) -> Axes:
    """How much slower the second of two `conditions` is, at each quantile of correct RT.

    Conditions that a fit has split, such as "congruent, narrow", get a line for each level.
    `shares` are the quantiles. See `distributions` for the other arguments.
    """
    return _draw_delta(layers_of(behaviour, models), ax, conditions, shares)


def overview(
    behaviour: Behaviour,
    models: Any = None,
    *,
    conditions: tuple[str, str] = _CONGRUENCY,
    ax: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Quantile probability, conditional accuracy and, given both `conditions`, a delta plot.

    Each of several models gets a row of its own. `ax` has axes for each panel, row by row; given
    only one row, the models share it. See `distributions` for the other arguments.
    """
    first, *others = layers = layers_of(behaviour, models)
    has_delta = conditions != _CONGRUENCY or bool(_pairs(first.conditions, conditions))
    count = 2 + has_delta
    if ax is not None and (isinstance(ax, Axes) or len(ax) < count):
        raise ModelError(f"This overview has {count} panels: give ax a list of {count} axes.")
    if len(others) < 2 or (ax is not None and len(ax) < count * len(others)):
        row = panels(count, size=(4.0, 3.6)) if ax is None else list(ax[:count])
        _draw_row(layers, row, conditions, has_key=True)
        return row
    total = count * len(others)
    table = panels(total, count, size=(4.0, 2.6)) if ax is None else list(ax[:total])
    for k, layer in enumerate(others):
        row = table[k * count :][:count]
        _draw_row([first, replace(layer, label="model")], row, conditions, has_key=not k)
        row[0].set_title(literal(layer.label), loc="left", weight="bold", size=11)
    for column in range(count):
        share_scales(table[column::count])
    for panel in table[:-count]:
        panel.set_xlabel("")
    return table


def _draw_row(
    layers: Sequence[Layer], row: Sequence[Axes], conditions: tuple[str, str], has_key: bool
) -> None:
    draw_quantiles(layers, row[0])
    _draw_accuracy(layers, row[1])
    for last in row[2:]:
        _draw_delta(layers, last, conditions)
    for panel in row:
        if repeated := panel.get_legend():
            repeated.remove()
    if has_key:
        legend(row[1], condition_colours(layers[0].conditions), styled(layers, marked=True))
        for last in row[2:]:
            legend(last, _level_colours(layers, conditions))


def _draw_accuracy(layers: Sequence[Layer], ax: Axes | None, bins: int = 5) -> Axes:
    tables = [summaries.conditional_accuracy(layer.subjects, bins) for layer in layers]
    ax, hues = axes(ax), condition_colours(layers[0].conditions)
    for (_, style), table in zip(styled(layers), tables, strict=True):
        for name, line in table.dropna().groupby("condition", sort=False):
            ax.plot(line["rt"], line["accuracy"], color=hues[name], **style)
    if (data := layers[0]).is_data:
        own = summaries.conditional_accuracy(data.subjects, bins, by_subject=True)
        for name, line in tables[0].groupby("condition", sort=False):
            ends = bars.of_accuracy(data, name, own[own["condition"] == name])
            bars.draw_bars(ax, line["rt"], ends, hues[name])
    low = min(ax.get_ylim()[0], 0.9)
    ax.set(xlabel=rt_label(layers), ylabel="Accuracy", ylim=(low, 1 + 0.04 * (1 - low)))
    legend(ax, hues, styled(layers))
    return ax


def _draw_delta(
    layers: Sequence[Layer],
    ax: Axes | None,
    conditions: tuple[str, str],
    shares: Sequence[float] = QUANTILES,
) -> Axes:
    if len(conditions) != 2:
        raise ModelError(f"A delta plot needs a pair of conditions, not {conditions!r}.")
    known, hues = layers[0].conditions, _level_colours(layers, conditions)
    if not hues:
        raise unknown("condition", next(name for name in conditions if name not in known), known)
    ax = axes(ax)
    for layer, style in styled(layers):
        for level, pair in _pairs(layer.conditions, conditions).items():
            line = summaries.delta(layer.subjects, pair, shares)
            ax.plot(line["rt"], line["delta"], color=hues[level], **style)
            if layer.is_data:
                bars.draw_bars(ax, line["rt"], bars.of_delta(layer, pair, shares), hues[level])
    ax.locator_params(axis="x", nbins=5)
    ax.axhline(0, color="0.7", linewidth=0.6, zorder=0)
    difference = f"{conditions[1]} − {conditions[0]} ({layers[0].unit})"
    ax.set(xlabel=rt_label(layers, "Mean of the two quantiles"), ylabel=literal(difference))
    legend(ax, hues, styled(layers))
    return ax


def _pairs(names: Sequence[str], conditions: tuple[str, str]) -> dict[str, tuple[str, str]]:
    """The two conditions at each level by which a fit split them, or at the one level ""."""
    first, second = conditions
    endings = [name.removeprefix(first) for name in names if f"{name}, ".startswith(f"{first}, ")]
    return {
        ending.removeprefix(", "): (first + ending, second + ending)
        for ending in endings
        if second + ending in names
    }


def _level_colours(layers: Sequence[Layer], conditions: tuple[str, str]) -> dict[str, Any]:
    """Each level has the colour of its second condition, and a lone level has none."""
    pairs, hues = _pairs(layers[0].conditions, conditions), condition_colours(layers[0].conditions)
    return {level: hues[pair[1]] if len(pairs) > 1 else NEUTRAL for level, pair in pairs.items()}
