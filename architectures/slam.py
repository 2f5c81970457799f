"""SLAM, the selective attention model (Phaf, van der Heijden & Hudson, 1990).

The weights are recalibrated to the paper's own simulation tables. They are not the published
ones, which are in an appendix that our copy of the paper lacks.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import netsim as ns

from .meanings import SLAM, described
from .references import PHAF_1990
from .slam_levels import checked, three_levels
from .slam_schemes import Slam
from .slam_weights import WITHOUT_TOP_DOWN, checked_set, weight_params
from .slam_words import add_words

COLOURS, FORMS, POSITIONS = ("red", "blue"), ("square", "circle"), ("left", "right")
_RESERVED = "colour", "form", "position", "word", "motor", "onset", "duration", "strength"
_SPARE = {FORMS: ("form 1", "form 2"), POSITIONS: ("position 1", "position 2")}
_NOTE = (
    "Its default weights were recalibrated to that paper's simulation results, and are not the "
    "published ones."
)


def slam(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
    weights: str = "robust",
    noise: float = 0.0,
    dimensions: Mapping[str, Sequence[str]] | None = None,
) -> Slam:
    """SLAM for filtering tasks: name the colour of one of two objects (recalibrated weights).

    This is the paper's Fig. 3, with the conditions of its Table 4.

    Args:
        colours: The names of two or more colours.
        forms: The names of two or more forms.
        positions: The names of two or more positions.
        weights: "robust", which hold beyond the paper's schemes, or "tables", which are nearer to
            the paper's tables and hold only there.
        noise: The SD of noise in every element's net input. With any, results are simulated.
        dimensions: Further dimensions with their features, such as {"size": ["small", "large"]}.
    """
    features = _features(colours, forms, positions, dimensions)
    net = three_levels("slam", features, weight_params(weights, noise))
    forms, positions = features["form"], features["position"]

    flash = 6 * net.step
    for name, other in (("congruent", colours[0]), ("incongruent", colours[1]), ("single", None)):
        scheme = net.scheme(name, colours[0], distractor=other).name("colour", of=forms[0])
        scheme.show(colour=colours[0], form=forms[0], position=positions[0], duration=flash)
        if other:
            scheme.show(colour=other, form=forms[1], position=positions[1], duration=flash)
    described(net, SLAM)
    return net.cite("the selective attention model SLAM", PHAF_1990, note=_NOTE)


def slam_stroop(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
    words: Sequence[str] | None = None,
    top_down_to_words: bool = True,
    weights: str = "robust",
    noise: float = 0.0,
    dimensions: Mapping[str, Sequence[str]] | None = None,
) -> Slam:
    """SLAM for Stroop tasks: words have a direct link to the colour names (recalibrated weights).

    This is the paper's Fig. 12, with the conditions of its Table 13.

    Args:
        colours: The names of two or more colours.
        forms: The names of two or more forms.
        positions: The names of two or more positions.
        words: By default, the colours' names. A word may also name a position or a form, and
            any other is neutral. The conditions are for the first dimension that two words name.
        top_down_to_words: Whether the features send back to the word modules. Without those
            links, filtering is exactly as in `slam`, and the word weights have other defaults.
        weights: "robust" or "tables", as in `slam`.
        noise: As in `slam`.
        dimensions: As in `slam`.
    """
    features = _features(colours, forms, positions, dimensions)
    defaults = {} if top_down_to_words else WITHOUT_TOP_DOWN[checked_set(weights)]
    w = weight_params(weights, noise, **defaults)
    net = three_levels("slam-stroop", features, w)
    named = add_words(net, colours if words is None else words, features, w, top_down_to_words)
    asked = next((dimension for dimension, own in named.items() if len(own) > 1), None)
    if asked is None:
        raise ns.ModelError(
            f"At least two words must name one of the colours {list(colours)}, or two must name "
            "positions or forms."
        )

    # The word has the feature that is asked for and one more. With no word, there is a third.
    (target, rival), flash = named[asked][:2], 4 * net.step
    second, third, *_ = (d for d in ("position", "colour", "form") if d != asked)
    shown: dict[str, Any] = {asked: target, second: features[second][0], "duration": flash}
    for name, word in (("congruent", target), ("incongruent", rival), ("neutral", None)):
        last: dict[str, Any] = {"word": word} if word else {third: features[third][0]}
        net.scheme(name, target, distractor=word).name(asked).show(**shown, **last)
    for name, word in (("reading_congruent", target), ("reading_incongruent", rival)):
        scheme = net.scheme(name, word, distractor=target).read(among=features[asked])
        scheme.show(word=word, **shown)
    described(net, SLAM)
    return net.cite(
        "the Stroop version of the selective attention model SLAM", PHAF_1990, note=_NOTE
    )


def _features(
    colours: Sequence[str],
    forms: Sequence[str],
    positions: Sequence[str],
    added: Mapping[str, Sequence[str]] | None,
) -> dict[str, Sequence[str]]:
    """If the "colours" are a flanker task's left and right, the usual positions give way."""
    taken = set(checked(colour=colours)["colour"])
    forms, positions = (
        _SPARE[usual] if given is usual and taken & set(usual) else given
        for given, usual in ((forms, FORMS), (positions, POSITIONS))
    )
    added = {} if added is None else added
    if not isinstance(added, Mapping) or any(name in _RESERVED for name in added):
        raise ns.ModelError(
            f"dimensions must map new names to features, as {{'size': ['small', 'large']}} does, "
            f"not {added!r}."
        )
    return checked(colour=colours, form=forms, position=positions, **added)
