"""Whether a design can recover parameters, and tell models apart."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..describe.network import Network
from ..errors import DataError
from ..fitting.continuous import continuous
from ..fitting.design import Design, Freedom
from ..fitting.problem import Problem, Settings
from ..fitting.result import Fit, Tabled
from ..fitting.slots import Range
from ..fitting.uncertainty import reported_values
from ..results.checks import checked_count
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
        """For each generating model, the share of its subjects on whom each model has the best BIC."""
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
            a quarter of the model's value, either way.
        free: As in `ns.fit`, for the models that have the parameter.
        fix: Likewise.
        seed: The same seed gives the same subjects and fits.
        study: Where the fits run and are saved.
    """
    contenders = {label: continuous(model) for label, model in labelled(models).items()}
    ranges, freedom = ranges or {}, Freedom(free, fix)
    freedom = Freedom([*freedom.freed, *ranges], fix)
    check_names(freedom, contenders.values())
    shared = shared_conditions(contenders.values())
    usual = _USUAL_CONDITIONS if set(_USUAL_CONDITIONS) <= set(shared) else shared
    cells = [{"condition": name} for name in conditions or usual]
    each = checked_count("trials", trials, least=10 * len(cells)) // len(cells)
    settings = {k: Settings(freedom.for_model(m), seed=seed) for k, m in contenders.items()}

    keys, tasks, truths = [], [], {}
    for number, (source, model) in enumerate(contenders.items()):
        design = Design(*settings[source].freedom.apply(model), {}, cells, "accuracy", 1, seed)
        for subject in range(1, checked_count("subjects", subjects) + 1):
            rng = np.random.default_rng([seed, number, subject])
            values = _true_values(design, ranges, rng)
            truths[source, subject] = dict(zip(design.slots.names, values.tolist(), strict=True))
            truths[source, subject] |= reported_values(design.model, design.slots, values)
            data = (
                design.model_at(values),
                [c.name for c in design.conditions],
                each,
                int(rng.integers(2**62)),
            )
            keys += [(source, subject, label) for label in contenders]
            tasks += [(*data, rival, settings[label]) for label, rival in contenders.items()]

    estimates: list[dict[str, Any]] = []
    criteria: list[dict[str, Any]] = []
    outcomes = (study or Study()).map(_fit_simulated, tasks, "recovering")
    for (source, subject, label), fit in zip(keys, outcomes, strict=True):
        score = (
            {"bic": np.nan, "failure": fit.message}
            if isinstance(fit, Failure)
            else {"bic": fit.bic}
        )
        criteria.append({"generator": source, "subject": subject, "model": label} | score)
        if label == source and isinstance(fit, Fit):
            estimates += [
                {"model": label, "subject": subject, "parameter": name, "true": true}
                | fit.estimates[name]._asdict()
                for name, true in truths[source, subject].items()
            ]
    if not estimates:
        raise DataError(f"No simulated subject could be fitted: {criteria[0].get('failure')}")
    return Recovery(pd.DataFrame(estimates), pd.DataFrame(criteria))


def _true_values(
    design: Design, ranges: Mapping[str, Range], rng: np.random.Generator
) -> np.ndarray:
    values = []
    for slot in design.slots.slots:
        near = np.clip(
            np.sort([slot.start * (1 - _SPREAD), slot.start * (1 + _SPREAD)]), slot.low, slot.high
        )
        values.append(rng.uniform(*ranges.get(slot.param, near)))
    return np.array(values)


def _fit_simulated(
    generator: Network, conditions: list[str], trials: int, seed: int, model: Network, settings: Settings
) -> Fit:  # fmt: skip
    return Problem(model, simulate(generator, trials, seed, conditions), settings).solve()[0]
