"""netsim against the few lines of NumPy or JAX that one would otherwise write."""

import functools
import importlib
import math
import random
from collections.abc import Iterator
from typing import Any

from . import dense
from .peers import COLUMNS, race
from .processes import ask
from .sides import Answer
from .tables import Row, attempt, failure, heading

NOTE = """\
One thread each, warm, best of several runs, in double precision. The dense networks have logistic
units and random weights, and run for 200 steps. Their peer is the faster of NumPy and JAX (`jit`,
`scan`). Accuracy is the mean activation at the end, or for words the largest gap between the two
sides' chances of naming the last letter. The word list is the model's own, filled up to the
paper's size with pseudowords."""
WORDS = 1179
# How many words NumPy takes at a time, and the target. 128 is its best size of batch.
BATCHES = {1: 5, 128: 1}


def main(quick: bool) -> None:
    heading("Against NumPy and JAX", NOTE, *COLUMNS)
    for rows in (dense_networks, word_model):
        attempt(rows.__name__, functools.partial(rows, quick))


def dense_networks(quick: bool) -> Iterator[Row]:
    for units, trials, noise, target in dense.RACES:
        trials = min(trials, 32) if quick else trials
        job: dict[str, Any] = {"units": units, "trials": trials, "noise": noise}
        job["repeats"] = 2 if quick else 5
        answers = {"numpy": ask("numpy", "dense_network", **job)}
        try:
            answers["jax"] = ask("jax", "dense_network", **job)
        except RuntimeError as error:
            yield "JAX, for the next row", failure(error)
        peer = min(answers, key=lambda peer: answers[peer]["seconds"])
        kind = f"{trials:,} noisy trials" if noise else "One noiseless trial"
        yield race(
            f"{kind} of a dense {units:,}-unit net", target,
            functools.partial(judge_activation, answers["numpy"]),
            ask("netsim", "dense_network", **job), peer, answers[peer].copy,
        )  # fmt: skip


def judge_activation(plain: Answer, answer: Answer) -> tuple[str, bool]:
    """Accurate means within four standard errors of NumPy, or within rounding with no noise."""
    (mean, se), (plain_mean, plain_se) = answer["activation"], plain["activation"]
    agrees = abs(mean - plain_mean) <= 4 * math.hypot(se, plain_se) + 1e-9
    return f"mean activation {mean:.5f} ± {se:.0e}", agrees


def word_model(quick: bool) -> Iterator[Row]:
    display = importlib.import_module("netsim.architectures.word_display")
    font = [[stroke in own for stroke in display.STROKES] for own in display.FONT.values()]
    rests = _lexicon(display.word_lists())
    job: dict[str, Any] = {"rests": rests, "shown": 16 if quick else len(rests)}
    job["repeats"] = 2 if quick else 5
    ours = ask("netsim", "read_words", **job)
    for batch, target in BATCHES.items():
        plain = ask("numpy", "read_words", font=font, batch=batch, **job)
        yield race(
            f"The 1981 word model, on {job['shown']:,} words (NumPy: {batch} at a time)", target,
            functools.partial(judge_chances, plain), ours, "numpy", plain.copy,
        )  # fmt: skip


def judge_chances(plain: Answer, answer: Answer) -> tuple[str, bool]:
    gap = max(abs(a - b) for a, b in zip(answer["chances"], plain["chances"], strict=True))
    return "" if answer == plain else f"gap {gap:.0e}", gap < 1e-9


def _lexicon(lists: list[list[str]]) -> dict[str, float]:
    """The model's words, made up to the paper's number by joining the halves of two of them."""
    levels = importlib.import_module("netsim.architectures.word_superiority").RESTS
    rests = {word: rest for own, rest in zip(lists, levels, strict=True) for word in own}
    real, rng = list(rests), random.Random(1)
    while len(rests) < WORDS:
        rests.setdefault(rng.choice(real)[:2] + rng.choice(real)[2:], levels[-1])
    return dict(sorted(rests.items()))
