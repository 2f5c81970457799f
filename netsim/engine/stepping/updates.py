"""What happens between trials, as a tape: each memory's next value, and its start.

Simulation runs it with a subject in each lane, and a likelihood with a set of parameters in each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...model import AFTER, BEHAVIOUR, Expr, Structure, Value, dt, rewriter, substitute, walk
from ..simd.compiling import helper
from ..simd.random import Words
from ..tape.formulas import Formulas
from ..tape.machine import FIRST_INPUT, SETUP, Indices, Tape, run

# What a trial did fills the registers after the inputs, in this order.
RESPONSE, CORRECT, RT, FIRST_FINAL = range(4)


class Updates(NamedTuple):
    """The tape, and for each memory some registers of it."""

    tape: Tape
    values: Indices
    nexts: Indices
    starts: Indices
    groups: Indices  # The number of each memory's rule for resetting, among `resets_of`.
    outcome: int  # The register of RESPONSE.
    finals: int  # How many there are.


def resets_of(structure: Structure) -> list[tuple[str, ...]]:
    """The different sets of columns at which memories start anew."""
    return list(dict.fromkeys(memory.reset for memory in structure.memories))


def finals_of(structure: Structure) -> list[Expr]:
    """What the updates read from inside a trial as it ends, such as an activation or a sum.

    Each is as large a piece of its formula as can be worked out from the trial's course alone.
    """
    return structure.cached("finals", lambda: _finals(_formulas(structure)))


def _formulas(structure: Structure) -> list[Expr]:
    return [memory.update for memory in structure.memories if memory.update is not None]


def _finals(roots: list[Expr]) -> list[Expr]:
    def below(node: Expr) -> Sequence[Expr]:
        return () if node.op in ("summed", "draw") else node.args

    mixed: set[Expr] = set()
    for node in walk(roots, below):
        if node.op in ("input", *BEHAVIOUR) or not mixed.isdisjoint(below(node)):
            mixed.add(node)
    outermost = walk(roots, lambda node: node.args if node in mixed else ())
    return [node for node in outermost if node not in mixed and node.depends]


def updates_of(structure: Structure) -> Updates:
    return updates_with(structure, ())[0]


def updates_with(structure: Structure, watched: tuple[Expr, ...]) -> tuple[Updates, Indices]:
    """With a tape that also works out some fixed formulas, and their registers."""
    return structure.cached(("updates", *map(id, watched)), lambda: _updates(structure, watched))


def _updates(structure: Structure, watched: tuple[Expr, ...]) -> tuple[Updates, Indices]:
    names = structure.response.names if structure.response else ()
    finals = finals_of(structure)
    # The moment of the decision and the further responses come last, and only pass through.
    count = FIRST_FINAL + len(finals) + 1 + 2 * len(structure.further)
    given = [Expr("given", depends=AFTER) for _ in range(count)]
    known = dict(zip(finals, given[FIRST_FINAL:], strict=False))

    def in_registers(node: Expr) -> Value | None:
        match node.op:
            case "chose":
                return given[RESPONSE] == names.index(node.data)  # type: ignore[no-any-return]
            case "answered":
                return given[RESPONSE] >= 0
            case "correct" | "rt":
                return given[CORRECT if node.op == "correct" else RT]
            case "dt":
                return structure.step
        return known.get(node)

    memories, resets = structure.memories, resets_of(structure)
    nexts = map(rewriter(in_registers), _formulas(structure))
    fixed = [*(memory.start for memory in memories), *watched]
    fixed = [substitute(each, {dt: structure.step}) for each in fixed]
    formulas = Formulas(structure.inputs, [*nexts, *fixed], given)
    outputs = [each.copy() for each in np.split(formulas.outputs, len(memories) * np.array([1, 2]))]
    updates = Updates(
        formulas.tape,
        registers_of(structure.inputs, [memory.name for memory in memories]),
        outputs[0],
        outputs[1],
        np.array([resets.index(memory.reset) for memory in memories], np.int32),
        FIRST_INPUT + len(structure.inputs),
        len(finals),
    )
    return updates, outputs[2]


def at_start(structure: Structure, rows: Floats) -> Floats:
    """Rows of inputs, with every memory at its start."""
    if not structure.memories:
        return rows
    starts = [substitute(memory.start, {dt: structure.step}) for memory in structure.memories]
    evaluate, rows = (
        structure.cached("starts", lambda: Formulas(structure.inputs, starts)),
        rows.copy(),
    )
    rows[:, updates_of(structure).values - FIRST_INPUT] = evaluate(rows)
    return rows


def registers_of(inputs: Sequence[str], names: Sequence[str]) -> Indices:
    """The registers of some inputs. They are the same on every tape that reads those inputs."""
    places = {name: FIRST_INPUT + place for place, name in enumerate(inputs)}
    return np.array([places[name] for name in names], np.int32)


@helper
def move_on(updates: Updates, memory: Floats, waiting: Floats) -> None:
    """After the tape has run, give every memory its next value. All of them change at once."""
    for m in range(len(updates.values)):
        for k in range(memory.shape[1]):
            waiting[m, k] = memory[updates.nexts[m], k]
    for m in range(len(updates.values)):
        for k in range(memory.shape[1]):
            memory[updates.values[m], k] = waiting[m, k]


@helper
def restart(updates: Updates, memory: Floats, resets: Floats, words: Words) -> None:
    """Put memories back to their starts, where `resets` says so as [group, lane]."""
    total = 0.0
    for group in range(len(resets)):
        for k in range(memory.shape[1]):
            total += resets[group, k]
    if not total:
        return
    run(updates.tape, SETUP, memory, 0, memory.shape[1], memory[0], words, 0)
    for m in range(len(updates.values)):
        for k in range(memory.shape[1]):
            if resets[updates.groups[m], k]:
                memory[updates.values[m], k] = memory[updates.starts[m], k]
