"""How long a step may be.

Steps follow from the drive and from how fast the mass is leaving, and not from an embedded error
estimate. That would be swamped by the high modes of the starting point, which do no harm, and it
would make the likelihood rough in the parameters. The constants were tuned together, so that level
0 takes about 50 steps and errs by about 2e-5 on the built-in models. Nothing rests on their being
right for another model, because `refinement` measures the error.

A step's roughness is the largest of several changes in the drive, each as a multiple of what is
allowed. A change of drift counts by how far it moves the evidence in the step, in SDs of that
step's noise, and a change of noise by its relative size.

`scale` is the level's factor on the length of steps: 1 at level 0.
"""

import math

from ...simd.compiling import inlined
from ...simd.lanemath import exp, maximum, minimum
from ...simd.lanes import LANES, Lanes, absolute, copies, load, sqrt, where
from .drive import (
    BOUND_SPEED,
    INSET,
    NOISE_SD,
    SEPARATION,
    SHORTEST_STEP,
    Drive,
    Workspace,
    enclose_slopes,
    has_selector,
    mean_over_step,
    range_over_stages,
    read,
    unselected,
)
from .galerkin import END, MIDDLE, QUARTER, STAGE_WEIGHTS, THREE_QUARTERS

_SHRINKAGE_PER_LEVEL = 1.5  # With a method of order 4, each level errs a fifth as much.

# What a step may hold, at level 0.
_DRIFT_CHANGE = 0.06  # In SDs of the step's noise.
_DRIFT_BEND = 0.004  # Likewise, for the second difference: the departure from a straight line.
_DRIFT_TWIST = 0.002  # And for the third, which is the first sign of a steep rise ahead.
_UNSEEN_CHANGE = 0.025  # And for the most that interval arithmetic cannot rule out.
_RELATIVE_CHANGE = 0.08  # Of the separation, and of the noise.
_BRIEF_STEP = 0.005  # Of the time so far. In briefer steps, a change of noise counts for less.
_SELECTED_CHANGE = 0.04  # The change in the selector's flux, times the step.
_SELECTED_MISS = 1e-5  # The error in the chance of selection that the stages add up to.

TOO_ROUGH = 2.0  # Such a step is tried again. Below this, only the next step is shortened.
_ROUGHEST = 16.0  # Stands for a roughness that cannot be told, and quarters the step.
# The share by which a step may exceed the last. After a sudden change the outflow relaxes on the
# scale of the time since, so this shrinks with the level too.
_MOST_GROWTH = 0.7
_SHARE_OF_TIME = 0.22  # A diffusion from a point changes on the scale of the time so far.
_EVEN_UNTIL = 0.4  # Until this share of the onset nothing flows out, and steps are equal.
_SHARE_AFTER_BREAK = 0.025  # Of the time so far. The outflow answers a jump as sqrt(t).
# The first step after a break counts as this much rougher. Curves are fitted in the square root of
# the time since, where an even first step would be far the longest.
_AFTER_BREAK = 8.0
_FORGIVEN_TRAVEL = 2.0  # In SDs. See `longest_step`.
_SHORTEST_FIRST_STEP, _SHORTEST_SHARE = 1e-13, 1e-3  # In seconds, and of the time so far.

# Each pair is a limit at first, and what it gains for each factor of e by which the mass has
# fallen: an error matters only in proportion to the mass that is left.
_ROUGHNESS = 1.0, 0.12
_DECAY = 0.3, 0.09  # The share of the mass that leaves in a step.
_TRAVEL = 0.28, 0.06  # How far the drift carries the density in a step, in its own SDs.


@inlined
def scale_at(level: Lanes) -> Lanes:
    return exp(level * -math.log(_SHRINKAGE_PER_LEVEL))


@inlined
def _allowed(limit: tuple[float, float], decay: Lanes) -> Lanes:
    return limit[0] + limit[1] * decay


@inlined
def shortest_step(time: Lanes) -> Lanes:
    """A drift may be infinite at time 0, and there rounding allows far shorter steps."""
    return minimum(_SHORTEST_FIRST_STEP + _SHORTEST_SHARE * time, SHORTEST_STEP)


@inlined
def _noise_weight(time: Lanes, step: Lanes, scale: Lanes) -> Lanes:
    return minimum(step / (_BRIEF_STEP * scale * time), 1.0)


@inlined
def seen_roughness(
    drive: Drive, work: Workspace, time: Lanes, step: Lanes, is_after_break: Lanes, scale: Lanes
) -> tuple[Lanes, Lanes, Lanes]:  # fmt: skip
    """The roughness at the stages, or NaN if the drive is impossible there; and two speeds.

    They are the most at which the mass moves against the bounds, and towards one, over the noise.
    """
    narrowest, widest = range_over_stages(work.memory, drive.outputs[SEPARATION])
    faintest, noise = range_over_stages(work.memory, drive.outputs[NOISE_SD])
    relative = maximum((widest - narrowest) / narrowest, (noise - faintest) / noise)
    # A change of drift goes as step^1.5 in SDs, and a bend as step^2.5.
    in_sds, per_change = sqrt(step) / noise, 1 / (_DRIFT_CHANGE * scale * sqrt(scale))
    roughness, zero = relative / (_RELATIVE_CHANGE * scale), copies(0.0)
    curving = sudden = bound_speed = closing = drift_speed = zero
    checksum = widest + noise  # Finite only if every value is.
    for output in range(NOISE_SD, len(drive.outputs)):
        size = _noise_weight(time, step, scale) / noise if output == NOISE_SD else in_sds
        quarter, middle = read(drive, work, output, QUARTER), read(drive, work, output, MIDDLE)
        late, end = read(drive, work, output, THREE_QUARTERS), read(drive, work, output, END)
        before = load(work.previous, output * LANES)
        # After a break, a drift's start is extrapolated, since its jump is counted below. A jump in
        # the noise is left to count as a bend: the outflow jumps too, which takes tiny steps.
        start = before
        if output != NOISE_SD:
            start = where(is_after_break, 2 * quarter - middle, before)
        bend, twist = start - 2 * middle + end, start - 6 * middle + 8 * late - 3 * end
        worst = maximum(absolute(bend) * (1 / _DRIFT_BEND), absolute(twist) * (1 / _DRIFT_TWIST))
        curving = maximum(worst * size, curving)
        low, high = range_over_stages(work.memory, drive.outputs[output])
        checksum += mean_over_step(work.memory, drive.outputs[output], STAGE_WEIGHTS)
        if output == NOISE_SD:
            continue
        change = (high - low) * size * per_change * (4 / 3)  # The stages span 3/4 of the step.
        # A jump's effect goes as sqrt(step), so with the fourth power one retry finds the step.
        jump = absolute(quarter - before) * size * per_change
        jump = where(is_after_break, jump * jump * jump * jump, jump)
        roughness, sudden = maximum(change, roughness), maximum(jump, sudden)
        if output == BOUND_SPEED:
            bound_speed, closing = maximum(high, 0 - low), 0 - low
        else:
            drift_speed = maximum(drift_speed, maximum(high, 0 - low))
    roughness = maximum(roughness, sqrt(curving / (scale * scale * sqrt(scale))))
    roughness = maximum(where(is_after_break, _AFTER_BREAK * roughness, roughness), sudden)
    if has_selector(drive):
        roughness = maximum(roughness, _selector_roughness(work, step) / scale)
    is_sound = (narrowest > 0.0) & (faintest > 0.0) & (absolute(checksum) < math.inf)
    speed, approach = drift_speed + bound_speed, maximum(drift_speed + closing, 0.0)
    return where(is_sound, roughness, math.nan), speed / noise, approach / noise


@inlined
def _selector_roughness(work: Workspace, step: Lanes) -> Lanes:
    """The selector's CDF is known, so a burst of its flux shows even if it falls between looks."""
    change, miss = copies(0.0), load(work.unselected, 0) - unselected(work)
    for side in range(2):
        low, high = range_over_stages(work.selecting, side)
        change = maximum(change, high - low)
        miss -= step * mean_over_step(work.selecting, side, STAGE_WEIGHTS)
    # The roots make each about proportional to the step.
    return maximum(
        sqrt(change * step / _SELECTED_CHANGE), sqrt(sqrt(absolute(miss) / _SELECTED_MISS))
    )


@inlined
def unseen_roughness(
    drive: Drive, work: Workspace, time: Lanes, step: Lanes, scale: Lanes
) -> Lanes:  # fmt: skip
    """The roughness that may lie between the stages, from the range of each output's slope."""
    enclose_slopes(drive, work, time + step * INSET, time + step * (1 - INSET))
    noise, worst = read(drive, work, NOISE_SD, MIDDLE), copies(0.0)
    for output in range(NOISE_SD, len(drive.outputs)):
        at = drive.slopes[output] * LANES
        size = _noise_weight(time, step, scale) if output == NOISE_SD else sqrt(step)
        worst = maximum(worst, (load(work.highs, at) - load(work.lows, at)) * size)
    allowed = _UNSEEN_CHANGE * noise * scale * scale * sqrt(scale)
    return minimum(sqrt(worst * step / allowed), _ROUGHEST)


@inlined
def weighted(roughness: Lanes, decay: Lanes) -> Lanes:
    """The roughness as it matters once the mass has fallen by a factor of exp(decay)."""
    return where(roughness < math.inf, roughness / _allowed(_ROUGHNESS, decay), _ROUGHEST)


@inlined
def corrected(step: Lanes, roughness: Lanes, scale: Lanes) -> Lanes:
    """The step whose roughness would be about 1."""
    return step * minimum(1 / sqrt(roughness), 1 + _MOST_GROWTH * scale)


@inlined
def longest_step(
    time: Lanes, onset: Lanes, contact: Lanes, speed: Lanes, hazard: Lanes, decay: Lanes,
    is_after_break: Lanes,
) -> Lanes:  # fmt: skip
    """What the density itself allows at level 0. `speed` is over the noise."""
    step = _SHARE_OF_TIME * maximum(time, _EVEN_UNTIL * onset)
    step = minimum(step, _allowed(_DECAY, decay) / hazard)
    # Errors on a finer scale than the density has at contact die out, unless a strong drift has
    # carried them many SDs by then.
    forgiven = _FORGIVEN_TRAVEL / speed
    sd = sqrt(maximum(time, minimum(contact, forgiven * forgiven)))
    step = minimum(step, _allowed(_TRAVEL, decay) * sd / speed)
    return where(is_after_break, minimum(step, _SHARE_AFTER_BREAK * time), step)
