"""Turning trials, models, predictions and fits into layers that share their conditions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..catalogue import names_a_model
from ..data import as_trials
from ..errors import ModelError
from ..model import Network
from ..results.checks import checked_model
from ..results.prediction import Prediction, predict
from ..results.summaries import Behaviour, Subjects, conditions_of, is_prediction, subjects_of

_NOTHING_TO_DRAW = (
    "Cannot draw {} as a model. Give a model, a prediction, a fit, or a list or dict of those."
)


@dataclass(frozen=True)
class Layer:
    """The data or one model, subject by subject."""

    label: str
    subjects: Subjects
    unit: str
    is_data: bool = False

    @property
    def conditions(self) -> list[str]:
        return conditions_of(self.subjects)


@dataclass(frozen=True)
class Predicted:
    """A prediction under the figure's names for its conditions."""

    prediction: Prediction
    own_names: Mapping[str, str]

    @property
    def conditions(self) -> list[str]:
        return list(self.own_names)

    def cdf(self, rts: Any, condition: str, correct: bool | None = None) -> Any:
        return self.prediction.cdf(rts, self.own_names[condition], correct)

    def quantiles(self, shares: Any, condition: str, correct: bool | None = None) -> Any:
        return self.prediction.quantiles(shares, self.own_names[condition], correct)

    def lattice(self, condition: str) -> Any:
        """The times at which it can respond, or None if those are continuous."""
        name = self.own_names[condition]
        has_density = self.prediction.solved[name][1].has_density
        return None if has_density else self.prediction.masses(name)[0]


def layers_of(behaviour: Behaviour, models: Any) -> list[Layer]:
    """The behaviour, then each model in the conditions that the behaviour has."""
    overlays = list(labelled(models))
    if are_models(behaviour):
        lowest, *overlays = *labelled(behaviour), *overlays
        first = _model_layer(*lowest, None, Subjects())
        same = {name: name for name in first.conditions}
        layers = [first] + [_model_layer(*each, same, first.subjects) for each in overlays]
    else:
        trials = as_trials(behaviour)
        tables = [relabelled(model, trials) for _, model in overlays]
        shown = max(tables or [trials], key=lambda table: table["condition"].nunique())
        namings, finest = [table["condition"] for table in tables], shown["condition"]
        subjects = subjects_of(shown)
        layers = [Layer("data", subjects, trials.attrs.get("unit", "s"), is_data=True)]
        for (label, model), own, table in zip(overlays, namings, tables, strict=True):
            names = _own_names(label, finest, own)
            layers.append(_model_layer(label, model, names, subjects, table))
    if len(units := {layer.unit for layer in layers}) > 1:
        raise ModelError(f"Times in {' and in '.join(sorted(units))} cannot share an axis.")
    return layers


def network_of(model: Any) -> Network:
    """The model itself, or that of a prediction or a fit."""
    network = checked_model(model) if names_a_model(model) else getattr(model, "model", model)
    if not isinstance(network, Network):
        raise ModelError(f"Expected a model, a prediction or one fit, not {type(model).__name__}.")
    return network


def by_subject(model: Any) -> Mapping[str, Any]:
    """The fits of several subjects come as a mapping. A plain dict holds labels instead."""
    return model if isinstance(model, Mapping) and not isinstance(model, dict) else {"": model}


def are_models(behaviour: Behaviour) -> bool:
    """Whether it is one or more models, predictions or fits, rather than trials."""
    return _is_model(behaviour) or _is_several_models(behaviour)


def _is_model(thing: Any) -> bool:
    parts = by_subject(thing).values()
    return bool(parts) and all(
        names_a_model(part)
        or isinstance(part, Network)
        or isinstance(getattr(part, "model", None), Network)
        for part in parts
    )


def _is_several_models(thing: Any) -> bool:
    parts = list(thing.values()) if isinstance(thing, dict) else thing
    return isinstance(parts, list | tuple) and any(map(_is_model, parts[:1]))


def _name_of(model: Any) -> str:
    return network_of(next(iter(by_subject(model).values()))).name


def labelled(models: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(models, dict):
        given = list(models.items())
    else:
        several = models if isinstance(models, list | tuple) else [models]
        given = [(None, model) for model in several if model is not None]
    for label, model in given:
        if not _is_model(model):
            raise ModelError(_NOTHING_TO_DRAW.format(type(model).__name__))
        model = checked_model(model) if names_a_model(model) else model
        yield _name_of(model) if label is None else str(label), model


def relabelled(model: Any, trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with the model's names for their conditions, and its sense of correct."""
    for each in (model, *by_subject(model).values()):
        if hasattr(each, "relabel"):
            return each.relabel(trials)
    return trials


def _own_names(label: str, shown: pd.Series, own: pd.Series) -> dict[str, str]:
    pairs = pd.DataFrame({"shown": shown.array, "own": own.array}).drop_duplicates()
    if not pairs["shown"].is_unique:
        raise ModelError(
            f"{label} splits the trials by other columns than another model does. Draw them apart."
        )
    return dict(zip(pairs["shown"], pairs["own"], strict=True))


def _order_for(subject: str, trials: pd.DataFrame | None) -> pd.DataFrame | None:
    """That subject's trials, or everyone's for a model that is no one's in particular."""
    if trials is None or "subject" not in trials:
        return trials
    is_own = trials["subject"].astype(str) == subject
    return trials[is_own] if is_own.any() else trials


def _model_layer(
    label: str,
    model: Any,
    own_names: Mapping[str, str] | None,
    beneath: Subjects,
    trials: pd.DataFrame | None = None,
) -> Layer:
    """A fit of several subjects is drawn for those that lie `beneath`, if it has any of them.

    A model with memory is run through the `trials`, in their order.
    """
    parts = {str(subject): part for subject, part in by_subject(model).items()}
    parts = {subject: parts[subject] for subject in beneath if subject in parts} or parts
    subjects = Subjects()
    for subject, part in parts.items():
        network = network_of(part)
        known = part.conditions if is_prediction(part) else [c.name for c in network.select(None)]
        names = {name: name for name in known}
        if own_names is not None:
            shown = beneath[subject].conditions if subject in beneath else conditions_of(beneath)
            names = {name: own_names[name] for name in shown if own_names[name] in known}
        if names:
            order = _order_for(subject, trials) if network.has_memory else None
            wanted = list(names.values())
            prediction = (
                part
                if is_prediction(part)
                else predict(network, wanted, quiet=True, sequence=order)
            )
            subjects[subject] = Predicted(prediction, names)
    if not subjects:
        raise ModelError(
            f"{label} has the conditions {', '.join(known)}, and none is among those to draw: "
            f"{', '.join(conditions_of(beneath))}. Rename the conditions, or fit the model first."
        )
    return Layer(label, subjects, network.unit)
