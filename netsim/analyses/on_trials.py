"""Fitting several models to the same trials, on equal terms."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import ModelError
from ..inference.cuts import common_cut
from ..inference.fit import checked_problem, gathered
from ..inference.maximise import maximise
from ..inference.options import Options
from ..inference.problem import Problem
from ..inference.result import Fit, Fits
from ..inference.subjects import by_subject, traits_of, with_columns
from ..inference.summary import summarised
from ..inference.validation import cross_validated
from ..likelihood.limits import with_deadlines
from ..likelihood.slots import Range
from ..model import Network
from ..studies import Failure, Study
from .models import Candidate

Outcome = tuple[Fit, float] | Failure


def fit_alike(
    candidates: Mapping[str, Candidate], finished: Mapping[str, Fits], table: pd.DataFrame,
    folds: int, study: Study,
) -> tuple[dict[str, Fits], dict[tuple[str, str], float]]:  # fmt: skip
    """Each candidate's fits, and their held-out log likelihoods by label and subject.

    All see the same trials, deadlines and truncation. If their fits disagree on whether a subject's
    RTs were cut beforehand, a `finished` fit decides, or else the one with the best BIC.
    """
    (deadline, *others), shared = {m.deadline for m, _ in candidates.values()}, _options(candidates)
    if others:
        raise ModelError("The models have different deadlines, so they would see different trials.")
    if folds == 1 or (folds and shared.method != "ml"):
        raise ModelError(
            "Cross-validation needs maximum likelihood and 2 folds or more. Pass folds=0."
        )
    candidates = {k: (model, with_columns(o, table)) for k, (model, o) in candidates.items()}
    for model, options in candidates.values():
        checked_problem(model, table, options)
    varied = [c for _, o in candidates.values() for columns in o.vary.values() for c in columns]
    subjects = {k: with_deadlines(part, deadline, varied) for k, part in by_subject(table).items()}

    def run(cuts: Mapping[tuple[str, str], dict[str, Range]], is_final: bool) -> list[Outcome]:
        options = {k: o.seeking_no_cuts() if is_final else o for k, (_, o) in candidates.items()}
        tasks = [
            (candidates[label][0], subjects[name], options[label], own, folds)
            for (label, name), own in cuts.items()
        ]
        return study.map(_fit_and_validate, tasks, "comparing")

    keys = [(label, name) for name in subjects for label in candidates]
    outcomes = dict(
        zip(keys, run(dict.fromkeys(keys, common_cut(table, shared)), False), strict=True)
    )
    again = {}
    for name in subjects:
        fits = {k: o[0] for k in candidates if not isinstance(o := outcomes[k, name], Failure)}
        deciding = [own[name] for own in finished.values() if name in own] or fits.values()
        for label, fit in fits.items():
            if (cuts := min(deciding, key=lambda each: each.bic).truncation) != fit.truncation:
                again[label, name] = cuts
    if again:
        outcomes |= dict(zip(again, run(again, True), strict=True))

    results = {key: o if isinstance(o, Failure) else o[0] for key, o in outcomes.items()}
    traits = traits_of(table)
    by_label = {
        k: gathered({name: results[k, name] for name in subjects}, traits) for k in candidates
    }
    return by_label, {key: o[1] for key, o in outcomes.items() if not isinstance(o, Failure)}


def _options(candidates: Mapping[str, Candidate]) -> Options:
    return next(iter(candidates.values()))[1]


def _fit_and_validate(
    model: Network, trials: pd.DataFrame, options: Options, cuts: dict[str, Range], folds: int
) -> tuple[Fit, float]:
    fit, maximum = summarised(maximise(Problem(model, trials, options).cut(cuts)))
    return fit, cross_validated(maximum, folds) if folds else np.nan


def refuse_unlike(fits: Mapping[str, Fits]) -> None:
    """Refuse fits whose likelihoods are not of the same thing."""
    (first_label, first), *others = fits.items()
    for label, own in others:
        pair = f"{first_label} and {label}"
        if own.outcomes.keys() != first.outcomes.keys():
            raise ModelError(f"{pair} were not fitted to the same subjects.")
        for one, other in ((first[name], own[name]) for name in first if name in own):
            is_known = one.data_digest and other.data_digest
            if one.trials != other.trials or (is_known and one.data_digest != other.data_digest):
                raise ModelError(
                    f"{pair} were not fitted to the same responses, so their likelihoods cannot "
                    "be compared. Give both the same trials, by_response and limits on RT."
                )
            if one.method != other.method:
                raise ModelError(f"{pair} were fitted by different methods. Fit both by one.")
            if one.method != "ml" and one.columns != other.columns:
                raise ModelError(
                    f"{pair} vary by different columns, so their quantiles differ. Use method 'ml'."
                )
            if one.truncation != other.truncation:
                raise ModelError(
                    f"{pair} take the RTs to be cut at different times. Fit both with the same "
                    "max_rt, or give the models and the trials to ns.compare."
                )


def refuse_unlike_spreads(finished: Mapping[str, Fits]) -> None:
    shapes = {k: fit.spread for k, fits in finished.items() for fit in fits.values() if fit.spread}
    if len(set(map(tuple, shapes.values()))) > 1:
        listing = ", ".join(f"{' and '.join(own)} in {label}" for label, own in shapes.items())
        raise ModelError(
            f"The spread of non-decision time is {listing}, which could decide the comparison. "
            "Fit each with free='s_t', or give the models and the trials to ns.compare."
        )
