"""From a source to a tidy table of trials."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, unknown
from ..notes import note
from .accuracy import check_named_values, read_accuracy, unscored_responses
from .cells import among, key, keys_of, listing, spellings, typed
from .columns import Roles, assign_roles
from .labels import read_conditions, read_subjects
from .names import is_exactly
from .options import Options, check_options, option
from .rows import leave_out_non_trials, leave_out_practice, remark_on_practice, select
from .sources import Source, load
from .table import Account, Table, count
from .times import at_deadline, in_seconds, read_times

_LEADING = ["subject", "condition", "correct", "rt"]


def read_trials(source: Source, **options: Any) -> pd.DataFrame:
    """Read trials as experiment software, a spreadsheet or a script saved them.

    An account of what was read, assumed and left out goes to standard error.

    Args:
        source: A path (CSV, TSV, a whitespace table, JSON or a workbook), several paths, a
            folder, a pattern such as "data/*.csv", or a DataFrame, which is not changed.
        **options: Needed only where the data leave something open.

    Keyword Args:
        rt (str): The column of response times.
        correct (str): The column of accuracy.
        error (str): The column of errors, where 1 means wrong.
        condition (str | list[str]): The column of conditions, several to cross, or "" for none.
        subject (str): The column of subjects, or "" for none.
        response (str): The column of responses, which becomes `response`.
        unit (str): "s" or "ms", the unit of the RTs in the source.
        no_response (Any): One or more further RT values that stand for a timeout.
        correct_value (Any): One or more values that mean correct. All others mean wrong.
        upper (Any): The response at the upper bound. `correct` then says whether it was given.
        labels (dict): New names for conditions, such as `{0: "congruent"}`.
        where (dict): Keep only rows with this value, or one of these values, in each column.
        exclude (dict): Leave out rows with this value, or one of these values, in any column.
        keep_practice (bool): Keep the rows of PsychoPy loops that are named practice.
        min_rt (float): Leave out responses faster than this many seconds.
        max_rt (float): Leave out responses slower than this many seconds.
        columns (list[str]): The names of all columns, for a file with no header.
        sheet (str): The sheet of a workbook.
        separator (str): The character between cells; " " for any white space.
        encoding (str): The encoding of text that is neither Unicode nor Windows-1252.
        quiet (bool): Give no account.

    Returns:
        A row per trial: `subject` (if any) and `condition` as text, `correct` as bool, `rt` in
        seconds, then the other columns. With no response, `rt` is NaN and `correct` is False,
        unless withholding was right.

    Raises:
        DataError: The data are unreadable or ambiguous. The message names the option to give.
        UnknownNameError: A file, column, value or option does not exist.
    """
    chosen, account = check_options(options), Account()
    tables, collection = load(source, chosen, account)
    select(tables, chosen)
    cast = [(table, assign_roles(table, chosen)) for table in tables if len(table)]
    for table, roles in cast:
        account.say(f"Columns: {roles}.")
        if not chosen.keep_practice:
            leave_out_practice(table)
        leave_out_non_trials(table, roles)
    cast = [(table, roles) for table, roles in cast if len(table)]
    _check_conditions(cast, chosen)
    check_named_values(cast, chosen)

    from_file = not isinstance(source, pd.DataFrame)
    parts = [_tidy(table, roles, chosen, collection, from_file) for table, roles in cast]
    if not sum(map(len, parts)):
        losses = [line for line in account.lines() if line.startswith("Left out")]
        raise DataError(" ".join([f"There are no trials in {tables[0].name}.", *losses]))
    trials = pd.concat(parts, ignore_index=True)
    _remark_on_oddities(trials, collection, chosen, account)
    if not chosen.quiet:
        origin = count(trials["file"].nunique(), "file") if collection else tables[0].name
        note("\n  ".join([_headline(trials, origin), *account.lines()]))
    return trials


def _check_conditions(cast: list[tuple[Table, Roles]], options: Options) -> None:
    lacking = [table.name for table, roles in cast if not roles.conditions]
    if 0 < len(lacking) < len(cast):
        raise DataError(
            f"Some files have a condition column, but {listing(lacking)} has none. "
            f"Name it with {option('condition')}, or read these files apart."
        )
    if options.labels and cast:
        columns = [table[name] for table, roles in cast for name in roles.conditions]
        present = sorted({each for column in columns for each in spellings(column)})
        if not keys_of(options.labels) & keys_of(present):
            raise unknown("condition", next(iter(options.labels)), present)


def _tidy(
    table: Table, roles: Roles, options: Options, collection: bool, from_file: bool
) -> pd.DataFrame:
    times = read_times(table, roles, options)
    correct = read_accuracy(table, roles, ~np.isnan(times), options)
    late = np.zeros(len(table), bool)
    if options.no_response is None:
        late = at_deadline(table, roles, times, correct)
    saved = in_seconds(table, roles, times, options)
    rt = np.where(late, np.nan, saved)
    responded = ~np.isnan(rt)
    # Withholding is right in a condition where no response ever is. Elsewhere the RT was lost.
    withheld = np.zeros(len(table), bool)
    for name in roles.conditions if options.upper is None else []:
        withheld |= ~among(table[name], keys_of(spellings(table[name][responded & correct])))

    unwanted = {"with an RT but no accuracy": unscored_responses(table, roles, responded, correct)}
    if options.min_rt is not None:
        unwanted[f"faster than {options.min_rt:g} s"] = rt < options.min_rt
    if options.max_rt is not None:
        unwanted[f"slower than {options.max_rt:g} s"] = rt > options.max_rt
    kept = np.ones(len(table), bool)
    for why, rows in unwanted.items():
        table.leave_out(rows[kept], why)
        kept &= ~rows
    remark_on_practice(table)

    labels = {key(old): str(new) for old, new in (options.labels or {}).items()}
    columns = {
        "subject": read_subjects(table, roles.subject, collection),
        "condition": read_conditions(table, roles.conditions, labels),
        "correct": (correct & (responded | withheld))[kept],
        "rt": rt[kept],
    }
    for name, new_name in _other_columns(table, roles).items():
        columns[new_name] = typed(table[name]) if from_file else table[name].reset_index(drop=True)
    trials = pd.DataFrame({name: each for name, each in columns.items() if each is not None})
    if late.any() and "response_deadline" not in trials:
        deadline = np.median(saved[late])
        shared = np.ptp(saved[late]) < 0.02 and not (rt > deadline + 0.02).any()
        trials["response_deadline"] = np.where(late, saved, deadline if shared else np.nan)[kept]
    for name, limit, tighter in (
        ("trimmed_below", options.min_rt, np.fmax),
        ("trimmed_above", options.max_rt, np.fmin),
    ):
        if limit is not None or name in trials:
            trials[name] = tighter(
                trials.get(name, np.nan), np.nan if limit is None else float(limit)
            )
    return trials


def _other_columns(table: Table, roles: Roles) -> dict[str, str]:
    """The columns to carry along, each with a name that no column of the result has."""
    used = {roles.rt, roles.score, roles.subject} - {roles.response, "file"}
    if len(roles.conditions) == 1:
        used |= set(roles.conditions) - {roles.response, "file"}
    taken = [*_LEADING, "response"] if roles.response else _LEADING
    names = {}
    for name in table.columns:
        if name == roles.response:
            names[name] = "response"
        elif name not in used:
            names[name] = f"{name}_original" if name in taken else name
    items = [name for name in names if is_exactly(name, "item")]
    return names | ({items[0]: "item"} if len(items) == 1 else {})


def _remark_on_oddities(
    trials: pd.DataFrame, collection: bool, options: Options, account: Account
) -> None:
    responses = trials["rt"].count()
    if options.upper is None and trials["correct"].sum() < 0.4 * responses:
        account.say(
            f"Most responses are wrong. If the column counts errors, use {option('error')}."
        )
    if collection:
        files = trials.groupby("subject")["file"].nunique()
        if len(joined := files.index[files > 1]):
            account.say(
                f"Several files are joined for subject {listing(joined, 4)}. "
                f"If they are different people, give 'file' as {option('subject')}."
            )


def _headline(trials: pd.DataFrame, origin: str) -> str:
    facts = [count(trials[name].nunique(), name) for name in _LEADING[:2] if name in trials]
    facts.append(f"{trials['rt'].isna().sum():,} with no response")
    return f"Read {count(len(trials), 'trial')} from {origin}: {', '.join(facts)}."
