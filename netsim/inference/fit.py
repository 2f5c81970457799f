"""Fitting a model to trials, subject by subject."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data import Source, as_trials
from ..errors import DataError, ModelError
from ..likelihood.cells import natural_order
from ..likelihood.continuous import continuous
from ..likelihood.slots import Range
from ..model import Network, Value
from ..results.checks import checked_count
from ..studies import Failure, Study
from .freedom import Freedom
from .intervals.uncertainty import Estimate, reported_values
from .problem import Problem, Settings
from .result import Fit, Fits

_BATCH = 10  # Resamplings in one task.


def fit(
    model: Network,
    trials: Source,
    *,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, Value] = (),
    bounds: Mapping[str, Range] | None = None,
    vary: Mapping[str, str | Sequence[str]] | None = None,
    method: Literal["ml", "chi2", "g2"] = "ml",
    contaminants: float | None = None,
    contaminant_range: tuple[float, float] | None = None,
    deadline: float | None = None,
    by_response: bool | Mapping[str, str] = False,
    group: bool = False,
    bootstrap: int = 0,
    starts: int | None = None,
    simulations: int = 4000,
    seed: int = 0,
    study: Study | None = None,
) -> Any:
    """Fit a model to each subject's trials.

    Args:
        model: Any model. Its values are one of the starts. A network is fitted in the form that
            `ns.continuous` gives it.
        trials: A table of trials, or anything that `ns.read_trials` reads.
        free: Parameters to estimate, besides those that the model frees.
        fix: Parameters to hold: names, or a mapping to values or formulas.
        bounds: A (low, high) range for a parameter, which also frees it.
        vary: For a parameter, the columns whose every level gets a value of its own.
        method: Maximum likelihood, or χ² or G² on the bins between RT quantiles.
        contaminants: The share of trials that are not from the model. By default it is estimated.
        contaminant_range: Makes their times uniform over this range.
        deadline: The time by which a response had to come. Trials without one then count as
            censored. With no deadline they are left out, and the fit says how many.
        by_response: Fit the `response` column rather than accuracy. A mapping matches its labels
            to the model's responses.
        group: Fit the average of the subjects' quantiles, by a quantile method.
        bootstrap: The number of resamplings for the intervals. By default they come from the
            curvature of the likelihood.
        starts: How many starts to search from. By default, until enough of them agree.
        simulations: Trials a condition, if the model has no exact solution.
        seed: The same seed gives the same fit.
        study: Where the subjects' fits run and are saved.

    Returns:
        A `Fit` for one subject or a group, and `Fits` for several subjects.
    """
    freedom = Freedom(free, fix, bounds or {}, vary or {})
    settings = Settings(
        freedom, method, contaminants, contaminant_range, by_response, starts, simulations, seed
    )
    model, table = continuous(model), trials_in_seconds(trials)
    model = model if deadline is None else model.set(deadline=deadline)
    bootstrap, study = checked_count("bootstrap", bootstrap, least=0), study or Study()
    if group and method == "ml":
        raise ModelError("A group is fitted by its averaged quantiles: use method 'chi2' or 'g2'.")
    subjects = {"": table} if group else by_subject(table)
    if len(subjects) == 1:
        return _fit_one(model, table, settings, bootstrap, study)
    Problem(model, table, settings)  # A mistake that all share is an error, not a row for each.
    tasks = [(model, part, settings, bootstrap) for part in subjects.values()]
    outcomes = zip(subjects, study.map(_fit_one, tasks, f"fitting {model.name}"), strict=True)
    return Fits({name: o.message if isinstance(o, Failure) else o for name, o in outcomes})


def trials_in_seconds(source: Source) -> pd.DataFrame:
    """Trials to fit. Those that a model gave in flips or iterations are refused."""
    if (unit := getattr(source, "attrs", {}).get("unit", "s")) != "s":
        raise DataError(
            f"These times are in {unit}, and a fit needs seconds. "
            "Simulate them from ns.continuous(model)."
        )
    return as_trials(source)


def by_subject(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each subject's trials, with 2 before 10. With no such column there is one subject."""
    if "subject" not in trials:
        return {"all": trials}
    parts = {str(name): part for name, part in trials.groupby("subject", observed=True)}
    return {name: parts[name] for name in sorted(parts, key=natural_order)}


def _fit_one(
    model: Network, trials: pd.DataFrame, settings: Settings, bootstrap: int,
    study: Study | None = None,
) -> Fit:  # fmt: skip
    problem = Problem(model, trials, settings)
    result, unit = problem.solve()
    if not bootstrap:
        return result
    replicates = [range(bootstrap)[k : k + _BATCH] for k in range(0, bootstrap, _BATCH)]
    batches = [(model, trials, settings, unit, each) for each in replicates]
    outcomes = (study or Study()).map(_resample, batches, "bootstrap")
    draws = [row for outcome in outcomes if not isinstance(outcome, Failure) for row in outcome]
    if len(draws) < 2:
        raise ModelError(
            f"A bootstrap needs at least 2 resamplings that can be fitted, not {len(draws)}."
        )
    slots = problem.design.slots
    table = pd.DataFrame(
        dict(zip(slots.names, row, strict=True)) | reported_values(problem.design.model, slots, row)
        for row in draws
    )
    estimates = {
        name: Estimate(
            old.value, float(table[name].std()), *np.quantile(table[name], [0.025, 0.975]).tolist()
        )
        for name, old in result.estimates.items()
    }
    return dataclasses.replace(
        result, estimates=estimates, intervals=f"{len(draws)} bootstrap resamplings"
    )


def _resample(
    model: Network, trials: pd.DataFrame, settings: Settings, unit: Floats, replicates: range
) -> list[Floats]:
    problem = Problem(model, trials, settings)
    return [problem.resampled(unit, replicate) for replicate in replicates]
