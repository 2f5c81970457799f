"""Choosing the report for a result."""

from typing import Any

import pandas as pd

from ..errors import DataError, ModelError
from .behaviour import trials_report
from .report import Report


def report(result: Any, trials: pd.DataFrame | None = None) -> Report:
    """The tables and figures of a result, to print or to write to a folder.

    Args:
        result: Trials, or what an analysis such as `predict`, `fit` or `compare` returned.
        trials: For a fit, the trials to draw it on.
    """
    is_trials = isinstance(result, pd.DataFrame) and "plan" not in vars(result)  # Not a sweep
    if is_trials and trials is None:
        if "mean_correct_rt" in result and "rt" not in result:
            raise DataError(
                "This table summarises trials, and ns.report takes the trials themselves. To write "
                "any table as CSV and LaTeX, use ns.Report(title).table(name, table).write(folder)."
            )
        return trials_report(result)
    # These load the engine, which a summary of trials does not need.
    from ..inference.hierarchical.result import GroupFit
    from ..inference.result import Fit, Fits
    from . import analyses
    from .methods.dispatch import methods

    if trials is not None and not isinstance(result, Fit | Fits | GroupFit):
        raise ModelError(
            f"Only a fit is drawn on trials, not a {type(result).__name__}. Leave them out, or "
            "draw a model over trials with ns.plots.overview(trials, model)."
        )
    page = analyses.report(result, trials)
    page.methods = page.methods or methods(result)
    return page
