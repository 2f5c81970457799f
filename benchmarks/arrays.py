"""netsim against the few lines of NumPy or JAX that one would otherwise write."""

import functools
import importlib
import math
from collections.abc import Iterator
from typing import Any

from . import dense
from .peers import COLUMNS, race
from .processes import ask
from .sides import Answer
from .tables import Row, attempt, heading

NOTE = """\
One thread each, warm, best of several runs, in double precision. The dense networks have logistic
units and random weights, and run for 200 steps. Their peer is the faster of NumPy and JAX (`jit`,
`scan`). Accuracy is the mean activation at the end, or for words the largest gap between the two
sides' chances of naming the last letter."""


def main(quick: bool) -> None:
    heading("Against NumPy and JAX", NOTE, *COLUMNS)
    for rows in (dense_networks, word_model):
        attempt(rows.__name__, functools.partial(rows, quick))


def dense_networks(quick: bool) -> Iterator[Row]:
    for units, trials, noise, target in dense.RACES:
        trials = min(trials, 32) if quick else trials
        job: dict[str, Any] = {"units": units, "trials": trials, "noise": noise}
        job["repeats"] = 2 if quick else 5
        answers = {peer: ask(peer, "dense_network", **job) for peer in ("numpy", "jax")}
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
    levels = importlib.import_module("netsim.architectures.word_superiority").RESTS
    rests = {x: rest for own, rest in zip(display.word_lists(), levels, strict=True) for x in own}
    font = [[stroke in own for stroke in display.STROKES] for own in display.FONT.values()]
    words, repeats = list(rests)[: 16 if quick else None], 2 if quick else 3
    plain = ask(
        "numpy", "read_words", words=list(rests), rests=list(rests.values()), font=font,
        shown=len(words), repeats=repeats,
    )  # fmt: skip

    def judge(answer: Answer) -> tuple[str, bool]:
        gap = max(abs(a - b) for a, b in zip(answer["chances"], plain["chances"], strict=True))
        return "" if answer == plain else f"gap {gap:.0e}", gap < 1e-9

    ours = ask("netsim", "read_words", words=words, repeats=repeats)
    yield race(f"The 1981 word model, on {len(words)} words", 5, judge, ours, "numpy", plain.copy)
