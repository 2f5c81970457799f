"""What moves a process: its drift, bounds and noise, looked up at the stages of a step."""

from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Integers
from ...distributions.curves import (
    ABOVE,
    TIME,
    Curves,
    interval_near,
    log_density_within,
    mass_within,
)
from ...simd.compiling import helper, inlined
from ...simd.lanemath import exp, maximum, minimum
from ...simd.lanes import LANES, Lanes, any_lane, copies, lane, load, store, where
from ...simd.random import Words
from ...tape.machine import TICK, Indices, Tape, run
from .galerkin import END, STAGE_TIMES, STAGE_WEIGHTS, STAGES
from .intervals import enclose

WIDTH = STAGES * LANES  # A register holds every stage of every lane.

# The drive's outputs. BOUND_SPEED is how fast each bound moves outwards. There is one drift, or
# with a selector three: while it is undecided, and after its upper and its lower bound.
SEPARATION, NOISE_SD, BOUND_SPEED, DRIFTS = range(4)

SHORTEST_STEP = 1e-9  # In seconds. Breaks that are closer than this count as one.
INSET = 1e-7  # Looks keep this share of a step from its ends, where the drive may jump.
_STRETCH = 1.2  # A step may grow by this factor to reach a break, so as to leave no sliver.


class Drive(NamedTuple):
    """A model's formulas, and for each row of inputs what else they read."""

    tape: Tape
    time: int  # The time's register. Those of the activations follow, and then of their slopes.
    outputs: Indices  # The register of each output.
    slopes: Indices  # The register of each output's derivative in time.
    breaks: Indices  # The registers of the times at which a formula may jump, bend or peak.
    horizons: Floats  # For each row, the time after which there is no response.
    trajectories: Floats  # Activations as [row, the network's step, column].
    grids: Floats  # For each row, its trajectories' first time and their step.
    selector: Curves  # Its upper and lower curve for each level and row, or none at all.
    most_lost: float  # If faults cost a row more at the first level, the answer is of no use.


class Workspace(NamedTuple):
    """The eight processes in hand. In every array the last axis is the lane."""

    members: Integers  # Which processes they are.
    runs: Integers  # Which level and row each belongs to, and so which curves of the selector.
    selector_knots: Integers  # Where in those curves the last look ended.
    starts: Floats  # [node, lane], as shares of the separation.
    weights: Floats  # Those of the starts.
    corrected_weights: Floats  # Room for the leading edge to adjust them.
    memory: Floats  # The tape's registers.
    lows: Floats  # Each register's least value within the step.
    highs: Floats
    previous: Floats  # Each output at the end of the last step.
    selecting: Floats  # The selector's flux up and down, at each stage.
    unselected: Floats  # The chance that it is undecided: at the step's start, its end, and ever.
    scratch: Floats
    no_words: Words  # The tape asks for a random state, which a drive never uses.


@inlined
def read(drive: Drive, work: Workspace, output: int, stage: int) -> Lanes:
    return load(work.memory, drive.outputs[output] * WIDTH + stage * LANES)


@inlined
def range_over_stages(values: Floats, row: int) -> tuple[Lanes, Lanes]:
    low = high = load(values, row * WIDTH)
    for stage in range(1, STAGES):
        value = load(values, row * WIDTH + stage * LANES)
        low, high = minimum(value, low), maximum(value, high)
    return low, high


@inlined
def mean_over_step(values: Floats, row: int, weights: Floats) -> Lanes:
    mean = copies(0.0)
    for stage in range(STAGES):
        mean += weights[stage] * load(values, row * WIDTH + stage * LANES)
    return mean


@inlined
def is_own(work: Workspace, k: int) -> bool:
    """Whether lane k holds a member of its own, and not a repeat of the last."""
    return k == 0 or bool(work.members[k] != work.members[k - 1])


@inlined
def has_selector(drive: Drive) -> bool:
    return len(drive.outputs) > DRIFTS + 1


@inlined
def unselected(work: Workspace) -> Lanes:
    """The chance that the selector is still undecided at the end of the step."""
    return load(work.unselected, LANES)


@inlined
def is_steady_in_step(drive: Drive, work: Workspace) -> bool:
    """Whether no output changes from stage to stage, in any lane."""
    for output in range(len(drive.outputs)):
        low, high = range_over_stages(work.memory, drive.outputs[output])
        if any_lane(low < high):
            return False
    return True


@inlined
def _to_break(drive: Drive, work: Workspace, time: Lanes, horizon: Lanes) -> Lanes:
    to_break = horizon - time
    for k in range(len(drive.breaks)):
        ahead = load(work.memory, drive.breaks[k] * WIDTH) - time
        to_break = where(ahead > SHORTEST_STEP, minimum(to_break, ahead), to_break)
    return to_break


@inlined
def enclose_slopes(drive: Drive, work: Workspace, begin: Lanes, end: Lanes) -> None:
    """Put the range of each output's slope between two times in `work.lows` and `work.highs`."""
    store(work.lows, drive.time * LANES, begin)
    store(work.highs, drive.time * LANES, end)
    enclose(drive.tape, work.lows, work.highs)


@helper
def is_steady_to_break(drive: Drive, work: Workspace, time: Lanes, horizon: Lanes) -> Lanes:
    """Where the drive is sure to stay as it is until the next break, and needs no more looks."""
    is_steady = copies(drive.trajectories.shape[2] + has_selector(drive)) == 0.0
    if any_lane(is_steady):
        end = time + _to_break(drive, work, time, horizon) * (1 - INSET)
        enclose_slopes(drive, work, time, end)
        for at in drive.slopes:
            is_steady &= (load(work.lows, at * LANES) == 0.0) & (
                load(work.highs, at * LANES) == 0.0
            )
    return is_steady


@inlined
def up_to_break(
    drive: Drive, work: Workspace, time: Lanes, step: Lanes, horizon: Lanes
) -> tuple[Lanes, Lanes]:  # fmt: skip
    """A step that ends at the next break or well short of it, and whether it ends there."""
    to_break = _to_break(drive, work, time, horizon)
    is_there = to_break < _STRETCH * step
    return where(is_there, to_break, minimum(step, to_break / 2)), is_there


@helper
def look_ahead(drive: Drive, work: Workspace, time: Lanes, step: Lanes) -> None:
    """Evaluate the drive at each stage of a step from `time`."""
    for stage in range(STAGES):
        moment = time + step * (STAGE_TIMES[stage] - INSET)
        store(work.memory, drive.time * WIDTH + stage * LANES, moment)
    for column in range(drive.trajectories.shape[2]):
        for k in range(LANES):
            if is_own(work, k):
                _look_up_activation(drive, work, column, k, lane(time, k), lane(step, k))
            else:
                _repeat_activation(drive, work, column, k)
    if has_selector(drive):
        _look_up_selector(drive, work)
    run(drive.tape, TICK, work.memory, 0, WIDTH, work.scratch, work.no_words, 0)


@inlined
def remember_end(drive: Drive, work: Workspace) -> None:
    """Keep the values at the end of a step that was taken, as the start of the next."""
    for output in range(len(drive.outputs)):
        store(work.previous, output * LANES, read(drive, work, output, END))
    store(work.unselected, 0, unselected(work))


@inlined
def interpolated(path: Floats, column: int, place: float) -> float:
    """A trajectory is a straight line between the network's steps, and level after the last."""
    place = min(place, len(path) - 1)
    before = min(int(place), len(path) - 2)
    low, high = path[before, column], path[before + 1, column]
    return float(low + (high - low) * (place - before))


@helper
def _look_up_activation(
    drive: Drive, work: Workspace, column: int, k: int, time: float, step: float
) -> None:  # fmt: skip
    """One activation in lane k: its values at the stages, and its range and slopes in the step.

    The trajectory has a corner at every step of the network, which would spoil the Runge-Kutta
    quadrature. So the values are shifted alike, to give the trajectory's true mean.
    """
    row, register = work.runs[k] % len(drive.horizons), drive.time + 1 + column
    path, spacing = drive.trajectories[row], drive.grids[row, 1]
    begin, length = (time - drive.grids[row, 0]) / spacing, step / spacing
    place, end = begin + INSET * length, begin + (1 - INSET) * length
    value = low = high = interpolated(path, column, place)
    area, covered, least_slope, most_slope = 0.0, 0.0, np.inf, -np.inf
    while place < end:
        if place == int(place):  # Whole steps of the network need no interpolating.
            for whole in range(np.uintp(place) + np.uintp(1), np.uintp(min(end, len(path) - 1))):
                reached = path[whole, column]
                area, slope = area + (value + reached) / 2, reached - value
                low, high = min(low, reached), max(high, reached)
                least_slope, most_slope = min(least_slope, slope), max(most_slope, slope)
                place, value, covered = place + 1, reached, covered + 1
        cell, following, slope = int(place), end, 0.0
        if cell < len(path) - 1:
            following, slope = min(cell + 1.0, end), path[cell + 1, column] - path[cell, column]
        reached = interpolated(path, column, following)
        area += (following - place) * (value + reached) / 2
        covered += following - place
        low, high = min(low, reached), max(high, reached)
        least_slope, most_slope = min(least_slope, slope), max(most_slope, slope)
        place, value = following, reached

    shift = area / covered if covered else value
    for stage in range(STAGES):
        value = interpolated(path, column, begin + length * (STAGE_TIMES[stage] - INSET))
        work.memory[register, stage * LANES + k] = value
        shift -= STAGE_WEIGHTS[stage] * value
    for at in range(k, WIDTH, LANES):
        work.memory[register, at] = min(max(work.memory[register, at] + shift, low), high)
    work.lows[register, k], work.highs[register, k] = low, high
    register += path.shape[1]
    work.lows[register, k] = least_slope / spacing if covered else 0.0
    work.highs[register, k] = most_slope / spacing if covered else 0.0


@inlined
def _repeat_activation(drive: Drive, work: Workspace, column: int, k: int) -> None:
    """Give lane k what `_look_up_activation` gave the lane before."""
    register = drive.time + 1 + column
    for at in range(k, WIDTH, LANES):
        work.memory[register, at] = work.memory[register, at - 1]
    for each in (register, register + drive.trajectories.shape[2]):
        work.lows[each, k], work.highs[each, k] = work.lows[each, k - 1], work.highs[each, k - 1]


@helper
def _look_up_selector(drive: Drive, work: Workspace) -> None:
    """A selector's two curves have the same knots, so one search serves both."""
    selector, knots = drive.selector, drive.selector.knots
    for k in range(LANES):
        upper, undecided, now = 2 * work.runs[k], work.unselected[2, k], 0.0
        first, size = selector.starts[upper], selector.starts[upper + 1] - selector.starts[upper]
        interval = first + work.selector_knots[k]
        for stage in range(STAGES):
            at = stage * LANES + k
            now = work.memory[drive.time, at]
            interval = interval_near(selector, upper, interval, now)
            for side in range(2):
                work.selecting[side, at] = log_density_within(knots, interval + side * size, now)
        work.selector_knots[k] = interval - first
        is_last = interval + 1 == first + size
        for own in range(interval, interval + 2 * size, size):
            undecided += mass_within(knots, own, now, np.inf if is_last else knots[own + 1, TIME])
            undecided += 0.0 if is_last else knots[own + 1, ABOVE]
        work.unselected[1, k] = undecided
    for at in range(0, 2 * WIDTH, LANES):
        store(work.selecting, at, exp(load(work.selecting, at)))
