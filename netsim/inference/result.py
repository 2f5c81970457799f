"""What a fit found, for one subject and for several."""

from __future__ import annotations

import html
import math
import os
import re
import textwrap
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data import Source, as_trials
from ..errors import DataError, unknown
from ..likelihood.cells import cell_name, label, sort_into_cells
from ..model import Network
from .intervals.uncertainty import Estimate

METHODS = {"ml": "maximum likelihood", "chi2": "quantile χ²", "g2": "quantile G²"}
_UNCONVERGED = "The search did not converge. Try more starts."


@dataclass(frozen=True, repr=False)
class Fit:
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
        notes: What else a reader of the fit should know.
        columns: The columns of the data that tell the fitted model's conditions apart.
        responses: None if accuracy was fitted. Otherwise, the model's name for each response
            that the data call by another.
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
    notes: list[str]
    columns: list[str]
    responses: dict[str, str] | None

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * self.free - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. For a quantile method, White et al.'s aBIC."""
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
        return row | {name: getattr(self, name) for name in ("aic", "bic", "trials", "converged")}

    def relabel(self, trials: Source) -> pd.DataFrame:
        """The trials in the fitted model's terms, to set beside its predictions.

        Conditions are named as the model's are. After a fit by response, `correct` marks the
        response that the model counts as correct: for a diffusion, the upper bound.
        """
        table = as_trials(trials)
        cells, levels = sort_into_cells(table, self.columns)
        table = table.assign(condition=np.array([cell_name(each) for each in levels])[cells])
        right = {condition.name: condition.correct for condition in self.model.select(None)}
        if self.responses is None or None in right.values():
            return table
        given = table["response"].astype(object).map(label).replace(self.responses)
        expected = table["condition"].map(right).fillna(next(iter(right.values())))
        return table.assign(correct=(given == expected) & table["rt"].notna())

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the fit, with its model, as JSON that `ns.load_fit` reads."""
        from .saving import save

        save(self, path, overwrite)

    def __repr__(self) -> str:
        table = self.table().to_string(index=False, float_format="%.4g", na_rep="")
        return "\n".join([*self.headline(), *[table] * bool(self.estimates), *self.footnotes()])

    def _repr_html_(self) -> str:
        table = self.table().to_html(index=False, float_format="%.4g", na_rep="")
        head, foot = (
            "<br>".join(map(html.escape, lines)) for lines in (self.headline(), self.footnotes())
        )
        return f"<p>{head}</p>{table}<p>{foot}</p>"

    def headline(self) -> list[str]:
        """What was fitted and how well, in two lines."""
        error = f" ± {self.loglik_se:.2f}" if self.loglik_se else ""
        measures = [f"log likelihood {self.loglik:.2f}{error}", f"AIC {self.aic:.1f}"]
        if self.statistic is None:
            measures += [f"BIC {self.bic:.1f}", f"contaminants {self.contaminants:.2%}"]
        else:
            measures += [f"aBIC {self.bic:.1f}", f"{METHODS[self.method]} {self.statistic:.2f}"]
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
        return [textwrap.fill(line, 100) for line in lines + self.notes]


class Tabled(ABC):
    """A result that displays as a table, in a terminal and in a notebook."""

    @abstractmethod
    def _shown(self) -> pd.DataFrame: ...

    def footnotes(self) -> list[str]:
        """What to know when reading the table."""
        return []

    def __repr__(self) -> str:
        table = self._shown().to_string(index=False, float_format="%.5g", na_rep="")
        return "\n".join([table, *(textwrap.fill(note, 100) for note in self.footnotes())])

    def _repr_html_(self) -> str:
        table: str = self._shown().to_html(index=False, float_format="%.5g", na_rep="")
        return table + "".join(f"<p>{html.escape(note)}</p>" for note in self.footnotes())


class Fits(Tabled, Mapping[str, Fit]):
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

    def footnotes(self) -> list[str]:
        """Each kind of note on the fits, with how many subjects have it."""
        return tally(self)

    _shown = brief


def tally(fits: Fits, label: str = "") -> list[str]:
    """Count notes as one kind if they differ only in a subject's own figures, in brackets."""
    notes = [note for fit in fits.values() for note in fit.notes]
    notes += [_UNCONVERGED for fit in fits.values() if not fit.converged]
    kinds = Counter(re.sub(r" \((r = )?[-\d.,%]+\)", "", note) for note in notes).most_common()
    return [f"For {n} of {len(fits)}{label}: {note}" for note, n in kinds]
