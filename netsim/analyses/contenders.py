"""The models that are set beside each other."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ..catalogue import load
from ..errors import ModelError, unknown
from ..inference.freedom import Freedom
from ..model import DEFAULT, Network
from ..results.checks import checked_model

Models: TypeAlias = str | Network | Iterable[str | Network] | Mapping[str, str | Network]
"""Models or their names. A mapping gives each a label."""


def labelled(models: Models) -> dict[str, Network]:
    """The models by label. Two with the same name are numbered."""
    if isinstance(models, Mapping):
        given = [(str(label), _loaded(model)) for label, model in models.items()]
    else:
        listed = [models] if isinstance(models, str | Network) else models
        given = [(model.name, model) for model in map(_loaded, listed)]
    found: dict[str, Network] = {}
    for name, model in given:
        label, number = name, 1
        while label in found:
            label = f"{name} {(number := number + 1)}"
        found[label] = model
    if not found:
        raise ModelError("Give at least one model.")
    return found


def _loaded(model: str | Network) -> Network:
    return load(model) if isinstance(model, str) else checked_model(model)


def check_names(freedom: Freedom, models: Iterable[Network]) -> None:
    """Each parameter that an option names must belong to at least one of the models."""
    known = dict.fromkeys(name for model in models for name in freedom.known_to(model))
    for name in freedom.names:
        if name not in known:
            raise unknown("parameter", name, known)


def shared_conditions(models: Iterable[Network]) -> list[str]:
    """The conditions that all the models have. One with only the default condition suits any."""
    each = [[condition.name for condition in model.structure.conditions] for model in models]
    named = [names for names in each if names != [DEFAULT]] or each
    shared = [name for name in named[0] if all(name in names for names in named)]
    if not shared:
        listed = "; ".join(", ".join(names) for names in named)
        raise ModelError(f"The models have no condition in common: {listed}.")
    return shared
