"""The names of conditions."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ..account import Account, listing
from ..column_names import words
from ..options import Options, option
from ..spelling import (
    MISSING,
    TRUTH,
    crossed,
    distinct_labels,
    key,
    keys_of,
    spellings,
    spread,
)
from .table import Table

_SPELLINGS = {
    "congruent": ("congruent", "compatible", "cong", "congr", "con", "comp", "c"),
    "incongruent": (
        "incongruent",
        "incompatible",
        "incong",
        "incongr",
        "incon",
        "incomp",
        "inc",
        "i",
    ),
    "neutral": ("neutral", "neut", "neu", "n"),
}
_CONGRUENCY = {each: label for label, many in _SPELLINGS.items() for each in many}
_OPPOSITES = ("congruent", "incongruent")
_MOST_LABELS = 10  # three kinds of trial, each in a few spellings


def are_congruency_labels(column: pd.Series) -> bool:
    """Whether the values alone show the column to hold conditions."""
    held = spellings(column)
    if len(held) > _MOST_LABELS:
        return False
    keys = keys_of(held) - MISSING
    return len({_CONGRUENCY.get(each) for each in keys if len(each) > 1} - {None}) > 1


def read_conditions(table: Table, columns: list[str], options: Options) -> pd.Series:
    """Each row's condition. Several columns are crossed, as `congruent/narrow`."""
    if not columns:
        table.account.say(f"No column gives a condition; {option('condition')} names one.")
        return spread(["default"], np.zeros(len(table), np.intp))
    given = {key(old): str(new) for old, new in (options.labels or {}).items()}
    factors = []
    for name in columns:
        described = {
            code: _CONGRUENCY[meaning]
            for code, meaning in table.levels(name).items()
            if meaning in _CONGRUENCY
        }
        factors.append(renamed(name, table[name], described | given, table.account))
    return crossed(factors)


def renamed(name: str, column: pd.Series, labels: dict[str, str], account: Account) -> pd.Series:
    """A column of conditions under their usual names, or those that `labels` gives their keys."""
    codes, olds = distinct_labels(column)
    usual = _usual_names(name, Counter(dict(zip(olds, np.bincount(codes).tolist(), strict=True))))
    news = {old: labels.get(key(old), usual[old]) for old in olds}
    _remark_on_renaming(news, account)
    return spread(list(news.values()), codes)


def _usual_names(column: str, counts: Counter[str]) -> dict[str, str]:
    """The models' names for congruency labels, and one spelling for every other label."""
    keys = {label: key(label) for label in counts}
    flag = re.fullmatch(r"(?:is ?)?(in)?(?:congruent|compatible)", words(column))
    if flag and set(keys.values()) <= set(TRUTH) and not {"0", "-1"} <= set(keys.values()):
        return {label: _OPPOSITES[TRUTH[each] == bool(flag[1])] for label, each in keys.items()}

    # Beside `exp`, `con` is a control; beside `a` and `b`, `c` is a letter.
    meant = {_CONGRUENCY.get(each) for each in keys.values()}
    opposed = meant >= set(_OPPOSITES)
    # So the less the other labels look like congruency, the longer an abbreviation must be.
    doubts = (None in meant) + (not opposed)
    shortest = (len("c"), len("con"), len("congr"))[doubts]
    commonest: dict[str, str] = {}
    usual = {}
    for label, _ in counts.most_common():
        if keys[label] in _CONGRUENCY and len(keys[label]) >= shortest:
            usual[label] = _CONGRUENCY[keys[label]]
        elif len(label) > 2 and label.isalpha() and label in _casings(label):
            usual[label] = commonest.setdefault(keys[label], label)
        else:
            usual[label] = label
    return usual


def _casings(word: str) -> tuple[str, ...]:
    return word.lower(), word.upper(), word.capitalize()


def _remark_on_renaming(renamed: dict[str, str], account: Account) -> None:
    if changes := sorted(f"{old!r} as {new!r}" for old, new in renamed.items() if old != new):
        account.say(f"Renamed conditions: {', '.join(changes)}.")
    if missing := [new for new in renamed.values() if key(new) in MISSING]:
        account.say(f"{listing(missing)} is kept as a condition, since its rows are scored.")
