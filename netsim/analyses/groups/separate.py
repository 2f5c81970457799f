"""Each person's own estimates, to set beside those of a hierarchical fit."""

import pandas as pd

from ...inference.hierarchical.priors import prefixed
from ...inference.hierarchical.result import GroupFit
from ...inference.intervals.quantities import Quantities
from ...inference.maximise import maximise
from ...inference.options import Options
from ...inference.problem import Problem
from ...inference.subjects import by_subject
from ...likelihood.slots import Range
from ...model import Network
from ...studies import Failure, Study


def separate_estimates(group: GroupFit, subjects: list[str]) -> pd.DataFrame:
    """By maximum likelihood: `subject`, `parameter` and `value`. Whoever fails has no rows."""
    keys, tasks = [], []
    for task in group.setup.tasks:
        model, options = group.request.tasks[task.label]
        for subject, trials in by_subject(task.table).items():
            if subject in subjects:
                keys.append((subject, task.label))
                tasks.append((model, trials, options, task.cuts))
    rows = [
        (subject, prefixed(label, name), value)
        for (subject, label), found in zip(keys, Study().map(_estimates, tasks), strict=True)
        if not isinstance(found, Failure)
        for name, value in found.items()
    ]
    return pd.DataFrame(rows, columns=["subject", "parameter", "value"])


def _estimates(
    model: Network, trials: pd.DataFrame, options: Options, cuts: dict[str, Range]
) -> dict[str, float]:
    fit = maximise(Problem(model, trials, options).cut(cuts))
    return Quantities(fit.problem.design).named(fit.values)
