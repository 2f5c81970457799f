"""Which rows are trials, and which of them the user wants."""

import numpy as np
import pandas as pd

from ..errors import unknown
from .cells import MISSING, TIMEOUTS, Mask, among, key, keys_of, listing, recode, spellings, text
from .columns import Roles
from .names import unit_in, words
from .options import Options, option, several
from .psychopy import loops, practice_loops
from .table import Table, count
from .times import flagged_timeouts

_PRACTICE = frozenset(["practice", "practise", "prac", "training", "warmup", "warm-up"])
_EVENTS = frozenset(
    ["fixation", "instruction", "instructions", "iti", "continue_button", "timelimit_screen"]
)
_MOST_KINDS_OF_ROW = 20


def select(tables: list[Table], options: Options) -> None:
    """Apply `where` and `exclude`."""
    for name, values in (options.where or {}).items():
        present = {each: None for table in tables for each in spellings(table[table.find(name)])}
        known = keys_of(present)
        for value in several(values):
            if key(value) not in known:
                raise unknown(f"value in column {name!r} like", value, present)
    for table in tables:
        for name, values in (options.where or {}).items():
            wanted = among(table[table.find(name)], keys_of(values))
            table.leave_out(~wanted, f"where {name!r} is not {listing(several(values))}")
        for name, values in (options.exclude or {}).items():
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

    _leave_out_events(table, roles)
    unscored = among(table[roles.score], MISSING)
    if unscored.all() or not unscored.any():
        return
    if roles.score.endswith(".corr"):  # PsychoPy scores every trial, even a miss
        table.leave_out(unscored, f"with nothing in {roles.score!r}")
    elif marker := _marker(table, roles, unscored):
        kinds = listing(spellings(table[marker][unscored]), 3)
        table.leave_out(unscored, f"with no accuracy, where {marker!r} is {kinds}")


def leave_out_practice(table: Table) -> None:
    """Drop the rows of PsychoPy's practice loops."""
    kept = np.ones(len(table), bool)
    for name, rows in practice_loops(table.frame).items():
        table.leave_out(
            rows[kept], f"of the practice loop {name!r}; {option('keep_practice')} keeps them"
        )
        kept &= ~rows


def remark_on_practice(table: Table) -> None:
    """Point out trials that may be practice, and are kept like any others."""
    for name, rows in loops(table.frame).items():
        if rows.any() and _mentions_practice(name):
            table.account.say(f"Kept the trials of the loop {name!r}, which may be practice.")
    for name in _categories(table):
        if _PRACTICE & set(words(name).split()) and len(words(name).split()) <= 2:
            practice = among(table[name], ["1", "true", "yes"])
        else:
            practice = recode(table[name], _mentions_practice, bool)
        if practice.any() and not practice.all():
            table.account.say(
                f"Kept {count(int(practice.sum()), 'trial')} that {name!r} marks as practice; "
                f"{option('exclude')} leaves them out."
            )
            return


def _leave_out_events(table: Table, roles: Roles) -> None:
    """Gorilla, and some jsPsych scripts, score every screen, so a fixation looks like an error."""
    for name in _categories(table):
        events = among(table[name], _EVENTS)
        if events.any() and not events.all():
            events &= ~flagged_timeouts(table)
            rows = table.frame[events]
            unanswered = among(rows[roles.rt], MISSING | {"0"})
            if roles.response is not None:
                unanswered |= among(rows[roles.response], MISSING)
            if unanswered.all() and among(rows[roles.score], MISSING | {"0", "false"}).all():
                table.leave_out(events, f"where {name!r} is {listing(spellings(rows[name]))}")


def _categories(table: Table) -> list[str]:
    """The columns that have few enough values to tell kinds of row apart."""
    head = table.frame.iloc[:200]
    return [name for name in table.columns if len(spellings(head[name])) <= _MOST_KINDS_OF_ROW]


def _mentions_practice(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) < 30 and bool(_PRACTICE & set(words(cell).split()))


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
    rows = np.arange(len(table))
    for name in names:
        if name != "file":
            rows = rows[recode(table[name].iloc[rows], lambda cell: not text(cell), bool)]
    return np.isin(np.arange(len(table)), rows)


def _headings(table: Table, roles: Roles) -> Mask:
    """Headers of files that were pasted together, and a row of units under the header."""
    headings = among(table[roles.score], [key(roles.score)])
    headings[headings] = among(table[roles.rt][headings], [key(roles.rt)])
    if len(table):
        first = text(table[roles.rt].iloc[0])
        headings[0] |= bool(unit_in(first)) and not any(map(str.isdigit, first))
    return headings


def _marker(table: Table, roles: Roles, unscored: Mask) -> str | None:
    """A column that shows the unscored rows to be another kind of event, not missed trials."""
    taken = {roles.rt, roles.score, roles.subject, *roles.conditions, "file"}
    for name in table.columns:
        if name in taken or {"response", "resp", "key", "choice"} & set(words(name).split()):
            continue
        others = spellings(table[name][unscored])
        if len(others) > _MOST_KINDS_OF_ROW or keys_of(others) & TIMEOUTS:
            continue
        trials = spellings(table[name][~unscored])
        recurring = 3 * len(others) <= unscored.sum() and not keys_of(others) & MISSING
        worded = pd.to_numeric(pd.Series(trials[:1]), errors="coerce").isna().all()
        if worded and (recurring or len(trials) == 1) and not set(trials) & set(others):
            return name
    return None
