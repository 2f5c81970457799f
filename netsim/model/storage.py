"""A declaration as plain data, so that it can be saved as JSON and read without running code."""

import dataclasses
import hashlib
import json
import math
from typing import Any, NoReturn

import numpy as np

from ..errors import ModelError
from .expressions.nodes import SYMBOLS, Expr, find, walk
from .expressions.symbols import Factor, Param
from .network import Network
from .parts.accumulators import Accumulator
from .parts.conditions import Condition, Stimulus
from .parts.modules import Module, WeightedSum
from .parts.responses import Bounds, Hazards, LuceRecovery, Response, Settling, Threshold
from .parts.rules import Rule
from .parts.wiring import Links

_PARTS = {
    kind.__name__: kind
    for kind in (
        Accumulator,
        Condition,
        Links,
        Module,
        Rule,
        Stimulus,
        WeightedSum,
        Bounds,
        Hazards,
        LuceRecovery,
        Settling,
        Threshold,
    )
}
_PARAM_FIELDS = ("default", "search", "free", "valid", "seconds", "by")


def to_data(model: Network) -> dict[str, Any]:
    """The model as lists, dicts, numbers and text. A condition's `starts` function is left out."""
    numbers: dict[Expr, int] = {}
    nodes: list[Any] = []

    def add_node(node: Expr) -> None:
        entry: dict[str, Any] = {"op": node.op, "args": [numbers[arg] for arg in node.args]}
        entry |= {"data": plain(node.data), "depends": node.depends}
        if isinstance(node, Param):
            entry["factor"] = isinstance(node, Factor)
            entry |= {name: plain(getattr(node, name)) for name in _PARAM_FIELDS}
        numbers[node] = len(nodes)
        nodes.append(entry)

    def plain(item: Any) -> Any:
        if isinstance(item, Expr):
            for node in walk([item], lambda node: () if node in numbers else node.args):
                if node not in numbers:
                    add_node(node)
            return {"node": numbers[item]}
        if type(item).__name__ in _PARTS:
            names = getattr(item, "_fields", None) or [
                f.name for f in dataclasses.fields(item) if f.init
            ]
            return {
                "part": type(item).__name__,
                "fields": {n: plain(getattr(item, n)) for n in names},
            }
        if isinstance(item, np.ndarray):
            return {"integers" if item.dtype.kind == "i" else "floats": item.tolist()}
        if isinstance(item, dict):
            return {"dict": {key: plain(value) for key, value in item.items()}}
        if isinstance(item, tuple | list):
            return {type(item).__name__: [plain(each) for each in item]}
        if callable(item):
            return {"function": None}
        if isinstance(item, float) and math.isinf(item):
            return {"float": str(item)}
        return item.item() if isinstance(item, np.generic) else item

    state = {name: plain(value) for name, value in vars(model).items() if name[0] != "_"}
    return {"nodes": nodes, "network": state}


def from_data(data: dict[str, Any]) -> Network:
    """The model that `to_data` was given."""
    nodes: list[Expr] = []

    def built(item: Any) -> Any:
        match item:
            case {"node": number}:
                return nodes[number]
            case {"part": "Response", "fields": fields}:
                return _response(**{name: built(value) for name, value in fields.items()})
            case {"part": kind, "fields": fields}:
                return _PARTS[kind](**{name: built(value) for name, value in fields.items()})
            case {"integers": values}:
                return np.array(values, np.intp)
            case {"floats": values}:
                return np.array(values, float)
            case {"dict": entries}:
                return {key: built(value) for key, value in entries.items()}
            case {"tuple": values}:
                return tuple(map(built, values))
            case {"list": values}:
                return list(map(built, values))
            case {"function": _}:
                return _unsaved_starts
            case {"float": text}:
                return float(text)
        return item

    for entry in data["nodes"]:
        if "factor" in entry:
            node = (Factor if entry["factor"] else Param)(entry["data"])
            vars(node).update({name: built(entry[name]) for name in _PARAM_FIELDS})
            nodes.append(node)
        else:
            args = tuple(nodes[number] for number in entry["args"])
            fresh = Expr(entry["op"], args, built(entry["data"]), entry["depends"])
            nodes.append(SYMBOLS.get(entry["op"], fresh))
    model = Network()
    vars(model).update({k: built(v) for k, v in data["network"].items() if k in vars(model)})
    return model


def _response(
    kind: str, names: tuple[str, ...], chance: Expr, weights: tuple[Expr, ...], is_random: bool,
    accumulator: str | None, tolerance: float | None,
) -> Response:  # fmt: skip
    """Version 1 stored the formulas that a rule derives, so its own are read back out of them."""
    if accumulator is not None:
        return Bounds(names, accumulator)
    if kind == "Luce sampling with recovery":
        return LuceRecovery(names, tuple(find("activation", chance)))
    if is_random:
        return Hazards(names, tuple(w.args[0] if w.op == "maximum" else w for w in weights))
    scores = tuple(weight.args[1] for weight in weights)
    if tolerance is None:
        return Threshold(names, scores, chance.args[0])
    steps = [round(node.data + 0.5) for node in find("number", chance)]
    return Settling(
        names, scores=scores, tolerance=tolerance, max_steps=steps[0] if steps else None
    )


def _unsaved_starts(rng: np.random.Generator, trials: int) -> NoReturn:
    raise ModelError(
        "This model draws its starting states with a Python function, which a saved file cannot "
        "hold. Give the original too: ns.load_fit(path, model=...)."
    )


def fingerprint(model: Network) -> str:
    """Equal for equal declarations. Pickles are not, as they record which objects are shared."""
    import cloudpickle

    digest = hashlib.sha256(json.dumps(to_data(model), default=repr).encode())
    for condition in model.conditions.values():
        digest.update(cloudpickle.dumps(condition.starts))
    return digest.hexdigest()
