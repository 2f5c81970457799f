"""jsPsych, which saves a row for every screen, and JATOS, which joins people's runs in one file.

`trial_type` names the plugin, not the condition. `trial_index` counts from 0 in each run. `rt` is
in ms, and is null both on a screen that takes no response and on a timeout. Accuracy is whatever
the script adds. See "Data collected by all plugins" in jsPsych's documentation.
"""

import numpy as np
import pandas as pd

from ....errors import DataError
from ...column_names import RESULT, roles_among, suggests, words
from ...options import Options, option
from ...spelling import MISSING, Mask, among, is_missing, is_true, number, recode, spellings
from ..conditions import are_congruency_labels
from ..roles import Conventions, Roles
from ..table import Table, any_in_group
from ..withholds import labelled_no_go
from .program import Program, has_all

# Where scripts say which screen a row is, as the tutorials of successive versions do.
_SCREEN_NAMES = ("trial type", "stimulus", "task", "test part", "trial part", "phase", "screen")


class JsPsych(Program):
    name = "jsPsych"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        marks = ("trial_type", "trial_index", "time_elapsed", "internal_node_id")
        return sum(has_all(columns, name) for name in marks) >= 2 and any(
            has_all(columns, name) for name in marks[2:]
        )

    def saved_no_trials(self, frame: pd.DataFrame, options: Options) -> bool:
        """A consent form, or a run that ended in the instructions, scores nothing."""
        scored = roles_among(list(frame)) & {"correct", "error"}
        own = frame.columns.drop("trial_type", errors="ignore")
        labelled = any(suggests(name, "condition") or suggests(name, "answer") for name in own)
        return not (scored or labelled or options.say_how_to_score)

    def prepare(self, table: Table, options: Options) -> None:
        for name in table.columns:
            if suggests(name, "response") or suggests(name, "answer"):
                # The space bar is saved as " ", which would pass for no response.
                table.put(name, table[name].astype(object).mask(table[name] == " ", "space"))
        _number_runs(table, options)

    def conventions(self, table: Table, options: Options) -> Conventions:
        plugin = table.called("trial_type")
        return Conventions(
            response=table.called("response", "key_press", "button_pressed"),
            deadline=table.called("trial_duration"),
            ignored=(plugin,) if plugin and not are_congruency_labels(table[plugin]) else (),
            unit="ms",
            no_key=Conventions.no_key | {"-1"},  # before version 6
            scores_withholds=True,
        )

    def leave_out_events(self, table: Table, roles: Roles) -> None:
        timed = ~among(table[roles.rt], MISSING | {"-1"})
        scored = ~is_missing(table[roles.score])
        if not (timed & scored).any():
            return
        events = _never_answered(table, roles, timed)
        if roles.scoring in ("correct", "errors") and (scored & ~timed & ~events).any():
            events |= ~scored  # The script scores its timeouts.
        else:
            events |= ~scored & _unlike(table, roles, timed & scored)
        table.leave_out(events, "of screens other than trials, such as fixations")


def _number_runs(table: Table, options: Options) -> None:
    """Number the runs in a file, by where `trial_index` starts again."""
    name = table.called("trial_index")
    if name is None:
        return
    index = pd.Series(recode(table[name], number, float))
    repeats = index.groupby([table.files, index]).transform("size").groupby(table.files).max()
    if not repeats.max() > 1:  # One run, though it may have been saved in parts.
        table.frame = table.frame.drop(columns=RESULT, errors="ignore")
        return
    before = index.groupby(table.files).ffill().groupby(table.files).shift()
    runs = (index <= before).groupby(table.files).cumsum() + 1
    # In a table that was sorted, the index falls far more often than any value repeats.
    if (runs.groupby(table.files).max() <= repeats.fillna(1) * 2).all():
        table.put(RESULT, runs.to_numpy())
    elif options.subject is None and "subject" not in roles_among(table.columns):
        raise DataError(
            f"{table.name} holds several people's trials, since {name!r} repeats, and they are "
            f"out of order. Name the column that tells them apart with {option('subject')}."
        )


def _screen_columns(table: Table) -> list[str]:
    return [name for name in table.columns if words(name) in _SCREEN_NAMES]


def _never_answered(table: Table, roles: Roles, timed: Mask) -> Mask:
    """Screens that come about as often as trials and take no response, whatever their score.

    No-go trials too are never answered, by someone who makes no false alarm. But they are so
    labelled, or else are scored correct and are rarer than responses, which fixations are not.
    """
    events, no_go = table.nowhere(), labelled_no_go(table, roles)
    right = is_true(table[roles.score]) & (roles.scoring == "correct")
    responses = (timed & ~is_missing(table[roles.score])).sum()
    for name in _screen_columns(table):
        screens = table.groups(name)
        sizes = np.bincount(screens)[screens]
        withheld = ~any_in_group(screens, ~no_go)
        withheld |= ~any_in_group(screens, ~right) & (sizes < responses)
        events |= (sizes >= max(2, responses / 2)) & ~any_in_group(screens, timed) & ~withheld
    return events


def _unlike(table: Table, roles: Roles, trials: Mask) -> Mask:
    """Rows that lack what every trial has, or that are on a screen that no trial is on."""
    unlike = table.nowhere()
    outcomes = (roles.rt, roles.score, roles.keys)
    for name in table.columns:
        if (
            name in outcomes
            or roles_among([name]) & {"rt", "correct", "error"}
            or suggests(name, "key")
        ):
            continue
        blank = is_missing(table[name])
        if not blank[trials].any():
            unlike |= blank
        if name in _screen_columns(table):
            screens = table.groups(name)
            # A stimulus that is new on every trial says nothing, unless this one recurs.
            few = 2 * len(spellings(table[name][trials])) <= trials.sum()
            unlike |= ~any_in_group(screens, trials) & (few | (np.bincount(screens)[screens] > 2))
    return unlike
