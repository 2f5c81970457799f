"""SLAM, the selective attention model (Phaf, van der Heijden & Hudson, 1990).

The weights are recalibrated to the paper's own simulation tables. They are not the published
ones, which are in an appendix that our copy of the paper lacks.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from math import inf
from typing import Any

import netsim as ns

from .slam_schemes import ITERATIONS, PRETRIAL, RESIDUAL, Slam

COLOURS, FORMS, POSITIONS = ("red", "blue"), ("square", "circle"), ("left", "right")

# Each weight with its default and the range in which a fit looks for it.
WEIGHTS = {
    "decay": (0.39, 0.05, 0.95),
    "mapping_rivalry": (0.82, 0, 3),
    "feature_rivalry": (1.40, 0, 3),
    "motor_rivalry": (1.50, 0, 3),
    "up_excite": (0.17, 0.01, 1),
    "up_inhibit": (0.03, 0, 1),
    "down_excite": (0.37, 0, 1),
    "down_inhibit": (0.57, 0, 2),
    "motor_excite": (0.23, 0.02, 1.5),
    "motor_inhibit": (0.03, 0, 1),
    "word_excite": (0.15, 0, 1),
    "word_inhibit": (0.09, 0, 1),
}


def slam(
    colours: Sequence[str] = COLOURS,
    forms: Sequence[str] = FORMS,
    positions: Sequence[str] = POSITIONS,
) -> Slam:
    """SLAM for filtering tasks: name the colour of one of two objects (recalibrated weights).

    This is the paper's Fig. 3, with the conditions of its Table 4. Each option lists two or more
    names. With these weights, selection works among up to four possible answers.
    """
    features = _checked(colour=colours, form=forms, position=positions)
    net = _three_levels("slam", features, _weights())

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
    features = _checked(colour=colours, form=forms, position=positions)
    words = [word.upper() for word in _checked(word=colours if words is None else words)["word"]]
    _checked(**features, word=words)
    named = [colour for colour in colours if colour.upper() in words]
    if len(named) < 2:
        raise ns.ModelError(f"At least two words must name one of the colours {list(colours)}.")
    defaults = {} if top_down_to_words else {"word_excite": 0.18, "word_inhibit": 0.50}
    w = _weights("word_excite", "motor_excite", **defaults)
    net = _three_levels("slam-stroop", features, w)

    def names(element: tuple[str, str], colour: str) -> bool | None:
        return element[0] == colour.upper() if element[0] in map(str.upper, named) else None

    reading = ns.compatible(w["word_excite"], w["word_inhibit"], when=names)
    for other, values in features.items():
        mapping = _mapping(net, f"word-{other}", list(product(words, values)), w)
        _link_levels(net, mapping, net.modules[other], w, top_down_to_words)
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


def _three_levels(
    name: str, features: Mapping[str, Sequence[str]], w: Mapping[str, ns.Param]
) -> Slam:
    step = ns.Param("step", 0.025, (0.004, 0.1), valid=(1e-6, inf), seconds=True)
    ter = ns.Param("ter", 0.2, (0, 1), valid=(0, inf), seconds=True)
    net = Slam(name, step=step, duration=ITERATIONS * step)
    rule = ns.grossberg(w["decay"])

    def held_pretrial(a: ns.Expr, net_input: ns.Expr, stimulus: ns.Expr) -> Any:
        return ns.where(ns.each({PRETRIAL: 1}) * stimulus > 0, 1, rule(a, net_input))

    responses = [value for values in features.values() for value in values]
    motor = net.module(
        "motor",
        [*responses, PRETRIAL],
        held_pretrial,
        inhibition=w["motor_rivalry"],
        start={PRETRIAL: 1},
        level=2,
    )
    for dimension, values in features.items():
        # Our own extension. Unscaled, four rivals under an attribute set silence each other.
        rivalry = w["feature_rivalry"] * (2 / len(values))
        module = net.module(dimension, values, rule, inhibition=rivalry, level=1)
        net.connect(module, motor, ns.compatible(w["motor_excite"], w["motor_inhibit"]))
    for pair in (("colour", "position"), ("form", "colour"), ("form", "position")):
        elements = [*product(*(features[dimension] for dimension in pair)), RESIDUAL]
        mapping = _mapping(net, "-".join(pair), elements, w)
        for dimension in pair:
            _link_levels(net, mapping, net.modules[dimension], w)
    net.respond(ns.luce_recovery(motor[responses]), nondecision=ter)
    return net


def _mapping(
    net: Slam, name: str, elements: Sequence[object], w: Mapping[str, ns.Param]
) -> ns.Module:
    rule = ns.grossberg(w["decay"])
    return net.module(name, elements, rule, inhibition=w["mapping_rivalry"], level=0)


def _link_levels(
    net: Slam,
    mapping: ns.Module,
    feature: ns.Module,
    w: Mapping[str, ns.Param],
    top_down: bool = True,
) -> None:
    net.connect(mapping, feature, ns.compatible(w["up_excite"], w["up_inhibit"]))
    if top_down:
        net.connect(feature, mapping, ns.compatible(w["down_excite"], w["down_inhibit"]))


def _weights(*free: str, **defaults: float) -> dict[str, ns.Param]:
    return {
        name: ns.Param(
            name, defaults.get(name, value), (low, high), free=name in free, valid=(0, inf)
        )
        for name, (value, low, high) in WEIGHTS.items()
    }


def _checked(**dimensions: Sequence[str]) -> dict[str, Sequence[str]]:
    for dimension, values in dimensions.items():
        is_list = isinstance(values, list | tuple) and all(isinstance(v, str) for v in values)
        if not is_list or len(values) < 2:
            raise ns.ModelError(f"{dimension}s must list two or more names, not {values!r}.")
    taken = Counter([PRETRIAL, RESIDUAL, *(v for values in dimensions.values() for v in values)])
    for name in (name for name, count in taken.items() if count > 1):
        raise ns.ModelError(f"The name {name!r} is taken. Give each feature a name of its own.")
    return dimensions
