"""The Hopfield model of the Stroop effect (Yusoff, Grüning & Browne).

Each memory joins a word, its colour and some attention. A trial starts from fragments of
memories, and lasts until the network has completed one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

import netsim as ns

Bits = NDArray[np.bool_]

LEVELS = tuple(k / 10 for k in range(11))
# The share of its on-bits that a part keeps: all of this if relevant, and up to this if not.
STRENGTH = {"word": 0.75, "colour": 0.25}
NEUTRAL_NOISE = 0.25


def hopfield_stroop(
    memory_set: int = 0,
    attention_from: Literal["word", "target"] = "word",
    levels: Sequence[float] = LEVELS,
    memories: int = 4,
    attention_bits: int = 24,
    word_bits: int = 16,
    colour_bits: int = 16,
    updates: int = 300,
) -> ns.Network:
    """The Hopfield Stroop net: the stimulus is a broken memory, and RT is the flips that mend it.

    Args:
        memory_set: The seed of the random memories.
        attention_from: Whose attention bits a trial starts with, where word and colour conflict.
        levels: The shares of those bits that are kept. Trials take them in turn.
        memories: How many colours it knows.
        attention_bits: The size of a memory's attention part.
        word_bits: The size of its word.
        colour_bits: The size of its colour.
        updates: The most updates of single units in a trial.
    """
    sizes = {"attention": attention_bits, "word": word_bits, "colour": colour_bits}
    if attention_from not in ("word", "target"):
        raise ns.ModelError(f"attention_from must be 'word' or 'target', not {attention_from!r}.")
    if not (np.size(levels) and np.min(levels) >= 0 and np.max(levels) <= 1):
        raise ns.ModelError(f"The levels of attention are shares from 0 to 1, not {levels}.")
    if memories < 2 or min(sizes.values()) < 1 or memory_set < 0:
        raise ns.ModelError("It needs 2 memories, a bit in each part, and a memory_set from 0 up.")

    rng = np.random.default_rng(memory_set)
    parts = {part: rng.random((memories, size)) < 0.5 for part, size in sizes.items()}
    patterns = _as_states(*parts.values())
    hebbian = patterns.T @ patterns
    np.fill_diagonal(hebbian, 0)

    net = ns.Network(
        "hopfield-stroop", update="asynchronous", step=1, duration=updates, unit="flips"
    )
    units = net.module("units", [(p, k + 1) for p in sizes for k in range(sizes[p])], ns.sign())
    net.connect(units, units, ns.matrix(hebbian))
    overlaps = [units.total(pattern) for pattern in patterns]
    net.signal(energy=(patterns.size - sum(overlap * overlap for overlap in overlaps)) / 2)

    stored = {str(k + 1): pattern for k, pattern in enumerate(patterns)}
    net.respond(ns.settling(units, stored, patience=updates))

    for prefix, relevant in {"": "colour", "reading_": "word"}.items():
        for kind in ("congruent", "incongruent", "neutral"):
            probes = Probes(parts, relevant, kind, attention_from, np.ravel(levels))
            net.condition(prefix + kind, starts=probes)
    return net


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
        states = _as_states(*(shown[part] for part in parts))
        return ns.Starts(states, target + 1, {"attention": self.levels[level]})


def _thinned(bits: Bits, share: ArrayLike, rng: np.random.Generator) -> Bits:
    """Each row with that share of its on-bits left on, chosen at random."""
    kept = np.rint(bits.sum(axis=1) * share).astype(int)
    lots = np.where(bits, rng.random(bits.shape), 2)
    cutoffs = np.sort(lots, axis=1)[np.arange(len(bits)), kept - 1]
    return np.asarray(lots <= np.where(kept, cutoffs, -1)[:, None])


def _as_states(*parts: Bits) -> NDArray[np.float64]:
    return np.where(np.hstack(parts), 1.0, -1.0)
