"""Which model explains some people's trials best, and whether it explains them at all."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..inference.display import Block, Displayed
from ..inference.misfit import LEVEL
from ..inference.remarks import TRADE_OFF
from ..inference.result import Fit, Fits, observed_and_predicted, tally

_MEASURES = ["loglik", "aic", "bic", "cv_loglik"]


class Comparison(Displayed):
    """Several models fitted to the same trials.

    Attributes:
        fits: For each model's label, its fit to each subject.
        trials: The trials, or None if only finished fits were given.
    """

    def __init__(
        self, fits: dict[str, Fits], held_out: Mapping[tuple[str, str], float],
        trials: pd.DataFrame | None,
    ) -> None:  # fmt: skip
        self.fits, self.trials, self._held_out = fits, trials, held_out

    def table(self) -> pd.DataFrame:
        """A row for each subject and model. Weights share out the evidence within a subject."""
        rows = [
            self._row(subject, label, fits.outcomes[subject])
            for subject in next(iter(self.fits.values())).outcomes
            for label, fits in self.fits.items()
        ]
        table = pd.DataFrame(rows)
        table = table.reindex(columns=list(dict.fromkeys(["subject", "model", *table, *_MEASURES])))
        for criterion in ("aic", "bic"):
            table[f"{criterion}_weight"] = table.groupby("subject")[criterion].transform(_weights)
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

    def group(self) -> pd.DataFrame:
        """A row for each model, best BIC first: sums over the subjects that every model fitted.

        `wins` counts the subjects for whom it has the lowest BIC, and `misfits` those whose data
        it misses by more than chance.
        """
        table = self.table()
        table = table.reindex(columns=list(dict.fromkeys([*table, "misfit_p"])))
        table = table[table.groupby("subject")["bic"].transform("count") == len(self.fits)]
        sums = table.groupby("model", sort=False)[_MEASURES].sum(min_count=1)
        winners = table.loc[table.groupby("subject")["bic"].idxmin(), "model"]
        sums["wins"] = winners.value_counts().reindex(sums.index, fill_value=0)
        sums["misfits"] = (table["misfit_p"] < LEVEL).groupby(table["model"]).sum()
        sums["subjects"] = len(winners)
        for criterion in ("aic", "bic"):
            sums[f"{criterion}_weight"] = _weights(sums[criterion])
        return sums.sort_values("bic").reset_index()

    def misfit(self) -> pd.DataFrame:
        """Accuracy and RT quantiles by condition, averaged over subjects.

        The `source` of a row is "observed", or the label of the model that predicts it.
        """
        tables = [
            fits.misfit().replace({"source": {"predicted": label}})
            for label, fits in self.fits.items()
        ]
        table = pd.concat([each for each in tables if len(each)] or tables)
        table = table.drop_duplicates(["condition", "source"])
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
        shapes = {
            label: " and ".join(fit.spread) or "none"
            for label, fits in self.fits.items()
            for fit in list(fits.values())[:1]
            if fit.misfit  # Release 0.1.0 saved neither.
        }
        if len(set(shapes.values())) > 1:
            listing = ", ".join(f"{shape} in {label}" for label, shape in shapes.items())
            notes.append(f"As was asked, the spread of non-decision time differs: {listing}.")
        for label, fits in self.fits.items():
            notes += tally(fits, f" with {label}", without=TRADE_OFF)
        return notes

    def _blocks(self) -> list[Block]:
        group = self.group().dropna(axis="columns", how="all")
        return [group, *observed_and_predicted(self.misfit(), "misfit()"), *self.footnotes()]


def _weights(criteria: pd.Series) -> pd.Series:
    """Akaike weights (Burnham & Anderson, 2002), and their like for BIC."""
    evidence = np.exp((criteria.min() - criteria) / 2)
    return evidence / evidence.sum()
