"""Accuracy and RTs in a report. Nothing here needs the engine, which takes a second to load."""

from functools import partial
from typing import Any

import pandas as pd

from ..errors import DataError
from ..results import ERROR_TYPES
from ..results.error_types import error_types, has_error_types
from ..results.ordering import natural_order
from ..results.sequential import sequential
from ..results.summaries import summarise
from .figures import later
from .report import Report
from .tables import to_csv

_BARS = " Bars are one standard error either way: over subjects, or over one subject's trials."
_MOST_DRAWN_CONDITIONS = 30  # Each gets a panel.
_MOST_CROSSED_CONDITIONS = 4  # Their table by the trial before has the square of this in rows.
_FEWEST_IN_A_CELL = 10  # With fewer, the conditions were blocked, or the means say nothing.


def add_behaviour(
    page: Report, behaviour: Any, models: Any, conditions: int, draws_errors: bool = False
) -> Report:
    """Add the figures of trials or a prediction, with any models drawn over them."""
    if conditions > _MOST_DRAWN_CONDITIONS:
        return page.text(f"With {conditions:,} conditions, there are too many to draw.")
    bars = _BARS * isinstance(behaviour, pd.DataFrame)
    page.figure(
        "overview", later("overview", behaviour, models), "RT quantiles and accuracy." + bars
    )
    if draws_errors:
        caption = "Each bar has the share that follow the distractor. A fit's omits contaminants."
        page.figure("errors", later("error_types", behaviour, models), caption)
    caption = "RT distributions: correct responses upwards, errors downwards." + bars
    if isinstance(models, dict) and len(models) > 1:
        return page.figure("distributions", partial(_by_model, behaviour, models), caption)
    return page.figure("distributions", later("distributions", behaviour, models), caption)


def _by_model(behaviour: Any, models: dict[str, Any]) -> Any:
    from .. import plots

    return plots.each_model(plots.distributions, behaviour, models)


def trials_report(trials: pd.DataFrame) -> Report:
    summary, unit = summarise(trials), trials.attrs.get("unit", "s")
    subjects = trials["subject"].nunique() if "subject" in trials else 1
    pooled = f", pooled over {subjects:,} subjects" if subjects > 1 else ""
    page = Report(f"Summary of {len(trials):,} trial{'s' * (len(trials) != 1)}")
    is_trimmed = {"trimmed_below", "trimmed_above"} & set(trials)
    trimming = "The trials were trimmed as asked." if is_trimmed else "Nothing is trimmed."
    page.table("summary", summary, f"Times in {unit}{pooled}. {trimming}")
    if subjects > 1:
        page.attach("subjects.csv", lambda: to_csv(_summary_by_subject(trials)))
    add_behaviour(page, trials, None, len(summary), add_error_types(page, trials))
    return _add_sequential(page, trials, len(summary))


def _add_sequential(page: Report, trials: pd.DataFrame, conditions: int) -> Report:
    """Add behaviour by the trial before, if the order is known and the conditions are mixed."""
    if not 1 < conditions <= _MOST_CROSSED_CONDITIONS:
        return page
    try:
        cells = sequential(trials)
    except DataError:
        return page
    if len(cells) < conditions**2 or cells["trials"].min() < _FEWEST_IN_A_CELL:
        return page
    caption = "By the trial before, if that was correct and in the same block: means over subjects."
    page.table("sequential", cells, caption)
    return page.figure("sequential", later("sequential", trials))


def add_error_types(page: Report, behaviour: Any) -> bool:
    """Add the table of errors by type, if there is more than one. Say if there are any to draw."""
    if not has_error_types(behaviour):
        return False
    caption = "Errors that follow the distractor and the rest, as shares of the responses."
    page.table("error-types", table := error_types(behaviour), caption)
    return bool((table[list(ERROR_TYPES)] > 0).any(axis=None))


def _summary_by_subject(trials: pd.DataFrame) -> pd.DataFrame:
    table = summarise(trials, ["subject", "condition"])
    return table.iloc[sorted(table.index, key=lambda k: natural_order(str(table["subject"][k])))]
