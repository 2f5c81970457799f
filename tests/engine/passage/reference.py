"""First-passage CDFs by methods that share no code and no ideas with netsim's solvers.

A changing drive is solved by finite differences on an even grid between the bounds, with
Crank-Nicolson steps, on two grids and extrapolated (Richardson). A constant one has a closed form.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numba
import numpy as np
from scipy import special


@dataclass
class Process:
    """Functions take a column of times, and return a column for each value of the draws."""

    drifts: list[Callable]  # One, or three: before selection, and after the upper and lower bound.
    separation: Callable
    noise: Callable
    starts: np.ndarray = field(default_factory=lambda: np.array([0.5]))
    start_weights: np.ndarray = field(default_factory=lambda: np.ones(1))
    weights: np.ndarray = field(default_factory=lambda: np.ones(1))  # Of the draws' values.
    selector: "Process | None" = None


def time_grid(until, events=(), fineness=1):
    """Steps start tiny and grow. `events` are (begin, end, longest step), and steps end on both."""
    edges = sorted({0, until, *(x for event in events for x in event[:2] if 0 < x < until)})
    times = [0.0]
    for begin, end in pairwise(edges):
        limit = min([np.inf, *(step for low, high, step in events if low <= begin < high)])
        own = [begin]
        while own[-1] < end:
            fresh = (2e-6 if begin == 0 else 1e-4) + 0.1 * (own[-1] - begin)
            own.append(own[-1] + min(limit, fresh, 0.001 + 0.005 * own[-1]))
        times += [*(begin + (np.array(own[1:-1]) - begin) * (end - begin) / (own[-1] - begin)), end]
    return _divided(np.array(times), fineness)


def _divided(times, parts):
    return np.interp(np.arange((len(times) - 1) * parts + 1) / parts, np.arange(len(times)), times)


def finite_differences(process, times, cells=100):
    """The CDFs at the upper and the lower bound, as [bound, time]."""
    coarse = _absorbed(process, times, cells)
    fine = _absorbed(process, _divided(times, 2), 2 * cells)
    coarse, fine = (np.cumsum(np.pad(each, ((0, 0), (1, 0))), axis=1) for each in (coarse, fine))
    return (4 * fine[:, ::2] - coarse) / 3


def _absorbed(process, times, cells):
    steps = np.diff(times)[:, None]
    middles, ones = times[:-1, None] + steps / 2, np.ones((len(steps), len(process.weights)))

    def mean(function):  # Two-point Gauss, so that nothing is asked for at a jump.
        offset = steps / 12**0.5
        return ones * (function(middles - offset) + function(middles + offset)) / 2

    per_width = mean(lambda t: cells / process.separation(t))
    spreads = mean(lambda t: (process.noise(t) * cells / process.separation(t)) ** 2) * steps / 4
    pulls = np.array([mean(drift) * per_width * steps / 4 for drift in process.drifts])
    widths = np.ones((len(times), len(process.weights))) * process.separation(times[:, None])
    squeezes = np.diff(np.log(widths), axis=0) * cells / 4
    selected = np.zeros((2, len(steps)))
    if process.selector:
        selected = _absorbed(process.selector, times, cells)

    # Cubic interpolation puts each start on the grid with its first four moments right.
    mass, place = np.zeros(cells + 1), process.starts * cells
    nodes = np.floor(place).astype(int)[:, None] + np.arange(-1, 3)
    for k in range(4):
        others = np.delete(nodes, k, axis=1)
        shares = ((place[:, None] - others) / (nodes[:, [k]] - others)).prod(axis=1)
        np.add.at(mass, nodes[:, k], shares * process.start_weights)
    return _crank_nicolson(mass[1:-1], spreads, pulls, squeezes, selected) @ process.weights


@numba.njit(error_model="numpy")
def _crank_nicolson(first, spreads, pulls, squeezes, selected):
    """The mass that is absorbed, as [bound, step, draw]."""
    (phases, steps, draws), size = pulls.shape, len(first)
    mass, absorbed = np.zeros((phases, size, draws)), np.zeros((2, steps, draws))
    mean, ratio = np.zeros((phases, size + 2, draws)), np.zeros((size + 1, draws))
    for j in range(size):
        for d in range(draws):
            mass[0, j, d] = first[j]
    undecided = 1.0
    for k in range(steps):
        half_selected = (selected[0, k] + selected[1, k]) / 2
        undecided -= half_selected
        for phase in range(phases):
            inflow = selected[phase - 1, k] / 2 if phase else 0.0
            for j in range(size):  # Thomas's algorithm, for the mass at the middle of the step.
                below, above = (j + 0.5) / (size + 1) - 0.5, (j + 1.5) / (size + 1) - 0.5
                for d in range(draws):
                    spread, pull, squeeze = spreads[k, d], pulls[phase, k, d], squeezes[k, d]
                    rising, falling = (
                        spread + pull - squeeze * below,
                        spread - pull + squeeze * above,
                    )
                    leaving = 2 * spread + squeeze * (below - above)
                    pivot = 1 / (1 + leaving - rising * ratio[j, d])
                    given = mass[phase, j, d] + inflow * mean[0, j + 1, d]
                    mean[phase, j + 1, d] = (given + rising * mean[phase, j, d]) * pivot
                    ratio[j + 1, d] = falling * pivot
            for j in range(size, 0, -1):
                for d in range(draws):
                    mean[phase, j, d] += ratio[j, d] * mean[phase, j + 1, d]
                    mass[phase, j - 1, d] = 2 * mean[phase, j, d] - mass[phase, j - 1, d] + 1e-200
            share, edge = 2 * (1.0 if phase else undecided), 0.5 - 0.5 / (size + 1)
            for d in range(draws):
                spread = spreads[k, d] - squeezes[k, d] * edge
                absorbed[0, k, d] += share * (spread + pulls[phase, k, d]) * mean[phase, size, d]
                absorbed[1, k, d] += share * (spread - pulls[phase, k, d]) * mean[phase, 1, d]
        undecided -= half_selected
    return absorbed


def line_crossed(times, drift, distance, noise=0.1):
    """The chance of reaching one level bound by each time: the inverse Gaussian's CDF."""
    sd = noise * np.sqrt(times)
    mirrored = 2 * drift * distance / noise**2 + special.log_ndtr(-(distance + drift * times) / sd)
    return special.ndtr((drift * times - distance) / sd) + np.exp(mirrored)


def mirror_images(times, drift, separation, noise, start, images=40):
    """Both CDFs under a constant drift. The arguments broadcast."""
    cdfs, sd = [], noise * np.sqrt(times)
    for towards, distance in ((drift, (1 - start) * separation), (-drift, start * separation)):
        cdf, speed = 0, abs(towards)
        for k in range(-images, images + 1):
            image = distance + 2 * k * separation
            for sign in (1, -1):
                gain = (towards * distance - sign * speed * abs(image)) / noise**2
                arrived = special.log_ndtr((sign * speed * times - abs(image)) / sd)
                cdf = cdf + np.sign(image) * np.exp(gain + arrived)
        cdfs.append(cdf)
    return np.array(cdfs)
