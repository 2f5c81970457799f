"""Checking what was asked for, and building the likelihood and the prior from it."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data import Source, column_named
from ...errors import DataError, LimitError, ModelError, unknown
from ...likelihood.continuous import continuous
from ...likelihood.displays import for_stimuli
from ...model import Network
from ...results.checks import ModelLike
from ...results.ordering import natural_order
from ..fit import with_deadline
from ..options import Options, several
from ..parameters import free_parameters
from ..spread import NORMAL, UNIFORM, with_one_spread
from ..subjects import study_table, with_columns
from .between import between_of
from .blocks import Task
from .cohort import Cohort
from .population import Population
from .priors import (
    CONTAMINANTS,
    Prior,
    checked_priors,
    keys_of,
    merged,
    prefixed,
    share_prior,
    slot_prior,
)

MOST_SLOTS = 40  # They have 780 correlations.
_FEWEST_PEOPLE = 3
_IDLE_OPTIONS = {
    "method": "it uses the likelihood of every trial",
    "starts": "each chain starts from a place of its own",
    "simulations": "it needs an exact likelihood",
}

Models = ModelLike | Mapping[str, ModelLike]
Sources = Source | Mapping[str, Source]


class Request(NamedTuple):
    """Everything that defines the posterior, but for the trials."""

    tasks: dict[str, tuple[Network, Options]]  # By label. The options name each free parameter.
    between: list[str]
    priors: dict[str, Prior]
    correlation_df: float

    @property
    def options(self) -> Options:
        """For what all tasks share, which is all but the choice of parameters."""
        return next(iter(self.tasks.values()))[1]


class Setup(NamedTuple):
    request: Request
    subjects: list[str]
    tasks: list[Task]
    cohort: Cohort
    population: Population


def by_task(trials: Sources) -> dict[str, Source]:
    """A single task has an empty label."""
    if not isinstance(trials, Mapping):
        return {"": trials}
    if not trials or not all(isinstance(label, str) and label for label in trials):
        raise DataError("Name each task, as in {'flanker': trials, 'stroop': other_trials}.")
    return dict(trials)


def requested(
    model: Models, trials: Sources, between: Any, priors: Any, df: Any, given: Mapping[str, Any]
) -> Setup:
    """From what a user wrote."""
    options, sources = Options.of(given), by_task(trials)
    for name, reason in _IDLE_OPTIONS.items():
        if getattr(options, name) != getattr(Options(), name):
            raise ModelError(f"{name}= does nothing in a hierarchical fit: {reason}.")
    if not (isinstance(df, Real) and 2 <= float(df) < np.inf):
        raise ModelError(f"correlation_df must be a number from 2 up, not {df!r}.")
    models = model if isinstance(model, Mapping) else dict.fromkeys(sources, model)
    if set(models) != set(sources):
        raise ModelError(
            f"There are models for the tasks {list(models)}, so give the trials by the same names."
        )
    networks = {}
    for label, source in sources.items():
        (network,), sources[label] = for_stimuli([models[label]], source, options.by_response)
        networks[label] = continuous(network)
    known = {label: [*options.known_to(own), UNIFORM, NORMAL] for label, own in networks.items()}
    for name in set(options.named).difference(*known.values()):
        raise unknown("parameter", name, {k: 0 for own in networks.values() for k in own.params})
    tasks, tables = {}, {}
    for label, network in networks.items():
        network, own = with_one_spread(*with_deadline(network, options.only(known[label])))
        tables[label] = _table(network, sources[label], own)
        network, free = free_parameters(network, own := _with_columns(own, tables[label]))
        vary = {name: columns for name, columns in free.items() if columns}
        tasks[label] = network, own.replace(fix=dict.fromkeys(own.fix), vary=own.vary | vary)
    columns = list(dict.fromkeys(several(between or ())))
    return _set_up(Request(tasks, columns, priors, float(df)), tables)


def with_trials(request: Request, trials: Sources) -> Setup:
    sources = by_task(trials)
    if sources.keys() != request.tasks.keys():
        raise DataError(f"Give the trials as they were fitted, for the tasks {[*request.tasks]}.")
    return _set_up(request, {k: _table(m, sources[k], o) for k, (m, o) in request.tasks.items()})


def _set_up(request: Request, tables: dict[str, pd.DataFrame]) -> Setup:
    names = {str(name) for table in tables.values() for name in table["subject"].unique()}
    subjects = sorted(names, key=lambda name: (natural_order(name), name))
    tasks = [Task(k, m, tables[k], o, subjects) for k, (m, o) in request.tasks.items()]
    _check_size(tasks)
    for task in tasks:
        _check(task)
    request = request._replace(priors=checked_priors(request.priors, _prior_keys(tasks)))
    population = _population(request, tasks, subjects)
    is_estimated = request.options.contaminants is None
    omits = is_estimated and not all(task.problem.trials.answered.all() for task in tasks)
    for task in tasks:
        task.divide(omits)
    return Setup(request, subjects, tasks, Cohort(tasks, len(subjects)), population)


def _table(model: Network, source: Source, options: Options) -> pd.DataFrame:
    table = study_table([model], source, options)
    people = table["subject"].nunique() if "subject" in table else 1
    if people < _FEWEST_PEOPLE:
        raise DataError(
            f"A hierarchical fit needs at least {_FEWEST_PEOPLE} subjects, and these trials have "
            f"{people}. Name their column with subject= (--subject), or use ns.fit."
        )
    return table


def _with_columns(options: Options, table: pd.DataFrame) -> Options:
    for column in {column_named(table, c) for columns in options.vary.values() for c in columns}:
        own = table[column].groupby(table["subject"], observed=True).nunique()
        if own.max() == 1 < table[column].nunique():
            raise ModelError(
                f"Each subject has one value of {column!r}, so nothing can vary by it within "
                f"subjects. Write between={column!r} (--between) instead."
            )
    return with_columns(options, table)


def _check(task: Task) -> None:
    problem = task.problem
    name = problem.design.model.name
    if problem.design.is_simulated:
        raise ModelError(
            f"{name} has only a simulated likelihood, whose noise would distort a posterior. A "
            "hierarchical fit needs an exact one. Fit each subject with ns.fit instead."
        )
    if not task.slots:
        raise ModelError(f"{name} has no free parameter. Name some with free=.")
    problem.refuse_idle_parameters(problem.options.freed)


def _check_size(tasks: list[Task]) -> None:
    if (size := sum(len(task.slots) for task in tasks)) > MOST_SLOTS:
        raise LimitError(
            f"Each person would have {size} parameters, past the limit of {MOST_SLOTS}. Write a "
            "parameter as a formula of a factor, in place of a value for each level."
        )


def _prior_keys(tasks: list[Task]) -> list[str]:
    slots = [(task.label, slot.param, slot.name) for task in tasks for slot in task.slots]
    if tasks[0].problem.options.contaminants is None:
        slots += [(task.label, CONTAMINANTS, CONTAMINANTS) for task in tasks]
    return [key for slot in slots for key in keys_of(*slot)]


def _given_prior(request: Request, task: str, param: str, name: str) -> Prior:
    given = merged(request.priors, keys_of(task, param, name))
    if given.effect and not request.between:
        raise ModelError(f"The prior for {name} has an effect, but no between= does.")
    return given


def _population(request: Request, tasks: list[Task], subjects: list[str]) -> Population:
    names, params, priors, shares = [], [], [], []
    for task in tasks:
        for slot in task.slots:
            given = _given_prior(request, task.label, slot.param, slot.name)
            if given.contrast and slot.name == slot.param:
                raise ModelError(f"The prior for {slot.name} has a contrast, but it does not vary.")
            names.append(prefixed(task.label, slot.name))
            params.append(prefixed(task.label, slot.param))
            own_columns = several(task.model.declared[slot.param].by or ())
            is_varied = slot.name != slot.param and task.free[slot.param] != own_columns
            priors.append(slot_prior(slot, given, is_varied))
        shares.append(share_prior(_given_prior(request, task.label, CONTAMINANTS, CONTAMINANTS)))
    between = between_of([task.table for task in tasks], request.between, subjects)
    return Population(names, params, priors, between, request.correlation_df, np.array(shares))
