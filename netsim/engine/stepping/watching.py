"""The kernel that records a few trials, tick by tick.

It makes the moves of `stepper` with the same random numbers, so a recorded trial is the very trial
that responds.
"""

import numpy as np

from ...arrays import Floats
from ..simd.alignment import aligned_zeros
from ..simd.compiling import helper, kernel
from ..simd.lanes import (
    LANES,
    WORD_LANES,
    lane,
)
from ..simd.random import WORDS, Words
from ..tape.machine import (
    FIRST_FEED,
    LENGTH,
    POSITION,
    RESPOND,
    Indices,
    reset,
    run,
)
from .lowering import Program
from .stepper import _CHUNK, _begin, _blown_register, _move, _plan_move


def watch(
    program: Program, rows: Floats, given: Floats, key: np.uint64, first_trial: int,
    ticks: int, substeps: int,
) -> tuple[Floats, Indices]:  # fmt: skip
    """Each column of `given` is a run, with its own row of inputs or with the only row.

    Returns the outputs as [run, tick, output], starting before the first tick, and for each run
    the tick and the register at which it blew up, or -1.
    """
    runs = given.shape[1]
    seen, blown = np.empty((runs, ticks + 1, len(program.outputs))), np.empty((runs, 2), np.int32)
    _watch(program, rows, given, key, first_trial, substeps, seen, blown)
    return seen, blown


@kernel
def _watch(
    program: Program, rows: Floats, given: Floats, key: np.uint64, first_trial: int,
    substeps: int, seen: Floats, blown: Indices,
) -> None:  # fmt: skip
    feeds, test_memory = np.empty(FIRST_FEED), np.empty((len(program.test.initial), LANES))
    reset(program.test, test_memory, rows[:1], 0)  # Runs with accumulators all have one row.
    memory = aligned_zeros((len(program.own.initial), LANES))
    words = np.zeros((WORDS, WORD_LANES), np.uint32)
    _watch_runs(
        program, rows, given, key, first_trial, substeps, seen, blown,
        memory, test_memory, words, feeds,
    )  # fmt: skip


@helper
def _watch_runs(
    program: Program, rows: Floats, given: Floats, key: np.uint64, first_trial: int,
    substeps: int, seen: Floats, blown: Indices,
    memory: Floats, test_memory: Floats, words: Words, feeds: Floats,
) -> None:  # fmt: skip
    """Apart from its kernel, which would count references to every array at every tick."""
    tape, runs, ticks = program.own, len(seen), seen.shape[1] - 1
    for first in range(0, runs, LANES):
        count, spare, position, smooth_until, moves = min(LANES, runs - first), 0, 0.0, 0.0, 0
        feeds[POSITION], feeds[LENGTH] = -1, 1  # The first values are read at this move's end.
        reset(tape, memory, rows, first)
        _begin(program, memory, words, feeds, given, first, key, first_trial)
        for k in range(count):
            blown[first + k, 0] = -1
        for tick in range(ticks + 1):
            run(tape, RESPOND, memory, 0, LANES, feeds, words, 0)
            bad = _blown_register(program.kept, memory, 0)
            for k in range(count):
                for column in range(len(program.outputs)):
                    seen[first + k, tick, column] = memory[program.outputs[column], k]
                if lane(bad, k) >= 0 and blown[first + k, 0] < 0:
                    blown[first + k, 0], blown[first + k, 1] = tick, lane(bad, k)
            while position < tick + 1:
                smooth_until = _plan_move(
                    program, test_memory, words, rows.shape[1], substeps,
                    position, smooth_until, moves, feeds,
                )  # fmt: skip
                spare = _move(tape, memory, LANES, feeds, words, spare if moves % _CHUNK else 0)
                position, moves = position + feeds[LENGTH], moves + 1
