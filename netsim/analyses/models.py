"""The models that are set beside each other: their labels, options and conditions."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from ..errors import ModelError, unknown
from ..inference.options import Options, several
from ..inference.result import Fit, Fits
from ..inference.spread import (
    GAMMA_SHAPE,
    NAME_BY_KIND,
    SPREADS,
    UNIFORM,
    names_a_spread,
    shapes_of,
    with_one_spread,
)
from ..model import DEFAULT, Network
from ..results.checks import ModelLike, checked_model

Models: TypeAlias = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]
"""Models or their names. A mapping gives each a label."""

Candidate: TypeAlias = tuple[Network, Options]
T = TypeVar("T")

_USUAL_CONDITIONS = ["congruent", "incongruent"]


def labelled(models: Models) -> dict[str, Network]:
    """The models by label."""
    given = [(label, checked_model(model)) for label, model in listed(models)]
    return numbered((model.name if label is None else label, model) for label, model in given)


def listed(models: Any) -> list[tuple[str | None, Any]]:
    """One entry or several, each with its label if it was given one."""
    if isinstance(models, Mapping) and not isinstance(models, Fits):
        entries: list[tuple[str | None, Any]] = [(str(k), model) for k, model in models.items()]
    elif isinstance(models, str | Fit | Fits) or not isinstance(models, Iterable):
        entries = [(None, models)]
    else:
        entries = [(None, model) for model in models]
    if not entries:
        raise ModelError("Give at least one model.")
    return entries


def numbered(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    """By name, with a number after a name that repeats."""
    found: dict[str, T] = {}
    for name, each in named:
        label, number = name, 1
        while label in found:
            label = f"{name} {(number := number + 1)}"
        found[label] = each
    return found


def shared_out(options: Options, models: Mapping[str, Network]) -> dict[str, Options]:
    """Each model's options, without the parameters that it lacks. Any model can have a spread."""
    own = {
        label: [*options.known_to(model), *SPREADS, GAMMA_SHAPE] for label, model in models.items()
    }
    known = dict.fromkeys(name for names in own.values() for name in names)
    for name in options.named:
        if name not in known:
            raise unknown("parameter", name, known)
    return {label: options.only(names) for label, names in own.items()}


def with_one_shape(
    candidates: Mapping[str, Candidate], fitted: Iterable[list[str]] = ()
) -> dict[str, Candidate]:
    """Each model with one spread of non-decision time, of the same shape unless its options differ.

    Where the models' own shapes differ they all get the uniform one, or that of the `fitted`.
    """
    own = {label: with_one_spread(*each) for label, each in candidates.items()}
    taken = {shape for shapes in fitted for shape in shapes}
    if len(taken.union(*(shapes_of(model, o.freed) for model, o in own.values()))) < 2:
        return own
    name = NAME_BY_KIND.get(min(taken), UNIFORM) if len(taken) == 1 else UNIFORM
    for label, (model, options) in candidates.items():
        if not names_a_spread(model, options):
            own[label] = with_one_spread(model, options.replace(free=[*options.free, name]))
    return own


def shared_conditions(models: Iterable[Network]) -> list[str]:
    """The conditions that all the models have. One with only the default condition suits any."""
    each = [[condition.name for condition in model.structure.conditions] for model in models]
    named = [names for names in each if names != [DEFAULT]] or each
    shared = [name for name in named[0] if all(name in names for names in named)]
    if not shared:
        listing = "; ".join(", ".join(names) for names in named)
        raise ModelError(f"The models have no condition in common: {listing}.")
    return shared


def planned_conditions(models: Iterable[Network], given: str | Iterable[str] | None) -> list[str]:
    """Those of a simulated study: as given, or congruent and incongruent, or else all shared."""
    if given is None:
        shared = shared_conditions(models)
        given = _USUAL_CONDITIONS if set(_USUAL_CONDITIONS) <= set(shared) else shared
    if not (names := list(dict.fromkeys(several(given)))):
        raise ModelError("The list of conditions is empty.")
    return names
