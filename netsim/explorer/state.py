"""What the user has chosen. Each action makes a new state, so one that fails loses nothing."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import pandas as pd

from ..analyses.mimicry import Mimic, timed
from ..data import Source, as_trials, with_conditions
from ..errors import DataError, ModelError
from ..inference.options import FitOptions, Options
from ..inference.result import Fit
from ..inference.subjects import by_subject
from ..limits import DRAWN_ELEMENTS, check_limit
from ..model import Network
from ..model.parts.responses import Settling
from ..results.prediction import Prediction
from ..results.summaries import Observed

MOST_CONDITIONS = 6  # At once. More would crowd the charts, and slow a simulated model.
_USUAL_FACTOR = 1.0


class Fitted(NamedTuple):
    fit: Fit
    subject: str


class Mimicked(NamedTuple):
    """`network` is the model as it stood when the mimic was fitted to it."""

    name: str
    mimic: Mimic
    prediction: Prediction
    network: Network


@dataclass(frozen=True)
class State:
    """One moment of an exploration.

    Attributes:
        start: The model as it was opened.
        base: That, or the last fit. The sliders change it.
        clock: What the network's own time counts, even once its RTs are put in seconds.
        factors: A value for each factor that only data could give.
        subjects: Each subject's trials, if any were given.
        changes: The value of each slider that has been moved.
        before: For a model with memory, the condition of the trial before. None is any.
        followed: The module and the number of a unit that was clicked.
    """

    start: Network
    base: Network
    clock: str
    condition: str
    factors: Mapping[str, float]
    subjects: Mapping[str, pd.DataFrame]
    subject: str | None
    options: FitOptions
    changes: Mapping[str, float] = field(default_factory=dict)
    before: str | None = None
    seed: int = 0
    followed: tuple[str, int] | None = None
    fitted: Fitted | None = None
    mimicked: Mimicked | None = None

    @cached_property
    def model(self) -> Network:
        """The model as changed."""
        return self.base.set(**{k: v for k, v in self.changes.items() if k not in self.factors})

    @cached_property
    def runnable(self) -> Network:
        """The model with its factors held at their sliders' values."""
        return self.model.set(**{k: self.changes.get(k, v) for k, v in self.factors.items()})

    @property
    def conditions(self) -> list[str]:
        return [condition.name for condition in self.base.select(None)]

    @property
    def neighbours(self) -> list[str]:
        """The conditions that are drawn together with the chosen one."""
        first = self.conditions.index(self.condition) // MOST_CONDITIONS * MOST_CONDITIONS
        return self.conditions[first : first + MOST_CONDITIONS]

    @property
    def is_at_fit(self) -> bool:
        """Whether the model is just as it was fitted to the subject on show."""
        return self.fitted is not None and self.fitted.subject == self.subject and not self.changes

    def observed(self) -> Observed | None:
        """The subject's trials, under the model's names for their conditions."""
        if self.subject is None or self.before is not None:
            return None
        trials = self.subjects[self.subject]
        return Observed(trials if self.fitted is None else self.fitted.fit.relabel(trials))

    def on(self, base: Network, fitted: Fitted | None) -> Self:
        """The state with every slider at rest on another model, whose conditions may differ."""
        names = [condition.name for condition in base.select(None)]
        split = (name for name in names if name.startswith(f"{self.condition}, "))
        return dataclasses.replace(
            self,
            base=base,
            fitted=fitted,
            changes={},
            condition=self.condition if self.condition in names else next(split, names[0]),
            before=self.before if self.before in names else None,
            followed=self.followed if base.structure.size == self.base.structure.size else None,
        )


def opened(model: Network, trials: Source | None, options: FitOptions) -> State:
    check_limit("elements to draw", model.structure.size, DRAWN_ELEMENTS)
    Options.of(options)  # A mistake shows now, and not when the button is pressed.
    # A network that settles counts only the steps that changed it, and a playback counts them all.
    clock = "steps" if isinstance(model.response, Settling) and model.unit != "s" else model.unit
    table, subjects = pd.DataFrame(), {}
    first = model.select(None)[0].name
    if trials is not None:
        model, table = _matched(model, as_trials(trials))
        subjects, present = by_subject(table), set(table["condition"])
        first = next(each.name for each in model.select(None) if each.name in present)
    elif options:
        raise ModelError(f"{next(iter(options))} is an option of the fit, so give trials too.")
    subject = next(iter(subjects), None)
    return State(model, model, clock, first, _factors(model, table), subjects, subject, options)


def _matched(model: Network, table: pd.DataFrame) -> tuple[Network, pd.DataFrame]:
    """The model in seconds, and both with the same names for their conditions."""
    if model.response is None:
        raise ModelError(f"{model.name} has no response rule, so it predicts no trials.")
    model, known = timed(model), [each.name for each in model.select(None)]
    if not model.suits_any_condition:
        table = with_conditions(table, known)
    present = [str(name) for name in table["condition"].drop_duplicates().sort_values()]
    if model.suits_any_condition:
        usual = model.select(None)[0]
        model = model.with_conditions(dataclasses.replace(usual, name=name) for name in present)
    elif not set(known) & set(present):
        raise DataError(
            f"{model.name} has the conditions {', '.join(known)}, but the trials have "
            f"{', '.join(present)}. Rename them with labels= (--labels OLD=NEW)."
        )
    return model, table


def _factors(model: Network, table: pd.DataFrame) -> dict[str, float]:
    """Those with no value, each at its median in the data."""
    structure, medians = model.structure, table.median(numeric_only=True).dropna()
    given = {*model.values, *(memory.name for memory in structure.memories)}
    given |= {name for condition in structure.conditions for name in condition.values}
    lacking = (name for name in structure.inputs if name not in given)
    return {name: float(medians.get(name, _USUAL_FACTOR)) for name in lacking}
