"""The states from which the Hopfield Stroop net starts: fragments of its memories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

import netsim as ns

Bits = NDArray[np.bool_]

# The share of its on-bits that a part keeps: all of this if relevant, and up to this if not.
STRENGTH = {"word": 0.75, "colour": 0.25}
NEUTRAL_NOISE = 0.25


@dataclass(frozen=True, eq=False)
class Probes:
    """One condition's test patterns. They cycle through levels, targets and then distractors."""

    parts: dict[str, Bits]
    relevant: str
    kind: str
    attention_from: str
    levels: NDArray[np.float64]

    def __call__(self, rng: np.random.Generator, trials: int) -> ns.Starts:
        parts, relevant, count = self.parts, self.relevant, len(self.parts["word"])
        irrelevant = "word" if relevant == "colour" else "colour"
        place = np.arange(trials) + rng.integers(len(self.levels) * count * (count - 1))
        pair, level = np.divmod(place, len(self.levels))
        target = pair % count
        distractor = (target + 1 + pair // count % (count - 1)) % count
        source = {
            relevant: target,
            irrelevant: distractor if self.kind == "incongruent" else target,
        }

        attended = source["word" if self.attention_from == "word" else relevant]
        other, most = parts[irrelevant][source[irrelevant]], STRENGTH[irrelevant]
        if self.kind == "neutral":
            other, most = np.ones_like(other), NEUTRAL_NOISE
        shown = {
            "attention": _thinned(parts["attention"][attended], self.levels[level], rng),
            relevant: _thinned(parts[relevant][target], STRENGTH[relevant], rng),
            irrelevant: _thinned(other, rng.uniform(0, most, trials), rng),
        }
        states = as_states(*(shown[part] for part in parts))
        return ns.Starts(states, target + 1, {"attention": self.levels[level]})


def _thinned(bits: Bits, share: ArrayLike, rng: np.random.Generator) -> Bits:
    """Each row with that share of its on-bits left on, chosen at random."""
    kept = np.rint(bits.sum(axis=1) * share).astype(int)
    lots = np.where(bits, rng.random(bits.shape), 2)
    cutoffs = np.sort(lots, axis=1)[np.arange(len(bits)), kept - 1]
    return np.asarray(lots <= np.where(kept, cutoffs, -1)[:, None])


def as_states(*parts: Bits) -> NDArray[np.float64]:
    """The parts side by side, with 1 for an on-bit and -1 for an off-bit."""
    return np.where(np.hstack(parts), 1.0, -1.0)
