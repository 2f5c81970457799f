"""The names that people and experiment software give to columns."""

import functools
import re
import unicodedata
from collections.abc import Collection

from .spelling import text

RESULT = "result_number"
"""The column that the reader adds where one file holds several people's runs, one after another."""

MEASURES = frozenset(["rt", "correct", "error", "response"])

_UNITS = {
    **dict.fromkeys(["ms", "msec", "msecs", "millis", "milliseconds"], "ms"),
    **dict.fromkeys(["s", "sec", "secs", "seconds"], "s"),
}
_RT = r"(rts?|(response|reaction|resp) ?times?|latency|reaktionszeit)"
_PERSON = (
    r"(subjects?|subjs?|sub|sbj|participants?|participante|ppt|observer|worker|respondent"
    r"|versuchsperson|proband|teilnehmer|proefpersoon|sujet|sujeto|soggetto|vpn?|ppn?)"
)
_NUMBER = r"(id|nr|no|num|number|nummer|code|idx|index|name)"
_KEY = r"(response|resp|key|keys|button|answer|ans)"

# Each pattern is matched against a whole name, as `words` spells it.
_PATTERNS = {
    "rt": rf"(.* )?{_RT}( .*)?|rt(ms|sec)",
    "correct": r"(.* )?(is ?)?(correct|correctness|corr|acc|accuracy|accurate)( \d+)?",
    "error": r"(is ?|response )?(errors?|err|incorrect|wrong)",
    "condition": r"(.* )?(conditions?|cond|(in)?congruen(t|cy|ce)|(in)?compatib(le|ility))( .*)?"
    r"|is ?(in)?congruent|cong|comp|trial ?type|stim(ulus)? ?type|coh(erence)?|difficulty",
    "subject": rf"(script )?{_PERSON} ?(private |public )?{_NUMBER}?"
    r"|(p|s|user|part) ?id|(p|s) ?(no|nr|num)|prolific p?id",
    "response": r"response|resp|choice",
    "key": r"(response|resp) ?(key|button|given)|(key|button) ?(press|pressed|response|resp)?"
    r"|(pressed|given|chosen) ?(key|button|response)|r",
    "answer": rf"(correct|corr|expected|right|target) ?{_KEY}|cresp",
}
_DEADLINE = re.compile(
    r"(values |response |resp |rt |trial )?(deadline|time ?limit|time ?out)( m?s| m?sec)?"
    r"|(response|resp) ?(window|deadline)( m?s)?|trialtimeout|rt ?limit"
)
_PRACTICE = re.compile(r"\b(practi[cs]e|prac(t|trials?|loop|block|list|proc)?\d*\b|warm ?up)")
_NOT_PRACTICE = re.compile(r"\b(no|non|not|post|after)\b")
_STAGE = re.compile(r"\b(block|blk|session|sess|run|phase|part|day|instruction|emphasis|sat)")
# Summaries, settings and other trials' values are not what happened on this trial.
_DERIVED = re.compile(
    r"\b(avg|average|mean|median|sd|std|total|sum|count|log|z|prev|previous|last|lag|next"
    r"|max|min|limit|deadline|cutoff|percent|order|file)\b"
)


@functools.lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`key resp rt` from `keyResp.RT`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_exactly(name: str, role: str) -> bool:
    """Whether the name is the role's own, perhaps repeated in the header (`rt`, `rt.1`)."""
    return words(re.sub(r"\.\d+$", "", name)).replace(" ", "") == role


def is_derived(name: str) -> bool:
    """Whether the name is like `mean_rt` or `previous_congruency`."""
    return bool(_DERIVED.search(words(name)))


def suggests(name: str, role: str) -> bool:
    """Whether a column of this name could play the role."""
    named = is_exactly(name, role) or re.fullmatch(_PATTERNS[role], words(name))
    return bool(named) and not is_derived(name)


def roles_among(names: list[str]) -> set[str]:
    """The roles that some of the names suggest."""
    roles = (*MEASURES, "condition", "subject")
    return {role for role in roles if any(suggests(name, role) for name in names)}


def is_deadline(name: str) -> bool:
    """Whether the name is like `deadline` or `Time Limit (ms)`."""
    return bool(_DEADLINE.fullmatch(words(name)))


def is_practice(name: str) -> bool:
    """Whether the name plainly says practice. "Training" may be the task itself."""
    return bool(_PRACTICE.search(words(name)) and not _NOT_PRACTICE.search(words(name)))


def is_stage(name: str) -> bool:
    """Whether the name is that of a stretch of trials, such as `block` or `session`."""
    return bool(_STAGE.search(words(name)))


def matches(name: object, columns: Collection[str]) -> list[str]:
    """The columns that a user may mean by `name`, whatever its case and punctuation."""
    if text(name) in columns:
        return [text(name)]
    return [column for column in columns if words(str(column)) == words(text(name))]


def unit_in(name: str) -> str | None:
    """The unit that ends a name such as `RT (ms)`."""
    return _UNITS.get(words(name).rpartition(" ")[2])
