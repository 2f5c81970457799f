"""Fits to and from their files, whose format is in `model.schema`."""

import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..catalogue import network_of
from ..errors import DataError, ModelError
from ..model import DEFAULT, Network
from ..model.schema import files
from ..model.schema import fit_entries as entries
from ..model.schema.fit_entries import number
from ..model.schema.writing import entry_of
from ..notes import note
from ..results.checks import ModelLike, checked_model
from .intervals.estimates import Estimate
from .misfit import Measure, Misfit
from .procedure import Procedure
from .remarks import Remark
from .result import Fit, Fits

if TYPE_CHECKING:
    from .hierarchical.result import GroupFit


def to_json(fits: Fit | Fits) -> str:
    return files.as_json(_file_of(fits))


def save(fits: Fit | Fits, path: str | os.PathLike[str], overwrite: bool) -> None:
    files.write(_file_of(fits), path, overwrite)


def load_fit(
    path: str | os.PathLike[str], model: ModelLike | None = None
) -> "Fit | Fits | GroupFit":
    """Read the `Fit`, `Fits` or `GroupFit` that `save` wrote. No code in the file is run.

    Args:
        path: The JSON file, or the folder of a report that holds one as `fit.json`.
        model: The original model. It is needed only to predict from a model whose conditions
            draw their starting states with a Python function.
    """
    original = None if model is None else checked_model(model)
    if (inside := Path(path).expanduser() / "fit.json").is_file():
        path = inside
    with files.blaming(path, "fit"):
        content, version = files.read(path)
        if not isinstance(content, entries.FitFile):
            raise DataError("It holds a model, which ns.load reads.")
        if isinstance(content.result, entries.FitEntry):
            return _fit(content.result, version, original)
        if isinstance(content.result, entries.GroupEntry):
            from .hierarchical.saving import group_of

            return group_of(content.result, version)
        return Fits(
            {
                name: _fit(each, version, original)
                if isinstance(each, entries.FitEntry)
                else each.reason
                for name, each in content.result.subjects.items()
            }
        )


def _file_of(fits: Fit | Fits) -> entries.FitFile:
    each_fit = [fits] if isinstance(fits, Fit) else fits.values()
    if any(fit.model.freeze().starts_functions for fit in each_fit):
        note(
            "A file cannot hold the Python function that draws this model's starting states. Keep "
            "the code: to predict from the saved fit, you will need ns.load_fit(path, model)."
        )
    if isinstance(fits, Fit):
        return entries.FitFile("netsim fit", 2, _entry(fits))
    subjects = {
        name: _entry(each) if isinstance(each, Fit) else entries.FailureEntry(each)
        for name, each in fits.outcomes.items()
    }
    return entries.FitFile("netsim fit", 2, entries.SubjectsEntry(subjects))


def _entry(fit: Fit) -> entries.FitEntry:
    return entries.FitEntry(
        params=fit.params,
        estimates={k: entries.EstimateEntry(*map(number, e)) for k, e in fit.estimates.items()},
        loglik=number(fit.loglik),
        loglik_se=number(fit.loglik_se),
        statistic=None if fit.statistic is None else number(fit.statistic),
        contaminants=fit.contaminants,
        free=fit.free,
        trials=fit.trials,
        method=fit.method,  # type: ignore[arg-type]
        solver=fit.solver,
        intervals=fit.intervals,
        converged=fit.converged,
        remarks=[entries.RemarkEntry(r.kind, r.text, r.summary) for r in fit.remarks],
        columns=fit.columns,
        responses=fit.responses,
        misfit=None if fit.misfit is None else _misfit_entry(fit.misfit),
        truncation={k: (number(low), number(high)) for k, (low, high) in fit.truncation.items()},
        spread=fit.spread,
        data_digest=fit.data_digest,
        traits={k: number(x) if isinstance(x, float) else x for k, x in fit.traits.items()},
        model=entry_of(fit.model.freeze(), fit.model.saved_as),
        procedure=fit.procedure.entry() if fit.procedure else None,
    )


def _fit(entry: entries.FitEntry, version: int, original: Network | None) -> Fit:
    model = network_of(entry.model, version)
    return Fit(
        model=model if original is None else _with_starts_of(original, model),
        params=entry.params,
        estimates={
            name: Estimate(float(e.value), float(e.se), float(e.low), float(e.high))
            for name, e in entry.estimates.items()
        },
        loglik=float(entry.loglik),
        loglik_se=float(entry.loglik_se),
        statistic=None if entry.statistic is None else float(entry.statistic),
        contaminants=entry.contaminants,
        free=entry.free,
        trials=entry.trials,
        method=entry.method,
        solver=entry.solver,
        intervals=entry.intervals,
        converged=entry.converged,
        remarks=[Remark(kind=r.kind, text=r.text, summary=r.summary) for r in entry.remarks],
        columns=entry.columns,
        responses=entry.responses,
        misfit=None if entry.misfit is None else _misfit(entry.misfit),
        truncation={k: (float(low), float(high)) for k, (low, high) in entry.truncation.items()},
        spread=entry.spread,
        data_digest=entry.data_digest,
        traits=entry.traits,
        procedure=Procedure.of_entry(entry.procedure) if entry.procedure else None,
    )


def _misfit_entry(misfit: Misfit) -> entries.MisfitEntry:
    rows = [
        entries.MeasureEntry(r.condition, r.measure, number(r.observed), number(r.predicted))
        for r in misfit.rows
    ]
    return entries.MisfitEntry(number(misfit.statistic), number(misfit.df), number(misfit.p), rows)


def _misfit(entry: entries.MisfitEntry) -> Misfit:
    rows = [
        Measure(r.condition, r.measure, float(r.observed), float(r.predicted)) for r in entry.rows
    ]
    return Misfit(rows=rows, statistic=float(entry.statistic), df=float(entry.df), p=float(entry.p))


def _with_starts_of(original: Network, model: Network) -> Network:
    """The model with the starts that its file could not hold."""
    conditions = dict(model.conditions)
    for name in model.freeze().starts_functions:
        # A fit may have crossed the condition with other columns, as in "congruent, early".
        candidates = map(original.conditions.get, (name, name.partition(", ")[0], DEFAULT))
        starts = next((each.starts for each in candidates if each), None)
        if starts is None:
            raise ModelError(f"{original.name} has no starts for the fit's condition {name!r}.")
        conditions[name] = dataclasses.replace(conditions[name], starts=starts)
    return model.from_frozen(model.freeze().replace(conditions=conditions))
