"""Error bars for data: one standard error either way, over subjects or over one subject's trials.

Each function gives the `low` and the `high` end.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..results import summaries
from ..results.summaries import Observed
from .layers import Layer

Ends = tuple[Floats, Floats]


def over_subjects(values: ArrayLike) -> Ends:
    """About the mean of [subject, point]. A point that fewer than two subjects have gets none."""
    table = pd.DataFrame(np.asarray(values, float))
    return (table.mean() - table.sem()).to_numpy(), (table.mean() + table.sem()).to_numpy()


def of_shares(shares: ArrayLike, trials: ArrayLike) -> Ends:
    """Wilson's (1927) interval, which unlike the usual one has some width at 0 and at 1."""
    p, n = np.asarray(shares, float), np.maximum(trials, 1)
    centre, reach = (p + 0.5 / n), np.sqrt(p * (1 - p) / n + 0.25 / n**2)
    return (centre - reach) / (1 + 1 / n), (centre + reach) / (1 + 1 / n)


def of_quantiles(source: Observed, condition: str, correct: bool, shares: Sequence[float]) -> Ends:
    """The RTs whose ranks lie one binomial SD either side of the quantile's own."""
    q, count = np.asarray(shares, float), max(len(source.rts(condition, correct)), 1)
    reach = np.sqrt(q * (1 - q) / count)
    low, high = np.clip([q - reach, q + reach], 0, 1)
    return source.quantiles(low, condition, correct), source.quantiles(high, condition, correct)


def of_accuracy(data: Layer, condition: str, table: pd.DataFrame) -> Ends:
    """`table` has the condition's conditional accuracy, by subject."""
    accuracy = table.pivot(index="subject", columns="bin", values="accuracy")
    if len(accuracy) > 1:
        return over_subjects(accuracy)
    answered = len(data.subjects[accuracy.index[0]].rts(condition))
    return of_shares(accuracy.iloc[0], answered / accuracy.shape[1])


def of_delta(data: Layer, pair: tuple[str, str], shares: Sequence[float]) -> Ends:
    table = summaries.delta(data.subjects, pair, shares, by_subject=True)
    effects = [own.to_numpy() for _, own in table.groupby("subject")["delta"]]
    if len(effects) != 1:
        return over_subjects(effects)
    source, levels = data.subjects[table["subject"].iloc[0]], table["quantile"]
    widths = (np.ptp(of_quantiles(source, name, True, levels), axis=0) for name in pair)
    reach = np.hypot(*widths) / 2
    return effects[0] - reach, effects[0] + reach


def draw_bars(ax: Axes, places: ArrayLike, ends: Ends, hue: Any, is_upright: bool = True) -> None:
    (ax.vlines if is_upright else ax.hlines)(places, *ends, color=hue, linewidth=0.8, alpha=0.7)
