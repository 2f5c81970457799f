"""What the word model sees and knows: a font of 14 strokes, and a list of words."""

from collections.abc import Mapping
from importlib.resources import files
from numbers import Real

import netsim as ns

# Our own font, in the manner of a 14-segment display.      +--a--+
#                                                           |\ | /|
# The upright strokes are b, c, e, f and the central        fk i lb
# i and j. The bars are a, d and the halves g and h.        +g-+-h+
# The diagonals k, l, m and n meet in the centre.           em j nc
#                                                           |/ | \|
STROKES = "abcdefghijklmn"  #                               +--d--+
FONT = {
    "A": "abcefgh", "B": "abcdhij", "C": "adef", "D": "abcdij", "E": "adefg", "F": "aefg",
    "G": "acdefh", "H": "bcefgh", "I": "adij", "J": "bcde", "K": "efgln", "L": "def",
    "M": "bcefkl", "N": "bcefkn", "O": "abcdef", "P": "abefgh", "Q": "abcdefn", "R": "abefghn",
    "S": "acdfgh", "T": "aij", "U": "bcdef", "V": "eflm", "W": "bcefmn", "X": "klmn",
    "Y": "jkl", "Z": "adlm",
}  # fmt: skip
MASK, BLANK, LENGTH = "#", "_", 4
GLYPHS = {**FONT, MASK: FONT["O"] + FONT["X"]}


def strokes_of(glyph: str, place: int) -> list[str]:
    """The features that a glyph turns on: each stroke is seen to be present, or to be absent."""
    return [f"{place} {x} {'present' if x in GLYPHS[glyph] else 'absent'}" for x in STROKES]


def probed_place(display: str) -> int:
    """The place of a display's one capital, which marks the letter that is asked for."""
    is_text = isinstance(display, str) and len(display) == LENGTH and display.isascii()
    places = [k for k, character in enumerate(display) if character in FONT] if is_text else []
    if len(places) != 1 or not set(display.upper()) <= {*GLYPHS, BLANK}:
        raise ns.ModelError(
            f"A display has {LENGTH} letters, {BLANK} for a blank or {MASK} for a mask, with the "
            f"probed letter as its one capital, such as 'worK'. Not {display!r}."
        )
    return places[0]


def checked_words(words: Mapping[str, float]) -> dict[str, float]:
    """A user's words in capitals, each with its resting level."""
    if not isinstance(words, Mapping) or not words:
        raise ns.ModelError("words must be a dict of resting levels, like {'work': -0.02}.")
    rests: dict[str, float] = {}
    for word, rest in words.items():
        is_text = isinstance(word, str) and len(word) == LENGTH and word.isascii()
        if not (is_text and word.isalpha()):
            raise ns.ModelError(f"Each word has {LENGTH} letters from A to Z. Not {word!r}.")
        if word.upper() in rests:
            raise ns.ModelError(f"The word {word.upper()} is listed twice.")
        if not isinstance(rest, Real):
            raise ns.ModelError(f"The resting level of {word} must be a number, not {rest!r}.")
        rests[word.upper()] = float(rest)
    return rests


def word_lists() -> list[list[str]]:
    """The commonest four-letter words, and the next commonest."""
    _, *paragraphs = files(__package__).joinpath("words.txt").read_text("utf-8").split("\n\n")
    return [paragraph.upper().split() for paragraph in paragraphs]
