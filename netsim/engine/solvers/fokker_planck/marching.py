"""Stepping the density through time, and noting what flows out at each bound.

Each round of `_march` does this:

1. Look at the drive over the next step. If it changes too much, shorten the step and look again.
2. See whether there are enough modes. If not, start again with more.
3. Step the density, and note the log of the outflow at each bound as a knot.
4. Stop if the mass has gone, if time is up, or if the bounds have left the mass behind for good.
   In the last two cases, what is left is never answered.

If a selector switches the drift, there are three densities. The first is the process as it would
be if nothing were selected. The selector's flux copies it into the other two.
"""

import math
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Integers
from ...distributions.curves import ABOVE, TIME
from ...distributions.tabulation import Samples, end_early
from ...simd.alignment import aligned_zeros
from ...simd.compiling import helper, inlined, kernel
from ...simd.lanemath import largest, log, maximum, minimum
from ...simd.lanes import (
    LANES,
    Lanes,
    absolute,
    any_lane,
    copies,
    floor,
    lane,
    load,
    store,
    where,
)
from ...tape.machine import SETUP, reset, run
from ..faults import CLOSED, NOT_FINITE, OUT_OF_KNOTS, TOO_ABRUPT, TOO_LONG, TOO_STEEP
from ..quadrature import Members
from . import free_path, galerkin, leading_edge, modes, step_size
from .drive import (
    BOUND_SPEED,
    DRIFTS,
    NOISE_SD,
    SEPARATION,
    SHORTEST_STEP,
    WIDTH,
    Drive,
    Workspace,
    has_selector,
    is_own,
    is_steady_in_step,
    is_steady_to_break,
    look_ahead,
    range_over_stages,
    read,
    remember_end,
    unselected,
    up_to_break,
)
from .free_path import CONTACT, OUT_OF_REACH
from .galerkin import DIAGONAL, END, MOST_MODES, QUARTER, STAGE, STAGES

LONGEST_TIME = 1e4  # In seconds. A trial that lasts longer has no response.

_LEFT_AT_THE_END = 1e-7  # The tail is exponential from there.
_SETTLED_ERROR = 1e-4  # Once the outflow's error is below this, the mass inside can be believed.
# With less mass left than these, a layer at a bound and bounds that widen earn no more modes. The
# second is small because such a tail is long, and so weighs on the mean.
_LAYER_MASS, _SPREAD_MASS = 1e-3, 1e-6
# An attempt may take this many steps times modes, or about half a second. Past that, simulating is
# the better way. The members of a mixture share it by their weights.
_MOST_EFFORT, _LEAST_EFFORT_SHARE = 1e7, 0.03
_FIRST_LOOK = 1e-6  # In seconds: the drive at "time 0", where it may be infinite.
_FIRST_ONSETS = 0.05  # A drift before this share of the onset is too brief to form a layer.
_EARLY_CONTACT = 0.6  # Contact before this share of the expected time means starting again.
_SELECTOR_ONSET = 5.0  # A selector starts to matter at this many times its first knot.
_NO_SELECTION = 1e-13  # A chance that is a millionth of the least that the outflow can show.
_FORCED_ERROR = 10.0  # An upper guess at the change in a CDF when the start moves by a separation.


class _Plan(NamedTuple):
    """What is fixed for one attempt at the eight processes."""

    level: Lanes
    horizon: Lanes
    modes: Lanes
    contact: Lanes  # When the mass is expected to come near a bound.
    selection: Lanes  # When the selector may first act.
    effort: Lanes  # The most steps times modes that it may take.


@kernel
def solve_driven(drive: Drive, members: Members, out: Samples, faults: Integers) -> None:
    """Fill in the samples of each member, and the fault that cut it short, if any."""
    (count, nodes), registers = members.starts.shape, len(drive.tape.initial)
    work = Workspace(
        np.empty(LANES, np.intp), np.empty(LANES, np.intp), np.empty(LANES, np.intp),
        np.empty((nodes, LANES)), np.empty((nodes, LANES)), np.empty((nodes, LANES)),
        aligned_zeros((registers, WIDTH)),
        aligned_zeros((registers, LANES)), aligned_zeros((registers, LANES)),
        np.empty((len(drive.outputs), LANES)), np.zeros((2, WIDTH)), np.zeros((3, LANES)),
        np.empty(4 * LANES), np.empty((4, 0), np.uint32),
    )  # fmt: skip
    lost, cause = np.zeros(len(drive.horizons)), 0
    for first in range(0, count, LANES):
        # Once the answer is of no use, the rest take one step, which shows if they are impossible.
        plan, is_done = _prepare(drive, members, first, work, 0.0 if cause else _MOST_EFFORT), False
        while not is_done:
            phases, most = len(drive.outputs) - DRIFTS, int(largest(plan.modes))
            q = aligned_zeros((phases, galerkin.PLANES, most + 2, LANES))
            rows = most + galerkin.LEADING_ROWS
            systems = aligned_zeros((phases * STAGES, rows, galerkin.COLUMNS, LANES))
            plan, is_done = _march(drive, work, plan, q, systems, out, faults)
        for member in range(first, min(first + LANES, count)):
            if cause and faults[member] == TOO_LONG:
                faults[member] = cause
            elif faults[member] and members.runs[member] < len(lost):
                lost[members.runs[member]] += members.weights[member] * out.errors[member]
        for member in range(first, min(first + LANES, count)):
            if members.runs[member] < len(lost) and lost[members.runs[member]] > drive.most_lost:
                cause = max(cause, faults[member])
    for member in range(count):
        if faults[member] or out.counts[member] < 2:
            end_early(out, member)


@helper
def _prepare(drive: Drive, members: Members, first: int, work: Workspace, effort: float) -> _Plan:
    """Load eight members, repeating the last if they run out, and plan a first attempt."""
    reset(drive.tape, work.memory, members.inputs, first)
    run(drive.tape, SETUP, work.memory, 0, WIDTH, work.scratch, work.no_words, 0)
    for register in range(len(work.memory)):
        store(work.lows, register * LANES, load(work.memory, register * WIDTH))
        store(work.highs, register * LANES, load(work.memory, register * WIDTH))
    scratch, (starts, knots) = work.scratch, drive.selector
    for k in range(LANES):
        work.members[k] = member = min(first + k, len(members.runs) - 1)
        work.runs[k] = own = members.runs[member]
        for node in range(len(work.starts)):
            work.starts[node, k] = members.starts[member, node]
            work.weights[node, k] = members.start_weights[member, node]
        scratch[k], scratch[2 * LANES + k] = members.levels[member], np.inf
        scratch[3 * LANES + k] = min(max(LANES * members.weights[member], _LEAST_EFFORT_SHARE), 1.0)
        scratch[LANES + k] = min(drive.horizons[own % len(drive.horizons)], LONGEST_TIME)
        if has_selector(drive):
            upper, lower, work.selector_knots[k] = starts[2 * own], starts[2 * own + 1], 0
            scratch[2 * LANES + k] = _SELECTOR_ONSET * knots[upper + 1, TIME]
            work.unselected[2, k] = max(1 - knots[upper, ABOVE] - knots[lower, ABOVE], 0.0)
    level, horizon, selection = load(scratch, 0), load(scratch, LANES), load(scratch, 2 * LANES)
    efforts = load(scratch, 3 * LANES) * (effort / (len(drive.outputs) - DRIFTS))

    look_ahead(drive, work, copies(0.0), copies(_FIRST_LOOK))
    contact = free_path.expected_contact(drive, work, free_path.setting_out(drive, work))
    separation, noise = read(drive, work, SEPARATION, QUARTER), read(drive, work, NOISE_SD, QUARTER)
    variance, factor = noise * noise * contact, modes.factor_at(level)
    needed = modes.for_spread(variance, separation, separation, factor, has_selector(drive))
    needed = where((needed > 0.0) & (needed < MOST_MODES), needed, 2.0)
    return _Plan(level, horizon, floor(needed), minimum(contact, horizon), selection, efforts)


@helper
def _march(
    drive: Drive, work: Workspace, plan: _Plan, q: Floats, systems: Floats, out: Samples,
    faults: Integers,
) -> tuple[_Plan, bool]:  # fmt: skip
    """Try to solve by the plan. Return it and True, or a better plan and False."""
    zero, scale, factor = copies(0.0), step_size.scale_at(plan.level), modes.factor_at(plan.level)
    look_ahead(drive, work, zero, copies(_FIRST_LOOK))
    remember_end(drive, work)
    store(work.unselected, 0, 1.0)
    path, first = free_path.setting_out(drive, work), read(drive, work, SEPARATION, QUARTER)
    galerkin.begin(q[0], systems, plan.modes, work.starts, work.weights)
    for k in range(LANES):
        member = work.members[k]
        out.counts[member], out.errors[member], faults[member] = 0, 0.0, 0
    is_live, nowhere = zero == 0.0, zero < 0.0
    is_open = (first > 0.0) & (read(drive, work, NOISE_SD, QUARTER) > 0.0)
    is_live = _give_up(is_live, ~is_open, CLOSED, copies(1.0), work, out, faults)

    # Level 0 serves searches, and saves the time of looking for spikes unless a network drives it.
    is_wary = ~(plan.level == 0.0) | (zero < drive.trajectories.shape[2])
    onset = minimum(plan.contact, plan.selection)  # When anything first happens.
    seen, speed, approach = step_size.seen_roughness(drive, work, zero, zero, nowhere, scale)
    step = scale * step_size.longest_step(zero, onset, plan.contact, speed, zero, zero, nowhere)
    step = where(step > 0.0, step, _FIRST_LOOK)
    left = copies(1.0)  # The mass inside, taken as 1 until the solution has settled.
    decay = origin = peclet = scouted = zero  # `decay` is -log(left), and `origin` the last break.
    effort = zero
    is_after_break = is_steady = has_touched = up_was_clear = down_was_clear = nowhere

    while any_lane(is_live):
        # 1. Find a step over which the drive is smooth enough.
        step, ends_at_break = up_to_break(drive, work, path.time, step, plan.horizon)
        step = where(is_live, step, 0.0)
        roughness = zero
        if any_lane(is_live & ~is_steady):
            look_ahead(drive, work, path.time, step)
            seen, speed, approach = step_size.seen_roughness(
                drive, work, path.time, step, is_after_break, scale
            )
            roughness = seen
            if any_lane(is_live & is_wary):
                unseen = step_size.unseen_roughness(drive, work, path.time, step, scale)
                roughness = maximum(seen, where(is_wary, unseen, 0.0))
            roughness = step_size.weighted(roughness, decay)
        is_too_rough = is_live & (roughness > step_size.TOO_ROUGH)
        if any_lane(is_too_rough):
            shortest = step_size.shortest_step(path.time)
            can_shrink = is_too_rough & (step > 2 * shortest)
            if any_lane(can_shrink):
                shorter = maximum(step_size.corrected(step, roughness, scale), shortest)
                step = where(can_shrink, shorter, step)
                continue
            is_live = _force_step(drive, work, step, seen, left, is_live, is_too_rough, out, faults)

        # 2. See that the plan still holds.
        path = free_path.extended(path, drive, work, step, galerkin.STAGE_WEIGHTS)
        time, separation = path.time, read(drive, work, SEPARATION, END)
        noise, clearance = read(drive, work, NOISE_SD, END), free_path.clearance(path, separation)
        is_early = is_live & (clearance < CONTACT) & (time < _EARLY_CONTACT * plan.contact)
        has_touched |= (clearance < CONTACT) | (time > plan.contact)
        forms_layer = (left > _LAYER_MASS * scale * scale) & (time > _FIRST_ONSETS * onset)
        layer = modes.peclet_number(approach, time, separation, noise)
        peclet = maximum(peclet, where(forms_layer, layer, 0.0))
        needed = modes.for_spread(path.variance, separation, first, factor, has_selector(drive))
        needed = where(has_touched & (left > _SPREAD_MASS), needed, 0.0)
        needed = maximum(needed, factor * modes.for_layer(peclet))
        is_short = is_live & (needed > modes.SHORTFALL * plan.modes)
        if any_lane(is_short | is_early):
            is_hopeless = needed > modes.SHORTFALL * MOST_MODES
            is_live = _give_up(is_live, is_hopeless, TOO_STEEP, left, work, out, faults)
            if any_lane(is_live & (is_short | is_early)):
                more = minimum(floor(modes.HEADROOM * needed), MOST_MODES)
                more = where(is_live & is_short, more, plan.modes)
                contact = where(is_live & is_early, time, plan.contact)
                return _Plan(
                    plan.level, plan.horizon, more, contact, plan.selection, plan.effort
                ), False

        # 3. Take the step, and note the outflow.
        inside, up, down = _take_step(drive, work, q, systems, plan.modes, step)
        has_blown_up = ~(absolute(inside + up + down) < math.inf)
        is_live = _give_up(is_live, has_blown_up, TOO_STEEP, left, work, out, faults)
        remember_end(drive, work)
        if any_lane(is_live & is_after_break):  # The values just read may hold for a long time.
            is_steady |= is_after_break & is_steady_to_break(drive, work, time, plan.horizon)
        is_steady &= ~ends_at_break
        is_after_break, origin = ends_at_break, where(ends_at_break, time, origin)
        spread = path.variance / (separation * separation)
        error = modes.outflow_error(plan.modes, peclet, spread, time / onset)
        is_settled = error < _SETTLED_ERROR
        left = where(is_settled, minimum(maximum(inside, _LEFT_AT_THE_END**2), 1.0), left)
        error *= maximum(inside, _LEFT_AT_THE_END**2) / time
        log_up, up_was_clear = leading_edge.log_outflow(
            up, error, up_was_clear, drive, work, path, first, 0
        )
        log_down, down_was_clear = leading_edge.log_outflow(
            down, error, down_was_clear, drive, work, path, first, 1
        )
        is_full = _note(out, work, is_live, time, origin, log_up, log_down, inside)
        is_live = _give_up(is_live, is_full, OUT_OF_KNOTS, left, work, out, faults)
        effort += plan.modes
        is_live = _give_up(is_live, effort > plan.effort, TOO_LONG, left, work, out, faults)

        # 4. Stop where nothing more will be answered.
        is_live &= (left > _LEFT_AT_THE_END) & (time < plan.horizon - SHORTEST_STEP)
        is_leaving = is_live & (clearance > OUT_OF_REACH) & (separation > first) & (time > scouted)
        is_leaving &= has_touched | (time == step)  # Or they flee from the very first step.
        if any_lane(is_leaving):
            next_time = free_path.next_approach(path, drive, work, plan.horizon, is_leaving)
            scouted, is_steady = where(is_leaving, next_time, scouted), nowhere
            is_live &= scouted < plan.horizon

        decay = 0 - log(left)
        hazard = maximum(where(is_settled, (up + down) / left, 0.0), 0.0)
        longest = step_size.longest_step(
            time, onset, plan.contact, speed, hazard, decay, is_after_break
        )
        step = minimum(step_size.corrected(step, roughness, scale), scale * longest)
        step = maximum(step, minimum(step_size.shortest_step(time), scale * longest))
    return plan, True


@helper
def _take_step(
    drive: Drive, work: Workspace, q: Floats, systems: Floats, count: Lanes, step: Lanes
) -> tuple[Lanes, Lanes, Lanes]:  # fmt: skip
    """Advance every density. Return the chance of no decision yet, and the outflow up and down."""
    part, zero, source = step * DIAGONAL, copies(0.0), q[0, STAGE]
    each = 1 if is_steady_in_step(drive, work) else STAGES  # Systems for each density
    for stage in range(each):
        per_half = 2 / read(drive, work, SEPARATION, stage)  # Evidence, in the units of y.
        noise, pace = read(drive, work, NOISE_SD, stage) * per_half, part * per_half
        for phase in range(len(q)):
            rates = systems[phase * each + stage, 0]
            store(rates, galerkin.DIFFUSION * LANES, 0.5 * part * noise * noise)
            store(rates, galerkin.DRIFT * LANES, pace * read(drive, work, DRIFTS + phase, stage))
            store(rates, galerkin.GROWTH * LANES, pace * read(drive, work, BOUND_SPEED, stage))
    galerkin.factorise(systems, each * len(q), count)
    inside = up = down = zero
    idle = _idle_phases(work, q, step) if len(q) > 1 else 0
    for stage in range(STAGES):
        for phase in range(len(q)):
            if idle >> phase & 1:
                continue
            system, inflow = systems[phase * each + min(stage, each - 1)], zero
            if phase:
                inflow = part * load(work.selecting, (phase - 1) * WIDTH + stage * LANES)
            galerkin.take_stage(q[phase], system, stage, source, inflow)
            if stage == END:
                share = unselected(work) if phase == 0 and len(q) > 1 else copies(1.0)
                mass, rising, falling = galerkin.outflow(q[phase], system, source, inflow)
                inside += share * mass
                up, down = up + share * rising, down + share * falling
                galerkin.finish_step(q[phase])
    return inside, up / part, down / part


@inlined
def _idle_phases(work: Workspace, q: Floats, step: Lanes) -> int:
    """A bit for each density that no lane needs: before its selection, or the first after all."""
    idle = int(not any_lane(load(work.unselected, 0) > _NO_SELECTION))
    for phase in range(1, len(q)):
        is_fed = range_over_stages(work.selecting, phase - 1)[1] * step > _NO_SELECTION
        has_mass = absolute(load(q[phase, galerkin.DENSITY], 0)) > 0.0
        idle |= int(not any_lane(is_fed | has_mass)) << phase
    return idle


@helper
def _force_step(
    drive: Drive, work: Workspace, step: Lanes, seen: Lanes, left: Lanes, is_live: Lanes,
    is_forced: Lanes, out: Samples, faults: Integers,
) -> Lanes:  # fmt: skip
    """Accept a step that is too rough but cannot shrink, and count its error. Return who is live.

    The error is at most about how far the drift's change moves the evidence, over the separation.
    """
    narrowest, change = range_over_stages(work.memory, drive.outputs[SEPARATION])[0], copies(0.0)
    for output in range(BOUND_SPEED, len(drive.outputs)):
        low, high = range_over_stages(work.memory, drive.outputs[output])
        change = maximum(change, high - low)
    is_live = _give_up(is_live, is_forced & (narrowest <= 0.0), TOO_ABRUPT, left, work, out, faults)
    faintest = range_over_stages(work.memory, drive.outputs[NOISE_SD])[0]
    is_live = _give_up(is_live, is_forced & (faintest <= 0.0), TOO_STEEP, left, work, out, faults)
    is_live = _give_up(is_live, is_forced & ~(seen < math.inf), NOT_FINITE, left, work, out, faults)
    error = where(is_live & is_forced, _FORCED_ERROR * left * change * step / narrowest, 0.0)
    for k in range(LANES):
        if is_own(work, k):
            out.errors[work.members[k]] += lane(error, k)
    return is_live


@inlined
def _give_up(
    is_live: Lanes, has_failed: Lanes, fault: int, left: Lanes, work: Workspace, out: Samples,
    faults: Integers,
) -> Lanes:  # fmt: skip
    """End the lanes that have failed, whose error is all the mass left. Return who is live."""
    if any_lane(is_live & has_failed):
        for k in range(LANES):
            if lane(where(is_live & has_failed, 1.0, 0.0), k):
                member = work.members[k]
                faults[member], out.errors[member] = fault, lane(left, k)
                out.totals[member] = 1 - lane(left, k)
    return is_live & ~has_failed


@inlined
def _note(
    out: Samples, work: Workspace, is_live: Lanes, time: Lanes, origin: Lanes, log_up: Lanes,
    log_down: Lanes, inside: Lanes,
) -> Lanes:  # fmt: skip
    """Add a knot to each live lane. Return who is full."""
    scratch, total = work.scratch, where(inside > _LEFT_AT_THE_END, 1 - inside, 1.0)
    for k in range(LANES):
        member = work.members[k]
        count = out.counts[member]
        if lane(where(is_live, 1.0, 0.0), k) and is_own(work, k):
            out.times[member, count], out.origins[member, count] = lane(time, k), lane(origin, k)
            out.logs[member, 0, count], out.logs[member, 1, count] = (
                lane(log_up, k),
                lane(log_down, k),
            )
            out.totals[member], out.counts[member] = lane(total, k), count + 1
        scratch[k] = out.counts[member]
    return load(scratch, 0) >= out.times.shape[1]
