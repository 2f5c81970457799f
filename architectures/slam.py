"""SLAM, the selective attention model (Phaf, van der Heijden & Hudson, 1990).

The weights are recalibrated to the paper's own simulation tables. They are not the published
ones, which are in an appendix that our copy of the paper lacks.
"""

from collections.abc import Sequence
from itertools import product
from math import inf

import netsim as ns

from .slam_levels import add_mapping, checked, inhibition_share, link_down, link_up, three_levels
from .slam_schemes import Slam
from .slam_weights import WITHOUT_TOP_DOWN, checked_set, weight_params

COLOURS, FORMS, POSITIONS = ("red", "blue"), ("square", "circle"), ("left", "right")


def slam(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
    weights: str = "robust",
) -> Slam:
    """SLAM for filtering tasks: name the colour of one of two objects (recalibrated weights).

    This is the paper's Fig. 3, with the conditions of its Table 4.

    Args:
        colours: The names of two or more colours.
        forms: The names of two or more forms.
        positions: The names of two or more positions.
        weights: "robust", which hold beyond the paper's schemes, or "tables", which are nearer to
            the paper's tables and hold only there.
    """
    features = checked(colour=colours, form=forms, position=positions)
    net = three_levels("slam", features, weight_params(weights))

    flash = 6 * net.step
    for name, other in (("congruent", colours[0]), ("incongruent", colours[1]), ("single", None)):
        scheme = net.scheme(name, colours[0], distractor=other).name("colour", of=forms[0])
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
    weights: str = "robust",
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
        weights: "robust" or "tables", as in `slam`.
    """
    features = checked(colour=colours, form=forms, position=positions)
    words = [word.upper() for word in checked(word=colours if words is None else words)["word"]]
    checked(**features, word=words)
    named = [colour for colour in colours if colour.upper() in words]
    if len(named) < 2:
        raise ns.ModelError(f"At least two words must name one of the colours {list(colours)}.")
    defaults = {} if top_down_to_words else WITHOUT_TOP_DOWN[checked_set(weights)]
    w = weight_params(weights, **defaults)
    net = three_levels("slam-stroop", features, w)

    def names(element: tuple[str, str], colour: str) -> bool | None:
        return element[0] == colour.upper() if element[0] in map(str.upper, named) else None

    strength = ns.Param("word_strength", 1, (0, 1.5), valid=(0, inf), widens=True)
    inhibit = w["word_inhibit"] * inhibition_share(named)
    reading = ns.compatible(strength * w["word_excite"], strength * inhibit, when=names)
    # Data measure this ratio far better than either link.
    net.report(word_over_colour=strength * w["word_excite"] / w["motor_excite"])
    for other, values in features.items():
        feature, pairs = net.modules[other], list(product(words, values))
        mapping = add_mapping(net, f"word-{other}", pairs, w["decay"], w["word_rivalry"])
        link_up(net, mapping, feature, w)
        if top_down_to_words:
            link_down(net, feature, mapping, w["word_down_excite"], w["word_down_inhibit"])
        net.connect(mapping, net.modules["motor"][list(colours)], reading)

    (ink, rival), place, flash = named[:2], positions[0], 4 * net.step
    for name, word in (("congruent", ink), ("incongruent", rival), ("neutral", None)):
        scheme = net.scheme(name, ink, distractor=word).name("colour")
        form = None if word else forms[0]
        scheme.show(colour=ink, word=word, form=form, position=place, duration=flash)
    for name, word in (("reading_congruent", ink), ("reading_incongruent", rival)):
        scheme = net.scheme(name, word, distractor=ink).read()
        scheme.show(colour=ink, word=word, position=place, duration=flash)
    return net
