"""What outlives a trial: named memories, carried states, and the weights of links that learn."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...errors import ModelError
from ..expressions.nodes import ELEMENT, Expr, Symbol, as_expr
from .part import Part

# What a learning rule is traced with
WEIGHT, PRE, POST = (Symbol(name, ELEMENT) for name in ("link_weight", "link_pre", "link_post"))


@dataclass(frozen=True, eq=False)
class Memory(Part):
    """A number that is fixed within a trial, and is changed between trials.

    Attributes:
        value: The input that stands for it in formulas.
        start: Its value on a subject's first trial.
        update: Its value on the next trial, or None if that is yet to be declared.
        reset: The columns of a sequence at whose every change it goes back to its start.
    """

    value: Expr
    start: Expr
    update: Expr | None
    reset: tuple[str, ...]

    @property
    def name(self) -> str:
        return str(self.value.data)


@dataclass(frozen=True, eq=False)
class Carry(Part):
    """The share `keep` of how far a module's states have moved outlives the trial."""

    module: str
    keep: Expr
    reset: tuple[str, ...]


def reset_columns(reset: str | Iterable[str] | None) -> tuple[str, ...]:
    is_several = isinstance(reset, Iterable) and not isinstance(reset, str)
    columns: Any = () if reset is None else tuple(reset) if is_several else (reset,)
    if not all(isinstance(column, str) for column in columns):
        raise ModelError(f"reset takes the name of a column, such as 'block', not {reset!r}.")
    return tuple(columns)


def learning_rule(learn: Callable[[Expr, Expr, Expr], Any]) -> Expr:
    """A user's function, traced."""
    try:
        inspect.signature(learn).bind(WEIGHT, PRE, POST)
    except TypeError:
        raise ModelError(
            "learn must be a function of (weight, pre, post) that returns the new weight."
        ) from None
    return as_expr(learn(WEIGHT, PRE, POST), "What a learning rule returns")
