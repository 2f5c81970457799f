"""Which model explains some people's trials best, and whether it explains them at all."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import ModelError, unknown
from ..inference.display import Block, Displayed
from ..inference.misfit import LEVEL
from ..inference.remarks import TRADE_OFF
from ..inference.result import Fit, Fits, observed_and_predicted, tally
from ..results import SHARE
from ..results.error_types import with_share
from .selection import BIAS, Selection, select

CONVINCING = 0.95
"""The protected exceedance probability above which a model is said to be the commonest."""

_TIE = 2  # In BIC: "not worth more than a bare mention" (Kass & Raftery, 1995).
_MEASURES = ["loglik", "aic", "bic", "cv_loglik"]
_WEIGHTS = ["aic_weight", "bic_weight"]
_SELECTION = ["frequency", "frequency_sd", "exceedance", "protected_exceedance"]
_LOG_EVIDENCE = {"bic": -0.5, "aic": -0.5, "cv_loglik": 1.0}  # As a multiple of each criterion.


class Comparison(Displayed):
    """Several models fitted to the same trials.

    Attributes:
        fits: For each model's label, its fit to each subject.
        trials: The trials, or None if only finished fits were given.
        folds: Of the cross-validation, or 0.
    """

    def __init__(
        self, fits: dict[str, Fits], held_out: Mapping[tuple[str, str], float],
        trials: pd.DataFrame | None, folds: int = 0,
    ) -> None:  # fmt: skip
        self.fits, self.trials, self.folds, self._held_out = fits, trials, folds, held_out
        self._selections: dict[tuple[str, float], Selection] = {}

    def table(self) -> pd.DataFrame:
        """A row for each subject and model. Weights share out the evidence within a subject."""
        return self._table.copy()

    @functools.cached_property
    def _table(self) -> pd.DataFrame:
        rows = [
            self._row(subject, label, fits.outcomes[subject])
            for subject in next(iter(self.fits.values())).outcomes
            for label, fits in self.fits.items()
        ]
        table = pd.DataFrame(rows)
        table = table.reindex(columns=list(dict.fromkeys(["subject", "model", *table, *_MEASURES])))
        for criterion in ("aic", "bic"):
            table[f"{criterion}_weight"] = _weights(table[criterion], table["subject"])
        table = table.astype({"free": "Int64"} if "free" in table else {})
        return table[sorted(table, key=lambda column: column == "failure")]

    def _row(self, subject: str, label: str, fit: Fit | str) -> dict[str, Any]:
        row: dict[str, Any] = {"subject": subject, "model": label}
        if isinstance(fit, str):
            return row | {"failure": fit}
        row |= {"loglik": fit.loglik, "aic": fit.aic, "bic": fit.bic}
        row |= {"cv_loglik": self._held_out.get((label, subject), np.nan)}
        row |= {"loglik_se": fit.loglik_se} if fit.loglik_se else {}
        row |= {"misfit_p": fit.misfit.p if fit.misfit else np.nan}
        return fit.beside_traits(row | {"free": fit.free, "contaminants": fit.contaminants})

    def group(self, criterion: str = "bic", bias: float = BIAS) -> pd.DataFrame:
        """A row for each model, commonest first, over the subjects that every model fitted.

        People may differ in which model they follow. `frequency` is the share of the population
        that is expected to follow a model, and `protected_exceedance` the chance that it is the
        commonest. `wins` counts the subjects for whom it is best, and `misfits` those whose data
        it misses by more than chance. Weights are means over subjects, and the rest are sums.

        Args:
            criterion: The measure of each subject's evidence: "bic", "aic" or "cv_loglik".
            bias: How far the criterion may favour one model over another for everyone alike, as
                an SD in log likelihood. With 0 it is taken at its word, as in the papers.
        """
        table, evidence = self._complete(), self._evidence(criterion)
        by_model = table.groupby("model", sort=False)
        group = pd.DataFrame(np.nan, evidence.columns, _SELECTION)
        if len(evidence) > 1 and len(self.fits) > 1:
            selection = self._selection(criterion, bias)
            group = group.assign(**{name: getattr(selection, name) for name in _SELECTION})
        group["wins"] = evidence.idxmax(axis=1).value_counts().reindex(group.index, fill_value=0)
        group["misfits"] = (table["misfit_p"] < LEVEL).groupby(table["model"]).sum()
        group["subjects"] = len(evidence)
        group[_MEASURES] = by_model[_MEASURES].sum(min_count=1)
        group[_WEIGHTS] = by_model[_WEIGHTS].mean()
        order = np.lexsort([-evidence.sum(), -group["frequency"].fillna(0).round(9)])
        return group.iloc[order if len(evidence) else []].reset_index()

    def omnibus_risk(self, criterion: str = "bic", bias: float = BIAS) -> float:
        """The chance that the models are all equally frequent, and differ here only by luck."""
        return self._selection(criterion, bias).omnibus_risk

    def _complete(self) -> pd.DataFrame:
        """The rows of the subjects that every model fitted."""
        table = self.table()
        table = table.reindex(columns=list(dict.fromkeys([*table, "misfit_p"])))
        return table[table.groupby("subject")["bic"].transform("count") == len(self.fits)]

    def _evidence(self, criterion: str) -> pd.DataFrame:
        """The log evidence, with a row for each subject and a column for each model."""
        if criterion not in _LOG_EVIDENCE:
            raise unknown("criterion", criterion, _LOG_EVIDENCE)
        table = self._complete().pivot(index="subject", columns="model", values=criterion)
        if table.isna().any(axis=None):
            raise ModelError("Some fits were not cross-validated. Give models, trials and folds.")
        return table.reindex(columns=list(self.fits)) * _LOG_EVIDENCE[criterion]

    def _selection(self, criterion: str, bias: float) -> Selection:
        if not (isinstance(bias, int | float) and 0 <= bias < np.inf):
            raise ModelError(f"bias must be a number, 0 or more, not {bias!r}.")
        if (key := (criterion, bias)) not in self._selections:
            self._selections[key] = select(self._evidence(criterion).to_numpy(float), bias)
        return self._selections[key]

    def headline(self) -> list[str]:
        """What the comparison says of the population, if there are several subjects and models."""
        return [
            f"By BIC, {best.model} is best for {best.wins} of {best.subjects} subjects. "
            + (
                "It is the commonest model"
                if best.protected_exceedance > CONVINCING
                else "That does not show it to be the commonest model"
            )
            + f" in the population: its expected frequency is {best.frequency:.2f}, and its "
            f"protected exceedance probability {best.protected_exceedance:.3f} (omnibus risk "
            f"{self.omnibus_risk():.2g})."
            for best in self.group().head(1).dropna(subset="frequency").itertuples()
        ]

    def misfit(self) -> pd.DataFrame:
        """Accuracy and RT quantiles by condition, averaged over subjects.

        The `source` of a row is "observed", or the label of the model that predicts it.
        """
        tables = [
            fits.misfit().replace({"source": {"predicted": label}})
            for label, fits in self.fits.items()
        ]
        table = pd.concat([each for each in tables if len(each)] or tables)
        table = with_share(table.drop_duplicates(["condition", "source"]))
        order = np.argsort(pd.factorize(table["condition"])[0], kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def footnotes(self) -> list[str]:
        """Whether the best model fits, and the notes on the fits that bear on the comparison."""
        notes = [
            f"Even the best model, {best.model}, misfits {best.misfits} of {best.subjects} "
            f"subjects (p < {LEVEL:g}). Being best does not make it right."
            for best in self.group().head(1).itertuples()
            if best.misfits
        ]
        notes += self._ties() + _shares_of_errors(self.misfit())
        shapes = {
            label: " and ".join(fit.spread) or "none"
            for label, fits in self.fits.items()
            for fit in list(fits.values())[:1]
            if fit.misfit  # Release 0.1.0 saved neither.
        }
        if len(set(shapes.values())) > 1:
            listing = ", ".join(f"{shape} in {label}" for label, shape in shapes.items())
            notes.append(f"As was asked, the spread of non-decision time differs: {listing}.")
        tallies = {label: tally(fits, TRADE_OFF) for label, fits in self.fits.items()}
        first, *others = tallies.values()
        shared = [note for note in first if others and all(note in own for own in others)]
        notes += [f"{whom} with every model: {note}" for whom, note in shared]
        return notes + [
            f"{whom} with {label}: {note}"
            for label, own in tallies.items()
            for whom, note in own
            if (whom, note) not in shared
        ]

    def _ties(self) -> list[str]:
        """A sentence for each model that most subjects' trials cannot tell from the best."""
        bics, labels = self._evidence("bic") / _LOG_EVIDENCE["bic"], self.group()["model"].tolist()
        return [
            f"These trials can hardly tell {best} from {rival}: their BICs are within {_TIE} "
            f"points for {ties} of {len(bics)} subjects."
            for best in labels[:1]
            for rival in labels[1:]
            if (ties := (abs(bics[best] - bics[rival]) < _TIE).sum()) > len(bics) / 2
        ]

    def _blocks(self) -> list[Block]:
        group = self.group().dropna(axis="columns", how="all").round(3)
        if group.empty:
            return ["No subject could be fitted by every model.", self.table()]
        shown = group.drop(columns=["exceedance", "subjects", *_WEIGHTS] * ("frequency" in group))
        return [
            *self.headline(),
            shown,
            *observed_and_predicted(self.misfit(), "misfit()"),
            *self.footnotes(),
        ]


def _shares_of_errors(misfit: pd.DataFrame) -> list[str]:
    """A sentence for each condition whose errors are split by type."""
    rows = misfit.dropna(subset=SHARE) if SHARE in misfit else misfit[:0]
    return [
        f"Of the errors in {name}, the share that follow the distractor is "
        + ", ".join(f"{row[SHARE]:.0%} {row['source']}" for _, row in own.iterrows())
        + "."
        for name, own in rows.groupby("condition", sort=False)
    ]


def _weights(criteria: pd.Series, subjects: pd.Series) -> pd.Series:
    """Akaike weights (Burnham & Anderson, 2002), and their like for BIC."""
    evidence = np.exp((criteria.groupby(subjects).transform("min") - criteria) / 2)
    return evidence / evidence.groupby(subjects).transform("sum")
