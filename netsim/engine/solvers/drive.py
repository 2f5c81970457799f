"""What moves a process: its drift, bounds and noise, looked up at the stages of a step."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..distributions.curves import Curves, log_density, mass_between
from ..simd.compiling import helper, inlined
from ..simd.lanemath import exp, maximum, minimum
from ..simd.lanes import LANES, Lanes, absolute, copies, load, sqrt, store, where
from ..simd.random import Words
from ..tape.machine import TICK, Indices, Tape, run
from .galerkin import STAGE_TIMES, STAGES

WIDTH = STAGES * LANES
SEPARATION, GROWTH, NOISE, DRIFTS = range(4)

# How much each may change in a step.
_DRIFT_CHANGE = 0.06  # As a displacement, in standard deviations of the step's noise.
_DRIFT_BEND = 0.004  # Likewise, for how far the drift departs from a straight line.
_DRIFT_TWIST = 0.002  # And from a parabola.
_RELATIVE_CHANGE = 0.08
_SELECTED_CHANGE = 0.04


class Drive(NamedTuple):
    tape: Tape
    time: int  # The register for the time. Those for the trajectories follow it.
    outputs: Indices  # The registers of SEPARATION, GROWTH, NOISE and each density's drift.
    breaks: Indices  # The registers of the times at which a formula may jump or bend.
    trajectories: Floats  # Activations as [row, step, column].
    grids: Floats  # Each trajectory's first time and its step.
    selector: Curves  # Two curves a row, or none at all.


class Group(NamedTuple):
    """Eight processes, and their working space."""

    rows: Indices
    memory: Floats
    starts: Floats  # [node, lane]
    weights: Floats
    selecting: Floats  # The selector's flux up and down at each stage, then its mass still to come.
    modes: Floats
    scratch: Floats
    no_words: Words


@inlined
def read(drive: Drive, group: Group, output: int, stage: int) -> Lanes:
    return load(group.memory, drive.outputs[output] * WIDTH + stage * LANES)


@inlined
def unselected(group: Group) -> Lanes:
    """The chance that the selector is still undecided at the end of the step."""
    return load(group.selecting, 3 * WIDTH - LANES) + load(group.selecting, 4 * WIDTH - LANES)


@helper
def look_ahead(drive: Drive, group: Group, time: Lanes, step: Lanes) -> None:
    memory, (_, points, columns) = group.memory, drive.trajectories.shape
    for stage in range(STAGES):  # Just inside the step, which may end at a jump.
        store(memory, drive.time * WIDTH + stage * LANES, time + step * (STAGE_TIMES[stage] - 1e-7))
    for column in range(columns):
        for k in range(WIDTH):
            row = group.rows[k % LANES]
            place = min(
                (memory[drive.time, k] - drive.grids[row, 0]) / drive.grids[row, 1], points - 1
            )
            before = min(int(place), points - 2)
            low, high = (
                drive.trajectories[row, before, column],
                drive.trajectories[row, before + 1, column],
            )
            memory[drive.time + 1 + column, k] = low + (high - low) * (place - before)
    for side in range(2 if len(drive.selector.knots) else 0):
        for k in range(WIDTH):
            curve, now = 2 * group.rows[k % LANES] + side, memory[drive.time, k]
            group.selecting[side, k] = log_density(drive.selector, curve, now)
            if k >= WIDTH - LANES:
                group.selecting[2 + side, k] = mass_between(drive.selector, curve, now, np.inf)
        for at in range(side * WIDTH, (side + 1) * WIDTH, LANES):
            store(group.selecting, at, exp(load(group.selecting, at)))
    run(drive.tape, TICK, memory, 0, WIDTH, group.scratch, group.no_words, 0)


@inlined
def _range_over_stages(values: Floats, row: int) -> tuple[Lanes, Lanes]:
    low = high = load(values, row * WIDTH)
    for stage in range(1, STAGES):
        value = load(values, row * WIDTH + stage * LANES)
        low, high = minimum(value, low), maximum(value, high)
    return low, high


@helper
def roughness_and_speed(
    drive: Drive, group: Group, step: Lanes, last_drift: Lanes, is_after_break: Lanes
) -> tuple[Lanes, Lanes]:
    """How much the drive changes in the step, where 1 is just right; and its most drift / noise."""
    low, high = _range_over_stages(group.memory, drive.outputs[SEPARATION])
    roughness = where(low > 0.0, (high - low) / (_RELATIVE_CHANGE * low), 16.0)
    low, noise = _range_over_stages(group.memory, drive.outputs[NOISE])
    roughness = maximum(roughness, (noise - low) / (_RELATIVE_CHANGE * noise))
    per_drift, speed = sqrt(step) / (noise * _DRIFT_CHANGE), copies(0.0)
    for output in range(DRIFTS, len(drive.outputs)):
        low, high = _range_over_stages(group.memory, drive.outputs[output])
        roughness = maximum((high - low) * per_drift * (4 / 3), roughness)
        speed = maximum(speed, maximum(high, 0 - low))
    # A jump leaves a boundary layer. The fourth power makes one retry find the right step.
    jump = absolute(read(drive, group, DRIFTS, 0) - last_drift) * per_drift
    roughness = maximum(roughness, where(is_after_break, jump * jump * jump * jump, jump))
    middle, end = read(drive, group, DRIFTS, 3), read(drive, group, DRIFTS, STAGES - 1)
    start = where(is_after_break, 2 * read(drive, group, DRIFTS, 0) - middle, last_drift)
    bend = absolute(start - 2 * middle + end)
    roughness = maximum(roughness, sqrt(bend * per_drift * (_DRIFT_CHANGE / _DRIFT_BEND)))
    # A change that comes only at the end of the step is the foot of something steep.
    late = start - 6 * middle + 8 * read(drive, group, DRIFTS, 1) - 3 * end
    roughness = maximum(
        roughness, sqrt(absolute(late) * per_drift * (_DRIFT_CHANGE / _DRIFT_TWIST))
    )
    for side in range(2):
        low, high = _range_over_stages(group.selecting, side)
        roughness = maximum(roughness, sqrt((high - low) * step / _SELECTED_CHANGE))
    return roughness, speed / noise
