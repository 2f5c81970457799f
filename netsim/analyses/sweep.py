"""What a network's parameters mean, in behaviour and in diffusion terms."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import ModelError
from ..inference.options import Options, several
from ..likelihood.design import condition_for
from ..model import Network
from ..results.checks import ModelLike, checked_model
from ..results.prediction import predict
from ..studies import Failure, Study
from .mimicry import as_mimic, binned, imitate, target_of, timed
from .models import Models, labelled, shared_conditions

_COLUMNS = ("model", "condition", "measure", "value")
_BEHAVIOUR = ("accuracy", "no_response", "mean_correct_rt", "mean_error_rt")


def sweep(
    network: ModelLike,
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
        and hold its `divergence` and parameters, with a `note` if one is at its bound. A point
        that failed has the reason in `failure`.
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
    if conditions is None:
        conditions = shared_conditions([network, *mimics.values()])
    for model, name in itertools.product(mimics.values(), several(conditions)):
        condition_for(model, name)
    names = [condition.name for condition in network.select(conditions)]
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    tasks = [(network.set(**point), names, mimics, seed) for point in points]
    outcomes = (study or Study()).map(_at_point, tasks, "sweeping")

    rows: list[dict[str, Any]] = []
    for point, outcome in zip(points, outcomes, strict=True):
        if isinstance(outcome, Failure):
            outcome = [{"model": network.name, "failure": outcome.message}]
        rows += [point | row for row in outcome]
    table = pd.DataFrame(rows)
    return table.reindex(columns=list(dict.fromkeys([*axes, *_COLUMNS, *table])))


def _at_point(
    network: Network, conditions: list[str], models: dict[str, Network], seed: int
) -> list[dict[str, Any]]:
    target = (target_of if models else predict)(network, conditions, seed=seed)
    rows = [
        dict(zip(_COLUMNS, (network.name, row["condition"], measure, row[measure]), strict=True))
        for row in target.summary().to_dict("records")
        for measure in _BEHAVIOUR
    ]
    for label, model in models.items():
        mimic = imitate(model, conditions, binned(target), Options(seed=seed))
        note = {"note": " ".join(mimic.notes)} if mimic.notes else {}
        for name, value in ({"divergence": mimic.divergence} | mimic.params).items():
            rows.append({"model": label, "measure": name, "value": value} | note)
    return rows
