"""Which model explains some people's trials best."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, ModelError
from ..inference.fit import by_subject
from ..inference.intervals.uncertainty import TRADE_OFF
from ..inference.problem import Problem, Settings
from ..inference.result import Fit, Fits, Tabled, tally
from ..model import Network
from ..studies import Failure, Study

_MEASURES = ["loglik", "aic", "bic", "cv_loglik"]


class Comparison(Tabled):
    """Several models fitted to the same trials.

    Attributes:
        fits: For each model's label, its fit to each subject.
        trials: The trials.
    """

    def __init__(self, outcomes: dict[str, dict[str, Any]], trials: pd.DataFrame) -> None:
        self.trials, self._outcomes = trials, outcomes
        self.fits = {
            label: Fits({k: o.message if isinstance(o, Failure) else o[0] for k, o in own.items()})
            for label, own in outcomes.items()
        }

    def table(self) -> pd.DataFrame:
        """A row for each subject and model. Weights share out the evidence within a subject."""
        subjects = next(iter(self._outcomes.values()))
        rows = [
            {"subject": subject, "model": label} | _measures(own[subject])
            for subject in subjects
            for label, own in self._outcomes.items()
        ]
        table = pd.DataFrame(rows)
        table = table.reindex(columns=list(dict.fromkeys(["subject", "model", *_MEASURES, *table])))
        for criterion in ("aic", "bic"):
            table[f"{criterion}_weight"] = table.groupby("subject")[criterion].transform(_weights)
        table = table.astype({"free": "Int64"} if "free" in table else {})
        return table[sorted(table, key=lambda column: column == "failure")]

    def group(self) -> pd.DataFrame:
        """A row for each model, best BIC first: sums over the subjects that every model fitted.

        `wins` counts the subjects for whom it has the lowest BIC.
        """
        table = self.table()
        table = table[table.groupby("subject")["bic"].transform("count") == len(self.fits)]
        sums = table.groupby("model", sort=False)[_MEASURES].sum(min_count=1)
        winners = table.loc[table.groupby("subject")["bic"].idxmin(), "model"]
        sums["wins"] = winners.value_counts().reindex(sums.index, fill_value=0)
        sums["subjects"] = len(winners)
        for criterion in ("aic", "bic"):
            sums[f"{criterion}_weight"] = _weights(sums[criterion])
        return sums.sort_values("bic").reset_index()

    def footnotes(self) -> list[str]:
        """The notes on the fits that bear on the comparison."""
        notes = (n for label, fits in self.fits.items() for n in tally(fits, f" with {label}"))
        return [note for note in notes if TRADE_OFF not in note]

    def _shown(self) -> pd.DataFrame:
        return self.group().dropna(axis="columns", how="all")


def _weights(criteria: pd.Series) -> pd.Series:
    evidence = np.exp((criteria.min() - criteria) / 2)
    return evidence / evidence.sum()


def _measures(outcome: tuple[Fit, float] | Failure) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        return {"failure": outcome.message}
    fit, held_out = outcome
    row = {"loglik": fit.loglik, "aic": fit.aic, "bic": fit.bic, "cv_loglik": held_out}
    row |= {"loglik_se": fit.loglik_se} if fit.loglik_se else {}
    return row | {"free": fit.free, "contaminants": fit.contaminants}


def contest(
    models: dict[str, Network], trials: pd.DataFrame, settings: Settings, folds: int, study: Study
) -> Comparison:
    """Fit every model to every subject, with the same trials and the same contaminants."""
    if len({model.deadline for model in models.values()}) > 1:
        raise ModelError("The models have different deadlines, so they would see different trials.")
    if folds == 1 or (folds and settings.method != "ml"):
        raise ModelError(
            "Cross-validation needs maximum likelihood and 2 folds or more. Pass folds=0."
        )
    own = {
        label: dataclasses.replace(settings, freedom=settings.freedom.for_model(model))
        for label, model in models.items()
    }
    for label, model in models.items():
        Problem(model, trials, own[label])  # A mistake that all subjects share is an error.
    subjects = by_subject(trials)
    tasks = [
        (m, part, own[label], folds) for part in subjects.values() for label, m in models.items()
    ]
    outcomes = study.map(_fit_and_validate, tasks, "comparing")
    by_model = {
        label: dict(zip(subjects, outcomes[k :: len(models)], strict=True))
        for k, label in enumerate(models)
    }
    return Comparison(by_model, trials)


def _fit_and_validate(
    model: Network, trials: pd.DataFrame, settings: Settings, folds: int
) -> tuple[Fit, float]:
    problem = Problem(model, trials, settings)
    if folds > len(problem.people):
        raise DataError(f"{len(problem.people)} trials cannot be split into {folds} folds.")
    fit, unit = problem.solve()
    return fit, problem.cross_validated(unit, folds) if folds else np.nan
