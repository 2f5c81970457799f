"""What a network's parameters mean, in behaviour and in diffusion terms."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from ..describe.network import Network
from ..errors import ModelError
from ..fitting.problem import Settings
from ..results.checks import checked_model
from ..results.prediction import predict
from ..studies import Failure, Study
from .contenders import Models, labelled, shared_conditions
from .mimicry import binned, imitate, target_of

_BEHAVIOUR = ("accuracy", "no_response", "mean_correct_rt", "mean_error_rt")


def sweep(
    network: Network,
    grid: Mapping[str, Iterable[float]],
    models: Models | None = None,
    *,
    conditions: Sequence[str] | None = None,
    seed: int = 0,
    study: Study | None = None,
) -> pd.DataFrame:
    """Run a model at every combination of some parameters' values.

    Args:
        network: Any model.
        grid: The values of each parameter to vary.
        models: Diffusion models to fit to the network at each point, as `ns.compare` does.
        conditions: By default, all that the network shares with those models.
        seed: Used at every point, so that a simulated network changes smoothly.
        study: Where the points run and are saved.

    Returns:
        A tidy table: a column for each swept parameter, then `model`, `condition`, `measure` and
        `value`. The network's rows hold its behaviour. A fitted model's rows have no condition,
        and hold its `divergence` and parameters. A point that failed has the reason in `failure`.
    """
    axes = {name: list(values) for name, values in grid.items()}
    if not axes or not all(axes.values()):
        raise ModelError("The grid must give at least one value for each of its parameters.")
    for name in axes.keys() & {"model", "condition", "measure", "value"}:
        raise ModelError(
            f"A swept parameter cannot be named {name!r}: the table has such a column."
        )
    contenders = {} if models is None else labelled(models)
    conditions = conditions or shared_conditions([checked_model(network), *contenders.values()])
    network.select(conditions)
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    tasks = [(network.set(**point), conditions, contenders, seed) for point in points]
    rows: list[dict[str, Any]] = []
    for point, outcome in zip(
        points, (study or Study()).map(_at_point, tasks, "sweeping"), strict=True
    ):
        found = (
            [{"model": network.name, "failure": outcome.message}]
            if isinstance(outcome, Failure)
            else outcome
        )
        rows += [point | row for row in found]
    table = pd.DataFrame(rows)
    return table.reindex(
        columns=list(dict.fromkeys([*axes, "model", "condition", "measure", "value", *table]))
    )


def _at_point(
    network: Network, conditions: Sequence[str], models: dict[str, Network], seed: int
) -> list[dict[str, Any]]:
    target = (
        target_of(network, conditions, seed) if models else predict(network, conditions, seed=seed)
    )
    rows = [
        {
            "model": network.name,
            "condition": row["condition"],
            "measure": measure,
            "value": row[measure],
        }
        for row in target.summary().to_dict("records")
        for measure in _BEHAVIOUR
    ]
    for label, model in models.items():
        mimic = imitate(model, target.conditions, binned(target), Settings(seed=seed))
        measures = {"divergence": mimic.divergence} | mimic.params
        rows += [
            {"model": label, "measure": name, "value": value} for name, value in measures.items()
        ]
    return rows
