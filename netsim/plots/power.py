"""Power curves."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from ..analyses.power.result import USUAL_POWER, Power
from .style import PALETTE, colours, grid, literal


def power(result: Power, *, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Power against the number of subjects, with a band of two Monte Carlo errors."""
    table, is_of_models = result.curves(), result.design == "models"
    questions = table.groupby(list(table.columns[:2]), sort=False)
    panels, hues = grid(ax, questions.ngroups, (4.0, 3.2)), colours(table["trials"])
    for panel, ((name, other), own) in zip(panels, questions, strict=True):
        for trials, part in own.groupby("trials"):
            subjects, margin = part["subjects"], 2 * part["se"]
            low, high = (part["power"] - margin).clip(0), (part["power"] + margin).clip(upper=1)
            panel.plot(subjects, part["power"], color=hues[trials], label=f"{trials:,} trials")
            panel.fill_between(subjects, low, high, color=hues[trials], alpha=0.15, linewidth=0)
            if is_of_models and part["misled"].max() > result.alpha:
                label = f"{trials:,}: rival wins"
                panel.plot(subjects, part["misled"], "--", color=hues[trials], label=label)
        panel.axhline(USUAL_POWER, color=PALETTE[-1], linestyle=":", linewidth=1)
        title = f"{name} against {other}" if is_of_models else f"{name} changes by {other:+.3g}"
        panel.set(title=literal(title), xscale="log", ylim=(-0.02, 1.02), ylabel="Power")
        panel.set_xlabel("Subjects" + " in each group" * (result.design == "between"))
        panel.set_xticks(ticks := result.table()["subjects"].unique(), map(str, ticks))
        if len(ticks) < 3:
            panel.set_xticks(ticks := sorted({*ticks, own["subjects"].min()}), map(str, ticks))
        panel.minorticks_off()
        panel.legend(frameon=False, fontsize="small")
    return panels
