"""What a fit found, for one subject and for several."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data import Source, as_trials, with_conditions
from ..errors import DataError, unknown
from ..likelihood.displays import Displays, displays_of
from ..likelihood.observations import cell_name, label, sort_into_cells
from ..likelihood.slots import Range
from ..model import Network
from ..results.error_types import with_share
from .display import Block, Displayed
from .intervals.estimates import Estimate
from .misfit import Misfit
from .options import METHODS
from .procedure import Procedure
from .remarks import Remark

_UNCONVERGED = "The search did not converge. Try more starts."
_MOST_PRINTED_ROWS = 24  # Of observed against predicted. A longer table is only pointed to.


@dataclass(frozen=True, repr=False)
class Fit(Displayed):
    """A model fitted to one subject's trials.

    Attributes:
        model: The fitted model. Its predictions hold no contaminants.
        params: Every parameter's value. One that varies is named like `v[congruent]`.
        estimates: Each free parameter and reported formula, with its error and 95% interval.
        loglik: The log likelihood: of the trials, or for a quantile method of the bins' counts.
        loglik_se: Its Monte Carlo error, which is 0 if it is exact.
        statistic: The χ² or G² of a quantile method, and otherwise None.
        contaminants: The share of trials that are not from the model.
        free: The number of estimated parameters, the share of contaminants included.
        trials: The number of trials that were used.
        method: "ml", "chi2" or "g2".
        solver: How the model was solved.
        intervals: Where the intervals come from.
        converged: Whether the search came to rest.
        remarks: What else a reader of the fit should know. `notes` has their texts.
        columns: The columns of the data that tell the fitted model's conditions apart.
        responses: None if accuracy was fitted. Otherwise, the model's name for each response
            that the data call by another.
        misfit: `misfit.table()` sets observed against predicted accuracy and RT quantiles, and
            `misfit.p` tests the difference. None in a fit that release 0.1.0 saved.
        truncation: The (low, high) RTs of each condition that was fitted as trimmed.
        spread: The shapes by which the non-decision time varies, such as ["uniform"].
        data_digest: The same for fits to the same responses.
        traits: The subject's value of each column that differs only between subjects.
        procedure: How it was made, for `ns.methods`. None in a fit that release 0.1.0 saved.
    """

    model: Network
    params: dict[str, float]
    estimates: dict[str, Estimate]
    loglik: float
    loglik_se: float
    statistic: float | None
    contaminants: float
    free: int
    trials: int
    method: str
    solver: str
    intervals: str
    converged: bool
    remarks: list[Remark]
    columns: list[str]
    responses: dict[str, str] | None
    misfit: Misfit | None = None
    truncation: dict[str, Range] = field(default_factory=dict)
    spread: list[str] = field(default_factory=list)
    data_digest: str = ""
    traits: dict[str, str | float | int | bool] = field(default_factory=dict)
    procedure: Procedure | None = None

    @property
    def notes(self) -> list[str]:
        """Such as that a parameter is at its bound, or that the model misfits."""
        return [remark.text for remark in self.remarks]

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * self.free - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. For a quantile method, that of the bins' counts."""
        return self.free * math.log(self.trials) - 2 * self.loglik

    def table(self) -> pd.DataFrame:
        """A row for each estimate: `parameter`, `value`, `se`, and the interval `low` to `high`."""
        rows = [(name, *estimate) for name, estimate in self.estimates.items()]
        return pd.DataFrame(rows, columns=["parameter", *Estimate._fields])

    def row(self) -> dict[str, Any]:
        """The estimates and the measures of fit, as one row of a table."""
        row: dict[str, Any] = {name: estimate.value for name, estimate in self.estimates.items()}
        row |= {name: value for name, value in self.params.items() if name not in row}
        row |= {"contaminants": self.contaminants, "loglik": self.loglik}
        row |= {"loglik_se": self.loglik_se} if self.loglik_se else {}
        row |= {} if self.statistic is None else {self.method: self.statistic}
        row |= {"aic": self.aic, "bic": self.bic}
        row |= {"misfit_p": self.misfit.p} if self.misfit else {}
        return self.beside_traits(row | {"trials": self.trials, "converged": self.converged})

    def beside_traits(self, row: dict[str, Any]) -> dict[str, Any]:
        """The row after the subject's traits. One whose name is taken ends in `_original`."""
        return {name + "_original" * (name in row): v for name, v in self.traits.items()} | row

    def relabel(self, trials: Source) -> pd.DataFrame:
        """The trials in the fitted model's terms, to set beside its predictions.

        Conditions are named as the model's are. After a fit by response to trials with no
        stimuli, `correct` marks the response that the model counts as correct: for a diffusion,
        the upper bound.
        """
        table, known = as_trials(trials), [each.name for each in self.model.select(None)]
        if displays := self._displays(table):
            table = table.assign(condition=displays.conditions)
            return table.assign(condition=self._cell_names(table))
        is_split = set(self.columns) <= set(table) and set(self._cell_names(table)) & set(known)
        if not (is_split or self.model.suits_any_condition):
            # The fit took its conditions from another column.
            table = with_conditions(table, {name.partition(", ")[0] for name in known})
        table = table.assign(condition=self._cell_names(table))
        right = {condition.name: condition.correct for condition in self.model.select(None)}
        if self.responses is None or None in right.values():
            return table
        given = table["response"].astype(object).map(label).replace(self.responses)
        expected = table["condition"].map(right).fillna(next(iter(right.values())))
        return table.assign(correct=(given == expected) & table["rt"].notna())

    def _displays(self, table: pd.DataFrame) -> Displays | None:
        """Under the model's own conditions, before any other columns split them."""
        if self.responses is None:
            return None
        splits = len(self.columns) - 1
        own = [replace(c, name=c.name.rsplit(", ", splits)[0]) for c in self.model.select(None)]
        model = self.model.with_conditions(own) if splits else self.model
        return displays_of(model, table, self.responses or True)

    def _cell_names(self, table: pd.DataFrame) -> np.ndarray:
        cells, levels = sort_into_cells(table, self.columns)
        return np.asarray(np.array([cell_name(each) for each in levels])[cells])

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the fit, with its model, as JSON that `ns.load_fit` reads."""
        from .saving import save

        save(self, path, overwrite)

    def _blocks(self) -> list[Block]:
        misfit = (
            observed_and_predicted(self.misfit.table(), "misfit.table()") if self.misfit else []
        )
        return [
            *self.headline(),
            *[self.table()] * bool(self.estimates),
            *misfit,
            *self.footnotes(),
        ]

    def headline(self) -> list[str]:
        """What was fitted and how well, in two lines."""
        error = f" ± {self.loglik_se:.2f}" if self.loglik_se else ""
        measures = [f"log likelihood {self.loglik:.2f}{error}", f"AIC {self.aic:.1f}"]
        if self.statistic is None:
            measures += [f"BIC {self.bic:.1f}", f"contaminants {self.contaminants:.2%}"]
        else:
            measures += [f"BIC {self.bic:.1f}", f"{METHODS[self.method]} {self.statistic:.2f}"]
        if self.misfit and not math.isnan(self.misfit.p):
            measures.append(f"misfit p = {self.misfit.p:.2g}")
        ending = "converged" if self.converged else "did not converge"
        return [
            f"{self.model.name} fitted to {self.trials:,} trials by {METHODS[self.method]} "
            f"({self.solver}; {ending})",
            ", ".join(measures),
        ]

    def footnotes(self) -> list[str]:
        """What to know when reading the table."""
        fixed = [f"{k} = {v:.4g}" for k, v in self.params.items() if k not in self.estimates and v]
        lines = [
            f"95% intervals from {self.intervals}.",
            *[f"Not fitted: {', '.join(fixed)}."] * bool(fixed),
        ]
        return lines + self.notes


class Fits(Displayed, Mapping[str, Fit]):
    """A fit for each subject, by the subject's label.

    Attributes:
        failures: For each subject that could not be fitted, the reason.
    """

    def __init__(self, outcomes: Mapping[str, Fit | str]) -> None:
        self.outcomes = dict(outcomes)
        self.failures = {k: why for k, why in outcomes.items() if isinstance(why, str)}

    def __getitem__(self, subject: str) -> Fit:
        outcome = self.outcomes.get(str(subject))
        if isinstance(outcome, Fit):
            return outcome
        if outcome is None:
            raise unknown("subject", subject, self.outcomes)
        raise DataError(f"Subject {subject} could not be fitted: {outcome}")

    def __contains__(self, subject: object) -> bool:
        return isinstance(self.outcomes.get(str(subject)), Fit)

    def __iter__(self) -> Iterator[str]:
        return (subject for subject in self.outcomes if subject not in self.failures)

    def __len__(self) -> int:
        return len(self.outcomes) - len(self.failures)

    def table(self) -> pd.DataFrame:
        """A row for each subject. One that could not be fitted has its reason under `failure`."""
        rows = [
            {"subject": subject} | (fit.row() if isinstance(fit, Fit) else {"failure": fit})
            for subject, fit in self.outcomes.items()
        ]
        table = pd.DataFrame(rows).astype({"trials": "Int64"} if self else {})
        return table[sorted(table, key=lambda column: column == "failure")]

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write all the fits as one JSON file that `ns.load_fit` reads."""
        from .saving import save

        save(self, path, overwrite)

    def brief(self) -> pd.DataFrame:
        """The table without the parameters that were not fitted."""
        fixed = {name for fit in self.values() for name in fit.params}
        fixed -= {name for fit in self.values() for name in fit.estimates}
        return self.table().drop(columns=list(fixed))

    def misfit(self) -> pd.DataFrame:
        """Observed and predicted accuracy and RT quantiles by condition, averaged over subjects."""
        tables = [fit.misfit.table() for fit in self.values() if fit.misfit]
        if not tables:
            return pd.DataFrame(columns=["condition", "source"])
        joined = pd.concat(tables, ignore_index=True)
        # A subject who made no error has no error RT, so the prediction of it is left out too.
        joined = joined.mask(joined.isna().groupby(joined.index // 2).transform("any"))
        if "no_response" in joined:
            joined["no_response"] = joined["no_response"].fillna(0)
        means = joined.groupby(["condition", "source"], sort=False).mean().reset_index()
        return with_share(means)

    def footnotes(self) -> list[str]:
        """Each kind of note on the fits, with how many subjects have it."""
        return [f"{whom}: {note}" for whom, note in tally(self)]

    def _blocks(self) -> list[Block]:
        return [self.brief(), *observed_and_predicted(self.misfit(), "misfit()"), *self.footnotes()]


def observed_and_predicted(table: pd.DataFrame, call: str) -> list[Block]:
    if len(table) > _MOST_PRINTED_ROWS:
        return [f".{call} sets the observed accuracy and RTs against the predicted."]
    return ["Accuracy and RT quantiles:", table.round(3)] if len(table) else []


def tally(fits: Fits, without: str = "") -> list[tuple[str, str]]:
    """How many subjects have each note, and the note, except those of one kind."""
    remarks = [each for fit in fits.values() for each in fit.remarks if each.kind != without]
    notes = [remark.summary for remark in remarks]
    notes += [_UNCONVERGED for fit in fits.values() if not fit.converged]
    return [(f"For {n} of {len(fits)}", note) for note, n in Counter(notes).most_common()]
