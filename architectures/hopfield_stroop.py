"""The Hopfield model of the Stroop effect (Yusoff, Grüning & Browne).

Each memory joins a word, its colour and some attention. A trial starts from fragments of
memories, and lasts until the network has completed one.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

import netsim as ns

from .hopfield_probes import OFF, ON, stroop_probes
from .references import YUSOFF

LEVELS = tuple(k / 10 for k in range(11))
_NOTE = "Where that paper leaves a detail open, netsim's reading of it was used."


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
    parts = {k: np.where(rng.random((memories, size)) < 0.5, ON, OFF) for k, size in sizes.items()}
    patterns = np.hstack(list(parts.values()))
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

    bits = {part: units[[e for e in units.elements if e.startswith(part)]] for part in parts}
    for prefix, relevant in {"": "colour", "reading_": "word"}.items():
        for kind in ("congruent", "incongruent", "neutral"):
            probes = stroop_probes(bits, parts, relevant, kind, attention_from, np.ravel(levels))
            net.condition(prefix + kind, starts=probes)
    return net.cite("the Hopfield model of the Stroop effect", YUSOFF, note=_NOTE)
