"""Fitting a model to trials, subject by subject."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data import Source
from ..errors import ModelError
from ..likelihood.continuous import continuous
from ..likelihood.displays import for_stimuli
from ..likelihood.slots import Range
from ..model import Network
from ..results.checks import ModelLike, checked_count
from ..studies import Failure, Study
from .cuts import common_cut
from .intervals.estimates import Estimate
from .intervals.quantities import Quantities
from .intervals.resampling import resampled
from .maximise import Maximum, maximise
from .options import FitOptions, Options
from .problem import Problem
from .remarks import OPEN_INTERVAL
from .result import Fit, Fits
from .spread import with_one_spread
from .subjects import by_subject, study_table, traits_of, with_columns
from .summary import summarised

_BATCH = 10  # Resamplings in one task.
_FEWEST_PEOPLE = 2


def fit(
    model: ModelLike,
    trials: Source,
    *,
    group: bool = False,
    bootstrap: int = 0,
    study: Study | None = None,
    **options: Unpack[FitOptions],
) -> Fit | Fits:
    """Fit a model to each subject's trials.

    Args:
        model: Any model. Its values are one of the starts. A network is fitted in the form that
            `ns.continuous` gives it. One spread of the non-decision time is estimated too.
        trials: A table of trials, or anything that `ns.read_trials` reads.
        group: Fit the average of the subjects' quantiles, by a quantile method.
        bootstrap: The number of resamplings for the intervals. By default they come from the
            profile likelihood.
        study: Where the subjects' fits run and are saved.
        **options: What to estimate and how, such as `free`, `fix`, `vary` and `method`. See
            `ns.FitOptions`.

    Returns:
        A `Fit` for one subject or a group, and `Fits` for several subjects.
    """
    chosen = Options.of(options)
    (network,), trials = for_stimuli([model], trials, chosen.by_response)
    network, chosen = with_one_spread(*with_deadline(continuous(network), chosen))
    table = study_table([network], trials, chosen)
    bootstrap, subjects = checked_count("bootstrap", bootstrap, least=0), by_subject(table)
    if group and chosen.method == "ml":
        raise ModelError("A group is fitted by its averaged quantiles: use method 'chi2' or 'g2'.")
    if group and len(subjects) < _FEWEST_PEOPLE:
        raise ModelError("These trials are of one subject, so there is no group. Leave out group=.")
    chosen, cuts = with_columns(chosen, table, group), common_cut(table, chosen)
    whole = checked_problem(network, table, chosen)
    if group or len(subjects) == 1:
        if bootstrap or study is None:
            return _fitted(whole.cut(cuts), bootstrap, study or Study())
        (outcome,) = study.map(_fit_subject, [(network, table, chosen, cuts, 0)], "fitting")
        if isinstance(outcome, Failure):
            raise outcome.error
        return outcome
    tasks = [(network, part, chosen, cuts, bootstrap) for part in subjects.values()]
    outcomes = (study or Study()).map(_fit_subject, tasks, f"fitting {network.name}")
    return gathered(dict(zip(subjects, outcomes, strict=True)), traits_of(table))


def with_deadline(model: Network, options: Options) -> tuple[Network, Options]:
    return model if options.deadline is None else model.set(deadline=options.deadline), options


def checked_problem(model: Network, table: pd.DataFrame, options: Options) -> Problem:
    """All the trials at once, so that a mistake which every subject shares is one error."""
    problem = Problem(model, table, options)
    problem.refuse_idle_parameters(options.freed)
    return problem


def gathered(outcomes: Mapping[str, Fit | Failure], traits: dict[str, dict[str, Any]]) -> Fits:
    return Fits(
        {
            name: each.message
            if isinstance(each, Failure)
            else dataclasses.replace(each, traits=traits.get(name, each.traits))
            for name, each in outcomes.items()
        }
    )


def _fit_subject(
    model: Network, trials: pd.DataFrame, options: Options, cuts: dict[str, Range], bootstrap: int
) -> Fit:
    return _fitted(Problem(model, trials, options).cut(cuts), bootstrap, Study())


def _fitted(problem: Problem, bootstrap: int, study: Study) -> Fit:
    result, maximum = summarised(maximise(problem))
    if not bootstrap:
        return result
    batches = [(maximum, range(bootstrap)[k : k + _BATCH]) for k in range(0, bootstrap, _BATCH)]
    outcomes = study.map(_resample, batches, "bootstrap")
    draws = [row for outcome in outcomes if not isinstance(outcome, Failure) for row in outcome]
    if len(draws) < 2:
        raise ModelError(
            f"A bootstrap needs at least 2 resamplings that can be fitted, not {len(draws)}."
        )
    values = Quantities(maximum.problem.design)(np.array(draws))
    columns = np.vstack([values.std(axis=0, ddof=1), np.quantile(values, [0.025, 0.975], axis=0)])
    estimates = {
        name: Estimate(old.value, *own)
        for (name, old), own in zip(result.estimates.items(), columns.T.tolist(), strict=True)
    }
    source = f"{len(draws)} bootstrap resamplings" + " of people" * bool(
        problem.trials.people.any()
    )
    remarks = [remark for remark in result.remarks if remark.kind != OPEN_INTERVAL]
    procedure = result.procedure and dataclasses.replace(result.procedure, resamplings=len(draws))
    return dataclasses.replace(
        result, estimates=estimates, intervals=source, remarks=remarks, procedure=procedure
    )


def _resample(maximum: Maximum, replicates: range) -> list[Floats]:
    return [resampled(maximum, replicate) for replicate in replicates]
