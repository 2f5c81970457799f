"""A table's trials as a history: in order, with what a memory may read of each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..data import by_person, changes, refuse_disorder
from ..engine import RAN_OUT, History, resets_of, response_of, trial_ends
from ..errors import DataError, ModelError
from ..model import Network, find, formulas
from .design import Design
from .limits import IS_GUESSED
from .observations import NO_RESPONSE, Observations


def history_of(
    design: Design, table: pd.DataFrame, trials: Observations, covariates: Sequence[str]
) -> tuple[History, Integers]:
    """The history of all the rows, trimmed ones too, and each row's place in it."""
    model = design.model
    order, is_first = by_person(table)
    resets = [is_first | changes(table, columns, order) for columns in resets_of(model.structure)]
    if model.has_memory:
        _refuse_unknowable(design)
        refuse_disorder(table, np.all(resets, axis=0))
    # A trial with no response ended at its deadline, or at least lasted as long as any other.
    ends = np.fmin(trials.deadlines, np.nanmax(trials.rts, initial=0))
    ends = np.where(np.isfinite(trials.deadlines), trials.deadlines, ends)
    outcomes = trials.outcomes
    if model.has_memory and IS_GUESSED in table:
        # With no deadline on record, a trial with no response ran as long as the model lets it.
        longest = _trial_ends(design)[trials.cells]
        ran_out = table[IS_GUESSED].to_numpy() & ~trials.answered & np.isfinite(longest)
        ends, outcomes = np.where(ran_out, longest, ends), np.where(ran_out, RAN_OUT, outcomes)
    correct = table["correct"].to_numpy() & (trials.answered | np.isnan(trials.rts))
    facts = [_responses(design, trials), correct, np.where(trials.answered, trials.rts, ends)]
    facts += [_numbers(table, name) for name in covariates]
    history = History.of(
        trials.cells[order], outcomes[order], np.array(facts, float).T[order], resets
    )
    return history, np.argsort(order)


def _trial_ends(design: Design) -> Floats:
    """By cell, the RT at which the model gives up at its own values, or infinity."""
    rows = np.nan_to_num(design.rows(design.slots.start[None]), nan=1.0)  # Any covariate is NaN.
    pairs = zip(design.conditions, rows, strict=True)
    return np.concatenate([trial_ends(design.model.structure, *pair) for pair in pairs])


def _numbers(table: pd.DataFrame, column: str) -> Floats:
    if blanks := table[column].isna().sum():
        raise DataError(f"The column {column!r} is blank in {blanks:,} trials.")
    numbers: Floats = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    for value in table[column][~np.isfinite(numbers)]:
        raise DataError(f"The model reads {column!r} as a number, but it holds {str(value)!r}.")
    return numbers


def _responses(design: Design, trials: Observations) -> Integers:
    """Each trial's response by its number in the model, as far as the updates need to know it."""
    if design.coding != "accuracy" or not _reads_choices(design.model):
        return trials.outcomes
    names = response_of(design.model.structure).names
    right = np.array([names.index(str(each.correct)) for each in design.conditions])[trials.cells]
    return np.where(trials.answered, np.where(trials.outcomes, right, 1 - right), NO_RESPONSE)


def _reads_choices(model: Network) -> bool:
    return bool(find("chose", *formulas(model.structure.memories)))


def needs_responses(model: Network) -> bool:
    """Whether the model remembers which of more than two responses it gave."""
    return _reads_choices(model) and len(response_of(model.structure).names) > 2


def _refuse_unknowable(design: Design) -> None:
    """Refuse a memory that depends on something that these data cannot tell."""
    model, structure = design.model, design.model.structure
    is_of_elements = len(structure.memories) > len(model.memories)
    if design.choices and (is_of_elements or _reads_choices(model)):
        raise ModelError(
            f"{model.name} remembers particular responses or elements, so one of its conditions "
            "cannot stand for several displays. Give it a condition for each display, with no "
            "distractor=, and name those in the trials' `condition`."
        )
    is_binary = len(response_of(structure).names) == 2
    is_binary &= all(each.correct is not None for each in design.conditions)
    if design.coding == "accuracy" and _reads_choices(model) and not is_binary:
        raise ModelError(
            f"{model.name} remembers which response was given, and accuracy does not tell that. "
            "Fit it with by_response=True (--by-response)."
        )
