"""Several models beside the same data, each in a panel of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes

from ..data import as_trials
from ..errors import ModelError
from ..results.summaries import Behaviour
from .layers import are_models, labelled
from .probability_axis import LABEL, scale_probabilities
from .style import grid, literal


def each_model(
    figure: Callable[..., Axes],
    behaviour: Behaviour,
    models: Any,
    *,
    ax: Sequence[Axes] | None = None,
    **options: Any,
) -> list[Axes]:
    """A figure of behaviour once for each model, all on the same scales.

    Args:
        figure: A function such as `ns.plots.distributions` or `ns.plots.delta`.
        behaviour: What is drawn in every panel. See `distributions`.
        models: A list of models, predictions or fits, or a dict of them by label.
        ax: Axes for each model. By default, new ones.
        **options: Those of `figure`.
    """
    if not callable(figure) or getattr(figure, "__name__", "") == "overview":
        raise ModelError("First give a figure with one panel, such as ns.plots.distributions.")
    if not (named := list(labelled(models))):
        raise ModelError("Give at least one model.")
    behaviour = behaviour if are_models(behaviour) else as_trials(behaviour)  # A file is read once.
    panels = grid(ax, len(named), (3.9, 3.1))
    for panel, (label, model) in zip(panels, named, strict=True):
        figure(behaviour, {"model": model}, ax=panel, **options).set_title(literal(label), size=11)
    first = _named_in_legend(panels[0])
    for panel in panels[1:]:
        if (legend := panel.get_legend()) and _named_in_legend(panel) == first:
            legend.remove()
    share_scales(panels)
    return panels


def share_scales(panels: Sequence[Axes]) -> None:
    """Widen the axes of each panel to hold what any of them shows."""
    heights = [end for panel in panels for end in panel.get_ylim()]
    widths = [end for panel in panels for end in panel.get_xlim()]
    for panel in panels:
        panel.set(xlim=(min(widths), max(widths)), ylim=(min(heights), max(heights)))
    if panels[0].get_xlabel().startswith(LABEL):
        scale_probabilities(panels)


def _named_in_legend(ax: Axes) -> list[str]:
    legend = ax.get_legend()
    return [text.get_text() for text in legend.get_texts()] if legend else []
