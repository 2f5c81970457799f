"""The states from which single trials start: as a batch of numbers, or declared as probes."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import Floats, Integers
from ...errors import ModelError, unknown
from ..immutable import FrozenDict
from .modules import Elements, Module, as_group, finite_array, refuse_foreign
from .part import Part

_MEANINGS = ("states", "activations")


@dataclass(frozen=True)
class Starts:
    """A batch of trials that each start from a state of their own.

    Attributes:
        states: A row for each trial and a column for each element, in the order declared. Rows of
            a table from `ns.record` will also do.
        correct: Each trial's correct response, if that is not the condition's.
        columns: Other facts about each trial, which `ns.simulate` adds to its table.
        holds: Whether the numbers are "states" or "activations". It must be given only if a rule
            such as `ns.logistic` tells the two apart, and the numbers could be either.
    """

    states: ArrayLike
    correct: ArrayLike | None = None
    columns: Mapping[str, ArrayLike] = field(default_factory=dict)
    holds: Literal["states", "activations"] | None = None

    def __post_init__(self) -> None:
        if self.holds not in (None, *_MEANINGS):
            raise unknown("kind of starting value", self.holds, _MEANINGS)


StartsFunction: TypeAlias = Callable[[np.random.Generator, int], Starts]


def unsaved_starts(rng: np.random.Generator, trials: int) -> NoReturn:
    """Stands in a loaded fit for the user's function."""
    raise ModelError(
        "This model draws its starting states with a Python function, which a saved file cannot "
        "hold. Give the original too: ns.load_fit(path, model=...)."
    )


@dataclass(frozen=True, eq=False)
class Fragment(Part):
    """What some elements start as, in each case of a design. See `ns.fragment`."""

    module: str
    indices: Integers
    patterns: Floats
    shown: Integers
    keep: Floats
    keep_at_least: Floats | None
    off: float

    def draw(self, cases: Integers, rng: np.random.Generator) -> Floats:
        """The elements' states, as [trial, element], on trials that show these cases."""
        shown, share = _of(self.shown, cases), _of(self.keep, cases)
        if self.keep_at_least is not None:
            share = rng.uniform(_of(self.keep_at_least, cases), share)
        patterns, is_on = self.patterns.take(shown, axis=0), self.patterns != self.off
        kept = np.rint(is_on.sum(axis=1)[shown] * share).astype(int)
        # Each element that is on draws a lot from 0 to 1, and those with the lowest lots stay on.
        lots = np.where(is_on.take(shown, axis=0), rng.random(patterns.shape), np.inf)
        highest = np.sort(lots, axis=1)[np.arange(len(cases)), kept - 1]
        return np.where(lots <= np.where(kept, highest, -1)[:, None], patterns, self.off)


def _of(by_case: NDArray[Any], cases: Integers) -> NDArray[Any]:
    """Each trial's entry, from an array that has one for every case or one for all."""
    return np.asarray(by_case[cases % len(by_case)])


def fragment(
    elements: Elements,
    patterns: ArrayLike,
    shown: ArrayLike | None = None,
    *,
    keep: ArrayLike = 1.0,
    keep_at_least: ArrayLike | None = None,
    off: float = 0.0,
) -> Fragment:
    """Start some elements from a pattern, or from a random part of it. See `ns.probes`.

    Args:
        elements: A module or a group.
        patterns: A row of states for each pattern, with a column for each of the elements.
        shown: For each case, the row of its pattern, from 0. By default each pattern is a case.
        keep: The share of the pattern's elements that stay on, of those that are not `off`: one
            number, or one for each case. Which of them stay is drawn on every trial.
        keep_at_least: If given, each trial's share is drawn evenly from this up to `keep`.
        off: The state of an element that is off, such as -1 in a Hopfield net.
    """
    group = as_group(elements)
    what = f"The patterns for {group.module.name}"
    table = np.atleast_2d(np.asarray(patterns, float))
    table = finite_array(table, (len(table), len(group)), what)
    rows = np.arange(len(table)) if shown is None else np.ravel(shown)
    if not (rows.size and set(rows.tolist()).issubset(range(len(table)))):
        raise ModelError(f"{what} have rows 0 to {len(table) - 1}, so `shown` must list those.")
    most = _shares(keep, "keep")
    least = None if keep_at_least is None else _shares(keep_at_least, "keep_at_least")
    if least is not None and (len(least) not in (1, len(most)) or (least > most).any()):
        raise ModelError("keep_at_least must be one share, or one for each `keep`, and no larger.")
    is_off = float(finite_array(off, (), "off"))
    return Fragment(
        group.module.name, group.indices, table, rows.astype(np.intp), most, least, is_off
    )


def _shares(given: ArrayLike, name: str) -> Floats:
    shares = np.array(given, float).ravel()
    if not (shares.size and 0 <= shares.min() <= shares.max() <= 1):
        raise ModelError(f"{name} takes shares from 0 to 1, not {given!r}.")
    return shares


@dataclass(frozen=True, eq=False)
class Probes(Part):
    """A design of starting states. See `ns.probes`. Call it as you would a `starts` function."""

    fragments: tuple[Fragment, ...]
    correct: NDArray[Any] | None
    columns: Mapping[str, NDArray[Any]]
    sizes: Mapping[str, int] = field(default_factory=FrozenDict)  # Of the network's modules

    def __post_init__(self) -> None:
        super().__post_init__()
        for column in self.columns.values():
            column.setflags(write=False)
        if not self.fragments or len(self._lengths - {1}) > 1 or 0 in self._lengths:
            raise ModelError(
                "Probes need a fragment, and lists that all have one entry for each case. "
                f"These have {sorted(self._lengths)} entries."
            )

    @property
    def _lengths(self) -> set[int]:
        lists = [self.correct, *self.columns.values()]
        lists += [each for f in self.fragments for each in (f.shown, f.keep)]
        return {len(each) for each in lists if each is not None}

    def laid_over(self, modules: Mapping[str, Module]) -> Self:
        """These probes for a network, each of whose elements must be in exactly one fragment."""
        counts = {name: np.zeros(len(module), int) for name, module in modules.items()}
        for each in self.fragments:
            refuse_foreign(modules, each.module, each.indices)
            np.add.at(counts[each.module], each.indices, 1)
        for name, count in counts.items():
            for k in np.flatnonzero(count != 1):
                raise ModelError(
                    f"Each element must be in one fragment of the probes, but "
                    f"{name}:{modules[name].elements[k]} is in {count[k]}."
                )
        return dataclasses.replace(self, sizes=FrozenDict({k: len(c) for k, c in counts.items()}))

    def __call__(self, rng: np.random.Generator, trials: int) -> Starts:
        cases = np.arange(trials) + rng.integers(max(self._lengths))
        states = {name: np.empty((trials, size)) for name, size in self.sizes.items()}
        for each in self.fragments:
            states[each.module][:, each.indices] = each.draw(cases, rng)
        return Starts(
            np.hstack(list(states.values())),
            None if self.correct is None else _of(self.correct, cases),
            {name: _of(column, cases) for name, column in self.columns.items()},
            holds="states",
        )


def probes(
    *fragments: Fragment,
    correct: ArrayLike | None = None,
    columns: Mapping[str, ArrayLike] | None = None,
) -> Probes:
    """Starting states for a condition, which unlike a Python function can be saved in a file.

    The trials go through a list of cases in turn, from a random one. Wherever an argument has an
    entry for each case, one entry may stand for all.

    Args:
        *fragments: What the elements start as. See `ns.fragment`. Each element is in one.
        correct: Each case's correct response, if that is not the condition's.
        columns: Other facts about each case, numbers or text, for `ns.simulate`'s table.
    """
    for each in fragments:
        if not isinstance(each, Fragment):
            raise ModelError(f"Expected ns.fragment(...) in ns.probes, not {each!r}.")
    facts = {str(name): _facts(column, name) for name, column in (columns or {}).items()}
    answers = None if correct is None else _facts(correct, "correct")
    return Probes(fragments, answers, FrozenDict(facts))


def _facts(given: ArrayLike, name: str) -> NDArray[Any]:
    facts = np.array(np.ravel(given).tolist())
    if facts.dtype.kind not in "biufU" or (
        facts.dtype.kind == "f" and not np.isfinite(facts).all()
    ):
        raise ModelError(f"{name} must list finite numbers or text.")
    return facts
