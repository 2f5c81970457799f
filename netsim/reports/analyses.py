"""The report of each kind of result."""

from functools import partial, singledispatch
from typing import Any

import pandas as pd

from ..analyses.comparison import Comparison
from ..analyses.doublepass.result import DoublePass
from ..analyses.groups.comparison import GroupComparison
from ..analyses.groups.predictive import Predictive
from ..analyses.mimicry import Mimicry
from ..analyses.power.result import Power
from ..analyses.recovery import Recovery
from ..analyses.sweep import Sweep
from ..errors import DataError, ModelError
from ..inference.hierarchical.result import GroupFit
from ..inference.options import METHODS
from ..inference.result import Fit, Fits
from ..inference.saving import to_json
from ..inference.training.train import Training
from ..likelihood.displays import has_distractors
from ..model import Bounds, Passage
from ..results import ERROR_TYPES
from ..results.prediction import Prediction
from ..results.summaries import quantiles
from .behaviour import add_behaviour, add_error_types
from .double_pass import double_pass_report
from .figures import later
from .groups import group_report, loo_report, predictive_report
from .power import power_report
from .report import Report
from .tables import to_csv

_LARGEST_DRAWN_NETWORK = 2000
_SHOWN_EPOCHS = 10  # About so many rows of a learning curve. Its file has them all.
_MISFIT = "Observed and predicted accuracy, and quantiles of RT in seconds."
_GROUP = (
    "The models, best first, over the subjects that all of them fitted. A frequency is the share "
    "of people who follow a model, and an exceedance the chance that it is the commonest. Log "
    "likelihoods, AIC and BIC are summed over subjects, and weights are averaged."
)


@singledispatch
def report(result: Any, trials: pd.DataFrame | None = None) -> Report:
    """The tables and figures of a result, to print or to write to a folder.

    Args:
        result: Trials, or what `predict`, `fit`, `compare`, `recover` or `double_pass` returned.
        trials: For a fit, the trials to draw it on.
    """
    raise ModelError(f"There is no report for a {type(result).__name__}.")


@report.register
def _prediction(result: Prediction, trials: None = None) -> Report:
    model = result.model
    page = Report(f"Prediction of {model.name}")
    page.table("summary", result.summary(), f"Times in {model.unit}.")
    if not isinstance(model.response, Bounds):
        page.table("responses", result.by_response(), "The chance and the RT of each response.")
    page.attach("quantiles.csv", lambda: to_csv(quantiles(result)))
    page.attach("model.txt", partial(repr, model))
    add_behaviour(page, result, None, len(result.conditions), add_error_types(page, result))
    if isinstance(model.response, Passage):
        page.figure("drift", later("drift", model, result.conditions), "Drift over time.")
        page.figure("paths", later("paths", model, result.conditions), "Sample paths.")
    if 0 < model.structure.size <= _LARGEST_DRAWN_NETWORK:
        page.figure("network", later("diagram", model), "The network.")
    return page


@report.register
def _fit(result: Fit, trials: pd.DataFrame | None = None) -> Report:
    page = Report(f"Fit of {result.model.name}").text("\n\n".join(result.headline()))
    page.table("estimates", result.table(), "Estimates, with 95% intervals from low to high.")
    if result.misfit:
        page.table("misfit", result.misfit.table(), _MISFIT)
    page.text("\n\n".join(result.footnotes()))
    return _with_fit(page, result, result, trials)


@report.register
def _fits(result: Fits, trials: pd.DataFrame | None = None) -> Report:
    if not result:
        raise DataError(f"No subject could be fitted: {next(iter(result.failures.values()))}")
    first = next(iter(result.values()))
    page = Report(f"Fits of {first.model.name} to {len(result.outcomes):,} subjects")
    page.table(
        "fits",
        result.brief(),
        f"Each subject's estimates, by {METHODS[first.method]} ({first.solver}).",
    )
    estimates = pd.concat([fit.table().assign(subject=name) for name, fit in result.items()])
    values = estimates.astype({"value": float}).groupby("parameter", sort=False)["value"]
    spread = values.agg(mean="mean", sd="std", min="min", median="median", max="max")
    page.table("group", spread.reset_index(), "The estimates, summarised over subjects.")
    _add_misfit(page, result.misfit(), len(result))
    page.text("\n\n".join(result.footnotes()))
    page.attach("intervals.csv", lambda: to_csv(estimates.set_index("subject")))
    return _with_fit(page, result, first, trials)


def _add_misfit(page: Report, table: pd.DataFrame, subjects: int) -> None:
    if len(table):
        page.table("misfit", table, _MISFIT + " Averaged over subjects." * (subjects > 1))


def _with_fit(page: Report, result: Fit | Fits, first: Fit, trials: pd.DataFrame | None) -> Report:
    page.attach("fit.json", partial(to_json, result))
    if trials is None:
        return page
    rule = first.model.response
    if (
        first.responses is not None
        and isinstance(rule, Passage)
        and not has_distractors(first.model)
    ):
        meant = "the upper bound" if isinstance(rule, Bounds) else f"the response {rule.names[0]}"
        page.text(f"Responses were fitted, so in the figures correct means {meant}.")
    conditions = first.relabel(trials)["condition"].nunique()
    return add_behaviour(page, trials, result, conditions, _splits_errors(first))


def _splits_errors(fit: Fit) -> bool:
    return fit.misfit is not None and any(row.measure in ERROR_TYPES for row in fit.misfit.rows)


@report.register
def _comparison(result: Comparison, trials: None = None) -> Report:
    page = Report(f"Comparison of {', '.join(result.fits)}")
    page.text("\n\n".join(result.headline()))
    page.table("group", result.group(), _GROUP)
    page.table("subjects", result.table(), "Each model's fit to each subject's trials.")
    _add_misfit(page, result.misfit(), len(next(iter(result.fits.values())).outcomes))
    fitted: dict[str, Any] = {label: fits for label, fits in result.fits.items() if fits}
    if not fitted:
        reasons = [why for fits in result.fits.values() for why in fits.failures.values()]
        raise DataError(f"No subject could be fitted: {reasons[0]}")
    for number, (label, fits) in enumerate(fitted.items(), 1):
        page.attach(f"fits-{number}-{label}.csv", partial(to_csv, fits.table()))
    page.text("\n\n".join(result.footnotes()))
    if result.headline():
        caption = "The share of the population that follows each model, with its posterior SD."
        page.figure("frequencies", later("frequencies", result), caption)
    page.figure("criteria", later("criteria", result), "Each point is a subject.")
    if result.trials is None:
        return page
    splits = all(_splits_errors(next(iter(fits.values()))) for fits in fitted.values())
    if "subject" not in result.trials:
        fitted = {label: next(iter(fits.values())) for label, fits in fitted.items()}
    return add_behaviour(page, result.trials, fitted, result.trials["condition"].nunique(), splits)


@report.register
def _mimicry(result: Mimicry, trials: None = None) -> Report:
    target = result.network
    page = Report(f"Models that mimic {target.model.name}")
    page.table(
        "mimicry",
        result.table(),
        f"Divergence from the network ({target.method}), in nats a trial, averaged over "
        f"{', '.join(target.conditions)}. After about trials_to_tell trials the network is the "
        "likelier of the two, 19 times in 20.",
    )
    page.text("\n\n".join(f"{k}: {note}" for k, m in result.mimics.items() for note in m.notes))
    models = {label: mimic.model for label, mimic in result.mimics.items()}
    return add_behaviour(page, target, models, len(target.conditions))


@report.register
def _recovery(result: Recovery, trials: None = None) -> Report:
    page = Report("Recovery")
    caption = "Coverage is the share of 95% intervals that hold the true value."
    page.table("parameters", result.table(), caption)
    page.attach("estimates.csv", partial(to_csv, result.estimates))
    for label in result.estimates["model"].unique():
        page.figure(
            f"recovery-{label}", later("recovery", result, label), f"Parameters of {label}."
        )
    if result.criteria["generator"].nunique() > 1:
        caption = "For each generating model, how often each fitted model has the best BIC."
        page.table("confusion", result.confusion(), caption)
        page.figure("confusion", later("confusion", result))
    if failed := result.criteria["bic"].isna().sum():
        page.table("failures", result.criteria.dropna(subset="failure"), f"{failed} fits failed.")
    return page


@report.register
def _sweep(result: Sweep, trials: None = None) -> Report:
    page = Report(f"Sweep of {result.plan.model.name} over {', '.join(result.plan.grid)}")
    page.table("sweep", result, f"Each measure at each point. Times in {result.plan.model.unit}.")
    return page.figure("sweep", later("sweep", result)) if result.plan.points else page


@report.register
def _training(result: Training, trials: None = None) -> Report:
    page = Report(f"Training of {result.model.name}").text(repr(result))
    shown = result.curve.iloc[:: max(len(result.curve) // _SHOWN_EPOCHS, 1)].index
    epochs = result.curve.loc[shown.union(result.curve.index[-1:])]
    page.table("learning", epochs, "The mean error of a pattern, and the largest miss of a target.")
    page.attach("curve.csv", partial(to_csv, result.curve))
    return page.figure("learning", later("learning_curve", result))


report.register(DoublePass, double_pass_report)
report.register(GroupFit, group_report)
report.register(GroupComparison, loo_report)
report.register(Predictive, predictive_report)
report.register(Power, power_report)
