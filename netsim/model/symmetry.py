"""Which responses a model treats alike, judged from its structure with its conditions left out.

This is colour refinement (Weisfeiler & Leman, 1968). Each element and accumulator has a signature,
which is refined from those of whatever it reads until no more of them can be told apart. That of a
formula is its value in arithmetic modulo a prime, so the order of its terms does not count.
"""

import hashlib
from collections.abc import Mapping

import numpy as np

from .expressions.nodes import ELEMENT, Expr
from .expressions.traversal import walk
from .parts.part import formulas
from .structure import Structure

_PRIME = 2**61 - 1


def response_classes(structure: Structure, anonymous: Mapping[str, float | None]) -> dict[str, int]:
    """A number for each response, which is the same for those that the model treats alike.

    Args:
        structure: A model with a response rule.
        anonymous: The inputs through which conditions say what is shown, with their defaults.
            Their names do not count, whereas a parameter's does.
    """
    assert structure.response is not None
    signatures = _Signatures(structure, anonymous)
    kinds = 0
    while kinds < (kinds := signatures.refine()):
        pass
    weights = map(signatures.of, structure.response.weights)
    return dict(zip(structure.response.names, weights, strict=True))


def _hashed(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) % _PRIME


def _exact(number: float) -> int:
    if not np.isfinite(number):
        return _hashed(number)
    above, below = float(number).as_integer_ratio()
    return above * pow(below, -1, _PRIME) % _PRIME


class _Signatures:
    def __init__(self, structure: Structure, anonymous: Mapping[str, float | None]) -> None:
        self._structure, self._anonymous = structure, anonymous
        self._elements = {module.name: [1] * len(module) for module in structure.modules}
        self._nodes = {node.name: 1 for node in structure.accumulators}
        self._known: dict[tuple[Expr, int], int] = {}
        self._terms: dict[int, tuple[str, frozenset[int]]] = {}  # Of each maximum and minimum

    def refine(self) -> int:
        """One round. Returns how many different signatures there now are."""
        structure, old = self._structure, self._elements
        net = {name: [0] * len(own) for name, own in old.items()}
        for block in structure.links:
            weight, into = self.of(block.weight), net[block.target]
            ends = block.source_indices.tolist(), block.target_indices.tolist()
            for i, j, scale in zip(*ends, block.scales.tolist(), strict=True):
                into[j] += weight * _exact(scale) * old[block.source][i]
        elements = {}
        for module in structure.modules:
            own, rivals = old[module.name], self.of(module.inhibition) * sum(old[module.name])
            rule = *formulas(module.rule), module.start, module.sends, module.inhibition
            elements[module.name] = [
                _hashed(own[k], (total - rivals) % _PRIME, [self.of(each, k) for each in rule])
                for k, total in enumerate(net[module.name])
            ]
        self._nodes = {
            node.name: _hashed(self._nodes[node.name], [*map(self.of, formulas(node))])
            for node in structure.accumulators
        }
        self._elements, self._known = elements, {}
        return len({*self._nodes.values(), *(each for own in elements.values() for each in own)})

    def of(self, formula: Expr, element: int = 0) -> int:
        def place(node: Expr) -> tuple[Expr, int]:
            return node, element if node.depends & ELEMENT else 0

        for node in walk([formula], lambda node: () if place(node) in self._known else node.args):
            if place(node) not in self._known:
                args = [self._known[place(arg)] for arg in node.args]
                self._known[place(node)] = self._of_node(node, args, element) % _PRIME
        return self._known[place(formula)]

    def _of_node(self, node: Expr, args: list[int], element: int) -> int:
        match node.op:
            case "number":
                return _exact(node.data)
            case "per_element":
                return _exact(node.data[element])
            case "input" if node.data in self._anonymous:
                return _hashed("shown", self._anonymous[node.data])
            case "activation":
                own = self._elements[node.data.module]
                pairs = zip(node.data.indices.tolist(), node.data.scales.tolist(), strict=True)
                return sum(own[k] * _exact(scale) for k, scale in pairs)
            case "evidence" | "outcome":
                return _hashed(node.op, self._nodes[node.data])
            case "add":
                return args[0] + args[1]
            case "subtract":
                return args[0] - args[1]
            case "multiply":
                return args[0] * args[1]
            case "divide" if args[1]:
                return args[0] * pow(args[1], -1, _PRIME)
            case "maximum" | "minimum":
                return self._of_extreme(node.op, args)
        return _hashed(node.op, node.data, args)

    def _of_extreme(self, op: str, args: list[int]) -> int:
        """The greatest or least of several, however they were paired."""
        terms: frozenset[int] = frozenset()
        for arg in args:
            inner, own = self._terms.get(arg, ("", terms))
            terms |= own if inner == op else {arg}
        self._terms[signature := _hashed(op, sorted(terms))] = op, terms
        return signature
