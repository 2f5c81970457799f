"""Lesions: of elements, and of the links between them."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import ModelError, unknown
from .expressions.nodes import ELEMENT, Expr, Value, as_expr
from .frozen import FrozenModel
from .graph import influences, values_by_condition
from .parameters import declaring
from .parts.modules import ElementGroup, Elements, as_group, finite_array, refuse_foreign
from .parts.rules import Rule
from .parts.wiring import Links, all_to_all

_SIGNS = {"excitatory": 1, "inhibitory": -1}


def lesioned(
    model: FrozenModel,
    source: str | Elements,
    target: str | Elements | None,
    sign: str | None,
    share: Value,
) -> FrozenModel:
    """See `Network.lesion`."""
    if sign is not None and sign not in _SIGNS:
        raise unknown("sign", sign, _SIGNS)
    lost = as_expr(share, "share")
    if lost.op == "number" and not 0 <= lost.data <= 1:
        raise ModelError(f"A lesion's share must be from 0 to 1, not {share}.")
    if target is not None:
        return _without_links(model, _group(model, source), _group(model, target), sign, lost)
    if sign is not None:
        raise ModelError(f"Only links are {sign}. Give their target too, or leave out the sign.")
    return _silenced(model, _group(model, source), lost)


def _group(model: FrozenModel, given: str | Elements) -> ElementGroup:
    """Elements of this model, from those of a copy of it or from a name like "motor:red"."""
    if not isinstance(given, str):
        group = as_group(given)
        refuse_foreign(model.modules, group.module.name)
        return as_group(model.modules[group.module.name][group.names])
    if given in model.modules:
        return as_group(model.modules[given])
    module, _, element = given.partition(":")
    refuse_foreign(model.modules, module)
    return as_group(model.modules[module][element])


def _silenced(model: FrozenModel, group: ElementGroup, lost: Expr) -> FrozenModel:
    module, rule = group.module, group.module.given_rule
    chosen = np.isin(np.arange(len(module)), group.indices)
    mask = Expr("per_element", data=finite_array(chosen, chosen.shape, "A lesion"), depends=ELEMENT)
    weakened = Rule(rule.name, rule.update, rule.activation * (1 - lost * mask), rule.rest)
    module = dataclasses.replace(module, given_rule=weakened)
    return declaring(model, lost, modules={**model.modules, module.name: module})


def _without_links(
    model: FrozenModel, source: ElementGroup, target: ElementGroup, sign: str | None, lost: Expr
) -> FrozenModel:
    route, module = (source.module.name, target.module.name), source.module
    for sender, receiver in influences(model):
        is_among = sender.element in source.indices and receiver.element in target.indices
        if (sender.part, receiver.part) == route and is_among:
            raise ModelError(
                f"A formula of {route[1]} reads {route[0]}, and a lesion cuts only links. Write "
                "that influence with connect, or multiply it by a parameter and set that to 0."
            )
    blocks, is_found = model.links, False
    if route[0] == route[1] and not module.inhibition.is_number(0):
        inhibition = module.inhibition
        if min(len(set(group.indices)) for group in (source, target)) < len(module):
            # Only as links can some elements' inhibition differ from the others'.
            (rivals,) = all_to_all(inhibition)(as_group(module), as_group(module))
            blocks += (dataclasses.replace(rivals, scales=-rivals.scales),)
            inhibition = as_expr(0)
        else:
            is_found = True
            inhibition *= 1 - lost if _has_sign(model, inhibition, -1, sign, route) else 1
        module = dataclasses.replace(module, inhibition=inhibition)

    links: list[Links] = []
    for block in blocks:
        is_cut = np.isin(block.source_indices, source.indices)
        is_cut &= np.isin(block.target_indices, target.indices)
        if (block.source, block.target) != route or not is_cut.any():
            links.append(block)
            continue
        is_found = True
        links += _split(
            block, is_cut & _has_sign(model, block.weight, block.scales, sign, route), lost
        )
    if not is_found:
        raise ModelError(f"There are no links from {_named(source)} to {_named(target)} to remove.")
    modules = {**model.modules, module.name: module}
    return declaring(model, lost, links=tuple(links), modules=modules)


def _has_sign(
    model: FrozenModel, weight: Expr, scales: Any, sign: str | None, route: tuple[str, str]
) -> Any:
    if sign is None:
        return True
    signs = {float(np.sign(value)) for value in values_by_condition(model, weight)} - {0.0}
    if len(signs) > 1 or any(map(math.isnan, signs)):
        raise ModelError(
            f"The weight {weight} from {route[0]} to {route[1]} has no fixed sign, so it is "
            f"neither excitatory nor inhibitory. Leave out sign={sign!r}."
        )
    return scales * sum(signs) * _SIGNS[sign] > 0


def _split(block: Links, is_cut: np.ndarray, lost: Expr) -> Iterator[Links]:
    """The links that are spared, and what is left of the others."""
    for chosen, weight in ((~is_cut, block.weight), (is_cut, block.weight * (1 - lost))):
        if chosen.any() and not weight.is_number(0):
            arrays = ("source_indices", "target_indices", "scales")
            own = {name: getattr(block, name)[chosen] for name in arrays}
            yield dataclasses.replace(block, weight=weight, **own)


def _named(group: ElementGroup) -> str:
    is_whole = len(group) == len(group.module)
    return group.module.name + ("" if is_whole else f"[{', '.join(group.names)}]")
