"""Which column plays which role."""

import dataclasses
from typing import Literal

from ..account import listing
from ..spelling import MISSING, NO_GO, TIMEOUTS

Scoring = Literal["correct", "errors", "upper", "answer"]


@dataclasses.dataclass(frozen=True)
class Conventions:
    """What is known about a table from the program that saved it. Options override all of it.

    Attributes:
        rt: The column of RTs. `correct`, `answer`, `response` and `subject` likewise name columns.
        task: The column that names the task, where a download can hold several.
        deadline: The column of each trial's deadline.
        trimmed_below: The column of the limit below which trials were removed.
        trimmed_above: The column of the limit above which trials were removed.
        ignored: Columns whose names suggest a role that they do not play.
        unit: The unit of RTs. It counts only where their size leaves doubt.
        no_key: How a response column says that nothing was pressed.
        no_rt: Further numbers that an RT column holds where there was no response.
        times_timeouts: A trial with no key but an RT is surely a timeout.
        scores_withholds: A trial that is scored correct with no RT is surely a withhold.
        one_person_a_file: Only a column's name can raise the suspicion that it holds people.
    """

    rt: str | None = None
    correct: str | None = None
    answer: str | None = None
    response: str | None = None
    subject: str | None = None
    task: str | None = None
    deadline: str | None = None
    trimmed_below: str | None = None
    trimmed_above: str | None = None
    ignored: tuple[str, ...] = ()
    unit: str | None = None
    no_key: frozenset[str] = MISSING | TIMEOUTS | NO_GO - {"stop"}
    no_rt: tuple[float, ...] = ()
    times_timeouts: bool = False
    scores_withholds: bool = False
    one_person_a_file: bool = False


@dataclasses.dataclass(frozen=True)
class Roles:
    """The columns to read.

    Attributes:
        score: The column that says whether a trial is correct. By `scoring`, it holds accuracy,
            errors, responses of which one is the upper bound, or right answers.
        response: The column that becomes `response`.
        keys: A column that shows whether anything was pressed. It is `response` if there is one.
    """

    rt: str
    score: str
    scoring: Scoring
    conditions: list[str]
    subjects: list[str]
    response: str | None
    keys: str | None
    conventions: Conventions

    def __str__(self) -> str:
        score = {"errors": "errors", "answer": "right answers"}.get(self.scoring, "correct")
        columns: dict[str, list[str]] = {
            "subject": self.subjects,
            "condition": self.conditions,
            "response": [self.response] if self.response and self.scoring == "answer" else [],
            score: [self.score],
            "rt": [self.rt],
        }
        return ", ".join(f"{role} from {listing(each)}" for role, each in columns.items() if each)
