"""Hierarchical fits to and from their files, whose format is in `model.schema`."""

import base64
import os
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ...arrays import Floats
from ...catalogue import network_of
from ...likelihood.observations import meaning_of
from ...model import Network
from ...model.schema import files
from ...model.schema import fit_entries as entries
from ...model.schema.entries import ModelEntry
from ...model.schema.fit_entries import number
from ...model.schema.writing import entry_of
from ..options import Options
from ..procedure import Procedure
from ..remarks import Remark
from .diagnostics import Sample
from .population import Draws
from .priors import Prior, SlotPrior
from .result import GroupFit
from .scales import Scale
from .setup import Request


def save(fit: GroupFit, path: str | os.PathLike[str], overwrite: bool) -> None:
    files.write(entries.FitFile("netsim fit", 2, _entry(fit)), path, overwrite)


def to_json(fit: GroupFit) -> str:
    return files.as_json(entries.FitFile("netsim fit", 2, _entry(fit)))


def _entry(fit: GroupFit) -> entries.GroupEntry:
    request, sample, options = fit.request, fit.sample, fit.request.options
    pairs = zip(
        [*sample.figures.items(), *sample.correlations.items()], sample.diagnostics.T, strict=True
    )
    figures = [
        entries.FigureEntry(names, number(rhat), number(ess), _array_entry(draws))
        for (names, draws), (rhat, ess) in pairs
    ]
    tasks = {
        label: entries.TaskEntry(
            _model_entry(model), _model_entry(fit.typical[label]), own.free, list(own.fix),
            {name: (float(low), float(high)) for name, (low, high) in own.bounds.items()}, own.vary,
            fit.procedures[label].entry(),
        )
        for label, (model, own) in request.tasks.items()
    }  # fmt: skip
    return entries.GroupEntry(
        tasks=tasks,
        contaminants=options.contaminants,
        contaminant_range=_pair(options.contaminant_range),
        min_rt=options.min_rt,
        max_rt=None if options.max_rt is None else number(options.max_rt),
        deadline=None if options.deadline is None else number(options.deadline),
        by_response=meaning_of(options.by_response) or bool(options.by_response),
        seed=options.seed,
        between=request.between,
        reference=fit.reference,
        strides=fit.strides,
        priors={
            name: entries.PriorEntry(_pair(p.centre), p.spread, p.effect, p.contrast, p.scale)
            for name, p in request.priors.items()
        },
        correlation_df=request.correlation_df,
        slots={name: _slot_entry(prior) for name, prior in fit.slot_priors.items()},
        subjects=fit.subjects,
        trials=fit.trial_count,
        data_digest=fit.data_digest,
        design_digest=fit.design_digest,
        is_prior=fit.is_prior,
        converged=fit.converged,
        iterations=sample.iterations,
        remarks=[entries.RemarkEntry(*remark) for remark in fit.remarks],
        figures=figures[: len(sample.figures)],
        correlations=figures[len(sample.figures) :],
        people=[
            entries.PersonEntry(
                subject, name, (number(mean), number(sd), number(low), number(high))
            )
            for subject, name, mean, sd, low, high in fit.people().itertuples(index=False)
        ],
        draws={name: _array_entry(array) for name, array in sample.draws._asdict().items()},
    )


def group_of(entry: entries.GroupEntry, version: int) -> GroupFit:
    shared = Options(
        contaminants=entry.contaminants,
        contaminant_range=entry.contaminant_range,
        min_rt=entry.min_rt,
        max_rt=None if entry.max_rt is None else float(entry.max_rt),
        deadline=None if entry.deadline is None else float(entry.deadline),
        by_response=entry.by_response,
        seed=entry.seed,
    )
    tasks = {
        label: (
            network_of(own.model, version),
            shared.replace(
                free=own.free, fix=dict.fromkeys(own.fix), bounds=own.bounds, vary=own.vary
            ),
        )
        for label, own in entry.tasks.items()
    }
    priors = {name: Prior(**msgspec.structs.asdict(own)) for name, own in entry.priors.items()}
    sample = Sample(
        Draws(**{name: _array(own) for name, own in entry.draws.items()}),
        {own.names: _array(own.draws) for own in entry.figures},
        {own.names: _array(own.draws) for own in entry.correlations},
        np.array(
            [(float(own.rhat), float(own.ess)) for own in entry.figures + entry.correlations]
        ).T,
        entry.iterations,
    )
    people = [(own.subject, own.parameter, *map(float, own.summary)) for own in entry.people]
    return GroupFit(
        request=Request(tasks, entry.between, priors, entry.correlation_df),
        sample=sample,
        slot_priors={name: _slot_prior(own) for name, own in entry.slots.items()},
        subjects=entry.subjects,
        typical={label: network_of(own.typical, version) for label, own in entry.tasks.items()},
        trial_count=entry.trials,
        data_digest=entry.data_digest,
        design_digest=entry.design_digest,
        converged=entry.converged,
        remarks=[Remark(own.kind, own.text, own.summary) for own in entry.remarks],
        procedures={k: Procedure.of_entry(own.procedure) for k, own in entry.tasks.items()},
        reference=entry.reference,
        strides=entry.strides,
        is_prior=entry.is_prior,
        _people=pd.DataFrame(people, columns=["subject", "parameter", "mean", "sd", "low", "high"]),
    )


def _slot_entry(prior: SlotPrior) -> entries.SlotPriorEntry:
    name, floor, ceiling = prior.scale
    return entries.SlotPriorEntry(name, (number(floor), number(ceiling)), *prior[1:])


def _slot_prior(entry: entries.SlotPriorEntry) -> SlotPrior:
    scale = Scale(entry.scale, float(entry.ends[0]), float(entry.ends[1]))
    return SlotPrior(scale, entry.mean, entry.sd, entry.spread, entry.effect, entry.contrast)


def _model_entry(model: Network) -> ModelEntry:
    return entry_of(model.freeze(), model.saved_as)


def _pair(ends: Any) -> tuple[float, float] | None:
    return None if ends is None else (float(ends[0]), float(ends[1]))


def _array_entry(array: Floats) -> entries.ArrayEntry:
    kind: Any = "<f4" if array.dtype == np.float32 else "<f8"
    data = base64.b64encode(array.astype(kind).tobytes()).decode()
    return entries.ArrayEntry(list(array.shape), kind, data)


def _array(entry: entries.ArrayEntry) -> Floats:
    return np.frombuffer(base64.b64decode(entry.data, validate=True), entry.type).reshape(
        entry.shape
    )
