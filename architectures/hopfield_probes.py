"""The states from which the Hopfield Stroop net starts: fragments of its memories."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

import netsim as ns

Floats = NDArray[np.float64]

ON, OFF = 1.0, -1.0
# The share of its on-bits that a part keeps: all of this if relevant, and up to this if not.
STRENGTH = {"word": 0.75, "colour": 0.25}
NEUTRAL_NOISE = 0.25


def stroop_probes(
    bits: Mapping[str, Any], parts: Mapping[str, Floats], relevant: str, kind: str,
    attention_from: str, levels: Floats,
) -> ns.Probes:  # fmt: skip
    """One condition's test patterns. They cycle through levels, targets and then distractors.

    Args:
        bits: The elements of each of the parts.
        parts: The attention, word and colour of the memories, with a row for each memory.
        relevant: The part that is to be reported, "word" or "colour".
        kind: "congruent", "incongruent" or "neutral".
        attention_from: Whose attention bits a trial starts with, "word" or "target".
        levels: The shares of those bits that are kept.
    """
    irrelevant, count = "word" if relevant == "colour" else "colour", len(parts["word"])
    pair, level = np.divmod(np.arange(len(levels) * count * (count - 1)), len(levels))
    target = pair % count
    distractor = (target + 1 + pair // count) % count
    memory = {relevant: target, irrelevant: distractor if kind == "incongruent" else target}
    attended = memory["word" if attention_from == "word" else relevant]

    other, shown, most = parts[irrelevant], memory[irrelevant], STRENGTH[irrelevant]
    if kind == "neutral":  # Any of the part's bits may be on.
        other, shown, most = np.full_like(other[:1], ON), np.zeros(1, int), NEUTRAL_NOISE
    return ns.probes(
        ns.fragment(bits["attention"], parts["attention"], attended, keep=levels[level], off=OFF),
        ns.fragment(bits[relevant], parts[relevant], target, keep=STRENGTH[relevant], off=OFF),
        ns.fragment(bits[irrelevant], other, shown, keep=most, keep_at_least=0, off=OFF),
        correct=target + 1,
        columns={"attention": levels[level]},
    )
