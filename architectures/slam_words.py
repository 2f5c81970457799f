"""SLAM's words: their modules, and their direct links to the responses that they name."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import inf
from typing import Any

import netsim as ns

from .slam_levels import add_mapping, checked, inhibition_share, link_down, link_up
from .slam_schemes import Slam, names


def add_words(
    net: Slam,
    words: Sequence[str],
    features: Mapping[str, Sequence[str]],
    w: Mapping[str, ns.Value],
    top_down: bool,
) -> dict[str, list[str]]:
    """Fig. 12: a module for the words with each dimension. Returns the features that they name."""
    # Words are capitals. Quotes tell one from a feature such as "1" that is spelt the same.
    taken = {value for values in features.values() for value in values}
    spelt = [word.upper() for word in checked(word=words)["word"]]
    spelt = [f'"{word}"' if word in taken else word for word in spelt]
    checked(**features, word=spelt)
    named = {
        dimension: own
        for dimension, values in features.items()
        if (own := [value for value in values if any(names(word, value) for word in spelt)])
    }

    strength = ns.Param("word_strength", 1, (0, 2), valid=(0, inf), widens=True)
    for other, values in features.items():
        feature, pairs = net.modules[other], list(product(spelt, values))
        mapping = add_mapping(net, f"word-{other}", pairs, w, w["word_rivalry"])
        link_up(net, mapping, feature, w)
        if top_down:
            link_down(net, feature, mapping, w["word_down_excite"], w["word_down_inhibit"])
        for dimension, own in named.items():
            wiring = _reading(own, strength * w["word_excite"], strength * w["word_inhibit"])
            net.connect(mapping, net.modules["motor"][list(features[dimension])], wiring)
    return named


def _reading(named: Sequence[str], excite: ns.Expr, inhibit: ns.Expr) -> Any:
    """A word excites the response that it names, and inhibits the rest of that dimension's."""

    def is_read_as(element: tuple[str, str], response: str) -> bool | None:
        word = element[0]
        return names(word, response) if any(names(word, each) for each in named) else None

    return ns.compatible(excite, inhibit * min(inhibition_share(named), 1), when=is_read_as)
