"""First passage under any deterministic drive: the Galerkin density, marched through time.

Eight processes march at once, each with steps of its own that follow from its parameters. The
tape gives the drift, the bounds and the noise at each stage of a step.

If a selector switches the drift, there are three densities. The first is the process as it
would be if nothing were selected. The selector's flux copies it into the other two.
"""

from typing import NamedTuple

import numpy as np

from . import galerkin
from .compiling import helper, inlined, kernel
from .curves import TIME, Curves, Samples, log_density, mass_between
from .galerkin import DIAGONAL, MOST_MODES, STAGE, STAGE_TIMES, STAGE_WEIGHTS, STAGES
from .lanemath import exp, largest, maximum, minimum
from .lanes import LANES, Lanes, absolute, any_lane, copies, lane, load, log, sqrt, store, where
from .lanes import floor as round_down
from .random import Words
from .tape import SETUP, TICK, Floats, Indices, Tape, reset, run
from .wiener import log_passage

WIDTH = STAGES * LANES
SEPARATION, GROWTH, NOISE, DRIFTS = range(4)
OUT_OF_KNOTS, TOO_STEEP, NOT_FINITE, _TOO_FEW_MODES = range(1, 5)

_LEFT_AT_THE_END = 1e-7
_LONGEST_TIME = 1e4
_SHORTEST_STEP = 1e-9
_STEP_PER_TIME = 0.22
_DRIFT_CHANGE_PER_STEP = 0.07  # In standard deviations of the step's noise, as a displacement.


class Drive(NamedTuple):
    """What moves the process."""

    tape: Tape
    time: int  # The register for the time. Those for the trajectories follow it.
    outputs: Indices  # The registers of SEPARATION, GROWTH, NOISE and each density's drift.
    breaks: Indices  # The registers of the times at which a formula may jump or bend.
    trajectories: Floats  # Activations as [row, step, column].
    grids: Floats  # Each trajectory's first time and its step.
    selector: Curves  # Two curves a row, or none at all.


class _Group(NamedTuple):
    """The eight processes from row `first`, and their working space."""

    first: int
    last: int
    memory: Floats
    starts: Floats
    weights: Floats
    selecting: Floats  # The selector's flux up and down at each stage, and the chance of none yet.
    modes: Floats
    scratch: Floats
    no_words: Words


@inlined
def _read(drive: Drive, group: _Group, output: int, stage: int) -> Lanes:
    return load(group.memory, drive.outputs[output] * WIDTH + stage * LANES)


@inlined
def _range_over_stages(values: Floats, at: int) -> tuple[Lanes, Lanes]:
    low = high = load(values, at)
    for stage in range(1, STAGES):
        value = load(values, at + stage * LANES)
        low, high = minimum(value, low), maximum(value, high)
    return low, high


@helper
def _look_ahead(drive: Drive, group: _Group, time: Lanes, step: Lanes) -> None:
    """Evaluate everything that drives the process at the stages of a step."""
    memory, steps = group.memory, drive.trajectories.shape[1] - 1
    for stage in range(STAGES):  # Just inside the step, which may end at a jump.
        store(memory, drive.time * WIDTH + stage * LANES, time + step * (STAGE_TIMES[stage] - 1e-7))
    is_selected = len(drive.selector.starts) > 1
    for k in range(WIDTH if drive.trajectories.shape[2] or is_selected else 0):
        row, now = min(group.first + k % LANES, group.last), memory[drive.time, k]
        for column in range(drive.trajectories.shape[2]):
            place = min((now - drive.grids[row, 0]) / drive.grids[row, 1], steps)
            before = min(int(place), steps - 1)
            low, high = (
                drive.trajectories[row, before, column],
                drive.trajectories[row, before + 1, column],
            )
            memory[drive.time + 1 + column, k] = low + (high - low) * (place - before)
        for side in range(2 * is_selected):
            group.selecting[side, k] = log_density(drive.selector, 2 * row + side, now)
            if k >= WIDTH - LANES:
                undecided = mass_between(drive.selector, 2 * row + side, now, np.inf)
                group.selecting[2 + side, k] = undecided
    for at in range(0, 2 * WIDTH * is_selected, LANES):
        store(group.selecting, at, exp(load(group.selecting, at)))
    run(drive.tape, TICK, memory, 0, WIDTH, group.scratch[0], group.no_words, 0)


@helper
def _roughness(
    drive: Drive, group: _Group, step: Lanes, last_drift: Lanes, is_after_break: Lanes
) -> tuple[Lanes, Lanes]:  # fmt: skip
    """How much the drive changes over the step, where 1 is just right; and its greatest speed."""
    low, high = _range_over_stages(group.memory, drive.outputs[SEPARATION] * WIDTH)
    roughness = where(low > 0.0, (high - low) / (0.08 * low), 16.0)
    noise, loudest = _range_over_stages(group.memory, drive.outputs[NOISE] * WIDTH)
    roughness = maximum(roughness, (loudest - noise) / (0.08 * loudest))
    per_drift, speed = sqrt(step) / (loudest * _DRIFT_CHANGE_PER_STEP), copies(0.0)
    for output in range(DRIFTS, len(drive.outputs)):
        low, high = _range_over_stages(group.memory, drive.outputs[output] * WIDTH)
        roughness = maximum((high - low) * per_drift * (4 / 3), roughness)
        speed = maximum(speed, maximum(high, 0 - low))
    # A jump leaves a boundary layer. Squared twice, so that one retry finds the right step.
    jump = absolute(_read(drive, group, DRIFTS, 0) - last_drift) * per_drift * 0.7
    roughness = maximum(roughness, where(is_after_break, jump * jump * jump * jump, jump))
    for side in range(2):
        low, high = _range_over_stages(group.selecting, side * WIDTH)
        roughness = maximum(roughness, sqrt((high - low) * step / 0.04))
    return roughness, speed / loudest


@helper
def _take_step(drive: Drive, group: _Group, q: Floats, step: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Advance every density. Return the chance of no decision yet, and the flux up and down."""
    part, zero, modes = step * DIAGONAL, copies(0.0), load(group.modes, 0)
    inside = up = down = zero
    for stage in range(STAGES):
        per_half, noise = (
            2 / _read(drive, group, SEPARATION, stage),
            _read(drive, group, NOISE, stage),
        )
        diffusion = 0.5 * part * (noise * per_half) * (noise * per_half)
        growth = part * _read(drive, group, GROWTH, stage)
        for phase in range(len(q)):
            drift = part * per_half * _read(drive, group, DRIFTS + phase, stage)
            inflow = (
                part * load(group.selecting, (phase - 1) * WIDTH + stage * LANES) if phase else zero
            )
            galerkin.take_stage(
                q[phase], modes, stage, diffusion, drift, growth, q[0, STAGE], inflow
            )
            if stage == STAGES - 1:
                share = _unselected(group) if phase == 0 and len(q) > 1 else copies(1.0)
                mass, rising, falling = galerkin.outflow(
                    q[phase], drift, growth, q[0, STAGE], inflow
                )
                inside, up, down = (
                    inside + share * mass,
                    up + share * rising,
                    down + share * falling,
                )
                galerkin.finish_step(q[phase])
    return inside, up / part, down / part


@inlined
def _unselected(group: _Group) -> Lanes:
    return load(group.selecting, 3 * WIDTH - LANES) + load(group.selecting, 4 * WIDTH - LANES)


@inlined
def _trusted_log(flux: Lanes, floor: Lanes, log_guess: Lanes, was_trusted: Lanes) -> Lanes:
    """The log of the flux where it stands clear of the solver's noise, and else of a guess."""
    guess = minimum(maximum(log_guess, where(was_trusted, log(floor) - 5, -np.inf)), log(floor) + 1)
    trust = minimum(maximum(flux / floor - 1, 0.0), 1.0)
    trust = trust * trust * (3 - 2 * trust)
    return guess + trust * (log(maximum(flux, floor)) - guess)


@helper
def _march(drive: Drive, group: _Group, q: Floats, nearest: Lanes, out: Samples) -> int:
    """Fill in the group's samples, and return 0 or a fault."""
    modes, zero = load(group.modes, 0), copies(0.0)
    galerkin.begin(q[0], modes, group.starts, group.weights)
    _look_ahead(drive, group, zero, copies(1e-6))
    first_separation, noise = _read(drive, group, SEPARATION, 0), _read(drive, group, NOISE, 0)
    last_drift, gap = _read(drive, group, DRIFTS, 0), nearest * first_separation
    # When the nearest bound is first 4 standard deviations away.
    touch = gap / (2 * noise + sqrt(4 * noise * noise + absolute(last_drift) * gap))
    touch, longest = touch * touch, copies(np.inf)
    for k in range(LANES):
        row = min(group.first + k, group.last)
        group.scratch[0, k], group.scratch[1, k] = np.inf, np.inf
        if len(drive.selector.starts) > 1:
            group.scratch[0, k] = 5 * drive.selector.knots[drive.selector.starts[2 * row] + 1, TIME]
        if drive.trajectories.shape[2]:
            group.scratch[1, k] = max(2 * drive.grids[row, 1], 0.01)
        out.counts[row] = 0
    scale, longest = minimum(touch, load(group.scratch, 0)), load(group.scratch, LANES)

    time = origin = moved = variance = folds = centre = zero
    for at in range(0, group.starts.size, LANES):
        centre += load(group.starts, at) * load(group.weights, at)
    step, inside, steepest = scale * (0.4 * _STEP_PER_TIME), copies(1.0), zero
    is_live, is_after_break, up_trusted, down_trusted = (
        zero == 0.0,
        zero < 0.0,
        zero < 0.0,
        zero < 0.0,
    )
    while any_lane(is_live):
        to_break = copies(np.inf)
        for register in drive.breaks:
            ahead = load(group.memory, register * WIDTH) - time
            to_break = where(ahead > _SHORTEST_STEP, minimum(to_break, ahead), to_break)
        ends_at_break = to_break < 1.2 * step
        step = where(ends_at_break, to_break, minimum(step, to_break / 2))
        step = where(is_live, step, 1e-3 * _SHORTEST_STEP)
        _look_ahead(drive, group, time, step)
        roughness, speed = _roughness(drive, group, step, last_drift, is_after_break)
        roughness = roughness / (1 + 0.15 * folds)
        is_too_rough = is_live & (roughness > 2.0) & (step > _SHORTEST_STEP)
        if any_lane(is_too_rough):
            step = where(is_too_rough, step / sqrt(roughness), step)
            continue

        inside, up, down = _take_step(drive, group, q, step)
        if any_lane(is_live & ((inside + up + down) * 0.0 == 0.0) ^ is_live):
            return NOT_FINITE
        for stage in range(STAGES):
            drift, noise = _read(drive, group, DRIFTS, stage), _read(drive, group, NOISE, stage)
            if len(q) > 1:
                drift += (1 - _unselected(group)) * (_read(drive, group, DRIFTS + 1, stage) - drift)
            moved += step * STAGE_WEIGHTS[stage] * drift
            variance += step * STAGE_WEIGHTS[stage] * noise * noise
        separation, last_drift = _read(drive, group, SEPARATION, 4), _read(drive, group, DRIFTS, 4)
        time, is_after_break = time + step, ends_at_break
        origin = where(ends_at_break, time, origin)
        peclet = where(is_live & (inside > 1e-3), speed * separation / noise, 0.0)
        steepest = maximum(steepest, peclet)
        wanted = 6 + 6 * sqrt(steepest)
        if any_lane(wanted > 1.1 * modes):
            store(group.modes, 0, where(wanted > 1.1 * modes, round_down(1.15 * wanted), modes))
            return _TOO_FEW_MODES

        # Where the flux is lost in noise, a constant drift that moves as far stands in for it.
        elapsed = variance / (first_separation * first_separation)
        floor = (
            1e-7
            + 30 * exp(minimum(0.3 * steepest, 12.0) - 2 * modes * modes * elapsed)
            + 30 * exp(-10 * time / touch)
        )
        floor *= maximum(inside, 1e-3 * _LEFT_AT_THE_END) / time
        for side in range(2):
            flux, trusted = (up, up_trusted) if side == 0 else (down, down_trusted)
            guess = zero
            if any_lane(is_live & (flux < 2 * floor)):
                retreat = (separation - first_separation) * (0.5 - side)
                mean_drift = (moved - retreat) / (first_separation * elapsed)
                guess = log_passage(
                    elapsed, mean_drift, 0.0, group.starts, group.weights, side == 0
                )
                # Durbin's (1985) factor: what counts at the bound is the drift at this moment.
                distance = (1 - centre if side == 0 else centre) * first_separation
                gain = (last_drift * time - moved) * (1 - 2 * side) / distance
                guess += log(maximum(1 + gain, 0.1) * elapsed / time)
                store(group.scratch, side * LANES, _trusted_log(flux, floor, guess, trusted))
            else:
                store(group.scratch, side * LANES, log(flux))
        up_trusted, down_trusted = up_trusted | (up > 2 * floor), down_trusted | (down > 2 * floor)

        for k in range(min(LANES, group.last + 1 - group.first)):
            row = group.first + k
            count = out.counts[row]
            if count == out.times.shape[1]:
                return OUT_OF_KNOTS
            if lane(where(is_live, 1.0, 0.0), k):
                out.times[row, count], out.origins[row, count] = lane(time, k), lane(origin, k)
                out.logs[row, 0, count], out.logs[row, 1, count] = (
                    group.scratch[0, k],
                    group.scratch[1, k],
                )
                out.totals[row] = 1 - lane(inside, k) * (lane(time, k) >= _LONGEST_TIME)
                out.counts[row] += 1

        is_settled = floor * time < 1e-4
        is_live &= ((inside > _LEFT_AT_THE_END) | (is_settled ^ is_live)) & (time < _LONGEST_TIME)
        folds = where(is_settled, 0 - log(minimum(maximum(inside, 1e-12), 1.0)), 0.0)
        hazard = where(is_settled, (up + down) / inside, 0.0)
        step = minimum(
            step * minimum(1 / sqrt(roughness), 2.0), _STEP_PER_TIME * maximum(time, 0.4 * scale)
        )
        step = minimum(step, (0.36 + 0.085 * folds) / maximum(hazard, 1e-9))
        step = minimum(step, sqrt(maximum(time, touch)) * (0.28 + 0.06 * folds) / (speed + 1e-9))
        step = minimum(step, where(is_after_break, 0.025 * time, longest * (1 + folds)))
    return 0


@kernel
def solve_driven(
    drive: Drive, rows: Floats, starts: Floats, weights: Floats, capacity: int
) -> tuple[Samples, int]:  # fmt: skip
    """Samples with up to `capacity` knots for each row of inputs, and 0 or a fault."""
    count, nodes = starts.shape
    out = Samples(
        np.empty((count, capacity)), np.empty((count, capacity)), np.empty((count, 2, capacity)),
        np.empty(count, np.intp), np.empty(count),
    )  # fmt: skip
    memory, selecting = np.empty((len(drive.tape.initial), WIDTH)), np.zeros((4, WIDTH))
    own_starts, own_weights = np.empty((nodes, LANES)), np.empty((nodes, LANES))
    modes, scratch, no_words = np.empty(LANES), np.empty((2, LANES)), np.empty((4, 0), np.uint32)
    for first in range(0, count, LANES):
        group = _Group(
            first, count - 1, memory, own_starts, own_weights, selecting, modes, scratch, no_words
        )
        reset(drive.tape, memory, rows, first)
        run(drive.tape, SETUP, memory, 0, WIDTH, scratch[0], no_words, 0)
        nearest = copies(0.5)
        for node in range(nodes):
            for k in range(LANES):
                row = min(first + k, count - 1)
                own_starts[node, k], own_weights[node, k] = starts[row, node], weights[row, node]
            nearest = minimum(nearest, 0.5 - absolute(load(own_starts, node * LANES) - 0.5))
        store(modes, 0, round_down(minimum(24 * sqrt(1 / nearest - 1), 56.0)))
        fault = _TOO_FEW_MODES
        while fault == _TOO_FEW_MODES:
            most = int(largest(load(modes, 0)))
            if most > MOST_MODES:
                return out, TOO_STEEP
            q = np.zeros((len(drive.outputs) - DRIFTS, galerkin.PLANES, most + 2, LANES))
            fault = _march(drive, group, q, nearest, out)
        if fault:
            return out, fault
    return out, 0
