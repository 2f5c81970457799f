"""A digest of a declaration that does not depend on the process that made it."""

import dataclasses
import hashlib
from typing import Any

import cloudpickle
import numpy as np

from .expressions import Expr, walk
from .symbols import Param


def fingerprint(part: Any) -> str:
    """Equal for equal declarations. Pickles are not, as they record which objects are shared."""
    numbers: dict[Expr, int] = {}
    digest = hashlib.sha256()

    def add(item: Any) -> None:
        if isinstance(item, Expr):
            for node in walk([item], lambda node: () if node in numbers else node.args):
                if node not in numbers:
                    numbers[node] = len(numbers)
                    add((node.op, node.data, [numbers[arg] for arg in node.args]))
                    if isinstance(node, Param):
                        add((node.search, node.free, node.valid, node.by))
            add(numbers[item])
        elif isinstance(item, np.ndarray):
            digest.update(repr(item.shape).encode() + item.tobytes())
        elif isinstance(item, dict):
            add(list(item.items()))
        elif isinstance(item, list | tuple):
            add(len(item))
            for each in item:
                add(each)
        elif dataclasses.is_dataclass(item):
            add([getattr(item, field.name) for field in dataclasses.fields(item)])
        elif callable(item):
            digest.update(cloudpickle.dumps(item))
        else:
            digest.update(f"{item!r};".encode())

    add(part)
    return digest.hexdigest()
