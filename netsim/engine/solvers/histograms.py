"""Stepped trials counted by tick: the distribution of a model with no exact solution."""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...model import Condition, Structure
from ..distributions.lattice import Lattice
from ..stepping.clock import clock_of
from ..stepping.montecarlo import Outcomes, Trials, response_of

_FINEST_LATTICE = 0.001
_REMEMBERED = 200


class _Histogram(NamedTuple):
    masses: Floats  # [channel, tick]
    origin: float
    spacing: float


def histograms(
    structure: Structure, keys: list[tuple[Condition, bytes]], rows: Floats,
    trials: int, seed: int, memory: dict[Any, Any] | None,
) -> Lattice:  # fmt: skip
    """For each row, a channel for every response as an error, and then as correct.

    A key is the row's condition and whatever else decides its histogram.
    """
    memory, counted = {} if memory is None else memory, []
    for key, row in zip(keys, rows, strict=True):
        memory[key] = memory.pop(key, None) or _count(structure, key[0], row, trials, seed)
        counted.append(memory[key])
    for key in list(memory)[:-_REMEMBERED]:
        del memory[key]
    channels, ticks = np.max([each.masses.shape for each in counted], axis=0)
    masses = np.zeros((len(counted), channels, ticks))
    for k, each in enumerate(counted):
        masses[k, :, : each.masses.shape[1]] = each.masses
    origins, spacings = np.array([(each.origin, each.spacing) for each in counted]).T
    return Lattice.of_rows(masses, origins, spacings)


def _count(
    structure: Structure, condition: Condition, row: Floats, trials: int, seed: int
) -> _Histogram:
    response, is_separable = response_of(structure), clock_of(structure, condition).separable
    batch, outcomes = (
        Trials(structure, condition, row, seed),
        Outcomes.blank(trials, len(response.names)),
    )
    batch.respond(outcomes, with_delay=not is_separable)
    spacing = min(batch.timing.step / batch.substeps, np.inf if is_separable else _FINEST_LATTICE)
    offset = 0 if response.tolerance is not None else -batch.timing.lead
    answered = outcomes.responses >= 0
    ticks = np.rint((outcomes.times[answered] - offset) / spacing).astype(np.intp)
    first, last = (ticks.min(), ticks.max()) if len(ticks) else (0, 0)
    channels = (len(response.names) * outcomes.correct + outcomes.responses)[answered]
    shape = 2 * len(response.names), last + 1 - first
    counts = np.bincount(channels * shape[1] + ticks - first, minlength=shape[0] * shape[1])
    return _Histogram(counts.reshape(shape) / trials, offset + first * spacing, spacing)
