"""Pairing trials by their item, and how well the two passes agree."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError

MEASURES = ["accuracy", "agreement", "chance_agreement", "rt_correlation"]


def chance_agreement(accuracy: Any) -> Any:
    """How often two independent passes are both right or both wrong."""
    return accuracy**2 + (1 - accuracy) ** 2


def item_numbers(trials: pd.DataFrame) -> np.ndarray:
    """Numbers from 0 for one subject's items. A trial with a blank item is an item of its own.

    The same label in two conditions is two items, as items are often numbered by condition.
    """
    if "item" not in trials:
        raise DataError(
            "A double pass needs a column named item, which is the same for every presentation "
            f"of a stimulus. The columns are: {', '.join(map(str, trials.columns))}."
        )
    numbers = trials.groupby(["condition", "item"], observed=True).ngroup().to_numpy(float)
    return np.asarray(pd.factorize(np.where(numbers >= 0, numbers, -1 - np.arange(len(trials))))[0])


class Pairs:
    """The first two responses to each of one subject's items.

    Attributes:
        counts: The numbers of `pairs`, of items with only one response (`unpaired`), and of
            items with more than two (`over_twice`).
        by_condition: The number of `pairs` and the MEASURES of each condition that has any.
    """

    def __init__(self, trials: pd.DataFrame) -> None:
        answered = trials[trials["rt"].notna()]
        items = item_numbers(answered)
        order, sizes = np.argsort(items, kind="stable"), np.bincount(items)
        firsts = (np.cumsum(sizes) - sizes)[sizes > 1]
        paired = order[np.stack([firsts, firsts + 1])]
        correct, rts = (answered[column].to_numpy()[paired] for column in ("correct", "rt"))
        conditions = answered["condition"].to_numpy()[paired[0]]
        self.counts = {
            "pairs": len(firsts),
            "unpaired": int((sizes == 1).sum()),
            "over_twice": int((sizes > 2).sum()),
        }
        rows = []
        for name in pd.unique(conditions):
            own = conditions == name
            rows.append((name, own.sum(), *_measures(correct[:, own], rts[:, own])))
        self.by_condition = pd.DataFrame(rows, columns=["condition", "pairs", *MEASURES])


def averaged(table: pd.DataFrame) -> Mapping[str, float]:
    """The MEASURES of some rows, with each row weighted by its pairs."""
    values, pairs = table[MEASURES].to_numpy(float), table[["pairs"]].to_numpy(float)
    totals = (~np.isnan(values) * pairs).sum(axis=0)
    means = np.nansum(values * pairs, axis=0) / np.where(totals > 0, totals, np.nan)
    return dict(zip(MEASURES, means.tolist(), strict=True))


def _measures(correct: np.ndarray, rts: np.ndarray) -> tuple[float, ...]:
    """From arrays of [pass, pair]."""
    accuracy, has_spread = correct.mean(), rts.shape[1] > 2 and np.ptp(rts, axis=1).all()
    correlation = np.corrcoef(rts)[0, 1] if has_spread else np.nan
    return accuracy, (correct[0] == correct[1]).mean(), chance_agreement(accuracy), correlation
