"""The names of subjects and conditions."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from .cells import MISSING, TRUTH, distinct, key, keys_of, listing, spellings, text
from .files import subject_of
from .names import words
from .options import option
from .table import Account, Table, count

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
_WHOLE = re.compile(r"-?\d+([.,]0+)?|")


def _as_labels(column: pd.Series) -> pd.Series:
    """A column as text. Whole numbers lose a `.0`, which only a blank beside them put there."""
    codes, cells = distinct(column)
    names = [text(cell) for cell in cells]
    if all(map(_WHOLE.fullmatch, names)):
        names = [re.sub(r"[.,]0+$", "", name) for name in names]
    elif all(re.fullmatch(r"-?\d+(,\d+)?", name) for name in names):
        names = [name.replace(",", ".") for name in names]
    return pd.Series(pd.array(names, dtype="str").take(codes))


def are_congruency_labels(column: pd.Series) -> bool:
    """Whether the values alone show the column to hold conditions."""
    held = spellings(column)
    if len(held) > 10:
        return False
    keys = keys_of(held) - MISSING
    return len({_CONGRUENCY.get(each) for each in keys if len(each) > 1} - {None}) > 1


def read_conditions(table: Table, columns: list[str], labels: dict[str, str]) -> pd.Series:
    """Each row's condition. Several columns are crossed, as `congruent/narrow`."""
    if not columns:
        table.account.say(f"No column gives a condition; {option('condition')} names one.")
        return pd.Series("default", index=range(len(table)), dtype="str")
    factors = []
    for name in columns:
        factor = _as_labels(table[name])
        counts = Counter(factor.value_counts(sort=False).to_dict())
        usual = _usual_names(name, counts)
        renamed = {old: labels.get(key(old), usual[old]) for old in counts}
        _remark_on_renaming(renamed, table.account)
        factors.append(_rename(factor, renamed.__getitem__))
    return factors[0].str.cat(factors[1:], sep="/") if factors[1:] else factors[0]


def read_subjects(table: Table, column: str | None, collection: bool) -> pd.Series | None:
    """Each row's subject: from the column or else, among several files, from the file's name."""
    if column is None and not collection:
        return None
    index = table.frame.index
    files = index.codes[0]
    if column in (None, "file") and collection:
        table.account.say("Subjects are named after their files.")
        return _from_files(index)
    subjects = _as_labels(table[str(column)])
    blank = (subjects == "").to_numpy()
    if blank.any():
        # An ID that was entered once, or never, stands for the whole file.
        by_file = subjects.mask(blank).groupby(files)
        table.refuse(
            blank & (by_file.transform("nunique") > 1).to_numpy(),
            str(column),
            f"names no subject. Fill it in, or leave such rows out with {option('exclude')}.",
        )
        table.account.say(f"{count(blank.sum(), 'trial')} with no subject took that of the file.")
        subjects = subjects.mask(blank, by_file.transform("first")).fillna(_from_files(index))
    return subjects


def _from_files(index: pd.MultiIndex) -> pd.Series:
    names = pd.array([subject_of(file) for file in index.levels[0]], dtype="str")
    return pd.Series(names.take(np.asarray(index.codes[0], np.intp)))


def _rename(labels: pd.Series, rename: Callable[[str], str]) -> pd.Series:
    codes, names = distinct(labels)
    return pd.Series(pd.array([rename(name) for name in names], dtype="str").take(codes))


def _usual_names(column: str, counts: Counter[str]) -> dict[str, str]:
    """The models' names for congruency labels, and one spelling for every other label."""
    keys = {label: key(label) for label in counts}
    flag = re.fullmatch(r"(?:is ?)?(in)?(?:congruent|compatible)", words(column))
    if flag and set(keys.values()) <= set(TRUTH) and not {"0", "-1"} <= set(keys.values()):
        return {label: _OPPOSITES[TRUTH[each] == bool(flag[1])] for label, each in keys.items()}

    # Beside `exp`, `con` is a control; beside `a` and `b`, `c` is a letter.
    meant = {_CONGRUENCY.get(each) for each in keys.values()}
    opposed = meant >= set(_OPPOSITES)
    shortest = (1 if opposed else 3) if None not in meant else (3 if opposed else 5)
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
