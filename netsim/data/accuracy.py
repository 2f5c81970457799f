"""Whether each response was correct."""

import numpy as np

from ..errors import unknown
from .cells import MISSING, TRUTH, Mask, among, key, keys_of, listing, spellings
from .columns import Roles
from .options import Options, option, several
from .table import Table

_RIGHT = frozenset(["correct", "corr", "right", "hit", "cr", "correct rejection"])
_WRONG = frozenset(["incorrect", "incorr", "wrong", "error", "err", "miss", "fa", "false alarm"])
_YES = frozenset(word for word, truth in TRUTH.items() if truth)
_NO = frozenset(TRUTH) - _YES


def check_named_values(tables: list[tuple[Table, Roles]], options: Options) -> None:
    """Refuse a `correct_value` or an `upper` that no trial has."""
    named = several(options.upper) + several(options.correct_value)
    present = {each: None for t, roles in tables if named for each in spellings(t[roles.score])}
    for value in named:
        if key(value) not in keys_of(present):
            raise unknown(f"value in column {tables[0][1].score!r} like", value, present)


def read_accuracy(table: Table, roles: Roles, responded: Mask, options: Options) -> Mask:
    """Where the response was correct. What a miss holds is not checked."""
    column = table[roles.score]
    if named := several(options.upper) + several(options.correct_value):
        meaning = "the upper bound" if options.upper is not None else "correct"
        table.account.say(f"{listing(named)} in {roles.score!r} is {meaning}; all else is not.")
        return among(column, keys_of(named))

    right, wrong = (_NO - {"-1"}, _YES) if roles.counts_errors else (_YES, _NO)
    right, wrong = right | _RIGHT, wrong | _WRONG
    held = spellings(column[responded])
    if {"0", "-1"} <= keys_of(held):  # three codes, so -1 is not simply an error
        wrong -= {"-1"}
    if not keys_of(held) <= right | wrong | MISSING:
        table.refuse(
            responded & ~among(column, right | wrong | MISSING),
            roles.score,
            f"is no usual code for accuracy. The column holds {listing(held)}. Give the values "
            f"that mean correct as {option('correct_value')}, or name another column with "
            f"{option('correct')}.",
        )
    return among(column, right)


def unscored_responses(table: Table, roles: Roles, responded: Mask, correct: Mask) -> Mask:
    """Rows with an RT but no accuracy, unless the blanks may be how errors were written."""
    unscored = responded & among(table[roles.score], MISSING)
    if len(np.unique(correct[responded & ~unscored])) < 2:
        table.refuse(
            unscored,
            roles.score,
            "leaves a response unscored, and the scored ones are all alike, so the blank may be a "
            f"code. Fill it in, or leave such rows out with {option('exclude')}.",
        )
    return unscored
