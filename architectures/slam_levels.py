"""SLAM's three levels, which both of its networks share."""

from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from itertools import combinations, product
from math import inf
from typing import Any

import netsim as ns

from .slam_schemes import ITERATIONS, PRETRIAL, RESIDUAL, Slam

_PAIRS = ("colour", "position"), ("form", "colour"), ("form", "position")  # As the paper names them


def three_levels(
    name: str, features: Mapping[str, Sequence[str]], w: Mapping[str, ns.Value]
) -> Slam:
    """Fig. 3: pairs of features feed single features, which feed back and feed the responses."""
    # A fit holds the paper's step. Moving the lattice gives the likelihood many peaks.
    step = ns.Param(
        "step", 0.025, (0.004, 0.1), free=False, valid=(1e-6, inf), seconds=True, widens=True
    )
    ter = ns.Param("ter", 0.2, (0, 1), valid=(0, inf), seconds=True, widens=True)
    gain = ns.Param("motor_gain", 1, (0.02, 2), valid=(1e-3, inf), widens=True)
    # Weak responses take longer to be given. This leaves them time, and is the paper's 80 at 1.
    iterations = ITERATIONS / ns.minimum(gain, 1) ** (1 / 3)
    net = Slam(name, step=step, duration=iterations * step)
    rule = ns.grossberg(w["decay"])

    def held_pretrial(a: ns.Expr, net_input: ns.Expr, stimulus: ns.Expr) -> Any:
        return ns.where(ns.each({PRETRIAL: 1}) * stimulus > 0, 1, rule(a, gain * net_input))

    responses = [value for values in features.values() for value in values]
    motor = net.module(
        "motor",
        [*responses, PRETRIAL],
        held_pretrial,
        inhibition=w["motor_rivalry"],
        noise=w["noise"],
        start={PRETRIAL: 1},
        level=2,
    )
    for dimension, values in features.items():
        share = inhibition_share(values)
        module = net.module(
            dimension,
            values,
            rule,
            inhibition=w["feature_rivalry"] * share,
            noise=w["noise"],
            level=1,
        )
        net.connect(module, motor, ns.compatible(w["motor_excite"], w["motor_inhibit"] * share))
    added = [pair for pair in combinations(features, 2) if not set(pair) <= {*_PAIRS[0], "form"}]
    for pair in (*_PAIRS, *added):
        elements = [*product(*(features[dimension] for dimension in pair)), RESIDUAL]
        mapping = add_mapping(net, "-".join(pair), elements, w, w["mapping_rivalry"])
        for dimension in pair:
            link_up(net, mapping, net.modules[dimension], w)
            link_down(net, net.modules[dimension], mapping, w["down_excite"], w["down_inhibit"])
    net.respond(ns.luce_recovery(motor[responses]), nondecision=ter)
    return net


def inhibition_share(values: Sized) -> float:
    """What scales the inhibition that n features, or n words' links to responses, send: 2/n.

    The paper has two values a dimension, so this is our own extension. Unscaled, four rivals
    under an attribute set silence each other.
    """
    return 2 / len(values)


def add_mapping(
    net: Slam, name: str, elements: Sequence[object], w: Mapping[str, ns.Value], rivalry: ns.Value
) -> ns.Module:
    """A module of the first level, with an element for each pair of features."""
    rule = ns.grossberg(w["decay"])
    return net.module(name, elements, rule, inhibition=rivalry, noise=w["noise"], level=0)


def link_up(net: Slam, mapping: ns.Module, feature: ns.Module, w: Mapping[str, ns.Value]) -> None:
    """Link a first-level module to one of its dimensions."""
    net.connect(mapping, feature, ns.compatible(w["up_excite"], w["up_inhibit"]))


def link_down(
    net: Slam, feature: ns.Module, mapping: ns.Module, excite: ns.Value, inhibit: ns.Value
) -> None:
    """Link a dimension back to a first-level module."""
    net.connect(
        feature, mapping, ns.compatible(excite, inhibit * inhibition_share(feature.elements))
    )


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
