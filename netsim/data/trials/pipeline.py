"""The steps from loaded files to one table of trials."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd

from ...errors import DataError, unknown
from ..account import Account, count, listing
from ..column_names import MEASURES, matches, roles_among
from ..files import Loaded
from ..options import Options, option
from ..spelling import keys_of, spellings
from .accuracy import check_named_values, check_scores, read_accuracy, unscored_responses
from .assembly import assemble
from .conditions import read_conditions
from .deadlines import read_deadlines
from .guessing import assign_roles
from .programs import program_of
from .roles import Roles
from .rows import leave_out_non_trials, refuse_mixed_tasks, remark_on_practice, select
from .subjects import fill_in_subjects, read_subjects
from .table import Table
from .timeouts import find_timeouts
from .times import read_times
from .units import in_seconds
from .withholds import correct_withholds


def to_trials(
    files: list[Loaded], collection: bool, options: Options, account: Account, retype: bool
) -> pd.DataFrame:
    """The trials in all of the files. With `retype`, other columns' numbers become numbers."""
    tables = _tables(files, collection, options, account)
    select(tables, options)
    cast = [(table, roles) for table in tables if (roles := _keep_trials(table, options))]
    refuse_mixed_tasks(cast, options)
    _check_conditions(cast, options)
    check_named_values(cast, options)
    parts = [part for each in cast if len(part := _read(*each, options, retype))]
    if not parts:
        raise DataError(" ".join([f"There are no trials in {tables[0].name}.", *account.losses()]))
    trials = pd.concat(parts, ignore_index=True)
    if len(parts) > 1:  # back in the order of the files, which is that of a person's runs
        places = {file.name: place for place, file in enumerate(files)}
        order = np.argsort(trials["file"].map(places).to_numpy(), kind="stable")
        trials = trials.iloc[order].reset_index(drop=True)
    return trials


def _tables(
    files: list[Loaded], collection: bool, options: Options, account: Account
) -> list[Table]:
    """A table for each distinct header. Among several files, those with no trials are skipped."""
    alike: defaultdict[object, list[Loaded]] = defaultdict(list)
    skipped = []
    for file in files:
        if len(files) > 1 and not _may_hold_trials(file.frame, options):
            skipped.append(file.name)
            account.left_out["in files with no trials"] += len(file.frame)
        else:
            alike[tuple(file.frame.columns), json.dumps(file.sidecar)].append(file)
    if skipped:
        remark = f"{count(len(skipped), 'file')} with no trials: {listing(skipped)}."
        if not alike:
            raise DataError(f"Found only {remark} Read one alone to see why.")
        account.say(f"Skipped {remark}")
    return [Table(group, account, collection) for group in alike.values()]


def _may_hold_trials(frame: pd.DataFrame, options: Options) -> bool:
    names = list(frame.columns)
    if frame.empty or program_of(names).saved_no_trials(frame, options):
        return False
    return bool(roles_among(names) & MEASURES or (options.rt and matches(options.rt, names)))


def _keep_trials(table: Table, options: Options) -> Roles | None:
    """Leave only the table's trials in it, and say which column is which. None if it has none."""
    program = program_of(table.columns)
    if len(table):
        program.prepare(table, options)
    if not len(table):
        return None
    roles = assign_roles(table, program.conventions(table, options), options)
    table.account.say(
        f"Columns{f', as {program.name} saves them' if program.name else ''}: {roles}."
    )
    fill_in_subjects(table, roles)
    leave_out_non_trials(table, roles)
    if len(table):
        program.leave_out_events(table, roles)
    return roles if len(table) else None


def _read(table: Table, roles: Roles, options: Options, retype: bool) -> pd.DataFrame:
    """Read a table in which every row is a trial."""
    subjects, people = read_subjects(table, roles, options)
    saved = in_seconds(table, roles, read_times(table, roles, options), options)
    scored_right = read_accuracy(table, roles, options)
    timed_out = find_timeouts(table, roles, people, saved, scored_right, options)
    rt = np.where(timed_out, np.nan, saved)
    answered = ~np.isnan(rt)
    check_scores(table, roles, answered, options)
    withheld = correct_withholds(table, roles, answered, scored_right, options)
    correct = (scored_right & answered) | withheld
    measures = {
        "correct": correct,
        "rt": rt,
        "response_deadline": read_deadlines(table, roles, people, saved, timed_out),
    }

    unwanted = {"with an RT but no accuracy": unscored_responses(table, roles, answered, correct)}
    if options.min_rt is not None:
        unwanted[f"faster than {options.min_rt:g} s"] = rt < options.min_rt
    if options.max_rt is not None:
        unwanted[f"slower than {options.max_rt:g} s"] = rt > options.max_rt
    kept = ~table.nowhere()
    for why, rows in unwanted.items():
        table.leave_out(rows[kept], why)
        kept &= ~rows
    if not len(table):
        return pd.DataFrame()
    remark_on_practice(table)
    if not kept.all():
        subjects = None if subjects is None else subjects[kept].reset_index(drop=True)
        measures = {name: None if each is None else each[kept] for name, each in measures.items()}
    conditions = read_conditions(table, roles.conditions, options)
    columns = {"subject": subjects, "condition": conditions, **measures}
    return assemble(table, roles, columns, options, retype)


def _check_conditions(cast: list[tuple[Table, Roles]], options: Options) -> None:
    lacking = [table.name for table, roles in cast if not roles.conditions]
    if 0 < len(lacking) < len(cast):
        raise DataError(
            f"Some files have a condition column, but {listing(lacking)} has none. Read these "
            f"files apart, or name a column that all of them have with {option('condition')}."
        )
    if options.labels and cast:
        columns = [table[name] for table, roles in cast for name in roles.conditions]
        present = sorted({each for column in columns for each in spellings(column)})
        if not keys_of(options.labels) & keys_of(present):
            raise unknown("condition", next(iter(options.labels)), present)
