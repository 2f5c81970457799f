"""Contaminants that may be mostly fast, mostly slow, or spread evenly.

Drift variability lengthens the tail of the RTs, and so do lapses of attention. With one fixed
shape for contaminants, slow lapses would raise eta, and fast guesses would lower it.
"""

from dataclasses import dataclass

import numpy as np

from ..engine.tape import Floats
from ..fitting.cells import NO_RESPONSE
from ..fitting.contaminants import Contaminants
from ..fitting.problem import Problem
from ..fitting.search import Optimum, descend, search

_FLAT_PARTS = (0.95, 0.6, 0.3)
# Quantiles of the RTs at which uniform contaminants may end. One wild RT need not set the end.
_FAST_ENDS, _SLOW_ENDS = (0.02, 0.1), (0.995, 0.998, 1.0)
_ROUNDS = 3


@dataclass(frozen=True, kw_only=True)
class Lapses(Contaminants):
    """The usual contaminants, of which the part `flat` is replaced by `uniform` ones."""

    flat: float
    uniform: Contaminants

    def density(self, times: Floats) -> Floats:
        return (1 - self.flat) * super().density(times) + self.flat * self.uniform.density(times)

    def survival(self, time: float) -> float:
        return (1 - self.flat) * super().survival(time) + self.flat * self.uniform.survival(time)


def fit_with_lapses(problem: Problem) -> Optimum:
    """Fit the model and the shape of its contaminants in turn. The problem keeps that shape."""
    share, median = problem.contaminants.share, problem.contaminants.median
    rts = problem.trials.rts[problem.trials.outcomes != NO_RESPONSE]
    spans = [(start, end) for start in (0, median) for end in np.quantile(rts, _SLOW_ENDS).tolist()]
    spans += [(0, end) for end in np.quantile(rts, _FAST_ENDS).tolist()]
    shapes = [
        Lapses(share, median, flat=flat, uniform=Contaminants(share, median, (low, high)))
        for flat in _FLAT_PARTS
        for low, high in spans
        if low < high
    ]

    def loss_with(shape: Lapses) -> float:
        problem.contaminants = shape
        return float(problem.objective()(problem.design.slots.to_values(best.unit)[None]).loss[0])

    problem.contaminants = shapes[0]
    best, _ = search(problem.objective(), problem.settings.starts, problem.settings.seed)
    for _ in range(_ROUNDS):
        current, likeliest = problem.contaminants, min(shapes, key=loss_with)
        problem.contaminants = likeliest
        if likeliest is current:
            break
        best = descend(problem.objective(), best.unit)
    return best
