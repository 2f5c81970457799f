"""Finding each trial's condition from its stimuli, in a fit by response.

A response is counted by its role: it names the target, or the distractor, or neither. So if a model
treats its responses alike, one condition stands for all the displays of its kind.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..catalogue import with_choices
from ..data import NONE, Source, Stimuli, as_trials, stimuli_of, stimulus_columns
from ..data.spelling import key
from ..engine import response_of
from ..errors import DataError, ModelError
from ..model import Condition, Network, response_classes
from ..notes import note
from ..results.checks import ModelLike, checked_model
from .observations import NO_RESPONSE, by_role, meaning_of

CONGRUENT, INCONGRUENT, NEUTRAL = KINDS = "congruent", "incongruent", "neutral"

_ROLE_NAMES = "target", "upper"  # A model that calls the right response so is written by role.


class Displays(NamedTuple):
    conditions: np.ndarray  # The name of the model's condition for each trial.
    shown: np.ndarray  # The name under which tables show it.
    outcomes: Integers  # Its response's place `by_role`, or NO_RESPONSE.
    choices: list[str]  # The model's responses that a person could give.


def for_stimuli(
    models: Sequence[ModelLike], source: Source, by_response: bool | Mapping[str, str]
) -> tuple[list[Network], Source]:
    """The models with as many choices as the trials have, and the trials, so as to read them once.

    Whatever fits by response calls this first, on all the subjects together.
    """
    networks = list(map(checked_model, models))
    if by_response is False:
        return networks, source
    table = as_trials(source)
    try:
        stimuli = stimuli_of(table, meaning_of(by_response))
    except DataError:  # If a model needs the stimuli, laying it out raises this again.
        if any(has_distractors(with_choices(model, ["a", "b"])) for model in networks):
            raise
        return networks, table
    if stimuli is None or len(stimuli.choices) < 2:
        return networks, table
    networks = [with_choices(model, stimuli.choices) for model in networks]
    unknown = int(((stimuli.responses == NONE) & table["rt"].notna()).sum())
    if unknown and any(map(has_distractors, networks)):
        note(
            f"In {unknown:,} of {len(table):,} trials the response is none of "
            f"{', '.join(stimuli.choices)}. They count as trials with no response."
        )
    return networks, table


def has_distractors(model: Network) -> bool:
    return any(each.distractor is not None for each in model.conditions.values())


def kind_of(target: object, distractor: object) -> str:
    return NEUTRAL if distractor is None else CONGRUENT if distractor == target else INCONGRUENT


def displays_of(
    model: Network, table: pd.DataFrame, by_response: bool | Mapping[str, str]
) -> Displays | None:
    """None unless responses are fitted, the trials give their stimuli and the model takes them."""
    if by_response is False or not has_distractors(model) or not stimulus_columns(table):
        return None
    matcher = _Matcher(model, table, meaning_of(by_response))
    stimuli, labels = matcher.stimuli, table["condition"].to_numpy(str)
    label_codes, label_names = pd.factorize(labels)
    keys = np.stack([label_codes, stimuli.targets, stimuli.distractors])
    displays, codes = np.unique(keys, axis=1, return_inverse=True)
    found = [matcher.match(str(label_names[k]), t, d) for k, t, d in displays.T.tolist()]
    conditions, shown, roles = (np.array(each) for each in zip(*found, strict=True))
    codes = codes.ravel()
    outcomes = np.where(stimuli.responses == NONE, NO_RESPONSE, roles[codes, stimuli.responses])
    return Displays(conditions[codes], shown[codes], outcomes, matcher.choices)


class _Matcher:
    """A model's conditions for some trials. Its `choices` are in the order of the stimuli's."""

    def __init__(self, model: Network, table: pd.DataFrame, meaning: dict[str, str] | None) -> None:
        self._model, self._conditions = model, model.structure.conditions
        self._classes = _classes(model, table)
        stimuli = _stimuli(table, meaning)
        own = {key(name): name for name in self._classes}
        self._is_named = all(key(name) in own for name in stimuli.choices)
        conflicts = [each for each in self._conditions if each.distractor is not None]
        seeds = {own[key(n)] for n in stimuli.choices} if self._is_named else {conflicts[0].correct}
        seeds |= {each.distractor for each in conflicts if each.correct in seeds}
        classes = {self._classes[str(name)] for name in seeds}
        self.choices = [name for name, number in self._classes.items() if number in classes]
        if self._is_named:  # The model may have choices that these trials never call for.
            stimuli = _stimuli(table, meaning, self.choices)
            self.choices = stimuli.choices
        elif len(stimuli.choices) != len(self.choices):
            raise ModelError(
                f"The trials have the choices {', '.join(stimuli.choices)}, but {model.name} has "
                f"{', '.join(self.choices)}. Build it with the trials' choices, as in "
                f"ns.load(NAME, colours={stimuli.choices}), before you change it in other ways."
            )
        self._is_symmetric, self.stimuli = len(classes) == 1, stimuli
        if (stimuli.distractors == NONE).all() and (table["condition"] != NEUTRAL).any():
            target, distractor = stimulus_columns(table) or ("", "")
            raise DataError(
                f"No value of {distractor!r} is one of {target!r} ({', '.join(stimuli.choices)}), "
                "so every trial would be neutral. Give both columns the same labels."
            )

    def match(self, label: str, target: int, distractor: int) -> tuple[str, str, list[int]]:
        """A display's condition, its name in tables, and the place of each choice by role."""
        pair = self.choices[target], None if distractor == NONE else self.choices[distractor]
        kind, names = kind_of(*pair), self.stimuli.choices
        lure = (
            "a neutral distractor" if distractor == NONE else f"the distractor {names[distractor]}"
        )
        display = f"the target {names[target]} with {lure}"
        usable = [
            c for c in self._conditions if {c.correct, c.distractor or c.correct} <= {*self.choices}
        ]
        alike = [c for c in usable if kind_of(c.correct, c.distractor) == kind]
        named = [c for c in alike if c.name == label]
        if not named and label != kind and label in (*KINDS, *self._model.conditions):
            if label in KINDS or any(c.name == label and c.distractor for c in usable):
                raise DataError(f"Some trials are labelled {label!r}, but {display} is {kind}.")
            raise ModelError(
                f"Trials in {label!r} show {display}, but in {self._model.name} that condition is "
                f"not {kind}. Give it correct= and distractor= where it is declared."
            )
        if not alike:
            raise ModelError(
                f"{self._model.name} has no {kind} condition, which it needs for {display}. Add "
                "one with correct= and, unless it is neutral, distractor=. Or leave them out."
            )
        exact = [c for c in alike if self._is_named and (c.correct, c.distractor) == pair]
        chosen, *others = named or [c for c in alike if c.name == kind] or exact or alike
        if others and (exact or self._is_symmetric):
            raise ModelError(
                f"In {self._model.name}, both {chosen.name!r} and {others[0].name!r} could stand "
                f"for {display}. Name the right one in the trials' `condition`. For a fitted "
                "model, fit.relabel(trials) does that."
            )
        if not self._is_symmetric and chosen not in exact:
            raise ModelError(self._asymmetry(chosen, display))
        order = by_role(self.choices, *pair)
        return chosen.name, label if named else kind, [order.index(c) for c in self.choices]

    def _asymmetry(self, condition: Condition, display: str) -> str:
        return (
            f"{self._model.name} does not treat {', '.join(self.choices)} alike, so its condition "
            f"{condition.name!r} cannot stand for {display}. Name its responses as the data do, "
            f"and in place of {condition.name!r} declare a condition for each display."
        )


def _stimuli(
    table: pd.DataFrame, meaning: dict[str, str] | None, known: Sequence[str] = ()
) -> Stimuli:
    stimuli = stimuli_of(table, meaning, known)
    assert stimuli is not None
    return stimuli


def _classes(model: Network, table: pd.DataFrame) -> dict[str, int]:
    """A number for each response, shared by those that may stand for each other."""
    structure, names = model.structure, response_of(model.structure).names
    if {each.correct for each in structure.conditions} <= {*_ROLE_NAMES}:
        return dict.fromkeys(names, 0)
    given = {name for each in structure.conditions for name in each.values}
    shown = {
        name: model.values.get(name)
        for name in structure.inputs
        if model.is_factor(name) and (name in given or name not in table)
    }
    return structure.cached(
        ("response classes", *shown.items()), lambda: response_classes(structure, shown)
    )
