"""Which rows are trials, and which of them the user wants."""

import numpy as np
import pandas as pd

from ...errors import DataError, unknown
from ..account import count, listing
from ..column_names import RESULT, is_practice, matches, unit_in, words
from ..options import Options, option, several
from ..spelling import (
    MISSING,
    TIMEOUTS,
    Mask,
    among,
    is_missing,
    is_true,
    key,
    keys_of,
    recode,
    spellings,
    text,
)
from .roles import Roles
from .table import MOST_KINDS, Table, any_in_group
from .timeouts import flagged_timeouts
from .withholds import calls_for_no_response, labelled_no_go

_EVENTS = frozenset(
    ["fixation", "+", "instruction", "instructions", "feedback", "iti", "isi", "rest", "break"]
)
_LONGEST_LABEL = 30  # characters; longer text that mentions practice is an instruction


def select(tables: list[Table], options: Options) -> None:
    """Apply `where` and `exclude`."""
    for name, values in (options.where or {}).items():
        having = [table for table in tables if matches(name, table.columns)] or tables
        present = {each: None for table in having for each in spellings(table[table.find(name)])}
        known = keys_of(present)
        for value in several(values):
            if key(value) not in known:
                raise unknown(f"value in column {name!r} like", value, present)
    for table in tables:
        for name, values in (options.where or {}).items():
            if not len(table):  # Another task's files need not have the further columns.
                break
            wanted = among(table[table.find(name)], keys_of(values))
            table.leave_out(~wanted, f"where {name!r} is not {listing(several(values))}")
        for name, values in (options.exclude or {}).items() if len(table) else []:
            unwanted = among(table[table.find(name)], keys_of(values))
            table.leave_out(unwanted, f"where {name!r} is {listing(several(values))}")
            if not unwanted.any():
                table.account.say(
                    f"No row of {table.name} has {name!r} as {listing(several(values))}."
                )


def leave_out_non_trials(table: Table, roles: Roles) -> None:
    """Drop empty rows, repeated headers, instructions, fixations and the like."""
    table.leave_out(_empty(table, table.columns), "with nothing in them")
    table.leave_out(_footnotes(table, roles), "with only a remark")
    table.leave_out(_headings(table, roles), "of column names or units")
    for name in roles.conditions:
        # NA or None on a scored row is a condition's name, as in a design with no cue.
        unnamed = among(table[name], MISSING) & among(table[roles.score], MISSING)
        if (~unnamed & among(table[name], MISSING - {""})).any():
            unnamed &= ~among(table[name], keys_of(spellings(table[name][~unnamed])))
        table.leave_out(unnamed | among(table[name], [""]), f"with no condition in {name!r}")

    if not len(table):
        return
    _leave_out_events(table, roles)
    unscored = is_missing(table[roles.score])
    if roles.scoring == "answer":
        table.leave_out(
            unscored & ~calls_for_no_response(table, roles), f"with no answer in {roles.score!r}"
        )
        return
    if unscored.all() or not unscored.any():
        return
    if marker := _marker(table, roles, unscored):
        kinds = listing(spellings(table[marker][unscored]), 3)
        table.leave_out(unscored, f"with no accuracy, where {marker!r} is {kinds}")
    elif roles.conditions:  # BIDS lists cues and pauses as further types of trial.
        measured = ~unscored | ~is_missing(table[roles.rt]) | labelled_no_go(table, roles)
        events = ~any_in_group(table.groups(*roles.conditions), measured)
        kinds = listing(spellings(table[roles.conditions[0]][events]), 3)
        table.leave_out(events, f"of {kinds}, which never has an RT or an accuracy")


def refuse_mixed_tasks(tables: list[tuple[Table, Roles]], options: Options) -> None:
    """A download or a data set can hold several tasks, whose trials must not be pooled unawares."""
    named = [*(options.where or {}), *(options.exclude or {}), *several(options.condition)]
    tasks: dict[str, None] = {}
    for table, roles in tables:
        column = roles.conventions.task
        if column and not any(matches(name, [column]) for name in named):
            tasks |= dict.fromkeys(filter(None, spellings(table[column])))
            if len(tasks) > 1:
                raise DataError(
                    f"These trials are from several tasks: {listing(tasks)}. Choose one or more, "
                    f"as in {option('where', {column: next(iter(tasks))})}."
                )


def remark_on_practice(table: Table) -> None:
    """Point out trials that may be practice, and are kept like any others."""
    for name in table.categories():
        if _mentions_practice(name) and len(words(name).split()) <= 2:
            practice = is_true(table[name])
        else:
            practice = recode(table[name], _mentions_practice, bool)
        if practice.any() and not practice.all():
            values = spellings(table[name][practice])
            advice = option("exclude", {name: values[0] if len(values) == 1 else values})
            table.account.say(
                f"Kept {count(int(practice.sum()), 'trial')} that {name!r} marks as practice; "
                f"{advice} leaves them out."
            )
            return


def _leave_out_events(table: Table, roles: Roles) -> None:
    """Some scripts score every screen, so that a fixation looks like an error."""
    for name in table.categories():
        events = among(table[name], _EVENTS)
        if events.any() and not events.all():
            events &= ~flagged_timeouts(table)
            rows = table.frame[events]
            unanswered = among(rows[roles.rt], MISSING | {"0"})
            if roles.keys is not None:
                unanswered |= is_missing(rows[roles.keys])
            if unanswered.all() and among(rows[roles.score], MISSING | {"0", "false"}).all():
                table.leave_out(events, f"where {name!r} is {listing(spellings(rows[name]))}")


def _mentions_practice(cell: object) -> bool:
    is_label = isinstance(cell, str) and len(cell) < _LONGEST_LABEL
    return is_label and (is_practice(str(cell)) or "training" in words(str(cell)).split())


def _footnotes(table: Table, roles: Roles) -> Mask:
    """Rows such as END OF FILE: words in the first column that are no label of any other row."""
    first, *rest = table.columns
    lone = _empty(table, rest)
    if first == roles.rt or not lone.any():
        return np.zeros(len(table), bool)
    labels = set(spellings(table[first][~lone]))
    remark: Mask = recode(table[first], lambda c: " " in text(c) and text(c) not in labels, bool)
    return lone & remark


def _empty(table: Table, names: list[str]) -> Mask:
    rows, empty = np.arange(len(table)), table.nowhere()
    # Columns with few values come first, as they rule rows out fastest.
    for name in sorted(names, key=lambda name: table[name].dtype != "category"):
        if name not in ("file", RESULT, *table.details):
            rows = rows[recode(table[name].iloc[rows], lambda cell: not text(cell), bool)]
    empty[rows] = True
    return empty


def _headings(table: Table, roles: Roles) -> Mask:
    """Headers of files that were pasted together, and a row of units under the header."""
    headings = among(table[roles.score], [key(roles.score)])
    headings[headings] = among(table[roles.rt][headings], [key(roles.rt)])
    if len(table):
        first = text(table[roles.rt].iloc[0])
        headings[0] |= bool(unit_in(first)) and not any(map(str.isdigit, first))
    return headings


def _marker(table: Table, roles: Roles, unscored: Mask) -> str | None:
    """A column that shows the unscored rows to be another kind of event, not missed trials.

    Its words on those rows are on no trial. Either they recur, or all trials share one word.
    """
    taken = {roles.rt, roles.score, *roles.subjects, *roles.conditions, "file"}
    for name in table.columns:
        if name in taken or {"response", "resp", "key", "choice"} & set(words(name).split()):
            continue
        others = spellings(table[name][unscored])
        if len(others) > MOST_KINDS or keys_of(others) & TIMEOUTS:
            continue
        trials = spellings(table[name][~unscored])
        recurring = 3 * len(others) <= unscored.sum() and not keys_of(others) & MISSING
        worded = pd.to_numeric(pd.Series(trials[:1]), errors="coerce").isna().all()
        if worded and (recurring or len(trials) == 1) and not set(trials) & set(others):
            return name
    return None
