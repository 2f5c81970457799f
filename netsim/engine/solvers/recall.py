"""Working out the memories on every trial of people's data, for several sets of parameters.

Where the updates read only what was shown and what the person did, this is exact. Where they read
a trial's course, they get its expectation given the response and the RT (an assumed-density filter
that keeps only the mean; Maybeck, 1982).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...model import Expr, Structure
from ..interpolation import Grid, weigh
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanemath import total
from ..simd.lanes import LANES, copies, load, store
from ..simd.random import Words
from ..stepping.updates import FIRST_FINAL, RT, Updates, move_on, restart, updates_with
from ..tape.machine import FIRST_INPUT, SETUP, Indices, run
from .endings import ORIGIN, Endings
from .windows import Windows, window_at

RAN_OUT = -2
"""The outcome of a trial that had no response, and went on to the end of the model's duration."""


class History(NamedTuple):
    """Some people's trials, with each person's together and in order."""

    cells: Integers
    outcomes: Integers  # As the solutions count them, or -1 for no response by its RT, or RAN_OUT
    facts: Floats  # [trial, fact]: RESPONSE, CORRECT and RT, and then each covariate
    resets: Floats  # [trial, group, lane], as `restart` takes them

    @classmethod
    def of(
        cls, cells: Integers, outcomes: Integers, facts: Floats, resets: Sequence[np.ndarray]
    ) -> "History":
        """With `resets` as [group, trial]."""
        by_trial = np.array(resets, float).reshape(len(resets), len(cells)).T
        in_lanes = by_trial[:, :, None].repeat(LANES, axis=2)
        return cls(cells, outcomes.astype(np.intp), np.ascontiguousarray(facts), in_lanes)

    @property
    def times(self) -> Floats:
        return self.facts[:, RT]

    @property
    def covariates(self) -> Floats:
        return self.facts[:, FIRST_FINAL:]


class Recall:
    """Follows a history, and notes the values of some `watched` formulas on each trial.

    Args:
        structure: The model.
        watched: Fixed formulas. The first of them are the axes of any grid that `run` is given.
        covariates: The inputs that the history gives.
        history: The trials.
        rows: The other inputs, as [cell, set, input].

    Attributes:
        values: The watched formulas, as [formula, set, trial].
    """

    def __init__(
        self, structure: Structure, watched: tuple[Expr, ...], covariates: Sequence[str],
        history: History, rows: Floats,
    ) -> None:  # fmt: skip
        self._updates, self._watched = updates_with(structure, watched)
        updates, sets, self._history = self._updates, rows.shape[1], history
        blocks = -(-sets // LANES)
        lanes = np.minimum(np.arange(blocks * LANES), sets - 1).reshape(blocks, LANES)
        by_lane = rows[:, lanes].transpose(1, 0, 3, 2)  # [block, cell, input, lane]
        given = [structure.inputs.index(name) for name in covariates]
        differs = (rows != rows[:1]).any(axis=(0, 1))
        differs[given] = differs[updates.values - FIRST_INPUT] = False
        self._by_cell = np.ascontiguousarray(by_lane[:, :, differs])
        self._cell_registers = (FIRST_INPUT + np.flatnonzero(differs)).astype(np.int32)
        facts = [*range(updates.outcome, updates.outcome + FIRST_FINAL)]
        self._fact_registers = np.array(facts + [FIRST_INPUT + k for k in given], np.int32)
        self._memory = np.tile(updates.tape.initial[:, None], (blocks, 1, LANES))
        self._memory[:, FIRST_INPUT : updates.outcome] = by_lane[:, 0]
        self.values = np.empty((len(watched), sets, len(history.cells)))

    def run(
        self, grid: Grid | None = None, endings: Endings | None = None, trial: int | None = None
    ) -> Floats:
        """Go through all the trials, or take just one. Return `values`.

        The `endings` have a row for each of the grid's cells, sets and points, in that order. For
        one trial, the grid has only that trial's cell.
        """
        first, last = (0, len(self._history.cells)) if trial is None else (trial, trial + 1)
        return self._run(grid or _NO_GRID, endings or _NO_ENDINGS, first, last, True)

    def peek(self, trial: int) -> Floats:
        """The watched formulas as [formula, set] on the next trial, without taking it."""
        return self._run(_NO_GRID, _NO_ENDINGS, trial, trial + 1, False)[:, :, trial]

    def _run(self, grid: Grid, endings: Endings, first: int, last: int, moves_on: bool) -> Floats:
        _recall(
            self._updates, self._watched, self._history, self._by_cell, self._cell_registers,
            self._fact_registers, grid, endings, Windows.of(endings.timing), first, last, moves_on,
            self._memory, self.values,
        )  # fmt: skip
        return self.values


_NO_GRID = Grid(np.empty((0, 0, 0, 0)), np.empty(0, np.intp), np.empty(0, bool))
_NO_ENDINGS = Endings(
    np.empty((0, 0, 0)), np.empty((0, 0, 0, 0)), np.empty(0, np.intp), np.empty((0, 0))
)


@kernel
def _recall(
    updates: Updates, watched: Indices, history: History, by_cell: Floats, cell_registers: Indices,
    fact_registers: Indices, grid: Grid, endings: Endings, windows: Windows, first: int, last: int,
    moves_on: bool, memories: Floats, values: Floats,
) -> None:  # fmt: skip
    size = 1
    for count in grid.counts:
        size *= count
    waiting, words = np.empty((len(updates.values), LANES)), np.empty((4, 0), np.uint32)
    point, weights, work = np.empty(len(watched)), np.empty(size), np.empty(grid.nodes.shape[3])
    window, expected = np.empty(endings.masses.shape[2] + LANES), np.empty(endings.means.shape[2])
    _follow(
        updates, watched, history, by_cell, cell_registers, fact_registers, grid, endings, windows,
        first, last, moves_on, memories, values, (waiting, point, weights, work, window, expected),
        words,
    )  # fmt: skip


@helper
def _follow(
    updates: Updates, watched: Indices, history: History, by_cell: Floats, cell_registers: Indices,
    fact_registers: Indices, grid: Grid, endings: Endings, windows: Windows, first: int, last: int,
    moves_on: bool, memories: Floats, values: Floats, room: tuple[Floats, ...], words: Words,
) -> None:  # fmt: skip
    """Apart from its kernel, which would count references to every array on every trial."""
    waiting, point, weights, work, window, expected = room
    sets, finals, size = values.shape[1], len(expected), len(weights)
    for block in range(len(memories)):
        memory, lanes = memories[block], min(LANES, sets - block * LANES)
        for trial in range(first, last):
            cell = history.cells[trial]
            for place, register in enumerate(cell_registers):
                store(memory, register * LANES, load(by_cell[block, cell], place * LANES))
            for place, register in enumerate(fact_registers):
                store(memory, register * LANES, history.facts[trial, place])
            restart(updates, memory, history.resets[trial], words)
            run(updates.tape, SETUP, memory, 0, LANES, memory[0], words, 0)
            for k in range(lanes):
                s = block * LANES + k
                for place, register in enumerate(watched):
                    values[place, s, trial] = point[place] = memory[register, k]
                if finals:
                    own = min(cell, len(grid.nodes) - 1)
                    weigh(grid, own, s, point, weights, work)
                    time = history.facts[trial, RT] - point[len(point) - 1]
                    row, outcome = (own * sets + s) * size, history.outcomes[trial]
                    _expect(endings, windows, row, weights, outcome, time, window, expected)
                    for final in range(finals):
                        memory[updates.outcome + FIRST_FINAL + final, k] = expected[final]
            if finals:
                run(updates.tape, SETUP, memory, 0, LANES, memory[0], words, 0)
            if moves_on:
                move_on(updates, memory, waiting)


@inlined
def _expect(
    endings: Endings, windows: Windows, first_row: int, weights: Floats, outcome: int, time: float,
    window: Floats, expected: Floats,
) -> None:  # fmt: skip
    """By Bayes's rule at each of the grid's points, and then interpolated between them."""
    ran_out, outcome = outcome == RAN_OUT, outcome if outcome >= 0 else endings.masses.shape[1] - 1
    kind, timed, first, last = min(outcome, endings.means.shape[1] - 1), -1, 0, 0
    for final in range(len(expected)):
        expected[final] = 0.0
    for point in range(len(weights)):
        row = first_row + point
        if not weights[point]:
            continue
        if ran_out:
            for final in range(len(expected)):
                expected[final] += (
                    weights[point] * endings.means[endings.tables[row], kind, final, -1]
                )
            continue
        if windows.of_row[row] != timed:
            timed, since = windows.of_row[row], time - endings.timing[row, ORIGIN]
            first, last = window_at(windows, timed, since, endings.masses.shape[2], window)
        table = endings.tables[row]
        masses = endings.masses[table, outcome]
        summed = copies(0.0)
        for at in range(first, last, LANES):
            summed += load(masses, at) * load(window, at - first)
        share = weights[point] / total(summed)
        for final in range(len(expected)):
            means, summed = endings.means[table, kind, final], copies(0.0)
            for at in range(first, last, LANES):
                summed += load(masses, at) * load(window, at - first) * load(means, at)
            expected[final] += share * total(summed)
