"""Reicher's forced choice between two letters, in the model of McClelland & Rumelhart (1981)."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

CONTEXTS = ["word", "pseudoword", "letter", "nonword"]
ALPHABET, VOWELS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AEIOU"
RARE = "JQXZ"  # Letters that next to no word has two of, for the unrelated strings


def items_of(words: list[str], rng: np.random.Generator) -> Iterator[tuple[dict[str, str], str]]:
    """A letter in each context, and a foil that would make a word too, as D does for worK."""
    known, pairs = set(words), {(k, word[k : k + 2]) for word in words for k in range(3)}

    def changed(text: str, place: int, letter: str) -> str:
        return text[:place] + letter + text[place + 1 :]

    def is_pronounceable(text: str) -> bool:  # Every pair of letters stands there in some word.
        return all((k, text[k : k + 2]) in pairs for k in range(3))

    for word in rng.permutation(words).tolist():
        place, other = rng.choice(4, 2, replace=False)
        foils = [x for x in ALPHABET if x != word[place] and changed(word, place, x) in known]
        if not foils:
            continue
        foil, alike = (
            rng.choice(foils),
            [x for x in ALPHABET if (x in VOWELS) == (word[other] in VOWELS)],
        )
        near = [changed(word, other, x) for x in alike]
        near = [x for x in near if is_pronounceable(x) and not {x, changed(x, place, foil)} & known]
        if near:
            texts = word, rng.choice(near), "____", "".join(rng.permutation(list(RARE)))
            shown = [changed(text.lower(), place, word[place]) for text in texts]
            yield dict(zip(CONTEXTS, shown, strict=True)), str(foil)


def word_superiority(items: int = 60, seed: int | None = 0) -> ns.Report:
    """The word model: a letter is seen best in a word, and nearly as well in a pseudoword."""
    example = ns.load("word-superiority")
    words = list(example.modules["word"].elements)
    chosen = list(islice(items_of(words, np.random.default_rng(seed)), max(items, 0)))
    if not 2 <= items <= len(chosen):
        raise ns.ModelError(f"items must be from 2 to a few hundred, not {items}.")
    displays = {display: display for shown, _ in chosen for display in shown.values()}
    model = ns.load("word-superiority", displays=displays)

    rows = []
    for suffix, variant in (("", model), (", no feedback", model.set(feedback=0))):
        named = ns.predict(variant)
        for context in CONTEXTS:
            # If the letter that is read out is neither of the two, the choice is a guess.
            leads = pd.Series(
                named.probability(shown[context], correct=True)
                - named.probability(shown[context], response=foil)
                for shown, foil in chosen
            )
            value = {"model": 0.5 + leads.mean() / 2, "model_se": leads.sem() / 2}
            rows.append(
                {
                    "condition": context + suffix,
                    "measure": "accuracy",
                    "unit": "proportion",
                    **value,
                }
            )
    results = ns.results_table("word-superiority", rows)

    def draw(what: list[str], conditions: list[str] | None = None) -> Any:
        return ns.plots.time_courses(ns.record(example, what, conditions, until=0.06))

    report = ns.Report("The word-superiority effect (McClelland & Rumelhart, 1981)")
    report.text(
        f"Exact predictions for {items} letters, each shown for 15 cycles and then masked: in a "
        "word, in a pronounceable pseudoword, alone, and among unrelated letters. The choice is "
        "between two letters that both make a word. The weights are those of the PDP handbook's "
        f"program. The font, the {len(words)} words and their resting levels are not the paper's, "
        "so only the pattern can be set beside it. Standard errors are over items."
    )
    report.table("word-superiority", results)
    report.figure("word-accuracy", lambda: ns.plots.against_published(results, "accuracy"))
    caption = "The letter K in worK, berK, ___K and xqzK. The mask comes at 30 ms."
    report.figure("word-letter", lambda: draw(["letter:4 K"]), caption)
    neighbours = [f"word:{word}" for word in ("WORK", "WORD", "FORK", "WEAK")]
    return report.figure("word-words", lambda: draw(neighbours, ["word"]), "Words, given WORK.")
