"""The interactive activation model of McClelland & Rumelhart (1981).

The weights are those of the PDP handbook's program. The font and the word list are not the
paper's. The resting levels, the read-out and the length of a cycle are stand-ins.
"""

from collections.abc import Mapping
from functools import partial
from itertools import product
from math import inf
from typing import Any

import numpy as np

import netsim as ns

from .meanings import WORD_SUPERIORITY, described
from .references import MCCLELLAND_1981
from .word_display import (
    FONT,
    GLYPHS,
    LENGTH,
    MASK,
    STROKES,
    checked_words,
    probed_place,
    strokes_of,
    word_lists,
)

DISPLAYS = {"word": "worK", "pseudoword": "berK", "letter": "___K", "nonword": "xqzK"}
RESTS = -0.02, -0.04  # Of the commoner and the rarer words
STEP = 0.002

Param = partial(ns.Param, valid=(0, inf))
_NOTE = (
    "Its font and word list are not the original ones, and its resting levels, read-out and "
    "timing are stand-ins."
)
_NOTE_WITH_OWN_WORDS = (
    "Its font is not the original one, its word list was supplied for this study, and its "
    "read-out and timing are stand-ins."
)


def word_superiority(
    displays: Mapping[str, str] = DISPLAYS, words: Mapping[str, float] | None = None
) -> ns.Network:
    """The word model: words feed back to their letters, so a letter is seen better in a word.

    Args:
        displays: What each condition shows, before a mask. The one capital is the letter to name.
        words: The words that it knows, each with its resting level, in place of its own 922.
    """
    if not isinstance(displays, Mapping) or not displays:
        raise ns.ModelError(f"displays must be a dict like {{'word': 'worK'}}, not {displays!r}.")
    exposure = Param("exposure", 15) * STEP
    read_at = exposure + (Param("read_delay", 0) + 1) * STEP  # The read-out lags by a step.
    usual = {word: rest for own, rest in zip(word_lists(), RESTS, strict=True) for word in own}
    rests = usual if words is None else checked_words(words)
    places = range(1, LENGTH + 1)

    net = ns.Network("word-superiority", step=STEP, duration=read_at + 3 * STEP)
    rule = partial(ns.grossberg, Param("decay", 0.07), floor=-0.2)
    layer = partial(net.module, sends=lambda activation: ns.maximum(activation, 0))
    # Factors say which glyph is where, so all conditions share one program and run side by side.
    glyphs = list(product(places, GLYPHS))
    code = sum(ns.Factor(f"glyph_{k}") * ns.each([at == k for at, _ in glyphs]) for k in places)
    is_shown = code == ns.each([ord(x) for _, x in glyphs])
    display = net.module("display", glyphs, lambda state, net: net * is_shown, level=0)
    seen = product(places, STROKES, ["present", "absent"])
    feature = net.module("feature", seen, lambda state, net: net, level=1)
    letter = layer("letter", product(places, FONT), rule(), level=2)
    word = layer("word", rests, rule(rest=rests), inhibition=Param("word_rivalry", 0.21), level=3)

    drawn = np.array([np.isin(feature.elements, strokes_of(x, at)) for at, x in glyphs])
    has = drawn[[x in FONT for _, x in glyphs]].T
    lacks = ~has & np.kron(np.eye(LENGTH, dtype=bool), np.ones((2 * len(STROKES), len(FONT)), bool))
    spells = np.array([[w[place - 1] == x for w in rests] for place, x in letter.meanings])
    net.connect(display, feature, ns.matrix(drawn))
    net.connect(feature, letter, ns.matrix(has, Param("feature_excite", 0.005)))
    net.connect(feature, letter, ns.matrix(lacks, -Param("feature_inhibit", 0.15)))
    net.connect(letter, word, ns.matrix(spells, Param("letter_excite", 0.07)))
    net.connect(letter, word, ns.matrix(~spells, -Param("letter_inhibit", 0.04)))
    net.connect(word, letter, ns.matrix(spells.T, Param("feedback", 0.3)))

    # The read-out is a running average of the probed letters, those below 0 included.
    probe, rate = ns.Factor("probe"), Param("read_rate", 0.05)
    probed = {x: sum((probe == at) * letter[f"{at} {x}"] for at in places) for x in FONT}
    own_letter = sum(ns.each({x: 1}) * activation for x, activation in probed.items())
    mean = net.module("read-out", FONT, lambda a, _: a + rate * (own_letter - a), level=4)
    strengths = {each.name: ns.exp(Param("read_gain", 10) * each) for each in mean}
    share = (ns.t > read_at - STEP / 2) / sum(strengths.values())
    net.respond(ns.hazards({x: strength * share for x, strength in strengths.items()}))

    # The display and the features each take a step to come on, so they start before the clock.
    flash = ns.stimulus(display, onset=-2 * STEP, duration=exposure)
    masking = [name for at in places for name in strokes_of(MASK, at)]
    mask = ns.stimulus(feature[masking], onset=exposure - STEP)
    for name, text in displays.items():
        place = probed_place(text)
        codes: dict[str, Any] = {f"glyph_{at}": ord(x) for at, x in enumerate(text.upper(), 1)}
        net.condition(name, flash, mask, correct=text[place], probe=place + 1, **codes)
    described(net, WORD_SUPERIORITY)
    return net.cite(
        "the interactive activation model",
        MCCLELLAND_1981,
        note=_NOTE if words is None else _NOTE_WITH_OWN_WORDS,
    )
