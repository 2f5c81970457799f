"""The reports of hierarchical fits, and of what is built on them."""

import functools
from collections.abc import Mapping

import pandas as pd

from ..analyses.groups.bayes_factors import bayes_factors, effects_of
from ..analyses.groups.comparison import GroupComparison
from ..analyses.groups.predictive import USUAL_DRAWS, Predictive, predictive
from ..inference.hierarchical.quantities import CENTRE, SPREAD
from ..inference.hierarchical.result import GroupFit
from ..inference.hierarchical.saving import to_json
from ..inference.hierarchical.setup import Sources
from .figures import later
from .methods.groups import of_group, of_loo
from .report import Report
from .tables import to_csv

_ROUNDING = {"rhat": 3, "ess": 0}
_MOST_SHOWN_CORRELATIONS = 21  # Those of seven parameters.
_MOST_DRAWN_CONDITIONS = 30
_CHECK = (
    "Points are means over people, with their standard errors. Bands hold 95% of the means of "
    "studies that are simulated from the {}."
)
_GROUP = "Group-level estimates, with 95% credible intervals from low to high."
_PRIORS = (
    "Priors. The centre lies from low to high with a chance of 95%. The other figures are SDs on "
    "the parameter's scale: of the centre, of people (a half-t's scale), and of any effects."
)
_BAYES = (
    "Bayes factors, over 1 in favour of an effect, with their relative Monte Carlo error. One with "
    "no error is extrapolated. Each depends on the prior's SD for that effect."
)
_LOO = (
    "elpd is the log density of left-out trials, and p_loo the effective number of parameters. The "
    "standard error of the difference is given over trials, and over people."
)


def group_report(result: GroupFit, trials: Sources | None = None) -> Report:
    """A saved fit with no trials gets all that does not need them."""
    group = result if trials is None else result.with_trials(trials)
    page = Report(f"Hierarchical {'prior' if group.is_prior else 'fit'} of {group.name}")
    page.text("\n\n".join(group.headline()))
    table = group.table().drop(columns=list(_ROUNDING) * group.is_prior)
    page.table("group", table.round(_ROUNDING), _GROUP).text("\n\n".join(group.footnotes()))
    has_trials, is_fitted = group.has_trials, not group.is_prior
    if not table["term"].isin([CENTRE, SPREAD]).all():
        if has_trials and is_fitted and any(effects_of(group.setup)):
            page.table("bayes-factors", _readable_factors(group), _BAYES)
        caption = "Lines hold 50% and 95%. Orange effects have an interval that leaves out 0."
        page.figure("effects", later("effects", group), caption)
    if is_fitted:
        _add_correlations(page, group)
    page.table("priors", group.priors(), _PRIORS)
    page.attach("people.csv", lambda: to_csv(group.people()))
    page.attach("fit.json", functools.partial(to_json, group))
    if has_trials:
        _add_check(page, {group.name: group})
    page.methods = of_group(group, "bayes-factors" in page.tables, USUAL_DRAWS * has_trials)
    if has_trials and is_fitted:
        caption = "Each line is a person. A triangle is a separate estimate that is off the scale."
        page.figure("shrinkage", later("shrinkage", group), caption)
    if is_fitted:
        page.figure("traces", later("traces", group), "The chains that mixed most slowly.")
    return page


def _readable_factors(group: GroupFit) -> pd.DataFrame:
    table = bayes_factors(group).round({"error": 2})
    return table.assign(bayes_factor=table["bayes_factor"].map("{:.3g}".format).astype(float))


def _add_correlations(page: Report, group: GroupFit) -> None:
    """Of many, those of one parameter in two tasks are shown, and those that are clearly not 0."""
    table = group.correlations()
    if len(table) > _MOST_SHOWN_CORRELATIONS:
        page.attach("all-correlations.csv", lambda: to_csv(group.correlations()))
        first, second = (table[side].str.split(".", n=1).str[-1] for side in ("first", "second"))
        table = table[(first == second) | (table["low"] > 0) | (table["high"] < 0)]
        caption = "Correlations between people that are clearly not 0"
        caption += ", or are of one parameter in two tasks." if len(group.typical) > 1 else "."
    else:
        caption = "Correlations between people."
    if len(table):
        page.table("correlations", table.round(_ROUNDING).reset_index(drop=True), caption)


def _add_check(page: Report, fits: Mapping[str, GroupFit]) -> None:
    """The studies are simulated only if the report is written."""
    first = next(iter(fits.values()))
    check = functools.cache(lambda: predictive(fits, seed=first.request.options.seed))
    page.attach("predictive.csv", lambda: to_csv(check().table()))
    if first.trials["condition"].nunique() <= _MOST_DRAWN_CONDITIONS:
        key = _CHECK.format("prior" if first.is_prior else "posterior")
        page.figure(
            "predictive",
            lambda: later("predictive", check())(),
            lambda: " ".join([key, *check().headline()]),
        )


def loo_report(result: GroupComparison, trials: None = None) -> Report:
    page = Report(f"Hierarchical comparison of {', '.join(result.fits)}")
    page.text("\n\n".join(result.headline())).table("loo", result.table().round(1), _LOO)
    page.text("\n\n".join(result.footnotes()))
    caption = "Two standard errors of each difference: thick over trials, and thin over people."
    page.figure("loo", later("loo", result), caption)
    page.attach("subjects.csv", lambda: to_csv(result.subjects()))
    for number, (label, fit) in enumerate(result.fits.items(), 1):
        page.attach(f"fit-{number}-{label}.json", functools.partial(to_json, fit))
        page.attach(f"group-{number}-{label}.csv", functools.partial(to_csv, fit.table()))
    _add_check(page, result.fits)
    page.methods = of_loo(result, USUAL_DRAWS)
    return page


def predictive_report(result: Predictive, trials: None = None) -> Report:
    source = "prior" if result.is_prior else "posterior"
    page = Report(f"{source.capitalize()} predictive check").text("\n\n".join(result.headline()))
    page.figure("predictive", later("predictive", result), _CHECK.format(source))
    return page.table("predictive", result.table(), "Times are in seconds.")
