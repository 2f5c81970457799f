"""Whose trial each row is. Where several people might be taken for one, the user is asked."""

import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ...arrays import Integers
from ...errors import DataError
from ..account import count, listing
from ..column_names import RESULT, is_derived, is_stage, roles_among, words
from ..files.formats import split_suffix
from ..options import Options, option
from ..spelling import MISSING, as_labels, combined, crossed, distinct, keys_of, run_starts, spread
from .roles import Roles
from .table import Table

_BIDS_SUBJECT = re.compile(r"sub-[A-Za-z0-9]+(?=_(ses|task)-)")
_JATOS_RESULT = re.compile(r"/comp-result_\d+/.*")
_SITTING = re.compile(r"(?<=\d)([ _-]+(run|ses|sess|session|block|day)[ _-]?\d+)+$", re.IGNORECASE)

# What sets people apart, and so cannot change within one person.
_BETWEEN = re.compile(
    r"((age|subject|participant) ?)?(group|grp|gruppe)( ?(id|nr|no|number|name))?"
    r"|(exp|expt|experiment|study)( ?(id|nr|no|number))?|site|lab|cohort|sample|age|sex|gender"
)
_PERSON = re.compile(
    r"\b(person|user|player|patient|student|child|volunteer|animal|monkey|rat|who|initials"
    r"|subj\w*|partic\w*|prolific|sona|mturk|worker|submission)\b"
)
_IDENTIFIER = re.compile(
    r"(id|\b(code|name|nr|no|num|number|token|file|filename)|^(s|ss|p|obs|mouse))$"
)
_DESIGN = re.compile(
    r"\b(trial|item|stim|target|word|image|list|task|cond|rep|cycle|round|stage|level|loop|this|set"
    r"|soa|isi|iti|cue|load|size|type|mode|speed|deadline|trimmed|reward|hand|map|version|count"
    r"|difficult|contrast|coher|proportion|prob|bias|dose|drug|practi|procedure|display|screen)"
)
# A person has at least this many trials in a row, on average, even in a small example.
_LEAST_TRIALS = 4
# A column whose name says nothing must show more: blocked factors often have two levels, and a
# factor that is shuffled between blocks has few.
_LEAST_UNNAMED_TRIALS = 8
_LEAST_UNNAMED_PEOPLE = 3
_LEAST_RECURRING_PEOPLE = 6


def subject_of(file: str) -> str:
    """The participant that a file's name stands for: `p07` for `p07_run2.csv`."""
    if bids := _BIDS_SUBJECT.match(PurePosixPath(file).name):
        return bids[0]
    return _SITTING.sub("", _JATOS_RESULT.sub("", split_suffix(file)[0]))


def fill_in_subjects(table: Table, roles: Roles) -> None:
    """An ID that was entered once, perhaps on a row that is no trial, holds for its recording."""
    for name in roles.subjects:
        if "" in table.holds(name):
            labels = as_labels(table[name])
            blank = (labels == "").to_numpy()
            ids = labels.mask(blank).groupby(table.recordings())
            only = ids.transform("first").where(ids.transform("nunique") == 1, "")
            table.put(name, labels.mask(blank, only).to_numpy())


def read_subjects(
    table: Table, roles: Roles, options: Options
) -> tuple[pd.Series | None, Integers]:
    """Each row's subject, from columns or else from its file's name; and a code for each."""
    names = roles.subjects or (["file"] if table.collection else [])
    subjects = crossed([_labels(table, name) for name in names]) if names else None
    people = table.groups() if subjects is None else distinct(subjects)[0]
    if options.subject is None:
        if roles.subjects:
            _refuse_shared_ids(table, roles, people)
        # A column with one value for everyone may only be a default that nobody changed.
        if roles.subjects != ["subject"] and not (roles.subjects and people.any()):
            _refuse_lookalikes(table, roles, people)
    return subjects, people


def _labels(table: Table, name: str) -> pd.Series:
    if name == "file" and table.collection:
        table.account.say("Subjects are named after their files.")
        return _from_files(table)
    labels = as_labels(table[name])
    if "" in table.holds(name):
        blank = (labels == "").to_numpy()
        table.refuse(
            blank & np.isin(table.recordings(), table.recordings()[~blank]),
            name,
            f"names no subject. Fill it in, or leave such rows out with "
            f"{option('exclude', {name: ''})}.",
        )
        table.account.say(f"{count(blank.sum(), 'trial')} with no subject took the file's name.")
        results = [as_labels(table[RESULT])] if RESULT in table.frame else []
        labels = labels.mask(blank, crossed([_from_files(table), *results]))
    return labels


def _from_files(table: Table) -> pd.Series:
    return spread([subject_of(file) for file in table.file_names], table.files)


def _refuse_shared_ids(table: Table, roles: Roles, people: Integers) -> None:
    """Stop where one ID seems to stand for several people, as when each group counts from 1."""
    subject = roles.subjects[0]
    if_one = f"If an ID always means one person, give {option('subject', subject)}."
    if RESULT in table.frame and not people.any() and table.groups(RESULT).any():
        raise DataError(
            f"{table.name} holds several results, and {subject!r} is the same in all of them. "
            f"If they are different people, give {option('subject', RESULT)}. {if_one}"
        )
    order = None
    for name in table.columns:
        if _BETWEEN.fullmatch(words(name)) and name not in (*roles.subjects, *roles.conditions):
            order = np.argsort(people, kind="stable") if order is None else order
            codes, values = distinct(table[name])
            filled = np.array([not keys_of(value) <= MISSING for value in values])[codes]
            rows = order[filled[order]]
            pairs = combined(people[rows], codes[rows])
            found = len(np.unique(pairs))
            # A column that changes from trial to trial describes the stimulus.
            if found > len(np.unique(people[rows])) and found == run_starts(pairs).sum():
                raise DataError(
                    f"In {table.name}, the same {subject!r} occurs with more than one {name!r}. "
                    f"If those are different people, give {option('subject', [name, subject])}. "
                    f"{if_one}"
                )


def _refuse_lookalikes(table: Table, roles: Roles, people: Integers) -> None:
    """Stop where a column that no name marks as the subject seems to tell people apart."""
    taken = {roles.rt, roles.score, roles.keys, *roles.conditions, *roles.subjects, "file"}
    names = [name for name in table.columns if name not in (*taken, *table.details)]
    names.sort(
        key=lambda name: not (_PERSON.search(words(name)) or _IDENTIFIER.search(words(name)))
    )
    if roles.conventions.one_person_a_file:  # Unless files were merged, blocks only look alike.
        names = [n for n in names if _PERSON.search(words(n)) or words(n) in ("name", "code")]
    for name in names:
        if _looks_like_people(table, name, people):
            values = distinct(table[name])[1]
            raise DataError(
                f"In {table.name}, the column {name!r} may name {len(values):,} people "
                f"({listing(values, 3)}). If it does, give {option('subject', name)}. If not, give "
                f"{option('subject', 'file' if table.collection else '')}."
            )


def _looks_like_people(table: Table, name: str, people: Integers) -> bool:
    """Whether the column has labels in long runs of rows, and no name from a study's design."""
    spelt = words(name)
    personal = bool(_PERSON.search(spelt))
    if _BETWEEN.fullmatch(spelt) or is_derived(name.replace("file", "")):
        return False
    if not personal and (is_stage(name) or _DESIGN.search(spelt) or roles_among([name])):
        return False
    codes, values = distinct(table[name])
    if len(values) * _LEAST_TRIALS > len(table) or len(keys_of(values) - MISSING) < 2:
        return False
    pairs = len(np.unique(combined(people, codes)))
    if pairs == len(np.unique(people)) or any(
        re.fullmatch(r"-?\d+\.\d+", k) for k in keys_of(values)
    ):
        return False
    runs = int(run_starts(codes).sum())
    if personal:
        return True
    if _IDENTIFIER.search(spelt):
        return runs * _LEAST_TRIALS <= len(table)
    coded = all(re.fullmatch(r"[a-z]+[ _-]?\d+", each) for each in keys_of(values))  # such as p01
    if runs > len(values):
        fewest = _LEAST_RECURRING_PEOPLE
    else:
        fewest = 2 if coded else _LEAST_UNNAMED_PEOPLE
    shared_by_files = pairs > len(values)
    return (
        len(values) >= fewest and runs * _LEAST_UNNAMED_TRIALS <= len(table) and not shared_by_files
    )
