"""Fitting parameters to summaries, such as a paper's tables, where there are no trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from ..arrays import Floats
from ..errors import DataError, ModelError, unknown
from ..likelihood.continuous import is_exact
from ..likelihood.slots import Range, Slots, slot_for
from ..model import Network
from ..results.checks import ModelLike, checked_model
from ..results.prediction import Prediction, predict

_MEASURES = ("accuracy", "mean_correct_rt", "mean_error_rt", "probability", "mean_rt")
_MISSING_Z = 10.0  # The cost of a mean RT for a response that the model never gives.
_NUDGE, _SIMULATED_NUDGE = 1e-6, 0.02  # Shares of a range. Simulated values move in jumps.


@dataclass(frozen=True)
class Calibration:
    """The result of `ns.calibrate`.

    Attributes:
        models: The models, with the estimates.
        estimates: A row for each `parameter`, with its `start`, `estimate` and `se`. The `se` is
            from the slopes at the estimate, and missing where the targets say nothing about it.
        targets: The targets, with the `model`'s value and its gap `z` in standard errors.
        chi_square: The sum of the squared gaps, without those held out.
        converged: Whether the search ended before its limit.
    """

    models: list[Network]
    estimates: pd.DataFrame
    targets: pd.DataFrame
    chi_square: float
    converged: bool

    @property
    def params(self) -> dict[str, float]:
        """The estimates by name."""
        return dict(zip(self.estimates["parameter"], self.estimates["estimate"], strict=True))


def calibrate(
    models: ModelLike | Sequence[ModelLike],
    targets: pd.DataFrame,
    free: Sequence[str],
    *,
    bounds: Mapping[str, Range] | None = None,
) -> Calibration:
    """Fit parameters to summary targets, by a local least-squares search from their values.

    Args:
        models: A model, or several with different conditions that share parameters by name.
        targets: A row for each `condition` and `measure`, with its `target` and that one's `se`.
            The measures are accuracy, mean_correct_rt and mean_error_rt, and for the row's
            `response`, probability and mean_rt. Rows whose `held_out` is True are only predicted.
        free: The names of the parameters to fit.
        bounds: Ranges to use in place of the parameters' own.
    """
    given = [checked_model(m) for m in (models if isinstance(models, list | tuple) else [models])]
    free = list(dict.fromkeys([free] if isinstance(free, str) else free))
    slots, wanted = _slots(given, free, bounds or {}), _Targets(targets, given)
    is_used = ~targets.reindex(columns=["held_out"])["held_out"].eq(True).to_numpy()
    if not is_used.any():
        raise DataError("There is no target to fit.")

    def at(unit: Floats) -> list[Network]:
        values = dict(zip(free, slots.to_values(unit).tolist(), strict=True))
        return [m.set(**{k: v for k, v in values.items() if k in m.declared}) for m in given]

    def gaps(unit: Floats) -> Floats:
        z = wanted.z(wanted.predicted(at(unit)))[is_used]
        return np.where(np.isnan(z), _MISSING_Z, z)

    # The search runs on [1, 2], as scipy scales its nudges and its first step by the position.
    found = scipy.optimize.least_squares(
        lambda x: gaps(x - 1),
        slots.to_unit(slots.start) + 1,
        bounds=(1, 2),
        diff_step=_NUDGE if all(map(is_exact, given)) else _SIMULATED_NUDGE,
        x_scale="jac",
        ftol=1e-4,
    )
    unit = found.x - 1
    fitted, errors = at(unit), _standard_errors(slots, unit, found.jac)
    estimates = {"start": slots.start, "estimate": slots.to_values(unit), "se": errors}
    predicted = wanted.predicted(fitted)
    return Calibration(
        fitted,
        pd.DataFrame({"parameter": free, **estimates}),
        targets.assign(model=predicted, z=wanted.z(predicted)),
        2 * float(found.cost),
        bool(found.success),
    )


class _Targets:
    def __init__(self, table: pd.DataFrame, models: list[Network]) -> None:
        columns = getattr(table, "columns", ())
        for name in (x for x in ("condition", "measure", "target", "se") if x not in columns):
            raise DataError(f"The targets must be a DataFrame with a column {name!r}.")
        numbers = table[["target", "se"]].apply(pd.to_numeric, errors="coerce").to_numpy(float)
        self._values, self._errors = numbers.T
        if not np.isfinite(numbers).all() or (self._errors <= 0).any():
            raise DataError("Every target must be a number, with an `se` above 0.")
        homes: dict[str, list[int]] = {}
        for number, model in enumerate(models):
            for condition in model.select(None):
                homes.setdefault(condition.name, []).append(number)
        self._rows: list[tuple[int, str, str, str | None]] = []
        for row in table.reindex(columns=["condition", "measure", "response"]).itertuples():
            if row.condition not in homes:
                raise unknown("condition", row.condition, homes)
            if len(homes[row.condition]) > 1:
                raise ModelError(f"Several models have a condition {row.condition!r}. Rename one.")
            if row.measure not in _MEASURES:
                raise unknown("measure", row.measure, _MEASURES)
            response = None if pd.isna(row.response) else row.response
            self._rows.append((homes[row.condition][0], row.condition, row.measure, response))

    def predictions(self, models: list[Network]) -> dict[int, Prediction]:
        return {
            home: predict(
                models[home], [row[1] for row in self._rows if row[0] == home], quiet=True
            )
            for home in {row[0] for row in self._rows}
        }

    def predicted(self, models: list[Network]) -> Floats:
        predictions = self.predictions(models)
        return np.array([_measure(predictions[row[0]], *row[1:]) for row in self._rows])

    def z(self, predicted: Floats) -> Floats:
        return np.asarray((predicted - self._values) / self._errors)


def _measure(prediction: Prediction, condition: str, measure: str, response: str | None) -> float:
    if measure == "accuracy":
        answered = prediction.probability(condition) or np.nan
        return prediction.probability(condition, correct=True) / answered
    if measure == "probability":
        return prediction.probability(condition, response=response)
    correct = {"mean_correct_rt": True, "mean_error_rt": False}.get(measure)
    return prediction.mean_rt(condition, correct, response)


def _slots(models: list[Network], free: list[str], bounds: Mapping[str, Range]) -> Slots:
    owners = {name: model for model in reversed(models) for name in model.declared}
    if not free:
        raise ModelError("Name at least one parameter to calibrate.")
    for name in (name for name in free if name not in owners):
        raise unknown("parameter", name, owners)
    for name in bounds.keys() - set(free):
        raise unknown("free parameter", name, free)
    return Slots([slot_for(owners[name].with_own_values(name), name, bounds) for name in free])


def _standard_errors(slots: Slots, unit: Floats, jacobian: Floats) -> Floats:
    """A faint ridge gives a direction that the targets leave open a huge error, not a crash."""
    in_cube = np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian + 1e-6 * np.eye(len(unit)))))
    return np.where(in_cube < 100, in_cube * slots.slopes(unit), np.nan)
