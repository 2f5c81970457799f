"""The migration of fits that release 0.1.0 saved.

That format mirrored the release's classes: a model is a table of numbered formula `nodes`, and
parts whose values are wrapped by type, as in {"tuple": [...]}.
"""

import math
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import asdict, astuple

from ...errors import DataError, unknown
from ..expressions.nodes import OPERATIONS, SYMBOLS, Expr, as_expr
from ..expressions.symbols import Factor, Param
from ..expressions.traversal import find
from ..frozen import FrozenModel
from ..parameters import declaring
from ..parts import responses
from ..parts.accumulators import Accumulator
from ..parts.conditions import Condition, Stimulus
from ..parts.modules import Module, WeightedSum
from ..parts.rules import Rule
from ..parts.starts import unsaved_starts
from ..parts.wiring import Links
from . import fit_entries
from .entries import Entry
from .writing import entry_of

# Each object's keys, in the order in which the function that rebuilds it takes them.
_KEYS = {
    "node": "op args data depends",
    "parameter": "op args data depends factor default search free valid seconds by",
    "network": "name step duration update unit modules links accumulators signals response "
    "nondecision time_scale conditions declared values definitions reported deadline",
    "Accumulator": "name drift separation start noise",
    "Condition": "name stimuli correct values starts",
    "Links": "source target source_indices target_indices scales weight",
    "Module": "name elements meanings rule inhibition start sends level",
    "Response": "kind names chance weights is_random accumulator tolerance",
    "Rule": "name update activation rest",
    "Stimulus": "module indices scales strength onset duration",
    "WeightedSum": "label module indices scales",
}
_LEAVES = ("number", "draw", "noise", "activation", "evidence", "outcome", "per_element")


class _Estimate(Entry):
    value: float | None  # None is any number that is not finite.
    se: float | None
    low: float | None
    high: float | None


class _Model(Entry):
    nodes: list[dict[str, Any]]
    network: dict[str, Any]


class _Fit(Entry):
    params: dict[str, float]
    estimates: dict[str, _Estimate]
    loglik: float
    loglik_se: float
    statistic: float | None
    contaminants: float
    free: int
    trials: int
    method: Literal["ml", "chi2", "g2"]
    solver: str
    intervals: str
    converged: bool
    notes: list[str]
    columns: list[str]
    responses: dict[str, str] | None
    model: _Model


def migrated(content: dict[str, Any]) -> fit_entries.FitFile:
    """A file of version 1, as version 2 would hold it."""
    result: fit_entries.FitEntry | fit_entries.SubjectsEntry
    if "subjects" in content:
        listed = _values(content, ["subjects", "format", "version"], "the file")[0]
        subjects = msgspec.convert(listed, dict[str, dict[str, Any]])
        result = fit_entries.SubjectsEntry({k: _outcome(each) for k, each in subjects.items()})
    else:
        result = _fit(_values(content, ["fit", "format", "version"], "the file")[0])
    return fit_entries.FitFile("netsim fit", 2, result)


def _values(fields: dict[str, Any], keys: Iterable[str], where: str) -> list[Any]:
    """The values of exactly these keys."""
    for key in fields.keys() - set(keys):
        raise DataError(f"There is an unknown key {key!r} in {where}.")
    for key in set(keys) - fields.keys():
        raise DataError(f"The key {key!r} is missing from {where}.")
    return [fields[key] for key in keys]


def _outcome(fields: dict[str, Any]) -> fit_entries.FitEntry | fit_entries.FailureEntry:
    if "failure" in fields:
        return fit_entries.FailureEntry(str(*_values(fields, ["failure"], "a subject")))
    return _fit(fields)


def _fit(fields: object) -> fit_entries.FitEntry:
    old = asdict(msgspec.convert(fields, _Fit))
    estimates = {
        name: fit_entries.EstimateEntry(*("nan" if x is None else x for x in astuple(each)))
        for name, each in old.pop("estimates").items()
    }
    return fit_entries.FitEntry(
        estimates=estimates,
        remarks=[fit_entries.RemarkEntry("other", note, note) for note in old.pop("notes")],
        model=entry_of(_model(old.pop("model")), builder=None),
        # The release worked none of these out.
        misfit=None,
        truncation={},
        spread=[],
        data_digest="",
        traits={},
        **old,
    )


def _model(stored: _Model) -> FrozenModel:
    nodes: list[Expr] = []

    def unwrapped(item: Any) -> Any:
        match item:
            case {"node": int(number)} if number >= 0:
                return nodes[number]
            case {"part": kind, "fields": fields} if kind in _PARTS:
                return _PARTS[kind](*unpacked(fields, kind))
            case {"integers": values}:
                return np.array(values, np.intp)
            case {"floats": values}:
                return np.array(values, float)
            case {"dict": entries}:
                return {key: unwrapped(value) for key, value in entries.items()}
            case {"tuple": values} | {"list": values}:
                return tuple(map(unwrapped, values))
            case {"function": _}:
                return unsaved_starts
            case {"float": text}:
                return float(text)
            case dict():
                raise DataError(f"There is an unknown kind of value, with the keys {list(item)}.")
        return item

    def unpacked(fields: dict[str, Any], kind: str) -> list[Any]:
        return [unwrapped(value) for value in _values(fields, _KEYS[kind].split(), f"a {kind}")]

    for entry in stored.nodes:
        if entry.get("op") == "input":
            nodes.append(_parameter(*unpacked(entry, "parameter")[2:]))
            continue
        op, args, data, depends = unpacked(entry, "node")
        if op not in (known := [*SYMBOLS, *OPERATIONS, *_LEAVES]):
            raise unknown("kind of formula", op, known)
        nodes.append(SYMBOLS.get(op, Expr(op, tuple(nodes[k] for k in args), data, depends)))
    fields = dict(zip(_KEYS["network"].split(), unpacked(stored.network, "network"), strict=True))
    model = FrozenModel(**fields)
    return declaring(model, *model.reported.values())  # The release left these undeclared.


def _parameter(
    name: str, _depends: int, is_factor: bool, default: Any, search: Any, free: bool, valid: Any,
    seconds: bool, by: Any,
) -> Param:  # fmt: skip
    if is_factor:
        return Factor(name, default)
    return Param(name, default, search, free=free, valid=valid, seconds=seconds, by=by)


def _module(
    name: str, elements: Any, meanings: Any, rule: Rule, inhibition: Expr, start: Expr, sends: Expr,
    level: int | None,
) -> Module:  # fmt: skip
    """The rule already holds the module's bias and noise."""
    none = as_expr(0)
    return Module(name, elements, meanings, inhibition, start, sends, level, rule, none, none)


def _response(
    kind: str, names: tuple[str, ...], chance: Expr, weights: tuple[Expr, ...], is_random: bool,
    accumulator: str | None, tolerance: float | None,
) -> responses.Response:  # fmt: skip
    """The file holds the formulas that a rule derives, so its own are read back out of them."""
    if accumulator is not None:
        return responses.Bounds(tuple(map(str, names)), accumulator)
    if kind == "Luce sampling with recovery":
        return responses.LuceRecovery(names, tuple(find("activation", chance)))
    if is_random:  # Each weight is maximum(hazard, 0).
        return responses.Hazards(names, tuple(w.args[0] if w.args else w for w in weights))
    if not weights[0].args:  # The scores were numbers, and all that is left is who wins.
        return responses.Threshold(names, weights, 2 - chance)
    scores = tuple(weight.args[1] for weight in weights)  # Each weight is highest <= score.
    if tolerance is None:
        return responses.Threshold(names, scores, chance.args[0])  # level <= highest
    halves = find("number", chance)  # settled | t > (steps - 0.5) * dt
    steps = math.ceil(halves[0].data) if halves else None
    return responses.Settling(names, scores=scores, tolerance=tolerance, max_steps=steps)


_PARTS: dict[str, Any] = {
    "Accumulator": Accumulator,
    "Condition": Condition,
    "Links": Links,
    "Module": _module,
    "Response": _response,
    "Rule": Rule,
    "Stimulus": Stimulus,
    "WeightedSum": WeightedSum,
}
