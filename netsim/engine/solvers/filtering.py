"""The likelihood of trials in order from a particle filter, for any model that can be stepped.

Each particle's non-decision time is left at its mean, and its spread is added when a density is
read. That makes a few hundred particles a trial enough.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...limits import RECORDED_VALUES, check_limit
from ...model import DRAW, Condition, Passage, Structure, find, names_read
from ..distributions import reading
from ..distributions.lattice import Lattice
from ..simd.compiling import kernel
from ..stepping.clock import Timing, clock_of
from ..stepping.particles import CDF, DENSITY, Guide, Spreads, spread_by
from ..stepping.sequence_facts import Schedule
from ..stepping.sequences import SequenceRun
from ..stepping.trials import in_threads
from ..stepping.updates import FIRST_FINAL, finals_of, updates_of
from ..tape.machine import QUAD
from .recall import RAN_OUT, History

# Particles that are resampled together. More make several such filters, whose registers stay in the
# processor's cache, and whose densities are averaged.
_WIDEST = 16 * QUAD
_LEAST_SD = 0.005  # In seconds. A narrower spread is widened, or few particles would reach an RT.
_TABLE, _REACH = 1024, 7.0  # The times in a table of a spread, and its ends in SDs
_GAMMA_TAIL = 14.0  # A gamma's table goes on for this many times its scale, where 1e-6 is left.
_AT_ZERO = Lattice.of_rows(np.ones((1, 1, 1)), np.zeros(1), np.ones(1))


class Particles(NamedTuple):
    """What each particle did on each trial, given all that the person did before it."""

    cells: Integers
    outcomes: np.ndarray  # [trial, particle], with -1 for no response
    times: np.ndarray  # The same, for the RTs at the mean non-decision time
    spreads: Spreads
    excess: float  # As in a `Solution`

    def read(
        self, trials: Integers, outcomes: Integers, times: Floats, cumulative: bool, for_logs: bool
    ) -> Floats:
        """Densities or CDFs.

        The log of a noisy density is too low, on average by half its squared relative error. With
        `for_logs`, a density is raised to make up for that.
        """
        found = np.empty(len(trials))
        _read(self, trials, outcomes, times, cumulative, for_logs and not cumulative, found)
        return found


def filtered(
    structure: Structure, conditions: Sequence[Condition], rows: Floats, history: History,
    covariates: Sequence[str], outcome_of: Integers, count: int, seed: int,
) -> Particles:  # fmt: skip
    """At least `count` particles, for each cell's condition and row of inputs.

    `outcome_of` is [cell, whether correct, response], with -1 for a response that counts as none.
    """
    filters = -(-count // _WIDEST)
    width, cells = QUAD * -(-count // (filters * QUAD)), history.cells
    check_limit("recorded values", filters * width * len(cells), RECORDED_VALUES)
    varying = _varying(structure, rows, history, covariates)
    clock, draws = clock_of(structure, conditions[0]), find("draw", structure.nondecision)
    read = names_read([arg for draw in draws for arg in draw.args], {})
    # A spread that differs by trial, or is no plain term of the RT, is drawn like any other.
    is_added = clock.separable and {*covariates, *structure.remembered}.isdisjoint(read)
    timing = clock.timing(rows)
    spreads = _spreads(timing, is_added)
    ends = np.where(history.outcomes == RAN_OUT, np.inf, history.times)
    deadlines = np.where(history.outcomes < 0, ends - spreads.starts[cells], np.inf)
    resets = list(history.resets[:, :, 0].T)
    shape = filters * width, len(cells)
    schedule = Schedule(shape, conditions, cells, rows[cells[0]], varying, resets, deadlines)
    run = SequenceRun(structure, schedule, seed, idle=draws if is_added else ())
    guide = Guide(
        cells, history.outcomes, history.facts, ends, outcome_of, spreads, _inherited(structure)
    )
    outcomes, times = np.empty(shape[::-1], np.int16), np.empty(shape[::-1], np.float32)
    reported = run.updates.outcome + np.arange(FIRST_FINAL, dtype=np.int32)

    def one_filter(first: int) -> None:
        for (lanes, trials), values in run.stretches(first, width, reported, guide):
            responses, correct = values[:, 0].astype(np.intp), values[:, 1].astype(np.intp)
            own = outcome_of[cells[trials, None], correct, responses]
            outcomes[trials, lanes] = np.where(responses < 0, -1, own)
            times[trials, lanes] = values[:, 2]

    in_threads(one_filter, range(0, shape[0], width))
    first_step = timing.step * timing.scale * (not isinstance(structure.response, Passage))
    return Particles(cells, outcomes, times, spreads, -(timing.least_delay + first_step).min())


def _inherited(structure: Structure) -> np.ndarray:
    """The memories, and what a trial's course gave. A fresh draw is better left fresh."""
    updates, within = updates_of(structure), set(structure.one_trial.nodes)
    finals = [
        updates.outcome + FIRST_FINAL + place
        for place, final in enumerate(finals_of(structure))
        if final.depends != DRAW or not within.isdisjoint(find("draw", final))
    ]
    return np.array([*updates.values, *finals], np.int32)


def _varying(
    structure: Structure, rows: Floats, history: History, covariates: Sequence[str]
) -> Mapping[str, Floats]:
    by_cell = {
        name: values[history.cells]
        for name, values in zip(structure.inputs, rows.T, strict=True)
        if np.ptp(values) > 0 and name not in structure.remembered
    }
    return by_cell | dict(zip(covariates, history.covariates.T, strict=True))


def _spreads(timing: Timing, is_added: bool) -> Spreads:
    parts = np.array([timing.wide, timing.narrow, timing.sd, timing.gamma_sd]) * is_added
    kinds, places = np.unique(np.vstack([parts, timing.gamma_shape]), axis=1, return_inverse=True)
    wide, narrow, sd, gamma_sd, shape = kinds
    sd = np.sqrt(np.maximum(sd**2, _LEAST_SD**2 - (wide**2 + narrow**2) / 12 - gamma_sd**2))
    reach, zeros = (wide + narrow) / 2 + _REACH * sd, np.zeros_like(sd)
    starts = -reach - gamma_sd * np.minimum(np.sqrt(shape), _REACH)
    ends = reach + gamma_sd * (_REACH + _GAMMA_TAIL / np.sqrt(shape))
    times, spacings = np.linspace(starts, ends, _TABLE, axis=1, retstep=True)
    delays = np.array([[zeros, wide, zeros + np.inf, narrow, sd, zeros + 1, gamma_sd, shape]])
    ids, groups = np.zeros((1, len(sd)), np.intp), np.arange(len(sd) + 1) * _TABLE
    delays = np.ascontiguousarray(delays.transpose(0, 2, 1))
    tables = np.empty((len(sd), 2, _TABLE))
    cdfs = reading.read(_AT_ZERO, ids, delays, groups, times.ravel(), True).reshape(-1, _TABLE)
    tables[:, DENSITY] = np.maximum(np.gradient(cdfs, axis=1), 0) / spacings[:, None]
    tables[:, CDF] = cdfs
    tables[:, :, 0], tables[:, DENSITY, -1], tables[:, CDF, -1] = 0, 0, 1
    return Spreads(*(each[places.ravel()] for each in (starts, spacings, tables)))


@kernel
def _read(
    particles: Particles, trials: Integers, outcomes: Integers, times: Floats, cumulative: bool,
    for_logs: bool, found: Floats,
) -> None:  # fmt: skip
    count, kind = particles.times.shape[1], CDF if cumulative else DENSITY
    for q, trial in enumerate(trials):
        total = squares = 0.0
        for k in range(count):
            if particles.outcomes[trial, k] == outcomes[q]:
                gap = times[q] - particles.times[trial, k]
                value = spread_by(particles.spreads, particles.cells[trial], kind, gap)
                total, squares = total + value, squares + value * value
        found[q] = total / count
        if for_logs and total * total > 0:
            found[q] *= 1 + (squares / (total * total) - 1 / count) / 2
