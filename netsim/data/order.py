"""The order of trials. A table counts as a sequence only if its trial numbers show it to be."""

import re
from collections.abc import Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..errors import DataError, UnknownNameError
from .column_names import RESULT, is_derived, matches, words
from .lookup import column_named

_PAUSE = re.compile(r"\b(blocks?|blk|session|sess|sitting|run|day|phase)\d*\b")
_MOST_FRESH_STARTS = 0.2  # As a share of the rows. In a shuffled table, half the numbers fall.


def by_person(trials: pd.DataFrame) -> tuple[Integers, np.ndarray]:
    """The rows with each subject's together and still in order, and which of those begin one."""
    people = np.zeros(len(trials), int)
    if "subject" in trials:
        people = pd.factorize(trials["subject"], use_na_sentinel=False)[0]
    order = np.argsort(people, kind="stable")
    return order, np.diff(people[order], prepend=-1) != 0


def changes(trials: pd.DataFrame, columns: Sequence[str], order: Integers) -> np.ndarray:
    """For the rows in this order, whether any of the columns differs from the row before."""
    changed = np.zeros(len(order), bool)
    for name in columns:
        try:
            column = trials[column_named(trials, name)]
        except UnknownNameError as error:
            raise UnknownNameError(
                f"{error} The model's memory starts anew with each {name}. To name other columns, "
                "or none, use model.with_reset(...)."
            ) from None
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        changed[1:] |= np.diff(codes[order]) != 0
    return changed


def pauses(table: pd.DataFrame) -> list[str]:
    """The columns that mark blocks and sittings, but not counters such as `trial_in_block`."""
    named = [name for name in table if _PAUSE.search(words(str(name))) or name == RESULT]
    return [
        name
        for name in named
        if not is_derived(str(name))
        and not re.search(r"trial|this ?(n|index)|time|onset", words(str(name)))
    ]


def trial_column(trials: pd.DataFrame) -> str | None:
    alike = matches("trial", [name for name in trials.columns if isinstance(name, str)])
    return alike[0] if len(alike) == 1 else None


def refuse_disorder(trials: pd.DataFrame, is_break: np.ndarray | bool = False) -> None:
    """Refuse a table in which some subject's trials are shuffled, or some are missing.

    Trial numbers must rise by one, or start again from 0 or 1, as they often do in each block.

    Args:
        trials: The table.
        is_break: In the order of `by_person`, the rows that owe nothing to the trials before them.
    """
    if (column := trial_column(trials)) is None:
        raise DataError(
            "A model with memory needs the order of the trials, and there is no column `trial`. "
            "Give that name to the column that numbers them. If each subject's rows are in order "
            "and none is missing, number them: trials['trial'] = range(len(trials)), once the "
            "subjects are one after another."
        )
    order, is_first = by_person(trials)
    numbers = pd.to_numeric(trials[column], errors="coerce").to_numpy(float, na_value=np.nan)[order]
    if np.isnan(numbers).any():
        raise DataError(f"The column {column!r} must hold each trial's number, but some have none.")
    before = np.roll(numbers, 1)
    starts_again = (numbers <= min(numbers.min(), 1)) & (before > numbers)
    skips_harmlessly = is_break & ((numbers > before) | np.append(np.diff(numbers) == 1, True))
    for at in np.flatnonzero(
        ~(is_first | (numbers == before + 1) | starts_again | skips_harmlessly)
    ):
        who = f" of subject {trials['subject'].iloc[order[at]]}" if "subject" in trials else ""
        # With trials missing, a block may also start again from a higher number than 1.
        falls = ~is_first & ~starts_again & (numbers <= before)
        is_shuffled = (falls & ~changes(trials, pauses(trials), order)).any()
        is_shuffled |= falls.mean() > _MOST_FRESH_STARTS
        _refuse(f"Trial {numbers[at]:g}{who} comes after trial {before[at]:g}", is_shuffled)


def _refuse(fact: str, is_shuffled: bool) -> NoReturn:
    if is_shuffled:
        raise DataError(
            f"{fact}, so the rows are not in the order in which they were run, which a model with "
            "memory needs. Sort them, as by trials.sort_values(['subject', 'block', 'trial'])."
        )
    raise DataError(
        f"{fact}, so some trials are missing, and a memory depends on every trial. Read them all, "
        "and give min_rt= or max_rt= to the fit, which keeps what it trims for the memory. Every "
        "condition must stay too, so add any that the model lacks with net.condition. If trials "
        "are lost, number the unbroken runs in a column, and use model.with_reset(that column)."
    )
