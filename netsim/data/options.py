"""What a user can tell the reader. `read_trials` describes each option."""

import dataclasses
import math
import shlex
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from ..errors import DataError, unknown

PER_SECOND = {"s": 1, "ms": 1000}
# No study has a typical RT of 100 s or of under 100 ms, so this size tells the two units apart.
LEAST_MS = 100
# Each is a way to score trials. Only `correct` and `correct_value` go together.
_RIVALS = [(name, "error", "upper", "answer") for name in ("correct", "correct_value")]


@dataclasses.dataclass(frozen=True)
class Options:
    rt: str | None = None
    correct: str | None = None
    error: str | None = None
    condition: str | Iterable[str] | None = None
    subject: str | Iterable[str] | None = None
    response: str | None = None
    answer: str | None = None
    unit: str | None = None
    no_response: object = None
    correct_value: object = None
    upper: object = None
    labels: Mapping[Any, object] | None = None
    where: Mapping[str, object] | None = None
    exclude: Mapping[str, object] | None = None
    keep_practice: bool = False
    min_rt: float | None = None
    max_rt: float | None = None
    columns: Iterable[str] | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    quiet: bool = False

    def __post_init__(self) -> None:
        if self.unit is not None and self.unit not in PER_SECOND:
            raise unknown("unit", self.unit, PER_SECOND)
        for name in ("labels", "where", "exclude"):
            if not isinstance(getattr(self, name), Mapping | None):
                raise DataError(f"{name}= takes a dict, not {getattr(self, name)!r}.")
        for name in ("rt", "correct", "error", "response", "answer"):
            if isinstance(getattr(self, name), list | tuple | set):
                raise DataError(f"{name}= takes one column, not {getattr(self, name)!r}.")
        for name in ("min_rt", "max_rt"):
            limit = getattr(self, name)
            if limit is not None and not (isinstance(limit, Real) and math.isfinite(limit)):
                raise DataError(f"{option(name)} takes a number of seconds, not {limit!r}.")
        if self.max_rt is not None and self.max_rt >= LEAST_MS:
            raise DataError(f"{option('max_rt')} is in seconds, and {self.max_rt:g} looks like ms.")
        for rivals in _RIVALS:
            given = [option(name) for name in rivals if getattr(self, name) is not None]
            if len(given) > 1:
                raise DataError(f"Give only one of {' and '.join(given)}.")

    @property
    def say_how_to_score(self) -> bool:
        return any(each is not None for each in (self.correct, self.error, self.answer, self.upper))


def check_options(given: Mapping[str, Any]) -> Options:
    """The options by name, refusing a name that is none of them."""
    known = [field.name for field in dataclasses.fields(Options)]
    for name in given:
        if name not in known:
            raise unknown("reading option", name, known)
    return Options(**given)


def option(name: str, value: object = None) -> str:
    """An option as a message spells it, for Python and for the command line, with any value."""
    flag = f"--{name.replace('_', '-')}"
    if value is None:
        return f"{name}= ({flag})"
    values = several(value)
    if isinstance(value, dict):
        values = [f"{column}={each}" for column in value for each in several(value[column])]
    flags = " ".join(f"{flag} {shlex.quote(str(each))}" for each in values)
    return f"{name}={value!r} ({flags})"


def several(value: object) -> list[Any]:
    """An option that takes one value or many, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
