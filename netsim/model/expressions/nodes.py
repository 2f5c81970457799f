"""Symbolic arithmetic. Every weight, onset, drift, bound and rule is one of these graphs."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NoReturn, TypeAlias

import numpy as np

from ...errors import ModelError
from ..immutable import Immutable
from .text import as_text
from .traversal import walk

# What an expression depends on, as bits. With none set, it is fixed within a condition.
TIME, ACTIVATION, ACCUMULATOR, NOISE, DRAW, ELEMENT = (1 << bit for bit in range(6))
AFTER = 1 << 7  # Known only once the trial is over

OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": np.power,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "less": np.less,
    "less_equal": np.less_equal,
    "equal": np.equal,
    "where": np.where,
    "absolute": np.absolute,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "normal_cdf": np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
}
_NUMBERS = float, int, np.bool_, Real  # The slowest to test comes last.
COMPARISONS = ("less", "less_equal", "equal")
_AS_OPERATORS: dict[str, Callable[..., Expr]] = {
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "not_equal": operator.ne,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
}


class Expr(Immutable):
    """A formula over parameters, factors, time and the model's state.

    Expressions combine with numbers and each other through `+ - * / **`, comparisons, `&`, `|`,
    `~`, `abs`, and functions such as `ns.exp` and `ns.where`.
    """

    op: str
    args: tuple[Expr, ...]
    data: Any
    depends: int

    def __init__(
        self, op: str, args: tuple[Expr, ...] = (), data: Any = None, depends: int = 0
    ) -> None:
        for arg in args:
            depends |= arg.depends
        vars(self).update(op=op, args=args, data=data, depends=depends)

    def is_number(self, number: float) -> bool:
        return self.op == "number" and bool(self.data == number)

    # fmt: off
    def __add__(self, other: Value) -> Expr: return build("add", self, other)
    def __radd__(self, other: Value) -> Expr: return build("add", other, self)
    def __sub__(self, other: Value) -> Expr: return build("subtract", self, other)
    def __rsub__(self, other: Value) -> Expr: return build("subtract", other, self)
    def __mul__(self, other: Value) -> Expr: return build("multiply", self, other)
    def __rmul__(self, other: Value) -> Expr: return build("multiply", other, self)
    def __truediv__(self, other: Value) -> Expr: return build("divide", self, other)
    def __rtruediv__(self, other: Value) -> Expr: return build("divide", other, self)
    def __pow__(self, other: Value) -> Expr: return build("power", self, other)
    def __rpow__(self, other: Value) -> Expr: return build("power", other, self)
    def __lt__(self, other: Value) -> Expr: return build("less", self, other)
    def __le__(self, other: Value) -> Expr: return build("less_equal", self, other)
    def __gt__(self, other: Value) -> Expr: return build("less", other, self)
    def __ge__(self, other: Value) -> Expr: return build("less_equal", other, self)
    def __eq__(self, other: Any) -> Any: return build("equal", self, other)
    def __ne__(self, other: Any) -> Any: return 1 - build("equal", self, other)
    def __and__(self, other: Value) -> Expr: return build("minimum", self, other)
    def __rand__(self, other: Value) -> Expr: return build("minimum", other, self)
    def __ror__(self, other: Value) -> Expr: return build("maximum", other, self)
    def __or__(self, other: Value) -> Expr: return build("maximum", self, other)
    def __invert__(self) -> Expr: return 1 - self
    def __neg__(self) -> Expr: return 0 - self
    def __pos__(self) -> Expr: return self
    def __abs__(self) -> Expr: return build("absolute", self)
    # fmt: on

    __hash__ = object.__hash__

    def __bool__(self) -> NoReturn:
        raise ModelError(
            f"`if`, `and`, `or`, `min` and `max` cannot be used on {self}, which has no value "
            "until the model runs. Write ns.where(condition, then, otherwise), &, |, "
            "ns.minimum or ns.maximum."
        )

    def __float__(self) -> NoReturn:
        raise ModelError(
            f"{self} has no value until the model runs. In place of the math module's "
            "functions, use ns.exp, ns.log, ns.sqrt and the like."
        )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Expr:
        # A numpy number on the left of an operator arrives here, and may come as a 0-d array.
        name = ufunc.__name__ if method == "__call__" and not kwargs else ""
        terms: list[Any] = [arg[()] if isinstance(arg, np.ndarray) else arg for arg in args]
        if name in OPERATIONS:
            return build(name, *terms)
        if name in _AS_OPERATORS:
            return _AS_OPERATORS[name](*map(as_expr, terms))
        raise ModelError(f"np.{ufunc.__name__} cannot be used on {self}. Use netsim's functions.")

    def __repr__(self) -> str:
        return as_text(self)


Value: TypeAlias = Expr | float
SYMBOLS: dict[str, Expr] = {}


class Symbol(Expr):
    """A leaf of which there is only one, even after pickling."""

    def __init__(self, name: str, depends: int = 0) -> None:
        super().__init__(name, depends=depends)
        SYMBOLS[name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _symbol, (self.op,)


def _symbol(name: str) -> Expr:
    return SYMBOLS[name]


def as_expr(value: Value, what: str = "a value") -> Expr:
    """`value` as an expression, refusing anything but an expression or a finite number."""
    if isinstance(value, Expr):
        return value
    if not isinstance(value, _NUMBERS) or not math.isfinite(value):
        raise ModelError(f"{what} must be a finite number or an expression, not {value!r}.")
    return Expr("number", data=float(value))


def build(op: str, *values: Value) -> Expr:
    """The expression `op(*values)`, without the work that can be done now."""
    args = tuple([as_expr(value, "A term of a formula") for value in values])
    first, last = args[0], args[-1]
    if first.op == last.op == "number" and all(arg.op == "number" for arg in args):
        with np.errstate(all="ignore"):
            return Expr("number", data=float(OPERATIONS[op](*(arg.data for arg in args))))
    match op:
        case "add" if first.is_number(0):
            return last
        case "add" | "subtract" if last.is_number(0):
            return first
        case "multiply" if first.is_number(1) or last.is_number(0):
            return last
        case "multiply" | "divide" if last.is_number(1) or first.is_number(0):
            return first
        case "power" if last.is_number(2):
            return first * first
        case "where" if first.op == "number":
            return args[1] if first.data else last
    return Expr(op, args)


def rewriter(replacement: Callable[[Expr], Value | None]) -> Callable[[Expr], Expr]:
    """A function that swaps each outermost node for its `replacement`, where it has one.

    Nodes that several expressions share stay shared, so one random draw stays one draw.
    """
    done: dict[Expr, Expr] = {}

    def children(node: Expr) -> Sequence[Expr]:
        if node not in done and (new := replacement(node)) is not None:
            done[node] = as_expr(new)
        return () if node in done else node.args

    def rewrite(root: Expr) -> Expr:
        for node in walk([root], children):
            if node in done:
                continue
            args = tuple(done[arg] for arg in node.args)
            if all(new is old for new, old in zip(args, node.args, strict=True)):
                done[node] = node
            elif node.op in OPERATIONS:
                done[node] = build(node.op, *args)
            else:
                done[node] = Expr(node.op, args, node.data, node.depends)
        return done[root]

    return rewrite


def substitute(root: Expr, values: dict[Expr, Value]) -> Expr:
    """`root` with the given nodes replaced."""
    return rewriter(values.get)(root)


def is_affine(root: Expr, varies: Callable[[Expr], bool]) -> bool:
    """Whether `root` is a constant plus constant multiples of the leaves that `varies` picks."""
    degree: dict[Expr, int] = {}
    for node in walk([root]):
        below = [degree[arg] for arg in node.args]
        if node.op not in OPERATIONS:
            degree[node] = int(varies(node))
        elif node.op in ("add", "subtract"):
            degree[node] = max(below)
        elif node.op == "multiply":
            degree[node] = sum(below)
        elif node.op == "divide":
            degree[node] = below[0] + 2 * below[1]
        else:
            degree[node] = 2 * max(below)
    return degree[root] <= 1
