"""Accuracy and mean RT as rows of a results table, and human Stroop times to set beside them."""

from collections.abc import Mapping
from typing import Any

import netsim as ns

# Mean RTs in ms: Dunbar & MacLeod (1984), as quoted in PsyNeuLink.
DUNBAR_MACLEOD = {
    ("congruent", "mean_correct_rt"): 590,
    ("incongruent", "mean_correct_rt"): 856,
    ("neutral", "mean_correct_rt"): 656,
    ("reading_congruent", "mean_correct_rt"): 500,
    ("reading_incongruent", "mean_correct_rt"): 518,
    ("reading_neutral", "mean_correct_rt"): 496,
}
MEASURES = {"accuracy": ("proportion", 1), "mean_correct_rt": ("ms", 1000)}


def behaviour(
    prediction: ns.Prediction, human: Mapping[tuple[str, str], float], suffix: str = ""
) -> list[dict[str, Any]]:
    """A row for each measure and condition. The `suffix` marks the conditions of a variant."""
    summary = prediction.summary().set_index("condition")
    return [
        {
            "condition": condition + suffix,
            "measure": measure,
            "unit": unit,
            "model": summary.loc[condition, measure] * scale,
            "human": human.get((condition, measure), float("nan")),
        }
        for measure, (unit, scale) in MEASURES.items()
        for condition in prediction.conditions
    ]
