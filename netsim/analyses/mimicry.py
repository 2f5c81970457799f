"""Which diffusion model a network is, in effect.

Both are put in the same bins of time, and the model's parameters are chosen to minimise its
Kullback-Leibler divergence from the network. Nothing is sampled if the network is exact.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import ModelError
from ..inference.display import Block, Displayed
from ..inference.intervals.quantities import Quantities
from ..inference.optimise.descent import descend
from ..inference.optimise.search import search
from ..inference.options import Options
from ..inference.parameters import free_parameters
from ..inference.procedure import estimated_in
from ..inference.remarks import on_bounds
from ..inference.spread import with_one_spread
from ..likelihood.binned import Binned, Bins
from ..likelihood.continuous import continuous, in_seconds, is_exact
from ..likelihood.design import Design
from ..likelihood.layout import SIMULATIONS
from ..likelihood.observations import Observations
from ..model import Network
from ..results.over_sequence import even_mix
from ..results.prediction import Prediction, predict
from ..results.usage import Solved, how_solved
from ..studies import Failure, Study
from .models import Candidate, shared_conditions

_NOMINAL_TRIALS = 3000  # Puts the loss on the scale for which the search's tolerances are set.
TARGET_TRIALS = 100_000
_MOST_BINS = 100
_INDISTINGUISHABLE = 1e-7
_Z_ONE_SIDED_95 = 1.644854


class Mimic(NamedTuple):
    """One model's best imitation of a network."""

    model: Network
    params: dict[str, float]
    divergence: float
    trials_to_tell: float
    notes: list[str]
    estimated: dict[str, list[str]]  # Each free parameter, and what it varies by
    solved: Solved
    simulations: int  # Trials a condition in the search, if the model is simulated


class Mimicry(Displayed):
    """How well each model can imitate a network.

    Attributes:
        network: The network's prediction, in the conditions that all share.
        mimics: By label, each fitted `model` with its `params`, `divergence`, `trials_to_tell`
            and `notes`.
        failures: The reason for each model that could not be fitted.
    """

    def __init__(self, network: Prediction, outcomes: dict[str, Mimic | Failure]) -> None:
        self.network = network
        self.mimics = {k: o for k, o in outcomes.items() if isinstance(o, Mimic)}
        self.failures = {k: o.message for k, o in outcomes.items() if isinstance(o, Failure)}

    def table(self) -> pd.DataFrame:
        """A row for each model, with its parameters.

        `divergence` is in nats a trial, averaged over the conditions. `trials_to_tell` is about
        how many of the network's trials make it the likelier of the two, 19 times in 20.
        """
        rows: list[dict[str, Any]] = [
            {"model": label, "divergence": m.divergence, "trials_to_tell": m.trials_to_tell}
            | m.params
            for label, m in self.mimics.items()
        ]
        return pd.DataFrame(
            rows + [{"model": k, "failure": why} for k, why in self.failures.items()]
        )

    def _blocks(self) -> list[Block]:
        return [self.table()]


def mimicry(
    models: dict[str, Candidate], network: Network, conditions: Sequence[str] | None, study: Study
) -> Mimicry:
    if conditions is None:
        conditions = shared_conditions([network, *(model for model, _ in models.values())])
    target = target_of(network, conditions, next(iter(models.values()))[1].seed)
    bins = binned(target)
    tasks = [(model, target.conditions, bins, options) for model, options in models.values()]
    for model, options in models.values():
        _design(model, target.conditions, options)  # A mistake in the call is an error.
    outcomes = study.map(imitate, tasks, "mimicking")
    return Mimicry(target, dict(zip(models, outcomes, strict=True)))


def timed(network: Network) -> Network:
    """A network that counts flips or iterations is timed as a fit would start it."""
    return network if network.unit == "s" else in_seconds(network)


def as_mimic(model: Network) -> Network:
    """A lattice spread over its own steps keeps its bins' masses. Simulations need smoothing."""
    if model.has_memory:
        raise ModelError(
            f"{model.name} has a memory, and a mimic is fitted to distributions, which have no "
            "order. Use model.without_memory(), or simulate trials and compare the models on those."
        )
    return continuous(model, smooth=not is_exact(model))


def target_of(network: Network, conditions: Sequence[str], seed: int) -> Prediction:
    """With a memory, the conditions come equally often and in a random order."""
    order = even_mix(network, conditions, seed) if network.has_memory else None
    return predict(network, conditions, trials=TARGET_TRIALS, seed=seed, sequence=order)


def binned(target: Prediction) -> list[Bins]:
    """The chance of each outcome in each bin."""
    bins = []
    for cell, name in enumerate(target.conditions):
        condition, solution, row = target.solved[name]
        if not target.probability(name) > 0:
            raise ModelError(f"{target.model.name} never responds in the condition {name!r}.")
        if condition.correct is None and not condition.starts:
            raise ModelError(
                f"The condition {name!r} of {target.model.name} names no correct response."
            )
        if solution.spacings[row]:
            edges = _thinned(target, name, target.masses(name)[0] + solution.spacings[row] / 2)
        else:
            shares = np.linspace(0, 1, _MOST_BINS // 2 + 1)[1:-1]
            edges = target.quantiles([0.001, 0.005, *shares, 0.995, 0.999], name)
            edges = np.append(np.unique(edges), target.model.deadline)
        for outcome in (0, 1):
            below = target.cdf(edges, name, correct=bool(outcome))
            bins.append(Bins(cell, outcome, edges, np.maximum(np.diff(below, prepend=0), 0)))
    return bins


def _thinned(target: Prediction, name: str, edges: Floats) -> Floats:
    """Bins are the lattice's own steps, or runs of them where it is very fine."""
    low, high = np.searchsorted(edges, target.quantiles([1e-4, 1 - 1e-4], name))
    if len(edges) <= _MOST_BINS:
        return edges
    stride = math.ceil((high + 1 - low) / _MOST_BINS)
    return np.unique([*edges[max(low - 1, 0) : high + 1 : stride], edges[-1]])


def _design(model: Network, conditions: list[str], options: Options) -> Design:
    """A network's non-decision time need not vary, so a mimic's does only if that is asked."""
    model, options = with_one_spread(model, options, unasked=False)
    model, free = free_parameters(model, options)
    for name, columns in free.items():
        if set(columns) - {"condition"}:
            raise ModelError(f"A network has no columns, so {name} can vary only by condition.")
    cells = [{"condition": name} for name in conditions]
    return Design(
        model,
        free,
        options.bounds,
        cells,
        "accuracy",
        options.simulations or SIMULATIONS,
        options.seed,
    )


def imitate(model: Network, conditions: list[str], bins: list[Bins], options: Options) -> Mimic:
    """The parameters with which the model's chances in the bins come nearest to the network's."""
    design, size = _design(model, conditions, options), _NOMINAL_TRIALS / len(conditions)
    answered = np.bincount([each.group for each in bins], [each.counts.sum() for each in bins])
    scaled = [dataclasses.replace(each, counts=each.counts * size) for each in bins]
    cells, unanswered = Observations.unlimited(len(conditions)), np.maximum(1 - answered, 0) * size
    objective, own = Binned(design, cells, scaled, unanswered, "g2"), design.slots.start
    best = search(objective, options.starts, options.seed)[0]
    if objective(own[None]).loss[0] < best.loss:  # As when a network mimics itself.
        best = descend(objective, design.slots.to_unit(own))
    values = design.slots.to_values(best.unit)

    # A simulated search has fitted its own random numbers too, and an exact one ran unchecked.
    scoring = design.reseeded(1, TARGET_TRIALS).changed(resolution=None)
    objective = Binned(scoring, cells, scaled, unanswered, "g2")
    ratios = objective.observed_terms - objective(values[None]).terms[0]
    divergence, needed = _separation(ratios, objective.weights / _NOMINAL_TRIALS)
    notes = [remark.text for remark in on_bounds(design, best.unit, is_widened=False)]
    params = Quantities(design).named(values)
    done = estimated_in(design, options), how_solved([design]), design.simulations
    return Mimic(design.model_at(values), params, divergence, needed, notes, *done)


def _separation(log_ratios: Floats, chances: Floats) -> tuple[float, float]:
    """The mean log ratio, and how many trials make their sum positive 19 times in 20."""
    mean = float(chances @ log_ratios)
    if mean < _INDISTINGUISHABLE:
        return 0.0, math.inf
    variance = float(chances @ (log_ratios - mean) ** 2)
    return mean, max(math.ceil(_Z_ONE_SIDED_95**2 * variance / mean**2), 1)
