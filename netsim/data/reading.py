"""From a source to a tidy table of trials."""

from typing import Any

import pandas as pd

from ..notes import note
from .account import Account, count, listing
from .files import Source, load
from .options import Options, check_options, option
from .trials import to_trials

SUBJECTS_SETTLED = "subjects_settled"
"""A key in `DataFrame.attrs`. It lets a table that was pooled on purpose stay pooled."""

_LEAST_ACCURACY = 0.4  # clearly below guessing between two responses


def read_trials(source: Source, **options: Any) -> pd.DataFrame:
    """Read trials as experiment software, a spreadsheet or a script saved them.

    An account of what was read, assumed and left out goes to standard error.

    Args:
        source: A path (a text table, JSON, a workbook, or a file of R, SPSS, Stata or Parquet),
            several paths, a folder, a zip file, a pattern such as "data/*.csv", or a DataFrame,
            which is not changed.
        **options: Needed only where the data leave something open.

    Keyword Args:
        rt (str): The column of response times.
        correct (str): The column of accuracy.
        error (str): The column of errors, where 1 means wrong.
        condition (str | list[str]): The column of conditions, several to cross, or "" for none.
        subject (str | list[str]): The column of subjects, several to cross, or "" for none.
        response (str): The column of responses, which becomes `response`.
        answer (str): The column of right answers. A response that equals its answer is correct.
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
        sheet (str): The sheet of a workbook, or the data frame in an R file.
        separator (str): The character between cells; " " for any white space.
        encoding (str): The encoding of text, if it is guessed wrongly.
        quiet (bool): Give no account.

    Returns:
        A row per trial: `subject` (if any) and `condition` as text, `correct` as bool, `rt` in
        seconds, then the other columns. With no response, `rt` is NaN and `correct` is False,
        unless withholding was right. `response_deadline`, `trimmed_below` and `trimmed_above`
        follow, in seconds, where the data show a deadline or RTs were trimmed.

    Raises:
        DataError: The data are unreadable or ambiguous. The message names the option to give.
        UnknownNameError: A file, column, value or option does not exist.
    """
    chosen, account = check_options(options), Account()
    files, collection = load(source, chosen, account)
    trials = to_trials(files, collection, chosen, account, not isinstance(source, pd.DataFrame))
    trials.attrs[SUBJECTS_SETTLED] = True
    if not chosen.quiet:
        _remark_on_oddities(trials, collection, chosen, account)
        origin = count(trials["file"].nunique(), "file") if collection else files[0].name
        note("\n  ".join([_headline(trials, origin), *account.remarks, *account.losses()]))
    return trials


def _remark_on_oddities(
    trials: pd.DataFrame, collection: bool, options: Options, account: Account
) -> None:
    responses = trials["rt"].count()
    if options.upper is None and trials["correct"].sum() < _LEAST_ACCURACY * responses:
        account.say(
            f"Most responses are wrong. If the column counts errors, use {option('error')}."
        )
    if collection:
        files = trials.groupby("subject")["file"].nunique()
        if len(joined := files.index[files > 1]):
            account.say(
                f"Several files are joined for subject {listing(joined, 4)}. "
                f"If they are different people, give {option('subject', 'file')}."
            )


def _headline(trials: pd.DataFrame, origin: str) -> str:
    facts = [
        count(trials[name].nunique(), name) for name in ("subject", "condition") if name in trials
    ]
    facts.append(f"{trials['rt'].isna().sum():,} with no response")
    return f"Read {count(len(trials), 'trial')} from {origin}: {', '.join(facts)}."
