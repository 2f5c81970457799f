"""Accuracy-agreement curves, and reading the external variability off them."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...engine import normal_rule
from ...errors import ModelError
from ...model import Param
from ...results.checks import ModelLike
from .items import ITEM, checked_diffusion, predict_items, with_added_drift
from .pairs import chance_agreement

# These three are in units of the noise, s.
_ADDED_DRIFTS = np.sinh(np.linspace(-4, 4, 161))
_USUAL_EXTERNALS = np.arange(7) / 2
LARGEST_ETA = 6.0

_USUAL_ACCURACIES = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99)
_NODES = 61


class AgreementCurves:
    """A condition's agreement at any accuracy, as drift is added to make it easier or harder."""

    def __init__(self, model: ModelLike, condition: str | None = None) -> None:
        model = checked_diffusion(model)
        chosen, *others = model.select(condition)
        if others:
            raise ModelError(f"Say which condition: {', '.join(model.conditions)}.")
        values = {**model.values, **model.params}
        internal = values["eta"] * math.sqrt(1 - values["eta_shared"])
        self.noise, model = values["s"], with_added_drift(model.set(eta=internal), ITEM)
        self._drifts = _ADDED_DRIFTS * self.noise
        items = predict_items(model, chosen, self._drifts)
        chances = [
            items.probability(n, True) / (items.probability(n) or 1) for n in items.conditions
        ]
        # The log odds are nearly straight in the drift, so they interpolate well.
        self._log_odds = scipy.special.logit(np.clip(chances, 1e-12, 1 - 1e-12))

    def agreement(self, external: float, accuracy: ArrayLike) -> Floats:
        deviates, weights = normal_rule(_NODES)
        drifts = self._drifts[:, None] + external * deviates
        chances = scipy.special.expit(np.interp(drifts, self._drifts, self._log_odds))
        accuracies = chances @ weights
        excess = chance_agreement(chances) @ weights - chance_agreement(accuracies)
        wanted = np.asarray(accuracy, float)
        return np.asarray(chance_agreement(wanted) + np.interp(wanted, accuracies, excess))

    def reading(self, observed: pd.DataFrame) -> float:
        """The external eta whose curve runs through the midst of the conditions' points."""
        accuracy, agreement, pairs = observed[["accuracy", "agreement", "pairs"]].to_numpy(float).T

        def overshoot(external: float) -> float:
            return float(pairs @ (self.agreement(external, accuracy) - agreement))

        if not ((accuracy > 0) & (accuracy < 1)).any() or overshoot(LARGEST_ETA * self.noise) < 0:
            return math.nan
        if overshoot(0) >= 0:
            return 0.0
        return float(scipy.optimize.brentq(overshoot, 0, LARGEST_ETA * self.noise, xtol=1e-5))


def agreement_curves(
    model: ModelLike,
    external: Sequence[float] | None = None,
    accuracy: Sequence[float] = _USUAL_ACCURACIES,
    condition: str | None = None,
) -> pd.DataFrame:
    """A diffusion model's agreement at each accuracy, for several amounts of external eta.

    The accuracy is reached by adding a constant to the drift. The model's internal eta stays.

    Args:
        model: A model made with `ns.diffusion`.
        external: The external eta of each curve. By default, 0 to 3 times the noise `s`.
        accuracy: The points along each curve.
        condition: Which of the model's conditions, if it has several.

    Returns:
        A row for each point: `eta_external`, `accuracy` and `agreement`.
    """
    curves = AgreementCurves(model, condition)
    levels = [Param("accuracy", valid=(0, 1)).checked(level) for level in accuracy]
    externals = np.round(_USUAL_EXTERNALS * curves.noise, 12) if external is None else external
    rows = [
        (sd, *point)
        for sd in map(Param("external", valid=(0, math.inf)).checked, externals)
        for point in zip(levels, curves.agreement(sd, levels), strict=True)
    ]
    return pd.DataFrame(rows, columns=["eta_external", "accuracy", "agreement"])
