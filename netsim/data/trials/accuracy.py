"""Whether each response was correct."""

import numpy as np

from ...errors import DataError, unknown
from ..account import listing
from ..options import Options, option, several
from ..spelling import MISSING, TRUTH, Mask, among, is_missing, key, keys_of, recode, spellings
from .roles import Roles
from .table import Table
from .withholds import calls_for_no_response

_RIGHT = frozenset(["correct", "corr", "right", "hit", "cr", "correct rejection"])
_WRONG = frozenset(["incorrect", "incorr", "wrong", "error", "err", "miss", "fa", "false alarm"])
_YES = frozenset(word for word, truth in TRUTH.items() if truth)
_NO = frozenset(TRUTH) - _YES


def check_named_values(tables: list[tuple[Table, Roles]], options: Options) -> None:
    """Refuse a `correct_value` or an `upper` that no trial has."""
    named = _named_values(options)
    present = {each: None for t, roles in tables if named for each in spellings(t[roles.score])}
    for value in named if tables else []:
        if key(value) not in keys_of(present):
            raise unknown(f"value in column {tables[0][1].score!r} like", value, present)


def read_accuracy(table: Table, roles: Roles, options: Options) -> Mask:
    """Where the file scores a trial as correct, whether or not it has a response."""
    if roles.scoring == "answer":
        return _matches_answer(table, roles)
    if named := _named_values(options):
        meaning = "the upper bound" if roles.scoring == "upper" else "correct"
        table.account.say(f"{listing(named)} in {roles.score!r} is {meaning}; all else is not.")
        return among(table[roles.score], keys_of(named))
    return among(table[roles.score], _codes(table, roles)[0])


def check_scores(table: Table, roles: Roles, answered: Mask, options: Options) -> None:
    """Refuse a code for accuracy that could mean anything. What a miss holds is not checked."""
    if roles.scoring == "answer" or _named_values(options):
        return
    right, wrong = _codes(table, roles)
    held = spellings(table[roles.score][answered])
    if {"0", "-1"} <= keys_of(held):  # three codes, so -1 is not simply an error
        wrong -= {"-1"}
    if not keys_of(held) <= right | wrong | MISSING:
        table.refuse(
            answered & ~among(table[roles.score], right | wrong | MISSING),
            roles.score,
            f"is no usual code for accuracy. The column holds {listing(held)}. Give the values "
            f"that mean correct as {option('correct_value')}. If it holds the right answers, "
            f"give it as {option('answer')}.",
        )


def unscored_responses(table: Table, roles: Roles, answered: Mask, correct: Mask) -> Mask:
    """Rows with an RT but no accuracy, unless the blanks may be how errors were written."""
    unscored = answered & is_missing(table[roles.score])
    if roles.scoring == "answer":
        return unscored & ~calls_for_no_response(table, roles)
    if unscored.any() and len(np.unique(correct[answered & ~unscored])) < 2:
        table.refuse(
            unscored,
            roles.score,
            "leaves a response unscored, and the scored ones are all alike, so the blank may be a "
            f"code. Fill it in, or leave such rows out with {option('exclude')}.",
        )
    return unscored


def _named_values(options: Options) -> list[object]:
    return several(options.upper) + several(options.correct_value)


def _codes(table: Table, roles: Roles) -> tuple[frozenset[str], frozenset[str]]:
    """The codes for right and for wrong. A sidecar's account of a code beats its usual meaning."""
    right, wrong = (_NO - {"-1"}, _YES) if roles.scoring == "errors" else (_YES, _NO)
    levels = table.levels(roles.score).items()
    said_right = {code for code, meaning in levels if meaning in _RIGHT}
    said_wrong = {code for code, meaning in levels if meaning in _WRONG}
    return (right | _RIGHT | said_right) - said_wrong, (wrong | _WRONG | said_wrong) - said_right


def _matches_answer(table: Table, roles: Roles) -> Mask:
    assert roles.response is not None
    given, right = (recode(table[name], key, object) for name in (roles.response, roles.score))
    responses, answers = (set(keys) - roles.conventions.no_key for keys in (given, right))
    if responses and answers and not responses & answers:
        raise DataError(
            f"In {table.name}, no response in {roles.response!r} ({listing(sorted(responses), 4)}) "
            f"is among the answers in {roles.score!r} ({listing(sorted(answers), 4)}). Spell them "
            f"alike, or name other columns with {option('response')} and {option('answer')}."
        )
    no_key = among(table[roles.response], roles.conventions.no_key)
    same = (given == right) & ~is_missing(table[roles.score])
    return np.asarray(same | (no_key & calls_for_no_response(table, roles)))
