"""The process as it would be with no bounds: a normal distribution that moves and spreads.

The density between the bounds can nowhere exceed it. So it tells when the mass first comes near a
bound, and whether bounds that widen have left it behind for good.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import Floats
from ...simd.compiling import helper, inlined
from ...simd.lanemath import maximum, minimum
from ...simd.lanes import LANES, Lanes, absolute, any_lane, copies, load, sqrt, where
from .drive import (
    DRIFTS,
    NOISE_SD,
    SEPARATION,
    SHORTEST_STEP,
    Drive,
    Workspace,
    has_selector,
    look_ahead,
    mean_over_step,
    read,
    unselected,
    up_to_break,
)
from .galerkin import END, QUARTER, STAGES

# Distances from a bound, in SDs.
CONTACT = 4.0  # By then 6e-5 of the mass has crossed it.
OUT_OF_REACH = 5.5  # Less than 1e-7 ever crosses a bound that stays this far away.

_SCOUTING_SHARE = 0.02  # Of the time so far, for each look far ahead: 460 from 1 s to 10,000 s.
# Such a look may span many cycles of an oscillation, which the Runge-Kutta weights would amplify.
_SCOUTING_WEIGHTS = np.array([0.5, 0.5, 0, 0, 0])


class FreePath(NamedTuple):
    """Evidence is counted from midway between the bounds."""

    time: Lanes
    variance: Lanes
    moved: Lanes  # How far the mean has moved.
    drift: Lanes  # The mean drift now.
    lowest: Lanes  # The mean from the lowest start, under whichever drift is least at each time.
    highest: Lanes


@helper
def setting_out(drive: Drive, work: Workspace) -> FreePath:
    """The path at time 0, at which the drive has been looked up."""
    zero, low, high = copies(0.0), copies(1.0), copies(0.0)
    for at in range(0, work.starts.size, LANES):
        low, high = minimum(low, load(work.starts, at)), maximum(high, load(work.starts, at))
    separation, drift = read(drive, work, SEPARATION, QUARTER), read(drive, work, DRIFTS, QUARTER)
    return FreePath(zero, zero, zero, drift, (low - 0.5) * separation, (high - 0.5) * separation)


@helper
def expected_contact(drive: Drive, work: Workspace, path: FreePath) -> Lanes:
    """When the mass would come within CONTACT of a bound, if the drive stayed as it is at first."""
    gap = read(drive, work, SEPARATION, QUARTER) / 2 - maximum(path.highest, 0 - path.lowest)
    reach, speed = CONTACT / 2 * read(drive, work, NOISE_SD, QUARTER), copies(0.0)
    for output in range(DRIFTS, len(drive.outputs)):
        speed = maximum(speed, absolute(read(drive, work, output, QUARTER)))
    root = gap / (reach + sqrt(reach * reach + speed * gap))  # Of speed t + 2 reach sqrt(t) = gap.
    return root * root


@inlined
def extended(
    path: FreePath, drive: Drive, work: Workspace, step: Lanes, weights: Floats
) -> FreePath:
    """The path after the step that has been looked up, whose stages have these weights."""
    variance = path.variance
    for stage in range(STAGES):
        noise = read(drive, work, NOISE_SD, stage)
        variance += step * weights[stage] * noise * noise
    mean = least = most = mean_over_step(work.memory, drive.outputs[DRIFTS], weights)
    drift = read(drive, work, DRIFTS, END)
    if has_selector(drive):
        up = mean_over_step(work.memory, drive.outputs[DRIFTS + 1], weights)
        down = mean_over_step(work.memory, drive.outputs[DRIFTS + 2], weights)
        least, most = minimum(mean, minimum(up, down)), maximum(mean, maximum(up, down))
        selected = 1 - unselected(work)  # Roughly, as if every selection were at the upper bound.
        mean += selected * (up - mean)
        drift += selected * (read(drive, work, DRIFTS + 1, END) - drift)
    moved, lowest, highest = (
        path.moved + step * mean,
        path.lowest + step * least,
        path.highest + step * most,
    )
    return FreePath(path.time + step, variance, moved, drift, lowest, highest)


@inlined
def clearance(path: FreePath, separation: Lanes) -> Lanes:
    """The distance to the nearer bound, in SDs."""
    return (separation / 2 - maximum(path.highest, 0 - path.lowest)) / sqrt(path.variance)


@helper
def next_approach(
    path: FreePath, drive: Drive, work: Workspace, horizon: Lanes, is_asked: Lanes
) -> Lanes:  # fmt: skip
    """When a bound is next within reach, or the horizon if none ever is."""
    found = horizon
    while any_lane(is_asked):
        step = up_to_break(drive, work, path.time, _SCOUTING_SHARE * path.time, horizon)[0]
        step = where(is_asked, step, 0.0)
        look_ahead(drive, work, path.time, step)
        path = extended(path, drive, work, step, _SCOUTING_WEIGHTS)
        is_near = clearance(path, read(drive, work, SEPARATION, END)) < OUT_OF_REACH
        found = where(is_asked & is_near, path.time, found)
        is_asked &= ~is_near & (path.time < horizon - SHORTEST_STEP)
    return found
