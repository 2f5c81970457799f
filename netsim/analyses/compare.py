"""The front door to both kinds of comparison."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack, overload

import pandas as pd

from ..catalogue import names_a_model
from ..data import Source
from ..errors import ModelError, unknown
from ..inference.fit import with_deadline
from ..inference.hierarchical.result import GroupFit
from ..inference.hierarchical.setup import Sources
from ..inference.options import FitOptions, Options, several
from ..inference.result import Fit, Fits
from ..inference.subjects import by_subject, study_table
from ..likelihood.continuous import continuous
from ..likelihood.displays import for_stimuli
from ..model import Network
from ..results.checks import ModelLike, checked_count, checked_model
from ..studies import Study
from .comparison import Comparison
from .groups.comparison import GroupComparison, sampled_alike
from .mimicry import Mimicry, as_mimic, mimicry, timed
from .models import Candidate, listed, numbered, shared_out, with_one_shape
from .on_trials import fit_alike, refuse_unlike, refuse_unlike_spreads

Entry: TypeAlias = ModelLike | tuple[ModelLike, FitOptions] | Fit | Fits
Entries: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry]
GroupFits: TypeAlias = GroupFit | Iterable[GroupFit] | Mapping[str, GroupFit]

_FINISHED = "The fits are finished, so options would do nothing. Give their models."
_USUAL_FOLDS = 5
_OWN_OPTIONS = ("free", "fix", "bounds", "vary", "starts", "simulations")
_FOR_TRIALS = ("contaminants", "contaminant_range", "min_rt", "max_rt", "by_response")


@overload
def compare(  # type: ignore[overload-overlap]  # To mypy, a GroupFit might be a path as well.
    models: GroupFits, target: Sources | None = None
) -> GroupComparison: ...
@overload
def compare(
    models: Entries, target: Source, *, hierarchical: Literal[True],
    between: str | Sequence[str] = (), conditions: Sequence[str] | None = None,
    study: Study | None = None, **options: Unpack[FitOptions],
) -> GroupComparison: ...  # fmt: skip
@overload
def compare(
    models: Entries, target: Network, *, conditions: Sequence[str] | None = None,
    study: Study | None = None, **options: Unpack[FitOptions],
) -> Mimicry: ...  # fmt: skip
@overload
def compare(
    models: Entries, target: pd.DataFrame | None = None, *, conditions: Sequence[str] | None = None,
    folds: int | None = None, study: Study | None = None, **options: Unpack[FitOptions],
) -> Comparison: ...  # fmt: skip
@overload
def compare(
    models: Entries, target: Source, *, conditions: Sequence[str] | None = None,
    folds: int | None = None, study: Study | None = None, **options: Unpack[FitOptions],
) -> Comparison | Mimicry: ...  # fmt: skip
def compare(
    models: Entries | GroupFits,
    target: Any = None,
    *,
    conditions: Sequence[str] | None = None,
    folds: int | None = None,
    hierarchical: bool = False,
    between: str | Sequence[str] = (),
    study: Study | None = None,
    **options: Unpack[FitOptions],
) -> Comparison | Mimicry | GroupComparison:
    """Fit several models to the same trials, or to a network's own response times.

    On trials, every model gets one spread of non-decision time, of the same shape.

    Args:
        models: Models or their names, or finished fits. A pair such as
            `("ddm", {"vary": {"a": "block"}})` gives a model options of its own. A mapping gives
            each a label.
        target: Trials, or the network to imitate. Finished fits need neither.
        conditions: The conditions to use. By default, all of the data's, or all that the network
            shares with every model.
        folds: For trials, the folds of the cross-validation, or 0 for none. By default 5, with
            maximum likelihood.
        hierarchical: Fit each model to all subjects at once, by `ns.hierarchical`.
        between: As in `ns.hierarchical`.
        study: Where the fits run and are saved.
        **options: Those of `ns.fit`. One that names a parameter applies to the models that have it.

    Returns:
        A `Comparison` for trials, a `GroupComparison` for hierarchical fits, and a `Mimicry` for
        a network.
    """
    shared, study = Options.of(options), study or Study()
    conditions = None if conditions is None else several(conditions)
    given = listed([models] if _is_pair(models) else models)
    if any(isinstance(entry, GroupFit) for _, entry in given):
        if options or conditions or folds or between:
            raise ModelError(_FINISHED)
        return _of_group_fits(given, target)
    entries = numbered(_named(*each) for each in given)
    finished = {k: entry for k, entry in entries.items() if isinstance(entry, Fit | Fits)}
    unfitted = {k: entry for k, entry in entries.items() if isinstance(entry, tuple)}
    is_of_a_network = isinstance(target, Network) or names_a_model(target)
    if between and not hierarchical:
        raise ModelError("between is for a comparison with hierarchical=True (--hierarchical).")
    if hierarchical and (is_of_a_network or finished or folds):
        raise ModelError("A hierarchical comparison takes models and trials, and has no folds.")

    if is_of_a_network:
        if shared.method != "ml" or folds or any(getattr(shared, name) for name in _FOR_TRIALS):
            raise ModelError(
                "method, contaminants, folds, min_rt, max_rt and by_response are for trials, not "
                "a network."
            )
        if finished:
            raise ModelError("A finished fit cannot mimic a network. Give its .model.")
        candidates = _candidates({k: (as_mimic(m), o) for k, (m, o) in unfitted.items()}, shared)
        network = with_deadline(timed(checked_model(target)), shared)[0]
        return mimicry(candidates, network, conditions, study)

    if not unfitted and (options or conditions or folds):
        raise ModelError(_FINISHED)
    if unfitted and target is None:
        raise ModelError("Give the trials to fit the models to, or a network for them to mimic.")
    if target is not None:
        sized, target = for_stimuli([m for m, _ in unfitted.values()], target, shared.by_response)
        unfitted = {k: (m, o) for (k, (_, o)), m in zip(unfitted.items(), sized, strict=True)}
    candidates = _candidates({k: (continuous(m), o) for k, (m, o) in unfitted.items()}, shared)
    table = None if target is None else _table(candidates, target, conditions, shared)
    if hierarchical and table is not None:
        return sampled_alike(with_one_shape(candidates), table, several(between), study)
    subject = "all" if table is None else next(iter(by_subject(table)))
    fits = {k: Fits({subject: f}) if isinstance(f, Fit) else f for k, f in finished.items()}
    refuse_unlike_spreads(fits)
    held_out: dict[tuple[str, str], float] = {}
    if candidates and table is not None:
        spreads = [fit.spread for own in fits.values() for fit in own.values()]
        usual = _USUAL_FOLDS * (shared.method == "ml")
        folds = usual if folds is None else checked_count("folds", folds, least=0)
        new, held_out = fit_alike(with_one_shape(candidates, spreads), fits, table, folds, study)
        fits |= new
    refuse_unlike(fits)
    return Comparison({label: fits[label] for label in entries}, held_out, table, folds or 0)


def _of_group_fits(given: list[tuple[str | None, Any]], trials: Sources | None) -> GroupComparison:
    """Saved fits get their `trials` back."""
    if not all(isinstance(entry, GroupFit) for _, entry in given):
        raise ModelError("A hierarchical fit can be compared only with other hierarchical fits.")
    fits = numbered((label or fit.name, fit) for label, fit in given)
    if trials is not None:
        fits = {label: fit.with_trials(trials) for label, fit in fits.items()}
    return GroupComparison(fits)


def _is_pair(entry: Any) -> bool:
    is_two = isinstance(entry, tuple) and len(entry) == 2
    return is_two and isinstance(entry[1], Mapping) and not isinstance(entry[1], Fits)


def _named(label: str | None, entry: Any) -> tuple[str, Fit | Fits | tuple[Network, Options]]:
    """An entry as a finished fit, or as a model with its own options; and its label."""
    if isinstance(entry, Fit | Fits):
        first = entry if isinstance(entry, Fit) else next(iter(entry.values()), None)
        return label or (first.model.name if first else "unfitted"), entry
    model, own = entry if _is_pair(entry) else (entry, {})
    options, model = Options.of(own), checked_model(model)
    for name in own.keys() - set(_OWN_OPTIONS):
        raise ModelError(f"All the models must share {name}, so give it to ns.compare itself.")
    return label or model.name, (model, options)


def _candidates(models: Mapping[str, Candidate], shared: Options) -> dict[str, Candidate]:
    """Each model with the shared options, and over them its own."""
    if not models:
        return {}
    common = shared_out(shared, {label: model for label, (model, _) in models.items()})
    return {k: with_deadline(model, common[k].under(own)) for k, (model, own) in models.items()}


def _table(
    candidates: Mapping[str, Candidate], source: Source, conditions: list[str] | None,
    options: Options,
) -> pd.DataFrame:  # fmt: skip
    table = study_table([model for model, _ in candidates.values()], source, options)
    if conditions is None:
        return table
    for name in set(conditions) - set(table["condition"].unique()):
        raise unknown("condition in the data named", name, table["condition"].unique())
    return table[table["condition"].isin(conditions)]
