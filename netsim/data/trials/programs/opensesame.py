"""OpenSesame and OSWeb, whose logger saves every variable once a trial.

`response`, `response_time` (ms) and `correct` are those of the last response item, and each item
has its own as `response_time_<item>` and so on. `correct` is `undefined` for an item with no right
answer. On a timeout the response is None and the RT is the deadline. `acc` and `avg_rt` are running
averages. See "Variables" in OpenSesame's manual.
"""

from ...column_names import RESULT
from ...options import Options
from ...spelling import is_true, run_starts
from ..roles import Conventions
from ..table import Table
from .program import Program

_RT = "response_time"
_AVERAGES = ("acc", "accuracy", "total_correct")


class OpenSesame(Program):
    name = "OpenSesame"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        marks = {"subject_nr", "subject_parity", "opensesame_version"}
        return bool(marks & set(columns)) and any(name.startswith(_RT) for name in columns)

    def conventions(self, table: Table, options: Options) -> Conventions:
        items = [name.removeprefix(_RT) for name in table.columns if name.startswith(_RT)]
        if options.rt is not None:
            items = [table.find(options.rt).removeprefix(_RT)]
        else:
            items = [item for item in items if item and _answers_trials(table, item)] or [""]
        # With two scored responses on each trial, the last is not plainly the one wanted.
        rt, correct, response = (
            table.called(f"{part}{items[0]}") if len(items) == 1 else None
            for part in (_RT, "correct", "response")
        )
        scored = any(
            name.startswith("correct") and name != "correct_response" for name in table.columns
        )
        return Conventions(
            rt=rt,
            correct=correct,
            response=response,
            # Online, `subject_nr` only counterbalances, and many people share it.
            subject=table.called("jatosStudyResultId", RESULT),
            ignored=_AVERAGES if scored else (),
            unit="ms",
            times_timeouts=True,
            scores_withholds=correct is not None,
        )


def _answers_trials(table: Table, item: str) -> bool:
    """Whether the item is scored and ran on most rows. If it did not run, its values repeat."""
    scored = f"correct{item}" in table.frame and is_true(table[f"correct{item}"]).any()
    return bool(scored and run_starts(table.groups(_RT + item)).mean() > 0.5)
