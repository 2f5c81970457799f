"""Models whose drift has a part that belongs to the item."""

import dataclasses
import math
from collections.abc import Iterable

from ...engine import response_of
from ...errors import ModelError
from ...model import Bounds, Condition, Expr, Factor, Network, Param, Value
from ...results.checks import ModelLike, checked_model
from ...results.prediction import Prediction, predict

ITEM = Factor("item_deviate", 0)
"""How far an item lies from the average one. Holding it fixed makes the passes independent."""


def checked_diffusion(model: ModelLike) -> Network:
    if "eta_shared" not in (model := checked_model(model)).declared:
        raise ModelError(
            f"{model.name} has no drift variability to split. Use a model made with ns.diffusion."
        )
    return model


def split_eta(model: ModelLike, external: float, internal: float = 0.0) -> Network:
    """A copy of a diffusion model, with `eta` and `eta_shared` set from their two sources.

    Args:
        model: A model made with `ns.diffusion`.
        external: The SD of the drift across items.
        internal: The SD of the drift across presentations of one item.
    """
    for name, sd in {"external": external, "internal": internal}.items():
        Param(name, valid=(0, math.inf)).checked(sd)
    eta = math.hypot(external, internal)
    return checked_diffusion(model).set(eta=eta, eta_shared=(external / eta) ** 2 if eta else 0)


def with_added_drift(model: Network, drift: Expr, start_shift: Value = 0) -> Network:
    """A copy of the model, with more drift in the accumulator that responds."""
    response = response_of(model.structure)
    if not isinstance(response, Bounds):
        raise ModelError(f"{model.name} does not answer at the bounds of an accumulator.")
    node = model.accumulators[response.accumulator]
    moved = dataclasses.replace(node, drift=node.drift + drift, start=node.start + start_shift)
    return model.with_accumulators(moved)


def predict_items(model: Network, condition: Condition, deviates: Iterable[float]) -> Prediction:
    """One condition's prediction at each value of ITEM, as a condition for each."""
    model = model.copy()
    model.declare(ITEM)
    conditions = [
        dataclasses.replace(
            condition,
            name=f"{condition.name} at {deviate}",
            values={**condition.values, ITEM.name: float(deviate)},
        )
        for deviate in deviates
    ]
    return predict(model.with_conditions(conditions))
