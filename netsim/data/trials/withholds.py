"""Trials on which doing nothing was right, as in go/no-go and stop-signal tasks.

A trial that is scored correct but has no RT may also be a response whose time was lost, as when a
voice key fails. So it counts as a withhold only where something else shows it to be one.
"""

import numpy as np

from ..account import count
from ..column_names import words
from ..options import Options
from ..spelling import MISSING, NO_GO, Mask, among, is_true, keys_of, recode, text
from .roles import Roles
from .table import Table, any_in_group

# No-go trials are a fifth of a task or more, and most are withheld. Lost RTs are rarer: 4% in the
# vocal Stroop task that has the most among our files.
_LEAST_SHARE = 0.1
_LEAST_TRIALS = 5
_MOST = 0.75  # A sign that covers this share of such trials leaves the rest as lost RTs.


def labelled_no_go(table: Table, roles: Roles) -> Mask:
    """Where a column calls the trial `nogo` or `stop`, or a column of that name is true."""
    rows = table.nowhere()
    for name in table.categories():
        if name not in (roles.keys, roles.rt):
            if words(name).removeprefix("is ").removesuffix(" trial") in NO_GO:
                rows |= is_true(table[name])
            elif table.holds(name) & NO_GO:
                rows |= among(table[name], NO_GO)
    return rows


def calls_for_no_response(table: Table, roles: Roles) -> Mask:
    """Where the right answer is to do nothing. A blank alone may be a row that is no trial."""
    said = among(table[roles.score], roles.conventions.no_key - MISSING | {"none"})
    said &= recode(table[roles.score], lambda cell: bool(text(cell)), bool)
    return said | (among(table[roles.score], MISSING) & labelled_no_go(table, roles))


def correct_withholds(
    table: Table, roles: Roles, answered: Mask, scored_right: Mask, options: Options
) -> Mask:
    """The trials with no response that count as correct."""
    claimed = scored_right & ~answered
    if roles.scoring == "upper" or not claimed.any():
        return table.nowhere()
    if roles.keys is not None:  # If one of the task's keys was pressed, only the RT is missing.
        keys = table.holds(roles.keys, answered) - roles.conventions.no_key
        pressed = among(table[roles.keys], keys)
    else:
        pressed = table.nowhere()
    if roles.scoring == "answer":
        withheld = claimed & calls_for_no_response(table, roles)
    elif roles.conventions.scores_withholds:
        withheld = claimed
    else:
        withheld = claimed & _shown(table, roles, answered, scored_right, options)
    withheld = withheld & ~pressed
    if withheld.any():
        table.account.say(f"{count(withheld.sum(), 'correct withhold')}: correct, with no RT.")
    if roles.scoring != "errors" and (lost := claimed & ~withheld).any():
        table.account.say(
            f"No response is counted on {count(lost.sum(), 'correct trial')} with no RT."
        )
    return withheld


def _shown(table: Table, roles: Roles, answered: Mask, right: Mask, options: Options) -> Mask:
    """Where the file gives a sign that a response was not wanted."""
    claimed = right & ~answered
    shown = labelled_no_go(table, roles)
    for name in table.categories():
        if name not in (roles.score, roles.rt, roles.keys):
            # A kind of trial on which every response is a false alarm.
            kinds = table.groups(name)
            never_right = ~any_in_group(kinds, answered & right)
            if name not in roles.conditions:
                never_right &= any_in_group(kinds, answered)
            if never_right[claimed].mean() > _MOST:
                shown |= never_right
    # In a column of errors, a 0 on a trial with no response often only says that it is no error.
    if roles.scoring == "errors" or shown[claimed].mean() > _MOST:
        return shown
    if roles.keys is not None:
        return shown | among(table[roles.keys], roles.conventions.no_key)
    uncoded = claimed & among(table[roles.rt], MISSING | keys_of(options.no_response))
    common = uncoded.sum() >= max(_LEAST_TRIALS, _LEAST_SHARE * len(table))
    return np.asarray(shown | (uncoded & common))
