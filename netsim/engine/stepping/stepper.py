"""The kernel that steps many trials of a program until they respond.

A trial lives in one lane of the tape's memory. Time advances in moves, which are whole ticks
unless `splitting` asks for shorter ones. `watching` makes the same moves, and records them.
"""

from typing import Any

import numpy as np

from ...arrays import Floats, Integers
from ..simd.alignment import aligned_zeros
from ..simd.compiling import helper, inlined, kernel
from ..simd.lanes import (
    LANES,
    Lanes,
    absolute,
    any_lane,
    bits_of_double,
    copies,
    double_of_bits,
    first_lane,
    lane,
    load,
    store,
    where,
)
from ..simd.random import STATE_WORDS, WORDS, Words, seed_stream
from ..tape.machine import (
    FIRST_FEED,
    LENGTH,
    NETWORK,
    POSITION,
    QUAD,
    RESPOND,
    SETUP,
    STARTS_STEP,
    TICK,
    Indices,
    Tape,
    reset,
    run,
)
from .lowering import Program
from .splitting import next_move

# Trials make this many moves between sweeps for finished ones. Fewer would spend the time on
# copying states in and out of the lanes, and more on stepping trials that have ended.
_CHUNK = 32
# A network's trials may be only a few steps long, so its chunks start this short, and grow as a
# share of the moves so far. Its moves are all alike, so an even number splits no pair of normals.
_FIRST_CHUNK, _MOVES_PER_CHUNK_MOVE = 6, 4
# Starting a run of the tape costs about as much as this many instructions on eight lanes.
_LINES_PER_RUN = 150
_LANE_NUMBERS = np.arange(float(LANES))


@helper
def _plan_move(
    program: Program, test_memory: Floats, words: Words, inputs: int, substeps: int,
    position: float, smooth_until: float, moves: int, feeds: Floats,
) -> float:  # fmt: skip
    """Put the move from `position` in the feeds. Return how far the ticks are known to be whole."""
    length = 1.0
    if position >= smooth_until:
        length = next_move(
            program.test, program.is_rough, test_memory, words, inputs, position, moves
        )
        smooth_until = position + length
    tick = int(position)
    feeds[POSITION], feeds[LENGTH] = position, min(length, 1.0)
    feeds[STARTS_STEP] = tick == position and tick % substeps == 0
    return smooth_until


@inlined
def _move(tape: Tape, memory: Floats, count: int, feeds: Floats, words: Words, spare: int) -> int:
    if feeds[STARTS_STEP] and tape.sections[NETWORK] < tape.sections[TICK]:
        spare = run(tape, NETWORK, memory, 0, count, feeds, words, spare)
    return run(tape, TICK, memory, 0, count, feeds, words, spare)


@helper
def _begin(
    program: Program, memory: Floats, words: Words, feeds: Floats,
    given: Floats, first: int, key: np.uint64, first_trial: int,
) -> None:  # fmt: skip
    """Start the trials from `first`, one in each lane."""
    for k in range(memory.shape[1]):
        trial = min(first + k, given.shape[1] - 1)
        seed_stream(words, k, key, first_trial + trial)
        for row in range(len(program.given)):
            memory[program.given[row], k] = given[row, trial]
    run(program.own, SETUP, memory, 0, memory.shape[1], feeds, words, 0)


@helper
def _exchange(
    kept: Indices, memory: Floats, words: Words, pool: Floats, pool_words: Words,
    first: int, count: int, to_pool: bool,
) -> None:  # fmt: skip
    """Copy the trials' states from the lanes to their place in the pool, or back."""
    for row in range(len(kept)):
        _copy_row(memory[kept[row]], pool[row, first:], count, to_pool)
    for row in range(len(pool_words)):
        _copy_row(words[row], pool_words[row, first:], count, to_pool)


@inlined
def _copy_row(lanes: Any, pooled: Any, count: int, to_pool: bool) -> None:
    source, target = (lanes, pooled) if to_pool else (pooled, lanes)
    for at in range(0, count, LANES):
        store(target, at, load(source, at))


@helper
def _blown_register(kept: Indices, memory: Floats, at: int) -> Lanes:
    """For eight lanes, the first kept register that is not finite, or else -1."""
    found, zeros = copies(-1.0), copies(0.0)
    for row in range(np.uintp(len(kept))):  # A finite number less itself has no bit set.
        value = load(memory, kept[row] * memory.shape[1] + at)
        zeros = double_of_bits(bits_of_double(zeros) | bits_of_double(value - value))
    if not any_lane(~(zeros == 0.0)):
        return found
    for row in range(len(kept) - 1, -1, -1):
        value = load(memory, kept[row] * memory.shape[1] + at)
        found = where(absolute(value) < np.inf, found, float(kept[row]))
    return found


@helper
def _choose(outputs: Indices, memory: Floats, k: int) -> int:
    """A response in proportion to its weight, or -1 if the weights make no sense."""
    total = 0.0
    for choice in range(2, len(outputs)):
        total += memory[outputs[choice], k]
    rest = total * memory[outputs[1], k]
    for choice in range(2, len(outputs)):
        rest -= memory[outputs[choice], k]
        if rest < 0:
            return choice - 2
    return -1


@kernel
def step_until_response(
    program: Program, row: Floats, given: Floats, key: np.uint64, first_trial: int,
    ticks: int, substeps: int, width: int, pool: Floats, responses: Indices, times: Floats,
    reads: Indices, finals: Floats, is_network: bool,
) -> int:  # fmt: skip
    """Step trials until each responds. Return the first that blew up, or else -1.

    All the trials move through time together, so what they share is computed once a move. Their
    states wait in the `pool`, and are copied into the lanes `width` at a time for a chunk of
    moves. After each chunk the finished ones are dropped, which keeps the lanes full. The pool
    needs a row for each kept register, and room for the trials and `width` more. The registers
    that `reads` lists go to `finals`, as [register, trial], as each trial ends. `is_network`
    means that there are no accumulators.
    """
    own, shared, live = program.own, program.shared, len(times)
    kept, carried = program.kept, program.carried
    memory = aligned_zeros((len(own.initial), width))
    common = aligned_zeros((len(shared.initial), LANES))
    words, test_memory = (
        aligned_zeros((WORDS, width), np.uint32),
        np.empty((len(program.test.initial), LANES)),
    )
    feeds = np.empty((_CHUNK, FIRST_FEED + len(program.feeds)))
    size = pool.shape[1]
    pool_words = np.empty((STATE_WORDS, size), np.uint32)
    trials, alive = np.empty(size, np.int32), aligned_zeros((1, size))[0]
    places = np.empty(width // LANES, np.intp)
    for k in range(size):
        trials[k], alive[k] = k, k < live
    reset(own, memory, row, 0)
    reset(shared, common, row, 0)
    reset(program.test, test_memory, row, 0)
    feeds[0, POSITION], feeds[0, LENGTH] = 0, 1
    run(shared, SETUP, common, 0, LANES, feeds[0], words, 0)
    for first in range(0, live, width):
        _begin(program, memory, words, feeds[0], given, first, key, first_trial)
        _exchange(kept, memory, words, pool, pool_words, first, width, True)

    position, smooth_until, moves = 0.0, 0.0, 0
    is_in_lanes = live <= width  # Then the trials can stay there until one of them ends.
    while position < ticks:
        chunk = _CHUNK
        if is_network:
            chunk = min(max(moves // (2 * _MOVES_PER_CHUNK_MOVE) * 2, _FIRST_CHUNK), _CHUNK)
        length, position, smooth_until = _plan_chunk(
            program, common, test_memory, words, row.shape[1], substeps, ticks,
            position, smooth_until, moves, feeds[:chunk],
        )  # fmt: skip
        moves += length
        for first in range(0, live, width):
            left = min(width, live - first)
            count = (left + QUAD - 1) // QUAD * QUAD
            if not is_in_lanes:
                _exchange(kept, memory, words, pool, pool_words, first, count, False)
            left = _advance(
                program, memory, words, feeds[:length], count, left,
                alive[first:], trials[first:], responses, times, reads, finals, places,
            )  # fmt: skip
            is_in_lanes = left == live
            if not left:
                continue
            for at in range(0, count, LANES):
                blown = where(
                    load(alive, first + at) > 0.0, _blown_register(carried, memory, at), -1.0
                )
                for k in range(LANES if any_lane(blown >= 0.0) else 0):
                    if lane(blown, k) >= 0:
                        return int(trials[first + at + k])
            if not is_in_lanes:
                _exchange(carried, memory, words, pool, pool_words, first, count, True)
        live = _drop_finished(pool, pool_words, trials, alive, live)
        if not live:
            break
        if lane(_blown_register(program.shared_carried, common, 0), 0) >= 0:
            return int(trials[0])
    return -1


@helper
def _plan_chunk(
    program: Program, common: Floats, test_memory: Floats, words: Words, inputs: int,
    substeps: int, ticks: int, position: float, smooth_until: float, moves: int, feeds: Floats,
) -> tuple[int, float, float]:  # fmt: skip
    """Fill a row of `feeds` for each move. Return their number, and the two positions after."""
    length = 0
    while length < len(feeds) and position < ticks:
        smooth_until = _plan_move(
            program, test_memory, words, inputs, substeps,
            position, smooth_until, moves + length, feeds[length],
        )  # fmt: skip
        _move(program.shared, common, LANES, feeds[length], words, 0)
        for column in range(len(program.feeds)):
            feeds[length, FIRST_FEED + column] = common[program.feeds[column], 0]
        position, length = position + feeds[length, LENGTH], length + 1
    return length, position, smooth_until


@helper
def _advance(
    program: Program, memory: Floats, words: Words, feeds: Floats, count: int, left: int,
    alive: Floats, trials: Indices, responses: Indices, times: Floats,
    reads: Indices, finals: Floats, places: Integers,
) -> int:  # fmt: skip
    """Take the lanes through one chunk, noting responses. Return how many trials are left.

    `places` is room to list the sets of lanes in which a trial has ended.
    """
    spare, lines = 0, program.own.sections[RESPOND + 1] - program.own.sections[RESPOND]
    for move in range(len(feeds)):
        spare = _move(program.own, memory, count, feeds[move], words, spare)
        found = 0
        for at in range(0, count, LANES):  # With no branch, since endings cannot be predicted
            places[np.uintp(found)] = at
            found += any_lane(_ended(program, memory, alive, at))
        if not found:
            continue
        lo, hi = places[0], places[found - 1] + LANES
        is_together = lines * (hi - lo) <= _LINES_PER_RUN * LANES * found
        for k in range(1 if is_together else found):
            end = hi if is_together else places[k] + LANES
            run(program.own, RESPOND, memory, places[k], end, feeds[move], words, 0)
        for at in places[:found]:
            ended = _ended(program, memory, alive, at)
            while any_lane(ended):
                k = at + first_lane(ended)
                responses[trials[k]] = _choose(program.outputs, memory, k)
                times[trials[k]] = memory[program.outputs[0], k]
                for read in range(len(reads)):
                    finals[read, trials[k]] = memory[reads[read], k]
                alive[k], left = 0.0, left - 1
                ended &= ~(load(_LANE_NUMBERS, 0) == k - at)
        if not left:
            break
    return left


@inlined
def _ended(program: Program, memory: Floats, alive: Floats, at: int) -> Lanes:
    signal = load(memory, program.signal * memory.shape[1] + at)
    signal = absolute(signal) if program.sides == 2 else signal
    return (signal >= load(memory, program.level * memory.shape[1] + at)) & (load(alive, at) > 0.0)


@helper
def _drop_finished(pool: Floats, words: Words, trials: Indices, alive: Floats, live: int) -> int:
    """Fill the place of each finished trial with the last one. Return how many are left."""
    for k in range(live - 1, -1, -1):
        if not alive[k]:
            live -= 1
            for row in range(len(pool)):
                pool[row, k] = pool[row, live]
            for row in range(STATE_WORDS):
                words[row, k] = words[row, live]
            trials[k], alive[k], alive[live] = trials[live], alive[live], 0.0
    return live
