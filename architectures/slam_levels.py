"""SLAM's three levels and their recalibrated weights, which both of its networks share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from math import inf
from typing import Any

import netsim as ns

from .slam_schemes import ITERATIONS, PRETRIAL, RESIDUAL, Slam

# Each weight with its default and the range in which a fit looks for it.
_WEIGHTS = {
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


def three_levels(
    name: str, features: Mapping[str, Sequence[str]], w: Mapping[str, ns.Param]
) -> Slam:
    """Fig. 3: pairs of features feed single features, which feed back and feed the responses."""
    step = ns.Param("step", 0.025, (0.004, 0.1), valid=(1e-6, inf), seconds=True, widens=True)
    ter = ns.Param("ter", 0.2, (0, 1), valid=(0, inf), seconds=True, widens=True)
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
        mapping = add_mapping(net, "-".join(pair), elements, w)
        for dimension in pair:
            link_levels(net, mapping, net.modules[dimension], w)
    net.respond(ns.luce_recovery(motor[responses]), nondecision=ter)
    return net


def add_mapping(
    net: Slam, name: str, elements: Sequence[object], w: Mapping[str, ns.Param]
) -> ns.Module:
    """A module of the first level, with an element for each pair of features."""
    rule = ns.grossberg(w["decay"])
    return net.module(name, elements, rule, inhibition=w["mapping_rivalry"], level=0)


def link_levels(
    net: Slam,
    mapping: ns.Module,
    feature: ns.Module,
    w: Mapping[str, ns.Param],
    top_down: bool = True,
) -> None:
    """Link a first-level module with one of its dimensions."""
    net.connect(mapping, feature, ns.compatible(w["up_excite"], w["up_inhibit"]))
    if top_down:
        net.connect(feature, mapping, ns.compatible(w["down_excite"], w["down_inhibit"]))


def weights(*free: str, **defaults: float) -> dict[str, ns.Param]:
    """The weights as parameters, of which a fit frees those named."""
    return {
        name: ns.Param(
            name,
            defaults.get(name, value),
            (low, high),
            free=name in free,
            valid=(0, inf),
            widens=True,
        )
        for name, (value, low, high) in _WEIGHTS.items()
    }


def checked(**dimensions: Sequence[str]) -> dict[str, Sequence[str]]:
    """The dimensions, if each has two or more features and no two features share a name."""
    for dimension, values in dimensions.items():
        is_list = isinstance(values, list | tuple) and all(isinstance(v, str) for v in values)
        if not is_list or len(values) < 2:
            raise ns.ModelError(f"{dimension}s must list two or more names, not {values!r}.")
    taken = Counter([PRETRIAL, RESIDUAL, *(v for values in dimensions.values() for v in values)])
    for name in (name for name, count in taken.items() if count > 1):
        raise ns.ModelError(f"The name {name!r} is taken. Give each feature a name of its own.")
    return dimensions
