"""Gorilla, which saves a row for every event on every screen, and scores them all.

Task Builder 1 names the kind of event in `Zone Type`, and responses start with `response_`. Task
Builder 2 names it in `Response Type`: `response`, `timedOut`, `continue`, `action` or `info`. A
trial is a run of rows with one `Trial Number`. If time ran out it has no response row, or one with
`Timed Out` set. Further presses on one screen are further attempts. People are told apart by
`Participant Private ID`, and RTs are in ms.
"""

import numpy as np
import pandas as pd

from ....arrays import Integers
from ...options import Options
from ...spelling import (
    MISSING,
    NO_GO,
    TIMEOUTS,
    Mask,
    among,
    combined,
    is_missing,
    is_true,
    key,
    number,
    recode,
    run_starts,
)
from ..roles import Conventions
from ..table import Table, any_in_group
from .program import Program, has_all

_PERSON = ("Participant Private ID", "Participant Public ID")
_SCREEN = ("Screen Number", "Screen Counter", "Screen Name", "Screen")
_BUILDER_2 = ("Event Index", "Component Name", *_PERSON)


class Gorilla(Program):
    name = "Gorilla"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return (
            has_all(columns, "Zone Type")
            or has_all(columns, "Event Index", _PERSON[0])
            or any(has_all(columns, "Response Type", name) for name in _BUILDER_2)
        )

    def saved_no_trials(self, frame: pd.DataFrame, options: Options) -> bool:
        return any(has_all(list(frame), name) for name in ("Question Key", "Question"))

    def prepare(self, table: Table, options: Options) -> None:
        kind, rt = table.called("Zone Type", "Response Type"), table.called("Reaction Time")
        if kind is None or rt is None:
            return
        flagged = among(table[kind], TIMEOUTS) | _flag(table, "Timed Out")
        responses = recode(table[kind], lambda cell: key(cell).startswith("response"), bool)
        if not responses.any():
            return
        screens = table.groups(table.called("Display"), table.called(*_SCREEN))
        trials = _trials(table)
        responses &= _is_task(table, kind, responses, screens, trials)
        missed = _could_be_missed(table, kind, flagged, responses, screens)
        missed &= ~any_in_group(trials, responses)
        # Of a missed trial's rows, the one that ended it is flagged, or else lasted longest.
        order = np.lexsort((-recode(table[rt], number, float), ~flagged))
        missed = _first_of_each(trials, order[missed[order]])
        first = _first_of_each(combined(trials, screens), np.flatnonzero(responses))
        if table.called("Trial Number") and not table.called("Attempt", *_SCREEN):
            first = responses  # Nothing shows which responses share a screen.

        if missed.any() and (response := table.called("Response")):
            table.put(response, table[response].astype(object).mask(missed, ""))
        kept = responses | missed
        table.leave_out(~kept, f"that {kind!r} shows to be no response to the task")
        table.leave_out(~(first | missed)[kept], "of further attempts at a trial")

    def conventions(self, table: Table, options: Options) -> Conventions:
        # A task that sets no right answers has every row scored as wrong.
        scored = _flag(table, "Correct").any()
        unused = () if scored else filter(None, map(table.called, ("Correct", "Incorrect")))
        return Conventions(
            rt=table.called("Reaction Time"),
            correct=table.called("Correct") if scored else None,
            ignored=tuple(unused),
            response=table.called("Response"),
            subject=table.called(*_PERSON),
            task=table.called("Task Name"),
            unit="ms",
            times_timeouts=True,
            scores_withholds=True,
        )


def _flag(table: Table, name: str) -> Mask:
    column = table.called(name)
    return is_true(table[column]) if column else table.nowhere()


def _trials(table: Table) -> Integers:
    """A code for each trial. Without trial numbers, each row stands alone."""
    if not table.called("Trial Number"):
        return np.arange(len(table))
    names = (*_PERSON, "Trial Number", "Display", "Spreadsheet Row")
    rows = combined(table.files, table.groups(*map(table.called, names)))
    return np.cumsum(run_starts(rows))


def _is_task(table: Table, kind: str, responses: Mask, screens: Integers, trials: Integers) -> Mask:
    """False on screens that take a response but score none, as instructions and ratings do.

    No response is right on a no-go screen either, but it has the task's keys and its own trials.
    """
    right, response = responses & _flag(table, "Correct"), table.called("Response")
    if not right.any() or response is None:
        return ~table.nowhere()
    zones = combined(screens, table.groups(kind, table.called("Component Name")))
    scoring = any_in_group(zones, right)
    false_alarms = among(table[response], table.holds(response, right) - MISSING)
    false_alarms &= responses & ~any_in_group(trials, responses & scoring)
    return scoring | any_in_group(zones, false_alarms)


def _could_be_missed(
    table: Table, kind: str, flagged: Mask, responses: Mask, screens: Integers
) -> Mask:
    """Rows that end a screen on which a response could have come."""
    display = table.called("Display")
    wanted = any_in_group(screens, responses) | _flag(table, "Correct")
    if display:
        wanted |= among(table[display], NO_GO)
    ends = ["timelimit_screen", "continue"] if table.called(*_SCREEN) else ["timelimit_screen"]
    unflagged = among(table[kind], ends) & bool(table.called("Trial Number"))
    return wanted & (flagged | unflagged) & ~is_missing(table[kind])


def _first_of_each(groups: Integers, rows: Integers) -> Mask:
    first = np.zeros(len(groups), bool)
    first[rows[np.unique(groups[rows], return_index=True)[1]]] = True
    return first
