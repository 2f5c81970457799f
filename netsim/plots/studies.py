"""Figures of whole studies: comparisons, recoveries and sweeps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analyses.comparison import Comparison
from ..analyses.recovery import Recovery
from ..errors import ModelError, unknown
from .style import DASHES, PALETTE, axes, colours, grid, literal

_SWEEP_COLUMNS = ("model", "condition", "measure", "value", "note", "failure")
_WIDEST_LINEAR = 100


def criteria(comparison: Comparison, criterion: str = "bic", *, ax: Axes | None = None) -> Axes:
    """How far each model falls behind each subject's best, by "bic", "aic" or "cv_loglik"."""
    if criterion not in ("aic", "bic", "cv_loglik"):
        raise unknown("criterion", criterion, ["aic", "bic", "cv_loglik"])
    table, labels = comparison.table(), list(comparison.fits)
    loss = table[criterion] * (-1 if criterion == "cv_loglik" else 1)
    behind = loss - loss.groupby(table["subject"]).transform("min")
    ax = axes(ax, (5.5, 1.2 + 0.55 * len(labels)))
    for place, (label, colour) in enumerate(colours(labels).items()):
        own = behind[table["model"] == label].dropna().to_numpy()
        heights = place + np.linspace(-0.25, 0.25, len(own) + 2)[1:-1]
        ax.plot(own, heights, "o", color=colour, alpha=0.6, markersize=4, clip_on=False)
    if behind.max() > _WIDEST_LINEAR:
        ax.set_xscale("symlog", linthresh=10)
        ax.xaxis.set_major_formatter("{x:g}")
    name = "Cross-validated log likelihood" if criterion == "cv_loglik" else criterion.upper()
    ax.set(xlabel=f"{name}: distance from the subject's best model", xlim=(0, None))
    ax.set_yticks(range(len(labels)), map(literal, labels))
    ax.set_ylim(len(labels) - 0.5, -0.5)
    return ax


def frequencies(comparison: Comparison, criterion: str = "bic", *, ax: Axes | None = None) -> Axes:
    """The share of the population that follows each model, and its protected exceedance."""
    table = comparison.group(criterion).dropna(subset="frequency")
    if table.empty:
        raise ModelError("Frequencies need a comparison of several models on several subjects.")
    ax, hues = axes(ax, (5.5, 1.2 + 0.55 * len(table))), colours(comparison.fits)
    places, shades = range(len(table)), [hues[label] for label in table["model"]]
    ax.barh(places, table["frequency"], 0.6, xerr=table["frequency_sd"], color=shades)
    ax.axvline(1 / len(table), color=PALETTE[-1], linestyle=":", linewidth=1)
    ax.set_yticks(places, map(literal, table["model"]))
    ax.set(xlabel="Frequency in the population", xlim=(0, 1), ylim=(len(table) - 0.5, -0.5))
    beside = ax.secondary_yaxis("right", ylabel="Protected\nexceedance")
    beside.set_yticks(places, [f"{each:.3f}" for each in table["protected_exceedance"]])
    beside.tick_params(length=0)
    beside.spines["right"].set_visible(False)
    return ax


def recovery(
    result: Recovery, model: str | None = None, *, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """Estimates against true values, with a panel for each parameter of one `model`."""
    labels = list(result.estimates["model"].unique())
    if model not in (None, *labels):
        raise unknown("recovered model", model, labels)
    table = result.estimates[result.estimates["model"] == (model or labels[0])]
    groups = table.groupby("parameter", sort=False)
    panels = grid(ax, groups.ngroups, (2.7, 2.6))
    for panel, (name, part) in zip(panels, groups, strict=True):
        panel.plot(part["true"], part["value"], "o", color=PALETTE[0], markersize=4, alpha=0.7)
        ends = np.quantile(part[["true", "value"]], [0, 1])
        panel.plot(ends, ends, color=PALETTE[-1], linewidth=0.8, zorder=0)
        panel.set(title=literal(name), xlabel="True", ylabel="Estimated")
        panel.locator_params(nbins=3)
    return panels


def confusion(result: Recovery, *, ax: Axes | None = None) -> Axes:
    """How often each model has the best BIC on each model's data."""
    table = result.confusion().set_index("generator")
    ax = axes(ax, (2.2 + 0.9 * len(table), 1.4 + 0.7 * len(table)))
    ax.imshow(table, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(table.to_numpy()):
        colour = "white" if share > 0.6 else "black"
        ax.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
    ax.set_xticks(range(len(table)), map(literal, table.columns))
    ax.set_yticks(range(len(table)), map(literal, table.index))
    ax.set(xlabel="Best model", ylabel="Generating model")
    return ax


def sweep(
    table: pd.DataFrame, measures: Sequence[str] | None = None, *, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """A panel for each measure of `ns.sweep`'s table, against the first swept parameter.

    Colours are conditions or fitted models. Line styles are the other swept parameters' values.
    """
    swept, *others = [column for column in table if column not in _SWEEP_COLUMNS]
    table = table.dropna(subset="value").sort_values(swept, kind="stable")
    known = list(table["measure"].unique())
    for measure in set(measures or ()) - set(known):
        raise unknown("measure", measure, known)
    silent = table.loc[table["measure"] == "no_response", "value"].max() < 0.001
    measures = measures or [each for each in known if not (silent and each == "no_response")]
    series = table["condition"].fillna(table["model"])
    variants = pd.Series("", table.index)
    for name in others:
        variants += table[name].map(f", {name} {{:g}}".format)
    hues, dashes = colours(series), dict(zip(variants.unique(), DASHES * len(table), strict=False))
    panels, named = grid(ax, len(measures), (3.2, 2.6)), set()
    for panel, measure in zip(panels, measures, strict=True):
        own = table[table["measure"] == measure]
        for (name, variant), part in own.groupby([series, variants], sort=False):
            label = None if (name, variant) in named else literal(f"{name}{variant}")
            look: dict[str, Any] = {"color": hues[name], "linestyle": dashes[variant]}
            panel.plot(part[swept], part["value"], marker="o", ms=3, label=label, **look)
            named.add((name, variant))
        panel.set(xlabel=literal(swept), ylabel=literal(measure))
        if panel.get_legend_handles_labels()[0]:
            panel.legend(frameon=False, fontsize="small")
    return panels
