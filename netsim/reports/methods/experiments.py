"""The methods of canned experiments, from the models that they were seen to run."""

from collections.abc import Mapping
from typing import Any

from ...results.usage import Use
from . import models
from .draft import Draft, listing
from .paragraph import Methods


def of_experiments(
    settings: Mapping[str, Mapping[str, Any]], uses: Mapping[str, Use], own: Methods | None
) -> Methods:
    """`settings` holds every option of each experiment, by its name. `own` is what they said."""
    draft = Draft()
    runs = [name + _options(own) for name, own in settings.items()]
    draft.add(f"We ran netsim's canned experiment{'s' * (len(runs) > 1)} {listing(runs)}.")
    if networks := {label: use.model for label, use in uses.items()}:
        draft.add(f"{'They' if len(runs) > 1 else 'It'} used {models.introduced(draft, networks)}.")
    models.add_notes(draft, networks)
    draft.add_for_each({label: _use(draft, use) for label, use in uses.items()})
    if own:
        draft.add(own.text)
        draft.cite(*own.references)
    return draft.finished()


def _options(options: Mapping[str, Any]) -> str:
    given = [f"{name} = {value}" for name, value in options.items() if value is not None]
    return f" ({', '.join(given)})" * bool(given)


def _use(draft: Draft, use: Use) -> list[str]:
    is_published = use.model.citation is not None and not use.model.citation.is_adapted
    return [
        "Variants with another structure were run too." * (use.was_adapted and is_published),
        *(models.solved(draft, use.model, how) for how in sorted(use.solved)),
        "Single trials were simulated." * use.gave_trials,
    ]
