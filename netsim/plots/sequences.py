"""Behaviour by the trial before."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data import Source, as_trials
from ..errors import ModelError, unknown
from ..results import sequential as summaries
from ..results.simulation import simulate
from ..results.summaries import Subjects
from .bars import draw_bars
from .key import NEUTRAL, condition_colours, legend, styled
from .layers import Layer, by_subject, labelled, network_of, relabelled
from .style import axes, level_name, literal

_SIMULATED_TRIALS = 200_000  # A model's line then wavers by about a millisecond.
_SHOWN = " shown"  # Keeps the data's name for each condition, where a fit has another.


def sequential(
    trials: Source,
    models: Any = None,
    *,
    previous: str = "condition",
    by: str | None = "condition",
    measure: Literal["mean_correct_rt", "accuracy"] = "mean_correct_rt",
    seed: int | None = 0,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """A `measure` against the `previous` trial's condition or accuracy, with a line for each `by`.

    Args:
        trials: People's or simulated trials, with a column `trial`.
        models: A model or a fit, or a list or dict of them. Each is simulated many times on the
            trials' own order, and drawn as lines.
        previous: A column of the trial before, such as "condition" or "correct".
        by: A column of this trial, or None for one line.
        measure: "mean_correct_rt" or "accuracy".
        seed: The seed of those simulations.
        ax: The axes to draw on. By default, new ones.
        **options: Those of `ns.sequential`: `min_rt`, `max_rt`, `after_errors` and `within`.
    """
    data, known = as_trials(trials), ("min_rt", "max_rt", "after_errors", "within")
    unit = data.attrs.get("unit", "s")
    labels = {"mean_correct_rt": f"Mean correct RT ({unit})", "accuracy": "Accuracy"}
    if measure not in labels:
        raise unknown("measure", measure, labels)
    for name in options.keys() - known:
        raise unknown("option", name, known)
    if not (isinstance(previous, str) and isinstance(by, str | None)):
        raise ModelError("previous and by each name one column. ns.sequential takes several.")

    def summary(table: pd.DataFrame) -> pd.DataFrame:
        """The cells, each with its level of the trial before and the name of its line."""
        cells = summaries.sequential(table, previous, [by] if by else [], **options)
        rows = [level_name(previous, level) for level in cells.iloc[:, 0]]
        lines = [level_name(by, level) if by else "" for level in cells.iloc[:, 1]]
        return cells.assign(row=rows, line=lines)

    layers, tables = [Layer("data", Subjects(), unit, is_data=True)], [summary(data)]
    for label, model in labelled(models):
        layers.append(Layer(label, Subjects(), unit))
        tables.append(summary(_simulated(label, model, data, seed)))
    ax, levels = axes(ax, (4.6 if len(layers) == 1 else 6.4, 3.8)), tables[0]["row"].unique()
    hues = condition_colours(tables[0]["line"].unique().tolist()) if by else {"": NEUTRAL}
    for (layer, style), table in zip(styled(layers), tables, strict=True):
        for name, hue in hues.items():
            line = table[table["line"] == name].set_index("row").reindex(levels)
            means, errors = line[[measure, f"{measure}_se"]].to_numpy(float).T
            ax.plot(means, color=hue, **style)
            if layer.is_data:
                draw_bars(ax, np.arange(len(levels)), (means - errors, means + errors), hue)
    ax.set_xticks(range(len(levels)), [literal(level) for level in levels])
    before = "Previous trial" if previous in ("condition", "correct") else f"Previous {previous}"
    ax.set(xlabel=literal(before), ylabel=literal(labels[measure]), xlim=(-0.4, len(levels) - 0.6))
    legend(ax, hues, styled(layers), beside=len(layers) > 1)  # Lines then fill the axes.
    return ax


def _simulated(label: str, model: Any, data: pd.DataFrame, seed: int | None) -> pd.DataFrame:
    """Many copies of each subject, with the subject's own fit if there is one."""
    data = data.assign(subject=data.get("subject", ""), **{_SHOWN: data["condition"]})
    fits, copies = by_subject(model), -(-_SIMULATED_TRIALS // len(data))
    seeds, parts = np.random.default_rng(seed).integers(2**63, size=len(fits)).tolist(), []
    for (subject, fit), own_seed in zip(fits.items(), seeds, strict=True):
        own = data if subject == "" else data[data["subject"] == str(subject)]
        if network_of(fit).unit != data.attrs.get("unit", "s"):
            raise ModelError(
                f"{label} counts time in {network_of(fit).unit}, and the trials do not."
            )
        if len(own):
            tiled = relabelled(fit, own).iloc[np.tile(np.arange(len(own)), copies)]
            names = (
                tiled["subject"].astype(str) + "/" + np.arange(copies).repeat(len(own)).astype(str)
            )
            parts.append(
                simulate(network_of(fit), sequence=tiled.assign(subject=names), seed=own_seed)
            )
    if not parts:
        raise ModelError(f"{label} has no fit of any of these subjects.")
    simulated = pd.concat(parts, ignore_index=True)
    return simulated.assign(
        condition=simulated.pop(_SHOWN), subject=simulated["subject"].astype(str)
    )
