"""A model's modules and links as layers and tables of weights, and back again."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ...arrays import Floats
from ...engine import Route
from ...errors import ModelError
from ...limits import LINKS, check_limit
from ...model import ELEMENT, Elements, Expr, Module, Network, as_expr, definer, rewriter, rewritten
from ...model.parts.rules import Rule
from ...model.parts.wiring import Links
from ...results.checks import checked_group

Pairs: TypeAlias = Iterable[tuple[str | Elements, str | Elements]]
"""Sources and targets: modules, groups or elements, as objects or by name."""

# A learned bias is the weight from an element that is always on. No module has this name.
BIAS: Any = None


class Layers:
    """The part of a model that leads to some target modules. All else is left as it is."""

    def __init__(self, model: Network, targets: Collection[str], add: Pairs) -> None:
        self.model = model
        added = self._blocks(add, "add")
        self.names = _in_order(model, targets, [route for route, _ in added])
        self.weights: dict[tuple[str, str], Floats] = {}
        self.learns: dict[tuple[str, str], Floats] = {}
        for block in model.links:
            if block.target in self.names:
                route, cells = (block.source, block.target), _cells(block)
                weight = self._steady(block.weight, f"The weight from {route[0]} to {route[1]}")
                self._open(route)[cells] = 1
                np.add.at(self.weights[route], cells, block.scales * weight.data)
        for route, cells in added:
            if route[1] not in self.names:
                raise ModelError(f"Links to {route[1]} cannot learn, as it leads to no target.")
            self._open(route)[cells] = 1
        for block in model.links:  # One that learns between trials keeps its start and its rule.
            if block.learn is not None and block.target in self.names:
                self.learns[block.source, block.target][_cells(block)] = 0

    def hold(self, pairs: Pairs) -> None:
        """Keep the links between these from learning."""
        blocks = self._blocks(pairs, "fixed")
        for route, cells in blocks:
            if route not in self.learns or not self.learns[route][cells].any():
                raise ModelError(
                    f"There are no links from {route[0]} to {route[1]} that could learn, so none "
                    "can be fixed."
                )
        for route, cells in blocks:
            self.learns[route][cells] = 0

    def hold_all_but(self, targets: Collection[str]) -> None:
        for (_, target), learns in self.learns.items():
            learns *= target in targets

    def free_biases(self) -> None:
        """Let each element that has a learning link learn its bias too."""
        for (_, target), learns in list(self.learns.items()):
            if learns.any():
                self._open((BIAS, target))[0, learns.any(axis=0)] = 1

    def modules(self) -> list[Module]:
        """The layers, without noise and at their present values, after one that is always on."""
        layers = [Network().module("bias", 1, lambda state, net: 1)]
        for name in self.names:
            module = self.model.modules[name]
            own = module.given_rule  # A built-in rule would derive its formulas afresh.
            plain = Rule(own.name, own.update, own.activation, own.rest)
            steady = partial(self._steady, owner=f"The module {name}")
            layers.append(rewritten(dataclasses.replace(module, given_rule=plain), steady))
        return layers

    def routes(self) -> list[Route]:
        place = [BIAS, *self.names].index
        return [
            Route(place(route[0]), place(route[1]), weights, self.learns[route])
            for route, weights in self.weights.items()
        ]

    def by_layer(self, tables: Mapping[str, Floats], rows: int, otherwise: float) -> list[Floats]:
        """Patterns' values in the order of `modules`."""
        blank = [np.full((rows, self._size(name)), np.nan) for name in [BIAS, *self.names]]
        given = [tables.get(name, b) for name, b in zip([BIAS, *self.names], blank, strict=True)]
        return [np.nan_to_num(table, nan=otherwise) for table in given]

    def with_weights(self, tables: Iterable[Floats]) -> Network:
        """The model with these weights on the links that learn. The others keep their formulas."""
        links, modules = [], dict(self.model.modules)
        for block in self.model.links:
            learns = self.learns.get((block.source, block.target))
            kept = (
                np.ones(len(block.scales), bool) if learns is None else learns[_cells(block)] == 0
            )
            arrays = "source_indices", "target_indices", "scales"
            if kept.any():
                rest = {name: getattr(block, name)[kept] for name in arrays}
                links.append(block if kept.all() else dataclasses.replace(block, **rest))
        for ((source, target), learns), weights in zip(self.learns.items(), tables, strict=True):
            if source is BIAS:
                weights.setflags(write=False)
                bias = modules[target].bias + Expr("per_element", data=weights[0], depends=ELEMENT)
                modules[target] = dataclasses.replace(modules[target], bias=bias)
            elif learns.any():
                i, j = np.nonzero(learns)
                links.append(Links(source, target, i, j, weights[i, j], as_expr(1)))
        trained = self.model.copy()
        trained.modules, trained.links = modules, links
        return trained

    def _size(self, name: str) -> int:
        return 1 if name is BIAS else len(self.model.modules[name])

    def _open(self, route: tuple[str, str]) -> Floats:
        """The route's table of the links that learn, made if it is new."""
        if route not in self.weights:
            shape = self._size(route[0]), self._size(route[1])
            held = sum(table.size for table in self.weights.values())
            check_limit("possible links between layers", held + shape[0] * shape[1], LINKS)
            self.weights[route], self.learns[route] = np.zeros(shape), np.zeros(shape)
        return self.learns[route]

    def _blocks(self, pairs: Pairs, option: str) -> list[tuple[tuple[str, str], Any]]:
        """Each pair's route, and its cells in that route's table."""
        blocks = []
        for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise ModelError(
                    f"{option} must be a list of pairs like [('task', 'colour')], not {pairs!r}."
                )
            source, target = (checked_group(self.model, each) for each in pair)
            route = source.module.name, target.module.name
            blocks.append((route, np.ix_(source.indices, target.indices)))
        return blocks

    def _steady(self, formula: Expr, owner: str) -> Expr:
        """A formula at the parameters' present values, with its noise and its draws at 0."""
        model = self.model
        own_values = {name for each in model.conditions.values() for name in each.values}

        def fixed(node: Expr) -> Any:
            if node.op in ("noise", "draw"):
                return 0
            if node.op == "dt":
                return self._steady(model.step, owner)
            if node.op == "input" and node.data in model.values and node.data not in own_values:
                return model.values[node.data]
            if not node.args and node.op != "number" and not node.depends & ELEMENT:
                raise ModelError(
                    f"{owner} reads {node}, which is not one number throughout. Training needs "
                    "weights and rules that are the same at every moment and in every condition."
                )
            return None

        return rewriter(fixed)(definer(model.definitions)(formula))


def _cells(block: Links) -> tuple[Any, Any]:
    return block.source_indices, block.target_indices


def _in_order(model: Network, targets: Collection[str], added: list[tuple[str, str]]) -> list[str]:
    """The targets and the modules that lead to them, each after all that feed it."""
    import networkx  # Slow to import, and every report imports this file.

    graph = networkx.DiGraph()
    graph.add_nodes_from(model.modules)
    graph.add_edges_from([(block.source, block.target) for block in model.links] + added)
    inhibited = [m for m in model.modules.values() if not m.inhibition.is_number(0)]
    graph.add_edges_from((module.name, module.name) for module in inhibited)
    needed = set(targets).union(*(networkx.ancestors(graph, name) for name in targets))
    graph.remove_nodes_from(set(graph) - needed)
    if not networkx.is_directed_acyclic_graph(graph):
        loop = [source for source, _ in networkx.find_cycle(graph)]
        raise ModelError(
            f"Training needs links that all run forwards, but these make a loop: "
            f"{' -> '.join([*loop, loop[0]])}. Train without that link or inhibition, and then "
            "add it with connect."
        )
    return list(networkx.topological_sort(graph))
