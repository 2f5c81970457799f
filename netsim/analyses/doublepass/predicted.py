"""How well a model's two passes agree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...engine import Formulas, affine_parts, normal_rule, solver_for
from ...model import Condition, Expr, Network, find, formulas, normal, rewriter, rewritten, sqrt
from ...results.checks import ModelLike, checked_model
from ...results.simulation import simulate
from .items import ITEM, predict_items
from .pairs import MEASURES, Pairs, averaged, chance_agreement

_NODES = 41


def agreement(
    model: ModelLike,
    conditions: str | Sequence[str] | None = None,
    *,
    trials: int = 20_000,
    seed: int | None = 0,
) -> pd.DataFrame:
    """What a model predicts when each item is shown twice.

    It is exact if `ns.predict` is, and the items differ in at most one normal draw, besides the
    non-decision time. Otherwise pairs are simulated.

    Args:
        model: Any model with a response rule.
        conditions: Names of its conditions. By default, all of them.
        trials: How many pairs a condition to simulate, if there is no exact method.
        seed: The seed for those pairs.

    Returns:
        A row for each `condition`, about the items that get two responses: `accuracy`,
        `agreement` (both right or both wrong), `chance_agreement` (that of independent passes),
        `rt_correlation`, and the `method`.
    """
    rows, model = [], checked_model(model)
    for condition in model.select(conditions):
        row = _exact(model, condition)
        if row is None:
            pairs = Pairs(simulate(model, trials, seed, condition.name, passes=2))
            row = {**averaged(pairs.by_condition), "method": "Monte Carlo"}
        rows.append({"condition": condition.name} | row)
    return pd.DataFrame(rows)


def _exact(model: Network, condition: Condition) -> dict[str, Any] | None:
    structure = model.structure
    if solver_for(structure, condition).is_simulated:
        return None
    deciding, delaying = (
        [d for d in find("draw", *formulas(part)) if _values(model, condition, d.args).all()]
        for part in (structure.accumulators, structure.nondecision)
    )
    # With a deadline, a shared delay also changes which items get two responses.
    is_cut = delaying and np.isfinite(model.deadline)
    if is_cut or [draw.data for draw in deciding] not in ([], ["normal"]):
        return None

    deviates, weights = normal_rule(_NODES if deciding else 1)
    items = predict_items(_given_the_item(model, deciding), condition, deviates)
    right, answered, mean, sd = np.nan_to_num(
        [
            (items.probability(n, True), items.probability(n), items.mean_rt(n), items.sd_rt(n))
            for n in items.conditions
        ]
    ).T
    weights = weights * answered**2
    if not weights.any():
        return {**dict.fromkeys(MEASURES, np.nan), "method": items.method}
    weights, chances = weights / weights.sum(), right / np.maximum(answered, 1e-300)
    accuracy, between = weights @ chances, weights @ (mean - weights @ mean) ** 2
    covariance = between + sum(_delay_covariance(model, condition, draw) for draw in delaying)
    return {
        "accuracy": accuracy,
        "agreement": weights @ chance_agreement(chances),
        "chance_agreement": chance_agreement(accuracy),
        "rt_correlation": covariance / (between + weights @ sd**2 or np.nan),
        "method": items.method,
    }


def _given_the_item(model: Network, draws: list[Expr]) -> Network:
    """The model with the shared part of each draw turned into a multiple of ITEM."""

    def parts(sd: Expr, shared: Expr) -> Any:
        return normal(sd * sqrt(1 - shared)) + ITEM * (sd * sqrt(shared))

    swap = rewriter({draw: parts(*draw.args) for draw in draws}.get)
    return model.with_accumulators(*(rewritten(n, swap) for n in model.structure.accumulators))


def _delay_covariance(model: Network, condition: Condition, draw: Expr) -> float:
    delay = model.structure.nondecision
    draws = find("draw", delay)
    spread = dict(zip(draws, affine_parts(delay, draws)[1], strict=True))[draw]
    variance = spread * spread / (12 if draw.data == "uniform" else 1)
    return float(_values(model, condition, [variance * draw.args[1]])[0])


def _values(model: Network, condition: Condition, fixed: Sequence[Expr]) -> Floats:
    row = np.array([model.row(condition)], float)
    return np.asarray(Formulas(model.structure.inputs, list(fixed))(row)[0])
