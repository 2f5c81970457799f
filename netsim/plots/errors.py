"""Errors that follow the distractor, against the rest."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..results import ERROR_TYPES, SHARE
from ..results import error_types as summaries
from ..results.summaries import Behaviour
from .layers import Layer, layers_of
from .style import PALETTE, axes, literal

_LABELS = "follow the distractor", "other errors"


def error_types(behaviour: Behaviour, models: Any = None, *, ax: Axes | None = None) -> Axes:
    """The error rate under conflict, split by whether the errors follow the distractor.

    Each bar is marked with the share that do. See `distributions` for the other arguments.
    """
    layers = layers_of(behaviour, models)
    tables = [_table(layer, behaviour).assign(source=layer.label) for layer in layers]
    table = pd.concat(tables, ignore_index=True)
    if table["condition"].nunique() > 1:
        table = table.sort_values("condition", kind="stable")
        table["source"] += ": " + table["condition"].astype(str)
    ax, places = axes(ax, (5.5, 1.5 + 0.35 * len(table))), np.arange(len(table))
    left = np.zeros(len(table))
    for name, label, colour in zip(ERROR_TYPES, _LABELS, (PALETTE[1], PALETTE[-1]), strict=True):
        bars = ax.barh(places, 100 * table[name], 0.6, left, color=colour, label=label)
        left = left + 100 * table[name].to_numpy()
    ax.bar_label(bars, [f"{x:.0%}" if x >= 0 else "" for x in table[SHARE]], padding=3)
    ax.set_yticks(places, [literal(each) for each in table["source"]])
    ax.set(xlabel="Errors under conflict (% of responses)", xlim=(0, 1.15 * left.max() or 1))
    ax.invert_yaxis()
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, edgecolor="none", fontsize="small")
    return ax


def _table(layer: Layer, behaviour: Behaviour) -> pd.DataFrame:
    if layer.is_data:
        return summaries.error_types(behaviour)
    each = [
        summaries.error_types(own.prediction, by_subject=True) for own in layer.subjects.values()
    ]
    return summaries.with_share(summaries.averaged(pd.concat(each)))
