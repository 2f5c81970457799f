"""What happens inside an accumulator over the course of a trial."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import ModelError, unknown
from ..model import Accumulator, Bounds, Network, walk
from ..results.recording import record
from .key import NEUTRAL, condition_colours, legend
from .layers import network_of
from .style import axes, literal

_TRIALS_IN_A_MEAN = 1000
_PILOT_TRIALS = 40


def drift(
    model: Any,
    conditions: str | Sequence[str] | None = None,
    *,
    accumulator: str | None = None,
    until: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The drift over time in each condition. Where it varies, the mean of 1,000 trials.

    Args:
        model: Any model with an accumulator, or a fit of one.
        conditions: Names of its conditions. By default, all of them.
        accumulator: Which one. By default, the one that responds.
        until: The end of the time axis. By default, when most trials have decided.
        ax: The axes to draw on. By default, new ones.
    """
    network, node, hues = _chosen(model, accumulator, conditions)
    if until is None:
        pilot = record(network, {"outcome": node.outcome}, list(hues), trials=_PILOT_TRIALS, seed=0)
        ends = pilot[pilot["outcome"] == 0].groupby(["condition", "trial"])["time"].max()
        until = ends.quantile(0.8) if len(ends) else None
    ax = axes(ax)
    for name, hue in hues.items():
        ax.plot(*_mean_drift(network, node, name, until), color=hue, linewidth=1.6)
    return _finished(ax, network, "Drift", hues)


def paths(
    model: Any,
    conditions: str | Sequence[str] | None = None,
    *,
    accumulator: str | None = None,
    trials: int = 5,
    until: float | None = None,
    seed: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """The evidence of some `trials` in each condition, each up to its bound, and the bounds.

    The same `seed` gives the same paths. See `drift` for the other arguments.
    """
    network, node, hues = _chosen(model, accumulator, conditions)
    watched = {"evidence": node.evidence, "outcome": node.outcome, "bound": node.separation / 2}
    table = record(network, watched, list(hues), trials=trials, until=until, seed=seed)
    table = table[table["time"] >= 0]
    ax, latest = axes(ax), 0.0
    for (name, _), trial in table.groupby(["condition", "trial"], sort=False):
        times, evidence, outcome, bound = trial[["time", *watched]].to_numpy().T
        last = np.argmax(outcome != 0) if outcome.any() else len(times) - 1
        path = np.where(outcome, outcome * bound, evidence)[: last + 1]
        ends = [last] if outcome.any() else []
        look: dict[str, Any] = {"linewidth": 0.8, "alpha": 0.8, "marker": "o", "markersize": 4}
        ax.plot(times[: last + 1], path, color=hues[name], markevery=ends, **look)
        latest = max(latest, times[last])
    shown = table[table["time"] <= (1.05 * latest if until is None else until)]
    bounds = shown.pivot_table("bound", "time", "condition")
    is_shared = np.allclose(bounds, bounds.iloc[:, :1])
    for name in bounds.columns[: 1 if is_shared else None]:
        for side in (1, -1):
            ax.plot(side * bounds[name].dropna(), color=NEUTRAL if is_shared else hues[name])
    return _finished(ax, network, "Evidence", hues)


def _mean_drift(
    network: Network, node: Accumulator, condition: str, until: float | None
) -> tuple[Any, Any]:
    """Times from 0 and the drift. Activations hold for a step, so they give a point a step."""
    watched = {"drift": node.drift, "step": network.step}
    course = record(network, watched, condition, trials=_TRIALS_IN_A_MEAN, until=until, seed=0)
    course = course[course["time"] >= 0]
    moments = course["time"]
    if any(read.op == "activation" for read in walk([node.drift])):
        moments = np.ceil(moments / course["step"] - 1e-6)
    points = course.groupby(moments.to_numpy()).agg({"time": "max", "drift": "mean"})
    return points["time"], points["drift"]


def _chosen(
    model: Any, name: str | None, conditions: str | Sequence[str] | None
) -> tuple[Network, Accumulator, dict[str, Any]]:
    network = network_of(model)
    if not network.accumulators:
        raise ModelError(f"{network.name} has no accumulator. ns.record gives its activations.")
    responding = network.response.accumulator if isinstance(network.response, Bounds) else None
    name = name or responding or next(iter(network.accumulators))
    if name not in network.accumulators:
        raise unknown("accumulator", name, network.accumulators)
    hues = condition_colours([condition.name for condition in network.select(conditions)])
    return network, network.accumulators[name], hues


def _finished(ax: Axes, network: Network, quantity: str, hues: dict[str, Any]) -> Axes:
    ax.axhline(0, color="0.7", linewidth=0.6, zorder=0)
    ax.margins(x=0)
    ax.set(xlabel=literal(f"Decision time ({network.unit})"), ylabel=quantity)
    legend(ax, hues)
    return ax
