"""Which column plays which role. Where two could, the user is asked."""

import dataclasses

import numpy as np
import pandas as pd

from ..errors import DataError
from .cells import MISSING, among, listing, spellings
from .labels import are_congruency_labels
from .names import is_derived, is_exactly, suggests, words
from .options import Options, option, several
from .table import Table

_SAMPLED_ROWS = 2000
_FAST_DM_COLUMNS = 5
_OWN_NAMES = ("subject", "condition", "correct")


@dataclasses.dataclass(frozen=True)
class Roles:
    """The columns to read. `score` holds accuracy, errors or, with `upper`, responses."""

    rt: str
    score: str
    counts_errors: bool
    conditions: list[str]
    subject: str | None
    response: str | None

    def __str__(self) -> str:
        columns = {
            "subject": [self.subject] if self.subject else [],
            "condition": self.conditions,
            "errors" if self.counts_errors else "correct": [self.score],
            "rt": [self.rt],
        }
        return ", ".join(f"{role} from {listing(each)}" for role, each in columns.items() if each)


def assign_roles(table: Table, options: Options) -> Roles:
    """The columns that the options name, and the only plausible ones for the other roles."""
    rt = _rt(table, options)
    # Only rows with an RT show what a column holds on trials. A sample of them is enough.
    timed = np.flatnonzero(table[rt].notna() & (table[rt] != ""))
    if len(timed) > _SAMPLED_ROWS:
        timed = np.random.default_rng(0).choice(timed, _SAMPLED_ROWS, replace=False)
    sample = table.frame.iloc[timed] if len(timed) else table.frame

    response = _response(table, options)
    score = _score(table, sample, rt, response, options)
    if (scored := ~among(sample[score], MISSING)).any():
        sample = sample[scored]
    sample = sample.drop(columns=[rt, score])
    guessed = options.correct is None and options.upper is None
    errors = options.error is not None or (guessed and suggests(score, "error"))
    conditions = _conditions(table, sample, options)
    return Roles(rt, score, errors, conditions, _subject(table, sample, options), response)


def _rt(table: Table, options: Options) -> str:
    if options.rt is not None:
        return table.find(options.rt)
    names = _named(table.columns, "rt")
    if not names and len(table.columns) <= _FAST_DM_COLUMNS and _named(table.columns, "response"):
        names = [name for name in table.columns if is_exactly(name, "time")]
    if len(names) > 1 and not any(is_exactly(name, "rt") for name in names):
        scores = [options.correct] if options.correct else _named(table.columns, "correct")
        # A key press that nothing scores, or that never varies, only ended an instruction.
        scored = [name for name in names if _siblings(name, scores)]
        names = scored or [name for name in names if _varies(table[name])] or names
        names = [n for i, n in enumerate(names) if not any(_same(table, n, m) for m in names[:i])]
    return _only(table, "rt", names) or table.lacks("RT", f"Name it with {option('rt')}.")


def _response(table: Table, options: Options) -> str | None:
    if options.response is not None:
        return table.find(options.response)
    names = _named(table.columns, "response")
    if options.upper is not None:
        return _only(table, "response", names)
    return next((name for name in names if is_exactly(name, "response")), None)


def _score(
    table: Table, sample: pd.DataFrame, rt: str, response: str | None, options: Options
) -> str:
    if options.upper is not None:
        return response or table.lacks("response", f"Name it with {option('response')}.")
    if given := options.correct or options.error:
        return table.find(given)
    names = _named(table.columns, "correct") + _named(table.columns, "error")
    names = _siblings(rt, names) or _different(sample, _filled(sample, names) or names)
    return _only(table, "correct", names) or table.lacks(
        "accuracy",
        f"Name it with {option('correct')} or {option('error')}. To code trials by their "
        f"response instead, give the response at the upper bound as {option('upper')}.",
    )


def _conditions(table: Table, sample: pd.DataFrame, options: Options) -> list[str]:
    if options.condition is not None:
        return [table.find(name) for name in several(options.condition) if name != ""]
    labelled = [
        name
        for name in sample.columns
        if not is_derived(name) and are_congruency_labels(sample[name])
    ]
    names = list(dict.fromkeys(labelled + _named(list(sample.columns), "condition")))
    if "time_elapsed" in table.columns:  # jsPsych, whose trial_type names the plugin
        names = [name for name in names if name != "trial_type" or name in labelled]
    names = _filled(sample, names)
    if not any(is_exactly(name, "condition") for name in names):
        names = [name for name in names if len(spellings(sample[name])) > 1] or names
    chosen = _only(table, "condition", _different(sample, names))
    return [chosen] if chosen else []


def _subject(table: Table, sample: pd.DataFrame, options: Options) -> str | None:
    if options.subject is not None:
        return table.find(options.subject) if options.subject else None
    names = _named(table.columns, "subject") or [
        name
        for name in sample.columns
        if words(name) in ("id", "run id") and 2 * len(spellings(table[name])) <= len(table)
    ]
    names = _filled(table.frame, [name for name in names if name in sample])
    return _only(table, "subject", _different(table.frame, names))


def _only(table: Table, role: str, names: list[str]) -> str | None:
    """The one candidate, where the role's own name beats any other."""
    best = [name for name in names if is_exactly(name, role)] or names
    if len(best) > 1:
        shown = [
            f"{name!r} ({(~among(table[name], MISSING)).sum():,} values, "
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


def _varies(column: pd.Series) -> bool:
    """Whether the column changes within some file."""
    filled = column[~among(column, MISSING)].astype(str)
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
