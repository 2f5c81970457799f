"""From draws on the slots' scales to the group's figures, in the parameters' own units."""

import itertools
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import scipy

from ...arrays import Floats
from ...likelihood.observations import sort_into_cells
from ..intervals.quantities import Quantities
from .between import levels_of
from .blocks import Task
from .population import Draws, concentrations
from .priors import CONTAMINANTS, prefixed
from .scales import Scale, to_values
from .setup import Setup

Figures: TypeAlias = dict[tuple[str, str], Floats]
"""Draws as [chain, draw], by parameter and term, or by a pair of parameters."""

CENTRE, SPREAD = "centre", "spread"
_NODES = 15  # Of the Gauss-Hermite rule for a slot's SD: within 1e-6 for an SD of 1 on a log scale.
_PAIRS = (
    64  # Of opposite points, for the SD of a formula of several slots. Within 4% for SDs to 0.5.
)


class Reader:
    """A task's slots and reported formulas, from the latent values of all slots."""

    def __init__(self, setup: Setup, number: int) -> None:
        self.task, first = setup.tasks[number], sum(len(t.slots) for t in setup.tasks[:number])
        self.columns = slice(first, first + len(self.task.slots))
        self.scales = setup.population.scales[self.columns]
        self._quantities = Quantities(self.task.problem.design)
        self.names = [prefixed(self.task.label, name) for name in self._quantities.names]

    def __call__(self, latent: Floats) -> Floats:
        values = to_values(self.scales, latent[..., self.columns])
        return self._quantities(values.reshape(-1, len(self.scales))).reshape(
            *latent.shape[:-1], -1
        )


def group_figures(setup: Setup, draws: Draws) -> Figures:
    figures: Figures = {}
    between = setup.population.between
    means = between.reference @ draws.coefficients
    for number, task in enumerate(setup.tasks):
        read = Reader(setup, number)
        terms = {CENTRE: read(means), SPREAD: _spreads(read, means, draws.covariance)}
        for effect in between.effects:
            above = read(effect.above @ draws.coefficients)
            terms[effect.name] = (above - terms[CENTRE]) / effect.units
        for k, name in enumerate(read.names):
            if np.ptp(terms[CENTRE][..., k]):  # A reported formula may read no free parameter.
                figures |= {(name, term): values[..., k] for term, values in terms.items()}
        for param, name, weights in contrasts(task):
            for term in [CENTRE, *(effect.name for effect in between.effects)]:
                key = prefixed(task.label, param), name if term == CENTRE else f"{name}:{term}"
                figures[key] = terms[term][..., : len(weights)] @ weights
        if draws.contamination.size:
            own, name = draws.contamination[..., number, :], prefixed(task.label, CONTAMINANTS)
            figures[name, CENTRE] = share = mean_share(own, between.reference)
            figures[name, SPREAD] = np.sqrt(share * (1 - share) / (np.exp(own[..., -1]) + 1))
            for effect in between.effects:
                figures[name, effect.name] = (mean_share(own, effect.above) - share) / effect.units
    return figures


def mean_share(contamination: Floats, predictors: Floats) -> Floats:
    """Of all kinds of contaminant together, among people with these predictors."""
    parameters = concentrations(contamination, predictors)
    return np.asarray(parameters[..., :-1].sum(axis=-1) / parameters.sum(axis=-1))


def correlations(names: list[str], covariance: Floats) -> Figures:
    sds = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1))
    return {
        (names[j], names[k]): covariance[..., j, k] / sds[..., j] / sds[..., k]
        for j, k in itertools.combinations(range(len(names)), 2)
    }


def _spreads(read: Reader, means: Floats, covariance: Floats) -> Floats:
    """The SD between people of each slot, and of each reported formula."""
    sds = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1))
    own = zip(read.scales, range(read.columns.start, read.columns.stop), strict=True)
    spreads = np.stack([_sd(scale, means[..., k], sds[..., k]) for scale, k in own], axis=-1)
    if len(read.names) == len(read.scales):
        return spreads
    size = means.shape[-1]
    evenly = scipy.stats.qmc.Sobol(size, seed=0).random(_PAIRS)
    half = np.linalg.qr(scipy.special.ndtri(evenly))[0] * np.sqrt(_PAIRS)  # Of covariance I.
    reported = [
        read(mean[:, None] + np.vstack([half, -half]) @ root.mT)[..., len(read.scales) :].std(1)
        for mean, root in zip(means, np.linalg.cholesky(covariance), strict=True)
    ]
    return np.concatenate([spreads, reported], axis=-1)


def _sd(scale: Scale, mean: Floats, sd: Floats) -> Floats:
    nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    values, weights = (
        scale.to_values(mean[..., None] + sd[..., None] * nodes),
        weights / weights.sum(),
    )
    return np.asarray(np.sqrt((values - (values @ weights)[..., None]) ** 2 @ weights))


def contrasts(task: Task) -> Iterator[tuple[str, str, Floats]]:
    """Each within-person effect as its parameter, its term, and weights of the task's slots.

    An effect is a difference from the first level, averaged over the levels of any other columns.
    An interaction is a difference of two such differences.
    """
    names = [slot.name for slot in task.slots]
    for param, columns in task.free.items():
        if not columns:
            continue
        cells = [tuple(cell.values()) for cell in sort_into_cells(task.table, columns)[1]]
        slots = {cell: names.index(n) for cell in cells if (n := _name(param, cell)) in names}
        levels = [_in_order(task, slots, columns, k) for k in range(len(columns))]
        each = range(len(columns))
        for chosen in [*itertools.combinations(each, 1), *itertools.combinations(each, 2)]:
            for others in itertools.product(*(levels[k][1:] for k in chosen)):
                pairs = {k: (levels[k][0], level) for k, level in zip(chosen, others, strict=True)}
                if (weights := _weights(slots, pairs, len(names))).any():
                    yield param, ":".join(f"{columns[k]}[{pairs[k][1]}]" for k in chosen), weights


def _name(param: str, cell: tuple[str, ...]) -> str:
    return f"{param}[{', '.join(cell)}]"


def _in_order(
    task: Task, slots: dict[tuple[str, ...], int], columns: list[str], k: int
) -> list[str]:
    present = {cell[k] for cell in slots}
    return [level for level in levels_of(task.table[columns[k]]) if level in present]


def _weights(
    slots: dict[tuple[str, ...], int], pairs: dict[int, tuple[str, str]], size: int
) -> Floats:
    """The mean of the contrast over those levels of the other columns at which it is complete."""
    rows: dict[tuple[str, ...], Floats] = {}
    for cell, slot in slots.items():
        if all(cell[k] in pair for k, pair in pairs.items()):
            rest = tuple(level for k, level in enumerate(cell) if k not in pairs)
            sign = np.prod([1 if cell[k] == pair[1] else -1 for k, pair in pairs.items()])
            rows.setdefault(rest, np.zeros(size))[slot] = sign
    complete = [row for row in rows.values() if np.count_nonzero(row) == 2 ** len(pairs)]
    return np.asarray(np.mean(complete, axis=0)) if complete else np.zeros(size)
