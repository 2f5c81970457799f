"""First passage under any deterministic drive: the Galerkin density, marched through time.

Eight processes march at once, each with steps and modes of its own.

If a selector switches the drift, there are three densities. The first is the process as it
would be if nothing were selected. The selector's flux copies it into the other two.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..distributions.curves import TIME, Samples
from ..simd import lanes
from ..simd.compiling import helper, kernel
from ..simd.lanemath import exp, largest, log, maximum, minimum
from ..simd.lanes import LANES, Lanes, absolute, any_lane, copies, lane, load, sqrt, store, where
from ..tape.machine import SETUP, reset, run
from . import galerkin
from .drive import (
    DRIFTS,
    GROWTH,
    NOISE,
    SEPARATION,
    WIDTH,
    Drive,
    Group,
    look_ahead,
    read,
    roughness_and_speed,
    unselected,
)
from .galerkin import DIAGONAL, MOST_MODES, STAGE, STAGE_WEIGHTS, STAGES
from .wiener import log_passage

OUT_OF_KNOTS, TOO_STEEP, NOT_FINITE, _TOO_FEW_MODES = range(1, 5)

_LEFT_AT_THE_END = 1e-7
_LONGEST_TIME = 1e4
_SHORTEST_STEP = 1e-9
_STEP_PER_TIME = 0.22
_LAST = STAGES - 1


class _Path(NamedTuple):
    """The process as it would be with no bounds."""

    time: Lanes
    moved: Lanes
    variance: Lanes
    drift: Lanes


@helper
def _take_step(drive: Drive, group: Group, q: Floats, step: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Advance every density. Return the chance of no decision yet, and the flux up and down."""
    part, zero, modes = step * DIAGONAL, copies(0.0), load(group.modes, 0)
    inside = up = down = zero
    for stage in range(STAGES):
        per_half = 2 / read(drive, group, SEPARATION, stage)
        noise, source = read(drive, group, NOISE, stage) * per_half, q[0, STAGE]
        diffusion, growth = 0.5 * part * noise * noise, part * read(drive, group, GROWTH, stage)
        for phase in range(len(q)):
            drift, inflow = part * per_half * read(drive, group, DRIFTS + phase, stage), zero
            if phase:
                inflow = part * load(group.selecting, (phase - 1) * WIDTH + stage * LANES)
            galerkin.take_stage(q[phase], modes, stage, diffusion, drift, growth, source, inflow)
            if stage == _LAST:
                share = unselected(group) if phase == 0 and len(q) > 1 else copies(1.0)
                mass, rising, falling = galerkin.outflow(q[phase], drift, growth, source, inflow)
                inside, up, down = (
                    inside + share * mass,
                    up + share * rising,
                    down + share * falling,
                )
                galerkin.finish_step(q[phase])
    return inside, up / part, down / part


@helper
def _extended(path: _Path, drive: Drive, group: Group, step: Lanes) -> _Path:
    moved, variance = path.moved, path.variance
    for stage in range(STAGES):
        drift, noise = read(drive, group, DRIFTS, stage), read(drive, group, NOISE, stage)
        if len(drive.outputs) > DRIFTS + 1:
            drift += (1 - unselected(group)) * (read(drive, group, DRIFTS + 1, stage) - drift)
        moved += step * STAGE_WEIGHTS[stage] * drift
        variance += step * STAGE_WEIGHTS[stage] * noise * noise
    return _Path(path.time + step, moved, variance, read(drive, group, DRIFTS, _LAST))


@helper
def _guess(group: Group, path: _Path, first: Lanes, separation: Lanes, side: int) -> Lanes:
    """The log flux under a constant drift that moves as far, times Durbin's (1985) factor.

    This is accurate at the leading edge, where the Galerkin flux is lost in its own noise.
    """
    elapsed, centre = path.variance / (first * first), copies(0.0)
    drift = (path.moved - (separation - first) * (0.5 - side)) / (first * elapsed)
    for at in range(0, group.starts.size, LANES):
        centre += load(group.starts, at) * load(group.weights, at)
    distance = (centre if side else 1 - centre) * first
    factor = 1 + (path.drift * path.time - path.moved) * (1 - 2 * side) / distance
    steady = log_passage(elapsed, drift, 0.0, group.starts, group.weights, side == 0)
    return steady + log(maximum(factor, 0.1) * elapsed / path.time)


@helper
def _blended(flux: Lanes, floor: Lanes, guess: Lanes, was_clear: Lanes) -> Lanes:
    """The log of the flux where it stands clear of the noise `floor`, and else the guess."""
    guess = minimum(maximum(guess, where(was_clear, log(floor) - 5, -np.inf)), log(floor) + 1)
    trust = minimum(maximum(flux / floor - 1, 0.0), 1.0)
    return guess + trust * trust * (3 - 2 * trust) * (log(maximum(flux, floor)) - guess)


@helper
def _time_scales(drive: Drive, group: Group, nearest: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """When a bound comes within 4 SDs, when anything first happens, and the longest safe step."""
    noise, gap = read(drive, group, NOISE, 0), nearest * read(drive, group, SEPARATION, 0)
    speed = copies(0.0)
    for output in range(DRIFTS, len(drive.outputs)):
        speed = maximum(speed, absolute(read(drive, group, output, 0)))
    root = gap / (2 * noise + sqrt(4 * noise * noise + speed * gap))
    scratch, selector = group.scratch, drive.selector
    for k in range(LANES):
        row = group.rows[k]
        scratch[k] = scratch[LANES + k] = np.inf
        if len(selector.knots):
            scratch[k] = 5 * selector.knots[selector.starts[2 * row] + 1, TIME]
        if drive.trajectories.shape[2]:
            scratch[LANES + k] = max(2 * drive.grids[row, 1], 0.01)
    return root * root, minimum(root * root, load(scratch, 0)), load(scratch, LANES)


@helper
def _up_to_break(drive: Drive, group: Group, time: Lanes, step: Lanes) -> tuple[Lanes, Lanes]:
    """A step that ends at the next break or well short of it, and whether it ends there."""
    to_break = copies(np.inf)
    for k in range(len(drive.breaks)):
        ahead = load(group.memory, drive.breaks[k] * WIDTH) - time
        to_break = where(ahead > _SHORTEST_STEP, minimum(to_break, ahead), to_break)
    is_there = to_break < 1.2 * step
    return where(is_there, to_break, minimum(step, to_break / 2)), is_there


@helper
def _note(
    out: Samples, group: Group, is_live: Lanes, time: Lanes, origin: Lanes, inside: Lanes
) -> bool:
    """Add a knot, whose logs are in the scratch space, to each live row. False if one is full."""
    for k in range(LANES):
        row = group.rows[k]
        if lane(where(is_live, 1.0, 0.0), k) and (k == 0 or row != group.rows[k - 1]):
            count = out.counts[row]
            if count == out.times.shape[1]:
                return False
            out.times[row, count], out.origins[row, count] = lane(time, k), lane(origin, k)
            out.logs[row, 0, count] = group.scratch[k]
            out.logs[row, 1, count] = group.scratch[LANES + k]
            out.totals[row] = 1 - lane(inside, k) * (lane(time, k) >= _LONGEST_TIME)
            out.counts[row] += 1
    return True


@helper
def _march(drive: Drive, group: Group, q: Floats, nearest: Lanes, out: Samples) -> int:
    """Fill in the group's samples, and return 0 or a fault."""
    modes, zero = load(group.modes, 0), copies(0.0)
    look_ahead(drive, group, zero, copies(1e-6))
    touch, onset, longest = _time_scales(drive, group, nearest)
    first, path = (
        read(drive, group, SEPARATION, 0),
        _Path(zero, zero, zero, read(drive, group, DRIFTS, 0)),
    )
    # Enough modes to have shed their noise by the time that the mass reaches a bound.
    margin = 2.9 if len(q) == 1 else 3.5  # The guess is poorer where the drift may switch.
    wanted = minimum(margin * first / (read(drive, group, NOISE, 0) * sqrt(touch)), 56.0)
    if any_lane(wanted >= modes + 1):
        store(group.modes, 0, maximum(lanes.floor(wanted), modes))
        return _TOO_FEW_MODES
    galerkin.begin(q[0], modes, group.starts, group.weights)
    origin = folds = peclet = (
        zero  # `folds` is -log of the mass inside. As it grows, steps can too.
    )
    step, is_live = onset * (0.4 * _STEP_PER_TIME), zero == 0.0
    is_after_break = up_was_clear = down_was_clear = zero < 0.0
    for k in range(LANES):
        out.counts[group.rows[k]] = 0

    while any_lane(is_live):
        step, ends_at_break = _up_to_break(drive, group, path.time, step)
        step = where(is_live, step, 1e-3 * _SHORTEST_STEP)
        look_ahead(drive, group, path.time, step)
        roughness, speed = roughness_and_speed(drive, group, step, path.drift, is_after_break)
        roughness /= 1 + 0.12 * folds
        is_too_rough = is_live & (roughness > 2.0) & (step > _SHORTEST_STEP)
        if any_lane(is_too_rough):
            step = where(is_too_rough, step / sqrt(roughness), step)
            continue

        inside, up, down = _take_step(drive, group, q, step)
        if any_lane(is_live & ~(absolute(inside + up + down) < np.inf)):
            return NOT_FINITE
        path, is_after_break = _extended(path, drive, group, step), ends_at_break
        time, separation = path.time, read(drive, group, SEPARATION, _LAST)
        origin = where(is_after_break, time, origin)

        # A drift that has lasted long enough piles mass against a bound, and that takes modes.
        piling = (
            speed
            * minimum(speed * speed * time, 1.0)
            * separation
            / read(drive, group, NOISE, _LAST)
        )
        peclet = maximum(peclet, where(is_live & (inside > 1e-3), piling, 0.0))
        wanted = 6 + 6 * sqrt(peclet)
        if any_lane(wanted > 1.1 * modes):
            store(group.modes, 0, where(wanted > 1.1 * modes, lanes.floor(1.25 * wanted), modes))
            return _TOO_FEW_MODES

        # The modes left out, and the first steps from a point, leave noise that dies away.
        left_out = minimum(0.3 * peclet, 12.0) - 2 * modes * modes * path.variance / (first * first)
        floor = 1e-7 + 30 * exp(left_out) + 30 * exp(-11 * time / onset)
        is_quiet = floor < 1e-4
        floor *= maximum(inside, 1e-3 * _LEFT_AT_THE_END) / time
        for side in range(2):
            flux, was_clear = (down, down_was_clear) if side else (up, up_was_clear)
            if any_lane(is_live & (flux < 2 * floor)):
                guess = _guess(group, path, first, separation, side)
                store(group.scratch, side * LANES, _blended(flux, floor, guess, was_clear))
            else:
                store(group.scratch, side * LANES, log(flux))
        up_was_clear, down_was_clear = (
            up_was_clear | (up > 2 * floor),
            down_was_clear | (down > 2 * floor),
        )
        if not _note(out, group, is_live, time, origin, inside):
            return OUT_OF_KNOTS

        is_live &= ((inside > _LEFT_AT_THE_END) | ~is_quiet) & (time < _LONGEST_TIME)
        folds = where(is_quiet, 0 - log(minimum(maximum(inside, 1e-12), 1.0)), 0.0)
        hazard = maximum(where(is_quiet, (up + down) / inside, 0.0), 1e-9)
        step *= minimum(1 / sqrt(roughness), 1.7)
        step = minimum(step, _STEP_PER_TIME * maximum(time, 0.4 * onset))
        step = minimum(step, (0.3 + 0.09 * folds) / hazard)
        step = minimum(step, (0.28 + 0.06 * folds) * sqrt(maximum(time, touch)) / (speed + 1e-9))
        step = minimum(step, where(is_after_break, 0.025 * time, longest * (1 + folds)))
    return 0


@kernel
def solve_driven(drive: Drive, rows: Floats, starts: Floats, weights: Floats, out: Samples) -> int:
    """Fill in samples for each row of inputs, and return 0 or a fault."""
    count, nodes = starts.shape
    group = Group(
        np.empty(LANES, np.int32), np.empty((len(drive.tape.initial), WIDTH)),
        np.empty((nodes, LANES)), np.empty((nodes, LANES)), np.zeros((4, WIDTH)),
        np.empty(LANES), np.empty(2 * LANES), np.empty((4, 0), np.uint32),
    )  # fmt: skip
    for first in range(0, count, LANES):
        reset(drive.tape, group.memory, rows, first)
        run(drive.tape, SETUP, group.memory, 0, WIDTH, group.scratch, group.no_words, 0)
        nearest = copies(0.5)
        for node in range(nodes):
            for k in range(LANES):
                group.rows[k] = row = min(first + k, count - 1)
                group.starts[node, k], group.weights[node, k] = (
                    starts[row, node],
                    weights[row, node],
                )
            nearest = minimum(nearest, 0.5 - absolute(load(group.starts, node * LANES) - 0.5))
        store(group.modes, 0, 0.0)
        fault = _TOO_FEW_MODES
        while fault == _TOO_FEW_MODES:
            most = int(largest(load(group.modes, 0)))
            if most > MOST_MODES:
                return TOO_STEEP
            q = np.zeros((len(drive.outputs) - DRIFTS, galerkin.PLANES, most + 2, LANES))
            fault = _march(drive, group, q, nearest, out)
        if fault:
            return fault
    return 0
