"""Figures for a double pass."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import PALETTE, axes, colours, literal

_MOST_NAMED_SUBJECTS = 80


def accuracy_agreement(
    curves: pd.DataFrame,
    points: pd.DataFrame | None = None,
    *,
    by: str = "eta_external",
    heavy: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Accuracy against the agreement of two passes.

    Args:
        curves: As `ns.agreement_curves` gives them.
        points: Rows of `condition`, `accuracy` and `agreement`, which are drawn as squares.
        by: The column that tells the curves apart. Its value is written at the foot of each.
        heavy: The curve whose value is nearest to this is drawn heavier.
        ax: The axes to draw on.
    """
    ax, levels = axes(ax), curves[by].unique()
    nearest = None if heavy is None else levels[np.abs(levels - heavy).argmin()]
    for level, curve in curves.sort_values("accuracy").groupby(by):
        x, y = curve["agreement"].to_numpy(), curve["accuracy"].to_numpy()
        colour, width = ("black", 2.2) if level == nearest else ("0.5", 0.8)
        ax.plot(x, y, ".-", color=colour, linewidth=width, markersize=3)
        ax.annotate(
            f"{level:.3g}", (x[0], y[0]), (0, -3), textcoords="offset points",
            ha="center", va="top", fontsize="x-small", rotation=90,
        )  # fmt: skip
    if points is not None:
        alpha = 1 if len(points) < 20 else 0.55
        for name, colour in colours(points["condition"]).items():
            own = points[points["condition"] == name]
            x, y = own["agreement"].to_numpy(), own["accuracy"].to_numpy()
            ax.plot(x, y, "s", color=colour, markersize=5, alpha=alpha, label=literal(name))
        ax.legend(frameon=False, loc="upper left", fontsize="small")
    ax.set(xlabel="Agreement", ylabel="Accuracy")
    ax.set_ylim(bottom=min(ax.get_ylim()[0], curves["accuracy"].min() - 0.07))
    return ax


def variability_sources(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each subject's external and internal eta with their intervals, from `DoublePass.table`."""
    ax = axes(ax, (6, 1.6 + 0.18 * min(len(table), _MOST_NAMED_SUBJECTS)))
    places = np.arange(len(table))
    for source, offset, colour in zip(
        ("external", "internal"), (-0.15, 0.15), PALETTE, strict=False
    ):
        name = f"eta_{source}"
        ax.hlines(places + offset, table[f"{name}_low"], table[f"{name}_high"], color=colour, lw=1)
        ax.plot(table[name], places + offset, "o", color=colour, markersize=3.5, label=source)
    if len(table) <= _MOST_NAMED_SUBJECTS:
        ax.set_yticks(places, map(literal, table["subject"]), fontsize="small")
    ax.set(xlabel="SD of the drift (eta)", ylabel="Subject", ylim=(len(table) - 0.5, -0.5))
    ax.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax


def rt_pairs(trials: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of each item's first RT against its second, without the slowest 2% of RTs."""
    ax = axes(ax, (4.8, 3.8))
    keys = [trials[column] for column in ("subject", "condition", "item") if column in trials]
    following = trials["rt"].groupby(keys, observed=True).shift(-1)
    is_pair = (trials.groupby(keys, observed=True).cumcount() == 0) & (trials["rt"] + following > 0)
    first, second = trials["rt"][is_pair], following[is_pair]
    fastest, slow = np.quantile([first, second], [0, 0.98])
    edges = np.linspace(fastest, slow, 31)
    image = ax.hist2d(first, second, edges, cmap="magma_r")[3]
    ax.figure.colorbar(image, ax=ax, label="Pairs")
    unit = trials.attrs.get("unit", "s")
    ax.set(xlabel=f"First RT ({unit})", ylabel=f"Second RT ({unit})", aspect="equal")
    return ax
