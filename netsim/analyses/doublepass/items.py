"""Models whose drift has a part that belongs to the item."""

import dataclasses
import math
from collections.abc import Iterable

from ...engine import response_of
from ...errors import ModelError
from ...model import Condition, Expr, Factor, Network, Param
from ...results.checks import checked_model
from ...results.prediction import Prediction, predict

ITEM = Factor("item_deviate", 0)
"""How far an item lies from the average one. Holding it fixed makes the passes independent."""


def checked_diffusion(model: Network) -> Network:
    if "eta_shared" not in checked_model(model).declared:
        raise ModelError(
            f"{model.name} has no drift variability to split. Use a model made with ns.diffusion."
        )
    return model


def split_eta(model: Network, external: float, internal: float = 0.0) -> Network:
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


def with_added_drift(model: Network, drift: Expr) -> Network:
    """A copy of the model, with more drift in the accumulator that responds."""
    name, model = str(response_of(model.structure).accumulator), model.copy()
    node = model.accumulators[name]
    model.accumulators[name] = dataclasses.replace(node, drift=node.drift + drift)
    model.declare(drift)
    return model


def predict_items(model: Network, condition: Condition, deviates: Iterable[float]) -> Prediction:
    """One condition's prediction at each value of ITEM, as a condition for each."""
    model = model.copy()
    model.declare(ITEM)
    model.conditions = {}
    for deviate in deviates:
        name = f"{condition.name} at {deviate}"
        values = {**condition.values, ITEM.name: float(deviate)}
        model.conditions[name] = dataclasses.replace(condition, name=name, values=values)
    return predict(model)
