"""A model's links with their present weights."""

from __future__ import annotations

import dataclasses
import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from .expressions.nodes import Expr, find, walk
from .parts.wiring import Links
from .structure import definer

if TYPE_CHECKING:
    import networkx

    from .network import Network


def _present_value(net: Network, weight: Expr) -> float:
    """NaN for a weight that differs between conditions, trials or moments."""
    value = definer({**net.values, **net.definitions})(weight)
    return float(value.data) if value.op == "number" else math.nan


def without_links(net: Network, source: str, target: str, sign: str | None) -> list[Links]:
    """The model's links, less those of a sign (or of either) from `source` to `target`."""
    kept = []
    for block in net.links:
        if (block.source, block.target) != (source, target):
            kept.append(block)
        elif sign is not None:
            weights = block.scales * np.nan_to_num(_present_value(net, block.weight), nan=1)
            keep = weights <= 0 if sign == "excitatory" else weights >= 0
            arrays = ("source_indices", "target_indices", "scales")
            changes = {name: getattr(block, name)[keep] for name in arrays}
            kept += [dataclasses.replace(block, **changes)] * bool(keep.any())
    return kept


def to_networkx(net: Network) -> networkx.DiGraph:
    """Nodes are named "module:element". Parallel links are summed into one edge."""
    import networkx

    graph = networkx.DiGraph(name=net.name)
    nodes = {
        module.name: [f"{module.name}:{element}" for element in module.elements]
        for module in net.modules.values()
    }

    def link(source: str, target: str, weight: float) -> None:
        before = graph.get_edge_data(source, target, {"weight": 0.0})["weight"]
        graph.add_edge(source, target, weight=before + weight)

    for module in net.modules.values():
        for node, element in zip(nodes[module.name], module.elements, strict=True):
            graph.add_node(node, module=module.name, element=element, level=module.level)
        if not module.inhibition.is_number(0):
            inhibition = _present_value(net, module.inhibition)
            for source, target in itertools.permutations(nodes[module.name], 2):
                link(source, target, -inhibition)
    for block in net.links:
        weights = (block.scales * _present_value(net, block.weight)).tolist()
        for i, j, weight in zip(block.source_indices, block.target_indices, weights, strict=True):
            link(nodes[block.source][i], nodes[block.target][j], weight)
    for name, accumulator in net.accumulators.items():
        graph.add_node(name, module=name, element=name, level=None, accumulator=True)
        for read in find("activation", accumulator.drift):
            for index in read.data.indices:
                link(nodes[read.data.module][index], name, math.nan)
        for read in walk([accumulator.drift]):
            if read.op in ("evidence", "outcome"):
                link(read.data, name, math.nan)
    return graph
