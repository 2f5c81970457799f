"""The names that people and experiment software give to columns."""

import functools
import re
import unicodedata

MEASURES = frozenset(["rt", "correct", "error", "response"])

_UNITS = {
    **dict.fromkeys(["ms", "msec", "msecs", "millis", "milliseconds"], "ms"),
    **dict.fromkeys(["s", "sec", "secs", "seconds"], "s"),
}
_RT = r"(rts?|(response|reaction|resp) ?times?|latency|reaktionszeit)"
_PERSON = r"(subject|subj|sub|participant|ppt|observer|worker)"

# Each pattern is matched against a whole name, as `words` spells it.
_PATTERNS = {
    "rt": rf"(.* )?{_RT}( .*)?|rt(ms|sec)",
    "correct": r"(.* )?(is ?)?(correct|correctness|corr|acc|accuracy|accurate)( \d+)?",
    "error": r"(is ?|response )?(errors?|err|incorrect|wrong)",
    "condition": r"(.* )?(conditions?|cond|(in)?congruen(t|cy|ce)|(in)?compatib(le|ility))( .*)?"
    r"|is ?(in)?congruent|cong|comp|trial ?type|stim(ulus)? ?type|coh(erence)?|difficulty",
    "subject": rf"{_PERSON} ?(private |public )?(id|nr|no|num|number|code|idx)?"
    r"|pid|sid|pp|ppn|vp|prolific p?id",
    "response": r"response|resp|choice",
}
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
    return {role for role in _PATTERNS if any(suggests(name, role) for name in names)}


def unit_in(name: str) -> str | None:
    """The unit that ends a name such as `RT (ms)`."""
    return _UNITS.get(words(name).rpartition(" ")[2])
