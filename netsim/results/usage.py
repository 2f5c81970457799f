"""Which models a piece of code runs, and how. A canned experiment's methods are written from it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from ..model import Network

Solved: TypeAlias = Literal["closed form", "numerically", "one path", "simulated"]
"""How a model's distribution of responses and RTs is found."""


class _Solving(Protocol):
    is_simulated: bool
    is_closed_form: bool
    follows_one_path: bool


def how_solved(solvers: Iterable[_Solving]) -> Solved:
    """For several conditions, the least exact of their methods."""
    solvers = list(solvers)
    if any(each.is_simulated for each in solvers):
        return "simulated"
    if all(each.follows_one_path for each in solvers):
        return "one path"
    return "closed form" if all(each.is_closed_form for each in solvers) else "numerically"


@dataclass
class Use:
    """What was done with one model, at any values of its parameters."""

    model: Network  # As published, if that form was run at all
    was_adapted: bool = False
    solved: set[Solved] = field(default_factory=set)
    gave_trials: bool = False


_USES: ContextVar[dict[str, Use] | None] = ContextVar("uses", default=None)


@contextmanager
def watching() -> Iterator[dict[str, Use]]:
    """Collect, by name, each model that is run within and in this process."""
    uses: dict[str, Use] = {}
    token = _USES.set(uses)
    try:
        yield uses
    finally:
        _USES.reset(token)


def is_watched() -> bool:
    return _USES.get() is not None


def note_use(model: Network, solved: Iterable[Solved] = (), trials: bool = False) -> None:
    """It does nothing unless something is `watching`."""
    if (uses := _USES.get()) is not None:
        use = uses.setdefault(model.name, Use(model))
        if model.citation and model.citation.is_adapted:
            use.was_adapted = True
        else:
            use.model = model
        use.solved.update(solved)
        use.gave_trials |= trials
