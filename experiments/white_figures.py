"""The figures of the flanker experiments."""

from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .white_tables import GroupFit

_AXES = {
    "accuracy": "Accuracy",
    "mean_correct_rt": "Mean correct RT (ms)",
    "mean_error_rt": "Mean error RT (ms)",
}
_STARTS = {"toward": "B  Biased toward", "no_bias": "C  No bias", "away": "D  Biased away"}
_SECONDS_SHOWN = 0.4


def means(table: pd.DataFrame) -> Any:
    """A panel for each measure, with the human means and every fit's."""
    row, hues = ns.plots.style.panels(3, size=(4.2, 3.8)), ns.plots.style.colours(table["fit"])
    for ax, (measure, part) in zip(row, table.groupby("measure"), strict=True):
        for shift, (label, hue) in zip(
            np.linspace(-0.25, 0.25, len(hues)), hues.items(), strict=True
        ):
            cells = part[part["fit"] == label]
            places = np.arange(len(cells))
            ax.plot(places + shift, cells["model"], "x", color=hue, label=label, zorder=3)
        ax.use_sticky_edges = False
        human, spread = cells["human"], cells["human_sd"]
        ax.bar(places, 2 * spread, 0.7, human - spread, color="0.92")
        ax.hlines(human, places - 0.35, places + 0.35, color="black", label="human")
        names = (cells["block"].str.replace("_", " ") + " " + cells["condition"]).str.strip()
        ax.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
        ax.set(ylabel=_AXES[measure], ylim=(None, 1.005 if measure == "accuracy" else None))
    row[-1].legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    return row


def quantiles(predictions: dict[str, dict[str, ns.Prediction]]) -> Any:
    """A panel for each fit, with its blocks on top of each other."""
    labels = list(next(iter(predictions.values())))
    grid = ns.plots.style.panels(len(labels), columns=2 if len(labels) == 4 else 3)
    for ax, label in zip(grid, labels, strict=True):
        blocks = {block.replace("_", " "): fits[label] for block, fits in predictions.items()}
        ns.plots.quantile_probability(blocks, ax=ax).set_title(label)
    return grid


def bias(fits: list[GroupFit], accuracies: pd.DataFrame) -> Any:
    """Fig. 6: the drifts, the noiseless evidence from each start, and the accuracies."""
    drifts, *starts, bars = grid = ns.plots.style.panels(5)
    hues = ns.plots.style.colours(fit.label for fit in fits)
    for fit, dashes in zip(fits[:2], ("-", "--"), strict=True):
        model = fit.model()
        look: dict[str, Any] = {"color": hues[fit.label], "linestyle": dashes}
        watched = {"drift": model.accumulators["decision"].drift}
        course = ns.record(model, watched, "incongruent", until=_SECONDS_SHOWN)
        times, drift = course["time"].to_numpy(), course["drift"].to_numpy()
        drifts.plot(1000 * times, drift, label=fit.label, **look)
        travelled = np.append(0, np.cumsum(drift[:-1] * np.diff(times)))
        for ax, block in zip(starts, _STARTS, strict=True):
            values = fit.model(block).params
            share = values["z"] + travelled / values["a"]
            ax.plot(1000 * times, np.where(share <= 1, share, np.nan), **look)
    drifts.axhline(0, color="0.7", linewidth=0.6)
    drifts.set(title="A  Drift", xlabel="Decision time (ms)", ylabel="Drift")
    drifts.legend(frameon=False)
    for ax, title in zip(starts, _STARTS.values(), strict=True):
        ax.hlines([0, 1], 0, 1000 * _SECONDS_SHOWN, color="0.25")
        ax.set(title=title, xlabel="Decision time (ms)", ylabel="Evidence")
        ax.set_yticks([0, 0.5, 1], ["error", "a / 2", "correct"])
    bars.scatter(accuracies["fit"], accuracies["model"], s=60, color=list(hues.values()))
    bars.axhline(accuracies["human"].iloc[0], color="black", label="human")
    bars.set(title="E  Biased away", ylabel="Accuracy", xlim=(-0.5, 2.5), ylim=(0.75, 0.9))
    bars.legend(frameon=False)
    return grid
