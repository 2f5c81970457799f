"""What influences what in a model: its links with their present weights, and its formulas."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import ModelError
from .expressions.definitions import definer
from .expressions.nodes import ACCUMULATOR, ACTIVATION, Expr, as_expr, substitute
from .expressions.traversal import find, walk
from .frozen import FrozenModel
from .parts.part import formulas

if TYPE_CHECKING:
    import networkx


class Place(NamedTuple):
    """An element of a module, or with no element an accumulator."""

    part: str
    element: int | None


def influences(model: FrozenModel) -> Iterator[tuple[Place, Place]]:
    """Each (source, target) such that a formula for the target reads the source. Links aside."""
    define = definer(model.definitions)

    def reads(part: object) -> list[Place]:
        found = []
        for node in walk(map(define, formulas(part))):
            if node.op == "activation":
                indices = node.data.indices[node.data.scales != 0]
                found += [Place(node.data.module, index) for index in indices.tolist()]
            elif node.op in ("evidence", "outcome"):
                found.append(Place(node.data, None))
        return found

    def into(sources: list[Place], module: str, indices: object) -> Iterator[tuple[Place, Place]]:
        targets = np.unique(np.asarray(indices)).tolist() if sources else []
        return itertools.product(sources, [Place(module, index) for index in targets])

    for name, module in model.modules.items():
        for formula in map(define, formulas((module.rule, module.inhibition))):
            if formula.depends & (ACTIVATION | ACCUMULATOR):
                tables = find("per_element", formula)
                for k in range(len(module)):  # A factor of 0 in ns.each shields its element.
                    own = substitute(formula, {table: table.data[k] for table in tables})
                    yield from into(reads(own), name, k)
        if not module.inhibition.is_number(0):
            yield from into(reads(module.sends), name, range(len(module)))
    for block in model.links:
        sources = reads((block.weight, model.modules[block.source].sends))
        yield from into(sources, block.target, block.target_indices)
    for condition in model.conditions.values():
        for stimulus in condition.stimuli:
            yield from into(reads(stimulus), stimulus.module, stimulus.indices)
    for name, node in model.accumulators.items():
        yield from ((source, Place(name, None)) for source in reads(node))


def _values_by_condition(model: FrozenModel, weight: Expr) -> set[float]:
    """NaN stands for a weight that differs between trials or moments."""
    if weight.op == "number":
        return {weight.data}
    givens = [condition.values for condition in model.conditions.values()] or [{}]
    values = (definer({**model.values, **own, **model.definitions})(weight) for own in givens)
    return {value.data if value.op == "number" else math.nan for value in values}


def present_weight(model: FrozenModel, weight: Expr) -> float:
    """NaN for a weight that differs between conditions, trials or moments."""
    values = _values_by_condition(model, weight)
    return values.pop() if len(values) == 1 else math.nan


def lesioned(model: FrozenModel, source: str, target: str, sign: str | None) -> FrozenModel:
    """The model without the links of a sign (or of either) from `source` to `target`."""
    if any((a.part, b.part) == (source, target) for a, b in influences(model)):
        raise ModelError(
            f"A formula of {target} reads {source}, and a lesion cuts only links. Write that "
            "influence with connect, or multiply it by a parameter and set that to 0."
        )

    def is_cut(weight: Expr, scales: np.ndarray) -> np.ndarray:
        if sign is None:
            return np.ones(len(scales), bool)
        signs = {float(np.sign(value)) for value in _values_by_condition(model, weight)} - {0.0}
        if len(signs) > 1 or any(map(math.isnan, signs)):
            raise ModelError(
                f"The weight {weight} from {source} to {target} has no fixed sign, so it is "
                f"neither excitatory nor inhibitory. Leave out sign={sign!r}."
            )
        return np.asarray(scales * sum(signs) * (1 if sign == "excitatory" else -1) > 0)

    links, module = [], model.modules[source]
    for block in model.links:
        if (block.source, block.target) != (source, target):
            links.append(block)
        elif (keep := ~is_cut(block.weight, block.scales)).any():
            arrays = ("source_indices", "target_indices", "scales")
            links.append(dataclasses.replace(block, **{k: getattr(block, k)[keep] for k in arrays}))
    is_inhibited = source == target and not module.inhibition.is_number(0)
    if not is_inhibited and (source, target) not in {(b.source, b.target) for b in model.links}:
        raise ModelError(f"There are no links from {source} to {target} to remove.")
    if is_inhibited and is_cut(module.inhibition, -np.ones(1)).all():
        module = dataclasses.replace(module, inhibition=as_expr(0))
    return model.replace(links=tuple(links), modules={**model.modules, source: module})


def to_networkx(model: FrozenModel) -> networkx.DiGraph:
    """Nodes are named "module:element". Parallel links are summed into one edge."""
    import networkx

    graph = networkx.DiGraph(name=model.name)
    nodes = {
        module.name: [f"{module.name}:{element}" for element in module.elements]
        for module in model.modules.values()
    }

    def link(source: str, target: str, weight: float) -> None:
        before = graph.get_edge_data(source, target, {"weight": 0.0})["weight"]
        graph.add_edge(source, target, weight=before + weight)

    for module in model.modules.values():
        for node, element in zip(nodes[module.name], module.elements, strict=True):
            graph.add_node(node, module=module.name, element=element, level=module.level)
        if not module.inhibition.is_number(0):
            inhibition = present_weight(model, module.inhibition)
            for source, target in itertools.permutations(nodes[module.name], 2):
                link(source, target, -inhibition)
    for block in model.links:
        weights = (block.scales * present_weight(model, block.weight)).tolist()
        for i, j, weight in zip(block.source_indices, block.target_indices, weights, strict=True):
            link(nodes[block.source][i], nodes[block.target][j], weight)
    for name in model.accumulators:
        graph.add_node(name, module=name, element=name, level=None, accumulator=True)
    for ends in influences(model):
        source, target = (part if k is None else nodes[part][k] for part, k in ends)
        link(source, target, math.nan)
    return graph
