"""Which of several hierarchical fits predicts trials best."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...errors import ModelError
from ...inference.display import Block, Displayed
from ...inference.hierarchical.fit import hierarchical
from ...inference.hierarchical.result import GroupFit
from ...inference.spread import shapes_of
from ...studies import Study
from ..models import Candidate
from .bayes_factors import checked_posterior
from .loo import loo_of

_CLEAR = 2.0  # A difference of this many standard errors.
_NEGLIGIBLE = 4.0  # Under this difference, its standard error means little (Sivula et al., 2020).


class GroupComparison(Displayed):
    """Hierarchical fits to the same trials, compared by leaving out one trial at a time.

    Attributes:
        fits: By label.
    """

    def __init__(self, fits: Mapping[str, GroupFit]) -> None:
        self.fits = {label: checked_posterior(fit) for label, fit in fits.items()}
        _refuse_unlike(self.fits)
        self._loos = {label: loo_of(fit) for label, fit in self.fits.items()}
        self._trials = pd.DataFrame({label: loo.elpd for label, loo in self._loos.items()})
        people = next(iter(self.fits.values())).trials["subject"].astype(str).to_numpy()
        self._people = self._trials.groupby(people, sort=False).sum()

    def table(self) -> pd.DataFrame:
        """A row for each model, best first.

        `elpd` is the summed log density of left-out trials, and `p_loo` the effective number of
        parameters. `difference` is from the best model. Its standard error is `se_trials` for
        more trials of these people, and `se_people` for other people. `wins` counts the subjects
        whom the model predicts best, and `unreliable` the trials with a high Pareto k.
        """
        elpd, wins = self._trials.sum(), self._people.idxmax(axis=1).value_counts()
        best = elpd.idxmax()
        columns = {
            "elpd": elpd,
            "se": _error_of_sum(self._trials),
            "p_loo": {label: loo.parameters.sum() for label, loo in self._loos.items()},
            "difference": elpd - elpd[best],
            "se_trials": _error_of_sum(self._trials.sub(self._trials[best], axis=0)),
            "se_people": _error_of_sum(self._people.sub(self._people[best], axis=0)),
            "wins": wins.reindex(elpd.index, fill_value=0),
            "unreliable": {label: loo.is_unreliable.sum() for label, loo in self._loos.items()},
        }
        table = pd.DataFrame(columns).sort_values("elpd", ascending=False, kind="stable")
        return table.rename_axis("model").reset_index()

    def subjects(self) -> pd.DataFrame:
        """The `elpd` of each `subject` under each `model`."""
        return self._people.stack().rename_axis(["subject", "model"]).reset_index(name="elpd")

    def headline(self) -> list[str]:
        """Whether the best model is clearly ahead of every other."""
        best, *others = self.table().itertuples()
        margins = {row.model: max(row.se_trials, row.se_people) * _CLEAR for row in others}
        close = [r.model for r in others if -r.difference < max(margins[r.model], _NEGLIGIBLE)]
        verdict = f"but not clearly better than {' or '.join(close)}" if close else "and clearly so"
        return [f"{best.model} predicts left-out trials best, {verdict}."] * bool(others)

    def footnotes(self) -> list[str]:
        """What to know when reading the table."""
        notes = [
            f"The chains of {label} have not converged, so do not report this comparison."
            for label, fit in self.fits.items()
            if not fit.converged
        ]
        notes += [
            f"With {row.model}, the elpd of {row.unreliable:,} of {len(self._trials):,} trials may "
            "be too high, as leaving such a trial out would change the fit too much."
            for row in self.table().itertuples()
            if row.unreliable
        ]
        if len({frozenset(fit.request.between) for fit in self.fits.values()}) > 1:
            notes.append(
                "A person's other trials predict a left-out one about as well with or without "
                "effects between people. Test those with ns.bayes_factors."
            )
        return notes

    def _blocks(self) -> list[Block]:
        return [*self.headline(), self.table().round(1), *self.footnotes()]


def sampled_alike(
    candidates: Mapping[str, Candidate], table: pd.DataFrame, between: list[str], study: Study
) -> GroupComparison:
    """Every model's options are checked before any chain runs."""
    for model, options in candidates.values():
        hierarchical(model, table, between=between, prior_only=True, **vars(options))
    return GroupComparison(
        {
            label: hierarchical(model, table, between=between, study=study, **vars(options))
            for label, (model, options) in candidates.items()
        }
    )


def _error_of_sum(terms: pd.DataFrame) -> pd.Series:
    return terms.std() * np.sqrt(len(terms))


def _refuse_unlike(fits: Mapping[str, GroupFit]) -> None:
    (first_label, first), *others = fits.items()
    for label, fit in others:
        if fit.data_digest != first.data_digest:
            raise ModelError(
                f"{first_label} and {label} were not fitted to the same trials in the same order. "
                "Give both the same trials, by_response and limits on RT."
            )
        for task, model in fit.typical.items():
            shapes = shapes_of(first.typical.get(task, model)), shapes_of(model)
            if all(shapes) and shapes[0] != shapes[1]:
                one, other = (" and ".join(each) for each in shapes)
                raise ModelError(
                    f"The spread of non-decision time is {one} in {first_label} and {other} in "
                    f"{label}, which could decide the comparison. Fit each with free='s_t', or "
                    "give the models and the trials to ns.compare, with hierarchical=True."
                )
