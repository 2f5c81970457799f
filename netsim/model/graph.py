"""What influences what in a model: its links with their present weights, and its formulas."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .expressions.definitions import definer
from .expressions.nodes import ACCUMULATOR, ACTIVATION, Expr, substitute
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


def values_by_condition(model: FrozenModel, weight: Expr) -> set[float]:
    """NaN stands for a weight that differs between trials or moments."""
    if weight.op == "number":
        return {weight.data}
    givens = [condition.values for condition in model.conditions.values()] or [{}]
    values = (definer({**model.values, **own, **model.definitions})(weight) for own in givens)
    return {value.data if value.op == "number" else math.nan for value in values}


def present_weight(model: FrozenModel, weight: Expr) -> float:
    """NaN for a weight that differs between conditions, trials or moments."""
    values = values_by_condition(model, weight)
    return values.pop() if len(values) == 1 else math.nan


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
