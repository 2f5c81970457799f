"""Finding the column for each role. Where two could play it, the user is asked.

An option comes first, then a column with the role's own name, then the program's convention, and
then the only column whose name suggests the role.
"""

import dataclasses

import numpy as np
import pandas as pd

from ...errors import DataError
from ..account import listing
from ..column_names import RESULT, is_deadline, is_derived, is_exactly, suggests, words
from ..options import Options, option, several
from ..spelling import MISSING, is_missing, spellings
from .conditions import are_congruency_labels
from .roles import Conventions, Roles, Scoring
from .table import Table

_SAMPLED_ROWS = 2000  # shows a condition that is on 1% of the trials, all but surely
_FAST_DM_COLUMNS = 5  # In a wider table, `time` is a clock's reading and not fast-dm's RT.
_OWN_NAMES = ("subject", "condition", "correct")
# These may number rows instead, so they name people only if their values recur.
_PLAIN_IDS = ("id", "uid", "uuid", "run id")


def assign_roles(table: Table, known: Conventions, options: Options) -> Roles:
    """The columns that the options name, and the only plausible ones for the other roles."""
    names = [name for name in table.columns if name not in (*known.ignored, *table.details)]
    rt = _rt(table, names, known, options)
    if known.rt not in (None, rt):  # The program's scores belong to another response.
        known = dataclasses.replace(known, correct=None, response=None, answer=None)
    # Only rows with an RT show what a column holds on trials. A sample of them is enough.
    timed = np.flatnonzero(table[rt].notna())
    if table[rt].dtype.kind == "O":
        timed = timed[table[rt].to_numpy()[timed] != ""]
    if len(timed) > _SAMPLED_ROWS:
        timed = np.random.default_rng(0).choice(timed, _SAMPLED_ROWS, replace=False)
    sample = (table.frame.iloc[timed] if len(timed) else table.frame)[names]

    response = _response(table, names, known, options)
    keys = response or _key_column(sample, rt)
    score, scoring = _score(table, sample, rt, keys, known, options)
    if scoring in ("upper", "answer"):
        response = keys or table.lacks("response", f"Name it with {option('response')}.")
    if score in sample and (scored := ~is_missing(sample[score])).any():
        sample = sample[scored]
    sample = sample.drop(columns=[rt, score], errors="ignore")
    conditions = _conditions(table, sample, options)
    subjects = _subjects(table, sample, known, options)
    return Roles(rt, score, scoring, conditions, subjects, response, keys, _completed(table, known))


def _rt(table: Table, columns: list[str], known: Conventions, options: Options) -> str:
    if options.rt is not None:
        return table.find(options.rt)
    names = _named(columns, "rt")
    if not any(is_exactly(name, "rt") for name in names):
        if known.rt:
            return known.rt
        if not names and len(columns) <= _FAST_DM_COLUMNS and _named(columns, "response"):
            names = [name for name in columns if is_exactly(name, "time")]
        if len(names) > 1:
            scores = [options.correct] if options.correct else _named(columns, "correct")
            # A key press that nothing scores, or that never varies, only ended an instruction.
            scored = [name for name in names if _siblings(name, scores)]
            names = scored or [name for name in names if _varies(table[name])] or names
            names = [
                n for i, n in enumerate(names) if not any(_same(table, n, m) for m in names[:i])
            ]
    return _only(table, "rt", names) or table.lacks("RT", f"Name it with {option('rt')}.")


def _response(table: Table, columns: list[str], known: Conventions, options: Options) -> str | None:
    if options.response is not None:
        return table.find(options.response)
    names = _named(columns, "response")
    if known.response or options.upper is not None or options.answer is not None:
        return known.response or _only(table, "response", names)
    return next((name for name in names if is_exactly(name, "response")), None)


def _key_column(sample: pd.DataFrame, rt: str) -> str | None:
    """The column of key presses that go with the RT, if there is just one."""
    names = _named(list(sample), "response") + _named(list(sample), "key")
    own = [name for name in _siblings(rt, list(sample)) if words(name).endswith(("keys", "resp"))]
    # A lone `r` is EMC2's response only in capitals. In lower case it is a radius or a reward.
    names = own or _filled(sample, [name for name in names if name not in ("r", rt)])
    return names[0] if len(names) == 1 else None


def _score(
    table: Table, sample: pd.DataFrame, rt: str, keys: str | None, known: Conventions,
    options: Options,
) -> tuple[str, Scoring]:  # fmt: skip
    if options.upper is not None:
        return keys or "", "upper"
    given: dict[Scoring, str | None] = {
        "answer": options.answer,
        "errors": options.error,
        "correct": options.correct,
    }
    for scoring, name in given.items():
        if name:
            return table.find(name), scoring
    if known.correct:
        return known.correct, "correct"
    names = _named(list(sample), "correct") + _named(list(sample), "error")
    names = _siblings(rt, names) or _different(sample, _filled(sample, names) or names)
    if name := _only(table, "correct", names):
        return name, "errors" if suggests(name, "error") else "correct"
    answers = [known.answer] if known.answer else _filled(sample, _named(list(sample), "answer"))
    if keys and len(answers) == 1:
        return answers[0], "answer"
    return table.lacks(
        "accuracy",
        f"Name it with {option('correct')} or {option('error')}, or score "
        f"{option('response')} against a column of right answers with {option('answer')}. To code "
        f"trials by their response instead, give the one at the upper bound as {option('upper')}.",
    )


def _conditions(table: Table, sample: pd.DataFrame, options: Options) -> list[str]:
    if options.condition is not None:
        return [table.find(name) for name in several(options.condition) if name != ""]
    labelled = [n for n in sample if not is_derived(n) and are_congruency_labels(sample[n])]
    names = _filled(sample, list(dict.fromkeys(labelled + _named(list(sample), "condition"))))
    if not any(is_exactly(name, "condition") for name in names):
        names = [name for name in names if len(spellings(sample[name])) > 1] or names
    chosen = _only(table, "condition", _different(sample, names))
    return [chosen] if chosen else []


def _subjects(
    table: Table, sample: pd.DataFrame, known: Conventions, options: Options
) -> list[str]:
    if options.subject is not None:
        return [table.find(name) for name in several(options.subject) if name != ""]
    # `S.No` is a serial number.
    names = [n for n in _named(list(sample), "subject") if not _numbers_rows(sample[n], n)]
    if known.subject and not any(is_exactly(name, "subject") for name in names):
        names = _filled(table.frame, [known.subject]) or names
    names = names or [
        name
        for name in sample
        if words(name) in _PLAIN_IDS and 2 * len(spellings(table[name])) <= len(table)
    ]
    if chosen := _only(table, "subject", _different(table.frame, _filled(table.frame, names))):
        return [chosen]
    if RESULT in table.frame:
        return ["file", RESULT] if table.collection else [RESULT]
    return []


def _completed(table: Table, known: Conventions) -> Conventions:
    """The conventions, with those columns of tasks, deadlines and trimming that any table has."""
    deadlines = [name for name in table.columns if is_deadline(name)]
    # A `timeout` of 0 and 1 flags trials. It sets no time.
    deadlines = [n for n in deadlines if table.holds(n) - MISSING - {"0", "1", "true", "false"}]
    return dataclasses.replace(
        known,
        task="task" if "task" in table.details else known.task,  # from the names of BIDS files
        deadline=table.called("response_deadline") or known.deadline or next(iter(deadlines), None),
        trimmed_below=table.called("trimmed_below") or known.trimmed_below,
        trimmed_above=table.called("trimmed_above") or known.trimmed_above,
    )


def _only(table: Table, role: str, names: list[str]) -> str | None:
    """The one candidate, where the role's own name beats any other."""
    best = [name for name in names if is_exactly(name, role)] or names
    if len(best) > 1:
        shown = [
            f"{name!r} ({(~is_missing(table[name])).sum():,} values, "
            f"such as {listing(list(filter(None, spellings(table[name])))[:2])})"
            for name in best
        ]
        raise DataError(
            f"In {table.name}, {role} could be any of these columns: {'; '.join(shown)}. "
            f"Name one with {option(role)}."
        )
    if passed := [name for name in names if name not in best]:
        table.account.say(f"{best[0]!r} is preferred to {listing(passed, 4)}; see {option(role)}.")
    return best[0] if best else None


def _named(names: list[str], role: str) -> list[str]:
    return [name for name in names if suggests(name, role)]


def _siblings(name: str, others: list[str]) -> list[str]:
    """Columns of the same component, as `key_resp.corr` is for `key_resp.rt`."""
    component = name.rpartition(".")[0]
    return [other for other in others if component and other.rpartition(".")[0] == component]


def _filled(frame: pd.DataFrame, names: list[str]) -> list[str]:
    return [name for name in names if any(spellings(frame[name]))]


def _numbers_rows(column: pd.Series, name: str) -> bool:
    return words(name).replace(" ", "") == "sno" and len(spellings(column)) == len(column)


def _varies(column: pd.Series) -> bool:
    """Whether the column changes within some file."""
    filled = column[~is_missing(column)].astype(str)
    return bool((filled.groupby(level=0).nunique() > 1).any())


def _same(table: Table, one: str, other: str) -> bool:
    return bool(table[one].astype(str).equals(table[other].astype(str)))


def _different(frame: pd.DataFrame, names: list[str]) -> list[str]:
    """The first of columns that group the rows alike, since any of them gives one result."""
    if len(names) < 2 or any(is_exactly(n, r) for n in names for r in _OWN_NAMES):
        return names
    groupings: dict[bytes, str] = {}
    for name in names:
        groupings.setdefault(pd.factorize(frame[name].astype(str))[0].tobytes(), name)
    return list(groupings.values())
