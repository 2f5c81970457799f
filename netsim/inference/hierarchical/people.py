"""What the draws say of single people and single trials."""

import hashlib
import math

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ...likelihood.observations import label
from ...limits import RECORDED_VALUES, check_limit
from ...model import Network
from .cohort import log_densities
from .diagnostics import summary
from .population import Draws
from .priors import CONTAMINANTS, prefixed
from .quantities import Reader
from .setup import Setup

_DRAWS_AT_ONCE = 16


def fitted_trials(setup: Setup) -> pd.DataFrame:
    tables = {
        task.label: task.table.iloc[np.concatenate([block.rows for block in task.blocks])]
        for task in setup.tasks
    }
    if "" in tables:
        return tables[""]
    return pd.concat([table.assign(task=label) for label, table in tables.items()])


def data_digest(setup: Setup) -> str:
    """Of what each person did, in order. Fits that share it can be compared trial by trial."""
    digest = hashlib.sha256("\n".join(setup.subjects).encode())
    for block, *_ in setup.cohort.parts:
        trials = block.trials
        arrays = block.people[block.owners], trials.outcomes, np.nan_to_num(trials.rts, nan=-1)
        for array in (*arrays, trials.low, trials.high):
            digest.update(array.astype("<f8").tobytes())
    return digest.hexdigest()[:16]


def design_digest(setup: Setup) -> str:
    """Of what the model reads about each person and each trial."""
    digest = hashlib.sha256(setup.population.predictors.round(9).astype("<f8").tobytes())
    for task in setup.tasks:
        for column in task.problem.design.columns:
            codes, levels = pd.factorize(task.table[column])
            digest.update(codes.astype("<i8").tobytes() + "\n".join(map(label, levels)).encode())
    return digest.hexdigest()[:16]


def people_table(setup: Setup, draws: Draws) -> pd.DataFrame:
    """A person who did not do a task has values there too, from the group and their other tasks."""
    readers, cohort = [Reader(setup, number) for number in range(len(setup.tasks))], setup.cohort
    columns: dict[str, list[object]] = {"subject": [], "parameter": []}
    for person, subject in enumerate(setup.subjects):
        latent = draws.people[:, :, person].reshape(-1, draws.people.shape[-1]).astype(float)
        own = {n: x for read in readers for n, x in zip(read.names, read(latent).T, strict=True)}
        for sitting in np.flatnonzero(cohort.person_of == person)[: draws.contamination.size]:
            name = prefixed(setup.tasks[cohort.task_of[sitting]].label, CONTAMINANTS)
            own[name] = draws.shares[:, :, sitting].sum(axis=-1).ravel()
        columns["subject"] += [subject] * len(own)
        columns["parameter"] += own
        for name, values in summary(np.array(list(own.values()))).items():
            columns.setdefault(name, []).extend(values)
    return pd.DataFrame(columns)


def model_of(setup: Setup, draws: Draws, person: int | None, task: int) -> Network:
    """At the median of the draws. With no person, it is the typical one."""
    reference, read = setup.population.between.reference, Reader(setup, task)
    latent = reference @ draws.coefficients if person is None else draws.people[:, :, person]
    values = setup.population.to_values(np.median(latent.astype(float), axis=(0, 1)))
    return read.task.problem.design.model_at(values[read.columns])


def log_likelihood(setup: Setup, draws: Draws, which: Integers) -> Floats:
    """As [chain, draw, trial], for these draws of each chain."""
    cohort, shape = setup.cohort, (len(draws.people), len(which), len(setup.cohort.sitting_of))
    check_limit("log likelihoods", math.prod(shape), RECORDED_VALUES)
    logs = np.empty(shape)
    for chain, own in enumerate(logs):
        for at in range(0, len(which), _DRAWS_AT_ONCE):
            some = chain, which[at : at + _DRAWS_AT_ONCE]
            densities = cohort.densities(
                setup.population.to_values(draws.people[some].astype(float))
            )
            for k, shares in enumerate(draws.shares[some].astype(float)):
                own[at + k] = log_densities(densities[k], cohort.mixture(shares))
    return logs
