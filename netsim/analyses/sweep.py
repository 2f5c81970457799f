"""What a network's parameters mean, in behaviour and in diffusion terms."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import ModelError
from ..inference.options import Options, several
from ..likelihood.design import condition_for
from ..model import Network
from ..results.checks import ModelLike, checked_model
from ..results.experiment import Experiment, as_table
from ..results.over_sequence import even_mix, prediction_from, run_over
from ..results.prediction import predict
from ..results.sequential import sequential_effects
from ..results.usage import Solved, note_use
from ..studies import Failure, Study
from .mimicry import (
    TARGET_TRIALS,
    Mimic,
    as_mimic,
    binned,
    imitate,
    target_of,
    timed,
)
from .models import Models, labelled, shared_conditions

_COLUMNS = ("model", "condition", "measure", "value")
_BEHAVIOUR = ("accuracy", "no_response", "mean_correct_rt", "mean_error_rt")
_CONFLICT = "congruent", "incongruent"
_IN_ORDER = 40_000  # Trials of each condition. The Gratton effect's error is then about 1 ms.


class Plan(NamedTuple):
    """What a sweep ran."""

    model: Network
    grid: dict[str, list[float]]
    conditions: list[str]
    seed: int
    points: list["Point"]  # Those that did not fail


class Point(NamedTuple):
    """What was found at one combination of values."""

    rows: list[dict[str, Any]]
    solved: Solved
    simulations: int | dict[str, int]
    mimics: dict[str, Mimic]


class Sweep(pd.DataFrame):  # type: ignore[misc]
    """The table of `ns.sweep`, with its `plan` for `ns.report`. Any part of it is a plain table."""

    _metadata = ["plan"]  # noqa: RUF012
    plan: Plan


def sweep(
    network: ModelLike,
    grid: Mapping[str, Iterable[float]],
    models: Models | None = None,
    *,
    conditions: Sequence[str] | None = None,
    sequence: pd.DataFrame | Sequence[str] | None = None,
    seed: int = 0,
    study: Study | None = None,
) -> Sweep:
    """Run a model at every combination of some parameters' values.

    Args:
        network: Any model.
        grid: The values of each parameter to vary.
        models: Diffusion models to fit to the network at each point, as `ns.compare` does.
        conditions: By default, all that the network shares with those models.
        sequence: Trials to run in order at each point, as in `ns.simulate`. By default, a model
            with memory gets the conditions equally often, in a random order.
        seed: Used at every point, so that a simulated network changes smoothly.
        study: Where the points run and are saved.

    Returns:
        A tidy table: a column for each swept parameter, then `model`, `condition`, `measure` and
        `value`. The network's rows hold its behaviour. A fitted model's rows have no condition,
        and hold its `divergence` and parameters, with a `note` if one is at its bound. A point
        that failed has the reason in `failure`. Trials in order add the effects on RT of
        `ns.sequential_effects`: `post-error`, and `gratton` if there are its two conditions.
    """
    axes = {name: list(v) if np.iterable(v) else [] for name, v in grid.items()}
    if not axes or not all(axes.values()):
        raise ModelError("The grid must give a list of values for each of its parameters.")
    for name in axes.keys() & {*_COLUMNS, "note", "failure"}:
        raise ModelError(
            f"A swept parameter cannot be named {name!r}: the table has such a column."
        )
    network, mimics = checked_model(network), {}
    if models is not None:
        network, mimics = timed(network), {k: as_mimic(m) for k, m in labelled(models).items()}
    order = None if sequence is None else as_table(sequence)
    if conditions is None and order is not None and "condition" in order:
        conditions = sorted(map(str, order["condition"].dropna().unique()))
    if conditions is None:
        conditions = shared_conditions([network, *mimics.values()])
    for model, name in itertools.product(mimics.values(), several(conditions)):
        condition_for(model, name)
    names = several(conditions)
    if order is None or not network.suits_any_condition:
        names = [condition.name for condition in network.select(conditions)]
    if order is None and network.has_memory:
        order = even_mix(network, names, seed)
    if order is not None:
        Experiment(network, order, None, None)  # A mistake in it is one error, and no failure.
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    tasks = [(network.set(**point), names, mimics, seed, order) for point in points]
    outcomes = (study or Study()).map(_at_point, tasks, "sweeping")

    rows: list[dict[str, Any]] = []
    for point, outcome in zip(points, outcomes, strict=True):
        if isinstance(outcome, Failure):
            rows.append(point | {"model": network.name, "failure": outcome.message})
        else:
            rows += [point | row for row in outcome.rows]
    table = pd.DataFrame(rows)
    result = Sweep(table.reindex(columns=list(dict.fromkeys([*axes, *_COLUMNS, *table]))))
    done = [each for each in outcomes if not isinstance(each, Failure)]
    result.plan = Plan(network, axes, names, seed, done)
    note_use(network, (each.solved for each in done))  # Workers' own uses are not seen.
    return result


def _at_point(
    network: Network, conditions: list[str], models: dict[str, Network], seed: int,
    order: pd.DataFrame | None,
) -> Point:  # fmt: skip
    if order is None:
        target, effects = (target_of if models else predict)(network, conditions, seed=seed), {}
    else:
        trials = run_over(network, order, TARGET_TRIALS if models else _IN_ORDER, seed)
        target, effects = prediction_from(network, trials, conditions), _effects(trials)
    rows = [
        dict(zip(_COLUMNS, (network.name, row["condition"], measure, row[measure]), strict=True))
        for row in target.summary().to_dict("records")
        for measure in _BEHAVIOUR
    ]
    rows += [{"model": network.name, "measure": k, "value": v} for k, v in effects.items()]
    options = Options(seed=seed)
    mimics = {k: imitate(model, conditions, binned(target), options) for k, model in models.items()}
    for label, mimic in mimics.items():
        note = {"note": " ".join(mimic.notes)} if mimic.notes else {}
        for name, value in ({"divergence": mimic.divergence} | mimic.params).items():
            rows.append({"model": label, "measure": name, "value": value} | note)
    return Point(rows, target.how_solved, target.simulations, mimics)


def _effects(trials: pd.DataFrame) -> dict[str, float]:
    pair = _CONFLICT if set(_CONFLICT) <= set(trials["condition"].unique()) else None
    sizes = sequential_effects(trials, pair).set_index("effect")["mean_correct_rt"]
    return {name: sizes[name] for name in ("gratton", "post-error") if name in sizes}
