"""A digest of a declaration that is the same in every process.

A pickle will not do, as its bytes depend on which objects happen to be shared.
"""

import hashlib
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from .expressions.nodes import Expr
from .expressions.traversal import walk
from .parts.modules import WeightedSum
from .parts.part import Part, field_names


def digest_of(declaration: Any) -> str:
    """Equal for equal parts, formulas, arrays, text and numbers. Functions all count as equal."""
    known: dict[Expr, bytes] = {}
    random_nodes = 0

    def of_formula(root: Expr) -> bytes:
        nonlocal random_nodes
        for node in walk([root], lambda node: () if node in known else node.args):
            if node not in known:
                # One draw used twice is not two draws, so each random node has a number.
                is_random = node.op in ("draw", "noise")
                random_nodes += is_random
                own = of((node.op, node.data, random_nodes * is_random))
                known[node] = _hashed(own, *(known[arg] for arg in node.args))
        return known[root]

    def of(item: Any) -> bytes:
        match item:
            case Expr():
                return of_formula(item)
            case Part():
                own = [getattr(item, name) for name in field_names(item, derived=False)]
                return _hashed(type(item).__name__.encode(), *map(of, own))
            case WeightedSum():
                return of((item.module, item.indices, item.scales))
            case np.ndarray() if item.dtype.kind in "biuf":
                numbers = item.astype("<f8") + 0.0  # Adding 0 turns -0 into 0.
                return _hashed(repr(item.shape).encode(), numbers.tobytes())
            case np.ndarray():
                return of(item.tolist())
            case Mapping():
                return _hashed(b"mapping", *map(of, item.items()))
            case tuple() | list():
                return _hashed(b"sequence", *map(of, item))
            case Real():
                return _hashed(b"number", repr(float(item) + 0.0).encode())
            case None:
                return _hashed(b"none")
        return _hashed(b"function") if callable(item) else _hashed(b"text", str(item).encode())

    return of(declaration).hex()


def _hashed(*pieces: bytes) -> bytes:
    return hashlib.sha256(b"".join(pieces)).digest()
