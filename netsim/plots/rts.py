"""Whole distributions of response times."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from ..results import QUANTILES
from ..results.checks import checked_count
from ..results.summaries import Behaviour, Observed
from . import bars
from .binning import bin_edges
from .key import NEUTRAL, condition_colours, legend, rt_label, styled, usual_times
from .layers import Layer, Predicted, layers_of
from .style import axes

_POINTS_ON_A_CURVE = 400


def distributions(
    behaviour: Behaviour, models: Any = None, *, bins: int = 40, ax: Axes | None = None
) -> Axes:
    """RT densities: correct responses upwards, errors downwards. Each area is a probability.

    Args:
        behaviour: Trials, drawn as points, or anything that `models` takes, drawn as lines.
            Several subjects are averaged. Bars are one standard error either way: over subjects,
            or over one subject's trials.
        models: What to draw on top: a model, a prediction, the fit of one subject or of several,
            or a list or a dict by label of those.
        bins: About how many bins span the axis, for trials and for RTs on a lattice.
        ax: The axes to draw on. By default, new ones.
    """
    layers, bins = layers_of(behaviour, models), checked_count("bins", bins)
    ax, span, hues = axes(ax), usual_times(layers), condition_colours(layers[0].conditions)
    for layer, style in styled(layers):
        for name, correct in itertools.product(layer.conditions, (True, False)):
            times, density = density_of(layer, name, correct, span, bins)
            height = density if correct else -density
            if layer.is_data:
                ax.fill_between(times, height, step="mid", color=hues[name], alpha=0.12, lw=0)
                height = np.where(density > 0, height, np.nan)
                edges = _data_edges(layer, span, bins)
                low, high = _share_bars(layer, name, correct, edges[:-1], edges[1:])
                scale = np.sign(height) / np.diff(edges)
                bars.draw_bars(ax, times, (low * scale, high * scale), hues[name])
            look: dict[str, Any] = style | {"color": hues[name], "markersize": 3}
            if density.any():
                ax.plot(times, height, **look)
    ax.axhline(0, color=NEUTRAL, linewidth=0.6)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda height, _: f"{abs(height):g}"))
    ax.set(xlim=span, xlabel=rt_label(layers), ylabel="Density (errors downwards)")
    legend(ax, hues, styled(layers))
    return ax


def cdfs(behaviour: Behaviour, models: Any = None, *, ax: Axes | None = None) -> Axes:
    """Defective CDFs: each rises to the chance of its response. Errors are open or paler.

    Trials are marked where the curve passes .1, .3, .5, .7 and .9 of its height.
    See `distributions` for the arguments.
    """
    layers = layers_of(behaviour, models)
    ax, span, hues = axes(ax), usual_times(layers), condition_colours(layers[0].conditions)
    times = np.linspace(*span, _POINTS_ON_A_CURVE)
    for layer, style in styled(layers):
        for name, correct in itertools.product(layer.conditions, (True, False)):
            below = _mean_cdf(layer, name, correct, np.append(times, np.inf))
            if not below[-1] > 0:
                continue
            look: dict[str, Any] = style | {"color": hues[name]}
            if layer.is_data:
                marks = np.searchsorted(below[:-1], np.multiply(QUANTILES, below[-1]))
                look["markevery"] = [k for k in marks if 0 < k < len(times)]
                look["markerfacecolor"] = hues[name] if correct else "white"
                marked = times[look["markevery"]]
                ends = _share_bars(layer, name, correct, np.full(len(marked), -np.inf), marked)
                bars.draw_bars(ax, marked, ends, hues[name])
            elif not correct:
                look["alpha"] = 0.55
            ax.plot(times, below[:-1], **look)
    ax.set(xlim=span, ylim=(-0.02, 1.02), xlabel=rt_label(layers), ylabel="Cumulative probability")
    legend(ax, hues, styled(layers))
    return ax


def _mean(layer: Layer, condition: str, curve_of: Callable[[Any], Any]) -> Any:
    sources = layer.subjects.values()
    return np.mean([curve_of(each) for each in sources if condition in each.conditions], axis=0)


def _mean_cdf(layer: Layer, condition: str, correct: bool, times: Any) -> Any:
    return _mean(layer, condition, lambda source: source.cdf(times, condition, correct))


def _share_bars(data: Layer, condition: str, correct: bool, starts: Any, ends: Any) -> bars.Ends:
    """For the share of the trials that have such a response within each span of time."""
    having = [each for each in data.subjects.values() if condition in each.conditions]
    shares = [s.cdf(ends, condition, correct) - s.cdf(starts, condition, correct) for s in having]
    if len(having) > 1:
        return bars.over_subjects(shares)
    return bars.of_shares(shares[0], having[0].trials(condition))


def _data_edges(data: Layer, span: tuple[float, float], bins: int) -> Any:
    observed: list[Observed] = list(data.subjects.values())
    rts = np.concatenate([each.rts(name) for each in observed for name in each.conditions])
    return bin_edges(span, bins, rts)


def density_of(
    layer: Layer, condition: str, correct: bool, span: tuple[float, float], bins: int
) -> tuple[Any, Any]:
    """Times and the density at each. For trials, and on a lattice, that is a histogram's."""
    if layer.is_data:
        edges = _data_edges(layer, span, bins)
        return _slope(edges, _mean_cdf(layer, condition, correct, edges))
    times = np.linspace(*span, _POINTS_ON_A_CURVE)

    def curve_of(source: Predicted) -> Any:
        lattice = source.lattice(condition)
        edges = times if lattice is None else bin_edges(span, bins, lattice)
        return np.interp(times, *_slope(edges, source.cdf(edges, condition, correct)))

    return times, _mean(layer, condition, curve_of)


def _slope(edges: Any, below: Any) -> tuple[Any, Any]:
    return (edges[1:] + edges[:-1]) / 2, np.diff(below) / np.diff(edges)
