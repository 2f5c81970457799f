"""The course of training."""

from typing import Any

from matplotlib.axes import Axes

from ..errors import ModelError
from ..inference.training.train import Training
from .key import condition_colours, legend
from .style import axes


def learning_curve(training: Training | dict[str, Training], *, ax: Axes | None = None) -> Axes:
    """The error against the trials of training, with a dot at each snapshot.

    A dict gives a labelled line for each of several trainings.
    """
    several: dict[str, Any] = training if isinstance(training, dict) else {"": training}
    for each in several.values():
        if not isinstance(each, Training):
            raise ModelError(f"Expected what ns.train returns, not {type(each).__name__}.")
    ax, hues = axes(ax), condition_colours(list(several))
    for name, each in several.items():
        x, y, dots = each.curve["trials"], each.curve["error"], list(each.snapshots)
        ax.plot(x, y, color=hues[name], marker="o", markersize=4, markevery=dots)
    ax.set(xlabel="Trials of training", ylabel="Mean error of a pattern", ylim=(0, None))
    legend(ax, hues)
    return ax
