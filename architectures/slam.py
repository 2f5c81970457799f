"""SLAM, the selective attention model (Phaf, van der Heijden & Hudson, 1990).

The weights are recalibrated to the paper's own simulation tables. They are not the published
ones, which are in an appendix that our copy of the paper lacks.
"""

from collections.abc import Sequence
from itertools import product

import netsim as ns

from .slam_levels import add_mapping, checked, link_levels, three_levels, weights
from .slam_schemes import Slam

COLOURS, FORMS, POSITIONS = ("red", "blue"), ("square", "circle"), ("left", "right")


def slam(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
) -> Slam:
    """SLAM for filtering tasks: name the colour of one of two objects (recalibrated weights).

    This is the paper's Fig. 3, with the conditions of its Table 4. Each option lists two or more
    names. With these weights, selection works among up to four possible answers.
    """
    features = checked(colour=colours, form=forms, position=positions)
    net = three_levels("slam", features, weights())

    flash = 6 * net.step
    for name, other in (("congruent", colours[0]), ("incongruent", colours[1]), ("single", None)):
        scheme = net.scheme(name, correct=colours[0]).name("colour", of=forms[0])
        scheme.show(colour=colours[0], form=forms[0], position=positions[0], duration=flash)
        if other:
            scheme.show(colour=other, form=forms[1], position=positions[1], duration=flash)
    return net


def slam_stroop(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
    words: Sequence[str] | None = None,
    top_down_to_words: bool = True,
) -> Slam:
    """SLAM for Stroop tasks: words have a direct link to the colour names (recalibrated weights).

    This is the paper's Fig. 12, with the conditions of its Table 13.

    Args:
        colours: The names of two or more colours.
        forms: The names of two or more forms.
        positions: The names of two or more positions.
        words: By default, the colours' names. A word that names no colour is neutral.
        top_down_to_words: Whether the features send back to the word modules. Without those
            links, filtering is exactly as in `slam`, and the word weights have other defaults.
    """
    features = checked(colour=colours, form=forms, position=positions)
    words = [word.upper() for word in checked(word=colours if words is None else words)["word"]]
    checked(**features, word=words)
    named = [colour for colour in colours if colour.upper() in words]
    if len(named) < 2:
        raise ns.ModelError(f"At least two words must name one of the colours {list(colours)}.")
    defaults = {} if top_down_to_words else {"word_excite": 0.18, "word_inhibit": 0.50}
    w = weights("word_excite", "motor_excite", **defaults)
    net = three_levels("slam-stroop", features, w)

    def names(element: tuple[str, str], colour: str) -> bool | None:
        return element[0] == colour.upper() if element[0] in map(str.upper, named) else None

    reading = ns.compatible(w["word_excite"], w["word_inhibit"], when=names)
    for other, values in features.items():
        mapping = add_mapping(net, f"word-{other}", list(product(words, values)), w)
        link_levels(net, mapping, net.modules[other], w, top_down_to_words)
        net.connect(mapping, net.modules["motor"][list(colours)], reading)

    (ink, rival), place, flash = named[:2], positions[0], 4 * net.step
    for name, word in (("congruent", ink), ("incongruent", rival), ("neutral", None)):
        scheme = net.scheme(name, correct=ink).name("colour")
        form = None if word else forms[0]
        scheme.show(colour=ink, word=word, form=form, position=place, duration=flash)
    for name, word in (("reading_congruent", ink), ("reading_incongruent", rival)):
        scheme = net.scheme(name, correct=word).read()
        scheme.show(colour=ink, word=word, position=place, duration=flash)
    return net
