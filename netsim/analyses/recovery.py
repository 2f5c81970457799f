"""Whether a design can recover parameters, and tell models apart."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, ModelError
from ..inference.freedom import Freedom, several
from ..inference.intervals.uncertainty import reported_values
from ..inference.problem import Problem, Settings
from ..inference.result import Fit, Tabled
from ..likelihood.continuous import continuous
from ..likelihood.design import Design
from ..likelihood.slots import Range, Slot, checked_range
from ..model import Network
from ..results.checks import checked_count, checked_seed
from ..results.simulation import simulate
from ..studies import Failure, Study
from .contenders import Models, check_names, labelled, shared_conditions

_SPREAD = 0.25
_USUAL_CONDITIONS = ["congruent", "incongruent"]


class Recovery(Tabled):
    """Fits to simulated subjects.

    Attributes:
        estimates: A row for each `model`, `subject` and `parameter`, fitted to that model's own
            data: the `true` value, the estimated `value`, and its interval from `low` to `high`.
        criteria: A row for each `generator`, `subject` and fitted `model`, with its `bic`, or
            the reason under `failure`.
    """

    def __init__(self, estimates: pd.DataFrame, criteria: pd.DataFrame) -> None:
        self.estimates, self.criteria = estimates, criteria

    def table(self) -> pd.DataFrame:
        """For each parameter: bias, root mean square error, correlation, and interval coverage."""

        def scores(part: pd.DataFrame) -> dict[str, float]:
            error, known = part["value"] - part["true"], part.dropna(subset="low")
            varies = min(part["true"].std(), part["value"].std()) > 1e-12
            return {
                "mean_true": part["true"].mean(),
                "bias": error.mean(),
                "rmse": (error**2).mean() ** 0.5,
                "correlation": part["true"].corr(part["value"]) if varies else np.nan,
                "coverage": known["true"].between(known["low"], known["high"]).mean(),
            }

        groups = self.estimates.groupby(["model", "parameter"], sort=False)
        return pd.DataFrame({"model": m, "parameter": p} | scores(part) for (m, p), part in groups)

    def confusion(self) -> pd.DataFrame:
        """For each generator, the share of its subjects on whom each model has the best BIC."""
        scored, labels = self.criteria.dropna(subset="bic"), self.criteria["generator"].unique()
        best = scored.loc[scored.groupby(["generator", "subject"])["bic"].idxmin()]
        shares = pd.crosstab(best["generator"], best["model"], normalize="index")
        shares = shares.reindex(index=labels, columns=labels, fill_value=0.0)
        return shares.rename_axis(index="generator", columns=None).reset_index()

    def _shown(self) -> pd.DataFrame:
        return self.table()


def recover(
    models: Models,
    trials: int = 768,
    subjects: int = 20,
    *,
    conditions: Sequence[str] | None = None,
    ranges: Mapping[str, Range] | None = None,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, float] = (),
    seed: int = 0,
    study: Study | None = None,
) -> Recovery:
    """Simulate subjects from each model, and fit every model to each of them.

    Args:
        models: One model, for parameter recovery, or several, for model recovery too.
        trials: A subject's trials, split evenly over the conditions.
        subjects: How many to simulate from each model.
        conditions: By default congruent and incongruent, or else all that the models share.
        ranges: The (low, high) range of a free parameter's true values. By default it is within
            a quarter of the model's value either way, or if that is 0, a quarter of its range.
        free: As in `ns.fit`, for the models that have the parameter.
        fix: Likewise.
        seed: The same seed gives the same subjects and fits.
        study: Where the fits run and are saved.
    """
    contenders = {label: continuous(model) for label, model in labelled(models).items()}
    freedom = Freedom([*several(free), *(ranges or {})], fix)
    check_names(freedom, contenders.values())
    if conditions is None:
        shared = shared_conditions(contenders.values())
        conditions = _USUAL_CONDITIONS if set(_USUAL_CONDITIONS) <= set(shared) else shared
    names = list(dict.fromkeys(several(conditions)))
    if not names:
        raise ModelError("The list of conditions is empty.")
    each = checked_count("trials", trials, least=10 * len(names)) // len(names)
    subjects, seed = checked_count("subjects", subjects), checked_seed(seed)
    populations = {
        label: _Population(model, freedom.for_model(model), names, ranges or {})
        for label, model in contenders.items()
    }

    keys, tasks = [], []
    for number, (source, population) in enumerate(populations.items()):
        for subject in range(1, subjects + 1):
            rng = np.random.default_rng([seed, number, subject])
            person, truth = population.draw(rng)
            data = person, each, int(rng.integers(2**62)), names
            for label, model in contenders.items():
                keys.append((source, subject, label, truth))
                tasks.append((data, model, Settings(populations[label].freedom, seed=seed)))

    estimates: list[dict[str, Any]] = []
    criteria: list[dict[str, Any]] = []
    outcomes = (study or Study()).map(_fit_simulated, tasks, "recovering")
    for (source, subject, label, truth), fit in zip(keys, outcomes, strict=True):
        row = {"generator": source, "subject": subject, "model": label}
        if isinstance(fit, Failure):
            criteria.append(row | {"bic": np.nan, "failure": fit.message})
            continue
        criteria.append(row | {"bic": fit.bic})
        estimates += [
            {"model": label, "subject": subject, "parameter": name, "true": true}
            | fit.estimates[name]._asdict()
            for name, true in truth.items()
            if label == source
        ]
    if not estimates:
        reason = criteria[0].get("failure", "no parameter is free.")
        raise DataError(f"There is nothing to recover: {reason}")
    return Recovery(pd.DataFrame(estimates), pd.DataFrame(criteria))


class _Population:
    """One model's simulated subjects. `freedom` searches wherever their true values can lie."""

    def __init__(
        self, model: Network, freedom: Freedom, conditions: list[str], ranges: Mapping[str, Range]
    ) -> None:
        cells = [{"condition": name} for name in conditions]
        self._design = Design(*freedom.apply(model), {}, cells, "accuracy", 1, 0)
        self._ranges, bounds = [], {}
        for slot in self._design.slots.slots:
            if slot.param not in ranges:
                self._ranges.append(_near(slot))
                continue
            param = self._design.model.declared[slot.param]
            low, high = checked_range(param, ranges[slot.param])
            self._ranges.append((low, high))
            bounds[slot.param] = (
                slot.low if slot.low <= low else max(low - abs(low) / 2, param.valid[0]),
                slot.high if high <= slot.high else min(high + abs(high), param.valid[1]),
            )
        self.freedom = dataclasses.replace(freedom, bounds=bounds)

    def draw(self, rng: np.random.Generator) -> tuple[Network, dict[str, float]]:
        """One subject's model, and the true value of everything that a fit of it estimates."""
        design, values = self._design, np.array([rng.uniform(*ends) for ends in self._ranges])
        truth = dict(zip(design.slots.names, values.tolist(), strict=True))
        return design.model_at(values), truth | reported_values(design.model, design.slots, values)


def _near(slot: Slot) -> Range:
    reach = _SPREAD * (abs(slot.start) or slot.high - slot.low)
    return max(slot.start - reach, slot.low), min(slot.start + reach, slot.high)


def _fit_simulated(
    data: tuple[Network, int, int, list[str]], model: Network, settings: Settings
) -> Fit:
    return Problem(model, simulate(*data), settings).solve()[0]
