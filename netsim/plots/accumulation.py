"""What happens inside an accumulator, or inside a race, over the course of a trial."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..errors import ModelError, unknown
from ..model import Bounds, EvidenceNode, Expr, Network, Race, Runner, maximum, walk
from ..results.recording import record
from .key import NEUTRAL, condition_colours, legend
from .layers import network_of
from .style import axes, literal

_TRIALS_IN_A_MEAN = 1000
_PILOT_TRIALS = 40
_ROLES = {"right response": "-", "distractor's response": "--", "wrong response": ":"}


class _Chosen(NamedTuple):
    network: Network
    nodes: list[EvidenceNode]  # One, or all the runners of a race.
    hues: dict[str, Any]

    def role(self, node: EvidenceNode, name: str) -> str:
        """What a runner stands for in the named condition."""
        (condition,), (right, lured, wrong) = self.network.select(name), _ROLES
        if len(self.nodes) == 1 or node.name == condition.correct:
            return right
        return lured if node.name == condition.distractor else wrong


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
        model: Any model with an accumulator or a runner, or a fit of one.
        conditions: Names of its conditions. By default, all of them.
        accumulator: Which one. By default, the one that responds, or all the runners of a race.
        until: The end of the time axis. By default, when most trials have decided.
        ax: The axes to draw on. By default, new ones.
    """
    network, nodes, hues = chosen = _chosen(model, accumulator, conditions)
    if until is None:
        ended = {"outcome": reduce(maximum, [abs(node.outcome) for node in nodes])}
        pilot = record(network, ended, list(hues), trials=_PILOT_TRIALS, seed=0)
        ends = pilot[pilot["outcome"] == 0].groupby(["condition", "trial"])["time"].max()
        until = ends.quantile(0.8) if len(ends) else None
    ax = axes(ax)
    for name, hue in hues.items():
        for node in nodes:
            look: dict[str, Any] = {"color": hue, "linestyle": _ROLES[chosen.role(node, name)]}
            ax.plot(*_mean_drift(chosen, node, name, until), linewidth=1.6, **look)
    return _finished(ax, chosen, "Drift")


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
    """The evidence of some `trials` in each condition, each up to its end, and the bounds.

    The same `seed` gives the same paths. See `drift` for the other arguments.
    """
    network, nodes, hues = chosen = _chosen(model, accumulator, conditions)
    watched: dict[str, Expr] = {}
    for k, node in enumerate(nodes):
        bound = node.threshold if isinstance(node, Runner) else node.separation / 2
        watched |= {f"evidence{k}": node.evidence, f"outcome{k}": node.outcome, f"bound{k}": bound}
    table = record(network, watched, list(hues), trials=trials, until=until, seed=seed)
    table = table[table["time"] >= 0]
    ax, latest = axes(ax), 0.0
    for (name, _), trial in table.groupby(["condition", "trial"], sort=False):
        times = trial["time"].to_numpy()
        evidence, outcomes, bounds = trial[[*watched]].to_numpy().reshape(len(times), -1, 3).T
        last = np.argmax(outcomes.any(axis=0)) if outcomes.any() else len(times) - 1
        for k, node in enumerate(nodes):
            path = np.where(outcomes[k], outcomes[k] * bounds[k], evidence[k])[: last + 1]
            look: dict[str, Any] = {"linewidth": 0.8, "alpha": 0.8, "marker": "o", "markersize": 4}
            look |= {"color": hues[name], "linestyle": _ROLES[chosen.role(node, name)]}
            ax.plot(times[: last + 1], path, markevery=[last] if outcomes[k, last] else [], **look)
        latest = max(latest, times[last])
    _draw_bounds(ax, chosen, table[table["time"] <= (1.05 * latest if until is None else until)])
    return _finished(ax, chosen, "Evidence")


def _draw_bounds(ax: Axes, chosen: _Chosen, table: pd.DataFrame) -> None:
    for k, node in enumerate(chosen.nodes):
        bounds = table.pivot_table(f"bound{k}", "time", "condition")
        is_shared = np.allclose(bounds, bounds.iloc[:, :1])
        for name in bounds.columns[: 1 if is_shared else None]:
            hue = NEUTRAL if is_shared else chosen.hues[name]
            for side in (1,) if isinstance(node, Runner) else (1, -1):
                ax.plot(side * bounds[name].dropna(), color=hue)


def _mean_drift(
    chosen: _Chosen, node: EvidenceNode, condition: str, until: float | None
) -> tuple[Any, Any]:
    """Times from 0 and the drift. Activations hold for a step, so they give a point a step."""
    network = chosen.network
    watched = {"drift": node.drift, "step": network.step}
    shown = list(chosen.hues) if network.has_memory else condition  # A memory depends on the mix.
    course = record(network, watched, shown, trials=_TRIALS_IN_A_MEAN, until=until, seed=0)
    course = course[(course["time"] >= 0) & (course["condition"] == condition)]
    moments = course["time"]
    if any(read.op == "activation" for read in walk([node.drift])):
        moments = np.ceil(moments / course["step"] - 1e-6)
    points = course.groupby(moments.to_numpy()).agg({"time": "max", "drift": "mean"})
    return points["time"], points["drift"]


def _chosen(model: Any, name: str | None, conditions: str | Sequence[str] | None) -> _Chosen:
    network = network_of(model)
    if not network.accumulators:
        raise ModelError(f"{network.name} has no accumulator. ns.record gives its activations.")
    if name and name not in network.accumulators:
        raise unknown("accumulator", name, network.accumulators)
    rule, names = network.response, [name or next(iter(network.accumulators))]
    if not name and isinstance(rule, Bounds | Race):
        names = [rule.accumulator] if isinstance(rule, Bounds) else list(rule.names)
    hues = condition_colours([condition.name for condition in network.select(conditions)])
    return _Chosen(network, [network.accumulators[each] for each in names], hues)


def _finished(ax: Axes, chosen: _Chosen, quantity: str) -> Axes:
    ax.axhline(0, color="0.7", linewidth=0.6, zorder=0)
    ax.margins(x=0)
    ax.set(xlabel=literal(f"Decision time ({chosen.network.unit})"), ylabel=quantity)
    shown = {chosen.role(node, name) for node in chosen.nodes for name in chosen.hues}
    styles = [(role, {"linestyle": dashes}) for role, dashes in _ROLES.items() if role in shown]
    legend(ax, chosen.hues, styles)
    return ax
